"""Keeps baked tracks on disk, beside the compiled code.

A file's name is a digest of all that the bake depends on, the source included, so it is never
stale. It holds plain arrays behind a checksum. One that is missing or damaged is baked again.
"""

import hashlib
import io
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
import shapely

from hairpin.base.arrays import Floats, Ints
from hairpin.base.compile_cache import cache_folder
from hairpin.base.errors import InputError
from hairpin.base.files import write_file
from hairpin.track.centre_line import CentreLine
from hairpin.track.spec import TrackSpec

FORMAT = 1
MAX_BYTES = 100_000_000  # of all tracks together: those unused for longest go first
_CHECKSUM_BYTES = 32


class Stored(NamedTuple):
    """The slow part of a bake's results."""

    vertices: Floats
    triangles: Ints
    surface_names: np.ndarray
    triangle_surfaces: Ints
    barrier_points: Floats  # of every barrier in turn
    barrier_ends: Ints  # where each one's points end
    barrier_sizes: Floats  # rows of height and thickness
    omitted_barriers: Ints  # those of the file's own that had nowhere to stand


def _digest_source() -> bytes:
    package = Path(__file__).parents[2]
    folders = ("base", "ground", "track", "track/bake")
    files = sorted(file for folder in folders for file in (package / folder).glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


_SOURCE = _digest_source()  # now: by the first bake, the files may not be what was imported


def path_for(spec: TrackSpec, line: CentreLine) -> Path:
    tools = repr((FORMAT, np.__version__, shapely.__version__, shapely.geos_version))
    # The line stands for the points, and is much quicker to digest.
    settings = repr((line[1:], spec.model_dump(exclude={"name", "points"})))
    key = hashlib.sha256(_SOURCE + (tools + settings).encode() + line.samples.tobytes())
    return cache_folder() / "tracks" / key.hexdigest()[:32]


def fetch(path: Path) -> Stored | None:
    """What is stored there, if it is whole."""
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile):
        content = path.read_bytes()
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum == _checksum(path, payload):
            with suppress(OSError):
                os.utime(path)
            with np.load(io.BytesIO(payload), allow_pickle=False) as arrays:
                return Stored(*(arrays[field] for field in Stored._fields))
    return None


def keep(path: Path, stored: Stored) -> None:
    """Store a bake if the folder allows, and make room for it."""
    buffer = io.BytesIO()
    np.savez(buffer, **stored._asdict())
    payload = buffer.getvalue()
    if len(payload) + _CHECKSUM_BYTES > MAX_BYTES:
        return
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, _checksum(path, payload) + payload)
        _trim(path.parent)


def _checksum(path: Path, payload: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + payload).digest()


def _trim(folder: Path) -> None:
    total = 0
    for file in sorted(folder.iterdir(), key=os.path.getmtime, reverse=True):
        with suppress(OSError):  # another process may be trimming too
            total += file.stat().st_size
            if total > MAX_BYTES:
                file.unlink()
