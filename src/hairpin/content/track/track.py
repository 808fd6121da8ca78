"""`Track`: a road, what stands beside it, and where its laps are measured."""

import math
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hairpin.content.bake.baked import Baked
from hairpin.content.export.map import write_svg
from hairpin.content.export.save import save_track
from hairpin.content.ground import Ground
from hairpin.content.track.bridges import raise_bridges
from hairpin.content.track.grid import Grid, lay_out_grid
from hairpin.content.track.inspection import inspect
from hairpin.content.track.pit_lane import PitLane, add_pit_lane
from hairpin.content.track.scenery import Barrier, Prop
from hairpin.content.track.spec import MAX_POINTS, TrackSpec
from hairpin.content.track.survey import survey
from hairpin.core.math import portable
from hairpin.core.route import sampling
from hairpin.core.route.centre_line import locate_all
from hairpin.util import checks
from hairpin.util.arrays import Floats, Records
from hairpin.util.errors import InputError, brief
from hairpin.util.files.text import PathLike
from hairpin.util.limits import MAX_CARS, MAX_COORDINATE

_LEAST_GATES = 8  # so that even a tiny lap must be driven all the way round
_SAME_LINE = 1e-3  # m


class Location(NamedTuple):
    """Where a position is on a track. For an array of positions, each field is an array."""

    distance: Any
    offset: Any
    on_road: Any
    in_pit_lane: Any
    in_limited_zone: Any


class Track:
    """A race track. Make one with `from_points` or `load_track`; it never changes.

    A place is a *distance* along the centre line from the start line, and an *offset* to its left.
    Both are measured on the map. Methods take one place or arrays of them.

    >>> track = Track.from_points([(0, 0), (50, 0), (100, 0)], width=8, closed=False)
    >>> track.point(30.0, offset=2.0).round(3).tolist()
    [30.0, 2.0, 0.0]
    """

    guesses: tuple[str, ...] = ()  # what `load_track` had to assume about the file
    source: Path | None = None  # the file that `load_track` read
    may_be_cached = True  # on disk; but a server's track leaves nothing on a guest's

    def __init__(self, spec: TrackSpec) -> None:
        if not isinstance(spec, TrackSpec):
            raise InputError("make a track with Track.from_points(points) or load_track(path)")
        self._spec = spec
        self.centre_line, self.ruler = survey(spec)
        if spec.auto_bridges:
            self.centre_line = raise_bridges(self.centre_line, self.ruler, spec.runoff.width)
        for group in ("stretches", "kerbs"):
            for index, span in enumerate(getattr(spec, group)):
                self.ruler.span(f"{group}.{index}", span)  # refused now, not when it is baked
        self._pit_lane = None
        if spec.pit_lane:
            self.centre_line, self._pit_lane = add_pit_lane(
                self.centre_line, spec.pit_lane, self.ruler
            )
        self._sectors = self._marks("sectors", spec.sectors, spec.sector_count)
        self._gates = self._marks("gates", spec.gates, count_gates(spec, self.length))

    @classmethod
    def from_points(
        cls,
        points: ArrayLike,
        width: ArrayLike = 12.0,
        closed: bool = True,
        *,
        banking: ArrayLike = 0.0,
        **settings: Any,
    ) -> "Track":
        """A smooth road through rows of `(x, y)` or `(x, y, z)`, starting at the first.

        `width` is one number, one for each point, or a row of `(left, right)` for each. `banking`
        is one angle or one for each point; positive raises the left edge. Anything else that a
        track file can say may be given by name, such as `gate_spacing=10`.
        """
        places = checks.numbers("points", points)
        if places.ndim != 2 or places.shape[1] not in (2, 3) or len(places) > MAX_POINTS:
            raise InputError(
                f"points must be 3 to {MAX_POINTS:,} rows of (x, y) or (x, y, z), "
                f"not an array of shape {places.shape}"
            )
        columns = dict(zip("xyz", places.T, strict=False))
        widths = checks.numbers("width", width)
        if widths.ndim == 0:
            settings["width"] = float(widths)
        elif widths.ndim == 1:
            columns["width"] = checks.each("width", widths, len(places))
        else:
            columns["left"], columns["right"] = checks.each("width", widths, len(places), 2).T
        columns["banking_deg"] = np.degrees(checks.each("banking", banking, len(places)))
        table = np.column_stack(list(columns.values())).tolist()
        rows = [dict(zip(columns, row, strict=True)) for row in table]
        return cls(TrackSpec.from_data({**settings, "closed": closed, "points": rows}))

    def change(self, changes: Mapping[str, Any]) -> "Track":
        """A copy with some settings changed, such as `{"reverse": True, "runoff.width": 5}`."""
        if not isinstance(changes, Mapping):
            raise InputError(f"changes must be a dict of settings by path, not {brief(changes)}")
        data = self._spec.model_dump(mode="json")
        for path, value in changes.items():
            _assign(data, str(path), value)
        return Track(TrackSpec.from_data(data))

    @property
    def spec(self) -> TrackSpec:
        """The track's settings, as its file holds them."""
        return self._spec

    @property
    def name(self) -> str:
        return self._spec.name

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
        return self._sectors.copy()

    @property
    def gates(self) -> Floats:
        """The distances of the gates that a lap must pass, in order. The last is `length`."""
        return self._gates.copy()

    @property
    def pit_lane(self) -> PitLane | None:
        return self._pit_lane

    @property
    def ground(self) -> Ground:
        """The mesh that cars drive on. It is baked when first asked for."""
        return self.baked.ground

    @property
    def barriers(self) -> tuple[Barrier, ...]:
        """The walls round the run-off, along bridges and the pit lane, and from the file."""
        return self.baked.barriers

    @property
    def props(self) -> tuple[Prop, ...]:
        """The cones and boxes, standing on the ground."""
        return self.baked.props

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """What may spoil the driving, or was left out, in a sentence each."""
        return (*self.guesses, *inspect(self.centre_line, self.ground), *self.baked.omissions)

    @cached_property
    def baked(self) -> Baked:
        return Baked(self._spec, self.centre_line, self.ruler, self._pit_lane)

    def save(self, path: PathLike) -> None:
        """Write the track, in the form that the file's name ends in.

        `.toml` loads as exactly this track, and `.csv` as its road. `.glb` and `.gltf` are a 3D
        model of the baked track, and `.svg` is a map. Only a file of the same kind is replaced,
        and a `.toml` file keeps its comments.
        """
        save_track(self, path)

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
            self.centre_line,
            checks.whole("count", count, 0, MAX_CARS),
            checks.number("car_length", car_length, 0.1, 100),
            checks.number("car_width", car_width, 0.1, 100),
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Track) and self._spec == other._spec

    def __hash__(self) -> int:
        return hash(self._spec)

    def _repr_svg_(self) -> str:
        """For a notebook."""
        return write_svg(self)

    def __repr__(self) -> str:
        return f"<Track {self.name!r}: {self.length:.0f} m, {'closed' if self.closed else 'open'}>"

    def _course(self) -> Records:
        return self.centre_line.samples[sampling.on_course(self.centre_line)]

    def sample(self, field: str, distance: ArrayLike) -> Floats:
        return sampling.read(self.centre_line, field, _distances(distance))

    def _marks(self, name: str, given: tuple[float, ...], count: int) -> Floats:
        """Lines across the road, in order and ending with the finish: as given, or `count` even."""
        if not given:
            return np.linspace(0.0, self.length, count + 1)[1:]
        marks = np.unique([self.ruler.distance(f"{name}.{n}", at) for n, at in enumerate(given)])
        between = (marks > _SAME_LINE) & (marks < self.length - _SAME_LINE)
        return np.append(marks[between], self.length)


def count_gates(spec: TrackSpec, length: float) -> int:
    """With the finish line, where the file places none."""
    return max(math.ceil(length / spec.gate_spacing - 1e-9), _LEAST_GATES)


def _distances(distance: ArrayLike) -> Floats:
    return checks.numbers("distance", distance, MAX_COORDINATE)


def _plain(values: Any) -> Any:
    """A Python number for one value, else the array."""
    return values if np.ndim(values) else np.asarray(values).item()


def _assign(data: Any, path: str, value: object) -> None:
    """Set what a dotted path such as "points.3.z" names."""
    *parents, last = (int(part) if part.isdecimal() else part for part in path.split("."))
    try:
        for part in parents:
            if isinstance(data, dict) and data.get(part) is None:
                data[part] = {}
            data = data[part]
        data[last] = value
    except (IndexError, TypeError):
        raise InputError(f"this track has no setting {brief(path)}") from None
