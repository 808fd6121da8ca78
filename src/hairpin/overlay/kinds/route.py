"""The overlays that lie along the track: the drivers' lines, and the gates."""

from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hairpin.content.level import Level
from hairpin.content.racing_line.driver_line import DriverLine
from hairpin.overlay.colours import BLUE, FAINT, GREEN, RED, WHITE, YELLOW
from hairpin.overlay.kinds.vehicle import CarSnapshot
from hairpin.overlay.shapes import DOT, LINE, WIDTH, Point, ShapeBuffer
from hairpin.util.arrays import Floats

_AHEAD = 200.0  # m of line that are shown
_MOST_LINES, _GATES_SHOWN = 8, 3
SLOWING, GAINING = -1.5, 0.4  # m/s²
_MIN_SPEED_DROP = 2.0  # m/s lost in one spell of braking
_GATE_HEIGHT = 3.0  # m


class _BrakingZone(NamedTuple):
    row: int  # where the braking begins
    speed: float
    slowest: float


class _LineShapes(NamedTuple):
    """A line, ready to draw. A closed one goes round three times, so any stretch is a slice."""

    distance: Floats
    points: Floats
    pieces: Floats  # the rows of a sketch, from each point to the next
    stops: list[_BrakingZone]


class RouteOverlays:
    def __init__(self, track: Level) -> None:
        self._track, self._gates = track, track.gates.tolist()
        self._drawn: dict[DriverLine, _LineShapes] = {}
        self._nearest: dict[DriverLine, tuple[int, float]] = {}  # each with its driver and pace
        self._nearest_to = -1
        self._gates_ahead = -1, ShapeBuffer().rows  # a gate, and the shapes from it on

    def lines(self, out: ShapeBuffer, car: CarSnapshot) -> None:
        """Drivers who share a line are shown once, with the speeds of the nearest."""
        frame, here = car.frame, self._in_lap(self._progress(car))
        if car.labelled or car.car != self._nearest_to:
            self._choose_driver_lines(car)
        for order, (line, (n, pace)) in enumerate(self._nearest.items()):
            distance, points, pieces, stops = self._drawn[line]
            first, last = distance.searchsorted((here, here + _AHEAD)).tolist()
            out.add_rows(pieces[first:last][:-1])[:, WIDTH] = 2 if order else 4
            ahead = [stop for stop in stops if first <= stop.row < last]
            for stop in ahead:
                point = points[stop.row].tolist()
                out.add_one(DOT, point, point, RED, 12)
            for row, speed, slowest in ahead[:1] if car.labelled else ():
                speeds = f"{car.speed_text(pace * speed)} → {car.speed_text(pace * slowest)}"
                out.add_label(points[row].tolist(), f"{frame.names[n]}: braking {speeds}", RED)

    def gates(self, out: ShapeBuffer, car: CarSnapshot) -> None:
        """Progress is the distance along the centre line, so only moving along that counts."""
        track, gates, progress = self._track, self._gates, self._progress(car)
        here = self._in_lap(progress)
        spot = self._centre_at(here)
        out.add_one(LINE, spot, car.ground_point, BLUE, 2)
        out.add_one(DOT, spot, spot, BLUE, 10)
        first = bisect_right(gates, here)
        if self._gates_ahead[0] != first:
            self._gates_ahead = first, self._draw_gates(first)
        out.add_rows(self._gates_ahead[1])
        if not car.labelled:
            return
        if progress < 0:
            out.add_label(car.above, f"{-progress:.0f} m to the start", BLUE)
        else:
            out.add_label(car.above, f"{here:,.0f} m of {track.length:,.0f} m", BLUE)
        if first < len(gates):
            text = f"gate {first + 1} of {len(gates)} in {gates[first] - here:.0f} m"
            out.add_label(self._gate_corners[first, 1].tolist(), text, WHITE)

    def _choose_driver_lines(self, car: CarSnapshot) -> None:
        driver_lines, nearest = car.frame.driver_lines, dict[DriverLine, tuple[int, float]]()
        gaps = np.square(car.frame.position - car.centre).sum(axis=1)
        for n in gaps.argsort().tolist():
            if driver_lines and (planned := driver_lines[n]) and len(nearest) < _MOST_LINES:
                nearest.setdefault(planned[0], (n, planned[1]))
        self._drawn = {line: self._drawn.get(line) or self._prepare(line) for line in nearest}
        self._nearest, self._nearest_to = nearest, car.car

    def _draw_gates(self, first: int) -> Floats:
        out, count = ShapeBuffer(), len(self._gates)
        for n in range(min(_GATES_SHOWN, count if self._track.closed else count - first)):
            look = (FAINT, 1.5) if n else (YELLOW, 3)
            corners = self._gate_corners[(first + n) % count]
            out.add(LINE, corners[:-1], corners[1:], *look)
        return out.rows

    def _progress(self, car: CarSnapshot) -> float:
        if car.frame.progress is None:
            return float(self._track.locate(car.centre).distance)
        return float(car.frame.progress[car.car])

    def _in_lap(self, progress: float) -> float:
        # Twice, since a hair below 0 rounds to a whole lap.
        length = self._track.length
        return progress % length % length if self._track.closed else progress

    def _centre_at(self, distance: float) -> Point:
        """The centre line's point, from a table, since `track.point` is too slow for each frame."""
        places, points = self._centre_line
        n = min(max(bisect_right(places, distance), 1), len(places) - 1)
        share = (distance - places[n - 1]) / (places[n] - places[n - 1])
        (x, y, z), (a, b, c) = points[n - 1 : n + 1].tolist()
        return x + (a - x) * share, y + (b - y) * share, z + (c - z) * share

    @cached_property
    def _centre_line(self) -> tuple[list[float], Floats]:
        places = np.linspace(0, self._track.length, max(round(self._track.length), 400) + 1)
        return places.tolist(), self._track.point(places)

    @cached_property
    def _gate_corners(self) -> Floats:
        """For each gate, a path up its left post, across, down, and back along the road."""
        track, up = self._track, np.array([0.0, 0.0, _GATE_HEIGHT])
        to_left, to_right = track.widths(self._gates)
        left, right = track.point(self._gates, to_left), track.point(self._gates, -to_right)
        return np.stack([left, left + up, right + up, right, left], axis=1)

    def _prepare(self, line: DriverLine) -> _LineShapes:
        laps = (-1, 0, 1) if self._track.closed else (0,)
        distance = np.concatenate([line.distance + lap * self._track.length for lap in laps])
        points = self._track.point(distance, np.tile(line.offset, len(laps)))
        speed = np.tile(line.speed, len(laps))
        steps = np.maximum(np.linalg.norm(np.diff(points, axis=0), axis=1), 1e-6)
        gain = np.append(np.diff(speed**2) / (2 * steps), 0.0)[:, None]  # v² = u² + 2as
        colours = np.where(gain < SLOWING, RED, np.where(gain > GAINING, GREEN, YELLOW))
        edges = np.flatnonzero(np.diff(gain[:, 0] < SLOWING, prepend=False)).reshape(-1, 2)
        stops = [_BrakingZone(start, speed[start], speed[end]) for start, end in edges.tolist()]
        marked = [stop for stop in stops if stop.speed - stop.slowest > _MIN_SPEED_DROP]
        pieces = ShapeBuffer().add(LINE, points[:-1], points[1:], colours[:-1], 0)
        return _LineShapes(distance, points, pieces, marked)
