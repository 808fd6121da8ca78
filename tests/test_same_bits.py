"""The same files and seeds give the same bits, whichever routines a machine's libraries choose."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from hairpin.content.bake.triangulation import triangulate

pytestmark = pytest.mark.slow

# Has the C library, NumPy and OpenBLAS choose their routines as they would on an old processor.
OLD_PROCESSOR = {
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2",
    "NPY_DISABLE_CPU_FEATURES": " ".join(
        np.show_config("dicts")["SIMD Extensions"].get("found", ())
    ),
    "OPENBLAS_CORETYPE": "Nehalem",
}


def digests(folder, **environment):
    command = sys.executable, Path(__file__).with_name("digests.py"), folder
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return dict(line.split() for line in done.stdout.splitlines())


def test_another_processor_runs_the_same_races_and_takes_our_snapshots(tmp_path):
    ours = digests(tmp_path, PYTHONHASHSEED="1")
    assert len(ours) == 4
    assert digests(tmp_path, PYTHONHASHSEED="2", **OLD_PROCESSOR) == ours


def test_every_rectangle_of_a_road_is_split_along_the_same_diagonal():
    """Either would do, so left to itself, each version of Shapely chooses in its own way."""
    points = np.array([(3.0 * x, 4.0 * y, 0.0) for x in range(9) for y in range(9)])
    corners = triangulate(points, np.empty((0, 2, 2)))
    sides = corners - np.roll(corners, 1, axis=1)
    assert len(corners) == 2 * 8 * 8
    assert (sides[..., 0] * sides[..., 1] <= 0).all()
