"""Watching a race for laps that are worth keeping."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from hairpin.api.race.race import Race
from hairpin.content.cars.spec import CarSpec
from hairpin.core.events import Event
from hairpin.record.best_laps.ghost import GHOST_CHANNELS, BestLap, Ghost
from hairpin.record.channels import MOTION
from hairpin.record.frames import Frames, join
from hairpin.record.sampler import Sampler
from hairpin.util.errors import InputError

COMPUTER = "Computer"  # the one name under which all the computer drivers' laps are kept
LONGEST_LAP = 1800.0  # s: the path of a longer one is forgotten, to bound the memory used
_HZ = 20
_ROUNDING = 0.003  # s: an event's time and a lap's are each to the millisecond
_log = logging.getLogger("hairpin")


@dataclass
class _Attempt:
    """A lap that has been watched from its start."""

    start: float
    spec: CarSpec


class LapWatcher:
    """Made by `BestLaps.watch`. `kept` lists the laps that it has stored.

    If a lap can't be stored, a warning is logged and the race goes on.
    """

    def __init__(
        self, race: Race, offer: Callable[[CarSpec, str, float, Ghost], BestLap | None]
    ) -> None:
        self.kept: list[BestLap] = []
        self._race, self._offer = race, offer
        self._sampler: Sampler  # made at the first step, when no more cars can join
        self._pieces: list[Frames] = []
        self._attempts: dict[int, _Attempt] = {}
        self._to_beat: dict[tuple[str, CarSpec], float] = {}
        self._seen = -math.inf
        self._version = -1
        self._last_warning = ""  # the last, which is not repeated
        self._watching = True
        race.on_sample(self._on_step, self._due, lambda: self._sampler.link())

    def stop(self) -> None:
        """Keep no more laps."""
        if self._watching:
            self._watching = False
            self._race.remove_hook(self._on_step)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<LapWatcher: {len(self.kept)} laps kept>"

    def _due(self) -> float:
        return self._seen if self._seen == -math.inf else self._sampler.nearly_full_at()

    def _on_step(self, race: Race, events: list[Event]) -> None:
        time = race.time
        if self._seen == -math.inf:
            self._sampler = Sampler(race.world, race.cars, _HZ, race.timing(), MOTION)
        if time <= self._seen:  # a lap that has been rewound was not driven in one go
            self._sampler.take()
            self._pieces, self._attempts, self._sampler.due = [], {}, time
        self._seen = time
        if self._version != race.world.state.storage.version:
            self._drop_changed_cars()

        notable = [event for event in events if event.kind != "gate"] if events else ()
        if time >= self._sampler.due or notable:
            self._sampler.sample(time)
            if self._sampler.full:
                self._collect(self._sampler)
        for event in notable:
            self._follow(event, self._sampler)

    def _follow(self, event: Event, sampler: Sampler) -> None:
        n = event.car
        if n is None:
            if event.kind == "start":
                for car in range(len(self._race.cars)):
                    self._begin(car, event.time)
        elif event.kind in ("finish", "retired"):
            self._attempts.pop(n, None)
        elif event.kind in ("lap", "clock_started"):
            attempt = self._attempts.get(n)
            if attempt and event.kind == "lap" and event.valid:
                self._offer_lap(n, attempt, event, sampler)
            self._begin(n, event.time)

    def _begin(self, n: int, time: float) -> None:
        if spec := self._spec(n):
            self._attempts[n] = _Attempt(time, spec)

    def _spec(self, n: int) -> CarSpec | None:
        try:
            return self._race.cars[n].spec
        except InputError:  # it has been removed from the world
            return None

    def _drop_changed_cars(self) -> None:
        self._version = self._race.world.state.storage.version
        self._attempts = {n: a for n, a in self._attempts.items() if a.spec == self._spec(n)}

    def _collect(self, sampler: Sampler) -> None:
        """Keep the samples that some lap under way may yet need."""
        if sampler.count:
            times, values = sampler.take()
            self._pieces.append(Frames(times, {name: values[name] for name in GHOST_CHANNELS}))
        starts = (attempt.start for attempt in self._attempts.values())
        oldest = max(min(starts, default=self._seen), self._seen - LONGEST_LAP) - 1
        self._pieces = [piece for piece in self._pieces if piece.times[-1] >= oldest]

    def _offer_lap(self, n: int, attempt: _Attempt, event: Event, sampler: Sampler) -> None:
        race, lap_time = self._race, event.lap_time
        name = COMPUTER if race.is_computer(n) else race.names[n]
        clock_ran = abs(event.time - attempt.start - lap_time) <= _ROUNDING  # the pits may pause it
        to_beat = self._to_beat.get((name, attempt.spec), LONGEST_LAP)
        if not clock_ran or not 0 < lap_time < to_beat:
            return
        self._to_beat[name, attempt.spec] = lap_time
        self._collect(sampler)
        try:
            kept = self._offer(attempt.spec, name, lap_time, self._ghost(n, attempt, event))
        except InputError as error:
            if str(error) != self._last_warning:
                self._last_warning = str(error)
                _log.warning("hairpin: a best lap was not kept: %s", error)
        else:
            self.kept += [kept] if kept else []

    def _ghost(self, n: int, attempt: _Attempt, event: Event) -> Ghost:
        frames = join(
            [
                Frames(times, {name: array[:, n : n + 1] for name, array in values.items()})
                for times, values in self._pieces
            ]
        )
        times, values = frames.rows(frames.times > attempt.start - 2 / _HZ)
        values["progress"] -= (event.lap - 1) * self._race.track.length
        return Ghost(Frames(times - attempt.start, values), event.lap_time)
