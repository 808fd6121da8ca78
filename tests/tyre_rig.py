"""Reads a tyre's forces from the solver itself, at any load and slip."""

import numpy as np

import hairpin as hp

_SPEED = 20.0
_HEAVY_AND_LOW = {
    "wheels.inertia": 2000,  # so that the wheels keep their spin
    "body.centre_above_floor": 0.0,
    "tyres.rolling_resistance": 0,
    "assists.abs": False,
    "assists.traction": False,
    "assists.stability": False,
}


def solver_grip(tyres, load, slip_ratio=0.0, slip_angle=0.0, surface="tarmac"):
    """Force over load, forward and lateral, with the `tyres` changes made, for arrays of slips.

    Each pair of slips gets a car, whose wheels roll at one speed while its body is set to another.
    """
    slip_ratio, slip_angle = np.broadcast_arrays(*np.atleast_1d(slip_ratio, slip_angle))
    weight = {"body.mass": 4 * load / 9.81, "suspension.stiffness": 10 * load}
    spec = hp.load_car("roadster").change({**tyres, **_HEAVY_AND_LOW, **weight})
    world, count = hp.World(hp.Ground.flat(surface), hz=2000), len(slip_ratio)
    places = np.column_stack([np.zeros(count), 10.0 * np.arange(count)])
    fleet = world.add_cars(spec, places, speed=_SPEED * (1 + slip_ratio), collide=False)
    fleet.control(gear=0)
    velocity = _SPEED * np.column_stack([np.ones(count), np.tan(slip_angle), np.zeros(count)])
    for _ in range(3):
        fleet.place(velocity=velocity, angular_velocity=(0, 0, 0))
        world.step()
    wheels = fleet.wheels
    forces = wheels.forward_force, wheels.lateral_force
    return tuple(force.sum(axis=1) / wheels.load.sum(axis=1) for force in forces)
