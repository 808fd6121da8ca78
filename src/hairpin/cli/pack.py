"""`hairpin pack`: makes a folder to hand out."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hairpin.cli.new import quoted
from hairpin.cli.output import JsonOption, print_json, say, warn


class Platform(StrEnum):
    DESKTOP = "desktop"


def pack(
    folder: Annotated[Path, typer.Argument(help="The game's folder, with its game.py.")],
    platform: Annotated[
        Platform, typer.Option("--for", help="desktop is for the system that this runs on.")
    ] = Platform.DESKTOP,
    out: Annotated[
        Path | None,
        typer.Option("-o", "--out", metavar="OUT", help="By default, NAME-SYSTEM in this folder."),
    ] = None,
    include: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MODULE", help="One that the game imports unseen. It can be repeated."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Make a folder that plays a game with no Python. Only an earlier pack is ever replaced."""
    from hairpin.jit.prebuilt import this_target
    from hairpin.pack.desktop.packing import pack_desktop
    from hairpin.util.files.folder_output import real_folder

    out = out or Path(f"{real_folder(folder).name}-{this_target()}")
    made = pack_desktop(folder, out, include or ())
    for note in made.notes:
        warn(note)
    if as_json:
        paths = {"folder": str(made.folder), "program": str(made.program)}
        print_json(paths | {"bytes": made.size, "levels": made.levels, "notes": made.notes})
        return
    say(f"Wrote {out}: {made.size / 1e6:.0f} MB, for {this_target()}")
    if made.levels:
        say(f"Baked: {', '.join(made.levels)}")
    say(f"Hand out the whole folder. To play: {quoted(made.program)}")
