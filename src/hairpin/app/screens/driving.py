"""`DrivingScreen`: a local race, driven by one or two players."""

from dataclasses import replace
from functools import partial

from hairpin.api.race.race import Race
from hairpin.app.context import AppContext, BaseScreen
from hairpin.app.platform.sdl import SdlEvent, sdl2
from hairpin.app.screens.settings_menu import PauseMenu
from hairpin.app.screens.viewer import Viewer
from hairpin.app.session.feeds import LiveFrames
from hairpin.app.widgets import theme
from hairpin.app.widgets.key_card import driving_hints, rescue_advice
from hairpin.app.widgets.menu_list import Row
from hairpin.app.widgets.panels.script_notes import draw_script_notes
from hairpin.app.widgets.panels.tuning import TuningPanel
from hairpin.core.events import Event
from hairpin.core.rules.progress import RUNNING
from hairpin.game.live_reload import LiveReload
from hairpin.game.playground.race_setup import MAX_RIVALS, RaceSetup
from hairpin.game.racing.ghost_laps import GhostLaps
from hairpin.game.racing.time_control import TimeControl
from hairpin.game.script_file import Choices
from hairpin.overlay.sketch import Sketch
from hairpin.util.errors import InputError
from hairpin.util.units import format_time

_LONGEST_FRAME = 0.1  # s: after a longer stall, the controls don't leap


def _is_minimising(event: SdlEvent) -> bool:
    about_window = event.type == sdl2.SDL_WINDOWEVENT
    return bool(about_window and event.window.event == sdl2.SDL_WINDOWEVENT_MINIMIZED)


def _edited(setup: RaceSetup, old: Choices, new: Choices) -> RaceSetup:
    """The setup, with those edits to a script's choices that need a new race."""
    if new.track and new.track != old.track:
        setup = replace(setup, track=new.track)
    if new.rivals != old.rivals:
        setup = replace(setup, rivals=min(new.rivals or 0, MAX_RIVALS))
    if new.laps != old.laps:
        setup = replace(setup, laps=new.laps)
    if new.car and new.car != old.car and len(new.car.spec.axles) != len(setup.car.axles):
        setup = replace(setup, car=new.car.spec, car_source=new.car.path)
    return setup


class DrivingScreen(BaseScreen):
    """`race` is what `setup` made. Best laps are left alone if the computer drives."""

    pause: PauseMenu | None
    viewer: Viewer

    def __init__(
        self,
        context: AppContext,
        setup: RaceSetup,
        race: Race,
        live: LiveReload | None = None,
        panel: str | None = None,
    ) -> None:
        super().__init__(context)
        self.live = live or LiveReload(None)
        context.inputs.players = setup.players
        self._sketch = Sketch()  # the script's
        self._open(setup, race, panel)

    def handle(self, event: SdlEvent) -> None:
        if self.pause:
            self.pause.handle(event)
        elif _is_minimising(event):
            self._open_pause_menu()
        super().handle(event)  # last, or the Esc that cancels a rebinding would leave its page too

    def update(self, seconds: float) -> None:
        super().update(seconds)
        chosen = self.live.choices
        if self.live.poll():
            self._follow_script(chosen, self.live.choices)
        if self.pause:
            self.pause.update()
            self.pause = self.pause if self.pause.open else None
        elif self.context.inputs.pressed("menu"):
            self._open_pause_menu()
        else:
            self.viewer.handle_input()
            self._handle_input()
            self._handle_events(self._advance(seconds))
        if self in self.context.app.screens:
            self._show(seconds)

    def draw_scene(self) -> None:
        self.viewer.draw_scene()

    def draw_gui(self) -> None:
        if self.pause:
            self.pause.draw()
        else:
            self.viewer.draw_gui(self.time_control.label)
        super().draw_gui()

    def close(self) -> None:
        self.viewer.close()
        self.context.inputs.players = 1
        self.context.save_settings()

    def restart(self) -> None:
        """Start the race again, and keep the tuning."""
        race = replace(self.setup, hz=self.race.world.hz).make_race()
        self.viewer.show(self._begin(race))
        for viewport, car in zip(self.viewer.viewports, self.setup.player_cars, strict=True):
            viewport.car = car
        self.pause = None

    def _open(self, setup: RaceSetup, race: Race, panel: str | None) -> None:
        self.setup = replace(setup, track=race.track)
        self.pause = None
        self.viewer = Viewer(self.context, self._begin(race), setup.player_cars)
        self.viewer.panels.add("Tuning", TuningPanel(self.live).draw)
        self.viewer.panels.shown = panel
        self.viewer.notes = partial(draw_script_notes, self.live)
        self._hints_for: object = None

    def _follow_script(self, old: Choices, new: Choices) -> None:
        """Act on what a reload has changed."""
        setup = _edited(self.setup, old, new)
        if setup is not self.setup:
            try:
                race = replace(setup, hz=self.race.world.hz).make_race()
            except InputError as error:
                self.context.warn(error)
                return
            self.viewer.close()
            self._open(setup, race, self.viewer.panels.shown)
        elif self.live.needs_restart:
            self.restart()
        elif self.live.outdates_snapshots:
            self.time_control.forget()
        if new.panel and new.panel != old.panel:
            self.viewer.panels.shown = new.panel
        if new.overlays is not None and new.overlays != old.overlays:
            self.viewer.overlays.shown = self.context.settings.overlays = new.overlays

    def _begin(self, race: Race) -> LiveFrames:
        setup = self.setup
        self.race, self.time_control = race, TimeControl(race)
        self.live.attach(race, race.cars[setup.player_cars[0]], setup.car_source)
        self._ghosts = None
        if not setup.self_driving:
            # A script can push the car along, and a lap from mid-track is not a whole one.
            keep = self.live.script is None and setup.start is None
            self._ghosts = GhostLaps(race, setup.player_cars, self.context.warn, keep=keep)
        self._feed = LiveFrames(race, setup.player_cars)
        return self._feed

    def _open_pause_menu(self) -> None:
        app = self.context.app
        ways_out = [Row("Leave the race", app.pop)] * (len(app.screens) > 1)
        last = [*ways_out, Row("Quit", app.ask_to_quit)]
        self.pause = PauseMenu(self.context, [Row("Restart", self.restart)], last)

    def _handle_input(self) -> None:
        context, playback = self.context, self.time_control.playback
        for action, player in context.inputs.presses:
            if action == "reset" and self.viewer.frame.present[car := self._car_of(player)]:
                self.race.rescue(car)
                self.viewer.viewports[player].car = car
            elif action == "restart":
                self.restart()
            elif action == "freeze":
                playback.toggle_freeze()
            elif action == "slow_motion":
                playback.cycle_speed()
            elif action == "ghost":
                settings = context.settings
                settings.ghost = not settings.ghost
                context.notices.show("Ghost on" if settings.ghost else "Ghost off", topic="ghost")

    def _advance(self, seconds: float) -> list[Event]:
        inputs, time_control = self.context.inputs, self.time_control
        if inputs.pressed("step"):
            self._take_controls(self.race.world.dt)
            return time_control.single_step()
        self._take_controls(time_control.playback.scaled(min(seconds, _LONGEST_FRAME)))
        return time_control.advance(seconds, inputs.held("rewind"))

    def _take_controls(self, dt: float) -> None:
        if self.setup.self_driving:
            return
        frame, cars = self.viewer.frame, self.race.cars
        for player, n in enumerate(self.setup.player_cars):
            if frame.present[n] and cars[n] in self.race.world.cars:
                controls = self.context.inputs.controls(player, frame, n, dt)
                if self.race.time < 0:  # on the grid, the brake is a brake
                    controls = controls._replace(gear=None)
                cars[n].control(**controls._asdict())

    def _handle_events(self, events: list[Event]) -> None:
        self.viewer.hud.add_events(events)
        if self.live.take_stop():
            self.time_control.playback.frozen = True
        for lap in self._ghosts.take_records() if self._ghosts else ():
            whose = "Your" if self.setup.players == 1 else f"{lap.name}'s"
            text = f"{whose} best lap here in this car: {format_time(lap.lap_time)}"
            self.context.notices.show(text, colour=theme.GOOD)

    def _show(self, seconds: float) -> None:
        viewer, playback = self.viewer, self.time_control.playback
        viewer.plots, viewer.sketch = self.live.plots, self._sketch
        viewer.sketch.clear()
        self.live.draw(viewer.sketch)
        playing = not (self.pause or playback.frozen or self.time_control.rewinding)
        self._update_ghosts()
        viewer.update(seconds, playing, rate=playback.speed)
        if "lines" in viewer.overlays.shown and not self.setup.self_driving:
            for problem in self._feed.player_lines.update(viewer.frame.specs):
                self.context.notices.show(f"No racing line: {problem}", colour=theme.BAD)
        for player, viewport in enumerate(viewer.viewports):
            own = viewport.car == self._car_of(player)
            viewport.rescue = rescue_advice(self.context.inputs, player) if own else ""
        status = self.race.timed_cars["status"]
        over = all(status[n] != RUNNING for n in self.setup.player_cars)
        state = over, self.context.settings.key_card, self.context.settings.keys
        if state != self._hints_for:
            self._hints_for = state
            for player, viewport in enumerate(viewer.viewports):
                viewport.key_card = driving_hints(self.context.inputs, player, over)

    def _update_ghosts(self) -> None:
        viewer, specs = self.viewer, self.viewer.frame.specs
        if self._ghosts is None:
            return
        for viewport in viewer.viewports:
            own = viewport.car in self.setup.player_cars
            viewport.delta = self._ghosts.delta(viewport.car, specs[viewport.car]) if own else None
        n = self._car_of(0)
        pose = self._ghosts.pose(n, specs[n]) if self.context.settings.ghost else None
        viewer.ghost = None if pose is None else (specs[n], pose)

    def _car_of(self, player: int) -> int:
        return self.setup.player_cars[player]
