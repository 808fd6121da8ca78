"""Painting and erasing surfaces with a round brush. Each edit takes a draft and returns another."""

from collections.abc import Iterator, Sequence
from typing import Any

import shapely

from hairpin.app.editor.model.draft import Draft, Place
from hairpin.content.track.shapes import Shape, area_shape, as_lines
from hairpin.content.track.spec import MAX_COORDINATE, MAX_FEATURES, Patch
from hairpin.util import checks

_ROUGHNESS = 0.02  # of the brush's radius: each corner saved is fewer triangles in the ground
_SPECK = 0.01  # m²: smaller leftovers are dropped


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
