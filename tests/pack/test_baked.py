"""A program that is shipped with its levels baked does without the libraries that bake them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from levels.building import export, field, ribbon, ring

import hairpin as hp
from hairpin.content import caches
from hairpin.content.bake.cache import track_key
from hairpin.content.themes import Look
from hairpin.pack.bake import bake
from hairpin.util.files import array_cache

# It refuses those libraries, and hides the user's caches, but for that of compiled code.
PRELUDE = """
import json, pathlib, sys, tempfile

class Absent:
    def find_spec(self, name, *_):
        if name in ("scipy", "shapely", "trimesh", "pyarrow", "plotly", "chardet"):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)

sys.meta_path.insert(0, Absent())
import hairpin as hp
from hairpin.util.files import array_cache
empty = tempfile.TemporaryDirectory()
array_cache.cache_folder = lambda: pathlib.Path(empty.name)
"""
RACE = """
def race_on(name):
    level = hp.load_track(name)
    race = hp.Race(hp.World(level), laps=1, countdown=0)
    cars = [race.add_car(hp.load_car(one), driver=hp.Driver()) for one in ("kart", "roadster")]
    with hp.record_replay(race, "race.replay"):
        race.run(2.0)
        race.rescue(cars[0])
        race.run(2.0)
    drawn = [landscape_of(one) for one in (level, hp.load_replay("race.replay").track)]
    sums = [float(one.ground.mesh.corners.sum() + one.plants[0].positions.sum()) for one in drawn]
    return [race.world.state_hash(), list(level.warnings), sums]

from hairpin.content.scenery.landscape import landscape_of
"""
GAME = """
import hairpin as hp

async def main(app):
    race = hp.Race(hp.World(await app.load(hp.load_track, "eight.toml")), laps=1)
    me = race.add_car(hp.load_car("kart"))
    race.add_car(hp.load_car("kart"), driver=hp.Driver())
    await app.race(race, players=[me])
"""
NOTCHED_FIELD = [(-60, -60), (60, -60), (60, 60), (0, 55), (-60, 60)]
LEVELS = "oval", "eight.toml", "ring.glb", "notched.obj"


def write_obj(path):
    """A road on a field that is one concave face."""
    road = ribbon("road", ring(40.0), 10.0).primitive
    corners = [(x, y, -0.02) for x, y in NOTCHED_FIELD]
    lines = [f"v {x} {z} {-y}" for x, y, z in [*corners, *road.positions.tolist()]]
    lines += ["usemtl grass", "f 3 4 5 1 2", "usemtl road"]
    lines += [f"f {a} {b} {c}" for a, b, c in (road.triangles + 6).tolist()]
    path.write_text("\n".join(lines), "utf-8")


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """It is baked in one folder and run in another, so no key may hold a path."""
    made = tmp_path_factory.mktemp("made")
    bow = [(0, 0), (50, 35), (90, 0), (50, -35), (0, 0.1), (-50, 35), (-90, 0), (-50, -35)]
    hp.Track.from_points(bow, width=8, name="Åtta").save(made / "eight.toml")
    export(made / "ring.glb", ribbon("road", ring(40.0), 10.0), field(half=60.0))
    write_obj(made / "notched.obj")
    (made / "game.py").write_text(GAME, "utf-8")
    levels = [hp.load_track("oval"), made / "eight.toml", made / "ring.glb"]
    levels.append(hp.load_track(made / "notched.obj"))
    bake(made / "baked", levels, [Look(), Look(hoardings=False)])
    return Path(shutil.move(made, tmp_path_factory.mktemp("moved")))


def run(game, program):
    environment = os.environ | {"HAIRPIN_BAKED": str(game / "baked"), "HAIRPIN_DATA": str(game)}
    command = sys.executable, "-c", PRELUDE + program
    done = subprocess.run(command, cwd=game, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def command(*words):
    return f"from hairpin.cli.main import main; main({list(words)!r})"


def test_a_race_and_its_scenery_are_the_same_without_the_libraries(game, monkeypatch):
    """No line was baked, so the drivers solve theirs."""
    found = json.loads(run(game, f"{RACE}\nprint(json.dumps([race_on(one) for one in {LEVELS}]))"))
    monkeypatch.chdir(game)
    exec(RACE, names := {"hp": hp})
    assert found == [names["race_on"](one) for one in LEVELS]
    assert {path.name for path in (game / "baked").iterdir()} >= {"polygons", "routes", "scenery"}


def test_a_bot_plays_a_game_without_them(game):
    played = json.loads(run(game, command("run", "game.py", "--bot", "--json")))
    assert len(played["races"]) == 1


@pytest.mark.slow
@pytest.mark.usefixtures("window")
def test_the_window_draws_a_game_without_them(game):
    options = "--seconds", "1", "--size", "640x360", "--screenshot", "game.png"
    run(game, command("play", "--script", "game.py", *options))
    assert (game / "game.png").stat().st_size > 30_000


def test_what_was_not_baked_is_named(game):
    program = """
from hairpin.content.scenery.landscape import landscape_of
from hairpin.content.themes import Look
oval = hp.load_track("oval")
wider = oval.change({"runoff.width": 3})
for ask in lambda: wider.ground, lambda: landscape_of(oval, Look("snow")):
    try:
        ask()
    except hp.InputError as error:
        print(error)
"""
    track, scenery = run(game, program).splitlines()
    assert track.startswith("the track 'oval' was not baked")
    assert scenery.startswith("the snow scenery of 'oval', with hoardings, was not baked")


@pytest.mark.parametrize(
    ("has_sources", "folder", "is_found"),
    [(False, "baked", True), (False, "nowhere", False), (True, "baked", False)],
    ids=["bytecode alone", "no manifest", "other sources"],
)
def test_a_shipped_track_is_used_only_by_the_code_that_baked_it(
    game, has_sources, folder, is_found, tmp_path, monkeypatch
):
    (tmp_path / "edited.py").write_text("APRON = 3", "utf-8")
    monkeypatch.setattr(array_cache, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(caches, "has_sources", lambda: has_sources)
    monkeypatch.setattr(caches, "SHIPPED", game / folder)
    monkeypatch.setattr(caches, "PACKAGE", tmp_path)
    tracks = caches._cache("tracks", 1, ".")
    monkeypatch.setattr("hairpin.content.bake.cache.TRACKS", tracks)
    assert (tracks.fetch(track_key(hp.load_track("oval").route)) is not None) == is_found


def test_a_damaged_shipped_file_gives_way_to_the_users_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(array_cache, "cache_folder", lambda: tmp_path / "user")
    cache = array_cache.ArrayCache("sums", "source", 10_000, tmp_path, collected=tmp_path)
    cache.keep(key := cache.key(1, 2), {"sum": 3})
    cache.collected, shipped = None, tmp_path / "sums" / key
    shipped.write_bytes(shipped.read_bytes()[:-1])
    assert cache.fetch(key) == {"sum": 3}
    cache.path(key).unlink()
    assert cache.fetch(key) is None
