"""Real servers and clients, each a process, through a relay that makes loopback a poor network.

The races run in real time, so all run at once. Nothing waits for a set time, only for a sign.
"""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from net.meeting import POOR, ring
from net.relay import Relay

import hairpin as hp

pytestmark = pytest.mark.slow

PATIENCE = 300  # s: a first run compiles, and the machine may be busy
GUEST = Path(__file__).with_name("scripted_guest.py")
STRAIGHT = hp.Track.from_points([(0, 0), (60, 0), (120, 0)], width=12, closed=False)


class Stage(ExitStack):
    """A folder, and the processes that work in it. They end when it does."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.started = folder, 0

    def start(self, *arguments):
        self.started += 1
        output, log = (self.folder / f"{self.started}.{kind}" for kind in ("json", "log"))
        with output.open("w") as stdout, log.open("w") as stderr:
            process = subprocess.Popen(
                [sys.executable, *map(str, arguments)], stdout=stdout, stderr=stderr,
                env=os.environ | {"HAIRPIN_DATA": str(self.folder)},
            )  # fmt: skip
        process.output, process.log = output, log
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def serve(self, track, *options):
        """Returns the server, and the relay in front of it."""
        file, invite = self.folder / "track.toml", self.folder / "invite"
        track.save(file)
        server = self.start(
            "-m", "hairpin", "serve", file, "--invite-file", invite, "--json", *options
        )
        wait_for(server, invite.exists)
        return server, self.enter_context(Relay(invite.read_text(), **POOR, seed=1))

    def bot(self, invite, name):
        return self.start("-m", "hairpin", "join", invite, "--name", name, "--bot", "--json")


def wait_for(process, sign):
    deadline = time.monotonic() + PATIENCE
    while not sign():
        assert process.poll() is None, process.log.read_text()
        assert time.monotonic() < deadline, process.log.read_text()
        time.sleep(0.05)


def output_of(process):
    assert process.wait(PATIENCE) == 0, process.log.read_text()
    return json.loads(process.output.read_text())


def race_with_a_crash(stage):
    server, relay = stage.serve(ring(18), "--laps", 2, "--players", 2, "--cars", 3)
    (file := stage.folder / "relayed invite").write_text(relay.invite)
    ada, ben = stage.bot(relay.invite, "Ada"), stage.bot(file, "Ben")
    wait_for(server, lambda: "is starting" in server.log.read_text())
    before = relay.counts["bytes_down"]
    wait_for(ben, lambda: relay.counts["bytes_down"] > before + 150_000)  # 2 s after the countdown
    ben.kill()
    ben.wait()
    ben = stage.bot(file, "Ben")
    return [output_of(one) for one in (server, ada, ben)], server.log.read_text(), relay.counts


def drive_and_park(stage):
    _, relay = stage.serve(ring(), "--laps", 50, "--players", 1)
    return output_of(stage.start(GUEST, "drive_and_park", relay.invite))


def hurry(stage):
    server, relay = stage.serve(STRAIGHT, "--players", 1)
    return output_of(stage.start(GUEST, "hurry", relay.invite)), output_of(server)


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    def play(scenario, folder):
        with Stage(folder) as stage:
            return scenario(stage)

    with ThreadPoolExecutor(3) as pool:
        yield {
            scenario: pool.submit(play, scenario, tmp_path_factory.mktemp(scenario.__name__))
            for scenario in (race_with_a_crash, drive_and_park, hurry)
        }


def test_f1_everyone_sees_the_servers_laps_and_order(outcomes):
    (server, ada, ben), _, counts = outcomes[race_with_a_crash].result()
    assert 0.02 < counts["lost"] / counts["packets"] < 0.1
    assert ada["results"] == ben["results"] == server["results"]
    assert ada["state_hash"] == server["state_hash"]
    assert len(server["results"][0]["lap_times_s"]) == 2


def test_f2_corrections_are_small_and_a_parked_car_is_still(outcomes):
    seen = outcomes[drive_and_park].result()
    assert seen["ping"] > 0.12
    assert seen["speed"] > 8
    assert np.percentile(seen["corrections"], 99) < 0.05
    assert np.ptp(seen["parked"], axis=0).max() < 0.001


def test_f3_a_fast_clock_and_doubled_inputs_gain_nothing(outcomes):
    client, server = outcomes[hurry].result()
    honest = hp.Race(hp.World(STRAIGHT))
    honest.add_car(hp.load_car("roadster")).control(throttle=1.0)
    honest.run()
    assert client["total_s"] == server["results"][0]["total_s"]
    assert server["results"][0]["status"] == "finished"
    # The same to the millisecond, unless a busy machine held the client up. 10% would be 0.7 s.
    assert client["total_s"] >= honest.results()[0].total_s - 0.002


def test_f4_a_client_that_is_killed_and_run_again_gets_its_car_back(outcomes):
    (server, _, ben), log, _ = outcomes[race_with_a_crash].result()
    assert "Ben is back" in log
    rows = {row["name"]: row for row in server["results"]}
    assert rows["Ben"]["car"] == ben["car"]
    assert {row["status"] for row in rows.values()} == {"finished"}
