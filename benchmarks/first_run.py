"""From a platform wheel in a fresh environment: the first `hairpin race` beside the second.

Give it the wheel, as `hairpin wheels` makes it. That is installed with its bytecode compiled, as
pip does it, and each round starts with empty cache and data folders. It needs `uv`.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 11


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
    with tempfile.TemporaryDirectory() as work:
        hairpin = install(wheel, Path(work, "env"))
        folders = [tempfile.mkdtemp(dir=work) for _ in range(ROUNDS)]
        rounds = [[seconds(hairpin, folder) for _ in range(2)] for folder in folders]
    for kind, name in enumerate(["clock"] if os.name == "nt" else ["clock", "processor"]):
        pairs = [(first[kind], second[kind]) for first, second in rounds]
        first, second = map(statistics.mean, zip(*pairs, strict=True))
        print(f"{name:9}  first {first:.2f} s, second {second:.2f} s: {first / second:.2f}×")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
