"""All that the optimisers know of a car: what a point with its limits could do."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from hairpin.util import checks
from hairpin.util.arrays import Floats

_POINT_MASS_RANGES = {
    "grip_g": (0.01, 20),
    "power_per_kg": (0.1, 1e5),  # W/kg
    "drag_per_m": (0, 1),
    "least_radius": (0.01, 1000),
    "width": (0, 50),
    "half_track": (0, 25),
    "downforce": (0, 1),
    "brakes": (0.01, 1000),
}


class Envelope(Protocol):
    """Forces are per kilogram, so they are accelerations.

    *Load* presses the car on the road, and is g at rest on the level. *Friction* is the surface's,
    where dry tarmac is 1. Methods take arrays of any shape, and must have no jumps. The tyres'
    force lies in an ellipse, whose half axes are `sideways`, and `traction` or `braking`.
    """

    @property
    def width(self) -> float:
        """Of the body. No road may be narrower."""

    @property
    def half_track(self) -> float:
        """How far to either side of the line the wheels run."""

    @property
    def downforce(self) -> float:
        """Load for each (m/s)²."""

    @property
    def slip_angle(self) -> float:
        """Of the tyres on tarmac, when cornering takes all the grip."""

    @property
    def brakes(self) -> float:
        """The most that the brakes give, whatever the grip. It may be infinite."""

    def sideways(self, friction: Floats, load: Floats) -> Floats:
        """The most that the tyres give across the car."""

    def traction(self, friction: Floats, load: Floats) -> Floats:
        """The most that the tyres give forwards."""

    def braking(self, friction: Floats, load: Floats) -> Floats:
        """The most that the tyres give backwards."""

    def engine(self, speed: Floats) -> Floats:
        """The most that the engine gives, whatever the grip."""

    def resistance(self, speed: Floats) -> Floats:
        """Drag and rolling resistance."""

    def tightest(self, speed: Floats) -> Floats:
        """The greatest curvature that the steering allows."""


@dataclass(frozen=True)
class PointMass:
    """The textbook's car: a friction circle, steady power, and drag.

    >>> PointMass(grip_g=1.0, power_per_kg=300, drag_per_m=0.0).engine(np.array([30.0])).tolist()
    [10.0]
    """

    grip_g: float = 1.2
    """The radius of the friction circle on dry tarmac, in g."""
    power_per_kg: float = 300.0
    """In W/kg."""
    drag_per_m: float = 0.0005
    """Deceleration over speed squared, in 1/m."""
    least_radius: float = 8.0
    """Of its tightest turn, in metres."""
    width: float = 0.0
    """Of the body, in metres."""
    half_track: float = 0.0
    """How far to either side of the line the wheels run, in metres."""
    downforce: float = 0.0
    """Load for each kilogram, over speed squared, in 1/m."""
    brakes: float = math.inf
    """The most that the brakes give, whatever the grip, in m/s²."""

    @property
    def slip_angle(self) -> float:
        return 0.0

    def __post_init__(self) -> None:
        for name, (least, most) in _POINT_MASS_RANGES.items():
            if not (name == "brakes" and self.brakes == math.inf):
                value = checks.number(name, getattr(self, name), least, most)
                object.__setattr__(self, name, value)

    def sideways(self, friction: Floats, load: Floats) -> Floats:
        return self.grip_g * friction * load

    traction = braking = sideways

    def engine(self, speed: Floats) -> Floats:
        return self.power_per_kg / np.maximum(speed, 0.1)

    def resistance(self, speed: Floats) -> Floats:
        return self.drag_per_m * speed * speed

    def tightest(self, speed: Floats) -> Floats:
        return np.full(np.shape(speed), 1 / self.least_radius)
