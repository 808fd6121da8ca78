"""The step as it is compiled: vectorised, within its arrays, and alike on any processor."""

import os
import platform
import re
import shutil
import subprocess
import sys

import pytest

from hairpin.core.vehicle import step
from hairpin.util.files.user_folders import cache_folder

pytestmark = pytest.mark.slow

# Eight presets slide over rough hills, one on wheels of several rays.
DRIVE = """
import numpy as np, hairpin as hp
from driving import PRESETS, hills
world = hp.World(hills(surface="gravel"))
specs = [hp.load_car(name) for name in PRESETS] * 3
specs[0] = specs[0].change({"wheels.rays": 7})
world.add_cars(specs, [(20 * n - 240, 0) for n in range(24)], heading=1.5, speed=18)
world.fleet.control(throttle=1, steer=0.6)
world.run(4)
print(world.state_hash())
"""
# Stages that look things up, or that branch on purpose.
SCALAR = {
    "cast_rays",
    "cast_at_platforms",
    "sweep_wheels",
    "ride_platforms",
    "look_up_lock",
    "look_up_grip",
    "look_up_torque",
    "shift_gears",
    "enforce_passivity",
    "is_driven",
    *("has_effects", "hold_spin", "apply_effects", "expire_effects"),
    *("has_arcade", "prepare_arcade", "steer_arcade"),
}


def run(script, **environment):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | environment
    done = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def usual_hash():
    return run(DRIVE)


def test_a12_the_plainest_processor_gives_the_same_bits_with_every_index_checked(usual_hash):
    plainest = "x86-64" if platform.machine() in ("x86_64", "AMD64") else "generic"
    other = run(DRIVE, NUMBA_CPU_NAME=plainest, NUMBA_CPU_FEATURES="", NUMBA_BOUNDSCHECK="1")
    assert other == usual_hash


@pytest.mark.usefixtures("usual_hash")
def test_every_stage_that_should_vectorise_does(tmp_path):
    """One stray branch would silently make a stage several times slower."""
    # Only a fresh compile can be inspected, so this one entry is left out of the cache.
    without_it = shutil.ignore_patterns("*step_blocks*")
    shutil.copytree(
        cache_folder() / "compiled",
        tmp_path / "compiled",
        ignore=without_it,
        copy_function=shutil.copy,
    )
    show = (
        "from hairpin.core.vehicle.step import step_blocks as f; print(*f.inspect_llvm().values())"
    )
    with_no_helpers = "import sys; sys.executable = ''"
    code = run(with_no_helpers + DRIVE + show, HAIRPIN_CACHE=str(tmp_path))
    functions = {part.partition("(ptr")[0]: part for part in code.split("\ndefine ")[1:]}
    stages = [
        name
        for name, value in vars(step).items()
        if hasattr(value, "dispatcher") and value.__module__.startswith("hairpin.core.vehicle")
        if value.__module__ != step.__name__  # its own formulas are inlined
    ]
    assert len(stages) > 25
    for name in set(stages) - SCALAR:
        mangled = rf"[a-z]{len(name)}{name}B\d"
        (body,) = [body for head, body in functions.items() if re.search(mangled, head)]
        assert re.search(r"<\d+ x double>", body), f"{name} is scalar"
