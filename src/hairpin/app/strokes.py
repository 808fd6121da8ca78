"""Many lines into an ImGui draw list at once. A call for each would cost more than the physics."""

import ctypes

import numpy as np
from imgui_bundle import imgui

from hairpin.base.arrays import Floats

# Across a line lie four vertices: a dark fringe, which smooths it and lifts it off any ground, its
# two edges, and the other fringe. There are four at each end.
_EDGE = np.tile([-1.0, -1.0, 1.0, 1.0], 2)
_FRINGE = np.tile([-1.0, 0.0, 0.0, 1.0], 2)
_AT_END = np.repeat([0.0, 1.0], 4)
_WEIGHTS = np.array([1 - _AT_END, _AT_END, _EDGE, _FRINGE])
_IS_LIT = (_FRINGE == 0).astype(np.uint32)
_TRIANGLES = np.array([(n, n + 1, n + 5, n, n + 5, n + 4) for n in range(3)]).ravel()
_FRINGE_WIDTH = 1.3  # pixels
_VERTEX = np.dtype([("position", "c8"), ("place", "c8"), ("colour", "u4")])


class Strokes:
    def __init__(self) -> None:
        self._indices = np.zeros(0, f"u{imgui.INDEX_SIZE}")

    def draw(
        self,
        drawing: imgui.ImDrawList,
        starts: Floats,
        ends: Floats,
        colours: Floats,
        widths: Floats,
    ) -> None:
        """Each array has a row for each line. Colours are from 0 to 255."""
        if not (count := len(starts)):
            return
        # As complex numbers, a pixel is one item, and times i is a quarter turn.
        first, last = starts.view(np.complex128)[:, 0], ends.view(np.complex128)[:, 0]
        aside = 1j * (last - first) / np.maximum(np.abs(last - first), 1e-9)
        parts = np.array([first, last, aside * (widths / 2 - 0.25), aside * _FRINGE_WIDTH])
        vertices = np.empty((count, len(_EDGE)), _VERTEX)
        vertices["position"] = parts.T @ _WEIGHTS
        vertices["place"] = complex(*imgui.get_font_tex_uv_white_pixel())
        vertices["colour"] = colours.astype(np.uint8, order="C").view("<u4") * _IS_LIT

        base, at = drawing._vtx_current_idx, drawing.vtx_buffer.size()
        indices, index_at = self._indices_for(count) + base, drawing.idx_buffer.size()
        drawing.prim_reserve(indices.size, vertices.size)
        drawing._vtx_current_idx = base + vertices.size
        for buffer, start, data in (
            (drawing.vtx_buffer, at, vertices),
            (drawing.idx_buffer, index_at, indices),
        ):
            ctypes.memmove(
                buffer.data_address() + start * data.itemsize, data.ctypes.data, data.nbytes
            )

    def _indices_for(self, count: int) -> np.typing.NDArray[np.uint32]:
        if len(self._indices) < count * len(_TRIANGLES):
            firsts = len(_EDGE) * np.arange(2 * count)[:, None]
            self._indices = (firsts + _TRIANGLES).ravel().astype(self._indices.dtype)
        return self._indices[: count * len(_TRIANGLES)]
