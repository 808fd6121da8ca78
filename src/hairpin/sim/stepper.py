"""Calls the compiled step, on one thread or several."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from hairpin.base.compiler import specialise
from hairpin.ground.ground import Ground
from hairpin.sim.clock import Clock
from hairpin.sim.step import solver_rounds, step_blocks
from hairpin.sim.storage import Storage

_BLOCKS_PER_THREAD = 4  # with fewer, waking a thread costs more than it saves
_CAR_STEPS_PER_CALL = 100_000  # compiled code can't be interrupted, so Ctrl-C waits for a call


class Stepper:
    def __init__(self, storage: Storage, ground: Ground, gravity: float, threads: int) -> None:
        self._storage, self._ground, self._gravity = storage, ground, gravity
        self._threads = threads
        self._pool = ThreadPoolExecutor(threads - 1) if threads > 1 else None
        self._version, self._dt = -1, 0.0
        self._kernel: Callable[..., None] = step_blocks
        self._shares: list[tuple[Any, ...]] = []  # each thread's arguments
        self._steps_per_call = 1

    def step(self, clock: Clock, count: int) -> None:
        if self._version != self._storage.version or self._dt != clock.dt:
            self._prepare(clock.dt)
        if count == 1 and len(self._shares) == 1:  # a game's usual call, kept short
            self._kernel(*self._shares[0], 1)
            clock.steps += 1
            return
        while count:
            steps = min(count, self._steps_per_call) if self._shares else count
            self._step_shares(steps)
            clock.steps += steps
            count -= steps

    def _step_shares(self, steps: int) -> None:
        pool, shares = self._pool, self._shares
        others = [pool.submit(self._kernel, *share, steps) for share in shares[1:] if pool]
        try:
            for share in shares[:1]:
                self._kernel(*share, steps)
        finally:
            for other in others:
                other.result()

    def _prepare(self, dt: float) -> None:
        storage = self._storage
        blocks = storage.cars.records
        arrays = storage.axles.records, storage.wheels.records, storage.tables.values
        rest = (*arrays, self._ground._arrays, self._gravity, dt, solver_rounds(dt))
        threads = max(1, min(self._threads, len(blocks) // _BLOCKS_PER_THREAD))
        parts = np.array_split(blocks, threads) if len(storage.ids) else []
        self._shares = [(part, *rest) for part in parts]
        if self._shares and self._kernel is step_blocks:
            self._kernel = specialise(step_blocks, *self._shares[0], 1)
        self._steps_per_call = max(1, _CAR_STEPS_PER_CALL // max(len(storage.ids), 4))
        self._version, self._dt = storage.version, dt
