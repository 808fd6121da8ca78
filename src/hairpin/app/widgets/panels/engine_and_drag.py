"""The Engine and Drag panels: from torque to drive force, and from that to the top speed."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui
from numpy.typing import ArrayLike

from hairpin.app.widgets import theme
from hairpin.app.widgets.panels import chart
from hairpin.app.widgets.panels.car_sample import CarSample
from hairpin.app.widgets.panels.chart import PALETTE, Axis, Calculation, digits_for
from hairpin.content.cars.spec import CarSpec
from hairpin.core.vehicle.part import RPM
from hairpin.overlay.wording import SPEED_UNITS, speed_text
from hairpin.util.arrays import Floats
from hairpin.util.units import STANDARD_GRAVITY

_AT_LIMITER = 0.995  # of the redline
_CLUTCH_SLIP = 0.03  # of the revs: any more is not rounding
_CUT = 0.05  # of the engine's greatest force: any more is not the lag of one step
_SAMPLES = 400  # along each gear's curve
_RESISTANCE = PALETTE[0]
_NUMBERED_AT = 0.8  # of the way along its curve, a gear pulls harder than any other


def crank_torque(sample: CarSample) -> float:
    """What the throttle asks of the engine, before the gears take their share."""
    engine, rpm, throttle = sample.spec.engine, sample.reading("rpm"), sample.reading("throttle")
    return float(throttle * engine.torque(rpm) - (1 - throttle) * engine.braking(rpm))


def _drive_calculation(sample: CarSample) -> Calculation:
    spec, gear = sample.spec, sample.gear
    engine, gearbox, radius = spec.engine, spec.gearbox, spec.driven_radius
    rpm, throttle = sample.reading("rpm"), sample.reading("throttle")
    ratio = gearbox.total_ratio(gear)
    fine, digits = digits_for(engine.peak_torque), digits_for(spec.rated_load)
    calc = Calculation()
    calc.start(f"torque curve at {rpm:.0f} rpm", float(engine.torque(rpm)), digits=fine, unit="N·m")
    calc.step("×", "throttle", throttle, hint="0 is shut, and 1 is wide open.")
    hint = "The share of the torque that the gears pass on."
    calc.step("×", "efficiency", float(gearbox.efficiency_at(gear, rpm)), hint=hint)
    braking = float((1 - throttle) * engine.braking(rpm))
    hint = "The lower curve, times (1 − throttle)."
    calc.step("−", "engine braking", braking, digits=fine, unit="N·m", hint=hint)
    hint = "Turns in for each turn out. What gears take from speed they give to torque."
    calc.step("×", f"ratio of {gear_name(gear)}", ratio / gearbox.final_drive, hint=hint)
    calc.step("×", "final drive", gearbox.final_drive, hint=hint)
    calc.result("torque at the wheels", digits=digits, unit="N·m")
    calc.step("÷", "wheel radius", radius, unit="m")
    calc.result("drive force", digits=digits, unit="N")
    return calc


def drive_force(sample: CarSample) -> float:
    """Positive when the engine drives the car, in reverse too."""
    return _drive_calculation(sample).totals[0] * (-1 if sample.gear < 0 else 1)


def engine_calculation(sample: CarSample) -> Calculation:
    calc, spec = _drive_calculation(sample), sample.spec
    digits = digits_for(spec.rated_load)
    gearing = spec.gearbox.total_ratio(sample.gear) / spec.driven_radius
    inertia = spec.engine.inertia * gearing**2  # as a mass that moves with the car
    inertia += float((spec.wheels.inertia / sample.wheels("radius") ** 2).sum())
    hint = "The flywheel and the wheels must speed up too, and that takes some of the force."
    spinning = inertia * sample.forward("acceleration")
    calc.step("−", "spinning up engine and wheels", spinning, digits=digits, unit="N", hint=hint)
    rolling = sample.rolling_coefficients * sample.wheels("load") @ np.sign(sample.wheels("spin"))
    hint = "Each tyre's load, times its rolling resistance on its surface."
    calc.step("−", "rolling resistance", float(rolling), digits=digits, unit="N", hint=hint)
    calc.result("push of the tyres", digits=digits, unit="N")
    hint = "The sum of every tyre's forward force."
    calc.compare("the physics gave", _push(sample), digits=digits, unit="N", hint=hint)
    return calc


def interference(sample: CarSample, calc: Calculation) -> str:
    """Why the tyres do not push as `engine_calculation` says, or "" if they do."""
    spec, rpm = sample.spec, sample.reading("rpm")
    if sample.reading("brake") > 0 or sample.reading("handbrake") > 0:
        return "The brakes are on, and they are not in this sum."
    if sample.gear == 0:
        return "In neutral the engine drives nothing."
    if rpm >= _AT_LIMITER * spec.engine.redline_rpm:
        return "The rev limiter is cutting the engine."
    ratio = spec.gearbox.total_ratio(sample.gear)
    shaft_rpm = np.repeat(spec.drive_shares / 2, 2) @ sample.wheels("spin") * ratio / RPM
    if abs(shaft_rpm - rpm) > _CLUTCH_SLIP * rpm + 1:
        return "The clutch is open or slipping, as in a start or a shift."
    most = spec.engine.peak_torque * abs(ratio) / spec.driven_radius
    if abs(calc.totals[0] - _push(sample)) > _CUT * most:
        return "A shift, changing slip or a driving aid explains the gap."
    return ""


def gear_name(gear: int) -> str:
    return {-1: "reverse", 0: "neutral"}.get(gear, f"gear {gear}")


def _push(sample: CarSample) -> float:
    return float(sample.wheels("forward_force").sum())


class ForceBalance(NamedTuple):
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


def balance_of(sample: CarSample) -> ForceBalance:
    rolling = float(sample.rolling_coefficients.mean())
    return ForceBalance(sample.spec, rolling, sample.reading("slipstream"))


@lru_cache(maxsize=16)
def top_speed(balance: ForceBalance) -> TopSpeed:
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


def drag_calculation(sample: CarSample) -> Calculation:
    """The forces now, beside those at the top speed."""
    balance, spec = balance_of(sample), sample.spec
    top, digits = top_speed(balance), digits_for(spec.rated_load)
    speeds = sample.speed, top.speed
    calc = Calculation("now", "top speed")
    half = spec.aero.air_density / 2
    calc.start("½ × air density", half, half, unit="kg/m³")
    area, hint = spec.aero.drag_area, "The drag coefficient, times the area seen from in front."
    calc.step("×", "drag area", area, area, unit="m²", hint=hint)
    hint = "Speed counts twice, so twice the speed meets four times the drag."
    calc.step("×", "speed", *speeds, digits=2, unit="m/s", hint=hint)
    calc.step("×", "speed again", *speeds, digits=2, unit="m/s", hint=hint)
    if balance.slipstream:
        hint = "The share of the drag, and of the downforce, that is left in another car's wake."
        left = 1 - balance.slipstream
        calc.step("×", "1 − slipstream", left, left, hint=hint)
    calc.result("drag", digits=digits, unit="N")
    name = f"rolling: {balance.rolling_coefficient:.3f} × load"
    hint = "Rolling resistance on this surface. The load is the weight and any downforce."
    calc.step("+", name, *balance.rolling(speeds).tolist(), digits=digits, unit="N", hint=hint)
    calc.result("resistance", digits=digits, unit="N")
    at_top = float(np.interp(top.speed, *balance.drive(top.gear)))
    hint = "From the Engine panel. While it is more than the resistance, the car speeds up."
    forces = drive_force(sample), at_top
    calc.compare("drive force", *forces, digits=digits, unit="N", hint=hint)
    return calc


class EnginePanel:
    def __init__(self) -> None:
        self._explain = chart.cache_last(_explain)

    def draw(self, now: CarSample, held: CarSample) -> None:
        calc, remark = self._explain(held)
        _draw_chart(now, chart.room_above(1 + chart.lines_in(calc)))
        chart.write_calculation(calc)
        chart.write_line(remark, theme.MUTED)


def _explain(sample: CarSample) -> tuple[Calculation, str]:
    calc = engine_calculation(sample)
    return calc, interference(sample, calc)


def _draw_chart(sample: CarSample, height: float) -> None:
    engine, rpm = sample.spec.engine, sample.reading("rpm")
    redline, span = engine.redline_rpm, max(engine.peak_torque + engine.braking_torque, 1e-3)
    low, high = -engine.braking_torque - 0.14 * span, engine.peak_torque + 0.16 * span
    across, up = Axis(0, 1.06 * redline, "engine speed (rpm)"), Axis(low, high, "torque (N·m)")
    with chart.axes("engine", across, up, height) as visible:
        if not visible:
            return
        revs = np.linspace(engine.idle_rpm, redline, 200)
        full, shut = engine.torque(revs), -engine.braking(revs)
        chart.line([redline, redline], [low, high], chart.faint(theme.BAD, 0.8), 1)
        chart.line(
            [rpm, rpm], [-engine.braking(rpm), engine.torque(rpm)], chart.faint(theme.TEXT), 1
        )
        chart.line(revs, full, theme.ACCENT, 2.2)
        chart.line(revs, shut, PALETTE[0])
        chart.note(redline, 0, "redline", theme.BAD, (-1, -1))
        chart.note(revs[full.argmax()], full.max(), "full throttle", theme.ACCENT, (0, -1.4))
        chart.note(revs[100], shut[100], "throttle shut", PALETTE[0], (-1, 1))
        chart.dot(rpm, crank_torque(sample), theme.TEXT)


class DragPanel:
    def __init__(self) -> None:
        self._zoomed = False
        self._gears, self._calculation = (
            chart.cache_last(_gears),
            chart.cache_last(drag_calculation),
        )

    def draw(self, now: CarSample, held: CarSample, units: str) -> None:
        self._draw_legend()
        balance = balance_of(held)
        calc, top = self._calculation(held), top_speed(balance)
        self._draw_chart(now, balance, units, chart.room_above(2 + chart.lines_in(calc)))
        chart.write_calculation(calc, _RESISTANCE)
        if not top.speed:
            chart.write_line("No gear can overcome the resistance here.", theme.GOOD)
            return
        speed = speed_text(top.speed, units)
        chart.write_line(f"Top speed on the level: {speed}, in gear {top.gear}.", theme.GOOD)
        why = (
            "the engine reaches its redline" if top.at_redline else "drive force equals resistance"
        )
        chart.write_line(f"That is where {why}.", theme.MUTED)

    def _draw_legend(self) -> None:
        with theme.font(13):
            _, self._zoomed = imgui.checkbox("Zoom in", self._zoomed)
            for name, colour in ("drive in each gear", theme.ACCENT), ("resistance", _RESISTANCE):
                imgui.same_line(0, 14 * theme.scale())
                imgui.text_colored(colour, f"— {name}")

    def _draw_chart(
        self, sample: CarSample, balance: ForceBalance, units: str, height: float
    ) -> None:
        unit, top = SPEED_UNITS[units], top_speed(balance)
        fastest, strongest = self._extent(sample.spec)
        across, up = Axis(0, fastest / unit, f"speed ({units})"), Axis(0, strongest, "force (N)")
        with chart.axes("drag", across, up, height) as visible:
            if not visible:
                return
            for gear, (speeds, forces) in enumerate(self._gears(sample.spec), start=1):
                colour = theme.ACCENT if gear == sample.gear else chart.faint(theme.ACCENT, 0.45)
                chart.line(speeds / unit, forces, colour, 2.2 if gear == sample.gear else 1.2)
                at = round(_NUMBERED_AT * len(speeds))
                if forces[at] < strongest and speeds[at] < fastest:
                    chart.note(speeds[at] / unit, forces[at], str(gear), theme.ACCENT, (0.5, -0.8))
            speeds = np.linspace(0, fastest, 60)
            chart.line(speeds / unit, balance.rolling(speeds), chart.faint(_RESISTANCE, 0.5), 1.2)
            chart.line(speeds / unit, balance.resistance(speeds), _RESISTANCE, 2.2)
            chart.line([top.speed / unit] * 2, [0, strongest], theme.GOOD, 1)
            chart.note(top.speed / unit, strongest, "top speed", theme.GOOD, (-1, 1))
            speed = sample.speed
            chart.dot(speed / unit, float(balance.resistance(speed)), _RESISTANCE, 3.8)
            chart.dot(speed / unit, drive_force(sample), theme.TEXT)

    def _extent(self, spec: CarSpec) -> tuple[float, float]:
        """The axes' greatest speed and force: on tarmac, so that a kerb does not shake them."""
        balance = ForceBalance(spec, spec.tyres.rolling_resistance)
        top, gears = top_speed(balance), self._gears(spec)
        strongest = 1.15 * max(float(forces.max()) for _, forces in gears)
        if self._zoomed:
            strongest = min(strongest, 2.5 * float(np.interp(top.speed, *gears[top.gear - 1])))
        return 1.15 * (top.speed or float(gears[-1][0][-1])), max(strongest, 1.0)


def _gears(spec: CarSpec) -> list[tuple[Floats, Floats]]:
    return [ForceBalance(spec, 0.0).drive(n + 1) for n in range(len(spec.gearbox.ratios))]
