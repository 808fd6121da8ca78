"""Range-finders: fans of rays from many cars, to the road's edges, to walls and to other cars.

In each entry, `viewers` holds the cars' rows in their world's fleet, and `places` their distances
along the track. `fan` has a row of cosine and sine for each ray, from the car's heading leftwards.
`ranges` gets a row for each viewer, of distances on the map from its centre of mass, up to `reach`.
"""

import math
from typing import NamedTuple

import numpy as np

from hairpin.core.collision.car_grid import (
    NOBODY,
    CarGrid,
    bucket_of,
    cells_between,
    fill_car_grid,
    spatial_hash,
)
from hairpin.core.collision.hulls import piece_lengths
from hairpin.core.math.scalar import TINY, clamp, hypot, lerp
from hairpin.core.math.vector import Vec3, to_world
from hairpin.core.route.centre_line import CentreLine, locate_near, on_road, span_at, tangent_at
from hairpin.core.simd import LANES, load_quaternion
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Floats, Ints, Record, Records

_LEAP = 8  # sections taken at once, while the ray is well clear of both edges
_WELL_CLEAR = 0.5  # m: more than an edge can bulge within a leap
_CELL = 6.0  # m, unless the walls are so long that it would take too many
_MOST_CELLS = 500_000
_SAME_LEVEL = 3.0  # m: less than from a road to a bridge over it
_FIELDS = "x", "y", "dx", "dy", "half_length", "half_width", "foot", "top"
_PIECE = np.dtype([(name, "f8") for name in _FIELDS])
_LONGEST_HALF = 16.0  # m from any car's centre of mass to its corner


class Ray(NamedTuple):
    """A place and a unit direction. A rectangle has one too: its middle, and its long axis."""

    x: float
    y: float
    dx: float
    dy: float


@formula
def ray_ahead(cars: Record, i: int) -> Ray:
    """From a car's centre of mass, along its heading."""
    nose = to_world(load_quaternion(cars.orientation, i), Vec3(1.0, 0.0, 0.0))
    size = hypot(nose.x + TINY, nose.y)
    return Ray(cars.position[0, i], cars.position[1, i], (nose.x + TINY) / size, nose.y / size)


@formula
def rotated(ray: Ray, cos: float, sin: float) -> Ray:
    return Ray(ray.x, ray.y, ray.dx * cos - ray.dy * sin, ray.dy * cos + ray.dx * sin)


@formula
def seen_from(ray: Ray, x: float, y: float) -> tuple[float, float]:
    """How far along a ray a point is, and how far to its left."""
    x, y = x - ray.x, y - ray.y
    return x * ray.dx + y * ray.dy, y * ray.dx - x * ray.dy


@formula
def _within_slab(start: float, rate: float, half: float) -> tuple[float, float]:
    """From where to where `start + rate × distance` is within `half` of zero."""
    per_rate = 1.0 / (rate if rate != 0.0 else TINY)
    one, other = (-half - start) * per_rate, (half - start) * per_rate
    return min(one, other), max(one, other)


@formula
def distance_to_box(ray: Ray, box: Ray, half_length: float, half_width: float) -> float:
    """It is 0 from inside, and infinite for a miss."""
    x, y = seen_from(box, ray.x, ray.y)
    enter_x, leave_x = _within_slab(x, ray.dx * box.dx + ray.dy * box.dy, half_length)
    enter_y, leave_y = _within_slab(y, ray.dy * box.dx - ray.dx * box.dy, half_width)
    enter = max(enter_x, enter_y, 0.0)
    return enter if enter <= min(leave_x, leave_y) else math.inf


class _Section(NamedTuple):
    """A cross-section's ends in the ray's frame: how far along, and how far to the left."""

    left_along: float
    left_side: float
    right_along: float
    right_side: float


@formula
def _section(line: CentreLine, index: int, ray: Ray) -> _Section:
    sample = line.samples[index]
    along, side = seen_from(ray, sample.x, sample.y)
    cos = ray.dx * sample.tangent_x + ray.dy * sample.tangent_y
    sin = ray.dy * sample.tangent_x - ray.dx * sample.tangent_y
    left, right = sample.left, sample.right
    return _Section(along + left * sin, side + left * cos, along - right * sin, side - right * cos)


@formula
def _clearance(section: _Section, sense: int) -> float:
    """By how much the ray clears the nearer end, going with the road (1) or against it (-1)."""
    return min(sense * section.left_side, -sense * section.right_side)


@formula
def _exit_distance(low: _Section, high: _Section) -> float:
    """Where the ray crosses an edge outwards, between two sections in the road's order."""
    if low.left_side >= 0.0 >= high.left_side and low.left_side > high.left_side:
        share = low.left_side / (low.left_side - high.left_side)
        return lerp(low.left_along, high.left_along, share)
    if low.right_side <= 0.0 <= high.right_side and low.right_side < high.right_side:
        share = low.right_side / (low.right_side - high.right_side)
        return lerp(low.right_along, high.right_along, share)
    return 0.0


@stage
def distance_to_edge(line: CentreLine, place: float, ray: Ray, reach: float) -> float:
    """How far a ray stays on the road, from a start on it at the track distance `place`.

    It steps through the road's cross-sections until it misses one. So it needs no spatial index,
    and never sees a road that crosses over or under its own.
    """
    last, index = len(line.samples) - 1, span_at(line, place)[0]
    sense = 1 if _clearance(_section(line, index + 1, ray), 1) > 0.0 else -1
    index += 0 if sense > 0 else 1
    section, stride = _section(line, index, ray), _LEAP
    for _ in range(2 * last):
        if index == (last if sense > 0 else 0):
            if not line.closed:  # the road ends at this section
                share = section.left_side / (section.left_side - section.right_side)
                return clamp(lerp(section.left_along, section.right_along, share), 0.0, reach)
            index = last - index
        leaping = stride > 1 and _clearance(section, sense) > _WELL_CLEAR
        next_index = min(max(index + sense * (stride if leaping else 1), 0), last)
        next_section = _section(line, next_index, ray)
        if _clearance(next_section, sense) > (_WELL_CLEAR if leaping else 0.0):
            if min(next_section.left_along, next_section.right_along) > reach:
                break
            index, section, stride = next_index, next_section, _LEAP
        elif leaping:
            stride //= 2
        else:
            low, high = (section, next_section) if sense > 0 else (next_section, section)
            return clamp(_exit_distance(low, high), 0.0, reach)
    return reach


class WallGrid(NamedTuple):
    """A piece of wall is listed in the bucket of each cell that it may touch."""

    pieces: Records
    firsts: Ints  # where each bucket's pieces begin, and then their number
    cell: float


def _count_off(counts: Ints) -> tuple[Ints, Ints]:
    """Repeat each index as often as its count says, and number the repeats.

    >>> [part.tolist() for part in _count_off(np.array([2, 3]))]
    [[0, 0, 1, 1, 1], [0, 1, 0, 1, 2]]
    """
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


def _cut_up(walls: Records, longest: float) -> Records:
    lengths = piece_lengths(walls)
    counts = np.ceil(lengths / longest).astype(np.int64)
    owner, part = _count_off(counts)
    span: Floats = (walls["end"] - walls["start"])[owner]
    middle = walls["start"][owner] + span * ((part + 0.5) / counts[owner])[:, None]
    pieces = np.zeros(len(owner), _PIECE)
    pieces["x"], pieces["y"], pieces["foot"] = middle.T
    pieces["dx"], pieces["dy"] = span[:, :2].T / lengths[owner]
    pieces["half_length"] = 0.5 * (lengths / counts)[owner]
    pieces["half_width"] = 0.5 * walls["thickness"][owner]
    pieces["top"] = pieces["foot"] + walls["height"][owner]
    return pieces


def make_wall_grid(walls: Records) -> WallGrid:
    cell = max(_CELL, piece_lengths(walls).sum() / _MOST_CELLS, walls["thickness"].max(initial=0))
    pieces = _cut_up(walls, cell)
    middle = np.column_stack([pieces["x"], pieces["y"]])
    along = np.abs(np.column_stack([pieces["dx"], pieces["dy"]]))
    half = along * pieces["half_length"][:, None] + along[:, ::-1] * pieces["half_width"][:, None]
    low, high = (np.floor((middle + side) / cell).astype(np.int64) for side in (-half, half))
    sides = high - low + 1
    owner, part = _count_off(sides.prod(axis=1))
    row, column = np.divmod(part, sides[owner, 0])
    count = 4 << len(pieces).bit_length()
    buckets = np.asarray(spatial_hash(low[owner, 0] + column, low[owner, 1] + row, 0, count))
    order = np.argsort(buckets, kind="stable")
    firsts = np.searchsorted(buckets[order], np.arange(count + 1)).astype(np.int64)
    return WallGrid(pieces[owner[order]], firsts, float(cell))


@stage
def is_in_sight(
    line: CentreLine, place: float, ray: Ray, distance: float, foot: float, top: float
) -> bool:
    """Whether a thing that a ray meets on the map is level with the car's own road there.

    So a ray follows the road over a hill, but sees nothing on the other level of a bridge.
    """
    forward_x, forward_y = tangent_at(line, place)
    near = place + distance * (ray.dx * forward_x + ray.dy * forward_y)
    there, offset = locate_near(line, ray.x + ray.dx * distance, ray.y + ray.dy * distance, near)
    sample = line.samples[span_at(line, there)[0]]
    road = sample.z + sample.bank * clamp(offset, -sample.right, sample.left)
    return bool(foot - _SAME_LEVEL < road < top + _SAME_LEVEL)


@formula
def _first_cell(start: float, rate: float, cell: float) -> tuple[int, float, float]:
    """On one axis: the ray's cell, how far it goes to the next, and how far to each after that."""
    index, per_rate = math.floor(start / cell), 1.0 / max(abs(rate), TINY)
    room = (index + 1) * cell - start if rate >= 0.0 else start - index * cell
    return index, room * per_rate, cell * per_rate


@stage
def distance_to_wall(
    grid: WallGrid, line: CentreLine, place: float, ray: Ray, reach: float
) -> float:
    """How far a ray goes before it meets a wall. It walks the cells of the grid in order."""
    column, next_column, per_column = _first_cell(ray.x, ray.dx, grid.cell)
    row, next_row, per_row = _first_cell(ray.y, ray.dy, grid.cell)
    while True:
        bucket = spatial_hash(column, row, 0, len(grid.firsts) - 1)
        for n in range(grid.firsts[bucket], grid.firsts[bucket + 1]):
            piece = grid.pieces[n]
            box = Ray(piece.x, piece.y, piece.dx, piece.dy)
            distance = distance_to_box(ray, box, piece.half_length, piece.half_width)
            if distance < reach and is_in_sight(line, place, ray, distance, piece.foot, piece.top):
                reach = distance
        if not min(next_column, next_row) < reach:
            return reach
        if next_column < next_row:
            column, next_column = column + (1 if ray.dx >= 0.0 else -1), next_column + per_column
        else:
            row, next_row = row + (1 if ray.dy >= 0.0 else -1), next_row + per_row


class Surroundings(NamedTuple):
    """All that a ray can meet. `surroundings_of` makes it."""

    blocks: Records
    line: CentreLine
    walls: WallGrid
    cars: CarGrid


@formula
def _ray_of(around: Surroundings, viewer: int) -> Ray:
    slot = around.cars.spots[viewer].slot
    return ray_ahead(around.blocks[slot // LANES], slot % LANES)


@entry("the range-finders")
def cast_at_edges(
    around: Surroundings, viewers: Ints, places: Floats, fan: Floats, reach: float, ranges: Floats
) -> None:
    """How far each ray stays on the road. From off the road, that is 0."""
    for n in range(len(viewers)):
        ahead = _ray_of(around, viewers[n])
        place, offset = locate_near(around.line, ahead.x, ahead.y, places[n])
        inside = on_road(around.line, place, offset)
        for r in range(len(fan)):
            ray = rotated(ahead, fan[r, 0], fan[r, 1])
            ranges[n, r] = distance_to_edge(around.line, place, ray, reach) if inside else 0.0


@entry("the range-finders")
def cast_at_walls(
    around: Surroundings, viewers: Ints, places: Floats, fan: Floats, reach: float, ranges: Floats
) -> None:
    for n in range(len(viewers)):
        ahead = _ray_of(around, viewers[n])
        for r in range(len(fan)):
            ray = rotated(ahead, fan[r, 0], fan[r, 1])
            ranges[n, r] = distance_to_wall(around.walls, around.line, places[n], ray, reach)


@stage
def _shorten(
    line: CentreLine, place: float, ahead: Ray, fan: Floats, cars: Record, i: int, ranges: Floats
) -> None:
    """Stop the rays of one fan that meet one car."""
    box, shift, z = ray_ahead(cars, i), cars.box_middle[0, i], cars.position[2, i]
    box = Ray(box.x + box.dx * shift, box.y + box.dy * shift, box.dx, box.dy)
    half_length, half_width = cars.box_half[0, i], cars.box_half[1, i]
    x, y, radius = box.x - ahead.x, box.y - ahead.y, hypot(half_length, half_width)
    for r in range(len(fan)):
        ray = rotated(ahead, fan[r, 0], fan[r, 1])
        if abs(y * ray.dx - x * ray.dy) < radius:
            distance = distance_to_box(ray, box, half_length, half_width)
            if distance < ranges[r] and is_in_sight(line, place, ray, distance, z, z):
                ranges[r] = distance


@entry("the range-finders")
def cast_at_cars(
    around: Surroundings, viewers: Ints, places: Floats, fan: Floats, reach: float, ranges: Floats
) -> None:
    """A car sees only those that it could hit."""
    grid, far = around.cars, reach + _LONGEST_HALF
    fill_car_grid(grid, around.blocks)
    for n in range(len(viewers)):
        ahead, group = _ray_of(around, viewers[n]), grid.spots[viewers[n]].group
        for r in range(len(fan)):
            ranges[n, r] = reach
        if group < 0:
            continue
        for row in cells_between(ahead.y, ahead.y, far):
            for column in cells_between(ahead.x, ahead.x, far):
                other = grid.buckets[bucket_of(grid, column, row, group)]
                while other != NOBODY:
                    spot = grid.spots[other]
                    x, y = spot.position[0] - ahead.x, spot.position[1] - ahead.y
                    if (other != viewers[n]) & (spot.group == group) & (x * x + y * y < far * far):
                        cars, i = around.blocks[spot.slot // LANES], spot.slot % LANES
                        _shorten(around.line, places[n], ahead, fan, cars, i, ranges[n])
                    other = spot.next_in_bucket
