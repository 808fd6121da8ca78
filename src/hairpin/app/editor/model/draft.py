"""`Draft`: an immutable version of the edited track, which may be unfinished, and its `Road`.

The road is on the very curve that a `Track` follows, but sampled coarsely enough to drag. Distances
run from the first point, and left and right are as seen in the order of the points.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hairpin.content.bake.paint import KERBED_SURFACES, wants_kerb
from hairpin.content.route import count_gates
from hairpin.content.track.spec import TrackSpec
from hairpin.content.track.survey import SAME_PLACE, Curve
from hairpin.core.ground.surface import SURFACES
from hairpin.core.route.centre_line import CentreLine
from hairpin.core.route.sampling import on_map, points
from hairpin.util.arrays import Bools, Floats, Ints
from hairpin.util.errors import InputError

_SPACING = 2.5  # m
_FEWEST_SAMPLES, _MOST_SAMPLES = 500, 25_000
_MEASURING_STEP = 4.0  # m
_ROUNDS = 14  # each halves the error in the splines' slopes

Place: TypeAlias = tuple[float, float] | Floats

COLUMNS = ("x", "y", "z", "width", "left", "right", "banking_deg")
X, Y, Z, WIDTH, LEFT, RIGHT, BANKING = range(len(COLUMNS))
Marks: TypeAlias = Literal["sectors", "gates"]


class Road:
    """Arrays with a row for each sample. A closed road repeats its first sample at the end."""

    def __init__(self, table: Floats, closed: bool) -> None:
        """`table` has a row of x, y, z, left, right and banking for each point."""
        is_new = np.r_[True, np.hypot(*np.diff(table[:, :2], axis=0).T) > SAME_PLACE]
        rows = table[is_new]
        if closed and len(rows) > 1 and math.dist(rows[0, :2], rows[-1, :2]) <= SAME_PLACE:
            rows = rows[:-1]
        self.closed = closed and len(rows) > 2
        rows = np.vstack([rows, rows[:1]]) if self.closed else rows
        curve = Curve(rows, self.closed, _MEASURING_STEP, _ROUNDS)
        self.total = curve.total
        knots = curve.knots.take(np.cumsum(is_new) - 1, mode="clip")
        self.point_distances: Floats = np.interp(knots, curve.parameters, curve.distances)

        spans = min(max(math.ceil(self.total / _SPACING), _FEWEST_SAMPLES), _MOST_SAMPLES)
        self.spacing = self.total / spans
        self.distance: Floats = np.linspace(0.0, self.total, spans + 1)
        samples = curve.sample(self.distance)
        self.line = CentreLine(samples, 0.0, self.spacing, self.total, self.closed)
        self.centre = on_map(samples)
        self.tangent: Floats = np.column_stack([samples["tangent_x"], samples["tangent_y"]])
        self.left: Floats = samples["left"]
        self.right: Floats = samples["right"]
        self.z: Floats = samples["z"]
        self.curvature: Floats = samples["curvature"]

    @cached_property
    def left_edge(self) -> Floats:
        return self.beside(self.left)

    @cached_property
    def right_edge(self) -> Floats:
        return self.beside(-self.right)

    @cached_property
    def banking(self) -> Floats:
        """In degrees."""
        return np.asarray(np.degrees(np.arctan(self.line.samples["bank"])))

    def beside(self, offset: Floats) -> Floats:
        """The place that lies so far to the left of each sample."""
        (x, y), (along_x, along_y) = self.centre.T, self.tangent.T
        return np.column_stack([x - along_y * offset, y + along_x * offset])

    def at(self, distance: ArrayLike, offset: ArrayLike = 0.0) -> Floats:
        """The x and y of one place, or of each of an array of them."""
        along, across = np.broadcast_arrays(np.asarray(distance, float), np.asarray(offset, float))
        return points(self.line, along, across)[..., :2]

    def heading(self, distance: float) -> float:
        """In radians from +X, in the order of the points."""
        x, y = self._read(self.tangent, distance).tolist()
        return math.atan2(y, x)

    def across(self, distance: float) -> tuple[Floats, Floats]:
        """The ends of a line across the road: left, then right."""
        return self._read(self.left_edge, distance), self._read(self.right_edge, distance)

    def nearest(self, xy: ArrayLike, among: Ints | None = None) -> tuple[float, float]:
        """The distance and offset of a place, looking only after the samples `among`, if given."""
        last = len(self.distance) - 2
        spans = np.arange(last + 1) if among is None else np.minimum(among, last)
        starts = self.centre.take(spans, axis=0)
        chord_x, chord_y = (self.centre.take(spans + 1, axis=0) - starts).T
        x, y = (np.asarray(xy, float) - starts).T
        squares = np.maximum(chord_x**2 + chord_y**2, 1e-18)
        share = np.clip((x * chord_x + y * chord_y) / squares, 0.0, 1.0)
        gap = np.hypot(x - share * chord_x, y - share * chord_y)
        best = int(gap.argmin())
        side = chord_x[best] * y[best] - chord_y[best] * x[best]
        distance = min(float(spans[best] + share[best]) * self.spacing, self.total)
        return distance, math.copysign(gap[best], side)

    def between(self, start: float, end: float) -> Ints:
        """The samples that cover a length of road, which on a lap may run past the first point."""
        spans = len(self.distance) - 1
        first = min(max(math.floor(start / self.spacing), 0), spans)
        last = min(max(math.ceil(end / self.spacing), 0), spans)
        if end < start and self.closed:
            return np.concatenate([np.arange(first, spans), np.arange(last + 1)])
        return np.arange(min(first, last), max(first, last) + 1)

    def _read(self, rows: Floats, distance: float) -> Floats:
        """One place's row. A frame asks for dozens, so this avoids whole-array work."""
        along = distance % self.total if self.closed else min(max(distance, 0.0), self.total)
        index = min(int(along / self.spacing), len(rows) - 2)
        before, after = rows[index], rows[index + 1]
        return np.asarray(before + (after - before) * (along / self.spacing - index))


@dataclass(frozen=True)
class Picture:
    """A picture to trace over, and where it lies on the map."""

    path: str
    x: float = 0.0  # of its middle
    y: float = 0.0
    width: float = 1000.0  # m
    angle_deg: float = 0.0  # turning left
    opacity: float = 0.6


class Points:
    """A track's points as a table of `COLUMNS`, with NaN for a width that is not given."""

    def __init__(self, table: Floats) -> None:
        self.table = table
        table.flags.writeable = False

    def sides(self, usual_width: float) -> tuple[Floats, Floats]:
        """From each point to the left edge, and to the right."""
        width, left, right = self.table[:, WIDTH : RIGHT + 1].T
        half = np.where(np.isnan(width), usual_width, width) / 2
        return np.where(np.isnan(left), half, left), np.where(np.isnan(right), half, right)


@dataclass(frozen=True, eq=False)
class Draft:
    """An edit makes a new draft, which shares all that the edit left alone."""

    points: Points
    settings: TrackSpec  # all but the points
    picture: Picture | None = None

    @classmethod
    def of(cls, spec: TrackSpec, picture: Picture | None = None) -> Self:
        rows = [[getattr(point, name) for name in COLUMNS] for point in spec.points]
        table = np.array(rows, float).reshape(-1, len(COLUMNS))
        return cls(Points(table), spec.model_copy(update={"points": ()}), picture)

    def spec(self) -> TrackSpec:
        """The whole track, as its file will hold it."""
        rows = [
            {name: value for name, value in zip(COLUMNS, row, strict=True) if not math.isnan(value)}
            for row in self.points.table.tolist()
        ]
        return TrackSpec.from_data({**dict(self.settings), "points": rows})

    def with_settings(self, **changes: Any) -> Self:
        """A copy with these settings, which are checked as a file's would be."""
        return replace(self, settings=TrackSpec.from_data({**dict(self.settings), **changes}))

    def same_as(self, other: "Draft") -> bool:
        return (self.picture, self.settings) == (other.picture, other.settings) and (
            self.points is other.points
            or np.array_equal(self.points.table, other.points.table, equal_nan=True)
        )

    @property
    def xy(self) -> Floats:
        return self.points.table[:, :Z]

    @property
    def z(self) -> Floats:
        return self.points.table[:, Z]

    @property
    def banking(self) -> Floats:
        """In degrees."""
        return self.points.table[:, BANKING]

    @property
    def left(self) -> Floats:
        return self.points.sides(self.settings.width)[0]

    @property
    def right(self) -> Floats:
        return self.points.sides(self.settings.width)[1]

    @property
    def surface_names(self) -> list[str]:
        return list(dict.fromkeys([*SURFACES, *(own.name for own in self.settings.surfaces)]))

    @property
    def road(self) -> Road | None:
        """None until there are two points a metre apart."""
        return _road(self.points, self.settings.closed, self.settings.width)

    @property
    def course(self) -> tuple[float, float]:
        """The distances between which the road is raced: all of a lap, or a stage's two lines."""
        settings, total = self.settings, self.road.total if self.road else 0.0
        if settings.closed:
            return 0.0, total
        finish = total if settings.finish is None else min(settings.finish, total)
        return min(settings.start, total), finish

    def driven_distance(self, distance: float) -> float:
        """A `Track`'s distance for one of the file's: from the start line, the way it is driven."""
        settings, (start, end) = self.settings, self.course
        if not settings.closed:
            return end - distance if settings.reverse else distance - start
        ahead = settings.start - distance if settings.reverse else distance - settings.start
        return ahead % end if end else 0.0


@lru_cache(maxsize=4)  # not kept on the draft, or the history would hold every road ever drawn
def _road(points: Points, closed: bool, width: float) -> Road | None:
    table = points.table
    if len(table) < 2:
        return None
    try:
        rows = np.column_stack([table[:, :WIDTH], *points.sides(width), table[:, BANKING]])
        return Road(rows, closed)
    except InputError:
        return None


def marks(draft: Draft, group: Marks) -> tuple[float, ...]:
    """The distances of the gates or sector lines: the file's, or else evenly spaced."""
    settings, (start, end) = draft.settings, draft.course
    given: tuple[float, ...] = getattr(settings, group)
    if given or end <= start:
        return given
    count = count_gates(settings, end - start) if group == "gates" else settings.sector_count
    even = np.linspace(start, end, count + 1)[1:-1]
    return tuple(((even + settings.start) % end if settings.closed else even).round(3).tolist())


def kerbed(road: Road, settings: TrackSpec, side: str) -> Bools:
    """Whether there is a kerb beside each of the road's samples."""
    suits = np.full(len(road.distance), settings.surface in KERBED_SURFACES)
    for stretch in settings.stretches:
        if stretch.surface:
            suits[road.between(stretch.start, stretch.end)] = stretch.surface in KERBED_SURFACES
    # Read backwards, the samples still curve to the same side, but a corner's exit changes ends.
    way = -1 if settings.reverse else 1
    driven = road.line._replace(samples=road.line.samples[::way])
    covers = wants_kerb(driven, 1 if side == "left" else -1)[::way]
    covers &= suits & settings.auto_kerbs
    for kerb in settings.kerbs:
        if kerb.side in (side, "both"):
            covers[road.between(kerb.start, kerb.end)] = True
    return covers
