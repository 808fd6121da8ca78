"""The marshals: they report where each car is, and watch for any that is off the road or stuck."""

from hairpin.base.arrays import Floats, Record, Records
from hairpin.base.compiler import entry, formula
from hairpin.base.lanes import LANES, load, load_turn
from hairpin.base.maths import hypot
from hairpin.base.record_types import record_type
from hairpin.base.vector import Vec3, to_world
from hairpin.timing.course import beyond_edge
from hairpin.timing.follow import RUNNING
from hairpin.track.centre_line import CentreLine, locate_near, tangent_at

_HEADWAY = 3.0  # m: a car that has gained this much is not stuck
_LEAP = 2.0  # m more than its speed explains: then a car was moved by hand
_SPLAY = 0.3  # m for each m along the road: the most that its edge closes in beside a car
_OVERTURNED = 0.3  # the cosine of its tilt
_OVERTURNED_HASTE = 4.0  # an overturned car is rescued this many times sooner

LOG = record_type(
    floats=[
        "off_track",  # s with any wheel off the road
        "furthest still_for",  # its greatest progress, and the time since it last added to that
        "clear_at",  # the time from which a touch counts as a new contact
        "mark stuck_for",  # as `furthest` and `still_for`, but since it last lost ground
    ],
    ints=["contacts rescues leapt"],
)


@formula
def _has_wheel_off(
    line: CentreLine, cars: Record, i: int, wheels: Records, car: Record, room: float
) -> bool:
    """Locating a wheel is dear, so it is done only for one that may have used up the `room`."""
    position, orientation = load(cars.position, i), load_turn(cars.orientation, i)
    road_x, road_y = tangent_at(line, car.place)
    for w in range(len(wheels)):
        patch = position + to_world(orientation, load(wheels[w].arm, i))
        x, y = patch.x - car.x, patch.y - car.y
        if abs(y * road_x - x * road_y) + _SPLAY * abs(x * road_x + y * road_y) < room:
            continue
        distance, offset = locate_near(line, patch.x, patch.y, car.place)
        if beyond_edge(line, distance, offset) > 0.0:
            return True
    return False


@entry("the race's marshals")
def watch_cars(
    blocks: Records,
    all_wheels: Records,
    line: CentreLine,
    bodies: Records,
    timed: Records,
    logs: Records,
    positions: Floats,
    patience: float,
    dt: float,
) -> bool:
    """Fill in `positions` and `logs`. Returns whether any car leapt, or is stuck for `patience`."""
    alarm = False
    for n in range(len(logs)):
        body, car, log = bodies[n], timed[n], logs[n]
        if body.slot < 0:
            positions[n, 0], positions[n, 1] = car.x, car.y
            continue
        cars, i = blocks[body.slot // LANES], body.slot % LANES
        for axis in range(3):
            positions[n, axis] = cars.position[axis, i]
        if car.status != RUNNING:
            continue

        moved = hypot(positions[n, 0] - car.x, positions[n, 1] - car.y)
        log.leapt = moved > _LEAP + 2.0 * dt * hypot(cars.velocity[0, i], cars.velocity[1, i])
        reach = hypot(body.half_length, body.half_width) + moved
        room = -beyond_edge(line, car.place, car.offset)
        if room < 1.5 * reach:
            wheels = all_wheels[body.first_wheel : body.first_wheel + body.wheel_count]
            log.off_track += dt * _has_wheel_off(line, cars, i, wheels, car, room)

        overturned = to_world(load_turn(cars.orientation, i), Vec3(0.0, 0.0, 1.0)).z < _OVERTURNED
        log.still_for += dt * (1.0 - body.in_box)
        log.stuck_for += dt * (_OVERTURNED_HASTE if overturned else 1.0 - body.queueing)
        if car.progress > log.furthest + _HEADWAY:
            log.furthest, log.still_for = car.progress, 0.0
        if car.progress > log.mark + _HEADWAY:
            log.mark, log.stuck_for = car.progress, 0.0
        log.mark = min(log.mark, car.progress)
        alarm |= log.leapt != 0 or max(log.stuck_for, log.still_for) > patience
    return alarm
