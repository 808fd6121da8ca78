"""Checks that any track, however it was made, can be driven."""

import numpy as np
import shapely
from scipy.spatial import KDTree

import hairpin as hp


def road_points(track):
    """Points all over the road and, on a stage, the road beyond its ends."""
    line = track.centre_line
    distance = np.arange(line.first, line.first + (len(line.samples) - 1) * line.spacing, 0.7)
    left, right = track.widths(distance)
    offset = left[:, None] - (left + right)[:, None] * np.linspace(0, 1, 5)
    return track.point(distance[:, None], offset).reshape(-1, 3)


def pieces(track):
    """Every straight piece of barrier, as pairs of ends."""
    return np.concatenate([np.stack([b.points[:-1], b.points[1:]], 1) for b in track.barriers])


def in_the_way(track, points):
    """Whether any barrier stands at any of these points of the road."""
    walls, spots = pieces(track), shapely.STRtree(shapely.points(points[:, :2]))
    wall, spot = spots.query(shapely.linestrings(walls[..., :2]), "dwithin", 0.3)
    return (abs(walls[wall, :, 2].mean(axis=1) - points[spot, 2]) < 4).any()


def check_whole(track):
    """There is ground under the road, no barrier on it, and no way to the mesh's edge."""
    road = road_points(track)
    assert np.isfinite(track.ground.height(road)).all()
    assert not in_the_way(track, road)

    vertices, triangles = track.ground.vertices, track.ground.triangles
    sides = np.sort(np.stack([triangles, np.roll(triangles, 1, axis=1)], -1).reshape(-1, 2))
    sides, uses = np.unique(sides, axis=0, return_counts=True)
    rim = vertices[sides[uses == 1]].mean(axis=1)
    # A side with ground beyond it is a hairline join, not an edge.
    around = rim[:, None] + 0.01 * np.array([(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)])
    rim = rim[~(abs(track.ground.height(around) - around[..., 2]) < 1).all(axis=1)]
    same_deck = np.array([1, 1, 10])
    paths = np.stack([rim, road[KDTree(road * same_deck).query(rim * same_deck)[1]]], axis=1)
    walls = shapely.STRtree(shapely.linestrings(pieces(track)[..., :2]))
    blocked = walls.query(shapely.linestrings(paths[..., :2]), "intersects")[0]
    assert len(rim) > 0
    assert len(np.unique(blocked)) == len(rim)


def worst_seam(track):
    """The largest step, in metres, that a wheel meets on the road, beyond the road's own shape.

    Wheels roll along five lines, and a step is a change between places 0.25 m apart in how far
    the baked ground lies from the smooth road.
    """
    distance = np.arange(0, track.length, 0.25)
    left, right = track.widths(distance)
    offset = left[:, None] - (left + right)[:, None] * np.linspace(0.1, 0.9, 5)
    road = track.point(distance[:, None], offset)
    return abs(np.diff(track.ground.height(road) - road[..., 2], axis=0)).max()


def drive_a_lap(track, car="roadster"):
    """A computer driver's result over one lap, or one run."""
    race = hp.Race(hp.World(track), laps=1)
    race.add_car(hp.load_car(car), driver=hp.Driver())
    race.run()
    return race.results()[0]


def check_drivable(track, car="roadster"):
    """The track bakes whole and smooth, and a computer driver gets round it cleanly."""
    check_whole(track)
    # A tyre's tread is deeper than this, and the tyre itself squashes by 20 mm.
    assert worst_seam(track) < 0.005
    result = drive_a_lap(track, car)
    assert (result.status, result.rescues, result.contacts) == ("finished", 0, 0)
    assert result.off_track_s < 0.01 * result.total_s
