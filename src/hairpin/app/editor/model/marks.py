"""Where a draft's sector lines and gates stand."""

from typing import Literal, TypeAlias

import numpy as np

from hairpin.app.editor.model.draft import Draft
from hairpin.content.route import count_gates

Marks: TypeAlias = Literal["sectors", "gates"]


def marks(draft: Draft, group: Marks) -> tuple[float, ...]:
    """Their distances: as the file gives them, or else evenly spaced, less the finish line."""
    settings, (start, end) = draft.settings, draft.course
    given: tuple[float, ...] = getattr(settings, group)
    if given or end <= start:
        return given
    count = count_gates(settings, end - start) if group == "gates" else settings.sector_count
    even = np.linspace(start, end, count + 1)[1:-1]
    return tuple(((even + settings.start) % end if settings.closed else even).round(3).tolist())
