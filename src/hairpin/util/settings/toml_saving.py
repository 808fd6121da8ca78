"""Saving over a TOML file that someone may have written by hand."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

from hairpin.util.errors import InputError
from hairpin.util.files.outputs import Kind, saving
from hairpin.util.files.read_write import PathLike, as_path, read_text
from hairpin.util.settings.spelling import folded

_MAX_BYTES = 50_000_000
_STRING_OR_COMMENT = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|(#[^\n]*)''',
    re.DOTALL,
)
_NAME = r"""["']?([^\W\d][\w-]*)"""
_KEY = re.compile(rf"^[^\S\n]*{_NAME}[^=\n]*=(.*)", re.MULTILINE)
_TABLE = re.compile(rf"^[^\S\n]*\[\[? *{_NAME}", re.MULTILINE)
_NOT_DATA = re.compile(r"^[^\S\n]*(#|```).*", re.MULTILINE)


def holding(settings: Collection[str], newest: int, needed: str = "") -> Callable[[Path], bool]:
    """A test of whether a file is made mostly of these settings, in a format that is known.

    The file is not parsed, so that one with a typing mistake is still recognised.
    """

    def holds(path: Path) -> bool:
        try:
            text = _NOT_DATA.sub("", read_text(path, max_bytes=_MAX_BYTES)).strip()
        except InputError:
            return False
        opening, *rest = _TABLE.split(text)
        values = {folded(name): value for name, value in _KEY.findall(opening)}
        version = re.match(r"\W*(\d{1,9})\b", values.get("format", ""))
        names = {*values, *map(folded, rest[::2])} - {"format", "name"}
        known = names.intersection(settings)
        return (
            bool(_KEY.match(text) and version and int(version[1]) <= newest)
            and (not names or 2 * len(known) > len(names))
            and (not needed or needed in names)
        )

    return holds


def comments_in(text: str) -> list[str]:
    """
    >>> comments_in('colour = "#ff0000"  # red')
    ['# red']
    """
    return [comment.rstrip() for comment in _STRING_OR_COMMENT.findall(text) if comment]


def with_comments(text: str, comments: list[str]) -> str:
    """The text, headed by any of these comments that it lacks."""
    present = set(comments_in(text))
    return "".join(f"{comment}\n" for comment in comments if comment not in present) + text


def save_toml(path: PathLike, kind: Kind, rewrite: Callable[[str], str]) -> str:
    """Write and return `rewrite(old text)`, with the old line ends. A new file's old text is ""."""
    target = as_path(path)
    with saving(path, kind) as temporary:
        text = rewrite(read_text(path, max_bytes=_MAX_BYTES) if target.exists() else "")
        crlf = target.exists() and b"\r\n" in target.read_bytes()
        temporary.write_text(text, "utf-8", newline="\r\n" if crlf else "\n")
    return text
