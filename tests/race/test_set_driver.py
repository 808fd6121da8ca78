"""Handing a car to a computer driver during a race, and taking it back."""

import pytest

import hairpin as hp


def lone_race(driver=None):
    race = hp.Race(hp.World(hp.load_track("oval")), laps=1, countdown=0)
    return race, race.add_car(hp.load_car("kart"), driver=driver)


def test_a_driver_set_before_the_start_races_as_one_that_was_entered():
    (entered, _), (handed, car) = lone_race(hp.Driver()), lone_race()
    handed.standings()  # the race has been made ready with no computer driver
    handed.set_driver(car, hp.Driver())
    for race in entered, handed:
        race.run(10)
    assert car.speed > 10
    assert handed.world.state_hash() == entered.world.state_hash()


def test_a_car_that_is_taken_back_keeps_the_controls_that_it_is_given():
    race, car = lone_race(hp.Driver())
    race.run(5)
    race.set_driver(car, None)
    car.control(throttle=0, brake=1)
    race.run(20)  # a computer driver that stood for so long would have been rescued
    assert car.speed < 0.1
    assert race.results()[0].rescues == 0


def test_only_a_driver_or_none_is_taken():
    race, car = lone_race()
    with pytest.raises(hp.InputError, match=r"hp\.Driver"):
        race.set_driver(car, "fast")


def test_the_drivers_keep_a_row_for_each_prop_once_the_last_of_them_has_gone():
    """Compiled code goes on writing those rows, and checks no index."""
    race, car = lone_race(hp.Driver())
    for n in range(5):
        race.world.add_cone(race.track.point(100.0 + n)[:2])
    race.step()
    race.set_driver(car, None)
    race.step(5)
    assert len(race._drivers.arrays.hazards) >= len(race.world.props)
