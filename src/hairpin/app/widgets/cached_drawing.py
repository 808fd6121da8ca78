"""`Stamp`: repeats a drawing that has not changed, by copying its triangles."""

from collections.abc import Callable
from typing import Any

import numpy as np
from imgui_bundle import imgui

from hairpin.app.widgets.draw_lists import INDEX, VERTEX, last_bytes, reserve
from hairpin.util.arrays import Floats


class Stamp:
    """A part of the background that seldom changes. Copying its triangles beats drawing it."""

    def __init__(self) -> None:
        self._made_for: object = None
        self._due = 0  # the frame after the last that showed it
        self._vertices, self._indices = b"", np.empty(0, INDEX)

    def draw(self, state: object, paint: Callable[[imgui.ImDrawList], None]) -> None:
        """Call `paint`, which must not clip, unless `state` is as it was in the frame before."""
        if self.holds(state):
            self.repeat()
        else:
            self.record(state, paint)

    def holds(self, state: object) -> bool:
        """Whether it was drawn for this `state` in the frame before."""
        return imgui.get_frame_count() == self._due and (state, _conditions()) == self._made_for

    def record(self, state: object, paint: Callable[[imgui.ImDrawList], None]) -> None:
        self._made_for, self._due = (state, _conditions()), imgui.get_frame_count() + 1
        drawing = imgui.get_background_draw_list()
        first_vertex, first_index = drawing.vtx_buffer.size(), drawing.idx_buffer.size()
        base = drawing._vtx_current_idx
        paint(drawing)
        self._vertices = _since(drawing.vtx_buffer, first_vertex, VERTEX)
        indices = _since(drawing.idx_buffer, first_index, INDEX)
        self._indices = np.frombuffer(indices, INDEX) - base

    def repeat(self, shifts: Floats | None = None) -> None:
        """Only if it `holds`. A row of `shifts` moves a vertex, across and down."""
        self._due += 1
        if not self._vertices:
            return
        drawing, count = imgui.get_background_draw_list(), len(self._vertices) // VERTEX.itemsize
        base = drawing._vtx_current_idx
        vertices, indices = reserve(drawing, count, len(self._indices))
        vertices[:] = self._vertices
        np.add(self._indices, base, out=np.frombuffer(indices, INDEX))
        if shifts is not None:
            placed = np.frombuffer(vertices, VERTEX)
            placed["x"] += shifts[:, 0]
            placed["y"] += shifts[:, 1]


def _conditions() -> object:
    """Glyphs move when the atlas is made anew, and text that is off the window is left out."""
    io = imgui.get_io()
    size = io.display_size
    return io.fonts.tex_data.unique_id, size.x, size.y


def _since(buffer: Any, first: int, kind: np.dtype[Any]) -> bytes:
    count = buffer.size() - first
    return bytes(last_bytes(buffer, count, kind)) if count else b""
