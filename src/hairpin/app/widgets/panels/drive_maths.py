"""From the engine's torque to the force on the road, and from that to the top speed."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hairpin.app.widgets.panels.subject import Subject
from hairpin.app.widgets.panels.working import Working, digits_for
from hairpin.content.cars.spec import CarSpec
from hairpin.core.vehicle.part import RPM
from hairpin.util.arrays import Floats
from hairpin.util.units import STANDARD_GRAVITY

_AT_LIMITER = 0.995  # of the redline
_CLUTCH_SLIP = 0.03  # of the revs: any more is not rounding
_CUT = 0.05  # of the engine's greatest force: any more is not the lag of one step
_SAMPLES = 400  # along each gear's curve


def crank_torque(subject: Subject) -> float:
    """What the throttle asks of the engine, before the gears take their share."""
    engine, rpm, throttle = subject.spec.engine, subject.reading("rpm"), subject.reading("throttle")
    return float(throttle * engine.torque(rpm) - (1 - throttle) * engine.braking(rpm))


def _drive_working(subject: Subject) -> Working:
    spec, gear = subject.spec, subject.gear
    engine, gearbox, radius = spec.engine, spec.gearbox, spec.driven_radius
    rpm, throttle, ratio = (
        subject.reading("rpm"),
        subject.reading("throttle"),
        gearbox.total_ratio(gear),
    )
    fine, digits = digits_for(engine.peak_torque), digits_for(spec.rated_load)
    working = Working()
    working.start(
        f"torque curve at {rpm:.0f} rpm", float(engine.torque(rpm)), digits=fine, unit="N·m"
    )
    working.step("×", "throttle", throttle, hint="0 is shut, and 1 is wide open.")
    hint = "The share of the torque that the gears pass on."
    working.step("×", "efficiency", float(gearbox.efficiency_at(gear, rpm)), hint=hint)
    braking = float((1 - throttle) * engine.braking(rpm))
    hint = "The lower curve, times (1 − throttle)."
    working.step("−", "engine braking", braking, digits=fine, unit="N·m", hint=hint)
    hint = "Turns in for each turn out. What gears take from speed they give to torque."
    working.step("×", f"ratio of {gear_name(gear)}", ratio / gearbox.final_drive, hint=hint)
    working.step("×", "final drive", gearbox.final_drive, hint=hint)
    working.result("torque at the wheels", digits=digits, unit="N·m")
    working.step("÷", "wheel radius", radius, unit="m")
    working.result("drive force", digits=digits, unit="N")
    return working


def drive_force(subject: Subject) -> float:
    """Positive when the engine drives the car, in reverse too."""
    return _drive_working(subject).totals[0] * (-1 if subject.gear < 0 else 1)


def engine_working(subject: Subject) -> Working:
    working, spec = _drive_working(subject), subject.spec
    digits = digits_for(spec.rated_load)
    gearing = spec.gearbox.total_ratio(subject.gear) / spec.driven_radius
    inertia = spec.engine.inertia * gearing**2  # as a mass that moves with the car
    inertia += float((spec.wheels.inertia / subject.wheels("radius") ** 2).sum())
    hint = "The flywheel and the wheels must speed up too, and that takes some of the force."
    spinning = inertia * subject.forward("acceleration")
    working.step("−", "spinning up engine and wheels", spinning, digits=digits, unit="N", hint=hint)
    rolling = (
        subject.rolling_coefficients * subject.wheels("load") @ np.sign(subject.wheels("spin"))
    )
    hint = "Each tyre's load, times its rolling resistance on its surface."
    working.step("−", "rolling resistance", float(rolling), digits=digits, unit="N", hint=hint)
    working.result("push of the tyres", digits=digits, unit="N")
    hint = "The sum of every tyre's forward force."
    working.compare("the physics gave", _push(subject), digits=digits, unit="N", hint=hint)
    return working


def interference(subject: Subject, working: Working) -> str:
    """Why the tyres do not push as `engine_working` says, or "" if they do."""
    spec, rpm = subject.spec, subject.reading("rpm")
    if subject.reading("brake") > 0 or subject.reading("handbrake") > 0:
        return "The brakes are on, and they are not in this sum."
    if subject.gear == 0:
        return "In neutral the engine drives nothing."
    if rpm >= _AT_LIMITER * spec.engine.redline_rpm:
        return "The rev limiter is cutting the engine."
    ratio = spec.gearbox.total_ratio(subject.gear)
    shaft_rpm = np.repeat(spec.drive_shares / 2, 2) @ subject.wheels("spin") * ratio / RPM
    if abs(shaft_rpm - rpm) > _CLUTCH_SLIP * rpm + 1:
        return "The clutch is open or slipping, as in a start or a shift."
    most = spec.engine.peak_torque * abs(ratio) / spec.driven_radius
    if abs(working.totals[0] - _push(subject)) > _CUT * most:
        return "A shift, changing slip or a driving aid explains the gap."
    return ""


def gear_name(gear: int) -> str:
    return {-1: "reverse", 0: "neutral"}.get(gear, f"gear {gear}")


def _push(subject: Subject) -> float:
    return float(subject.wheels("forward_force").sum())


class Balance(NamedTuple):
    """What drives a car on the level at full throttle, and what holds it back."""

    spec: CarSpec
    rolling_coefficient: float
    slipstream: float = 0.0

    def drive(self, gear: int) -> tuple[Floats, Floats]:
        """Speeds from idle to the redline, and the force at each."""
        spec = self.spec
        rpm = np.linspace(spec.engine.idle_rpm, spec.engine.redline_rpm, _SAMPLES)
        speeds = rpm * RPM * spec.driven_radius / spec.gearbox.total_ratio(gear)
        return speeds, spec.wheel_torque(gear, rpm) / spec.driven_radius

    def load(self, speed: ArrayLike) -> Floats:
        wings = sum(axle.downforce_area for axle in self.spec.axles)
        return self.spec.body.mass * STANDARD_GRAVITY + wings * self._pressure(speed)

    def rolling(self, speed: ArrayLike) -> Floats:
        return self.rolling_coefficient * self.load(speed)

    def resistance(self, speed: ArrayLike) -> Floats:
        return self.spec.aero.drag_area * self._pressure(speed) + self.rolling(speed)

    def _pressure(self, speed: ArrayLike) -> Floats:
        return 0.5 * self.spec.aero.air_density * (1 - self.slipstream) * np.square(speed)


class TopSpeed(NamedTuple):
    speed: float
    gear: int
    at_redline: bool  # the revs run out before the curves cross


def balance_of(subject: Subject) -> Balance:
    rolling = float(subject.rolling_coefficients.mean())
    return Balance(subject.spec, rolling, subject.reading("slipstream"))


@lru_cache(maxsize=16)
def top_speed(balance: Balance) -> TopSpeed:
    """The fastest at which any gear matches the resistance. It is 0 if none can."""
    best = TopSpeed(0.0, 1, False)
    for gear in range(1, len(balance.spec.gearbox.ratios) + 1):
        speeds, forces = balance.drive(gear)
        spare = forces - balance.resistance(speeds)
        if spare[-1] >= 0:
            best = max(best, TopSpeed(float(speeds[-1]), gear, True))
        elif len(enough := np.flatnonzero(spare >= 0)):
            pair = [enough[-1] + 1, enough[-1]]
            best = max(best, TopSpeed(float(np.interp(0, spare[pair], speeds[pair])), gear, False))
    return best


def drag_working(subject: Subject) -> Working:
    """The forces now, beside those at the top speed."""
    balance, spec = balance_of(subject), subject.spec
    top, digits = top_speed(balance), digits_for(spec.rated_load)
    speeds = subject.speed, top.speed
    working = Working("now", "top speed")
    half = spec.aero.air_density / 2
    working.start("½ × air density", half, half, unit="kg/m³")
    area, hint = spec.aero.drag_area, "The drag coefficient, times the area seen from in front."
    working.step("×", "drag area", area, area, unit="m²", hint=hint)
    hint = "Speed counts twice, so twice the speed meets four times the drag."
    working.step("×", "speed", *speeds, digits=2, unit="m/s", hint=hint)
    working.step("×", "speed again", *speeds, digits=2, unit="m/s", hint=hint)
    if balance.slipstream:
        hint = "The share of the drag, and of the downforce, that is left in another car's wake."
        left = 1 - balance.slipstream
        working.step("×", "1 − slipstream", left, left, hint=hint)
    working.result("drag", digits=digits, unit="N")
    name = f"rolling: {balance.rolling_coefficient:.3f} × load"
    hint = "Rolling resistance on this surface. The load is the weight and any downforce."
    working.step("+", name, *balance.rolling(speeds).tolist(), digits=digits, unit="N", hint=hint)
    working.result("resistance", digits=digits, unit="N")
    at_top = float(np.interp(top.speed, *balance.drive(top.gear)))
    hint = "From the Engine panel. While it is more than the resistance, the car speeds up."
    forces = drive_force(subject), at_top
    working.compare("drive force", *forces, digits=digits, unit="N", hint=hint)
    return working
