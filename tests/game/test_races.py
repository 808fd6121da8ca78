"""A game's races: driving, pausing, the ending, and how long what is added for one lasts."""

import pytest
from playing import FLAT_OUT, Player, write_game

import hairpin as hp
from hairpin.game.front_end import Press

ONE_RACE = """
    race, me = sprint()
    app.progress["results"] = [(row.name, row.status) for row in await app.race(race, player=me)]
    await app.message("Done")
"""
REWIND = frozenset({Press("rewind")})


def has_dialog(display):
    return display.dialog is not None


def test_the_player_drives_and_the_results_follow(tmp_path):
    player = Player.of(write_game(tmp_path, ONE_RACE))
    race = player.race
    assert race.time < 0
    assert not player.display.look.hoardings
    player.drive_to_flag()
    assert race.is_computer(0)
    table = player.until(has_dialog).dialog
    assert (table.title, table.highlighted, table.buttons) == ("Finished 1st", (0,), ("Continue",))
    assert [row[1] for row in table.rows] == ["You", "Rival 0"]
    kinds = [event.kind for seen in player.seen if seen.scene for event in seen.scene.events]
    assert (kinds.count("start"), kinds.count("finish")) == (1, 2)

    assert player.move("accept").dialog.title == "Done"
    assert player.app.progress["results"] == [("You", "finished"), ("Rival 0", "finished")]
    ended_at = race.time
    assert player.wait(1).scene.source is race  # as a still backdrop
    assert race.time == ended_at
    assert player.move("accept").over


def test_after_the_flag_the_computer_keeps_the_car_on_the_road(tmp_path):
    body = """
        race = hp.Race(hp.World(hp.load_track("oval")), laps=1, countdown=0)
        me = race.add_car(hp.load_car("kart"), driver=hp.Driver())
        while race.standings()[0].progress < race.track.length - 30:
            race.run(0.5)
        race.set_driver(me, None)
        await app.race(race, player=me)
    """
    player = Player.of(write_game(tmp_path, body))
    player.drive_to_flag()
    car, track = player.race.cars[0], player.race.track
    for _ in range(25):  # well into the first bend, with the player's pedal still down
        player.wait(1, driving=(FLAT_OUT,))
        assert track.locate(car.position).on_road
    assert car.speed > 5
    assert track.locate(car.position).distance > 350


def test_skipping_the_wait_gives_the_same_results(tmp_path):
    body = """
        race, me = sprint(rivals=0)
        slow = race.add_car(hp.load_car("kart"), name="Slow", driver=hp.Driver())
        slow.collide = False
        race.world.on_step(lambda world, dt: race.time < 25 and slow.control(throttle=0, brake=1))
        await app.race(race, player=me, on_frame=lambda: app.particles("stars", at=me))
    """.replace("rivals=0", "rivals=0, rescue_after=None")
    watching, skipping = (Player.of(write_game(tmp_path, body)) for _ in range(2))
    for player in watching, skipping:
        player.drive_to_flag()
        assert "skip" in player.wait(1.5).scene.status
    before = len(skipping.seen)
    skipping.move("accept")
    assert len(skipping.seen) - before < 10
    assert sum(len(display.particles) for display in skipping.seen[before:]) <= 2
    assert watching.until(has_dialog).dialog.rows == skipping.display.dialog.rows
    assert watching.race.results() == skipping.race.results()
    assert skipping.race.results()[1].status == "finished"


def test_a_car_that_the_rules_would_never_retire_is_not_waited_for(tmp_path):
    body = """
        race, me = sprint(retire_after=86_400)
        race.add_car(hp.load_car("kart"), name="Parked")
        await app.race(race, player=me)
    """
    player = Player.of(write_game(tmp_path, body))
    player.press("menu")
    assert player.click("Give up").dialog.title == "Retired"
    statuses = {row.name: row.status for row in player.race.results()}
    assert statuses == {"You": "retired", "Rival 0": "finished", "Parked": "retired"}


def test_pause_stops_time_and_offers_the_front_ends_settings(tmp_path):
    player = Player.of(write_game(tmp_path, ONE_RACE), pages={"settings"})
    player.wait(2)
    escape = {"presses": (Press("menu"),), "moves": ("back",)}
    assert player.frame(**escape).paused
    assert player.labels == ("Resume", "Restart", "Settings", "Give up", "Quit")
    paused_at = player.race.time
    assert player.wait(1).scene.rate == 0
    assert player.click("Settings").page.name == "settings"
    assert player.frame(page_closed=True).dialog.selected == 2
    assert player.race.time == paused_at
    assert player.frame(**escape).dialog is None
    player.wait(1)
    assert player.race.time == pytest.approx(paused_at + 1)
    assert player.frame(hidden=True).paused
    assert player.click("Quit").over


def test_a_restart_is_the_same_race_again_with_the_same_items(tmp_path):
    body = """
        race, me = sprint()
        clock, doomed = app.add_text("start"), app.add_text("doomed")
        def drop():
            clock.text = "later"
            app.remove(doomed)
            app.add_text("new")
        app.add_action("drop", "space", on_press=drop)
        await app.race(race, player=me)
    """
    player = Player.of(write_game(tmp_path, body))
    first = player.display.scene.id
    player.wait(3, driving=(FLAT_OUT,))
    state = player.race.world.state_hash()
    assert [item.text for item in player.press("drop").hud] == ["later", "new"]
    player.drive_to_flag()
    player.press("menu")
    display = player.click("Restart")
    assert [item.text for item in display.hud] == ["start", "doomed"]
    assert display.scene.id != first
    player.wait(3, driving=(FLAT_OUT,))
    assert player.race.world.state_hash() == state


def test_the_developers_keys_are_off_until_asked_for_and_a_rewind_takes_items_back(tmp_path):
    body = """
        race, me = sprint()
        app.add_action("drop", "space", on_press=lambda: app.add_text("banana"))
        await app.race(race, player=me)
    """
    player = Player.of(write_game(tmp_path, body))
    player.press("freeze")
    player.wait(2, held=REWIND)
    player.press("restart")
    assert player.race.time > 1
    player.app.developer_keys = True
    player.wait(1)
    player.press("drop")
    assert len(player.wait(1, held=frozenset()).hud) == 1
    assert len(player.wait(0.2, held=REWIND).hud) == 1
    assert player.wait(0.6, held=REWIND).hud == ()


def test_a_pick_up_and_its_model_come_back_with_a_restart(tmp_path):
    (tmp_path / "box.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    body = """
        race, me = sprint(rivals=0)
        def collect(car, box):
            race.world.remove(box)
            race.state["coins"] = 1
            app.add_model("box.obj", at=race.world.add_trigger((1, 2, 3), radius=0.1))
        app.add_model("box.obj", at=race.world.add_trigger((20, 0, 0), radius=6, on_enter=collect))
        app.add_text(lambda: race.state.get("coins", 0))
        await app.race(race)
    """
    player = Player.of(write_game(tmp_path, body))
    for _ in range(2):
        assert [item.position for item in player.display.models] == [(20, 0, 0)]
        assert player.display.hud[0].text == "0"
        player.until(lambda display: display.hud[0].text == "1", driving=(FLAT_OUT,))
        assert [item.position for item in player.display.models] == [(1, 2, 3)]
        player.press("menu")
        player.click("Restart")


def test_a_games_action_wins_over_ours_of_the_same_name(tmp_path):
    body = """
        race, me = sprint()
        app.add_action("reset", "R", second_keys=["Enter"], on_press=app.notice)
        await app.race(race, players=race.cars)
    """
    player = Player.of(write_game(tmp_path, body))
    assert player.display.actions[0].keys == (("r",), ("return",))
    player.wait(3)
    assert player.press("reset", 0).notices[0].text == "0"
    assert player.press("reset", 1).notices[0].text == "1"
    player.frame()
    assert player.race.results()[0].rescues + player.race.results()[1].rescues == 0


def test_two_players_have_their_own_controls_and_rescue(tmp_path):
    body = """
        race, me = sprint(rivals=0)
        race.add_car(hp.load_car("kart"), name="Two")
        await app.race(race)
    """
    player = Player.of(write_game(tmp_path, body))
    assert player.display.scene.cars == (0, 1)
    player.wait(4, driving=(FLAT_OUT,))
    assert [car.speed > 1 for car in player.race.cars] == [True, False]
    player.press("reset", 1)
    assert {row.name: row.rescues for row in player.race.results()} == {"You": 0, "Two": 1}
    player.until(lambda display: display.scene.flagged[0], driving=(FLAT_OUT,))
    assert player.wait(5, moves=("accept",)).dialog is None  # the other is still racing


def test_the_results_offer_the_replay_and_the_report(tmp_path):
    body = "race, me = sprint()\nawait app.race(race, player=me, replay=True)"
    player = Player.of(write_game(tmp_path, body), pages={"replay", "report"})
    player.drive_to_flag()
    player.until(has_dialog)
    assert player.labels == ("Continue", "Watch replay", "Report", "Save replay")
    page = player.click("Watch replay").page
    assert page.name == "replay"
    assert list(map(vars, page.given["replay"].results())) == list(map(vars, player.race.results()))
    player.frame(page_closed=True)
    saved = player.click("Save replay").notices[0].text.removeprefix("Saved ")
    assert hp.load_replay(saved).start < 0


def test_what_is_added_goes_with_its_race_or_its_backdrop(tmp_path):
    body = """
        app.add_text("kept", keep=True)
        app.show(sprint()[0])
        app.add_text("title")
        await app.message("Title")
        for n in range(2):
            race, me = sprint()
            app.add_text(f"race {n}")
            await app.message("Ready")
            await app.race(race, on_frame=lambda: race.time > 0 and app.end_race())
        app.show(race)
        app.add_text("podium")
        await app.wait(0.5)
        app.show(None)
        await app.message("End")
    """
    player = Player.of(write_game(tmp_path, body))
    player.until(
        lambda display: display.dialog and display.dialog.title == "End", moves=("accept",)
    )
    texts = [" ".join(item.text for item in seen.hud) for seen in player.seen if not seen.loading]
    assert [text for n, text in enumerate(texts) if text not in texts[:n]] == [
        "kept title",
        "kept title race 0",
        "kept race 0",
        "kept race 1",
        "kept podium",
        "kept",
    ]


def test_races_that_are_set_up_in_advance_keep_their_own_models(tmp_path):
    (tmp_path / "flag.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    body = """
        races = [sprint(rivals=0) for _ in range(2)]
        for n, (race, me) in enumerate(races):
            app.add_model("flag.obj", at=me, scale=n + 1)
        await app.frame()
        app.show(races[0][0])
        for race, me in races:
            await app.race(race, on_frame=lambda: race.time > 0 and app.end_race())
    """
    player = Player.of(write_game(tmp_path, body))
    player.until(lambda display: display.over)
    raced = [seen for seen in player.seen if seen.scene and seen.scene.racing]
    assert {tuple(item.scale[0] for item in seen.models) for seen in raced} == {(1,), (2,)}


def test_a_rewind_to_before_the_flag_gives_the_car_back(tmp_path):
    player = Player.of(write_game(tmp_path, f"    app.developer_keys = True{ONE_RACE}"))
    player.drive_to_flag()
    player.wait(0.5)
    assert player.wait(1, held=REWIND).scene.flagged == (False,)
    assert not player.race.is_computer(0)
    player.wait(0.2)  # with no key down
    assert player.race.cars[0].throttle == 0
