"""Shares the car physics of a step among threads.

Each thread has a run of blocks of its own, which stays in its core's cache from step to step. It
claims them one at a time, and then helps with the others' runs. So a thread that wakes late, or
that runs slowly, holds nobody up. Blocks are independent, so who takes which changes no bit.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from hairpin.base.arrays import Ints
from hairpin.base.binding import Binding
from hairpin.base.compiler import entry
from hairpin.base.counters import fetch_and_add
from hairpin.base.linking import call_at

_BLOCKS_PER_THREAD = 4  # with fewer, waking a thread costs more than it saves
_NEXT, _END, _ROW = 0, 1, 16  # a run's row is padded, so that no two share a cache line
_PATIENCE = 50_000  # looks at the last blocks, before sleeping until they are done: about 0.2 ms


@entry("the threads' shares")
def _work(physics: int, arguments: tuple[Any, ...], runs: Ints, done: Ints, own: int) -> bool:
    """Step blocks until none is left. Thread 0 then waits a little: it returns if all are done."""
    count = 0
    for turn in range(len(runs)):
        run = runs[(own + turn) % len(runs)]
        block = fetch_and_add(run, 1)
        while block < run[_END]:
            call_at(physics, arguments, (block, block + 1))
            block, count = fetch_and_add(run, 1), count + 1
    fetch_and_add(done, count)
    for _ in range(_PATIENCE if own == 0 else 0):
        if fetch_and_add(done, 0) == runs[-1, _END]:
            return True
    return False


class Team:
    """The calling thread and its helpers."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._pool = ThreadPoolExecutor(max(threads - 1, 1))  # it starts none until one is needed
        self._helping: list[Future[bool]] = []
        self._binding: Binding | None = None
        self._firsts, self._runs = np.zeros(0, np.int64), np.zeros((0, _ROW), np.int64)
        self._done = np.zeros(_ROW, np.int64)

    def prepare(self, physics: int, arguments: tuple[Any, ...], blocks: int) -> bool:
        """Divide the blocks. Returns whether there are enough of them to be worth it."""
        self._wait()
        threads = min(self._threads, blocks // _BLOCKS_PER_THREAD)
        if threads < 2:
            return False
        bounds = np.arange(threads + 1) * blocks // threads
        self._firsts, self._runs = bounds[:-1], np.zeros((threads, _ROW), np.int64)
        self._runs[:, _END] = bounds[1:]
        kept = physics, arguments, self._runs, self._done
        self._binding = self._binding or Binding(_work, kept, (0,))
        self._binding.rebind(kept)
        return True

    def step_blocks(self) -> None:
        assert self._binding
        self._wait()
        self._runs[:, _NEXT], self._done[0] = self._firsts, 0
        work, finished = self._binding.call, False
        try:
            self._helping += (self._pool.submit(work, (n,)) for n in range(1, len(self._runs)))
            finished = work((0,))
        finally:
            if not finished:
                self._wait()

    def _wait(self) -> None:
        while self._helping:
            self._helping.pop().result()
