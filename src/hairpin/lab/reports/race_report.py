"""The page that `hairpin race --report` writes. It is made from a replay."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hairpin.api.race.results import Result, classification, counted
from hairpin.api.timing.standings import Standing
from hairpin.core.rules.monitor import LOG
from hairpin.lab.reports import race_charts
from hairpin.lab.reports.page import COLOURS, Page, page_kind
from hairpin.lab.reports.race_charts import Lap
from hairpin.record.replay.replay import Replay
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike
from hairpin.util.units import format_time

RACE_REPORT = page_kind("a race report", "Race: |Time trial: ")
_MARGIN = 0.5  # s of frames on either side of a lap


def save_race_report(replay: Replay, path: PathLike) -> None:
    """Write one HTML page, which needs no network, about a recorded race."""
    if not isinstance(replay, Replay):
        raise InputError(f"a race report needs what hp.load_replay gives, not {brief(replay)}")
    rows = replay.standings()
    mode = "Race" if replay.rules["mode"] == "race" else "Time trial"
    page = Page(f"{mode}: {replay.track.name}")
    page.paragraph(_summary(replay))
    for warning in replay.warnings:
        page.warning(warning)
    _add_classification(page, replay, rows)
    page.charts(race_charts.lap_chart(replay, rows))
    _add_best_laps(page, replay, rows)
    page.save(path, RACE_REPORT)


def _summary(replay: Replay) -> str:
    track = replay.track
    distance = f"{track.length / 1000:.3f} km"
    if track.closed:
        distance = f"{counted(replay.laps, 'lap') if replay.laps else 'Laps'} of {distance}"
    models = ", ".join(dict.fromkeys(spec.name for spec in replay.specs))
    return f"{distance}, with {counted(len(replay.names), 'car')}: {models}."


def _add_classification(page: Page, replay: Replay, rows: Sequence[Standing]) -> None:
    page.heading("Classification")
    blank = np.zeros(1, LOG)[0]  # a replay that was cut off lacks the counts of incidents
    results: Sequence[Any] = replay.results() or [Result.of(row, blank) for row in rows]
    headings, cells = classification(results)
    page.table(headings, cells, left=(1, len(headings) - 1))


def _add_best_laps(page: Page, replay: Replay, rows: Sequence[Standing]) -> None:
    page.heading("Best laps")
    laps = _laps_to_compare(replay, rows)
    timed = [lap for lap in laps if lap.number]
    if not timed:
        page.warning("No whole lap was recorded, so the charts show as far as each car got.")
    elif not timed[0].valid:
        page.warning("Every lap was void, so the charts show the fastest of those.")
    if timed:
        page.table(*_lap_table(replay, timed), left=(0, 1))
    if len(rows) > len(laps) == len(COLOURS):
        page.paragraph(f"These are the best {len(laps)} of the {len(rows)} cars.")
    page.charts(race_charts.speed_map(replay.track, laps[0]), race_charts.g_g_diagram(laps))
    page.charts(race_charts.speed_trace(replay.track, laps))
    page.charts(race_charts.delta_trace(replay.track, timed))


def _laps_to_compare(replay: Replay, rows: Sequence[Standing]) -> list[Lap]:
    """Each car's best lap, fastest first. A car has the same colour in every chart."""
    whole = [
        event
        for event in replay.events
        if event.kind == "lap" and event.time - event.lap_time >= replay.start - _MARGIN
    ]
    best: dict[int | None, Any] = {}
    for event in sorted([e for e in whole if e.valid] or whole, key=lambda e: e.lap_time):
        best.setdefault(event.car, event)
    colours = {row.car: place for place, row in enumerate(rows)}
    length = replay.track.length

    def whole_lap(event: Any) -> Lap:
        begun = [
            other.time
            for other in replay.events
            if other.car == event.car and other.kind in ("lap", "clock_started")
            if other.time < event.time
        ]
        start = begun[-1] if begun else max(event.time - event.lap_time - _MARGIN, 0.0)
        frames = replay.telemetry(event.car, start=start - _MARGIN, end=event.time + _MARGIN)
        return Lap(
            car=event.car,
            name=replay.names[event.car],
            colour=colours[event.car],
            telemetry=frames,
            distance=frames["progress"] - (event.lap - 1) * length,
            number=event.lap,
            time=event.lap_time,
            valid=event.valid,
        )

    def part_of_a_lap(row: Standing) -> Lap:
        frames = replay.telemetry(row.car)
        distance = frames["progress"] - frames["laps"][0] * length
        return Lap(row.car, row.name, colours[row.car], frames, distance)

    laps = [whole_lap(event) for event in list(best.values())[: len(COLOURS)]]
    return laps or [part_of_a_lap(row) for row in rows[: len(COLOURS)]]


def _lap_table(replay: Replay, laps: Sequence[Lap]) -> tuple[list[str], list[list[object]]]:
    count, specs = len(replay.track.sectors), replay.specs
    sectors = {
        (event.car, event.lap, event.sector): f"{event.sector_time:.3f}"
        for event in replay.events
        if event.kind == "sector"
    }
    headings = ["Driver", "Car", "Lap", "Time", "Gap", *(f"Sector {n + 1}" for n in range(count))]
    cells: list[list[object]] = [
        [
            lap.name,
            specs[lap.car].name,
            lap.number,
            format_time(lap.time),
            format_time(lap.time - laps[0].time, signed=True) if lap is not laps[0] else "",
            *(sectors.get((lap.car, lap.number, n + 1), "") for n in range(count)),
            f"{race_charts.top_speed_kmh(replay.track, lap):.0f} km/h",
        ]
        for lap in laps
    ]
    return [*headings, "Top speed"], cells
