"""The real window, offscreen, at a real server in a process of its own, on loopback."""

import json
import subprocess
import sys
from contextlib import closing
from dataclasses import asdict

import pytest
from imgui_bundle import imgui
from playground import Playground, choose, push, wait_until

import hairpin as hp
from hairpin.app.context import AppContext
from hairpin.app.platform.sdl import sdl2
from hairpin.app.screens.online.join import JoinScreen
from hairpin.app.screens.online.lobby import LobbyPage, TableRow, draw_table
from hairpin.app.screens.online.race import OnlineScreen, RacePage
from hairpin.app.settings import Settings
from hairpin.app.widgets import theme

NAME = "100%s ##Zoë %n"
PATIENCE = 300  # s: either end may have to compile
SERVER = """
import dataclasses, json, sys, threading
import hairpin as hp

stage = hp.Track.from_points([(0, 0), (10, 0), (20, 0)], width=12, closed=False)
with hp.Server(stage, cars=1, choices=["kart"], countdown=0.5) as server:
    threading.Thread(target=lambda: (sys.stdin.read(), server.stop()), daemon=True).start()
    print(server.invite, flush=True)
    while not server.closed:
        print(json.dumps([dataclasses.asdict(row) for row in server.run()]), flush=True)
"""


@pytest.fixture
def server():
    """It prints its invite, then each race's results, and stops when its input is closed."""
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", SERVER], stdin=pipe, stdout=pipe) as process:
        yield process
        process.kill()


@pytest.fixture
def context(rig, tmp_path, monkeypatch):
    monkeypatch.setenv("HAIRPIN_DATA", str(tmp_path))
    with closing(AppContext(rig.app, Settings.load())) as context:
        context.settings.quality = "low"
        yield context


def with_control(rig, letter):
    modifier = sdl2.KMOD_GUI if sys.platform == "darwin" else sdl2.KMOD_CTRL
    for kind, held in (sdl2.SDL_KEYDOWN, modifier), (sdl2.SDL_KEYUP, 0):
        event = sdl2.SDL_Event(type=kind)
        event.key.keysym.sym, event.key.keysym.mod = ord(letter), held
        push(event)
        rig.frames(3)


def join(rig, context, invite):
    context.app.push(JoinScreen(context))
    rig.frames(4)
    sdl2.SDL_SetClipboardText(invite)
    with_control(rig, "v")
    rig.tap("Tab")
    rig.frames(3)
    with_control(rig, "a")
    rig.type(NAME)
    rig.tap("Return")


def test_a_player_joins_races_watches_and_hears_that_the_server_has_stopped(rig, server, context):
    join(rig, context, b"hairpin join " + server.stdout.readline())
    wait_until(rig, lambda: isinstance(rig.screen, OnlineScreen), PATIENCE)
    online, client = rig.screen, rig.screen.client
    assert client.name == Settings.load().name == NAME

    rig.tap("Down", "Right", "Up", "Return")  # the other car, and ready
    wait_until(rig, lambda: client.phase == "racing")
    assert (client.names, client.specs) == ((NAME,), (hp.load_car("kart"),))

    rig.tap("P", "0", "Tab", "Escape")  # neither freezing nor the menu stops the clock
    paused_at = client.time
    wait_until(rig, lambda: client.time > paused_at + 0.2)
    assert online.page.pause
    rig.tap("Escape")
    rig.press("Up")
    wait_until(rig, lambda: isinstance(online.page, LobbyPage))
    rig.release("Up")
    (row,) = json.loads(server.stdout.readline())
    assert (row["status"], row["laps"]) == ("finished", 1)
    assert [asdict(result) for result in client.results()] == [row]
    assert client.standings()[0].lap_times == row["lap_times_s"]

    rig.tap("Down", "Down", "Right")  # watch the next one
    wait_until(rig, lambda: client.lobby.members[0].spectator)
    with hp.Client(rig.app.screens[0].request.invite, name="Bob") as other:
        other.ready()
        wait_until(rig, lambda: (other.advance(), client.phase == "racing")[1])
        assert isinstance(online.page, RacePage)
        assert online.page.status == "Watching Bob"

    server.stdin.close()
    wait_until(rig, lambda: rig.app.screens[0].request.failure)
    assert "the server has stopped" in str(rig.app.screens[0].request.failure)
    rig.tap("Return")
    assert isinstance(rig.screen, JoinScreen)


def test_what_is_not_an_invite_is_refused_and_stays_to_be_mended(rig, context):
    join(rig, context, b"hello there")
    wait_until(rig, lambda: isinstance(rig.screen, JoinScreen))
    assert isinstance(rig.screen.request.failure, hp.InputError)
    assert (rig.screen.request.invite, rig.screen.request.name) == ("hello there", NAME)
    rig.tap("Escape")
    assert not rig.app.screens


def test_the_menu_leads_to_joining(rig, context):
    context.settings.track = "oval"
    Playground(context)
    choose(rig, "Join a race")
    assert isinstance(rig.screen, JoinScreen)


def test_names_are_drawn_as_they_are_and_keep_to_their_column(window):
    def ink(name):
        for _ in range(2):
            window.begin_frame()
            with theme.box("table", (0, 0), (0, 0), imgui.WindowFlags_.no_background):
                draw_table("names", {"": 300, " ": 300}, [TableRow((name, ""))], 200)
            window.end_frame()
        return (window.screenshot().min(axis=2) > 128).any(axis=0).nonzero()[0].max()

    assert ink("a") < ink("a##") < ink("a##b")
    assert ink("a%") < ink("a%%")
    assert ink("a") < ink("a\0") < ink("a\0\x1b\nb")
    assert ink("W" * 10_000) < 160  # the column, at half scale, and the window's padding
