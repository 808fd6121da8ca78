"""The state of a race as datagrams: what survives, what it costs, and what is refused."""

import contextlib
import struct

import numpy as np
import pytest
from net.meeting import ring

import hairpin as hp
from hairpin.net.client.interpolation import InterpolationBuffer
from hairpin.net.client.prediction import Prediction
from hairpin.net.protocol import car_rows as rows
from hairpin.net.protocol.codec import ProtocolError, encode
from hairpin.net.protocol.controls import Controls
from hairpin.net.protocol.datagrams import MOST_BYTES, STATES_A_SECOND, StateReader, StateWriter
from hairpin.net.protocol.messages import MAX_CARS, State
from hairpin.net.transport.connection import MAX_DATAGRAM
from hairpin.overlay.world_frames import WorldFrames

FAR_AWAY = ring(120, middle=(600_000, 5_000_000))
PACKET_OVERHEAD = 28 + 32  # bytes of IP and UDP, and of QUIC


def race_of(specs):
    race = hp.Race(hp.World(FAR_AWAY), countdown=0.5)
    for spec in specs:
        race.add_car(spec).control(throttle=0.7, steer=0.05)
    return race


def both_ends(specs):
    """A race that is under way, with a client's reader and prediction for its first car."""
    race, copy = race_of(specs), race_of(specs)
    race.run(2.5)
    prediction = Prediction(copy.world, 0)
    return race, StateReader(copy.cars, FAR_AWAY, prediction.own), prediction


def eight_wheeler():
    truck = hp.load_car("truck")
    axles = [axle.model_dump() for axle in truck.axles]
    return truck.change({"axles": [axles[0], axles[0] | {"position": 0.5}, *axles[1:]]})


@pytest.mark.parametrize("preset", ["roadster", "formula", "truck"])
def test_a_car_restored_alone_goes_on_as_the_original_does(preset):
    race, reader, prediction = both_ends([hp.load_car(preset)])
    seen = reader.read(StateWriter(race).datagrams(0)[0])
    prediction.own.restore(seen.own)
    race.step(60)
    prediction.world.step(60)
    assert seen.green == 60
    # Single precision is 1e-6 m/s at these speeds. Without the warm start, it is 100 times this.
    assert prediction.car.position == pytest.approx(race.cars[0].position, abs=1e-5, rel=0)


def test_a_restored_car_goes_on_with_its_drift_and_its_effects():
    race, reader, prediction = both_ends([hp.load_car("arcade")])
    car = race.cars[0]
    car.control(steer=0.3, handbrake=1)
    car.add_effect(seconds=0.6, push=3)
    car.add_effect(seconds=2, grip=0.5)
    race.step(30)
    seen = reader.read(StateWriter(race).datagrams(0)[0])
    prediction.own.restore(seen.own)
    assert seen.rows[0, rows.AT["drifting"]] == prediction.car.drifting == 1
    race.step(60)
    prediction.world.step(60)
    assert prediction.car.position == pytest.approx(car.position, abs=1e-5, rel=0)
    assert prediction.car.drift_charge == pytest.approx(car.drift_charge)


def test_an_eight_wheeler_with_every_effect_fits_a_datagram():
    race, reader, _ = both_ends([eight_wheeler()])
    for n in range(8):
        race.cars[0].add_effect(seconds=1 + n, power=1.1, grip=0.9, drag=2, push=1, spin=0.1)
    datagrams = StateWriter(race).datagrams(0)
    assert max(map(len, datagrams)) <= MOST_BYTES
    assert reader.read(datagrams[0]).own


def test_rows_keep_what_there_is_to_see_and_hear_far_from_the_origin():
    specs = [hp.load_car("roadster"), hp.load_car("truck")]
    race, reader, _ = both_ends(specs)
    race.cars[1].collide = False
    seen, true = reader.read(StateWriter(race).datagrams(None)[0]), WorldFrames(race.world).frame()
    cars = rows.readings(seen.rows[np.argsort(seen.cars)], rows.wheels_fitted(specs))
    for name, half_step in {"position": 5e-4, "velocity": 5e-3, "rpm": 0.5, "brake": 0}.items():
        assert cars[name] == pytest.approx(getattr(true, name), abs=half_step * 1.001, rel=0)
    for name, half_step in {"spin": 0.01, "slip_ratio": 0.01, "compression": 0.002}.items():
        assert cars[f"wheels.{name}"] == pytest.approx(getattr(true.wheels, name), abs=half_step)
    assert cars["wheels.load"] == pytest.approx(true.wheels.load, rel=0.04)
    assert cars["solid"].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("count", "spec", "most_bytes"),
    [(16, hp.load_car, 33_000), (MAX_CARS, hp.load_car, 40_000), (16, eight_wheeler, 45_000)],
)
def test_datagrams_fit_a_packet_and_the_budget_and_tell_of_every_car(count, spec, most_bytes):
    race, reader, _ = both_ends([spec()] * count)
    writer, sizes, told = StateWriter(race), [], []
    for _ in range(STATES_A_SECOND):
        race.step(writer.every)
        writer.capture()
        datagrams = writer.datagrams(0)
        sizes += [len(encode(State(10**6, 10**9, data, 10**9, True))) for data in datagrams]
        told.append({n for data in datagrams for n in reader.read(data).cars.tolist()})
    assert max(sizes) <= MAX_DATAGRAM
    assert sum(sizes) + PACKET_OVERHEAD * len(sizes) < most_bytes
    assert all(cars >= set(range(4)) for cars in told)  # the nearest, every time
    assert set.union(*told[-3:]) == set(range(count))


def test_a_damaged_state_is_refused_or_else_safe_to_step_from():
    """Compiled code checks no index, so a miss here could be a crash rather than an exception."""
    race, reader, prediction = both_ends([hp.load_car("roadster")] * 3)
    good, dice, outcomes = StateWriter(race).datagrams(0)[0], np.random.default_rng(0), set()
    rows_before, start = reader.read(good).rows, prediction.world.snapshot()
    for _ in range(600):
        data = bytearray(good)
        value = dice.choice([np.nan, np.inf, -1, 0.5, 0, 1e-30, 1e3, -1e3, 9e8, -9e8, 1e30])
        at = 5 + 4 * dice.integers(len(data) // 4 - 2)
        data[at : at + 4] = struct.pack("<f", value) if dice.random() < 0.7 else dice.bytes(4)
        try:
            seen, history = reader.read(bytes(data)), InterpolationBuffer(rows_before)
            history.add(0, seen.cars, seen.rows)
            prediction.rewind(0, seen.own, history.at(0), driving=False)
            prediction.run_to(5, lambda tick: Controls())
        except ProtocolError:
            outcomes.add("refused")
        else:
            outcomes.add("stepped")
            assert np.isfinite(prediction.world.fleet.position).all()
        prediction.world.restore(start)
    assert outcomes == {"refused", "stepped"}


def test_a_state_that_is_cut_short_loses_only_whole_cars():
    race, reader, _ = both_ends([hp.load_car("roadster")] * 2)
    good, counts = StateWriter(race).datagrams(0)[0], []
    for end in range(len(good) + 1):
        with contextlib.suppress(ProtocolError):
            counts.append(len(reader.read(good[:end]).cars))
    assert counts == [0, 1, 2]
