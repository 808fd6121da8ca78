"""With `NUMBA_DISABLE_JIT=1` everything runs as plain Python, and gives the same bits."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

PROGRAM = """
import hashlib, tempfile
import numpy as np, gymnasium, hairpin as hp, hairpin.gym
from driving import PRESETS

# Every preset, and two pairs of them collide.
world = hp.World(hp.Ground.flat(), hz=60)
for n, name in enumerate(PRESETS):
    place = (6.0 * (n % 2), 20.0 * (n // 2) + 0.3 * n)
    car = world.add_car(hp.load_car(name), place, heading=np.pi * (n % 2), speed=15 * (n < 4))
    car.control(throttle=1, steer=0.2)
before = car.speed
world.run(0.15)
assert car.speed > before and world.cars[0].speed < 14
print(world.state_hash(), hp.Overlays(world, "velocity,tyres").sketch(car).labels[0].text)

track = hp.Track.from_points([(0, 0), (15, 0), (30, 1)], closed=False)
race = hp.Race(hp.World(track, hz=30), countdown=0)
race.add_car(hp.load_car("arcade"), driver=hp.Driver())
with tempfile.TemporaryDirectory() as folder:
    with hp.record_replay(race, f"{folder}/a.replay"):
        race.run()
    print(hp.load_replay(f"{folder}/a.replay").poses(1.0).position.tolist())
assert [row.status for row in race.results()] == ["finished"]
print(race.world.state_hash(), [row.total_s for row in race.results()])

cars = gymnasium.make_vec("hairpin/Race-v0", 2, track=track)
cars.reset(seed=0)
print(hashlib.sha256(cars.step(np.ones(cars.action_space.shape))[0]).hexdigest())
"""


def run(**environment):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | environment
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", PROGRAM],
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_plain_python_races_to_the_same_bits(tmp_path):
    assert run(NUMBA_DISABLE_JIT="1", HAIRPIN_CACHE=str(tmp_path)) == run()
    assert not (tmp_path / "compiled").exists()
