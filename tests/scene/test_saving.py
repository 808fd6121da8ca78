"""`save_scene`, which needs no build."""

import math

import numpy as np
import pytest

import hairpin as hp
from hairpin.api.scene.tables import event_values
from hairpin.core.events import KINDS
from hairpin.core.scene.queries import _wrapped
from hairpin.core.scene.records import EVENT_VALUES


def new_race():
    race = hp.Race(hp.World(hp.load_track("oval")), laps=1, countdown=0)
    for _ in range(2):
        race.add_car(hp.load_car(), driver=hp.Driver())
    return race


def test_saving_changes_nothing_and_gives_the_same_bytes_each_time(tmp_path):
    saved, untouched = new_race(), new_race()
    saved.save_scene(tmp_path / "one.scene")
    new_race().save_scene(tmp_path / "two.scene")
    assert (tmp_path / "one.scene").read_bytes() == (tmp_path / "two.scene").read_bytes()

    assert saved.run(2.0) == untouched.run(2.0)
    saved.save_scene(tmp_path / "one.scene", kinds=[hp.load_car("truck")])
    assert saved.run(2.0) == untouched.run(2.0)
    assert saved.world.state_hash() == untouched.world.state_hash()


def test_spare_room_is_not_stored(tmp_path):
    world = hp.World(hp.Ground.flat())
    world.add_car(hp.load_car())
    world.save_scene(tmp_path / "small", max_cars=1, max_triggers=1)
    world.save_scene(tmp_path / "large", max_cars=5000)
    assert (tmp_path / "large").stat().st_size < 1.1 * (tmp_path / "small").stat().st_size


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda race: race.add_car(hp.load_car(), name="Ada", driver=lambda _: {}), "'Ada'"),
        (lambda race: race.on_step(lambda race, events: None), "race has a hook"),
        (lambda race: race.world.on_step(lambda world, dt: None), "world has a hook"),
        (lambda race: race.world.add_trigger((0, 0, 0), radius=1, on_exit=print), "trigger 0"),
    ],
)
def test_what_needs_python_is_refused(tmp_path, change, reason):
    change(race := new_race())
    with pytest.raises(hp.InputError, match=f"{reason}.*without Python"):
        race.save_scene(tmp_path / "race.scene")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "options",
    [
        {"max_cars": 1},
        {"max_cars": 10**9},
        {"max_triggers": math.nan},
        {"kinds": ["truck"]},
        {"kinds": hp.load_car()},
        {"axes": {"mine": "x, z, -y"}},
    ],
)
def test_bad_options_are_refused_by_name(tmp_path, options):
    with pytest.raises(hp.InputError, match=next(iter(options))):
        new_race().save_scene(tmp_path / "race.scene", **options)


def test_a_race_with_no_cars_is_refused(tmp_path):
    with pytest.raises(hp.InputError, match="no cars"):
        hp.Race(hp.World(hp.load_track("oval"))).save_scene(tmp_path / "race.scene")


def test_every_kind_of_event_fits_the_struct():
    assert max(len(event_values(kind)) for kind in KINDS) <= EVENT_VALUES


def test_a_triggers_heading_is_wrapped_as_in_python():
    angles = [*(np.random.default_rng(0).random(500) * 200 - 100), *np.arange(-9, 10) * math.pi]
    assert [_wrapped(angle) for angle in angles] == [math.remainder(a, math.tau) for a in angles]
