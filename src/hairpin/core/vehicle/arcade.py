"""The arcade layer: a held drift that charges a boost, steering in the air, and landing upright.

None of this is physics. In a drift the springs and tyres still work, so the body leans and the
tyres smoke, but the velocity along the ground and the yaw rate are then replaced:

    the path turns at ω = a / v, where the steering chooses the sideways acceleration a;
    the body turns at ω, plus what brings its slip angle to the drift's.

So the arc follows from the settings alone, at any rate. Contact comes afterwards, and acts as ever.
"""

import math
from typing import NamedTuple, Self

from pydantic import model_validator

from hairpin.core.math.scalar import TINY, atan2, lerp, saturate, sin_cos, within
from hairpin.core.math.vector import Vec3, cross, dot, length, unit
from hairpin.core.simd import lanes, load, optional_state, scratch, setting, store
from hairpin.core.vehicle.chassis.body import into_body
from hairpin.core.vehicle.effects import (
    below_limiter,
    engine_pull,
    push_car,
    scale_grip,
    total_effect,
)
from hairpin.core.vehicle.part import Fields, Packed
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records
from hairpin.util.settings.fields import Settings, option, quantity
from hairpin.util.units import STANDARD_GRAVITY

STARTING_STEER = 0.25  # the least that starts a drift, or that counts as a choice of side
SWING_TIME = 0.35  # s for the tail to swing out; it takes a third longer to come back
_SLIP_TIME = 0.05  # s: the time constant with which the slip angle follows that
_LEAST_SPEED_SHARE = 0.75  # of the speed that starts a drift: any slower, and it ends
_WIDEST_SLIP = 0.6  # rad beyond the drift's own angle: a car that is knocked further has lost it
ANGLE_RANGE = 0.25  # of the slip angle, that full steer adds or takes away
_DRIFT_GRIP = 0.5  # of the tyres' own, so that a tall car leans and does not tip over
COASTING, BRAKING = 1.0, 9.0  # m/s², in a drift
_PULLING_AWAY = 4.0  # m/s² at most, once it has been let go
_HOP_TIME = 0.1  # s in the air, before the air's controls begin: a bump is not a jump
_AIR_RESPONSE = 12.0  # 1/s: how fast the body's spin follows them


class Arcade(Settings):
    """What a kart game adds to the physics. By default it is all off."""

    drift: bool = option(False, "Whether the handbrake, with steering, holds a drift")
    drift_from_speed: float = quantity(8.0, 1, 100, "m/s", "Slower, the handbrake only brakes")
    drift_angle_deg: float = quantity(25.0, 0, 50, "°", "How far the nose points into the turn")
    drift_tight: float = quantity(19.0, 0.1, 100, "m/s²", "Sideways, when steering into the drift")
    drift_wide: float = quantity(3.0, 0, 100, "m/s²", "Sideways, when steering out of it")
    drift_radius: float = quantity(9.0, 1, 1000, "m", "The tightest arc, however slow the car")
    drift_acceleration: float = quantity(1.0, 0, 50, "m/s²", "The most that the throttle adds")
    boost_stages: int = quantity(3, 0, 5, "", "That a drift can charge; 0 for no boost")
    stage_turn_deg: float = quantity(40.0, 1, 720, "°", "The path must turn this far for each")
    stage_time: float = quantity(0.6, 0.05, 60, "s", "The least time for each")
    boost_time: float = quantity(0.5, 0, 60, "s", "Of boost for each stage, given on release")
    boost_push: float = quantity(8.0, 0, 100, "m/s²", "During a boost, unless the car brakes")
    air_steer_deg_per_s: float = quantity(0.0, 0, 360, "°/s", "Full steer turns a jump this fast")
    upright_rate: float = quantity(0.0, 0, 10, "1/s", "How fast it levels in the air; 0 is never")

    @model_validator(mode="after")
    def _is_tighter_when_steered_in(self) -> Self:
        if self.drift_wide >= self.drift_tight:
            raise ValueError(
                f"drift_wide ({self.drift_wide:g} m/s²) must be less than "
                f"drift_tight ({self.drift_tight:g} m/s²)"
            )
        return self


FIELDS = Fields(
    car=[
        setting("is_arcade can_drift drift_from_speed drift_angle drift_tight drift_wide"),
        setting("drift_radius drift_acceleration air_steer upright_rate"),
        setting("boost_stages stage_turn stage_time boost_time boost_push"),
        optional_state("drift_side"),  # 1 while a drift to the left is held, -1 to the right, or 0
        optional_state("drift_swing"),  # follows that as the tail swings, from -1 to 1
        optional_state("drift_charge boost air_time"),  # in stages; s left; s so far
        scratch("unsolved_velocity", 3),  # after any push, and before the air, gravity and tyres
    ]
)


def pack(arcade: Arcade) -> Packed:
    return {
        "is_arcade": arcade.drift or arcade.air_steer_deg_per_s > 0 or arcade.upright_rate > 0,
        "can_drift": arcade.drift,
        "drift_from_speed": arcade.drift_from_speed,
        "drift_angle": math.radians(arcade.drift_angle_deg),
        "drift_tight": arcade.drift_tight,
        "drift_wide": arcade.drift_wide,
        "drift_radius": arcade.drift_radius,
        "drift_acceleration": arcade.drift_acceleration,
        "air_steer": math.radians(arcade.air_steer_deg_per_s),
        "upright_rate": arcade.upright_rate,
        "boost_stages": arcade.boost_stages,
        "stage_turn": math.radians(arcade.stage_turn_deg),
        "stage_time": arcade.stage_time,
        "boost_time": arcade.boost_time,
        "boost_push": arcade.boost_push,
    }


class _Ground(NamedTuple):
    """What a car stands on, averaged over its wheels by their loads, in the body's frame."""

    load: float  # N in all; if this is 0, so are the rest
    normal: Vec3
    velocity: Vec3
    friction: float
    rolling: float


@formula
def _ground_under(wheels: Records, i: int) -> _Ground:
    normal = velocity = Vec3(0.0, 0.0, 0.0)
    total = friction = rolling = 0.0
    for w in range(len(wheels)):
        wheel = wheels[w]
        weight = wheel.load[i]
        normal = normal + load(wheel.normal, i) * weight
        velocity = velocity + load(wheel.ground_velocity, i) * weight
        friction += wheel.surface_friction[i] * weight
        rolling += wheel.surface_rolling[i] * weight
        total += weight
    share = 1.0 / max(total, TINY)
    return _Ground(total, unit(normal), velocity * share, friction * share, rolling * share)


@formula
def _is_in_use(cars: Record, i: int) -> bool:
    """A car that has its arcade layer turned off still ends the drift or boost that it was in."""
    under_way = (cars.drift_swing[i] != 0.0) | (cars.boost[i] != 0.0)
    return bool((cars.live[i] != 0.0) & ((cars.is_arcade[i] != 0.0) | under_way))


@stage
def has_arcade(cars: Record) -> bool:
    """Whether any car of the block uses this part."""
    found = False
    for i in lanes(cars):
        found |= _is_in_use(cars, i)
    return found


@formula
def _steer_share(cars: Record, i: int, steer: float) -> float:
    """`steer`; or, for a car that is steered by angle, that as a share of the lock."""
    by_angle = cars.steer_input[i] / max(cars.steer_limit[i], TINY)
    return within(by_angle if cars.steer_is_angle[i] else steer, 1.0)


@formula
def drift_range(cars: Record, i: int, speed: float, friction: float) -> tuple[float, float]:
    """The least and the most sideways acceleration of a drift, in m/s²."""
    tightest = min(cars.drift_tight[i] * friction, speed * speed / cars.drift_radius[i])
    return tightest * cars.drift_wide[i] / cars.drift_tight[i], tightest


@formula
def _swung_out(swing: float) -> float:
    """From 0 to 1, easing in and out."""
    return swing * swing * (3.0 - 2.0 * abs(swing))


@formula
def steering_response(
    cars: Record, wheels: Records, i: int, speed: float, friction: float
) -> tuple[float, float]:
    """A drift's acceleration to the left with no steering, and what full steer adds, in m/s².

    As the tail swings out, the steering goes over from the tyres' range to the drift's.
    """
    widest, tightest = drift_range(cars, i, speed, friction)
    gripping = min(wheels[0].friction_across[i] * friction * STANDARD_GRAVITY, tightest)
    amount = _swung_out(cars.drift_swing[i])
    unsteered = math.copysign(amount * 0.5 * (widest + tightest), cars.drift_swing[i])
    return unsteered, lerp(gripping, 0.5 * (tightest - widest), amount)


@formula
def _start_or_end_drift(cars: Record, i: int, ground: _Ground) -> None:
    """A drift that is let go gives its boost. One that is lost, in a crash or a spin, does not."""
    velocity = load(cars.local_velocity, i) - ground.velocity
    speed, steer = length(velocity), _steer_share(cars, i, cars.steer_input[i])
    astray = abs(atan2(velocity.y, velocity.x)) > cars.drift_angle[i] + _WIDEST_SLIP
    too_slow = speed < _LEAST_SPEED_SHARE * cars.drift_from_speed[i]
    if astray or too_slow or total_effect(cars, i, 0.0).spin != 0.0:
        cars.drift_side[i] = cars.drift_swing[i] = cars.drift_charge[i] = 0.0
    elif not (cars.handbrake_input[i] > 0.5 and cars.can_drift[i]):
        earned = math.floor(cars.drift_charge[i]) * cars.boost_time[i]
        cars.boost[i] = max(cars.boost[i], earned)
        cars.drift_side[i] = cars.drift_charge[i] = 0.0
    elif speed >= cars.drift_from_speed[i] and abs(steer) >= STARTING_STEER:
        cars.drift_side[i] = cars.drift_side[i] or math.copysign(1.0, steer)


@formula
def _swung(swing: float, side: float, dt: float) -> float:
    """The tail slows as it comes back into line, or it would slide on the other way."""
    step = (1.0 if side else 0.3 + 1.2 * abs(swing)) * dt / SWING_TIME
    return side if abs(side - swing) <= step else swing + within(side - swing, step)


@stage
def prepare_arcade(cars: Record, wheels: Records, dt: float) -> None:
    """Start and end drifts, and give boosts. Call it once the brakes and tyres are prepared."""
    for i in lanes(cars):
        if not _is_in_use(cars, i):
            continue
        if cars.drift_swing[i] or cars.handbrake_input[i] > 0.5:
            _start_or_end_drift(cars, i, _ground_under(wheels, i))
        if cars.boost[i]:
            push_car(cars, i, cars.boost_push[i] * saturate(cars.boost[i] / dt), dt)
            cars.boost[i] = max(cars.boost[i] - dt, 0.0)
        cars.drift_swing[i] = _swung(cars.drift_swing[i], cars.drift_side[i], dt)
        if not (cars.drift_side[i] or cars.drift_swing[i]):
            continue

        # The wheels are kept rolling, so that they grip as soon as the drift ends.
        store(cars.unsolved_velocity, i, load(cars.local_velocity, i))
        scale_grip(wheels, i, lerp(1.0, _DRIFT_GRIP, abs(cars.drift_swing[i])))
        cars.traction_spin[i] = cars.traction_wheel_spin[i] * abs(cars.ratio[i])
        for w in range(len(wheels)):
            wheel = wheels[w]
            handbrake = cars.handbrake_input[i] * wheel.handbrake_torque[i] * dt
            wheel.brake_impulse[i] = max(wheel.brake_impulse[i] - handbrake, 0.0)


@formula
def _drift_speeding_up(
    cars: Record, wheels: Records, i: int, ground: _Ground, speed: float, grip: float
) -> float:
    """In m/s². The slide costs nothing, but the engine must still beat the air and the surface."""
    drag = cars.drag[i] * (1.0 - cars.slipstream[i]) * cars.inverse_mass[i] * speed * speed
    pull = engine_pull(cars, wheels, i) * below_limiter(cars, i, 1.0)
    surplus = pull - drag - ground.rolling * STANDARD_GRAVITY
    most = cars.drift_acceleration[i] if cars.drift_side[i] else _PULLING_AWAY * grip
    wanted = lerp(-COASTING, most, cars.throttle[i])
    return float(min(wanted, surplus) - BRAKING * grip * cars.brake[i])


@formula
def _turned_about(axis: Vec3, vector: Vec3, angle: float) -> Vec3:
    sin, cos = sin_cos(angle)
    along = axis * dot(axis, vector)
    return along + (vector - along) * cos + cross(axis, vector) * sin


@formula
def _drift(cars: Record, wheels: Records, i: int, ground: _Ground, dt: float) -> None:
    normal, swing, steer = ground.normal, cars.drift_swing[i], _steer_share(cars, i, cars.steer[i])
    start = load(cars.unsolved_velocity, i) - ground.velocity
    start = start - normal * dot(start, normal)
    speed, grip = max(length(start), TINY), ground.friction * total_effect(cars, i, dt).grip
    unsteered, per_steer = steering_response(cars, wheels, i, speed, grip)
    turn_rate = (unsteered + per_steer * steer) / speed

    change = _drift_speeding_up(cars, wheels, i, ground, speed, grip) * dt
    end = _turned_about(normal, start, turn_rate * dt) * max(1.0 + change / speed, 0.0)
    rising = dot(load(cars.local_velocity, i) - ground.velocity, normal)
    store(cars.local_velocity, i, ground.velocity + end + normal * rising)

    middle, spin = start + end, load(cars.angular_velocity, i)
    wanted = (
        _swung_out(swing) * cars.drift_angle[i] * (math.copysign(1.0, swing) + ANGLE_RANGE * steer)
    )
    yaw_rate = turn_rate + (wanted + atan2(middle.y, middle.x)) / (_SLIP_TIME + 0.5 * dt)
    store(cars.angular_velocity, i, spin + normal * (yaw_rate - dot(spin, normal)))

    # Only turning charges the boost, so a weave down a straight earns nothing.
    rate = min(cars.drift_side[i] * turn_rate / cars.stage_turn[i], 1.0 / cars.stage_time[i])
    cars.drift_charge[i] = min(cars.drift_charge[i] + max(rate, 0.0) * dt, cars.boost_stages[i])


@formula
def _fly(cars: Record, i: int, dt: float) -> None:
    """Steering turns the path with the nose, so the car lands facing the way that it is going."""
    up, spin = into_body(cars, i, Vec3(0.0, 0.0, 1.0)), load(cars.angular_velocity, i)
    yaw_rate = dot(spin, up)
    tumble = spin - up * yaw_rate
    begun = saturate((cars.air_time[i] - _HOP_TIME) / dt)
    if cars.air_steer[i]:
        turn_rate = _steer_share(cars, i, cars.steer[i]) * cars.air_steer[i]
        yaw_rate = lerp(yaw_rate, turn_rate, begun * _share_closed(_AIR_RESPONSE, dt))
        turned = _turned_about(up, load(cars.local_velocity, i), begun * turn_rate * dt)
        store(cars.local_velocity, i, turned)
    if cars.upright_rate[i]:
        # A spin that follows the tilt four times as fast as that falls is critically damped.
        axis, rate = Vec3(-up.y, up.x, 0.0), cars.upright_rate[i]
        tilt = atan2(length(axis), up.z)
        axis = unit(axis) if length(axis) > 1e-6 else Vec3(1.0, 0.0, 0.0)
        tumble = tumble + (axis * (rate * tilt) - tumble) * (begun * _share_closed(4.0 * rate, dt))
    store(cars.angular_velocity, i, tumble + up * yaw_rate)


@formula
def _share_closed(rate: float, dt: float) -> float:
    """1 - exp(-rate·dt), by the trapezium rule."""
    return rate * dt / (1.0 + 0.5 * rate * dt)


@stage
def steer_arcade(cars: Record, wheels: Records, gravity: float, dt: float) -> None:
    """Take a car round its drift, or turn it in the air. Call it after the solver."""
    for i in lanes(cars):
        if not _is_in_use(cars, i):
            continue
        carried = cars.has_resting_contact[i]
        for w in range(len(wheels)):
            carried += wheels[w].load[i]
        cars.air_time[i] = 0.0 if carried > 0.0 else min(cars.air_time[i] + dt, 2.0 * _HOP_TIME)
        if cars.air_time[i] and gravity > 0.0:  # with none, no way is up
            _fly(cars, i, dt)
        elif cars.drift_swing[i] and carried > cars.has_resting_contact[i]:
            _drift(cars, wheels, i, _ground_under(wheels, i), dt)
