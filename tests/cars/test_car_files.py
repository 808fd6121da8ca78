"""Car settings: changing, saving, loading and refusing them."""

import os
import tomllib
from pathlib import Path

import numpy as np
import pytest
from driving import every_preset
from settings_reference import settings_reference
from stored import leaves

import hairpin as hp

DOCS = Path(__file__).parents[2] / "docs" / "car-settings.md"
HEADING = (
    "# Car settings\n\nEvery setting of a [car file](cars.md), made from the code's own fields.\n\n"
)


@every_preset
def test_a_saved_car_loads_unchanged(preset, tmp_path):
    spec = hp.load_car(preset).change(
        {"name": 'a "b"\n\x1b', "tyres.forward": [(0.1, 1), (1, 0.8)]}
    )
    spec.save(tmp_path / "car.toml")
    assert hp.load_car(tmp_path / "car.toml") == spec


def test_a_car_saved_in_format_1_opens_whole():
    """The sample is never to be saved again: it stands for the files that users have."""
    sample = Path(__file__).with_name("car_format_1.toml")
    spec, written = hp.load_car(sample), tomllib.loads(sample.read_text("utf-8"))
    assert written.pop("format") == 1
    assert not set(leaves(written)) - set(leaves(spec.model_dump()))
    assert (spec.name, spec.body.mass, spec.body.yaw_inertia) == ("sample", 1234, 1800)
    assert spec.gearbox.efficiency[1] == ((1000, 0.8), (5000, 0.95))
    assert spec.tyres.forward.points == ((0.1, 1), (1, 0.8))
    assert (spec.axles[1].differential.kind, spec.axles[0].suspension.anti_roll) == (
        "limited_slip",
        14000,
    )


def test_a_short_file_takes_defaults_and_its_own_name(tmp_path):
    (tmp_path / "Van.toml").write_bytes("format = 1\r\n[body]\r\nmass = 2000\r\n".encode("utf-16"))
    spec = hp.load_car(str(tmp_path / "Van.toml"))
    assert (spec.name, spec.body.mass, len(spec.axles)) == ("Van", 2000, 2)


def test_inertia_follows_the_mass_unless_stated_and_springs_do_not():
    spec = hp.load_car("roadster")
    heavier = spec.change({"body.mass": np.float32(2300), "body.yaw_inertia": 3000})
    assert heavier.body.inertia == pytest.approx((*(2 * np.array(spec.body.inertia[:2])), 3000))
    assert (heavier.axles, spec.body.mass) == (spec.axles, 1150)


def test_paths_reach_one_axle_or_all():
    spec = hp.load_car().change({"suspension.stiffness": 30e3, "axles.1.suspension.stiffness": 1e4})
    assert [axle.suspension.stiffness for axle in spec.axles] == [30e3, 1e4]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"body.mas": 1}, "body.mas is not a setting: did you mean 'mass'"),
        ({"bodi.mass": 1}, "did you mean 'body'"),
        ({"suspension.stifness": 1}, "axles.0.suspension.stifness .* 'stiffness'"),
        ({"tyres.lateral.shap": 1}, "did you mean 'shape'"),
        ({"body.mass": 0}, "body.mass must be a number from 1 to 100000 kg, not 0"),
        ({"body.mass": float("nan")}, "body.mass .* not nan"),
        ({"body.mass": True}, "mass must be a number"),
        ({"body.mass.kg": 1}, "too deep"),
        ({"wheels.rays": 2.5}, "whole number from 1 to 64"),
        ({"axles.2.track": 1}, "from 0 to 1"),
        ({"axles.0.position": -2}, "front to rear"),
        ({"axles.1.position": 0.5}, "between the first and last axles"),
        ({"axles": []}, "2 to 4 axles"),
        (
            {"engine.torque_curve": [(3000, 1), (2000, 1)]},
            "torque_curve: .* sorted .* 2000 follows 3000",
        ),
        ({"engine.torque_curve": [(3000, float("nan"))]}, "torque_curve.*nan"),
        ({"engine.torque_curve": [(3000,)]}, "torque_curve"),
        ({"gearbox.ratios": [1, 2]}, "must fall"),
        ({"gearbox.efficiency": [0.9]}, "lists 1 gears"),
        ({"gearbox.efficiency": 90}, "from 0 to 1, not 90"),
        ({"drivetrain.layout": "4wd"}, "'fwd', 'rwd' or 'awd'"),
        ({"body.yaw_inertia": 1e5}, "no body has"),
        ({"suspension.travel": 1}, "at most length"),
    ],
)
def test_a_bad_setting_is_named(changes, message):
    with pytest.raises(hp.InputError, match=message):
        hp.load_car().change(changes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "no such file"),
        ("[body]\nmass = 1", "format = 1"),
        ("format = 2", "upgrade hairpin"),
        ("format = 1\n[body]\nmass = 1,200", "line 3"),
        ("format = 1\n[body]\nmass = nan", "body.mass"),
        ("format = 1\n[[axles]]\ntrack = 1", "axles.0.position is missing"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, message):
    if text:
        (tmp_path / "car.toml").write_text(text)
    with pytest.raises(hp.InputError, match=f"car.toml: .*{message}"):
        hp.load_car(tmp_path / "car.toml")


def test_a_misspelt_preset_gets_a_suggestion():
    with pytest.raises(hp.InputError, match="did you mean 'roadster'"):
        hp.load_car("roadstar")


def test_the_json_schema_has_each_range_and_unit():
    mass = hp.CarSpec.model_json_schema()["$defs"]["Body"]["properties"]["mass"]
    assert (mass["minimum"], mass["unit"]) == (1, "kg")


def test_the_settings_page_is_up_to_date():
    """Run with UPDATE_DOCS=1 to rewrite it."""
    page = HEADING + settings_reference(hp.CarSpec)
    if os.environ.get("UPDATE_DOCS"):
        DOCS.write_text(page, encoding="utf-8")
    assert DOCS.read_text(encoding="utf-8") == page
