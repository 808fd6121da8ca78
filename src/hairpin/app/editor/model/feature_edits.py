"""Edits to gates, pits, barriers, props and paint. Each takes a draft and returns another."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from hairpin.app.editor.model.draft import Draft, Marks, Picture, Place, marks
from hairpin.content.track.shapes import Shape, area_shape, as_lines
from hairpin.content.track.spec import MAX_COORDINATE, MAX_FEATURES, Patch, PitLaneSpec, Side
from hairpin.util import checks
from hairpin.util.errors import InputError

_DECIMALS = 3
_ROOMY_BOX = 8.0  # m
_ROUGHNESS = 0.02  # of the brush's radius: each corner saved is fewer triangles in the ground
_SPECK = 0.01  # m²: smaller leftovers are dropped


def change(draft: Draft, **settings: Any) -> Draft:
    """Change settings by name. A dict changes part of a group, as in `runoff={"width": 5}`."""
    for name, value in settings.items():
        if isinstance(value, Mapping):
            settings[name] = {**dict(getattr(draft.settings, name, None) or {}), **value}
    if "sector_count" in settings:  # these two count only where none are placed by hand
        settings.setdefault("sectors", ())
    if "gate_spacing" in settings:
        settings.setdefault("gates", ())
    return draft.with_settings(**settings)


def set_start(draft: Draft, distance: float) -> Draft:
    return draft.with_settings(start=_on_road(draft, distance))


def set_finish(draft: Draft, distance: float) -> Draft:
    return draft.with_settings(finish=_on_road(draft, distance))


def add_mark(draft: Draft, group: Marks, distance: float) -> Draft:
    """Add a sector line or a gate. Those that were evenly spaced stay where they are."""
    return draft.with_settings(**{group: (*marks(draft, group), _on_road(draft, distance))})


def move_mark(draft: Draft, group: Marks, index: int, distance: float) -> Draft:
    moved = _swap(marks(draft, group), index, _on_road(draft, distance))
    return draft.with_settings(**{group: moved})


def delete_mark(draft: Draft, group: Marks, index: int) -> Draft:
    """With no sector lines left there is one sector. With no gates left, they are even again."""
    rest = _swap(marks(draft, group), index)
    if group == "sectors" and not rest:
        return change(draft, sector_count=1)
    return draft.with_settings(**{group: rest})


def set_pit_lane(draft: Draft, start: float, end: float, side: Side | None = None) -> Draft:
    """Lay or move the pit lane. A new one has no more boxes than fit."""
    start, end = _on_road(draft, start), _on_road(draft, end)
    if not draft.settings.closed:
        start, end = sorted((start, end))
    lane: dict[str, Any] = {"start": start, "end": end} | ({"side": side} if side else {})
    if draft.settings.pit_lane is None and draft.road:
        between_tapers = (end - start) % draft.road.total / 2  # at the least
        lane["boxes"] = int(np.clip(between_tapers // _ROOMY_BOX, 1, PitLaneSpec(**lane).boxes))
    return change(draft, pit_lane=lane)


def add_barrier(draft: Draft, points: Sequence[Place]) -> Draft:
    barrier = {"points": [_rounded(point) for point in points]}
    return draft.with_settings(barriers=(*draft.settings.barriers, barrier))


def move_barrier_point(draft: Draft, index: int, corner: int, xy: Place) -> Draft:
    barriers = draft.settings.barriers
    barrier = barriers[_index(barriers, index)]
    moved = {**dict(barrier), "points": _swap(barrier.points, corner, _rounded(xy))}
    return draft.with_settings(barriers=_swap(barriers, index, moved))


def add_prop(draft: Draft, xy: Place, kind: str = "cone") -> Draft:
    x, y = _rounded(xy)
    return draft.with_settings(props=(*draft.settings.props, {"kind": kind, "x": x, "y": y}))


def move_prop(draft: Draft, index: int, xy: Place) -> Draft:
    props, (x, y) = draft.settings.props, _rounded(xy)
    moved = {**dict(props[_index(props, index)]), "x": x, "y": y}
    return draft.with_settings(props=_swap(props, index, moved))


def remove(draft: Draft, group: str, index: int) -> Draft:
    """Remove one of the "barriers", "props", "patches", "areas", "kerbs" or "stretches"."""
    return draft.with_settings(**{group: _swap(getattr(draft.settings, group), index)})


def set_picture(draft: Draft, picture: Picture | None) -> Draft:
    if picture is not None:
        x, y = _rounded((picture.x, picture.y))
        picture = Picture(
            str(picture.path),
            x,
            y,
            checks.number("the picture's width", picture.width, 1e-3, MAX_COORDINATE),
            checks.number("the picture's angle", picture.angle_deg),
            checks.number("the picture's opacity", picture.opacity, 0, 1),
        )
    return replace(draft, picture=picture)


def _on_road(draft: Draft, distance: float) -> float:
    road, distance = draft.road, checks.number("distance", distance)
    if road is None:
        raise InputError("draw some road first")
    distance = distance % road.total if road.closed else min(max(distance, 0.0), road.total)
    return round(distance, _DECIMALS)


def _rounded(xy: Place) -> tuple[float, float]:
    x, y = checks.numbers("a place", xy, MAX_COORDINATE).round(_DECIMALS).tolist()
    return x, y


def _swap(items: Sequence[Any], index: int, *others: Any) -> tuple[Any, ...]:
    """The items, with `others` in the place of one."""
    index = _index(items, index)
    return (*items[:index], *others, *items[index + 1 :])


def _index(items: Sequence[Any], index: int) -> int:
    return checks.whole("index", index, 0, len(items) - 1)


def paint(
    draft: Draft, stroke: Sequence[Place], radius: float, surface: str, on: str = "all"
) -> Draft:
    """Lay paint on top of all the rest. It sticks to "all", or only the "road" or the "runoff"."""
    added = as_patches(_swept(stroke, radius), surface, on)
    return draft.with_settings(patches=(*draft.settings.patches, *added))


def erase(draft: Draft, stroke: Sequence[Place], radius: float) -> Draft:
    """Rub out all paint under the brush. Patches that it misses are left exactly as they were."""
    brush, patches = _swept(stroke, radius), list[Patch | dict[str, Any]]()
    shapely.prepare(brush)
    for patch in draft.settings.patches:
        shape = area_shape(patch)
        if brush.intersects(shape):
            patches += as_patches(shape.difference(brush), patch.surface, patch.on)
        else:
            patches.append(patch)
    return draft.with_settings(patches=patches)


def _swept(stroke: Sequence[Place], radius: float) -> Shape:
    places = checks.numbers("the stroke", stroke, MAX_COORDINATE).reshape(-1, 2)
    radius = checks.number("the brush's radius", radius, 0.1, 1000)
    path = as_lines(places) if len(places) > 1 else shapely.MultiPoint(places)
    return path.simplify(_ROUGHNESS * radius).buffer(radius, quad_segs=6)


def as_patches(shape: Shape, surface: str, on: str) -> list[dict[str, Any]]:
    outlines = (
        shapely.get_coordinates(part)[:-1].round(3).tolist() for part in _plain_parts(shape)
    )
    return [{"surface": surface, "on": on, "outline": outline} for outline in outlines]


def _plain_parts(shape: Shape) -> Iterator[Shape]:
    """Polygons that a patch can hold: cut in two at each hole, or if they have too many corners."""
    for part in shapely.get_parts(shape):
        if part.area < _SPECK:
            continue
        holes = [hole for ring in part.interiors if (hole := shapely.Polygon(ring)).area > _SPECK]
        if not holes and len(part.exterior.coords) <= MAX_FEATURES:
            yield shapely.Polygon(part.exterior)
            continue
        west, south, east, north = part.bounds
        cut = (holes[0] if holes else part).centroid.x
        for low, high in ((west - 1, cut), (cut, east + 1)):
            yield from _plain_parts(part.intersection(shapely.box(low, south - 1, high, north + 1)))
