"""The low-level controller: from a curvature and an acceleration, to steering, pedals and gear."""

import math
from typing import NamedTuple

from hairpin.core.math.curves import look_up
from hairpin.core.math.scalar import TINY, atan2, clamp, lerp, saturate, within
from hairpin.core.vehicle.powertrain.engine import engine_braking
from hairpin.jit.decorators import formula
from hairpin.util.arrays import Floats, Record, Records

_WALKING = 3.0  # m/s: slower than this, a slip angle means little
_LIFTED = 0.15  # of its rated load: below this, a wheel's slip is ignored
_TRIM_RATE, _DECAY = 2.2, 0.75  # 1/s: the gain and the leak of the steering's integrator
_TYRE_SHARE = 0.95  # of their peak force, that the tyres give when cornering takes all its effort
_MOST_SHARE = 1.04  # the same, for the most that it asks of the front tyres
_LIFT_AT, _RELEASE_AT = 0.92, 0.73  # of the rear tyres' peak slip angle: for throttle, and brake
_EASING, _RECOVERY = 8.0, 1.5  # 1/s: how fast a foot lifts from a slipping wheel, and goes back


class TyreFeedback(NamedTuple):
    """The tyres' state, as the driver uses it."""

    friction: float  # of the surface
    slip_scale: float  # a loose surface needs more slip
    spinning: float  # the worst axle's slip ratio, over the peak's
    locking: float  # the worst wheel's, under braking
    on_ground: bool


@formula
def read_tyres(
    cars: Record, i: int, wheels: Records, surfaces: Records, grip: float
) -> TyreFeedback:
    """`grip` is what the car's effects multiply its friction by."""
    friction = slip_scale = spinning = locking = load = other_side = 0.0
    for w in range(len(wheels)):
        wheel = wheels[w]
        surface = surfaces[int(wheel.surface[i])]
        friction += surface.friction / len(wheels)
        slip_scale += surface.peak_slip_scale / len(wheels)
        load += wheel.load[i]
        speed = abs(wheel.speed_along[i])
        peak = max(speed, _WALKING) * cars.rated_slip_along[i] * surface.peak_slip_scale
        slip = (abs(wheel.spin[i]) * wheel.radius[i] - speed) / peak
        slip *= wheel.load[i] * cars.per_rated_load[i] > _LIFTED
        locking = max(locking, -slip)
        if w % 2:  # in a corner, one wheel of a locked axle must spin while the other drags
            spinning = max(spinning, 0.5 * (slip + other_side))
        other_side = slip
    return TyreFeedback(friction * grip, slip_scale, spinning, locking, load > 0.0)


@formula
def rear_slip_angle(setup: Record, body: Record) -> float:
    sideways = body.sideways_speed + body.yaw_rate * setup.rear_x
    return atan2(sideways, max(body.forward_speed, _WALKING))


@formula
def steer_for(
    setup: Record,
    body: Record,
    state: Record,
    tyres: TyreFeedback,
    curvature: float,
    effort: float,
    dt: float,
) -> float:
    """The road wheels' angle for a path, where `effort` is the share of the grip that it takes.

    angle = the angle at a crawl + the front tyres' slip angle - the rear tyres'

    The rear's is measured, not predicted, so when the tail slides this steers into the slide.
    """
    speed = max(body.forward_speed, 0.0)
    shortfall = speed * curvature - body.yaw_rate
    if tyres.on_ground and abs(effort + state.trim) * _TYRE_SHARE < _MOST_SHARE:
        missing = shortfall * speed / max(setup.cornering * setup.gravity, TINY)
        state.trim += _TRIM_RATE * within(missing, 0.3) * dt
    state.trim -= _DECAY * state.trim * dt
    # Half of the damping is asked for as force, so that it still acts where the tyres are near
    # their peak. There, a little more angle gives hardly any more force.
    damping = 0.5 * setup.yaw_gain * shortfall * saturate(speed / 10.0)
    u = within((effort + state.trim) * _TYRE_SHARE + damping / setup.slip_first, _MOST_SHARE)
    front_slip = setup.slip_first * u + setup.slip_last * u * u * u * u * u + damping
    # While the tail grips, allowing for a little less than its slip keeps the car from weaving.
    rear_slip = rear_slip_angle(setup, body)
    rear_slip -= 0.15 * within(rear_slip, 1.2 * setup.slip_first * tyres.slip_scale)
    at_a_crawl = atan2(curvature / setup.curvature_per_radian, 1.0)
    return float(at_a_crawl + front_slip * tyres.slip_scale + rear_slip)


@formula
def set_steering(
    cars: Record, i: int, tables: Floats, setup: Record, body: Record, angle: float
) -> None:
    """Set the `steer` input that gives an angle, allowing for the speed curve and counter-steer."""
    slide, calm = rear_slip_angle(setup, body), 0.5 * cars.rated_slip_across[i]
    assisted = cars.counter_steer_gain[i] * (slide - within(slide, calm))
    assisted *= saturate(body.forward_speed / _WALKING - 1.0)
    reach = look_up(tables, cars.steer_curve[i], abs(body.forward_speed))
    cars.steer_input[i] = within((angle - assisted) / max(reach, TINY), 1.0)
    cars.steer_is_angle[i] = 0.0


@formula
def set_pedals(
    cars: Record,
    i: int,
    setup: Record,
    gears: Records,
    body: Record,
    state: Record,
    tyres: TyreFeedback,
    demand: float,
    effort: float,
    dt: float,
) -> None:
    """Set the pedals to accelerate at `demand` m/s², within the grip that cornering leaves."""
    speed = abs(body.forward_speed)
    load = setup.gravity + setup.downforce * speed * speed
    spare = math.sqrt(max(1.0 - (_TYRE_SHARE * effort) ** 2, 0.2))

    # Each foot lifts while its wheels slip too much, or while the tail slides at speed.
    peak_slide = cars.rated_slip_across[i] * tyres.slip_scale
    sliding = abs(rear_slip_angle(setup, body)) / peak_slide * saturate(speed / 10.0)
    spinning = 0.0 if cars.has_traction[i] else tyres.spinning
    locking = 0.0 if cars.has_abs[i] else tyres.locking
    excess = max(spinning - 1.0, 2.0 * (sliding - _LIFT_AT))
    state.throttle_eased = _ease(state.throttle_eased, excess, dt)
    excess = max(locking - 0.9, sliding - _RELEASE_AT)
    state.brake_eased = min(_ease(state.brake_eased, excess, dt), 0.7)

    pull = max(gears[max(int(cars.gear[i]), 1) - 1].pull, TINY)
    traction = setup.traction * setup.driven_weight * tyres.friction * load * spare
    traction *= 1.25 + 1.3 * spare * cars.has_traction[i]
    boldest = lerp(1.0, setup.throttle_used, saturate(speed / 10.0 - 1.0))  # all of it when slow
    # Some throttle only offsets the engine's own braking, which on ice is enough to slide the car.
    losses = engine_braking(cars, i, cars.engine_spin[i]) / max(cars.peak_torque[i], TINY)
    drive = min(max(demand, -0.7 * traction) if speed > _WALKING else demand, traction)
    throttle = clamp((drive / pull + losses) / (1.0 + losses), 0.0, boldest)
    demand += min(losses * pull, 0.7 * traction) if speed > _WALKING else 0.0
    cars.throttle_input[i] = throttle * (1.0 - state.throttle_eased) if tyres.on_ground else 0.0
    braking = setup.braking * tyres.friction * load * max(spare, 0.45)
    cars.brake_input[i] = saturate(min(-demand, braking) * (1.0 - state.brake_eased) / setup.brakes)
    cars.handbrake_input[i] = 0.0


@formula
def _ease(eased: float, too_much: float, dt: float) -> float:
    return saturate(eased + (_EASING * min(too_much, 1.0) if too_much > 0.0 else -_RECOVERY) * dt)


@formula
def set_gear(
    cars: Record,
    i: int,
    setup: Record,
    gears: Records,
    body: Record,
    automatic: float,
    backwards: bool,
) -> None:
    """Choose a gear, and feed in the clutch as the revs rise, where the car does neither itself."""
    gear = int(clamp(cars.gear[i], 1.0, cars.top_gear[i]))
    if body.forward_speed > gears[gear - 1].change_up and gear < cars.top_gear[i]:
        gear += 1
    elif gear > 1 and body.forward_speed < 0.8 * gears[gear - 2].change_up:
        gear -= 1
    cars.gear_input[i] = -1.0 if backwards else (gear if setup.shifts_gears else automatic)
    revs = cars.engine_spin[i] / max(cars.idle[i], TINY)
    cars.clutch_input[i] = 1.0 - saturate(revs - 1.2) if setup.works_clutch else 0.0
