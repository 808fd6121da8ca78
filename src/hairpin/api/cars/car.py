"""`Car`: one car in a world."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, cast

from hairpin.api.cars.handle import CarHandle
from hairpin.api.cars.wheel import Wheel
from hairpin.content.cars.spec import CarSpec
from hairpin.util.errors import InputError


class Car(CarHandle[float]):
    """Made by `world.add_car`. It holds no state of its own: it reads and writes the world's."""

    @property
    def id(self) -> int:
        """Counts from 0 in the order added, and is never given to another car of this world."""
        return cast(int, self._ids)

    @property
    def spec(self) -> CarSpec:
        """Its present settings."""
        return cast(CarSpec, self._storage.specs[self.slots])

    @cached_property
    def wheels(self) -> tuple[Wheel[float], ...]:
        """From front to rear, left before right."""
        return tuple(Wheel(self, index) for index in range(2 * len(self.spec.axles)))

    def change(self, changes: Mapping[str, Any]) -> None:
        """Change its settings while it drives. The paths are those of `CarSpec.change`."""
        self.use_specs([self.spec.change(changes)])

    def _repr_svg_(self) -> str | None:
        """For a notebook, which falls back on text if the car has been removed."""
        return self.spec._repr_svg_() if self in self.world.cars else None

    def __repr__(self) -> str:
        try:
            x, y, z = self.position
        except InputError:
            return f"<Car {self.id}: removed>"
        return (
            f"<Car {self.id}: {self.spec.name!r} at ({x:.1f}, {y:.1f}, {z:.1f}), "
            f"{self.speed:.1f} m/s in gear {self.gear}>"
        )
