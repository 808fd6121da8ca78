"""`hairpin play`: open the playground."""

import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from hairpin.cli import options
from hairpin.cli.options import option
from hairpin.cli.output import JsonOption, print_json


def play(
    track: Annotated[
        str | None, typer.Argument(help="A built-in track's name, or a file.", show_default=False)
    ] = None,
    car: Annotated[str | None, option("A preset's name, or a car file.", "CAR")] = None,
    rivals: Annotated[int | None, option("How many computer drivers, up to 49.", "N")] = None,
    laps: Annotated[int | None, option("How many laps. 0 is free practice.", "N")] = None,
    players: Annotated[int | None, option("1, or 2 on a split screen.", "N")] = None,
    hz: Annotated[float | None, option("Physics steps a second, 30 to 2000.", "N")] = None,
    script: Annotated[Path | None, option("Hooks, or a game. It reloads on save.", "F.py")] = None,
    overlays: options.OverlaysOption = None,
    panel: Annotated[str | None, option("tyres, engine, drag, plots or tuning.", "NAME")] = None,
    camera: options.CameraOption = None,
    theme: Annotated[str | None, option("forest, desert, snow or city.", "NAME")] = None,
    time_of_day: Annotated[float | None, option("In hours, from 0 to 24.", "H")] = None,
    size: options.SizeOption = "1280x720",
    seconds: Annotated[float | None, option("Close after this much of the race.", "S")] = None,
    screenshot: Annotated[
        Path | None,
        option("With no display: the car drives itself, and the last frame is saved.", "F.png"),
    ] = None,
    width: options.WidthOption = None,
    scale: options.ScaleOption = 1.0,
    closed: options.ClosedOption = None,
    as_json: JsonOption = False,
) -> None:
    """Drive, see the maths, and change it live. With no track or options, it opens a menu."""
    import hairpin as hp

    pixels = options.read_size(size)
    course: hp.Level | str | None = track
    if (width, scale, closed) != (None, 1, None) or Path(track or "").suffix:
        course = options.load_with_options(track or "circuit", width, scale, closed)
    with redirect_stdout(sys.stderr) if as_json else nullcontext():  # a script may print
        hp.play(
            course,
            car=car,
            rivals=rivals,
            laps=laps,
            players=players,
            hz=hz,
            script=script,
            overlays=overlays,
            panel=panel,
            camera=camera,
            size=pixels,
            seconds=seconds,
            screenshot=screenshot,
            theme=theme,
            time_of_day=time_of_day,
        )
    if as_json:
        print_json({"screenshot": screenshot and str(screenshot), "size": list(pixels)})
