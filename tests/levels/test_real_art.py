"""Six drivers race on other people's art, and the replay needs none of its files."""

import shutil

import numpy as np
import pytest
from levels.building import start_race, tile_circuit

import hairpin as hp

MOVES = "EEEEEENNNWWSWWNNWWSSSS"
# Picked by eye from above: up the main street, round a house, and back by the raised track.
TOWN = [(-20, -14), (30, -14), (28, 5), (40, 8), (40, 20), (29, 28), (32, 52), (22, 70), (0, 75)]
TOWN += [(-30, 69), (-55, 64), (-60, 74), (-45, 83), (-33, 75), (-40, 58), (-80, 53), (-110, 38)]
TOWN += [(-120, 22), (-110, 12), (-70, 8), (-44, 8), (-43, -10)]


def textures(level):
    return {part.material.texture.data for part in level.model.parts if part.material.texture}


def race_and_replay(level, car, folder, files):
    race = start_race(level, car)
    with hp.record_replay(race, folder / "race.replay"):
        race.run()
    assert [(row.status, row.rescues) for row in race.results()] == [("finished", 0)] * 6

    shutil.rmtree(files)
    replay = hp.load_replay(folder / "race.replay")
    assert [row.total_s for row in replay.results()] == [row.total_s for row in race.results()]
    assert replay.track == level
    assert textures(replay.track) == textures(level) != set()
    assert replay.track.model.bounds == pytest.approx(level.model.bounds, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("car", ["kart", "roadster"])
@pytest.mark.parametrize("route", ["traced", "middles", "corners backwards"])
def test_six_drivers_finish_on_tiles(shared, tmp_path, route, car):
    (files := tmp_path / "art").mkdir()
    middles = tile_circuit(shared / "data/art/kenney", files / "tiles.glb", MOVES)
    corners = middles[[n for n, move in enumerate(MOVES) if move != MOVES[n - 1]]]
    rows = {"traced": None, "middles": middles, "corners backwards": corners[::-1]}[route]
    level = hp.load_level(files / "tiles.glb", route=rows)
    # A straight is 10 m long, and a corner is a quarter circle of radius 5 m.
    assert level.length == pytest.approx(10 * len(MOVES) - 8 * (10 - 2.5 * np.pi), rel=0.04)
    if rows is None:
        assert level.point(0.0) == pytest.approx((*middles[3], 0), abs=0.5)  # the finish's tile
    race_and_replay(level, car, tmp_path, files)


@pytest.mark.slow
@pytest.mark.parametrize("car", ["kart", "roadster"])
def test_six_drivers_finish_in_the_town(shared, tmp_path, car):
    files = shutil.copytree(shared / "data/art/truck_town", tmp_path / "town")
    for path in files, *files.rglob("*"):
        path.chmod(0o700)  # the originals may be read-only
    race_and_replay(hp.load_level(files / "town_model.gltf", route=TOWN), car, tmp_path, files)


@pytest.mark.slow
@pytest.mark.parametrize("car", ["hatchback", "roadster"])
def test_six_drivers_take_the_towns_ramps_the_other_way(shared, car):
    level = hp.load_level(shared / "data/art/truck_town/town_model.gltf", route=TOWN[::-1])
    race = start_race(level, car)
    race.run()
    assert [(row.status, row.rescues) for row in race.results()] == [("finished", 0)] * 6
