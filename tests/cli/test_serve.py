import json
import os
import socket
import subprocess
import sys
import time

import pytest

import hairpin as hp
from hairpin.cli.main import main

# Windows can't send SIGINT to one process, so the server raises it once a file is there.
WITH_A_KEYBOARD = """
import pathlib, signal, sys, threading, time
from hairpin.cli.main import main

def press_when(path):
    while not path.exists():
        time.sleep(0.02)
    signal.raise_signal(signal.SIGINT)

threading.Thread(target=press_when, args=[pathlib.Path(sys.argv.pop(1))], daemon=True).start()
main()
"""


@pytest.fixture
def serve(tmp_path):
    """Starts `hairpin serve` on a short stage, and waits for its invite."""
    track, invite = tmp_path / "sprint.toml", tmp_path / "invite.txt"
    hp.Track.from_points([(0, 0), (15, 0), (30, 0)], width=12, closed=False).save(track)
    started = []

    def start(*arguments):
        command = [sys.executable, "-c", WITH_A_KEYBOARD, tmp_path.with_suffix(".ctrl-c")]
        command += ["serve", track, "--invite-file", invite]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen([*command, *map(str, arguments)], text=True, **pipes))
        while not invite.exists():
            assert started[0].poll() is None, started[0].stderr.read()
            time.sleep(0.05)
        return started[0], invite

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_ctrl_c_tells_the_clients_and_leaves_a_whole_replay(serve, tmp_path):
    process, invite = serve("--cars", 1, "--replay", tmp_path / "race.replay", "--json")
    if os.name == "posix":
        assert invite.stat().st_mode & 0o077 == 0
    with hp.Client(invite, name="Ada\x1b[2J") as client:
        client.ready()
        while client.phase != "racing" or client.time < 0.5:
            client.advance(0.02)
        tmp_path.with_suffix(".ctrl-c").touch()
        with pytest.raises(hp.NetworkError, match="the server has stopped"):
            client.run()
    out, err = process.communicate(timeout=30)
    assert (process.returncode, json.loads(out)["results"]) == (130, [])
    assert "loopback" in err
    assert invite.read_text().strip() in err
    assert "Ada[2J has joined" in err
    (row,) = hp.load_replay(tmp_path / "race.replay").results()
    assert (row.name, row.status) == ("Ada[2J", "running")
    assert {path.name for path in tmp_path.iterdir()} == {
        "invite.txt",
        "race.replay",
        "sprint.toml",
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--players", 40], "players must be a whole number from 1 to 32"),
        (["--port", 70_000], "port must be"),
        (["--choice", "tank"], "neither a file nor a preset"),
        (["--invite-file", "no/such/folder/invite"], "can't be written"),
        (["--invite-file", "same", "--replay", "same"], "would overwrite"),
    ],
)
def test_bad_options_are_refused_in_one_message(capsys, monkeypatch, tmp_path, arguments, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as ended:
        main(["serve", "oval", *map(str, arguments)])
    assert ended.value.code == 2
    assert message in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


def test_a_port_that_is_taken_is_named():
    with socket.socket(type=socket.SOCK_DGRAM) as holder:
        holder.bind(("127.0.0.1", 0))
        port = holder.getsockname()[1]
        with pytest.raises(hp.InputError, match=str(port)):
            hp.Server("oval", port=port)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "aioquic", None)
    with pytest.raises(hp.InputError, match=r'pip install "hairpin\[net\]"'):
        hp.Server()
