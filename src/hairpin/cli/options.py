"""The options that commands share: for a track, for a window, and for the files to write."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hairpin.cli.output import warn
from hairpin.util.errors import InputError, brief

if TYPE_CHECKING:
    from hairpin.content.level import Level
    from hairpin.util.files.outputs import Kind


def files_among(*names: str | None) -> list[Path]:
    """Of these tracks and cars, those that are not built in."""
    return [Path(name) for name in names if name and Path(name).suffix]


def check_options(inputs: list[Path], outputs: "dict[str, tuple[Path | None, Kind]]") -> None:
    """Check the output options that were given, before the command does its work."""
    from hairpin.util.files.outputs import Output, check_outputs

    check_outputs(
        {flag: Output(path, kind) for flag, (path, kind) in outputs.items() if path}, inputs
    )


WidthOption = Annotated[
    float | None, typer.Option(metavar="M", help="Make the road this wide throughout.")
]
ScaleOption = Annotated[
    float, typer.Option(metavar="K", help="Multiply the track's positions and widths.")
]
ClosedOption = Annotated[
    bool | None,
    typer.Option("--closed/--open", help="A lap or a stage, whatever the file suggests."),
]


def load_with_options(
    source: str, width: float | None, scale: float, closed: bool | None
) -> "Level":
    """Load a command's track, and warn of each guess that its file needed."""
    from hairpin.content.track.load import load_track

    track = load_track(source, width=width, scale=scale, closed=closed)
    for guess in track.guesses:
        warn(guess)
    return track


def option(text: str, metavar: str, *flags: str) -> typer.models.OptionInfo:
    info: typer.models.OptionInfo = typer.Option(
        *flags, help=text, metavar=metavar, show_default=False
    )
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
