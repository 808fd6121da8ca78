"""A draft's length, corners, lap time and problems, found without baking it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from hairpin.app.editor.model.draft import Draft, marks
from hairpin.app.editor.model.problems import (
    Problem,
    closeness,
    crossing_problems,
    from_error,
    overlaps,
    shape_problems,
)
from hairpin.app.editor.model.road import Road
from hairpin.content.cars.spec import CarSpec
from hairpin.content.racing_line.car_limits import Limits
from hairpin.content.racing_line.path import Path, slope_of
from hairpin.content.racing_line.profile import speed_profile
from hairpin.content.track.bridges import crossings, raise_bridges
from hairpin.content.track.pit_lane import add_pit_lane
from hairpin.content.track.spec import TrackSpec
from hairpin.content.track.survey import Ruler, refuse_reversals
from hairpin.content.track.track import Track
from hairpin.core.ground.surface import SURFACES
from hairpin.core.route.centre_line import CentreLine
from hairpin.core.route.sampling import runs
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

_WIDEST_CORNER = 250.0  # m of radius
_LEAST_TURN = np.radians(15)
_TIMING_STEPS = 1000
_EASING = 1.4  # about √2: the line uses all the room that the car has
_SCENERY = ("name", "patches", "areas", "barriers", "props")  # no figure depends on these


class Corner(NamedTuple):
    """A corner's tightest place."""

    distance: float
    xy: tuple[float, float]
    radius: float


class Analysis:
    """The length and the marks are there at once. `work` finds the rest, a little at each step."""

    def __init__(self, draft: Draft, car: CarSpec) -> None:
        self.draft, self.road, self.car = draft, draft.road, car
        start, end = self._course = draft.course
        self.length = max(end - start, 0.0)
        self.sectors, self.gates = marks(draft, "sectors"), marks(draft, "gates")
        self.height: Floats = draft.road.z if draft.road else np.zeros(0)
        self.corners: list[Corner] = []
        self.problems: list[Problem] = []
        self.pit_lane: Floats | None = None
        self.lap_time: float | None = None

    @property
    def drivable(self) -> bool:
        return all(problem.level != "error" for problem in self.problems)

    def apply_to(self, draft: Draft, car: CarSpec) -> bool:
        """Whether this analysis holds for that draft and car too."""
        own = self.draft
        if car is not self.car or draft.points is not own.points:
            return False
        return draft.settings is own.settings or all(
            name in _SCENERY or value == getattr(own.settings, name)
            for name, value in draft.settings
        )

    def work(self) -> Iterator[None]:
        road, settings = self.road, self.draft.settings
        if road is None or len(self.draft.xy) < 3:
            self.problems.append(Problem("unfinished", "A track needs at least 3 points", "error"))
            return
        self.corners = _corners(road)
        yield
        self._lay_pit_lane(road)
        yield
        start, _ = self._course
        line = road.line._replace(first=-start, length=self.length)
        close = closeness(road)
        yield
        pairs = crossings(line) if len(close.one) and self.length > road.spacing else []
        yield
        if pairs and settings.auto_bridges:
            line = self._raise_bridges(line, Ruler(start, 1.0, road.total, road.closed))
            yield
        self.problems += shape_problems(road, line.samples["grade"])
        self.problems += crossing_problems(road, pairs, self.height)
        yield
        self.problems += overlaps(road, close, pairs, self.height)
        try:
            refuse_reversals(line.samples)
        except InputError as error:
            self.problems.append(from_error("refused", error, road))
        yield
        self._time(line)

    def finish(self) -> "Analysis":
        """Do all of the work, then build a real `Track`, whose error replaces those found here."""
        for _ in self.work():
            pass
        if len(self.draft.xy) >= 3:
            errors = [problem for problem in self.problems if problem.level == "error"]
            self.problems = [problem for problem in self.problems if problem.level != "error"]
            try:
                Track(self.draft.spec())
            except InputError as error:
                about_pits = str(error).startswith("pit_lane")
                same_cause = [one for one in errors if about_pits and one.kind == "pit_lane"]
                self.problems[:0] = same_cause or [from_error("refused", error, self.road)]
                self.lap_time = None
        return self

    def reuse(self, earlier: "Analysis") -> "Analysis":
        """Copy the slow results of an earlier analysis, fitted to this road's samples."""
        self.corners, self.pit_lane = earlier.corners, earlier.pit_lane
        self.lap_time = earlier.lap_time
        self.problems = earlier.problems
        old, new = earlier.road, self.road
        if old and new and old is not new:
            self.problems = [problem.on(new) for problem in earlier.problems]
        if old and new:
            shares = new.distance * (old.total / new.total)
            self.height = new.z + np.interp(shares, old.distance, earlier.height - old.z)
        return self

    def _raise_bridges(self, line: CentreLine, ruler: Ruler) -> CentreLine:
        try:
            line = raise_bridges(line, ruler, self.draft.settings.runoff.width)
        except InputError as error:
            self.problems.append(from_error("refused", error, self.road))
        self.height = line.samples["z"]
        return line

    def _lay_pit_lane(self, road: Road) -> None:
        lane = self.draft.settings.pit_lane
        if lane is None:
            return
        beside = road.between(lane.start, lane.end)
        try:
            line, _ = add_pit_lane(road.line, lane, Ruler(0.0, 1.0, road.total, road.closed))
            middle = line.samples["pit_offset"]
        except InputError as error:
            self.problems.append(from_error("pit_lane", error, road, lane.start))
            aside = lane.gap + lane.width / 2
            middle = road.left + aside if lane.side == "left" else -road.right - aside
        left, right = (road.beside(middle + side * lane.width / 2)[beside] for side in (1, -1))
        self.pit_lane = np.vstack([left, right[::-1]])

    def _time(self, line: CentreLine) -> None:
        """Estimate the lap time on the smoothed centre line, which needs no bake or solve."""
        road = self.road
        if road is None or self.length < 1:
            return
        count = min(_TIMING_STEPS, len(road.distance) - 1)
        way = -1 if self.draft.settings.reverse else 1
        where = np.linspace(*self._course, count + 1)[: count + 1 - road.closed][::way]
        curvature, bank, grade = (
            way * np.interp(where, road.distance, line.samples[name])
            for name in ("curvature", "bank", "grade")
        )
        friction = np.interp(where, road.distance, _friction(self.draft.settings, road))
        steps, rolling = np.full(len(where), self.length / count), np.zeros(len(where))
        width = float(np.median(road.left + road.right))
        curvature = _eased(curvature, width - self.car.body.width, steps[0], road.closed)
        dip = slope_of(grade, steps, road.closed)
        path = Path(curvature, steps, friction, rolling, bank, grade, dip, road.closed)
        self.lap_time = speed_profile(path, Limits.of(self.car)).lap_time


def _eased(curvature: Floats, room: float, step: float, closed: bool) -> Floats:
    """A racing line spreads each turn out. Blurring over s moves a path about κs²/2 sideways."""
    typical = (curvature**2).sum() / max(np.abs(curvature).sum(), 1e-9)
    reach = _EASING * np.sqrt(max(room, 0.01) / max(typical, 1e-3))
    blurred = gaussian_filter1d(curvature, reach / step, mode="wrap" if closed else "nearest")
    return np.asarray(blurred)


def _friction(settings: TrackSpec, road: Road) -> Floats:
    """The road's friction at each sample. Paint is left out, since a car may drive round it."""
    surfaces = {**SURFACES, **{own.name: own for own in settings.surfaces}}
    friction = np.full(len(road.distance), surfaces[settings.surface].friction)
    for stretch in settings.stretches:
        if stretch.surface:
            friction[road.between(stretch.start, stretch.end)] = surfaces[stretch.surface].friction
    return friction


def _corners(road: Road) -> list[Corner]:
    found = []
    for side in (1, -1):
        bend = side * road.curvature[: len(road.curvature) - road.closed]
        for run in runs(bend > 1 / _WIDEST_CORNER, road.closed):
            if bend[run].sum() * road.spacing >= _LEAST_TURN:
                at = run[bend[run].argmax()]
                x, y = road.centre[at].tolist()
                found.append(Corner(float(road.distance[at]), (x, y), float(1 / bend[at])))
    return sorted(found)


class LiveAnalysis:
    """Keeps a changing draft's analysis, and spreads its cost over the frames of a drag."""

    def __init__(self) -> None:
        self._shown: Analysis | None = None
        self._whole: Analysis | None = None  # the newest with all of its work done
        self._under_way: tuple[Analysis, Iterator[None]] | None = None
        self._is_final = False

    def of(self, draft: Draft, car: CarSpec, dragging: bool) -> Analysis:
        shown = self._shown
        if shown and shown.apply_to(draft, car) and (dragging or self._is_final):
            return shown
        self._is_final = not dragging or self._whole is None
        if dragging and self._whole:
            self._shown = Analysis(draft, car).reuse(self._whole)
        else:
            self._shown = self._whole = Analysis(draft, car).finish()
            self._under_way = None
        return self._shown

    def advance(self, draft: Draft, car: CarSpec) -> None:
        """Do one step of the work. Call it at each frame of a drag."""
        if self._under_way is None:
            if self._whole and self._whole.apply_to(draft, car):
                return
            analysis = Analysis(draft, car)
            self._under_way = analysis, analysis.work()
        analysis, steps = self._under_way
        try:
            next(steps)
        except StopIteration:
            self._whole, self._shown, self._under_way = analysis, None, None
