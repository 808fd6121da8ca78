"""Finds where a draft is too tight, narrow or steep, or crosses or overlaps itself."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.spatial import KDTree

from hairpin.app.editor.model.road import Road
from hairpin.content.route import LOW_BRIDGE, NARROW, STEEP, TIGHT
from hairpin.content.track.bridges import CROSSING_STRIDE
from hairpin.core.route.sampling import apart, runs
from hairpin.util.arrays import Floats, Ints
from hairpin.util.errors import InputError

Level: TypeAlias = Literal["error", "warning", "note"]

_MOST_OF_A_KIND = 30
_TOO_NARROW, _TOO_STEEP = "The road is only {:.1f} m wide", "Too steep: a slope of {:.0%}"
_LIFTED = 0.05  # m
_PLACE = re.compile(r"x = (-?[\d.]+), y = (-?\d+\.?\d*)")


@dataclass(frozen=True, eq=False)
class Problem:
    """An error stops the track from being driven, a warning spoils it, and a note only informs."""

    kind: str
    message: str
    level: Level
    xy: tuple[float, float] | None = None
    distance: float | None = None
    samples: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # of the road

    def on(self, road: Road) -> "Problem":
        """A copy without the samples that lie beyond this road's end."""
        return replace(self, samples=self.samples[self.samples < len(road.distance)])


def from_error(
    kind: str, error: InputError, road: Road | None, distance: float | None = None
) -> Problem:
    """A `Track`'s error as a problem, at the place that it names or else at `distance`."""
    text = str(error)
    message = text[0].upper() + text[1:].replace("pit_lane", "pit lane")
    message = message.replace("Pit_lane", "The pit lane")
    message = message.removesuffix(", or set auto_bridges = false")  # no tool has that setting
    message = re.sub(f"near {_PLACE.pattern}", "here", message)
    if road and (named := _PLACE.search(text)):
        distance, _ = road.nearest((float(named[1]), float(named[2])))
    if road is None or distance is None:
        return Problem(kind, message, "error")
    distance = min(distance, road.total)
    x, y = road.at(distance).tolist()
    return Problem(kind, message, "error", (x, y), distance)


def shape_problems(road: Road, grade: Floats) -> Iterator[Problem]:
    """Corners that are too tight, and road that is too narrow or too steep."""
    radius, width = 1 / np.maximum(np.abs(road.curvature), 1e-9), road.left + road.right

    def too_tight(at: int) -> str:
        wide = f"and the road is {width[at]:.1f} m wide"
        why = wide if radius[at] < width[at] else "which few cars can turn in"
        return f"This corner is too tight: its radius is {radius[at]:.1f} m, {why}"

    yield from _worst(road, "tight", np.maximum(width, TIGHT) - radius, too_tight)
    yield from _worst(road, "narrow", NARROW - width, lambda at: _TOO_NARROW.format(width[at]))
    slope = np.abs(grade)
    yield from _worst(road, "steep", slope - STEEP, lambda at: _TOO_STEEP.format(slope[at]))


def crossing_problems(
    road: Road, pairs: list[tuple[int, int]], height: Floats
) -> Iterator[Problem]:
    """A note for each bridge that will be raised, and a warning where cars can't pass under."""
    lifted = runs((height - road.z)[: len(height) - road.closed] > _LIFTED, road.closed)
    for pair in pairs[:_MOST_OF_A_KIND]:
        under, over = sorted(_meeting(road, pair), key=lambda at: height[at])
        headroom, lift = height[over] - height[under], height[over] - road.z[over]
        if headroom < LOW_BRIDGE:
            message = (
                f"The road crosses itself with {headroom:.1f} m of headroom: "
                f"raise one part {LOW_BRIDGE:g} m above the other, or leave room for a bridge"
            )
            yield _at(road, "crossing", message, "warning", over, np.array(pair))
        elif lift > _LIFTED:
            ramps = next((run for run in lifted if over in run), np.array([over]))
            message = f"A bridge will lift the road {lift:.1f} m here"
            yield _at(road, "bridge", message, "note", over, ramps)


class Closeness(NamedTuple):
    """Pairs of samples, of one in every `stride`, that are near on the map but not by road."""

    one: Ints
    other: Ints
    depth: Floats  # m by which the two parts of the road overlap; negative if they only come near
    stride: int


def closeness(road: Road) -> Closeness:
    half = (road.left + road.right) / 2
    stride = max(int(half.mean() / road.spacing), 1)
    chosen, margin = np.arange(0, len(half) - road.closed, stride), stride * road.spacing
    middle = road.beside(road.left - half)
    tree = KDTree(middle[chosen], balanced_tree=False)
    one, other = chosen[tree.query_pairs(2 * half.max() + margin, output_type="ndarray")].T
    reach = half[one] + half[other]
    # Road that is nearer than this along itself is only a corner.
    far = apart(road.line, road.distance[one], road.distance[other]) > 2 * reach + margin
    one, other = one[far], other[far]
    depth = reach[far] - np.hypot(*(middle[one] - middle[other]).T)
    near = depth > -margin
    return Closeness(one[near], other[near], depth[near], stride)


def overlaps(
    road: Road, close: Closeness, pairs: list[tuple[int, int]], height: Floats
) -> Iterator[Problem]:
    """Where two parts of the road share the same ground, other than by crossing."""
    level = np.abs(height[close.one] - height[close.other]) < LOW_BRIDGE
    excess = np.zeros(len(height) // close.stride + 1)
    for side in (close.one, close.other):
        np.maximum.at(excess, side[level] // close.stride, close.depth[level])
    excess = np.repeat(excess, close.stride)[: len(height)]
    crossed = [at for pair in pairs for at in pair]
    for problem in _worst(road, "overlap", excess, lambda _: "Two parts of the road overlap here"):
        if not np.isin(crossed, problem.samples).any():
            yield problem


def _meeting(road: Road, pair: tuple[int, int]) -> list[int]:
    """The samples nearest to a crossing, which was found only to within a few."""
    ones, others = (
        np.minimum(at + np.arange(CROSSING_STRIDE + 1), len(road.centre) - 1) for at in pair
    )
    gaps = np.linalg.norm(road.centre[ones, None] - road.centre[others], axis=2)
    row, column = np.unravel_index(gaps.argmin(), gaps.shape)
    return [int(ones[row]), int(others[column])]


def _worst(road: Road, kind: str, excess: Floats, say: Callable[[int], str]) -> Iterator[Problem]:
    """A warning for each run of road where `excess` is positive, at its worst place."""
    found = runs(excess[: len(excess) - road.closed] > 0, road.closed)
    for run in sorted(found, key=lambda run: -excess[run].max())[:_MOST_OF_A_KIND]:
        at = int(run[excess[run].argmax()])
        yield _at(road, kind, say(at), "warning", at, run)


def _at(road: Road, kind: str, message: str, level: Level, at: int, samples: Ints) -> Problem:
    x, y = road.centre[at].tolist()
    return Problem(kind, message, level, (x, y), float(road.distance[at]), samples)
