"""`OverlayLayer`: draws the chosen overlays, and a script's own sketch, over the scene."""

from collections.abc import Iterable

from imgui_bundle import imgui

from hairpin.app import theme
from hairpin.app.feed import Feed
from hairpin.app.legend_card import LegendCard, Rect, packed
from hairpin.app.strokes import draw_strokes, triangles
from hairpin.overlay import flat
from hairpin.overlay.frame import Frame
from hairpin.overlay.overlays import Chosen
from hairpin.overlay.placing import Block, Box, outline_of, place_labels
from hairpin.overlay.sketch import Sketch
from hairpin.overlay.view import View
from hairpin.overlay.wheel_shapes import compile_wheel_shapes

_TEXT_SIZE = 13.0
_PLATE, _LEADER = packed((14, 17, 23, 220)), packed((255, 255, 255, 130))


def compile_overlays() -> None:
    """Call this while a race loads, on any thread, or the first overlay may stall it."""
    compile_wheel_shapes()
    table, lens = Sketch()._table, flat.lens_of(View.from_above((0, 0), (1, 1), 1))
    flat.marks(table, [], lens)
    triangles(flat.strokes(table, lens), (0, 0, 0, 0), 0)


class OverlayLayer(Chosen):
    """Call `draw` for each view in every frame, even with none on, and then `draw_legends`."""

    def __init__(self, feed: Feed, names: str | Iterable[str] = ()) -> None:
        super().__init__(feed.track, names, "km/h")
        self.avoid: list[Rect] = []  # what else is on the screen, which labels keep off
        self.blocks: list[Block] = []  # the labels of the last view, where they were put
        self._column: list[Rect] = []
        self._sketch, self._cards = Sketch(), (LegendCard(), LegendCard())

    @property
    def miles(self) -> bool:
        return self.units == "mph"

    @miles.setter
    def miles(self, wanted: bool) -> None:
        self.units = "mph" if wanted else "km/h"

    def clear(self) -> None:
        self.shown = ()

    def draw(
        self,
        frame: Frame,
        view: View,
        car: int,
        origin: tuple[float, float] = (0, 0),
        sketch: Sketch | None = None,
    ) -> None:
        """`origin` is the view's top left corner in the window."""
        whole, self.blocks = self._sketch, []
        whole.clear()
        self._draw(whole, frame, car)
        if sketch is not None:
            whole.extend(sketch)
        if not len(whole):
            return
        (left, top), lens = origin, flat.lens_of(view, theme.scale())
        drawing = imgui.get_background_draw_list()
        drawing.push_clip_rect(origin, (left + view.size[0], top + view.size[1]))
        draw_strokes(drawing, flat.strokes(whole._table, lens), origin)
        dots, labels = flat.marks(whole._table, whole._labels, lens)
        for (x, y), colour, size in dots:
            drawing.add_circle_filled((left + x, top + y), size / 2, packed(colour))
        if labels:
            with theme.font(_TEXT_SIZE, "bold"):
                self._write(drawing, labels, origin, view.size, outline_of(frame, car, lens))
        drawing.pop_clip_rect()

    def draw_legends(self, *rooms: Rect) -> None:
        """In the top left of one room, or shared between two, with as much detail as fits."""
        each, self._column = -(-len(self.shown) // len(rooms)), []
        for n, (card, room) in enumerate(zip(self._cards, rooms, strict=False)):
            card.draw(self, room, slice(n * each, (n + 1) * each))
            self._column.append(card.rect)

    def _write(
        self,
        drawing: imgui.ImDrawList,
        labels: list[flat.FlatLabel],
        origin: tuple[float, float],
        size: tuple[int, int],
        subject: Box,
    ) -> None:
        (x0, y0), line = origin, imgui.get_font_size()
        taken: list[Box] = [
            (x - x0, y - y0, x - x0 + width, y - y0 + height)
            for x, y, width, height in (*self.avoid, *self._column)
        ]
        self.blocks = place_labels(labels, _width_of, line, (0, 0, *size), subject, taken)
        for (left, top, right, bottom), group in self.blocks:
            x, y = group[0].pixel
            nearest = min(max(x, left), right), min(max(y, top), bottom)
            if abs(nearest[0] - x) + abs(nearest[1] - y) > line / 2:
                drawing.add_line((x0 + x, y0 + y), (x0 + nearest[0], y0 + nearest[1]), _LEADER)
            drawing.add_rect_filled((x0 + left, y0 + top), (x0 + right, y0 + bottom), _PLATE, 3)
            x, y = x0 + left + line / 4, y0 + top + line / 8
            for n, label in enumerate(group):
                drawing.add_text((x, y + n * line), packed(label.colour), label.text)


def _width_of(text: str) -> float:
    return imgui.calc_text_size(text).x
