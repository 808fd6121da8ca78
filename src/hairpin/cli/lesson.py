"""`hairpin lesson`: lists the lessons, or copies them out for a student to change."""

from pathlib import Path
from typing import Annotated

import typer

from hairpin.cli.new import make_folder, quoted
from hairpin.cli.output import say
from hairpin.game.playground.lessons import copy_lesson, lesson_pages, lesson_title
from hairpin.util.errors import InputError, brief


def lesson(
    number: Annotated[
        str | None, typer.Argument(help="Which to copy, or `all`. Leave it out for a list.")
    ] = None,
    folder: Annotated[Path, typer.Argument(help="Where to put it.")] = Path(),
) -> None:
    """List the lessons, or copy one out with its page. No file is ever replaced."""
    pages = lesson_pages()
    if number is None:
        for page in pages.values():
            say(lesson_title(page))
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
    for page in chosen:
        for target, is_new in copy_lesson(page, folder):
            say(f"Wrote {target}" if is_new else f"Kept {target}, which was already there")
    page = folder / chosen[0].name
    script = quoted(page.with_suffix(".py"))
    say("")
    say(f"Read {page}, and then: hairpin play --script {script}")
    say(f"Or, with no window: hairpin run {script}")
