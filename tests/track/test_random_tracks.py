"""However tangled a track is, there is ground under its road and no barrier on it."""

import numpy as np
import pytest
import shapely
from track.proving import pieces, road_points

import hairpin as hp

CAR_HEIGHT = 2.0  # m
SEEDS = [*range(12, 20), 161, 181, 186]  # the last three are rarer: a deck's tip, and cusps


def tangle(seed):
    """Points anywhere in a square, so that the road crosses itself and turns as tight as it may."""
    random = np.random.default_rng(seed)
    while True:
        count, size = random.integers(4, 9), random.uniform(20, 110)
        places = random.uniform(-size, size, (count, 2)) + random.choice([0, 1e5, 5e6])
        heights = random.uniform(0, random.choice([0, 4, 12, 25]), count)
        try:
            return hp.Track.from_points(
                np.column_stack([places, heights]),
                width=random.uniform(3, 16, count),
                closed=bool(random.integers(2)),
                banking=random.uniform(-0.2, 0.2, count) * random.integers(2),
                reverse=bool(random.integers(2)),
                extension=random.choice([10.0, 60.0]),
                runoff={"width": random.uniform(0, 20)},
                auto_kerbs=bool(random.integers(2)),
                barriers=[{"points": places[::2].tolist()}],
            )
        except hp.InputError:  # it turned straight back
            continue


@pytest.mark.parametrize("seed", SEEDS)
def test_a_tangled_road_has_ground_under_it_and_no_barrier_on_it(seed):
    track = tangle(seed)
    road = road_points(track)
    ground = track.ground.height(road)
    assert np.isfinite(ground).all()

    walls = pieces(track)
    assert np.isfinite(walls).all()
    heights = np.concatenate([[wall.height] * (len(wall.points) - 1) for wall in track.barriers])
    lines, spots = shapely.linestrings(walls[..., :2]), shapely.points(road[:, :2])
    wall, spot = shapely.STRtree(spots).query(lines, "dwithin", 0.3)
    share = shapely.line_locate_point(lines[wall], spots[spot], normalized=True)
    foot = walls[wall, 0, 2] * (1 - share) + walls[wall, 1, 2] * share - ground[spot]
    assert ((foot > CAR_HEIGHT) | (foot + heights[wall] < 0)).all()
