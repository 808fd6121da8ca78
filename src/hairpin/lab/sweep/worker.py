"""A worker process. It reads a job and then fleets of rows, and answers each, in lines of JSON."""

import json
import os
import signal
import sys
from queue import SimpleQueue
from threading import Thread


def _listen(requests: SimpleQueue[str]) -> None:
    for line in sys.stdin:
        requests.put(line)
    os._exit(0)  # the sweep has ended or been killed, so stop even in the middle of a fleet


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the sweep stops its workers itself
    answers, sys.stdout = sys.stdout, sys.stderr
    # Imported before listening: on Windows, a library can't load while a thread waits on stdin.
    from hairpin.lab.sweep.job import Job

    requests: SimpleQueue[str] = SimpleQueue()
    Thread(target=_listen, args=(requests,), daemon=True).start()
    job = Job.from_json(requests.get())
    while True:
        rows = json.loads(requests.get())
        if not rows:
            job.warm_up()
        print(json.dumps(job.measure(rows)), file=answers, flush=True)


if __name__ == "__main__":
    serve()
