"""Calls the compiled step, on one thread or several, and collects the contacts that it logs."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from hairpin.api.bodies.bodies import Bodies
from hairpin.api.bodies.contact import ContactLog
from hairpin.api.world.clock import Clock
from hairpin.api.world.storage import Storage
from hairpin.api.world.thread_pool import Team
from hairpin.content.ground import Ground
from hairpin.core.collision.car_grid import make_car_grid
from hairpin.core.collision.step import step_with_contact
from hairpin.core.vehicle.step import solver_rounds, step_blocks
from hairpin.jit.binding import Binding
from hairpin.jit.decorators import compile_soon
from hairpin.jit.linking import address_of

_BODY_STEPS_PER_CALL = 100_000  # compiled code can't be interrupted, so Ctrl-C waits for a call


class Stepper:
    """On one thread, one call takes many steps. Several threads share the car physics of a step,
    and then one of them runs the contact pass, which ties the blocks together.
    """

    def __init__(
        self, storage: Storage, bodies: Bodies, ground: Ground, gravity: float, threads: int
    ) -> None:
        self._storage, self._bodies, self._ground, self._gravity = storage, bodies, ground, gravity
        self._team, self._is_shared = Team(threads), False
        self._version, self._hz = -1, 0.0
        self._binding: Binding | None = None
        self._step: Callable[..., tuple[int, int]] = step_with_contact
        self._address = 0
        self._hits = np.zeros(0)
        self._steps_per_call = 1

    def step(self, clock: Clock, count: int, also: ContactLog | None = None) -> ContactLog | None:
        """Take steps, and return their contacts if there were any. `also` gets them too."""
        if self._version != self._storage.version or self._hz != clock.hz:
            if self._bodies.is_still:
                clock.steps += count
                return None
            self._prepare(clock)
        if count == 1 and not self._is_shared:  # a game's usual call, kept short
            hits = self._step((clock.epoch, clock.steps, 1))[1]
            clock.steps += 1
            return self._log_hits(hits, None, also) if hits else None
        log = None
        while count:
            if self._is_shared:
                self._team.step_blocks()
            steps = count if count < self._steps_per_call else self._steps_per_call
            steps, hits = self._step((clock.epoch, clock.steps, steps))
            clock.steps += steps
            count -= steps
            log = self._log_hits(hits, log, also) if hits else log
        return log

    def _log_hits(self, hits: int, log: ContactLog | None, also: ContactLog | None) -> ContactLog:
        log = log or ContactLog()
        log.add(self._hits[:hits], 1 / self._hz)
        if also:
            also.add(self._hits[:hits], 1 / self._hz)
        return log

    def _prepare(self, clock: Clock) -> None:
        physics, contact = self._arguments(clock)
        movers, crowd, _, _, ledger = contact[:5]
        self._address = self._address or address_of(step_blocks, *physics, 0, 0)
        self._is_shared = self._team.prepare(self._address, physics, len(movers.blocks))
        arguments = (0 if self._is_shared else self._address, physics, *contact)
        self._binding = self._binding or Binding(step_with_contact, arguments, (0.0, 0, 0))
        self._binding.rebind(arguments)
        self._step = self._binding.call
        most_steps = 1 + _BODY_STEPS_PER_CALL // (len(crowd.bubbles) + 4)
        self._steps_per_call = 1 if self._is_shared else most_steps
        self._hits = ledger.hits
        self._version, self._hz = self._storage.version, clock.hz

    def _arguments(self, clock: Clock) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
        """Those of the car physics, up to its range of blocks, and those of the contact pass."""
        storage, arrays, dt = self._storage, self._bodies.arrays(), clock.dt
        movers, grid = arrays[0], make_car_grid(storage.slots, storage.meeting_groups())
        physics = (
            *(movers.blocks, storage.axles.records, storage.wheels.records, storage.tables.values),
            *(self._ground.arrays, movers.platforms, self._gravity, dt, solver_rounds(dt)),
        )
        return physics, (*arrays, grid, self._gravity, clock.hz)


@cache
def compile_step_soon() -> None:
    """On a first run, set other cores to work on the two largest entries."""
    storage, ground = Storage(), Ground.flat()
    stepper = Stepper(storage, Bodies(ground, storage, ()), ground, 0.0, 1)
    physics, contact = stepper._arguments(Clock(1.0))
    compile_soon(step_with_contact, 0, physics, *contact, 0.0, 0, 0)
    compile_soon(step_blocks, *physics, 0, 0)
