"""Preparing a driver for its car."""

import math

import numpy as np

from hairpin.api.drivers.driver import Driver
from hairpin.api.drivers.paths import GRIP_USED, fast_and_working_lanes
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.racing_line.car_limits import Limits, slip_for, tightest_turn
from hairpin.core.drivers.state import GEAR
from hairpin.core.math import portable
from hairpin.core.math.portable import cube, square
from hairpin.core.math.scalar import clamp, lerp
from hairpin.core.route.sampling import ahead
from hairpin.core.vehicle.part import RPM
from hairpin.core.vehicle.powertrain.gearbox import MAX_GEARS
from hairpin.util.arrays import Record, Records
from hairpin.util.units import STANDARD_GRAVITY

_LEAST_GRIP_USED, _LEAST_THROTTLE = 0.42, 0.55  # by a driver with no skill
_EASY_SWING = 14.0  # m along the pit lane, to change between its two lanes
_SWING_LOCK, _SWING_GRIP = 0.8, 0.35  # the shares of each that a swing may take
_SWING_SPEED = 5.5  # m/s at most
_YAW_RESPONSE = 5.0  # 1/s: how fast the steering corrects the rate of turn


def set_character(setup: Record, driver: Driver, generator: np.random.Generator) -> None:
    """Set pace and reactions from a driver's skill, with a little random variation."""
    form, reaction, setup.lapse_phase = generator.random(3)
    # Sideways acceleration goes with the square of speed.
    pace = math.sqrt(lerp(_LEAST_GRIP_USED, GRIP_USED, driver.skill) / GRIP_USED)
    setup.own_pace = pace * (1 - 0.005 * form)
    setup.own_throttle = min(lerp(_LEAST_THROTTLE, 1.05, driver.skill), 1.0)
    setup.unsteadiness = lerp(0.06, 0.005, driver.skill)
    setup.reaction = lerp(0.5, 0.15, driver.skill) + 0.15 * reaction
    setup.aggression = driver.aggression


def set_car(setup: Record, spec: CarSpec) -> None:
    limits = Limits.of(spec)
    setup.cornering, setup.traction = limits.cornering, limits.forward_friction
    setup.braking, setup.brakes = limits.braking_friction(1.0), limits.brakes
    setup.downforce, setup.drag = limits.downforce, limits.drag
    setup.load_sensitivity = limits.load_sensitivity
    setup.driven_weight = limits.traction(1.0, STANDARD_GRAVITY) / STANDARD_GRAVITY / setup.traction
    setup.curvature_per_radian = max(spec.curvature_per_radian, 1e-3)
    setup.tightest = tightest_turn(spec, np.zeros(1))[0]
    setup.rear_x = np.mean([axle.position for axle in spec.axles if axle.position <= 0])
    setup.shifts_gears = spec.gearbox.mode == "manual"
    setup.works_clutch = not spec.has_automatic_clutch

    # Fit slip = first·u + last·u⁵ to the grip curve, where it gives 40% and 95% of its peak.
    low, high = slip_for(spec, 0.4), slip_for(spec, 0.95)
    setup.slip_first = low / 0.4
    setup.slip_last = max(high - 0.95 * setup.slip_first, 0.0) / (square(0.95) * cube(0.95))

    # An angle of slip_first calls on all the front's grip, which turns the car this hard.
    front_grip = limits.cornering * limits.front_weight * spec.body.mass * STANDARD_GRAVITY
    turning = front_grip * spec.axles[0].position / spec.body.inertia[2]
    setup.yaw_gain = _YAW_RESPONSE * setup.slip_first / max(turning, 0.1)


def set_pit_stop(setup: Record, track: Level, entered: CarSpec, spec: CarSpec, car: int) -> None:
    """Tell a driver where the pit lane and its own box are, and how to swing into that."""
    if (pit_lane := track.pit_lane) is None:
        return
    boxes = ahead(track.centre_line, pit_lane.entry, np.array(pit_lane.boxes)[:, 0])
    setup.pit_entry, setup.pit_speed = pit_lane.entry, pit_lane.speed_limit
    setup.pit_length = ahead(track.centre_line, pit_lane.entry, np.array(pit_lane.exit))
    setup.pit_side = 1.0 if pit_lane.side == "left" else -1.0
    setup.box = boxes[car % len(boxes)]
    setup.box_aside = aside = fast_and_working_lanes(pit_lane, entered)[1]

    # A swing of length s has a curvature of up to 6·aside / s². Close boxes call for a short one.
    limits, spacing = Limits.of(spec), np.diff(boxes).min(initial=math.inf)
    shortest = math.sqrt(6 * aside / max(_SWING_LOCK * limits.turns[0], 0.01))
    setup.swing_length = max(shortest, min(_EASY_SWING, spacing - spec.body.length))
    setup.run_in = clamp(spacing - spec.body.length - 3.0, 0.0, -1.2 * setup.rear_x)
    radius = portable.square(setup.swing_length) / max(6 * aside, 0.01)
    steady = math.sqrt(_SWING_GRIP * limits.sideways(1.0, setup.gravity) * radius)
    # The wheels turn from one lock to the other on the way.
    curvature_rate = math.radians(spec.steering.rate_deg_per_s) * spec.curvature_per_radian
    turning = setup.swing_length * curvature_rate * radius / 6
    setup.swing_speed = max(min(_SWING_SPEED, steady, turning), 1.5)


def gear_table(spec: CarSpec) -> Records:
    gears = np.zeros(MAX_GEARS, GEAR)
    for n, (_, top_rpm) in enumerate(spec.gear_ranges_rpm):
        per_radius = spec.gearbox.total_ratio(n + 1) / spec.driven_radius
        torque = spec.wheel_torque(n + 1, np.linspace(0, top_rpm, 50)).max()
        change_up = min(top_rpm, 0.93 * spec.engine.redline_rpm) * RPM / per_radius
        gears[n] = torque / (spec.driven_radius * spec.body.mass), change_up
    return gears


def describe_body(body: Record, spec: CarSpec, gravity: float) -> None:
    limits = Limits.of(spec)
    off_centre = abs(spec.axles[0].position + spec.axles[-1].position) / 2
    body.half_length, body.half_width = spec.body.length / 2 + off_centre, spec.body.width / 2
    body.mass, body.most_braking = spec.body.mass, max(limits.brakes, 0.1)
    body.wing_braking = limits.braking_friction(1.0) * limits.downforce
    body.wheel_count = 2 * len(spec.axles)
    body.best_braking = max(min(limits.braking_friction(1.0) * gravity, limits.brakes), 0.1)
