"""A town: houses that face the road, blocks of towers beyond them, and street lamps."""

from collections.abc import Iterator

import numpy as np
import shapely

from hairpin.content.scenery.faces import BLOCK, STREET, Faces, Pattern, faces, gather, smoothstep
from hairpin.content.scenery.mesh import Mesh, box, join, split_quads
from hairpin.content.scenery.terrain import Terrain
from hairpin.content.scenery.textures import smooth_noise
from hairpin.content.track.shapes import Shape
from hairpin.util.arrays import Floats

_BULB = (5.0, 0.0, 8.5)  # m from the foot of a street lamp
_BAY, _STOREY = 3.2, 3.6  # m
_FOUNDATION = 25.0  # m below the ground, for a site that slopes
_REACH, _MOST_TOWERS = 1300.0, 1100  # m from the level's ground
_WALLS = np.array(
    [
        *[(0.66, 0.62, 0.55), (0.52, 0.31, 0.25), (0.72, 0.72, 0.72), (0.62, 0.50, 0.38)],
        *[(0.26, 0.31, 0.38), (0.42, 0.47, 0.53), (0.20, 0.22, 0.26)],
    ]
)
_NEON = np.array([(1.0, 0.2, 0.55), (0.15, 0.8, 1.0), (1.0, 0.6, 0.15), (0.6, 0.35, 1.0)])
_ROOF, _POST, _GLOBE = (0.33, 0.33, 0.35), (0.62, 0.64, 0.66), (1.0, 0.92, 0.76)
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


def street_lamp() -> Faces:
    """Its arm reaches along +X."""
    reach, _, height = _BULB
    post = box((0.3, 0.3, height + 6.3), _POST, (0, 0, height / 2 - 2.85))
    arm = box((reach + 0.7, 0.2, 0.16), _POST, (reach / 2 + 0.25, 0, height + 0.22))
    globe = faces(box((1.6, 0.6, 0.3), _GLOBE, _BULB), Pattern.LIGHT, 1.5)
    return gather([faces(join([post, arm])), globe])


def house(random: np.random.Generator) -> tuple[Faces, tuple[float, float]]:
    """A building whose front is at the origin, seen facing +X, and its depth and width."""
    depth, width = (_BAY * random.integers((5, 5), (8, 11))).tolist()
    height = _STOREY * int(3 + 11 * random.random() ** 2)
    parts = [*_towers(np.array([(depth / 2, 0, 0)]), np.array([(depth, width, height)]), random)]
    awning, blade = random.choice(_NEON, 2)
    lights = [box((0.8, width - 1, 0.45), awning, (-0.4, 0, _STOREY + 0.5))]
    if random.random() < 0.6:  # a sign that stands out from the wall, to be seen along the street
        letters = np.arange(2 * _STOREY, min(height - 1, 5 * _STOREY), 1.9)
        lights += [box((1.5, 0.3, 1.5), blade, (-1.1, width / 2 - 0.3, z)) for z in letters]
    return gather([*parts, faces(join(lights), Pattern.LIGHT, 0.5)]), (depth, width)


def blocks(terrain: Terrain, plots: list[Shape]) -> tuple[Faces, list[Shape]]:
    """A tower on each free block near the level, and on fewer further out. Also their plots."""
    random = np.random.default_rng(5)
    cells = np.concatenate([middles for middles, _ in terrain.cells(BLOCK / 2, _REACH)])
    middles = (np.unique(np.floor(cells / BLOCK), axis=0) + 0.5) * BLOCK
    gap = terrain.gap(middles)
    middles = random.permutation(middles[gap < _REACH])[:_MOST_TOWERS]
    sides = _BAY * random.integers(8, int((BLOCK - STREET) / _BAY), (len(middles), 2))
    outlines = shapely.box(*(middles - sides / 2).T, *(middles + sides / 2).T)
    feet = np.column_stack([middles, terrain.height(middles)])
    is_free = np.isfinite(feet[:, 2]) & terrain.is_clear(middles, np.hypot(*sides.T) / 2 + 4)
    is_free[shapely.STRtree(plots).query(outlines, "dwithin", 2.0)[0]] = False
    feet, sides = feet[is_free], sides[is_free]

    # Towers grow with distance, so that they show over the nearer ones, and most in a few centres.
    centres = smoothstep(-0.6, 1.2, smooth_noise(feet[:, :2] - terrain.centre[:2], 5000))
    tallest = 8 + 62 * smoothstep(20, 500, terrain.gap(feet[:, :2])) * (0.35 + 0.65 * centres)
    storeys = np.rint(4 + tallest * random.random(len(feet)) ** 1.6)
    parts = _towers(feet, np.column_stack([sides, _STOREY * storeys]), random)
    return gather(parts), list(outlines[is_free])


def _towers(feet: Floats, sizes: Floats, random: np.random.Generator) -> Iterator[Faces]:
    """Each has a smaller block on its roof. A tall one's is a crown of storeys, edged with neon."""
    count, is_tall = len(feet), sizes[:, 2] > 16 * _STOREY
    colours = random.choice(_WALLS, count)
    styles = np.column_stack([random.random(count), random.uniform(0.45, 0.9, count)])
    yield from _storeys(feet, sizes, colours, styles, _FOUNDATION)

    roofs = feet + sizes * (0, 0, 1)
    bays = np.rint(sizes[:, :2] * np.where(is_tall, 0.65, 0.35)[:, None] / _BAY)
    floors = np.where(is_tall, np.rint(0.2 * sizes[:, 2] / _STOREY), 1)
    crowns = np.column_stack([_BAY * bays, _STOREY * floors])
    styles[~is_tall, 1] = 0.0
    yield from _storeys(roofs, crowns, colours, styles, 0.0)

    is_lit = is_tall & (random.random(count) < 0.55)
    tops, bands = (roofs + crowns * (0, 0, 1))[is_lit], crowns[is_lit] * (1.03, 1.03, 0) + (0, 0, 2)
    neon = np.repeat(random.choice(_NEON, len(tops)), 8, axis=0)
    yield faces(Mesh.flat(split_quads(_walls(tops, bands, 0.0)), neon), Pattern.LIGHT, 0.6)


def _storeys(
    feet: Floats, sizes: Floats, colours: Floats, styles: Floats, below: float
) -> Iterator[Faces]:
    """Boxes with windows, whose walls go `below` metres under their feet."""
    quads = _walls(feet, sizes, below)
    places = np.empty((*quads.shape[:3], 4))
    # Each wall counts its bays from a number of its own, so that no two are lit alike.
    lengths = sizes[:, [0, 1, 0, 1], None] / _BAY
    places[..., 0] = lengths * (0, 1, 1, 0) + 20 * np.arange(4)[:, None]
    places[..., 1] = (quads[..., 2] - feet[:, 2, None, None]) / _STOREY
    places[..., 2:] = styles[:, None, None]
    walls = Mesh.flat(split_quads(quads), np.repeat(colours, 8, axis=0))
    yield faces(walls, Pattern.WINDOWS, split_quads(places))
    yield faces(Mesh.flat(split_quads(quads[:, :, 3]), _ROOF))


def _walls(feet: Floats, sizes: Floats, below: float) -> Floats:
    """Four quads for each box."""
    ring = feet[:, None] + np.column_stack([_SQUARE, np.zeros(4)]) * sizes[:, None]
    low, high = ring - (0, 0, below), ring + sizes[:, None] * (0, 0, 1)
    return np.stack([low, np.roll(low, -1, axis=1), np.roll(high, -1, axis=1), high], axis=2)
