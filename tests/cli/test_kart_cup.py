"""The kart cup, as `hairpin new` writes it."""

import ast
import json
import math
import random
import re
import shutil
import sys
import wave
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from playing import Player

import hairpin as hp
from hairpin.cli.main import main
from hairpin.content.cars.car_model import load_car_model
from hairpin.game.app.game_file import game_id
from hairpin.game.display import PictureItem


def guide(name):
    return (Path(__file__).parents[2] / "docs" / name).read_text("utf-8")


ITEMS = {"banana", "missile", "turbo", "star"}
COURSES = ["Buttercup Meadow", "Lighthouse Cove", "Neon Nights"]
PUBLIC = set((Path(__file__).parents[1] / "public_names.txt").read_text("utf-8").splitlines())
# A car's readings and a race's rules are documented in the guides, and not one by one in that list.
PUBLIC |= {f"hp.Car.{name}" for name in re.findall(r"car\.(\w+)", guide("arcade.md"))}
PUBLIC |= {f"hp.Race({name})" for name in re.findall(r"`(\w+)`", guide("racing.md"))}
# The class of what the game calls by each of these names.
CLASSES = {"hp": "hp", "app": "hp.App", "race": "hp.Race", "world": "hp.World", "car": "hp.Car"}
CLASSES |= dict.fromkeys(("track", "stage"), "hp.Level")
CLASSES |= dict.fromkeys(("trigger", "box", "missile", "hazard"), "hp.Trigger")


def command(*arguments):
    with pytest.raises(SystemExit) as ending:
        main([str(argument) for argument in arguments])
    return ending.value.code


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games") / "my cüp"
    assert command("new", folder, "--template", "kart-cup") == 0
    return folder


@pytest.fixture
def emitted(monkeypatch):
    """The game's own events, as their kind, the kart's name and their one value."""
    events, emit = [], hp.Race.emit

    def note(race, kind, car, **values):
        events.append((kind, race.names[race.cars.index(car)], *values.values()))
        emit(race, kind, car, **values)

    monkeypatch.setattr(hp.Race, "emit", note)
    return events


def test_its_progress_is_not_shared_with_other_copies(cup):
    assert re.fullmatch("critter-cup-[0-9a-f]{8}", game_id(cup / "game.py"))


def test_it_plays_itself_through_with_every_item(cup, emitted, capsys, caplog):
    capsys.readouterr()
    assert command("run", cup / "game.py", "--bot", "--json") == 0
    played = json.loads(capsys.readouterr().out)
    assert (played["ended"], caplog.messages) == ("finished", [])
    assert [race["track"] for race in played["races"]] == COURSES
    for race in played["races"]:
        assert [(row["status"], row["laps"]) for row in race["results"]] == [("finished", 3)] * 6

    uses = [(name, item) for kind, name, item in emitted if kind == "item"]
    assert {item for _, item in uses} == ITEMS
    assert len({name for name, _ in uses}) == 6
    hits = Counter(cause for kind, _, cause in emitted if kind == "hit")
    assert hits["banana"] > 0
    # One that flew straight on would seldom hit. A kart with a star, or just spun, is safe.
    assert hits["missile"] > [item for _, item in uses].count("missile") / 3


def undocumented(source):
    """Imports, attributes and keywords that are not hairpin's public ones, Python's or its own."""
    nodes = list(ast.walk(ast.parse(source)))
    imported = {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    imported |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    found = imported - {"hairpin", *sys.stdlib_module_names}
    known = {name.rpartition(".")[2] for name in PUBLIC} | {"__name__"}
    known |= {name for kind in (str, list, dict, math, random.Random) for name in dir(kind)}
    known |= {"Random", "slowest", "push", "at", "spin"}  # the last two are a model's fields
    for node in nodes:
        if isinstance(node, ast.Attribute):
            owner = ast.unparse(node.value).removeprefix("self.")
            name = f"{CLASSES[owner]}.{node.attr}" if owner in CLASSES else node.attr
            if owner != "self" and name not in PUBLIC | known:
                found.add(name)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            owner = ast.unparse(node.func.value).removeprefix("self.")
            function = f"{CLASSES.get(owner)}.{node.func.attr}"
            listed = " ".join(name for name in PUBLIC if name.startswith(f"{function}("))
            if listed and function != "hp.Race.emit":  # which takes any
                given = (keyword.arg for keyword in node.keywords if keyword.arg)
                found |= {f"{function}({arg})" for arg in given if f"{arg})" not in listed}
    return found


def test_its_logic_is_short_and_uses_only_documented_names(cup):
    source = (cup / "game.py").read_text("utf-8")
    assert len(source.splitlines()) < 300
    assert undocumented(source) == set()
    strays = "import numpy\nself.race.entries\napp.loop\nrow.secret\napp.menu(colour=1)"
    expected = {"numpy", "hp.Race.entries", "hp.App.loop", "secret", "hp.App.menu(colour)"}
    assert undocumented(strays) == expected


def test_two_players_each_have_their_own_item_and_a_restart_takes_it_back(cup, emitted):
    player = Player.of(cup / "game.py")
    with closing(player.runner):
        player.click("Two players")
        player.click("Pip")
        assert "Pip" not in player.labels
        player.click("Bruno")
        player.click("Hard")
        race, first = player.race, player.race.cars[-2]
        assert [race.names[n] for n in player.display.scene.cars] == ["Pip", "Bruno"]

        def icons():
            pictures = (item for item in player.display.hud if isinstance(item, PictureItem))
            return [picture.path.stem for picture in pictures]

        boxes = sum(trigger.enabled for trigger in race.world.triggers)
        race.set_driver(first, hp.Driver())  # which steers for a box
        player.until(lambda _: icons()[0] != "empty")
        held, other = icons()
        assert (held, other) == (race.state["item"][first.id], "empty")
        player.press("item", player=1)
        assert icons() == [held, "empty"]
        player.press("item", player=0)
        assert icons() == ["empty", "empty"]
        assert ("item", "Pip", held) in emitted

        player.press("menu")
        player.click("Restart")
        assert not any(race.state["item"].values())
        assert sum(trigger.enabled for trigger in race.world.triggers) == boxes
        assert len(player.display.models) == boxes


def test_each_kart_has_its_own_handling_and_four_wheels_that_turn(cup):
    specs = [hp.load_car(path) for path in cup.glob("karts/*.toml")]
    assert len({(spec.engine, spec.tyres, spec.arcade) for spec in specs}) == 6
    for spec in specs:
        fit = load_car_model(Path(spec.appearance.model)).fit(spec)
        assert sorted(fit.follows) == [0, 1, 2, 3]
        # Those drawn are a little larger behind, and smaller in front, than the real ones.
        assert fit.radii == pytest.approx(spec.wheels.radius, rel=0.2)


def test_the_cove_has_a_bridge_and_a_jump_that_rivals_take_at_speed(cup):
    level = hp.load_track(cup / "courses/cove.toml")
    race = hp.Race(hp.World(level), laps=1)
    kart = race.add_car(hp.load_car(cup / "karts/rusty.toml"), driver=hp.Driver(1))
    assert race.world.raycast(level.point(70) + np.array((0, 0, 1)), (0, 0, 1)).distance > 5

    flying = []
    while not race.finished:
        race.run(0.05)
        if kart.position[2] - level.point(level.locate(kart.position).distance)[2] > 1:
            flying.append(kart.speed)
    assert len(flying) * 0.05 > 0.3
    assert min(flying) > 20
    assert race.results()[0].rescues == 0


def test_a_kart_on_its_rev_limiter_still_gets_a_racing_line(cup, caplog):
    changes = {"engine.torque_curve": [[1500, 44], [7000, 44], [9000, 33]]}
    spec = hp.load_car(cup / "karts/rusty.toml").change(changes | {"engine.redline_rpm": 9000})
    race = hp.Race(hp.World(hp.load_track(cup / "courses/meadow.toml")))
    race.add_car(spec, driver=hp.Driver())
    assert caplog.messages == []


def test_its_files_are_small_and_no_sound_clicks(cup):
    assert sum(path.stat().st_size for path in cup.rglob("*.*")) < 6e6
    paths = list(cup.glob("sounds/*.wav"))
    assert paths
    for path in paths:
        with wave.open(str(path)) as file:
            samples = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
        assert 0.5 < np.abs(samples).max() < 1
        # The end meets the start in a loop, and otherwise silence.
        assert abs(samples[-1] - (samples[0] if "music" in path.name else 0)) < 0.05


@pytest.mark.slow
def test_it_plays_through_in_the_window_from_key_presses(cup, tmp_path, rig, emitted):
    from keyboard_driver import GLANCE, KeyboardDriver
    from playground import wait_until

    from hairpin.app.context import AppContext
    from hairpin.app.screens.game.screen import GameScreen
    from hairpin.app.settings import Settings
    from hairpin.game.app.runner import Runner

    script = shutil.copytree(cup, tmp_path / "cup") / "game.py"
    script.write_text(script.read_text("utf-8").replace("LAPS = 3", "LAPS = 1"), "utf-8")
    rig.fps = round(1 / GLANCE)

    def reach(title):
        """Wait for a dialog, or with None for a race, and see that it draws."""

        def is_there():
            shown = screen.display
            assert not (shown and shown.error)
            if not shown or shown.loading or (shown.dialog is None) != (title is None):
                return False
            return title is None or title in shown.dialog.title

        wait_until(rig, is_there, patience=300)
        assert rig.look().std() > 10
        return screen.display

    def drive(race):
        driver, held = KeyboardDriver(race.track, race.cars[-1]), set()
        while not screen.display.dialog:
            assert race.time < 120
            keys = set(driver.keys()) | ({"E"} if race.time % 2 < 0.5 else set())
            rig.release(*held - keys)
            rig.press(*keys - held)
            rig.frames()
            held = keys
        rig.release(*held)

    with closing(AppContext(rig.app, Settings())) as context:
        context.settings.quality = "low"
        rig.app.push(screen := GameScreen(context, partial(Runner.of_script, script)))
        for title, downs in ("Let's race", 0), ("Pick a kart", 3), ("How hard", 0):
            reach(title)
            rig.tap(*["Down"] * downs, "Return")
        for course in COURSES:
            race = reach(None).scene.source
            assert (race.track.name, race.names[-1]) == (course, "Hopper")
            drive(race)
            for title in "Finished", "Points":
                reach(title)
                rig.tap("Return")
            assert [row.status for row in race.results()] == ["finished"] * 6
        assert "Hopper is" in reach("wins!").dialog.text
        rig.tap("Return")
        assert "Best easy cup" in reach("Let's race").dialog.text
    assert any(event[:2] == ("item", "Hopper") for event in emitted)
