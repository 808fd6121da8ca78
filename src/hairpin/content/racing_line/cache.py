"""Keeps solved lines, on disk and in memory."""

import hashlib
from functools import lru_cache
from pathlib import Path

import numpy as np

from hairpin.content.bake.baker import cache_path
from hairpin.content.level import Level
from hairpin.content.racing_line.envelope import Envelope
from hairpin.content.racing_line.solve import SolvedLine, solve_line
from hairpin.util.files.array_cache import digest_source, fetch_arrays, keep_arrays
from hairpin.util.files.user_folders import cache_folder

FORMAT = 1
MAX_BYTES = 50_000_000  # of all lines together: those unused for longest go first
_SOURCE = digest_source("content/racing_line/**/*.py")


def cached_line(
    track: Level,
    envelope: Envelope,
    method: str = "time",
    clearance: float | None = None,
    spacing: float | None = None,
) -> SolvedLine:
    """As `solve_line`, but only once for each road, set of limits and options. Read-only."""
    limits = {name: np.asarray(value).tolist() for name, value in vars(envelope).items()}
    bake = cache_path(track.route).name, track.mesh_digest
    inputs = repr((FORMAT, bake, limits, method, clearance, spacing))
    key = hashlib.sha256(_SOURCE + inputs.encode()).hexdigest()[:32]
    path = cache_folder() / "lines" / key
    if not (held := _slot(path)):
        arrays = fetch_arrays(path, SolvedLine._fields) if track.may_be_cached else None
        if arrays is None:
            line = solve_line(track, envelope, method=method, clearance=clearance, spacing=spacing)
            if track.may_be_cached:
                keep_arrays(path, line._asdict(), MAX_BYTES)
            arrays = [np.array(field) for field in line]
        for array in arrays:
            array.flags.writeable = False
        held.append(SolvedLine._make(array if array.ndim else array.item() for array in arrays))
    return held[0]


@lru_cache(maxsize=32)
def _slot(path: Path) -> list[SolvedLine]:
    """Where a file's line is held in memory, once it is known."""
    return []
