"""The numbers in a car's row of the standings. A time that there is none of yet is NaN."""

import math
from typing import NamedTuple

from hairpin.core.events import to_millisecond
from hairpin.core.math.scalar import clamp, lerp, saturate
from hairpin.core.record_types import record_type
from hairpin.core.rules.progress import FINISHED, RETIRED, RUNNING, share_at
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Floats, Ints, Record, Records

# These mean what they do in a `Standing`.
STANDING = record_type(
    floats=[
        "progress fraction_done speed best_lap current_lap_time delta",
        "total_time penalty gap interval",
    ],
    ints=[
        "car rank status laps laps_behind pit_stops",
        "current_lap_valid off_track wrong_way short_cut in_pits",
    ],
)


class StandingArrays(NamedTuple):
    """The part of a `TimingArrays` that the standings come from."""

    header: Records
    cars: Records
    order: Ints
    passed: Floats
    best_marks: Floats
    lap_length: float
    mark_spacing: float


@formula
def distance_covered(progress: float) -> float:
    """As a result gives it: to the millimetre, and 0 on the grid."""
    return round(max(progress, 0.0) * 1000) / 1000


@formula
def _clock(car: Record, now: float) -> float:
    return to_millisecond(now - car.paused if car.status == RUNNING else car.total)


@formula
def _delta(timing: StandingArrays, n: int, lap_time: float) -> float:
    car, marks = timing.cars[n], timing.best_marks[n]
    place = (car.progress - car.laps * timing.lap_length) / timing.mark_spacing
    mark = int(clamp(place, 0.0, len(marks) - 2.0))
    return to_millisecond(lap_time - lerp(marks[mark], marks[mark + 1], saturate(place - mark)))


@stage
def _gap(timing: StandingArrays, n: int, other: int) -> float:
    """How long ago the other car was where this one is. In a time trial, best laps are compared."""
    header, car, ahead = timing.header[0], timing.cars[n], timing.cars[other]
    if not header.is_race:
        return to_millisecond(car.best_lap - ahead.best_lap) if car.best_lap else math.nan
    if n == other:
        return 0.0
    if car.status == RETIRED:
        return math.nan
    clock, other_clock = _clock(car, header.now), _clock(ahead, header.now)
    if car.status == FINISHED and car.progress == ahead.progress:
        return to_millisecond(clock + car.penalty - other_clock - ahead.penalty)

    passed, spacing = timing.passed[other], timing.mark_spacing
    mark = math.floor(car.progress / spacing)
    if mark < ahead.next_mark - len(passed):
        return math.nan  # the ring holds only two laps
    start, end = mark * spacing, (mark + 1) * spacing
    start_time, end_time = passed[mark % len(passed)], passed[(mark + 1) % len(passed)]
    if end > ahead.progress:
        end, end_time = ahead.progress, other_clock
    then = lerp(start_time, end_time, share_at(start, end, car.progress))
    return to_millisecond(max(clock - then, 0.0))


@formula
def fill_standing(row: Record, timing: StandingArrays, place: int) -> None:
    """Describe the car that is at `place` in the order. `row` has the fields of a `STANDING`."""
    header, n, leader = timing.header[0], timing.order[place], timing.order[0]
    car = timing.cars[n]
    row.car, row.rank, row.status, row.laps = n, place + 1, car.status, car.laps
    row.progress, row.speed, row.penalty = car.progress, car.speed, car.penalty
    row.off_track, row.wrong_way, row.short_cut = car.off_track, car.wrong_way, car.owes_cut
    row.in_pits, row.pit_stops, row.current_lap_valid = car.in_pits, car.pit_stops, car.lap_is_valid

    whole_race = header.laps * timing.lap_length if header.laps else math.inf
    row.fraction_done = 1.0 if car.status == FINISHED else saturate(car.progress / whole_race)
    behind = timing.cars[leader].progress - car.progress
    row.laps_behind = int(behind / timing.lap_length + 1e-9) if header.is_race else 0

    clock, is_timed = _clock(car, header.now), car.lap_is_timed != 0 and car.status == RUNNING
    row.total_time = to_millisecond(clock + car.penalty)
    row.best_lap = car.best_lap if car.best_lap else math.nan
    row.current_lap_time = to_millisecond(clock - car.lap_start) if is_timed else 0.0
    has_delta = is_timed and car.best_lap != 0.0
    row.delta = _delta(timing, n, row.current_lap_time) if has_delta else math.nan
    row.gap, row.interval = (
        _gap(timing, n, leader),
        _gap(timing, n, timing.order[max(place - 1, 0)]),
    )


@entry("the standings", by_address=True)
def find_standings(timing: StandingArrays, rows: Records) -> None:
    """Fill in a `STANDING` for each car, leader first."""
    for place in range(len(rows)):
        fill_standing(rows[place], timing, place)
