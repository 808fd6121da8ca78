"""`History`: the latest rows of every car, and from them each car at any time."""

import numpy as np

from hairpin.core.math.rotations import norm, normalised
from hairpin.net.client.smoothing import LEAP, compose
from hairpin.net.protocol.car_rows import AT, STEPPED
from hairpin.util.arrays import Floats, Ints

_KEPT = 16  # rows of each car
LONGEST_GUESS = 0.25  # s for which a car carries on with no news, before it stops to wait
_HARDEST = 20.0  # m/s²: more than this is a knock, which won't last
_POSITION, _TURN, _VELOCITY = AT["position"], AT["orientation"], AT["velocity"]


class History:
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
        _carry_on(rows, np.where(span > 0, 0.0, np.clip(since, 0, LONGEST_GUESS))[:, None])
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


def _carry_on(rows: Floats, seconds: Floats) -> None:
    if seconds.any():
        gain = np.clip(rows[:, AT["acceleration"]], -_HARDEST, _HARDEST) * (1, 1, 0) * seconds
        rows[:, _POSITION] += (rows[:, _VELOCITY] + gain / 2) * seconds
        rows[:, _VELOCITY] += gain
        half = rows[:, AT["yaw_rate"], None] * seconds / 2
        yaw = np.hstack([np.zeros((len(rows), 2)), np.sin(half), np.cos(half)])
        rows[:, _TURN] = compose(rows[:, _TURN], yaw)
