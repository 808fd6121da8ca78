"""`hairpin lesson`: lists the lessons, or copies them out for a student to change."""

import os
from pathlib import Path
from typing import Annotated

import typer

from hairpin.cli.new import make_folder, quoted
from hairpin.cli.output import say
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import write_file

_PACKAGE = Path(__file__).resolve().parents[1]
_KINDS = ".md", ".py", ".svg"  # a lesson's page, script and picture


def lesson(
    number: Annotated[
        str | None, typer.Argument(help="Which to copy, or `all`. Leave it out for a list.")
    ] = None,
    folder: Annotated[Path, typer.Argument(help="Where to put it.")] = Path(),
) -> None:
    """List the lessons, or copy one out with its page. No file is ever replaced."""
    pages = _pages()
    if number is None:
        for page in pages.values():
            say(page.read_text("utf-8").partition("\n")[0].removeprefix("# "))
        say("")
        say("To begin: hairpin lesson 1")
        return
    if number.lower() == "all":
        chosen = list(pages.values())
    elif number.lstrip("0") in pages:
        chosen = [pages[number.lstrip("0")]]
    else:
        raise InputError(f"there is no lesson {brief(number)}: choose 1 to {len(pages)}, or all")

    folder = make_folder(folder.expanduser())
    for source in (page.with_suffix(kind) for page in chosen for kind in _KINDS):
        target = folder / source.name
        if os.path.lexists(target):
            say(f"Kept {target}, which was already there")
        else:
            write_file(target, source.read_bytes())
            say(f"Wrote {target}")
    page = folder / chosen[0].name
    script = quoted(page.with_suffix(".py"))
    say("")
    say(f"Read {page}, and then: hairpin play --script {script}")
    say(f"Or, with no window: hairpin run {script}")


def _pages() -> dict[str, Path]:
    """By number. A wheel holds a copy of `docs/lessons`, and a checkout has the folder itself."""
    checkout = _PACKAGE.parents[1] / "docs" / "lessons"
    shipped = _PACKAGE / "lesson_files"
    found = sorted((shipped if shipped.is_dir() else checkout).glob("[0-9][0-9]_*.md"))
    return {page.name[:2].lstrip("0"): page for page in found}
