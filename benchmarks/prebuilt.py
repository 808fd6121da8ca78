"""The prebuilt core's speed, as a share of Numba's. It exits with 1 if one is under 0.95.

Each back end has a process of its own. They take turns at the same short pieces of work.
"""

import os
import statistics
import subprocess
import sys
import time

import numpy as np

import hairpin as hp

ROUNDS, LEAST_SHARE = 41, 0.95


def world_of(count):
    world = hp.World(hp.Ground.flat())
    places = [(30.0 * (n % 32), 30.0 * (n // 32)) for n in range(count)]
    world.add_cars(hp.load_car(), places).control(throttle=0.2, steer=0.8)
    return world


def cases():
    one, twenty, many = map(world_of, (1, 20, 1024))
    race = hp.Race(hp.World(hp.load_track("circuit")), laps=None)
    for skill in np.linspace(0.75, 1, 8):
        race.add_car(hp.load_car(), driver=hp.Driver(skill=skill))
    return {
        "1 car, a call for each step": lambda: [one.step() for _ in range(4000)],
        "20 cars": lambda: twenty.step(1000),
        "1024 cars": lambda: many.step(40),
        "a race of 8": lambda: race.step(800),
        "a car's reading": lambda: [car.speed for car in one.cars * 10_000],
    }


def work():
    for name, case in (all_cases := cases()).items():
        case()
        print(name)
    print(flush=True)
    for line in sys.stdin:
        start = time.process_time()
        all_cases[line.strip()]()
        print(time.process_time() - start, flush=True)


def start(core):
    environment = os.environ | {"HAIRPIN_CORE": str(core), "OPENBLAS_NUM_THREADS": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, __file__, "work"], env=environment, **pipes)


def seconds(worker, name):
    print(name, file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


def main():
    from hairpin.jit.prebuilt import this_target
    from hairpin.pack.build import build_cores
    from hairpin.pack.targets import find_target

    (core,) = build_cores([find_target(this_target())])
    with start("numba") as numba, start(core) as prebuilt:
        names, _ = (
            [line.strip() for line in iter(w.stdout.readline, "\n")] for w in (numba, prebuilt)
        )
        shares = {
            name: statistics.median(
                seconds(numba, name) / seconds(prebuilt, name) for _ in range(ROUNDS)
            )
            for name in names
        }
    for name, share in shares.items():
        print(f"{share:5.2f}  {name}")
    return min(shares.values()) >= LEAST_SHARE


if __name__ == "__main__":
    work() if sys.argv[1:] == ["work"] else sys.exit(0 if main() else 1)
