"""Set-ups that will disappoint. Each warning says what is wrong, and which settings cure it."""

import math

import numpy as np
from numpy.typing import ArrayLike

from hairpin.content.cars.spec import CarSpec
from hairpin.core.vehicle.chassis.axle import share_between
from hairpin.core.vehicle.part import RPM
from hairpin.core.vehicle.wheels.tyre import grip_at_load
from hairpin.lab.road_test.manoeuvres import STOPPED, Run, travel_used
from hairpin.lab.road_test.runner import DrivenCar, Routine, Trace
from hairpin.util.arrays import Floats
from hairpin.util.units import KMH, STANDARD_GRAVITY

_BOTTOMED = 0.95  # of a strut's travel
_LEAST_DAMPING = 0.1  # of critical; road cars have 0.2 to 0.4
_LEAN = 0.9  # a sprung body leans out, and so tips a tenth sooner than a rigid one
_OVERSTEER = -0.25  # °/g

CANNOT_TURN = (
    "It can't hold the skidpad's circle even slowly. "
    "Check the steering, its axles' steer, and tyres.lateral_grip."
)


def standing(spec: CarSpec, hz: float) -> Routine[list[str]]:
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


def flat_out(spec: CarSpec, sprint: Run) -> list[str]:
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


def braking(spec: CarSpec, stop: Run) -> list[str]:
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


def cornering(spec: CarSpec, tipped: bool, understeer: float | None) -> list[str]:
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
