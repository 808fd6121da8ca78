"""Carries paint, barriers and cones along with the road that they lie on or beside.

A file gives their places on the map. Each place is turned into a distance and an offset on the old
road, and back into a place on the new one.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from hairpin.app.editor.model.draft import Draft
from hairpin.app.editor.model.paint import as_patches
from hairpin.app.editor.model.road import Road
from hairpin.content.bake.corridor import KERB_WIDTH
from hairpin.content.track.shapes import area_shape, as_lines
from hairpin.content.track.spec import MAX_FEATURES, BarrierSpec, Patch, PropSpec
from hairpin.util.arrays import Bools, Floats

Places: TypeAlias = NDArray[np.complex128]  # x + iy, so that to turn one is to multiply it

_STEP = 2.0  # m: an outline is cut into pieces this long, so that it can bend
_STILL = 0.03  # m: what would move less is left exactly as it is
_ROUND = 0.1  # of its radius: a circle that is bent less stays a circle
_STRAIGHT = 0.2  # m: a barrier gains a corner only where it is bent more


class _Located(NamedTuple):
    """The corners of all patches, barriers and props, in that order, as the road sees them."""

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
    """The road at each of some distances."""

    def __init__(self, road: Road, distance: Floats) -> None:
        along = distance % road.total if road.closed else distance
        tangents = _as_places(road.tangent)
        self.centre = np.interp(along, road.distance, _as_places(road.centre))
        self.forward = np.exp(1j * np.angle(np.interp(along, road.distance, tangents)))
        self.left = np.interp(along, road.distance, road.left)
        self.right = np.interp(along, road.distance, road.right)

    def local(self, places: Places) -> Places:
        """Ahead + i × left."""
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
    distance = distance + _Frame(road, distance).local(places).real.clip(
        -road.spacing, road.spacing
    )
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
    heading = (
        prop.heading_deg if prop.kind == "cone" else (prop.heading_deg + turn + 180) % 360 - 180
    )
    return {**dict(prop), "x": x, "y": y, "heading_deg": round(float(heading), 1)}


def _as_places(xy: Floats) -> Places:
    return np.asarray(xy[:, 0] + 1j * xy[:, 1])


def _as_rows(places: Places) -> Floats:
    return np.column_stack([places.real, places.imag])
