"""Inputs that once broke a reader, and others of their kind."""

import json
from contextlib import closing

import numpy as np
import pytest
from fuzzing import files, stores

import hairpin as hp

TARGETS = files.TARGETS | stores.TARGETS
HUGE = "0x" + "f" * 4000  # more digits than Python will print
DEEP = ".a" * 1500
POINTS = "points = [[0, 0], [60, 0], [60, 60]]"

TEXTS = [
    ("track", f"format = {HUGE}"),
    ("track", f"format = 1\nwidth = {HUGE}\n{POINTS}"),
    ("track", f"format = 1\nwidth{DEEP} = 1\n{POINTS}"),
    ("track", f"format = 1\nsurfaces = [{{name = {HUGE}}}]\n{POINTS}"),
    ("track", f"format = 1\nsurfaces = [{{name{DEEP} = 1}}]\n{POINTS}"),
    ("settings", f"format = 1\nplayers = {HUGE}"),
    ("cones", f"? {HUGE}\n: [0, 0]"),
    ("cones", f"left: [[0, {HUGE}], [0, 0]]"),
]
CHANGES = [
    ("replay", "cars.0.spec", 0.5),
    ("replay", "cars.0.car", 0.5),
    ("replay", "cars.0.car", 7),
    ("replay", "cars.0.time", "lap"),
    ("replay", "setup.channels.1.scale", 0),
    ("replay", "setup.channels.1.shape", [2**40]),
    ("replay", "setup.channels.1.name", "other"),
    ("replay", "setup.cars.0.wheels", 2**40),
    ("replay", "setup.surfaces", []),
    ("replay", "frames.1.status.1.0", 7),
    ("replay", "frames.1.times.1", 1e308),
    ("replay", "frames.1.orientation.1.0", [0, 0, 0, 0]),
    ("replay", "props.0.pose", [0] * 7),
    ("replay", "props.1.pose.0", float("inf")),
    ("best-laps", "channels.1.name", "other"),
    ("best-laps", "channels.1.scale", 0),
    ("best-laps", "milliseconds", float("inf")),
    ("gltf", "nodes.0.rotation", 1),
]


def changed(seed, place, value):
    whole = node = json.loads(seed)
    *steps, last = (int(step) if step.isdigit() else step for step in place.split("."))
    for step in steps:
        node = node[step]
    node[last] = value
    return json.dumps(whole).encode()


def label(value):
    return ascii(value)[:40]


@pytest.mark.parametrize(("name", "text"), TEXTS, ids=label)
def test_a_text_is_refused(name, text):
    with closing(TARGETS[name]()) as target:
        assert not target.feed(text.encode())


@pytest.mark.parametrize(("name", "place", "value"), CHANGES, ids=label)
def test_a_sound_file_with_one_change_is_refused(name, place, value):
    with closing(TARGETS[name]()) as target:
        assert not target.feed(changed(target.seeds()[0], place, value))


@pytest.mark.parametrize("rows", [0.5, {"lap": {}}, {"0": 7}])
def test_a_sweep_measures_again_what_makes_no_sense(rows):
    with closing(stores.Progress()) as target:
        target.path.write_bytes(target.seal(changed(target.seeds()[0], "rows", rows)))
        assert stores.ProgressFile(target.path, "a").open() == {}


def test_a_drawn_road_may_turn_straight_back():
    line = {"type": "LineString", "coordinates": [*files.DEGREES[:7], files.DEGREES[5]]}
    with closing(files.GeoJson()) as target:
        target.path.write_text(json.dumps(line))
        track = hp.load_track(target.path)
    assert np.isfinite(track.point(np.linspace(0, track.length, 200))).all()
