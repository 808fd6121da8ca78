"""`Level`: ground, route, barriers, props and looks. It is all that the packages above know.

A `Track` is a level that bakes its own ground. `load_level` makes one from a model and a
route, and `as_level` makes one, with no route, from a `Ground` alone.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hairpin.content.ground import Ground
from hairpin.content.track.grid import Grid, lay_out_grid
from hairpin.content.track.spec import LOOK_SETTINGS
from hairpin.core.ground.surface import Surface
from hairpin.core.math import portable
from hairpin.core.route import sampling
from hairpin.core.route.centre_line import CentreLine, locate_all
from hairpin.util import checks
from hairpin.util.arrays import Floats, Records
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike
from hairpin.util.limits import MAX_CARS, MAX_COORDINATE

if TYPE_CHECKING:  # these import Shapely, which a world on bare ground has no use for
    from hairpin.content.model import Model
    from hairpin.content.route import Route
    from hairpin.content.track.pit_lane import PitLane

_SHOULDER = 2.0  # m beside a mesh's road that nothing is drawn on


@dataclass(frozen=True, eq=False, repr=False)
class Barrier:
    """A fixed wall."""

    points: Floats
    """Rows of x, y, z along the middle of its foot. A loop repeats the first."""
    height: float
    """Metres above its foot."""
    thickness: float
    """Metres from face to face."""

    def __post_init__(self) -> None:
        self.points.setflags(write=False)

    def __repr__(self) -> str:
        return f"<Barrier: {len(self.points)} points, {self.height:g} m high>"


@dataclass(frozen=True)
class Prop:
    """A loose object, where it stands before anything hits it."""

    kind: str
    """Either "cone" or "box"."""
    position: tuple[float, float, float]
    """The middle of its base."""
    heading: float
    """Radians from +X."""
    size: tuple[float, float, float]
    """Its length, width and height."""
    mass: float
    """In kg."""


@dataclass(frozen=True)
class LevelTrigger:
    """A sphere or a box that a level's file places. A world adds it as a trigger."""

    name: str
    """The name of its object in the file, without "trigger" before it or ".001" after."""
    position: tuple[float, float, float]
    """Its centre."""
    radius: float | None
    """A sphere's, or None for a box."""
    size: tuple[float, float, float] | None
    """A box's length, width and height, or None for a sphere."""
    heading: float = 0.0
    """Radians from +X."""
    appeal: float = 0.0
    """From 1, which drivers seek, to -1, which they shun."""


class Geometry(NamedTuple):
    """All in a level that a car can touch."""

    ground: Ground
    barriers: tuple[Barrier, ...] = ()
    props: tuple[Prop, ...] = ()
    omissions: tuple[str, ...] = ()  # a sentence for each thing that had nowhere to stand


class Footprint(NamedTuple):
    """The land or a deck of bridges, on the map. The outlines are Shapely polygons."""

    extent: Any  # of its ground
    enclosure: Any  # of what its barriers enclose
    height: Callable[[Floats], Floats]  # roughly, at rows of x and y


class Looks(NamedTuple):
    """What a renderer may add round a route.

    Each array has a row for the left and one for the right, of offsets at the route's samples.
    """

    verge: Floats  # where the road, its kerbs and any pit lane end
    fence: Floats  # as far as cars go
    rim: Floats  # where buildings may begin
    # The land first. With none, the mesh is the whole landscape, and no country is drawn round it.
    footprints: tuple[Footprint, ...] = ()


class Location(NamedTuple):
    """Where a position is on a track. For an array of positions, each field is an array."""

    distance: Any
    """Metres along the centre line from the start line."""
    offset: Any
    """Metres to the left of the centre line."""
    on_road: Any
    """Whether it is between the road's edges. The pit lane is not road."""
    in_pit_lane: Any
    """Whether it is in the pit lane."""
    in_limited_zone: Any
    """Whether it is where the pit lane's speed limit holds."""


class Level:
    """Somewhere to drive, as `load_level` and `load_track` give. It never changes.

    A place on its route is a *distance* along the centre line from the start line, and an *offset*
    to its left. Both are measured on the map. Methods take one place or arrays of them.
    """

    guesses: tuple[str, ...] = ()  # what had to be assumed about its file
    source: Path | None = None  # the file that it was read from
    may_be_cached = True  # on disk; but a server's level leaves nothing on a guest's
    is_baked = False  # whether the route's settings alone decide the geometry
    apron = 0.0  # m of ground outside the barriers that enclose it, where a car is out of bounds
    model: "Model | None" = None  # what is drawn for a mesh level, in world coordinates
    triggers: tuple[LevelTrigger, ...] = ()
    """The triggers that its file places."""

    def __init__(self, geometry: Geometry, route: "Route | None" = None) -> None:
        self.geometry, self._route = geometry, route

    @property
    def has_route(self) -> bool:
        return self._route is not None

    @property
    def route(self) -> "Route":
        if self._route is None:
            raise InputError("this level is only ground: it has no route to race along")
        return self._route

    @cached_property
    def centre_line(self) -> CentreLine:
        return self.route.centre_line

    @property
    def name(self) -> str:
        """What results and reports call it."""
        return self._route.spec.name if self._route else "ground"

    @property
    def theme(self) -> str:
        """The country that it is drawn in: "forest", "desert", "snow" or "city"."""
        return self._route.spec.theme if self._route else "forest"

    @property
    def time_of_day(self) -> float | None:
        """The hour at which it is drawn, or None for its theme's usual time."""
        return self._route.spec.time_of_day if self._route else None

    @property
    def length(self) -> float:
        """Metres from the start line to the finish line, along the centre line."""
        return self.centre_line.length

    @property
    def closed(self) -> bool:
        """True for a lap, false for a stage from one place to another."""
        return self.centre_line.closed

    @property
    def min_width(self) -> float:
        """The road's width where it is narrowest."""
        course = self._course()
        return float((course["left"] + course["right"]).min())

    @property
    def climb(self) -> float:
        """The centre line's highest point less its lowest."""
        return float(np.ptp(self._course()["z"]))

    @property
    def sectors(self) -> Floats:
        """The distance at which each sector ends. The last is `length`."""
        return self.route.sectors.copy()

    @property
    def gates(self) -> Floats:
        """The distances of the gates that a lap must pass, in order. The last is `length`."""
        return self.route.gates.copy()

    @property
    def pit_lane(self) -> "PitLane | None":
        """The pit lane, if there is one."""
        return self.route.pit_lane

    @property
    def ground(self) -> Ground:
        """The mesh that cars drive on. A track bakes it when it is first asked for."""
        return self.geometry.ground

    @property
    def barriers(self) -> tuple[Barrier, ...]:
        """The walls round the run-off, along bridges and the pit lane, and from the file."""
        return self.geometry.barriers

    @property
    def props(self) -> tuple[Prop, ...]:
        """The cones and boxes, standing on the ground."""
        return self.geometry.props

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """What may spoil the driving, or was left out, in a sentence each."""
        faults = self._route.faults(self.ground, self.is_baked) if self._route else ()
        return (*self.guesses, *faults, *self.geometry.omissions)

    @property
    def obstacles(self) -> tuple[Barrier, ...]:
        """The barriers that drivers look out for. Unless some were placed by hand, none is."""
        return self.barriers if self.route.spec.barriers else ()

    @property
    def clear_road(self) -> "Level":
        """The same level, with its edges drawn in past whatever stands on the road.

        Distances and offsets are the same on both. Drivers, lines and the grid keep to this one.
        """
        return self

    @property
    def fence_height(self) -> float:
        """The height of the barriers that enclose it, or 0. Any other may be there to be jumped."""
        return 0.0

    @property
    def road_surface(self) -> Surface | None:
        """The surface of the whole road, if it is known to have only one."""
        return None

    @cached_property
    def looks(self) -> Looks:
        samples = self.centre_line.samples
        pit_lane = samples["pit_offset"] + samples["pit_half_width"] * [[1], [-1]]
        left = np.maximum(samples["left"], pit_lane[0]) + _SHOULDER
        right = np.minimum(-samples["right"], pit_lane[1]) - _SHOULDER
        verge = np.array([left, right])
        return Looks(verge, fence=verge, rim=verge)

    @property
    def mesh_digest(self) -> str:
        """Tells apart the levels that share a route's settings. A track's is empty."""
        return "" if self.is_baked else self.ground.fingerprint

    @property
    def drawing_key(self) -> tuple["Level", str]:
        """Equal for levels that are drawn alike. `==` alone is blind to a repainted model."""
        return self, self.model.fingerprint if self.model else ""

    def identity(self) -> dict[str, Any]:
        """Plain data that is equal for levels whose lap times compare.

        Defaults are left out, so that a release which adds a setting gives the same data.
        """
        ignored = {"name", *LOOK_SETTINGS}
        data = self.route.spec.model_dump(mode="json", exclude=ignored, exclude_defaults=True)
        return data if self.is_baked else {**data, "mesh": self.mesh_digest}

    def point(self, distance: ArrayLike, offset: ArrayLike = 0.0) -> Floats:
        """The x, y and z of the road's surface, `offset` to the left of the centre line."""
        along, across = _distances(distance), checks.numbers("offset", offset, MAX_COORDINATE)
        try:
            along, across = np.broadcast_arrays(along, across)
        except ValueError:
            raise InputError(
                f"offset must be one number or one for each distance, {along.shape}, "
                f"not an array of shape {across.shape}"
            ) from None
        return sampling.points(self.centre_line, along, across)

    def heading(self, distance: ArrayLike) -> Any:
        """The direction of travel, in radians from +X."""
        forward = sampling.tangents(self.centre_line, _distances(distance))
        heading = portable.atan2(forward[..., 1], forward[..., 0])
        return _plain(np.where(heading <= -np.pi, np.pi, heading))

    def curvature(self, distance: ArrayLike) -> Any:
        """One over the centre line's radius. It is positive in a left turn."""
        return _plain(self.sample("curvature", distance))

    def banking(self, distance: ArrayLike) -> Any:
        """The road's sideways tilt, in radians. Positive raises the left edge."""
        return _plain(portable.atan(self.sample("bank", distance)))

    def widths(self, distance: ArrayLike) -> tuple[Any, Any]:
        """The distances from the centre line to the left edge and to the right edge."""
        return _plain(self.sample("left", distance)), _plain(self.sample("right", distance))

    def friction(self, distance: ArrayLike, offset: ArrayLike = 0.0) -> Any:
        """The friction of the surface at a place, where dry tarmac is 1. With no ground it is 0."""
        ground = self.ground
        triangle = ground.decks_at(self.point(distance, offset))[1]
        frictions = np.array([surface.friction for surface in ground.surfaces])
        return _plain(np.where(triangle >= 0, frictions[ground.triangle_surfaces[triangle]], 0.0))

    def edges(self, spacing: float = 1.0) -> tuple[Floats, Floats]:
        """The left and right edges from start to finish, as rows of x, y, z about `spacing` apart.

        A closed track's edges end where they begin.
        """
        count = math.ceil(self.length / checks.number("spacing", spacing, 0.01))
        distance = np.linspace(0.0, self.length, count + 1)
        left, right = self.widths(distance)
        return self.point(distance, left), self.point(distance, -right)

    def locate(self, position: ArrayLike, near: ArrayLike | None = None) -> Location:
        """Find `(x, y)` or `(x, y, z)` on the track.

        Pass the last known distance as `near` to follow a car: then the answer never jumps to
        another part of the track that passes close by. Without it, z chooses the deck of a bridge.
        """
        given = checks.numbers("position", position, MAX_COORDINATE)
        if given.ndim == 0 or given.shape[-1] not in (2, 3):
            raise InputError(f"a position must be (x, y) or (x, y, z), not {brief(position)}")
        shape, rows = given.shape[:-1], given.reshape(-1, given.shape[-1])
        positions, hints = np.full((len(rows), 3), np.nan), np.full(len(rows), np.nan)
        positions[:, : rows.shape[1]] = rows
        if near is not None:
            known = checks.numbers("near", near, MAX_COORDINATE)
            hints[:] = checks.each(
                "near", known.ravel() if known.shape == shape else known, len(rows)
            )
        found = np.empty((len(rows), 5))
        locate_all(self.centre_line, positions, hints, found)
        fields = found.T.reshape(5, *shape)
        return Location(*map(_plain, fields[:2]), *map(_plain, fields[2:] != 0))

    def grid(self, count: int, *, car_length: float = 5.0, car_width: float = 2.0) -> Grid:
        """Staggered starting places for `count` cars of up to this size, behind the start line."""
        return lay_out_grid(
            self.clear_road.centre_line,
            checks.whole("count", count, 0, MAX_CARS),
            checks.number("car_length", car_length, 0.1, 100),
            checks.number("car_width", car_width, 0.1, 100),
        )

    def save(self, path: PathLike) -> None:
        """Write it, in the form that the file's name ends in.

        A `.toml` file holds its model's name and its options, and `load_track` opens it. `.csv`,
        `.svg`, `.glb` and `.gltf` are exported as a track's are.
        """
        raise InputError(f"{path}: only a level from load_level or load_track can be saved")

    def sample(self, field: str, distance: ArrayLike) -> Floats:
        """One field of the centre line's samples, interpolated."""
        return sampling.read(self.centre_line, field, _distances(distance))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Level) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        if not self.has_route:
            return f"<Level of {self.ground}>"
        shape = "closed" if self.closed else "open"
        return (
            f"<{'Track' if self.is_baked else 'Level'} {self.name!r}: {self.length:.0f} m, {shape}>"
        )

    def _key(self) -> tuple[object, ...]:
        """All that a race feels. A replay's level equals the original, but its model is rounded."""
        return self._route.spec if self._route else None, self.mesh_digest, self.triggers

    def _course(self) -> Records:
        return self.centre_line.samples[sampling.on_course(self.centre_line)]


def as_level(given: object, taker: str) -> Level:
    """A level as it is, or a `Ground` as a level with no route. `taker` is for the message."""
    if isinstance(given, Ground):
        return Level(Geometry(given))
    if not isinstance(given, Level):
        raise InputError(f"{taker} needs a Ground or a Track, not {brief(given)}")
    return given


def _distances(distance: ArrayLike) -> Floats:
    return checks.numbers("distance", distance, MAX_COORDINATE)


def _plain(values: Any) -> Any:
    """A Python number for one value, else the array."""
    return values if np.ndim(values) else np.asarray(values).item()
