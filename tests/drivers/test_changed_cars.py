"""Changing a computer driver's car in a race: what is worked out again, and what is not."""

import pytest
from circuits import stadium

import hairpin as hp
from hairpin.api.drivers import lines, paths
from hairpin.content.cars.loading import preset_names

ROADSTER = hp.load_car("roadster")
SLOW_WORK = (
    (lines, "cached_line"),
    (lines, "middle_line"),
    (paths, "make_side_geometries"),
    (paths, "make_geometry"),
)


def racing(spec=ROADSTER, count=3, hz=60):
    race = hp.Race(hp.World(stadium(straight=60), hz=hz), laps=2, countdown=0)
    for _ in range(count):
        race.add_car(spec, driver=hp.Driver())
    race.run(2)
    return race


@pytest.fixture
def count_calls(monkeypatch):
    """Returns a list that gains a function's name each time that it is called from then on."""

    def watch(*functions):
        calls = []
        for module, name in functions:
            real = getattr(module, name)
            monkeypatch.setattr(
                module, name, lambda *a, name=name, real=real: calls.append(name) or real(*a)
            )
        return calls

    return watch


@pytest.mark.parametrize(
    "change",
    [{"appearance.colour": "#ff0000"}, {"name": "other"}, {"steering.rate_deg_per_s": 333}],
    ids=str,
)
def test_a_change_that_leaves_its_limits_alone_plans_nothing(count_calls, change):
    race = racing()
    calls = count_calls(*SLOW_WORK, (paths, "write_plan"))
    race.cars[1].change(change)
    race.step()
    assert calls == []


@pytest.mark.parametrize("hz", [30, 120])
def test_a_new_colour_does_not_alter_the_race(hz):
    plain, painted = racing(hz=hz), racing(hz=hz)
    painted.cars[1].change({"appearance.colour": "#ff0000"})
    plain.run()
    painted.run()
    assert [row.total_s for row in painted.results()] == [row.total_s for row in plain.results()]


@pytest.mark.parametrize("preset", preset_names())
def test_tuning_plans_only_speeds_and_once_for_cars_that_are_alike(count_calls, preset):
    spec = hp.load_car(preset)
    race = racing(spec)
    calls = count_calls(*SLOW_WORK, (paths, "write_plan"))
    for car in race.cars:  # wide enough to outgrow its line
        car.change({"tyres.lateral_grip": 0.7, "body.width": 1.1 * spec.body.width})
    race.run()
    assert calls == ["write_plan"] * 3  # its line, and the two edges
    faults = {(row.status, row.off_track_s, row.rescues) for row in race.results()}
    assert faults == {("finished", 0, 0)}


def test_many_changes_take_no_more_memory_and_leave_no_trace():
    race = racing()
    car, sizes = race.cars[0], []
    car.change({"body.mass": 1500})
    race.step()
    saved = bytes(race.snapshot())
    race.run(10)
    ending = race.world.state_hash()
    for mass in range(1000, 1400, 20):
        car.change({"body.mass": mass})
        race.step()
        sizes.append(len(race._drivers.arrays.plans))
    assert min(sizes) == max(sizes)

    for restored in race, racing():
        restored.restore(saved)
        restored.run(10)
        assert restored.world.state_hash() == ending
