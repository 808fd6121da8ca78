"""Reading and writing the triangles of an ImGui draw list as arrays."""

import ctypes
from typing import Any

import numpy as np
from imgui_bundle import imgui

from hairpin.overlay.colours import Colour
from hairpin.util.arrays import Records

VERTEX = np.dtype([("x", "f4"), ("y", "f4"), ("u", "f4"), ("v", "f4"), ("colour", "u4")])
INDEX = np.dtype(f"u{imgui.INDEX_SIZE}")
_MEMORY_AT = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_int)(
    ("PyMemoryView_FromMemory", ctypes.pythonapi)
)
_WRITABLE = 0x200  # PyBUF_WRITE


def packed(colour: Colour) -> int:
    """An overlay's colour as a draw list takes it."""
    red, green, blue, alpha = colour
    return red | green << 8 | blue << 16 | alpha << 24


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
    return last_bytes(drawing.vtx_buffer, vertices, VERTEX), last_bytes(
        drawing.idx_buffer, indices, INDEX
    )


def last_bytes(buffer: Any, count: int, kind: np.dtype[Any]) -> memoryview:
    """The very bytes of the last `count` items in one of a draw list's buffers."""
    start = buffer.data_address() + (buffer.size() - count) * kind.itemsize
    return _MEMORY_AT(start, count * kind.itemsize, _WRITABLE)  # type: ignore[no-any-return]
