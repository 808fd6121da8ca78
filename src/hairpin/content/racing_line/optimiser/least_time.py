"""The line of least time: the path and the speeds along it, optimised together.

Each knot has two unknowns: its control point's sideways move, and its speed squared. In a span the
acceleration is steady, a = (v₁² - v₀²) / 2ds, and it takes 2ds / (v₀ + v₁). At both of the span's
ends the tyres' force must lie in their ellipse, and within what the engine and brakes can give.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from hairpin.content.racing_line.envelope import Envelope
from hairpin.content.racing_line.optimiser.curve import (
    NUDGE,
    Curve,
    cross,
    curvature,
    locate,
    nudged,
    nudged_shape,
    size,
    slopes,
    where,
)
from hairpin.content.racing_line.optimiser.interior_point import InfeasibleError, Terms, minimise
from hairpin.content.racing_line.optimiser.road import GripMap, RoadShape, TrackBounds, road_shape
from hairpin.content.racing_line.path import path_along
from hairpin.content.racing_line.profile import speed_profile
from hairpin.core.math import portable
from hairpin.core.math.portable import square
from hairpin.core.route.sampling import apart, runs
from hairpin.util.arrays import Bools, Floats
from hairpin.util.errors import InputError
from hairpin.util.units import STANDARD_GRAVITY as G

_SHARES = np.array([0.0, 1.0, 0.5])  # of a span: its ends, and its middle
_WITH_SPEEDS = [0, 1, 2, 3, 4, 0, 0]  # the two nudges of speed leave the shape as it is
_SPEED_STRIDE = 0.5  # a step of 1 changes v² by this share
_FIRST, _LAST = 1e-2, 3e-5  # values of μ: see interior_point.py
_LIGHTEST = 0.35  # of its weight: the least that a crest may leave on the wheels
_BEFORE_START = 1e-3  # the weight of time spent behind a stage's start line
_CREEP = 1.0  # m/s, which stands for rest

_PENALTY = 4.0  # a stride into a patch costs half the square of this, in spans' times
_GRAZE = 0.01  # of a span: a line no deeper in a patch has missed it
_ROWS_IN_A_SPAN = 5
_SAME_PATCH = 5  # spans on either side: patches closer than this are passed in the same way


class TimedCurve(NamedTuple):
    curve: Curve
    times: Floats  # in each span


class LeastTime:
    """Arrays are (7, 2, spans): as things are and with each of six unknowns nudged, at each end."""

    def __init__(
        self, bounds: TrackBounds, envelope: Envelope, grip: GripMap, start: Curve
    ) -> None:
        self.bounds, self.envelope, self.grip, self.curve = bounds, envelope, grip, start
        self.shape, self.closed = (len(start.controls), 2), start.closed
        self.stride = bounds.stride
        self.ends = start.windows[1:3]
        self.unknowns = np.vstack([2 * start.windows, 2 * self.ends + 1])
        self.squares = _first_guess(start, envelope, grip)
        self.before_start = np.flatnonzero((start.distance < bounds.span / 2) & (not self.closed))
        self.time_weights = np.where(np.isin(self.ends[1], self.before_start), _BEFORE_START, 1.0)
        self.times, self.unit = np.zeros(start.spans), 0.0

    def solve(self) -> TimedCurve:
        try:
            minimise(self, _FIRST, _LAST)
        except InfeasibleError as error:
            place = where(self.bounds.track, self.curve.distance[error.link])
            raise InputError(
                f"no speed was found at which this car can drive the road {place}: it may be too "
                'steep for its grip or its engine. The method "curvature" needs no speeds'
            ) from None
        return TimedCurve(self.curve, self.times)

    def linearise(self) -> tuple[Terms, list[Terms]]:
        curve, stride, ends = self.curve, self.stride, self.ends
        bend, velocity = nudged_shape(curve, stride, _SHARES)
        bend, velocity = bend[_WITH_SPEEDS], velocity[_WITH_SPEEDS]
        places = nudged(curve, stride, _SHARES[:2], 0)[_WITH_SPEEDS]
        shift = cross(curve.tangents[ends], places - places[0])
        squares = np.repeat(self.squares[ends][None], 7, axis=0)
        squares[[5, 6], [0, 1]] *= 1 + NUDGE * _SPEED_STRIDE
        road = RoadShape(*(part[ends] for part in road_shape(curve)))
        friction, rise = (part[ends] for part in self._friction())

        on_map = (size(velocity) * np.array([[1], [1], [4]]) / 6).sum(axis=1, keepdims=True)
        climb = np.diff(road.height + road.across * shift, axis=1)
        length = portable.hypot(on_map, climb)
        forward = (np.diff(squares, axis=1) / 2 + G * climb) / length
        limits = self._limits(bend, squares, forward, friction + rise * shift, road)
        rest = self.squares[self.before_start][None] / square(_CREEP)
        limits.append(Terms(2 * self.before_start[None] + 1, rest - 1, _SPEED_STRIDE * rest[None]))
        if stride:
            limits.append(self.bounds.limits(curve, each=2))
        return self._cost(length, squares, shift), [terms for terms in limits if terms.values.size]

    def move(self, step: Floats, mu: float) -> None:
        self.curve = self.curve.moved(self.stride * step[:, 0])
        self.squares = self.squares * portable.exp(_SPEED_STRIDE * step[:, 1])

    def _friction(self) -> tuple[Floats, Floats]:
        return self.grip.friction(self.curve)

    def _cost(self, length: Floats, squares: Floats, shift: Floats) -> Terms:
        times = length / np.sqrt(squares).mean(axis=1, keepdims=True)
        self.times = times[0, 0] * self.time_weights
        self.unit = self.unit or float(np.median(self.times))
        cost = times / self.unit * self.time_weights
        # It curves upwards both as v² changes and as the span turns away from its chord.
        swing = np.diff(shift, axis=1) / length[0]
        slower = (squares / squares[0]).mean(axis=1, keepdims=True) * np.sqrt(0.75)
        hessian_factors = np.stack([slopes(swing), slopes(slower)], axis=1) * np.sqrt(cost[0])
        # Behind a stage's line it may not turn, or it would creep up on the line by wriggling.
        hessian_factors[:, 0] /= self.time_weights
        return Terms(self.unknowns, cost[0], slopes(cost), hessian_factors)

    def _limits(
        self, bend: Floats, squares: Floats, forward: Floats, friction: Floats, road: RoadShape
    ) -> list[Terms]:
        car, speed = self.envelope, np.sqrt(squares)
        # Resolve gravity and the path's acceleration into the road's normal and across it.
        steep = 1 + square(road.along)
        tilt = np.sqrt(steep + square(road.across))
        pressing = G + road.dip * squares / steep
        load = pressing / tilt + car.downforce * squares
        sideways = bend[:, :2] * squares * tilt / steep + road.across * pressing / tilt
        sideways /= np.sqrt(steep)
        push = forward + car.resistance(speed)

        borne = np.maximum(load, _LIGHTEST * G / 2)
        most = np.where(push > 0, car.traction(friction, borne), car.braking(friction, borne))
        used = np.stack([push / most, sideways / car.sideways(friction, borne)], axis=1)
        # A logarithm, so that a car which finds itself on ice is not out by a factor of hundreds.
        rates, usage = slopes(used), (1 + square(used[0]).sum(axis=0)) / 2
        growth = (used[0] * rates).sum(axis=1) / usage
        tyres = Terms(self.unknowns, portable.log(usage), growth, rates / np.sqrt(usage))
        lock = bend[:, ::2] / car.tightest(speed[:, :1])
        others = [(push - car.engine(speed)) / G, lock - 1, -lock - 1]
        if np.isfinite(car.brakes):
            others.append((-push[:, 1:] - car.brakes) / G)
        if road.dip.any():
            others.append(_LIGHTEST - load[:, :1] / G)
        stacked = np.concatenate(others, axis=1)
        return [tyres, Terms(self.unknowns, stacked[0], slopes(stacked))]


def _first_guess(curve: Curve, envelope: Envelope, grip: GripMap) -> Floats:
    """Speeds squared that are safely slow, and change gently."""
    friction = grip.friction(curve)[0]
    sideways = envelope.sideways(friction, np.full(len(friction), G))
    step = size(np.gradient(curve.knots))
    bend = size(np.gradient(curve.tangents)) / step
    speeds = portable.geomspace(_CREEP, 200, 200)
    spare = envelope.engine(speeds) - envelope.resistance(speeds)
    top = speeds[max(np.cumprod(spare > 0).sum() - 1, 0)]
    squares = np.minimum(0.7 * sideways / np.maximum(bend, 1e-9), 0.5 * square(top))
    if not curve.closed:
        squares[curve.distance < step.mean()] = square(_CREEP) / 2
    gentle = min(
        0.3 * float(np.median(sideways)), 0.5 * float(portable.interp(top / 2, speeds, spare))
    )
    laps = np.tile(squares, 3) if curve.closed else squares
    ramp = 2 * max(gentle, 0.01) * step.mean() * np.arange(len(laps))
    gaining = np.minimum.accumulate(laps - ramp) + ramp
    laps = np.minimum(gaining, np.minimum.accumulate((laps + ramp)[::-1])[::-1] - ramp)
    return np.asarray(laps[len(squares) : 2 * len(squares)] if curve.closed else laps)


def fastest_line(bounds: TrackBounds, envelope: Envelope, start: Curve) -> Curve:
    """The line of least time, from a first guess.

    Inside a patch of poor grip a small move changes nothing, so an optimiser never finds its way
    out. The ways through and round are therefore both tried, and the faster taken at each patch.
    """
    grip = GripMap.measure(bounds, envelope.half_track)
    ideal = LeastTime(bounds, envelope, grip.at_best(), start).solve().curve
    if grip.depth(ideal)[0].max() <= _GRAZE * bounds.span:
        return ideal

    def speeds_along(curve: Curve) -> TimedCurve:
        problem = LeastTime(bounds, envelope, grip, curve)
        problem.stride = 0.0  # so the line stays where it is
        return problem.solve()

    def attempt(avoided: Bools) -> list[TimedCurve]:
        with suppress(InputError):  # it may never settle on a sudden change, as at the edge of ice
            lap = _AvoidingPatches(bounds, envelope, grip, ideal, avoided).solve()
            return [speeds_along(lap.curve) if avoided.any() else lap]
        return []

    everywhere = np.ones(len(ideal.controls), bool)
    through = attempt(~everywhere)
    with suppress(InputError):
        through.append(speeds_along(ideal))
    around = attempt(everywhere)
    laps = through + around
    if through and around:
        avoided = _better_avoided(grip, ideal, min(through, key=_total), around[0])
        laps += attempt(avoided) if avoided.any() and not avoided.all() else []
    # The optimiser sees a patch as a little longer than it is, so a finer timing decides.
    return min([ideal, *(lap.curve for lap in laps)], key=lambda one: _lap_time(one, envelope))


def _lap_time(curve: Curve, envelope: Envelope) -> float:
    track, rows = curve.track, _ROWS_IN_A_SPAN * curve.spans
    first, last = (0, curve.spans) if curve.closed else curve.abreast(np.array([0, track.length]))
    parameter, near, length = curve.evenly(first, last, rows)
    place, velocity, turning = curve(parameter[:rows])
    distance, offset = locate(track, place, near[:rows])
    path = path_along(
        track, envelope, distance, offset, curvature(velocity, turning), length / rows
    )
    return speed_profile(path, envelope).lap_time


def _total(lap: TimedCurve) -> float:
    return float(lap.times.sum())


def _better_avoided(grip: GripMap, curve: Curve, through: TimedCurve, around: TimedCurve) -> Bools:
    """For each knot, whether it paid to go round the nearest patch."""
    patchy, distance = grip.patchy(curve.distance), curve.distance
    near = portable.convolve(np.pad(patchy * 1.0, _SAME_PATCH), np.ones(2 * _SAME_PATCH + 1)) > 0
    nearest, least = np.zeros(len(distance), np.int64), np.full(len(distance), np.inf)
    for number, run in enumerate(runs(near, curve.closed)):
        gap = apart(curve.track.centre_line, distance, distance[run[[0, -1]], None]).min(axis=0)
        gap[run] = 0.0
        nearest[gap < least], least = number, np.minimum(gap, least)
    gains = np.bincount(nearest[curve.windows[1]], through.times - around.times, nearest.max() + 1)
    return np.asarray(gains[nearest] > 0)


class _AvoidingPatches(LeastTime):
    """At the knots that are `avoided`, a patch keeps its grip, but costs its depth squared."""

    def __init__(
        self, bounds: TrackBounds, envelope: Envelope, grip: GripMap, start: Curve, avoided: Bools
    ) -> None:
        self.best, self.avoided = grip.at_best(), avoided
        super().__init__(bounds, envelope, grip, start)

    def _friction(self) -> tuple[Floats, Floats]:
        friction, rise = np.where(self.avoided, self.best.friction(self.curve), super()._friction())
        return friction, rise

    def _cost(self, length: Floats, squares: Floats, shift: Floats) -> Terms:
        time = super()._cost(length, squares, shift)
        penalty = _PENALTY / self.stride * self.avoided
        depth, rise = ((penalty * part)[self.ends[:1]] for part in self.grip.depth(self.curve))
        rates = rise * slopes(shift[:, :1])
        assert time.hessian_factors is not None
        hessian_factors = np.concatenate([time.hessian_factors, rates[:, None]], axis=1)
        return Terms(
            self.unknowns,
            time.values + square(depth) / 2,
            time.slopes + depth * rates,
            hessian_factors,
        )
