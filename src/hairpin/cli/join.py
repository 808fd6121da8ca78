"""`hairpin join`: race on a server, or watch."""

import gc
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from hairpin.cli.output import JsonOption, print_json, print_table, warn
from hairpin.util.extras import need_extra
from hairpin.util.terminal import harmless

if TYPE_CHECKING:
    from hairpin.net.client.client import Client

_CONNECTION_LOST = 1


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
