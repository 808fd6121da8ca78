"""`hairpin play`: open the playground."""

import re
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from hairpin.base.errors import InputError, brief
from hairpin.cli.output import JsonOption, print_json


def _option(text: str, metavar: str) -> typer.models.OptionInfo:
    info: typer.models.OptionInfo = typer.Option(help=text, metavar=metavar, show_default=False)
    return info


def play(
    track: Annotated[
        str | None, typer.Argument(help="A built-in track's name, or a file.", show_default=False)
    ] = None,
    car: Annotated[str | None, _option("A preset's name, or a car file.", "CAR")] = None,
    rivals: Annotated[int | None, _option("How many computer drivers, up to 49.", "N")] = None,
    laps: Annotated[int | None, _option("How many laps. 0 is free practice.", "N")] = None,
    players: Annotated[int | None, _option("1, or 2 on a split screen.", "N")] = None,
    hz: Annotated[float | None, _option("Physics steps a second, 30 to 2000.", "N")] = None,
    script: Annotated[Path | None, _option("A file of hooks. It reloads on save.", "F.py")] = None,
    overlays: Annotated[
        str | None,
        _option(
            "With commas between: velocity, acceleration, tyres, grip, springs, weight, lines, "
            "gates, contacts. Or all.",
            "NAMES",
        ),
    ] = None,
    panel: Annotated[str | None, _option("tyres, engine, drive, plots or tuning.", "NAME")] = None,
    camera: Annotated[
        str | None, _option("chase, bonnet, orbit, trackside or top-down.", "NAME")
    ] = None,
    size: Annotated[str, typer.Option(help="In pixels.", metavar="WxH")] = "1280x720",
    seconds: Annotated[float | None, _option("Close after this much of the race.", "S")] = None,
    screenshot: Annotated[
        Path | None,
        _option("With no display: the car drives itself, and the last frame is saved.", "F.png"),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Drive, see the maths, and change it live. With no track or options, it opens a menu."""
    import hairpin as hp

    width, height = read_size(size)
    with redirect_stdout(sys.stderr) if as_json else nullcontext():  # a script may print
        hp.play(
            track,
            car=car,
            rivals=rivals,
            laps=laps,
            players=players,
            hz=hz,
            script=script,
            overlays=overlays,
            panel=panel,
            camera=camera,
            size=(width, height),
            seconds=seconds,
            screenshot=screenshot,
        )
    if as_json:
        print_json({"screenshot": screenshot and str(screenshot), "size": [width, height]})


def read_size(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text)):
        raise InputError(f"--size must be a width and a height, as in 1280x720, not {brief(text)}")
    return int(found[1]), int(found[2])
