"""What a car can do, worked out from its settings. Lines, drivers and the editor all ask here."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.core.math import portable
from hairpin.core.math.portable import cube, square
from hairpin.core.math.scalar import lerp
from hairpin.core.vehicle.limits import faded, resistance, sideways, traction
from hairpin.core.vehicle.part import RPM
from hairpin.core.vehicle.wheels.grip_curve import tabulate
from hairpin.util.arrays import Floats
from hairpin.util.units import STANDARD_GRAVITY

_TIPPING_MARGIN = 0.75  # body roll and a quick change of direction both tip a car sooner
# Grip lost to scrub for each radian of peak slip angle, fitted to the presets on the skidpad.
_SCRUB_PUSHED, _SCRUB_PULLED = 0.85, 0.3  # with the rear wheels driven, and with the front
_SHARE_AT_LIMIT = 0.92  # of their peak, that a car's tyres give on average as the first let go
_GAINS_WEIGHT = {"fwd": -1, "awd": 0, "rwd": 1}
_TABLE_ROWS = 256
_CURVATURES = np.linspace(0.0, 0.5, 101)  # 1/m
# A locked axle's inner tyre gives 71% of its grip when the wheels' paths differ by the peak slip
# over this. It is fitted to the kart on the skidpad, at the usual share of its grip.
_LOCKED_SLIP, _USUAL_SHARE, _LEAST_SHARE = 1.8, 0.8, 0.3


@dataclass(frozen=True, eq=False)
class Limits:
    """A car as an `Envelope`. Forces are per kilogram, and frictions are on dry tarmac."""

    width: float
    half_track: float
    cornering: float  # the weakest axle's sideways friction, less what transfer and scrub cost
    slip_angle: float  # of the tyres, in such a turn
    tipping: float  # sideways force over load at which it is close to rolling over
    forward_friction: float
    load_sensitivity: float
    downforce: float  # per (m/s)², at the end that has less for its weight
    drag: float  # per (m/s)²
    rolling: float  # resistance over load
    brakes: float  # at full pedal
    front_bias: float
    has_abs: bool
    front_weight: float
    driven_weight: float  # the share of the load that the engine can use, at rest
    pitching: float  # height of the centre of mass over the wheelbase
    driven_gain: float  # how much of the load moves onto the driven wheels for each g forwards
    speeds: Floats  # of the rows of the next two
    pull: Floats
    turns: Floats
    tight_shares: Floats  # see `share_at`

    @staticmethod
    @lru_cache(maxsize=64)
    def of(spec: CarSpec) -> "Limits":
        mass, tyres, axles = spec.body.mass, spec.tyres, spec.axles
        front = np.array([axle.position > 0 for axle in axles])
        weights = spec.axle_loads / (mass * STANDARD_GRAVITY)
        wings = np.array([axle.downforce_area for axle in axles])
        per_area = 0.5 * spec.aero.air_density / mass
        height = max(spec.centre_height, 0.01)
        tipping = min(axle.track for axle in axles) / (2 * height)

        load = spec.axle_loads / (2 * spec.rated_load)
        grips = [axle.grip for axle in axles] / (1 + tyres.load_sensitivity * (load - 1))

        wing = min(wings[end].sum() / max(weights[end].sum(), 0.01) for end in (front, ~front))
        downforce, drag = float(per_area * wing), per_area * spec.aero.drag_area
        speeds = np.linspace(0, 1.5 * _speed_at(spec, spec.engine.redline_rpm)[-1], _TABLE_ROWS)
        rolling = tyres.rolling_resistance * (STANDARD_GRAVITY + downforce * square(speeds))
        return Limits(
            width=spec.body.width,
            half_track=max(axle.track for axle in axles) / 2,
            cornering=max(_cornering_friction(spec, weights, height), 0.01),
            slip_angle=slip_for(spec, _SHARE_AT_LIMIT),
            tipping=_TIPPING_MARGIN * tipping,
            forward_friction=max(float(tyres.forward_friction * grips.min()), 0.01),
            load_sensitivity=tyres.load_sensitivity,
            downforce=downforce,
            drag=drag,
            rolling=tyres.rolling_resistance,
            brakes=max(spec.brakes.max_torque / (mass * float(spec.wheel_radii.mean())), 0.01),
            front_bias=spec.brakes.front_bias,
            has_abs=spec.assists.abs,
            front_weight=float(weights[front].sum()),
            driven_weight=_driven_weight(spec, weights),
            pitching=height / spec.wheelbase,
            driven_gain=_GAINS_WEIGHT[spec.drivetrain.layout] * height / spec.wheelbase,
            speeds=speeds,
            pull=_pull_through_the_gears(spec, speeds, rolling + drag * square(speeds)),
            turns=tightest_turn(spec, speeds),
            tight_shares=_share_with_locked_axles(spec, weights, height),
        )

    def sideways(self, friction: Floats | float, load: Floats | float) -> Floats:
        return np.asarray(sideways(self, friction, np.maximum(load, 0.0)))

    def traction(self, friction: Floats | float, load: Floats | float) -> Floats:
        return np.asarray(traction(self, friction, np.maximum(load, 0.0)))

    def braking(self, friction: Floats | float, load: Floats | float) -> Floats:
        load = np.maximum(load, 0.0)
        return np.asarray(load * self.braking_friction(faded(self, friction, load)))

    def braking_friction(self, friction: Floats | float) -> Floats:
        """Deceleration over load at which the first wheels lock.

        Braking at b moves b·pitching of the load forward. So the front locks where
        bias·b = μ·(front_weight + b·pitching), and the rear likewise. ABS lets the others go on.
        """
        grip = np.asarray(friction * self.forward_friction)
        shift = grip * self.pitching
        front = self.front_weight / np.maximum(self.front_bias - shift, 1e-6)
        rear = (1 - self.front_weight) / (1 - self.front_bias + shift + 1e-6)
        share = np.minimum(np.minimum(front, rear), 1.0)
        return np.asarray(grip * ((share + 1) / 2 if self.has_abs else share))

    def engine(self, speed: Floats) -> Floats:
        return portable.interp(speed, self.speeds, self.pull)

    def resistance(self, speed: Floats) -> Floats:
        return np.asarray(resistance(self, speed))

    def tightest(self, speed: Floats) -> Floats:
        return portable.interp(speed, self.speeds, self.turns)

    def share_at(self, curvature: Floats) -> Floats:
        """The share of `sideways` that is left in a turn this tight: 1, but for a locked axle."""
        return portable.interp(np.abs(curvature), _CURVATURES, self.tight_shares)


def tightest_turn(spec: CarSpec, speed: Floats) -> Floats:
    """The curvature that the steering allows: tan(lock) / wheelbase, by two terms of its series."""
    lock = spec.steering.limit(speed)
    return np.asarray((lock + cube(lock) / 3) * abs(spec.curvature_per_radian))


def slip_for(spec: CarSpec, share: float) -> float:
    """The slip angle at which a tyre first gives this share of its peak sideways force."""
    table = tabulate(spec.tyres.lateral, True)
    evenly = np.linspace(0, 0.5, len(table.shares) // 2 + 1)
    rising = np.maximum.accumulate(table.shares[: len(evenly)])
    return float(portable.interp(share, rising, table.peak_slip * evenly / (1 - evenly)))


def _cornering_friction(spec: CarSpec, weights: Floats, height: float) -> float:
    """Sideways force over load in a steady turn, when the first axle gives out.

    A tyre at its peak points into the turn, so some of its force drags, and drive must make that
    up. The axles share the roll moment by their stiffness, and a tyre loses friction under load.
    """
    tyres, axles = spec.tyres, spec.axles
    pulled = float(spec.drive_shares[[axle.position > 0 for axle in axles]].sum())
    scrub = lerp(_SCRUB_PUSHED, _SCRUB_PULLED, pulled) * tabulate(tyres.lateral, True).peak_slip
    friction = tyres.lateral_friction * max(1 - scrub, 0.5)

    weights = np.maximum(weights, 0.01)
    transfer = 2 * friction * height * _roll_transfer(spec) / weights
    shares = 1 + np.outer((1, -1), np.minimum(transfer, 1.0))  # outer tyres, and inner
    loads = shares * weights * spec.body.mass * STANDARD_GRAVITY / (2 * spec.rated_load)
    grips = (shares / (1 + tyres.load_sensitivity * (loads - 1))).mean(axis=0)
    return float(friction * (grips * [axle.grip for axle in axles]).min())


def _roll_transfer(spec: CarSpec) -> Floats:
    """The load that moves across each axle, in N for each N·m of roll moment."""
    axles = spec.axles
    tracks = np.array([axle.track for axle in axles])
    rates = np.array([axle.suspension.stiffness + 2 * axle.suspension.anti_roll for axle in axles])
    return np.asarray(rates * tracks / (rates * square(tracks)).sum())


def _share_with_locked_axles(spec: CarSpec, weights: Floats, height: float) -> Floats:
    """The share u of its cornering grip that a car keeps, at each of `_CURVATURES`.

    A locked axle turns both wheels at one speed. In a tight turn the inner one pushes and the outer
    one drags, and the front tyres must overcome that yaw moment as well as turn the car:
    u = 1 - (inner wheel's push - half the drive)·track / (wheelbase·front grip).
    The push is in proportion to the inner wheel's load, which itself falls as u rises.
    """
    tyres, axles = spec.tyres, spec.axles
    cornering = max(_cornering_friction(spec, weights, height), 0.01)
    front_grip = cornering * max(weights[[axle.position > 0 for axle in axles]].sum(), 0.01)
    steer = tabulate(tyres.lateral, True).peak_slip + _CURVATURES * spec.wheelbase
    drive = tyres.rolling_resistance + _USUAL_SHARE * front_grip * steer
    level, relieved = np.ones(len(_CURVATURES)), np.ones(len(_CURVATURES))
    for axle, weight, transfer, driven in zip(
        axles, weights, _roll_transfer(spec), spec.drive_shares, strict=True
    ):
        if axle.differential.kind == "locked" and driven:
            slip = (
                _LOCKED_SLIP * _CURVATURES * axle.track / tabulate(tyres.forward, False).peak_slip
            )
            push = tyres.forward_friction * axle.grip * slip / portable.hypot(1.0, slip)
            lever = axle.track / (spec.wheelbase * front_grip)
            level -= lever * (push * weight - driven * drive) / 2
            relieved -= lever * push * transfer * height * cornering
    return np.asarray(np.clip(level / np.maximum(relieved, 0.01), _LEAST_SHARE, 1.0))


def _driven_weight(spec: CarSpec, weights: Floats) -> float:
    """Behind an open differential, the first axle to spin limits the rest."""
    driven = spec.drive_shares > 0
    if spec.drivetrain.centre.kind == "open":
        return float((weights[driven] / spec.drive_shares[driven]).min())
    return float(weights[driven].sum())


def _total_ratios(spec: CarSpec) -> Floats:
    return np.array([spec.gearbox.final_drive * ratio for ratio in spec.gearbox.ratios])


def _speed_at(spec: CarSpec, rpm: Floats | float) -> Floats:
    """In each gear."""
    return np.asarray(rpm * RPM * spec.driven_radius / _total_ratios(spec))


def _pull_through_the_gears(spec: CarSpec, speeds: Floats, resistance: Floats) -> Floats:
    """The steady push that would gain speed as fast as the engine does at full throttle.

    The engine and wheels must be spun up too, which is like more mass: inertia·(ratio / radius)².
    The time that a shift loses is spread over the speeds of the gear before it.
    """
    engine, mass, radius = spec.engine, spec.body.mass, spec.driven_radius
    wheels = 2 * spec.wheels.inertia * float((1 / square(spec.wheel_radii)).sum())
    slips = spec.drivetrain.coupling == "clutch"
    launch_rpm = (spec.clutch.launch_rpm or engine.redline_rpm / 2) if slips else 0.0
    ends = _speed_at(spec, np.array([end for _, end in spec.gear_ranges_rpm]))
    pull, start = np.zeros(len(speeds)), 0.0
    for gear, (ratio, end) in enumerate(zip(_total_ratios(spec), ends, strict=True), 1):
        rpm = speeds * ratio / (radius * RPM)
        held = np.maximum(rpm, max(launch_rpm if gear == 1 else 0.0, engine.idle_rpm))
        push = spec.wheel_torque(gear, held) / (radius * mass)
        spinning = wheels + engine.inertia * square(ratio / radius) * (held == rpm)
        gain = (push - resistance) / (1 + spinning / mass)
        if gear < len(ends):
            shift = spec.gearbox.shift_time * np.maximum(gain + resistance, 0.0)
            gain = gain / (1 + shift / max(end - start, speeds[1]))
        pull = np.where((start <= speeds) & (speeds < end), gain + resistance, pull)
        start = max(start, end)
    # Rounding off the steps between gears suits the optimiser.
    padded = np.pad(np.maximum(pull, 0.0), 2, mode="edge")
    return portable.convolve(padded, np.array([1, 2, 3, 2, 1]) / 9)
