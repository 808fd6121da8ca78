"""When the road changes shape, keeps what is placed by distance where it was on the ground."""

from typing import Any, TypeVar

import numpy as np

from hairpin.app.editor.model.draft import Draft
from hairpin.app.editor.model.road import Road
from hairpin.app.editor.model.roadside import carried
from hairpin.content.track.spec import Span
from hairpin.util.arrays import Floats, Ints

SpanT = TypeVar("SpanT", bound=Span)

_SAME = 1e-3  # m
_LEFT_BEHIND = 30.0  # m: when the road has moved this far from a mark, the mark goes with it
_SHORTEST_STAGE = 1.0  # m


def anchored(before: Draft, after: Draft, origins: Ints, *, carry: bool = True) -> Draft:
    """`after`, with its distances mended. `origins` has each point's index in `before`, or -1.

    With `carry`, the paint, barriers and cones go with the road.
    """
    old, new, settings = before.road, after.road, after.settings
    if old is None or new is None:
        return after
    shift = _Shift(old, new, origins, (after.xy == before.xy[origins]).all(axis=1))
    changes: dict[str, Any] = {
        "start": shift.place(settings.start) if settings.start or new.closed else 0.0,
        "finish": None if settings.finish is None else shift.place(settings.finish),
        "sectors": tuple(map(shift.place, settings.sectors)),
        "gates": tuple(map(shift.place, settings.gates)),
        "stretches": tuple(piece for span in settings.stretches for piece in shift.pieces(span)),
        "kerbs": tuple(piece for span in settings.kerbs for piece in shift.pieces(span)),
        "pit_lane": settings.pit_lane and shift.span(settings.pit_lane),
    }
    if not new.closed and changes["start"] > new.total - _SHORTEST_STAGE:
        changes["start"] = 0.0  # the road that it stood on is gone
    after = after.with_settings(**changes)
    return carried(before, after, shift.stretched) if carry else after


class _Shift:
    """Turns distances along the old road into distances along the new."""

    def __init__(self, old: Road, new: Road, origins: Ints, unmoved: Any) -> None:
        self._old, self._new = old, new
        self._is_lap = old.closed and new.closed
        kept = origins >= 0
        was, now, still = (
            old.point_distances[origins[kept]],
            new.point_distances[kept],
            unmoved[kept],
        )
        # A pair of kept points is steady if neither moved, and nothing came or went between them.
        was_index, now_index = origins[kept], np.flatnonzero(kept)
        steady = still[:-1] & still[1:] & (np.diff(was_index) == 1) & (np.diff(now_index) == 1)
        if self._is_lap:  # carry on round, by a point at each end
            was = np.r_[was[-1] - old.total, was, was[0] + old.total]
            now = np.r_[now[-1] - new.total, now, now[0] + new.total]
        else:
            was, now = np.r_[0.0, was, old.total], np.r_[0.0, now, new.total]
            if old.closed:  # the road back to the first point is gone
                now[-1] = now[-2]
        self._was, self._now, self._steady = was, now, np.r_[False, steady, False]

    def place(self, distance: float) -> float:
        moved = self._unwrapped(distance)
        moved = moved % self._new.total if self._is_lap else min(max(moved, 0.0), self._new.total)
        return distance if abs(moved - distance) < _SAME else round(moved, 3)

    def span(self, span: SpanT) -> SpanT:
        start, end = self.place(span.start), self.place(span.end)
        if span.end >= self._old.total - _SAME and (span.start == 0 or end == 0):
            start, end = span.start and start, self._new.total  # it ran to the very end
        elif span.start < span.end and self._unwrapped(span.start) >= self._unwrapped(span.end):
            # Its ends have passed each other, which on a lap would mean nearly all of the road.
            start, end = (self._in_step(at) % self._new.total for at in (span.start, span.end))
        return span.model_copy(update={"start": start, "end": end})

    def pieces(self, span: SpanT) -> list[SpanT]:
        """Two where the lap was cut open under it, and none where its road is gone."""
        moved = self.span(span)
        parts = [moved]
        if moved.end < moved.start and not self._new.closed:
            ends = ({"end": self._new.total}, {"start": 0.0})
            parts = [moved.model_copy(update=end) for end in ends]
        return [part for part in parts if abs(part.end - part.start) > _SAME]

    def stretched(self, distances: Floats) -> Floats:
        """Each as far between the same two points as it was. NaN where the road is gone."""
        ends = slice(None) if self._is_lap else slice(1, -1)
        was, now = self._was[ends], self._now[ends]
        is_gone = (distances < was[0] - _SAME) | (distances > was[-1] + _SAME)
        return np.where(is_gone, np.nan, np.interp(distances, was, now))

    def _in_step(self, distance: float) -> float:
        """The same share of the way between the same two points."""
        return float(np.interp(distance, self._was, self._now))

    def _unwrapped(self, distance: float) -> float:
        """On a lap, the answer may lie a little before 0 or beyond the end."""
        in_step, new = self._in_step(distance), self._new
        pair = min(int(np.searchsorted(self._was, distance, "right")) - 1, len(self._steady) - 1)
        if self._steady[pair] or distance - self._was[pair] < _SAME:
            return in_step
        low, high = self._now[pair : pair + 2].tolist()
        among = (
            new.between(low % new.total, high % new.total)
            if self._is_lap
            else new.between(low, high)
        )
        nearest, offset = new.nearest(self._old.at(distance), among)
        if self._is_lap:
            nearest += new.total * round((in_step - nearest) / new.total)
        return nearest + (in_step - nearest) * min(abs(offset) / _LEFT_BEHIND, 1.0) ** 2
