"""`hp.Client` and `hairpin join`, with a server on a thread of this process."""

import socket
import threading
from dataclasses import replace

import pytest
from net.meeting import STAGE

import hairpin as hp
from hairpin.cli.main import main
from hairpin.net.client.tokens import TokenFile
from hairpin.net.invite import read_invite


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HAIRPIN_DATA", str(tmp_path))


@pytest.fixture
def server():
    def serve():
        while not made.closed:
            made.run()

    with hp.Server(STAGE, cars=1, countdown=0.5) as made:
        thread = threading.Thread(target=serve)
        thread.start()
        yield made
        made.stop()
        thread.join()


def advance(clients, until):
    for _ in range(3600):
        if until():
            return
        for client in clients:
            client.advance(1 / 60)
    pytest.fail("it did not happen in a minute")


def test_a_game_goes_from_the_lobby_to_the_results_and_hears_of_the_end(server, tmp_path):
    with (
        hp.Client(server.invite, name="Ada", timeout=60) as ada,
        hp.Client(server.invite, name="Ada", spectate=True, timeout=60) as eve,
    ):
        assert (ada.phase, ada.car, ada.poses(), eve.name) == ("lobby", None, [], "Ada (2)")
        with pytest.raises(hp.InputError, match=r"no car 'tractor'.*kart"):
            ada.choose_car("tractor")
        ada.choose_car("Kart")
        ada.ready()
        advance([ada, eve], lambda: ada.phase == eve.phase == "countdown")
        assert (ada.car.spec.name, ada.car_index, eve.car) == ("kart", 0, None)
        with pytest.raises(hp.InputError, match="throttle"):
            ada.control(throttle=float("nan"))

        ada.control(throttle=1.0)
        start = eve.poses()[0].position[0]
        advance([ada, eve], lambda: ada.phase == eve.phase == "results")
        assert ada.results() == eve.results() == server.race.results()
        assert ada.poses()[0].position[0] > eve.poses()[0].position[0] > start + 5

        server.stop()
        with pytest.raises(hp.NetworkError, match="the server has stopped"):
            advance([ada], lambda: False)
    assert not list((tmp_path / "tokens").iterdir())


def test_a_server_that_does_not_answer_is_an_error(server):
    with socket.socket(type=socket.SOCK_DGRAM) as deaf:
        deaf.bind(("127.0.0.1", 0))
        invite = str(replace(read_invite(server.invite), port=deaf.getsockname()[1]))
        with pytest.raises(hp.NetworkError, match=r"could not be reached in 0\.3 s"):
            hp.Client(invite, timeout=0.3)


def test_the_command_says_why_it_could_not_join(server, capsys):
    for arguments, status, words in (
        ([server.invite, "--car", "tractor"], 1, "it offers roadster"),
        (["not an invite"], 2, "invite"),
    ):
        with pytest.raises(SystemExit) as stopped:
            main(["join", *arguments, "--bot"])
        assert stopped.value.code == status
        assert words in capsys.readouterr().err


def test_a_token_passes_only_to_a_later_client_of_the_same_name():
    first = TokenFile("invite", "Ada")
    first.keep("secret")
    assert TokenFile("invite", "Ada").token == ""
    first.close(forget=False)
    for name, token in (("Ben", ""), ("Ada", "secret"), ("Ada", "")):
        later = TokenFile("invite", name)
        later.close(forget=True)
        assert later.token == token
