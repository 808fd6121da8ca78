"""Drawing cars between a server's states, and smoothing away corrections."""

import math

import numpy as np

from hairpin.core.math.rotations import cross, norm, normalised
from hairpin.net.protocol.car_rows import AT, STEPPED
from hairpin.util.arrays import Floats, Ints

LEAP = 3.0  # m: a car that is moved further than this has been rescued, and is not smoothed
_TIME_CONSTANT = 0.1  # s
_NO_TURN, _INVERSE = np.array([0.0, 0, 0, 1]), np.array([-1.0, -1, -1, 1])


def compose(outer: Floats, inner: Floats) -> Floats:
    """The quaternions that turn by `inner` and then by `outer`."""
    a, b, u, v = outer[:, 3:], inner[:, 3:], outer[:, :3], inner[:, :3]
    return np.hstack([a * v + b * u + cross(u, v), a * b - (u * v).sum(axis=1, keepdims=True)])


class Smoother:
    def __init__(self, cars: int) -> None:
        self._shifts, self._turns = np.zeros((cars, 3)), np.tile(_NO_TURN, (cars, 1))

    def absorb(self, before: tuple[Floats, Floats], after: tuple[Floats, Floats]) -> None:
        """Each is the cars' positions and orientations, at one and the same instant."""
        self._shifts += before[0] - after[0]
        turns = compose(self._turns, compose(before[1], after[1] * _INVERSE))
        self._turns = np.where(turns[:, 3:] < 0, -turns, turns)
        leapt = norm(self._shifts) > LEAP
        self._shifts[leapt], self._turns[leapt] = 0.0, _NO_TURN

    def fade(self, seconds: float) -> None:
        left = math.exp(-seconds / _TIME_CONSTANT)
        self._shifts *= left
        self._turns = normalised(_NO_TURN + (self._turns - _NO_TURN) * left)

    def applied(self, rows: Floats) -> Floats:
        rows = rows.copy()
        rows[:, AT["position"]] += self._shifts
        rows[:, AT["orientation"]] = compose(self._turns, rows[:, AT["orientation"]])
        return rows


_KEPT = 16  # rows of each car
MAX_EXTRAPOLATION = 0.25  # s for which a car carries on with no new state, before it stops to wait
_MAX_ACCELERATION = 20.0  # m/s²: more than this is an impact, which won't last
_POSITION, _TURN, _VELOCITY = AT["position"], AT["orientation"], AT["velocity"]


class InterpolationBuffer:
    """Rows may come late, twice, or not at all. Until any do, the cars are as in `start`."""

    def __init__(self, start: Floats) -> None:
        self._rows = np.repeat(start[:, None], _KEPT, axis=1)
        self._times = np.full((len(start), _KEPT), -1.0)
        self._cars = np.arange(len(start))

    def add(self, time: float, cars: Ints, rows: Floats) -> None:
        times = self._times[cars]
        news = (times != time).all(axis=1) & (times.min(axis=1) < time)
        places = cars[news], times.argmin(axis=1)[news]
        self._times[places], self._rows[places] = time, rows[news]

    def at(self, time: float) -> Floats:
        """A row for each car: between the two on either side of `time`, or on from the last."""
        times, cars = self._times, self._cars
        past = times <= time
        before = np.where(past, times, -np.inf).argmax(axis=1)
        after = np.where(past, np.inf, times).argmin(axis=1)
        before = np.where(past.any(axis=1), before, after)
        after = np.where(past.all(axis=1), before, after)
        since, span = time - times[cars, before], times[cars, after] - times[cars, before]
        rows = _between(self._rows[cars, before], self._rows[cars, after], since, span)
        _extrapolate(rows, np.where(span > 0, 0.0, np.clip(since, 0, MAX_EXTRAPOLATION))[:, None])
        return rows


def mix(first: Floats, second: Floats, share: Floats) -> Floats:
    """Rows that are each `share` of the way from the first to the second."""
    share = share[:, None]
    rows = first + (second - first) * share
    turn, other = first[:, _TURN], second[:, _TURN]
    other = np.where((turn * other).sum(axis=1, keepdims=True) < 0, -other, other)  # the short way
    rows[:, _TURN] = normalised(turn + (other - turn) * share)
    nearer = np.where(share < 0.5, first, second)
    for name in STEPPED:
        rows[:, AT[name]] = nearer[:, AT[name]]
    return rows


def _between(first: Floats, second: Floats, since: Floats, span: Floats) -> Floats:
    """Positions follow the cubic that has both velocities, so a bend stays round across a loss."""
    share = np.divide(since, span, out=np.zeros_like(span), where=span > 0)
    chord = second[:, _POSITION] - first[:, _POSITION]
    start, end = first[:, _VELOCITY] * span[:, None], second[:, _VELOCITY] * span[:, None]
    rescued = norm(chord - (start + end) / 2) > LEAP
    share[rescued] = share[rescued].round()  # it is in one place or the other, not on its way
    rows, s = mix(first, second, share), share[:, None]
    rows[:, _POSITION] += s * (1 - s) * ((1 - s) * (start - chord) - s * (end - chord))
    return rows


def _extrapolate(rows: Floats, seconds: Floats) -> None:
    if seconds.any():
        gain = (
            np.clip(rows[:, AT["acceleration"]], -_MAX_ACCELERATION, _MAX_ACCELERATION)
            * (1, 1, 0)
            * seconds
        )
        rows[:, _POSITION] += (rows[:, _VELOCITY] + gain / 2) * seconds
        rows[:, _VELOCITY] += gain
        half = rows[:, AT["yaw_rate"], None] * seconds / 2
        yaw = np.hstack([np.zeros((len(rows), 2)), np.sin(half), np.cos(half)])
        rows[:, _TURN] = compose(rows[:, _TURN], yaw)
