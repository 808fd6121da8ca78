"""Digests of the source files that machine code was made from, so that stale code is never run."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
_IMPORT = re.compile(rb"^from hairpin\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_ENTRY = re.compile(rb"^@entry\(", re.MULTILINE)


def has_sources() -> bool:
    """False in a packed game, which holds only bytecode."""
    return (PACKAGE / "jit" / "sources.py").is_file()


@cache
def files_with_entries() -> list[Path]:
    return sorted(path for path in PACKAGE.rglob("*.py") if _ENTRY.search(path.read_bytes()))


@cache
def core_digest() -> str:
    """Names one build of the core. It changes with any entry, or anything that one may call."""
    return digest_with_imports(files_with_entries())[:24]


def digest_with_imports(paths: Iterable[Path]) -> str:
    """Of these files, the compiler's, and all of the package that they import from, in turn."""
    digests: dict[Path, bytes] = {}
    waiting = [*paths, PACKAGE / "jit" / "compiler" / "backend.py"]
    while waiting:
        if (source := waiting.pop()) not in digests:
            digests[source], imports = _read_source(source)
            waiting += imports
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()


@cache
def _read_source(path: Path) -> tuple[bytes, list[Path]]:
    """Return a file's digest, and the package's files that it imports from."""
    text = path.read_bytes().replace(b"\r\n", b"\n")  # as Git checks it out on Windows
    imports: list[Path] = []
    for module, names in _IMPORT.findall(text):
        imports += _files_of(module.decode(), names.decode())
    return hashlib.sha256(text).digest(), imports


def _files_of(module: str, names: str) -> list[Path]:
    if file := _file_of(module):
        return [file]
    return [file for name in re.findall(r"\w+", names) if (file := _file_of(f"{module}.{name}"))]


@cache
def _file_of(module: str) -> Path | None:
    path = PACKAGE / f"{module.replace('.', '/')}.py"
    return path if path.is_file() else None
