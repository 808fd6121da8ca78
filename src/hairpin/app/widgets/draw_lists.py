"""Fast ways into an ImGui draw list: triangles as arrays, cached drawings, and batched lines."""

import ctypes
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from imgui_bundle import imgui

from hairpin.jit.binding import direct
from hairpin.jit.decorators import entry
from hairpin.overlay.colours import Colour
from hairpin.util.arrays import Floats, Records

VERTEX = np.dtype([("x", "f4"), ("y", "f4"), ("u", "f4"), ("v", "f4"), ("colour", "u4")])
INDEX = np.dtype(f"u{imgui.INDEX_SIZE}")
_MEMORY_AT = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_int)(
    ("PyMemoryView_FromMemory", ctypes.pythonapi)
)
_WRITABLE = 0x200  # PyBUF_WRITE
# Across each end of a line lie four vertices: its two edges, and beyond each a fringe that fades
# to black, which smooths it and lifts it off any ground. Three strips join the two ends.
_FRINGE = 1.3  # pixels
_CORNERS = (0, 1, 5, 0, 5, 4)
_VERTICES, _INDICES = 8, 3 * len(_CORNERS)


def packed(colour: Colour) -> int:
    """An overlay's colour as a draw list takes it."""
    red, green, blue, alpha = colour
    return red | green << 8 | blue << 16 | alpha << 24


def next_vertex(drawing: imgui.ImDrawList) -> int:
    """The index that the next vertex added will have."""
    return drawing._vtx_current_idx  # noqa: SLF001


def add_triangles(drawing: imgui.ImDrawList, vertices: Records, indices: Any) -> None:
    """The indices count from the draw list's first vertex."""
    rooms = reserve(drawing, len(vertices), len(indices))
    rooms[0][:], rooms[1][:] = vertices.tobytes(), indices.tobytes()


def reserve(
    drawing: imgui.ImDrawList, vertices: int, indices: int
) -> tuple[memoryview, memoryview]:
    """Lengthen a draw list by so many of each. Fill the bytes before anything else is drawn."""
    drawing.prim_reserve(indices, vertices)
    drawing._vtx_current_idx += vertices  # noqa: SLF001
    drawing.prim_reserve(0, 0)  # moves its own write pointers past them
    vertex_bytes = last_bytes(drawing.vtx_buffer, vertices, VERTEX)
    return vertex_bytes, last_bytes(drawing.idx_buffer, indices, INDEX)


def last_bytes(buffer: Any, count: int, kind: np.dtype[Any]) -> memoryview:
    """A writable view of the last `count` items in one of a draw list's buffers."""
    start = buffer.data_address() + (buffer.size() - count) * kind.itemsize
    return _MEMORY_AT(start, count * kind.itemsize, _WRITABLE)  # type: ignore[no-any-return]


class CachedDrawing:
    """A drawing that seldom changes. Its triangles are copied, which is faster than redrawing."""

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
        base = next_vertex(drawing)
        paint(drawing)
        self._vertices = _since(drawing.vtx_buffer, first_vertex, VERTEX)
        indices = _since(drawing.idx_buffer, first_index, INDEX)
        self._indices = np.frombuffer(indices, INDEX) - base

    def repeat(self, shifts: Floats | None = None) -> None:
        """Copy it again, only if it `holds`. `shifts` has an x and a y for each vertex."""
        self._due += 1
        if not self._vertices:
            return
        drawing, count = imgui.get_background_draw_list(), len(self._vertices) // VERTEX.itemsize
        base = next_vertex(drawing)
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


def draw_strokes(drawing: imgui.ImDrawList, strokes: Floats, origin: tuple[float, float]) -> None:
    """The rows are those of `overlay.lens`, with pixels counted from `origin`."""
    if not len(strokes):
        return
    base, white = next_vertex(drawing), imgui.get_font_tex_uv_white_pixel()
    vertices, indices = reserve(drawing, _VERTICES * len(strokes), _INDICES * len(strokes))
    places = float(origin[0]), float(origin[1]), white.x, white.y
    _widen(strokes, places, base, np.frombuffer(vertices, VERTEX), np.frombuffer(indices, INDEX))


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
