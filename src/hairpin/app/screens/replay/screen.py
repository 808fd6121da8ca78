"""`ReplayScreen`: a recorded race, with a timeline, any camera and every overlay."""

from hairpin.app.context import Stage, StageScreen
from hairpin.app.screens.replay.timeline import Timeline
from hairpin.app.screens.viewer import Viewer
from hairpin.app.session.playback_speed import REWIND_SPEED, Pace
from hairpin.app.session.replay_feed import ReplayFrames
from hairpin.app.widgets.key_card import Hint, draw_key_card
from hairpin.app.widgets.key_hints import replay_hints
from hairpin.record.replay.replay import Replay

_SKIP = 5.0  # s
_SINGLE_STEP = 1 / 60  # s
_FAST_FORWARD = 4.0
_LONGEST_FRAME = 0.25  # s: after a longer stall, it goes on from where it was


class ReplayScreen(StageScreen):
    def __init__(self, stage: Stage, replay: Replay, car: int, start: float) -> None:
        super().__init__(stage)
        self.feed = ReplayFrames(replay)
        self.feed.go_to(start)
        self.viewer = Viewer(stage, self.feed, (car,))
        self.timeline, self.pace = Timeline(replay), Pace()
        self._dragged_to: float | None = None

    def update(self, seconds: float) -> None:
        super().update(seconds)
        if self.stage.inputs.pressed("menu"):
            self.stage.app.pop()
            return
        self.viewer.obey()
        leap, rate, feed = self._obey(), self._rate(), self.feed
        if self._dragged_to is not None:
            leap, rate = self._dragged_to - feed.time, 0.0
        feed.go_to(feed.time + leap + rate * min(seconds, _LONGEST_FRAME))
        self.viewer.hud.hear(feed.events)
        self.viewer.update(seconds, 0 < rate <= 1 and feed.time < feed.replay.end, rate=rate)

    def draw_scene(self) -> None:
        self.viewer.draw_scene()

    def draw_gui(self) -> None:
        self.viewer.draw_gui()
        if self.viewer.room:
            left, top, width, height = self.viewer.room.bottom
            middle, car = left + width / 2, self.viewer.seats[0].car
            self._dragged_to = self.timeline.draw(self.feed.time, car, middle, top + height, width)
            floor = draw_key_card(self._hints(), middle, self.timeline.top - 4, width)
            self.stage.notices.floor = self.stage.window.size[1] - floor
        super().draw_gui()

    def close(self) -> None:
        self.viewer.close()

    def _obey(self) -> float:
        """Returns the seconds to leap by."""
        leap = 0.0
        for action, _ in self.stage.inputs.presses:
            if action in ("freeze", "handbrake"):
                self.pace.toggle_freeze()
            elif action == "slow_motion":
                self.pace.cycle_speed()
            elif action == "step":
                self.pace.frozen, leap = True, _SINGLE_STEP
            elif action in ("steer_left", "steer_right"):
                leap += _SKIP if action == "steer_right" else -_SKIP
            elif action == "restart":
                leap = self.feed.replay.start - self.feed.time
        return leap

    def _rate(self) -> float:
        inputs = self.stage.inputs
        if inputs.held("rewind") or inputs.held("brake"):
            return -REWIND_SPEED * self.pace.speed
        return _FAST_FORWARD if inputs.held("throttle") else self.pace.scaled(1.0)

    def _hints(self) -> list[Hint]:
        status: list[Hint] = [((), self.pace.label)] if self.pace.label else []
        return status + replay_hints(self.stage.inputs)
