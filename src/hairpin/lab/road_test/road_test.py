"""`test_drive`: drive a car through each manoeuvre, and turn the logs into figures."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.core.math import portable
from hairpin.lab.reports.car_report import car_report
from hairpin.lab.reports.page import page_kind
from hairpin.lab.road_test import manoeuvres
from hairpin.lab.road_test.figures import FIGURES, Measurements
from hairpin.lab.road_test.manoeuvres import QUARTER_MILE, SKIDPAD_RADIUS, STOPPED, Run
from hairpin.lab.road_test.runner import Routine, Trace, run_together
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike
from hairpin.util.units import KMH, MPH, STANDARD_GRAVITY

CAR_REPORT = page_kind("a test drive's report", "Test drive: ")
_HELD_FOR = 2.0  # s that a car must keep up its cornering for it to count
_LINEAR_RANGE = 0.4 * STANDARD_GRAVITY  # up to here tyres are nearly linear
_STEP_SPEED = 80 * KMH


@dataclass(frozen=True, eq=False, repr=False)
class RoadTest(Measurements):
    """What `test_drive` measured. A figure is `None` where the car can't do it."""

    def as_dict(self) -> dict[str, object]:
        """Its name, figures and warnings, ready for JSON."""
        figures = {figure.key: getattr(self, figure.key) for figure in FIGURES}
        return {"name": self.spec.name, **figures, "warnings": list(self.warnings)}

    def save_report(self, path: PathLike, *others: "RoadTest") -> None:
        """Write an offline HTML page of tables and charts, with any other cars overlaid."""
        for other in others:
            if not isinstance(other, RoadTest):
                raise InputError(f"compare it with results of test_drive, not {brief(other)}")
        car_report([self, *others]).save(path, CAR_REPORT)

    def __repr__(self) -> str:
        shown = "; ".join(f"{figure.label} {figure.show(self)}" for figure in FIGURES)
        return f"<RoadTest of {self.spec.name!r}: {shown}>"


def test_drive(
    spec: CarSpec, *, hz: float = 120, progress: Callable[[float], object] | None = None
) -> RoadTest:
    """Measure a car by driving it on flat tarmac. `progress` is told the share that is done."""
    if not isinstance(spec, CarSpec):
        raise InputError(f"a car's spec must come from hp.load_car(), not {brief(spec)}")
    return run_together([road_test(spec, hz, progress)], hz)[0]


test_drive.__test__ = False  # type: ignore[attr-defined]  # pytest must not take it for a test


def road_test(
    spec: CarSpec, hz: float, progress: Callable[[float], object] | None = None
) -> Routine[RoadTest]:
    report = progress or (lambda share: None)
    warnings = yield from manoeuvres.standing_faults(spec, hz)

    sprint = yield from manoeuvres.accelerate(spec, hz)
    warnings += manoeuvres.sprint_faults(spec, sprint)
    launch, top_speed = sprint.trace, float(sprint.trace.speed.max())
    traces = {"acceleration": launch}
    report(0.4)

    stop = None
    if top_speed >= manoeuvres.BRAKING_SPEED:
        run = yield from manoeuvres.brake(spec, hz)
        warnings += manoeuvres.braking_faults(spec, run)
        traces["braking"] = run.trace
        stop = run.trace if run.trace.speed[-1] <= STOPPED and not run.out_of_control else None

    grip = understeer = rise = overshoot = None
    tipped = False
    if top_speed > STOPPED:
        run, tipped = yield from manoeuvres.circle(spec, hz, top_speed)
        if grip := _best_held(run.trace):
            traces["skidpad"], understeer = run.trace, _understeer(spec, run.trace, grip)
        elif not tipped:
            warnings.append(manoeuvres.CANNOT_TURN)
    warnings += manoeuvres.cornering_faults(spec, tipped, understeer)
    report(0.8)

    if grip:
        run = yield from _step_to(
            spec, hz, min(_STEP_SPEED, 0.8 * top_speed), min(_LINEAR_RANGE, grip / 2)
        )
        traces["step_steer"] = run.trace
        rise, overshoot = _yaw_response(run)
    report(1.0)

    return RoadTest(
        spec=spec,
        hz=hz,
        zero_to_100_kmh_s=_on_reaching(launch.speed, 100 * KMH, launch.time),
        zero_to_60_mph_s=_on_reaching(launch.speed, 60 * MPH, launch.time),
        quarter_mile_s=_on_reaching(launch.distance, QUARTER_MILE, launch.time),
        quarter_mile_kmh=_on_reaching(launch.distance, QUARTER_MILE, launch.speed / KMH),
        top_speed_kmh=top_speed / KMH
        if top_speed > STOPPED and not sprint.out_of_control
        else None,
        braking_from_100_kmh_m=float(stop.distance[-1]) if stop else None,
        braking_from_60_mph_m=_distance_left(stop, 60 * MPH) if stop else None,
        skidpad_g=grip / STANDARD_GRAVITY if grip else None,
        understeer_deg_per_g=understeer,
        step_steer_rise_s=rise,
        step_steer_overshoot_percent=overshoot,
        warnings=tuple(warnings),
        traces=MappingProxyType(traces),
    )


def _on_reaching(rising: Floats, level: float, reading: Floats) -> float | None:
    """A reading at the moment when `rising` first reaches a level, between two samples."""
    after = int(np.argmax(rising >= level))
    if after == 0:
        return None
    return float(
        portable.interp(level, rising[after - 1 : after + 1], reading[after - 1 : after + 1])
    )


def _distance_left(stop: Trace, speed: float) -> float | None:
    return _on_reaching(-stop.speed, -speed, stop.distance[-1] - stop.distance)


def _best_held(skidpad: Trace) -> float | None:
    """The highest lateral acceleration, as a mean over a few seconds."""
    count = int(np.count_nonzero(skidpad.time < _HELD_FOR))
    on_course = np.abs(skidpad.yaw_rate * SKIDPAD_RADIUS - skidpad.speed) < 0.2 * skidpad.speed
    if np.count_nonzero(on_course) <= count:
        return None
    sums = np.cumsum([0.0, *skidpad.lateral_acceleration])
    return float((sums[count:] - sums[:-count]).max() / count)


def _understeer(spec: CarSpec, skidpad: Trace, grip: float) -> float | None:
    """The slope K in: steering angle = wheelbase / radius + K × lateral acceleration."""
    lateral = skidpad.lateral_acceleration
    most = min(_LINEAR_RANGE, 0.6 * grip)
    gentle = (lateral > most / 4) & (np.maximum.accumulate(lateral) < most)
    if not gentle.any() or np.ptp(lateral[gentle]) < most / 2:
        return None
    # The driver does not hold the radius exactly, so take the geometry out sample by sample.
    geometric = skidpad.yaw_rate[gentle] / (skidpad.speed[gentle] * abs(spec.curvature_per_radian))
    extra, spread = np.abs(skidpad.steer_angle[gentle]) - geometric, lateral[gentle]
    spread = spread - spread.mean()
    slope = portable.dot(spread, extra) / portable.dot(spread, spread)  # by least squares
    return math.degrees(slope) * STANDARD_GRAVITY


def _step_to(spec: CarSpec, hz: float, speed: float, lateral: float) -> Routine[Run]:
    """A step steer that ends at about a lateral acceleration. A few tries find its angle."""
    angle = lateral / (speed * speed * spec.curvature_per_radian)
    for _ in range(5):
        run = yield from manoeuvres.step_steer(spec, hz, speed, angle)
        reached = math.inf if run.out_of_control else run.trace.lateral_acceleration[-1] / lateral
        if abs(reached - 1) < 0.05:
            break
        angle /= float(np.clip(reached, 1 / 3, 3))
    return run


def _yaw_response(step: Run) -> tuple[float | None, float | None]:
    """The time to 90% of the final yaw rate, and the overshoot, if the yaw rate settles at all."""
    time, yaw_rate = step.trace.time, step.trace.yaw_rate
    late = yaw_rate[time > time[-1] - 0.5]
    steady = float(late.mean())
    if step.out_of_control or np.ptp(late) >= 0.05 * steady:
        return None, None
    return _on_reaching(yaw_rate, 0.9 * steady, time), 100 * float(yaw_rate.max() / steady - 1)
