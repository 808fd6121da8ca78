"""The proving ground's figures against formulas, its warnings, and its command."""

import json
import math
from functools import cache

import numpy as np
import pytest
from browser import open_page

import hairpin as hp
from hairpin.cli.main import main
from hairpin.content.cars.loading import preset_names

G = 9.81
NO_ASSISTS = {"assists.abs": False, "assists.traction": False, "assists.stability": False}
# One gear, constant torque, no inertia to speak of and no losses: a car that formulas describe.
IDEAL = {
    "body.mass": 1000,
    "body.centre_above_floor": 0.1,
    "engine.torque_curve": [[0, 100]],
    "engine.idle_rpm": 0,
    "engine.redline_rpm": 30_000,
    "engine.inertia": 1e-4,
    "engine.braking_torque": 0,
    "drivetrain.coupling": "rigid",
    "gearbox.ratios": [1],
    "gearbox.final_drive": 6,
    "gearbox.efficiency": 1,
    "wheels.radius": 0.3,
    "wheels.inertia": 0.01,
    "tyres.rolling_resistance": 0,
    "tyres.load_sensitivity": 0,
    "tyres.lateral_slip_sensitivity": 0,
    "aero.drag_area": 1.5,
    "aero.air_density": 1.2,
    "brakes.max_torque": 1800,
    "axles.1.differential.kind": "open",
    **NO_ASSISTS,
}


@cache
def preset_test(name):
    return hp.test_drive(hp.load_car(name))


def changed(changes, hz=60):
    return hp.test_drive(hp.load_car("roadster").change(changes), hz=hz)


def test_straight_line_figures_match_the_equation_of_motion():
    """m·dv/dt = F - k·v² has closed forms for time, distance and the final speed."""
    mass, force, braking, k = 1000, 100 * 6 / 0.3, 1800 / 0.3, 0.5 * 1.2 * 1.5
    top, hundred, quarter = math.sqrt(force / k), 100 / 3.6, 402.336
    scale = mass / (k * top)

    test = changed(IDEAL, hz=120)

    # 0.5% allows for a step's delay (8 ms) and the work lost in slip.
    close = {"rel": 0.005}
    assert test.top_speed_kmh == pytest.approx(top * 3.6, **close)
    assert test.zero_to_100_kmh_s == pytest.approx(scale * math.atanh(hundred / top), **close)
    assert test.zero_to_60_mph_s == pytest.approx(scale * math.atanh(26.8224 / top), **close)
    time = scale * math.acosh(math.exp(k * quarter / mass))
    assert test.quarter_mile_s == pytest.approx(time, **close)
    assert test.quarter_mile_kmh == pytest.approx(top * math.tanh(time / scale) * 3.6, **close)
    for speed, distance in (
        (hundred, test.braking_from_100_kmh_m),
        (26.8224, test.braking_from_60_mph_m),
    ):
        expected = mass / (2 * k) * math.log(1 + k * speed**2 / braking)
        assert distance == pytest.approx(expected, **close)


def test_cornering_figures_match_the_bicycle_model():
    """Tyres that are linear up to their limit, and a fifth weaker at the front."""
    mass, lever, inertia, stiffness, friction, front = 1000, 1.16, 1500, 10.0, 0.8, 0.8
    tyres = {"tyres.lateral": [[friction / stiffness, friction]], "axles.0.grip": front}
    spec = {"body.yaw_inertia": inertia, "aero.drag_area": 0.5, "suspension.stiffness": 60_000}

    test = changed(IDEAL | tyres | spec, hz=500)

    # The front lets go first. The formula leaves out that its force leans back by the steering
    # angle, some 12° here, and that gaining speed unloads it. Both can only lower the figure.
    assert 0.96 * front * friction < test.skidpad_g < front * friction
    # K = Wf/Cf - Wr/Cr, a difference of 7.2 and 5.7°/g. Gaining speed moves 1% of the load
    # rearward, which alone adds up to 0.13°/g.
    gradient = math.degrees(1 / (front * stiffness) - 1 / stiffness)
    assert test.understeer_deg_per_g == pytest.approx(gradient, abs=0.2)

    speed, dt = 80 / 3.6, 1e-4
    rear_rate = stiffness * mass * G / 2
    sideways, yaw_rates = 0.0, [0.0]
    for step in range(round(3 / dt)):
        yaw_rate = yaw_rates[-1]
        ahead = (
            front * rear_rate * (min(step * dt / 0.1, 1) - (sideways + lever * yaw_rate) / speed)
        )
        behind = -rear_rate * (sideways - lever * yaw_rate) / speed
        sideways += ((ahead + behind) / mass - speed * yaw_rate) * dt
        yaw_rates.append(yaw_rate + lever * (ahead - behind) / inertia * dt)
    response = np.array(yaw_rates) / yaw_rates[-1]
    # The bicycle has no roll, which delays the real one's answer a little.
    assert test.step_steer_rise_s == pytest.approx(np.argmax(response >= 0.9) * dt, abs=0.03)
    assert test.step_steer_overshoot_percent == pytest.approx(100 * (response.max() - 1), abs=2)


@pytest.mark.parametrize("name", preset_names())
def test_every_preset_does_everything_with_no_warning(name):
    test = preset_test(name)

    assert test.warnings == ()
    assert None not in test.as_dict().values()
    # It is drag that ends the run, in top gear, and not the limiter.
    assert test.traces["acceleration"].rpm[-1] < 0.98 * test.spec.engine.redline_rpm


def test_the_presets_differ_as_their_names_say():
    def ranked(figure):
        return sorted(preset_names(), key=lambda name: getattr(preset_test(name), figure))

    assert ranked("zero_to_100_kmh_s")[0] == ranked("skidpad_g")[-1] == "formula"
    assert ranked("zero_to_100_kmh_s")[-1] == ranked("braking_from_100_kmh_m")[-1] == "truck"
    assert set(ranked("top_speed_kmh")[:2]) == {"kart", "truck"}
    assert set(ranked("step_steer_rise_s")[:2]) == {"kart", "formula"}


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"suspension.stiffness": 8000}, "rests on its end stops"),
        ({"body.centre_above_floor": 0.75}, "rolls over before it slides"),
        ({"gearbox.final_drive": 2}, "can't reach top gear"),
        ({"gearbox.final_drive": 7}, "hits the rev limiter"),
        ({"engine.torque_curve": [[0, 900]], "assists.traction": False}, "still slip at 80"),
        ({"body.centre_above_floor": 1.05}, "turns over under full braking"),
        ({"axles.*.downforce_area": 5}, "onto its end stops at top speed"),
        ({"brakes.max_torque": 1500}, "brakes are weak"),
        ({"brakes.front_bias": 0.4, "assists.abs": False}, "front_bias"),
        ({"suspension.bump_damping": 100, "suspension.rebound_damping": 100}, "keep bouncing"),
        ({"axles.1.grip": 0.7}, "oversteers"),
        ({"steering.max_angle_deg": 1}, "can't hold the skidpad"),
    ],
)
def test_a_poor_set_up_is_warned_of(changes, warning):
    assert warning in " ".join(changed(changes).warnings)


def test_what_a_car_cannot_do_is_none():
    slow = changed({"gearbox.final_drive": 12})
    assert slow.zero_to_100_kmh_s is None
    assert slow.braking_from_100_kmh_m is None
    assert slow.quarter_mile_s > 402.336 / (slow.top_speed_kmh / 3.6)

    dead = changed({"engine.torque_curve": [[0, 0]]}).as_dict()
    assert [key for key, value in dead.items() if value] == ["name", "warnings"]
    assert "does not move" in dead["warnings"][0]


def test_the_driver_works_a_manual_gearbox_and_its_clutch():
    manual = changed({"gearbox.mode": "manual"}, hz=120)
    assert manual.as_dict() == preset_test("roadster").as_dict()


def run_command(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(["test-drive", *map(str, arguments)])
    return ended.value.code, *capsys.readouterr()


def test_the_command_compares_two_cars_on_a_page_that_a_browser_draws(tmp_path, capsys):
    name = "<img src=x> & <b>co</b>"
    tall = hp.load_car("hatchback").change({"name": name, "body.centre_above_floor": 0.9})
    tall.save(tmp_path / "tall.toml")
    page = tmp_path / "report.html"

    code, out, _ = run_command(capsys, "kart", tmp_path / "tall.toml", "--json", "--report", page)

    assert code == 0
    kart, other = json.loads(out)["cars"]
    assert kart == preset_test("kart").as_dict()
    assert other["name"] == name
    shown = open_page(page)
    assert len(shown.marks) == 10
    assert shown.texts.count("kart") >= 8  # in the table and the legends
    assert f"{name}: power" in shown.texts
    assert f"{name}: It rolls over before it slides" in shown.text
    assert f"{kart['zero_to_100_kmh_s']:.2f} s" in shown.texts
    assert shown.tags["img"] == shown.tags["b"] == 0


def test_the_command_prints_a_table_for_the_default_car(capsys):
    code, out, err = run_command(capsys)
    assert (code, err) == (0, "")
    assert "roadster" in out
    assert f"{preset_test('roadster').top_speed_kmh:.0f} km/h" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["roadstr"], "did you mean 'roadster'"),
        (["kart", "lost.toml"], "lost.toml: no such file"),
        (["--hz", "5"], "hz must be a finite number from 30 to 2000"),
        (["kart", "--report", "no/such/folder/page.html"], "can't be written"),
    ],
)
def test_the_command_refuses_bad_input(capsys, arguments, message):
    code, out, err = run_command(capsys, *arguments)
    assert (code, out) == (2, "")
    assert message in err
