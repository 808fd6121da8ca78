"""Keeps solved lines, on disk and in memory."""

from functools import lru_cache

import numpy as np

from hairpin.content.bake.cache import track_key
from hairpin.content.caches import LINES
from hairpin.content.level import Level
from hairpin.content.racing_line.envelope import Envelope
from hairpin.content.racing_line.solve import SolvedLine, solve_line


def cached_line(
    track: Level,
    envelope: Envelope,
    method: str = "time",
    clearance: float | None = None,
    spacing: float | None = None,
) -> SolvedLine:
    """As `solve_line`, but only once for each road, set of limits and options. Read-only."""
    limits = {name: np.asarray(value).tolist() for name, value in vars(envelope).items()}
    key = LINES.key(track_key(track.route), track.mesh_digest, limits, method, clearance, spacing)
    if held := _slot(key):
        LINES.collect(key, held[0]._asdict())
        return held[0]
    stored = LINES.fetch(key) if track.may_be_cached else None
    if stored is None:
        line = solve_line(track, envelope, method=method, clearance=clearance, spacing=spacing)
        stored = line._asdict()
        if track.may_be_cached:
            LINES.keep(key, stored)
    arrays = [np.array(stored[name]) for name in SolvedLine._fields]
    for array in arrays:
        array.flags.writeable = False
    held.append(SolvedLine._make(array if array.ndim else array.item() for array in arrays))
    return held[0]


@lru_cache(maxsize=32)
def _slot(key: str) -> list[SolvedLine]:
    """Where a line is held in memory, once it is known."""
    return []
