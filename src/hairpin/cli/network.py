"""`hairpin serve` runs races for whoever has the invite, and `hairpin join` races on a server."""

import gc
import ipaddress
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hairpin.cli import options
from hairpin.cli.main import INTERRUPTED
from hairpin.cli.output import JsonOption, print_json, print_table, say, warn
from hairpin.util.extras import need_extra
from hairpin.util.terminal import harmless

if TYPE_CHECKING:
    from hairpin.api.race.race import Race
    from hairpin.net.client.client import Client
    from hairpin.net.server.server import Server


_CONNECTION_LOST = 1


def serve(
    track: Annotated[str, typer.Argument(help="A built-in track's name, or a file.")] = "circuit",
    laps: Annotated[int, typer.Option(help="How many laps. An open track is one run.")] = 3,
    host: Annotated[
        str, typer.Option(help="This computer's address, to let others in.", metavar="ADDRESS")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="The UDP port; 0 takes any that is free.")] = 0,
    players: Annotated[
        int | None, typer.Option(help="Run one race, as soon as this many have joined.")
    ] = None,
    invite_file: Annotated[
        Path | None, typer.Option(help="Write the invite here, once it is ready.", metavar="F")
    ] = None,
    cars: Annotated[
        int | None,
        typer.Option(help="The grid's size; computer drivers fill it.  [default: --players, or 8]"),
    ] = None,
    car: Annotated[
        str, typer.Option(help="A preset or a car file, for all who don't choose.")
    ] = "roadster",
    choice: Annotated[
        list[str] | None,
        typer.Option(help="Offer this car in place of the presets. Repeat it.", metavar="CAR"),
    ] = None,
    hz: Annotated[float, typer.Option(help="Physics steps a second, 30 to 2000.")] = 120,
    seed: Annotated[int, typer.Option(help="Chooses the computer drivers.")] = 0,
    replay: Annotated[
        Path | None, typer.Option(help="Record each race: F, then F-2 and so on.", metavar="F")
    ] = None,
    width: options.WidthOption = None,
    scale: options.ScaleOption = 1.0,
    closed: options.ClosedOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run races on a network. Players join with the invite that this prints."""
    import hairpin as hp
    from hairpin.net.invite import INVITE_FILE
    from hairpin.record.replay.append_only_file import REPLAY

    need_extra("net")
    outputs = {"--replay": (replay, REPLAY), "--invite-file": (invite_file, INVITE_FILE)}
    options.check_options(options.files_among(track, car, *(choice or ())), outputs)
    course = options.load_with_options(track, width, scale, closed)
    _print_status("Getting ready. The first run compiles the physics, which takes half a minute.")
    server = hp.Server(
        course, laps=laps, players=players, cars=cars, car=car, choices=choice,
        host=host, port=port, hz=hz, seed=seed, replay=replay,
    )  # fmt: skip
    gc.freeze()  # or each full collection would stall the race, looking over the compiler's objects
    with server, _stopping_on_signals(server), _printing_log():
        _announce(server, players, as_json)
        if invite_file:
            server.save_invite(invite_file)
        races = _run_races(server, as_json)
        if as_json and players and races:
            print_json(races[0] | {"seed": seed})
        elif as_json:
            print_json({"results": races[-1]["results"] if races else [], "races": races})
    if not (players and races):
        _print_status("The server has stopped.")
        raise typer.Exit(INTERRUPTED)


def _announce(server: "Server", players: int | None, as_json: bool) -> None:
    from hairpin.api.race.results import counted

    address, port = server.address
    if ipaddress.ip_address(address).is_loopback:
        _print_status(
            f"Listening on loopback ({address}, UDP port {port}), so only this computer can join. "
            "Give --host to let others in."
        )
    else:
        _print_status(f"Listening on {address}, UDP port {port}. Anyone with the invite can join.")
    _print_status("To race, run:")
    print(f"hairpin join {server.invite}", file=sys.stderr if as_json else sys.stdout, flush=True)
    waiting = f"Waiting for {counted(players, 'player')}." if players else "The lobby is open."
    _print_status(f"{waiting} Ctrl-C stops the server.")


def _run_races(server: "Server", as_json: bool) -> list[dict[str, object]]:
    from hairpin.api.race.results import classification

    races = []
    while not server.closed:
        if (results := server.run()) and server.race:
            races.append(_summary(server.race))
            if not as_json:
                say("")
                print_table(*classification(results), left=(1, 7))
                sys.stdout.flush()
    return races


def _summary(race: "Race") -> dict[str, object]:
    return {
        "track": race.track.name,
        "laps": race.laps,
        "simulated_s": race.world.time,
        "state_hash": race.world.state_hash(),
        "results": [asdict(result) for result in race.results()],
    }


def _print_status(text: str) -> None:
    print(harmless(text), file=sys.stderr, flush=True)


@contextmanager
def _stopping_on_signals(server: "Server") -> Iterator[None]:
    """So that the server stops between steps, with its clients told and its files whole."""
    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            before = signal.signal(number, lambda *_: server.stop())
            stack.callback(signal.signal, number, before)
        yield


class _StatusHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _print_status(record.getMessage())


@contextmanager
def _printing_log() -> Iterator[None]:
    """Print the server's log, which says who joins and leaves."""
    log, handler = logging.getLogger("hairpin.server"), _StatusHandler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)


def join(
    invite: Annotated[str, typer.Argument(help="What `hairpin serve` printed, or its file.")],
    name: Annotated[
        str | None, typer.Option(help="Your name, as the others see it.", show_default=False)
    ] = None,
    car: Annotated[
        str | None, typer.Option(help="One of the server's cars.  [default: the server's own]")
    ] = None,
    bot: Annotated[
        bool, typer.Option("--bot", help="A computer driver runs one race, with no window.")
    ] = False,
    skill: Annotated[float, typer.Option(help="The bot's skill, from 0 to 1.")] = 0.9,
    spectate: Annotated[bool, typer.Option("--spectate", help="Watch, and take no car.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Join a race on a server, in a window or as a bot."""
    import hairpin as hp

    driver = hp.Driver(skill=skill)
    try:
        if not bot:
            _open_window(invite, name, car, spectate, as_json)
            return
        name = "Player" if name is None else name
        with hp.Client(invite, name=name, car=car, spectate=spectate, driver=driver) as client:
            gc.freeze()  # or a full collection would stall it, looking over the compiler's objects
            print(harmless(f"Joined as {client.name}, on {client.track.name}."), file=sys.stderr)
            client.run()
            _print_results(client, as_json)
    except hp.NetworkError as error:
        warn(error)
        raise typer.Exit(_CONNECTION_LOST) from None


def _open_window(
    invite: str, name: str | None, car: str | None, spectate: bool, as_json: bool
) -> None:
    """Once it is closed, print the last race's results, and raise whatever went wrong."""
    from hairpin.net.invite import read_invite

    invite = str(read_invite(invite))
    need_extra("play")
    from hairpin.app.screens.online.client import JoinRequest
    from hairpin.app.screens.online.join import join_in_window

    join_in_window(request := JoinRequest(invite, name or "", car, spectate))
    if request.client and request.client.results():
        _print_results(request.client, as_json)
    elif as_json and not request.failure:
        print_json({"results": []})
    if request.failure:
        raise request.failure


def _print_results(client: "Client", as_json: bool) -> None:
    from hairpin.api.race.results import classification

    if not as_json:
        print_table(*classification(client.results()), left=(1, 7))
    elif outcome := client.session.outcome:
        print_json(
            {
                "track": client.track.name,
                "laps": client.laps,
                "car": client.car_index,
                "simulated_s": outcome.simulated_s,
                "state_hash": outcome.state_hash,
                "results": [asdict(result) for result in outcome.results],
            }
        )
