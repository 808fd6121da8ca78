"""`Fonts`: finds a font for each letter, among ours, a game's own and the system's."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import platformdirs
import uharfbuzz as hb

_SUFFIXES = ".ttf", ".otf", ".ttc"
_SYSTEM_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    os.path.expandvars("%WINDIR%/Fonts"),
)
_PLAIN_FAMILIES = "emoji", "sans", "segoe", "gothic", "hei"  # these suit our own, so they go first
_VARIANTS = "italic", "oblique", "mono", "condensed", "light", "thin", "lastresort"


@cache
def open_font(path: Path) -> hb.Font:
    """The file is mapped, and read only as it is used."""
    return hb.Font(hb.Face(hb.Blob.from_file_path(path)))


def has_letters(path: Path, letters: str) -> bool:
    return all(open_font(path).get_nominal_glyph(ord(letter)) for letter in letters)


@cache
def _system_fonts(bold: bool) -> list[Path]:
    def rank(path: Path) -> tuple[object, ...]:
        name = path.name.lower()
        is_plain = any(family in name for family in _PLAIN_FAMILIES)
        is_variant = any(variant in name for variant in _VARIANTS)
        return is_variant, not is_plain, ("bold" in name) != bold, len(name), name

    folders = platformdirs.user_fonts_dir(), *_SYSTEM_FOLDERS
    files = (file for folder in folders for file in Path(folder).rglob("*"))
    return sorted((f for f in files if f.suffix.lower() in _SUFFIXES and f.is_file()), key=rank)


class Fonts:
    """`own` are a game's, which are tried before the system's."""

    def __init__(self, own: Sequence[Path] = ()) -> None:
        self.own = tuple(own)
        self._found: dict[tuple[str, Path], Path] = {}

    def find(self, letter: str, usual: Path) -> Path:
        """`usual`, if it has the letter, or if no font has: then it draws a box."""
        if (letter, usual) not in self._found:
            fonts = (path for path in self._candidates(usual) if has_letters(path, letter))
            self._found[letter, usual] = next(fonts, usual)
        return self._found[letter, usual]

    def _candidates(self, usual: Path) -> Iterator[Path]:
        yield usual
        yield from self.own
        yield from _system_fonts("Bold" in usual.name)
