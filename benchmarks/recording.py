"""What recording costs a 20-car race, in time and on disk, and how quickly a replay reads.

Each recorder has its own copy of the same race. They take turns, five seconds at a time, so that
whatever else the machine is doing weighs on all alike. It exits with 1 if a target is missed.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads would count as CPU time

import numpy as np

import hairpin as hp

CARS, SECONDS, TURN = 20, 180, 5
MOST_MB_A_MINUTE, MOST_SLOWING = 2.0, 0.15


def new_race(track):
    race = hp.Race(hp.World(track), laps=100)
    for skill in np.linspace(0.75, 1.0, CARS):
        race.add_car(hp.load_car("roadster"), driver=hp.Driver(skill=skill))
    return race


def cpu_seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def measure(name, folder):
    track, path = hp.load_track(name), folder / f"{name}.replay"
    races = {kind: new_race(track) for kind in ("nothing", "replay", "best laps", "telemetry")}
    recorder = hp.record_replay(races["replay"], path)
    hp.BestLaps(folder / "laps.sqlite").watch(races["best laps"])
    hp.record_telemetry(races["telemetry"], hz=20)
    for race in races.values():
        race.run(4.0)  # the countdown, and compiling
    turns = [
        {kind: cpu_seconds(race.run, TURN) for kind, race in races.items()}
        for _ in range(SECONDS // TURN)
    ]
    recorder.close()
    totals = {kind: sum(turn[kind] for turn in turns) for kind in races}
    slowing = {kind: total / totals["nothing"] - 1 for kind, total in totals.items()}

    opening = cpu_seconds(hp.load_replay, path)
    replay = hp.load_replay(path)
    size = path.stat().st_size / 1e6 / ((replay.end - replay.start) / 60)
    anywhere = np.random.default_rng(0).uniform(0, replay.end, 200)
    seeking = statistics.median(cpu_seconds(replay.poses, moment) for moment in anywhere)
    playing = cpu_seconds(lambda: [replay.poses(frame / 60) for frame in range(600)]) / 600

    print(
        f"{name}: {CARS} cars for {SECONDS} s, {totals['nothing'] / SECONDS / 120e-6:.0f} µs a step"
    )
    print(f"  replay size        {size:6.2f} MB a minute (target: under {MOST_MB_A_MINUTE:g})")
    print(f"  slowed by replay   {slowing['replay']:6.1%} (target: under {MOST_SLOWING:.0%})")
    print(f"  by best laps       {slowing['best laps']:6.1%}")
    print(f"  by 20 Hz telemetry {slowing['telemetry']:6.1%}")
    print(f"  opening            {opening * 1e3:6.1f} ms")
    print(f"  seeking anywhere   {seeking * 1e3:6.2f} ms")
    print(f"  playing, a frame   {playing * 1e3:6.2f} ms")
    return size < MOST_MB_A_MINUTE and slowing["replay"] < MOST_SLOWING


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        met = [measure(name, Path(folder)) for name in ("circuit", "rallycross")]
    sys.exit(0 if all(met) else 1)
