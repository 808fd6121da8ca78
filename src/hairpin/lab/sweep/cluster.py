"""Measuring fleets on a Dask cluster. The scheduler hands a lost worker's fleets to the others."""

import hashlib
import logging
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

_CONNECT_TIMEOUT = 5.0  # s to reach the scheduler, and as long again for a first worker
_NO_WORKERS_TIMEOUT = 60.0  # s to wait for a new worker, once all have gone
_POLL = 0.2  # s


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
