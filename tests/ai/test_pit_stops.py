"""Computer drivers in the pit lane."""

import pytest
from circuits import of_kind, stadium

import hairpin as hp
from hairpin.car.loading import preset_names

ROADSTER = hp.load_car("roadster")
VISIT = ["pit_entry", "pit_stop", "pit_exit"]


def visits(events, car):
    return [event.kind for event in of_kind(events, *VISIT, "penalty") if event.car == car]


def faults(race):
    return {(row.status, row.contacts, row.rescues, row.penalty_s) for row in race.results()}


@pytest.mark.parametrize("name", ["circuit", "oval"])
def test_every_preset_stops_in_its_box_without_speeding(name):
    race = hp.Race(hp.World(hp.load_track(name), hz=60), laps=2)
    for preset in preset_names():
        race.pit(race.add_car(hp.load_car(preset), driver=hp.Driver(1)))
    events = race.run()
    assert [visits(events, n) for n in range(len(race.cars))] == [VISIT] * len(race.cars)
    assert faults(race) == {("finished", 0, 0, 0)}


def test_a_whole_field_comes_in_together_and_shares_the_boxes():
    race = hp.Race(hp.World(hp.load_track("oval"), hz=60), laps=3)  # some may need a second try
    for n in range(20):
        race.add_car(ROADSTER, driver=hp.Driver(1 - 0.01 * n))
        if n % 4:
            race.pit(n)
    events = race.run()
    assert [visits(events, n) for n in range(20)] == [VISIT * bool(n % 4) for n in range(20)]
    assert faults(race) == {("finished", 0, 0, 0)}


def test_a_long_stop_is_neither_rescued_nor_retired_and_lasts_as_told():
    totals = []
    for seconds in 0, 70:
        race = hp.Race(hp.World(hp.load_track("oval"), hz=30), laps=2)
        race.pit(race.add_car(ROADSTER, driver=hp.Driver()), seconds)
        race.run()
        assert faults(race) == {("finished", 0, 0, 0)}
        totals.append(race.results()[0].total_s)
    assert totals[1] - totals[0] == pytest.approx(70, abs=0.5)  # the gearbox and revs differ


def test_a_late_call_waits_a_lap_and_survives_a_snapshot_and_a_rescue():
    track = hp.load_track("oval")
    race = hp.Race(hp.World(track, hz=30), laps=3)
    race.add_car(ROADSTER, driver=hp.Driver())
    while race.standings()[0].progress < track.pit_lane.entry - 20:
        race.step(10)
    race.pit(0)
    assert visits(race.run(20), 0) == []
    race.rescue(0)
    saved = bytes(race.snapshot())
    assert visits(race.run(), 0) == VISIT
    ending = race.world.state_hash()
    race.restore(saved)
    race.run()
    assert race.world.state_hash() == ending


def test_a_call_that_cannot_be_obeyed_says_why():
    race = hp.Race(hp.World(stadium()))
    with pytest.raises(hp.InputError, match="has no pit lane"):
        race.pit(race.add_car(ROADSTER, driver=hp.Driver()))
    race = hp.Race(hp.World(hp.load_track("oval")))
    with pytest.raises(hp.InputError, match="'Me' has none"):
        race.pit(race.add_car(ROADSTER, name="Me"))
    with pytest.raises(hp.InputError, match="seconds"):
        race.pit(race.add_car(ROADSTER, driver=hp.Driver()), seconds=-1)
