"""How a car shows itself in a notebook: its plan, its gears and its engine."""

import numpy as np

from hairpin.content.cars.settings import CarSettings
from hairpin.core.vehicle.part import RPM
from hairpin.util.charts.line_chart import COLOURS, GREY, Chart, Trace, draw_charts
from hairpin.util.units import KMH

_BOX = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)]) / 2


def draw_car(spec: CarSettings) -> str:
    engine = spec.engine
    rpm = np.linspace(engine.idle_rpm, engine.redline_rpm, 60)
    torque = engine.torque(rpm)
    facts = f"{spec.body.mass:,.0f} kg, {engine.peak_power / 1e3:,.0f} kW, {spec.drivetrain.layout}"
    charts = [
        Chart("forward, m", "left, m", _plan(spec), is_map=True),
        Chart("speed, km/h", "push in each gear, kN", _gears(spec)),
        Chart("rpm", "torque, N·m", [Trace("", rpm, torque)]),
        Chart("rpm", "power, kW", [Trace("", rpm, torque * rpm * RPM / 1e3)]),
    ]
    return draw_charts(f"{spec.name}: {facts}", charts)


def _plan(spec: CarSettings) -> list[Trace]:
    middle = (spec.axles[0].position + spec.axles[-1].position) / 2
    outline = _BOX * (spec.body.length, spec.body.width) + (middle, 0)
    traces = [Trace("", outline[:, 0], outline[:, 1], GREY)]
    for n, mount in enumerate(spec.wheel_mounts):
        x, y = (_BOX * (2 * spec.wheel_radii[n // 2], spec.wheels.width) + mount[:2]).T
        driven = spec.drive_shares[n // 2] > 0
        traces.append(Trace("driven wheel", x, y, COLOURS[0]) if driven else Trace("", x, y, GREY))
    return [*traces, Trace("centre of mass", [0], [0], COLOURS[2], dots=True)]


def _gears(spec: CarSettings) -> list[Trace]:
    rpm, traces = np.linspace(spec.engine.idle_rpm, spec.engine.redline_rpm, 40), []
    for gear in range(1, len(spec.gearbox.ratios) + 1):
        speed = rpm * RPM / spec.gearbox.total_ratio(gear) * spec.driven_radius
        push = spec.wheel_torque(gear, rpm) / spec.driven_radius
        traces.append(Trace("", speed / KMH, push / 1e3))
    speed = np.linspace(0, np.max([trace.x for trace in traces]) * KMH, 40)
    drag = spec.aero.air_density * spec.aero.drag_area * speed**2 / 2
    return [*traces, Trace("drag", speed / KMH, drag / 1e3, COLOURS[1], dashed=True)]
