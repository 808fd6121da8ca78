"""A game of one's own in the real window, played from keys, the mouse and a controller."""

import textwrap
import threading
from contextlib import closing
from functools import partial

import numpy as np
import pytest
from PIL import Image
from playground import SIZE, Pad, Rig, choose, push, wait_until

import hairpin as hp
from hairpin.app.context import AppContext
from hairpin.app.platform.input.inputs import Inputs
from hairpin.app.platform.sdl import sdl2
from hairpin.app.screens.game.screen import GameScreen
from hairpin.app.screens.key_bindings import ControlsPage
from hairpin.app.settings import Settings
from hairpin.app.widgets.hud.painter import HudPainter
from hairpin.game.app.runner import Runner
from hairpin.game.display import HUD_PARTS
from hairpin.util.files.user_folders import data_folder

MAGENTA = 255, 0, 255


@pytest.fixture(scope="module")
def shared_context(window):
    """It keeps the scenery from one test to the next."""
    with closing(AppContext(Rig(window).app, Settings())) as context:
        yield context


@pytest.fixture
def context(shared_context, rig):
    rig.fps, shared_context.app = 20, rig.app
    shared_context.inputs.close()
    shared_context.settings = Settings.load()
    shared_context.inputs = Inputs(shared_context.settings)
    shared_context.settings.quality = "low"
    yield shared_context
    rig.window.resize(SIZE)


@pytest.fixture
def picture(tmp_path):
    Image.new("RGB", (40, 20), MAGENTA).save(tmp_path / "magenta.png")
    return tmp_path / "magenta.png"


def play(context, main, **options):
    screen = GameScreen(context, partial(Runner, main), **options)
    context.app.push(screen)
    for _ in range(4):
        context.app.frame(0.0, draw=False)
    return screen


def script(folder, source):
    (folder / "game.py").write_text(textwrap.dedent(source), "utf-8")
    return folder / "game.py"


def practice(players=1):
    race = hp.Race(hp.World(hp.load_track("circuit")), laps=None, countdown=0)
    for _ in range(players):
        race.add_car(hp.load_car("kart"))
    return race


def texts_drawn(rig):
    texts, write = [], HudPainter.text
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(HudPainter, "text", lambda *a, **k: (texts.append(a[3]), write(*a, **k))[1])
        rig.frames()
    return texts


def box_of(pixels, colour):
    """The left, top, right and bottom of the pixels of that colour."""
    rows, columns = np.nonzero((pixels == colour).all(axis=2))
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def test_keys_the_mouse_and_a_controller_each_work_a_menu(rig, context):
    chosen = []

    async def main(app):
        for _ in range(3):
            chosen.append(await app.menu("Pick", ["one", "two", "three"]))

    play(context, main)
    rig.tap("Down", "Return")
    choose(rig, "three")
    pad = Pad()
    try:
        for button, down in ("dpdown", True), ("dpdown", False), ("a", True):
            rig.frames(2)
            pad.press(button, down)
        rig.frames(3)
    finally:
        pad.unplug()
    assert chosen == ["two", "three", "two"]
    assert not rig.app.screens


@pytest.mark.parametrize("size", [(320, 180), (400, 700), (1280, 400)])
@pytest.mark.parametrize("layout", ["centre", "side"])
def test_a_long_list_scrolls_and_stays_in_the_window(rig, context, picture, size, layout):
    labels = [f"{n} " + "very " * n for n in range(20)]

    async def main(app):
        await app.menu("Long " * 20, labels, text="漢字" * 400, pictures=picture, layout=layout)

    rig.window.resize(size)
    screen = play(context, main)
    rig.tap("Up")
    rig.scroll(2)
    places = screen.dialog.places
    assert screen.display.dialog.selected == len(labels) - 3
    assert 3 <= len(places) < len(labels)
    assert labels[-3].strip() in map(str.strip, places)
    for left, top, width, height in places.values():
        assert 0 < left < left + width < size[0]
        assert 0 < top < top + height < size[1]


def test_a_held_controller_runs_down_a_list(rig, context):
    async def main(app):
        await app.menu("Pick", range(30))

    screen, pad = play(context, main), Pad()
    try:
        rig.frames(2)
        pad.move(lefty=1)
        rig.run(1.5)
        pad.move(lefty=0)
        rig.frames(2)
        reached = screen.display.dialog.selected
        rig.run(1)
    finally:
        pad.unplug()
    assert screen.display.dialog.selected == reached > 5


def test_a_users_text_is_drawn_as_it_is(rig, context):
    odd = "a##b %s 100% Ёж"

    async def main(app):
        app.title = odd
        app.add_text(f"hud {odd}")
        await app.table(odd, [[f"cell {odd}"]], buttons=[f"go {odd}"])

    play(context, main)
    assert {odd, f"hud {odd}", f"cell {odd}", f"go {odd}"} <= set(texts_drawn(rig))
    assert rig.window.title == odd


def test_the_selected_rows_picture_shows_in_its_own_shape(rig, context, picture):
    async def main(app):
        app.icon = picture
        await app.menu("Pick", ["plain", "pictured"], pictures=[None, picture])

    play(context, main)
    assert not (rig.look() == MAGENTA).all(axis=2).any()
    rig.tap("Down")
    left, top, right, bottom = box_of(rig.look(), MAGENTA)
    assert (right - left) / (bottom - top) == pytest.approx(2, abs=0.1)


def test_hud_items_are_pinned_to_the_edges_of_their_players_half(rig, context, picture):
    async def main(app):
        app.add_picture(picture, anchor="bottom-right", offset=(0, 0), size=80, player=0)
        app.add_bar(1.0, anchor="top-right", offset=(0, 0), colour="#00ffff", player=1)
        await app.race(practice(players=2), hud=False)

    screen = play(context, main)
    pixels, (width, height) = rig.look(), SIZE
    assert box_of(pixels, MAGENTA)[2:] == pytest.approx((width / 2, height), abs=2)
    assert box_of(pixels, (0, 255, 255))[1:3] == pytest.approx((0, width), abs=2)
    assert len(screen.scene.viewer.views) == 2


@pytest.mark.slow
def test_each_part_of_our_hud_can_be_shown_alone(rig, context):
    pictures = {}

    async def main(app):
        for parts in [], *([part] for part in HUD_PARTS):
            race = hp.Race(hp.World(hp.load_track("circuit")), laps=1)
            cars = [race.add_car(hp.load_car("kart")) for _ in range(2)]
            app.add_action("next", "j", on_press=app.end_race)
            await app.race(race, cars[0], hud=parts)

    rig.fps = 1e6  # so that nothing else changes
    play(context, main)
    for part in None, *HUD_PARTS:
        rig.frames(6)
        pictures[part] = rig.look().astype(int)
        rig.tap("J")
    covers = {part: (abs(pictures[part] - pictures[None]) > 60).any(axis=2) for part in HUD_PARTS}
    assert [part for part, cover in covers.items() if cover.sum() < 50] == []
    assert (sum(covers.values()) > 1).sum() < 100  # no part has come with another


def test_a_games_action_takes_a_key_from_ours_and_is_on_the_key_card(rig, context):
    fired = []

    async def main(app):
        app.add_action("fire", "slash", second_keys="space", button="a", on_press=fired.append)
        await app.race(practice(players=2))

    screen = play(context, main)
    rig.press("Space")
    rig.frames(2)
    assert not context.inputs.held("handbrake")
    rig.tap("/")
    assert fired == [1, 0]
    cards = [{words: keys for keys, words in one.key_card} for one in screen.scene.viewer.viewports]
    assert [card["Fire"] for card in cards] == [("/",), ("Space",)]
    assert [card.get("handbrake") for card in cards] == [("Right Ctrl",), None]


def test_a_game_sees_what_each_player_holds_by_key_or_by_button(rig, context):
    seen = []

    async def main(app):
        app.add_action("fire", "f", second_keys="g", button="x")
        asked = [(name, player) for name in ("fire", "throttle") for player in (0, 1)]

        def look():
            seen[:] = [pair for pair in asked if app.held(*pair)]

        await app.race(practice(players=2), on_frame=look)

    play(context, main)
    pad = Pad()
    try:
        rig.frames(2)
        pad.move(righttrigger=1)
        rig.press("G")
        rig.frames(3)
        assert seen == [("fire", 1), ("throttle", 0)]
        pad.move(righttrigger=0)
        rig.release("G")
        rig.frames(3)
        assert seen == []
    finally:
        pad.unplug()


def test_a_games_action_can_be_rebound_and_that_is_remembered(rig, context):
    fired = []

    async def main(app):
        app.add_action("fire ## 1", "space", on_press=fired.append)
        await app.race(practice())

    play(context, main)
    ControlsPage(context.inputs).listen("keys", "1:fire ## 1")
    rig.tap("F", "Space")
    assert not fired
    rig.tap("Escape", "Down", "Down", "Return", "Up", "Up", "Return")
    assert "Back" in rig.screen.settings.list.places
    rig.app.pop()
    context.inputs.close()
    context.settings = Settings.load()
    context.inputs = Inputs(context.settings)
    play(context, main)
    rig.tap("F")
    assert fired == [0]
    assert context.inputs.hint("handbrake").startswith("Space")


@pytest.mark.parametrize("asks", [False, True])
def test_the_developers_keys_work_only_if_the_game_asks(rig, context, asks):
    async def main(app):
        app.developer_keys = asks
        await app.race(practice())

    screen = play(context, main)
    rig.tap("5", "Tab", "T")
    viewer, card = screen.scene.viewer, screen.scene.viewer.viewports[0].key_card
    working = viewer.overlays.shown, viewer.panels.shown, screen.display.scene.rate < 1
    assert [*map(bool, working), "rewind" in dict(card).values()] == [asks] * 4
    assert not screen.display.look.hoardings


def test_a_world_with_no_cars_is_a_backdrop(rig, context):
    async def main(app):
        app.show(hp.World(hp.Ground.flat()), eye=(8, 0, 2), target=(0, 0, 1))
        await app.wait(60)

    play(context, main)
    pixels = rig.look().astype(int)
    assert abs(pixels[10].mean(axis=0) - pixels[-10].mean(axis=0)).max() > 30  # sky, and ground


def test_a_slow_step_shows_a_loading_picture_and_takes_no_keys(rig, context):
    done, chosen = threading.Event(), []

    async def main(app):
        await app.load(done.wait, text="Baking the harbour")
        chosen.append(await app.menu("Pick", ["one", "two"]))

    screen = play(context, main, threaded=True)
    try:
        wait_until(rig, lambda: screen.waiting and "Baking the harbour" in texts_drawn(rig))
        rig.tap("Return")
    finally:
        done.set()
    wait_until(rig, lambda: screen.display.dialog)
    rig.tap("Down", "Return")
    assert chosen == ["two"]


def test_closing_the_window_ends_an_endless_loop_and_saves_the_progress(rig, context, tmp_path):
    source = """
        from pathlib import Path

        async def main(app):
            app.progress["coins"] = 7
            Path("looping").touch()
            while True:
                pass
    """
    game = partial(Runner.of_script, script(tmp_path, source))
    context.app.push(GameScreen(context, game, threaded=True))
    wait_until(rig, (tmp_path / "looping").exists)
    push(sdl2.SDL_Event(type=sdl2.SDL_QUIT))
    rig.frames()
    assert not rig.app.screens
    wait_until(rig, lambda: all(one.name != "hairpin-game" for one in threading.enumerate()))
    (saved,) = data_folder().glob("games/*.json")
    assert '"coins": 7' in saved.read_text()


def test_an_error_shows_its_line(rig, context, tmp_path):
    game = script(tmp_path, "async def main(app):\n    await app.message('Hi')\n    1 / 0\n")
    context.app.push(GameScreen(context, partial(Runner.of_script, game)))
    rig.frames(3)
    rig.tap("Return")
    rig.frames(2)
    assert {"Error in game.py, line 3", "1 / 0"} <= set(texts_drawn(rig))
    choose(rig, "Quit")
    assert not rig.app.screens
