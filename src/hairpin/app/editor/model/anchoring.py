"""Keeps a track's features in place when its road changes shape.

What is placed by distance (gates, kerbs, the pit lane) stays where it was on the ground. What is
placed by x and y (paint, barriers, cones) becomes a distance and an offset on the old road, and so
moves with it.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from hairpin.app.editor.model.draft import Draft, Road
from hairpin.app.editor.model.feature_edits import as_patches
from hairpin.content.bake.corridor import KERB_WIDTH
from hairpin.content.track.shapes import area_shape, as_lines
from hairpin.content.track.spec import MAX_FEATURES, BarrierSpec, Patch, PropSpec, Span
from hairpin.util.arrays import Bools, Floats, Ints

SpanT = TypeVar("SpanT", bound=Span)

_SAME = 1e-3  # m
_LEFT_BEHIND = 30.0  # m: when the road has moved this far from a mark, the mark goes with it
_SHORTEST_STAGE = 1.0  # m
Places: TypeAlias = NDArray[np.complex128]  # x + iy, so that to turn one is to multiply it

_STEP = 2.0  # m: an outline is cut into pieces this long, so that it can bend
_STILL = 0.03  # m: what would move less is left exactly as it is
_ROUND = 0.1  # of its radius: a circle that is bent less stays a circle
_STRAIGHT = 0.2  # m: a barrier gains a corner only where it is bent more


def anchored(before: Draft, after: Draft, origins: Ints, *, carry: bool = True) -> Draft:
    """`after`, with its distances updated. `origins` has each point's index in `before`, or -1.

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
        was, now = old.point_distances[origins[kept]], new.point_distances[kept]
        still = unmoved[kept]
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
        """Map distances in proportion between their two points. NaN where the road is gone."""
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
        among = new.between(*(end % new.total if self._is_lap else end for end in (low, high)))
        nearest, offset = new.nearest(self._old.at(distance), among)
        if self._is_lap:
            nearest += new.total * round((in_step - nearest) / new.total)
        return nearest + (in_step - nearest) * min(abs(offset) / _LEFT_BEHIND, 1.0) ** 2


class _Located(NamedTuple):
    """The corners of all patches, barriers and props, in that order, located along the road."""

    places: Places
    bounds: list[int]  # where each thing's corners begin, and the last one's end
    distance: Floats
    carried: Bools  # for each thing


def carried(before: Draft, after: Draft, shift: Callable[[Floats], Floats] = np.asarray) -> Draft:
    """`after`, with all that touches the road or its verges moved as the road has.

    `shift` turns distances along the old road into distances along the new, or NaN for none.
    """
    old, new, settings = before.road, after.road, before.settings
    groups = {name: getattr(settings, name) for name in ("patches", "barriers", "props")}
    if old is None or new is None or not any(groups.values()):
        return after
    places, bounds, distance, is_carried = _locate(before, old)
    shifted = shift(distance)
    frames = _Frame(old, distance), _Frame(new, np.nan_to_num(shifted))
    moves, turns = _movement(places, *frames, before)
    moves[np.isnan(shifted)] = turns[np.isnan(shifted)] = 0
    has_moved = is_carried & (np.maximum.reduceat(np.abs(moves), bounds[:-1]) > _STILL)
    if not has_moved.any():
        return after

    xy, index = _as_rows(places + moves), 0
    changes: dict[str, list[Any]] = {name: [] for name in groups}
    for name, things in groups.items():
        for thing in things:
            corners = xy[bounds[index] : bounds[index + 1]]
            if not has_moved[index]:
                changes[name].append(thing)
            elif isinstance(thing, Patch):
                changes[name] += _moved_patch(thing, corners)
            elif isinstance(thing, BarrierSpec):
                changes[name].append(_moved_barrier(thing, corners))
            else:
                changes[name].append(_moved_prop(thing, corners[0], turns[bounds[index]]))
            index += 1
    return after.with_settings(**changes)


class _Frame:
    """The road's centre, direction and widths at each of some distances."""

    def __init__(self, road: Road, distance: Floats) -> None:
        along = distance % road.total if road.closed else distance
        tangents = _as_places(road.tangent)
        self.centre = np.interp(along, road.distance, _as_places(road.centre))
        self.forward = np.exp(1j * np.angle(np.interp(along, road.distance, tangents)))
        self.left = np.interp(along, road.distance, road.left)
        self.right = np.interp(along, road.distance, road.right)

    def local(self, places: Places) -> Places:
        """Places in this frame: the real part is ahead, and the imaginary part to the left."""
        return np.asarray((places - self.centre) * self.forward.conj())

    def nearest_ground(self, local: Places, draft: Draft) -> Places:
        """The nearest place on the road or its verges, which run on beyond a stage's ends."""
        verge, ends = draft.settings.runoff.width + KERB_WIDTH, draft.settings.extension
        across = local.imag.clip(-self.right - verge, self.left + verge)
        return np.asarray(local.real.clip(-ends, ends) + 1j * across)


def _movement(places: Places, old: _Frame, new: _Frame, draft: Draft) -> tuple[Places, Floats]:
    """How far each place moves, and turns in degrees. One beyond the verge moves with its rim."""
    was = old.nearest_ground(old.local(places), draft)
    is_left = was.imag > 0
    old_side, new_side = (np.where(is_left, one.left, -one.right) for one in (old, new))
    share = np.minimum(np.abs(was.imag) / np.maximum(np.abs(old_side), _STILL), 1.0)
    now = was + 1j * share * (new_side - old_side)  # what lay across the road still does
    moves = (new.centre + now * new.forward) - (old.centre + was * old.forward)
    return moves, np.angle(new.forward * old.forward.conj(), deg=True)


@lru_cache(maxsize=1)  # every frame of a drag starts from the same draft
def _locate(draft: Draft, road: Road) -> _Located:
    settings = draft.settings
    things = [
        *map(_outline, settings.patches),
        *(_in_pieces(barrier.points) for barrier in settings.barriers),
        *(np.array([[prop.x, prop.y]]) for prop in settings.props),
    ]
    xy, bounds = np.vstack(things), np.cumsum([0, *map(len, things)]).tolist()
    places, sample = _as_places(xy), KDTree(road.centre).query(xy)[1]
    distance = road.distance[sample]
    ahead = _Frame(road, distance).local(places).real
    distance = distance + ahead.clip(-road.spacing, road.spacing)
    distance = distance % road.total if road.closed else distance.clip(0, road.total)

    frame = _Frame(road, distance)
    local = frame.local(places)
    on_ground = frame.nearest_ground(local, draft) == local
    off_road = (local.imag > frame.left) | (local.imag < -frame.right)
    for area in settings.areas:  # an area stays where it is, and so does what stands on it
        on_ground &= ~(off_road & shapely.intersects_xy(area_shape(area), xy))
    is_carried = np.logical_or.reduceat(on_ground, bounds[:-1])
    middle = as_lines(road.centre)
    for index, patch in enumerate(settings.patches):  # it may be so large as to hold all the road
        is_carried[index] = is_carried[index] or area_shape(patch).intersects(middle)
    return _Located(places, bounds, distance, is_carried)


def _outline(patch: Patch) -> Floats:
    ring = patch.outline or shapely.get_coordinates(area_shape(patch))[:-1].tolist()
    return _in_pieces([*ring, ring[0]])[:-1]


def _in_pieces(corners: Any) -> Floats:
    line = shapely.LineString(corners)
    if line.length > 0:
        line = line.segmentize(max(_STEP, line.length / MAX_FEATURES))
    return np.asarray(shapely.get_coordinates(line))


def _moved_patch(patch: Patch, corners: Floats) -> list[dict[str, Any]]:
    if patch.radius is not None:
        centre = corners.mean(axis=0)
        if np.abs(np.hypot(*(corners - centre).T) / patch.radius - 1).max() < _ROUND:
            return [{**dict(patch), "centre": centre.round(3).tolist()}]
    outline = shapely.get_coordinates(as_lines(corners).simplify(_STILL))
    if len(outline) < 3:
        return []
    moved = patch.model_copy(update={"outline": outline, "centre": None, "radius": None})
    return as_patches(area_shape(moved), patch.surface, patch.on)


def _moved_barrier(barrier: BarrierSpec, corners: Floats) -> dict[str, Any]:
    points = shapely.get_coordinates(as_lines(corners).simplify(_STRAIGHT))
    return {**dict(barrier), "points": points.round(3).tolist()}


def _moved_prop(prop: PropSpec, xy: Floats, turn: float) -> dict[str, Any]:
    x, y = xy.round(3).tolist()
    turned = (prop.heading_deg + turn + 180) % 360 - 180
    heading = prop.heading_deg if prop.kind == "cone" else turned
    return {**dict(prop), "x": x, "y": y, "heading_deg": round(float(heading), 1)}


def _as_places(xy: Floats) -> Places:
    return np.asarray(xy[:, 0] + 1j * xy[:, 1])


def _as_rows(places: Places) -> Floats:
    return np.column_stack([places.real, places.imag])
