"""The most that a car's tyres can give, as forces per kilogram.

`car` is a `Limits` (content/racing_line) with arrays, or in compiled code a record with numbers.
"""

from typing import Any

import numpy as np

from hairpin.jit.decorators import formula
from hairpin.util.units import STANDARD_GRAVITY

_ON_THE_ROAD = 0.99  # of the way to the edge


@formula
def faded(car: Any, friction: Any, load: Any) -> Any:
    """A tyre's friction falls as its load rises."""
    return friction / (1 + car.load_sensitivity * (load / STANDARD_GRAVITY - 1))


@formula
def sideways(car: Any, friction: Any, load: Any) -> Any:
    return load * np.minimum(car.cornering * faded(car, friction, load), car.tipping)


@formula
def traction(car: Any, friction: Any, load: Any) -> Any:
    """Accelerating at a moves load to the rear, so a = μ·(driven_weight + a·driven_gain)."""
    grip = car.forward_friction * faded(car, friction, load)
    share = car.driven_weight / np.maximum(1 - grip * car.driven_gain, 0.5)
    wheelie = car.front_weight / car.pitching
    return load * np.minimum(grip * np.minimum(share, 1.0), wheelie)


@formula
def resistance(car: Any, speed: Any) -> Any:
    load = np.maximum(STANDARD_GRAVITY + car.downforce * (speed * speed), 0.0)
    return car.drag * (speed * speed) + car.rolling * load


@formula
def wheel_offset(left: Any, right: Any, offset: Any, aside: Any) -> Any:
    """Where to look up the surface under a wheel that is `aside` m left of a car's offset.

    On the road's edge, rounding must not choose the grass. A car beyond it meets what is there.
    """
    least, most = np.minimum(-_ON_THE_ROAD * right, offset), np.maximum(_ON_THE_ROAD * left, offset)
    return np.minimum(np.maximum(offset + aside, least), most)
