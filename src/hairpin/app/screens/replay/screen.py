"""Shows a replay: in the window, with a timeline, or offscreen as the frames of a video."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from hairpin.app.context import AppContext, BaseScreen, InitialView, open_context
from hairpin.app.platform.main_loop import Screen
from hairpin.app.screens.loading import LoadingScreen, warm_up_drawing
from hairpin.app.screens.viewer import Viewer
from hairpin.app.session.feeds import ReplayFrames
from hairpin.app.widgets import theme
from hairpin.app.widgets.key_card import Hint, draw_key_card, replay_hints
from hairpin.core.events import Event
from hairpin.game.racing.replay_models import replayed_models
from hairpin.game.racing.time_control import REWIND_SPEED, PlaybackSpeed
from hairpin.record.replay.replay import Replay
from hairpin.util.files.read_write import PathLike
from hairpin.util.units import format_time

_HARD_CONTACT = 2.0  # m/s
_TROUBLE = {"penalty", "rescue", "retired"}
_BAR_HEIGHT, _PADDING = 24.0, 24.0
_SKIP = 5.0  # s
_SINGLE_STEP = 1 / 60  # s
_FAST_FORWARD = 4.0
_LONGEST_FRAME = 0.25  # s: after a longer stall, it goes on from where it was
_RUN_UP = 2.0  # s run before a clip starts, for the camera, the smoke and the plots to settle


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
        """Draw it with its bottom at `floor`. During a drag, return the time under the mouse."""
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


class ReplayViewer(Viewer):
    """It also shows the models of the game that was recorded."""

    def __init__(self, context: AppContext, feed: ReplayFrames, car: int) -> None:
        super().__init__(context, feed, (car,))
        self._frames = feed

    def update(self, seconds: float, playing: bool = True, *, rate: float = 1.0) -> None:
        context, feed = self._context, self._frames
        objects = context.scene.objects(feed.track, context.quality, self.look)
        objects.show_models(replayed_models(feed.replay, feed.time))
        super().update(seconds, playing, rate=rate)


class ReplayScreen(BaseScreen):
    def __init__(
        self,
        context: AppContext,
        replay: Replay,
        car: int,
        start: float,
        players: Sequence[int] = (),
    ) -> None:
        super().__init__(context)
        self.feed = ReplayFrames(replay, players)
        self.feed.go_to(start)
        self.viewer = ReplayViewer(context, self.feed, car)
        self.timeline, self.playback = Timeline(replay), PlaybackSpeed()
        self._dragged_to: float | None = None

    def update(self, seconds: float) -> None:
        super().update(seconds)
        if self.context.inputs.pressed("menu"):
            self.context.app.pop()
            return
        self.viewer.handle_input()
        leap, rate, feed = self._handle_input(), self._rate(), self.feed
        if self._dragged_to is not None:
            leap, rate = self._dragged_to - feed.time, 0.0
        feed.go_to(feed.time + leap + rate * min(seconds, _LONGEST_FRAME))
        self.viewer.hud.add_events(feed.events)
        self.viewer.update(seconds, 0 < rate <= 1 and feed.time < feed.replay.end, rate=rate)

    def draw_scene(self) -> None:
        self.viewer.draw_scene()

    def draw_gui(self) -> None:
        self.viewer.draw_gui()
        if self.viewer.room:
            left, top, width, height = self.viewer.room.bottom
            middle, car = left + width / 2, self.viewer.viewports[0].car
            self._dragged_to = self.timeline.draw(self.feed.time, car, middle, top + height, width)
            floor = draw_key_card(self._hints(), middle, self.timeline.top - 4, width)
            self.context.notices.floor = self.context.window.size[1] - floor
        super().draw_gui()

    def close(self) -> None:
        self.viewer.close()

    def _handle_input(self) -> float:
        """Act on this frame's keys, and return the seconds to seek by."""
        leap = 0.0
        for action, _ in self.context.inputs.presses:
            if action in ("freeze", "handbrake"):
                self.playback.toggle_freeze()
            elif action == "slow_motion":
                self.playback.cycle_speed()
            elif action == "step":
                self.playback.frozen, leap = True, _SINGLE_STEP
            elif action in ("steer_left", "steer_right"):
                leap += _SKIP if action == "steer_right" else -_SKIP
            elif action == "restart":
                leap = self.feed.replay.start - self.feed.time
        return leap

    def _rate(self) -> float:
        inputs = self.context.inputs
        if inputs.held("rewind") or inputs.held("brake"):
            return -REWIND_SPEED * self.playback.speed
        return _FAST_FORWARD if inputs.held("throttle") else self.playback.scaled(1.0)

    def _hints(self) -> list[Hint]:
        status: list[Hint] = [((), self.playback.label)] if self.playback.label else []
        return status + replay_hints(self.context.inputs)


class Clip(NamedTuple):
    replay: Replay
    car: int
    start: float
    end: float


def watch(clip: Clip, size: tuple[int, int], view: InitialView) -> None:
    def warm_up() -> None:
        feed = ReplayFrames(clip.replay)
        feed.go_to(max(clip.start, 0.0))
        feed.standings()
        warm_up_drawing(feed.track, feed.frame())

    def begin(_: None) -> Screen:
        screen = ReplayScreen(context, clip.replay, clip.car, clip.start)
        screen.viewer.panels.shown = view.panel
        return screen

    with open_context(size, view) as context:
        context.app.push(LoadingScreen(context, warm_up, begin, must_load=True))
        context.app.run()


def export_video(
    clip: Clip,
    size: tuple[int, int],
    view: InitialView,
    path: PathLike,
    fps: int,
    progress: Callable[[float], None],
) -> int:
    """Returns the number of pictures in the video."""
    from hairpin.app.screens.replay.video import check_video, write_video

    check_video(path, size)
    with open_context(size, view, offscreen=True) as context:
        screen = _VideoScreen(context, clip)
        screen.viewer.panels.shown = view.panel
        context.app.push(screen)
        count = max(math.ceil(round((clip.end - clip.start) * fps, 6)), 1)

        def pictures() -> Iterator[NDArray[np.uint8]]:
            for n in range(-math.ceil(_RUN_UP * fps), count):
                screen.feed.go_to(clip.start + n / fps)
                context.app.frame(1 / fps, draw=n >= 0)
                if n >= 0:
                    yield context.window.screenshot()
                    progress((n + 1) / count)

        return write_video(path, pictures(), size, fps)


class _VideoScreen(Screen):
    """A replay with no timeline or keys."""

    def __init__(self, context: AppContext, clip: Clip) -> None:
        self.feed = ReplayFrames(clip.replay)
        self.viewer = ReplayViewer(context, self.feed, clip.car)

    def update(self, seconds: float) -> None:
        self.viewer.hud.add_events(self.feed.events)
        self.viewer.update(seconds)

    def draw_scene(self) -> None:
        self.viewer.draw_scene()

    def draw_gui(self) -> None:
        self.viewer.draw_gui()

    def close(self) -> None:
        self.viewer.close()
