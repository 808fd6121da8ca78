"""The manoeuvres of a road test. Each drives a fresh car, and returns its log."""

import math
from typing import NamedTuple

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.core.vehicle.part import RPM
from hairpin.lab.road_test.runner import CONTROL_PERIOD, DrivenCar, Routine, Trace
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
