import pytest
from net.hosting import Meeting, ring

import hairpin as hp
from hairpin.net.protocol import messages
from hairpin.net.protocol.messages import Choose, Hello, Lobby, Results, State, Welcome


def names(visitor):
    return [member.name for member in visitor.last(Lobby).members]


def test_names_stay_text_and_are_told_apart():
    meeting = Meeting()
    given = ["Ada", "ada", "A\u200bda", "<b>%s</b>", "x\x1b[2J\ny\u202e", " \u200b", "w" * 200]
    first, *_ = [meeting.join(name) for name in [*given, "w" * 40]]
    meeting.run(0.5)
    assert names(first) == [
        "Ada", "ada (2)", "A\u200bda (3)", "<b>%s</b>", "x[2J y", "Player",
        "w" * 32, "w" * 28 + " (2)",
    ]  # fmt: skip


def test_the_race_starts_when_all_are_ready_and_computer_drivers_fill_the_grid():
    meeting = Meeting(cars=4)
    ada, bob = meeting.join("Ada"), meeting.join("Car 3", car="KART")
    watcher = meeting.join("Eve", spectator=True)
    ada.say(Choose(0, ready=True))
    meeting.run(1)
    assert ada.last(Lobby).phase == "lobby"
    assert ada.last(Lobby).starts_in == pytest.approx(30, abs=0.3)
    bob.say(Choose(1, ready=True))
    meeting.run(1)
    race = meeting.host.race
    assert race.names == ("Ada", "Car 3", "Car 3 (2)", "Car 4")
    roadster, kart = hp.load_car("roadster"), hp.load_car("kart")
    assert [car.spec for car in race.cars] == [roadster, kart, roadster, roadster]
    assert watcher.lineup == ada.lineup
    assert watcher.index is None
    assert watcher.last(State).tick > 0
    assert [event.kind for event in watcher.events[:2]] == ["countdown", "start"]


def test_one_who_is_never_ready_watches_the_rest():
    meeting = Meeting(cars=2)
    ada, _ = meeting.join("Ada"), meeting.join("Bob")
    ada.say(Choose(0, ready=True))
    meeting.run(29, frame=0.5)
    assert meeting.host.race is None
    meeting.run(2, frame=0.5)
    assert meeting.host.race.names == ("Ada", "Car 2")


def test_the_countdown_waits_for_a_player_to_load_but_not_for_ever():
    meeting = Meeting(players=2)
    ada, bob = meeting.join("Ada"), meeting.connect()
    bob.loads = False
    bob.say(Hello(messages.VERSION, "Bob"))
    for _ in range(2):
        for visitor in ada, bob:
            visitor.say(messages.Ping(0.0))
        meeting.run(59, frame=1)
    assert ada.last(Lobby).phase == "loading"
    meeting.run(4, frame=1)
    assert ada.last(Lobby).phase == "racing"


def test_a_late_joiner_watches_then_has_first_claim_on_the_next_race(tmp_path):
    kept = tmp_path / "race-2.replay"
    kept.write_text("last week's")
    meeting = Meeting(cars=1, laps=2, replay=tmp_path / "race.replay")
    ada = meeting.join("Ada")
    ada.say(Choose(0, ready=True))
    meeting.run_until(lambda: ada.standings and ada.standings[0].laps == 1)
    bob = meeting.join("Bob")
    assert bob.index is None
    assert bob.standings[0].lap_times == ada.standings[0].lap_times
    meeting.finish()
    assert bob.last(Results) == ada.last(Results)
    assert bob.last(Lobby).phase == "lobby"
    (recorded,) = hp.load_replay(tmp_path / "race.replay").results()
    assert recorded.lap_times_s == bob.last(Results).results[0].lap_times_s

    for visitor in ada, bob:
        visitor.say(Choose(0, ready=True))
    meeting.run(3)
    assert (bob.lineup.race, meeting.host.race.names) == (2, ("Bob",))
    meeting.host.close()
    meeting.run(0.1)
    assert ada.link.closed == "the server has stopped"
    assert hp.load_replay(tmp_path / "race-3.replay").names == ("Bob",)
    assert kept.read_text() == "last week's"


def test_one_who_leaves_the_lobby_is_not_counted():
    meeting = Meeting(players=2)
    meeting.join("Ada").link.close("it has left")
    bob = meeting.join("Bob")
    meeting.join("Eve", spectator=True)
    meeting.run(1)
    assert (names(bob), meeting.host.race) == (["Bob", "Eve"], None)


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ([], "nothing for 5 s"),
        ([Choose(0, True)], "must be Hello"),
        ([Hello(messages.VERSION + 1, "Ada")], "version"),
        ([Hello(messages.VERSION, "Ada", car="tank")], "no car 'tank': it offers"),
        ([Hello(messages.VERSION, "Ada")] * 2, "Hello twice"),
        ([Hello(messages.VERSION, "Ada"), Choose(2, True)], "chose car 2"),
    ],
)
def test_a_client_that_breaks_the_protocol_is_told_why(said, reason):
    meeting = Meeting()
    bob, visitor = meeting.join("Bob"), meeting.connect()
    for message in said:
        visitor.say(message)
    meeting.run(6, frame=0.5)
    assert reason in visitor.link.closed
    assert (names(bob), bob.link.closed) == (["Bob"], None)


def test_a_full_server_says_so():
    meeting = Meeting()
    *welcome, last = [meeting.join("Ada") for _ in range(messages.MAX_MEMBERS + 1)]
    assert len({visitor.last(Welcome).token for visitor in welcome}) == messages.MAX_MEMBERS
    assert "full" in last.link.closed


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"players": 3, "cars": 2}, "cars must be a whole number from 3"),
        ({"players": 0}, "players must be"),
        ({"laps": None}, "laps must be"),
        ({"choices": "kart"}, "choices must be a list"),
        ({"choices": [hp.load_car().change({"body.mass": 900})]}, "are named"),
        ({"replay": "no/such/folder/race.replay"}, "can't be written"),
        ({"track": ring(15.0), "cars": 32, "car": "truck"}, "the grid of"),
    ],
)
def test_bad_settings_are_refused_before_anyone_joins(settings, message):
    with pytest.raises(hp.InputError, match=message):
        Meeting(**settings)
