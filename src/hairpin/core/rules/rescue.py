"""Where to put back a car that is stuck: a clear place from which it can drive on."""

import math
from typing import NamedTuple

from hairpin.core.ground.ray_cast import NO_TRIANGLE, deck_at
from hairpin.core.ground.triangles import GroundArrays
from hairpin.core.math.curves import look_up
from hairpin.core.math.portable import atan2
from hairpin.core.math.scalar import clamp, hypot, lerp, saturate
from hairpin.core.math.vector import Vec3, length, put, vec3
from hairpin.core.record_types import record_type
from hairpin.core.route.centre_line import (
    CentreLine,
    locate_near,
    nearest_distance,
    span_at,
    tangent_at,
    widths_at,
)
from hairpin.core.rules.bounds import Bounds
from hairpin.core.rules.obstacles import (
    MARGIN,
    MOST_PLACES,
    STEP,
    TOUCHING,
    across,
    add_box,
    add_platforms,
    add_props,
    begin_stretch,
    drive_into_row,
    first_lap,
    measure_row,
    road_point,
    row_distance,
)
from hairpin.core.simd import LANES, load, load_quaternion
from hairpin.core.vehicle.limits import resistance, sideways, traction, wheel_offset
from hairpin.core.vehicle.spawn import Blocks, SpawnPoints, platform_below
from hairpin.core.vehicle.wheels.platform import NO_PLATFORM
from hairpin.jit.decorators import entry, stage
from hairpin.jit.linking import call_at
from hairpin.util.arrays import Floats, Ints, Record, Records

_USUAL_REACH = 400.0  # m: the furthest back that a car is put for the sake of traffic
_REACHES = 60.0, _USUAL_REACH, 2000.0  # m back, tried in turn. The last is only for a run-up.
_LOOK_AHEAD = 300.0  # m
_WARNING = 2.5  # s that a car coming along the road should have, to slow down
_ROOM = 3.0  # m of clear road round a rescued car
_CRAWL = 2.0  # m/s: a slower car with no driver is parked
_MOST_TRIED = 13  # places in a row
_CLEAR_ROWS = 6  # that should lie straight ahead, to pull away in
_DRIVE_USED = 0.8  # of what the tyres and the engine can give
_CORNER_CUT = 2.0  # a car's line may be this many times straighter than the road
# In metres further back, what it is worth to have clear road ahead, and the side that is wanted.
_WORTH_OF_CLEAR, _WORTH_OF_SIDE = 40.0, 3.0
_SIDES = 0.0, 0.6, -0.6  # wanted by each attempt in turn, from -1 at the right to 1 at the left
_RETREAT, _MOST_RETREATS = 10.0, 6  # m further back for each earlier attempt, and how often

# The fields of `Limits` that core/vehicle/limits.py and the run-up need.
LIMITS = (
    "width half_track cornering tipping forward_friction load_sensitivity downforce drag rolling "
    "front_weight driven_weight pitching driven_gain"
)
RESCUE_CAR = record_type(
    floats=[
        LIMITS,
        "pull",  # the offset, among the `pulls`, of its engine's acceleration at each speed
        "half_length half_width half_height",  # of a box about its centre that holds all of it
    ],
    ints=["driven"],
)
_DISTANCE, _SPEED = 3, 4  # the columns of `traffic`, after the x, y and z of the road under a car


class RescueArrays(NamedTuple):
    """All that a race's rescues read, and their scratch. None of it is state."""

    line: CentreLine
    bounds: Bounds
    blocks: Blocks
    props: Records
    bodies: Records  # the drivers' `BODY` of each car in the race, then of the world's others
    cars: Records  # a `RESCUE_CAR` for each of those
    pulls: Floats
    traffic: Floats  # scratch, with a row for each car
    boxes: Records  # scratch: a `BOX` for each car, prop and platform, and one for a wall
    row: Records  # scratch: one `ROW`
    stand_cars: int  # the address of that entry, which is then not compiled a second time
    slot: Ints  # scratch for its arguments, as is the next
    start: SpawnPoints
    gravity: float
    lead_in: float  # m of road before a stage's start
    is_time_trial: bool


@stage
def _rows_back(
    line: CentreLine, lead_in: float, no_further: float, reach: float, clearance: float
) -> tuple[float, int]:
    """The furthest distance to try, and how many rows lead back from it.

    They go back by up to `reach`, half a lap, or to the road's start.
    """
    start, most = no_further, line.length / 2.0
    if not line.closed:
        first = min(clearance, lead_in / 2.0) - lead_in
        # The back of a long grid may lie before `first`, and such a car must gain nothing either.
        start = clamp(no_further, (first - lead_in) / 2.0, line.length)
        most = max(start - first, 0.0) + STEP / 2.0
    return start, math.ceil(min(reach, most) / STEP)


@stage
def _judge_traffic(
    line: CentreLine, traffic: Floats, distance: float, point: Vec3, clearance: float
) -> tuple[float, float]:
    """The m by which a place lacks `clearance` from other cars; and 1 if one is bearing down."""
    room, in_the_way = clearance, 0.0
    for n in range(len(traffic)):
        room = min(room, length(point - vec3(traffic[n])))
        lead = first_lap(line, distance - traffic[n, _DISTANCE])
        if (lead > 0.0) & (lead < _WARNING * traffic[n, _SPEED]):
            in_the_way = 1.0
    return clearance - room, in_the_way


@entry("the search for a clear spot")
def find_clear_spot(
    line: CentreLine, lead_in: float, traffic: Floats, no_further: float, clearance: float
) -> tuple[float, float]:
    """The distance and offset of the first spot that is clear of traffic, or else the roomiest."""
    start, rows = _rows_back(line, lead_in, no_further, _USUAL_REACH, clearance)
    least, spot = (math.inf, 0.0), (start, 0.0)
    for number in range(rows):
        distance = start - number * STEP
        left, right = widths_at(line, first_lap(line, distance))
        for share in (0.5, 0.25, 0.75):  # the middle is best
            offset = left - share * (left + right)
            point = road_point(line, distance, offset)
            faults = _judge_traffic(line, traffic, distance, point, clearance)
            if faults < least:
                least, spot = faults, (distance, offset)
        if least == (0.0, 0.0):
            break
    return spot


@stage
def _list_obstacles(rescue: RescueArrays, n: int) -> float:
    """List the obstacles and the traffic that car `n` must keep clear of. Returns by how many m."""
    row, car, me = rescue.row[0], rescue.cars[n], rescue.bodies[n]
    put(row.half, Vec3(car.half_length, car.half_width, car.half_height))
    row.body_width, row.boxes = car.width, 0
    add_platforms(rescue.boxes, row, rescue.bounds.platforms)
    meets = (not rescue.is_time_trial) | (me.solid != 0)  # other cars and props
    if meets:
        add_props(rescue.boxes, row, rescue.props, me)
    radius = hypot(me.half_length, me.half_width)
    for m in range(len(rescue.bodies)):
        body, other, seen = rescue.bodies[m], rescue.cars[m], rescue.traffic[m]
        seen[0], seen[_SPEED] = math.inf, 0.0
        if meets & (m != n) & (body.slot >= 0):
            cars, i = rescue.blocks.cars[body.slot // LANES], body.slot % LANES
            position, speed = load(cars.position, i), length(load(cars.velocity, i))
            near = nearest_distance(rescue.line, position.x, position.y, position.z)
            distance, offset = locate_near(rescue.line, position.x, position.y, near)
            put(seen, road_point(rescue.line, distance, offset))
            seen[_DISTANCE], seen[_SPEED] = distance, speed
            is_parked = (other.driven == 0) & (speed < _CRAWL)
            step = 0.0 if is_parked & (body.solid != 0) & (body.group == me.group) else math.inf
            half = Vec3(other.half_length, other.half_width, other.half_height)
            add_box(
                rescue.boxes, row, position, load_quaternion(cars.orientation, i), half, 0.0, step
            )
            radius = max(radius, hypot(body.half_length, body.half_width))
    return 2.0 * radius + _ROOM


@stage
def is_road_closed(rescue: RescueArrays, n: int, place: float, reach: float) -> bool:
    """Whether walls, heavy props or parked cars leave car `n` no way along the next `reach` m."""
    line, row, rows = rescue.line, rescue.row[0], math.ceil(reach / STEP)
    _list_obstacles(rescue, n)
    begin_stretch(line, row, place, 0, rows, MOST_PLACES)
    for number in range(rows):
        distance = row_distance(line, place, number)
        measure_row(line, rescue.bounds.geometry, rescue.boxes, row, distance)
        if not drive_into_row(row):
            return True
    return False


@stage
def _surface_under(
    line: CentreLine, ground: GroundArrays, car: Record, row: Record, k: int
) -> tuple[float, float]:
    """The lesser friction under the two sides' wheels, and their mean rolling resistance.

    A place with no ground under it is given no gap, so that it is the last to be chosen.
    """
    left, right = widths_at(line, first_lap(line, row.distance))
    friction, rolling = math.inf, 0.0
    for side in range(-1, 2, 2):
        offset = wheel_offset(left, right, row.offset[k], side * car.half_track)
        triangle = deck_at(ground, road_point(line, row.distance, offset))[1]
        if triangle == NO_TRIANGLE:
            friction = row.gap[k] = 0.0
        else:
            surface = ground.surfaces[ground.triangles[triangle].surface]
            friction = min(friction, surface.friction)
            rolling += surface.rolling_resistance
    return friction, rolling / 2.0


@stage
def _find_speeds_needed(
    line: CentreLine,
    ground: GroundArrays,
    pulls: Floats,
    car: Record,
    row: Record,
    gravity: float,
    drive_used: float,
) -> None:
    """Carry `needed` back from the row ahead. In a dead end it is infinite.

    u² = v² - 2as, where a is what is left of the drive after the slope and the resistance. A car
    may move over by one place in each row, and takes a corner no faster than its tyres allow.
    """
    index, share = span_at(line, first_lap(line, row.distance))
    a, b, share = line.samples[index], line.samples[index + 1], saturate(share)
    grade = lerp(a.grade, b.grade, share)
    curvature = max(abs(lerp(a.curvature, b.curvature, share)), 1e-6)
    weight, to_right, is_open = gravity / hypot(1.0, grade), math.inf, False
    for k in range(row.places):
        friction, rolling = _surface_under(line, ground, car, row, k)
        least = min(min(to_right, row.needed[k]), row.needed[min(k + 1, row.places - 1)])
        to_right, row.needed[k] = row.needed[k], math.inf
        if (row.blocked[k] == 0.0) & (least < math.inf):
            speed, is_open = math.sqrt(least), True
            drive = min(traction(car, friction, weight), look_up(pulls, car.pull, speed))
            gain = drive_used * drive - (grade + rolling) * weight - resistance(car, speed)
            most = _CORNER_CUT * sideways(car, friction, weight) / curvature
            row.needed[k] = clamp(least - 2.0 * STEP * gain, 0.0, most)
    for k in range(0 if is_open else row.places):
        row.needed[k] = 0.0  # where the road is closed, it is enough to get that far


@stage
def find_rescue_place(
    rescue: RescueArrays, n: int, no_further: float, attempt: int
) -> tuple[float, float]:
    """The distance and offset of the best place for car `n`, at or before `no_further`.

    In order of weight, it should touch nothing, leave room for other cars, give the run-up that
    the road ahead needs, be out of the way of fast cars, and be near. `attempt` counts the rescues
    that have already failed to get the car further: each asks for another side and a longer run-up.
    """
    line, geometry, row, car = rescue.line, rescue.bounds.geometry, rescue.row[0], rescue.cars[n]
    clearance, retreats = _list_obstacles(rescue, n), min(attempt, _MOST_RETREATS)
    latest, wanted = no_further - _RETREAT * retreats, _SIDES[retreats % 3]
    drive_used, best = _DRIVE_USED / (1.0 + retreats / 3.0), (latest, 0.0)
    for reach in _REACHES:
        start, behind = _rows_back(line, rescue.lead_in, latest, reach, clearance)
        look = _LOOK_AHEAD if line.closed else clamp(line.length - start, STEP, _LOOK_AHEAD)
        ahead, least = math.ceil(look / STEP), (math.inf, 0.0, 0.0, 0.0, 0.0)
        begin_stretch(line, row, start, 1 - behind, ahead, _MOST_TRIED)
        for number in range(ahead - 1, -behind, -1):
            distance = row_distance(line, start, number)
            measure_row(line, geometry, rescue.boxes, row, distance)
            _find_speeds_needed(
                line, geometry.ground, rescue.pulls, car, row, rescue.gravity, drive_used
            )
            for k in range(row.places - 1, -1, -1):
                row.clear_rows[k] = 0.0 if row.gap[k] < MARGIN else row.clear_rows[k] + 1.0
                if number > 0:
                    continue
                point = vec3(row.point[k])
                lack, in_the_way = _judge_traffic(line, rescue.traffic, distance, point, clearance)
                cost = _WORTH_OF_CLEAR * (row.clear_rows[k] <= _CLEAR_ROWS)
                cost = cost + _WORTH_OF_SIDE * abs(across(row, k) - wanted) - distance
                touches, lacks_run_up = 1.0 * (row.gap[k] < TOUCHING), 1.0 * (row.needed[k] > 0.0)
                faults = touches, lack, lacks_run_up, in_the_way, cost
                if faults <= least:
                    least, best = faults, (distance, row.offset[k])
        touches, lack, lacks_run_up, in_the_way, _ = least
        if (lacks_run_up == 0.0) & ((reach >= _USUAL_REACH) | (touches + lack + in_the_way == 0.0)):
            break
    return best


@stage
def stand_on_road(rescue: RescueArrays, n: int, distance: float, offset: float, dt: float) -> Vec3:
    """Reset car `n`, at rest at a place and facing along the road. Returns the road's point."""
    ground, platforms = rescue.bounds.geometry.ground, rescue.bounds.platforms
    point = road_point(rescue.line, distance, offset)
    height, triangle = deck_at(ground, point)
    platform = platform_below(platforms, point, height)
    if platform != NO_PLATFORM:
        height, triangle = 0.0, NO_TRIANGLE
    elif triangle == NO_TRIANGLE:
        height = point.z
    x, y = tangent_at(rescue.line, first_lap(rescue.line, distance))
    start, rescue.slot[0] = rescue.start, rescue.bodies[n].slot
    put(start.points[0], Vec3(point.x, point.y, height))
    start.triangles[0], start.platforms[0], start.headings[0] = triangle, platform, atan2(y, x)
    world = rescue.blocks, ground, platforms
    call_at(rescue.stand_cars, world, (rescue.slot, start, rescue.gravity, dt))
    return point
