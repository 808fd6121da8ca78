"""A game's `main`: its dialogs, what it shows, its errors, and reloading it."""

import math
import time
import wave
from pathlib import Path

import pytest
from PIL import Image
from playing import PRELUDE, Player, write_game

from hairpin.game.app.game_file import has_main
from hairpin.game.front_end import Press

FIRST_LINE = PRELUDE.count("\n") + 2  # of `main`'s body


@pytest.fixture
def folder(tmp_path):
    """With a model, a picture and a sound. It is not the working folder."""
    (tmp_path / "pad.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    Image.new("RGB", (4, 4)).save(tmp_path / "icon.png")
    with wave.open(str(tmp_path / "beep.wav"), "wb") as sound:
        sound.setparams((1, 2, 22_050, 0, "NONE", ""))
        sound.writeframes(bytes(4_000))
    for name in "broken.glb", "broken.png", "broken.wav":
        (tmp_path / name).write_text("not what its name says")
    return tmp_path


def test_a_menu_returns_the_chosen_value_by_keys_or_pointer(folder):
    body = """
        seen = app.progress["seen"] = []
        karts = {"Zip": "zip.toml", "Tank": "tank.toml"}
        seen.append(await app.menu("Pick", karts, pictures={"Tank": "icon.png"}))
        seen.append(await app.menu("Laps", [1, 3, 5], selected=1, on_select=seen.append))
        seen.append(await app.menu("Sure?", ["Yes"], back="no"))
    """
    player = Player.of(write_game(folder, body))
    assert [row.picture for row in player.display.dialog.rows] == [None, folder / "icon.png"]
    assert player.move("back", "up").dialog.selected == 1  # there is no way back, and it wraps
    player.move("accept")
    player.frame(pointed=0)
    player.click("5")
    assert player.move("back").over
    assert player.app.progress["seen"] == ["tank.toml", 3, 1, 5, "no"]


def test_loading_is_on_the_screen_before_the_work_that_follows_a_choice(folder):
    player = Player.of(write_game(folder, 'await app.message("Go")\napp.progress["slow"] = 1'))
    assert player.seen[0].loading
    assert player.frame(moves=("accept",)).loading
    assert "slow" not in player.app.progress


def test_a_table_takes_records_or_lists_and_scrolls(folder):
    body = """
        rows = [{"name": f"Car {n}", "best_lap": n / 3} for n in range(30)]
        button = await app.table("Times", rows, highlight="Car 20", buttons=["Again", "Done"])
        await app.table(button, [("a\\0", None), "xy".partition("y")[:2]], columns=["One", "Two"])
    """
    player = Player.of(write_game(folder, body))
    table = player.display.dialog
    assert (table.columns, table.rows[1]) == (("Name", "Best lap"), ("Car 1", "0.333"))
    assert (table.highlighted, table.first_row) == ((20,), 14)
    assert player.move(*["down"] * 9).dialog.first_row == 18
    table = player.move("right", "accept").dialog
    assert (table.title, table.rows) == ("Done", (("a ", ""), ("x", "y")))


def test_a_model_follows_what_it_is_at_while_that_exists(folder):
    body = """
        world = hp.World(hp.Ground.flat())
        car = world.add_car(hp.load_car("kart"), (10, 0), heading=1.5707963267948966)
        app.show(world)
        app.add_model("pad.obj", at=car, offset=(2, 0, 0), scale=3, colour="#ff0000")
        app.add_model("pad.obj", at=(1, 2, 3), spin=2)
        app.add_model("pad.obj", at=hp.World(hp.Ground.flat()).add_cone((0, 0)))
        await app.wait(1)
        world.remove_car(car)
        await app.wait(1)
    """
    player = Player.of(write_game(folder, body))
    on_car, spinning = player.wait(0.5).models  # the cone is of another world
    assert on_car.position[:2] == pytest.approx((10, 2), abs=1e-3)
    assert (on_car.path, on_car.scale, on_car.colour) == (
        folder / "pad.obj",
        (3, 3, 3),
        (1, 0, 0, 1),
    )
    turned = 2 * math.atan2(*spinning.orientation[2:])
    assert turned == pytest.approx(2 * (0.5 - 1 / 120))  # poses are drawn one step behind
    assert [item.position for item in player.wait(1).models] == [(1, 2, 3)]


def test_a_model_at_a_trigger_moves_with_it_and_hides_while_it_is_disabled(folder):
    body = """
        world = hp.World(hp.Ground.flat())
        app.missile = world.add_trigger((0, 0, 1), radius=1, heading=1, velocity=(30, 0, 0))
        app.show(world, eye=(0, 0, 9), target=(9, 0, 0))
        app.add_model("pad.obj", at=app.missile)
        await app.wait(9)
    """
    player = Player.of(write_game(folder, body))
    (model,), missile = player.wait(1).models, player.app.missile
    assert model.position == pytest.approx(missile.pose.position)
    assert model.orientation == pytest.approx(missile.pose.orientation)
    missile.enabled = False
    assert player.frame().models == ()


def test_hud_items_sounds_and_particles_are_plain_data(folder):
    body = """
        app.title, app.icon = "カップ", "icon.png"
        app.music("beep.wav", volume=0.5)
        app.add_action("honk", "h", button="x")
        app.add_text(lambda: "held" if app.held("honk") else None, anchor="center")
        bar = app.add_bar(2, anchor="bottom", player=1)
        hum = app.sound("beep.wav", loop=True)
        while not app.pressed("honk"):
            await app.frame()
        bar.value = 0.25
        app.remove(hum)
        app.sound("beep.wav", at=(1, 2, 3), pitch=2)
        app.particles("confetti", at=(0, 0, 1), offset=(0, 0, 1))
        await app.wait(1)
    """
    player = Player.of(write_game(folder, body))
    display = player.frame()
    assert (display.title, display.icon) == ("カップ", folder / "icon.png")
    assert (display.music.path, display.music.volume) == (folder / "beep.wav", 0.5)
    assert [(item.value, item.player) for item in display.hud] == [(1, 1)]
    assert [sound.loop for sound in display.sounds] == [True]

    display = player.frame(presses=(Press("honk"),), held=frozenset({Press("honk")}))
    assert (display.hud[0].text, display.hud[0].anchor) == ("held", "centre")
    assert display.hud[1].value == 0.25
    assert [(one.position, one.pitch, one.loop) for one in display.sounds] == [
        ((1, 2, 3), 2, False)
    ]
    assert [(burst.kind, burst.position) for burst in display.particles] == [
        ("confetti", (0, 0, 2))
    ]
    assert player.frame().sounds == player.display.particles == ()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('app.add_model("pads.obj", at=(0, 0, 0))', "did you mean 'pad.obj'?"),
        ('app.add_model("broken.glb", at=(0, 0, 0))', "broken.glb"),
        ('app.add_picture("broken.png")', "broken.png"),
        ('app.add_picture(lambda: "gone.png")', "gone.png: no such file"),
        ('app.sound("broken.wav")', "broken.wav"),
        ('app.music("theme.ogg")', "theme.ogg: no such file"),
        ('app.add_model("pad.obj", at="here")', "at must be a car"),
        ('app.add_text("x" * 9999)', "at most 2,000 characters"),
        ('[app.add_text("x") for _ in range(201)]', "at most 200 HUD items"),
        ('app.add_text("x").colur = "red"', "did you mean 'colour'?"),
        ('app.add_action("fire", "spcae")', "did you mean 'space'?"),
        ('app.add_action("fire", "f", on_press=main)', "with no `async`"),
        ('app.pressed("fire")', "there is no action 'fire'"),
        ('await app.menu("Pick", [])', "1 to 50 choices"),
        ('await app.menu("Pick", "abc")', "must be a list"),
        ('await app.table("T", [[1, 2], [3]])', "each row must have 2 values"),
        ("await app.race(sprint())", "takes an hp.Race"),
        ("await app.race(sprint()[0], sprint()[1])", "is not in this race"),
        ("await app.race(sprint()[0], on_frame=lambda dt: dt.x)", "AttributeError"),
        ('app.menu("Pick", [1])', "write `await app.menu(...)`"),
        ('hp.load_car(app.menu("Pick", ["kart"]))', "write `await app.menu(...)`"),
        ("while True: app.frame()", "write `await app.frame(...)`"),
        ("while True: main(app)", "write `await main(...)`"),
        ('await __import__("asyncio").sleep(1)', "use `await app.wait(seconds)`"),
        ("await type('Foreign', (), {'__await__': lambda self: iter([7])})()", "app.wait"),
        ("app.title = = 1", "SyntaxError"),
    ],
)
def test_a_mistake_is_shown_with_its_line(folder, line, message):
    player = Player.of(write_game(folder, f"pass\n{line}\nawait app.wait(1)"))
    display = player.until(lambda display: display.error)
    assert message in str(display.error)
    assert display.dialog.title == f"Error in game.py, line {FIRST_LINE + 1}"
    assert player.move("down", "accept").over


def test_an_error_in_another_of_the_games_files_names_that_file(folder):
    (folder / "karts_of_mine.py").write_text("def pick():\n    return {}['zip']\n")
    player = Player.of(write_game(folder, "import karts_of_mine\nkarts_of_mine.pick()"))
    assert player.display.error.place == "karts_of_mine.py, line 2"


def test_the_working_folder_is_the_scripts_only_while_it_runs(folder):
    before = Path.cwd()
    player = Player.of(write_game(folder, 'await app.message(open("pad.obj").close() or "Read")'))
    assert (player.display.dialog.title, Path.cwd()) == ("Read", before)


def test_saving_starts_the_game_again_unless_python_cannot_read_it(folder, monkeypatch):
    def save(body):
        write_game(folder, body)
        for _ in range(3):
            now[0] += 1
            player.settle()

    now = [time.monotonic()]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    player = Player.of(write_game(folder, 'app.progress["n"] = 4\nawait app.message("One")'))
    save("await app.message(")
    assert player.display.dialog.title == "One"
    assert any("SyntaxError" in notice.text for seen in player.seen for notice in seen.notices)
    save("undefined")
    assert "NameError" in player.display.error.message
    save('await app.message(app.progress["n"])')
    assert player.display.dialog.title == "4"


@pytest.mark.parametrize(
    ("text", "is_game"),
    [
        ("async def main(app): ...", True),
        ("async def main(app):\n    (", True),
        ("def main(app): ...", True),
        ("def main(): ...\ndef on_step(game): ...", False),
        ('"""\nasync def main(app): ...\n"""', False),
    ],
)
def test_a_script_is_a_game_if_it_has_a_main(tmp_path, text, is_game):
    (tmp_path / "script.py").write_text(text)
    assert has_main(tmp_path / "script.py") == is_game
