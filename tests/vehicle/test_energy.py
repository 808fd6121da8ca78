"""Any car that validates, under any controls, stays finite and gains no energy from nowhere."""

import numpy as np
import pytest
from driving import PRESETS, hills

import hairpin as hp

CARS, SECONDS = 192, 8
# Each is scaled by up to this factor either way, so that light meets stiff and heavy meets soft.
SCALED = {
    "body.mass": 10,
    "body.centre_above_floor": 2,
    "aero.drag_area": 10,
    "engine.inertia": 30,
    "engine.braking_torque": 10,
    "gearbox.final_drive": 5,
    "gearbox.shift_time": 5,
    "brakes.max_torque": 30,
    "brakes.handbrake_torque": 30,
    "wheels.inertia": 30,
    "tyres.forward_grip": 5,
    "tyres.lateral_grip": 5,
    "tyres.load_sensitivity": 5,
    "tyres.rolling_resistance": 10,
    "steering.rate_deg_per_s": 30,
}
STRUT = {"stiffness": 10, "bump_damping": 30, "rebound_damping": 30, "anti_roll": 30}
KINDS = ["open", "limited_slip", "locked"]
CHOSEN = {
    "drivetrain.layout": ["fwd", "rwd", "awd"],
    "drivetrain.coupling": ["rigid", "clutch"],
    "drivetrain.centre.kind": KINDS,
    "differential.kind": KINDS,
    "gearbox.mode": ["automatic", "manual"],
    "assists.abs": [False, True],
    "assists.traction": [False, True],
    "assists.stability": [False, True],
    "wheels.rays": [1, 1, 5],
}


def random_spec(rng):
    while True:
        spec = hp.load_car(str(rng.choice(PRESETS)))
        changes = {path: rng.choice(options) for path, options in CHOSEN.items()}
        # The arcade layer is not physics: its boosts and its levelling add energy on purpose.
        changes |= {
            "arcade.drift": False,
            "arcade.upright_rate": 0,
            "arcade.air_steer_deg_per_s": 0,
        }
        for path, factor in SCALED.items():
            part, name = path.split(".")
            changes[path] = getattr(getattr(spec, part), name) * factor ** rng.uniform(-1, 1)
        for n, axle in enumerate(spec.axles):
            for name, factor in STRUT.items():
                value = getattr(axle.suspension, name) * factor ** rng.uniform(-1, 1)
                changes[f"axles.{n}.suspension.{name}"] = value
        if rng.random() < 0.1:
            changes[str(rng.choice(["tyres.forward_grip", "tyres.lateral_grip"]))] = 0
        try:
            return spec.change(changes)
        except hp.InputError:
            continue


def thrash(fleet, rng):
    def pedal(odds):
        return (rng.random(len(fleet)) < odds) * rng.uniform(0, 2, len(fleet))

    top_gears = [len(spec.gearbox.ratios) for spec in fleet.specs]
    fleet.control(
        throttle=pedal(0.5) * (np.arange(len(fleet)) % 2),  # half never touch the throttle
        brake=pedal(0.2),
        handbrake=pedal(0.1),
        clutch=pedal(0.2),
        steer_angle=rng.normal(0, 0.3, len(fleet)),
        gear=rng.integers(-1, top_gears, endpoint=True),
    )
    fleet[rng.random(len(fleet)) < 0.3].control(gear="auto")


def worst_gains(hz, seed):
    """For each car, its greatest rise in energy beyond the engine's work, over the most it held."""
    rng = np.random.default_rng(seed)
    world = hp.World(hills(), hz=hz)
    specs = [random_spec(rng) for _ in range(CARS)]
    starts, speeds = rng.uniform(-50, 50, (CARS, 2)), rng.uniform(-5, 25, CARS)
    fleet = world.add_cars(
        specs, starts, speed=speeds, heading=rng.uniform(-3, 3, CARS), collide=False
    )
    weight = np.array([spec.body.mass for spec in specs]) * world.gravity
    held, own = [], []
    for tick in range(SECONDS * 30):
        if tick % 7 == 0:
            thrash(fleet, rng)
        held.append(fleet.energy + 1.5 * weight)  # above the lowest ground
        own.append(held[-1] - fleet.engine_work)
        world.run(1 / 30)
    assert np.isfinite(own).all()
    rises = own - np.minimum.accumulate(own)
    return rises.max(axis=0) / np.max(held, axis=0)


@pytest.mark.parametrize("hz", [30, 120, 600])
def test_no_car_gains_energy_from_nowhere(hz):
    """Positions are half a step ahead of velocities, so the sum wobbles by up to g·v·dt/2 in a
    fall: 2% of the energy at 30 Hz, and less in proportion above. An unstable row has no bound."""
    assert worst_gains(hz, seed=hz).max() < max(0.02 * 30 / hz, 0.002)
