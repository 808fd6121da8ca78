"""`Timing`: laps, positions and rules for any game that can say where its cars are."""

from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hairpin.api.timing.standings import Standing, StandingsReader
from hairpin.api.timing.state import TimingState
from hairpin.content.level import Level
from hairpin.core.events import GIVEN_REASON, Event
from hairpin.core.rules import penalties
from hairpin.core.rules.laps import update_timing
from hairpin.core.rules.progress import OUT_OF_ORDER, RUNNING
from hairpin.core.rules.rescue import find_clear_spot
from hairpin.core.rules.settings import MAX_LAPS, MAX_PENALTY, MAX_TIME, MAX_TIMED_CARS, TimingRules
from hairpin.jit.binding import Binding
from hairpin.util import checks
from hairpin.util.array_snapshot import Arrays, TimingSnapshot, as_text, from_text, read_arrays
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief
from hairpin.util.limits import MAX_COORDINATE

_MAX_NAME = 200


class Spot(NamedTuple):
    """A place on the road, facing the right way."""

    position: Floats
    """The x, y and z of the road's surface."""
    heading: float
    """The direction of travel, in radians from +X."""
    distance: float
    """Metres along the centre line from the start line."""
    offset: float
    """Metres to the left of the centre line."""


class Timing:
    """Race maths with no physics. Tell it where the cars are, as often or as seldom as you like.

    `laps=None` runs until you stop; an open track is always one run. Any of `TimingRules` may be
    given by name.

    >>> import hairpin as hp
    >>> road = hp.Track.from_points([(0, 0), (50, 0), (100, 0)], closed=False)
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
        self._track, self._laps, self._rules = track, laps, TimingRules(**rules)
        self.state = TimingState(track, count, laps, self._rules)
        self._update: Binding | None = None
        self._standings: StandingsReader | None = None

    @property
    def track(self) -> Level:
        """The track on which the cars are timed."""
        return self._track

    @property
    def laps(self) -> int | None:
        """How many laps the race is, or None if it has no end."""
        return self._laps

    @property
    def rules(self) -> TimingRules:
        """The rules that were chosen, with the defaults of the rest."""
        return self._rules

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
        state, positions = self.state, self.state.arrays.positions
        positions[:, 2] = np.nan
        positions[:, : given.shape[1]] = given
        if not state.header["started"]:
            state.start = time
        self._update = self._update or Binding(update_timing, (state.arrays,), (0.0,))
        self._update.call((time - state.start,))
        if state.make_room():
            self._update.rebind((state.arrays,))
            self._update.call((state.now,))
        events, state.waiting = state.waiting + state.read_events(), []
        return sorted(events, key=attrgetter("time"))

    def standings(self) -> list[Standing]:
        """A row for each car, leader first."""
        self._standings = self._standings or StandingsReader(self.state, self._names)
        return self._standings.read()

    def penalise(self, car: int, seconds: float, reason: str = "") -> None:
        """Add to a car's total time. This and the next two are announced by the next update."""
        n, seconds = self._index(car), checks.number("seconds", seconds, 0, MAX_PENALTY)
        penalties.penalise(self.state.arrays, n, seconds, GIVEN_REASON)
        self.state.header.news |= OUT_OF_ORDER
        self._review(str(reason))

    def retire(self, car: int, reason: str = "") -> None:
        """Take a car out of the race, if it is still in. It is classified by how far it got."""
        n = self._index(car)
        if self.state.cars[n].status == RUNNING:
            penalties.retire(self.state.arrays, n, GIVEN_REASON, 0.0)
            self._review(str(reason))

    def rescue(self, car: int, *, clearance: float = 8.0) -> Spot:
        """Find a spot for a stuck car, and expect it there: move it before the next update.

        The spot is no further on than where the car left the road, and `clearance` from the others.
        """
        n, clearance = self._index(car), checks.number("clearance", clearance, 0, 100)
        if not self.state.header.started:
            raise InputError("no car can be rescued before the first update has placed it")
        cars = np.delete(self.state.cars, n)
        others = np.column_stack([cars["place"], cars["offset"], cars["speed"]])
        spot = find_spot(
            self.track, penalties.furthest_rescue(self.state.cars[n]), others, clearance
        )
        x, y, _ = spot.position
        penalties.put_back(self.state.arrays, n, x, y, spot.distance, spot.offset)
        self._review()
        return spot._replace(distance=self.track.locate(spot.position, spot.distance).distance)

    def snapshot(self) -> TimingSnapshot:
        """A copy of all that it knows."""
        return TimingSnapshot(self.save_arrays())

    def restore(self, snapshot: TimingSnapshot | bytes) -> None:
        """Go back to a snapshot, or its bytes, of a race with the same track, cars and rules."""
        saved = snapshot.arrays if isinstance(snapshot, TimingSnapshot) else read_arrays(snapshot)
        self.check_arrays(saved)
        self.state.load(saved)

    def save_arrays(self) -> Arrays:
        """What a snapshot holds."""
        return self.state.save() | {"race": as_text(self._description)}

    def check_arrays(self, saved: Arrays) -> None:
        """Make sure that a snapshot's arrays can be loaded."""
        if from_text(saved, "race") != self._description:
            raise InputError("this snapshot is of another race: its track, laps or rules differ")
        self.state.check(saved)

    def waiting_events(self) -> list[Event]:
        """Those that the next update will return."""
        return self.state.waiting

    def take_over(self, earlier: "Timing") -> None:
        """Keep the penalties and retirements that were given before more cars joined."""
        cars = earlier.state.cars
        for field in ("penalty", "status"):
            self.state.cars[field][: len(cars)] = cars[field]
        self.state.waiting = earlier.state.waiting

    def __repr__(self) -> str:
        laps = f"{self.laps} laps" if self.laps else "no end"
        return f"<Timing on {self.track.name!r}: {len(self._names)} cars, {laps}>"

    @cached_property
    def _description(self) -> str:
        """Tells this race from another, in a way that is the same on every machine."""
        gates = self.state.arrays.gates
        return f"{self.track.length:.3f} m, {len(gates)} gates, {self.laps} laps, {self.rules!r}"

    def _review(self, reason: str = "") -> None:
        """After a change between updates, rank the cars if need be, and keep the events."""
        state = self.state
        if state.header.started and state.header.news:
            update_timing(state.arrays, state.now)
        state.waiting += state.read_events(reason)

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


def find_spot(track: Level, no_further: float, others: Floats, clearance: float) -> Spot:
    """The first spot at or before a distance that is clear of the traffic, or else the roomiest.

    `others` has a row of distance, offset and speed for each other car.
    """
    traffic = np.empty((len(others), 5))
    traffic[:, :3], traffic[:, 3:] = track.point(others[:, 0], others[:, 1]), others[:, ::2]
    road = track.centre_line, float(track.route.lead_in)
    distance, offset = find_clear_spot(*road, traffic, float(no_further), float(clearance))
    return Spot(track.point(distance, offset), track.heading(distance), distance, offset)
