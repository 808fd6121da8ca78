"""Calls functions in another Python process, and notices if either side dies or freezes.

Requests and answers are lines of JSON. While the worker is busy it also writes a heartbeat, an
empty line. If the beats stop, its parent gives it up. If a beat can't be written, the parent has
gone, and the worker ends.

No thread of a busy worker may read its standard input. On Windows, a DLL that loads meanwhile
would wait for that read for ever, and any call may import one.
"""

import importlib
import json
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import Any, TextIO

_PROGRAM = f"from {__name__} import _serve; _serve()"
_ANSWER = b'{"answer": '  # sets it apart from anything that a library prints
_HEARTBEAT = 0.2  # s
_POLL = 0.1  # s: on Windows, Ctrl-C can't break into a wait
_LONGEST_SILENCE = 30.0  # s
_TIME_TO_DIE = 5.0  # s


class WorkerProcess:
    """Makes one call at a time. `answer` is None if the worker died first, or was stopped."""

    def __init__(self, *, quiet: bool = False) -> None:
        search_path = os.pathsep.join(str(Path(folder).absolute()) for folder in sys.path)
        one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            env=os.environ | one_thread | {"PYTHONPATH": search_path},
            start_new_session=True,  # out of the terminal's reach, even while Python starts
        )
        self.pending: Future[Any] = Future()
        self.pending.set_result(None)
        self.silence = 0.0

    @property
    def answer(self) -> Any:
        return self.pending.result() if self.pending.done() else None

    def call(self, module: str, function: str, *arguments: object) -> None:
        """Returns at once. The arguments and the result must be fit for JSON."""
        request = json.dumps([module, function, arguments]).encode() + b"\n"
        call: Future[Any] = Future()
        Thread(target=lambda: call.set_result(self._exchange(request)), daemon=True).start()
        self.pending, self.silence = call, 0.0

    def stop(self) -> None:
        self.process.kill()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_TIME_TO_DIE)
        if wait([self.pending], _TIME_TO_DIE).done:  # closing a pipe waits for any read of it
            for pipe in filter(None, (self.process.stdin, self.process.stdout)):
                with suppress(OSError):
                    pipe.close()

    def _exchange(self, request: bytes) -> Any:
        assert self.process.stdin
        assert self.process.stdout
        with suppress(OSError, ValueError):
            self.process.stdin.write(request)
            self.process.stdin.flush()
            for line in self.process.stdout:
                self.silence = 0.0
                if line.startswith(_ANSWER):
                    return json.loads(line)["answer"]
        return None


def poll_workers(busy: Sequence[WorkerProcess]) -> WorkerProcess | None:
    """Wait a moment for one of them to answer, die or fall silent, and return it.

    Silence is counted in polls, since a clock would run on while the computer sleeps.
    """
    wait([worker.pending for worker in busy], _POLL, FIRST_COMPLETED)
    for worker in busy:
        if worker.pending.done():
            return worker
    for worker in busy:
        worker.silence += _POLL
        if worker.silence > _LONGEST_SILENCE:
            return worker
    return None


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers itself
    answers, sys.stdout = sys.stdout, sys.stderr
    for request in sys.stdin:
        module, function, arguments = json.loads(request)
        done = Event()
        heart = Thread(target=_beat, args=(answers, done), daemon=True)
        heart.start()
        answer = getattr(importlib.import_module(module), function)(*arguments)
        done.set()
        heart.join()
        _write(answers, "\n" + json.dumps({"answer": answer}))
    os._exit(0)


def _beat(answers: TextIO, done: Event) -> None:
    while not done.wait(_HEARTBEAT):
        _write(answers, "")


def _write(answers: TextIO, line: str) -> None:
    try:
        print(line, file=answers, flush=True)
    except OSError:
        os._exit(1)  # the parent has gone
