"""Client-side prediction: the client's own world, run ahead of the server's.

Each state rewinds it. The own car is put exactly as the server had it, and the others nearly so,
and the controls since are played again. If the server agrees, that ends where it began. The others
keep their last known controls, so the own car feels their wakes and their bumpers without delay.
"""

from collections.abc import Callable
from contextlib import nullcontext

import numpy as np

from hairpin.api.bodies.bodies import Bodies, BodiesState
from hairpin.api.race.grid import held
from hairpin.api.world.world import World
from hairpin.core.vehicle.part import RPM
from hairpin.net.protocol import car_rows as rows
from hairpin.net.protocol.car_rows import AT
from hairpin.net.protocol.car_state import OwnState
from hairpin.net.protocol.codec import ProtocolError
from hairpin.net.protocol.controls import Controls
from hairpin.net.protocol.datagrams import ticks_between_states
from hairpin.util.arrays import Floats
from hairpin.util.limits import MAX_SPEED

# The fields of another car that are set from its row.
_COPIED = {
    "position": "position previous_position",
    "orientation": "orientation previous_orientation",
    "velocity": "velocity",
    "throttle": "throttle throttle_input",
    "brake": "brake brake_input",
    "handbrake": "handbrake_input",
    "clutch": "clutch_input",
    "steer_angle": "steer_angle steer_input",
    "gear": "gear gear_input",
    "distance": "odometer",
    "slipstream": "slipstream",
    "drifting": "drift_side drift_swing",
    "drift_charge": "drift_charge",
    "boost": "boost",
    "steer": "steer",
}


class Prediction:
    """`world` holds the race's cars in order, and `index` is the player's."""

    def __init__(self, world: World, index: int) -> None:
        self.world, self.car, self.own = world, world.cars[index], OwnState(world.cars[index])
        self.controls: dict[int, Controls] = {}  # by tick, since the last state
        self.green = 0  # the cars are held until this tick
        self.confirmed = -1  # the tick of the last state
        self._imposed: Controls | None = None  # the server's, while the player is not driving
        self._every = ticks_between_states(world.hz)
        self._saved_bodies: dict[int, BodiesState] = {}  # props and contacts, as predicted
        self.correct_bodies: Callable[[Bodies, int], None] = lambda bodies, tick: None
        self._cells, _, self._wheels = world.state.storage.all_cells(world.state.storage.slots)
        self._fitted = rows.wheels_fitted(list(world.fleet.specs))

    @property
    def tick(self) -> int:
        return self.world.state.clock.steps

    def run_to(self, tick: int, choose: Callable[[int], Controls]) -> None:
        """Take new steps, with the controls that `choose` gives for each tick."""
        while self.tick < tick:
            self.controls[self.tick] = choose(self.tick)
            self._step()

    def rewind(self, tick: int, own: list[Floats], others: Floats, driving: bool) -> None:
        """Go back to the state of `tick`, and come forward again.

        Unless the player is `driving`, the server's own controls hold.
        """
        present, self.confirmed = self.tick, tick
        if tick in self._saved_bodies:
            self.world.state.bodies.restore(self._saved_bodies[tick])
        self.correct_bodies(self.world.state.bodies, tick)
        self.controls = {when: used for when, used in self.controls.items() if when >= tick}
        self._saved_bodies.clear()
        self._place(others)
        self.own.restore(own)
        self._imposed = None if driving else Controls.read(self.car)
        self.world.state.clock.steps = tick
        while self.tick < present:
            self._step()

    def _step(self) -> None:
        world, tick = self.world, self.tick
        if controls := self._imposed or self.controls.get(tick):
            controls.apply(self.car)
        with held(world.fleet) if tick < self.green else nullcontext():
            world.step()
        if not abs(self._cells.get("velocity")).max() <= MAX_SPEED:  # which NaN fails too
            raise ProtocolError("its state of a car is physically impossible")
        if self.tick % self._every == 0:
            self._saved_bodies[self.tick] = world.state.bodies.state()

    def _place(self, table: Floats) -> None:
        """What a row lacks, such as the solver's warm start, carries on from the last run."""
        cells, storage = self._cells, self.world.state.storage
        for reading, fields in _COPIED.items():
            for field in fields.split():
                cells.set(field, table[:, AT[reading]])
        drifting = table[:, AT["drifting"]] != 0  # then the steering sets the arc, not the wheels
        cells.set("steer_is_angle", ~drifting)
        cells.set("steer_input", np.where(drifting, cells.get("steer"), cells.get("steer_input")))
        cells.set("engine_spin", table[:, AT["rpm"]] * RPM)
        cells.set("angular_velocity", table[:, AT["yaw_rate"], None] * np.array([0.0, 0.0, 1.0]))
        for name in ("spin", "compression"):
            self._wheels.set(name, table[:, AT[f"wheels.{name}"]][self._fitted])
        storage.regroup(storage.slots, table[:, AT["solid"]] > 0, 0)
