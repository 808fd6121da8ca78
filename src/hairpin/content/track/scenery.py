"""The solid things that stand on a track's ground."""

import math
from dataclasses import dataclass

from hairpin.content.track.spec import PropSpec
from hairpin.util.arrays import Floats

_USUAL = {  # length, width and height in m, and mass in kg
    "cone": (0.36, 0.36, 0.7, 3.0),
    "box": (0.8, 0.8, 0.8, 10.0),
}


@dataclass(frozen=True, eq=False, repr=False)
class Barrier:
    """A fixed wall."""

    points: Floats  # rows of x, y, z along the middle of its foot; a loop repeats the first
    height: float
    thickness: float

    def __post_init__(self) -> None:
        self.points.setflags(write=False)

    def __repr__(self) -> str:
        return f"<Barrier: {len(self.points)} points, {self.height:g} m high>"


@dataclass(frozen=True)
class Prop:
    """A loose object, where it stands before anything hits it."""

    kind: str  # "cone" or "box"
    position: tuple[float, float, float]  # the middle of its base
    heading: float
    size: tuple[float, float, float]  # length, width, height
    mass: float


def make_prop(spec: PropSpec, z: float) -> Prop:
    """Stand a prop at a height, filling in what its file leaves out."""
    given = (spec.length, spec.width, spec.height, spec.mass)
    length, width, height, mass = (a or b for a, b in zip(given, _USUAL[spec.kind], strict=True))
    heading = math.pi - (math.pi - math.radians(spec.heading_deg)) % math.tau
    return Prop(spec.kind, (spec.x, spec.y, z), heading, (length, width, height), mass)
