"""`Timing`: laps, positions and rules for any game that can say where its cars are."""

import json
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hairpin.api.timing.rescue import Spot, find_spot
from hairpin.api.timing.standings import Standing, read_standings
from hairpin.api.timing.start import place_starters
from hairpin.content.level import Level
from hairpin.core.events import Event
from hairpin.core.rules.course import Course, measure_inside
from hairpin.core.rules.laps import Officials
from hairpin.core.rules.progress import RUNNING, follow_cars
from hairpin.core.rules.settings import MAX_LAPS, MAX_PENALTY, MAX_TIME, MAX_TIMED_CARS, TimingRules
from hairpin.core.rules.state import Ledger
from hairpin.jit.binding import Binding
from hairpin.util import checks
from hairpin.util.array_snapshot import Arrays, TimingSnapshot, as_text, from_text, read_arrays
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief
from hairpin.util.limits import MAX_COORDINATE

_MARK_SPACING, _FEWEST_MARKS, _MOST_MARKS = 5.0, 100, 2000
_MOST_SAVED, _MOST_SAVED_SHARE = 30.0, 0.05  # m, and a share of a lap: whichever is less
_MAX_NAME = 200


class Timing:
    """Race maths with no physics. Tell it where the cars are, as often or as seldom as you like.

    `laps=None` runs until you stop; an open track is always one run. Any of `TimingRules` may be
    given by name.

    >>> road = Track.from_points([(0, 0), (50, 0), (100, 0)], closed=False)
    >>> timing = Timing(road)
    >>> timing.update(0.0, [(0, 0)])
    []
    >>> timing.update(6.0, [(120, 0)])[-1]
    Event(kind='finish', car=0, time=5.0, laps=1, total_time=5.0)
    """

    def __init__(
        self,
        track: Level,
        *,
        car_count: int = 1,
        laps: int | None = 3,
        names: Sequence[str] | None = None,
        **rules: Any,
    ) -> None:
        if not isinstance(track, Level):
            raise InputError(f"track must be a Track, such as load_track gives, not {brief(track)}")
        count = checks.whole("car_count", car_count, 1, MAX_TIMED_CARS)
        laps = count_laps(track, laps)
        self._names = _check_names(names, count)
        chosen = TimingRules(**rules)

        marks = min(max(math.ceil(track.length / _MARK_SPACING), _FEWEST_MARKS), _MOST_MARKS)
        self._course = Course(
            line=track.centre_line,
            inside=measure_inside(track.centre_line),
            mark_spacing=track.length / marks,
            track_margin=float(chosen.track_margin),
            most_saved=min(_MOST_SAVED, _MOST_SAVED_SHARE * track.length),
            pit_speed=track.pit_lane.speed_limit if track.pit_lane else 0.0,
            pause_in_pits=chosen.pause_clock_in_pits,
        )
        self.state = ledger = Ledger.blank(count, marks, len(track.sectors))
        self._officials = Officials(track, self._course, chosen, laps, ledger)
        self._positions = np.empty((count, 3))
        by_progress = ledger.order if chosen.mode == "race" else ledger.order[:0]
        arguments = self._course, ledger.cars, ledger.passed, by_progress, self._positions
        self._follow_cars = Binding(follow_cars, arguments, (0.0, 0.0))

    @property
    def track(self) -> Level:
        return self._officials.track

    @property
    def laps(self) -> int | None:
        """How many laps the race is."""
        return self._officials.laps

    @property
    def rules(self) -> TimingRules:
        return self._officials.rules

    @property
    def finished(self) -> bool:
        """Whether every car has finished or retired."""
        return RUNNING not in self.state.cars["status"].tolist()

    def update(self, time: float, positions: ArrayLike) -> list[Event]:
        """Take one `(x, y)` or `(x, y, z)` for each car, and return the events since, in order.

        The first update starts the race. One that is no later than the last is ignored.
        """
        time = checks.number("time", time, -MAX_TIME, MAX_TIME)
        given, count = checks.numbers("positions", positions, MAX_COORDINATE), len(self._names)
        given = given[None] if given.ndim == 1 and count == 1 else given
        if given.shape not in ((count, 2), (count, 3)):
            raise InputError(
                f"positions must be one (x, y) or (x, y, z) for each of the {count} cars, "
                f"not an array of shape {given.shape}"
            )
        self._positions[:, 2] = np.nan
        self._positions[:, : given.shape[1]] = given
        if not self.state.started:
            self._start(time, given)
        return self._advance(time - self.state.start)

    def standings(self) -> list[Standing]:
        """A row for each car, leader first."""
        return read_standings(self._officials, self._names)

    def penalise(self, car: int, seconds: float, reason: str = "") -> None:
        """Add to a car's total time. This and the next two are announced by the next update."""
        n, seconds = self._index(car), checks.number("seconds", seconds, 0, MAX_PENALTY)
        self._officials.penalise(n, seconds, str(reason))
        self._officials.rank()

    def retire(self, car: int, reason: str = "") -> None:
        """Take a car out of the race, if it is still in. It is classified by how far it got."""
        n = self._index(car)
        if self.state.cars[n].status == RUNNING:
            self._officials.retire(n, str(reason))

    def rescue(self, car: int, *, clearance: float = 8.0) -> Spot:
        """Find a spot for a stuck car, and expect it there: move it before the next update.

        The spot is no further on than where the car left the road, and `clearance` from the others.
        """
        n, clearance = self._index(car), checks.number("clearance", clearance, 0, 100)
        if not self.state.started:
            raise InputError("no car can be rescued before the first update has placed it")
        cars = np.delete(self.state.cars, n)
        others = np.column_stack([cars["place"], cars["offset"], cars["speed"]])
        spot = find_spot(self.track, self._last_earned(n), others, clearance)
        self._put_back(n, spot)
        return spot._replace(distance=self.track.locate(spot.position, spot.distance).distance)

    def snapshot(self) -> TimingSnapshot:
        """A copy of all that it knows."""
        waiting = json.dumps([vars(event) for event in self._officials.events])
        texts = {"race": as_text(self._description), "events": as_text(waiting)}
        return TimingSnapshot(self.state.save() | texts)

    def restore(self, snapshot: TimingSnapshot | bytes) -> None:
        """Go back to a snapshot, or its bytes, of a race with the same track, cars and rules."""
        saved = snapshot._arrays if isinstance(snapshot, TimingSnapshot) else read_arrays(snapshot)
        self._officials.events = self._check(saved)
        self.state.load(saved)

    def waiting_events(self) -> list[Event]:
        """Those that the next update will announce."""
        return self._officials.events

    def __repr__(self) -> str:
        laps = f"{self.laps} laps" if self.laps else "no end"
        return f"<Timing on {self.track.name!r}: {len(self._names)} cars, {laps}>"

    @cached_property
    def _description(self) -> str:
        """Tells this race from another, in a way that is the same on every machine."""
        gates = self._officials.gates
        return f"{self.track.length:.3f} m, {len(gates)} gates, {self.laps} laps, {self.rules!r}"

    def _check(self, saved: Arrays) -> list[Event]:
        """Make sure that a snapshot can be restored, and return its unannounced events."""
        if from_text(saved, "race") != self._description:
            raise InputError("this snapshot is of another race: its track, laps or rules differ")
        self.state.check(saved, len(self._officials.gates))
        try:
            return [Event(**event) for event in json.loads(from_text(saved, "events"))]
        except (TypeError, ValueError, OverflowError, RecursionError):
            raise InputError("this snapshot's events are damaged") from None

    def _start(self, time: float, positions: Floats) -> None:
        self._officials.start(time, positions, *place_starters(self.track, positions))

    def _take_over(self, earlier: "Timing") -> None:
        """Keep the penalties and retirements that were given before more cars joined."""
        cars = earlier.state.cars
        for field in ("penalty", "status"):
            self.state.cars[field][: len(cars)] = cars[field]
        self._officials.events = earlier._officials.events

    def _advance(self, now: float) -> list[Event]:
        """Follow the cars to `_positions`, at `now` seconds into the race."""
        before, officials = self.state.now, self._officials
        if now > before:
            self.state.now = now
            if news := self._follow_cars.call((before, now)):
                officials.review(before, news)
        if not officials.events:
            return []
        events, officials.events = officials.events, []
        return sorted(events, key=lambda event: event.time)

    def _last_earned(self, n: int) -> float:
        """The furthest place at which a car may be put back."""
        car = self.state.cars[n]
        return float(min(car.progress, car.left_at) if car.status == RUNNING else car.place)

    def _put_back(self, n: int, spot: Spot) -> None:
        car = self.state.cars[n]
        car.x, car.y = spot.position[:2]
        car.place, car.offset, car.speed = spot.distance, spot.offset, 0.0
        self._officials.announce("rescue", n)
        if car.status == RUNNING:
            for field in ("progress", "left_at", "furthest"):
                car[field] = spot.distance
            for field in ("saved", "saved_backwards", "most_saved", "off_track", "owes_cut"):
                car[field] = 0
            car.wrong_way = False
            self._officials.void_lap(n, "rescued")
            self._officials.penalise(n, self.rules.rescue_penalty, "rescued")
            self._officials.rank()

    def _index(self, car: object) -> int:
        return checks.whole("car", car, 0, len(self._names) - 1)


def count_laps(track: Level, laps: object) -> int | None:
    """Check a number of laps. A stage is run once, whatever was asked."""
    checked = None if laps is None else checks.whole("laps", laps, 1, MAX_LAPS)
    return checked if track.closed else 1


def check_name(name: object) -> str:
    if not isinstance(name, str) or not 0 < len(name) <= _MAX_NAME:
        raise InputError(f"a name must be text of 1 to {_MAX_NAME} characters, not {brief(name)}")
    return name


def _check_names(names: Sequence[str] | None, count: int) -> list[str]:
    if names is None:
        return [f"Car {n + 1}" for n in range(count)]
    if not isinstance(names, list | tuple) or len(names) != count:
        raise InputError(f"names must be a list of {count}, one for each car, not {brief(names)}")
    return [check_name(name) for name in names]
