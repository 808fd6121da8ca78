"""A draft's length, corners, lap time and problems, found without baking it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from hairpin.app.editor.model.draft import Draft, Road, marks
from hairpin.content.cars.spec import CarSpec
from hairpin.content.racing_line.car_limits import Limits
from hairpin.content.racing_line.path import Path, slope_of
from hairpin.content.racing_line.profile import speed_profile
from hairpin.content.route import LOW_BRIDGE, NARROW, STEEP, TIGHT
from hairpin.content.track.bridges import CROSSING_STRIDE, crossings, raise_bridges
from hairpin.content.track.pit_lane import add_pit_lane
from hairpin.content.track.spec import TrackSpec
from hairpin.content.track.survey import Ruler, refuse_reversals
from hairpin.content.track.track import Track
from hairpin.core.ground.surface import SURFACES
from hairpin.core.route.centre_line import CentreLine
from hairpin.core.route.sampling import apart, runs
from hairpin.util.arrays import Floats, Ints
from hairpin.util.errors import InputError

Level: TypeAlias = Literal["error", "warning", "note"]

_MOST_OF_A_KIND = 30
_TOO_NARROW, _TOO_STEEP = "The road is only {:.1f} m wide", "Too steep: a slope of {:.0%}"
_LIFTED = 0.05  # m
_PLACE = re.compile(r"x = (-?[\d.]+), y = (-?\d+\.?\d*)")

_WIDEST_CORNER = 250.0  # m of radius
_LEAST_TURN = np.radians(15)
_TIMING_STEPS = 1000
_EASING = 1.4  # about √2: the line uses all the room that the car has
_SCENERY = ("name", "patches", "areas", "barriers", "props")  # no figure depends on these


@dataclass(frozen=True, eq=False)
class Problem:
    """An error stops the track from being driven, a warning spoils it, and a note only informs."""

    kind: str
    message: str
    level: Level
    xy: tuple[float, float] | None = None
    distance: float | None = None
    samples: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # of the road

    def on(self, road: Road) -> "Problem":
        """A copy without the samples that lie beyond this road's end."""
        return replace(self, samples=self.samples[self.samples < len(road.distance)])


def from_error(
    kind: str, error: InputError, road: Road | None, distance: float | None = None
) -> Problem:
    """A `Track`'s error as a problem, at the place that it names or else at `distance`."""
    text = str(error)
    message = text[0].upper() + text[1:].replace("pit_lane", "pit lane")
    message = message.replace("Pit_lane", "The pit lane")
    message = message.removesuffix(", or set auto_bridges = false")  # no tool has that setting
    message = re.sub(f"near {_PLACE.pattern}", "here", message)
    if road and (named := _PLACE.search(text)):
        distance, _ = road.nearest((float(named[1]), float(named[2])))
    if road is None or distance is None:
        return Problem(kind, message, "error")
    distance = min(distance, road.total)
    x, y = road.at(distance).tolist()
    return Problem(kind, message, "error", (x, y), distance)


def shape_problems(road: Road, grade: Floats) -> Iterator[Problem]:
    """Corners that are too tight, and road that is too narrow or too steep."""
    radius, width = 1 / np.maximum(np.abs(road.curvature), 1e-9), road.left + road.right

    def too_tight(at: int) -> str:
        wide = f"and the road is {width[at]:.1f} m wide"
        why = wide if radius[at] < width[at] else "which few cars can turn in"
        return f"This corner is too tight: its radius is {radius[at]:.1f} m, {why}"

    yield from _worst(road, "tight", np.maximum(width, TIGHT) - radius, too_tight)
    yield from _worst(road, "narrow", NARROW - width, lambda at: _TOO_NARROW.format(width[at]))
    slope = np.abs(grade)
    yield from _worst(road, "steep", slope - STEEP, lambda at: _TOO_STEEP.format(slope[at]))


def crossing_problems(
    road: Road, pairs: list[tuple[int, int]], height: Floats
) -> Iterator[Problem]:
    """A note for each bridge that will be raised, and a warning where cars can't pass under."""
    lifted = runs((height - road.z)[: len(height) - road.closed] > _LIFTED, road.closed)
    for pair in pairs[:_MOST_OF_A_KIND]:
        under, over = sorted(_meeting(road, pair), key=lambda at: height[at])
        headroom, lift = height[over] - height[under], height[over] - road.z[over]
        if headroom < LOW_BRIDGE:
            message = (
                f"The road crosses itself with {headroom:.1f} m of headroom: "
                f"raise one part {LOW_BRIDGE:g} m above the other, or leave room for a bridge"
            )
            yield _at(road, "crossing", message, "warning", over, np.array(pair))
        elif lift > _LIFTED:
            ramps = next((run for run in lifted if over in run), np.array([over]))
            message = f"A bridge will lift the road {lift:.1f} m here"
            yield _at(road, "bridge", message, "note", over, ramps)


class Closeness(NamedTuple):
    """Pairs of samples, of one in every `stride`, that are near on the map but not by road."""

    one: Ints
    other: Ints
    depth: Floats  # m by which the two parts of the road overlap; negative if they only come near
    stride: int


def closeness(road: Road) -> Closeness:
    half = (road.left + road.right) / 2
    stride = max(int(half.mean() / road.spacing), 1)
    chosen, margin = np.arange(0, len(half) - road.closed, stride), stride * road.spacing
    middle = road.beside(road.left - half)
    tree = KDTree(middle[chosen], balanced_tree=False)
    one, other = chosen[tree.query_pairs(2 * half.max() + margin, output_type="ndarray")].T
    reach = half[one] + half[other]
    # Road that is nearer than this along itself is only a corner.
    far = apart(road.line, road.distance[one], road.distance[other]) > 2 * reach + margin
    one, other = one[far], other[far]
    depth = reach[far] - np.hypot(*(middle[one] - middle[other]).T)
    near = depth > -margin
    return Closeness(one[near], other[near], depth[near], stride)


def overlaps(
    road: Road, close: Closeness, pairs: list[tuple[int, int]], height: Floats
) -> Iterator[Problem]:
    """Where two parts of the road share the same ground, other than by crossing."""
    level = np.abs(height[close.one] - height[close.other]) < LOW_BRIDGE
    excess = np.zeros(len(height) // close.stride + 1)
    for side in (close.one, close.other):
        np.maximum.at(excess, side[level] // close.stride, close.depth[level])
    excess = np.repeat(excess, close.stride)[: len(height)]
    crossed = [at for pair in pairs for at in pair]
    for problem in _worst(road, "overlap", excess, lambda _: "Two parts of the road overlap here"):
        if not np.isin(crossed, problem.samples).any():
            yield problem


def _meeting(road: Road, pair: tuple[int, int]) -> list[int]:
    """The samples nearest to a crossing, which was found only to within a few."""
    ones, others = (
        np.minimum(at + np.arange(CROSSING_STRIDE + 1), len(road.centre) - 1) for at in pair
    )
    gaps = np.linalg.norm(road.centre[ones, None] - road.centre[others], axis=2)
    row, column = np.unravel_index(gaps.argmin(), gaps.shape)
    return [int(ones[row]), int(others[column])]


def _worst(road: Road, kind: str, excess: Floats, say: Callable[[int], str]) -> Iterator[Problem]:
    """A warning for each run of road where `excess` is positive, at its worst place."""
    found = runs(excess[: len(excess) - road.closed] > 0, road.closed)
    for run in sorted(found, key=lambda run: -excess[run].max())[:_MOST_OF_A_KIND]:
        at = int(run[excess[run].argmax()])
        yield _at(road, kind, say(at), "warning", at, run)


def _at(road: Road, kind: str, message: str, level: Level, at: int, samples: Ints) -> Problem:
    x, y = road.centre[at].tolist()
    return Problem(kind, message, level, (x, y), float(road.distance[at]), samples)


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
