"""Makes the platform wheels: each is the ordinary wheel, with `hairpin/prebuilt/` added.

That folder holds one target's core, and the built-in tracks already baked. The standard tools do
the rest: `build` makes the ordinary wheel, and `wheel` names each new one and writes its RECORD.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from email import message_from_bytes
from pathlib import Path
from tempfile import TemporaryDirectory

from hairpin.content.cars.loading import load_car, preset_names
from hairpin.content.themes import Look
from hairpin.content.track.load import built_in_tracks
from hairpin.jit.sources import PACKAGE
from hairpin.pack.bake import bake
from hairpin.pack.build import build_cores
from hairpin.pack.progress import Progress
from hairpin.pack.targets import Target
from hairpin.util.errors import InputError
from hairpin.util.extras import need_extra
from hairpin.util.files.folder_output import check_folder
from hairpin.util.files.outputs import Kind, Output, check_outputs, matching, save_file
from hairpin.util.files.read_write import PathLike, explaining_failure

WHEEL = Kind("a wheel of hairpin", matching(rb"PK\x03\x04", rb"hairpin-[^/]+\.dist-info/RECORD.*"))
_CLONE = PACKAGE.parents[1]
_WITHOUT_NUMBA = "macos-x86_64", "wasm"  # it has no wheels for these, so they can't require it
_EPOCH = "1580601600"  # the date of every file in a wheel, so that a rebuild gives the same bytes


def build_wheels(folder: PathLike, targets: Sequence[Target]) -> list[Path]:
    """Write the ordinary wheel, and one for each target. None is written until all are made."""
    if PACKAGE.parent.name != "src" or not (_CLONE / "pyproject.toml").is_file():
        raise InputError("wheels are built in a clone of hairpin's source: uv run hairpin wheels")
    need_extra("pack", "build", "hatchling", "wheel")
    destination = check_folder(folder)
    with TemporaryDirectory() as work:
        made, baked = Path(work, "wheels"), Path(work, "baked")
        _run_tool("build", "--wheel", "--no-isolation", "--outdir", made, _CLONE)
        (ordinary,) = made.iterdir()
        cores = build_cores(targets)
        bake(baked, built_in_tracks(), [Look()], [load_car(name) for name in preset_names()])
        with Progress("Packing", len(targets)) as progress:
            for target, core in zip(targets, cores, strict=True):
                with progress.step(target.name):
                    make_platform_wheel(ordinary, target, core, baked, made)
        wheels = {destination / wheel.name: wheel for wheel in sorted(made.iterdir())}
        with explaining_failure(folder):
            destination.mkdir(parents=True, exist_ok=True)
        check_outputs({f"the wheel {path.name}": Output(path, WHEEL) for path in wheels})
        for path, wheel in wheels.items():
            save_file(path, WHEEL, wheel.read_bytes())
    return list(wheels)


def make_platform_wheel(
    ordinary: Path, target: Target, core: Path, baked: Path, folder: Path
) -> None:
    """Its core calls Python through addresses that it is given, so it suits every Python 3."""
    with TemporaryDirectory() as work:
        _run_tool("wheel", "unpack", "--dest", work, ordinary)
        (root,) = Path(work).iterdir()
        prebuilt = root / "hairpin" / "prebuilt"
        shutil.rmtree(prebuilt, ignore_errors=True)
        shutil.copytree(core, prebuilt)
        shutil.copytree(baked, prebuilt / "baked")

        (file,) = root.glob("*.dist-info/WHEEL")
        fields = message_from_bytes(file.read_bytes())
        fields.replace_header("Root-Is-Purelib", "false")
        del fields["Tag"]
        for platform in target.wheel_tag.split("."):
            fields["Tag"] = f"py3-none-{platform}"
        file.write_bytes(fields.as_bytes())
        if target.name in _WITHOUT_NUMBA:
            metadata = file.with_name("METADATA")
            metadata.write_bytes(re.sub(rb"Requires-Dist: numba\b.*\n", b"", metadata.read_bytes()))
        _run_tool("wheel", "pack", "--dest-dir", folder, root)


def _run_tool(module: str, *arguments: object) -> None:
    command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
    environment = {"SOURCE_DATE_EPOCH": _EPOCH} | dict(os.environ)
    done = subprocess.run(
        command, env=environment, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        said = (done.stdout + done.stderr)[-3000:]
        raise InputError(f"a wheel could not be built. {module} said:\n{said}")
