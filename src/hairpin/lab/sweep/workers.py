"""Measuring fleets on this machine's cores, or on a Dask cluster. A lost worker's are run again.

Local workers are fresh interpreters on every system. Unlike those of `multiprocessing` they don't
import the caller's script, so that needs no `__main__` guard, and they can be stopped at once.
"""

import hashlib
import logging
import os
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from hairpin.lab.sweep.job import Batch, Job
from hairpin.util.errors import InputError, brief
from hairpin.util.extras import need_extra
from hairpin.util.worker_process import WorkerProcess, poll_workers

_MOST_LOST = 3  # workers, before the sweep gives up

_CONNECT_TIMEOUT = 5.0  # s to reach the scheduler, and as long again for a first worker
_NO_WORKERS_TIMEOUT = 60.0  # s to wait for a new worker, once all have gone
_POLL = 0.2  # s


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


@cache
def installation() -> str:
    """The versions that every machine must share, and a hash of the source, for checkouts."""
    digest, package = hashlib.sha256(), Path(__file__).parents[2]
    for name in sorted(path.relative_to(package).as_posix() for path in package.glob("**/*.py")):
        if not name.startswith("lesson_files/"):  # only a wheel has those
            digest.update((package / name).read_bytes().replace(b"\r\n", b"\n"))
    return (
        f"hairpin {version('hairpin')} (source {digest.hexdigest()[:8]}), "
        f"Dask {version('distributed')}, Python {sys.version_info[0]}.{sys.version_info[1]}"
    )


def measure_remotely(job: Job, rows: list[int], wanted: str) -> Batch:
    _check_alike("a worker", installation(), wanted)  # it may have joined since the start
    return job.measure(rows)


class Cluster:
    def __init__(self, job: Job, address: str) -> None:
        self._job, self._address = job, address
        self._client = _connect(address)
        try:
            self._hosts = self._inspect()
        except BaseException:
            self.close()
            raise
        self.workers = sum(self._client.nthreads().values())

    def run(self, fleets: list[list[int]], keep: Callable[[Batch], None]) -> None:
        client = self._client
        # As a task's result, the job is sent once, and made again if its worker is lost.
        job = client.submit(Job.from_json, self._job.as_json(), pure=False)
        # One worker of each machine compiles, and the rest then find its work in the cache.
        near: dict[str, Any] = {"allow_other_workers": True, "pure": False}
        warming = [client.submit(Job.warm_up, job, workers=[host], **near) for host in self._hosts]
        self._collect(warming, lambda _: None)
        wanted = installation()
        tasks = [client.submit(measure_remotely, job, rows, wanted, pure=False) for rows in fleets]
        self._collect(tasks, keep)

    def close(self) -> None:
        """The scheduler then drops the fleets that have not begun."""
        # If the scheduler has gone, Dask would log a traceback of its try to reconnect.
        log = logging.getLogger("distributed.client")
        was_disabled, log.disabled = log.disabled, True
        try:
            with suppress(OSError):
                self._client.close(timeout=_CONNECT_TIMEOUT)
        finally:
            log.disabled = was_disabled

    def _inspect(self) -> set[str]:
        """Check every installation, and return the workers' hosts."""
        client = self._client
        try:
            client.wait_for_workers(1, timeout=_CONNECT_TIMEOUT)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {self._address} has no workers") from None
        try:
            found = {"the scheduler": client.run_on_scheduler(installation)}
            found |= {f"the worker at {at}": has for at, has in client.run(installation).items()}
        except Exception as error:  # another version may fail in any way
            raise InputError(
                f"the scheduler at {self._address} and its workers all need {installation()}, "
                f"but one of them answered {brief(error, 200)}"
            ) from None
        for who, has in found.items():
            _check_alike(who, has, installation())
        return {one["host"] for one in client.scheduler_info(n_workers=-1)["workers"].values()}

    def _collect(self, tasks: list[Any], keep: Callable[[Any], None]) -> None:
        done: SimpleQueue[Any] = SimpleQueue()
        for task in tasks:
            task.add_done_callback(done.put)
        for _ in tasks:
            keep(self._next_result(done))

    def _next_result(self, done: SimpleQueue[Any]) -> Any:
        from distributed import CancelledError, KilledWorker

        had_workers = time.monotonic()
        try:
            while time.monotonic() - had_workers < _NO_WORKERS_TIMEOUT:
                with suppress(Empty):
                    task = done.get(timeout=_POLL)
                    try:
                        result = task.result(timeout=_CONNECT_TIMEOUT)
                    except TimeoutError:  # its worker was lost with the result, so it runs again
                        done.put(task)
                    else:
                        task.release()
                        return result
                if self._client.status != "running":
                    raise OSError("its scheduler has gone")
                had_workers = time.monotonic() if self._client.nthreads() else had_workers
            raise OSError(f"it has had no workers for {_NO_WORKERS_TIMEOUT:g} s")
        except (OSError, CancelledError, KilledWorker) as error:
            raise InputError(f"the cluster at {self._address} was lost: {error}") from None


def _connect(address: str) -> Any:
    need_extra("cluster")
    from distributed import Client
    from distributed.versions import VersionMismatchWarning

    try:
        with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
            return Client(address, timeout=_CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"can't reach a Dask scheduler at {brief(address)} ({error}). "
            "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786"
        ) from None


def _check_alike(who: str, has: str, wanted: str) -> None:
    if has != wanted:
        raise InputError(f"{who} has {has}, but this sweep needs {wanted}: install the same on all")
