"""From a platform wheel in a fresh environment: the first `hairpin race` beside the second.

Give it the wheel, as `hairpin wheels` makes it. Each round installs that afresh, with bytecode
compiled as pip does it, and starts with empty caches. It needs `uv`.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 5


def install(wheel, folder):
    for command in (
        ("venv", "--python", sys.executable, folder),
        ("pip", "install", "--compile-bytecode", "--python", folder, wheel),
    ):
        subprocess.run(["uv", *command], cwd=folder.parent, check=True, capture_output=True)
    return folder / ("Scripts" if os.name == "nt" else "bin") / "hairpin"


def seconds(hairpin, folder):
    """By the clock, and of the processor. Windows reports none of the second."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PYTHON", "HAIRPIN", "NUMBA"))
    }
    environment = inherited | {"HAIRPIN_CACHE": f"{folder}/cache", "HAIRPIN_DATA": f"{folder}/data"}
    start, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([hairpin, "race"], cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - used


def main(wheel):
    rounds = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as folder:
            hairpin = install(wheel, Path(folder, "env"))
            rounds.append([seconds(hairpin, folder) for _ in range(2)])
    for kind, name in enumerate(["clock"] if os.name == "nt" else ["clock", "processor"]):
        pairs = [(first[kind], second[kind]) for first, second in rounds]
        first, second = map(statistics.median, zip(*pairs, strict=True))
        ratio = statistics.median(a / b for a, b in pairs)
        print(f"{name:9}  first {first:.2f} s, second {second:.2f} s: {ratio:.2f}×")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
