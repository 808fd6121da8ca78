"""A client's way through the lobby, the race, and a line that fails."""

import msgspec
import pytest
from net.meeting import STAGE, Meeting

import hairpin as hp
from hairpin.net.protocol import messages
from hairpin.net.protocol.codec import encode


def test_two_races_from_the_lobby_end_with_the_servers_own_results():
    meeting = Meeting(STAGE, players=None, cars=3, hz=60)
    ada, ben = meeting.join(driver=hp.Driver()), meeting.join("ada", driver=hp.Driver())
    meeting.run(1.5)
    assert len({ada.name.lower(), ben.name.lower()}) == 2
    ben.choose(car="Truck")
    for number in (1, 2):
        for player in meeting.players:
            player.choose(ready=True)
        meeting.run(5, lambda: ada.racing and ben.racing)
        meeting.finish()
        assert ada.outcome == ben.outcome == meeting.host.outcome
        assert ada.outcome.race == number
        assert ada.standings == ben.standings == meeting.host.race.standings()
        assert all(row.status == "finished" for row in ada.outcome.results)
    assert len(ben.own.wheels) == 6
    assert [member.you for member in ada.lobby.members].count(True) == 1


def test_a_line_that_goes_dead_is_dialled_again_and_the_car_comes_back():
    meeting = Meeting(hz=60)
    ada = meeting.join(driver=hp.Driver())
    meeting.run(5)
    ada.links[0].cut = True
    ada.links[0].receive = list  # nothing more arrives
    meeting.run(2.9)
    assert meeting.host.race.cars[0].speed < 5
    meeting.finish()
    assert len(ada.links) == 2
    assert [(row.status, row.laps) for row in ada.outcome.results] == [("finished", 1)]


def test_a_client_that_was_dropped_while_it_slept_comes_back():
    meeting = Meeting(STAGE, hz=60)
    ada = meeting.join(driver=hp.Driver())
    meeting.run(2)
    ada.awake = False
    meeting.run(12)
    ada.awake = True
    meeting.finish()
    assert len(ada.links) == 2
    assert ada.outcome.results[0].status == "finished"


@pytest.mark.parametrize("players", [None, 1])
def test_those_who_are_cut_off_at_the_finish_get_the_results_when_they_are_back(players):
    meeting = Meeting(STAGE, players=players, hz=60, cars=1)
    ada, ben = meeting.join(driver=hp.Driver()), meeting.join("Ben", spectator=True)
    ada.choose(ready=True)
    meeting.start()
    ada.awake = ben.awake = False
    for player in meeting.players:
        player.link.close("its connection went dead")
    meeting.run(1.5)
    meeting.host.race.retire(0, "a reason")
    meeting.run(1)
    assert (meeting.host.outcome.race, meeting.host.done) == (1, False)
    ada.awake = ben.awake = True
    meeting.run(2)
    assert ada.outcome == ben.outcome == meeting.host.outcome
    assert ada.standings == meeting.host.race.standings()
    assert (ada.racing, ada.race.index, meeting.host.done) == (False, 0, players == 1)


def test_a_server_of_one_race_does_not_wait_for_ever_to_give_the_results():
    meeting = Meeting(STAGE, hz=60)
    ada = meeting.join()
    meeting.start()
    ada.awake = False
    meeting.run(1.5)
    meeting.host.race.retire(0, "a reason")
    meeting.run(7)
    assert meeting.host.closing
    meeting.run(3)
    assert meeting.host.done


def test_a_program_that_is_run_again_after_the_finish_sees_the_results_and_a_stranger_does_not():
    meeting = Meeting(STAGE, players=None, hz=60, cars=1)
    first = meeting.join()
    first.choose(ready=True)
    meeting.start()
    meeting.players.pop().link.close("it has left")
    meeting.run(1)
    meeting.host.race.retire(0, "a reason")
    meeting.run(1)
    stranger = meeting.join()
    meeting.run(1)
    again = meeting.join(token=first.token)
    meeting.run(1)
    assert (stranger.outcome, again.outcome) == (None, meeting.host.outcome)
    assert (again.name, again.racing, again.came_too_late) == ("Ada (2)", False, True)


@pytest.mark.parametrize(
    ("stop", "within", "words"),
    [
        (lambda meeting: meeting.host.close(), 0.5, "closed: the server has stopped"),
        (lambda meeting: setattr(meeting, "serving", False), 8.5, "has not answered for 8 s"),
    ],
)
def test_a_server_that_stops_is_a_clear_error_within_seconds(stop, within, words):
    meeting = Meeting(countdown=0)
    ada = meeting.join()
    meeting.start()
    stop(meeting)
    with pytest.raises(hp.NetworkError, match=words):
        meeting.run(within)
    with pytest.raises(hp.NetworkError, match=words):
        ada.update(meeting.network.now)


def test_a_car_that_is_not_on_offer_is_refused_with_those_that_are():
    meeting = Meeting()
    meeting.join(car="tractor")
    with pytest.raises(hp.NetworkError, match=r"could not join.*'tractor'.*offers"):
        meeting.run(1)


def _event(**details):
    return messages.Events(1, 0, [{"kind": "rescue", "car": 0, "time": 0.0} | details])


@pytest.mark.parametrize(
    "message",
    [
        _event(car=1),
        _event(car=-1),
        _event(time="soon"),
        _event(self=1),
        _event(kind="lap"),
        _event(kind="contact", point=(1.0,), impulse=1.0, closing_speed=1.0),
        messages.Lineup(2, 1, 3.0, [messages.Entrant("Ada", 31, 1)]),
        messages.Lineup(2, 0, 3.0, [messages.Entrant("Ada", 0, 1)]),
        messages.Lobby("lobby", [messages.Member(1, "Ada", 31, False, False, True)], 1, 1, 0, None),
        messages.Results(1, 1.0, "", []),
        messages.State(1, 10_000, b"\0"),
        msgspec.Raw(b"\xc1"),
    ],
    ids=lambda message: type(message).__name__,
)
def test_nonsense_from_a_server_ends_the_session_with_a_reason(message):
    meeting = Meeting(countdown=0)
    ada = meeting.join()
    meeting.start()
    ada.links[0].other.send(encode(message))
    with pytest.raises(hp.NetworkError, match="broke the protocol"):
        meeting.run(1)
