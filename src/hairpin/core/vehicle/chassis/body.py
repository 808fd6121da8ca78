"""The body: a rigid box with six degrees of freedom.

The solver works in the body's own frame (x forward, y left, z up, from the centre of mass), where
the inertia is three numbers. Its unknowns are impulses: forces summed over one step.

A step is a leapfrog: move for half of it, find the forces there, and move for the other half at the
new velocity. So the pose and the velocity are of one instant, and a fall is exact at any rate.
"""

import math
from typing import Self

from pydantic import model_validator

from hairpin.core.math.portable import square
from hairpin.core.math.scalar import TINY
from hairpin.core.math.vector import Vec3, cross, dot, length, scale, to_world, turned
from hairpin.core.simd import (
    lanes,
    load,
    load_quaternion,
    scratch,
    setting,
    state,
    store,
    store_quaternion,
)
from hairpin.core.vehicle.part import Fields, Packed
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record
from hairpin.util.settings.fields import Settings, quantity


class Body(Settings):
    """The car's mass and outline. The outline is centred between the first and last axles."""

    mass: float = quantity(1150.0, 1, 100_000, "kg", "Of the whole car, with its driver")
    length: float = quantity(3.9, 0.1, 30, "m", "From nose to tail")
    width: float = quantity(1.72, 0.05, 5, "m", "From side to side")
    height: float = quantity(1.05, 0.02, 5, "m", "From the floor to the roof")
    centre_above_floor: float = quantity(0.32, 0, 4, "m", "Height of the centre of mass")
    roll_inertia: float | None = quantity(None, 1e-3, 1e7, "kg·m²", "About X; or a solid box's")
    pitch_inertia: float | None = quantity(None, 1e-3, 1e7, "kg·m²", "About Y; or a solid box's")
    yaw_inertia: float | None = quantity(None, 1e-3, 1e7, "kg·m²", "About Z; or a solid box's")

    @property
    def inertia(self) -> tuple[float, float, float]:
        """Roll, pitch and yaw inertia. Those not given are a solid box's of the same outline."""
        x, y, z = (self.mass * square(side) / 12 for side in (self.length, self.width, self.height))
        return self.roll_inertia or y + z, self.pitch_inertia or x + z, self.yaw_inertia or x + y

    @model_validator(mode="after")
    def _is_a_possible_body(self) -> Self:
        if self.centre_above_floor > self.height:
            raise ValueError(
                f"centre_above_floor ({self.centre_above_floor:g} m) is above the roof: "
                f"it may be at most height ({self.height:g} m)"
            )
        # No rigid body has one inertia above the sum of the others. Measured cars come close to
        # it, and over it if only their sprung mass was weighed, so half as much again is allowed.
        least, middle, most = sorted(self.inertia)
        if most > 1.5 * (least + middle) or most > 1000 * least:
            figures = ", ".join(f"{value:g}" for value in self.inertia)
            raise ValueError(
                f"no body has the roll, pitch and yaw inertia {figures} kg·m²: the largest may be "
                "at most 1.5 times the sum of the others, and 1000 times the least"
            )
        return self


FIELDS = Fields(
    car=[
        setting("mass inverse_mass"),
        setting("inertia inverse_inertia", 3),
        state("position velocity acceleration", 3),  # in the world's frame
        state("angular_velocity", 3),  # in the body's
        state("orientation previous_orientation", 4),
        state("previous_position", 3),  # a step ago, for drawing between steps
        state("added_force added_torque", 3),  # by a script, in the world's frame
        state("odometer"),
        scratch("forward left up", 3),  # the body's axes, in the world's frame
        scratch("start_velocity local_velocity local_acceleration", 3),
    ]
)


def pack(body: Body) -> Packed:
    return {
        "mass": body.mass,
        "inverse_mass": 1 / body.mass,
        "inertia": body.inertia,
        "inverse_inertia": [1 / value for value in body.inertia],
    }


@formula
def into_body(cars: Record, i: int, vector: Vec3) -> Vec3:
    """Take a vector from the world's frame to the body's."""
    forward, left, up = load(cars.forward, i), load(cars.left, i), load(cars.up, i)
    return Vec3(dot(vector, forward), dot(vector, left), dot(vector, up))


@formula
def into_world(cars: Record, i: int, vector: Vec3) -> Vec3:
    forward, left, up = load(cars.forward, i), load(cars.left, i), load(cars.up, i)
    return forward * vector.x + left * vector.y + up * vector.z


@formula
def velocity_at(cars: Record, i: int, arm: Vec3) -> Vec3:
    """The velocity of the body's point at `arm`: v + ω × arm."""
    return load(cars.local_velocity, i) + cross(load(cars.angular_velocity, i), arm)


@formula
def apply_impulse(cars: Record, i: int, impulse: Vec3, moment: Vec3) -> None:
    """Apply an impulse, and its moment about the centre of mass."""
    spin = scale(moment, load(cars.inverse_inertia, i))
    store(cars.local_velocity, i, load(cars.local_velocity, i) + impulse * cars.inverse_mass[i])
    store(cars.angular_velocity, i, load(cars.angular_velocity, i) + spin)


@formula
def inverse_effective_mass(
    cars: Record, i: int, arm: Vec3, direction: Vec3, other_arm: Vec3, other: Vec3
) -> float:
    """In 1/kg: the change of velocity at `other_arm` for each unit of impulse at `arm`."""
    levers = scale(cross(arm, direction), cross(other_arm, other))
    turning = dot(levers, load(cars.inverse_inertia, i))
    return float(dot(direction, other) * cars.inverse_mass[i] + turning)


@formula
def _integrate_pose(cars: Record, i: int, seconds: float) -> None:
    velocity, rotation = load(cars.velocity, i), load(cars.angular_velocity, i) * seconds
    store(cars.position, i, load(cars.position, i) + velocity * seconds)
    store_quaternion(cars.orientation, i, turned(load_quaternion(cars.orientation, i), rotation))
    cars.odometer[i] += length(velocity) * seconds


@stage
def enter_body_frame(cars: Record, dt: float) -> None:
    """Move to the middle of the step, and find the body's axes there."""
    for i in lanes(cars):
        store(cars.previous_position, i, load(cars.position, i))
        store_quaternion(cars.previous_orientation, i, load_quaternion(cars.orientation, i))
        _integrate_pose(cars, i, 0.5 * dt)
        orientation = load_quaternion(cars.orientation, i)
        forward = to_world(orientation, Vec3(1.0, 0.0, 0.0))
        left = to_world(orientation, Vec3(0.0, 1.0, 0.0))
        store(cars.forward, i, forward)
        store(cars.left, i, left)
        store(cars.up, i, cross(forward, left))
        store(cars.start_velocity, i, load(cars.velocity, i))
        store(cars.local_velocity, i, into_body(cars, i, load(cars.velocity, i)))
        store(cars.local_acceleration, i, into_body(cars, i, load(cars.acceleration, i)))


@formula
def precess(spin: Vec3, inertia: Vec3, inverse_inertia: Vec3, dt: float) -> Vec3:
    """Integrate Euler's equation I dω/dt = -ω × Iω, with ω taken at the middle of the step.

    Taken at the start, it makes a tumbling car spin ever faster. At the middle it does no work,
    and the last line removes the small gain that is left after only two iterations.
    """
    end = spin
    for _ in range(2):
        middle = (spin + end) * 0.5
        end = spin - scale(cross(middle, scale(middle, inertia)), inverse_inertia) * dt
    before, after = dot(spin, scale(spin, inertia)), dot(end, scale(end, inertia))
    return end * math.sqrt((before + TINY) / (after + TINY))


@stage
def apply_gravity(cars: Record, gravity: float, dt: float) -> None:
    """Apply gravity, the forces that scripts added, and the gyroscopic torque."""
    zero = Vec3(0.0, 0.0, 0.0)
    for i in lanes(cars):
        pull = load(cars.added_force, i) * cars.inverse_mass[i] + Vec3(0.0, 0.0, -gravity)
        store(cars.local_velocity, i, load(cars.local_velocity, i) + into_body(cars, i, pull) * dt)
        inverse_inertia = load(cars.inverse_inertia, i)
        spin = precess(load(cars.angular_velocity, i), load(cars.inertia, i), inverse_inertia, dt)
        twist = scale(into_body(cars, i, load(cars.added_torque, i)), inverse_inertia)
        store(cars.angular_velocity, i, spin + twist * dt)
        store(cars.added_force, i, zero)
        store(cars.added_torque, i, zero)


@stage
def leave_body_frame(cars: Record, dt: float) -> None:
    """Move to the end of the step, at the new velocity."""
    hz = 1.0 / dt
    for i in lanes(cars):
        velocity = into_world(cars, i, load(cars.local_velocity, i))
        store(cars.velocity, i, velocity)
        store(cars.acceleration, i, (velocity - load(cars.start_velocity, i)) * hz)
        _integrate_pose(cars, i, 0.5 * dt)
