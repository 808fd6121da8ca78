"""`Senses`: what a driver that is a plain function is told."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hairpin.base import checks
from hairpin.base.arrays import Floats
from hairpin.sim.car import Car
from hairpin.track.track import Track


@dataclass(frozen=True)
class Senses:
    """A car and its place on the track. The car's own readings, such as `speed`, are here too."""

    car: Car
    track: Track
    time: float  # s since the start
    lap_distance: float  # m from the start line
    offset: float  # m to the left of the centre line

    @property
    def heading_error(self) -> float:
        """The angle by which the car points to the left of the road's direction."""
        return math.remainder(self.car.heading - self.track.heading(self.lap_distance), math.tau)

    def ahead(self, metres: ArrayLike) -> Floats:
        """The centre line that far ahead, as the car sees it: metres forward, and to the left."""
        points = self.track.point(self.lap_distance + checks.numbers("metres", metres))
        x, y, _ = np.moveaxis(points - self.car.position, -1, 0)
        heading = self.car.heading
        cos, sin = math.cos(heading), math.sin(heading)
        return np.stack([x * cos + y * sin, y * cos - x * sin], axis=-1)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "car":
            raise AttributeError(name)
        return getattr(self.car, name)


# It returns what `car.control` takes, by name, or None to leave the controls as they are.
DriverFunction: TypeAlias = Callable[[Senses], Mapping[str, Any] | None]
