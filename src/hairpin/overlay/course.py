"""The overlays that lie along the track: the drivers' lines, and the gates."""

from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hairpin.base.arrays import Floats
from hairpin.overlay.colours import BLUE, FAINT, GREEN, RED, WHITE, YELLOW
from hairpin.overlay.shapes import DOT, LINE
from hairpin.overlay.sketch import Sketch
from hairpin.overlay.study import Study
from hairpin.track.route import Route
from hairpin.track.track import Track

_AHEAD = 200.0  # m of line that are shown
_MOST_ROUTES, _GATES_SHOWN = 8, 3
_SLOWING, _GAINING = -1.5, 0.4  # m/s²
_WORTH_MARKING = 2.0  # m/s lost in one spell of braking
_GATE_HEIGHT = 3.0  # m


class _Stop(NamedTuple):
    row: int  # where the braking begins
    speed: float
    slowest: float


class _Drawn(NamedTuple):
    """A route, ready to draw. A closed one goes round three times, so any stretch is a slice."""

    distance: Floats
    points: Floats
    colours: Floats  # of the piece from each point to the next
    stops: list[_Stop]


class Course:
    def __init__(self, track: Track) -> None:
        self._track, self._gates = track, track.gates.tolist()
        self._drawn: dict[Route, _Drawn] = {}

    def lines(self, sketch: Sketch, car: Study) -> None:
        """Drivers who share a route are shown once, with the speeds of the nearest."""
        frame, here = car.frame, self._in_lap(self._progress(car))
        nearest: dict[Route, tuple[int, float]] = {}
        for n in ((frame.position - car.centre) ** 2).sum(axis=1).argsort().tolist():
            if frame.routes and (planned := frame.routes[n]) and len(nearest) < _MOST_ROUTES:
                nearest.setdefault(planned[0], (n, planned[1]))
        self._drawn = {route: self._drawn.get(route) or self._prepare(route) for route in nearest}

        for order, (route, (n, pace)) in enumerate(nearest.items()):
            distance, points, colours, stops = self._drawn[route]
            first, last = distance.searchsorted((here, here + _AHEAD)).tolist()
            shown, width = points[first:last], 2 if order else 4
            sketch._add(LINE, shown[:-1], shown[1:], colours[first:last][:-1], width)
            ahead = [stop for stop in stops if first <= stop.row < last]
            sketch._add(DOT, points[[stop.row for stop in ahead]], 0.0, RED, 12)
            for row, speed, slowest in ahead[:1]:
                speeds = f"{car.speed_text(pace * speed)} → {car.speed_text(pace * slowest)}"
                sketch._write(points[row], f"{frame.names[n]}: braking {speeds}", RED)

    def gates(self, sketch: Sketch, car: Study) -> None:
        """Progress is the distance along the centre line, so only moving along that counts."""
        track, gates, progress = self._track, self._gates, self._progress(car)
        here = self._in_lap(progress)
        spot = self._centre_at(here)
        sketch._add(LINE, spot, car.patches.mean(axis=0), BLUE, 2)
        sketch._add(DOT, spot, 0.0, BLUE, 10)
        if progress < 0:
            sketch._write(car.above, f"{-progress:.0f} m to the start", BLUE)
        else:
            sketch._write(car.above, f"{here:,.0f} m of {track.length:,.0f} m", BLUE)

        first = bisect_right(gates, here)
        last = first + min(_GATES_SHOWN, len(gates) if track.closed else len(gates) - first)
        for n in range(first, last):
            corners, is_next = self._gate_corners[n % len(gates)], n == first
            sketch._add(
                LINE, corners[:-1], corners[1:], *((YELLOW, 3) if is_next else (FAINT, 1.5))
            )
            if is_next:
                text = f"gate {n + 1} of {len(gates)} in {gates[n] - here:.0f} m"
                sketch._write(corners[1], text, WHITE)

    def _progress(self, car: Study) -> float:
        if car.frame.progress is None:
            return float(self._track.locate(car.centre[0]).distance)
        return float(car.frame.progress[car.car])

    def _in_lap(self, progress: float) -> float:
        # Twice, since a hair below 0 rounds to a whole lap.
        length = self._track.length
        return progress % length % length if self._track.closed else progress

    def _centre_at(self, distance: float) -> Floats:
        """From a table, since `track.point` takes longer than a whole overlay may."""
        places, points = self._centre_line
        n = min(max(int(places.searchsorted(distance)), 1), len(places) - 1)
        share = (distance - places[n - 1]) / (places[n] - places[n - 1])
        return np.asarray([[1 - share, share]] @ points[n - 1 : n + 1])

    @cached_property
    def _centre_line(self) -> tuple[Floats, Floats]:
        places = np.linspace(0, self._track.length, max(round(self._track.length), 400) + 1)
        return places, self._track.point(places)

    @cached_property
    def _gate_corners(self) -> Floats:
        """For each gate, a path up its left post, across, down, and back along the road."""
        track, up = self._track, np.array([0.0, 0.0, _GATE_HEIGHT])
        to_left, to_right = track.widths(self._gates)
        left, right = track.point(self._gates, to_left), track.point(self._gates, -to_right)
        return np.stack([left, left + up, right + up, right, left], axis=1)

    def _prepare(self, route: Route) -> _Drawn:
        laps = (-1, 0, 1) if self._track.closed else (0,)
        distance = np.concatenate([route.distance + lap * self._track.length for lap in laps])
        points = self._track.point(distance, np.tile(route.offset, len(laps)))
        speed = np.tile(route.speed, len(laps))
        steps = np.maximum(np.linalg.norm(np.diff(points, axis=0), axis=1), 1e-6)
        gain = np.append(np.diff(speed**2) / (2 * steps), 0.0)[:, None]  # v² = u² + 2as
        colours = np.where(gain < _SLOWING, RED, np.where(gain > _GAINING, GREEN, YELLOW))
        edges = np.flatnonzero(np.diff(gain[:, 0] < _SLOWING, prepend=False)).reshape(-1, 2)
        stops = [_Stop(start, speed[start], speed[end]) for start, end in edges.tolist()]
        marked = [stop for stop in stops if stop.speed - stop.slowest > _WORTH_MARKING]
        return _Drawn(distance, points, colours.astype(np.float64), marked)
