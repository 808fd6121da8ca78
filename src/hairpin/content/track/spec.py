"""Everything that a track file can say.

Here, distances run along the centre line from the first point, and left and right are as seen in
the order of the points. So moving the start or reversing the direction moves nothing else.
"""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from hairpin.content.themes import ThemeName
from hairpin.core.ground.surface import SURFACES, Surface
from hairpin.util.errors import brief, suggest
from hairpin.util.settings.fields import REQUIRED, Settings, option, quantity

MAX_POINTS = 200_000
MAX_LENGTH = 200_000.0  # m
MAX_COORDINATE = 2e7  # m: room for any map projection
MIN_WIDTH, MAX_WIDTH = 0.1, 200.0  # m
MAX_HEIGHT = 1e5  # m
MAX_BANKING = 60.0  # degrees
MAX_NAME = 200  # characters
MAX_FEATURES = 5_000  # of each kind
LOOK_SETTINGS = frozenset({"theme", "time_of_day"})  # these change nothing that a car feels

Side: TypeAlias = Literal["left", "right"]
Sides: TypeAlias = Literal["left", "right", "both"]
_Coordinate: TypeAlias = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
_Outline: TypeAlias = tuple[tuple[_Coordinate, _Coordinate], ...]


def name_after(path: Path) -> str:
    """For a track whose file gives it no name."""
    return path.stem.encode(errors="replace").decode()[:MAX_NAME]


def _coordinate(default: Any, meaning: str) -> Any:
    return quantity(default, -MAX_COORDINATE, MAX_COORDINATE, "m", meaning)


def _distance(default: Any, meaning: str) -> Any:
    return quantity(default, 0, MAX_LENGTH, "m", meaning)


def _several(meaning: str) -> Any:
    return Field((), max_length=MAX_FEATURES, description=meaning)


class Point(Settings):
    """A point that the centre line passes through."""

    x: float = _coordinate(REQUIRED, "East")
    y: float = _coordinate(REQUIRED, "North")
    z: float = quantity(0.0, -MAX_HEIGHT, MAX_HEIGHT, "m", "Height")
    width: float | None = quantity(None, MIN_WIDTH, MAX_WIDTH, "m", "Replaces the track's width")
    left: float | None = quantity(None, 0, MAX_WIDTH, "m", "To the left edge; else half the width")
    right: float | None = quantity(None, 0, MAX_WIDTH, "m", "To the right edge, likewise")
    banking_deg: float = quantity(
        0.0, -MAX_BANKING, MAX_BANKING, "°", "Positive raises the left edge"
    )

    @model_validator(mode="before")
    @classmethod
    def _from_row(cls, given: Any) -> Any:
        """Take [x, y] or [x, y, z] too."""
        is_row = isinstance(given, list | tuple) and len(given) in (2, 3)
        return dict(zip("xyz", given, strict=False)) if is_row else given


class Span(Settings):
    """A length of road. On a closed track it may run on past the first point."""

    start: float = _distance(REQUIRED, "Where it begins")
    end: float = _distance(REQUIRED, "Where it ends")


class Stretch(Span):
    """A length of road that differs from the rest."""

    surface: str | None = option(None, "The road's surface")
    side: Sides = option("both", "Which side the two run-off settings apply to")
    runoff_surface: str | None = option(None, "The run-off's surface, as for a gravel trap")
    runoff_width: float | None = quantity(None, 0, 100, "m", "The run-off's width")


class Kerb(Span):
    """A kerb along the road's edge."""

    side: Sides = option("both", "Which edge it lies along")


class Area(Settings):
    """A polygon or a circle of extra ground, such as a paddock or a skidpad."""

    surface: str = option("tarmac", "What it is made of")
    outline: _Outline = _several("A polygon's corners, as [x, y]")
    centre: tuple[_Coordinate, _Coordinate] | None = option(None, "A circle's [x, y]")
    radius: float | None = quantity(None, 0.1, 1000, "m", "That circle's radius")

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        circle = (self.centre is not None, self.radius is not None)
        if not ((len(self.outline) >= 3 and not any(circle)) or (all(circle) and not self.outline)):
            raise ValueError("give an outline of 3 or more corners, or else a centre and a radius")
        return self


class Patch(Area):
    """A polygon or a circle painted on the ground."""

    surface: str = option(REQUIRED, "What it is made of")
    on: Literal["all", "road", "runoff"] = option("all", "What the paint sticks to")


class Runoff(Settings):
    """The ground beside the road, and the barrier round it."""

    width: float = quantity(12.0, 0, 100, "m", "From the kerb to the barrier")
    surface: str = option("grass", "What it is made of")
    barrier_height: float = quantity(1.5, 0.3, 20, "m", "Of all barriers that the track makes")


class BarrierSpec(Settings):
    """A barrier besides those that the track makes. It breaks wherever it meets a road."""

    points: _Outline = Field(min_length=2, max_length=MAX_FEATURES, description="As [x, y]")
    height: float = quantity(1.0, 0.1, 20, "m", "Above the ground")
    thickness: float = quantity(0.4, 0.02, 5, "m", "From face to face")


class PropSpec(Settings):
    """A loose object."""

    kind: Literal["cone", "box"] = option("cone", "Its shape")
    x: float = _coordinate(REQUIRED, "East")
    y: float = _coordinate(REQUIRED, "North")
    z: float | None = quantity(
        None, -MAX_HEIGHT, MAX_HEIGHT, "m", "Chooses a deck; else the highest"
    )
    heading_deg: float = quantity(0.0, -360, 360, "°", "From +X, turning left")
    length: float | None = quantity(None, 0.05, 20, "m", "Else what is usual for its kind")
    width: float | None = quantity(None, 0.05, 20, "m", "Likewise")
    height: float | None = quantity(None, 0.05, 20, "m", "Likewise")
    mass: float | None = quantity(None, 0.1, 1e5, "kg", "Likewise")


class PitLaneSpec(Span):
    """A lane that leaves the road, runs beside it, and joins it again."""

    side: Side = option("right", "Which side of the road it is on")
    width: float = quantity(9.0, 3, 30, "m", "The boxes take the outer half")
    gap: float = quantity(4.0, 0, 30, "m", "From the road. From 2 m, a wall stands in it")
    speed_limit_kmh: float = quantity(60.0, 5, 400, "km/h", "Between the entry and exit roads")
    boxes: int = quantity(10, 1, 200, "", "How many stopping places there are")


class TrackSpec(Settings):
    """A whole track, as its file holds it."""

    name: str = Field("track", max_length=MAX_NAME, description="Shown in results and reports")
    closed: bool = option(True, "A lap, or else a stage from one end to the other")
    width: float = quantity(12.0, MIN_WIDTH, MAX_WIDTH, "m", "For points that give none")
    surface: str = option("tarmac", "The road's surface")
    start: float = _distance(0.0, "The start line; on a reversed stage, the finish")
    finish: float | None = _distance(None, "A stage's other line; else its last point")
    reverse: bool = option(False, "Drive against the order of the points")
    extension: float = quantity(120.0, 10, 5000, "m", "Road beyond each of a stage's lines")
    sector_count: int = quantity(3, 1, 100, "", "Equal sectors, where `sectors` is empty")
    sectors: tuple[float, ...] = _several("Distances at which one sector gives way to the next")
    gate_spacing: float = quantity(50.0, 0.5, 1e4, "m", "The most, where `gates` is empty")
    gates: tuple[float, ...] = _several("Distances of the gates that a lap must pass")
    auto_kerbs: bool = option(True, "Lay kerbs in the corners of a tarmac road")
    auto_bridges: bool = option(True, "Raise a bridge where the road crosses itself")
    theme: ThemeName = option("forest", "The country that it is drawn in")
    time_of_day: float | None = quantity(None, 0, 24, "h", "Else the theme's usual time")
    points: tuple[Point, ...] = Field(max_length=MAX_POINTS, description="The centre line")
    runoff: Runoff = Field(default_factory=Runoff, description="The ground beside the road")
    pit_lane: PitLaneSpec | None = option(None, "The pit lane, if there is one")
    surfaces: tuple[Surface, ...] = _several("Your own, by name; one may replace a preset")
    stretches: tuple[Stretch, ...] = _several("Lengths of road that differ; later ones win")
    kerbs: tuple[Kerb, ...] = _several("Kerbs placed by hand")
    areas: tuple[Area, ...] = _several("Extra ground")
    patches: tuple[Patch, ...] = _several("Paint; later ones lie on top")
    barriers: tuple[BarrierSpec, ...] = _several("Barriers placed by hand")
    props: tuple[PropSpec, ...] = _several("Cones and boxes")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.closed and self.finish is not None:
            raise ValueError("finish is for open tracks: a lap ends where it starts")
        used: dict[str, str | None] = {
            "surface": self.surface,
            "runoff.surface": self.runoff.surface,
        }
        for group in ("stretches", "areas", "patches"):
            for index, item in enumerate(getattr(self, group)):
                for field in ("surface", "runoff_surface"):
                    used[f"{group}.{index}.{field}"] = getattr(item, field, None)
        known = {**SURFACES, **{surface.name: surface for surface in self.surfaces}}
        for path, name in used.items():
            if name is not None and name not in known:
                raise ValueError(
                    f"{path}: there is no surface {brief(name)}: {suggest(name, known)}"
                )
        return self
