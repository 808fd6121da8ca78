"""The figures on the panels must work out on a calculator, to what the physics did."""

import math
import operator

import numpy as np
import pytest

import hairpin as hp
from hairpin.app.widgets.panels import engine_and_drag
from hairpin.app.widgets.panels.car_sample import CarSample
from hairpin.app.widgets.panels.tyres import tyres_of
from hairpin.overlay.world_frames import WorldFrames

SIGNS = {"+": operator.add, "−": operator.sub, "×": operator.mul, "÷": operator.truediv}
UNAIDED = {"assists.abs": False, "assists.traction": False, "assists.stability": False}
MODELS = {
    "magic formula": {},
    "multiplier": {"tyres.forward_grip": 0.8, "tyres.lateral_grip": 0.6, "axles.1.grip": 1.3},
    "points": {
        "tyres.forward": [[0.05, 0.8], [0.12, 1.1], [0.6, 0.7]],
        "tyres.lateral": [[0, 0], [0.1, 1.0], [0.3, 0.6]],
    },
    "function": {"tyres.lateral": lambda slip: 1.1 * math.tanh(12 * slip) / (1 + slip)},
    "no side grip": {"tyres.lateral_grip": 0},
}


def number(text):
    return float(text.replace("−", "-"))


def calculate(calc, column=0):
    """Key in every line as it is shown, check each result, and return the figures by name."""
    total, figures = None, {}
    for line in calc.lines:
        text = line.figures[column]
        value = figures[line.name] = number(text)
        if line.sign == "=":
            last_digit = 10.0 ** -len(text.partition(".")[2])
            assert abs(total - value) <= 0.5001 * last_digit, line
        total = SIGNS[line.sign](total, value) if line.sign in SIGNS else value
    return figures


def evaluate(formula):
    for shown, typed in {"·": "*", "−": "-", "²": "**2", "√": "sqrt"}.items():
        formula = formula.replace(shown, typed)
    if "atan " in formula:
        formula = formula.replace("atan ", "atan(") + ")"
    return eval(formula, vars(math).copy())


def start(spec, surface="tarmac", speed=0.0):
    world = hp.World(hp.Ground.flat(surface))
    car = world.add_car(spec, speed=speed)
    frames = WorldFrames(world)
    return world, car, lambda: CarSample(frames.frame(), 0, world.ground)


def eight_wheeler():
    axles = [axle.model_dump() for axle in hp.load_car("truck").axles]
    return hp.load_car("truck").change(
        {"axles": [axles[0], axles[0] | {"position": 1.2}, *axles[1:]]}
    )


def check_tyres(spec, surface):
    """Corner under power, then slide with the brakes locked."""
    world, car, sample = start(spec.change(UNAIDED), surface, speed=22.0)
    slips = []
    for controls in ({"throttle": 0.25, "steer": 0.12}, {"throttle": 0, "brake": 1, "steer": 0.5}):
        car.control(**controls)
        world.run(0.8)
        for tyre, wheel in zip(tyres_of(sample()), car.wheels, strict=True):
            slips.append(tyre.slip)
            # Slips are shown to four decimals, and divided by about 0.1.
            assert evaluate(tyre.slip_formula()) == pytest.approx(tyre.slip, rel=1e-3, abs=1e-3)
            # The solver reads its curve at the slip that a step begins with, and the readings are
            # from the step's end. That is worth under 1% of the load; a missing factor is far more.
            close = 0.01 * wheel.load + 1
            forces = wheel.forward_force, wheel.lateral_force
            for column, (way, force) in enumerate(zip(tyre.directions, forces, strict=True)):
                shown = calculate(tyre.calculation(), column)
                grip = evaluate(way.formula(tyre.slip))
                assert grip == pytest.approx(shown["grip from the curve"], abs=0.002)
                assert shown["force"] == pytest.approx(force, abs=close)
                assert shown["the physics gave"] == pytest.approx(force, abs=0.5)
            assert tyre.curve(np.array([tyre.slip]))[0] == pytest.approx(
                math.hypot(*forces), abs=close
            )
    assert min(slips) < 1 < 3 < max(slips)  # both gripping and sliding were tried


def smooth(name):
    return hp.Surface(**hp.SURFACES[name].model_dump() | {"roughness": 0})


@pytest.mark.parametrize("surface", ["tarmac", "wet", "gravel"])
@pytest.mark.parametrize("model", MODELS)
def test_a_tyres_figures_multiply_out_to_its_force(model, surface):
    check_tyres(hp.load_car("roadster").change(MODELS[model]), smooth(surface))


@pytest.mark.parametrize("name", ["kart", "formula", "truck", "eight wheels"])
def test_so_do_those_of_every_wheel_of_other_cars(name):
    check_tyres(eight_wheeler() if name == "eight wheels" else hp.load_car(name), smooth("dirt"))


def test_so_do_those_of_a_measured_tyre(shared):
    file = shared / "data/tyres/MagicFormula61_Parameters.tir"
    check_tyres(hp.load_car("roadster").change({"tyres.file": str(file)}), "tarmac")


@pytest.mark.parametrize("throttle", [0.0, 0.5, 1.0])
@pytest.mark.parametrize("name", ["roadster", "kart", "truck", "rally"])
def test_the_engines_figures_come_to_the_push_of_the_tyres(name, throttle):
    world, car, sample = start(hp.load_car(name).change({"gearbox.mode": "manual"}), speed=24.0)
    car.control(throttle=throttle)
    world.run(1.0)
    calc = engine_and_drag.engine_calculation(sample())
    shown, push = calculate(calc), sum(wheel.forward_force for wheel in car.wheels)

    assert engine_and_drag.interference(sample(), calc) == ""
    # Slip makes the wheels speed up a few percent faster than the car, and inertia is a tenth.
    assert shown["push of the tyres"] == pytest.approx(push, rel=0.01, abs=2)
    torque = sum(wheel.drive_torque for wheel in car.wheels)
    ratio, spec = car.spec.gearbox.total_ratio(car.gear), car.spec
    flywheel = spec.engine.inertia * ratio**2 * car.local_acceleration[0] / spec.driven_radius
    assert shown["torque at the wheels"] - flywheel == pytest.approx(torque, rel=0.01, abs=0.5)


def test_the_engine_panel_says_what_its_sum_leaves_out():
    world, car, sample = start(hp.load_car("roadster"))

    def reason(seconds, **controls):
        car.control(**controls)
        world.run(seconds)
        return engine_and_drag.interference(sample(), engine_and_drag.engine_calculation(sample()))

    assert "clutch" in reason(0.3, throttle=0.5)
    assert "limiter" in reason(8, throttle=1, gear=1)
    assert "neutral" in reason(0.5, throttle=0, gear=0)
    assert "brakes" in reason(0.5, brake=1)


@pytest.mark.parametrize(
    ("name", "changes", "surface", "at_redline"),
    [
        ("roadster", {}, "tarmac", False),
        ("kart", {}, "tarmac", False),
        ("truck", {}, "dirt", False),
        ("formula", {"gearbox.final_drive": 7}, "tarmac", True),
    ],
)
def test_a_car_reaches_the_top_speed_that_is_shown(name, changes, surface, at_redline):
    world, car, sample = start(hp.load_car(name).change(changes), smooth(surface), speed=20.0)
    car.control(throttle=1)
    world.run(200)
    top = engine_and_drag.top_speed(engine_and_drag.balance_of(sample()))
    now, predicted = (calculate(engine_and_drag.drag_calculation(sample()), n) for n in (0, 1))

    assert (top.gear, top.at_redline) == (car.gear, at_redline)
    # The chart leaves out tyre slip, which is up to 2% of the speed.
    assert predicted["speed"] == pytest.approx(car.speed, rel=0.02)
    if not at_redline:
        for shown in now, predicted:
            assert shown["drive force"] == pytest.approx(shown["resistance"], rel=0.005)


def test_the_drag_that_is_shown_in_a_slipstream_is_what_slows_the_car():
    spec = hp.load_car("roadster").change({"tyres.forward_grip": 0})
    world, car, sample = start(spec, smooth("tarmac"), speed=40.0)
    world.add_car(spec, (10, 0), speed=40.0)
    world.step(4)
    shown = calculate(engine_and_drag.drag_calculation(sample()), 0)
    assert car.slipstream > 0.15
    # The panel rounds its figures to three digits.
    assert shown["drag"] == pytest.approx(-car.acceleration[0] * spec.body.mass, rel=0.005)


def test_an_engine_too_weak_to_move_has_no_top_speed():
    spec = hp.load_car("truck").change({"engine.torque_curve": [[1000, 1]]})
    assert engine_and_drag.top_speed(engine_and_drag.ForceBalance(spec, 0.01)).speed == 0
