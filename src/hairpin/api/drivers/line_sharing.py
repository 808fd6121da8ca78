"""Which line each car of a race follows. Solving one takes time, so cars that are alike share."""

import logging
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hairpin.api.drivers.driver import Driver
from hairpin.api.drivers.line import Line, line_along, line_through, middle_line
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.racing_line.cache import cached_line
from hairpin.content.racing_line.car_limits import Limits
from hairpin.core.math import portable
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError
from hairpin.util.units import STANDARD_GRAVITY

_ALIKE = 0.15  # the most by which the limits of cars that share a line may differ
_MOST_SOLVED = 8  # lines for one race: from then on a car takes the nearest that it fits
_SPEEDS = np.array([15.0, 35.0])  # m/s at which cars are compared
_WANDER = 0.45  # of a car's width, left between its tyres' middles and the edge
_WINGED_WANDER, _FAST = 0.35, 50.0  # and more, if wings double its grip at this speed in m/s
_CRAMPED = 3.0  # m of road to spare: with less, as between cones, a line risks more than it gains
_SQUEEZE = 1.05  # how much wider than a line's own car another may be
_log = logging.getLogger("hairpin")


class _Solved(NamedTuple):
    limits: Limits
    line: Line
    tightest: float  # its greatest curvature


class LineBook:
    def __init__(self, track: Level) -> None:
        self._track = track
        self._usual_width = float(
            np.median(np.add(*track.widths(np.linspace(0, track.length, 200))))
        )
        self._given: dict[bytes, Line] = {}
        self._solved: list[_Solved] = []
        self._unsolvable: list[Limits] = []

    def given(self, points: Floats) -> Line:
        """The line through a driver's own points, if they suit the track."""
        key = points.tobytes()
        if key not in self._given:
            self._given[key] = line_through(self._track, points)
        return self._given[key]

    def line_for(self, driver: Driver, spec: CarSpec) -> Line:
        return self._racing(spec) if driver.line is None else self.given(np.asarray(driver.line))

    def _racing(self, spec: CarSpec) -> Line:
        """The racing line of this car or of one like it, or else the middle of the road."""
        limits = Limits.of(spec)
        spare = self._usual_width - limits.width
        if 0 < spare < min(_CRAMPED, 3 * limits.width):
            return self.middle
        fitting = [one for one in self._solved if _fits(limits, one)]
        nearest = min(fitting, key=lambda one: _difference(limits, one.limits), default=None)
        if nearest and (
            _difference(limits, nearest.limits) <= _ALIKE or len(self._solved) >= _MOST_SOLVED
        ):
            return nearest.line
        if limits not in self._unsolvable:
            wings = min(max(limits.downforce, 0.0) * _FAST * _FAST / STANDARD_GRAVITY, 1.0)
            roomy = limits.half_track + (_WANDER + _WINGED_WANDER * wings) * limits.width
            clearance = min(roomy, (limits.width + self._track.min_width) / 4)
            try:
                line = line_along(self._track, cached_line(self._track, limits, "time", clearance))
            except InputError as error:
                _log.warning("a driver will follow the middle of the road, since %s", error)
                self._unsolvable.append(limits)
            else:
                self._solved.append(_Solved(limits, line, float(np.abs(line.curvature).max())))
                return line
        return self.middle

    def after_tuning(self, line: Line, spec: CarSpec) -> Line:
        """A car keeps its line for as long as it fits. Solving another would stall the game."""
        limits = Limits.of(spec)
        outgrown = any(one.line is line and not _fits(limits, one) for one in self._solved)
        return self.middle if outgrown else line

    @cached_property
    def middle(self) -> Line:
        return middle_line(self._track)


def _fits(limits: Limits, solved: _Solved) -> bool:
    """Whether a car is narrow enough for a line, and turns tightly enough."""
    own, at_rest = solved.limits, np.zeros(1)
    needed = min(solved.tightest, own.tightest(at_rest)[0])
    narrow = limits.half_track <= _SQUEEZE * own.half_track and limits.width <= _SQUEEZE * own.width
    return bool(narrow and limits.tightest(at_rest)[0] >= needed)


def _difference(one: Limits, other: Limits) -> float:
    """The greatest difference between two cars in what shapes a line, as a share."""
    return float(np.abs(portable.log(_character(one) / _character(other))).max())


def _character(limits: Limits) -> Floats:
    load = STANDARD_GRAVITY + limits.downforce * _SPEEDS * _SPEEDS
    drive = np.minimum(limits.engine(_SPEEDS), limits.traction(1.0, load))
    return np.asarray(np.maximum(np.r_[limits.sideways(1.0, load), drive, limits.width], 0.01))
