"""Fans of rays from many cars at once. Each entry may be called from compiled code too.

In each, `viewers` holds the cars' rows in their world's fleet, and `places` their distances along
the track. `fan` has a row of cosine and sine for each ray, from the car's heading to its left.
`ranges` gets a row for each viewer, of distances on the map from its centre of mass, up to `reach`.
"""

from typing import NamedTuple

from hairpin.core.collision.car_grid import NOBODY, CarGrid, bucket_of, cells_between, fill_car_grid
from hairpin.core.drivers.range_finders.edges import distance_to_edge
from hairpin.core.drivers.range_finders.ray import Ray, distance_to_box, ray_ahead, rotated
from hairpin.core.drivers.range_finders.walls import WallGrid, distance_to_wall, is_in_sight
from hairpin.core.math.scalar import hypot
from hairpin.core.route.centre_line import CentreLine, locate_near, on_road
from hairpin.core.simd import LANES
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Floats, Ints, Record, Records

_LONGEST_HALF = 16.0  # m from any car's centre of mass to its corner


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
