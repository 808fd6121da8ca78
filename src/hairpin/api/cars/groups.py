"""Which cars touch which: the part of `Car` and `Fleet` that says so."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hairpin.api.bodies.tables import MAX_GROUP
from hairpin.api.cars.selection import Selection
from hairpin.util import checks
from hairpin.util.arrays import Bools, Ints
from hairpin.util.errors import InputError, brief


class Grouping(Selection):
    """Every car meets the ground, walls and platforms. For a fleet, each of these is an array."""

    @property
    def collide(self) -> Any:
        """Whether it meets other cars and props. It can be set at any time."""
        return self._plain(self._storage.collide[self.slots])

    @collide.setter
    def collide(self, collide: ArrayLike) -> None:
        self._regroup(collide, self.group)

    @property
    def group(self) -> Any:
        """It meets only the cars and props with the same number. It can be set at any time."""
        return self._plain(self._storage.groups[self.slots])

    @group.setter
    def group(self, group: ArrayLike) -> None:
        self._regroup(self.collide, group)

    def _regroup(self, collide: object, group: object) -> None:
        slots = np.atleast_1d(self.slots)
        self._storage.regroup(slots, *check_grouping(len(slots), collide, group))


def check_grouping(count: int, collide: object, group: object) -> tuple[Bools, Ints]:
    """Return whether each of `count` cars collides, and its group."""
    flags, groups = checks.each("collide", collide, count), checks.each("group", group, count)
    if ((flags != 0) & (flags != 1)).any():
        raise InputError(f"collide must be True or False, not {brief(collide)}")
    if ((groups != np.floor(groups)) | (groups < 0) | (groups > MAX_GROUP)).any():
        raise InputError(f"group must be a whole number from 0 to {MAX_GROUP}, not {brief(group)}")
    return flags == 1, groups.astype(np.int64)
