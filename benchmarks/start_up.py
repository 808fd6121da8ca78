"""How long a new user waits: for the first compile, and for a script's first step after it."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FIRST_STEP = "import hairpin as hp; w = hp.World({}); w.add_car(hp.load_car(), {}); w.step()"
RACE = ["-m", "hairpin", "race", "--laps", "1", "--cars", "2", "--json"]
LATER = {
    "a script's first step, on a plane": ["-c", FIRST_STEP.format("hp.Ground.flat()", "(0, 0)")],
    "a script's first step, on circuit": [
        "-c",
        FIRST_STEP.format("t := hp.load_track('circuit')", "t.point(0)"),
    ],
    "hairpin race, a lap of two cars": RACE,
    "hairpin --help": ["-m", "hairpin", "--help"],
}


def seconds(arguments, cache):
    environment = os.environ | {"HAIRPIN_CACHE": cache, "HAIRPIN_DATA": cache}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    shutil.rmtree(Path(cache, "tracks"), ignore_errors=True)  # so that the track is baked
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as cache:
        print(f"{seconds(RACE, cache):6.2f} s  the first hairpin race, compiling")
        for name, arguments in LATER.items():
            print(
                f"{statistics.median(seconds(arguments, cache) for _ in range(5)):6.2f} s  {name}"
            )


if __name__ == "__main__":
    main()
