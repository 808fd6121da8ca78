"""The options that every command with a window has."""

import re
from typing import Annotated

import typer

from hairpin.util.errors import InputError, brief


def option(text: str, metavar: str) -> typer.models.OptionInfo:
    info: typer.models.OptionInfo = typer.Option(help=text, metavar=metavar, show_default=False)
    return info


CameraOption = Annotated[str | None, option("chase, bonnet, orbit, trackside or top-down.", "NAME")]
OverlaysOption = Annotated[
    str | None,
    option(
        "With commas between: velocity, acceleration, tyres, grip, springs, weight, lines, "
        "gates, contacts. Or all.",
        "NAMES",
    ),
]
SizeOption = Annotated[str, typer.Option(help="In pixels.", metavar="WxH")]


def read_size(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text)):
        raise InputError(f"--size must be a width and a height, as in 1280x720, not {brief(text)}")
    return int(found[1]), int(found[2])
