"""Many lines into an ImGui draw list at once. A call for each would cost more than the physics."""

import math
from typing import Any

import numpy as np
from imgui_bundle import imgui

from hairpin.app.widgets.draw_lists import INDEX, VERTEX, reserve
from hairpin.jit.decorators import entry
from hairpin.jit.direct import direct
from hairpin.util.arrays import Floats, Records

# Across each end of a line lie four vertices: its two edges, and beyond each a fringe that fades
# to black, which smooths it and lifts it off any ground. Three strips join the two ends.
_FRINGE = 1.3  # pixels
_CORNERS = (0, 1, 5, 0, 5, 4)
_VERTICES, _INDICES = 8, 3 * len(_CORNERS)


def draw_strokes(drawing: imgui.ImDrawList, strokes: Floats, origin: tuple[float, float]) -> None:
    """The rows are those of `overlay.lens`, with pixels counted from `origin`."""
    if not len(strokes):
        return
    base, white = drawing._vtx_current_idx, imgui.get_font_tex_uv_white_pixel()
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
