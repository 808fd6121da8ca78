"""Tuning a car as it drives: saving it, and reloading its file."""

from functools import cache
from itertools import count

import pytest

import hairpin as hp
from hairpin.game.live_reload import LiveReload
from hairpin.game.tuning import CarTuning

MINE = """# My own car
format = 1

[body]
mass = 1000  # with me in it

[tyres]
lateral = { friction = 1.1 }  # sticky

[[axles]]
position = 1.2
steer = 1

[[axles]]  # the back
position = -1.2
[axles.suspension]
stiffness = 30000  # firm
"""
CLOCK = count(1)


@cache
def oval():
    return hp.load_track("oval")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "mine.toml").write_text(MINE)
    return tmp_path / "mine.toml"


def garage_of(source, changes=None):
    spec = hp.load_car(source).change(changes or {})
    return CarTuning(hp.World(hp.Ground.flat()).add_car(spec), source)


def edit(tuning, text):
    tuning.path.write_text(text)
    return tuning.poll(next(CLOCK)) or tuning.poll(next(CLOCK))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_save_changes_only_the_values(path, ending):
    path.write_text(MINE, newline=ending)
    tuning = garage_of(path, {"assists.abs": True})  # the game's own doing
    tuning.change({"body.mass": 1250, "axles.1.suspension.stiffness": 4e4, "hz": 240})
    assert tuning.save() == path
    expected = MINE.replace("1000", "1250").replace("30000", "40000").replace("\n", ending)
    assert path.read_bytes().decode() == expected
    assert not tuning.unsaved
    assert not edit(tuning, path.read_text())  # its own save is no news


@pytest.mark.parametrize("text", [MINE, "format = 1", "format = 1\nbody.mass = 900\n"])
@pytest.mark.parametrize(
    "changes",
    [
        {"tyres.forward.friction": 1.2, "tyres.lateral.shape": 1.2},
        {"tyres.lateral": [[0.1, 1], [0.5, 0.8]], "name": 'a "b" é'},
        {"axles.0.suspension.length": 0.4, "axles.1.differential.kind": "locked"},
        {"gearbox.ratios": [3, 2], "gearbox.efficiency": [0.9, [[0, 0.8], [5000, 0.9]]]},
        {"body.yaw_inertia": 1500, "clutch.automatic": False, "drivetrain.centre.preload": 5},
        {"appearance.model": "models/car.glb"},
    ],
)
def test_what_is_saved_loads_again_and_so_does_its_undoing(path, text, changes):
    path.write_text(text)
    tuning = garage_of(path)
    first = tuning.car.spec
    tuning.change(changes)
    tuning.save()
    assert hp.load_car(path) == first.change(changes)
    tuning.change(dict(first))
    tuning.save()
    assert hp.load_car(path) == first
    assert path.read_text().count("# ") == text.count("# ")


def test_a_preset_is_saved_to_a_new_file_which_is_then_the_cars_own():
    one, two = garage_of("kart"), garage_of("kart")
    one.change({"body.mass": 180})
    assert [one.save().name, two.save().name] == ["my-kart.toml", "my-kart-2.toml"]
    one.change({"body.mass": 190})
    assert one.save().name == "my-kart.toml"
    assert hp.load_car(one.path) == hp.load_car("kart").change({"body.mass": 190})


def test_a_file_that_changed_on_disk_is_not_written_over(path):
    tuning = garage_of(path)
    tuning.change({"aero.drag_area": 1})
    path.write_text(theirs := MINE.replace("1000", "1111"))
    with pytest.raises(hp.InputError, match="changed on disk"):
        tuning.save()
    assert path.read_text() == theirs

    assert edit(tuning, theirs)
    assert tuning.unsaved == {"aero.drag_area": 1}
    saved = hp.load_car(tuning.save())
    assert (saved.body.mass, saved.aero.drag_area, tuning.car.spec) == (1111, 1, saved)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("1000", "= 1000", 5, "not valid TOML"),
        ("1000", "-5", 5, "body.mass must be"),
        ("mass", "mas", 5, "did you mean 'mass'"),
        ("1.1", "11", 8, "friction"),
        ("30000", "1", 17, "axles.1.suspension.stiffness"),
        ("-1.2", "0.5", 15, "centre of mass"),
        ("# firm\n", "# firm\n[[axles]]\nposition = -2\n", 18, "number of axles"),
    ],
)
def test_a_fault_has_its_line_and_the_car_stays_as_it_was(path, old, new, line, words):
    tuning = garage_of(path)
    spec = tuning.car.spec
    assert not edit(tuning, MINE.replace(old, new))
    assert (tuning.fault.line, tuning.car.spec) == (line, spec)
    assert words in tuning.fault.message
    with pytest.raises(hp.InputError, match="changed on disk"):
        tuning.save()
    assert edit(tuning, MINE)
    assert tuning.fault is None


def test_tuning_is_carried_to_the_next_race_in_the_same_car_only():
    live = LiveReload()

    def start(name):
        race = hp.Race(hp.World(oval()))
        car = race.add_car(hp.load_car(name))
        live.attach(race, car, name)
        return car.spec.body.mass, race.world.hz

    start("kart")
    live.tuning.change({"body.mass": 200, "hz": 60})
    assert start("kart") == (200, 60)
    assert live.tuning.unsaved == {"body.mass": 200}
    assert start("rally") == (hp.load_car("rally").body.mass, 120)
