"""`Result`: how a car's race went."""

from dataclasses import dataclass

from hairpin.base.arrays import Record
from hairpin.timing.events import to_millisecond
from hairpin.timing.standings import Standing


@dataclass(frozen=True)
class Result:
    """A row of the classification. The names are those of `hairpin race --json`."""

    rank: int
    car: int  # its index
    name: str
    status: str  # "finished" or "retired"; "running" until then
    laps: int
    distance_m: float
    total_s: float  # with penalties
    penalty_s: float
    gap_s: float | None
    laps_behind: int
    best_lap_s: float | None
    lap_times_s: list[float]
    off_track_s: float  # with any wheel off the road
    contacts: int
    rescues: int

    @classmethod
    def of(cls, row: Standing, log: Record) -> "Result":
        return cls(
            rank=row.rank,
            car=row.car,
            name=row.name,
            status=row.status,
            laps=row.laps,
            distance_m=round(max(row.progress, 0.0), 3),
            total_s=row.total_time,
            penalty_s=row.penalty,
            gap_s=row.gap,
            laps_behind=row.laps_behind,
            best_lap_s=row.best_lap,
            lap_times_s=row.lap_times,
            off_track_s=to_millisecond(log.off_track),
            contacts=int(log.contacts),
            rescues=int(log.rescues),
        )
