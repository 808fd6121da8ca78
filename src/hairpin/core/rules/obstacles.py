"""The walls, props, platforms and cars on a stretch of road, and the room that they leave a car.

A stretch is looked at one *row* at a time: a few *places* for the car, side by side.
"""

import math

import numpy as np

from hairpin.core.collision.bodies import CONE_CENTRE
from hairpin.core.collision.hulls import wall_normal
from hairpin.core.collision.records import CONE, StaticGeometry
from hairpin.core.ground.bvh import item_at, next_overlap
from hairpin.core.math.scalar import hypot, lerp, saturate
from hairpin.core.math.vector import Quaternion, Vec3, put, quaternion, to_world, vec3
from hairpin.core.route.centre_line import CentreLine, span_at, tangent_at, widths_at
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

STEP = 2.0  # m between rows
MARGIN = 0.4  # m: a car with this much room all round is clear
TOUCHING = 0.05  # m
MOST_PLACES = 61  # in a row
_HEADROOM = 0.6  # m above the road, besides the body's height: its ground clearance, and to spare
_LOW_STEP = 0.25  # m: a car can drive onto a platform that is no higher
_LIGHT = 0.1  # of its own mass: a car can push such a prop aside
_PARALLEL = 1e-9  # m

BOX = np.dtype(
    [
        ("centre", "3f8"),
        ("axes", "(5,3)f8"),  # from the centre to three faces; then the car's two, as scratch
        ("extent", "3f8"),  # half of each side of its bounding box
        ("step", "f8"),  # m: it stops the car if its top is higher than this above the road
    ],
    align=True,
)
_EACH = f"{MOST_PLACES}f8"
ROW = np.dtype(
    [
        ("half", "3f8"),  # half the length, width and height of a box that holds the car
        ("body_width", "f8"),
        ("boxes", "i8"),  # how many are in use
        ("places", "i8"),  # an odd number, so that one is in the middle of the road
        ("distance", "f8"),
        ("radius", "f8"),  # m from the middle place, within which an obstacle can narrow a gap
        ("offset", _EACH),
        ("point", f"({MOST_PLACES},3)f8"),
        ("gap", _EACH),  # m from the car to the nearest obstacle, up to MARGIN
        ("blocked", _EACH),  # 1 if the car touches something that it can't push or climb
        ("reached", _EACH),  # 1 if the car can get there from the first row
        ("needed", _EACH),  # the least v² with which the car gets from there to the last row
        ("clear_rows", _EACH),  # how many in a line from there on have a gap of MARGIN
    ],
    align=True,
)


@formula
def first_lap(line: CentreLine, distance: float) -> float:
    """As `wrap`, but exact on any lap, so that these places are the same as `Track.point`'s."""
    return distance % line.length if line.closed else distance


@stage
def road_point(line: CentreLine, distance: float, offset: float) -> Vec3:
    index, share = span_at(line, first_lap(line, distance))
    a, b, within = line.samples[index], line.samples[index + 1], saturate(share)
    x, y = tangent_at(line, first_lap(line, distance))
    z = lerp(a.z, b.z, within) + lerp(a.bank, b.bank, within) * offset
    return Vec3(lerp(a.x, b.x, share) - y * offset, lerp(a.y, b.y, share) + x * offset, z)


@stage
def _shape_box(box: Record, centre: Vec3, x: Vec3, y: Vec3, z: Vec3, step: float) -> None:
    put(box.centre, centre)
    box.step = step
    for k in range(3):
        box.axes[0, k], box.axes[1, k], box.axes[2, k] = x[k], y[k], z[k]
        box.extent[k] = abs(x[k]) + abs(y[k]) + abs(z[k])


@stage
def add_box(
    boxes: Records,
    row: Record,
    position: Vec3,
    turn: Quaternion,
    half: Vec3,
    rise: float,
    step: float,
) -> None:
    """List an obstacle whose middle is `rise` above its position, in its own frame."""
    x, y = to_world(turn, Vec3(half.x, 0.0, 0.0)), to_world(turn, Vec3(0.0, half.y, 0.0))
    up = to_world(turn, Vec3(0.0, 0.0, 1.0))
    _shape_box(boxes[row.boxes], position + up * rise, x, y, up * half.z, step)
    row.boxes += 1


@stage
def add_platforms(boxes: Records, row: Record, platforms: Records) -> None:
    for p in range(len(platforms)):
        half, turn = vec3(platforms[p].size) * 0.5, quaternion(platforms[p].orientation)
        add_box(boxes, row, vec3(platforms[p].position), turn, half, -half.z, _LOW_STEP)


@stage
def add_props(boxes: Records, row: Record, props: Records, body: Record) -> None:
    """List those that a car meets."""
    for p in range(len(props)):
        prop = props[p]
        if prop.group == body.group:
            half, turn = vec3(prop.size) * 0.5, quaternion(prop.orientation)
            rise = half.z * (1.0 - 2.0 * CONE_CENTRE) * (prop.shape == CONE)
            step = 0.0 if prop.mass > _LIGHT * body.mass else math.inf
            add_box(boxes, row, vec3(prop.position), turn, half, rise, step)


@stage
def gap_to_car(box: Record, x: float, y: float) -> float:
    """The distance on the map from a box to the car, whose middle is at (x, y) from the box's.

    That is the distance from the point to the sum of the two shapes: a convex polygon with a pair
    of edges along each of their five axes. The point is furthest beyond the nearest edge.
    """
    furthest, past_end = 0.0, 0.0
    for k in range(5):
        size = hypot(box.axes[k, 0], box.axes[k, 1])  # if 0, the NaN below is never chosen
        along_x, along_y = box.axes[k, 0] / size, box.axes[k, 1] / size
        side = y * along_x - x * along_y
        beyond, along, half_edge = abs(side), x * along_x + y * along_y, 0.0
        for j in range(5):
            out = box.axes[j, 1] * along_x - box.axes[j, 0] * along_y
            shift = box.axes[j, 0] * along_x + box.axes[j, 1] * along_y
            beyond -= abs(out)
            if abs(out) < _PARALLEL:
                half_edge += abs(shift)
            else:
                along -= shift * math.copysign(1.0, out * side)
        if beyond > furthest:
            furthest, past_end = beyond, max(abs(along) - half_edge, 0.0)
    return hypot(furthest, past_end)


@formula
def _box_apart(box: Record, point: Vec3) -> float:
    """A quick lower bound on the distance from a point to a box, on the map."""
    x, y, _ = point - vec3(box.centre)
    return float(max(abs(x) - box.extent[0], abs(y) - box.extent[1]))


@stage
def _narrow_gaps(row: Record, box: Record, x: float, y: float) -> None:
    """Narrow a row's gaps by one box, for a car that faces along (x, y)."""
    if _box_apart(box, vec3(row.point[row.places // 2])) > row.radius:
        return
    box.axes[3, 0], box.axes[3, 1] = x * row.half[0], y * row.half[0]
    box.axes[4, 0], box.axes[4, 1] = -y * row.half[1], x * row.half[1]
    for k in range(row.places):
        apart = vec3(row.point[k]) - vec3(box.centre)
        top, bottom = box.extent[2] - apart.z, -box.extent[2] - apart.z  # above the road
        is_near = _box_apart(box, vec3(row.point[k])) < row.half[0] + row.half[1] + MARGIN
        if is_near & (top > 0.0) & (bottom < 2.0 * row.half[2] + _HEADROOM):  # on the same deck
            gap = gap_to_car(box, apart.x, apart.y)
            row.gap[k] = min(row.gap[k], gap)
            if (gap < TOUCHING) & (top > box.step):
                row.blocked[k] = 1.0


@stage
def _room_across(line: CentreLine, row: Record, distance: float) -> tuple[float, float]:
    """The offset of the road's middle, and how far to each side of it the car's middle can go."""
    left, right = widths_at(line, first_lap(line, distance))
    return (left - right) / 2.0, max((left + right - row.body_width) / 2.0 - TOUCHING, 0.0)


@formula
def row_distance(line: CentreLine, origin: float, number: int) -> float:
    """Rows stop at a stage's finish."""
    return min(origin + number * STEP, math.inf if line.closed else line.length)


@formula
def across(row: Record, k: int) -> float:
    """Where a place lies in its row, from -1 at the right to 1 at the left."""
    return 1.0 if k == row.places - 1 else float(k * (2.0 / (row.places - 1)) - 1.0)


@stage
def begin_stretch(
    line: CentreLine, row: Record, origin: float, first: int, end: int, most: int
) -> None:
    """Choose up to `most` places for the rows from `first` to `end`, under a car's width apart."""
    spare = 0.0
    for number in range(first, end):
        spare = max(spare, _room_across(line, row, row_distance(line, origin, number))[1])
    row.places = 2 * min(int(2.0 * spare / row.body_width) + 1, most // 2) + 1
    for k in range(row.places):
        row.reached[k], row.needed[k], row.clear_rows[k] = 1.0, 0.0, math.inf


@stage
def measure_row(
    line: CentreLine, geometry: StaticGeometry, boxes: Records, row: Record, distance: float
) -> None:
    """Lay out the places at a distance, and find their gaps to the walls and the listed boxes."""
    middle, spare = _room_across(line, row, distance)
    row.distance, row.radius = distance, spare + row.half[0] + row.half[1] + MARGIN
    for k in range(row.places):
        row.offset[k], row.gap[k], row.blocked[k] = middle + spare * across(row, k), MARGIN, 0.0
        put(row.point[k], road_point(line, distance, row.offset[k]))
    x, y = tangent_at(line, first_lap(line, distance))
    for n in range(row.boxes):
        _narrow_gaps(row, boxes[n], x, y)

    centre, around = vec3(row.point[row.places // 2]), Vec3(row.radius, row.radius, 1e30)
    leaf = 0
    while True:
        leaf = next_overlap(geometry.obstacles, centre - around, centre + around, leaf)
        if leaf == 0:
            return
        piece = geometry.obstacle_pieces[item_at(geometry.obstacles, leaf)]
        if piece < 0:
            wall, box = geometry.walls[-1 - piece], boxes[row.boxes]
            run, up = (vec3(wall.end) - vec3(wall.start)) * 0.5, Vec3(0.0, 0.0, 0.5 * wall.height)
            side = wall_normal(wall) * (0.5 * wall.thickness)
            _shape_box(box, vec3(wall.start) + run + up, run, side, up, 0.0)
            _narrow_gaps(row, box, x, y)


@stage
def drive_into_row(row: Record) -> bool:
    """Carry `reached` on from the last row, by any amount of weaving. False if it is nowhere."""
    is_open, last = False, row.places - 1
    for sweep in range(2):
        beside = 0.0
        for j in range(row.places):
            k = last - j if sweep else j
            row.reached[k] = beside = max(row.reached[k], beside) * (1.0 - row.blocked[k])
            is_open |= beside > 0.0
    return is_open
