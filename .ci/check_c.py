"""Checks the format of all our C, and runs clang-tidy and gcc's warnings on it."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from hairpin.pack.build import NATIVE
from hairpin.pack.scene_library import SOURCES, write_headers

ROOT = Path(__file__).parents[1]
FILES = [
    file
    for folder in (NATIVE, ROOT / "bindings/c", ROOT / "tests/scene")
    for file in sorted(folder.rglob("*.[ch]"))
]

with TemporaryDirectory() as headers:
    write_headers(Path(headers))
    sources = [file for file in FILES if file.suffix == ".c"]
    flags = ["-std=gnu11", "-Wall", "-Wextra", "-Wshadow", "-Werror"]
    flags += [f"-I{folder}" for folder in (headers, NATIVE, SOURCES[0].parent)]
    commands = (
        ["clang-format", "--dry-run", "--Werror", *FILES],
        ["gcc", "-fsyntax-only", *flags, *sources],
        ["clang-tidy", "--quiet", *sources, "--", *flags],
    )
    sys.exit(max(subprocess.run(command, cwd=ROOT).returncode for command in commands))
