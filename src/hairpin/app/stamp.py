"""`Stamp`: repeats a drawing that has not changed, by copying its triangles."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np
from imgui_bundle import imgui

from hairpin.app.strokes import VERTEX, add_triangles

_INDEX = np.dtype(f"u{imgui.INDEX_SIZE}")


class Stamp:
    """A part of the background that seldom changes. Copying its triangles beats drawing it."""

    def __init__(self) -> None:
        self._made_for: object = None
        self._due = 0  # the frame after the last that showed it
        self._vertices, self._indices = np.empty(0, VERTEX), np.empty(0, _INDEX)

    def draw(self, state: object, paint: Callable[[imgui.ImDrawList], None]) -> None:
        """Call `paint`, which must not clip, unless `state` is as it was in the frame before."""
        drawing, io = imgui.get_background_draw_list(), imgui.get_io()
        # Glyphs move when the atlas is made anew, and text that is off the window is left out.
        state = state, io.fonts.tex_data.unique_id, io.display_size.x, io.display_size.y
        base, frame = drawing._vtx_current_idx, imgui.get_frame_count()
        if state == self._made_for and frame == self._due:
            add_triangles(drawing, self._vertices, self._indices + base)
        else:
            first_vertex, first_index = drawing.vtx_buffer.size(), drawing.idx_buffer.size()
            paint(drawing)
            self._vertices = _since(drawing.vtx_buffer, first_vertex, VERTEX)
            self._indices = _since(drawing.idx_buffer, first_index, _INDEX) - base
        self._made_for, self._due = state, frame + 1


def _since(buffer: Any, first: int, kind: np.dtype[Any]) -> Any:
    if not (count := buffer.size() - first):
        return np.empty(0, kind)
    start = buffer.data_address() + first * kind.itemsize
    return np.frombuffer(ctypes.string_at(start, count * kind.itemsize), kind)
