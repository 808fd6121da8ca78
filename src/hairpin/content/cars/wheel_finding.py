"""Tells the wheels of a car's model from its body, by their names or else by shape and place.

The model faces +X, with Z up, in any unit.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hairpin.content.model import Model, Part
from hairpin.core.math import portable
from hairpin.util.arrays import Floats, Ints

_WHEEL = re.compile("(?<!steering)(?<!steering.)wheel(?!.?(arch|well))|tyre|(?<!en)tire", re.I)
_ENDS = {
    **dict.fromkeys(("front", "f", "fl", "fr", "lf", "rf"), 1),
    **dict.fromkeys(("rear", "back", "b", "rl", "rr", "lr", "bl", "br", "lb", "rb"), -1),
}
_ROUND = 0.8  # a wheel's length and height are within this ratio. A hexagon's is 0.87
_CLEARANCE = 0.15  # of its height: a wheel further above the lowest one is a spare
_MOST_WHEELS = 32


class Wheel(NamedTuple):
    parts: tuple[Part, ...]
    hub: Floats
    radius: float
    width: float


def find_wheels(model: Model) -> tuple[list[Part], list[Wheel]]:
    """The body's parts, and the wheels. One mesh may hold several wheels, and is then divided."""
    named = _named(model.parts)
    chosen = named or _shaped(model)
    rest, wheels = _divide(chosen) if chosen else ([], [])
    if not 2 <= len(wheels) <= _MOST_WHEELS:
        chosen, rest, wheels = named, [], []  # the built wheels take the place of what is named
    taken = set(chosen)
    return [part for part in model.parts if part not in taken] + rest, wheels


def quarter_turns(model: Model) -> int:
    """How far from +X the model faces, anticlockwise, if its wheels' names say where front is."""
    places = defaultdict(list)
    for part in _named(model.parts):
        name = next(name for name in (part.name, *part.parents[::-1]) if _WHEEL.search(name))
        words = re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", _WHEEL.sub(" ", name))
        end = next((_ENDS[word] for word in map(str.lower, words) if word in _ENDS), 0)
        places[end].append(_box(part).mean(axis=0))
    if not (places[1] and places[-1]):
        return 0
    x, y, _ = np.mean(places[1], axis=0) - np.mean(places[-1], axis=0)
    return int(np.argmax([x, y, -x, -y]))


def _named(parts: Sequence[Part]) -> list[Part]:
    """A name that every part has above it, such as "Four wheeler", is the whole car's."""
    names = [{part.name, *part.parents} for part in parts]
    common = set.intersection(*names)
    return [
        part
        for part, own in zip(parts, names, strict=True)
        if any(map(_WHEEL.search, own - common))
    ]


def _shaped(model: Model) -> list[Part]:
    """Upright discs that stand on the ground to one side, and all that lies within them."""
    boxes = np.array([_box(part) for part in model.parts])
    low, high = boxes[:, 0], boxes[:, 1]
    middle, (ground, _) = model.bounds[:, 1].mean(), model.bounds[:, 2]
    aside = (low[:, 1] > middle) | (high[:, 1] < middle)
    tyres = np.flatnonzero(aside & _stands_like_a_wheel(low, high, ground))
    if not 4 <= len(tyres) <= 4 * _MOST_WHEELS:
        return []
    slack = (high - low)[tyres] * (0.02, 0.5, 0.02)  # a hub cap may stand proud
    inside = (low[:, None] >= low[tyres] - slack) & (high[:, None] <= high[tyres] + slack)
    return [model.parts[n] for n in np.flatnonzero(np.any(np.all(inside, axis=2), axis=1))]


def _stands_like_a_wheel(low: Floats, high: Floats, ground: float) -> Floats:
    length, _, height = (high - low).T
    is_round = np.minimum(length, height) > _ROUND * np.maximum(length, height)
    return np.asarray(is_round & (low[..., 2] - ground <= _CLEARANCE * height))


def _divide(parts: list[Part]) -> tuple[list[Part], list[Wheel]]:
    """What turns out to be no wheel, and the wheels."""
    corners = np.concatenate([part.corners for part in parts])
    low, high = corners.min(axis=1), corners.max(axis=1)
    starts = np.cumsum([0] + [len(part.primitive.triangles) for part in parts])
    spare, wheels, ground = np.ones(len(corners), bool), [], low[:, 2].min()
    for group in _groups(low, high):
        box = np.array([low[group].min(axis=0), high[group].max(axis=0)])
        if _stands_like_a_wheel(box[0], box[1], ground):
            wheels.append(_wheel(_pieces(parts, starts, group), corners[group], box))
            spare[group] = False
        if len(wheels) > _MOST_WHEELS:
            break
    return _pieces(parts, starts, np.flatnonzero(spare)), wheels


def _groups(low: Floats, high: Floats) -> Iterator[Ints]:
    """Triangles, parted wherever there is a gap along the car, up it, or down its middle."""
    middle = (low[:, 1].min() + high[:, 1].max()) / 2
    for axle in _runs(np.arange(len(low)), low[:, 0], high[:, 0]):
        for level in _runs(axle, low[:, 2], high[:, 2]):
            left, right = low[level, 1] > middle, high[level, 1] < middle
            sides = (level[left], level[right]) if (left | right).all() else (level,)
            yield from (side for side in sides if len(side))


def _runs(items: Ints, low: Floats, high: Floats) -> list[Ints]:
    """The items in groups whose ranges overlap."""
    order = items[np.argsort(low[items], kind="stable")]
    reach = np.maximum.accumulate(high[order])
    return np.split(order, np.flatnonzero(low[order][1:] > reach[:-1]) + 1)


def _pieces(parts: list[Part], starts: Ints, triangles: Ints) -> list[Part]:
    """The parts, cut down to these of all their triangles. `starts` holds each part's first."""
    triangles = np.sort(triangles)
    shares = np.split(triangles, np.searchsorted(triangles, starts[1:-1]))
    return [
        replace(part, primitive=part.primitive.only(share - start))
        for part, start, share in zip(parts, starts, shares, strict=False)
        if len(share)
    ]


def _wheel(parts: list[Part], corners: Floats, box: Floats) -> Wheel:
    """The hub is the middle of the tread, where that fits it better than the middle of its box.

    A tyre with an odd number of sides would wobble about the latter.
    """
    points = np.unique(corners.reshape(-1, 3), axis=0)

    def reach(hub: Floats) -> Floats:
        return portable.norm((points - hub)[:, ::2])

    middle = box.mean(axis=0)
    tread = points[reach(middle) > 0.8 * reach(middle).max()]
    hub = min(middle, tread.mean(axis=0), key=lambda one: reach(one).max())
    hub[1] = (tread[:, 1].min() + tread[:, 1].max()) / 2
    return Wheel(tuple(parts), hub, float(reach(hub).max()), float(box[1, 1] - box[0, 1]))


def _box(part: Part) -> Floats:
    vertices = part.vertices
    return np.array([vertices.min(axis=0), vertices.max(axis=0)])
