"""`Draft`: an immutable version of the edited track, which may be unfinished or invalid."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from hairpin.app.editor.model.road import Road
from hairpin.content.bake.paint import KERBED_SURFACES, wants_kerb
from hairpin.content.route import count_gates
from hairpin.content.track.spec import TrackSpec
from hairpin.core.ground.surface import SURFACES
from hairpin.util.arrays import Bools, Floats
from hairpin.util.errors import InputError

Place: TypeAlias = tuple[float, float] | Floats

COLUMNS = ("x", "y", "z", "width", "left", "right", "banking_deg")
X, Y, Z, WIDTH, LEFT, RIGHT, BANKING = range(len(COLUMNS))
Marks: TypeAlias = Literal["sectors", "gates"]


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
