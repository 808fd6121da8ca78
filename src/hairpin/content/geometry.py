"""Builds a level's `Geometry`, and turns it into flat arrays to be stored or sent, and back."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hairpin.content.ground import Ground, check_mesh
from hairpin.content.level import Barrier, Geometry, Prop
from hairpin.content.track.spec import PropSpec, TrackSpec
from hairpin.core.ground.surface import Surface, find_surface
from hairpin.util import checks
from hairpin.util.arrays import Floats, Ints
from hairpin.util.errors import InputError
from hairpin.util.limits import MAX_COORDINATE

APRON = 2.0  # m of ground behind a track's barrier
_LARGEST_BARRIER = 100.0  # m, in height or thickness
USUAL_PROPS: dict[str, tuple[float, ...]] = {  # length, width and height in m, and mass in kg
    "cone": (0.36, 0.36, 0.7, 3.0),
    "box": (0.8, 0.8, 0.8, 10.0),
}


class GeometryArrays(NamedTuple):
    """A mesh and its barriers. Compiled code checks no index, so the methods check all of it."""

    vertices: Floats
    triangles: Ints
    triangle_surfaces: Ints
    barrier_points: Floats  # of every barrier in turn
    barrier_lengths: Ints  # how many points each has
    barrier_sizes: Floats  # rows of height and thickness

    @classmethod
    def of(cls, ground: Ground, barriers: Sequence[Barrier]) -> "GeometryArrays":
        return cls(
            ground.vertices,
            ground.triangles,
            ground.triangle_surfaces,
            np.concatenate([np.empty((0, 3)), *(one.points for one in barriers)]),
            np.array([len(one.points) for one in barriers], np.int64),
            np.array([(one.height, one.thickness) for one in barriers]).reshape(-1, 2),
        )

    def ground(self, surfaces: Sequence[Surface], smooth: bool = True) -> Ground:
        numbers = self.triangle_surfaces.ravel()
        if len(numbers) != len(self.triangles) or not np.isin(numbers, range(len(surfaces))).all():
            raise InputError("a level must have one of its surfaces for each triangle")
        return Ground.numbered(
            *check_mesh(self.vertices, self.triangles), surfaces, numbers, smooth
        )

    def barriers(self) -> tuple[Barrier, ...]:
        points = checks.numbers("points", self.barrier_points, MAX_COORDINATE).reshape(-1, 3)
        lengths, sizes = self.barrier_lengths.ravel().astype(np.int64), self.barrier_sizes
        if sizes.shape != (len(lengths), 2) or (lengths < 2).any() or lengths.sum() != len(points):
            raise InputError("a level's barriers must each have a size, and two points or more")
        if not ((sizes > 0) & (sizes <= _LARGEST_BARRIER)).all():
            raise InputError(f"a barrier's size must be above 0, and up to {_LARGEST_BARRIER:g} m")
        feet = np.split(points, lengths.cumsum())[:-1]
        return tuple(Barrier(foot, *size) for foot, size in zip(feet, sizes.tolist(), strict=True))


def named_surfaces(spec: TrackSpec, names: Sequence[str]) -> list[Surface]:
    """For each name, the track's own surface, or else the preset."""
    own = {surface.name: surface for surface in spec.surfaces}
    return [find_surface(own.get(name, name)) for name in names]


def make_geometry(
    spec: TrackSpec, ground: Ground, barriers: Sequence[Barrier], omitted: Sequence[int] = ()
) -> Geometry:
    """Stand the props on the ground. `omitted` numbers the barriers that had nowhere to stand."""
    props = []
    omissions = [
        f"barriers.{index} is left out: all of it is on the road, or beyond the run-off"
        for index in omitted
    ]
    for index, prop in enumerate(spec.props):
        z = float(ground.height((prop.x, prop.y, MAX_COORDINATE if prop.z is None else prop.z)))
        if math.isnan(z):
            omissions.append(
                f"props.{index} is left out: it is beyond the run-off, with no ground under it"
            )
        else:
            props.append(_make_prop(prop, z))
    return Geometry(ground, tuple(barriers), tuple(props), tuple(omissions))


def _make_prop(spec: PropSpec, z: float) -> Prop:
    given, usual = (spec.length, spec.width, spec.height, spec.mass), USUAL_PROPS[spec.kind]
    length, width, height, mass = (a or b for a, b in zip(given, usual, strict=True))
    heading = math.pi - (math.pi - math.radians(spec.heading_deg)) % math.tau
    return Prop(spec.kind, (spec.x, spec.y, z), heading, (length, width, height), mass)
