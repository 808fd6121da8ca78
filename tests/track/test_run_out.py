"""The road beyond a stage's ends, where it would run into the stage."""

import numpy as np
import pytest
from track.proving import road_points

import hairpin as hp


def hook(room, climb, reverse):
    """A stage that curls round, and ends pointing at its own first straight, `room` metres off."""
    straight = [(x, 0) for x in range(-200, 201, 50)]
    curl = [(260, 40), (270, 130), (200, 220), (90, 230), (15, 190), (0, room + 20), (0, room)]
    places = np.array(straight + curl, float)
    heights = np.r_[np.zeros(len(straight)), np.full(len(curl), climb)]
    return hp.Track.from_points(np.c_[places, heights], closed=False, reverse=reverse)


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(("room", "turns"), [(100, True), (55, False)])
def test_a_run_out_bends_away_from_the_stage_or_stops_short(room, turns, reverse):
    track = hook(room, 1.5, reverse)
    road = road_points(track)
    # A chord of the mesh may miss the road by a few millimetres; blended roads miss by 0.7 m.
    assert track.ground.height(road) == pytest.approx(road[:, 2], abs=0.01)
    assert track.warnings == ()
    assert (track.curvature(-20 if reverse else track.length + 20) != 0) == turns


def test_on_level_ground_a_run_out_stays_straight():
    track = hook(100, 0.0, reverse=False)
    assert track.heading(track.length + 110) == pytest.approx(track.heading(track.length))
