"""Cars made from brochures against road tests of the real ones, and the rules themselves."""

import numpy as np
import pytest
from driving import G, record
from hypothesis import given
from hypothesis import strategies as st

import hairpin as hp

DRIVER = 75  # kg
MX5 = {
    "mass": 1058 + DRIVER,
    "wheelbase": 2.31,
    "front_weight_share": 0.5,
    "layout": "rwd",
    "peak_torque": 201,
    "peak_torque_rpm": 4600,
    "peak_power_kw": 116,
    "peak_power_rpm": 6000,
    "redline_rpm": 6900,
    "ratios": [5.087, 2.991, 2.035, 1.594, 1.286, 1.0],
    "final_drive": 2.866,
    "tyre": "205/45R17",
    "drag_area": 0.69,
}
GTI = {
    "mass": 1434 + DRIVER,
    "wheelbase": 2.631,
    "front_weight_share": 0.6,
    "layout": "fwd",
    "peak_torque": 350,
    "peak_torque_rpm": (1500, 4400),
    "peak_power_kw": 157,
    "peak_power_rpm": 4500,
    "redline_rpm": 6000,
    "ratios": np.array([2.923, 1.792, 1.143, 0.778, 0.8, 0.639]) * ([4.769] * 4 + [3.44] * 2),
    "final_drive": 1,
    "tyre": "225/40R18",
    "drag_area": 0.69,
}
WRX = {
    "mass": 1557 + DRIVER,  # the kerb mass of the model with a CVT; the manual's is not known
    "wheelbase": 2.65,
    "front_weight_share": 0.6,
    "layout": "awd",
    "peak_torque": 350,
    "peak_torque_rpm": (2000, 5200),
    "peak_power_kw": 200,
    "peak_power_rpm": 5600,
    "redline_rpm": 6700,
    "ratios": [3.454, 1.947, 1.296, 0.972, 0.78, 0.666],
    "final_drive": 4.11,
    "tyre": "235/45R17",
    "drag_area": 0.71,
}
# What is known of the cars' tyres, height and shift speed is too little to promise closer.
TOLERANCES = {
    "zero_to_60_mph_s": 0.1,
    "quarter_mile_s": 0.05,
    "top_speed_kmh": 0.05,
    "braking_from_60_mph_m": 0.1,
    "skidpad_g": 0.1,
}


def made_up(mass, wheelbase, share, layout, torque, torque_rpm, kw, kw_rpm, redline, tyre, **rest):
    values = mass, wheelbase, share, layout, torque, torque_rpm, kw, kw_rpm, redline
    return MX5 | dict(zip(MX5, values, strict=False)) | {"tyre": tyre} | rest


KINDS = {
    "city car": made_up(950, 2.3, 0.63, "fwd", 95, 3800, 52, 6000, 6400, "165/65R14"),
    "pickup": made_up(2500, 3.6, 0.58, "rwd", 600, (1600, 2600), 180, 3400, 4500, "LT275/70R18"),
    "suv": made_up(2200, 2.9, 0.5, "awd", 500, (1800, 4500), 260, (5500, 6400), 6800, "265/50R20"),
    "supercar": made_up(1550, 2.5, 0.38, "rwd", 700, 5500, 480, 7500, 8200, "305/30 ZR20 103Y"),
    "electric": made_up(
        1800, 2.8, 0.48, "rwd", 380, (0, 5000), 200, (5100, 8000), 16_000, "235/45-18", ratios=[3.1]
    ),
}


@pytest.mark.parametrize(
    ("brochure", "road_test"),
    [
        (MX5, (6.3, 14.59, 214, 32.9, 0.90)),
        (GTI, (6.2, 14.5, 244, 32.9, 0.94)),
        (WRX, (5.4, 13.8, None, 33.5, 0.94)),
    ],
    ids=["Mazda MX-5", "Volkswagen Golf GTI", "Subaru WRX"],
)
def test_a_car_from_its_brochure_matches_its_road_test(brochure, road_test):
    test = hp.test_drive(hp.CarSpec.from_brochure(**brochure))

    for (figure, tolerance), published in zip(TOLERANCES.items(), road_test, strict=True):
        if published is not None:
            assert getattr(test, figure) == pytest.approx(published, rel=tolerance), figure
    assert test.warnings == ()


@pytest.mark.parametrize("kind", KINDS)
def test_any_kind_of_car_is_well_mannered(kind):
    """Full throttle, full steer one way and the other, then the brake in mid-turn."""
    spec = hp.CarSpec.from_brochure(**KINDS[kind])
    world = hp.World(hp.Ground.flat())
    car = world.add_car(spec)
    car.control(throttle=1)
    world.run(10)
    assert car.speed > 20
    for steer, throttle, brake in ((1, 1, 0), (-1, 0, 0), (1, 0, 0), (1, 0, 1)):
        car.control(steer=steer, throttle=throttle, brake=brake)
        motion = record(world, 1, lambda: (car.slip_angle * (car.speed > 8), car.roll), every=6)
        assert np.all(np.degrees(np.abs(motion)) < (20, 8))
    world.run(6)
    assert car.speed < 0.01


@given(
    mass=st.floats(500, 8000),
    wheelbase=st.floats(1.5, 5),
    share=st.floats(0.3, 0.7),
    torque=st.floats(40, 1500),
    revs=st.lists(st.floats(0.1, 1), min_size=4, max_size=4).map(sorted),
    from_rest=st.booleans(),
    redline=st.floats(3000, 12_000),
    fullness=st.floats(0, 1),
    size=st.tuples(st.integers(135, 355), st.integers(25, 85), st.integers(12, 23)),
)
def test_the_car_has_the_figures_that_it_was_given(
    mass, wheelbase, share, torque, revs, from_rest, redline, fullness, size
):
    rpm = np.array(revs) * redline * (not from_rest, 1, 1, 1)
    power = torque * (rpm[1] + fullness * (rpm[2] - rpm[1])) * np.pi / 30
    engine = torque, rpm[:2], max(power / 1e3, 1), rpm[2:], redline
    spec = hp.CarSpec.from_brochure(
        **made_up(mass, wheelbase, share, "awd", *engine, "{}/{}R{}".format(*size))
    )

    assert spec.wheelbase == pytest.approx(wheelbase)
    assert spec.axle_loads == pytest.approx(np.array([share, 1 - share]) * mass * G)
    assert spec.ride_height > 0.05
    for load, axle in zip(spec.axle_loads, spec.axles, strict=True):
        assert load / 2 / axle.suspension.stiffness < 0.8 * axle.suspension.travel
    # Straight lines between the curve's points cut its corners a little.
    assert spec.engine.torque(rpm[:2]) == pytest.approx(torque, rel=0.02)
    assert spec.engine.peak_torque == pytest.approx(torque, rel=0.02)
    assert spec.engine.torque(rpm[2:]) * rpm[2:] * np.pi / 30 == pytest.approx(power, rel=0.02)
    assert spec.engine.peak_power == pytest.approx(power, rel=0.02)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tyre": "17 inch"}, 'tyre: give the size as on the sidewall, like "205/45R17"'),
        ({"tyre": "205/45R99"}, "tyre: the rim in inches must be"),
        ({"front_weight_share": 52}, "front_weight_share must be a number from 0.25 to 0.75"),
        ({"wheelbase": 2310}, "wheelbase must be a number from 1 to 8 m"),
        ({"mass": float("nan")}, "mass must be a number"),
        ({"layout": "4x4"}, "layout: input should be 'fwd', 'rwd' or 'awd'"),
        ({"peak_power_kw": 155}, "peak_power_kw must be from 97 to 126, not 155"),
        ({"peak_power_rpm": 7000}, "must come in that order"),
        ({"peak_torque_rpm": (4000, 2000)}, "peak_torque_rpm: the end of the range must be"),
        ({"ratios": [1, 2]}, "ratios: the ratios must fall"),
        ({"ratios": []}, "ratios: give 1 to"),
    ],
)
def test_a_slip_in_the_figures_is_named(changes, message):
    with pytest.raises(hp.InputError, match=message):
        hp.CarSpec.from_brochure(**MX5 | changes)
