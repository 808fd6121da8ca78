"""The table of a race, read from the ledger."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hairpin.core.events import to_millisecond
from hairpin.core.math.scalar import lerp, saturate
from hairpin.core.rules.laps import Officials
from hairpin.core.rules.progress import FINISHED, RETIRED, RUNNING, TIMED_CAR, share_at
from hairpin.core.rules.state import FIRST_SECTOR, LAP_IS_VALID, LAP_TIME

_STATUS = {RUNNING: "running", FINISHED: "finished", RETIRED: "retired"}
_Row = dict[str, float]


@dataclass(frozen=True)
class Standing:
    """One car's row. Times are seconds, to the millisecond, or None where there is none yet."""

    car: int  # its index
    name: str
    rank: int  # 1 for the leader
    status: str  # "running", "finished" or "retired"
    finished: bool
    laps: int  # completed
    progress: float  # m since the start line; negative on the grid
    fraction_done: float
    speed: float  # over the map, since the update before
    lap_times: list[float]
    valid_laps: list[bool]  # whether each may be a best lap
    sector_times: list[list[float]]  # for each completed lap
    last_lap: float | None
    best_lap: float | None
    current_lap_time: float
    current_lap_valid: bool
    delta: float | None  # to its best lap, at this place; negative is faster
    total_time: float  # with penalties
    penalty: float
    gap: float | None  # to the leader
    interval: float | None  # to the car ahead
    laps_behind: int
    off_track: bool
    wrong_way: bool
    short_cut: bool  # its progress is frozen until it repays the cut
    in_pits: bool
    pit_stops: int


def read_standings(officials: Officials, names: Sequence[str]) -> list[Standing]:
    ledger, length = officials.ledger, officials.track.length
    cars = [dict(zip(TIMED_CAR.names or (), row, strict=True)) for row in ledger.cars.tolist()]
    for car in cars:
        running = car["status"] == RUNNING
        car["clock"] = to_millisecond(ledger.now - car["paused"] if running else car["total"])
    order = ledger.order.tolist()
    whole_race = (officials.laps or math.inf) * length

    def standing(rank: int, n: int) -> Standing:
        car, finished = cars[n], cars[n]["status"] == FINISHED
        laps = ledger.laps[n, : car["laps"]]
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
            delta=_delta(officials, n, car, lap_time) if timed and car["best_lap"] else None,
            total_time=to_millisecond(car["clock"] + car["penalty"]),
            penalty=car["penalty"],
            gap=_gap(officials, cars, n, order[0]),
            interval=_gap(officials, cars, n, order[max(rank - 1, 0)]),
            laps_behind=int(behind / length + 1e-9) if officials.is_race else 0,
            off_track=bool(car["off_track"]),
            wrong_way=bool(car["wrong_way"]),
            short_cut=bool(car["owes_cut"]),
            in_pits=bool(car["in_pits"]),
            pit_stops=car["pit_stops"],
        )

    return [standing(rank, n) for rank, n in enumerate(order)]


def _delta(officials: Officials, n: int, car: _Row, lap_time: float) -> float:
    marks, spacing = officials.ledger.best_marks[n], officials.course.mark_spacing
    place = (car["progress"] - car["laps"] * officials.track.length) / spacing
    mark = int(np.clip(place, 0, len(marks) - 2))
    return to_millisecond(lap_time - lerp(marks[mark], marks[mark + 1], saturate(place - mark)))


def _gap(officials: Officials, cars: Sequence[_Row], n: int, other: int) -> float | None:
    """How long ago the other car was where this one is. In a time trial, best laps are compared."""
    car, ahead = cars[n], cars[other]
    if not officials.is_race:
        return to_millisecond(car["best_lap"] - ahead["best_lap"]) if car["best_lap"] else None
    if n == other:
        return 0.0
    if car["status"] == RETIRED:
        return None
    if car["status"] == FINISHED and car["progress"] == ahead["progress"]:
        return to_millisecond(car["clock"] + car["penalty"] - ahead["clock"] - ahead["penalty"])

    passed, spacing = officials.ledger.passed[other], officials.course.mark_spacing
    mark = math.floor(car["progress"] / spacing)
    if mark < ahead["next_mark"] - len(passed):
        return None  # the ring holds only two laps
    start, end = mark * spacing, (mark + 1) * spacing
    start_time, end_time = passed[mark % len(passed)], passed[(mark + 1) % len(passed)]
    if end > ahead["progress"]:
        end, end_time = ahead["progress"], ahead["clock"]
    then = lerp(start_time, end_time, share_at(start, end, car["progress"]))
    return to_millisecond(max(car["clock"] - then, 0.0))
