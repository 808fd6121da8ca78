"""Computer drivers in the pit lane."""

from itertools import cycle, pairwise

import pytest
from circuits import of_kind, stadium

import hairpin as hp
from hairpin.content.cars.loading import preset_names

pytestmark = pytest.mark.slow

ROADSTER = hp.load_car("roadster")
VISIT = ["pit_entry", "pit_stop", "pit_exit"]


def visits(events, car):
    return [event.kind for event in of_kind(events, *VISIT, "penalty") if event.car == car]


def faults(race):
    return {(row.status, row.contacts, row.rescues, row.penalty_s) for row in race.results()}


@pytest.mark.parametrize("name", ["circuit", "oval"])
def test_every_preset_stops_in_its_box_without_speeding(name):
    race = hp.Race(hp.World(hp.load_track(name), hz=60), laps=3)  # the slowest are lapped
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


def all_stop(track, specs, hz, seconds, drivers=()):
    """Call a whole field in at the start, and race until it is out. Returns the stops, in order."""
    race, events = hp.Race(hp.World(track, hz=hz), laps=None), []
    for spec, driver in zip(specs, cycle(drivers or [hp.Driver()]), strict=False):
        race.pit(race.add_car(spec, driver=driver), seconds)
    while len(of_kind(events, "pit_exit")) < len(specs) and race.time < 600:
        events += race.run(2)
    for n in range(len(specs)):
        assert visits(events, n) == VISIT
        assert of_kind([e for e in events if e.car == n], "pit_entry", "lap")[0].kind == "pit_entry"
    assert faults(race) == {("running", 0, 0, 0)}
    return of_kind(events, "pit_stop")


def each_preset_at_a_rate(*rates):
    return list(zip(preset_names(), cycle(rates), strict=False))


@pytest.mark.parametrize(("preset", "hz"), each_preset_at_a_rate(120, 60, 30))
def test_a_car_in_its_box_does_not_hold_up_the_next(preset, hz):
    first, second = all_stop(hp.load_track("oval"), [hp.load_car(preset)] * 2, hz, seconds=20)
    assert second.time - first.time < 10  # had it waited, this would be over 20 s


@pytest.mark.parametrize(("preset", "hz"), each_preset_at_a_rate(60, 30, 120, 30))
def test_cars_that_share_a_box_wait_their_turn_for_longer_than_a_stuck_car_may(preset, hz):
    track = hp.load_track("oval").change({"pit_lane.boxes": 1})
    seconds = 0.6 * hp.Race(hp.World(track)).rules.retire_after  # the third waits for two stops
    stops = all_stop(track, [hp.load_car(preset)] * 3, hz, seconds)
    assert all(seconds < after.time - before.time for before, after in pairwise(stops))


@pytest.mark.parametrize(("preset", "hz"), each_preset_at_a_rate(30, 60))
def test_a_field_of_24_stops_on_one_lap(preset, hz):
    all_stop(hp.load_track("oval"), [hp.load_car(preset)] * 24, hz, seconds=3)


@pytest.mark.parametrize("preset", ["formula", "truck"])
def test_a_driver_who_comes_up_fast_on_the_queue_joins_it(preset):
    drivers = [hp.Driver(1 - 0.04 * n, aggression=n % 2) for n in range(10)]
    all_stop(hp.load_track("circuit"), [hp.load_car(preset)] * 10, 30, 10, drivers)


@pytest.mark.parametrize("change", [{"pit_lane.width": 5}, {"pit_lane.boxes": 24}], ids=str)
def test_a_mixed_field_stops_in_a_lane_too_narrow_to_pass_in_or_with_close_boxes(change):
    specs = [hp.load_car(preset) for preset in preset_names()]
    all_stop(hp.load_track("circuit").change(change), specs, hz=30, seconds=5)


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
