"""No worker is waited for without a limit, and none outlives its parent."""

import subprocess
import sys
import time

import psutil
import pytest

from hairpin.util import worker_process
from hairpin.util.worker_process import WorkerProcess, poll_workers


@pytest.fixture
def worker():
    started = WorkerProcess(quiet=True)
    yield started
    started.stop()


def ask(worker, *request):
    worker.call(*request)
    while not poll_workers([worker]):
        pass
    return worker.answer


def test_a_worker_answers_calls_of_any_size_whatever_else_it_prints(worker):
    assert ask(worker, "builtins", "len", "é" * 1_000_000) == 1_000_000
    assert ask(worker, "builtins", "eval", "__import__('os').write(1, b'{noise')") == 6
    assert ask(worker, "builtins", "int", "no number") is None


def test_a_call_can_load_a_library_that_inspects_standard_input(worker):
    """On Windows, this import waits for any thread that is reading standard input."""
    assert ask(worker, "scipy.linalg", "norm", [3, 4]) == 5


def test_a_slow_worker_is_waited_for_and_a_frozen_one_is_not(worker, monkeypatch):
    assert ask(worker, "builtins", "abs", -1) == 1
    monkeypatch.setattr(worker_process, "_LONGEST_SILENCE", 2.0)
    assert ask(worker, "builtins", "eval", "__import__('time').sleep(2.5) or 7") == 7

    monkeypatch.setattr(worker_process, "_LONGEST_SILENCE", 0.3)
    assert ask(worker, "builtins", "eval", "sum(range(10**15))") is None  # which holds the GIL
    assert worker.process.poll() is None
    worker.stop()
    assert worker.process.poll() is not None


PARENT = """
import os, time
from hairpin.util.worker_process import WorkerProcess, poll_workers
worker = WorkerProcess(quiet=True)
worker.call("os", "getpid")
while not poll_workers([worker]):
    pass
print(worker.answer, flush=True)
{}
os._exit(0)
"""


@pytest.mark.parametrize("then", ["", "worker.call('time', 'sleep', 600); time.sleep(0.3)"])
def test_an_idle_or_a_busy_worker_ends_when_its_parent_dies(then):
    pid = int(subprocess.check_output([sys.executable, "-c", PARENT.format(then)], timeout=60))
    deadline = time.monotonic() + 30
    try:
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.02)
    except psutil.NoSuchProcess:
        pass
