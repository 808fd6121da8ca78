"""What a height map costs to load and to drive on: CPU time, and the process's peak memory.

Each size has a process of its own. With `--against SRC`, the hairpin in that folder takes turns
with this one. It needs Linux or macOS, and exits with 1 if the first size takes over 600 MB.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time

MOST_MB = 600
RSS_UNIT = 1 if sys.platform == "darwin" else 1024  # bytes


def drive_on(points):
    import numpy as np

    import hairpin as hp

    y, x = np.ogrid[:points, :points]
    heights = 8 * np.sin(x / 40) * np.cos(y / 55) + 0.3 * np.sin(x / 3 + y / 5)
    world = hp.World(hp.load_height_map(heights))
    world.add_car(hp.load_car("rally"), (points / 2, points / 2)).control(throttle=1)
    world.run(1)


def report(points):
    drive_on(32)  # so that importing and compiling are not timed
    start = time.process_time()
    drive_on(points)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT / 1e6
    print(json.dumps([time.process_time() - start, peak]))


def measure(points, source=None):
    environment = os.environ | ({"PYTHONPATH": source} if source else {})
    command = [sys.executable, __file__, "--one", str(points)]
    return json.loads(subprocess.check_output(command, env=environment))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1024, 2049])
    parser.add_argument("--against", help="another version's src folder, for the first size")
    parser.add_argument("--one", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        return report(options.one)

    measure(32)  # so that the compiler's memory is not counted
    results = [measure(points) for points in options.sizes]
    for points, (seconds, peak) in zip(options.sizes, results, strict=True):
        print(f"{points} by {points}: {seconds:.1f} s, {peak:.0f} MB")
    if options.against:
        measure(32, options.against)
        seconds, peak = measure(options.sizes[0], options.against)
        print(f"the other version: {seconds:.1f} s, {peak:.0f} MB")
        print(
            f"ratios: {results[0][0] / seconds:.2f} in time, {results[0][1] / peak:.2f} in memory"
        )
    sys.exit(results[0][1] > MOST_MB)


if __name__ == "__main__":
    main()
