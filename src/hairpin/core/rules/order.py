"""The running order, and a sort that needs no memory of its own."""

import math

from hairpin.core import events
from hairpin.core.events import emit
from hairpin.core.rules.progress import FINISHED
from hairpin.core.rules.state import TimingArrays
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records


@formula
def _precedes(one: Record, other: Record) -> bool:
    if one.first != other.first:
        return bool(one.first < other.first)
    return bool(
        one.second < other.second if one.second != other.second else one.third < other.third
    )


@stage
def merge_sort(rows: Records, count: int) -> None:
    """Make `rows[k].sorted` the kth of the first `count` rows, by their keys. It is stable."""
    for k in range(count):
        rows[k].sorted = k
    width = 1
    while width < count:
        for k in range(count):
            rows[k].spare = rows[k].sorted
        for start in range(0, count, 2 * width):
            middle, end = min(start + width, count), min(start + 2 * width, count)
            left, right = start, middle
            for k in range(start, end):
                if left == middle or (
                    right < end and _precedes(rows[rows[right].spare], rows[rows[left].spare])
                ):
                    rows[k].sorted, right = rows[right].spare, right + 1
                else:
                    rows[k].sorted, left = rows[left].spare, left + 1
        width *= 2


@stage
def rank_cars(timing: TimingArrays) -> None:
    """By distance and then by time; in a time trial, by best lap first. Ties keep their order."""
    order, rows, is_race = timing.order, timing.sort_rows, timing.header[0].is_race
    for rank in range(len(order)):
        car, row = timing.cars[order[rank]], rows[rank]
        row.first = car.best_lap if car.best_lap > 0.0 and not is_race else math.inf
        row.second, row.car = -car.progress, order[rank]
        row.third = car.total + car.penalty if car.status == FINISHED else math.inf
    merge_sort(rows, len(order))
    for rank in range(len(order)):
        order[rank] = rows[rows[rank].sorted].car


@formula
def announce_order(timing: TimingArrays) -> None:
    """Emit the changes that `rank_cars` has just made."""
    for rank in range(len(timing.order)):
        previous = timing.sort_rows[rank].sorted
        if previous != rank:
            event = emit(timing.events, events.POSITION, timing.order[rank], timing.header[0].now)
            event.rank, event.previous_rank = rank + 1, previous + 1
