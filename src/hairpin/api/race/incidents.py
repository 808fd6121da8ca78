"""What is done about a car that the marshals report: it is rescued, retired, or left to wait."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from hairpin.api.cars.fleet import Fleet
from hairpin.api.race.bounds import Bounds
from hairpin.api.race.obstacles import Lanes, Obstacles, has_way_through
from hairpin.api.race.rescue import find_start
from hairpin.api.timing.rescue import STEP, Spot
from hairpin.core.math.portable import hypot
from hairpin.core.route.sampling import ahead
from hairpin.core.rules.monitor import INSPECT_AFTER, STANDSTILL
from hairpin.core.rules.progress import RETIRED, RUNNING
from hairpin.util.arrays import Bools, Floats, Records

if TYPE_CHECKING:
    from hairpin.api.race.tick import Field

_RESCUE_ROOM = 3.0  # m of clear road round a rescued car
_LOST_FOR = 1.5  # s outside the world, before a car is put back: it may yet bounce in again
_FEWEST_ATTEMPTS = 3  # rescues from one place that a car gets, however long each run-up takes
_CRAWL = 2.0  # m/s
_QUEUE_GAP = 30.0  # m between the middles of a waiting car and of what it waits behind
_MOST_LANES = 61


class Incidents:
    """It keeps no state of its own: that is in the field's logs."""

    def __init__(self, field: "Field") -> None:
        self._field, self._world, self._track = field, field.world, field.timing.track
        self._logs, self._timed = field.logs, field._timed
        self._walls: tuple[Records, Obstacles] | None = None  # and the pieces that made them

    @cached_property
    def _bounds(self) -> Bounds:
        return Bounds(self._world, self._track)

    def rescue(self, n: int, attempt: int = 0) -> None:
        """Stand a car on a clear place from which it can drive on."""
        field, log, timed = self._field, self._logs[n], self._timed[n]
        car, spot = field.entries[n].car, self._find_spot(n, attempt)
        field.timing._put_back(n, spot)
        car.reset(spot.position, spot.heading)
        if timed.status == RETIRED:
            field.stop(n)
        log.rescues += timed.status == RUNNING  # after its finish, a car's result stands
        log.mark, log.low, log.high = timed.progress, timed.place, timed.place
        log.stuck_for = log.confined_for = log.due = 0
        log.astray_for = log.lost_for = log.over_barrier = 0
        log.last_x, log.last_y, log.last_z = car.position
        field.drivers.start_afresh(n)

    def is_outside(self, position: Floats) -> bool:
        return self._bounds.is_outside(position) and not self._bounds.is_over_platform(position)

    def inspect_strays(self) -> None:
        """Put back any car that has been outside the world for `_LOST_FOR`."""
        for n in np.flatnonzero(self._logs["astray_for"] >= INSPECT_AFTER).tolist():
            log, position = self._logs[n], self._field.timing._positions[n]
            last = np.array([log.last_x, log.last_y, log.last_z])
            log.over_barrier ^= self._bounds.has_crossed(last, position)
            if log.over_barrier and self._bounds.is_over_platform(position):
                log.over_barrier = False
            lost = log.over_barrier or self.is_outside(position)
            log.lost_for, log.astray_for = log.lost_for + log.astray_for if lost else 0.0, 0.0
            log.last_x, log.last_y, log.last_z = position
            if log.lost_for >= _LOST_FOR:
                self.rescue(n)

    def see_to_stuck_cars(self) -> None:
        """Rescue or retire those that are neither getting anywhere nor waiting their turn."""
        field, rules = self._field, self._field.rules
        due = (self._logs["due"] != 0) & (self._timed["status"] == RUNNING)
        for n in np.flatnonzero(due).tolist():
            log = self._logs[n]
            stuck = log.stuck_for > (rules.rescue_after or np.inf)
            log.reviewed = log.time_lost
            if self._is_waiting(n):
                log.stuck_for = log.still_for = log.confined_for = log.attempts = 0
            elif log.time_lost > rules.retire_after or (stuck and self._has_had_its_chances(n)):
                field.retire(n, f"no progress in {rules.retire_after:g} s")
            elif stuck:
                self.rescue(n, int(log.attempts))
                log.attempts += 1

    def end_standstill(self) -> None:
        """When no car has gained ground for very long, waiting and moving no longer excuse one."""
        field, logs = self._field, self._logs
        seconds = STANDSTILL * field.rules.retire_after
        for n in np.flatnonzero(logs["exempt"] == 0).tolist():
            field.retire(n, f"no car has made progress in {seconds:g} s")
        logs["idle_for"] = 0.0

    def _has_had_its_chances(self, n: int) -> bool:
        """Whether rescues have stopped helping. One after which it didn't even move is the last."""
        log = self._logs[n]
        tried = log.attempts >= _FEWEST_ATTEMPTS or log.low == log.high
        return bool(tried and log.still_for > self._field.rules.retire_after)

    def _is_waiting(self, n: int) -> bool:
        """Whether it stands in its pit box, in a queue, or before a road that is closed."""
        field, timed = self._field, self._timed
        if self._logs[n].overturned or timed[n].off_track:
            return False
        queue, bodies = self._queue_ahead(n), field._bodies
        if not field.drivers.arrays.setups[n].active:  # a computer driver says so for itself
            in_box = timed[n].in_pits and field.timing._officials.is_in_its_box(n)
            if in_box or any(bodies[other].queueing for other, _ in queue):
                return True
        length = max((lead for _, lead in queue), default=0.0) + _QUEUE_GAP
        distance = timed[n].place + np.arange(0.0, length, STEP)
        if not self._track.closed:
            distance = np.minimum(distance, self._track.length)
        spec = field.entries[n].car.spec
        lanes = Lanes.over(self._track, distance, spec.body.width, _MOST_LANES)
        _, blocked = self._obstacles(n, self._others(n)).measure(self._track, lanes, spec)
        return not has_way_through(blocked)

    def _queue_ahead(self, n: int) -> list[tuple[int, float]]:
        """The cars that are one close after another in front of it, each with its lead in m."""
        timed, solid = self._timed, self._field._bodies["solid"] != 0
        lead = ahead(self._track.centre_line, timed[n].place, timed["place"])
        cars = np.flatnonzero(solid & (lead > 0))
        cars = cars[np.argsort(lead[cars], kind="stable")]
        cars = cars[np.logical_and.accumulate(np.diff(lead[cars], prepend=0.0) < _QUEUE_GAP)]
        return list(zip(cars.tolist(), lead[cars].tolist(), strict=True))

    def _find_spot(self, n: int, attempt: int) -> Spot:
        field, others = self._field, self._others(n)
        found, bodies = self._track.locate(others.position), field.drivers.arrays.bodies
        radii = hypot(bodies["half_length"], bodies["half_width"])
        return find_start(
            self._track,
            field.entries[n].car.spec,
            self._world.gravity,
            field.timing._last_earned(n),
            self._obstacles(n, others),
            traffic=np.column_stack([found.distance, found.offset, others.speed]),
            clearance=2 * (radii.max() if len(others) else radii[n]) + _RESCUE_ROOM,
            attempt=attempt,
        )

    def _is_solo(self, n: int) -> bool:
        """In a time trial a car meets no other, and no prop."""
        return self._field.rules.mode == "time_trial" and not self._field.entries[n].car.collide

    def _others(self, n: int) -> Fleet:
        fleet = self._world.fleet
        is_other: Bools = fleet.ids != self._field.entries[n].car.id
        return fleet[is_other & (not self._is_solo(n))]

    def _obstacles(self, n: int, others: Fleet) -> Obstacles:
        entries, scene = self._field.entries, self._world.state.bodies
        car, pieces = entries[n].car, scene.scenery().walls
        if self._walls is None or self._walls[0] is not pieces:
            self._walls = pieces, Obstacles.walls(pieces)
        props = scene.props.rows[(scene.props.rows["group"] == car.group) & (not self._is_solo(n))]
        driven = [entry.car.id for entry in entries if entry.driver is not None]
        parked = ~np.isin(others.ids, driven) & (others.speed < _CRAWL)
        return Obstacles.joined(
            self._walls[1],
            Obstacles.platforms(scene.platforms.rows),
            Obstacles.props(props, car.spec.body.mass),
            Obstacles.cars(others, parked & others.collide & (others.group == car.group)),
        )
