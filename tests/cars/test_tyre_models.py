"""Each way of describing a tyre gives, in the solver, the curve that it describes."""

import math

import numpy as np
import pytest
from driving import NO_ASSISTS, start
from tyre_rig import solver_grip

import hairpin as hp

LOAD = 3000
SLIPS = np.geomspace(0.005, 1, 25)
# Within the rig's step the force has already taken away a little of the slip, and a table of 256
# steps rounds a corner off. Each is worth under 1% of the load.
TOLERANCE = 0.01


def magic(slip, b=12.0, c=1.5, d=1.1, e=0.3):
    return d * math.sin(c * math.atan(b * slip - e * (b * slip - math.atan(b * slip))))


def brush(slip):
    return 0.9 * (1 - max(1 - slip / 0.2, 0) ** 3)


MODELS = {
    "formula": ({"stiffness": 12, "shape": 1.5, "friction": 1.1, "curvature": 0.3}, magic),
    "points": (
        [[0.1, 1.2], [0.4, 0.7]],
        lambda slip: np.interp(slip, [0, 0.1, 0.4], [0, 1.2, 0.7]),
    ),
    "function": (brush, brush),
    "function with no peak": (lambda slip: math.tanh(3 * slip), lambda slip: math.tanh(3 * slip)),
}


@pytest.mark.parametrize("model", MODELS)
def test_the_solver_gives_the_curve_both_ways(model):
    setting, curve = MODELS[model]
    tyres = {"tyres.forward": setting, "tyres.lateral": setting}
    slips = np.concatenate([SLIPS, -SLIPS])
    expected = np.sign(slips) * [curve(abs(slip)) for slip in slips]

    along, _ = solver_grip(tyres, LOAD, slip_ratio=slips)
    _, across = solver_grip(tyres, LOAD, slip_angle=slips)

    assert along == pytest.approx(expected, abs=TOLERANCE)
    assert across == pytest.approx(-expected, abs=TOLERANCE)


@pytest.mark.parametrize("multiplier", [0, 0.5, 1.5])
def test_a_grip_multiplier_scales_its_own_direction_only(multiplier):
    tyres = {"tyres.forward": brush, "tyres.lateral": brush, "tyres.lateral_grip": multiplier}
    expected = np.array([brush(slip) for slip in SLIPS])

    assert solver_grip(tyres, LOAD, slip_ratio=SLIPS)[0] == pytest.approx(expected, abs=TOLERANCE)
    across = solver_grip(tyres, LOAD, slip_angle=SLIPS)[1]
    assert across == pytest.approx(-multiplier * expected, abs=TOLERANCE)


def test_a_users_surface_changes_the_curves_height_width_and_fall():
    clay = hp.Surface(name="clay", friction=0.5, peak_slip_scale=2, falloff=0.4)
    tyres = {"tyres.forward": [[0.1, 1.0], [0.4, 0.5]]}

    along, _ = solver_grip(tyres, LOAD, slip_ratio=SLIPS, surface=clay)

    expected = np.interp(SLIPS, [0, 0.2, 0.8], [0, 0.5, 0.5 * (1 - 0.4 * 0.5)])
    assert along == pytest.approx(expected, abs=TOLERANCE)


def test_a_function_is_sampled_once_and_saved_as_points(tmp_path):
    calls = []
    spec = hp.load_car().change({"tyres.lateral": lambda slip: calls.append(slip) or brush(slip)})
    calls.clear()

    world = hp.World(hp.Ground.flat())
    world.add_car(spec.change({"body.mass": 1000}), speed=20).control(steer=1)
    world.run(1)
    spec.save(tmp_path / "car.toml")

    assert calls == []
    assert hp.load_car(tmp_path / "car.toml") == spec


@pytest.mark.parametrize("hz", [30, 1000])
def test_even_dry_friction_with_no_slope_at_all_stops_a_car_and_holds_it(hz):
    """Applied explicitly, a force that jumps at zero slip would shake the car for ever."""
    dry = {"tyres.forward": lambda slip: 0.8, "tyres.lateral": lambda slip: 0.8}
    plain = {"tyres.load_sensitivity": 0, "aero.drag_area": 0}
    world, car = start("roadster", dry | plain | NO_ASSISTS, hz=hz, speed=20)
    car.control(brake=1)

    world.run(8)

    # One step at 30 Hz is 2.6% of the distance.
    assert car.distance == pytest.approx(20**2 / (2 * 0.8 * 9.81), rel=0.03)
    assert car.speed < 1e-4


def divides(slip):
    return 1 / (slip < 0.3)


def gives_nan(slip):
    return math.nan if slip > 0.3 else slip


@pytest.mark.parametrize(
    ("curve", "message"),
    [
        (divides, r"tyres\.lateral: divides\(0\.30\d*\) raised ZeroDivisionError"),
        (gives_nan, r"tyres\.lateral: gives_nan\(0\.30\d*\) must be a finite number.*not nan"),
        (lambda slip: -slip, r"tyres\.lateral: <lambda>\(0\.001\) must be .* from 0 to 10"),
        (lambda slip: None, r"tyres\.lateral: .* not None"),
        (lambda: 1, r"tyres\.lateral: .* raised TypeError"),
        ([[0.2, 1], [0.1, 1]], r"tyres\.lateral.*0\.1 follows 0\.2"),
    ],
)
def test_a_bad_curve_names_the_place_and_changes_nothing(curve, message):
    _, car = start()
    with pytest.raises(hp.InputError, match=message):
        car.change({"tyres.lateral": curve})
    assert car.spec == hp.load_car()
