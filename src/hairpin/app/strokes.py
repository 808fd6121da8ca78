"""Many lines into an ImGui draw list at once. A call for each would cost more than the physics."""

import ctypes
import math
from typing import Any

import numpy as np
from imgui_bundle import imgui

from hairpin.base.arrays import Floats, Records
from hairpin.base.compiler import entry
from hairpin.overlay.direct import direct

# Across each end of a line lie four vertices: its two edges, and beyond each a fringe that fades
# to black, which smooths it and lifts it off any ground. Three strips join the two ends.
_FRINGE = 1.3  # pixels
_CORNERS = (0, 1, 5, 0, 5, 4)
_VERTICES, _INDICES = 8, 3 * len(_CORNERS)
VERTEX = np.dtype([("x", "f4"), ("y", "f4"), ("u", "f4"), ("v", "f4"), ("colour", "u4")])
INDEX = np.dtype(f"u{imgui.INDEX_SIZE}")
_MEMORY_AT = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_int)(
    ("PyMemoryView_FromMemory", ctypes.pythonapi)
)
_WRITABLE = 0x200  # PyBUF_WRITE


def draw_strokes(drawing: imgui.ImDrawList, strokes: Floats, origin: tuple[float, float]) -> None:
    """The rows are those of `overlay.tracing`, with pixels counted from `origin`."""
    if not len(strokes):
        return
    base, white = drawing._vtx_current_idx, imgui.get_font_tex_uv_white_pixel()
    vertices, indices = reserve(drawing, _VERTICES * len(strokes), _INDICES * len(strokes))
    places = float(origin[0]), float(origin[1]), white.x, white.y
    _widen(strokes, places, base, np.frombuffer(vertices, VERTEX), np.frombuffer(indices, INDEX))


def add_triangles(drawing: imgui.ImDrawList, vertices: Records, indices: Any) -> None:
    """The indices count from the draw list's first vertex."""
    rooms = reserve(drawing, len(vertices), len(indices))
    rooms[0][:], rooms[1][:] = vertices.tobytes(), indices.tobytes()


def reserve(
    drawing: imgui.ImDrawList, vertices: int, indices: int
) -> tuple[memoryview, memoryview]:
    """Lengthen a draw list by so many of each. Fill the bytes before anything else is drawn."""
    drawing.prim_reserve(indices, vertices)
    drawing._vtx_current_idx += vertices
    drawing.prim_reserve(0, 0)  # moves its own write pointers past them
    return last(drawing.vtx_buffer, vertices, VERTEX), last(drawing.idx_buffer, indices, INDEX)


def last(buffer: Any, count: int, kind: np.dtype[Any]) -> memoryview:
    """The very bytes of the last `count` items in one of a draw list's buffers."""
    start = buffer.data_address() + (buffer.size() - count) * kind.itemsize
    return _MEMORY_AT(start, count * kind.itemsize, _WRITABLE)  # type: ignore[no-any-return]


def compile_strokes() -> None:
    _widen(np.empty((0, 0)), (0.0,) * 4, 0, np.empty(0, VERTEX), np.empty(0, INDEX))


@direct
@entry("the overlays")
def _widen(
    strokes: Floats, places: tuple[float, ...], base: int, vertices: Records, indices: Any
) -> None:
    left, top, u, v = places
    for n in range(len(strokes)):
        row, colour = strokes[n], 0
        for part in range(4):
            colour |= round(row[4 + part]) << 8 * part
        across, down = row[2] - row[0], row[3] - row[1]
        length = max(math.sqrt(across * across + down * down), 1e-9)
        for k in range(_VERTICES):
            vertex, end, is_fringe = vertices[_VERTICES * n + k], 2 * (k // 4), k % 4 in (0, 3)
            reach = 0.5 * row[8] - 0.25 + _FRINGE * is_fringe
            aside = (reach if k % 4 < 2 else -reach) / length
            vertex.x, vertex.y = left + row[end] - aside * down, top + row[end + 1] + aside * across
            vertex.u, vertex.v, vertex.colour = u, v, 0 if is_fringe else colour
        for k in range(_INDICES):
            indices[_INDICES * n + k] = base + _VERTICES * n + k // 6 + _CORNERS[k % 6]
