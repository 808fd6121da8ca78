"""`hairpin new`: writes a small working game to change."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from hairpin.cli.output import JsonOption, print_json, say
from hairpin.util.errors import InputError
from hairpin.util.files.read_write import write_file

_PACKAGE = Path(__file__).resolve().parents[1]
_SOURCES = {
    "README.md": "cli/starter/README.md",
    "game.py": "cli/starter/game.py.in",
    "car.toml": "content/cars/presets/arcade.toml",
    "track.toml": "content/track/built_in/circuit.toml",
}


def new(
    folder: Annotated[Path, typer.Argument(help="Where to put it. It is made if need be.")],
    as_json: JsonOption = False,
) -> None:
    """Write a small working game to change. No file is ever replaced."""
    folder = folder.expanduser()
    if taken := [name for name in _SOURCES if os.path.lexists(folder / name)]:
        raise InputError(
            f"{folder}: it already has {', '.join(taken)}, so nothing was written: "
            "choose another folder"
        )
    _write_all(folder)
    if as_json:
        print_json({"folder": str(folder), "files": list(_SOURCES)})
        return
    script = quoted(folder / "game.py")
    say(f"Wrote {', '.join(_SOURCES)} in {folder}")
    say(f"Play it: hairpin play --script {script}")
    say(f"Or, with no window: hairpin run {script} --bot")


def _write_all(folder: Path) -> None:
    """All or nothing, since half a game would stand in the way of the next try."""
    make_folder(folder)
    try:
        for name, source in _SOURCES.items():
            write_file(folder / name, (_PACKAGE / source).read_bytes())
    except BaseException:
        for name in _SOURCES:
            with suppress(OSError):
                (folder / name).unlink()
        raise


def make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: can't be used as a folder: {error.strerror}") from None
    return folder


def quoted(path: Path) -> str:
    return f'"{path}"' if " " in str(path) else str(path)
