"""Working copies of cars, props and platforms, and the mechanics of a free rigid body."""

from hairpin.core.collision.records import BOX, CAR, CONE, KIND_STRIDE, VELOCITY
from hairpin.core.math.scalar import TINY
from hairpin.core.math.vector import (
    Quaternion,
    Vec3,
    cross,
    dot,
    length,
    put,
    put_quaternion,
    quaternion,
    scale,
    to_body,
    to_world,
    turned,
    vec3,
)
from hairpin.core.simd import load, load_quaternion, store, store_quaternion
from hairpin.core.vehicle.chassis.body import precess
from hairpin.core.vehicle.chassis.shell import underside
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record

CONE_CENTRE = 0.25  # of its height: where a cone's centre of mass lies
_MOST_RESTING_FORCE = 20.0  # N for each kilogram: more than tyres can hold
SLEEP_AFTER = 0.4  # s for which props must be still before they sleep


@formula
def body_to_world(body: Record, vector: Vec3) -> Vec3:
    """Take a vector from a body's frame to the world's."""
    axes = body.axes
    return vec3(axes[0]) * vector.x + vec3(axes[1]) * vector.y + vec3(axes[2]) * vector.z


@formula
def world_to_body(body: Record, vector: Vec3) -> Vec3:
    axes = body.axes
    return Vec3(dot(vector, vec3(axes[0])), dot(vector, vec3(axes[1])), dot(vector, vec3(axes[2])))


@formula
def velocity_of(body: Record) -> Vec3:
    return vec3(body.velocity[VELOCITY])


@formula
def spin_of(body: Record) -> Vec3:
    return vec3(body.spin[VELOCITY])


@formula
def crushes(other_key: int, body: Record) -> bool:
    """Whether this is a cone hit by a car. It yields, or it could throw a truck from underneath."""
    return bool(body.shape == CONE and other_key // KIND_STRIDE == CAR)


@stage
def lowest_along(body: Record, direction: Vec3) -> float:
    """The least extent of a body's box along a direction, in metres from its centre of mass."""
    local, half = world_to_body(body, direction), vec3(body.half)
    extent = abs(local.x) * half.x + abs(local.y) * half.y + abs(local.z) * half.z
    return dot(local, vec3(body.middle)) - extent


@stage
def fastest_along(body: Record, direction: Vec3) -> float:
    """An upper bound on the speed of any of a body's points along a direction."""
    turning = length(cross(spin_of(body), direction)) * body.radius
    return float(dot(velocity_of(body), direction) + turning)


@stage
def orientation_after(body: Record, spin: Vec3, seconds: float) -> Quaternion:
    orientation = quaternion(body.orientation)
    return turned(orientation, world_to_body(body, spin) * seconds)


@stage
def set_pose(body: Record, position: Vec3, orientation: Quaternion) -> None:
    put(body.position, position)
    put_quaternion(body.orientation, orientation)
    forward = to_world(orientation, Vec3(1.0, 0.0, 0.0))
    left = to_world(orientation, Vec3(0.0, 1.0, 0.0))
    put(body.axes[0], forward)
    put(body.axes[1], left)
    put(body.axes[2], cross(forward, left))


@stage
def apply_gyroscopic(body: Record, seconds: float) -> None:
    """Apply the gyroscopic torque for some seconds, which keeps the angular momentum."""
    spin = world_to_body(body, spin_of(body))
    spin = precess(spin, vec3(body.inertia), vec3(body.inverse_inertia), seconds)
    put(body.spin[VELOCITY], body_to_world(body, spin))


@formula
def bounding_radius(middle: Vec3, half: Vec3) -> float:
    return length(Vec3(abs(middle.x), abs(middle.y), abs(middle.z)) + half)


@stage
def load_car(body: Record, cars: Record, i: int, dt: float) -> None:
    """Copy a car as it was at the start of this step, but with the velocity that it has now.

    The resting forces that `save_car` added to that step are taken out: the solver finds them anew.
    """
    set_pose(body, load(cars.previous_position, i), load_quaternion(cars.previous_orientation, i))
    added = load(cars.resting_force, i) * cars.inverse_mass[i]
    torque = world_to_body(body, load(cars.resting_torque, i))
    added_spin = scale(torque, load(cars.inverse_inertia, i))
    put(body.velocity[VELOCITY], load(cars.velocity, i) - added * dt)
    put(body.spin[VELOCITY], body_to_world(body, load(cars.angular_velocity, i) - added_spin * dt))
    body.changed = cars.has_resting_contact[i] != 0.0
    put(body.inertia, load(cars.inertia, i))
    put(body.inverse_inertia, load(cars.inverse_inertia, i))
    put(body.middle, load(cars.box_middle, i))
    put(body.half, load(cars.box_half, i))
    body.inverse_mass, body.shape = cars.inverse_mass[i], BOX
    body.floor_z, body.bumper_z = underside(cars, i)
    body.floor_half_length = cars.floor_half_length[i]
    body.friction, body.restitution = cars.shell_friction[i], cars.restitution[i]
    apply_gyroscopic(body, -dt)  # the car's own step has looked ahead to the end of this one


@stage
def save_car(body: Record, cars: Record, i: int, dt: float) -> None:
    """Overwrite a car's free move with the result of the contact solver.

    Its resting contacts become an added force in its next step. Otherwise its tyres would answer a
    steady push one step late, every step, and a braked car would creep.
    """
    unhindered, velocity = load(cars.velocity, i), velocity_of(body)
    store(cars.position, i, vec3(body.position))
    store_quaternion(cars.orientation, i, quaternion(body.orientation))
    store(cars.velocity, i, velocity)
    store(cars.angular_velocity, i, world_to_body(body, spin_of(body)))
    store(cars.acceleration, i, load(cars.acceleration, i) + (velocity - unhindered) * (1.0 / dt))
    counted = 0.5 * dt * (length(load(cars.start_velocity, i)) + length(unhindered))
    cars.odometer[i] += body.path - counted

    force, torque = vec3(body.resting_load[0]), vec3(body.resting_load[1])
    share = min(1.0, _MOST_RESTING_FORCE * cars.mass[i] / max(length(force), TINY))
    cars.has_resting_contact[i] = length(force) + length(torque) > 0.0
    store(cars.resting_force, i, force * share)
    store(cars.resting_torque, i, torque * share)
    store(cars.added_force, i, force * share)
    store(cars.added_torque, i, torque * share)


@formula
def prop_middle(prop: Record) -> Vec3:
    return Vec3(0.0, 0.0, (0.5 - CONE_CENTRE) * prop.size[2] if prop.shape == CONE else 0.0)


@stage
def load_prop(body: Record, prop: Record, gravity: float, dt: float) -> None:
    """Copy a prop, and let gravity act on it. Its inertia is a solid box's or pyramid's."""
    set_pose(body, vec3(prop.position), quaternion(prop.orientation))
    put(body.velocity[VELOCITY], vec3(prop.velocity) - Vec3(0.0, 0.0, gravity * dt))
    put(body.spin[VELOCITY], vec3(prop.angular_velocity))
    size = vec3(prop.size)
    shares = Vec3(1 / 20, 1 / 20, 3 / 80) if prop.shape == CONE else Vec3(1 / 12, 1 / 12, 1 / 12)
    x, y, z = scale(scale(size, size), shares) * prop.mass
    put(body.inertia, Vec3(y + z, x + z, x + y))
    put(body.inverse_inertia, Vec3(1.0 / (y + z), 1.0 / (x + z), 1.0 / (x + y)))
    put(body.middle, prop_middle(prop))
    put(body.half, size * 0.5)
    body.inverse_mass = 1.0 / prop.mass
    body.shape = int(prop.shape)
    body.sleep_time = prop.sleep_time
    body.friction, body.restitution = prop.friction, prop.restitution


@stage
def save_prop(body: Record, prop: Record) -> None:
    moving = 1.0 if body.sleep_time < SLEEP_AFTER else 0.0
    put(prop.position, vec3(body.position))
    put_quaternion(prop.orientation, quaternion(body.orientation))
    put(prop.velocity, velocity_of(body) * moving)
    put(prop.angular_velocity, spin_of(body) * moving)
    prop.sleep_time = body.sleep_time


@stage
def load_platform(body: Record, platform: Record, elapsed: float) -> None:
    """Copy a platform as it is part of the way through this step. Nothing can push it."""
    orientation, spin = quaternion(platform.orientation), Vec3(0.0, 0.0, platform.yaw_rate)
    position = vec3(platform.position) + vec3(platform.velocity) * elapsed
    set_pose(body, position, turned(orientation, to_body(orientation, spin) * elapsed))
    put(body.velocity[VELOCITY], vec3(platform.velocity))
    put(body.spin[VELOCITY], spin)
    put(body.half, vec3(platform.size) * 0.5)
    put(body.middle, Vec3(0.0, 0.0, -body.half[2]))
    body.radius = bounding_radius(vec3(body.middle), vec3(body.half))
