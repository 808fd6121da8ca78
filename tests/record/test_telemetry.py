import csv
import re

import numpy as np
import pytest
from pyarrow import parquet
from recording import disk_full_at, new_race

import hairpin as hp


def flat_car(name="roadster", **start):
    world = hp.World(hp.Ground.flat())
    return world, world.add_car(hp.load_car(name), **start)


def test_steer_is_what_the_car_reads_and_steer_input_is_what_was_asked():
    world = hp.World(hp.Ground.flat())
    car = world.add_car(hp.load_car("roadster").change({"assists.smoothing": 1.0}), speed=20)
    telemetry = hp.record_telemetry(car)
    car.control(steer=1.0)
    world.run(0.25)
    assert telemetry["steer"][-1] == car.steer == pytest.approx(0.25)  # full travel takes 1 s
    assert telemetry["steer_input"][-1] == car.steer_input == 1.0

    car.control(steer_angle=-0.02)
    world.step()
    assert telemetry["steer"][-1] == car.steer == 0
    assert car.steer_input == pytest.approx(-0.02 / car.spec.steering.limit(car.speed))


def test_channels_that_follow_from_the_motion_hold_over_a_long_slide():
    """They are worked out when read, some hundreds of samples at a time."""
    world, car = flat_car("drift", speed=25)
    telemetry, seen = hp.record_telemetry(car), []
    world.on_step(lambda *_: seen.append([car.heading, car.slip_angle, *car.local_velocity]))
    car.control(throttle=1, steer=0.8)
    world.step(2000)
    names = "heading", "slip_angle", "local_velocity"
    assert np.column_stack([telemetry[name] for name in names])[:-1].tolist() == seen


def test_recording_does_not_change_the_run():
    hashes = []
    for recorded in (False, True):
        race = new_race()
        if recorded:
            hp.record_telemetry(race)
            hp.record_telemetry(race.cars[0])
        race.run(5)
        hashes.append(race.world.state_hash())
    assert hashes[0] == hashes[1]


def test_rate_window_and_stop():
    world, car = flat_car(speed=10)
    with hp.record_telemetry(car, hz=20, keep=2) as telemetry:
        world.run(30)
    world.run(1)
    assert telemetry["time"] == pytest.approx(np.linspace(28, 30, 41))


def test_a_restore_drops_what_it_undid():
    world, car = flat_car(speed=10)
    telemetry = hp.record_telemetry(car, hz=10)
    world.run(1)
    saved = world.snapshot()
    car.control(brake=1)
    world.run(1)
    world.restore(saved)
    world.run(0.5)
    assert telemetry["time"] == pytest.approx(np.linspace(0, 1.5, 16))
    assert telemetry["brake"].max() == 0


def test_a_fleet_of_unlike_cars_in_a_world_that_changes():
    world, car = flat_car(speed=10)
    truck = world.add_car(hp.load_car("truck"), (0, 20), speed=5)
    telemetry = hp.record_telemetry(world.fleet, hz=2)
    world.run(0.9)
    world.remove_car(car)
    world.add_cars(hp.load_car("kart"), [(10 * n, 50) for n in range(70)])  # the arrays move
    world.run(0.6)
    assert telemetry["present"].tolist() == [[True, True]] * 2 + [[False, True]] * 2
    assert np.isnan(telemetry["speed"][2:, 0]).all()
    assert np.isnan(telemetry["wheel5_load"][:, 0]).all()
    assert telemetry.of("truck")["wheel5_load"][-1] == truck.wheels[5].load
    assert "wheel5_load" not in telemetry.of(0).units


def test_a_race_adds_its_timing_and_any_car_that_joins_late():
    race = new_race()
    telemetry = hp.record_telemetry(race, hz=10)
    race.add_car(hp.load_car("kart"), name="Cy", driver=hp.Driver())
    race.run(26)
    assert telemetry.names == ("Ada", "Bo", "Cy")
    for row in race.standings():
        own = telemetry.of(row.car)
        for name in ("rank", "status", "laps", "progress", "current_lap_time", "total_time"):
            assert own[name][-1] == pytest.approx(getattr(row, name), abs=1e-3)


def test_a_car_picks_its_own_telemetry():
    world, first = flat_car()
    second = world.add_car(hp.load_car("kart"), (0, 10), speed=5)
    telemetry = hp.record_telemetry(world.fleet)
    world.run(0.1)
    for car in (first, second):
        assert telemetry.of(car)["speed"][-1] == pytest.approx(car.speed)
    with pytest.raises(hp.InputError, match="not among the cars"):
        telemetry.of(flat_car()[1])


def test_a_vector_can_be_read_whole():
    world, car = flat_car(speed=10, heading=1.0)
    one, fleet = hp.record_telemetry(car), hp.record_telemetry(world.fleet)
    world.run(0.1)
    for name in ("position", "orientation", "local_velocity"):
        assert name in one
        assert one[name][-1] == pytest.approx(getattr(car, name))
        assert fleet[name][-1] == pytest.approx(getattr(world.fleet, name))
    assert one.to_numpy(["position"]).dtype.names[3:] == ("position_x", "position_y", "position_z")


@pytest.fixture(scope="module")
def awkward():
    names = ["=1+1", "+x", "@SUM(A1)", "\t=2", "007", "1-2", "Mar 3", "true", 'a;=1,"b"\n', "Zoë"]
    race = new_race(names)
    with hp.record_telemetry(race, hz=2) as telemetry:
        race.run(3)
    return telemetry


def test_names_stay_text_in_a_spreadsheet(awkward, tmp_path):
    awkward.save(tmp_path / "run.csv", ["speed", "gear"])
    assert (tmp_path / "run.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    for delimiter in ",;":
        with (tmp_path / "run.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.reader(file, delimiter=delimiter))
        assert not any(cell.lstrip().startswith(("=", "+", "@")) for row in rows for cell in row)
    with (tmp_path / "run.csv").open(encoding="utf-8-sig", newline="") as file:
        headings, *rows = csv.reader(file)
    assert headings == ["name", "car", "time [s]", "speed [m/s]", "gear"]
    guarded = [f"'{name}" for name in awkward.names[:8]]
    assert [row[0] for row in rows[:: len(awkward)]] == [*guarded, *awkward.names[8:]]
    assert [float(row[3]) for row in rows] == awkward["speed"].T.ravel().tolist()


def test_parquet_and_numpy_hold_every_value_and_unit(awkward, tmp_path):
    awkward.save(tmp_path / "run.parquet")
    awkward.save(tmp_path / "run.NPZ")
    table, records = parquet.read_table(tmp_path / "run.parquet"), awkward.to_numpy()
    with np.load(tmp_path / "run.NPZ") as arrays:
        units = dict(arrays["units"].tolist())
        for name, unit in awkward.units.items():
            assert table[name].to_pylist() == arrays[name].tolist() == records[name].tolist()
            assert table.schema.field(name).metadata[b"unit"].decode() == units[name] == unit
        assert table["name"][0].as_py() == arrays["name"][0] == "=1+1"
    assert records["rpm"][records["car"] == 3].tolist() == awkward.of(3)["rpm"].tolist()


@pytest.mark.parametrize("name", ["run.csv", "run.parquet", "run.npz"])
def test_a_full_disk_leaves_the_old_file(awkward, tmp_path, name):
    awkward.save(tmp_path / name, ["speed"])
    before = (tmp_path / name).read_bytes()
    with disk_full_at(4000), pytest.raises(hp.InputError, match=f"{name}: can't be written"):
        awkward.save(tmp_path / name)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda t: t["sped"], "did you mean 'speed'"),
        (lambda t: t.of("Zoe"), "no car is called 'Zoe'"),
        (lambda t: t.of("nobody"), re.escape(repr("\t=2"))),
        (lambda t: t.of(10), "from 0 to 9"),
        (lambda t: t.save("run.xlsx"), r"must end in \.csv, \.parquet, \.npz"),
        (lambda t: t.to_numpy("speed"), "a list of names"),
        (lambda t: hp.record_telemetry(flat_car()[0]), "a Car, a Fleet or a Race"),
        (lambda t: hp.record_telemetry(flat_car()[1], hz=0), "hz must be"),
        (lambda t: hp.record_telemetry(hp.World(hp.Ground.flat()).fleet), "no cars"),
    ],
)
def test_misuse_is_explained(awkward, misuse, message):
    with pytest.raises(hp.InputError, match=message):
        misuse(awkward)
