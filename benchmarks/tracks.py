"""What a track's length costs: to bake, in memory and for each step; and how soon Spa is ready.

Each bake has a process of its own, for its peak memory. Times are CPU time, and the least of
several rounds. It exits with 1 if a ratio is over its limit.
"""

import argparse
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import hairpin as hp
from hairpin.content.bake.cache import track_key
from hairpin.content.caches import TRACKS

SPA = Path(__file__).resolve().parents[2] / "shared/data/tracks/tum/Spa.csv"
SHORT, LONG = 5_000, 50_000
CARS = 20
HEADINGS = {  # at each distance along the road
    "lap": lambda s, length: 2 * np.pi * s / length + 0.9 * np.sin(2 * np.pi * s / 500),
    "stage": lambda s, _: 0.9 * np.sin(2 * np.pi * s / 500),
    "switchbacks": lambda s, _: np.pi / 2 * np.tanh(12 * np.sin(np.pi * s / 500)),
}


def layout(kind, length):
    """A hilly road, with a gravel trap and a barrier of its own in every 500 m."""
    distance = np.arange(0, length, 20.0)
    heading = HEADINGS[kind](distance, length)
    places = 20 * np.cumsum(np.column_stack([np.cos(heading), np.sin(heading)]), axis=0)
    return hp.Track.from_points(
        np.column_stack([places, 6 * np.sin(2 * np.pi * distance / 2500)]),
        closed=kind == "lap",
        stretches=[
            {"start": start, "end": start + 100, "runoff_surface": "gravel"}
            for start in range(100, length, 500)
        ],
        barriers=[{"points": [(x - 12, y - 12), (x + 12, y + 12)]} for x, y in places[5::25]],
    )


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def peak_bytes():
    """NaN on Windows, which has no `resource`."""
    if sys.platform == "win32":
        return np.nan
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def bake(kind, length):
    """Seconds and bytes, with the cache empty."""
    hp.Track.from_points([(0, 0), (9, 0), (9, 9)]).ground.height((0, 0))  # loads compiled code
    with tempfile.TemporaryDirectory() as os.environ["HAIRPIN_CACHE"]:
        before = peak_bytes()
        return seconds(lambda: layout(kind, length).barriers), peak_bytes() - before


def bake_apart(kind, length):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(bake, kind, length).result()


def step_ratio(rounds):
    """Cars spread round each lap coast for a second, over the same kinds of place on both."""
    worlds = []
    for length in (SHORT, LONG):
        track = layout("lap", length)
        world = hp.World(track)
        for car in range(CARS):
            at = 500 * (car * length // 500 // CARS) + 25 * car
            world.add_car(hp.load_car(), track.point(at), heading=track.heading(at), speed=20)
        worlds.append((world, world.snapshot()))

    def coast(world, start):
        world.restore(start)
        return seconds(lambda: world.step(120))

    times = [[coast(*one) for one in worlds] for _ in range(50 * rounds)]
    short, long = np.min(times, axis=0)
    return long / short


def three_laps(track):
    race = hp.Race(hp.World(track), laps=3)
    race.add_car(hp.load_car(), driver=hp.Driver())
    race.advance(0.1)  # the driver's planning is not simulation
    return seconds(race.run)


def spa_times(path, rounds):
    """Seconds to load and bake, to load from the cache, and to simulate three laps."""
    track, times = hp.load_track(path), []
    for _ in range(rounds):
        TRACKS.path(track_key(track.route)).unlink(missing_ok=True)
        loads = [seconds(lambda: hp.load_track(path).barriers) for _ in range(2)]
        times.append([*loads, three_laps(track)])
    return np.min(times, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--spa", type=Path, default=SPA)
    options, over = parser.parse_args(), []

    def report(name, ratio, limit, detail=""):
        print(f"{name:44}{ratio:6.2f}  (at most {limit:.2f})  {detail}", flush=True)
        over.append(ratio > limit)

    for kind in HEADINGS:
        runs = [[bake_apart(kind, one) for one in (SHORT, LONG)] for _ in range(options.rounds)]
        short, long = np.min(runs, axis=0)
        for name, a, b in zip(("s", "MB"), short / (1, 1e6), long / (1, 1e6), strict=True):
            ratio = (b / LONG) / (a / SHORT)
            report(f"{kind}: {name} per km, 50 km over 5 km", ratio, 1.25, f"{a:.2f}, {b:.2f}")
    report("a step, 50 km over 5 km", step_ratio(options.rounds), 1.2)
    cold, cached, laps = spa_times(options.spa, options.rounds)
    detail = f"{cached:.2f} s, {laps:.2f} s; with baking, {cold:.2f} s: {cold / laps:.2f}"
    report("Spa from the cache, over three laps", cached / laps, 1.0, detail)
    return int(any(over))


if __name__ == "__main__":
    sys.exit(main())
