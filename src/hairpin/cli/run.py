"""`hairpin run`: a script or a game runs with no window, and its plots or races are summed up."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hairpin.cli.output import JsonOption, print_json, print_table, say
from hairpin.util.errors import InputError

if TYPE_CHECKING:
    from hairpin.game.series import Series

_ENDINGS = {
    "finished": "came to its end",
    "looped": "came round to its start",
    "limit": "was stopped, since it showed no sign of ending",
}


def run(
    script: Annotated[Path, typer.Argument(help="A script, as `play --script` takes.")],
    seconds: Annotated[float, typer.Option(help="The most simulated time to run for.")] = 60,
    track: Annotated[str | None, typer.Option(help="In place of the script's TRACK.")] = None,
    car: Annotated[str | None, typer.Option(help="In place of the script's CAR.")] = None,
    bot: Annotated[bool, typer.Option("--bot", help="A computer drives for the player.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Run a script with no window. A whole game, with a `main`, plays itself through."""
    import hairpin as hp
    from hairpin.game.app.game_file import has_main

    if has_main(script):
        if track or car:
            raise InputError(f"{script} has a `main`, which chooses its own tracks and cars")
        _run_game(script, seconds, as_json)
        return
    driver = hp.Driver() if bot else None
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        game = hp.run_script(script, seconds, track=track, car=car, driver=driver)
    plots = {name: _summary(series) for name, series in game.plots.items()}
    if as_json:
        ending = {"simulated_s": game.world.time, "state_hash": game.world.state_hash()}
        print_json(ending | {"message": game.message, "plots": plots})
        return
    say(f"{script.name} ran for {game.world.time:.2f} s on {game.track.name}")
    for line in game.message.splitlines():
        say(line)
    if plots:
        say("")
        rows = [[name, *_legible(list(figures.values()))] for name, figures in plots.items()]
        print_table(["Plot", "Last", "Least", "Most"], rows)


def _run_game(script: Path, seconds: float, as_json: bool) -> None:
    import hairpin as hp
    from hairpin.api.race.results import classification, counted

    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        played = hp.run_game(script, seconds)
    if as_json:
        print_json(asdict(played))
        return
    for race in played.races:
        say(race.track)
        print_table(*classification(race.results), left=(1, 7))
        say("")
    say(f"{script.name} {_ENDINGS[played.ended]}, after {counted(len(played.races), 'race')}")


def _summary(series: "Series") -> dict[str, float]:
    values = series.values.tolist()
    return {"last": values[-1], "min": min(values), "max": max(values)}


def _legible(figures: list[float]) -> list[str]:
    """What is only rounding error, beside the largest, is shown as 0.

    >>> _legible([126.0612, 2.4e-17, 165.8]), _legible([3e-12, -1e-12, 4e-12])
    (['126.06', '0', '165.8'], ['3e-12', '-1e-12', '4e-12'])
    """
    noise = 1e-12 * max(map(abs, figures))
    return ["0" if abs(figure) < noise else f"{figure:.5g}" for figure in figures]
