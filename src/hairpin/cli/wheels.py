"""`hairpin wheels`: the platform wheels, for a release."""

from pathlib import Path
from typing import Annotated

import typer

from hairpin.cli.output import JsonOption, print_json, say
from hairpin.pack.targets import TARGETS, find_target


def wheels(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Where to write them.", metavar="FOLDER")
    ] = Path("dist"),
    systems: Annotated[
        list[str] | None,
        typer.Option(
            "--for",
            help=f"One of {', '.join(TARGETS)}. Repeat it for more. The default is all.",
            metavar="TARGET",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """In a clone, build wheels that hold the compiled core."""
    targets = [find_target(name) for name in dict.fromkeys(systems or TARGETS)]
    from hairpin.pack.wheels import build_wheels

    paths = build_wheels(output, targets)
    if as_json:
        print_json({"wheels": [str(path) for path in paths]})
    else:
        for path in paths:
            say(f"{path} ({path.stat().st_size / 1e6:.1f} MB)")
