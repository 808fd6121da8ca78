"""`DrivingScreen`: a race with people at the wheel."""

from dataclasses import replace
from functools import partial

from hairpin.api.race.race import Race
from hairpin.app.context import Stage, StageScreen
from hairpin.app.platform.sdl import SdlEvent, sdl2
from hairpin.app.screens.loading import LoadingScreen
from hairpin.app.screens.pause import Pause
from hairpin.app.screens.viewer import Viewer
from hairpin.app.session.ghost_laps import GhostLaps
from hairpin.app.session.lineup import MAX_RIVALS, Lineup
from hairpin.app.session.live_feed import LiveFrames
from hairpin.app.session.rewind import TimeTravel
from hairpin.app.widgets import theme
from hairpin.app.widgets.key_hints import driving_hints, rescue_advice
from hairpin.app.widgets.menu_list import Row
from hairpin.app.widgets.panels.script_notes import draw_script_notes
from hairpin.app.widgets.panels.tuning import TuningPanel
from hairpin.core.events import Event
from hairpin.core.rules.progress import RUNNING
from hairpin.game.live_reload import Workshop
from hairpin.game.script_choices import Choices
from hairpin.overlay.sketch import Sketch
from hairpin.util.errors import InputError
from hairpin.util.units import format_time

_LONGEST_FRAME = 0.1  # s: after a longer stall, the controls don't leap


def start_driving(stage: Stage, lineup: Lineup, workshop: Workshop | None = None) -> None:
    """Race over the present screen, which comes back when the player leaves."""
    stage.app.push(
        LoadingScreen(stage, lineup, lambda race: DrivingScreen(stage, lineup, race, workshop))
    )


def _is_minimising(event: SdlEvent) -> bool:
    about_window = event.type == sdl2.SDL_WINDOWEVENT
    return bool(about_window and event.window.event == sdl2.SDL_WINDOWEVENT_MINIMIZED)


def _edited(lineup: Lineup, old: Choices, new: Choices) -> Lineup:
    """The lineup, with those edits to a script's choices that need a new race."""
    if new.track and new.track != old.track:
        lineup = replace(lineup, track=new.track)
    if new.rivals != old.rivals:
        lineup = replace(lineup, rivals=min(new.rivals or 0, MAX_RIVALS))
    if new.laps != old.laps:
        lineup = replace(lineup, laps=new.laps)
    if new.car and new.car != old.car and len(new.car.spec.axles) != len(lineup.car.axles):
        lineup = replace(lineup, car=new.car.spec, car_source=new.car.path)
    return lineup


class DrivingScreen(StageScreen):
    """`race` is what `lineup` made. Best laps are left alone if the computer drives."""

    pause: Pause | None
    viewer: Viewer

    def __init__(
        self,
        stage: Stage,
        lineup: Lineup,
        race: Race,
        workshop: Workshop | None = None,
        panel: str | None = None,
    ) -> None:
        super().__init__(stage)
        self.workshop = workshop or Workshop(None)
        stage.inputs.players = lineup.players
        self._sketch = Sketch()  # the script's
        self._open(lineup, race, panel)

    def handle(self, event: SdlEvent) -> None:
        if self.pause:
            self.pause.handle(event)
        elif _is_minimising(event):
            self._stop()
        super().handle(event)  # last, or the Esc that cancels a rebinding would leave its page too

    def update(self, seconds: float) -> None:
        super().update(seconds)
        chosen = self.workshop.choices
        if self.workshop.poll():
            self._follow_script(chosen, self.workshop.choices)
        if self.pause:
            self.pause.update()
            self.pause = self.pause if self.pause.open else None
        elif self.stage.inputs.pressed("menu"):
            self._stop()
        else:
            self.viewer.obey()
            self._obey()
            self._hear(self._advance(seconds))
        if self in self.stage.app.screens:
            self._show(seconds)

    def draw_scene(self) -> None:
        self.viewer.draw_scene()

    def draw_gui(self) -> None:
        if self.pause:
            self.pause.draw()
        else:
            self.viewer.draw_gui(self.travel.label)
        super().draw_gui()

    def close(self) -> None:
        self.viewer.close()
        self.stage.inputs.players = 1
        self.stage.remember()

    def restart(self) -> None:
        """What has been tuned stays tuned."""
        race = replace(self.lineup, hz=self.race.world.hz).make_race()
        self.viewer.show(self._begin(race))
        for seat, car in zip(self.viewer.seats, self.lineup.player_cars, strict=True):
            seat.car = car
        self.pause = None

    def _open(self, lineup: Lineup, race: Race, panel: str | None) -> None:
        self.lineup = replace(lineup, track=race.track)
        self.pause = None
        self.viewer = Viewer(self.stage, self._begin(race), lineup.player_cars)
        self.viewer.panels.add("Tuning", TuningPanel(self.workshop).draw)
        self.viewer.panels.shown = panel
        self.viewer.notes = partial(draw_script_notes, self.workshop)
        self._hints_for: object = None

    def _follow_script(self, old: Choices, new: Choices) -> None:
        """Act on what a reload has changed."""
        lineup = _edited(self.lineup, old, new)
        if lineup is not self.lineup:
            try:
                race = replace(lineup, hz=self.race.world.hz).make_race()
            except InputError as error:
                self.stage.complain(error)
                return
            self.viewer.close()
            self._open(lineup, race, self.viewer.panels.shown)
        elif self.workshop.needs_restart:
            self.restart()
        elif self.workshop.outdates_snapshots:
            self.travel.forget()
        if new.panel and new.panel != old.panel:
            self.viewer.panels.shown = new.panel
        if new.overlays is not None and new.overlays != old.overlays:
            self.viewer.overlays.shown = self.stage.settings.overlays = new.overlays

    def _begin(self, race: Race) -> LiveFrames:
        lineup = self.lineup
        self.race, self.travel = race, TimeTravel(race)
        self.workshop.attach(race, race.cars[lineup.player_cars[0]], lineup.car_source)
        self._ghosts = None
        if not lineup.self_driving:
            # A script can push the car along, and a lap from mid-track is not a whole one.
            keep = self.workshop.script is None and lineup.start is None
            self._ghosts = GhostLaps(race, lineup.player_cars, self.stage.complain, keep=keep)
        self._feed = LiveFrames(race, lineup.player_cars)
        return self._feed

    def _stop(self) -> None:
        app = self.stage.app
        ways_out = [Row("Leave the race", app.pop)] * (len(app.screens) > 1)
        last = [*ways_out, Row("Quit", app.ask_to_quit)]
        self.pause = Pause(self.stage, [Row("Restart", self.restart)], last)

    def _obey(self) -> None:
        stage, pace = self.stage, self.travel.pace
        for action, player in stage.inputs.presses:
            if action == "reset" and self.viewer.frame.present[car := self._car_of(player)]:
                self.race.rescue(car)
                self.viewer.seats[player].car = car
            elif action == "restart":
                self.restart()
            elif action == "freeze":
                pace.toggle_freeze()
            elif action == "slow_motion":
                pace.cycle_speed()
            elif action == "ghost":
                stage.settings.ghost = not stage.settings.ghost
                stage.notices.show(
                    f"Ghost {'on' if stage.settings.ghost else 'off'}", topic="ghost"
                )

    def _advance(self, seconds: float) -> list[Event]:
        inputs, travel = self.stage.inputs, self.travel
        if inputs.pressed("step"):
            self._take_controls(self.race.world.dt)
            return travel.single_step()
        self._take_controls(travel.pace.scaled(min(seconds, _LONGEST_FRAME)))
        return travel.advance(seconds, inputs.held("rewind"))

    def _take_controls(self, dt: float) -> None:
        if self.lineup.self_driving:
            return
        frame, cars = self.viewer.frame, self.race.cars
        for player, n in enumerate(self.lineup.player_cars):
            if frame.present[n] and cars[n] in self.race.world.cars:
                controls = self.stage.inputs.controls(player, frame, n, dt)
                if self.race.time < 0:  # on the grid, the brake is a brake
                    controls = controls._replace(gear=None)
                cars[n].control(**controls._asdict())

    def _hear(self, events: list[Event]) -> None:
        self.viewer.hud.hear(events)
        if self.workshop.take_stop():
            self.travel.pace.frozen = True
        for lap in self._ghosts.take_records() if self._ghosts else ():
            whose = "Your" if self.lineup.players == 1 else f"{lap.name}'s"
            text = f"{whose} best lap here in this car: {format_time(lap.lap_time)}"
            self.stage.notices.show(text, colour=theme.GOOD)

    def _show(self, seconds: float) -> None:
        viewer, pace = self.viewer, self.travel.pace
        viewer.plots, viewer.sketch = self.workshop.plots, self._sketch
        viewer.sketch.clear()
        self.workshop.draw(viewer.sketch)
        playing = not (self.pause or pace.frozen or self.travel.rewinding)
        self._chase_ghosts()
        viewer.update(seconds, playing, rate=pace.speed)
        if "lines" in viewer.overlays.shown and not self.lineup.self_driving:
            for problem in self._feed.own_lines.keep_up(viewer.frame.specs):
                self.stage.notices.show(f"No racing line: {problem}", colour=theme.BAD)
        for player, seat in enumerate(viewer.seats):
            own = seat.car == self._car_of(player)
            seat.rescue = rescue_advice(self.stage.inputs, player) if own else ""
        status = self.race.timed_cars["status"]
        over = all(status[n] != RUNNING for n in self.lineup.player_cars)
        state = over, self.stage.settings.key_card, self.stage.settings.keys
        if state != self._hints_for:
            self._hints_for = state
            for player, seat in enumerate(viewer.seats):
                seat.key_card = driving_hints(self.stage.inputs, player, over)

    def _chase_ghosts(self) -> None:
        viewer, specs = self.viewer, self.viewer.frame.specs
        if self._ghosts is None:
            return
        for seat in viewer.seats:
            own = seat.car in self.lineup.player_cars
            seat.delta = self._ghosts.delta(seat.car, specs[seat.car]) if own else None
        n = self._car_of(0)
        pose = self._ghosts.pose(n, specs[n]) if self.stage.settings.ghost else None
        viewer.ghost = None if pose is None else (specs[n], pose)

    def _car_of(self, player: int) -> int:
        return self.lineup.player_cars[player]
