"""The page of a test drive. Each car keeps one colour in every chart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.core.vehicle.part import RPM
from hairpin.lab.reports.page import Chart, Page
from hairpin.lab.road_test.figures import Measurements, distinct_names, figure_rows
from hairpin.lab.road_test.manoeuvres import QUARTER_MILE, SKIDPAD_RADIUS, resistance
from hairpin.lab.road_test.runner import Trace
from hairpin.util.arrays import Floats
from hairpin.util.units import KMH, STANDARD_GRAVITY

_GAP = [np.nan]


class _Entry(NamedTuple):
    colour: int
    name: str
    test: Measurements


def car_report(tests: Sequence[Measurements]) -> Page:
    names = distinct_names(tests)
    cars = [_Entry(n, *pair) for n, pair in enumerate(zip(names, tests, strict=True))]
    page = Page(f"Test drive: {', '.join(names)}")
    rates = " and ".join(dict.fromkeys(f"{test.hz:g}" for test in tests))
    page.paragraph(
        f"Measured by driving on level, dry tarmac, at {rates} Hz, with the assists as they are "
        "set. A dash marks what a car can't do."
    )
    for car in cars:
        for warning in car.test.warnings:
            page.warning(f"{car.name}: {warning}")
    page.table(["", *names], [*_spec_rows([test.spec for test in tests]), *figure_rows(tests)])

    page.heading("In a straight line")
    page.charts(_sprint(cars), *_straight_runs(cars))
    page.heading("In a corner")
    page.paragraph(
        f"On the skidpad, a circle of radius {SKIDPAD_RADIUS:.1f} m, a line that rises is "
        "understeer, and it ends at the car's limit. The step steer shows how quickly and how "
        "cleanly the car answers the wheel."
    )
    page.charts(_skidpad(cars), _step_steer(cars))
    page.heading("Engine and gears")
    page.paragraph(
        "Each gear's force is at full throttle. The top speed is where the force meets the "
        "resistance of air and tyres."
    )
    page.charts(_engine(cars), _gears(cars))
    page.heading("Tyres")
    page.paragraph("Force over load, on tarmac at the rated load, before each axle's own grip.")
    page.charts(*_tyres(cars))
    return page


def _spec_rows(specs: Sequence[CarSpec]) -> list[list[str]]:
    return [
        ["Mass", *(f"{spec.body.mass:.0f} kg" for spec in specs)],
        ["Power", *(f"{spec.engine.peak_power / 1e3:.0f} kW" for spec in specs)],
        ["Drive", *(spec.drivetrain.layout for spec in specs)],
    ]


def _with_trace(cars: Sequence[_Entry], run: str) -> list[tuple[_Entry, Trace]]:
    return [(car, car.test.traces[run]) for car in cars if run in car.test.traces]


def _mark(
    chart: Chart, car: _Entry, x: Sequence[float], y: Sequence[float], notes: Sequence[str]
) -> None:
    chart.markers(car.name, x, y, colour=car.colour, notes=notes)["showlegend"] = False


def _sprint(cars: Sequence[_Entry]) -> Chart:
    chart = Chart("Standing quarter mile", "Time, s", "Speed, km/h")
    for car, trace in _with_trace(cars, "acceleration"):
        shown, test = trace.distance <= QUARTER_MILE, car.test
        chart.line(car.name, trace.time[shown], trace.speed[shown] / KMH, colour=car.colour)
        if test.quarter_mile_s and test.quarter_mile_kmh:
            _mark(chart, car, [test.quarter_mile_s], [test.quarter_mile_kmh], ["Quarter mile"])
        if test.zero_to_100_kmh_s and test.zero_to_100_kmh_s <= trace.time[shown][-1]:
            _mark(chart, car, [test.zero_to_100_kmh_s], [100], ["100 km/h"])
    return chart


def _straight_runs(cars: Sequence[_Entry]) -> list[Chart]:
    top_speed = Chart("On to top speed", "Time, s", "Speed, km/h")
    revs = Chart("Revs through the gears", "Speed, km/h", "Engine speed, rpm")
    braking = Chart("Braking from 100 km/h", "Distance, m", "Speed, km/h")
    for car, trace in _with_trace(cars, "acceleration"):
        top_speed.line(car.name, trace.time, trace.speed / KMH, colour=car.colour)
        revs.line(car.name, trace.speed / KMH, trace.rpm, colour=car.colour)
    for car, trace in _with_trace(cars, "braking"):
        braking.line(car.name, trace.distance, trace.speed / KMH, colour=car.colour)
    revs.layout["yaxis"]["rangemode"] = "tozero"
    return [top_speed, revs, braking]


def _skidpad(cars: Sequence[_Entry]) -> Chart:
    chart = Chart("Skidpad", "Lateral acceleration, g", "Steering angle of the road wheels, °")
    for car, trace in _with_trace(cars, "skidpad"):
        lateral = trace.lateral_acceleration / STANDARD_GRAVITY
        shown = slice(int(np.argmax(lateral >= (car.test.skidpad_g or 0))) + 1)
        angle = np.degrees(trace.steer_angle[shown])
        chart.line(car.name, lateral[shown], angle, colour=car.colour)
    chart.layout["xaxis"]["rangemode"] = chart.layout["yaxis"]["rangemode"] = "tozero"
    return chart


def _step_steer(cars: Sequence[_Entry]) -> Chart:
    chart = Chart("Step steer", "Time, s", "Yaw rate, °/s")
    for car, trace in _with_trace(cars, "step_steer"):
        step = f"{np.degrees(trace.steer_angle[-1]):.1f}° at {trace.speed[-1] / KMH:.0f} km/h"
        yaw_rate = np.degrees(trace.yaw_rate)
        chart.line(f"{car.name}: {step}", trace.time, yaw_rate, colour=car.colour)
        if rise := car.test.step_steer_rise_s:
            _mark(chart, car, [rise], [float(np.interp(rise, trace.time, yaw_rate))], ["90%"])
    return chart


def _rev_range(spec: CarSpec) -> Floats:
    return np.linspace(spec.engine.idle_rpm, spec.engine.redline_rpm, 200)


def _engine(cars: Sequence[_Entry]) -> Chart:
    chart = Chart("Torque and power", "Engine speed, rpm", "Torque, N·m", right_title="Power, kW")
    for colour, name, test in cars:
        rpm = _rev_range(test.spec)
        torque = test.spec.engine.torque(rpm)
        power = torque * rpm * RPM / 1e3
        chart.line(f"{name}: torque", rpm, torque, colour=colour)
        chart.line(f"{name}: power", rpm, power, colour=colour, dash="dash", right=True)
    chart.layout["yaxis"]["rangemode"] = chart.layout["yaxis2"]["rangemode"] = "tozero"
    chart.layout["yaxis2"]["tickmode"] = "auto"
    return chart


def _in_gear(spec: CarSpec, gear: int, rpm: Floats) -> tuple[Floats, Floats]:
    """The speed in km/h, with no wheelspin, and the force at the wheels in kN."""
    speed = rpm * RPM * spec.driven_radius / spec.gearbox.total_ratio(gear)
    return speed / KMH, spec.wheel_torque(gear, rpm) / spec.driven_radius / 1e3


def _gears(cars: Sequence[_Entry]) -> Chart:
    chart = Chart("Wheel force in each gear, and shift points", "Speed, km/h", "Force, kN")
    for car in cars:
        spec = car.test.spec
        gears = range(1, len(spec.gearbox.ratios) + 1)
        curves = [_in_gear(spec, gear, np.append(_rev_range(spec), _GAP)) for gear in gears]
        speed, force = np.concatenate(curves, axis=1)
        chart.line(car.name, speed, force, colour=car.colour)

        shifts = [(gear, spec.gear_ranges_rpm[gear - 1][1]) for gear in gears[:-1]]
        points = np.reshape([_in_gear(spec, gear, np.array(rpm)) for gear, rpm in shifts], (-1, 2))
        notes = [f"{gear} to {gear + 1} at {rpm:.0f} rpm" for gear, rpm in shifts]
        _mark(chart, car, points[:, 0].tolist(), points[:, 1].tolist(), notes)

        speeds = np.linspace(0, np.nanmax(speed), 100)
        against = resistance(spec, speeds * KMH) / 1e3
        chart.line(f"{car.name}: resistance", speeds, against, colour=car.colour, dash="dot")
    return chart


def _tyres(cars: Sequence[_Entry]) -> tuple[Chart, Chart]:
    forward = Chart("Forward grip", "Slip ratio", "Force / load")
    lateral = Chart("Sideways grip", "Slip angle, °", "Force / load")
    slip_ratio, degrees = np.linspace(0, 1, 401), np.linspace(0, 40, 401)
    for colour, name, test in cars:
        tyres = test.spec.tyres
        along = tyres.forward.grip(slip_ratio) * tyres.forward_grip
        across = tyres.lateral.grip(np.radians(degrees)) * tyres.lateral_grip
        forward.line(name, slip_ratio, along, colour=colour)
        lateral.line(name, degrees, across, colour=colour)
    return forward, lateral
