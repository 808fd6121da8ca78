import pytest

import hairpin as hp
from hairpin.game.racing.time_control import TimeControl

FRAME = 1 / 60


@pytest.fixture
def race():
    race = hp.Race(hp.World(hp.load_track("oval")), laps=None, countdown=0)
    for _ in range(2):
        race.add_car(hp.load_car("roadster"), driver=hp.Driver())
    return race


def play(time_control, seconds, rewinding=False):
    for _ in range(round(seconds / FRAME)):
        time_control.advance(FRAME, rewinding)


def test_slow_motion_scales_time_and_cycles_back(race):
    time_control, passed = TimeControl(race), []
    for _ in range(5):
        before = race.time
        play(time_control, 1.0)
        passed.append(race.time - before)
        time_control.playback.cycle_speed()
    assert passed == pytest.approx([1, 0.5, 0.25, 0.1, 1], abs=race.world.dt)


def test_a_single_step_is_one_step_and_freezes(race):
    time_control = TimeControl(race)
    play(time_control, 1.0)
    time_control.single_step()
    play(time_control, 1.0)
    assert race.time == pytest.approx(1 + race.world.dt)
    assert time_control.label == "Frozen"


@pytest.mark.parametrize(("held", "gap"), [(1.0, 0.05), (5.0, 0.25)])
def test_after_a_rewind_the_race_goes_on_bit_for_bit(race, held, gap):
    time_control = TimeControl(race)
    play(time_control, 12.0)
    then = race.world.state_hash()
    play(time_control, held, rewinding=True)
    # It runs back at twice the speed, to the nearest earlier snapshot.
    assert 12 - 2 * held - gap - 1e-6 <= race.time <= 12 - 2 * held + 1e-6
    play(time_control, 12 - race.time)
    assert race.world.state_hash() == then


def test_a_rewind_reaches_back_half_a_minute_and_no_further(race):
    time_control = TimeControl(race)
    play(time_control, 40.0)
    play(time_control, 20.0, rewinding=True)
    assert race.time == pytest.approx(10, abs=0.3)


def test_a_rewind_keeps_the_tuning(race):
    time_control = TimeControl(race)
    play(time_control, 2.0)
    race.cars[0].change({"body.mass": 1500})
    race.world.hz = 240
    play(time_control, 0.5, rewinding=True)
    assert race.time < 1.1
    assert (race.cars[0].spec.body.mass, race.world.hz) == (1500, 240)


def test_a_rewind_goes_back_into_the_countdown():
    race = hp.Race(hp.World(hp.load_track("oval")))
    race.add_car(hp.load_car("kart"), driver=hp.Driver())
    time_control = TimeControl(race)
    play(time_control, 0.1, rewinding=True)
    play(time_control, 5.0)
    play(time_control, 4.0, rewinding=True)
    assert race.time == -3
    play(time_control, 5.0)
    assert race.cars[0].speed > 2
