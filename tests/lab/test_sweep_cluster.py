"""Sweeps on a real Dask scheduler, with two worker processes, all on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

import hairpin as hp
from hairpin.lab.sweep import workers as pools

pytestmark = pytest.mark.slow

_ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """The scheduler's address, and the workers. They run in a folder with nothing of the job's."""
    folder = tmp_path_factory.mktemp("dask")
    card = folder / "scheduler.json"
    with ExitStack() as stack:

        def start(kind, *options):
            module = f"distributed.cli.dask_{kind}"
            command = [sys.executable, "-m", module, *_ON_LOOPBACK, "--scheduler-file", card]
            env = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)}
            process = stack.enter_context(
                subprocess.Popen([*command, *options], cwd=folder, env=env)
            )
            stack.callback(process.kill)
            return process

        processes = [start("scheduler", "--port", "0")]
        processes += [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        while not (card.exists() and card.read_text().endswith("}")):
            assert all(process.poll() is None for process in processes)
            time.sleep(0.05)
        address = json.loads(card.read_text())["address"]

        from distributed import Client

        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]


def test_the_table_is_the_local_one_even_if_a_worker_is_killed_halfway(dask):
    address, workers = dask
    track = hp.Track.from_points([(0, 0), (60, 0), (110, 25), (130, 80)], closed=False)
    grid = {"body.mass": [1000, -1, 1200, 1400], "drivetrain.layout": ["fwd", "rwd"]}
    job = {"spec": hp.load_car(), "vary": grid, "track": track, "hz": 60}
    shares = []

    def kill_halfway(share):
        shares.append(share)
        if share == 0.5:
            workers[0].kill()

    local = hp.sweep(**job, workers=2)
    assert hp.sweep(**job, cluster=address).rows == local.rows

    wounded = hp.sweep(**job, cluster=address, fleet_size=1, progress=kill_halfway)

    assert workers[0].wait(10) != 0
    assert shares == [n / 8 for n in range(9)]
    assert wounded.rows == local.rows
    assert len({row["best_lap_s"] for row in local.rows if row["status"] == "ok"}) == 6


def test_another_version_is_refused(dask, monkeypatch):
    monkeypatch.setattr(pools, "version", lambda name: "0.0.1")
    pools.installation.cache_clear()
    try:
        with pytest.raises(hp.InputError, match=r"scheduler has hairpin .* needs hairpin 0\.0\.1"):
            hp.sweep(hp.load_car(), {"body.mass": [1000]}, cluster=dask[0])
    finally:
        pools.installation.cache_clear()


def test_a_scheduler_that_is_not_there_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(pools, "_CONNECT_TIMEOUT", 0.3)
    with socket.socket() as deaf:  # holds a port on which nothing listens
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(hp.InputError, match="can't reach a Dask scheduler at"):
            hp.sweep(hp.load_car(), {"body.mass": [1000]}, cluster=address)
