"""The charts of the race report."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hairpin.api.timing.standings import Standing
from hairpin.content.level import Level
from hairpin.lab.reports.page import COLOURS, DASHES, Chart, label, nth_colour
from hairpin.record.replay.replay import Replay
from hairpin.record.telemetry.telemetry import Telemetry
from hairpin.util.arrays import Floats
from hairpin.util.units import KMH, STANDARD_GRAVITY

_POINTS = 1200  # along a lap: about one for each pixel
_G_POINTS = 600
_MOST_LINES = 40  # in the lap chart
_LAPS_WITH_SECTORS = 6  # in a longer race, the lap chart has a point only for each lap
_GREY = "#8a929c"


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
            | {"text": label(_shortened(row.name)), "font": {"color": nth_colour(colour)}}
        )
    last = max(rank for row in shown for _, rank in places[row.car])
    most_laps = max(points[-1][0] for points in places.values())
    chart.layout |= {"showlegend": False, "annotations": names}
    chart.layout["height"] = min(max(110 + 24 * last, 400), 1100)
    chart.layout["margin"]["r"] = 30 + 8 * max(len(_shortened(row.name)) for row in shown)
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
    chart = Chart(f"Speed round the track: {_shortened(lap.name)}", "x (m)", "y (m)")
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
        trace = chart.markers(_shortened(lap.name), -left, forward, colour=lap.colour)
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
        _shortened(lap.name), _distances(track), values, colour=lap.colour, dash=_dash(lap.colour)
    )
    trace["line"]["width"] = 1.5


def _distances(track: Level) -> Floats:
    return np.linspace(0.0, track.length, _POINTS)


def _dash(colour: int) -> str:
    """When the colours run out they are used again, in another style."""
    return DASHES[colour // len(COLOURS) % len(DASHES)]


def _shortened(name: str) -> str:
    """A long name would leave its chart no room. The tables have it whole."""
    return name if len(name) <= 24 else f"{name[:23]}…"
