"""The manoeuvres of a road test, each in a fresh car, and the faults of set-up that they show."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hairpin.content.cars.spec import CarSpec
from hairpin.core.vehicle.chassis.axle import share_between
from hairpin.core.vehicle.part import RPM
from hairpin.core.vehicle.wheels.tyre import grip_at_load
from hairpin.lab.road_test.runner import CONTROL_PERIOD, DrivenCar, Routine, Trace
from hairpin.util.arrays import Floats
from hairpin.util.units import KMH, MILE, STANDARD_GRAVITY

QUARTER_MILE = MILE / 4
BRAKING_SPEED = 100 * KMH
SKIDPAD_RADIUS = 30.48  # m: the 200 ft circle of magazine tests
STOPPED = 0.01  # m/s

_LONGEST_RUN = 600.0  # s
_LONGEST_STOP = 60.0  # s
_PLATEAU = 10.0  # s with no gain in speed, after which a run ends
_CRUISING_PERIOD = 0.1  # s between samples on the way to top speed
_SKIDPAD_RAMP = 0.2  # m/s² more in each second: slow enough to count as steady (ISO 4138)
_SKIDPAD_START = 0.5  # m/s²
_SKIDPAD_MARGIN = 2.0  # m to each side of the circle
_STEP_RAMP = 0.1  # s for the driver to turn the wheel
_SETTLING = 3.0  # s

_BOTTOMED = 0.95  # of a strut's travel
_LEAST_DAMPING = 0.1  # of critical; road cars have 0.2 to 0.4
_LEAN = 0.9  # a sprung body leans out, and so tips a tenth sooner than a rigid one
_OVERSTEER = -0.25  # °/g

CANNOT_TURN = (
    "It can't hold the skidpad's circle even slowly. "
    "Check the steering, its axles' steer, and tyres.lateral_grip."
)


class Run(NamedTuple):
    trace: Trace
    out_of_control: bool  # it ended in a spin, or on its side
    travel_used: float  # at the end, by the most compressed strut, as a share


def travel_used(driven: DrivenCar) -> float:
    struts = [axle.suspension for axle in driven.spec.axles]
    return max(wheel.compression / struts[wheel.index // 2].travel for wheel in driven.car.wheels)


def _finish(driven: DrivenCar) -> Run:
    return Run(driven.trace(), driven.out_of_control, travel_used(driven))


class _TopSpeed:
    """Notices when a car has stopped getting faster."""

    def __init__(self) -> None:
        self._speed, self._time = STOPPED, 0.0

    def is_reached(self, driven: DrivenCar) -> bool:
        if driven.speed > 1.0002 * self._speed:
            self._speed, self._time = driven.speed, driven.time
        return driven.time - self._time > _PLATEAU


def accelerate(spec: CarSpec, hz: float) -> Routine[Run]:
    """Full throttle from rest, past the quarter mile, until the speed stops rising."""
    driven, record = (yield from DrivenCar.start(spec, hz)), _TopSpeed()
    while driven.time < _LONGEST_RUN and not driven.out_of_control:
        past_the_line = driven.distance > QUARTER_MILE
        if record.is_reached(driven) and (past_the_line or driven.speed < STOPPED):
            break
        seconds = _CRUISING_PERIOD if past_the_line else CONTROL_PERIOD
        yield from driven.drive(throttle=1.0, steer_angle=driven.steer_straight(), seconds=seconds)
    return _finish(driven)


def brake(spec: CarSpec, hz: float) -> Routine[Run]:
    """The whole pedal at once, from 100 km/h."""
    driven = yield from DrivenCar.start(spec, hz, BRAKING_SPEED)
    while driven.speed > STOPPED and driven.time < _LONGEST_STOP and not driven.out_of_control:
        yield from driven.drive(brake=1.0, steer_angle=driven.steer_straight())
    return _finish(driven)


def circle(spec: CarSpec, hz: float, top_speed: float) -> Routine[tuple[Run, bool]]:
    """Go round the skidpad to the left, ever faster, until the car leaves it or can go no faster.

    Also tells whether the wheels on the inside all left the ground.
    """
    # On slippery tyres, start lower and build up more slowly.
    scale = min(2 * spec.tyres.lateral_friction, 1.0)
    wanted = min(math.sqrt(scale * _SKIDPAD_START * SKIDPAD_RADIUS), top_speed / 2)
    driven = yield from DrivenCar.start(spec, hz, wanted)
    record, tipped = _TopSpeed(), False
    inner_wheels = driven.car.wheels[::2]
    driven.car.control(gear=_skidpad_gear(spec, top_speed))  # a shift would unsettle it
    while driven.time < _SETTLING:
        steer_angle = driven.steer_for(driven.speed / SKIDPAD_RADIUS)
        yield from driven.drive(throttle=driven.throttle_for(wanted), steer_angle=steer_angle)
    east, north, _ = driven.car.velocity / max(driven.speed, STOPPED)
    centre = driven.car.position[:2] + SKIDPAD_RADIUS * np.array([-north, east])

    driven.start_log()
    while driven.time < _LONGEST_RUN and not (
        record.is_reached(driven) or driven.out_of_control or tipped
    ):
        (x, y), (east, north, _) = driven.car.position[:2] - centre, driven.car.velocity
        radius = max(math.sqrt(x * x + y * y), STOPPED)
        wide, widening = radius - SKIDPAD_RADIUS, (east * x + north * y) / radius
        if abs(wide) > _SKIDPAD_MARGIN:
            break
        # Pull back to the circle like a critically damped spring, more gently at a crawl.
        spring = min(driven.speed / 12.0, 1.0)  # rad/s
        pull = spring * (spring * wide + 2.0 * widening)
        yaw_rate = driven.speed / radius + pull / max(driven.speed, STOPPED)
        before = driven.time
        yield from driven.drive(
            throttle=driven.throttle_for(wanted), steer_angle=driven.steer_for(yaw_rate)
        )
        if driven.speed > 0.95 * wanted:
            more = scale * _SKIDPAD_RAMP * (driven.time - before)
            wanted = math.sqrt(wanted * wanted + more * SKIDPAD_RADIUS)
        tipped = not any(wheel.on_ground for wheel in inner_wheels)
    return _finish(driven), tipped


def _skidpad_gear(spec: CarSpec, top_speed: float) -> int:
    """The lowest gear that lasts to the speed v at which v² / R = μ·(g + downforce / mass)."""
    friction = spec.tyres.lateral_friction * max(axle.grip for axle in spec.axles)
    downforce = 0.5 * spec.aero.air_density * math.fsum(axle.downforce_area for axle in spec.axles)
    unaided = max(1 / SKIDPAD_RADIUS - friction * downforce / spec.body.mass, 1e-9)
    limit = min(math.sqrt(friction * STANDARD_GRAVITY / unaided), top_speed)
    most = spec.engine.redline_rpm * RPM * spec.driven_radius / max(1.1 * limit, STOPPED)
    gears = range(1, len(spec.gearbox.ratios) + 1)
    return next((gear for gear in gears if spec.gearbox.total_ratio(gear) <= most), gears[-1])


def step_steer(spec: CarSpec, hz: float, speed: float, angle: float) -> Routine[Run]:
    """At a steady speed, turn the wheels to an angle and hold it. The turn starts at time 0."""
    driven = yield from DrivenCar.start(spec, hz, speed)
    driven.car.control(gear=driven.car.gear)  # a shift would unsettle it
    while driven.time < _SETTLING:
        yield from driven.drive(throttle=driven.throttle_for(speed))
    driven.start_log()
    while driven.time < _SETTLING and not driven.out_of_control:
        share = min((driven.time + driven.dt) / _STEP_RAMP, 1.0)
        seconds = 0.0 if share < 1 else 0.01  # the wheel turns a little in every step
        yield from driven.drive(
            throttle=driven.throttle_for(speed), steer_angle=share * angle, seconds=seconds
        )
    return _finish(driven)


# Set-ups that will disappoint. Each warning says what is wrong, and which settings cure it.


def standing_faults(spec: CarSpec, hz: float) -> Routine[list[str]]:
    """The warnings that show while the car is parked."""
    driven, found = (yield from DrivenCar.start(spec, hz)), []
    yield from driven.drive(brake=1.0, seconds=2.0)
    if travel_used(driven) >= _BOTTOMED:
        found.append(
            "It rests on its end stops, so its springs can't soak up a bump. "
            "Raise suspension.stiffness or suspension.travel."
        )
    elif spec.ride_height <= 0:
        found.append(
            "Its floor is on the ground. "
            "Raise suspension.length, or lower suspension.mount_above_floor."
        )

    struts, mass = [axle.suspension for axle in spec.axles], spec.body.mass
    critical = 2 * math.sqrt(mass * math.fsum(2 * strut.stiffness for strut in struts))
    damping = math.fsum(strut.bump_damping + strut.rebound_damping for strut in struts) / critical
    if damping < _LEAST_DAMPING:
        found.append(
            f"It will keep bouncing: its damping is {damping:.0%} of critical, and 30% is usual. "
            "Raise suspension.bump_damping and suspension.rebound_damping."
        )

    shares = share_between(spec.axles, spec.brakes.front_bias)
    force = spec.brakes.max_torque * (shares / spec.wheel_radii).sum()
    braking, grip = force / (mass * STANDARD_GRAVITY), spec.tyres.forward_friction
    if braking < 0.7 * grip:
        found.append(
            f"Its brakes are weak: they give {braking:.2f} g, and its tyres could take "
            f"{grip:.2f} g. Raise brakes.max_torque."
        )
    return found


def sprint_faults(spec: CarSpec, sprint: Run) -> list[str]:
    """The warnings from the run to top speed."""
    trace, top_gear = sprint.trace, len(spec.gearbox.ratios)
    if sprint.out_of_control:
        return [
            f"It spins or turns over at {trace.speed.max() / KMH:.0f} km/h in a straight line. "
            "Give it more rear grip, or move its weight forward and down."
        ]
    if trace.speed.max() <= STOPPED:
        return [
            "It does not move. "
            "Check engine.torque_curve, clutch.max_torque, the gearbox and tyres.forward_grip."
        ]
    found = []
    if _seconds_of_slip(spec, trace) > 1.0:
        found.append(
            "Its wheels or its clutch still slip at 80 km/h, so its power goes to waste. Turn on "
            "assists.traction, raise tyres.forward_grip or clutch.max_torque, or lower the torque."
        )
    if (reached := int(trace.gear.max())) < top_gear:
        found.append(
            f"It can't reach top gear: it runs out of pull in gear {reached} of {top_gear}. "
            "Raise gearbox.final_drive, or lower aero.drag_area."
        )
    elif _pull_to_spare(spec, trace.speed[-1], trace.rpm[-1]) > 0.5:
        found.append(
            "It hits the rev limiter in top gear with plenty of pull to spare. "
            "For more speed, lower gearbox.final_drive."
        )
    if sprint.travel_used >= _BOTTOMED and any(axle.downforce_area > 0 for axle in spec.axles):
        found.append(
            "Its downforce presses it onto its end stops at top speed. "
            "Raise suspension.stiffness or suspension.travel."
        )
    return found


def braking_faults(spec: CarSpec, stop: Run) -> list[str]:
    if stop.out_of_control:
        return [
            "It spins or turns over under full braking. "
            "Raise brakes.front_bias, turn on assists.abs, or lower its weight."
        ]
    # Braking at μ·g moves μ·h/L of the weight forward. The brakes should be shared likewise.
    loads, bias = spec.axle_loads, spec.brakes.front_bias
    in_front = math.fsum(
        load for load, axle in zip(loads, spec.axles, strict=True) if axle.position > 0
    )
    moved = spec.tyres.forward_friction * spec.centre_height / spec.wheelbase
    ideal = min(in_front / loads.sum() + moved, 1.0)
    if bias < ideal - 0.1 and not spec.assists.abs:
        return [
            "Its rear wheels lock long before its front ones, so it will spin if it brakes in a "
            f"turn. Raise brakes.front_bias to about {ideal:.2f}, or turn on assists.abs."
        ]
    return []


def cornering_faults(spec: CarSpec, tipped: bool, understeer: float | None) -> list[str]:
    """A rigid car tips at half its track over its height, in g, with all its load on one side."""
    found = []
    loads = spec.axle_loads
    half_track = math.fsum(
        load * axle.track / 2 for load, axle in zip(loads, spec.axles, strict=True)
    )
    tips_at = _LEAN * half_track / loads.sum() / max(spec.centre_height, 1e-3)
    slides_at = spec.tyres.lateral_friction * min(
        axle.grip * grip_at_load(spec.tyres.load_sensitivity, load / spec.rated_load)
        for load, axle in zip(loads, spec.axles, strict=True)
    )
    if tipped or tips_at < slides_at:
        found.append(
            "It rolls over before it slides. Lower body.centre_above_floor, widen its axles' "
            "track, stiffen suspension.anti_roll, or lower tyres.lateral_grip."
        )
    if understeer is not None and understeer < _OVERSTEER:
        found.append(
            f"It oversteers, by {-understeer:.1f}°/g, so it grows unstable with speed. "
            "Give the rear axle more grip, or move its weight forward."
        )
    return found


def _seconds_of_slip(spec: CarSpec, trace: Trace) -> float:
    """For how long, well after the launch, the engine is at its limiter and the road is not."""
    ratios = np.array([spec.gearbox.total_ratio(int(gear)) for gear in trace.gear])
    needed = trace.speed / spec.driven_radius * ratios / RPM
    at_limiter = trace.rpm > 0.98 * spec.engine.redline_rpm
    slipping = (trace.speed > 80 * KMH) & at_limiter & (trace.rpm > 1.2 * needed)
    return float(np.diff(trace.time)[slipping[1:]].sum())


def _pull_to_spare(spec: CarSpec, speed: float, rpm: float) -> float:
    """The share of top gear's pull that drag and rolling resistance leave unused."""
    if rpm < 0.99 * spec.engine.redline_rpm:
        return 0.0
    pull = float(spec.wheel_torque(len(spec.gearbox.ratios), rpm)) / spec.driven_radius
    return 1 - float(resistance(spec, speed)) / max(pull, 1e-9)


def resistance(spec: CarSpec, speed: ArrayLike) -> Floats:
    """Drag and rolling resistance on level tarmac, in newtons."""
    pressure = 0.5 * spec.aero.air_density * np.square(speed)
    downforce = pressure * math.fsum(axle.downforce_area for axle in spec.axles)
    load = np.maximum(spec.body.mass * STANDARD_GRAVITY + downforce, 0.0)
    return np.asarray(pressure * spec.aero.drag_area + spec.tyres.rolling_resistance * load)
