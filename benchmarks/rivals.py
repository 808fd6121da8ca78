"""How cleanly a full field races, and what a race costs beside its bare physics.

uv run python benchmarks/rivals.py [TRACK ...] [--seeds 5] [--car roadster | mixed] [--cost]
"""

import argparse
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np

import hairpin as hp
from hairpin.car.loading import preset_names

TUM = Path(__file__).parents[2] / "shared/data/tracks/tum"
BUILT_IN = ["circuit", "oval", "rallycross", "hillclimb", "proving-ground"]
CARS, LAPS = 20, 3
SKILLS, AGGRESSIONS = (0.75, 1.0), (0.2, 0.8)  # as in `hairpin race`
HARD = 2.0  # m/s
LEAST_FINISHED, MOST_RESCUES, MOST_HARD, MOST_COST = 0.98, 1 / 50, 1 / 10, 2.5
MOST_CHANGE_COST = 4.0  # s of racing; laying a driver's paths again would cost far more
SPELL = 30  # steps: short enough that cars whose controls are held still go the same way


def new_race(track, car, seed):
    dice, race = np.random.default_rng(seed), hp.Race(hp.World(track), laps=LAPS, seed=seed)
    specs = [hp.load_car(name) for name in (preset_names() if car == "mixed" else [car])]
    for _ in range(CARS):
        driver = hp.Driver(dice.uniform(*SKILLS), dice.uniform(*AGGRESSIONS))
        race.add_car(specs[dice.integers(len(specs))], driver=driver)
    return race


def tally(race):
    """A contact between two cars counts once for each."""
    contacts = [event for event in race.run() if event.kind == "contact"]
    rows = race.results()
    return Counter(
        cars=len(rows),
        finished=sum(row.status == "finished" for row in rows),
        laps=sum(row.laps for row in rows),
        rescues=sum(row.rescues for row in rows),
        contacts=len(contacts),
        hard=sum(event.closing_speed >= HARD for event in contacts),
        gained=sum(max(row.car + 1 - row.rank, 0) for row in rows),
    )


def show(name, counts):
    cells = [counts[key] for key in ("laps", "rescues", "contacts", "hard", "gained")]
    finished = f"{counts['finished']} of {counts['cars']}"
    print("|", " | ".join(map(str, [name, finished, *cells])), "|", flush=True)


def cpu_seconds(step, steps=SPELL):
    start = time.process_time()
    for _ in range(steps):
        step()
    return time.process_time() - start


def cost(track, car):
    """The same spells, all through a race, are stepped as a race and as a world of ghosts."""
    race, world, ratios = new_race(track, car, 0), hp.World(track), []
    world.add_cars([car.spec for car in race.cars], [car.position for car in race.cars])
    race.run(4.0)
    while not any(row.finished for row in race.standings()):
        world.restore(bytes(race.world.snapshot()))
        world.fleet.collide = False
        for warmed in (world, race):
            warmed.step(3)
        ratios.append((cpu_seconds(race.step), cpu_seconds(world.step)))
        race.run(1.0)
    whole, bare = (1e6 * statistics.fmean(part) / SPELL for part in zip(*ratios, strict=True))
    print(f"A step: {whole:.1f} µs, {whole / bare:.2f} times the bare physics' {bare:.1f} µs")
    return whole / bare


def change_cost(track, car):
    """Time the step after a driver's car is changed, against a second of the race."""
    race = new_race(track, car, 0)
    race.run(5.0)
    tuned, mass = race.cars[0], race.cars[0].spec.body.mass
    changes = {
        "colour": [{"appearance.colour": f"#{n:02x}0000"} for n in range(9)],
        "mass": [{"body.mass": mass * (1 + n / 100)} for n in range(1, 10)],
    }
    second, worst = cpu_seconds(race.step, steps=round(race.world.hz)), 0.0
    for name, some in changes.items():
        seconds = []
        for change in some:
            tuned.change(change)
            seconds.append(cpu_seconds(race.step, steps=1))
        median = statistics.median(seconds)
        print(f"A new {name}: {1e3 * median:.1f} ms, as much as {median / second:.2f} s of racing")
        worst = max(worst, median / second)
    return worst


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", nargs="*")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--car", default="roadster", help='a preset, or "mixed"')
    parser.add_argument("--cost", action="store_true", help="only time a race")
    options = parser.parse_args()
    real = {path.stem: path for path in sorted(TUM.glob("*.csv")) if path.stem != "reference"}
    cheap = cost(hp.load_track("circuit"), options.car) <= MOST_COST
    cheap &= change_cost(hp.load_track("circuit"), options.car) <= MOST_CHANGE_COST
    if options.cost:
        return cheap

    print("| Track | Finished | Car-laps | Rescues | Contacts | Hard | Places gained |")
    print("| --- " * 7 + "|")
    total = Counter()
    for name in options.tracks or [*real, *BUILT_IN]:
        track, counts = hp.load_track(real.get(name, name)), Counter()
        for seed in range(options.seeds):
            counts += tally(new_race(track, options.car, seed))
        show(name, counts)
        total += counts
    show("All", total)
    clean = total["rescues"] < MOST_RESCUES * total["laps"] and (
        total["hard"] < MOST_HARD * total["laps"]
    )
    return cheap and clean and total["finished"] >= LEAST_FINISHED * total["cars"]


if __name__ == "__main__":
    sys.exit(0 if main() else "A target was missed.")
