"""The table of readings: each one's name, unit, precision, meaning and compiled getter.

`Car`, `Fleet`, `Wheel`, frames, telemetry, replays, network rows and the reference all come from
it. A getter takes, by name, whichever of these it needs:

    cars, i          the car's block, and its lane
    wheel            the wheel's record, for a wheel's reading
    axles, wheels    the records of all the world's axles and wheels
    tables           the cars' curves
    frictions        of the ground's surfaces
    gravity, hz      the world's
    lag              how far back towards the step before to take the pose, from 0 to 1
"""

# A getter is a plain function, and a record's fields have no static types.
# ruff: noqa: N805
# mypy: disable-error-code="no-any-return"

import math

import numpy as np

from hairpin.core.channel import Number, Readable, SurfaceIndex, make_switch, reading, readings_of
from hairpin.core.math.curves import look_up
from hairpin.core.math.scalar import TINY, hypot, lerp, within
from hairpin.core.math.vector import Quaternion, Vec3, dot, length, scale, to_body, to_world
from hairpin.core.simd import load, load_quaternion
from hairpin.core.vehicle.block import AXLE_COUNT, FIRST_AXLE
from hairpin.core.vehicle.effects import total_effect
from hairpin.core.vehicle.part import RPM
from hairpin.core.vehicle.wheels.tyre import grip_at_load, sliding_speed
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Floats, Ints, Record, Records

AT_REST = 1e-3  # m/s: slower than this, the direction of travel is only noise
SLIDING = 0.02  # m/s: a tread that moves over the road slower than this is gripping it
_SHARE = "u1", 1 / 255  # from 0 to 1, as a server sends it
_ATAN_OF_QUARTERS = (0.0, 0.24497866312686414, 0.4636476090008061, 0.6435011087932844, math.pi / 4)


class CarReadings(Readable[Number]):
    """Vectors are of the centre of mass, in the world's frame unless called local."""

    @reading("m", step=0.001, net=("<i4", 0.001))  # sent from the track's start: up to 2,000 km
    def position(cars: Record, i: int, lag: float) -> Vec3:
        """Where its centre of mass is."""
        now = load(cars.position, i)
        return now + (load(cars.previous_position, i) - now) * lag if lag else now

    @reading(step=0.0001, net=("<i2", 1 / 32767))
    def orientation(cars: Record, i: int, lag: float) -> Quaternion:
        """A quaternion: x, y, z, w."""
        return _orientation(cars, i, lag)

    @reading("m/s", step=0.01, net=("<i2", 0.01))
    def velocity(cars: Record, i: int) -> Vec3:
        """How fast it moves along each of the world's axes."""
        return load(cars.velocity, i)

    @reading("m/s", from_motion=True)
    def speed(cars: Record, i: int) -> float:
        """The length of its velocity, so never negative."""
        return length(load(cars.velocity, i))

    @reading("rad", from_motion=True)
    def heading(cars: Record, i: int, lag: float) -> float:
        """Where its nose points, in (-π, π]: 0 along +X, and positive to the left."""
        (x, y, z), w = _orientation(cars, i, lag)
        angle = _atan2(2.0 * (x * y + w * z), 1.0 - 2.0 * (y * y + z * z))
        return math.pi if angle == -math.pi else angle

    @reading("rad", from_motion=True)
    def roll(cars: Record, i: int) -> float:
        """Positive with the right side down, as in a left turn."""
        (x, y, z), w = load_quaternion(cars.orientation, i)
        return _atan2(2.0 * (y * z + w * x), 1.0 - 2.0 * (x * x + y * y))

    @reading("rad", from_motion=True)
    def pitch(cars: Record, i: int) -> float:
        """Positive with the nose down, as under braking."""
        (x, y, z), w = load_quaternion(cars.orientation, i)
        sine = within(2.0 * (w * y - x * z), 1.0)
        return _atan2(sine, math.sqrt((1.0 - sine) * (1.0 + sine)))

    @reading("rad", from_motion=True)
    def slip_angle(cars: Record, i: int) -> float:
        """Positive when the car slides to its left, and 0 at rest."""
        velocity = to_body(load_quaternion(cars.orientation, i), load(cars.velocity, i))
        return _slip_angle(velocity.x, velocity.y)

    @reading(from_motion=True)
    def forward(cars: Record, i: int) -> Vec3:
        """The unit vector along the car's nose."""
        return to_world(load_quaternion(cars.orientation, i), Vec3(1.0, 0.0, 0.0))

    @reading("m/s", from_motion=True)
    def local_velocity(cars: Record, i: int) -> Vec3:
        """Forward, to the left, and up."""
        return to_body(load_quaternion(cars.orientation, i), load(cars.velocity, i))

    # It is exact only with the orientation of the step before, so it is stored too.
    @reading("m/s^2", step=0.05, from_motion=True)
    def local_acceleration(cars: Record, i: int) -> Vec3:
        """`acceleration`, in the car's frame as that was half way through the step."""
        now, before = (
            load_quaternion(cars.orientation, i),
            load_quaternion(cars.previous_orientation, i),
        )
        half_way = _normalised(now.axis + before.axis, now.real + before.real)
        return to_body(half_way, load(cars.acceleration, i))

    @reading("m/s^2", step=0.05, net=("i1", 0.4))
    def acceleration(cars: Record, i: int) -> Vec3:
        """The change of velocity over the last step: zero at rest, and -g in free fall."""
        return load(cars.acceleration, i)

    @reading("rad/s")
    def angular_velocity(cars: Record, i: int) -> Vec3:
        """How fast it turns about each of the world's axes."""
        return to_world(load_quaternion(cars.orientation, i), load(cars.angular_velocity, i))

    @reading("rad/s", step=0.001, net=("<i2", 0.001))
    def yaw_rate(cars: Record, i: int) -> float:
        """How fast it turns about its own upright axis, positive to the left."""
        return cars.angular_velocity[2, i]

    @reading(step=0.005, net=_SHARE)
    def throttle(cars: Record, i: int) -> float:
        """The pedal as it was in the last step, after any smoothing: from 0 to 1."""
        return cars.throttle[i]

    @reading(step=0.005, net=_SHARE)
    def brake(cars: Record, i: int) -> float:
        """The pedal as it was in the last step, after any smoothing: from 0 to 1."""
        return cars.brake[i]

    @reading(step=0.005, net=_SHARE)
    def handbrake(cars: Record, i: int) -> float:
        """The lever: 1 is pulled."""
        return cars.handbrake_input[i]

    @reading(step=0.005, net=_SHARE)
    def clutch(cars: Record, i: int) -> float:
        """The pedal: 1 is pressed."""
        return cars.clutch_input[i]

    @reading(step=0.002, net=("i1", 1 / 127))
    def steer(cars: Record, i: int) -> float:
        """As it was in the last step, after any smoothing; 0 while `steer_angle` is in use."""
        return cars.steer[i]

    @reading(step=0.002)
    def steer_input(cars: Record, i: int, tables: Floats) -> float:
        """What the driver asks for, before smoothing: from -1 (right) to 1.

        While `steer_angle` is in use, it is that angle as a share of the lock at this speed.
        """
        if not cars.steer_is_angle[i]:
            return cars.steer_input[i]
        lock = look_up(tables, cars.steer_curve[i], length(load(cars.velocity, i)))
        return within(cars.steer_input[i] / max(lock, TINY), 1.0)

    @reading("rad", step=0.0005, net=("<i2", 1 / 20_000))
    def steer_angle(cars: Record, i: int) -> float:
        """The steered wheels' mean angle, positive to the left."""
        return cars.steer_angle[i]

    @reading("rpm", step=1, net=("<u2", 1))
    def rpm(cars: Record, i: int) -> float:
        """The engine's speed."""
        return cars.engine_spin[i] / RPM

    @reading(step=1, net=("i1", 1))
    def gear(cars: Record, i: int) -> int:
        """-1 for reverse, 0 for neutral. It changes at the start of a shift."""
        return cars.gear[i]

    @reading()
    def shifting(cars: Record, i: int) -> bool:
        """Whether a change of gear is under way."""
        return cars.shift_time_left[i] > 0.0

    @reading()
    def stalled(cars: Record, i: int) -> bool:
        """Whether the engine has stalled. The clutch pedal or neutral starts it again."""
        return cars.stalled[i] > 0.0

    @reading("m", step=0.01, net=("<u4", 0.01))
    def distance(cars: Record, i: int) -> float:
        """The odometer: how far the centre of mass has moved."""
        return cars.odometer[i]

    @reading(step=0.005, net=_SHARE)
    def slipstream(cars: Record, i: int) -> float:
        """The share of its drag, and of its downforce, that another car's wake takes away."""
        return cars.slipstream[i]

    @reading(step=1, net=("i1", 1))
    def drifting(cars: Record, i: int) -> int:
        """1 while it holds an arcade drift to the left, -1 to the right, and otherwise 0."""
        return cars.drift_side[i]

    @reading(step=0.01, net=("u1", 0.02))
    def drift_charge(cars: Record, i: int) -> float:
        """The stages of boost that this drift has charged. Only whole ones are given."""
        return cars.drift_charge[i]

    @reading("s", step=0.01, net=("u1", 0.02))
    def boost(cars: Record, i: int) -> float:
        """The time left of the boost that a drift gave."""
        return cars.boost[i]

    @reading("s", step=0.01)
    def effect_time(cars: Record, i: int) -> float:
        """The time until the last of its effects ends: 0 if it has none."""
        return cars.effect_time[i]

    @reading(step=0.01)
    def effect_power(cars: Record, i: int) -> float:
        """What its effects together multiply its power by."""
        return total_effect(cars, i, 0.0).power

    @reading(step=0.01)
    def effect_grip(cars: Record, i: int) -> float:
        """What its effects together multiply its tyres' friction by."""
        return total_effect(cars, i, 0.0).grip

    @reading(step=0.01)
    def effect_drag(cars: Record, i: int) -> float:
        """What its effects together multiply its air drag by."""
        return total_effect(cars, i, 0.0).drag

    @reading("m/s^2", step=0.01)
    def effect_push(cars: Record, i: int) -> float:
        """The sum of its effects' pushes, along its nose."""
        return total_effect(cars, i, 0.0).push

    @reading("rad/s", step=0.01)
    def effect_spin(cars: Record, i: int) -> float:
        """The sum of its effects' spins, positive to the left."""
        return total_effect(cars, i, 0.0).spin

    @reading("J")
    def engine_work(cars: Record, i: int) -> float:
        """The energy that the engine has put into the car since it was new."""
        return cars.engine_work[i]

    @reading("J")
    def energy(cars: Record, i: int, axles: Records, wheels: Records, gravity: float) -> float:
        """Of motion, with the wheels' and engine's spin; of height; and in the springs."""
        speed, spin = length(load(cars.velocity, i)), load(cars.angular_velocity, i)
        body = cars.mass[i] * (0.5 * speed**2 + gravity * cars.position[2, i])
        doubled = dot(load(cars.inertia, i), scale(spin, spin))
        doubled += cars.engine_inertia[i] * cars.engine_spin[i] ** 2
        first = int(cars.header[FIRST_AXLE])
        for n in range(first, first + int(cars.header[AXLE_COUNT])):
            axle, left, right = axles[n], wheels[2 * n], wheels[2 * n + 1]
            # A wheel that is off the ground hangs from the anti-roll bar.
            one = max(left.compression[i], axle.bar_lift[i] * max(right.compression[i], 0.0))
            other = max(right.compression[i], axle.bar_lift[i] * max(left.compression[i], 0.0))
            doubled += axle.stiffness[i] * (one**2 + other**2) + axle.bar[i] * (one - other) ** 2
            doubled += left.wheel_inertia[i] * left.spin[i] ** 2
            doubled += right.wheel_inertia[i] * right.spin[i] ** 2
        return body + 0.5 * doubled


class WheelReadings(Readable[Number]):
    """Forces are the road's on the tyre, averaged over the last step."""

    # A server sends this and the two forces as multiples of a wheel's load at rest.
    @reading("N", step=1, net=("u1", 1 / 40))
    def load(wheel: Record, i: int) -> float:
        """The force along the ground's normal: 0 in the air."""
        return wheel.load[i]

    @reading("N", step=1, net=("i1", 1 / 20))
    def forward_force(wheel: Record, i: int, hz: float) -> float:
        """Positive when driving forward."""
        return wheel.impulse_along[i] * hz

    @reading("N", step=1, net=("i1", 1 / 20))
    def lateral_force(wheel: Record, i: int, hz: float) -> float:
        """Positive to the wheel's left."""
        return wheel.impulse_across[i] * hz

    @reading("m", step=0.0005, net=_SHARE)  # sent as a share of the spring's length
    def compression(wheel: Record, i: int) -> float:
        """How far the spring is shortened from unloaded."""
        return max(wheel.compression[i], 0.0)

    @reading("rad/s", step=0.1, net=("<i2", 0.02))
    def spin(wheel: Record, i: int) -> float:
        """Positive when rolling forward."""
        return wheel.spin[i]

    @reading("rad", step=0.001, net=("i1", 0.01))
    def steer_angle(wheel: Record, i: int) -> float:
        """Its angle to the body, positive to the left."""
        return _atan2(wheel.steer_sin[i], wheel.steer_cos[i])

    @reading("rad", step=0.001, net=("i1", 0.0125))
    def slip_angle(wheel: Record, i: int) -> float:
        """Positive when the patch slides to its left; 0 at rest and in the air."""
        return (
            _slip_angle(wheel.speed_along[i], wheel.speed_across[i]) if wheel.load[i] > 0 else 0.0
        )

    @reading(step=0.002, net=("i1", 0.02))
    def slip_ratio(wheel: Record, i: int) -> float:
        """Positive when driving, and -1 for a locked wheel; 0 at rest and in the air."""
        sliding, speed = sliding_speed(wheel, i), abs(wheel.speed_along[i])
        moving = wheel.load[i] > 0.0 and abs(sliding) + speed > AT_REST
        return sliding / max(speed, AT_REST) if moving else 0.0

    @reading(step=0.005, net=("u1", 0.0125))
    def friction(cars: Record, wheel: Record, i: int, frictions: Floats) -> float:
        """The greater of `forward_friction` and `lateral_friction`."""
        along, across = _peak_frictions(cars, wheel, i, frictions)
        return max(along, across)

    @reading()
    def forward_friction(cars: Record, wheel: Record, i: int, frictions: Floats) -> float:
        """The peak forward force over the load, on this surface and at this load."""
        return _peak_frictions(cars, wheel, i, frictions)[0]

    @reading()
    def lateral_friction(cars: Record, wheel: Record, i: int, frictions: Floats) -> float:
        """The peak sideways force over the load, on this surface and at this load."""
        return _peak_frictions(cars, wheel, i, frictions)[1]

    @reading(step=0.01, net=("i1", 1 / 127))
    def grip_margin(cars: Record, wheel: Record, i: int, frictions: Floats, hz: float) -> float:
        """1 with no grip used, and 0 at the curve's peak. Past it, it falls towards -1."""
        support, slip = wheel.load[i] / hz, wheel.slip[i]
        if slip > 1.0 and support > 0.0:  # noqa: SIM102 (the root is seldom needed)
            if hypot(sliding_speed(wheel, i), wheel.speed_across[i]) > SLIDING:
                return 1.0 / slip - 1.0
        along, across = _peak_frictions(cars, wheel, i, frictions)
        used = hypot(
            wheel.impulse_along[i] / max(along * support, TINY),
            wheel.impulse_across[i] / max(across * support, TINY),
        )
        return max(1.0 - used, 0.0)

    @reading(step=1, net=("u1", 1))
    def surface(wheel: Record, i: int) -> SurfaceIndex:
        """The name of the surface that it is on, or was last on."""
        return wheel.surface[i]

    @reading()
    def on_ground(wheel: Record, i: int) -> bool:
        """Whether it carries any load."""
        return wheel.load[i] > 0.0

    @reading("N·m")
    def drive_torque(wheel: Record, i: int, hz: float) -> float:
        """From the driveline."""
        return wheel.drive[i] * hz

    @reading("N·m")
    def brake_torque(wheel: Record, i: int, hz: float) -> float:
        """From the brake and rolling resistance; negative when rolling forward."""
        return wheel.braking[i] * hz

    @reading("m")
    def contact_point(cars: Record, wheel: Record, i: int) -> Vec3:
        """In the world. In the air, it is the bottom of the hanging tyre."""
        return load(cars.position, i) + to_world(
            load_quaternion(cars.orientation, i), load(wheel.arm, i)
        )

    @reading("m")
    def hub(cars: Record, wheel: Record, i: int) -> Vec3:
        """The wheel's centre, in the world."""
        drop = wheel.reach[i] - wheel.radius[i] - max(wheel.compression[i], 0.0)
        arm = load(wheel.mount, i) - Vec3(0.0, 0.0, drop)
        return load(cars.position, i) + to_world(load_quaternion(cars.orientation, i), arm)


@formula
def _normalised(axis: Vec3, real: float) -> Quaternion:
    size = math.sqrt(dot(axis, axis) + real * real)
    return Quaternion(Vec3(axis.x / size, axis.y / size, axis.z / size), real / size)


@formula
def _orientation(cars: Record, i: int, lag: float) -> Quaternion:
    now, before = (
        load_quaternion(cars.orientation, i),
        load_quaternion(cars.previous_orientation, i),
    )
    if not lag:
        return now
    return _normalised(now.axis + (before.axis - now.axis) * lag, lerp(now.real, before.real, lag))


@stage
def _atan2(y: float, x: float) -> float:
    """`portable.atan2` for compiled code, to the last bit. The step's own is good only to 1e-9."""
    rise, run = abs(y), abs(x)
    slope = min(rise, run) / max(rise, run) if rise + run else 0.0
    quarters = round(4.0 * min(1.0, slope))
    t = (4.0 * slope - quarters) / (4.0 + slope * quarters)
    tt = -t * t
    tail = 1 / 11 + tt * (1 / 13 + tt * (1 / 15 + tt * (1 / 17)))
    tail = 1 / 3 + tt * (1 / 5 + tt * (1 / 7 + tt * (1 / 9 + tt * tail)))
    angle = _ATAN_OF_QUARTERS[quarters] + (t + t * tt * tail)
    angle = math.pi / 2 - angle if rise > run else angle
    return math.copysign(math.pi - angle if math.copysign(1.0, x) < 0.0 else angle, y)


@formula
def _slip_angle(forward: float, sideways: float) -> float:
    return _atan2(sideways, abs(forward)) if hypot(forward, sideways) > AT_REST else 0.0


@formula
def _peak_frictions(cars: Record, wheel: Record, i: int, frictions: Floats) -> tuple[float, float]:
    surface = frictions[int(wheel.surface[i])] * total_effect(cars, i, 0.0).grip
    loaded = grip_at_load(cars.load_sensitivity[i], wheel.load[i] * cars.per_rated_load[i])
    return wheel.friction_along[i] * surface * loaded, wheel.friction_across[i] * surface * loaded


OF_CARS, OF_WHEELS = readings_of(CarReadings), readings_of(WheelReadings)
# All of them by the name of their channel, such as "speed" or "wheels.load".
READINGS = OF_CARS | {f"wheels.{name}": one for name, one in OF_WHEELS.items()}
RECORDED = tuple(name for name, one in READINGS.items() if one.channel.scale)
# Where a car or a wheel is. They are unsigned, so that Numba adds no check for a negative index.
PLACE = np.dtype([(name, "u4") for name in ("block", "lane", "wheel", "removed")], align=True)
_FIRST_OF_WHEELS = len(OF_CARS)
_WIDTHS = np.array([one.width for one in READINGS.values()], np.int64)
_switch = make_switch(
    list(READINGS.values()), "cars, wheel, i, axles, wheels, tables, frictions, gravity, hz, lag"
)


@entry("the readings")
def read(
    blocks: Records,
    axles: Records,
    wheels: Records,
    tables: Floats,
    frictions: Floats,
    gravity: float,
    places: Records,
    car_count: int,
    codes: Ints,
    out: Floats,
    hz: float,
    lag: float,
) -> None:
    """Fill `out` with one reading after another, each for all the cars or all the wheels.

    `places` has a `PLACE` for each car, and then for each wheel.
    """
    at = 0
    for c in range(len(codes)):
        code = codes[c]
        width, of_wheels = _WIDTHS[code], code >= _FIRST_OF_WHEELS
        for n in range(car_count if of_wheels else 0, len(places) if of_wheels else car_count):
            place = places[np.uint64(n)]
            if place.removed:
                for part in range(width):
                    out[at + part] = math.nan
            else:
                _switch(
                    code, out, np.uint32(at), blocks[place.block], wheels[place.wheel], place.lane,
                    axles, wheels, tables, frictions, gravity, hz, lag,
                )  # fmt: skip
            at += width
