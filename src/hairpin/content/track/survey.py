"""From a track's few points to its densely sampled centre line."""

import math
from typing import NamedTuple

import numpy as np

from hairpin.content.track.run_out import steer_clear
from hairpin.content.track.spec import MAX_LENGTH, MIN_WIDTH, Sides, Span, TrackSpec
from hairpin.content.track.spline import ROUNDS, monotone, smoothest
from hairpin.core.math import portable
from hairpin.core.math.portable import square
from hairpin.core.math.scalar import hypot
from hairpin.core.route.centre_line import SAMPLE, CentreLine
from hairpin.util.arrays import Floats, Records
from hairpin.util.errors import InputError

_SPACING = 0.5  # m: chords then stay within 5 mm of the tightest real hairpin
_LEAST_SAMPLES = 500  # so that a model-sized track is as smooth
_MIN_LENGTH = 1.0  # m
SAME_PLACE = 1e-3  # m
_STRAIGHT_LENGTH, _STRAIGHT_RATIO = 50.0, 5.0  # see _pin_straights
_LEVELLING = 10.0  # m: the road beyond a stage's end loses its slope over about this far
_ROUNDING = 0.5  # m by which a distance may overshoot the end, having been typed or scaled


class Ruler(NamedTuple):
    """Converts a file's distances and sides to the route's, which follow the driving direction."""

    origin: float  # the file's distance of the start line
    sign: float  # -1 if the track is driven in reverse
    total: float  # from the first point to the last, or round to the first again
    closed: bool

    def distance(self, name: str, given: float) -> float:
        """The route's distance of a place."""
        distance = (_on_track(name, given, self.total) - self.origin) * self.sign
        return distance % self.total if self.closed else distance

    def span(self, name: str, span: Span) -> tuple[float, float]:
        """Where the driver enters a span, and its length."""
        start = self.distance(f"{name}.start", span.start)
        end = self.distance(f"{name}.end", span.end)
        length = min(span.end, self.total) - min(span.start, self.total)
        if length < 0 and self.closed:
            length += self.total
        if length <= 0:
            raise InputError(f"{name}.end must lie beyond its start, {span.start:g}: {span.end:g}")
        return (start if self.sign > 0 else end), length

    def sides(self, side: Sides) -> tuple[int, ...]:
        """The route's sides: 1 for left and -1 for right."""
        left = int(self.sign)
        return {"left": (left,), "right": (-left,), "both": (1, -1)}[side]


def survey(spec: TrackSpec) -> tuple[CentreLine, Ruler]:
    """Sample the curve through a track's points at even steps, in the direction of travel."""
    curve = Curve(tabulate(spec), spec.closed)
    start = _on_track("start", spec.start, curve.total)
    if spec.closed:
        length, origin = curve.total, start
    else:
        finish = (
            curve.total if spec.finish is None else _on_track("finish", spec.finish, curve.total)
        )
        length, origin = finish - start, finish if spec.reverse else start
        if length < _MIN_LENGTH:
            raise InputError(f"the finish, at {finish:g} m, must lie beyond the start, {start:g} m")
    ruler = Ruler(origin, -1.0 if spec.reverse else 1.0, curve.total, spec.closed)

    spans = max(math.ceil(length / _SPACING), math.ceil(_LEAST_SAMPLES * length / curve.total))
    spacing = length / spans
    if spec.closed:
        before = after = 0
        places = (origin + ruler.sign * spacing * (np.arange(spans + 1) % spans)) % length
    else:
        spare = (start, curve.total - start - length)[:: int(ruler.sign)]
        before, after = (math.ceil(max(road, spec.extension) / spacing) for road in spare)
        places = origin + ruler.sign * spacing * np.arange(-before, spans + after + 1)
    samples = curve.sample(places)
    if spec.reverse:
        for field in ("tangent_x", "tangent_y", "curvature", "grade", "bank"):
            samples[field] *= -1
        samples["left"], samples["right"] = samples["right"].copy(), samples["left"].copy()
    refuse_reversals(samples)
    if not spec.closed:
        drawn = np.flatnonzero((places >= 0) & (places <= curve.total))
        head, stage, tail = np.split(samples, [drawn[0], drawn[-1] + 1])
        lead_in = steer_clear(head[::-1], stage, spacing, -1)[::-1]
        samples = np.concatenate([lead_in, stage, steer_clear(tail, stage, spacing, 1)])
        before -= len(head) - len(lead_in)
    return CentreLine(samples, -before * spacing, spacing, length, spec.closed), ruler


class Curve:
    """The splines through rows like `tabulate`'s, measured by distance from the first."""

    def __init__(
        self, table: Floats, closed: bool, step: float = _SPACING / 2, rounds: int = ROUNDS
    ) -> None:
        self.knots = knots = _running_length(table[:, :2])
        _check_length(knots[-1])
        self.profile = monotone(knots, table[:, 2:], closed, rounds)
        pinned = _pin_straights(knots, closed)
        on_map = np.column_stack(
            [portable.interp(pinned, knots, table[:, axis]) for axis in (0, 1)]
        )
        self.plan = smoothest(pinned, on_map, closed, rounds)

        # The splines' parameter is only roughly a distance, so measure it, by Simpson's rule.
        count = max(math.ceil(knots[-1] / step), 4 * _LEAST_SAMPLES)
        fine = np.linspace(0, knots[-1], 2 * count + 1)
        speed = self.plan.speed(fine)
        steps = (speed[:-1:2] + 4 * speed[1::2] + speed[2::2]) * (knots[-1] / count / 6)
        self.parameters, self.distances = fine[::2], np.r_[0, np.cumsum(steps)]
        self.total = float(self.distances[-1])
        _check_length(self.total)

    def sample(self, distance: Floats) -> Records:
        """Samples at these distances. Beyond its ends, the road runs straight and levels off."""
        parameter = portable.interp(distance, self.distances, self.parameters)
        beyond = distance - np.clip(distance, 0, self.total)
        place, velocity, turning = self.plan(parameter)
        (z, left, right, banking), rates = (part.T for part in self.profile(parameter)[:2])
        speed = np.maximum(portable.norm(velocity, axis=1), 1e-9)
        tangent = velocity / speed[:, None]
        curvature = (tangent[:, 0] * turning[:, 1] - tangent[:, 1] * turning[:, 0]) / square(speed)
        grade, fade = rates[0] / speed, portable.exp(-np.abs(beyond) / _LEVELLING)

        samples = np.zeros(len(distance), SAMPLE)
        samples["x"], samples["y"] = (place + tangent * beyond[:, None]).T
        samples["z"] = z + grade * np.sign(beyond) * _LEVELLING * (1 - fade)
        samples["tangent_x"], samples["tangent_y"] = tangent.T
        samples["curvature"] = np.where(beyond == 0, curvature, 0.0)
        samples["left"], samples["right"] = left, right
        samples["grade"], samples["bank"] = grade * fade, portable.tan(np.radians(banking))
        return samples


def tabulate(spec: TrackSpec) -> Floats:
    """Rows of x, y, z, left, right, banking, without repeats but for the one that closes a lap."""
    rows: list[tuple[float, ...]] = []
    for index, point in enumerate(spec.points):
        half = (point.width or spec.width) / 2
        left = half if point.left is None else point.left
        right = half if point.right is None else point.right
        if left + right < MIN_WIDTH:
            raise InputError(
                f"points.{index}: the road must be {MIN_WIDTH} m wide or more, not {left + right:g}"
            )
        if not rows or hypot(point.x - rows[-1][0], point.y - rows[-1][1]) > SAME_PLACE:
            rows.append((point.x, point.y, point.z, left, right, point.banking_deg))
    while spec.closed and len(rows) > 1 and portable.dist(rows[0][:2], rows[-1][:2]) <= SAME_PLACE:
        rows.pop()
    if len(rows) < 3:
        raise InputError(f"a track needs at least 3 different points, not {len(rows)}")
    return np.array(rows + rows[:1] if spec.closed else rows)


def _running_length(points: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(portable.norm(np.diff(points, axis=0), axis=1))])


def _pin_straights(knots: Floats, closed: bool) -> Floats:
    """Add knots on a long gap that follows close points: it is a straight, and would bulge."""
    gaps = np.diff(knots)
    before, after = np.roll(gaps, 1), np.roll(gaps, -1)
    if not closed:
        before[0], after[-1] = gaps[0], gaps[-1]
    pins = [knots]
    for beside, end, inward in ((before, knots[:-1], 1), (after, knots[1:], -1)):
        straight = (gaps > _STRAIGHT_LENGTH) & (gaps > _STRAIGHT_RATIO * beside)
        if straight.any():
            pins += [(end + inward * step)[straight] for step in (beside, 2 * beside, 0.45 * gaps)]
    return np.unique(np.concatenate(pins)) if len(pins) > 1 else knots


def _check_length(length: float) -> None:
    if not _MIN_LENGTH <= length <= MAX_LENGTH:
        raise InputError(
            f"a track must be from {_MIN_LENGTH:g} m to {MAX_LENGTH / 1000:g} km long, and this "
            f"one is {length:.6g} m: are its points in metres?"
        )


def _on_track(name: str, distance: float, total: float) -> float:
    if not 0 <= distance <= total + _ROUNDING:
        raise InputError(
            f"{name} must be from 0 to the road's length, {total:.1f} m, not {distance:g}"
        )
    return min(distance, total)


def refuse_reversals(samples: Records) -> None:
    x, y = samples["tangent_x"], samples["tangent_y"]
    reversals = np.flatnonzero(x[:-1] * x[1:] + y[:-1] * y[1:] <= 0)
    if len(reversals):
        place = samples[reversals[0]]
        raise InputError(
            f"the points turn straight back near x = {place['x']:.1f}, y = {place['y']:.1f}: "
            "check their order, round off that corner, or make the track an open road"
        )
