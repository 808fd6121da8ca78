"""Paint across the road: the start and finish lines, the grid, and the pit lane's boxes."""

from collections.abc import Iterator

import numpy as np

from hairpin.app.render.landscape.faces import Faces, Look, faces, gather
from hairpin.app.render.mesh import Mesh, split_quads
from hairpin.content.level import Level

_WHITE, _YELLOW = (0.86, 0.86, 0.84), (0.88, 0.70, 0.14)
_GRID_BOXES = 20
_MARGIN = np.array([0.6, 0.15])  # m of clear film round the paint, for its edges to blur into
_STEP = 1.5  # m between vertices, so that the paint follows the road
_LIFT = 0.004  # m


def markings(track: Level) -> Faces:
    lines = [0.0] if track.closed else [0.0, track.length]
    return gather([*(_finish_line(track, at) for at in lines), *_grid(track), *_pits(track)])


def _finish_line(track: Level, distance: float) -> Faces:
    left, right = track.widths(distance)
    middle, size = (distance + 0.75, (left - right) / 2), (1.5, left + right)
    return _rectangle(track, middle, size, _WHITE, Look.CHEQUER)


def _grid(track: Level) -> Iterator[Faces]:
    grid = track.grid(_GRID_BOXES if track.closed else 6)
    for distance, offset in sorted({*zip(grid.distance, grid.offset, strict=True)}):
        yield _rectangle(track, (distance + 2.8, offset), (0.2, 2.7), _WHITE)
        for side in (-1.28, 1.28):
            yield _rectangle(track, (distance + 2.1, offset + side), (1.2, 0.14), _WHITE)


def _pits(track: Level) -> Iterator[Faces]:
    if (lane := track.pit_lane) is None:
        return
    for distance in (lane.limit_start, lane.limit_end):
        middle = float(track.sample("pit_offset", distance))
        yield _rectangle(track, (distance, middle), (0.5, lane.width), _WHITE)
    width = min(3.0, 0.4 * lane.width)
    for distance, offset in lane.boxes:
        for side in (-1, 1):
            yield _rectangle(track, (distance + side * 2.8, offset), (0.15, width), _YELLOW)
            yield _rectangle(track, (distance, offset + side * width / 2), (5.75, 0.15), _YELLOW)


def _rectangle(
    track: Level,
    middle: tuple[float, float],
    size: tuple[float, float],
    colour: tuple[float, float, float],
    look: Look = Look.PAINT,
) -> Faces:
    """`middle` and `size` are along the road and across it."""
    half = np.array(size) / 2
    steps = [np.linspace(-reach, reach, 2 + int(2 * reach / _STEP)) for reach in half + _MARGIN]
    x, y = np.meshgrid(*steps, indexing="ij")
    points = track.point(middle[0] + x, middle[1] + y)
    points[..., 2] = np.fmax(points[..., 2], track.ground.height(points)) + _LIFT
    rows = np.dstack([points, x, y, np.full((*x.shape, 2), half)])
    corners = split_quads(np.stack([rows[:-1, :-1], rows[1:, :-1], rows[1:, 1:], rows[:-1, 1:]], 2))
    return faces(Mesh.flat(corners[..., :3], colour), look, corners[..., 3:])
