"""An axle's settings: where it is, and the parts that may differ from one axle to the next."""

from collections.abc import Sequence

import numpy as np

from hairpin.core.vehicle.chassis.suspension import Suspension
from hairpin.core.vehicle.powertrain.differential import Differential
from hairpin.util.arrays import Floats
from hairpin.util.settings.fields import REQUIRED, Settings, option, quantity


class Axle(Settings):
    """Two wheels, side by side. A car has 2 to 4 axles, listed from front to rear."""

    position: float = quantity(REQUIRED, -15, 15, "m", "Ahead of the centre of mass; behind if < 0")
    track: float = quantity(1.5, 0.05, 5, "m", "Between the middles of its tyres")
    steer: float = quantity(
        0.0, -1, 1, "", "Its share of the steering angle; negative turns it back"
    )
    grip: float = quantity(1.0, 0, 3, "", "Multiplies its tyres' grip")
    wheel_radius: float | None = quantity(None, 0.02, 2, "m", "By default, `wheels.radius`")
    downforce_area: float = quantity(0.0, -5, 20, "m²", "Downforce coefficient times area, here")
    suspension: Suspension = option(Suspension(), "The strut at each of its wheels")
    differential: Differential = option(Differential(), "Between its wheels, if they are driven")


def share_between(axles: Sequence[Axle], front_share: float) -> Floats:
    """Give `front_share` to the axles ahead of the centre of mass, and the rest to the rear."""
    front = np.array([axle.position > 0 for axle in axles])
    counts = np.count_nonzero(front), np.count_nonzero(~front)
    return np.where(front, front_share / counts[0], (1 - front_share) / counts[1])
