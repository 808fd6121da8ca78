"""One ring, as other people's programs save it."""

import json

import numpy as np
import pytest
from track.layouts import ring

import hairpin as hp

RADIUS = 60
METRES = ring(RADIUS, 48).tolist()
DEGREES = [(y / 110_574 - 0.5, 10 + x / 111_315) for x, y in METRES]  # half a degree south


def rows(form, points):
    return "".join(form.format(*point, south=-point[0]) + "\n" for point in points)


def cones(order):
    blue, yellow = (ring(RADIUS + aside, 72)[order] for aside in (-2, 2))
    return f"tag,x,y\nbig_orange,0,0\n{rows('blue,{},{}', blue)}{rows('yellow,{},{}', yellow)}"


FILES = {
    "ros.csv": "%time,field.pose.position.x,field.pose.position.y\n" + rows("1,{},{}", METRES),
    "logger.csv": "altitude,latitude,longitude\nm,deg,deg\n100: gps,100: gps,100: gps\n"
    + rows("5,{},{}", DEGREES),
    "compass.txt": rows("{south:.7f} S, {1:.7f} E", DEGREES),
    "y-up.csv": "x,y,z\n" + rows("{},3,{}", [(x, -y) for x, y in METRES]),
    "pairs.json": json.dumps(METRES),
    "objects.json": json.dumps([{"lng": lng, "lat": lat} for lat, lng in DEGREES]),
    "cones.csv": cones(np.arange(72)),
    "shuffled-cones.csv": cones(np.random.default_rng(0).permutation(72)),
}


@pytest.mark.parametrize("name", FILES)
def test_it_is_the_same_anticlockwise_ring(tmp_path, name):
    (tmp_path / name).write_text(FILES[name])
    track = hp.load_track(tmp_path / name)
    assert (track.closed, track.climb) == (True, pytest.approx(0, abs=1e-6))
    assert track.length == pytest.approx(2 * np.pi * RADIUS, rel=0.005)
    assert track.curvature(100) == pytest.approx(1 / RADIUS, rel=0.1)
