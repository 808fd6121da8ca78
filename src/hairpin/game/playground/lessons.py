"""The lessons' files, and copying them out for a student to change."""

import os
from collections.abc import Iterator
from pathlib import Path

from hairpin.util.files.read_write import write_file

_PACKAGE = Path(__file__).resolve().parents[2]
_KINDS = ".md", ".py", ".svg"  # a lesson's page, script and picture


def lesson_pages() -> dict[str, Path]:
    """By number. A wheel holds a copy of `docs/lessons`, and a checkout has the folder itself."""
    checkout = _PACKAGE.parents[1] / "docs" / "lessons"
    shipped = _PACKAGE / "lesson_files"
    found = sorted((shipped if shipped.is_dir() else checkout).glob("[0-9][0-9]_*.md"))
    return {page.name[:2].lstrip("0"): page for page in found}


def lesson_title(page: Path) -> str:
    return page.read_text("utf-8").partition("\n")[0].removeprefix("# ")


def lesson_opening(page: Path) -> str:
    """Its first paragraph, on one line."""
    return " ".join(page.read_text("utf-8").split("\n\n")[1].split())


def copy_lesson(page: Path, folder: Path) -> Iterator[tuple[Path, bool]]:
    """Yields each of its files, and whether that was written. None is ever replaced."""
    for source in map(page.with_suffix, _KINDS):
        target = folder / source.name
        if is_new := not os.path.lexists(target):
            write_file(target, source.read_bytes())
        yield target, is_new
