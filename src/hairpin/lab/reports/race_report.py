"""The page that `hairpin race --report` writes. It is made from a replay."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hairpin.api.race.results import Result, classification, counted
from hairpin.api.timing.standings import Standing
from hairpin.content.level import Level
from hairpin.core.rules.monitor import LOG
from hairpin.lab.reports.page import COLOURS, DASHES, Chart, Page, label, nth_colour, page_kind
from hairpin.record.replay.replay import Replay
from hairpin.record.telemetry.telemetry import Telemetry
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief, shortened
from hairpin.util.files.read_write import PathLike
from hairpin.util.units import KMH, STANDARD_GRAVITY, format_time

_POINTS = 1200  # along a lap: about one for each pixel
_G_POINTS = 600
_MOST_LINES = 40  # in the lap chart
_LAPS_WITH_SECTORS = 6  # in a longer race, the lap chart has a point only for each lap
_LONGEST_NAME = 24  # a longer one would leave its chart no room. The tables have it whole
_GREY = "#8a929c"

RACE_REPORT = page_kind("a race report", "Race: |Time trial: ")
_MARGIN = 0.5  # s of frames on either side of a lap


class Lap(NamedTuple):
    """One car's lap, or as much of one as it drove."""

    car: int
    name: str
    colour: int
    telemetry: Telemetry
    distance: Floats  # from the start line, for each sample
    number: int = 0  # 0 if it was not completed
    time: float = 0.0
    valid: bool = False

    def along(self, distances: Floats, values: Floats) -> Floats:
        """Values as the car first reached each distance, and NaN where it never did."""
        furthest = np.maximum.accumulate(self.distance)
        onward = np.diff(furthest, prepend=-np.inf) > 0
        return np.interp(distances, furthest[onward], values[onward], np.nan, np.nan)

    def read(self, track: Level, channel: str) -> Floats:
        return self.along(_distances(track), self.telemetry[channel])


def top_speed_kmh(track: Level, lap: Lap) -> float:
    return float(np.nan_to_num(lap.read(track, "speed")).max() / KMH)


def lap_chart(replay: Replay, rows: Sequence[Standing]) -> Chart:
    """Each car's place at every timing line."""
    shown = rows[:_MOST_LINES]
    title = "Lap chart" + (f", of the first {len(shown)}" if len(shown) < len(rows) else "")
    chart = Chart(title, "Laps completed", "Position")
    places = _places_in_race(replay) if replay.rules["mode"] == "race" else _places_in_trial(rows)
    names = []
    for colour, row in enumerate(shown):
        laps, ranks = zip(*places[row.car], strict=True)
        trace = chart.line(row.name, laps, ranks, colour=colour, dash=_dash(colour))
        trace |= {"mode": "lines+markers", "marker": {"size": 6}}
        trace["hovertemplate"] = "P%{y} after %{x:.2~f} laps"
        names.append(
            {"x": 1, "xref": "paper", "xanchor": "left", "y": row.rank, "showarrow": False}
            | {
                "text": label(shortened(row.name, _LONGEST_NAME)),
                "font": {"color": nth_colour(colour)},
            }
        )
    last = max(rank for row in shown for _, rank in places[row.car])
    most_laps = max(points[-1][0] for points in places.values())
    chart.layout |= {"showlegend": False, "annotations": names}
    chart.layout["height"] = min(max(110 + 24 * last, 400), 1100)
    chart.layout["margin"]["r"] = 30 + 8 * max(
        len(shortened(row.name, _LONGEST_NAME)) for row in shown
    )
    chart.layout["yaxis"] |= {"range": [last + 0.5, 0.5], "dtick": math.ceil(last / _MOST_LINES)}
    chart.layout["xaxis"] |= {"dtick": max(math.ceil(most_laps / 25), 1), "zeroline": False}
    return chart


def _places_in_race(replay: Replay) -> dict[int, list[tuple[float, int]]]:
    """A car's place at a line is one more than the number of cars that crossed it before."""
    track = replay.track
    shares = track.sectors / track.length
    sectors = [event for event in replay.events if event.kind == "sector"]
    if sectors and max(event.lap for event in sectors) > _LAPS_WITH_SECTORS:
        sectors = [event for event in sectors if event.sector == len(shares)]
    first = replay.standings(replay.start)
    places = {row.car: [(max(row.progress, 0.0) / track.length, row.rank)] for row in first}
    crossed: dict[float, int] = {}
    for event in sectors:
        line = event.lap - 1 + float(shares[event.sector - 1])
        already = sum(row.progress >= line * track.length for row in first)
        crossed[line] = crossed.get(line, already) + 1
        places[int(event.car or 0)].append((line, crossed[line]))
    return places


def _places_in_trial(rows: Sequence[Standing]) -> dict[int, list[tuple[float, int]]]:
    """Places by the best lap so far."""

    def best_of(row: Standing, laps: int) -> float:
        times = zip(row.lap_times[:laps], row.valid_laps, strict=False)
        return min((time for time, valid in times if valid), default=math.inf)

    places = {row.car: [(0.0, row.car + 1)] for row in rows}
    for laps in range(1, max(row.laps for row in rows) + 1):
        for rank, row in enumerate(sorted(rows, key=lambda row: best_of(row, laps)), 1):
            places[row.car] += [(laps, rank)] if laps <= row.laps else []
    return places


def speed_map(track: Level, lap: Lap) -> Chart:
    chart = Chart(f"Speed round the track: {shortened(lap.name, _LONGEST_NAME)}", "x (m)", "y (m)")
    for edge in track.edges(track.length / _POINTS):
        trace = chart.line("edge", edge[:, 0], edge[:, 1])
        trace |= {"line": {"color": _GREY, "width": 1}, "hoverinfo": "skip"}
    speed = lap.read(track, "speed") / KMH
    trace = chart.markers(lap.name, lap.read(track, "position_x"), lap.read(track, "position_y"))
    bar = {"title": {"text": "km/h"}, "thickness": 12, "outlinewidth": 0}
    trace["marker"] = {"color": speed, "colorscale": "Viridis", "size": 7, "colorbar": bar}
    trace["customdata"] = _distances(track)
    trace["hovertemplate"] = "%{marker.color:.0f} km/h at %{customdata:.0f} m<extra></extra>"
    chart.layout |= {"showlegend": False, "height": 520, "annotations": _line_labels(track)}
    chart.layout["yaxis"] |= {"scaleanchor": "x", "zeroline": False}
    chart.layout["xaxis"]["zeroline"] = False
    return chart


def _line_labels(track: Level) -> list[dict[str, Any]]:
    """Name the start and each sector's beginning, on the side away from the middle of the map."""
    marks = [(0.0, "Start")] + [(d, f"S{n + 2}") for n, d in enumerate(track.sectors[:-1][:8])]
    marks += [] if track.closed else [(track.length, "Finish")]
    middle = track.point(_distances(track)).mean(axis=0)
    labels = []
    for distance, text in marks:
        point = track.point(distance)
        side = track.point(distance, 1.0) - point
        x, y, _ = side * math.copysign(28, side @ (point - middle))
        labels.append(
            {"x": point[0], "y": point[1], "ax": x, "ay": -y, "text": text}
            | {"arrowhead": 0, "arrowwidth": 1, "arrowcolor": _GREY}
        )
    return labels


def g_g_diagram(laps: Sequence[Lap]) -> Chart:
    """The outline of the points is the grip that the car used. Left turns are on the left."""
    chart = Chart("g-g diagram", "Sideways (g), left to right", "Braking and accelerating (g)")
    reach = 0.5
    for place, lap in enumerate(laps):
        every = math.ceil(len(lap.telemetry) / _G_POINTS)
        forward = lap.telemetry["local_acceleration_x"][::every] / STANDARD_GRAVITY
        left = lap.telemetry["local_acceleration_y"][::every] / STANDARD_GRAVITY
        trace = chart.markers(shortened(lap.name, _LONGEST_NAME), -left, forward, colour=lap.colour)
        trace["marker"] |= {"size": 4, "opacity": 0.6}
        trace["visible"] = True if place < 3 else "legendonly"
        trace["hovertemplate"] = "%{x:.2f} g sideways, %{y:.2f} g forward"
        # A crash must not shrink the rest to a dot.
        reach = max(reach, float(np.percentile(np.nan_to_num(np.hypot(forward, left)), 99)))
    step = max(math.ceil(reach / 2.5), 1) / 2
    rings = np.arange(step, 1.15 * reach, step).tolist()
    chart.layout["shapes"] = [
        {"type": "circle", "x0": -g, "y0": -g, "x1": g, "y1": g, "layer": "below"}
        | {"line": {"color": "#d0d5db", "width": 1}}
        for g in rings
    ]
    square = {"range": [-1.15 * reach, 1.15 * reach], "showgrid": False, "dtick": step}
    chart.layout["xaxis"] |= square | {"constrain": "domain"}
    chart.layout["yaxis"] |= square | {"constrain": "domain", "scaleanchor": "x"}
    chart.layout["legend"]["itemsizing"] = "constant"
    chart.layout["height"] = 520
    return chart


def speed_trace(track: Level, laps: Sequence[Lap]) -> Chart:
    chart = _against_distance(track, "Speed", "Speed (km/h)", ".1f")
    for lap in laps:
        _add_trace(chart, track, lap, lap.read(track, "speed") / KMH)
    chart.layout["yaxis"]["rangemode"] = "tozero"
    return chart


def delta_trace(track: Level, laps: Sequence[Lap]) -> Chart:
    """Where a line climbs, that car was losing time to the fastest lap."""
    chart = _against_distance(track, "Delta to the fastest lap", "Time lost (s)", "+.3f")
    elapsed = [_elapsed(track, lap) for lap in laps]
    for lap, seconds in zip(laps, elapsed, strict=True):
        _add_trace(chart, track, lap, seconds - elapsed[0])
    return chart


def _elapsed(track: Level, lap: Lap) -> Floats:
    """The lap's clock at each distance. It stands still wherever the rules paused it."""
    frames = lap.telemetry
    laps, clock = frames["laps"], frames["current_lap_time"]
    during = (laps == lap.number - 1) & (clock > 0)
    whole = lap._replace(distance=np.append(lap.distance[during], track.length))
    return whole.along(_distances(track), np.append(clock[during], lap.time))


def _against_distance(track: Level, title: str, y_title: str, digits: str) -> Chart:
    chart = Chart(title, "Distance (m)", y_title)
    chart.layout["hovermode"] = "x unified"
    chart.layout["xaxis"] |= {"range": [0, track.length], "hoverformat": ".0f"}
    chart.layout["yaxis"]["hoverformat"] = digits
    chart.layout["shapes"] = [
        {"type": "line", "x0": end, "x1": end, "y0": 0, "y1": 1, "yref": "paper"}
        | {"line": {"color": _GREY, "width": 1, "dash": "dot"}, "layer": "below"}
        for end in track.sectors[:-1].tolist()
    ]
    return chart


def _add_trace(chart: Chart, track: Level, lap: Lap, values: Floats) -> None:
    trace = chart.line(
        shortened(lap.name, _LONGEST_NAME),
        _distances(track),
        values,
        colour=lap.colour,
        dash=_dash(lap.colour),
    )
    trace["line"]["width"] = 1.5


def _distances(track: Level) -> Floats:
    return np.linspace(0.0, track.length, _POINTS)


def _dash(colour: int) -> str:
    """When the colours run out they are used again, in another style."""
    return DASHES[colour // len(COLOURS) % len(DASHES)]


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
    page.charts(lap_chart(replay, rows))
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
    page.charts(speed_map(replay.track, laps[0]), g_g_diagram(laps))
    page.charts(speed_trace(replay.track, laps))
    page.charts(delta_trace(replay.track, timed))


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
            f"{top_speed_kmh(replay.track, lap):.0f} km/h",
        ]
        for lap in laps
    ]
    return [*headings, "Top speed"], cells
