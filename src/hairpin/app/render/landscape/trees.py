"""The shapes of trees, and where they grow."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from hairpin.app.render.landscape.faces import smoothstep
from hairpin.app.render.landscape.terrain import Terrain
from hairpin.app.render.landscape.textures import smooth_noise
from hairpin.app.render.mesh import Mesh, join, lathe, loft, unit
from hairpin.content.track.shapes import Shape, as_points
from hairpin.util.arrays import Floats

_BARK, _NEEDLES, _LEAVES = (0.30, 0.23, 0.17), (0.17, 0.31, 0.18), (0.30, 0.44, 0.16)
_CLEARANCE = 6.5  # m from the track's ground: more than any crown's radius
_REACH, _DETAILED_REACH = 1100.0, 55.0  # m from the track's ground
_SPACING = 7.0  # m, in a wood beside the track
_MOST_TREES = 14_000


class TreeGroup(NamedTuple):
    """Trees of one shape, which is 1 high."""

    shape: Mesh
    positions: Floats
    heights: Floats


def plant(terrain: Terrain, plots: list[Shape], share: float) -> list[TreeGroup]:
    """Woods and single trees, off the track and these plots. A lower `share` thins them out."""
    random = np.random.default_rng(2)
    points = np.concatenate(
        [
            np.repeat(middles, 4, axis=0) + random.uniform(-0.5, 0.5, (4 * len(middles), 2)) * size
            for middles, size in terrain.cells(2 * _SPACING, _REACH)
        ]
    )
    local, gap = points - terrain.centre[:2], terrain.gap(points)
    wooded = smoothstep(-0.3, 0.5, smooth_noise(local, 1500) + 0.3 * smooth_noise(local, 310))
    chance = (0.04 + 0.8 * wooded) * (gap < _REACH)
    chance *= share * min(1.0, _MOST_TREES / chance.sum())
    points = points[random.random(len(points)) < chance]
    points = points[terrain.is_clear(points, _CLEARANCE)]
    points = points[~shapely.dwithin(shapely.union_all(plots), as_points(points), _CLEARANCE)]
    positions = np.column_stack([points, terrain.height(points)])
    positions = positions[np.isfinite(positions[:, 2])]

    count, places = len(positions), positions[:, :2]
    is_near = terrain.gap(places) < _DETAILED_REACH
    is_fir = (
        smooth_noise(places - terrain.centre[:2] + 500, 1100) + random.normal(0, 0.8, count) > 0
    )
    heights = random.uniform(7.5, 13.0, count) * np.where(is_fir, 1.35, 1.0)
    heights *= np.where(is_near, 1.0, 1.2)
    return [
        TreeGroup(shape(near), positions[chosen], heights[chosen])
        for fir, shape in ((True, _fir), (False, _oak))
        for near in (True, False)
        if (chosen := (is_fir == fir) & (is_near == near)).any()
    ]


def _fir(detailed: bool) -> Mesh:
    tiers, sides = (5, 7) if detailed else (2, 5)
    parts = [_trunk(0.018)] if detailed else []
    for tier in range(tiers):
        foot = (0.13 if detailed else 0.02) + 0.8 * tier / tiers
        angle = (np.arange(sides) + 0.4 * tier) * (2 * np.pi / sides)
        radius = 0.25 * (1.04 - foot) * (1 + 0.12 * np.sin(5 * angle + tier))
        hem = [radius * np.cos(angle), radius * np.sin(angle), foot + 0.015 * np.sin(3 * angle)]
        tip = np.full((sides, 3), (0, 0, min(foot + 1.9 / tiers, 1.0)))
        colour = np.array(_NEEDLES) * (0.85 + 0.4 * foot)
        parts.append(loft([np.column_stack(hem), tip], colour, caps=False, paint=1.0))
    return join(parts)


def _oak(detailed: bool) -> Mesh:
    if not detailed:
        return _clump((0, 0, 0.42), 0.46, 0)
    angles = np.arange(4) * 1.6
    boughs = [
        _clump((0.19 * np.cos(angle), 0.19 * np.sin(angle), 0.43 + 0.045 * n), 0.23, n)
        for n, angle in enumerate(angles)
    ]
    return join([_trunk(0.03), _clump((0, 0, 0.72), 0.28, 5), *boughs])


def _clump(centre: tuple[float, float, float], radius: float, seed: int) -> Mesh:
    """A lumpy ball of leaves, which is darker underneath."""
    ball = lathe([(0, -0.85), (0.85, -0.45), (0.95, 0.35), (0, 1)], _LEAVES, 6, paint=1.0)
    twist = ball.corners[..., 2] * 0.65 + seed
    flat = (ball.corners[..., 0] + 1j * ball.corners[..., 1]) * np.exp(1j * twist)
    corners = np.dstack([flat.real, flat.imag, ball.corners[..., 2]])
    corners += 0.12 * np.sin(7 * np.roll(corners, 1, axis=2) + seed)
    shades = 0.95 + 0.16 * corners[..., 2].mean(axis=1, keepdims=True)
    lumpy = Mesh.flat(corners * radius + centre, shades * _LEAVES, paint=1.0)
    return replace(lumpy, normals=unit(lumpy.normals + corners))


def _trunk(radius: float) -> Mesh:
    ring = np.array([(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)]) * radius
    return loft([1.3 * ring - (0, 0, 0.1), 0.7 * ring + (0, 0, 0.5)], _BARK, caps=False)
