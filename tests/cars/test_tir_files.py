"""`.tir` files: against an outside implementation, in the solver, and broken."""

import csv
import re

import numpy as np
import pytest
from tyre_rig import solver_grip

import hairpin as hp

# For each file, the solver's greatest error as a share of the load, pure and combined, as
# docs/tyres.md states it. These pin the manual's figures; the tests of accuracy are the others.
STATED_ERRORS = {
    "mf_185_80R14.tir": (0.088, 0.225),
    "Sedan_Pac02Tire.tir": (0.060, None),
    "MagicFormula52_Parameters.tir": (0.089, 0.271),
    "MagicFormula61_Parameters.tir": (0.088, 0.162),
}
every_file = pytest.mark.parametrize("name", STATED_ERRORS)

SIMPLE = """\
[UNITS]
FORCE = 'newton'
[MODEL]
FITTYP = 61   $ the version
[SHAPE]
{radial width}
 1.0 0.0
[VERTICAL]
FNOMIN = 4000
[LONGITUDINAL_COEFFICIENTS]
PCX1 = 1.6
PDX1 = 1.2
PKX1 = 24
[LATERAL_COEFFICIENTS]
PCY1 = 1.3
PDY1 = 0.9
PKY1 = -20
PKY2 = 1
"""


def reference(shared, name):
    """The file's path, and its reference columns. A force that a row doesn't give is NaN."""
    folder = shared / "data" / "tyres"
    with (folder / "reference_forces.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"] == name]
    keys = "fz_n", "slip_ratio", "slip_angle_deg", "fx_n", "fy_n"
    load, ratio, degrees, *forces = np.array(
        [[row[k] or "nan" for row in rows] for k in keys], float
    )
    return folder / name, load, ratio, np.radians(degrees), np.array(forces)


def write(tmp_path, text, name="tyre.tir"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return tmp_path / name


@every_file
def test_the_reader_gives_the_reference_forces_pure_and_combined(shared, name):
    path, load, ratio, angle, expected = reference(shared, name)

    forces = hp.load_tyre(path).forces(load, ratio, angle)

    # The same equations should agree to the reference's rounding, far inside the 0.5% asked for.
    assert len(load) >= 138
    assert np.nanmax(np.abs(forces - expected) / load) < 1e-4


@every_file
def test_the_solver_follows_the_mean_of_the_files_two_halves_at_its_nominal_load(shared, name):
    path = shared / "data" / "tyres" / name
    tyre, slips = hp.load_tyre(path), np.geomspace(0.005, 1, 30)
    load = tyre.nominal_load

    along, _ = solver_grip({"tyres.file": path}, load, slip_ratio=slips)
    _, across = solver_grip({"tyres.file": path}, load, slip_angle=slips)

    forward = (tyre.forces(load, slips)[0] - tyre.forces(load, -slips)[0]) / (2 * load)
    lateral = (tyre.forces(load, 0, slips)[1] - tyre.forces(load, 0, -slips)[1]) / (2 * load)
    # Within the rig's step the force has already taken away a little of the slip.
    assert along == pytest.approx(forward, abs=0.01)
    assert across == pytest.approx(lateral, abs=0.01)


@every_file
def test_the_solver_is_as_far_from_the_reference_as_the_manual_says(shared, name):
    path, load, ratio, angle, expected = reference(shared, name)
    errors = np.zeros(len(load))
    for one in set(load):
        rows = load == one
        grips = solver_grip({"tyres.file": path}, one, ratio[rows], angle[rows])
        errors[rows] = np.nanmax(np.abs(grips - expected[:, rows] / one), axis=0)

    combined = (ratio != 0) & (angle != 0)
    worst = errors[~combined].max(), errors[combined].max() if combined.any() else None
    assert worst == pytest.approx(STATED_ERRORS[name], abs=0.005)


def test_a_small_file_gives_the_forces_of_the_formula(tmp_path):
    forces = hp.load_tyre(write(tmp_path, SIMPLE)).forces

    assert forces(4000, 0.1)[0] == pytest.approx(4800 * np.sin(1.6 * np.arctan(2.4 / 1.92)))
    lateral = 3600 * np.sin(1.3 * np.arctan(-20 * np.tan(0.05) / 1.17))
    assert forces(4000, slip_angle=0.05)[1] == pytest.approx(lateral)
    assert forces(0, 0.1, 0.1) == forces(-5, 0.1, 0.1) == (0, 0)
    with pytest.raises(hp.InputError, match="matching shapes"):
        forces([1, 2], [1, 2, 3])


def test_pressure_scales_the_peak(tmp_path):
    text = SIMPLE + "PPY3 = -0.5\n[OPERATING_CONDITIONS]\nINFLPRES = 240000\nNOMPRES = 200000"
    _, lateral = hp.load_tyre(write(tmp_path, text)).forces(4000, 0, np.linspace(0, 0.5, 2000))
    assert lateral.min() == pytest.approx(-3600 * (1 - 0.5 * 0.2))


@pytest.mark.parametrize(
    "text",
    [
        SIMPLE.replace("\n", "\r\n").encode("utf-16"),
        SIMPLE.lower().replace(" = ", "\t=\t"),
        SIMPLE.replace("= 24", "= +2.4D+001 ! Fortran's").replace("0.9", ".9"),
        SIMPLE.replace("'newton'", '"kN"').replace("4000", "4"),
        SIMPLE + "PEY1 =    $ not fitted\nPKY2 = 1.0\n",
        ("! Größe\n" + SIMPLE).encode("cp1252"),
    ],
    ids=["windows", "lower case", "numbers", "kilonewtons", "blank and repeated", "latin"],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, text):
    plain = hp.load_tyre(write(tmp_path, SIMPLE, "plain.tir"))
    assert hp.load_tyre(write(tmp_path, text)).forces(5e3, 0.1, 0.1) == plain.forces(5e3, 0.1, 0.1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1.2", "1.2.3", "line 12: PDX1 must be a number such as -1.25"),
        ("1.2", "nan", "line 12: PDX1 must be a number"),
        ("1.2", "1e999", "line 12: PDX1 must be a number"),
        ("PDX1 =", "PDX1", "line 12: expected [SECTION] or NAME = value, not 'PDX1 1.2'"),
        ("[VERTICAL]", "[VERTICAL", "line 8: expected [SECTION]"),
        ("4000", "-4000", "line 9: FNOMIN must be above 0"),
        ("PKY2 = 1", "PKY2 = 0", "line 18: PKY2 must be a number other than 0"),
        ("PKY2 = 1", "PKY2 = 1\nPDX1 = 2", "line 19: PDX1 must be given once"),
        ("61", "94", "line 4: FITTYP must be one of 5, 6"),
        ("newton", "stone", "line 2: FORCE must be one of"),
        ("PKY1 = -20\nPKY2 = 1\n", "", "it lacks PKY1, PKY2"),
        (SIMPLE, "", "it lacks FNOMIN"),
        ("0.9", "900", "no car can use this tyre: lateral"),
        ("PKX1 = 24", "PKX1 = 24\nPKX3 = 1e8", "forces that are not finite"),
    ],
)
def test_a_broken_file_names_the_place(tmp_path, old, new, message):
    path = write(tmp_path, SIMPLE.replace(old, new))
    with pytest.raises(hp.InputError, match=re.escape(message)) as error:
        hp.load_car().change({"tyres.file": path})
    assert str(error.value).startswith(f"tyres.file: {path}")


def test_a_cars_file_names_a_tyre_beside_it_and_may_override_it(tmp_path):
    car = write(
        tmp_path, 'format = 1\n[tyres]\nfile = "tyre.tir"\nload_sensitivity = 0.3', "c.toml"
    )
    with pytest.raises(hp.InputError, match=r"c\.toml: tyres\.file: .*tyre\.tir: no such file"):
        hp.load_car(car)

    path = write(tmp_path, SIMPLE)
    tyres = hp.load_car(car).tyres

    assert (tyres.forward_friction, tyres.lateral_friction) == pytest.approx((1.2, 0.9), abs=1e-3)
    assert (tyres.rated_load, tyres.load_sensitivity) == (4000, 0.3)
    for changes in (
        {"tyres.load_sensitivity": 0.3, "tyres.file": path},
        {"tyres": {"file": str(path), "load_sensitivity": 0.3}},
    ):
        assert hp.CarSpec().change(changes).tyres == tyres


def test_a_saved_car_and_a_snapshot_stand_without_the_file(tmp_path):
    path = write(tmp_path, SIMPLE)
    world = hp.World(hp.Ground.flat())
    car = world.add_car(hp.load_car())
    car.change({"tyres.file": path})
    spec, snapshot = car.spec, bytes(world.snapshot())
    spec.save(tmp_path / "car.toml")
    path.unlink()

    car.change({"tyres.lateral": [[0.1, 1]]})
    world.restore(snapshot)

    assert car.spec == spec == hp.load_car(tmp_path / "car.toml")


def test_validation_alone_never_reads_a_file(tmp_path):
    """A snapshot's cars are only validated, so its bytes can't make a program open a path."""
    with pytest.raises(hp.InputError, match=r"tyres\.file is not a setting"):
        hp.CarSpec(tyres={"file": str(write(tmp_path, SIMPLE))})
