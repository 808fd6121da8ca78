"""What an effect and a change of pace cost to ask for, and what a game's features add to a step.

uv run python benchmarks/effects.py
"""

import time
from functools import partial

import numpy as np

import hairpin as hp

TRACK, KART = hp.load_track("circuit"), hp.load_car("kart")
STEPS = 1200


def race_of(spec=KART):
    race = hp.Race(hp.World(TRACK), laps=None, countdown=0)
    for skill in np.linspace(0.8, 0.95, 6):
        race.add_car(spec, driver=hp.Driver(skill))
    race.run(10)
    return race


def with_triggers(appeal):
    race, draw = race_of(), np.random.default_rng(0)
    for n, place in enumerate(np.linspace(0, TRACK.length, 200, endpoint=False)):
        point = TRACK.point(place, draw.uniform(-4, 4))
        race.world.add_trigger(point, radius=1, appeal=appeal * (-1) ** n)
    return race


def with_effects():
    race = race_of()
    race.world.fleet.add_effect(seconds=1e6, power=1.1, grip=0.95)
    return race


def least_times(calls, rounds=25):
    """The least CPU time of each call. They take turns, so that a busy machine slows all alike."""
    least = dict.fromkeys(calls, np.inf)
    for _ in range(rounds):
        for name, call in calls.items():
            start = time.process_time()
            call()
            least[name] = min(least[name], time.process_time() - start)
    return least


def repeat(call, race):
    """A step follows each call, so that any work that it puts off is counted."""
    for _ in range(STEPS):
        call()
        race.step()


def main():
    race = race_of()
    car = race.cars[0]
    asks = {
        "nothing": lambda: None,
        "add_effect": lambda: car.add_effect(seconds=0.005, power=1.1),
        "a change of pace": lambda: setattr(race.driver(car), "pace", 0.99),
        "a change of controls": lambda: race.driver(car).controls.update(clutch=0.0),
    }
    least = least_times({name: partial(repeat, call, race) for name, call in asks.items()}, 9)
    for name in list(asks)[1:]:
        print(f"{name}: {1e6 * (least[name] - least['nothing']) / STEPS:.1f} µs")

    races = {
        "plain": race_of(),
        "an effect on every car": with_effects(),
        "the drift on every car": race_of(KART.change({"arcade.drift": True})),
        "200 triggers with no appeal": with_triggers(0),
        "200 triggers with appeal": with_triggers(1),
    }
    least = least_times({name: partial(race.step, STEPS) for name, race in races.items()})
    print(f"a step of six karts: {1e6 * least['plain'] / STEPS:.1f} µs")
    for name in list(races)[1:]:
        print(f"with {name}: {least[name] / least['plain'] - 1:+.0%}")


if __name__ == "__main__":
    main()
