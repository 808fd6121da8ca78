"""Measuring fleets on this machine's cores.

Workers are fresh interpreters on every system. Unlike those of `multiprocessing` they don't import
the caller's script, so that needs no `__main__` guard, and they can be stopped at once.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread

from hairpin.base.errors import InputError
from hairpin.lab.sweep.job import Batch, Job

_POLL = 0.1  # s: on Windows, Ctrl-C can't break into a wait
_MOST_LOST = 3  # workers, before the sweep gives up


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Cores:
    def __init__(self, job: Job, workers: int) -> None:
        self.workers, self._job = workers, job
        self._started: list[_Worker] = []
        self._idle: list[_Worker] = []
        self._answers: SimpleQueue[tuple[_Worker, Batch | None]] = SimpleQueue()
        self._lost = 0

    def run(self, fleets: list[list[int]], keep: Callable[[Batch], None]) -> None:
        waiting, most = fleets[::-1], min(self.workers, len(fleets))
        if most > 1:  # one compiles, and the rest then find its work in the cache
            self._hire().ask([])
            self._next_answer()
        busy = 0
        while waiting or busy:
            while waiting and busy < most:
                (self._idle.pop() if self._idle else self._hire()).ask(waiting.pop())
                busy += 1
            keep(self._next_answer())
            busy -= 1

    def close(self) -> None:
        for worker in self._started:
            worker.process.kill()
        for worker in self._started:
            worker.thread.join()

    def _hire(self) -> "_Worker":
        self._started.append(_Worker(self._job, self._answers))
        return self._started[-1]

    def _next_answer(self) -> Batch:
        """A worker that dies is replaced."""
        while True:
            try:
                worker, batch = self._answers.get(timeout=_POLL)
            except Empty:
                continue
            if batch is not None:
                self._idle.append(worker)
                return batch
            if worker in self._idle:
                self._idle.remove(worker)
                continue
            self._lost += 1
            if self._lost == _MOST_LOST:
                raise InputError(
                    f"{_MOST_LOST} workers have died, the last with code "
                    f"{worker.process.returncode}. If memory ran out, use fewer workers"
                )
            self._hire().ask(worker.rows)


class _Worker:
    """A process, and a thread that listens to it. Its answer is None if it has died."""

    def __init__(self, job: Job, answers: "SimpleQueue[tuple[_Worker, Batch | None]]") -> None:
        self.rows: list[int] = []
        self._unsent = [job.as_json()]
        one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "hairpin.lab.sweep.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, **one_thread, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # out of the terminal's reach, even while Python starts
        )
        self.thread = Thread(target=self._listen, args=(answers,), daemon=True)
        self.thread.start()

    def ask(self, rows: list[int]) -> None:
        """No rows means: warm up."""
        lines, self._unsent, self.rows = [*self._unsent, json.dumps(rows)], [], rows
        with suppress(OSError, ValueError):  # it has died, which the thread reports
            print(*lines, sep="\n", file=self.process.stdin, flush=True)

    def _listen(self, answers: "SimpleQueue[tuple[_Worker, Batch | None]]") -> None:
        with suppress(OSError), self.process:
            for line in self.process.stdout or ():
                if line.startswith("{") and line.endswith("}\n"):
                    answers.put((self, {int(row): got for row, got in json.loads(line).items()}))
        self.process.wait()
        answers.put((self, None))
