"""Choosing between the way through a patch of poor grip and the way round it.

Inside a patch a small move changes nothing, so an optimiser never finds its way out. Both ways are
therefore tried for the whole lap, and then the faster is taken at each patch.
"""

from contextlib import suppress

import numpy as np

from hairpin.content.racing_line.envelope import Envelope
from hairpin.content.racing_line.optimiser.bounds import TrackBounds
from hairpin.content.racing_line.optimiser.curve import Curve, curvature, locate, slopes
from hairpin.content.racing_line.optimiser.interior_point import Terms
from hairpin.content.racing_line.optimiser.least_time import LeastTime, TimedCurve
from hairpin.content.racing_line.optimiser.road import GripMap
from hairpin.content.racing_line.path import path_along
from hairpin.content.racing_line.profile import speed_profile
from hairpin.core.math import portable
from hairpin.core.math.portable import square
from hairpin.core.route.sampling import apart, runs
from hairpin.util.arrays import Bools, Floats
from hairpin.util.errors import InputError

_PENALTY = 4.0  # a stride into a patch costs half the square of this, in spans' times
_GRAZE = 0.01  # of a span: a line no deeper in a patch has missed it
_ROWS_IN_A_SPAN = 5
_SAME_PATCH = 5  # spans on either side: patches closer than this are passed in the same way


def fastest_line(bounds: TrackBounds, envelope: Envelope, start: Curve) -> Curve:
    """The line of least time, from a first guess."""
    grip = GripMap.measure(bounds, envelope.half_track)
    ideal = LeastTime(bounds, envelope, grip.at_best(), start).solve().curve
    if grip.depth(ideal)[0].max() <= _GRAZE * bounds.span:
        return ideal

    def attempt(avoided: Bools) -> list[TimedCurve]:
        with suppress(
            InputError
        ):  # it may never settle on a sudden change, such as the edge of ice
            lap = _AvoidingPatches(bounds, envelope, grip, ideal, avoided).solve()
            return [_FixedLine(bounds, envelope, grip, lap.curve).solve() if avoided.any() else lap]
        return []

    everywhere = np.ones(len(ideal.controls), bool)
    through = attempt(~everywhere)
    with suppress(InputError):
        through.append(_FixedLine(bounds, envelope, grip, ideal).solve())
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


class _FixedLine(LeastTime):
    """The best speeds along a line that stays where it is."""

    def __init__(
        self, bounds: TrackBounds, envelope: Envelope, grip: GripMap, start: Curve
    ) -> None:
        super().__init__(bounds, envelope, grip, start)
        self.stride = 0.0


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
