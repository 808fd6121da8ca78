"""`CarSample`: the car that the panels explain, at one instant."""

from typing import NamedTuple

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.content.ground import Ground
from hairpin.core.ground.surface import Surface
from hairpin.core.math.rotations import unrotate
from hairpin.overlay.frame import Frame
from hairpin.util.arrays import Floats

_AXLES = {2: ("front", "rear"), 3: ("front", "middle", "rear"), 4: ("1st", "2nd", "3rd", "4th")}


class CarSample(NamedTuple):
    frame: Frame
    car: int
    ground: Ground

    @property
    def spec(self) -> CarSpec:
        return self.frame.specs[self.car]

    @property
    def gear(self) -> int:
        """A replay may, for a moment, hold a gear that newly tuned settings lack."""
        return min(int(self.frame.gear[self.car]), len(self.spec.gearbox.ratios))

    @property
    def speed(self) -> float:
        return float(np.linalg.norm(self.frame.velocity[self.car]))

    @property
    def surfaces(self) -> list[Surface]:
        """What each wheel is on."""
        known = {surface.name: surface for surface in self.ground.surfaces}
        names = [self.frame.surfaces[n] for n in self.wheels("surface").astype(int)]
        return [known.get(name) or Surface(name=name) for name in names]

    @property
    def rolling_coefficients(self) -> Floats:
        """Each wheel's rolling resistance, over its load."""
        added = np.array([surface.rolling_resistance for surface in self.surfaces])
        return np.asarray(self.spec.tyres.rolling_resistance + added)

    def reading(self, name: str) -> float:
        return float(getattr(self.frame, name)[self.car])

    def forward(self, vector: str) -> float:
        """The part of the velocity or the acceleration that lies along the car's nose."""
        frame, car = self.frame, self.car
        return float(unrotate(frame.orientation[car], getattr(frame, vector)[car])[0])

    def wheels(self, name: str) -> Floats:
        return np.asarray(getattr(self.frame.wheels, name)[self.frame.wheels_of(self.car)], float)


def wheel_names(count: int) -> list[str]:
    return [f"{axle} {side}" for axle in _AXLES[count // 2] for side in ("left", "right")]


def wheel_initials(count: int) -> list[str]:
    """
    >>> wheel_initials(6)
    ['FL', 'FR', 'ML', 'MR', 'RL', 'RR']
    """
    return ["".join(word[0] for word in name.upper().split()) for name in wheel_names(count)]
