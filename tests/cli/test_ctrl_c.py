"""Each command gets a real SIGINT, in a process of its own, at an awkward moment."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from recording import new_race

import hairpin as hp

REPLAY = Path(__file__).parents[1] / "record/samples/format-1.replay"
INVITE = f"hairpin://127.0.0.1:{{port}}/1/{'ab' * 32}/{'01' * 16}"
PROGRAM = """
import os, pkgutil, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
from hairpin.cli.main import main

def press():
    signal.raise_signal(signal.SIGINT)

def press_at(owner, name):
    owner = pkgutil.resolve_name(owner)
    function = getattr(owner, name)
    setattr(owner, name, lambda *given, **named: (press(), function(*given, **named))[1])

def press_on(event, wanted):
    sys.addaudithook(lambda name, details: name == event and wanted(str(details[0])) and press())

{trigger}
main()
"""
STARTING = "press_on('import', lambda name: name == 'typer')"
SAVING = "press_on('os.rename', lambda path: path.startswith(os.getcwd()))"
SHOWING = "press_at('hairpin.app.platform.window:Window', 'present')"


def interrupted(folder, trigger, *arguments):
    """Returns what it printed. The commands that it is given would never end, or would write."""
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM.format(trigger=trigger), *map(str, arguments)],
        capture_output=True, text=True, cwd=folder, timeout=600,
        env=os.environ | {"SDL_VIDEODRIVER": "offscreen", "SDL_AUDIODRIVER": "dummy"},
    )  # fmt: skip
    assert (done.returncode, "Traceback" in done.stderr) == (130, False), done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("command", "trigger"),
    [
        ("race", STARTING),
        ("new .", SAVING),
        ("lesson all", SAVING),
        ("track oval -o a.glb", SAVING),
        ("line oval -o a.csv", SAVING),
        ("test-drive kart --hz 30 --report a.html", SAVING),
        (
            "sweep --vary body.mass=900,950",
            "press_at('hairpin.lab.sweep.workers:LocalPool', '_ask')",
        ),
    ],
)
def test_a_command_leaves_no_file(tmp_path, command, trigger):
    interrupted(tmp_path, trigger, *command.split())
    assert not any(tmp_path.iterdir())


@pytest.mark.usefixtures("window")
@pytest.mark.parametrize(
    ("arguments", "trigger"),
    [
        (["play", "oval"], SHOWING),
        (["edit"], SHOWING),
        (["replay", REPLAY], SHOWING),
        (
            ["replay", REPLAY, "--video", "a.mp4"],
            "press_at('hairpin.app.platform.main_loop:App', 'frame')",
        ),
    ],
)
def test_a_window_closes(tmp_path, arguments, trigger):
    interrupted(tmp_path, trigger, *arguments, "--size", "320x180")
    assert not any(tmp_path.iterdir())


def test_joining_is_given_up(tmp_path):
    with socket.socket(type=socket.SOCK_DGRAM) as deaf:
        deaf.bind(("127.0.0.1", 0))
        invite = INVITE.format(port=deaf.getsockname()[1])
        interrupted(tmp_path, "press_at('hairpin:Client', 'advance')", "join", invite, "--bot")


def test_a_script_can_neither_lose_it_nor_hold_it_up(tmp_path):
    """It lands in a destructor, a thread is busy for ever, and the key is pressed again."""
    (tmp_path / "a.py").write_text(
        "import signal, threading, time\n"
        "class Litter:\n"
        "    def __del__(self): signal.raise_signal(signal.SIGINT)\n"
        "threading.Thread(target=threading.Event().wait).start()\n"
        "try:\n"
        "    Litter()\n"
        "    while True: time.sleep(0.01)\n"
        "finally:\n"
        "    signal.raise_signal(signal.SIGINT)\n"
        "    print('tidied')\n"
    )
    assert interrupted(tmp_path, "", "run", "a.py") == "tidied\n"


def test_a_replay_is_whole_at_whichever_line_it_lands(tmp_path):
    race = new_race(names=["Ada"], countdown=0, hz=30)
    race.run(0.8)
    start, places = race.snapshot(), set()

    def press_at_a_new_line(frame, event, _):
        place = frame.f_code.co_filename, frame.f_lineno
        if Path(place[0]).stem not in ("recorder", "growing_file", "container", "sampler"):
            return None
        if event == "line" and place not in places:
            places.add(place)
            sys.settrace(None)
            signal.raise_signal(signal.SIGINT)
        return press_at_a_new_line

    def record(path):
        race.restore(start)
        with hp.record_replay(race, path):
            race.run(0.1)
            sys.settrace(press_at_a_new_line)
            race.run(0.3)  # over the end of a second, when it is written
            sys.settrace(None)

    handler, tracer = signal.signal(signal.SIGINT, signal.default_int_handler), sys.gettrace()
    try:
        while True:
            path = tmp_path / str(len(places))
            with suppress(KeyboardInterrupt):
                record(path)
            assert not hp.load_replay(path).warnings
            if path.name == str(len(places)):
                break
    finally:
        signal.signal(signal.SIGINT, handler)
        sys.settrace(tracer)
    assert len(list(tmp_path.iterdir())) == len(places) + 1 > 50
