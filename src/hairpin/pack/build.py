"""Builds the core for any target, from this machine. Each step's file is cached.

    every entry ──record──▶ core.bc ──optimise──▶ avx2.bc ──emit──▶ linux-x86_64-avx2.o ──link──▶

Numba's front end runs once, LLVM optimises once for each kind of processor, and Zig compiles the
little C there is, and links.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock

from hairpin.jit.prebuilt import MANIFEST, symbol_of
from hairpin.jit.sources import PACKAGE, core_digest
from hairpin.pack.progress import Progress
from hairpin.pack.targets import VARIANTS, Target
from hairpin.util.errors import InputError
from hairpin.util.extras import need_extra
from hairpin.util.files.read_write import write_file
from hairpin.util.files.user_folders import cache_folder

NATIVE = Path(__file__).with_name("native")
_BUILDS_KEPT = 8
_BUILD_NAME = re.compile(r"[0-9a-f]{24}-[0-9a-f]{12}")  # digests of the sources and of the tools
# Zig's default has more, which Node 20 and older browsers refuse.
_WASM_FEATURES = "mvp+bulk_memory+mutable_globals+nontrapping_fptoint+sign_ext+simd128"
_C_FLAGS = "-std=c11", "-Wall", "-Wextra", "-Werror", "-ffp-contract=off", "-fvisibility=hidden"


def build_cores(targets: Sequence[Target]) -> list[Path]:
    """For each target, a folder with the library that Python loads, and its manifest."""
    build = Build()
    build.compile(targets)
    return [build.python_core(target) for target in targets]


class Build:
    """The cached build of the present sources. Several processes may share it."""

    def __init__(self) -> None:
        need_extra("pack")
        self.digest = core_digest()
        compiler = (PACKAGE / "jit" / "compiler" / "ahead_of_time.py").read_bytes()
        tools = _digest(repr((VARIANTS, compiler, version("numba"), version("llvmlite"))).encode())
        self._folder = cache_folder() / "core" / f"{self.digest}-{tools}"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._folder.touch()
        except OSError as error:
            raise InputError(
                f"{self._folder}: can't be written: {error.strerror}. "
                "Set HAIRPIN_CACHE to a folder that can"
            ) from None
        remove_old_builds(self._folder.parent)

    @property
    def entries(self) -> dict[str, Any]:
        """The types of each entry, by its full name. `compile` finds them."""
        found: dict[str, Any] = json.loads((self._folder / "core.json").read_bytes())
        return found

    def compile(self, targets: Iterable[Target]) -> None:
        """Make whichever of these targets' object files are missing, on all cores."""
        pairs = [(target, variant) for target in targets for variant in target.variants]
        core, folder = self._folder / "core.bc", self._folder
        rounds: list[dict[Path, tuple[object, ...]]] = [
            {core: ("record",)},
            {folder / f"{variant}.bc": ("optimise", core, variant) for _, variant in pairs},
            {
                self._object(target, variant): (
                    "emit",
                    folder / f"{variant}.bc",
                    variant,
                    target.name,
                )
                for target, variant in pairs
            },
        ]
        rounds = [{file: job for file, job in one.items() if not file.exists()} for one in rounds]
        with Progress("Building the core", sum(map(len, rounds))) as progress:

            def run(file: Path, job: tuple[object, ...]) -> None:
                with progress.step(f"{job[0]} {file.stem}"), FileLock(f"{file}.lock"):
                    if not file.exists():
                        _run_python("hairpin.pack.jobs", job[0], file, *job[1:])

            for jobs in rounds:
                with ThreadPoolExecutor(os.cpu_count()) as pool:
                    list(pool.map(run, jobs, jobs.values()))

    def python_core(self, target: Target) -> Path:
        """A folder with every entry in a library that Python can load, and its manifest."""
        name = f"hairpin_core{target.suffix}"
        flags = ["-dynamic", "-fPIC", *["-z", "defs"] * (target.suffix == ".so")]
        library = self.link(target, name, [NATIVE / "python.c"], list(self.entries), flags)
        manifest = {"sources": self.digest, "target": target.name, "library": name}
        write_file(
            library.with_name(MANIFEST), json.dumps(manifest | {"entries": self.entries}).encode()
        )
        return library.parent

    def link(
        self,
        target: Target,
        name: str,
        sources: Sequence[Path],
        entries: Sequence[str],
        flags: Sequence[str],
        headers: dict[str, str] | None = None,
    ) -> Path:
        """Link C files, which use no C library, with some entries. `headers` are texts by name."""
        self.compile([target])
        generated = entry_list(entries) | (headers or {})
        if len(target.variants) == 1:
            flags = [*flags, f"-DONLY_VARIANT={target.variants[0]}"]
        if target.name == "wasm":
            flags = [*flags, "-mcpu", _WASM_FEATURES]
        folders = sorted({NATIVE, *(source.parent for source in sources)})
        texts = [file.read_bytes() for folder in folders for file in sorted(folder.glob("*.*"))]
        recipe = repr((name, [s.name for s in sources], generated, flags, _C_FLAGS, texts))
        result = self._folder / f"{target.name}-{_digest(recipe.encode())}" / name
        if result.exists():
            return result
        with (
            Progress("Linking", 1) as progress,
            progress.step(target.name),
            TemporaryDirectory() as work,
        ):
            for header, text in generated.items():
                Path(work, header).write_text(text, encoding="utf-8")
            _run_python(
                "ziglang", "build-lib" if "-dynamic" in flags else "build-exe",
                "-target", target.zig, "-O", "ReleaseFast", "-fstrip",
                "-fcompiler-rt", *flags, f"-femit-bin={Path(work, name)}", "--cache-dir", work,
                "--global-cache-dir", cache_folder() / "zig",
                *(f"-I{folder}" for folder in (work, *folders)),
                "-cflags", *_C_FLAGS, "--", NATIVE / "entries.c", NATIVE / "runtime.c", *sources,
                *(self._object(target, variant) for variant in target.variants),
            )  # fmt: skip
            result.parent.mkdir(exist_ok=True)
            write_file(result, Path(work, name).read_bytes())
        return result

    def _object(self, target: Target, variant: str) -> Path:
        return self._folder / f"{target.name}-{variant}.o"


def remove_old_builds(folder: Path) -> None:
    """Only builds: `HAIRPIN_CACHE` may name a folder that has a `core/` of the user's own."""
    builds = [one for one in folder.iterdir() if _BUILD_NAME.fullmatch(one.name)]
    for old in sorted(builds, key=os.path.getmtime)[:-_BUILDS_KEPT]:
        shutil.rmtree(old, ignore_errors=True)


def entry_list(entries: Sequence[str]) -> dict[str, str]:
    """The file that `entries.h` includes, by its name."""
    return {"entries.inc": "".join(f"ENTRY({symbol_of(one)})\n" for one in entries)}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _run_python(module: str, *arguments: object) -> None:
    """Numba's options and the caches of baked tracks would each change what is compiled."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA")}
    with TemporaryDirectory() as cache:
        own = {"NUMBA_OPT": "0", "NUMBA_LOOP_VECTORIZE": "0"}  # its own code runs only once
        own |= {"HAIRPIN_CORE": "numba", "HAIRPIN_CACHE": cache, "HAIRPIN_DATA": cache}
        own["HAIRPIN_BAKED"] = cache
        command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
        done = subprocess.run(
            command, env=inherited | own, capture_output=True, text=True, errors="replace"
        )
    if done.returncode:
        raise InputError(f"the core could not be built. {module} said:\n{done.stderr[-3000:]}")
