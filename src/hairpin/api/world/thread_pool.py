"""Shares the car physics of a step among threads.

Each thread has a run of blocks of its own, which stays in its core's cache from step to step. It
claims them one at a time, and then steals from the others' runs. So a thread that wakes late, or
that runs slowly, holds nobody up. Blocks are independent, so who takes which changes no bit.

To wake a thread takes as long as to step a few hundred cars. So each spins for a moment before it
sleeps: a worker for the next step, and the calling thread for the end of this one.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from hairpin.jit.atomics import exchange, fetch_and_add
from hairpin.jit.binding import Binding
from hairpin.jit.decorators import entry, formula
from hairpin.jit.linking import call_at
from hairpin.util.arrays import Ints

_BLOCKS_PER_THREAD = 4  # with fewer, another thread costs more than it saves
_SPINS = 150_000  # before a thread sleeps: under a millisecond
_CALLER = 0
_ROW = 16  # numbers: rows are padded, so that no two share a cache line
_NEXT, _FIRST, _END = range(3)  # in a run's row
_STEPS_BEGUN, _BLOCKS_DONE = range(2)  # the rows of the counters


@formula
def _spin_until(counter: Ints, value: int) -> bool:
    spins = 0
    while spins < _SPINS and fetch_and_add(counter, 0) < value:
        spins += 1
    return spins < _SPINS


@entry("the threads' shares")
def _work(
    physics: int, arguments: tuple[Any, ...], runs: Ints, counters: Ints, thread: int
) -> bool:
    """The caller takes one step, and says if it saw it end. A worker goes on while steps come."""
    if thread == _CALLER:
        exchange(counters[_BLOCKS_DONE], 0)
        for n in range(len(runs)):
            exchange(runs[n], runs[n, _FIRST])
        fetch_and_add(counters[_STEPS_BEGUN], 1)
    while True:
        step, count = fetch_and_add(counters[_STEPS_BEGUN], 0), 0
        for turn in range(len(runs)):
            run = runs[(thread + turn) % len(runs)]
            block = fetch_and_add(run, 1)
            while block < run[_END]:
                call_at(physics, arguments, (block, block + 1))
                block, count = fetch_and_add(run, 1), count + 1
        fetch_and_add(counters[_BLOCKS_DONE], count)
        if thread == _CALLER:
            return _spin_until(counters[_BLOCKS_DONE], runs[-1, _END])
        if not _spin_until(counters[_STEPS_BEGUN], step + 1):
            return False


class ThreadPool:
    """The calling thread, and workers that help it."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._executor = ThreadPoolExecutor(
            max(threads - 1, 1)
        )  # it starts none until one is needed
        self._workers = range(0)
        self._futures: dict[int, Future[bool]] = {}  # each worker's latest
        self._binding: Binding | None = None

    def prepare(self, physics: int, arguments: tuple[Any, ...], blocks: int) -> bool:
        """Divide the blocks. Returns whether there are enough of them to be worth it."""
        self._wait()
        threads = min(self._threads, blocks // _BLOCKS_PER_THREAD)
        if threads < 2:
            return False
        bounds, runs = np.arange(threads + 1) * blocks // threads, np.zeros((threads, _ROW), "i8")
        runs[:, _NEXT], runs[:, _FIRST], runs[:, _END] = bounds[1:], bounds[:-1], bounds[1:]
        kept = physics, arguments, runs, np.zeros((2, _ROW), "i8")
        self._binding = self._binding or Binding(_work, kept, (_CALLER,))
        self._binding.rebind(kept)
        self._workers = range(1, threads)
        return True

    def step_blocks(self) -> None:
        assert self._binding
        work = self._binding.call
        for worker in self._workers:
            if worker not in self._futures or self._futures[worker].done():
                self._futures[worker] = self._executor.submit(work, (worker,))
        finished = False
        try:
            finished = work((_CALLER,))
        finally:
            if not finished:
                self._wait()

    def _wait(self) -> None:
        while self._futures:
            self._futures.popitem()[1].result()
