"""`Standing`: a car's row in the table of a race."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hairpin.api.timing.state import FIRST_SECTOR, LAP_IS_VALID, LAP_TIME, TimingState
from hairpin.core.rules.progress import FINISHED, RETIRED, RUNNING
from hairpin.core.rules.standings import STANDING, StandingArrays, find_standings
from hairpin.core.rules.state import TimingArrays
from hairpin.jit.binding import Binding

_STATUS = {RUNNING: "running", FINISHED: "finished", RETIRED: "retired"}
_FLAGS = "current_lap_valid", "off_track", "wrong_way", "short_cut", "in_pits"
_OPTIONAL = "best_lap", "delta", "gap", "interval"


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


def standing_arrays(timing: TimingArrays) -> StandingArrays:
    arrays = timing.header, timing.cars, timing.order, timing.passed, timing.best_marks
    return StandingArrays(*arrays, float(timing.course.line.length), timing.course.mark_spacing)


class StandingsReader:
    """The arrays that it reads are never replaced, so it binds them once."""

    def __init__(self, state: TimingState, names: Sequence[str]) -> None:
        self._state, self._names = state, names
        self._rows = np.zeros(len(names), STANDING)
        self._fill = Binding(find_standings, (standing_arrays(state.arrays),), (self._rows,))

    def read(self) -> list[Standing]:
        self._fill.call((self._rows,))
        fields = STANDING.names or ()
        return [self._standing(dict(zip(fields, row, strict=True))) for row in self._rows.tolist()]

    def _standing(self, row: dict[str, Any]) -> Standing:
        laps = self._state.laps[row["car"], : row["laps"]]
        lap_times = laps[:, LAP_TIME].tolist()
        row |= {name: bool(row[name]) for name in _FLAGS}
        row |= {name: None for name in _OPTIONAL if math.isnan(row[name])}
        row["finished"], row["status"] = row["status"] == FINISHED, _STATUS[row["status"]]
        return Standing(
            name=self._names[row["car"]],
            lap_times=lap_times,
            valid_laps=(laps[:, LAP_IS_VALID] != 0).tolist(),
            sector_times=laps[:, FIRST_SECTOR:].tolist(),
            last_lap=lap_times[-1] if lap_times else None,
            **row,
        )
