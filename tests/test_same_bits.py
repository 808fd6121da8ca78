"""The same files and seeds give the same bits, whichever routines a machine's libraries choose."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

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
