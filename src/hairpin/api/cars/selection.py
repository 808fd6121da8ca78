"""What `Car` and `Fleet` stand on: one car or several, found by id in their world's storage."""

from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike

from hairpin.api.world.storage import Cells
from hairpin.util import checks
from hairpin.util.arrays import Floats, Ints

if TYPE_CHECKING:
    from hairpin.api.world.world import World


class Selection:
    """`ids` is one id, an array of them, or None for all the cars that the world has at the time.

    Readings are written once, on arrays. For one car those have no axis of cars.
    """

    def __init__(self, world: "World", ids: int | Ints | None) -> None:
        self.world, self._storage, self._ids = world, world.state.storage, ids
        self._version = -1
        self._known_slots: Any = None
        self._known_cells: dict[int | None, Cells] = {}  # the cars' own, and each wheel's

    @property
    def slots(self) -> Any:
        """An int for one car, or else an array."""
        storage = self._storage
        if self._version != storage.version:
            slots = storage.slots if self._ids is None else storage.slots_of(np.asarray(self._ids))
            self._known_slots = int(slots) if isinstance(self._ids, int) else slots
            self._version, self._known_cells = storage.version, {}
        return self._known_slots

    @property
    def cells(self) -> Cells:
        return self.cells_of(None)

    def cells_of(self, wheel: int | None) -> Cells:
        slots, storage = self.slots, self._storage
        if wheel not in self._known_cells:
            found = storage.car_cells(slots) if wheel is None else storage.wheel_cells(slots, wheel)
            self._known_cells[wheel] = found
        return self._known_cells[wheel]

    def _get(self, name: str) -> Floats:
        return self.cells_of(None).get(name)

    def _plain(self, values: ArrayLike) -> Any:
        """A Python number, bool or string for one car; an array for several."""
        array = np.asarray(values)
        return array.item() if isinstance(self._ids, int) else array

    def _each(
        self, name: str, value: object, width: int | None = None, bound: float = np.inf
    ) -> Floats:
        """Check an argument that has one value for all the cars, or one for each."""
        if isinstance(self._ids, int) and width is None and isinstance(value, float):
            return cast(Floats, np.float64(checks.number(name, value, -bound, bound)))
        values = checks.each(name, value, np.size(self.slots), width, bound)
        return values[0] if isinstance(self._ids, int) else values
