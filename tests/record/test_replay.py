"""A replay shows what the race showed."""

from dataclasses import asdict
from types import SimpleNamespace

import numpy as np
import pytest
from recording import new_race, ring

import hairpin as hp

WHEEL_STEPS = {  # half of the step to which each is rounded
    "load": 0.5, "compression": 2.5e-4, "spin": 0.05, "steer_angle": 5e-4, "slip_angle": 5e-4,
    "slip_ratio": 1e-3, "forward_force": 0.5, "lateral_force": 0.5, "grip_margin": 5e-3,
}  # fmt: skip


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A race, and what it looked like at every step."""
    path = tmp_path_factory.mktemp("replay") / "race.replay"
    race = new_race(("Ada", "Bo", "Cy"), ("roadster", "truck", "kart"), laps=3)
    poses, tables = {}, {}

    @race.on_step
    def watch(race, events):
        step = round(race.time * 120)
        if step % 7 == 0:
            poses[race.time] = race.world.fleet.pose
        if step % 150 == 0:
            tables[race.time] = race.standings()

    with hp.record_replay(race, path):
        events = race.run()
    return SimpleNamespace(
        race=race, events=events, poses=poses, tables=tables, replay=hp.load_replay(path)
    )


def test_it_holds_the_track_the_cars_the_events_and_the_results(recorded):
    race, replay = recorded.race, recorded.replay
    assert (replay.track, replay.names, replay.laps) == (ring(), race.names, 3)
    assert replay.specs == tuple(car.spec for car in race.cars)
    assert (replay.end, replay.warnings) == (race.time, ())
    kept = [event for event in recorded.events if event.kind != "gate"]
    assert list(replay.events) == sorted(kept, key=lambda event: event.time)
    assert [vars(row) for row in replay.results()] == [asdict(row) for row in race.results()]


def test_poses_between_frames_in_any_order(recorded):
    """A record of 10 m/s and 4 rad/s between frames 50 ms apart is missed by 6 cm and 0.05 rad."""
    times, errors, turns = np.random.default_rng(0).permutation(list(recorded.poses)), [], []
    for time in times.tolist():
        live, shown = recorded.poses[time], recorded.replay.poses(time)
        errors.append(np.abs(shown.position - live.position).max())
        alike = np.abs((shown.orientation * live.orientation).sum(axis=1)).min()
        turns.append(2 * np.arccos(min(alike, 1)))
    assert max(errors) < 0.06
    assert max(turns) < 0.05
    assert np.median(turns) < 0.002
    assert np.median(errors) < 0.002  # a millimetre of rounding, and as much from the curve


def test_standings_at_any_time(recorded):
    """Gaps are interpolated between frames here, and between marks 5 m apart in the race."""
    for time, rows in recorded.tables.items():
        for live, shown in zip(rows, recorded.replay.standings(time), strict=True):
            live, shown = asdict(live), asdict(shown)
            slowly = live["speed"] < 10 or live["laps"] == 0 or live["progress"] % ring().length < 9
            for name in ("gap", "interval", "delta", "speed"):
                expected, found = live.pop(name), shown.pop(name)
                assert slowly or found == pytest.approx(expected, abs=0.25), (time, name)
            for name in ("progress", "fraction_done", "current_lap_time", "total_time"):
                assert shown.pop(name) == pytest.approx(live.pop(name), abs=1.1e-3)
            assert shown == live
    assert any(row.delta for rows in recorded.tables.values() for row in rows)


def test_a_recorded_car_reads_as_the_live_one(recorded):
    for live, shown in zip(recorded.race.cars, recorded.replay.cars(1e9), strict=True):
        assert (shown.gear, shown.spec, shown.status) == (live.gear, live.spec, "finished")
        assert shown.speed == pytest.approx(live.speed, abs=0.01)
        assert shown.throttle == pytest.approx(live.throttle, abs=0.0025)
        assert shown.pose.heading == pytest.approx(live.heading, abs=3e-4)
        for wheel, copy in zip(live.wheels, shown.wheels, strict=True):
            for name, error in WHEEL_STEPS.items():
                assert getattr(copy, name) == pytest.approx(getattr(wheel, name), abs=error)
            assert (copy.surface, copy.on_ground) == (wheel.surface, wheel.on_ground)
            assert copy.hub == pytest.approx(wheel.hub, abs=0.002)
            assert copy.contact_point == pytest.approx(wheel.contact_point, abs=0.03)


def test_telemetry_from_a_replay(recorded):
    part = recorded.replay.telemetry("Bo", start=2.01, end=4.01)
    assert part["time"] == pytest.approx(np.linspace(2.05, 4, 40))
    assert part["wheel5_load"][-1] == pytest.approx(recorded.replay.cars(4)[1].wheels[5].load)
    assert len(recorded.replay.telemetry(start=9, end=3)) == 0


def test_recording_does_not_change_the_race(recorded):
    race = new_race(("Ada", "Bo", "Cy"), ("roadster", "truck", "kart"), laps=3)
    race.run()
    assert race.world.state_hash() == recorded.race.world.state_hash()


@pytest.mark.parametrize("hz", [30, 77, 1000])
def test_the_frame_rate_does_not_follow_the_physics(tmp_path, hz):
    race = new_race(hz=hz)
    with hp.record_replay(race, tmp_path / "r"):
        race.run(4)
    assert len(hp.load_replay(tmp_path / "r").telemetry()) == pytest.approx(80, abs=2)


def test_a_drivers_route_is_kept_up_with_when_a_hook_tunes_its_car(tmp_path):
    """The route changes a step after the car does, and here a frame falls between the two."""
    race = hp.Race(hp.World(hp.load_track("oval")), countdown=0)
    car = race.add_car(hp.load_car(), driver=hp.Driver())

    @race.on_step
    def tune(race, events):
        if round(race.time * race.world.hz) == race.world.hz:
            car.change({"tyres.lateral_grip": 0.6})

    with hp.record_replay(race, tmp_path / "r"):
        race.run(2)
    history = hp.load_replay(tmp_path / "r").overlays
    before, after = (history.at(time)[2][0][0].speed for time in (0.5, 1.9))
    assert after.min() < 0.9 * before.min()
    assert after == pytest.approx(race.driver_lines()[0][0].speed, abs=0.0051)  # stored to 0.01 m/s


def test_a_car_that_is_moved_changed_or_removed(tmp_path):
    race = new_race()
    with hp.record_replay(race, tmp_path / "r"):
        race.run(3)
        here, far = race.cars[0].position, ring().point(150.0)
        race.cars[0].reset(far, ring().heading(150.0))
        race.cars[0].change({"body.mass": 999})
        race.world.remove_car(race.cars[1])
        race.run(2)
    replay = hp.load_replay(tmp_path / "r")
    assert replay.poses(2.03).position[0] == pytest.approx(here, abs=1e-3)
    assert replay.poses(2.06).position[0, :2] == pytest.approx(far[:2], abs=0.1)
    assert [replay.cars(time)[0].spec.body.mass == 999 for time in (2.0, 2.06)] == [False, True]
    assert [replay.cars(time)[1].present for time in (1.5, 3.5)] == [True, False]
    assert np.isnan(replay.poses(3.5).position[1]).all()
    assert {row.name: row.status for row in replay.standings()}["Bo"] == "retired"


def test_props_that_are_knocked_added_and_removed(tmp_path):
    race = new_race()
    (cone,) = race.world.props
    start = cone.position
    with hp.record_replay(race, tmp_path / "r"):
        race.run(2)
        box = race.world.add_box((0, 52))
        cone.place(velocity=(0, 3, 6))
        race.run(0.525)
        in_flight = cone.position
        race.run(1.475)
        race.world.remove(box)
        race.run(1)
    replay = hp.load_replay(tmp_path / "r")
    kinds = [[prop.kind for prop in replay.props(time)] for time in (-9, 0.5, 2, 4)]
    assert kinds == [["cone"], ["cone"], ["cone", "box"], ["cone"]]
    assert replay.props(0.9)[0].pose.position == pytest.approx(start, abs=0.002)
    # A chord strays from a fall by g t² / 8, which is 3 mm.
    assert replay.props(1.525)[0].pose.position == pytest.approx(in_flight, abs=0.005)


def test_a_rewind_leaves_only_the_race_that_stood(tmp_path):
    straight, rewound = new_race(), new_race()
    with hp.record_replay(straight, tmp_path / "straight"):
        straight.run(12)
    with hp.record_replay(rewound, tmp_path / "rewound"):
        rewound.run(4.4)
        saved = rewound.snapshot()
        rewound.retire(0)
        rewound.world.props[0].place(velocity=(3, 0, 3))
        rewound.run(5)
        rewound.restore(saved)
        rewound.run(7.6)
    first, second = (hp.load_replay(tmp_path / name) for name in ("straight", "rewound"))
    assert (first.events, first.results()) == (second.events, second.results())
    for time in np.arange(0, 11, 0.25):
        assert second.poses(time).position == pytest.approx(first.poses(time).position)
        assert (second.props(time)[0].pose.position == first.props(time)[0].pose.position).all()


def _penalise_the_leader(race, earlier):
    race.penalise(race.results()[0].car, 10, "stewards")


@pytest.mark.parametrize("seconds", [None, 5.0, 5.02], ids=["flag", "on a frame", "between two"])
@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (_penalise_the_leader, "penalty"),
        (lambda race, earlier: race.retire(0), None),
        (lambda race, earlier: race.rescue(0), "rescue"),
        (lambda race, earlier: race.restore(earlier), None),
        (lambda race, earlier: race.cars[0].change({"body.mass": 999}), None),
    ],
)
def test_what_changes_after_the_last_step_is_in_the_replay(tmp_path, seconds, change, kind):
    race = new_race(laps=1, hz=60)
    with hp.record_replay(race, tmp_path / "r"):
        events = race.run(3)
        earlier = race.snapshot()
        events += race.run(seconds)
        change(race, earlier)
    replay = hp.load_replay(tmp_path / "r")

    def table(rows):
        return [(row.car, row.status, round(row.total_time, 3), row.penalty) for row in rows]

    assert table(replay.standings()) == table(race.standings())
    assert [vars(row) for row in replay.results()] == [asdict(row) for row in race.results()]
    assert (replay.end, replay.cars(replay.end)[0].spec) == (race.time, race.cars[0].spec)
    assert replay.poses(replay.end).position == pytest.approx(race.world.fleet.position, abs=1e-3)
    assert (np.diff(replay.telemetry()["time"]) > 0).all()
    stood = [event for event in events if event.kind != "gate" and event.time <= race.time + 1e-3]
    assert all(event in replay.events for event in stood)
    assert kind is None or [event.kind for event in replay.events].count(kind) == 1


def test_a_replay_begun_mid_race_knows_the_earlier_laps(tmp_path):
    race = new_race(laps=3)
    race.run(25)
    with hp.record_replay(race, tmp_path / "r"):
        race.run()
    replay = hp.load_replay(tmp_path / "r")
    assert replay.start > 24
    assert [row.lap_times for row in replay.standings()] == [r.lap_times for r in race.standings()]


def test_positions_keep_their_millimetres_far_from_the_origin(tmp_path):
    road = hp.Track.from_points(np.array([(0, 0), (50, 0), (100, 0)]) + 6e6, closed=False)
    race = hp.Race(hp.World(road), countdown=0)
    car = race.add_car(hp.load_car("roadster"), driver=hp.Driver())
    with hp.record_replay(race, tmp_path / "r"):
        race.run(2)
    shown = hp.load_replay(tmp_path / "r").poses(2).position[0]
    assert np.abs(shown - car.position).max() <= 5e-4


def test_what_is_recorded_does_not_depend_on_how_the_steps_are_divided(tmp_path):
    """In a long call the compiled tick takes the samples. A cone is dropped, and a car is tuned."""
    results = []
    for steps in 1, 300:
        race, path = new_race(), tmp_path / f"{steps}.replay"
        telemetry = hp.record_telemetry(race)
        with hp.record_replay(race, path):
            race.step(50)
            for n in range(900 // steps):
                if n * steps == 300:
                    race.world.props[0].place(position=(60, 0, 5))
                    race.cars[0].change({"body.mass": 999})
                race.step(steps)
        replay, times = hp.load_replay(path), np.arange(0, 7, 0.05)
        heights = [replay.props(time)[0].pose.position[2] for time in times]
        masses = [replay.cars(time)[0].spec.body.mass for time in times]
        results.append((telemetry.to_numpy(), replay.telemetry().to_numpy(), heights, masses))
    assert (len(telemetry), max(heights), masses[-1]) == (951, pytest.approx(5, abs=0.1), 999)
    np.testing.assert_equal(*results)
