"""The trigger pass: after each step, find which cars entered or left which triggers.

The broad phase is a hierarchical hash grid. A trigger is listed once, in the cell that holds its
centre, at the first level whose cells are at least as wide as it is. The grid is built again only
when a trigger is changed, or moves into another cell. A search also finds how far the car is from
the nearest trigger, so most steps need none.
"""

import math

from hairpin.core.collision.car_grid import spatial_hash
from hairpin.core.math.scalar import sin_cos
from hairpin.core.math.vector import Quaternion, Vec3, length, put, put_quaternion, quaternion, vec3
from hairpin.core.queries.sweep import (
    NEVER,
    angle_between,
    car_box,
    gap_at,
    reach_of,
    sweep_of,
    time_of_touch,
    travel_of,
)
from hairpin.core.simd import LANES, load, load_quaternion
from hairpin.core.triggers import (
    LEVELS,
    NO_TRIGGER,
    ON_ENTER,
    ON_EXIT,
    TriggerArrays,
    find_trigger,
)
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Record, Records

_FINEST_CELL = 16.0  # m. Each level's cells are four times as wide as the last's.
_MOST_CLEARANCE = 4.0  # m beyond a car that a search looks


@formula
def _cells_per_metre(level: int) -> float:
    return 1.0 / (_FINEST_CELL * (1 << 2 * level))


@formula
def _cell_of(trigger: Record, level: int) -> tuple[int, int]:
    scale = _cells_per_metre(level)
    return math.floor(trigger.position[0] * scale), math.floor(trigger.position[1] * scale)


@stage
def _build_grid(triggers: TriggerArrays, dt: float) -> None:
    header, buckets = triggers.header[0], triggers.buckets
    for bucket in range(len(buckets)):
        buckets[bucket] = NO_TRIGGER
    for level in range(LEVELS):
        header.bounds[level] = 0.0
    for c in range(len(triggers.cars)):
        triggers.cars[c].clearance = 0.0
    header.moving, header.levels, header.top_speed = 0, 0, 0.0
    for n in range(header.count - 1, -1, -1):  # backwards, so that each bucket is in order of id
        trigger, cell, level = triggers.rows[n], triggers.cells[n], 0
        speed = length(vec3(trigger.velocity))
        cell.bound = trigger.radius + length(vec3(trigger.half)) + speed * dt
        cell.sin, cell.cos = sin_cos(trigger.heading)
        while cell.bound * _cells_per_metre(level) > 0.5 and level < LEVELS - 1:
            level += 1
        cell.level = level
        cell.column, cell.row = _cell_of(trigger, level)
        if speed > 0.0:
            triggers.moving[header.moving] = n
            header.moving, header.top_speed = header.moving + 1, max(header.top_speed, speed)
        if trigger.enabled:
            bucket = spatial_hash(cell.column, cell.row, level, len(buckets))
            cell.next_in_bucket, buckets[bucket] = buckets[bucket], n
            header.bounds[level] = max(header.bounds[level], cell.bound)
            header.levels = max(header.levels, level + 1)
    header.indexed, header.indexed_dt = header.revision, dt


@formula
def _move_triggers(triggers: TriggerArrays, dt: float) -> None:
    header = triggers.header[0]
    for m in range(header.moving):
        trigger, cell = triggers.rows[triggers.moving[m]], triggers.cells[triggers.moving[m]]
        put(trigger.position, vec3(trigger.position) + vec3(trigger.velocity) * dt)
        column, row = _cell_of(trigger, cell.level)
        if column != cell.column or row != cell.row:
            header.indexed = -1


@formula
def _note_crossing(
    header: Record, crossings: Records, car: int, trigger: Record, kind: int, time: float
) -> None:
    """It counts even those for which there is no room."""
    if header.crossings < len(crossings):
        crossing = crossings[header.crossings]
        crossing.car, crossing.trigger, crossing.time = car, int(trigger.id), time
        crossing.kind, crossing.calls = kind, int(trigger.calls)
    header.crossings += 1
    header.is_due |= int(trigger.calls) & kind


@stage
def _test_pair(
    header: Record,
    crossings: Records,
    car: Record,
    cars: Record,
    trigger: Record,
    cell: Record,
    was_inside: bool,
    time: float,
) -> bool:
    """The narrow phase. Note any crossings, and return whether the car ends the step inside."""
    dt = header.indexed_dt
    sweep = sweep_of(cars, car.slot % LANES, trigger, dt)
    gap = gap_at(sweep, trigger, cell, 1.0)
    is_inside, first, car.clearance = gap <= 0.0, 0.0, min(car.clearance, gap)
    if not was_inside:
        if gap > travel_of(sweep):
            return False
        first = time_of_touch(sweep, trigger, cell, 0.0)
        if first == NEVER:
            return False
        _note_crossing(header, crossings, car.id, trigger, ON_ENTER, time + first * dt)
    if not is_inside:
        last = max(time_of_touch(sweep, trigger, cell, 1.0), first)
        _note_crossing(header, crossings, car.id, trigger, ON_EXIT, time + last * dt)
    return is_inside


@formula
def _note_overlap(overlaps: Records, count: int, car: int, trigger: float) -> int:
    """Insert it in order, if there is room. Returns the new count."""
    if count < len(overlaps):
        n = count
        while n > 0 and overlaps[n - 1].car == car and overlaps[n - 1].trigger > trigger:
            overlaps[n].car, overlaps[n].trigger = car, overlaps[n - 1].trigger
            n -= 1
        overlaps[n].car, overlaps[n].trigger = car, trigger
    return count + 1


@formula
def _test_earlier_overlap(
    triggers: TriggerArrays, car: Record, cars: Record, trigger_id: float, time: float
) -> bool:
    """Whether a car is still inside. A disabled trigger gives an exit, and a removed one none."""
    header = triggers.header[0]
    n = find_trigger(header, triggers.rows, trigger_id)
    if n == NO_TRIGGER:
        return False
    trigger, cell = triggers.rows[n], triggers.cells[n]
    cell.visit, is_enabled = header.visits, trigger.enabled != 0.0
    if not is_enabled:
        _note_crossing(header, triggers.crossings, car.id, trigger, ON_EXIT, time)
        return False
    return _test_pair(header, triggers.crossings, car, cars, trigger, cell, is_enabled, time)


@formula
def _find_new_overlaps(
    triggers: TriggerArrays, car: Record, cars: Record, count: int, time: float
) -> int:
    """Test the triggers near a car's path that it was not in. Returns the count of overlaps."""
    header, i = triggers.header[0], car.slot % LANES
    start, end = load(cars.previous_position, i), load(cars.position, i)
    centre, radius = (start + end) * 0.5, car.reach + 0.5 * length(end - start)
    for level in range(header.levels):
        if header.bounds[level] == 0.0:
            continue
        scale, margin = _cells_per_metre(level), radius + header.bounds[level] + _MOST_CLEARANCE
        low, high = centre - Vec3(margin, margin, 0.0), centre + Vec3(margin, margin, 0.0)
        for row in range(math.floor(low.y * scale), math.floor(high.y * scale) + 1):
            for column in range(math.floor(low.x * scale), math.floor(high.x * scale) + 1):
                n = triggers.buckets[spatial_hash(column, row, level, len(triggers.buckets))]
                while n != NO_TRIGGER:
                    trigger, cell = triggers.rows[n], triggers.cells[n]
                    apart = length(vec3(trigger.position) - centre) - radius - cell.bound
                    is_here = (cell.column == column) & (cell.row == row) & (cell.level == level)
                    was_inside = cell.visit == header.visits
                    is_near = is_here & (apart <= max(car.clearance, 0.0)) & (not was_inside)
                    if is_near and _test_pair(
                        header, triggers.crossings, car, cars, trigger, cell, was_inside, time
                    ):
                        count = _note_overlap(triggers.new_overlaps, count, car.id, trigger.id)
                    n = cell.next_in_bucket
    return count


@formula
def _is_clear(car: Record, position: Vec3, orientation: Quaternion) -> bool:
    turn = angle_between(quaternion(car.orientation), orientation)
    return bool(length(position - vec3(car.position)) + turn * car.reach < car.clearance)


@formula
def _needs_search(car: Record, cars: Record, triggers_travel: float) -> bool:
    """Whether it may have touched a trigger. If so, its clearance is to be found afresh."""
    i = car.slot % LANES
    car.clearance -= triggers_travel
    position, orientation = load(cars.position, i), load_quaternion(cars.orientation, i)
    before = load(cars.previous_position, i), load_quaternion(cars.previous_orientation, i)
    if _is_clear(car, position, orientation) & _is_clear(car, before[0], before[1]):
        return False
    middle, half = car_box(cars, i)
    car.clearance, car.reach = _MOST_CLEARANCE, reach_of(middle, half)
    put(car.position, position)
    put_quaternion(car.orientation, orientation)
    return True


@entry("the triggers", by_address=True)
def update_triggers(triggers: TriggerArrays, blocks: Records, time: float, dt: float) -> None:
    """List the crossings of the step that began at `time`, and move the triggers through it.

    If it lacks room, it changes nothing that lasts, and sets `wanted`: call it again with more.
    """
    header, earlier = triggers.header[0], triggers.overlaps
    if header.indexed != header.revision or header.indexed_dt != dt:
        _build_grid(triggers, dt)
    header.crossings = header.reported = header.is_due = header.wanted = 0
    count = place = 0
    for c in range(len(triggers.cars)):
        car = triggers.cars[c]
        cars = blocks[car.slot // LANES]
        if not _needs_search(car, cars, header.top_speed * dt):
            continue
        header.visits += 1
        while place < header.overlaps and earlier[place].car <= car.id:
            overlap, place = earlier[place], place + 1
            if overlap.car == car.id and _test_earlier_overlap(
                triggers, car, cars, overlap.trigger, time
            ):
                count = _note_overlap(triggers.new_overlaps, count, car.id, overlap.trigger)
        count = _find_new_overlaps(triggers, car, cars, count, time)

    if max(count, header.crossings) > len(earlier):
        header.wanted, header.crossings = max(count, header.crossings), 0
        header.indexed = -1  # so that every car is searched again
        return
    header.overlaps = count
    for n in range(count):
        earlier[n].car = triggers.new_overlaps[n].car
        earlier[n].trigger = triggers.new_overlaps[n].trigger
    _move_triggers(triggers, dt)
