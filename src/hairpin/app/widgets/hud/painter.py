"""`HudPainter`: draws in one part of the window, in units that grow with it."""

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache, partial
from itertools import chain
from typing import Any, TypeAlias

from imgui_bundle import imgui

from hairpin.app.widgets import theme
from hairpin.app.widgets.draw_lists import CachedDrawing
from hairpin.app.widgets.text import lines
from hairpin.app.widgets.theme import Area, Colour, FontStyle

Point: TypeAlias = tuple[float, float]
_Stroke: TypeAlias = tuple[Callable[..., None], tuple[Any, ...]]

MARGIN, GAP = 14.0, 8.0
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
CARD: Colour = (0.05, 0.06, 0.085, 0.82)
FAINT: Colour = (1.0, 1.0, 1.0, 0.14)
BEST: Colour = (0.80, 0.58, 1.0, 1.0)  # timing screens show a best time in purple
_LEAST_ROOM = 740.0, 380.0  # the HUD's parts don't touch in a space of this many units
_CAPITAL_MIDDLE = 0.49  # how far down its line the middle of a capital is
_ZEROS = str.maketrans("123456789", "0" * 9)  # the font's digits are all of one width
_WHITE: Colour = (1.0, 1.0, 1.0, 1.0)
_LARGEST_TEXT = 500  # pixels: ImGui makes no larger glyphs
_LONGEST_TEXT = 10_000  # characters
_List = imgui.ImDrawList

_ink = lru_cache(maxsize=512)(theme.rgba)


class HudPainter:
    """Its origin is the area's top left. In a window 720 pixels high, a unit is a pixel.

    It queues its strokes until `flush`, so that parts that have not changed can be copied.
    Those parts are drawn under everything else.
    """

    def __init__(self, area: Area) -> None:
        self._left, self._top, wide, high = area
        self.unit = max(min(theme.scale(), wide / _LEAST_ROOM[0], high / _LEAST_ROOM[1]), 0.1)
        self.width, self.height = wide / self.unit, high / self.unit
        self._fonts: dict[FontStyle, imgui.ImFont] = {}
        self._strokes: list[_Stroke] = []
        self._parts: dict[str, tuple[Hashable, list[_Stroke], list[_Stroke]]] = {}
        self._placed: list[list[_Stroke]] = []  # the parts of this frame
        self._cached = CachedDrawing()

    @classmethod
    def of_window(cls) -> "HudPainter":
        size = imgui.get_io().display_size
        return cls((0, 0, size.x, size.y))

    def part(self, state: Hashable, draw: Callable[..., None], *arguments: object) -> None:
        """Call `draw(painter, *arguments)`, or repeat its last strokes if `state` is as it was."""
        state = draw, state  # a new tachometer replaces the old one's strokes
        kept = self._parts.get(draw.__qualname__)
        if not kept or kept[0] != state:
            first = len(self._strokes)
            draw(self, *arguments)
            strokes, self._strokes[first:] = self._strokes[first:], []
            shaped = [stroke for stroke in strokes if stroke[0] is lines.draw_shaped]
            plain = [stroke for stroke in strokes if stroke[0] is not lines.draw_shaped]
            kept = self._parts[draw.__qualname__] = state, plain, shaped
        self._placed.append(kept[1])
        self._strokes += kept[2]  # each has a texture of its own, so it can't be copied

    def flush(self, drawing: imgui.ImDrawList | None = None) -> None:
        """By default it draws under all of ImGui's windows, as its parts always do."""
        strokes, parts, self._strokes, self._placed = self._strokes, self._placed, [], []
        if parts:
            self._cached.draw(parts, partial(_paint, chain.from_iterable(parts)))
        _paint(strokes, drawing or imgui.get_background_draw_list())

    def between(self, left: float, top: float, right: float, bottom: float) -> Area:
        """The pixels within these edges."""
        corner, unit = self._at(left, top), self.unit
        return corner.x, corner.y, max(right - left, 0) * unit, max(bottom - top, 0) * unit

    def box(
        self, x: float, y: float, wide: float, high: float, colour: Colour = CARD, radius: float = 7
    ) -> None:
        arguments = self._at(x, y), self._at(x + wide, y + high), _ink(colour), radius * self.unit
        self._strokes.append((_List.add_rect_filled, arguments))

    def fade(
        self, x: float, y: float, wide: float, high: float, left: Colour, right: Colour
    ) -> None:
        """A box whose colour goes from `left` to `right`."""
        inks = _ink(left), _ink(right), _ink(right), _ink(left)
        arguments = self._at(x, y), self._at(x + wide, y + high), *inks
        self._strokes.append((_List.add_rect_filled_multi_color, arguments))

    def picture(
        self,
        texture: int,
        x: float,
        y: float,
        wide: float,
        high: float,
        colour: Colour = _WHITE,
        radius: float = 0,
    ) -> None:
        """Not for use in a `part`, which is copied without its texture."""
        corners = self._at(x, y), self._at(x + wide, y + high), (0, 0), (1, 1)
        arguments = imgui.ImTextureRef(texture), *corners, _ink(colour), radius * self.unit
        self._strokes.append((_List.add_image_rounded, arguments))

    def disc(self, x: float, y: float, radius: float, colour: Colour) -> None:
        arguments = self._at(x, y), radius * self.unit, _ink(colour)
        self._strokes.append((_List.add_circle_filled, arguments))

    def triangle(self, corners: Iterable[Point], colour: Colour) -> None:
        arguments = *(self._at(*corner) for corner in corners), _ink(colour)
        self._strokes.append((_List.add_triangle_filled, arguments))

    def line(self, points: Iterable[Point], colour: Colour, thickness: float) -> None:
        arguments = [self._at(*point) for point in points], _ink(colour), thickness * self.unit
        self._strokes.append((_add_line, arguments))

    def arc(self, centre: Point, radius: float, span: Point, colour: Colour, wide: float) -> None:
        """The angles of its `span` run clockwise from the right."""
        arguments = self._at(*centre), radius * self.unit, span, _ink(colour), wide * self.unit
        self._strokes.append((_add_arc, arguments))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        colour: Colour = theme.TEXT,
        style: FontStyle = "bold",
        align: float = LEFT,
    ) -> None:
        """One line, with the middle of its capitals at `y`."""
        pixels = self._pixels(size)
        if style not in self._fonts:
            self._fonts[style] = theme.get_font(style)
        back = align and align * lines.width(text.translate(_ZEROS), style, pixels)
        top = self._top + y * self.unit - _CAPITAL_MIDDLE * pixels
        place = imgui.ImVec2(round(self._left + x * self.unit - back), round(top))
        if lines.needs_shaping(text):
            self._strokes.append((lines.draw_shaped, (style, pixels, place, _ink(colour), text)))
        else:
            arguments = self._fonts[style], pixels, place, _ink(colour), text
            self._strokes.append((_List.add_text, arguments))

    def measure(self, text: str, size: float, style: FontStyle = "bold") -> float:
        return lines.width(text.translate(_ZEROS), style, self._pixels(size)) / self.unit

    def fit(self, text: str, size: float, room: float, style: FontStyle = "bold") -> str:
        """A user's text as one line, cut short if it is wider than `room`."""
        return lines.fit(text[:200], style, self._pixels(size), room * self.unit)

    def wrap(
        self, text: str, size: float, room: float, style: FontStyle = "bold"
    ) -> tuple[str, ...]:
        """A user's text as lines no wider than `room`."""
        return lines.wrap(text[:_LONGEST_TEXT], style, self._pixels(size), room * self.unit)

    def _at(self, x: float, y: float) -> imgui.ImVec2:
        return imgui.ImVec2(self._left + x * self.unit, self._top + y * self.unit)

    def _pixels(self, size: float) -> int:
        return min(max(round(size * self.unit), 1), _LARGEST_TEXT)


def _paint(strokes: Iterable[_Stroke], drawing: _List) -> None:
    for stroke, arguments in strokes:
        stroke(drawing, *arguments)


def _add_line(drawing: _List, points: list[imgui.ImVec2Like], ink: int, wide: float) -> None:
    drawing.add_polyline(points, ink, thickness=wide, flags=0)


def _add_arc(
    drawing: _List, centre: imgui.ImVec2, radius: float, span: Point, ink: int, wide: float
) -> None:
    drawing.path_arc_to(centre, radius, *span)
    drawing.path_stroke(ink, thickness=wide)
