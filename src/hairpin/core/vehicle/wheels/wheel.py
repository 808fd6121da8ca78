"""The wheel: where it meets the ground, and the three directions in which the ground pushes it."""

from hairpin.core.ground.shape_cast import LEAST_UPRIGHT
from hairpin.core.math.scalar import clamp
from hairpin.core.math.vector import Vec3, cross, dot, unit
from hairpin.core.simd import lanes, load, scratch, setting, state, store
from hairpin.core.vehicle.chassis.body import Body, into_body, velocity_at
from hairpin.core.vehicle.part import Fields, Packed
from hairpin.core.vehicle.wheels.wheel_ray import OUT_OF_REACH
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Floats, Record
from hairpin.util.settings.fields import Settings, quantity

_LEAST_ON_ITS_SIDE = 0.04


class Wheels(Settings):
    """The wheels with their tyres. An axle may have its own `wheel_radius`."""

    radius: float = quantity(0.3, 0.02, 2, "m", "From the hub to the ground")
    width: float = quantity(0.205, 0.01, 2, "m", "Of the tread")
    inertia: float = quantity(1.0, 1e-4, 2000, "kg·m²", "Of one wheel about its axle")
    rays: int = quantity(1, 1, 64, "", "Round slices across the tread; more make it flatter")


FIELDS = Fields(
    wheel=[
        setting("radius half_width ray_count wheel_inertia inverse_wheel_inertia"),
        setting("mount", 3),  # the top of the strut
        state("spin triangle surface"),
        state("arm normal", 3),  # the contact patch and the ground's normal, in the body's frame
        state("ground_velocity", 3),  # likewise: zero but on a platform
        scratch("along across", 3),
        scratch("patch_offset", 3),  # from the bottom of a swept tyre to where it touches
        scratch("platform"),  # which one it is on
        scratch("motion_ratio"),  # compression for each metre moved along the normal
    ]
)


def pack(wheels: Wheels, body: Body, radii: Floats, mounts: Floats) -> Packed:
    # A tyre that stood proud of the body would climb a low wall that the body scrapes along.
    half, room = wheels.width / 2, 0.375 * (body.width - 2 * mounts[::2, 1])
    return {
        "radius": radii,
        "half_width": [clamp(most, 0.3 * half, half) for most in room],
        "ray_count": wheels.rays,
        "wheel_inertia": wheels.inertia,
        "inverse_wheel_inertia": 1 / wheels.inertia,
        "mount": mounts,
    }


@formula
def patch_velocity(cars: Record, wheel: Record, i: int) -> Vec3:
    """How the body's point at the contact patch moves over the ground."""
    return velocity_at(cars, i, load(wheel.arm, i)) - load(wheel.ground_velocity, i)


@formula
def closing_speed(cars: Record, wheel: Record, i: int) -> float:
    """How fast the strut is being compressed."""
    along_normal = dot(patch_velocity(cars, wheel, i), load(wheel.normal, i))
    return float(-along_normal * wheel.motion_ratio[i])


@formula
def patch_of(wheel: Record, i: int, distance: float) -> Vec3:
    """Where the tyre touches ground that is this far down its strut, in the body's frame."""
    bottom = load(wheel.mount, i) - Vec3(0.0, 0.0, clamp(distance, 0.0, wheel.reach[i]))
    moved = bottom + load(wheel.patch_offset, i)
    return moved if wheel.is_swept[i] else bottom


@stage
def place_patch(cars: Record, wheel: Record, dt: float) -> None:
    """Find the contact patch, its three directions, and the compression of the strut."""
    up = Vec3(0.0, 0.0, 1.0)
    for i in lanes(cars):
        normal = unit(into_body(cars, i, load(wheel.ground_normal, i)))
        # Steep ground counts as a wall only for an upright car. For one on its side, ignoring it
        # would let a wheel sink in, and then spring out as the car rolled back.
        least = LEAST_UPRIGHT * cars.up[2, i] * (1.0 - wheel.is_swept[i])
        usable = normal.z > max(least, _LEAST_ON_ITS_SIDE)
        distance = wheel.ground_distance[i] if usable else OUT_OF_REACH
        normal = normal if usable else up
        motion_ratio = 1.0 / normal.z
        # The solve finds the velocity at the step's end, when the body will have turned further.
        sin, cos = wheel.steer_sin[i], wheel.steer_cos[i]
        turn = 0.5 * dt * cars.angular_velocity[2, i]
        along = unit(cross(Vec3(-sin - turn * cos, cos - turn * sin, 0.0), normal))
        across = cross(normal, along)

        store(wheel.arm, i, patch_of(wheel, i, distance))
        store(wheel.normal, i, normal)
        store(wheel.along, i, along)
        store(wheel.across, i, across)
        wheel.motion_ratio[i], wheel.compression[i] = motion_ratio, wheel.reach[i] - distance
        wheel.start_speed[i] = closing_speed(cars, wheel, i)
