"""How far a ray goes before it meets a wall or a barrier. It walks through a grid of cells."""

import math
from typing import NamedTuple

import numpy as np

from hairpin.core.collision.car_grid import spatial_hash
from hairpin.core.collision.hulls import piece_lengths
from hairpin.core.drivers.range_finders.ray import Ray, distance_to_box
from hairpin.core.math.scalar import TINY, clamp
from hairpin.core.route.centre_line import CentreLine, locate_near, span_at, tangent_at
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Floats, Ints, Records

_CELL = 6.0  # m, unless the walls are so long that it would take too many
_MOST_CELLS = 500_000
_SAME_LEVEL = 3.0  # m: less than from a road to a bridge over it
_FIELDS = "x", "y", "dx", "dy", "half_length", "half_width", "foot", "top"
_PIECE = np.dtype([(name, "f8") for name in _FIELDS])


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
    firsts = np.searchsorted(buckets[order], np.arange(count + 1))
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
