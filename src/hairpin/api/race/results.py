"""`Result`: how a car's race went, and the table in which people read that."""

from collections.abc import Iterable
from dataclasses import dataclass

from hairpin.api.timing.standings import Standing
from hairpin.core.events import to_millisecond
from hairpin.core.rules.standings import distance_covered
from hairpin.util.arrays import Record
from hairpin.util.units import format_time


@dataclass(frozen=True)
class Result:
    """A row of the classification. The names are those of `hairpin race --json`."""

    rank: int
    """1 for the winner."""
    car: int
    """The car's index, which is its place on the grid, from 0."""
    name: str
    """The name that the car was given."""
    status: str
    """Either "finished" or "retired"; until then, "running"."""
    laps: int
    """How many it has completed."""
    distance_m: float
    """Its progress from the start line."""
    total_s: float
    """Its time, with penalties."""
    penalty_s: float
    """The sum of its penalties."""
    gap_s: float | None
    """How far it is behind the leader. In a time trial, the difference of best laps."""
    laps_behind: int
    """Whole laps behind the leader."""
    best_lap_s: float | None
    """The time of its quickest valid lap."""
    lap_times_s: list[float]
    """One for each completed lap."""
    off_track_s: float
    """The time that it spent with any wheel off the road."""
    contacts: int
    """How many "contact" events it had."""
    rescues: int
    """How many times it was put back on the road."""

    @classmethod
    def of(cls, row: Standing, log: Record) -> "Result":
        """From a car's standing and its `LOG`."""
        return cls(
            rank=row.rank,
            car=row.car,
            name=row.name,
            status=row.status,
            laps=row.laps,
            distance_m=distance_covered(row.progress),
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


def classification(results: Iterable[Result]) -> tuple[list[str], list[list[object]]]:
    """The headings and rows of the table of results."""
    return ["Pos", "Driver", "Grid", "Laps", "Time", "Gap", "Best lap", "Notes"], [
        [
            row.rank,
            row.name,
            row.car + 1,
            row.laps,
            format_time(row.total_s) if row.status == "finished" else row.status,
            _gap(row),
            format_time(row.best_lap_s),
            _notes(row),
        ]
        for row in results
    ]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _gap(row: Result) -> str:
    if row.rank == 1 or row.status != "finished":
        return ""
    if row.laps_behind:
        return f"+{counted(row.laps_behind, 'lap')}"
    return format_time(row.gap_s, signed=True)


def _notes(row: Result) -> str:
    notes = [
        (row.penalty_s, f"{row.penalty_s:g} s penalty"),
        (row.off_track_s, f"{row.off_track_s:.1f} s off track"),
        (row.contacts, counted(row.contacts, "contact")),
        (row.rescues, counted(row.rescues, "rescue")),
    ]
    return ", ".join(text for amount, text in notes if amount)
