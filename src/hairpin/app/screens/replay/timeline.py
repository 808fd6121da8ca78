"""`Timeline`: a replay's length as a bar to drag along, marked with what happened to one car."""

from imgui_bundle import imgui

from hairpin.app.widgets import theme
from hairpin.core.events import Event
from hairpin.record.replay.replay import Replay
from hairpin.util.units import format_time

_HARD_CONTACT = 2.0  # m/s
_TROUBLE = {"penalty", "rescue", "retired"}
_BAR_HEIGHT, _PADDING = 24.0, 24.0


class Timeline:
    def __init__(self, replay: Replay) -> None:
        self._start, self._end = replay.start, replay.end
        self._marks: dict[int, list[Event]] = {}
        for event in replay.events:
            if event.car is not None and _is_worth_a_mark(event):
                self._marks.setdefault(event.car, []).append(event)
        self.bar = (0.0, 0.0, 0.0, 0.0)  # left, top, width and height, as last drawn
        self.top = 0.0

    def draw(
        self, time: float, car: int, middle: float, floor: float, width: float
    ) -> float | None:
        """Stand it on `floor`. While it is being dragged, returns the time under the mouse."""
        unit = theme.scale()
        with theme.box("Timeline", (middle, floor), (0.5, 1.0)), theme.font(13, "mono"):
            size = max(width - _PADDING * unit, 1.0), _BAR_HEIGHT * unit
            left, top = imgui.get_cursor_screen_pos()
            self.bar, self.top = (left, top, *size), imgui.get_window_pos().y
            imgui.invisible_button("bar", size)
            dragged, pointed_at = imgui.is_item_active(), self._time_at(imgui.get_mouse_pos().x)
            if imgui.is_item_hovered() and not dragged:
                imgui.set_tooltip(_clock(pointed_at))
            self._draw_bar(time, car)
            theme.write(_clock(time))
            total = _clock(self._end)
            imgui.same_line(size[0] + _PADDING * unit / 2 - imgui.calc_text_size(total).x)
            theme.write(total, theme.MUTED)
        return pointed_at if dragged else None

    def _draw_bar(self, time: float, car: int) -> None:
        draw, unit = imgui.get_window_draw_list(), theme.scale()
        left, top, width, height = self.bar
        y, half, now = top + height / 2, 3 * unit, self._x_at(time)
        accent = theme.rgba(theme.ACCENT)
        draw.add_rect_filled((left, y - half), (left + width, y + half), theme.rgba(theme.HOVERED))
        draw.add_rect_filled((left, y - half), (now, y + half), accent)
        for event in self._marks.get(car, ()):
            x, is_lap = self._x_at(event.time), event.kind == "lap"
            reach, colour = (3 * half, theme.TEXT) if is_lap else (2 * half, theme.BAD)
            draw.add_line((x, y - reach), (x, y + reach), theme.rgba(colour), 2 * unit)
        draw.add_circle_filled((now, y), 7 * unit, accent)

    def _x_at(self, time: float) -> float:
        left, _, width, _ = self.bar
        return left + width * (time - self._start) / max(self._end - self._start, 1e-9)

    def _time_at(self, x: float) -> float:
        left, _, width, _ = self.bar
        return self._start + (self._end - self._start) * min(max((x - left) / width, 0.0), 1.0)


def _is_worth_a_mark(event: Event) -> bool:
    if event.kind == "contact":
        return bool(event.closing_speed >= _HARD_CONTACT)
    return event.kind == "lap" or event.kind in _TROUBLE


def _clock(time: float) -> str:
    return "−" * (time < 0) + format_time(abs(time))
