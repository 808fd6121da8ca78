"""Chains of steps, with Shapely as the reference."""

import numpy as np
import pytest
import shapely

from hairpin.content.tracing.polyline import simplified
from hairpin.content.track import intersections


def walk(seed, kind):
    moves = np.random.default_rng(seed).normal(size=(300, 2))
    # On a lattice steps touch, overlap and vanish. In tenths they miss doing so by a rounding.
    steps = {"free": moves, "lattice": moves.round(), "tenths": moves.round() / 10}[kind]
    return steps.cumsum(axis=0)


@pytest.mark.parametrize("kind", ["free", "lattice", "tenths"])
@pytest.mark.parametrize("seed", range(3))
def test_steps_meet_where_shapely_says(seed, kind, monkeypatch):
    monkeypatch.setattr(intersections, "_BATCH", 500)
    points = walk(seed, kind)
    points = points[np.r_[True, np.diff(points, axis=0).any(axis=1)]]
    found = [
        pair
        for near in intersections.near_steps(points)
        for pair in near[:, intersections.steps_meet(points, near)].T.tolist()
    ]
    steps = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1))
    expected = np.argwhere(np.triu(shapely.intersects(steps[:, None], steps), 1))
    assert sorted(found) == expected.tolist()


@pytest.mark.parametrize("closed", [False, True])
def test_a_chain_is_simplified_as_shapely_does_it(closed):
    points = walk(0, "free")
    points = np.vstack([points, points[:1]]) if closed else points
    expected = shapely.LineString(points).simplify(0.8, preserve_topology=False)
    assert simplified(points, 0.8).tolist() == shapely.get_coordinates(expected).tolist()
