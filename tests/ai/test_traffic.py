"""Computer drivers among other cars."""

import math

import pytest
from circuits import stadium

import hairpin as hp
from hairpin.car.loading import preset_names

ROADSTER = hp.load_car("roadster")


def finish(race):
    race.run()
    results = race.results()
    assert [(row.status, row.rescues) for row in results] == [("finished", 0)] * len(results)
    return results


@pytest.mark.parametrize("name", ["circuit", "oval", "rallycross", "hillclimb", "proving-ground"])
def test_a_field_of_every_preset_finishes_on_each_built_in_track(name):
    race = hp.Race(hp.World(hp.load_track(name)), laps=1)
    for n, preset in enumerate(2 * list(preset_names())):
        race.add_car(hp.load_car(preset), driver=hp.Driver(1 - 0.03 * n, aggression=n % 3 / 2))
    assert sum(row.contacts for row in finish(race)) == 0


def test_a_faster_car_passes_without_touching():
    race = hp.Race(hp.World(stadium()), laps=2)
    for skill in 0.2, 0.2, 0.2, 1.0:
        race.add_car(ROADSTER, driver=hp.Driver(skill))
    winner = finish(race)[0]
    assert (winner.car, winner.contacts, winner.off_track_s) == (3, 0, 0)


@pytest.mark.parametrize("where", ["on the grid", "in a corner"])
def test_the_field_goes_round_a_parked_car(where):
    track = stadium()
    race = hp.Race(hp.World(track), laps=1)
    parked = race.world.add_car(ROADSTER, track.point(200), heading=track.heading(200) + 0.5)
    for _ in range(8):
        race.add_car(ROADSTER, driver=hp.Driver())
    if where == "on the grid":
        parked.reset(track.point(4, 3), heading=0)
    parked.control(brake=1.0)
    start = parked.position
    assert sum(row.contacts for row in finish(race)) == 0
    assert math.dist(parked.position, start) < 1e-3


def test_it_stops_where_the_road_is_blocked():
    track = stadium(width=5)
    race = hp.Race(hp.World(track), laps=1, rescue_after=None)
    block = race.world.add_car(ROADSTER, track.point(140), heading=math.pi / 2)
    cars = [race.add_car(ROADSTER, driver=hp.Driver(1, 1)) for _ in range(4)]
    race.run(25)
    assert all(90 < car.position[0] < block.position[0] - 2.8 for car in cars)
    assert sum(row.contacts for row in race.results()) == 0


@pytest.mark.parametrize("preset", ["roadster", "formula", "kart"])
def test_a_driver_facing_backwards_turns_round(preset):
    track = stadium()
    race = hp.Race(hp.World(track), laps=1, countdown=0)
    race.add_car(hp.load_car(preset), driver=hp.Driver()).reset(track.point(20), heading=math.pi)
    race.run(10)
    assert race.cars[0].velocity[0] > 5
    finish(race)


def test_a_driver_with_its_nose_to_a_wall_backs_away():
    track = stadium()
    race = hp.Race(hp.World(track), laps=1, countdown=0)
    race.world.add_wall((10, -33.4), (30, -33.4))
    race.add_car(ROADSTER, driver=hp.Driver()).reset((20, -31), heading=-math.pi / 2)
    race.run(10)
    assert race.cars[0].velocity[0] > 5
    finish(race)
