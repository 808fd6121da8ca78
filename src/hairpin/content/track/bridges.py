"""Raises a bridge wherever the road crosses itself without headroom."""

from typing import NamedTuple

import numpy as np

from hairpin.content.track import intersections
from hairpin.content.track.spline import ease
from hairpin.content.track.survey import Ruler
from hairpin.core.math import portable
from hairpin.core.route.centre_line import CentreLine
from hairpin.core.route.sampling import ahead, apart, on_course, on_map, runs, sample_distances
from hairpin.util.arrays import Bools, Floats, Ints
from hairpin.util.errors import InputError

HEADROOM = 4.5  # m: a crossing with this much is left as it is
_BUILT_HEADROOM = 6.0  # m
_RAMP = 50.0  # length per metre of lift: a 3% slope, and a crest that takes 0.1 g at 180 km/h
_STEEPEST_RAMP = 7.5  # a 20% slope: with less room than this, the crossing stays level
_ABUTMENT = 10.0  # m of deck beyond the run-off below
_LONGEST_DECK = 200.0  # m either side of the crossing
_MOST_CROSSINGS = 100
_SHALLOWEST = 0.1  # the sine of an angle: roads that meet at less than this only merge
CROSSING_STRIDE = 4  # samples: enough to find crossings


class _FixedLift(NamedTuple):
    """A run of samples that must be lifted by exactly so much: a deck, or the road below one."""

    samples: Ints
    lift: float


def raise_bridges(line: CentreLine, ruler: Ruler, runoff: float) -> CentreLine:
    """Return the line with ramps and decks added. The higher road goes over, or else the later."""
    distance, fixed = sample_distances(line), list[_FixedLift]()
    in_file = (ruler.origin + ruler.sign * distance) % ruler.total
    pairs = crossings(line)
    if len(pairs) > _MOST_CROSSINGS:
        raise InputError(
            f"the road crosses itself {len(pairs)} times, and the limit is {_MOST_CROSSINGS}: "
            "keep the points of one lap, in order, or set auto_bridges = false"
        )
    for pair in pairs:
        ranked = sorted(pair, key=lambda at: (round(line.samples["z"][at], 2), in_file[at]))
        for under, over in (ranked, ranked[::-1]):
            wanted = _plan_bridge(line, under, over, runoff)
            if _ramps_fit(line, fixed + wanted):
                fixed += wanted
                break
    if not any(part.lift for part in fixed):
        return line
    samples, (lift, slope) = line.samples.copy(), _lift(line, fixed)
    samples["z"] += lift
    samples["grade"] += slope
    return line._replace(samples=samples)


def crossings(line: CentreLine) -> list[tuple[int, int]]:
    """The two samples at each place where the course crosses itself."""
    distance, course = sample_distances(line), on_course(line)
    corners = np.append(course[:-1:CROSSING_STRIDE], course[-1])
    places = on_map(line.samples[corners])
    close = 2.5 * CROSSING_STRIDE * line.spacing
    x, y = line.samples["tangent_x"], line.samples["tangent_y"]
    pairs: list[tuple[int, int]] = []
    for steps in intersections.near_steps(places):
        ones, others = corners[steps]
        real = apart(line, distance[ones], distance[others]) > close
        real &= np.abs(x[ones] * y[others] - y[ones] * x[others]) > _SHALLOWEST
        if not line.closed:  # a stage that ends where it began only touches itself
            real &= (distance[ones] > close) | (distance[others] < line.length - close)
        real[real] = intersections.steps_meet(places, steps[:, real])
        pairs += zip(ones[real].tolist(), others[real].tolist(), strict=True)
    found: list[tuple[int, int]] = []
    for pair in sorted(pairs):
        if not found or np.abs(np.subtract(pair, found[-1])).max() > CROSSING_STRIDE:
            found.append(pair)
    return found


def _plan_bridge(line: CentreLine, under: int, over: int, runoff: float) -> list[_FixedLift]:
    """What it takes to carry one sample's road over another's."""
    distance = sample_distances(line)
    window = min(_LONGEST_DECK, float(apart(line, distance[under], distance[over])) / 4)
    below, above = (
        np.flatnonzero(apart(line, distance, distance[at]) <= window) for at in (under, over)
    )
    low, high = line.samples[below], line.samples[above]
    half_low, half_high = (np.maximum(road["left"], road["right"]) for road in (low, high))
    gap = portable.norm(on_map(high)[:, None] - on_map(low), axis=2)
    gap -= half_high[:, None] + half_low
    tops = low["z"] + np.abs(low["bank"]) * half_low
    clearance = (high["z"] - np.abs(high["bank"]) * half_high)[:, None] - tops
    least = float(clearance[gap <= max(gap.min(), 0.0)].min())

    def run_through(sample: int, chosen: Ints) -> Ints:
        mask: Bools = np.isin(np.arange(len(distance) - line.closed), np.append(chosen, sample))
        return next(run for run in runs(mask, line.closed) if sample in run)

    deck = run_through(over, above[gap.min(axis=1) < runoff + _ABUTMENT])
    underpass = run_through(under, below[gap.min(axis=0) < _ABUTMENT])
    return [
        _FixedLift(deck, _BUILT_HEADROOM - least if least < HEADROOM else 0.0),
        _FixedLift(underpass, 0),
    ]


def _ramps_fit(line: CentreLine, fixed: list[_FixedLift]) -> bool:
    """Whether there is room for a ramp from each fixed lift to the next."""
    starts, ends, lifts = _in_order(line, fixed)
    room = np.maximum(starts[1:] - ends[:-1], 0.0)
    return bool((room >= _STEEPEST_RAMP * np.abs(np.diff(lifts))).all())


def _in_order(line: CentreLine, fixed: list[_FixedLift]) -> tuple[Floats, Floats, Floats]:
    """The fixed lifts' starts, ends and lifts. On a lap, the first is repeated a lap later."""
    distance = sample_distances(line)
    rows = sorted(
        (distance[part.samples[0]], (len(part.samples) - 1) * line.spacing, part.lift)
        for part in fixed
    )
    if line.closed:
        rows.append((rows[0][0] + line.length, *rows[0][1:]))
    starts, lengths, lifts = np.array(rows).T
    return starts, np.maximum.accumulate(starts + lengths), lifts


def _lift(line: CentreLine, fixed: list[_FixedLift]) -> tuple[Floats, Floats]:
    """The lift at each sample, and its slope. It eases down between fixed lifts, given room."""
    starts, ends, lifts = _in_order(line, fixed)
    ramps = _RAMP * lifts + line.spacing
    knots = [(starts[0] - ramps[0], 0.0)]
    for n, lift in enumerate(lifts):
        knots += [(starts[n], lift), (ends[n], lift)]
        room = starts[n + 1] - ends[n] if n + 1 < len(lifts) else np.inf
        needed = ramps[n : n + 2].sum()
        if room > needed:
            knots.append((ends[n] + ramps[n], 0.0))
            knots += [(starts[n + 1] - ramps[n + 1], 0.0)] if room < np.inf else []
    where, heights = np.array(knots).T
    distance = sample_distances(line)
    if line.closed:
        distance = starts[0] + ahead(line, starts[0], distance % line.length)
    place = portable.interp(distance, np.maximum.accumulate(where), np.arange(len(where)))
    before = np.minimum(place.astype(int), len(where) - 2)
    lift = heights[before] + np.diff(heights)[before] * ease(place - before)
    if line.closed:
        lift[-1] = lift[0]
    return lift, np.gradient(lift, line.spacing)
