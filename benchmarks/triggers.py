"""What triggers cost, as ratios measured in one run. It exits with 1 if one is over its limit.

Each pair is stepped in turn, a little at a time, so that both feel the same noise.
"""

import math
import statistics
import sys
import time

import numpy as np

import hairpin as hp

TRACK, CAR = hp.load_track("circuit"), hp.load_car("roadster")


def seconds(step, count):
    start = time.process_time()
    for _ in range(count):
        step()
    return (time.process_time() - start) / count


def compare(name, limit, first, second, steps_a_call, calls, rounds):
    """Each of `first` and `second` is a race or a world."""
    sides = [lambda one=one: one.step(steps_a_call) for one in (first, second)]
    costs = [[seconds(side, calls) / steps_a_call for side in sides] for _ in range(rounds)]
    ratio = statistics.median(after / before for before, after in costs)
    before, after = 1e6 * np.median(costs, axis=0)
    verdict = "ok" if ratio <= limit else "TOO SLOW"
    print(f"{name:58} {before:7.2f} {after:7.2f} {ratio:6.3f} {limit:6.2f}  {verdict}", flush=True)
    return ratio <= limit


def race_with(count, **settings):
    """Spheres and boxes in turn, spread along the lap and across the road."""
    race = hp.Race(hp.World(TRACK), laps=None, countdown=0)
    for n in range(6):
        race.add_car(CAR, driver=hp.Driver(skill=1 - 0.02 * n))
    for n in range(count):
        point = TRACK.point(TRACK.length * n / count, 4 * math.sin(2 * n))
        shape = {"size": (2, 2, 2)} if n % 2 else {"radius": 1.0}
        race.world.add_trigger(point, **shape, **settings)
    race.run(5)
    return race


def fleet_with(count, speed=0.0):
    """1,000 cars that circle on a square kilometre."""
    rng, world = np.random.default_rng(0), hp.World(hp.Ground.flat())
    fleet = world.add_cars(CAR, 1000 * rng.random((1000, 2)), speed=20, collide=False)
    fleet.control(throttle=0.3, steer=0.05)
    for point in 1000 * rng.random((count, 2)):
        world.add_trigger(point, radius=2, velocity=(speed, 0))
    world.step(10)
    return world


def time_calls():
    race = race_with(2000)
    world, car, trigger = race.world, race.cars[0], race.world.triggers[0]
    here, ahead = car.position, car.forward
    calls = {
        "Add and remove one": lambda: world.remove(world.add_trigger(here, radius=1)),
        "Move one": lambda: setattr(trigger, "position", here),
        "A ray of 100 m": lambda: world.raycast(here, ahead),
        "cars_near": lambda: world.cars_near(here, 30),
        "A step": race.step,
        "Move one, and a step": lambda: (setattr(trigger, "position", here), race.step()),
    }
    print("\nIn a six-car race with 2,000 triggers, in µs")
    for name, call in calls.items():
        call()
        print(f"{name:58} {1e6 * min(seconds(call, 200) for _ in range(5)):7.2f}")


def main():
    print(f"{'A step, in µs':58} without    with  ratio  limit")
    called = {"on_enter": lambda car, trigger: None}
    races = (
        ("Six cars, 200 triggers, a step a call", 1.1, 200, {}, 1, 120),
        ("Six cars, 200 triggers, 120 steps a call", 1.1, 200, {}, 120, 1),
        ("Six cars, 200 with callbacks, a step a call", math.inf, 200, called, 1, 120),
        ("Six cars, 200 with callbacks, 120 steps a call", math.inf, 200, called, 120, 1),
        ("Six cars, 2,000 triggers, 120 steps a call", 2.5, 2000, {}, 120, 1),
    )
    passed = [
        compare(name, limit, race_with(0), race_with(count, **settings), *calls, rounds=120)
        for name, limit, count, settings, *calls in races
    ]
    for name, speed in ("still", 0.0), ("moving", 30.0):
        pair = fleet_with(0), fleet_with(2000, speed)
        passed.append(compare(f"1,000 cars, 2,000 {name} triggers", 1.5, *pair, 10, 1, rounds=30))
    time_calls()
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
