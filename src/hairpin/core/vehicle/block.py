"""Assembles the parts' fields into the records of a block.

A block of cars is one `CAR` record, an `AXLE` record for each axle and a `WHEEL` record for each
wheel. The cars of a block share nothing but their number of wheels.
"""

from typing import NamedTuple

import numpy as np

from hairpin.core.simd import Layout, scratch
from hairpin.core.vehicle import arcade, assists, controls, effects, solver
from hairpin.core.vehicle.chassis import aero, body, brakes, shell, steering, suspension
from hairpin.core.vehicle.part import Packed
from hairpin.core.vehicle.powertrain import clutch, drivetrain, engine, gearbox
from hairpin.core.vehicle.wheels import tyre, wheel, wheel_ray
from hairpin.util.arrays import Floats

PARTS = (
    controls, body, aero, assists, steering, wheel, suspension, tyre, brakes,
    engine, clutch, gearbox, drivetrain, shell, wheel_ray, solver,
    arcade, effects,
)  # fmt: skip

# Indices into `header`, which describes the block itself. `live` is 1 in each lane that has a car.
LANES_TO_RUN, FIRST_AXLE, AXLE_COUNT = range(3)
_FIELDS = [part.FIELDS for part in PARTS]
CAR = Layout(
    [scratch("header prefetch_queue live"), *(field for fields in _FIELDS for field in fields.car)]
)
AXLE = Layout([field for fields in _FIELDS for field in fields.axle])
WHEEL = Layout([field for fields in _FIELDS for field in fields.wheel])


class Columns(NamedTuple):
    """One SIMD lane of each record of a block. The last axis runs over a layout's rows."""

    car: Floats
    axles: Floats
    wheels: Floats


def to_columns(settings: Packed, axles: int) -> Columns:
    """A SIMD lane that holds a car's packed settings, and zero in all its other rows."""
    columns = Columns(
        np.zeros(CAR.height), np.zeros((axles, AXLE.height)), np.zeros((2 * axles, WHEEL.height))
    )
    for name, value in settings.items():
        if name in CAR.rows:
            columns.car[CAR.rows[name]] = value
        elif name in AXLE.rows:
            columns.axles[:, AXLE.rows[name]] = value
        else:
            for_each_axle = np.shape(value)[:1] == (axles,)
            columns.wheels[:, WHEEL.rows[name]] = np.repeat(value, 1 + for_each_axle, axis=0)
    return columns
