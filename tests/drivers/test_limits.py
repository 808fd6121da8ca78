"""A car's limits, worked out from its settings, against what the proving ground measures."""

import numpy as np
import pytest

import hairpin as hp
from hairpin.content.racing_line.car_limits import Limits
from hairpin.content.racing_line.path import Path
from hairpin.content.racing_line.profile import speed_profile

G, HUNDRED, SKIDPAD = 9.81, 100 / 3.6, 30.48
PRESETS = ["roadster", "hatchback", "rally", "drift", "formula", "kart", "truck", "arcade"]
# The scrub of a cornering tyre is fitted to the presets, so these two had no say in it.
OTHERS = [
    ("roadster", {"drivetrain.layout": "fwd"}),
    ("hatchback", {"tyres.lateral_grip": 0.6, "tyres.forward_grip": 0.6}),
]


def level(rows, step, curvature=0.0):
    zero = np.zeros(rows)
    return Path(zero + curvature, zero + step, zero + 1, zero, zero, zero, zero, curvature > 0)


@pytest.mark.parametrize(("name", "changes"), [(name, {}) for name in PRESETS] + OTHERS)
def test_the_limits_agree_with_the_proving_ground(name, changes):
    spec = hp.load_car(name).change(changes)
    limits, measured = Limits.of(spec), hp.test_drive(spec)

    sprint = speed_profile(level(20_000, 0.5), limits)
    to_hundred = sprint.time[np.argmax(sprint.speed > HUNDRED)]
    # The model never spins its wheels, as `drift` does for want of traction control: 8%.
    within = 0.1 if name == "drift" else 0.06
    assert to_hundred == pytest.approx(measured.zero_to_100_kmh_s, rel=within)
    # It leaves out the 1% or so by which driven wheels slip.
    assert 3.6 * sprint.speed[-1] == pytest.approx(measured.top_speed_kmh, rel=0.015)

    stop = speed_profile(level(1000, 0.1), limits, cap=np.r_[np.full(999, 99.0), 0.0])
    to_stop = np.interp(HUNDRED, stop.ceiling[::-1], 0.1 * np.arange(1000))
    # It credits ABS with half of the grip that a poor brake balance wastes: 6% on the kart.
    assert to_stop == pytest.approx(measured.braking_from_100_kmh_m, rel=0.07)

    circling = speed_profile(level(200, 1.0, 1 / SKIDPAD), limits).speed[0]
    # Steering geometry and the differential's yaw moment, which it leaves out, are worth a few %.
    assert circling**2 / SKIDPAD / G == pytest.approx(measured.skidpad_g, rel=0.05)


def test_a_tall_car_is_limited_by_tipping_however_good_its_tyres():
    spec = hp.load_car("truck").change({"tyres.lateral_grip": 3})
    tips_at = G * min(axle.track for axle in spec.axles) / (2 * spec.centre_height)
    assert 0.5 * tips_at < Limits.of(spec).sideways(1.0, G) < tips_at


def test_accelerating_takes_grip_from_front_drive_and_gives_it_to_rear_drive():
    spec = hp.load_car("roadster")  # half of its weight is on each axle
    friction, shift = spec.tyres.forward_friction, spec.centre_height / spec.wheelbase
    expected = {"fwd": 0.5 / (1 + friction * shift), "rwd": 0.5 / (1 - friction * shift), "awd": 1}
    for layout, share in expected.items():
        limits = Limits.of(spec.change({"drivetrain.layout": layout}))
        assert limits.traction(1.0, G) == pytest.approx(share * friction * G, rel=0.01)
