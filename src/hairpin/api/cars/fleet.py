"""`Fleet`: many cars, read and controlled as arrays."""

from collections.abc import Iterator, Mapping
from numbers import Integral
from typing import Any, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from hairpin.api.cars.car import Car
from hairpin.api.cars.handle import CarHandle
from hairpin.api.cars.wheel import Wheel
from hairpin.api.world.storage import by_spec
from hairpin.content.cars.spec import CarSpec
from hairpin.core.readings import OF_WHEELS
from hairpin.util.arrays import Floats, Ints
from hairpin.util.errors import InputError, brief

# The settings whose one value is a list.
_TAKE_LISTS = (
    "torque_curve", "speed_curve", "ratios", "efficiency", "points", "forward", "lateral", "axles",
)  # fmt: skip


class FleetWheels(tuple[Wheel[Floats], ...]):
    """`wheels[0].load` has a value for each car, and `wheels.load` a row of all its wheels."""

    def __getattr__(self, name: str) -> Any:
        if name not in OF_WHEELS:
            raise AttributeError(f"wheels have no reading {name!r}")
        return np.stack([getattr(wheel, name) for wheel in self], axis=1)


class Fleet(CarHandle[Floats]):
    """Cars in the order added. `world.fleet` always holds them all, and `fleet[mask]` some."""

    @property
    def ids(self) -> Ints:
        """Each car's `id`."""
        return np.array(self._storage.ids if self._ids is None else self._ids)

    @property
    def specs(self) -> tuple[CarSpec, ...]:
        """Each car's present settings."""
        return tuple(self._storage.specs[self.slots])

    @property
    def wheels(self) -> FleetWheels:
        """The wheels that every one of its cars has. Choose the trucks to see a third axle."""
        counts = self._storage.axle_counts(self.slots)
        return FleetWheels(
            Wheel(self, index) for index in range(2 * min(counts.tolist(), default=2))
        )

    def change(self, changes: Mapping[str, Any]) -> None:
        """As `Car.change`. Where one value is due, a list gives each car its own."""
        specs = list(self.specs)
        given = changes.items() if isinstance(changes, Mapping) else ()
        varying = {path: value for path, value in given if _is_one_for_each(path, value)}
        for path, values in varying.items():
            if len(values) != len(specs):
                raise InputError(f"{path} has {len(values)} values, for {len(specs)} cars")
        if varying:
            specs = [
                spec.change({**changes, **{path: values[n] for path, values in varying.items()}})
                for n, spec in enumerate(specs)
            ]
        else:
            changed = {id(spec): spec.change(changes) for spec, _ in by_spec(specs)}
            specs = [changed[id(spec)] for spec in specs]
        self.use_specs(specs)

    def __len__(self) -> int:
        return len(self.slots)

    def __iter__(self) -> Iterator[Car]:
        return map(self.world.car_with_id, self.ids.tolist())

    @overload
    def __getitem__(self, chosen: int) -> Car: ...
    @overload
    def __getitem__(self, chosen: slice | ArrayLike) -> "Fleet": ...
    def __getitem__(self, chosen: Any) -> "Car | Fleet":
        """One car by its place; or several by a slice, a mask, or an array of places."""
        try:
            ids = self.ids[chosen]
        except (IndexError, TypeError, ValueError) as error:
            raise InputError(
                f"can't choose {brief(chosen)} from {len(self)} cars: {error}"
            ) from None
        if isinstance(chosen, Integral) and ids.ndim == 0:
            return cast(Car, self.world.car_with_id(int(ids)))
        if ids.ndim != 1 or len(np.unique(ids)) != len(ids):
            raise InputError(f"choose each car at most once, in a flat list, not {brief(chosen)}")
        return Fleet(self.world, ids)

    def __repr__(self) -> str:
        return f"<Fleet of {len(self.ids)} cars>"


def _is_one_for_each(path: object, value: object) -> bool:
    is_list = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)
    return is_list and str(path).rpartition(".")[2] not in _TAKE_LISTS
