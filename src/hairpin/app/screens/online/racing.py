"""`RacePage`: one of the server's races, driven or watched."""

from dataclasses import replace

from hairpin.api.timing.standings import Standing
from hairpin.app.context import Stage
from hairpin.app.platform.sdl import SdlEvent
from hairpin.app.screens.online.guest import Guest
from hairpin.app.screens.online.words import round_trip
from hairpin.app.screens.pause import Pause
from hairpin.app.screens.viewer import Viewer
from hairpin.app.session.line_solver import OwnLines
from hairpin.app.widgets import theme
from hairpin.app.widgets.key_hints import online_hints, rescue_advice
from hairpin.app.widgets.menu_list import Row
from hairpin.overlay.frame import Frame

_LONGEST_FRAME = 0.1  # s: after a longer stall, the controls don't leap
_SETTLING_FRAMES = 3  # the first ones are slow: they make the cars' models and the lettering
_BRAKE_IN_MENU = 0.4
_SLOW_LINE = 0.2  # s of round trip, from which it is worth a word
_OFFLINE_ONLY = {"restart", "freeze", "step", "slow_motion", "rewind", "ghost"}


class _Feed:
    """The client's frames, with a racing line for the own car."""

    def __init__(self, guest: Guest) -> None:
        self.track, self.laps, self._guest = guest.track, guest.laps, guest
        self.lines = OwnLines(guest.track, () if guest.car_index is None else (guest.car_index,))

    def frame(self) -> Frame:
        frame = self._guest.frame()
        return replace(frame, routes=self.lines.added_to([None] * len(frame.names)))

    def standings(self) -> list[Standing]:
        return self._guest.standings()


class RacePage:
    def __init__(self, stage: Stage, guest: Guest) -> None:
        self._stage, self._guest, self._car = stage, guest, guest.car_index
        self._feed, self._frames = _Feed(guest), 0
        self.pause: Pause | None = None
        self.viewer = Viewer(stage, self._feed, (self._car or 0,))
        self.viewer.update(0.0)

    def handle(self, event: SdlEvent) -> None:
        if self.pause:
            self.pause.handle(event)

    def take_controls(self, seconds: float) -> None:
        """Before the client advances, so that they count in this frame."""
        if self._car is None:
            return
        if self.pause:  # the keys are the menu's
            self._guest.control(throttle=0.0, brake=_BRAKE_IN_MENU, steer=0.0, handbrake=0.0)
            return
        frame, dt = self.viewer.frame, min(seconds, _LONGEST_FRAME)
        controls = self._stage.inputs.controls(0, frame, self._car, dt)
        if frame.time < 0:  # on the grid, the brake is a brake
            controls = controls._replace(gear=None)
        self._guest.control(**controls._asdict())

    def update(self, seconds: float) -> None:
        self._show(seconds)
        self._frames += 1
        if self._frames >= _SETTLING_FRAMES:
            self._guest.allow_start()
        if self.pause:
            self.pause.update()
            self.pause = self.pause if self.pause.open else None
        elif self._stage.inputs.pressed("menu"):
            self._open_menu()
        else:
            self.viewer.obey()
            self._obey()

    def draw_scene(self) -> None:
        self.viewer.draw_scene()

    def draw_gui(self) -> None:
        if self.pause:
            self.pause.draw()
        else:
            self.viewer.draw_gui(self.status, results=self.viewer.seats[0].car == self._car)

    def close(self) -> None:
        self.viewer.close()

    @property
    def status(self) -> str:
        guest, watched = self._guest, self.viewer.seats[0].car
        if not guest.connected:
            return "Reconnecting…"
        if guest.waits_for_players:
            return "Waiting for every player to load the race"
        if watched != self._car:
            return f"Watching {theme.shortened(guest.names[watched], 300 * theme.scale())}"
        if not self._driving:
            return "Waiting for the others to finish"
        slow = guest.ping is not None and guest.ping > _SLOW_LINE
        return f"Slow connection: {round_trip(round(guest.ping or 0, 1))}" if slow else ""

    @property
    def _driving(self) -> bool:
        rows = self._guest.standings()
        over = any(row.car == self._car and row.status != "running" for row in rows)
        return self._car is not None and not over

    def _show(self, seconds: float) -> None:
        stage, viewer = self._stage, self.viewer
        viewer.update(seconds, self._guest.connected)
        viewer.key_card = online_hints(stage.inputs, self._driving)
        seat = viewer.seats[0]
        seat.rescue = rescue_advice(stage.inputs, 0) if seat.car == self._car else ""
        if "lines" in viewer.overlays.shown:
            for problem in self._feed.lines.keep_up(viewer.frame.specs):
                stage.notices.show(f"No racing line: {problem}", colour=theme.BAD)

    def _obey(self) -> None:
        for action, _ in self._stage.inputs.presses:
            if action == "reset" and self._car is not None:
                self._guest.rescue()
                self.viewer.seats[0].car = self._car
            elif action in _OFFLINE_ONLY:
                self._stage.notices.show("That key does nothing in an online race")

    def _open_menu(self) -> None:
        app, retire = self._stage.app, [Row("Retire", self._retire)] * self._driving
        last = [Row("Leave the server", app.pop)]
        last += [Row("Quit", app.ask_to_quit)] * (len(app.screens) > 1)
        self.pause = Pause(self._stage, retire, last, "The race goes on")

    def _retire(self) -> None:
        self._guest.retire()
        if self.pause:
            self.pause.open = False
