"""Finding the wheels of a car's model, and fitting it to a car."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from toy_models import CORNERS, block, part, save_object, tyre, tyres

import hairpin as hp
from hairpin.content.cars.car_model import load_car_model

BODY = part("body", block())
NAMES = [
    ("wheel-front-left", "wheel-front-right", "wheel-back-left", "wheel-back-right"),
    ("wheel_fl", "wheel_fr", "wheel_rl", "wheel_rr"),
    ("Wheel.FL", "Wheel.FR", "Wheel.BL", "Wheel.BR"),
    ("FrontLeftTire", "FrontRightTire", "RearLeftTire", "RearRightTire"),
    ("LF_TYRE", "RF_TYRE", "LR_TYRE", "RR_TYRE"),
]


def wheels(names=NAMES[0], **shape):
    places = CORNERS.values()
    return [part(name, tyre(*at, **shape)) for name, at in zip(names, places, strict=True)]


def triangles(model):
    return sum(len(one.primitive.triangles) for one in model.parts)


@pytest.fixture
def load(tmp_path):
    return lambda parts, turns=0: load_car_model(save_object(tmp_path / "car.glb", parts, turns))


def assert_four_wheels(model):
    """The toy's body is 4 long, and its wheels are 0.4 in radius."""
    fit = model.fit(hp.CarSpec())
    order = np.argsort(fit.follows)
    assert fit.follows[order].tolist() == [0, 1, 2, 3]
    expected = np.array([(*place, 0.4) for place in CORNERS.values()])
    assert 4 * model.hubs[order] == pytest.approx(expected, abs=1e-6)
    assert 4 * model.radii == pytest.approx(0.4, abs=1e-6)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("names", NAMES)
def test_named_wheels_are_found_and_say_which_way_the_model_faces(load, names, turns):
    assert_four_wheels(load([BODY, *wheels(names)], turns))


@pytest.mark.parametrize(
    "parts",
    [
        wheels(["wheel", "wheel.001", "wheel.002", "wheel.003"]),
        wheels(["Cylinder"] * 4),
        wheels(["Reifen"] * 4, sides=7),  # the middle of its box is not its hub
        [part("wheels", tyres())],
    ],
    ids=["numbered", "unnamed", "seven sides", "one mesh"],
)
def test_other_wheels_are_found_by_shape_and_place(load, parts):
    model = load([BODY, *parts])
    assert_four_wheels(model)
    assert triangles(model.body) == 12


@pytest.mark.parametrize("named", [True, False])
def test_a_hub_cap_turns_with_its_wheel(load, named):
    cap = part("cap", tyre(1.2, 0.85, 0.1, z=0.4), parents=NAMES[0][:1] if named else ())
    model = load([BODY, cap, *wheels(NAMES[0] if named else "abcd")])
    assert_four_wheels(model)
    assert sorted(len(wheel.parts) for wheel in model.wheels) == [1, 1, 1, 2]


def test_a_spare_a_steering_wheel_and_the_arches_stay_on_the_body(load):
    extras = [
        part("spare wheel", tyre(-1.3, 0, z=1.8)),
        part("Steering wheel", tyre(0, 0.4, 0.2, z=1.2)),
        part("wheel_arch", block((1, 0.2, 0.1), (1.2, 0.8, 0.9))),
    ]
    model = load([replace(one, parents=("Four wheeler",)) for one in (BODY, *extras, *wheels())])
    assert_four_wheels(model)
    assert len(model.body.parts) == 4


def test_wheels_on_one_axle_spin_together_and_do_not_steer(load):
    axle = part("rear wheels axle", block((0.1, 1.6, 0.1), (-1.3, 0, 0.4)))
    fit = load([BODY, axle, *wheels()]).fit(hp.CarSpec())
    assert dict(zip((fit.follows // 2).tolist(), fit.steers.tolist(), strict=True)) == {
        0: True,
        1: False,
    }
    assert len(fit.radii) == 3


def test_four_wheels_follow_the_end_axles_of_a_car_with_six(load):
    assert sorted(load([BODY, *wheels()]).fit(hp.load_car("truck")).follows) == [0, 1, 4, 5]


def test_a_model_with_wheels_keeps_its_proportions_and_stands_on_the_ground(load):
    spec, model = hp.load_car("kart"), load([BODY, *wheels()])
    fit, scale = model.fit(spec), spec.body.length / 4
    low, high = fit.origin + fit.scale * model.body.bounds
    assert high - low == pytest.approx(np.array([4, 1.5, 1]) * scale)
    assert low[2] + spec.centre_height == pytest.approx(0.3 * scale)


def test_a_model_with_no_round_wheels_lies_on_the_floor_without_them(load):
    spec = hp.CarSpec()
    model = load([part("body", block(centre=(7, 3, 5))), part("wheel", block((2, 0.2, 0.1)))])
    fit = model.fit(spec)
    low, high = fit.origin + fit.scale * model.body.bounds
    assert (model.wheels, triangles(model.body)) == ((), 12)
    assert (low[2], low[1]) == pytest.approx((-spec.body.centre_above_floor, -high[1]))


def test_the_main_colour_is_the_coloured_part_unless_paint_is_named(load):
    chassis = part("chassis", block(), colour=(0.3, 0.3, 0.3, 1))
    cab = part("cab", block((2, 1, 0.5), (0, 0, 1.5)), colour=(0.8, 0.1, 0, 1))
    assert load([chassis, cab]).main_colour() == pytest.approx((0.8, 0.1, 0))
    assert load([chassis]).main_colour() == pytest.approx((0.3, 0.3, 0.3))
    assert load([cab, part("roof", block(), name="CarPaint")]).main_colour() is None


def test_a_model_with_nothing_in_it_is_named(load):
    for parts in [], wheels():
        with pytest.raises(hp.InputError, match=r"car\.glb: a model needs triangles"):
            load(parts)


def test_a_strangers_car_cannot_name_a_file_here(tmp_path, monkeypatch):
    monkeypatch.chdir(save_object(tmp_path / "car.glb", [BODY]).parent)
    with pytest.raises(hp.InputError, match="only for a car from a file on this computer"):
        load_car_model(Path("car.glb"))
