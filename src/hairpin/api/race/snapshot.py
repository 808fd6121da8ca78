"""A race's snapshot joins the world's with the drivers' states, the cars' logs and the timing."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hairpin.api.drivers.drivers import Drivers
from hairpin.api.race.game_state import GameState, as_json, from_json
from hairpin.api.race.stepper import RaceStepper
from hairpin.api.world.snapshot import Snapshot
from hairpin.api.world.world import World
from hairpin.util.array_snapshot import (
    Arrays,
    as_text,
    check_like,
    from_text,
    read_arrays,
    write_arrays,
)
from hairpin.util.errors import InputError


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


def take(
    world: World, stepper: RaceStepper, drivers: Drivers, state: GameState, seed: int
) -> RaceSnapshot:
    start = [stepper.green is not None, stepper.green or 0.0, stepper.count, seed]
    own = {
        "drivers": drivers.states.copy(),
        "logs": stepper.logs.copy(),
        "orders": drivers.orders.copy(),
        "state": as_text(as_json(state)),
        "start": np.array(start, np.float64),
    }
    return RaceSnapshot(world.snapshot(), stepper.timing.save_arrays() | own)


def restore(
    world: World,
    stepper: RaceStepper,
    drivers: Drivers,
    state: GameState,
    seed: int,
    snapshot: RaceSnapshot | bytes,
) -> None:
    """All is checked before anything is changed."""
    if not isinstance(snapshot, RaceSnapshot):
        snapshot = RaceSnapshot.from_bytes(snapshot)
    saved = snapshot.arrays
    stepper.timing.check_arrays(saved)
    check_like(saved, "drivers", drivers.states)
    check_like(saved, "orders", drivers.orders)
    check_like(saved, "logs", stepper.logs)
    check_like(saved, "start", np.zeros(4))
    values = from_json(from_text(saved, "state"))
    if not isinstance(values, dict):
        raise InputError("this snapshot's state is damaged")
    begun, green, count, its_seed = saved["start"].tolist()
    if its_seed != seed:
        raise InputError(f"this snapshot is of a race with seed {its_seed:.0f}, not {seed}")

    world.restore(snapshot.world)  # the last thing that can fail
    stepper.timing.state.load(saved)
    drivers.states[:], stepper.logs[:] = saved["drivers"], saved["logs"]
    drivers.orders[:] = saved["orders"]
    stepper.mark_driverless()
    state.replace(values)
    stepper.set_start(green if begun else None, int(count))
    stepper.refresh()
