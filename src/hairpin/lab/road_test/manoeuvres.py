"""The runs of a road test. Each drives a fresh car, and gives what it logged and saw."""

import math
from typing import NamedTuple

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.core.vehicle.part import RPM
from hairpin.lab.road_test.rig import GLANCE, Rig, Routine, Trace
from hairpin.util.units import KMH, MILE, STANDARD_GRAVITY

QUARTER_MILE = MILE / 4
BRAKING_SPEED = 100 * KMH
SKIDPAD_RADIUS = 30.48  # m: the 200 ft circle of magazine tests
STOPPED = 0.01  # m/s

_LONGEST_RUN = 600.0  # s
_LONGEST_STOP = 60.0  # s
_PATIENCE = 10.0  # s that the driver waits for more speed
_CRUISING_GLANCE = 0.1  # s: there is little to see on the way to top speed
_SKIDPAD_RAMP = 0.2  # m/s² more in each second: slow enough to count as steady (ISO 4138)
_SKIDPAD_START = 0.5  # m/s²
_SKIDPAD_LANE = 2.0  # m to each side of the circle
_STEP_RAMP = 0.1  # s for the driver to turn the wheel
_SETTLING = 3.0  # s


class Run(NamedTuple):
    trace: Trace
    upset: bool  # it ended in a spin, or on its side
    travel_used: float  # at the end, by the most compressed strut, as a share


def travel_used(rig: Rig) -> float:
    struts = [axle.suspension for axle in rig.spec.axles]
    return max(wheel.compression / struts[wheel.index // 2].travel for wheel in rig.car.wheels)


def _finish(rig: Rig) -> Run:
    return Run(rig.trace(), rig.upset, travel_used(rig))


class _SpeedRecord:
    """Notices when a car has stopped getting faster."""

    def __init__(self) -> None:
        self._speed, self._time = STOPPED, 0.0

    def stands(self, rig: Rig) -> bool:
        if rig.speed > 1.0002 * self._speed:
            self._speed, self._time = rig.speed, rig.time
        return rig.time - self._time > _PATIENCE


def accelerate(spec: CarSpec, hz: float) -> Routine[Run]:
    """Full throttle from rest, past the quarter mile, until the speed stops rising."""
    rig, record = (yield from Rig.start(spec, hz)), _SpeedRecord()
    while rig.time < _LONGEST_RUN and not rig.upset:
        past_the_line = rig.distance > QUARTER_MILE
        if record.stands(rig) and (past_the_line or rig.speed < STOPPED):
            break
        seconds = _CRUISING_GLANCE if past_the_line else GLANCE
        yield from rig.drive(throttle=1.0, steer_angle=rig.steer_straight(), seconds=seconds)
    return _finish(rig)


def brake(spec: CarSpec, hz: float) -> Routine[Run]:
    """The whole pedal at once, from 100 km/h."""
    rig = yield from Rig.start(spec, hz, BRAKING_SPEED)
    while rig.speed > STOPPED and rig.time < _LONGEST_STOP and not rig.upset:
        yield from rig.drive(brake=1.0, steer_angle=rig.steer_straight())
    return _finish(rig)


def circle(spec: CarSpec, hz: float, top_speed: float) -> Routine[tuple[Run, bool]]:
    """Go round the skidpad to the left, ever faster, until the car leaves it or can go no faster.

    Also tells whether the wheels on the inside all left the ground.
    """
    # On slippery tyres, start lower and build up more slowly.
    scale = min(2 * spec.tyres.lateral_friction, 1.0)
    wanted = min(math.sqrt(scale * _SKIDPAD_START * SKIDPAD_RADIUS), top_speed / 2)
    rig = yield from Rig.start(spec, hz, wanted)
    record, tipped = _SpeedRecord(), False
    inner_wheels = rig.car.wheels[::2]
    rig.car.control(gear=_skidpad_gear(spec, top_speed))  # a shift would upset it
    while rig.time < _SETTLING:
        steer_angle = rig.steer_for(rig.speed / SKIDPAD_RADIUS)
        yield from rig.drive(throttle=rig.throttle_for(wanted), steer_angle=steer_angle)
    east, north, _ = rig.car.velocity / max(rig.speed, STOPPED)
    centre = rig.car.position[:2] + SKIDPAD_RADIUS * np.array([-north, east])

    rig.start_log()
    while rig.time < _LONGEST_RUN and not (record.stands(rig) or rig.upset or tipped):
        (x, y), (east, north, _) = rig.car.position[:2] - centre, rig.car.velocity
        radius = max(math.sqrt(x * x + y * y), STOPPED)
        wide, widening = radius - SKIDPAD_RADIUS, (east * x + north * y) / radius
        if abs(wide) > _SKIDPAD_LANE:
            break
        # Pull back to the circle like a critically damped spring, more gently at a crawl.
        spring = min(rig.speed / 12.0, 1.0)  # rad/s
        pull = spring * (spring * wide + 2.0 * widening)
        yaw_rate = rig.speed / radius + pull / max(rig.speed, STOPPED)
        before = rig.time
        yield from rig.drive(throttle=rig.throttle_for(wanted), steer_angle=rig.steer_for(yaw_rate))
        if rig.speed > 0.95 * wanted:
            more = scale * _SKIDPAD_RAMP * (rig.time - before)
            wanted = math.sqrt(wanted * wanted + more * SKIDPAD_RADIUS)
        tipped = not any(wheel.on_ground for wheel in inner_wheels)
    return _finish(rig), tipped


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
    rig = yield from Rig.start(spec, hz, speed)
    rig.car.control(gear=rig.car.gear)  # a shift would upset it
    while rig.time < _SETTLING:
        yield from rig.drive(throttle=rig.throttle_for(speed))
    rig.start_log()
    while rig.time < _SETTLING and not rig.upset:
        share = min((rig.time + rig.dt) / _STEP_RAMP, 1.0)
        seconds = 0.0 if share < 1 else 0.01  # the wheel turns a little in every step
        yield from rig.drive(
            throttle=rig.throttle_for(speed), steer_angle=share * angle, seconds=seconds
        )
    return _finish(rig)
