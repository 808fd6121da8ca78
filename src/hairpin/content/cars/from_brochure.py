"""A whole car from the figures that its maker publishes, and rules of thumb for the rest.

Each function below is one part's rules. They are tabled, with how close they come to real cars, in
docs/proving-ground.md. None of them knows which car it is building.
"""

import math
import re
from typing import Annotated, Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import BeforeValidator, model_validator

from hairpin.core.math import portable
from hairpin.core.math.portable import square
from hairpin.core.math.scalar import clamp
from hairpin.core.vehicle.part import RPM
from hairpin.util.checks import number
from hairpin.util.errors import brief
from hairpin.util.settings.fields import REQUIRED, Settings, option, quantity
from hairpin.util.units import KMH, STANDARD_GRAVITY

_INCH = 0.0254
_FORWARD_GRIP = 1.06  # a tyre grips this much better along than across
_ROUNDING = 1.1  # published peaks may disagree with each other by this much
_TYRE_SIZE = re.compile(r"[A-Z]{0,2} ?(\d{3}) ?/ ?(\d{2}) ?(?:[A-Z]?RF?|-) ?(\d\d?(?:\.\d)?)(?!\d)")

Data: TypeAlias = dict[str, Any]


def _rpm_range(value: object) -> tuple[float, float]:
    ends = list(value) if isinstance(value, list | tuple | np.ndarray) else [value, value]
    if len(ends) != 2:
        raise ValueError(f"give one rpm, or a range as (low, high), not {brief(value)}")
    low = number("the rpm", ends[0], 0, 100_000)
    return low, number("the end of the range", ends[1], low, 100_000)


def _tyre_size(value: object) -> tuple[float, float, float]:
    """The width, the sidewall's height and the rim's radius, in metres."""
    match = _TYRE_SIZE.match(value.strip().upper()) if isinstance(value, str) else None
    if not match:
        raise ValueError(f'give the size as on the sidewall, like "205/45R17", not {brief(value)}')
    width = number("the width in mm", int(match[1]), 100, 500) / 1000
    aspect = number("the aspect ratio", int(match[2]), 15, 95) / 100
    return width, width * aspect, number("the rim in inches", float(match[3]), 8, 30) * _INCH / 2


RpmRange: TypeAlias = Annotated[tuple[float, float], BeforeValidator(_rpm_range)]


class Brochure(Settings):
    """The arguments of `CarSpec.from_brochure`."""

    mass: float = quantity(REQUIRED, 100, 40_000, "kg", "With the driver")
    wheelbase: float = quantity(REQUIRED, 1, 8, "m", "Between the axles")
    front_weight_share: float = quantity(REQUIRED, 0.25, 0.75, "", "At rest")
    layout: Literal["fwd", "rwd", "awd"] = option(REQUIRED, "Which wheels are driven")
    peak_torque: float = quantity(REQUIRED, 5, 20_000, "N·m", "At the crankshaft")
    peak_torque_rpm: RpmRange = option(REQUIRED, "Where it is reached")
    peak_power_kw: float = quantity(REQUIRED, 1, 3000, "kW", "At the crankshaft")
    peak_power_rpm: RpmRange = option(REQUIRED, "Where it is reached")
    redline_rpm: float = quantity(REQUIRED, 1000, 30_000, "rpm", "The most that it revs")
    ratios: tuple[float, ...] = option(REQUIRED, "Of the forward gears, from first up")
    final_drive: float = quantity(REQUIRED, 0.05, 100, "", "From the gearbox to the wheels")
    tyre: Annotated[tuple[float, float, float], BeforeValidator(_tyre_size)] = option(
        REQUIRED, "Its size"
    )
    drag_area: float = quantity(REQUIRED, 0, 50, "m²", "Drag coefficient times frontal area")

    @model_validator(mode="after")
    def _describes_a_possible_engine(self) -> Self:
        torque_from, power_from = self.peak_torque_rpm[0], self.peak_power_rpm[0]
        if not torque_from <= power_from <= self.redline_rpm:
            raise ValueError(
                "peak_torque_rpm, peak_power_rpm and redline_rpm must come in that order, not at "
                f"{torque_from:g}, {power_from:g} and {self.redline_rpm:g}"
            )
        least, most = (self.peak_torque * rpm * RPM / 1e3 for rpm in (torque_from, power_from))
        if not least / _ROUNDING <= self.peak_power_kw <= most * _ROUNDING:
            raise ValueError(
                f"with a peak_torque of {self.peak_torque:g} N·m at those revs, peak_power_kw must "
                f"be from {least:.0f} to {most:.0f}, not {self.peak_power_kw:g}: check the units"
            )
        return self

    @property
    def electric(self) -> bool:
        """Only a motor has all its torque from rest."""
        return self.peak_torque_rpm[0] < 500

    @property
    def power_to_mass(self) -> float:
        return 1e3 * self.peak_power_kw / self.mass

    @property
    def radius(self) -> float:
        """A loaded tyre rolls as if it were 3% smaller."""
        _, sidewall, rim = self.tyre
        return 0.97 * (rim + sidewall)

    @property
    def friction(self) -> float:
        """Sideways. Low sidewalls come with grippy rubber, and so do powerful cars."""
        width, sidewall, _ = self.tyre
        by_profile = portable.interp(
            sidewall / width, (0.3, 0.45, 0.55, 0.7), (1.11, 1.05, 0.945, 0.885)
        )
        return float(by_profile * portable.power(clamp(self.power_to_mass / 110, 0.4, 3.0), 0.08))

    @property
    def track(self) -> float:
        return min(1.08 + 0.18 * self.wheelbase, 0.8 * self.wheelbase)

    @property
    def centre_height(self) -> float:
        """Tall cars have tall tyres. But no maker sells one that rolls before it slides."""
        _, sidewall, _ = self.tyre
        return min(self.radius + 2.1 * sidewall, self.track / 2 / (1.2 * self.friction))

    @property
    def clearance(self) -> float:
        return min(0.48 * self.radius, 0.5 * self.centre_height)


def car_data(car: Brochure) -> Data:
    """Plain data for a `CarSpec`."""
    return {
        "body": _body(car),
        "aero": {"drag_area": car.drag_area},
        "engine": _engine(car),
        "clutch": _clutch(car),
        "gearbox": _gearbox(car),
        "drivetrain": {"layout": car.layout, "coupling": "rigid" if car.electric else "clutch"},
        "brakes": _brakes(car),
        "steering": _steering(car),
        "wheels": _wheels(car),
        "tyres": _tyres(car),
        "assists": {"abs": True, "traction": True, "stability": True},
        "axles": [_axle(car, front=True), _axle(car, front=False)],
    }


def _body(car: Brochure) -> Data:
    """The inertias follow from the outline, as a solid box's, which is near to measured cars'."""
    above_floor = car.centre_height - car.clearance
    return {
        "mass": car.mass,
        "length": 1.66 * car.wheelbase,
        "width": car.track + car.tyre[0] + 0.02,
        "height": 3.2 * above_floor,
        "centre_above_floor": above_floor,
    }


def _engine(car: Brochure) -> Data:
    idle = min(clamp(car.redline_rpm / 8, 550, 1000), 0.8 * car.peak_torque_rpm[0])
    idle = 0.0 if car.electric else idle
    return {
        "torque_curve": _torque_curve(car, idle),
        "idle_rpm": idle,
        "redline_rpm": car.redline_rpm,
        "inertia": (0.0006 if car.electric else 0.0021) * portable.power(car.peak_torque, 0.75),
        "braking_torque": 0.2 * car.peak_torque,
    }


def _torque_curve(car: Brochure, idle: float) -> list[list[float]]:
    """A smooth curve through both peaks that passes neither."""
    torque, power = car.peak_torque, 1e3 * car.peak_power_kw / RPM  # power in N·m × rpm
    (torque_from, torque_to), (power_from, power_to) = car.peak_torque_rpm, car.peak_power_rpm
    corners = [torque_from, torque_to, power_from, power_to, power / torque]
    spaced = portable.geomspace(idle or car.redline_rpm / 30, car.redline_rpm, 25)
    rpm = np.unique(np.append(spaced, corners).clip(1, car.redline_rpm).round())

    def share(start: float, end: float) -> Any:
        return np.clip((rpm - start) / max(end - start, 1.0), 0, 1)

    # From 60% at idle, a parabola rises to the peak torque.
    rising = torque * (1 - (0.0 if car.electric else 0.4) * square(1 - share(idle, torque_from)))
    # After that the power goes on at the same slope, and levels off at its own peak.
    to_gain = max(power - torque * torque_to, 0.0)
    flatness = max(torque * (power_from - torque_to) / max(to_gain, 1.0), 1.0)
    powers = power - to_gain * portable.power(1 - share(torque_to, power_from), flatness)
    # The further the redline is beyond the peak, the more has been lost by then.
    powers *= 1 - 0.4 * (1 - power_to / car.redline_rpm) * square(share(power_to, car.redline_rpm))
    torques = np.minimum(rising, powers / rpm)
    return [list(point) for point in zip(rpm.tolist(), torques.round(1).tolist(), strict=True)]


def _clutch(car: Brochure) -> Data:
    """A tester starts at the peak torque, but with enough revs in hand not to bog down."""
    redline = car.redline_rpm
    return {"launch_rpm": clamp(car.peak_torque_rpm[0], 0.5 * redline, 0.65 * redline)}


def _gearbox(car: Brochure) -> Data:
    efficiency = {"fwd": 0.92, "rwd": 0.89, "awd": 0.86}[car.layout]
    return {
        "ratios": car.ratios,
        "reverse": car.ratios[0] if car.ratios else 1.0,
        "final_drive": car.final_drive,
        "efficiency": 0.93 if car.electric else efficiency,
        # The faster the car, the quicker its gearbox.
        "shift_time": clamp(18 / car.power_to_mass, 0.1, 0.35),
    }


def _brakes(car: Brochure) -> Data:
    """Braking at μ·g moves μ·h/L of the weight forward, and the bias follows it."""
    friction = _FORWARD_GRIP * car.friction
    locking = friction * car.mass * STANDARD_GRAVITY * car.radius
    moved = friction * car.centre_height / car.wheelbase
    return {
        "max_torque": 1.7 * locking,
        "front_bias": min(car.front_weight_share + moved, 0.85),
        "handbrake_torque": 1.4 * locking * (1 - car.front_weight_share),
    }


def _steering(car: Brochure) -> Data:
    """At each speed, full steer is the angle for the tightest turn that grip allows, and 3°."""
    lock, speeds = 35.0, (20, 30, 40, 50, 60, 80, 100, 140, 200, 300)
    curvatures = (car.friction * STANDARD_GRAVITY / square(speed * KMH) for speed in speeds)
    angles = (
        math.degrees(portable.atan(car.wheelbase * curvature)) + 3 for curvature in curvatures
    )
    shares = (min(angle / lock, 1.0) for angle in angles)
    return {"max_angle_deg": lock, "speed_curve": [(0, 1), *zip(speeds, shares, strict=True)]}


def _wheels(car: Brochure) -> Data:
    width = car.tyre[0]
    mass = 290 * width * car.radius  # 18 kg for a 205/45R17 on its rim
    return {"radius": car.radius, "width": width, "inertia": 0.6 * mass * square(car.radius)}


def _tyres(car: Brochure) -> Data:
    forward = {"stiffness": 17, "shape": 1.55, "curvature": 0.6}
    lateral = {"stiffness": 14, "shape": 1.35, "curvature": -0.3}
    return {
        "forward": forward | {"friction": _FORWARD_GRIP * car.friction},
        "lateral": lateral | {"friction": car.friction},
        "rolling_resistance": 0.012,
    }


def _axle(car: Brochure, *, front: bool) -> Data:
    share = car.front_weight_share if front else 1 - car.front_weight_share
    driven_rear = not front and car.layout != "fwd"
    preload = 0.1 * car.peak_torque
    limited_slip = {"kind": "limited_slip", "preload": preload, "power_lock": 0.2}
    return {
        "position": (1 - share) * car.wheelbase * (1 if front else -1),
        "track": car.track,
        "steer": 1 if front else 0,
        # The rear is given a margin, so that the front lets go first. A heavy tail needs more, and
        # on a real car gets it from wider tyres.
        "grip": 1.0 if front else 1.05 + 0.8 * max(share - 0.5, 0.0),
        "differential": limited_slip if driven_rear else {"kind": "open"},
        "suspension": _suspension(car, share * car.mass / 2, front=front),
    }


def _suspension(car: Brochure, mass: float, *, front: bool) -> Data:
    """For the mass on one wheel. Grippier cars are stiffer, and a rear is 10% quicker."""
    frequency = 2 * math.pi * 1.4 * car.friction * (1.0 if front else 1.1)
    stiffness, critical = mass * square(frequency), 2 * mass * frequency
    sag = STANDARD_GRAVITY / square(frequency)
    travel = sag + 0.7 * car.clearance
    length = travel + car.radius
    # A bar unloads the inner wheel, so a front-drive car has more of its bar at the rear.
    bars = (0.55, 0.3) if car.layout == "fwd" else (0.45, 0.25)
    return {
        "length": length,
        "travel": travel,
        "mount_above_floor": car.radius + length - sag - car.clearance,
        "stiffness": stiffness,
        "bump_damping": 0.3 * critical,
        "rebound_damping": 0.45 * critical,
        "anti_roll": stiffness * bars[0 if front else 1],
    }
