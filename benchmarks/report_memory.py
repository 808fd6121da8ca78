"""Peak memory of `hairpin race` with `--report` and `--telemetry`, beside that of the race alone.

Each case is a process of its own. It needs Linux or macOS, and exits with 1 if a target is missed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_MB = 500
RSS_UNIT = 1 if sys.platform == "darwin" else 1024  # bytes


def measure(cars, laps, *outputs):
    """Return the peak in MB, and the CPU time in seconds."""
    race = ["race", "--cars", str(cars), "--laps", str(laps), "--no-best-laps", *outputs]
    with subprocess.Popen(
        [sys.executable, "-m", "hairpin", *race], stdout=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"the race failed with status {status}")
    return usage.ru_maxrss * RSS_UNIT / 1e6, usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cars", type=int, default=200)
    parser.add_argument("--laps", type=int, default=3)
    parser.add_argument("--formats", nargs="+", default=["parquet", "csv", "npz"])
    options = parser.parse_args()

    missed = False
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "race.html")
        measure(2, 1, "--report", report)  # so that compiling is not counted
        alone, seconds = measure(options.cars, options.laps)
        print(f"{'the race alone':16}{alone:5.0f} MB {seconds:5.0f} s", flush=True)
        for suffix in options.formats:
            table = Path(folder, f"race.{suffix}")
            outputs = "--report", report, "--telemetry", table
            peak, seconds = measure(options.cars, options.laps, *outputs)
            print(
                f"{'with ' + suffix:16}{peak:5.0f} MB {seconds:5.0f} s: {peak / alone:.2f} times "
                f"the memory, to write {table.stat().st_size / 1e6:.0f} MB",
                flush=True,
            )
            table.unlink()
            missed |= peak >= MOST_MB
    sys.exit(missed)


if __name__ == "__main__":
    main()
