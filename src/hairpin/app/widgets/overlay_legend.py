"""The overlays' legends, as one card that is laid out only when something about it changes."""

from collections.abc import Callable
from typing import TypeAlias

from imgui_bundle import imgui

from hairpin.app.widgets import theme
from hairpin.app.widgets.draw_lists import CachedDrawing, packed
from hairpin.app.widgets.theme import Area
from hairpin.overlay.kinds.legends import Legend, LegendEntry
from hairpin.overlay.overlays import OVERLAYS, OverlaySet

_Mark: TypeAlias = Callable[[imgui.ImDrawList], None]

_NARROWEST, _WIDEST, _PADDING = 150.0, 236.0, 7.0
_SIZES = 13.0, 12.0, 11.0  # of text: the first that fits is used


class LegendCard:
    """If all the entries don't fit, the overlays that were turned on earliest keep just a title."""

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
            self._text(start, y, theme.ACCENT, str(OVERLAYS.index(legend.name) + 1))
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
