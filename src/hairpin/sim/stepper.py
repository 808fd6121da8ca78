"""Calls the compiled step, on one thread or several, and collects the contacts that it logs."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np

from hairpin.base.binding import Binding
from hairpin.base.compiler import compile_soon, specialise
from hairpin.base.linking import address_of
from hairpin.ground.ground import Ground
from hairpin.sim.car_grid import make_car_grid
from hairpin.sim.clock import Clock
from hairpin.sim.contact.events import ContactLog
from hairpin.sim.contact.scene import Scene
from hairpin.sim.contact.step import step_with_contact
from hairpin.sim.step import solver_rounds, step_blocks
from hairpin.sim.storage import Storage

_BLOCKS_PER_THREAD = 4  # with fewer, waking a thread costs more than it saves
_BODY_STEPS_PER_CALL = 100_000  # compiled code can't be interrupted, so Ctrl-C waits for a call


class Stepper:
    """On one thread, one call takes many steps. Several threads share the car physics of a step,
    and then one of them runs the contact pass, which ties the blocks together.
    """

    def __init__(
        self, storage: Storage, scene: Scene, ground: Ground, gravity: float, threads: int
    ) -> None:
        self._storage, self._scene, self._ground, self._gravity = storage, scene, ground, gravity
        self._threads = threads
        self._pool = ThreadPoolExecutor(threads - 1) if threads > 1 else None
        self._version, self._dt = -1, 0.0
        self._physics: Callable[..., None] = step_blocks
        self._binding: Binding | None = None
        self._step: Callable[..., tuple[int, int]] = step_with_contact
        self._address = 0
        self._shares: list[tuple[Any, ...]] = []  # each thread's arguments, if there are several
        self._hits = np.zeros(0)
        self._steps_per_call = 1

    def step(self, clock: Clock, count: int, also: ContactLog | None = None) -> ContactLog | None:
        """Take steps, and return their contacts if there were any. `also` gets them too."""
        if self._version != self._storage.version or self._dt != clock.dt:
            if self._scene.is_still:
                clock.steps += count
                return None
            self._prepare(clock.dt)
        if count == 1 and not self._shares:  # a game's usual call, kept short
            hits = self._step((clock.time, clock.steps, 1))[1]
            clock.steps += 1
            return self._log_hits(hits, None, also) if hits else None
        log = None
        while count:
            if self._shares:
                self._share_physics()
            steps = count if count < self._steps_per_call else self._steps_per_call
            steps, hits = self._step((clock.time, clock.steps, steps))
            clock.steps += steps
            count -= steps
            log = self._log_hits(hits, log, also) if hits else log
        return log

    def _log_hits(self, hits: int, log: ContactLog | None, also: ContactLog | None) -> ContactLog:
        log = log or ContactLog()
        log.add(self._hits[:hits], self._dt)
        if also:
            also.add(self._hits[:hits], self._dt)
        return log

    def _share_physics(self) -> None:
        own, *rest = self._shares
        others = [self._pool.submit(self._physics, *share) for share in rest if self._pool]
        try:
            self._physics(*own)
        finally:
            for other in others:
                other.result()

    def _prepare(self, dt: float) -> None:
        physics, contact = self._arguments(dt)
        movers, crowd, _, _, ledger = contact[:5]
        if not self._address:
            self._physics = specialise(step_blocks, *physics)
            self._address = address_of(step_blocks, *physics)

        threads = min(self._threads, len(movers.blocks) // _BLOCKS_PER_THREAD)
        parts = np.array_split(movers.blocks, threads) if threads > 1 else []
        self._shares = [(part, *physics[1:]) for part in parts]
        arguments = (0 if parts else self._address, physics, *contact)
        self._binding = self._binding or Binding(step_with_contact, arguments, (0.0, 0, 0))
        self._binding.rebind(arguments)
        self._step = self._binding.call
        self._steps_per_call = 1 if parts else 1 + _BODY_STEPS_PER_CALL // (len(crowd.bubbles) + 4)
        self._hits = ledger.hits
        self._version, self._dt = self._storage.version, dt

    def _arguments(self, dt: float) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
        """Those of the car physics, and those of the contact pass."""
        storage, arrays = self._storage, self._scene.arrays()
        movers, grid = arrays[0], make_car_grid(storage.slots, storage.meeting_groups())
        physics = (
            *(movers.blocks, movers.axles, movers.wheels, storage.tables.values),
            *(self._ground._arrays, movers.platforms, self._gravity, dt, solver_rounds(dt), 1),
        )
        return physics, (*arrays, grid, self._gravity, dt)


@cache
def compile_step_soon() -> None:
    """On a first run, set other cores to work on the two largest entries."""
    storage, ground = Storage(), Ground.flat()
    physics, contact = Stepper(storage, Scene(ground, storage, ()), ground, 0.0, 1)._arguments(1.0)
    compile_soon(step_with_contact, 0, physics, *contact, 0.0, 0, 0)
    compile_soon(step_blocks, *physics)
