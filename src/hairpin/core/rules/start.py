"""Where cars are when timing first sees them, with no last place to go by."""

import math

from hairpin.core.math.scalar import lerp, saturate
from hairpin.core.route.centre_line import (
    CentreLine,
    locate_near,
    nearest_distance,
    separation,
    span_at,
    widths_at,
)
from hairpin.core.rules.course import gate_distance
from hairpin.core.rules.order import merge_sort
from hairpin.core.rules.progress import SAME_LEVEL, TOUCH
from hairpin.core.rules.state import TimingArrays
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Records

_VERGE = 2.0  # m beside the road
_AT_THE_LINE = 30.0  # m
_HEAD_START = 5.0  # m: a first lap that begins further past the line is too short to be a best lap


@formula
def _locate_starter(line: CentreLine, x: float, y: float, z: float) -> tuple[float, float]:
    """A car's distance and offset.

    Where two roads share the ground, it is on the one that leads to or from the start line,
    unless it is away from the line and its height says otherwise.
    """
    distance, offset = locate_near(line, x, y, 0.0)
    left, right = widths_at(line, distance)
    index, share = span_at(line, distance)
    a, b, along = line.samples[index], line.samples[index + 1], saturate(share)
    height = z - lerp(a.z, b.z, along) - lerp(a.bank, b.bank, along) * offset  # NaN if z is
    other_deck = abs(height) >= SAME_LEVEL and abs(separation(line, 0.0, distance)) >= _AT_THE_LINE
    on_course = line.closed or line.first <= distance < line.length
    if -right - _VERGE <= offset <= left + _VERGE and on_course and not other_deck:
        return distance, offset
    return locate_near(line, x, y, nearest_distance(line, x, y, z))


@formula
def _join_field(cars: Records, rows: Records, length: float) -> None:
    """On a lap, make negative the places of the cars that are yet to reach the line.

    The field begins after the longest empty stretch, so that the line never splits it, and its
    middle lies within half a lap of the line.
    """
    count = len(cars)
    for n in range(count):
        rows[n].first, rows[n].second, rows[n].third = cars[n].place, 0.0, 0.0
    merge_sort(rows, count)
    behind, longest = cars[rows[count - 1].sorted].place - length, 0.0
    for k in range(count):
        place = cars[rows[k].sorted].place
        rows[k].second, longest, behind = place - behind, max(longest, place - behind), place
    k = 0
    while k < count - 1 and rows[k].second < longest - TOUCH:
        k += 1
    last = foremost = cars[rows[k].sorted].place
    for n in range(count):
        cars[n].place += length if cars[n].place < last else 0.0
        foremost = max(foremost, cars[n].place)
    for n in range(count):
        cars[n].place -= length if last + foremost > length else 0.0


@stage
def place_starters(timing: TimingArrays) -> None:
    """Start each car's progress from its position, and find the first gate that it must pass."""
    line, cars, gates, positions = timing.course.line, timing.cars, timing.gates, timing.positions
    for n in range(len(cars)):
        car = cars[n]
        car.x, car.y = positions[n, 0], positions[n, 1]
        car.place, car.offset = _locate_starter(line, car.x, car.y, positions[n, 2])
    if line.closed:
        _join_field(cars, timing.sort_rows, line.length)
    for n in range(len(cars)):
        car, gate = cars[n], 0
        car.progress = car.left_at = car.furthest = car.place
        car.next_mark = math.floor(car.place / timing.course.mark_spacing) + 1
        car.lap_is_valid = car.place <= _HEAD_START
        car.lap_is_timed = timing.header[0].is_race != 0 or car.place >= -TOUCH
        while gate < len(gates) - 1 and gates[gate].distance <= car.place:
            gate += 1
        car.next_gate = gate if car.lap_is_timed else -1
        car.next_gate_at = gate_distance(gates, line.length, car.next_gate)
