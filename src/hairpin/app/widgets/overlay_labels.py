"""`LabelLayer`: one view's labels. They move in every frame, but are written less often."""

import math
from collections.abc import Sequence

import numpy as np
from imgui_bundle import imgui

from hairpin.app.widgets import theme
from hairpin.app.widgets.draw_lists import CachedDrawing, packed
from hairpin.app.widgets.theme import Area
from hairpin.overlay import projection
from hairpin.overlay.label_layout import Block, Box, place_labels
from hairpin.overlay.projection import ViewArrays, project
from hairpin.overlay.shapes import Label, Point

_TEXT_SIZE = 13.0
_PLATE, _LEADER = packed((14, 17, 23, 220)), packed((255, 255, 255, 130))
_FRAMES_KEPT, _LONGEST_KEPT = 6, 0.1  # and seconds. Nobody can read figures that change faster
_FURTHEST = 60.0  # pixels that a label may move before room is found for all of them again


class LabelLayer:
    """In each frame, `write` if it `is_due`, and else `follow`.

    `anchors` are the points that ride with the car. A label at any other stays where it is.
    """

    def __init__(self, origin: tuple[float, float]) -> None:
        self.blocks: list[Block] = []  # where they were put when they were written
        self._origin, self._cached = origin, CachedDrawing()
        self._time, self._frames_left = math.nan, 0
        self._points: list[Point | int] = []  # each block's, or its place among the anchors
        self._vertex_counts: list[int] = []

    def is_due(self, state: object, time: float) -> bool:
        recent = self._frames_left > 0 and abs(time - self._time) < _LONGEST_KEPT
        return not (recent and self._cached.holds(state))

    def write(
        self,
        state: object,
        time: float,
        labels: Sequence[Label],
        anchors: Sequence[Point],
        lens: ViewArrays,
        subject: Box,
        avoid: Sequence[Area],
    ) -> None:
        (x0, y0), room = self._origin, (0, 0, lens.width, lens.height)
        taken = [(x - x0, y - y0, x - x0 + wide, y - y0 + high) for x, y, wide, high in avoid]
        pixels = projection.pixels_of(labels, lens)
        with theme.font(_TEXT_SIZE, "bold"):
            seen, line = projection.labels_at(labels, pixels), imgui.get_font_size()
            self.blocks = place_labels(seen, _width_of, line, room, subject, taken)
            self._cached.record(state, self._paint)
        sources = {
            pixel: anchors.index(at) if at in anchors else at for at, pixel in pixels.items()
        }
        self._points = [sources[block.labels[0].pixel] for block in self.blocks]
        self._time, self._frames_left = time, _FRAMES_KEPT - 1

    def follow(self, anchors: Sequence[Point], lens: ViewArrays) -> None:
        self._frames_left -= 1
        points = np.array(
            [anchors[at] if isinstance(at, int) else at for at in self._points], float
        )
        project(lens, points.reshape(-1, 3))
        shifts = []
        for (x, y, seen), block in zip(points.tolist(), self.blocks, strict=True):
            across, down = x - block.labels[0].pixel[0], y - block.labels[0].pixel[1]
            if seen <= 0 or not math.hypot(across, down) < _FURTHEST:
                self._frames_left = 0
            # Whole pixels keep text sharp. One that has left the view is put beyond its edge.
            shifts.append((round(across), round(down)) if seen > 0 else (lens.width, lens.height))
        self._cached.repeat(
            np.array(shifts, "f4").reshape(-1, 2).repeat(self._vertex_counts, axis=0)
        )

    def _paint(self, drawing: imgui.ImDrawList) -> None:
        (x0, y0), line, self._vertex_counts = self._origin, imgui.get_font_size(), []
        for (left, top, right, bottom), group in self.blocks:
            (x, y), first = group[0].pixel, drawing.vtx_buffer.size()
            nearest = min(max(x, left), right), min(max(y, top), bottom)
            if abs(nearest[0] - x) + abs(nearest[1] - y) > line / 2:
                drawing.add_line((x0 + x, y0 + y), (x0 + nearest[0], y0 + nearest[1]), _LEADER)
            drawing.add_rect_filled((x0 + left, y0 + top), (x0 + right, y0 + bottom), _PLATE, 3)
            x, y = x0 + left + line / 4, y0 + top + line / 8
            for n, label in enumerate(group):
                drawing.add_text((x, y + n * line), packed(label.colour), label.text)
            self._vertex_counts.append(drawing.vtx_buffer.size() - first)


def _width_of(text: str) -> float:
    return imgui.calc_text_size(text).x
