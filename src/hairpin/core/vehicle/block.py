"""Assembles the parts' fields into the records of a block, and packs a car's settings for them.

A block of cars is one `CAR` record, an `AXLE` record for each axle and a `WHEEL` record for each
wheel. The cars of a block share nothing but their number of wheels.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hairpin.core.math.curves import Tables
from hairpin.core.simd import Layout, scratch
from hairpin.core.vehicle import (
    aero,
    assists,
    body,
    brakes,
    clutch,
    controls,
    drivetrain,
    engine,
    gearbox,
    shell,
    solver,
    steering,
    suspension,
    tyre,
    wheel,
)
from hairpin.core.vehicle import wheel_ray as ray
from hairpin.util.arrays import Floats

if TYPE_CHECKING:
    from hairpin.content.cars.spec import CarSpec

PARTS = (
    controls, body, aero, assists, steering, wheel, suspension, tyre, brakes,
    engine, clutch, gearbox, drivetrain, shell,
)  # fmt: skip

# The header's lanes hold these numbers about the block itself. `live` is 1 in a lane with a car.
LANES_TO_RUN, FIRST_AXLE, AXLE_COUNT = range(3)
_FIELDS = [part.FIELDS for part in (*PARTS, ray, solver)]
CAR = Layout(
    [scratch("header prefetch_queue live"), *(field for fields in _FIELDS for field in fields.car)]
)
AXLE = Layout([field for fields in _FIELDS for field in fields.axle])
WHEEL = Layout([field for fields in _FIELDS for field in fields.wheel])


class Columns(NamedTuple):
    """One lane of every record of a block. The last axis runs over a layout's rows."""

    car: Floats
    axles: Floats
    wheels: Floats


def pack(spec: "CarSpec", tables: Tables) -> Columns:
    """A lane that holds a car's settings, and zero in all its other rows."""
    axles = len(spec.axles)
    columns = Columns(
        np.zeros(CAR.height), np.zeros((axles, AXLE.height)), np.zeros((2 * axles, WHEEL.height))
    )
    for part in PARTS:
        for name, value in part.pack(spec, tables).items():
            if name in CAR.rows:
                columns.car[CAR.rows[name]] = value
            elif name in AXLE.rows:
                columns.axles[:, AXLE.rows[name]] = value
            else:
                for_each_axle = np.ndim(value) > 0 and len(value) == axles
                columns.wheels[:, WHEEL.rows[name]] = np.repeat(value, 1 + for_each_axle, axis=0)
    return columns
