"""`RaceSession`: a race as its players meet it, frame by frame."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hairpin.api.drivers.driver import Driver
from hairpin.api.race.game_state import as_json
from hairpin.api.race.race import Race
from hairpin.core.events import Event
from hairpin.core.rules.progress import FINISHED, RUNNING
from hairpin.game.display import HUD_PARTS, Scene
from hairpin.game.front_end import FrameInput, Preferences
from hairpin.game.racing.car_controls import ControlMapping, Motion, RawInput
from hairpin.game.racing.time_control import Snapshotter, TimeControl

SLOWING_DOWN = Driver(skill=0.3, aggression=0.0)
_STUCK_FOR = 90.0  # s for which a car that gains no ground is waited for, whatever the rules say
_HEADWAY = 3.0  # m
_LONGEST_FRAME = 0.1  # s: after a longer stall, the controls don't leap
_HURRIED_FRAME = 1 / 60  # s: a game's `on_frame` is called as often as if it were watched


@dataclass(frozen=True)
class SessionOptions:
    hud: frozenset[str] = frozenset(HUD_PARTS)
    camera: str | None = None
    on_frame: Callable[[float, list[Event]], object] = lambda seconds, events: None
    snapshot: Snapshotter = lambda: lambda: None  # of whatever else goes back with the race


def prepare(race: Race, players: Sequence[int]) -> None:
    """Do the slow work now: the drivers' lines, and those of the slowing-down laps."""
    for n in players if race.laps else ():
        if race.entries[n].driver is None:
            race.set_driver(n, SLOWING_DOWN)
            race.standings()
            race.set_driver(n, None)
    race.standings()


class RaceSession:
    """`players` are the indices of their cars. One that has a driver is only watched."""

    waits_for_key = False  # before the results cover the race

    def __init__(
        self, race: Race, players: Sequence[int], preferences: Preferences, options: SessionOptions
    ) -> None:
        self.players, self.preferences, self._options = tuple(players), preferences, options
        self.starts = 0
        self.ended = False  # by the game, or by the player's leaving
        self._slowing: set[int] = set()
        self._events: list[Event] = []
        self._start = race.snapshot(), options.snapshot()
        self._begin(race)

    @property
    def flagged(self) -> tuple[bool, ...]:
        """For each player, whether their race is over."""
        status = self.race.timed_cars["status"]
        return tuple(bool(status[n] != RUNNING) for n in self.players)

    def poll(self) -> None:
        """Called in every frame, even while a dialog is up."""

    def update(self, seconds: float, inputs: FrameInput, developer_keys: bool) -> None:
        """Act on the players' input, and move the race on by a frame."""
        race, control = self.race, self.time_control
        pressed = {press.action for press in inputs.presses} if developer_keys else set()
        for action, player in inputs.presses:
            if action == "reset" and player < len(self.players) and self._is_driven(player):
                race.rescue(self.players[player])
        if "freeze" in pressed:
            control.playback.toggle_freeze()
        if "slow_motion" in pressed:
            control.playback.cycle_speed()
        rewinding = developer_keys and any(press.action == "rewind" for press in inputs.held)
        passing = race.world.dt if "step" in pressed else control.playback.scaled(seconds)
        self._take_controls(inputs, min(passing, _LONGEST_FRAME))
        if "step" in pressed:
            events = control.single_step()
        elif developer_keys:
            events = control.advance(seconds, rewinding)
        else:  # no snapshots are needed
            events = race.advance(seconds)
        self._events += events
        self._after_steps(0.0 if rewinding else passing, events)

    def hurry(self, seconds: float) -> None:
        """Race on unwatched, for that long or to the very step in which the last car finishes."""
        race = self.race
        for _ in range(round(seconds / _HURRIED_FRAME)):
            if race.finished or self.ended:
                break
            steps = race.world.state.clock.steps_due(_HURRIED_FRAME)
            self._after_steps(_HURRIED_FRAME, race.take_steps(steps, to_end=True))

    def give_up(self) -> None:
        for n in self.players:
            self.race.retire(n, "gave up")

    def retire_stuck_cars(self) -> None:
        """Call it while no player is racing. The rules may never retire a car with no driver."""
        race, cars = self.race, self.race.timed_cars
        gained = (cars["progress"] > self._furthest + _HEADWAY) | (self._gained_at > race.time)
        self._furthest[gained], self._gained_at[gained] = cars["progress"][gained], race.time
        stuck = (cars["status"] == RUNNING) & (race.time - self._gained_at > _STUCK_FOR)
        for n in np.flatnonzero(stuck).tolist():
            race.retire(n, f"no progress for {_STUCK_FOR:g} s")

    def restart(self) -> None:
        race_snapshot, restore_the_rest = self._start
        for n in self._slowing:
            self.race.set_driver(n, None)
        self.race.restore(race_snapshot)
        restore_the_rest()
        self._begin(self.race)

    def scene(self, scene_id: int, *, paused: bool = False) -> Scene:
        """Each event is in one scene only."""
        control, events, self._events = self.time_control, tuple(self._events), []
        still = paused or control.playback.frozen or control.rewinding
        return Scene(
            scene_id,
            self.race,
            self.players,
            racing=True,
            camera=self._options.camera,
            hud=self._options.hud,
            events=events,
            rate=0.0 if still else control.playback.speed,
            status=control.label,
            flagged=self.flagged,
        )

    def _begin(self, race: Race) -> None:
        self.race, self.time_control = race, TimeControl(race, self._options.snapshot)
        self.starts += 1
        self._events = []
        self._mappings = [ControlMapping() for _ in self.players]
        self._slowing = set()
        self._checked_at = race.time // 1
        count = len(race.entries)
        self._furthest, self._gained_at = np.full(count, -np.inf), np.full(count, np.inf)

    def _is_driven(self, player: int) -> bool:
        n = self.players[player]
        return self.race.entries[n].driver is None and self.race.timed_cars["status"][n] == RUNNING

    def _take_controls(self, inputs: FrameInput, dt: float) -> None:
        for player, mapping in enumerate(self._mappings):
            car = self.race.entries[self.players[player]].car
            if not self._is_driven(player) or car not in self.race.world.cars:
                continue
            mapping.steering_help = self.preferences.steering_help
            mapping.auto_clutch = self.preferences.auto_clutch
            raw = inputs.driving[player] if player < len(inputs.driving) else RawInput()
            controls = mapping.update(raw, Motion.of_car(car), dt)
            if self.race.time < 0:  # on the grid, the brake is a brake
                controls = controls._replace(gear=None)
            car.control(**controls._asdict())

    def _after_steps(self, seconds: float, events: list[Event]) -> None:
        self._hand_over_finished_cars()
        self._options.on_frame(seconds, events)
        if self._checked_at != (second := self.race.time // 1):
            self._checked_at = second
            as_json(self.race.state)  # or a fault in one of its lists would wait for a snapshot

    def _hand_over_finished_cars(self) -> None:
        """A rewind to before the flag gives the car back."""
        race, status = self.race, self.race.timed_cars["status"]
        for n in self.players:
            if status[n] == FINISHED and race.entries[n].driver is None:
                self._slowing.add(n)
                race.set_driver(n, SLOWING_DOWN)
            elif status[n] != FINISHED and n in self._slowing:
                self._slowing.remove(n)
                race.set_driver(n, None)
