"""`Standing`: a car's row in the table of a race."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hairpin.api.timing.state import FIRST_SECTOR, LAP_IS_VALID, LAP_TIME, TimingState
from hairpin.core.events import to_millisecond
from hairpin.core.math.scalar import lerp, saturate
from hairpin.core.rules.progress import FINISHED, RETIRED, RUNNING, TIMED_CAR, share_at

_STATUS = {RUNNING: "running", FINISHED: "finished", RETIRED: "retired"}
_Row = dict[str, float]


@dataclass(frozen=True)
class Standing:
    """One car's row. Times are seconds, to the millisecond, or None where there is none yet."""

    car: int
    """The car's index."""
    name: str
    """The name that the car was given."""
    rank: int
    """1 for the leader."""
    status: str
    """One of "running", "finished" and "retired"."""
    finished: bool
    """Whether its status is "finished"."""
    laps: int
    """How many it has completed."""
    progress: float
    """Metres since the start line. It is negative on the grid."""
    fraction_done: float
    """The share of the race's distance that it has covered, from 0 to 1."""
    speed: float
    """In m/s over the map, since the update before."""
    lap_times: list[float]
    """One for each completed lap."""
    valid_laps: list[bool]
    """Whether each completed lap may count as a best lap."""
    sector_times: list[list[float]]
    """The times of each completed lap's sectors."""
    last_lap: float | None
    """The time of its latest completed lap."""
    best_lap: float | None
    """The time of its quickest valid lap."""
    current_lap_time: float
    """The time so far of the lap under way."""
    current_lap_valid: bool
    """Whether the lap under way may still count as a best lap."""
    delta: float | None
    """The difference from its best lap at this place. Negative is faster."""
    total_time: float
    """Its time so far, with penalties."""
    penalty: float
    """The sum of its penalties."""
    gap: float | None
    """How long ago the leader passed this place. In a time trial, the difference of best laps."""
    interval: float | None
    """As `gap`, but to the car ahead."""
    laps_behind: int
    """Whole laps behind the leader."""
    off_track: bool
    """Whether its centre is more than `track_margin` beyond the road's edge."""
    wrong_way: bool
    """Whether it is driving backwards round the track."""
    short_cut: bool
    """Whether its progress is frozen until it goes back to where a short cut began."""
    in_pits: bool
    """Whether it is where the pit lane's speed limit holds."""
    pit_stops: int
    """How many times it has stopped in its box."""


def read_standings(state: TimingState, names: Sequence[str]) -> list[Standing]:
    length, now, is_race = state.arrays.course.line.length, state.now, state.header.is_race
    cars = [dict(zip(TIMED_CAR.names or (), row, strict=True)) for row in state.cars.tolist()]
    for car in cars:
        running = car["status"] == RUNNING
        car["clock"] = to_millisecond(now - car["paused"] if running else car["total"])
    order = state.order.tolist()
    whole_race = (int(state.header.laps) or math.inf) * length

    def standing(rank: int, n: int) -> Standing:
        car, finished = cars[n], cars[n]["status"] == FINISHED
        laps = state.laps[n, : car["laps"]]
        lap_times = laps[:, LAP_TIME].tolist()
        timed = car["lap_is_timed"] and car["status"] == RUNNING
        lap_time = to_millisecond(car["clock"] - car["lap_start"]) if timed else 0.0
        behind = cars[order[0]]["progress"] - car["progress"]
        return Standing(
            car=n,
            name=names[n],
            rank=rank + 1,
            status=_STATUS[car["status"]],
            finished=finished,
            laps=car["laps"],
            progress=car["progress"],
            fraction_done=1.0 if finished else saturate(car["progress"] / whole_race),
            speed=car["speed"],
            lap_times=lap_times,
            valid_laps=(laps[:, LAP_IS_VALID] != 0).tolist(),
            sector_times=laps[:, FIRST_SECTOR:].tolist(),
            last_lap=lap_times[-1] if lap_times else None,
            best_lap=car["best_lap"] or None,
            current_lap_time=lap_time,
            current_lap_valid=bool(car["lap_is_valid"]),
            delta=_delta(state, n, car, lap_time) if timed and car["best_lap"] else None,
            total_time=to_millisecond(car["clock"] + car["penalty"]),
            penalty=car["penalty"],
            gap=_gap(state, cars, n, order[0]),
            interval=_gap(state, cars, n, order[max(rank - 1, 0)]),
            laps_behind=int(behind / length + 1e-9) if is_race else 0,
            off_track=bool(car["off_track"]),
            wrong_way=bool(car["wrong_way"]),
            short_cut=bool(car["owes_cut"]),
            in_pits=bool(car["in_pits"]),
            pit_stops=car["pit_stops"],
        )

    return [standing(rank, n) for rank, n in enumerate(order)]


def _delta(state: TimingState, n: int, car: _Row, lap_time: float) -> float:
    marks, spacing = state.arrays.best_marks[n], state.arrays.course.mark_spacing
    place = (car["progress"] - car["laps"] * state.arrays.course.line.length) / spacing
    mark = int(np.clip(place, 0, len(marks) - 2))
    return to_millisecond(lap_time - lerp(marks[mark], marks[mark + 1], saturate(place - mark)))


def _gap(state: TimingState, cars: Sequence[_Row], n: int, other: int) -> float | None:
    """How long ago the other car was where this one is. In a time trial, best laps are compared."""
    car, ahead = cars[n], cars[other]
    if not state.header.is_race:
        return to_millisecond(car["best_lap"] - ahead["best_lap"]) if car["best_lap"] else None
    if n == other:
        return 0.0
    if car["status"] == RETIRED:
        return None
    if car["status"] == FINISHED and car["progress"] == ahead["progress"]:
        return to_millisecond(car["clock"] + car["penalty"] - ahead["clock"] - ahead["penalty"])

    passed, spacing = state.arrays.passed[other], state.arrays.course.mark_spacing
    mark = math.floor(car["progress"] / spacing)
    if mark < ahead["next_mark"] - len(passed):
        return None  # the ring holds only two laps
    start, end = mark * spacing, (mark + 1) * spacing
    start_time, end_time = passed[mark % len(passed)], passed[(mark + 1) % len(passed)]
    if end > ahead["progress"]:
        end, end_time = ahead["progress"], ahead["clock"]
    then = lerp(start_time, end_time, share_at(start, end, car["progress"]))
    return to_millisecond(max(car["clock"] - then, 0.0))
