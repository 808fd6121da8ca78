"""The ground that cars drive on, and its markings: the start line, the grid and the pit boxes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hairpin.content.ground import Ground
from hairpin.content.level import Level
from hairpin.content.scenery.faces import Faces, Pattern, faces, gather
from hairpin.content.scenery.mesh import Mesh, split_quads
from hairpin.content.themes import Colour, Land
from hairpin.core.ground.surface import SURFACES, Surface
from hairpin.core.ground.triangles import find_corner_normals
from hairpin.core.route import sampling
from hairpin.util.arrays import Floats

_STYLES = {  # look, colour and gloss
    "tarmac": (Pattern.HARD, (0.30, 0.30, 0.31), 0.06),
    "wet": (Pattern.HARD, (0.19, 0.20, 0.22), 0.7),
    "kerb": (Pattern.KERB, (0.76, 0.12, 0.10), 0.15),
    "gravel": (Pattern.LOOSE, (0.60, 0.55, 0.47), 0.0),
    "dirt": (Pattern.LOOSE, (0.47, 0.34, 0.23), 0.0),
    "grass": (Pattern.LAWN, (0.0, 0.0, 0.0), 0.0),  # the theme gives its colour
    "sand": (Pattern.LOOSE, (0.74, 0.64, 0.44), 0.0),
    "snow": (Pattern.HARD, (0.84, 0.86, 0.90), 0.05),
    "ice": (Pattern.HARD, (0.56, 0.70, 0.78), 0.9),
}
_PLAIN_RADII = np.append(0.0, 4.0 ** np.arange(2, 9))  # m: small triangles near the eye are exact
_APEX_SPREAD, _APPROACH_SPREAD = 18.0, 55.0  # m
_WHITE, _YELLOW = (0.86, 0.86, 0.84), (0.88, 0.70, 0.14)
_GRID_BOXES = 20
_MARGIN = np.array([0.6, 0.15])  # m of clear film round the paint, for its edges to blur into
_STEP = 1.5  # m between vertices, so that the paint follows the road
_LIFT = 0.004  # m


def style(surface: Surface, land: Land) -> tuple[Pattern, Colour, float]:
    """A surface's pattern, colour and gloss. A user's own takes the most similar preset's."""

    def difference(name: str) -> float:
        preset = SURFACES[name]
        loose = (preset.roughness > 0) != (surface.roughness > 0)
        return abs(preset.friction - surface.friction) + loose + (name == "kerb")

    name = surface.name if surface.name in _STYLES else min(_STYLES, key=difference)
    look, colour, gloss = _STYLES[name]
    return look, land.lawn if look == Pattern.LAWN else colour, gloss


def bare_ground(ground: Ground, land: Land) -> Faces:
    """A mesh with no road on it."""
    normals = np.empty((len(ground.triangles), 3, 3))
    find_corner_normals(ground.arrays, normals)
    looks, colours, glosses = (
        np.array(column)[ground.triangle_surfaces]
        for column in zip(*(style(one, land) for one in ground.surfaces), strict=True)
    )
    mesh = Mesh.flat(ground.vertices[ground.triangles], colours, gloss=glosses)
    return faces(replace(mesh, normals=normals), looks)


def track_ground(track: Level, land: Land) -> Faces:
    """Each corner knows its place on the road, so lines and stripes are drawn with the surface.

    Nothing lies on top of anything else, so nothing can flicker.
    """
    mesh, looks, places = bare_ground(track.ground, land)
    middle = track.locate(mesh.corners.mean(axis=1))
    in_lane = middle.in_pit_lane & ~middle.on_road
    driven = middle.on_road | in_lane
    looks[driven & (looks == Pattern.HARD)] = Pattern.ROAD
    looks[driven & (looks == Pattern.LOOSE)] = Pattern.TRAIL
    chosen = driven | (looks == Pattern.KERB)
    near = np.repeat(middle.distance[chosen, None], 3, axis=1)
    distance, offset, *_ = track.locate(mesh.corners[chosen], near)
    if track.closed:  # keep the three corners on one side of the start line
        distance -= np.rint((distance - near) / track.length) * track.length
    left, right = track.widths(distance)
    lane, half = (track.sample(field, distance) for field in ("pit_offset", "pit_half_width"))
    half = np.full_like(half, track.pit_lane.width / 2) if track.pit_lane else half
    on_road = [distance, left - offset, right + offset, offset - _worn_line(track, distance)]
    on_lane = [distance, lane + half - offset, offset - lane + half, offset - lane + half]
    places[chosen] = np.where(in_lane[chosen, None, None], np.dstack(on_lane), np.dstack(on_road))
    return Faces(mesh, looks, places)


def plain(surface: Surface, slope: float, land: Land) -> Faces:
    """A disc out to the horizon, to be kept under the camera."""
    angle = np.linspace(0, 2 * np.pi, 13)
    ring = np.column_stack([np.cos(angle), np.sin(angle), slope * np.cos(angle)])
    rings = _PLAIN_RADII[:, None, None] * ring
    quads = np.stack([rings[:-1, :-1], rings[1:, :-1], rings[1:, 1:], rings[:-1, 1:]], axis=2)
    look, colour, gloss = style(surface, land)
    mesh = Mesh.flat(split_quads(quads), colour, gloss=gloss)
    return faces(mesh, Pattern.PAD if look == Pattern.HARD else look)


def _worn_line(track: Level, distance: Floats) -> Floats:
    """The offset at which tyres darken the road: inside at an apex, outside before and after."""
    line = track.centre_line
    samples = line.samples
    near, wide = (
        _blurred(samples["curvature"], spread / line.spacing, line.closed)
        for spread in (_APEX_SPREAD, _APPROACH_SPREAD)
    )
    lean = np.tanh(250 * (near - wide))
    offset = 0.6 * lean * np.where(lean > 0, samples["left"], samples["right"])
    along = distance % line.length if line.closed else distance
    return np.asarray(np.interp(along, sampling.sample_distances(line), offset))


def _blurred(values: Floats, spread: float, closed: bool) -> Floats:
    """A Gaussian filter, whose standard deviation is `spread` samples."""
    reach = round(4 * spread)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / spread) ** 2)
    padded = np.pad(values, reach, mode="wrap" if closed else "edge")
    return np.convolve(padded, weights / weights.sum(), "valid")


def markings(track: Level) -> Faces:
    return gather([timing_lines(track), *_grid(track), *_pits(track)])


def timing_lines(track: Level) -> Faces:
    return gather(
        _finish_line(track, at) for at in ([0.0] if track.closed else [0.0, track.length])
    )


def _finish_line(track: Level, distance: float) -> Faces:
    left, right = track.widths(distance)
    middle, size = (distance + 0.75, (left - right) / 2), (1.5, left + right)
    return _rectangle(track, middle, size, _WHITE, Pattern.CHEQUER)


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
    look: Pattern = Pattern.PAINT,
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
