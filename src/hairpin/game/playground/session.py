"""`PlaygroundSession`: a race with a script, live tuning, ghosts and best laps."""

from dataclasses import replace

from hairpin.api.race.race import Race
from hairpin.game.app.loop import FrameLoop
from hairpin.game.display import Notice, Scene
from hairpin.game.front_end import FrameInput
from hairpin.game.live_reload import LiveReload
from hairpin.game.playground.race_setup import MAX_RIVALS, RaceSetup
from hairpin.game.racing.ghost_laps import GhostLaps
from hairpin.game.racing.session import RaceSession, SessionOptions
from hairpin.game.script_file import Choices
from hairpin.overlay.sketch import Sketch
from hairpin.util.errors import InputError
from hairpin.util.units import format_time


class PlaygroundSession(RaceSession):
    """`race` is what `setup` made. Best laps are left alone if the computer drives."""

    def __init__(self, loop: FrameLoop, setup: RaceSetup, race: Race, live: LiveReload) -> None:
        self.setup, self.live, self._loop = replace(setup, track=race.track), live, loop
        self._sketch = Sketch()  # the script's
        # A script's plots and answer are there to be read, and a screenshot is of the race.
        self.waits_for_key = live.script is not None or setup.self_driving
        super().__init__(race, setup.player_cars, loop.front_end.preferences, SessionOptions())

    def poll(self) -> None:
        chosen = self.live.choices
        if self.live.poll():
            self._follow_script(chosen, self.live.choices)

    def update(self, seconds: float, inputs: FrameInput, developer_keys: bool) -> None:
        notices, preferences = self._loop.notices, self.preferences
        if any(press.action == "ghost" for press in inputs.presses):
            preferences.ghost = not preferences.ghost
            notices.append(Notice("Ghost on" if preferences.ghost else "Ghost off", topic="ghost"))
        super().update(seconds, inputs, developer_keys)
        if self.live.take_stop():
            self.time_control.playback.frozen = True
        for lap in self._ghosts.take_records() if self._ghosts else ():
            whose = "Your" if self.setup.players == 1 else f"{lap.name}'s"
            text = f"{whose} best lap here in this car: {format_time(lap.lap_time)}"
            notices.append(Notice(text, "good"))

    def restart(self) -> None:
        """With a new race, so that the script starts afresh. The tuning is kept."""
        self._start_anew(self.setup)

    def scene(self, scene_id: int, *, paused: bool = False) -> Scene:
        self._sketch.clear()
        self.live.draw(self._sketch)
        scene = replace(super().scene(scene_id, paused=paused), live=self.live, sketch=self._sketch)
        cars, present = [self.race.cars[n] for n in self.players], self.race.world.cars
        if self._ghosts is None or not all(car in present for car in cars):
            return scene
        specs = [car.spec for car in cars]
        pose = self._ghosts.pose(self.players[0], specs[0]) if self.preferences.ghost else None
        deltas = tuple(map(self._ghosts.delta, self.players, specs))
        return replace(scene, ghost=None if pose is None else (specs[0], pose), deltas=deltas)

    def _begin(self, race: Race) -> None:
        setup = self.setup
        self.players = setup.player_cars
        self.live.attach(race, race.cars[self.players[0]], setup.car_source)  # it may add cars
        self._ghosts = None
        if not setup.self_driving:
            # A script can push the car along, and a lap from mid-track is not a whole one.
            keep = self.live.script is None and setup.start is None
            self._ghosts = GhostLaps(race, self.players, self._loop.warn, keep=keep)
        super()._begin(race)

    def _start_anew(self, setup: RaceSetup) -> None:
        try:
            race = replace(setup, hz=self.race.world.hz).make_race()
        except InputError as error:
            self._loop.warn(error)
        else:
            self.setup = replace(setup, track=race.track)
            self._begin(race)

    def _follow_script(self, old: Choices, new: Choices) -> None:
        """Act on what a reload has changed."""
        setup = _edited(self.setup, old, new)
        if setup is not self.setup or self.live.needs_restart:
            self._start_anew(setup)
        elif self.live.outdates_snapshots:
            self.time_control.forget()


def _edited(setup: RaceSetup, old: Choices, new: Choices) -> RaceSetup:
    """The setup, with those edits to a script's choices that need a new race."""
    if new.track and new.track.drawing_key != (old.track and old.track.drawing_key):
        setup = replace(setup, track=new.track)
    if new.rivals != old.rivals:
        setup = replace(setup, rivals=min(new.rivals or 0, MAX_RIVALS))
    if new.laps != old.laps:
        setup = replace(setup, laps=new.laps)
    if new.car and new.car != old.car and len(new.car.spec.axles) != len(setup.car.axles):
        setup = replace(setup, car=new.car.spec, car_source=new.car.path)
    return setup
