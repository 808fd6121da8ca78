"""The playground's own `main`: its menu, its races and its lessons."""

from playing import Player

import hairpin as hp
from hairpin.game.app.runner import Runner
from hairpin.game.front_end import DefaultPreferences, FrontEnd
from hairpin.game.playground.main import one_race, playground
from hairpin.game.playground.race_setup import RaceSetup
from hairpin.util.files.user_folders import data_folder


def at_the_menu(pages=(), **chosen):
    preferences = DefaultPreferences(**{"track": "oval", "car": "kart"} | chosen)
    return Player(Runner(playground(), FrontEnd(pages, preferences))), preferences


def test_the_menu_changes_the_race_and_previews_it():
    player, preferences = at_the_menu({"editor"}, rivals=4)
    assert player.labels[-3:] == ("Lessons", "Make a track", "Quit")
    assert (player.race.track.name, player.display.scene.racing) == ("oval", False)
    assert player.display.scene.caption[0][0] == "Kart"
    player.move(*["down"] * 5, "left", "left", "up", "left", "up", "right")
    assert (preferences.rivals, player.display.dialog.rows[5].value) == (2, "2")
    assert (player.display.look.theme, player.display.look.time_of_day) == ("forest", 23)
    assert player.click("Make a track").page.name == "editor"
    player.frame(page_closed=True)

    scene = player.click("Drive").scene
    assert (scene.racing, scene.cars, player.race.names[2]) == (True, (2,), "You")
    assert player.display.developer_keys
    player.press("menu")
    assert player.click("Leave the race").dialog.title == "hairpin"
    player.move("back")
    assert player.move("accept").over


def test_a_car_file_that_has_gone_is_told_of_and_the_menu_stays():
    player, _ = at_the_menu(car="gone.toml")
    assert player.click("Drive").dialog.title == "hairpin"
    told = [notice.text for seen in player.seen for notice in seen.notices]
    assert told
    assert all("gone.toml" in text for text in told)
    player.frame()
    assert not player.wait(1).notices


def test_a_lesson_runs_from_a_copy_that_is_never_replaced():
    player, _ = at_the_menu()
    own = data_folder() / "lessons" / "01_speed.py"
    own.parent.mkdir()
    own.write_text('TRACK = "oval"\ndef on_step(game):\n    game.show("mine")\n')
    assert len(player.click("Lessons").dialog.rows) == 11
    assert str(own.parent) in player.move("accept").dialog.text
    player.click("Start")
    assert player.frame().scene.live.message == "mine"
    assert own.with_suffix(".md").exists()
    player.press("menu")
    assert player.click("Leave the race").dialog.title == "Lessons"


def test_a_finished_race_can_be_replayed_and_raced_again():
    track = hp.Track.from_points([(0, 0), (50, 0), (100, 0)], width=14, closed=False)
    main = one_race(RaceSetup(track, hp.load_car("kart"), laps=1))
    player = Player(Runner(main, FrontEnd({"replay", "report"})))
    first = player.race
    player.drive_to_flag()
    player.until(lambda display: display.dialog)
    assert any("best lap" in notice.text for seen in player.seen for notice in seen.notices)
    replay = player.click("Report").page.given["replay"]
    assert replay.results()[0].total_s == first.results()[0].total_s
    player.frame(page_closed=True)
    assert player.click("Race again").dialog is None
    assert player.race is not first
    assert player.race.time < 0
