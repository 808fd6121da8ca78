"""Draws the chosen overlays and a script's sketch over the scene, with labels and legends."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy as np
from imgui_bundle import imgui

from hairpin.app.session.feeds import Feed
from hairpin.app.widgets import theme
from hairpin.app.widgets.draw_lists import CachedDrawing, compile_strokes, draw_strokes, packed
from hairpin.app.widgets.theme import Area
from hairpin.overlay import projection
from hairpin.overlay.frame import Frame
from hairpin.overlay.kinds.legends import Legend, LegendEntry
from hairpin.overlay.kinds.wheel_shapes import compile_wheel_shapes
from hairpin.overlay.label_layout import Block, Box, outline_of, place_labels
from hairpin.overlay.overlays import OVERLAYS, OverlaySet
from hairpin.overlay.projection import ViewArrays, project
from hairpin.overlay.shapes import Label, Point
from hairpin.overlay.sketch import Sketch
from hairpin.overlay.view import View

_TEXT_SIZE = 13.0
_PLATE, _LEADER = packed((14, 17, 23, 220)), packed((255, 255, 255, 130))
_FRAMES_KEPT, _LONGEST_KEPT = 6, 0.1  # and seconds. Nobody can read figures that change faster
_FURTHEST = 60.0  # pixels that a label may move before room is found for all of them again
_Mark: TypeAlias = Callable[[imgui.ImDrawList], None]

_NARROWEST, _WIDEST, _PADDING = 150.0, 236.0, 7.0
_KEYS = "123456789-"  # of the overlays, in order
_SIZES = 13.0, 12.0, 11.0  # of text: the first that fits is used
_MOST_VIEWS = 4


class LabelLayer:
    """One view's labels. In each frame, `write` if it `is_due`, and else `follow`.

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
        places = [anchors[at] if isinstance(at, int) else at for at in self._points]
        points = np.array(places, float)
        project(lens, points.reshape(-1, 3))
        shifts = []
        for (x, y, seen), block in zip(points.tolist(), self.blocks, strict=True):
            across, down = x - block.labels[0].pixel[0], y - block.labels[0].pixel[1]
            if seen <= 0 or not math.hypot(across, down) < _FURTHEST:
                self._frames_left = 0
            # Whole pixels keep text sharp. One that has left the view is put beyond its edge.
            shifts.append((round(across), round(down)) if seen > 0 else (lens.width, lens.height))
        moves = np.array(shifts, "f4").reshape(-1, 2)
        self._cached.repeat(moves.repeat(self._vertex_counts, axis=0))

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


class LegendCard:
    """The overlays' legends. If they don't fit, those turned on earliest keep just a title."""

    def __init__(self) -> None:
        self.rect: Area = (0, 0, 0, 0)
        self._order: list[str] = []
        self._made_for: object = None
        self._marks: list[_Mark] = []
        self._size, self._cached = _SIZES[0], CachedDrawing()

    def draw(self, chosen: OverlaySet, room: Area, share: slice) -> None:
        """`share` is which of the legends are this card's."""
        state = chosen.shown, chosen.units, chosen.force_unit, tuple(room), share, theme.scale()
        if state != self._made_for:
            self._made_for = state
            self._fit(chosen.legends[share] if room[2] >= _NARROWEST * theme.scale() else [], room)
        if self._marks:
            drawing, (x, y, width, height) = imgui.get_background_draw_list(), self.rect
            corners = (x, y), (x + width, y + height)
            drawing.add_rect_filled(*corners, theme.rgba(theme.PANEL), 8 * theme.scale())
            drawing.push_clip_rect(*corners)
            self._cached.draw(state, self._paint)
            drawing.pop_clip_rect()

    def _paint(self, drawing: imgui.ImDrawList) -> None:
        with theme.font(self._size):
            for mark in self._marks:
                mark(drawing)

    def _fit(self, legends: list[Legend], room: Area) -> None:
        names = [legend.name for legend in legends]
        self._order = list(dict.fromkeys([n for n in self._order if n in names] + names))
        tries = [(size, 0) for size in _SIZES]
        tries += [(_SIZES[-1], count + 1) for count in range(len(names))]
        x, y, width, height = room
        width = min(width, _WIDEST * theme.scale())
        for size, folded in tries:
            self._size = size
            with theme.font(size):
                needed = self._lay_out(legends, self._order[:folded], x, y, width)
            if needed <= height:
                break
        if needed > height and legends:  # leave out a title rather than cut through one
            order = self._order
            self._fit([legend for legend in legends if legend.name != order[0]], room)
            self._order = order
            return
        self.rect = (x, y, width, needed) if legends else (0, 0, 0, 0)

    def _lay_out(
        self, legends: list[Legend], folded: list[str], left: float, top: float, width: float
    ) -> float:
        """Returns the height that it takes."""
        line, padding = imgui.get_font_size(), _PADDING * theme.scale()
        start, end, y = left + padding, left + width - padding, top + padding
        self._marks = []
        for legend in legends:
            self._text(start, y, theme.ACCENT, _KEYS[OVERLAYS.index(legend.name)])
            self._text(start + line, y, theme.TEXT, legend.title)
            self._text(end - imgui.calc_text_size(legend.units).x, y, theme.MUTED, legend.units)
            x = end
            for entry in () if legend.name in folded else legend.entries:
                length = 1.3 * line + imgui.calc_text_size(entry.text).x
                if x + length > end:
                    x, y = start + line, y + line
                self._sample(entry, x, y + line / 2, line)
                self._text(x + 1.3 * line, y, theme.MUTED, entry.text)
                x += length + 0.7 * line
            y += 1.3 * line
        return y - 0.3 * line + padding - top

    def _text(self, x: float, y: float, colour: theme.Colour, text: str) -> None:
        place, ink = imgui.ImVec2(x, y), theme.rgba(colour)
        self._marks.append(lambda drawing: drawing.add_text(place, ink, text))

    def _sample(self, entry: LegendEntry, x: float, y: float, size: float) -> None:
        ink, thick = packed(entry.colour), size / 7
        tail, middle, tip = (imgui.ImVec2(x + share * size, y) for share in (0, 0.5, 1))
        barbs = [imgui.ImVec2(x + 0.5 * size, y + side * size) for side in (-0.3, 0.3)]
        shapes: dict[str, list[_Mark]] = {
            "line": [lambda on: on.add_line(tail, tip, ink, thick)],
            "arrow": [
                lambda on: on.add_line(tail, middle, ink, thick),
                lambda on: on.add_triangle_filled(barbs[0], tip, barbs[1], ink),
            ],
            "circle": [lambda on: on.add_circle(middle, 0.33 * size, ink, 0, thick)],
            "dot": [lambda on: on.add_circle_filled(middle, 0.28 * size, ink)],
        }
        self._marks += shapes[entry.shape]


def compile_overlays() -> None:
    """Call this while a race loads, on any thread, or the first overlay may stall it."""
    compile_wheel_shapes()
    table, lens = Sketch().buffer.rows, projection.view_arrays(View.from_above((0, 0), (1, 1), 1))
    projection.dots(table, lens)
    projection.strokes(table, lens)
    compile_strokes()


class OverlayLayer(OverlaySet):
    """Call `draw` for each view in every frame, even with none on, and then `draw_legends`."""

    def __init__(self, feed: Feed, names: str | Iterable[str] = ()) -> None:
        super().__init__(feed.track, names, "km/h")
        self.avoid: list[Area] = []  # what else is on the screen, which labels keep off
        self.blocks: list[Block] = []  # the labels of the last view, where they were put
        self._labels: dict[tuple[float, float], LabelLayer] = {}  # by the origin of the view
        self._column: list[Area] = []
        self._sketch, self._cards = Sketch(), (LegendCard(), LegendCard())

    def draw(
        self,
        frame: Frame,
        view: View,
        car: int,
        origin: tuple[float, float] = (0, 0),
        sketch: Sketch | None = None,
    ) -> None:
        """`origin` is the view's top left corner in the window."""
        whole, labels, self.blocks = self._sketch, self._labels_at(origin), []
        wording = self.shown, self.units, car, bool(frame.present[car])
        state = wording, len(frame.wheels.car), view.size, tuple(self._column), len(self.avoid)
        scripted = sketch is not None and bool(sketch.buffer.labels)  # these may follow anything
        due = scripted or labels.is_due(state, frame.time)
        whole.clear()
        anchors = self.add_shapes(whole, frame, car, labelled=due)
        if sketch is not None:
            whole.extend(sketch)
        if not len(whole):
            return
        (left, top), lens = origin, projection.view_arrays(view, theme.scale())
        drawing = imgui.get_background_draw_list()
        drawing.push_clip_rect(origin, (left + view.size[0], top + view.size[1]))
        draw_strokes(drawing, projection.strokes(whole.buffer.rows, lens), origin)
        for (x, y), colour, size in projection.dots(whole.buffer.rows, lens):
            drawing.add_circle_filled((left + x, top + y), size / 2, packed(colour))
        if due:
            subject, avoid = outline_of(frame, car, lens), [*self.avoid, *self._column]
            state_kept = None if scripted else state
            labels.write(state_kept, frame.time, whole.buffer.labels, anchors, lens, subject, avoid)
        else:
            labels.follow(anchors, lens)
        self.blocks = labels.blocks
        drawing.pop_clip_rect()

    def draw_legends(self, *rooms: Area) -> None:
        """In the top left of one room, or shared between two, with as much detail as fits."""
        each, self._column = -(-len(self.shown) // len(rooms)), []
        for n, (card, room) in enumerate(zip(self._cards, rooms, strict=False)):
            card.draw(self, room, slice(n * each, (n + 1) * each))
            self._column.append(card.rect)

    def _labels_at(self, origin: tuple[float, float]) -> LabelLayer:
        if origin not in self._labels:
            if len(self._labels) == _MOST_VIEWS:  # the window is being resized
                self._labels.clear()
            self._labels[origin] = LabelLayer(origin)
        return self._labels[origin]
