"""What a car can do, worked out from its settings."""

from typing import NamedTuple

import numpy as np

from hairpin.base.arrays import Floats
from hairpin.car.spec import STANDARD_GRAVITY, CarSpec

_TIPPING_MARGIN = 0.75  # body roll and a quick change of direction both tip a car sooner
_LOCKED_AXLE = 0.88  # the front tyres spend the rest on making its wheels slip


class Limits(NamedTuple):
    """Forces are per kilogram, so they are accelerations. Frictions are on dry tarmac."""

    cornering: float  # the weaker end's sideways friction, less what weight transfer costs
    tipping: float  # sideways force over load at which it is close to rolling over
    traction: float  # forward friction
    downforce: float  # per (m/s)², at the end that has less for its weight
    drag: float  # per (m/s)²
    load_sensitivity: float
    brakes: float  # at full pedal
    front_bias: float
    front_weight: float
    pitching: float  # height of the centre of mass over the wheelbase
    has_abs: bool

    @classmethod
    def of(cls, spec: CarSpec) -> "Limits":
        mass, tyres, axles = spec.body.mass, spec.tyres, spec.axles
        front = np.array([axle.position > 0 for axle in axles])
        weights = spec.axle_loads / (mass * STANDARD_GRAVITY)
        wings = np.array([axle.downforce_area for axle in axles])
        per_area = 0.5 * spec.aero.air_density / mass
        height = max(spec.centre_height, 0.01)
        tipping = min(axle.track for axle in axles) / (2 * height)

        # A tyre with 1 + t times its load and one with 1 - t have 1 - sensitivity·t² of the grip.
        transfer = min(tyres.lateral_friction / tipping, 1.0)
        load = spec.axle_loads / (2 * spec.rated_load)
        grips = [axle.grip for axle in axles] / (1 + tyres.load_sensitivity * (load - 1))
        cornering = tyres.lateral_friction * (1 - tyres.load_sensitivity * transfer**2)
        if any(axle.differential.kind == "locked" for axle in axles):
            cornering *= _LOCKED_AXLE
        return cls(
            cornering=max(float(cornering * grips.min()), 0.01),
            tipping=_TIPPING_MARGIN * tipping,
            traction=max(float(tyres.forward_friction * grips.min()), 0.01),
            downforce=per_area
            * min(wings[end].sum() / max(weights[end].sum(), 0.01) for end in (front, ~front)),
            drag=per_area * spec.aero.drag_area,
            load_sensitivity=tyres.load_sensitivity,
            brakes=max(spec.brakes.max_torque / (mass * spec.wheel_radii.mean()), 0.01),
            front_bias=spec.brakes.front_bias,
            front_weight=float(weights[front].sum()),
            pitching=height / spec.wheelbase,
            has_abs=spec.assists.abs,
        )

    def most_sideways(self, friction: Floats, load: Floats) -> Floats:
        """The greatest sideways acceleration, given the surface and the load per kilogram."""
        load = np.maximum(load, 0.0)
        fade = 1 + self.load_sensitivity * (load / STANDARD_GRAVITY - 1)
        return np.asarray(load * np.minimum(friction * self.cornering / fade, self.tipping))

    def braking_friction(self, friction: Floats | float) -> Floats:
        """Deceleration over load at which the first wheels lock.

        Braking at b moves b·pitching of the load forward. So the front locks where
        bias·b = μ·(front_weight + b·pitching), and the rear likewise. ABS lets the others go on.
        """
        grip = np.asarray(friction * self.traction)
        shift = grip * self.pitching
        front = self.front_weight / np.maximum(self.front_bias - shift, 1e-6)
        rear = (1 - self.front_weight) / (1 - self.front_bias + shift + 1e-6)
        share = np.minimum(np.minimum(front, rear), 1.0)
        return np.asarray(grip * ((share + 1) / 2 if self.has_abs else share))


def tightest_turn(spec: CarSpec, speed: Floats) -> Floats:
    """The curvature that the steering allows: tan(lock) / wheelbase, by two terms of its series."""
    lock = spec.steering.limit(speed)
    return np.asarray((lock + lock**3 / 3) * abs(spec.curvature_per_radian))
