"""A frame must say what the cars themselves say, whether it is live or from a replay."""

import numpy as np
import pytest

import hairpin as hp
from hairpin.app.session.feeds import LiveFrames, ReplayFrames
from hairpin.overlay.world_frames import WorldFrames


def mixed_race():
    race = hp.Race(hp.World(hp.load_track("oval")), countdown=0)
    for name in ("kart", "truck", "roadster"):
        race.add_car(hp.load_car(name), name=name, driver=hp.Driver())
    return race


def test_a_live_frame_gives_each_car_and_each_wheel_its_own_row():
    race = mixed_race()
    feed = LiveFrames(race)
    race.run(12.0)
    frame = feed.frame()

    assert frame.names == ("kart", "truck", "roadster")
    for n, car in enumerate(race.cars):
        assert (frame.rpm[n], frame.gear[n], frame.speed[n]) == (car.rpm, car.gear, car.speed)
        rows = frame.wheels_of(n)
        assert frame.wheels.load[rows].tolist() == [wheel.load for wheel in car.wheels]
        assert frame.wheels.hub[rows] == pytest.approx(np.array([w.hub for w in car.wheels]))
        assert [frame.surfaces[s] for s in frame.wheels.surface[rows]] == [
            wheel.surface for wheel in car.wheels
        ]
    assert not hasattr(frame, "energy")  # it is not recorded


def test_wheels_stay_on_a_body_that_is_drawn_between_two_steps():
    world = hp.World(hp.Ground.flat(), hz=30)
    car = world.add_car(hp.load_car("roadster"), speed=40.0)
    world.advance(0.05)
    frame = WorldFrames(world).frame()

    assert car.position[0] - frame.position[0, 0] > 0.5  # half a step of 1.3 m
    # The body pitches by under 0.01 rad, which moves a hub 0.3 m below it by 3 mm.
    ahead = frame.wheels.hub[:, 0] - frame.position[0, 0]
    assert ahead == pytest.approx(car.spec.wheel_mounts[:, 0], abs=0.005)


def test_a_removed_car_keeps_its_row_and_has_no_nan():
    race = mixed_race()
    feed = LiveFrames(race)
    race.world.remove_car(race.cars[1])
    frame = feed.frame()

    assert frame.present.tolist() == [True, False, True]
    assert np.isfinite(frame.wheels.hub).all()
    assert frame.position[2] == pytest.approx(race.cars[2].position)


def test_an_empty_world_has_an_empty_frame_until_a_car_comes():
    world = hp.World(hp.Ground.flat())
    frames = WorldFrames(world)
    assert frames.frame().wheels.hub.shape == (0, 3)
    world.add_car(hp.load_car("kart"))
    assert frames.frame().wheels.hub.shape == (4, 3)


def test_a_frame_shows_a_knocked_cone_and_the_knock():
    world = hp.World(hp.Ground.flat())
    world.add_car(hp.load_car("roadster"), speed=10.0)
    still, knocked = world.add_cone((0, 20)), world.add_cone((5, 0))
    frames = WorldFrames(world)
    frames.frame()
    world.run(1.0)
    frame = frames.frame()

    assert frame.props[0].pose.position == pytest.approx(still.position)
    assert frame.props[1].pose.position == pytest.approx(knocked.position)
    assert knocked.position[0] > 6
    assert frame.contacts[0].car == 0
    assert frame.contacts[0].normal[0] < 0


def test_a_replays_frame_is_the_live_one_rounded(tmp_path):
    race = mixed_race()
    live = LiveFrames(race)
    with hp.record_replay(race, tmp_path / "r.replay"):
        race.run(3.0)
        race.cars[2].change({"axles.*.suspension.length": 0.4})
        race.run(3.0)
        then = live.frame()
        race.run(1.0)
    feed = ReplayFrames(hp.load_replay(tmp_path / "r.replay"))
    feed.go_to(then.time)
    frame = feed.frame()

    assert frame.specs[2].axles[0].suspension.length == 0.4
    # Positions are stored to 1 mm, and turns to 0.0002 rad, which is 1 mm at a truck's wheel.
    assert frame.wheels.contact_point == pytest.approx(then.wheels.contact_point, abs=0.003)
    assert frame.wheels.load == pytest.approx(then.wheels.load, abs=1)
    assert [row.name for row in feed.standings()] == [r.name for r in feed.replay.standings(6.0)]
