"""After each step: where each car is, and whether it is off the road, stuck or moved by hand."""

import math

from hairpin.core import events
from hairpin.core.math.scalar import hypot
from hairpin.core.math.vector import Vec3, length, to_world
from hairpin.core.record_types import record_type
from hairpin.core.route.centre_line import CentreLine, locate_near, span_at, tangent_at
from hairpin.core.rules.course import beyond_edge
from hairpin.core.rules.penalties import void_lap
from hairpin.core.rules.progress import FINISHED, RUNNING
from hairpin.core.rules.state import RaceArrays, TimingArrays
from hairpin.core.simd import LANES, load, load_quaternion
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

# Reports for `handle_incidents`. The last two are from the countdown and from `race.rescue`.
ASTRAY, STUCK, STALLED, ON_GRID, ASKED = 1, 2, 4, 8, 16
INSPECT_AFTER = 0.25  # s off the road, between looks at whether a car has left the world
STANDSTILL = 10.0  # times `retire_after`: how long a race in which no car gains ground goes on

_HEADWAY = 3.0  # m: a car that has gained this much is not stuck
_SPAN = 40.0  # m of road: to go to and fro, or round and round, within it is not to be moving
_REVIEW_EVERY = 4.0  # s
_LEAP = 2.0  # m more than its speed explains: then a car was moved by hand
_EDGE_SLOPE = 0.3  # m for each m along the road: the most that its edge closes in beside a car
_OVERTURNED = 0.3  # the cosine of its tilt
_OVERTURNED_RATE = 4.0  # an overturned car is rescued this many times sooner
_VERGE = 1.0  # m beside the road, within which no barrier stands
_SUNK = 0.5  # m below the road
_AT_REST = 0.01  # m

LOG = record_type(
    floats=[
        "off_track",  # s with any wheel off the road
        "clear_at",  # the time from which a touch counts as a new contact
        "furthest idle_for",  # its greatest progress, and the time since it last added to that
        # These three clocks stand still while it waits its turn.
        "still_for",  # as `idle_for`
        "mark stuck_for",  # as `furthest` and `still_for`, but since it last lost ground
        "low high confined_for",  # the stretch that it has kept to, and the time since it left one
        "time_lost",  # the lesser of `still_for` and `confined_for`, which decides retirement
        "reviewed",  # `time_lost` when it was last seen whether the car has to wait
        "last_x last_y last_z astray_for",  # where it was last on the road or inspected; s since
        "lost_for",  # s outside the world
    ],
    ints=[
        "contacts rescues leapt overturned over_barrier",
        "due",  # whether `handle_incidents` must look at it now
        "attempts",  # automatic rescues since it was at its furthest
        "driverless exempt",  # a player's car is exempt from retirement until someone finishes
    ],
)


@formula
def _has_wheel_off(
    line: CentreLine, cars: Record, i: int, wheels: Records, car: Record, room: float
) -> bool:
    """Locating a wheel is slow, so it is done only for one that may have used up the `room`."""
    position, orientation = load(cars.position, i), load_quaternion(cars.orientation, i)
    road_x, road_y = tangent_at(line, car.place)
    for w in range(len(wheels)):
        patch = position + to_world(orientation, load(wheels[w].arm, i))
        x, y = patch.x - car.x, patch.y - car.y
        if abs(y * road_x - x * road_y) + _EDGE_SLOPE * abs(x * road_x + y * road_y) < room:
            continue
        distance, offset = locate_near(line, patch.x, patch.y, car.place)
        if beyond_edge(line, distance, offset) > 0.0:
            return True
    return False


@formula
def _is_astray(line: CentreLine, car: Record, log: Record, position: Vec3, dt: float) -> bool:
    """Whether it is time to inspect a car that is beside the road, beyond its end, or under it."""
    index = span_at(line, car.place)[0]
    sample = line.samples[index]
    off = beyond_edge(line, car.place, car.offset) > _VERGE
    off |= position.z < sample.z + sample.bank * car.offset - _SUNK
    off |= not line.closed and not 0 < index < len(line.samples) - 2
    watched = log.astray_for > 0.0 or log.lost_for > 0.0
    if log.leapt or not (off or watched):
        log.last_x, log.last_y, log.last_z = position.x, position.y, position.z
        log.over_barrier = False
    moved = length(position - Vec3(log.last_x, log.last_y, log.last_z))
    if log.leapt or watched or moved > _AT_REST:
        log.astray_for += dt
    return bool(log.astray_for >= INSPECT_AFTER)


@formula
def _time_progress(body: Record, car: Record, log: Record, dt: float) -> None:
    """Run the clocks that tell how long a car has got nowhere."""
    if log.overturned or not (body.queueing or body.in_box):
        log.still_for += dt
        log.confined_for += dt
        log.stuck_for += dt * (_OVERTURNED_RATE if log.overturned else 1.0)
    if body.in_box:
        log.idle_for = 0.0
    if car.progress > log.furthest + _HEADWAY:
        log.furthest, log.still_for, log.idle_for, log.attempts = car.progress, 0.0, 0.0, 0
    if car.progress > log.mark + _HEADWAY or log.driverless:
        log.mark, log.stuck_for = car.progress, 0.0
    log.mark = min(log.mark, car.progress)
    if car.place > log.high + _HEADWAY:
        log.low, log.high, log.confined_for = max(log.low, car.place - _SPAN), car.place, 0.0
    elif car.place < log.low - _HEADWAY:
        log.low, log.high, log.confined_for = car.place, min(log.high, car.place + _SPAN), 0.0
    if log.exempt:
        log.still_for = log.confined_for = 0.0
    log.time_lost = min(log.still_for, log.confined_for)
    log.reviewed = min(log.reviewed, log.time_lost)


@formula
def position_of(race: RaceArrays, n: int) -> Vec3:
    slot = race.bodies[n].slot
    return load(race.blocks[slot // LANES].position, slot % LANES)


@stage
def monitor_cars(race: RaceArrays, timing: TimingArrays, unattended: bool) -> int:
    """Fill in the timing's positions and the logs. Returns the reports that need acting on."""
    header, logs, timed, positions = race.header[0], race.logs, timing.cars, timing.positions
    line, dt = timing.course.line, 1 / header.hz
    reports, idle_for, retires_players = 0, math.inf, unattended
    for n in range(len(logs)):
        retires_players |= timed[n].status == FINISHED
    for n in range(len(logs)):
        body, car, log = race.bodies[n], timed[n], logs[n]
        race.entrants[n].was_running = car.status == RUNNING
        log.idle_for += dt
        idle_for = min(idle_for, log.idle_for)
        if body.slot < 0:
            positions[n, 0], positions[n, 1], log.astray_for = car.x, car.y, 0.0
            continue
        cars, i = race.blocks[body.slot // LANES], body.slot % LANES
        position = load(cars.position, i)
        positions[n, 0], positions[n, 1], positions[n, 2] = position.x, position.y, position.z
        moved = hypot(position.x - car.x, position.y - car.y)
        log.leapt = moved > _LEAP + 2.0 * dt * hypot(cars.velocity[0, i], cars.velocity[1, i])
        reports |= ASTRAY * _is_astray(line, car, log, position, dt)
        if car.status != RUNNING:
            continue
        if log.leapt:  # before timing, since the leap may have been over the line
            void_lap(timing, n, events.MOVED_BY_HAND)

        reach = hypot(body.half_length, body.half_width) + moved
        room = -beyond_edge(line, car.place, car.offset)
        if room < 1.5 * reach:
            wheels = race.wheels[body.first_wheel : body.first_wheel + body.wheel_count]
            log.off_track += dt * _has_wheel_off(line, cars, i, wheels, car, room)

        up = to_world(load_quaternion(cars.orientation, i), Vec3(0.0, 0.0, 1.0))
        log.overturned, log.exempt = up.z < _OVERTURNED, log.driverless != 0 and not retires_players
        _time_progress(body, car, log, dt)
        due = log.time_lost > min(log.reviewed + _REVIEW_EVERY, header.retire_after)
        log.due = due or log.stuck_for > header.rescue_after
        reports |= STUCK * log.due
    return reports | STALLED * bool(idle_for > STANDSTILL * header.retire_after)
