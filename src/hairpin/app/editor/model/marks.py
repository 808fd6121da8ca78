"""Where a draft's sector lines and gates stand."""

import math
from typing import Literal, TypeAlias

import numpy as np

from hairpin.app.editor.model.draft import Draft
from hairpin.track.track import _LEAST_GATES

Marks: TypeAlias = Literal["sectors", "gates"]


def marks(draft: Draft, group: Marks) -> tuple[float, ...]:
    """Their distances: as the file gives them, or else evenly spaced, less the finish line."""
    settings, (start, end) = draft.settings, draft.course
    given: tuple[float, ...] = getattr(settings, group)
    if given or end <= start:
        return given
    count = settings.sector_count
    if group == "gates":
        count = max(math.ceil((end - start) / settings.gate_spacing - 1e-9), _LEAST_GATES)
    even = np.linspace(start, end, count + 1)[1:-1]
    return tuple(((even + settings.start) % end if settings.closed else even).round(3).tolist())
