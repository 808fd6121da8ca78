"""The wheel: where it meets the ground, and the three directions in which the ground pushes it."""

from typing import TYPE_CHECKING

from hairpin.core.ground.shape_cast import LEAST_UPRIGHT
from hairpin.core.math.curves import Tables
from hairpin.core.math.scalar import clamp
from hairpin.core.math.vector import Vec3, cross, dot, unit
from hairpin.core.simd import lanes, load, scratch, setting, state, store
from hairpin.core.vehicle.body import into_body, velocity_at
from hairpin.core.vehicle.part import Fields, Packed
from hairpin.core.vehicle.wheel_ray import OUT_OF_REACH
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record
from hairpin.util.settings.fields import Settings, quantity

if TYPE_CHECKING:
    from hairpin.content.cars.spec import CarSpec

_LEAST_ON_ITS_SIDE = 0.04


class Wheels(Settings):
    """The wheels with their tyres. An axle may have its own `wheel_radius`."""

    radius: float = quantity(0.3, 0.02, 2, "m", "From the hub to the ground")
    width: float = quantity(0.205, 0.01, 2, "m", "Of the tread")
    inertia: float = quantity(1.0, 1e-4, 2000, "kg·m²", "Of one wheel about its axle")
    rays: int = quantity(1, 1, 64, "", "Round slices across the tread; more make it flatter")


FIELDS = Fields(
    wheel=[
        setting("radius half_width ray_count wheel_inertia wheel_give"),
        setting("mount", 3),  # the top of the strut
        setting("reach"),  # from there to the bottom of the tyre, with the spring unloaded
        state("spin triangle surface"),
        state("arm normal", 3),  # the contact patch and the ground's normal, in the body's frame
        state("ground_velocity", 3),  # likewise: zero but on a platform
        scratch("along across", 3),
        scratch("patch_offset", 3),  # from the bottom of a swept tyre to where it touches
        scratch("platform"),  # which one it is on
        scratch("lean"),  # compression for each metre moved along the normal
    ]
)


def pack(spec: "CarSpec", tables: Tables) -> Packed:
    struts = [axle.suspension for axle in spec.axles]
    # A tyre that stood proud of the body would climb a low wall that the body scrapes along.
    half, room = spec.wheels.width / 2, [0.375 * (spec.body.width - a.track) for a in spec.axles]
    return {
        "radius": spec.wheel_radii,
        "half_width": [clamp(most, 0.3 * half, half) for most in room],
        "ray_count": spec.wheels.rays,
        "wheel_inertia": spec.wheels.inertia,
        "wheel_give": 1 / spec.wheels.inertia,
        "mount": spec.wheel_mounts,
        "reach": [strut.length + r for strut, r in zip(struts, spec.wheel_radii, strict=True)],
    }


@formula
def patch_velocity(cars: Record, wheel: Record, i: int) -> Vec3:
    """How the body's point at the contact patch moves over the ground."""
    return velocity_at(cars, i, load(wheel.arm, i)) - load(wheel.ground_velocity, i)


@formula
def closing_speed(cars: Record, wheel: Record, i: int) -> float:
    """How fast the strut is being compressed."""
    return float(-dot(patch_velocity(cars, wheel, i), load(wheel.normal, i)) * wheel.lean[i])


@formula
def patch_of(wheel: Record, i: int, distance: float) -> Vec3:
    """Where the tyre touches ground that is this far down its strut, in the body's frame."""
    bottom = load(wheel.mount, i) - Vec3(0.0, 0.0, clamp(distance, 0.0, wheel.reach[i]))
    moved = bottom + load(wheel.patch_offset, i)
    return moved if wheel.is_swept[i] else bottom


@stage
def place_patch(cars: Record, wheel: Record, dt: float) -> None:
    """Find the patch, and its three directions."""
    up = Vec3(0.0, 0.0, 1.0)
    for i in lanes(cars):
        normal = unit(into_body(cars, i, load(wheel.ground_normal, i)))
        # A car on its side has no walls to fear. Ignoring the ground there would let a wheel sink
        # in, and then spring out as the car came back over.
        least = LEAST_UPRIGHT * cars.up[2, i] * (1.0 - wheel.is_swept[i])
        usable = normal.z > max(least, _LEAST_ON_ITS_SIDE)
        distance = wheel.ground_distance[i] if usable else OUT_OF_REACH
        normal = normal if usable else up
        lean = 1.0 / normal.z
        # The solve finds the velocity at the step's end, when the body will have turned further.
        sin, cos = wheel.steer_sin[i], wheel.steer_cos[i]
        turn = 0.5 * dt * cars.angular_velocity[2, i]
        along = unit(cross(Vec3(-sin - turn * cos, cos - turn * sin, 0.0), normal))
        across = cross(normal, along)

        store(wheel.arm, i, patch_of(wheel, i, distance))
        store(wheel.normal, i, normal)
        store(wheel.along, i, along)
        store(wheel.across, i, across)
        wheel.lean[i], wheel.compression[i] = lean, wheel.reach[i] - distance
        wheel.start_speed[i] = closing_speed(cars, wheel, i)
