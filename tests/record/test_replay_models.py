"""Cars' models and a game's models, held in a replay."""

import shutil

import numpy as np
import pytest
from playground import RING
from playing import FLAT_OUT, Player, write_game
from toy_models import block, part, save_object

import hairpin as hp
from hairpin.content.cars.car_model import load_car_model
from hairpin.content.formats.model.stored import read_stored
from hairpin.content.model import StoredModel
from hairpin.game.racing.replay_models import replayed_models
from hairpin.record.replay import models


def van(folder, height):
    """Its model is 4 long."""
    folder.mkdir(parents=True)
    path = save_object(folder / "van.glb", [part("body", block((4, 2, height)))])
    return hp.load_car("kart").change({"appearance.model": path})


def record(path, *specs):
    race = hp.Race(hp.World(RING), countdown=0)
    for spec in specs:
        race.add_car(spec)
    with hp.record_replay(race, path):
        start = race.snapshot()
        race.run(1.5)
        race.restore(start)
        race.run(0.5)
    return hp.load_replay(path)


def test_each_model_is_held_once_under_a_name_of_its_own_and_with_no_folder(tmp_path):
    low, high = van(tmp_path / "private/a", 1), van(tmp_path / "private/b", 2)
    record(tmp_path / "race.replay", low, high, low.change({"appearance.colour": "#000000"}))
    shutil.rmtree(tmp_path / "private")
    replay = hp.load_replay(tmp_path / "race.replay")
    files = [replay.models.files[spec.appearance.model] for spec in replay.specs]
    heights = [4 * np.ptp(load_car_model(file).body.bounds[:, 2]) for file in files]
    assert heights == pytest.approx([1, 2, 1])
    assert len(replay.models.files) == 2
    assert b"private" not in (tmp_path / "race.replay").read_bytes()


def test_a_model_that_is_missing_or_too_large_is_left_out_and_named(tmp_path, caplog, monkeypatch):
    gone, large = van(tmp_path / "a", 1), van(tmp_path / "b", 2)
    shutil.rmtree(tmp_path / "a")
    monkeypatch.setattr(models, "MAX_BYTES", 100)
    assert record(tmp_path / "race.replay", gone, large).models.files == {}
    assert ["van" in message for message in caplog.messages] == [True, True]
    assert "at most" in caplog.messages[1]


def test_a_name_from_a_replay_is_never_opened(tmp_path, monkeypatch):
    replay = record(tmp_path / "first.replay", van(tmp_path / "a", 1))
    monkeypatch.chdir(tmp_path / "a")
    assert record(tmp_path / "second.replay", replay.specs[0]).models.files == {}


def test_a_damaged_model_is_named():
    with pytest.raises(hp.InputError, match=r"van\.glb: it is damaged"):
        read_stored(StoredModel("van.glb", b"not zlib"))


def test_a_snapshots_bytes_leave_a_car_its_model(tmp_path):
    world = hp.World(hp.Ground.flat())
    car = world.add_car(spec := van(tmp_path / "a", 1))
    world.restore(bytes(world.snapshot()))
    assert car.spec == spec


def test_a_games_replay_shows_the_models_that_the_game_did(tmp_path):
    van(tmp_path / "game", 1)
    body = """
        race, me = sprint(0)
        world, point = race.world, race.track.point
        coin = world.add_trigger(point(30), radius=8, on_enter=lambda car, it: world.remove(it))
        pad = world.add_trigger(point(60), radius=8, velocity=(0, 0, 0.1))
        app.add_model("van.glb", at=coin, colour="yellow")
        app.add_model("van.glb", at=pad, heading=1)
        app.add_model("van.glb", at=world.add_cone(point(20, 6)))
        app.add_model("van.glb", at=me, offset=(1, 0, 2), scale=0.5)
        sign = app.add_model("van.glb", at=(1, 2, 3), offset=(0, 0, 1))

        def change(car, pad):
            pad.enabled, sign.scale = False, 2

        pad.on_enter = change
        await app.race(race, me, replay=True)
    """
    player = Player.of(write_game(tmp_path / "game", body), pages={"replay"})
    shown = {}
    for _ in range(3):
        display = player.wait(4, driving=(FLAT_OUT,))
        shown[player.race.time] = display.models
    player.until(lambda display: display.dialog, driving=(FLAT_OUT,))
    replay = player.click("Watch replay").page.given["replay"]
    player.runner.close()

    assert [len(items) for items in shown.values()][::2] == [5, 3]
    for time, items in shown.items():
        for live, stored in zip(items, replayed_models(replay, time), strict=True):
            assert (stored.scale, stored.colour) == (live.scale, live.colour)
            assert bool(stored.replaces) == bool(live.replaces)
            # The window draws a car up to a step behind, which is 0.25 m at 30 m/s.
            assert stored.position == pytest.approx(live.position, abs=0.25)
            assert stored.orientation == pytest.approx(live.orientation, abs=0.01)
