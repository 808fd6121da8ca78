"""What a player sees through a poor network, against the server's truth."""

import numpy as np
import pytest
from net.meeting import FRAME, POOR, Meeting, ring

import hairpin as hp

WIDE = ring(150)


def test_alone_a_car_is_hardly_corrected_and_once_parked_it_is_still():
    meeting = Meeting(laps=5)
    ada = meeting.join(driver=hp.Driver())
    meeting.run(8)
    assert ada.own.speed > 10
    assert np.percentile(ada.corrections, 99) < 0.001  # the same physics, from the same controls

    ada.race.player.bot = None
    ada.own.control(throttle=0, brake=1, handbrake=1, steer=0)
    meeting.run(5)
    drawn = np.array([ada.race.frame().position[0] for _ in meeting.frames(2)])
    assert np.ptp(drawn, axis=0).max() < 1e-4
    assert drawn[-1] == pytest.approx(meeting.host.race.cars[0].position, abs=1e-4)


def test_controls_act_at_once_but_not_before_the_green_light():
    meeting = Meeting()
    ada = meeting.join()
    meeting.run(5, lambda: ada.race and ada.race.time > -1)
    ada.own.control(throttle=1.0, steer_angle=0.05)
    meeting.run(5, lambda: ada.race.time > -0.02)
    assert ada.own.speed < 0.01
    meeting.run(0.1)
    assert ada.own.throttle > 0
    assert meeting.host.race.time < 0  # it is ahead of the server
    meeting.run(2)
    assert meeting.host.race.cars[0].steer_angle == pytest.approx(0.05, abs=1e-4)
    assert max(ada.corrections) < 0.001


@pytest.mark.parametrize("rate", [0.9, 1.1])
def test_it_runs_just_far_enough_ahead_whatever_its_clock_says(rate):
    meeting = Meeting(laps=5)
    ada = meeting.join(clock=lambda now: rate * now - 1e6, driver=hp.Driver())
    meeting.run(5)
    ahead = np.array([ada.race.time - meeting.host.race.time for _ in meeting.frames(2)])
    # At least the trip there; at most that, its jitter, and the waits for a lost datagram's next.
    assert POOR["delay"] < ahead.min() < ahead.max() < POOR["delay"] + 0.14
    assert ada.race.clock.rate == pytest.approx(1 / rate, rel=0.01)
    assert np.percentile(ada.corrections, 99) < 0.005


def test_the_lead_follows_the_network_up_and_down():
    meeting = Meeting(network={"delay": 0.01}, hz=60)
    ada, leads = meeting.join(), []
    for delay, seconds in ((0.01, 2), (0.2, 6), (0.01, 8)):
        meeting.network.delay = delay
        meeting.run(seconds)
        leads.append(ada.race.time - meeting.host.race.time - delay)
    assert 0 < min(leads) <= max(leads) < 0.08  # the gap between datagrams, and a margin


@pytest.mark.parametrize("leap", [-3600, 3600])
def test_a_clock_that_is_reset_in_mid_race_is_soon_forgiven(leap):
    meeting = Meeting(laps=5)
    ada = meeting.join(driver=hp.Driver())
    meeting.run(3)
    ada.clock = lambda now: now + leap
    meeting.run(4)
    assert 0 < ada.race.time - meeting.host.race.time < 0.25
    assert max(ada.corrections[-60:]) < 0.005


def test_a_long_frame_costs_no_great_correction():
    meeting = Meeting(laps=5)
    ada = meeting.join(driver=hp.Driver())
    meeting.start()
    for _ in range(3):
        meeting.run(1)
        ada.awake = False
        meeting.run(0.3)
        ada.awake = True
    meeting.run(1)
    assert max(ada.corrections) < 0.05


def test_a_correction_is_smoothed_and_a_rescue_is_not():
    meeting = Meeting(laps=5)
    ada = meeting.join()
    meeting.start()
    meeting.run(1)
    car = meeting.host.race.cars[0]
    for shove, longest_step in ((1.0, 0.2), (5.0, 5.0)):
        car.place(car.position + np.array([shove, 0, 0]))
        drawn = np.array([ada.race.frame().position[0] for _ in meeting.frames(1.2)])
        # A glide with a time constant of 0.1 s covers 15% of the way in its first frame.
        assert np.linalg.norm(np.diff(drawn, axis=0), axis=1).max() == pytest.approx(
            longest_step, abs=0.06
        )
        assert drawn[-1] == pytest.approx(car.position, abs=0.01)


def test_a_bot_that_is_stuck_asks_to_be_rescued():
    meeting = Meeting(hz=30)
    ada = meeting.join(driver=lambda senses: {"brake": 1.0})
    meeting.run(16)
    assert [event.kind for event in ada.events].count("rescue") == 1


def test_a_player_who_leaves_the_world_is_put_back_with_the_throttle_still_held():
    meeting = Meeting(WIDE, hz=30)
    ada = meeting.join()
    meeting.start()
    ada.own.control(throttle=0.5)
    meeting.run(1)
    (car,) = meeting.host.race.cars
    car.place((300, 0, 1))
    meeting.run(3, lambda: "rescue" in [event.kind for event in ada.events])
    meeting.run(1.5)
    assert WIDE.locate(car.position).on_road
    assert car.speed > 2
    assert ada.own.position == pytest.approx(car.position, abs=2)  # hers runs ahead by the lag


def _in_line(gap, speeds):
    """Ada, with Ben `gap` metres ahead of her, both coasting round a wide ring."""
    meeting = Meeting(WIDE, players=2)
    ada = meeting.join()
    meeting.run(0.5)
    meeting.join("Ben")
    meeting.start()
    meeting.run(0.5)
    for car, distance, speed in zip(meeting.host.race.cars, (50, 50 + gap), speeds, strict=True):
        car.reset(WIDE.point(distance), WIDE.heading(distance), speed)
    for player in meeting.players:
        player.own.control(steer_angle=player.own.spec.wheelbase / 150)
    meeting.run(0.4)
    ada.corrections.clear()
    return meeting, ada


def test_it_feels_the_wake_of_the_car_ahead():
    meeting, ada = _in_line(10, (25, 25))
    meeting.run(1)
    true = meeting.host.race.cars[0].slipstream
    assert true > 0.1
    assert ada.own.slipstream == pytest.approx(true, abs=0.02)  # 0.15 s later, and a little closer
    assert max(ada.corrections) < 0.005


def test_it_foresees_running_into_a_car_which_is_drawn_where_it_is_hit():
    meeting, ada = _in_line(12, (20, 12))
    gaps = [np.linalg.norm(np.diff(ada.race.frame().position, axis=0)) for _ in meeting.frames(2)]
    assert any(event.kind == "contact" for event in ada.events)
    assert min(gaps) == pytest.approx(ada.own.spec.body.length, abs=0.15)
    # Not foreseen, a change of 4 m/s would have been 0.8 m wrong by the time the news came.
    assert max(ada.corrections) < 0.1


def test_a_spectator_sees_the_cars_smoothly_where_they_were():
    meeting = Meeting(ring(middle=(400_000, 5_000_000)), cars=4, laps=5)
    meeting.join(driver=hp.Driver())
    eve, truth = meeting.join("Eve", spectator=True), []
    meeting.start()
    race = meeting.host.race
    race.on_step(lambda race, _: truth.append([race.time, *race.world.fleet.position.ravel()]))
    meeting.run(3)
    frames = [eve.race.frame() for _ in meeting.frames(3)]
    times, *paths = np.array(truth).T
    seen = np.array([frame.position.ravel() for frame in frames])
    true = np.array([np.interp([frame.time for frame in frames], times, path) for path in paths]).T
    assert 0.1 < race.time - frames[-1].time < 0.35
    assert abs(seen - true).max() < 0.02  # rounding is 1 mm; the rest is a bend across a loss
    assert np.diff([frame.time for frame in frames]) == pytest.approx(FRAME, rel=0.11)
    assert frames[-1].wheels.spin.min() > 10
    assert frames[-1].rpm.min() > 1000


def test_through_an_outage_cars_carry_on_briefly_and_then_wait():
    meeting = Meeting(cars=2, laps=5)
    meeting.join(driver=hp.Driver())
    eve = meeting.join("Eve", spectator=True)
    meeting.run(6)
    eve.links[0].other.cut = True
    drawn = np.array([eve.race.frame().position[1] for _ in meeting.frames(1)])
    speeds = np.linalg.norm(np.diff(drawn, axis=0), axis=1) / FRAME
    assert speeds[:20].min() > 8  # past the last state, which was about 12 frames ahead
    assert speeds[-10:].max() < 0.1
