"""The fastest speeds along a path.

Each point has a speed at which cornering takes all the grip. A pass backwards brakes in time for
those, and a pass forwards accelerates out of them, both by v² = u² + 2as with the grip that
cornering leaves. The passes are compiled, and read the car's limits from tables.
"""

import math
from typing import NamedTuple

import numpy as np

from hairpin.content.racing_line.envelope import Envelope
from hairpin.content.racing_line.path import Path
from hairpin.core.math import portable
from hairpin.core.math.scalar import TINY, clamp, lerp
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Floats, Record, Records
from hairpin.util.units import STANDARD_GRAVITY

FASTEST = 250.0  # m/s
SLOWEST = 2.0  # m/s through a corner that seems impossible
CREEP = 0.5  # m/s up a hill that seems impossible
_LIGHTEST = 0.35  # of its weight: the least that a crest may leave on the wheels
_SPEED_STEP, _LOAD_STEP, _LOAD_ROWS = 0.25, 1.0, 128  # of the tables, in m/s and m/s²
_TOGETHER = 32  # rows that are bisected side by side
_MOST_LAPS = 100  # for a lap's last speed to settle on its first

# At speed v, the load is weight + load_gain·v², and the tyres must give bank_force + bend·v²
# sideways.
_ROW = np.dtype(
    [(name, "f8") for name in ("weight", "load_gain", "bank_force", "bend", "curvature", "slip")]
    + [("climb", "f8"), ("rolling", "f8"), ("length", "f8"), ("surface", "i8")]
)


class Profile(NamedTuple):
    """Each array has a row for each point of the path."""

    ceiling: Floats  # any faster, and the car can't make the corners ahead
    speed: Floats  # on a flying lap, or on a stage from rest
    acceleration: Floats  # from this row to the next
    time: Floats  # since the first row
    lap_time: float


class _Tables(NamedTuple):
    sideways: Floats  # these three by surface and load
    traction: Floats
    braking: Floats
    engine: Floats  # these three by speed
    resistance: Floats
    tightest: Floats
    brakes: float


def speed_profile(
    path: Path,
    envelope: Envelope,
    *,
    gravity: float = STANDARD_GRAVITY,
    cornering: float = 1.0,
    braking: float = 1.0,
    cap: Floats | None = None,
    grip_share: Floats | float = 1.0,
) -> Profile:
    """`cornering` and `braking` are the shares of each that are used.

    At each point, `cap` is a top speed, and `grip_share` is what is left of the grip for turning.
    """
    frictions, surface = np.unique(path.friction.round(3), return_inverse=True)
    rows = _rows(path, envelope.downforce, gravity)
    rows["surface"], rows["slip"] = surface, envelope.slip_angle * path.looseness
    rows["bend"] /= grip_share
    ceiling, speed = np.full(len(rows), FASTEST), np.empty(len(rows))
    if cap is not None:
        np.clip(cap, 0.0, FASTEST, out=ceiling)
    _find_speeds(
        rows, _tabulate(envelope, frictions, cornering, braking), path.closed, ceiling, speed
    )

    following = np.roll(speed, -1)
    acceleration = (following * following - speed * speed) / (2 * rows["length"])
    seconds = 2 * rows["length"] / np.maximum(speed + following, CREEP)
    if not path.closed:
        acceleration[-1], seconds[-1] = acceleration[-2], 0.0
    time = np.cumsum(seconds)
    return Profile(ceiling, speed, acceleration, time - seconds, float(time[-1]))


def _rows(path: Path, downforce: float, gravity: float) -> Records:
    """Resolve gravity and the path's two curvatures along the road, across it and into it."""
    level, run = 1 / portable.hypot(1.0, path.bank), 1 / portable.hypot(1.0, path.grade)  # cosines
    turn, side = path.curvature * run * run, np.where(path.curvature < 0, -1.0, 1.0)
    rows = np.zeros(len(level), _ROW)
    rows["weight"] = gravity * run * level
    rows["load_gain"] = downforce + (path.dip - turn * path.bank) * level
    rows["bank_force"] = side * gravity * run * path.bank * level
    rows["bend"] = side * (turn + path.dip * path.bank) * level
    rows["curvature"] = np.abs(path.curvature)
    rows["climb"] = gravity * path.grade * run
    rows["rolling"], rows["length"] = path.rolling, np.maximum(path.step / run, TINY)
    return rows


def _tabulate(envelope: Envelope, frictions: Floats, cornering: float, braking: float) -> _Tables:
    friction, load = np.meshgrid(frictions, _LOAD_STEP * np.arange(_LOAD_ROWS), indexing="ij")
    speed = np.arange(0.0, FASTEST + _SPEED_STEP, _SPEED_STEP)
    return _Tables(
        cornering * envelope.sideways(friction, load),
        envelope.traction(friction, load),
        braking * envelope.braking(friction, load),
        envelope.engine(speed),
        envelope.resistance(speed),
        envelope.tightest(speed),
        float(braking * envelope.brakes),
    )


@formula
def _look_up(table: Floats, place: float) -> float:
    """Between two rows, or on along the line of the last two."""
    row = int(clamp(place, 0.0, len(table) - 2.0))
    return lerp(table[row], table[row + 1], place - row)


@formula
def _grip(table: Floats, row: Record, speed: float) -> float:
    load = max(row.weight + row.load_gain * speed * speed, 0.0)
    return _look_up(table[row.surface], load / _LOAD_STEP)


@formula
def _can_corner(row: Record, tables: _Tables, speed: float) -> bool:
    """Whether the tyres hold, the steering allows it, and no crest throws the car."""
    turn = min(row.curvature, tables.tightest[0])  # beyond full lock, going slower is no help
    holds = row.bank_force + row.bend * speed * speed <= _grip(tables.sideways, row, speed)
    steers = turn <= _look_up(tables.tightest, speed / _SPEED_STEP) + TINY
    stays_down = row.load_gain * speed * speed >= (_LIGHTEST - 1.0) * row.weight
    return bool(holds & steers & stays_down)


@stage
def _find_cornering_speeds(rows: Records, tables: _Tables, speeds: Floats) -> None:
    """By bisection. Neighbouring rows take each step together, so the processor overlaps them."""
    for first in range(0, len(rows), _TOGETHER):
        end, step = min(first + _TOGETHER, len(rows)), FASTEST - SLOWEST
        for n in range(first, end):
            speeds[n] = SLOWEST
        for _ in range(20):
            step /= 2
            for n in range(first, end):
                speeds[n] += step * _can_corner(rows[n], tables, speeds[n] + step)


@stage
def _gain(row: Record, tables: _Tables, speed: float, forwards: bool) -> float:
    """The most acceleration going forwards, or else the most deceleration."""
    square = speed * speed
    used = (row.bank_force + row.bend * square) / max(_grip(tables.sideways, row, speed), TINY)
    spare = math.sqrt(max(1.0 - used * used, 0.0))
    held_back = _look_up(tables.resistance, speed / _SPEED_STEP) + row.climb
    held_back += row.rolling * max(row.weight + row.load_gain * square, 0.0)
    # A tyre at a slip angle points into the turn, so some of its sideways force drags.
    share = min(abs(used), 1.0)
    scrub = abs(row.bank_force + row.bend * square) * row.slip * share * (0.6 + 0.4 * share * share)
    if forwards:
        engine = _look_up(tables.engine, speed / _SPEED_STEP) - scrub
        return float(min(spare * _grip(tables.traction, row, speed), engine) - held_back)
    return float(min(spare * _grip(tables.braking, row, speed), tables.brakes) + scrub + held_back)


@stage
def _sweep(
    rows: Records, tables: _Tables, speeds: Floats, first: int, count: int, way: int
) -> None:
    """Lower each speed to what can be reached from the one before, by Heun's method."""
    here, forwards = first, way > 0
    for _ in range(count):
        there = (here + way) % len(rows)
        length, speed = rows[here if forwards else there].length, speeds[here]
        least = CREEP**2 if forwards else min(speed, SLOWEST) ** 2
        gain = _gain(rows[here], tables, speed, forwards)
        guess = min(math.sqrt(max(speed * speed + 2 * gain * length, least)), speeds[there])
        gain += _gain(rows[there], tables, guess, forwards)
        speeds[there] = min(math.sqrt(max(speed * speed + gain * length, least)), speeds[there])
        here = there


@stage
def _sweep_laps(rows: Records, tables: _Tables, speeds: Floats, way: int) -> None:
    """Go round from the slowest point until the lap ends as fast as it began."""
    first = 0
    for n in range(len(rows)):
        first = n if speeds[n] < speeds[first] else first
    for _ in range(_MOST_LAPS):
        began = speeds[first]
        _sweep(rows, tables, speeds, first, len(rows), way)
        if speeds[first] > began - 1e-4:
            break


@entry("the speed profile")
def _find_speeds(
    rows: Records, tables: _Tables, closed: bool, ceiling: Floats, speeds: Floats
) -> None:
    last = len(rows) - 1
    _find_cornering_speeds(rows, tables, speeds)
    for n in range(len(rows)):
        ceiling[n] = min(ceiling[n], speeds[n])
    for way in range(-1, 2, 2):
        if way > 0:
            for n in range(len(rows)):
                speeds[n] = ceiling[n] if closed or n > 0 else 0.0
        lowered = speeds if way > 0 else ceiling
        if closed:
            _sweep_laps(rows, tables, lowered, way)
        else:
            _sweep(rows, tables, lowered, 0 if way > 0 else last, last, way)
