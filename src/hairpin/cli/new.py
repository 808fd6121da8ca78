"""`hairpin new`: writes a working game to change."""

import os
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from hairpin.cli.output import JsonOption, print_json, say
from hairpin.util.errors import InputError, brief
from hairpin.util.files.folder_output import first_few
from hairpin.util.files.read_write import write_file

TEMPLATES = "starter", "kart-cup"


def new(
    folder: Annotated[Path, typer.Argument(help="Where to put it. It is made if need be.")],
    template: Annotated[
        str, typer.Option(metavar="NAME", help="starter is one small race; kart-cup, a whole game.")
    ] = "starter",
    as_json: JsonOption = False,
) -> None:
    """Write a working game to change. No file is ever replaced."""
    folder, files = folder.expanduser(), _files_of(template)
    if taken := [name for name in files if os.path.lexists(folder / name)]:
        raise InputError(
            f"{folder}: it already has {first_few(taken)}, "
            "so nothing was written: choose another folder"
        )
    _write_all(folder, files)
    if as_json:
        print_json({"folder": str(folder), "files": list(files)})
        return
    script = quoted(folder / "game.py")
    entries = dict.fromkeys("".join(name.partition("/")[:2]) for name in files)
    say(f"Wrote {', '.join(entries)} in {folder}")
    say(f"Play it: hairpin play --script {script}")
    say(f"Or, with no window: hairpin run {script} --bot")


def _files_of(template: str) -> Mapping[str, bytes]:
    name = template.lower().replace("_", "-")
    if name not in TEMPLATES:
        raise InputError(f"there is no template {brief(template)}: choose {' or '.join(TEMPLATES)}")
    package = import_module(f"hairpin.cli.templates.{name.replace('-', '_')}")
    return dict(package.files())


def _write_all(folder: Path, files: Mapping[str, bytes]) -> None:
    """All or nothing, since half a game would stand in the way of the next try."""
    parents = {parent for name in files for parent in (folder / name).parents}
    new_folders = [parent for parent in parents if not os.path.lexists(parent)]
    try:
        for name, content in files.items():
            make_folder((folder / name).parent)
            write_file(folder / name, content)
    except BaseException:
        for name in files:
            with suppress(OSError):
                (folder / name).unlink()
        for made in sorted(new_folders, reverse=True):  # the deepest first
            with suppress(OSError):
                made.rmdir()
        raise


def make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: can't be used as a folder: {error.strerror}") from None
    return folder


def quoted(path: Path) -> str:
    return f'"{path}"' if " " in str(path) else str(path)
