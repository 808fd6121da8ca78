"""Checks on cars' states that come from outside, in a snapshot or over a network.

Compiled code checks no index, so whatever it uses as one must be in range before it gets there.
Each array has a row for a car or a wheel, and a column for each of its layout's states.
"""

from collections.abc import Sequence

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.content.ground import Ground
from hairpin.core.simd import Layout
from hairpin.core.vehicle.block import CAR, WHEEL
from hairpin.core.vehicle.controls import AUTO
from hairpin.util.arrays import Floats, Ints
from hairpin.util.errors import InputError

_SHARES = (
    "throttle_input brake_input handbrake_input clutch_input "
    "throttle brake recent_throttle slipstream"
)


def check_cars(cars: Floats, specs: Sequence[CarSpec]) -> None:
    top_gears = np.array([len(spec.gearbox.ratios) for spec in specs])
    _check_index(CAR, cars, "gear", -1, top_gears)
    held = _column(CAR, cars, "gear_input") != AUTO
    _check_index(CAR, cars[held], "gear_input", -1, top_gears[held])
    _check_index(CAR, cars, "drift_side", -1, 1)
    if (abs(_column(CAR, cars, "drift_swing")) > 1).any():
        raise InputError("a car's drift_swing is outside -1 to 1")
    for name in _SHARES.split():
        if (abs(_column(CAR, cars, name) - 0.5) > 0.5).any():
            raise InputError(f"a car's {name} is outside 0 to 1")
    for name in ("orientation", "previous_orientation"):
        if (abs(np.square(_column(CAR, cars, name)).sum(axis=1) - 1) > 1e-6).any():
            raise InputError(f"a car's {name} is not a unit quaternion")


def check_loads(wheels: Floats) -> None:
    if any((_column(WHEEL, wheels, name) < 0).any() for name in ("load", "strut_impulse")):
        raise InputError("a wheel's load is negative")


def check_on_ground(wheels: Floats, ground: Ground) -> None:
    """The triangles and surfaces that the wheels are on must be ones that this ground has."""
    _check_index(WHEEL, wheels, "triangle", -1, len(ground.arrays.triangles) - 1)
    _check_index(WHEEL, wheels, "surface", 0, len(ground.arrays.surfaces) - 1)


def _column(layout: Layout, values: Floats, name: str) -> Floats:
    """One number for each row, or several if the field is a vector."""
    found = values[:, layout.among_states(name)]
    return found[:, 0] if found.shape[1] == 1 else found


def _check_index(layout: Layout, values: Floats, name: str, low: int, high: int | Ints) -> None:
    index = _column(layout, values, name)
    bad = (index != np.floor(index)) | (index < low) | (index > high)
    if bad.any():
        raise InputError(f"a car's {name} {index[bad][0]:g} is out of range")
