"""The shapes of trees, cacti, rocks and mountains. Each stands at the origin, about 1 high."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from hairpin.content.scenery.mesh import Mesh, join, lathe, loft, unit
from hairpin.content.scenery.textures import smooth_noise
from hairpin.util.arrays import Floats

_BARK, _NEEDLES, _LEAVES = (0.30, 0.23, 0.17), (0.17, 0.31, 0.18), (0.30, 0.44, 0.16)
_CACTUS, _SAGE = (0.29, 0.45, 0.24), (0.46, 0.48, 0.28)
_SNOW, _GRANITE = (0.84, 0.87, 0.92), (0.36, 0.37, 0.42)
_SCREE = (0.72, 0.48, 0.30)
_STRATA = np.array([(0.66, 0.34, 0.21), (0.76, 0.47, 0.30), (0.60, 0.30, 0.20), (0.80, 0.58, 0.40)])


def _fir(detailed: bool, snowy: bool = False) -> Mesh:
    tiers, sides = (5, 7) if detailed else (2, 5)
    parts = [_trunk(0.018)] if detailed else []
    for tier in range(tiers):
        foot = (0.13 if detailed else 0.02) + 0.8 * tier / tiers
        angle = (np.arange(sides) + 0.4 * tier) * (2 * np.pi / sides)
        radius = 0.25 * (1.04 - foot) * (1 + 0.12 * np.sin(5 * angle + tier))
        hem = [radius * np.cos(angle), radius * np.sin(angle), foot + 0.015 * np.sin(3 * angle)]
        tip = np.full((sides, 3), (0, 0, min(foot + 1.9 / tiers, 1.0)))
        colour = np.array(_NEEDLES) * (0.85 + 0.4 * foot)
        ring = np.column_stack(hem)
        if snowy:  # snow lies on the upper part of each tier, and leaves a ragged fringe
            line = ring + (tip - ring) * (0.17 + 0.11 * np.sin(2.6 * np.arange(sides)))[:, None]
            parts.append(loft([line, tip], _SNOW, caps=False))
            tip, colour = line, colour * (0.85, 0.9, 1.15)
        parts.append(loft([ring, tip], colour, caps=False, paint=0.4 if snowy else 1.0))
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


def _cactus(detailed: bool) -> Mesh:
    """A saguaro: a stem, and arms that bend upwards."""
    sides = 6 if detailed else 3
    stem = [(0.055, -0.1), (0.066, 0.5), (0.055, 0.95), (0, 1)]
    parts = [lathe(stem if detailed else stem[::2], _CACTUS, sides, paint=0.6)]
    angle = np.arange(sides) * (2 * np.pi / sides)
    for turn, foot, top in ((0.0, 0.33, 0.72), (2.9, 0.46, 0.84)):
        # Each joint is x, z, the arm's lean there from upright, and its radius.
        joints = [(0, foot, 1.5, 0.04), (0.15, foot + 0.02, 1.1, 0.046)]
        joints += [(0.21, foot + 0.1, 0.2, 0.048), (0.22, top, 0, 0.042), (0.22, top + 0.04, 0, 0)]
        x, z, lean, radius = np.array(joints if detailed else joints[:2] + joints[3:4]).T[..., None]
        out = radius * np.cos(angle)
        rings = np.dstack([x + out * np.cos(lean), radius * np.sin(angle), z - out * np.sin(lean)])
        parts.append(loft(rings, _CACTUS, caps=False, paint=0.6).turned(turn))
    return join(parts)


def _shrub(detailed: bool) -> Mesh:
    """An agave: a rosette of pointed leaves."""
    count = 13 if detailed else 5
    foot = np.array([(-0.07, 0, 0), (0.04, -0.13, 0), (0.04, 0.13, 0)])
    leaf = loft([foot, np.full((3, 3), (0, 0, 1))], _SAGE, caps=False)
    leaves = [leaf.turned(1.15 * n / count, (0, 1, 0)).turned(2.4 * n) for n in range(count)]
    return Mesh.flat(join(leaves).corners, _SAGE, paint=1.0)


def _rings(profile: ArrayLike, sides: int, bays: float, rough: float, seed: int) -> Floats:
    """Rows of radius and height, turned about z, with an uneven outline.

    `bays` varies the radius with the bearing, and `rough` varies each point's alone.
    """
    random = np.random.default_rng(seed)
    radius, z = np.asarray(profile, float).T[..., None]
    angle = (np.arange(sides) + random.uniform(-0.3, 0.3, sides)) * (2 * np.pi / sides)
    outline = 1 + bays * (random.uniform(-0.6, 0.6, sides) + np.sin(2 * angle + seed))
    radius = radius * outline * (1 + rough * random.uniform(-1, 1, (len(z), sides)))
    return np.dstack([radius * np.cos(angle), radius * np.sin(angle), z + 0 * radius])


def _sandstone(profile: ArrayLike, sides: int, seed: int, detailed: bool) -> Mesh:
    """Cliffs in layers of colour, with scree wherever it can lie."""
    mesh = loft(_rings(profile, sides, 0.2, 0.05, seed), _SCREE)
    levels = np.searchsorted(np.asarray(profile)[:, 1], mesh.corners[..., 2].mean(axis=1))
    is_cliff = mesh.normals[:, :1, 2] < 0.6
    return replace(mesh, colours=np.where(is_cliff, _STRATA[levels % len(_STRATA)], _SCREE))


def _boulder(colour: ArrayLike, top: ArrayLike, detailed: bool) -> Mesh:
    rings = _rings([(0.7, -0.4), (0.85, 0.3), (0.55, 0.8), (0, 0.95)], 6, 0.18, 0.2, 4)
    rings[..., 2] += 0.2 * rings[..., 0]
    mesh = join([loft(rings, colour), loft(0.45 * rings + (0.3, 0.85, 0), colour)])
    return replace(mesh, colours=np.where(mesh.normals[:, :1, 2] > 0.55, top, mesh.colours))


def _drift(detailed: bool) -> Mesh:
    rings = _rings([(2.6, -0.5), (1.5, 0.55), (0.7, 0.92), (0, 1)], 7, 0.25, 0.08, 5)
    return loft(rings, _SNOW, caps=False).smoothed()


def _peak(detailed: bool) -> Mesh:
    """Ridges run down from the summit, and snow lies wherever it is not too steep."""
    share = np.linspace(1, 0, 11)
    rings = _rings(
        np.column_stack([1.5 * share, (1 - share) ** 1.35 * 1.25 - 0.25]), 26, 0.15, 0.07, 6
    )
    places = rings[..., :2].reshape(-1, 2)
    ridges = 0.7 - np.abs(smooth_noise(places, 7.0)) + 0.4 * smooth_noise(places, 2.1)
    rings[..., 2] += 0.09 * ridges.reshape(len(share), -1) * np.minimum(4 - 4 * share, 1)[:, None]
    mesh = loft(rings, _SNOW, caps=False)
    is_bare = mesh.normals[:, :1, 2] < 0.63
    return replace(mesh, colours=np.where(is_bare, _GRANITE, _SNOW))


_HOODOO = [(0.42, -0.15), (0.2, 0.15), (0.16, 0.36), (0.19, 0.46), (0.11, 0.62), (0.09, 0.78)]
_HOODOO += [(0.17, 0.84), (0.15, 0.95), (0.06, 1)]
_BUTTE = [(1.3, -0.15), (0.8, 0.14), (0.47, 0.38), (0.44, 0.55), (0.43, 0.62), (0.41, 0.82)]
_BUTTE += [(0.39, 0.9), (0.3, 0.92), (0.28, 1)]
_MESA = [(2.9, -0.3), (2.25, 0.15), (1.85, 0.45), (1.82, 0.62), (1.76, 0.7), (1.74, 0.9), (1.7, 1)]

# Each takes whether it will be seen from close by.
SHAPES: dict[str, Callable[[bool], Mesh]] = {
    "fir": _fir,
    "oak": _oak,
    "cactus": _cactus,
    "shrub": _shrub,
    "boulder": partial(_boulder, _STRATA[0], _STRATA[1]),
    "hoodoo": partial(_sandstone, _HOODOO, 7, 1),
    "butte": partial(_sandstone, _BUTTE, 15, 2),
    "mesa": partial(_sandstone, _MESA, 26, 3),
    "snowy_fir": partial(_fir, snowy=True),
    "snowy_boulder": partial(_boulder, _GRANITE, _SNOW),
    "drift": _drift,
    "peak": _peak,
}
