"""What a racing line costs: beside the TUM optimiser on Monza, and as the track grows.

Times are CPU time on one thread, and the least of several rounds, taken before and after the peer's
one. They leave out imports and reading the track, as the peer's do. It exits with 1 if a ratio
misses its limit.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import hairpin as hp
from hairpin.content.racing_line.envelope import PointMass
from hairpin.content.racing_line.solve import solve_line

SHARED = Path(__file__).parents[2] / "shared"
MONZA = SHARED / "data/tracks/tum/Monza.csv"
SPACING, CLEARANCE = 5.0, 0.75
LEAST_SPEED_UP = {"curvature": 250, "time": 30}
MOST_GROWTH = 5  # for four times the length


def winding(length):
    """A lap with a pair of bends in every 500 m."""
    distance = np.arange(0, length, SPACING)
    heading = 2 * np.pi * distance / length + 1.2 * np.sin(2 * np.pi * distance / 500) ** 5
    steps = SPACING * np.column_stack([np.cos(heading), np.sin(heading)])
    return hp.Track.from_points(np.cumsum(steps, axis=0))


def seconds(track, method):
    start = time.process_time()
    solve_line(track, PointMass(), method=method, clearance=CLEARANCE, spacing=SPACING)
    return time.process_time() - start


def least_seconds(tracks, method, rounds):
    return np.min([[seconds(track, method) for track in tracks] for _ in range(rounds)], axis=0)


def peer_seconds(python):
    with tempfile.TemporaryDirectory() as folder:
        command = [python, SHARED / "peers/peer_line.py", MONZA, Path(folder) / "line.csv"]
        command += ["--method", "iqp", "--spacing", str(SPACING), "--width", str(2 * CLEARANCE)]
        return json.loads(subprocess.check_output(command))["cpu_s"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="the Python that has peer_line.py's requirements")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    monza, laps = hp.load_track(MONZA), [winding(5_000), winding(20_000)]

    passed, before = True, {}
    for method in LEAST_SPEED_UP:
        before[method], short, long = least_seconds([monza, *laps], method, args.rounds)
        passed &= long / short <= MOST_GROWTH
        print(
            f"{method}: Monza {before[method]:.3f} s; 5 km {short:.3f} s, 20 km {long:.3f} s, "
            f"which is {long / short:.2f} times as much (at most {MOST_GROWTH})",
            flush=True,
        )
    if args.peer:
        peer = peer_seconds(args.peer)
        for method, least in LEAST_SPEED_UP.items():
            ours = min(before[method], *least_seconds([monza], method, args.rounds))
            passed &= peer / ours >= least
            print(
                f"{method}: {peer / ours:.0f} times the peer's speed, {peer} s (at least {least})"
            )
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
