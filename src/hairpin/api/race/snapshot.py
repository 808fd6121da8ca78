"""A race's snapshot joins the world's with the drivers' states, the cars' logs and the timing."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hairpin.api.world.snapshot import Snapshot
from hairpin.util.array_snapshot import Arrays, read_arrays, write_arrays


@dataclass(frozen=True, eq=False, repr=False)
class RaceSnapshot:
    """Made by `race.snapshot()`. Its bytes suit rewinding and networks, but not keeping."""

    world: Snapshot
    arrays: Arrays

    def to_bytes(self) -> bytes:
        """The same as `bytes(snapshot)`."""
        return write_arrays(self.arrays | {"world": np.frombuffer(bytes(self.world), np.uint8)})

    __bytes__ = to_bytes

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read what `to_bytes` gave."""
        arrays = read_arrays(data)
        world = arrays.pop("world", np.zeros(0)).tobytes()
        return cls(Snapshot.from_bytes(world), arrays)

    def __repr__(self) -> str:
        return f"<RaceSnapshot at {self.world.time:.3f} s>"
