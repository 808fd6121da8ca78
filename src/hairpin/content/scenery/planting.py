"""Where a theme's plants, rocks and mountains stand: instances of a few shapes."""

import numpy as np
import shapely

from hairpin.content.scenery.faces import Instances, reach_of, smoothstep
from hairpin.content.scenery.nature import SHAPES
from hairpin.content.scenery.terrain import Terrain
from hairpin.content.scenery.textures import smooth_noise
from hairpin.content.themes import Scatter, Theme, Woods
from hairpin.content.track.shapes import Shape, as_points
from hairpin.util.arrays import Bools, Floats

_CLEARANCE = 6.5  # m from the track's ground: more than any crown's radius
_TREE_REACH, _DETAILED_REACH = 1100.0, 55.0  # m from the track's ground
_TREE_SPACING = 7.0  # m, in a wood beside the track
_MOST_TREES, _MOST_SCATTERED = 14_000, 1500
_LANDMARK = 10.0  # m: anything taller is there at every quality


def plant(terrain: Terrain, plots: list[Shape], theme: Theme) -> list[Instances]:
    """All that stands off the track and these plots."""
    built = shapely.STRtree(plots)
    groups = _woods(terrain, built, theme.woods)
    for seed, scatter in enumerate(theme.scatter):
        groups.append(_scattered(terrain, built, scatter, seed))
    return [group for group in groups if len(group.heights)]


def _woods(terrain: Terrain, built: shapely.STRtree, woods: Woods) -> list[Instances]:
    random = np.random.default_rng(2)
    points = _spread(terrain, _TREE_REACH, 4, random)
    local, gap = points - terrain.centre[:2], terrain.gap(points)
    wooded = smoothstep(-0.3, 0.5, smooth_noise(local, 1500) + 0.3 * smooth_noise(local, 310))
    chance = (0.04 + 0.8 * wooded) * (gap < _TREE_REACH)
    chance *= woods.density * min(1.0, _MOST_TREES / chance.sum())
    luck = random.random(len(points))
    grows = luck < chance
    points, ranks = points[grows], luck[grows] / chance[grows]
    positions, is_free = _standing(terrain, built, points, np.full(len(points), _CLEARANCE))
    positions, ranks = positions[is_free], ranks[is_free]

    count, places = len(positions), positions[:, :2]
    is_near = terrain.gap(places) < _DETAILED_REACH
    noise = smooth_noise(places - terrain.centre[:2] + 500, 1100)
    is_first = noise + random.normal(0, 0.8, count) > 0
    heights = random.uniform(*woods.heights, count) * np.where(is_first, woods.first_taller, 1.0)
    heights *= np.where(is_near, 1.0, 1.2)
    return [
        Instances(SHAPES[name](near), positions[chosen], heights[chosen], ranks[chosen])
        for first, name in zip((True, False), woods.shapes, strict=True)
        for near in (True, False)
        if (chosen := (is_first == first) & (is_near == near)).any()
    ]


def _scattered(terrain: Terrain, built: shapely.STRtree, scatter: Scatter, seed: int) -> Instances:
    random, shape = np.random.default_rng([3, seed]), SHAPES[scatter.shape](True)
    (nearest, furthest), (shortest, tallest) = scatter.gaps, scatter.heights
    points = _spread(terrain, furthest, 1, random)
    gap = terrain.gap(points)
    points = points[(gap > nearest) & (gap < furthest)]
    count = min(len(points) * scatter.chance, _MOST_SCATTERED)
    points = random.permutation(points)[: round(count)]
    ranks = np.linspace(0, shortest <= _LANDMARK, len(points))
    heights = shortest + (tallest - shortest) * random.random(len(points)) ** 2  # most are small
    positions, is_free = _standing(terrain, built, points, heights * reach_of(shape))
    return Instances(shape, positions[is_free], heights[is_free], ranks[is_free])


def _spread(terrain: Terrain, reach: float, each: int, random: np.random.Generator) -> Floats:
    """Random points, `each` to a cell of the terrain, so that they thin out with distance."""
    return np.concatenate(
        [
            np.repeat(middles, each, 0) + random.uniform(-0.5, 0.5, (each * len(middles), 2)) * size
            for middles, size in terrain.cells(2 * _TREE_SPACING, reach)
        ]
    )


def _standing(
    terrain: Terrain, built: shapely.STRtree, points: Floats, radii: Floats
) -> tuple[Floats, Bools]:
    """These points on the land, and whether each has that much room round it."""
    positions = np.column_stack([points, terrain.height(points)])
    is_free = np.isfinite(positions[:, 2]) & terrain.is_clear(points, radii)
    is_free[built.query(as_points(points), "dwithin", radii)[0]] = False
    return positions, is_free
