"""Every real track that comes as a table is imported, baked and lapped."""

import numpy as np
import pytest
from track.layouts import TUM
from track.proving import check_drivable

import hairpin as hp

OVAL, MOUNTAIN = "3d/LVMS_2d_centerline_banking", "3d/mount_panorama_bounds_3d"
MODELS = ["f1tenth/Monza_centerline", "f1tenth/Silverstone_centerline"]


def numbers(path):
    return np.loadtxt(path, delimiter=",", skiprows=1)


@pytest.mark.parametrize("name", [*(f"tum/{name}" for name in TUM), *MODELS, OVAL, MOUNTAIN])
def test_a_real_track_has_its_files_length_and_is_lapped(shared, name):
    path, scale = shared / f"data/tracks/{name}.csv", 10 if name in MODELS else 1
    track, rows = hp.load_track(path, scale=scale), numbers(path)
    centre = (rows[:, :2] + rows[:, 3:5]) / 2 if name == MOUNTAIN else rows[:, :2]
    length = scale * np.linalg.norm(centre - np.roll(centre, 1, axis=0), axis=1).sum()
    assert track.length == pytest.approx(length, rel=0.005)
    assert (track.closed, track.warnings) == (True, ())
    check_drivable(track)


def test_the_oval_leans_into_its_turns(shared):
    path = shared / f"data/tracks/{OVAL}.csv"
    track, rows = hp.load_track(path), numbers(path)
    (left, right), place = track.edges(), track.locate(rows[:, :2])
    assert (right[:, 2] > left[:, 2] + 1).all()  # it runs anticlockwise, so right is outside
    # Only one point in eight is kept, and the others lie on the road all the same.
    assert abs(place.offset).max() < 0.02
    assert track.banking(place.distance) == pytest.approx(rows[:, 4], abs=1e-3)
    assert track.widths(place.distance)[1] == pytest.approx(rows[:, 2], abs=0.05)


def test_the_mountains_edges_are_where_they_were_surveyed(shared):
    path = shared / f"data/tracks/{MOUNTAIN}.csv"
    track, rows = hp.load_track(path), numbers(path)
    assert track.climb == pytest.approx(175, abs=1)
    for edge, side, sign in ((rows[:, 3:], 0, 1), (rows[:, :3], 1, -1)):
        place = track.locate(edge)
        across = abs(place.offset - sign * track.widths(place.distance)[side])
        height = abs(track.point(place.distance, place.offset)[:, 2] - edge[:, 2])
        # The widths blur an edge's few sharp notches. Elsewhere it is well within a tyre's width.
        assert np.percentile(across, 99) < 0.1
        assert height.max() < 0.1


def test_a_race_line_is_not_taken_for_a_track(shared):
    path = shared / "data/tracks/f1tenth/Monza_raceline.csv"
    with pytest.raises(hp.InputError, match="race line, not a track"):
        hp.load_track(path)
    track = hp.load_track(path, scale=10, width=10)
    assert track.length == pytest.approx(10 * np.loadtxt(path, delimiter=";")[-1, 0], rel=0.005)
    assert "race line" in track.warnings[0]
    assert "race line" in hp.load_track(shared / "data/tracks/tum/racelines/IMS.csv").warnings[0]
