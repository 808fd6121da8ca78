"""Measuring fleets on this machine's cores.

Workers are fresh interpreters on every system. Unlike those of `multiprocessing` they don't import
the caller's script, so that needs no `__main__` guard, and they can be stopped at once.
"""

import os
from collections.abc import Callable
from functools import cache

from hairpin.lab.sweep.job import Batch, Job
from hairpin.util.errors import InputError
from hairpin.util.worker_process import WorkerProcess, poll_workers

_MOST_LOST = 3  # workers, before the sweep gives up


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalPool:
    def __init__(self, job: Job, workers: int) -> None:
        self.workers, self._job = workers, job.as_json()
        self._started: list[WorkerProcess] = []
        self._idle: list[WorkerProcess] = []
        self._busy: dict[WorkerProcess, list[int]] = {}  # and the rows that each is measuring
        self._lost = 0

    def run(self, fleets: list[list[int]], keep: Callable[[Batch], None]) -> None:
        waiting, most = fleets[::-1], min(self.workers, len(fleets))
        if most > 1:  # one compiles, and the rest then find its work in the cache
            self._ask([])
            self._next_answer()
        while waiting or self._busy:
            while waiting and len(self._busy) < most:
                self._ask(waiting.pop())
            keep(self._next_answer())

    def close(self) -> None:
        for worker in self._started:
            worker.stop()

    def _ask(self, rows: list[int]) -> None:
        if not self._idle:
            self._started.append(WorkerProcess())
            self._idle.append(self._started[-1])
        worker = self._idle.pop()
        self._busy[worker] = rows
        worker.call(__name__, "_measure", self._job, rows)

    def _next_answer(self) -> Batch:
        """A worker that dies or freezes is replaced."""
        while True:
            if worker := poll_workers(list(self._busy)):
                rows, answer = self._busy.pop(worker), worker.answer
                if answer is not None:
                    self._idle.append(worker)
                    return {int(row): measured for row, measured in answer.items()}
                worker.stop()
                self._lost += 1
                if self._lost == _MOST_LOST:
                    raise InputError(
                        f"{_MOST_LOST} workers have died or frozen, the last with code "
                        f"{worker.process.returncode}. If memory ran out, use fewer workers"
                    )
                self._ask(rows)


_load_job = cache(Job.from_json)  # a job keeps its baked track


def _measure(job: str, rows: list[int]) -> Batch:
    """Runs in a worker. No rows means: warm up."""
    if not rows:
        _load_job(job).warm_up()
    return _load_job(job).measure(rows)
