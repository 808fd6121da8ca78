"""Checks on what a game gives to be shown: its files, text, colours and callbacks."""

import inspect
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from hairpin.content.formats.model.load import load_object
from hairpin.content.formats.sound_file import check_sound_file
from hairpin.game.display import Colour, Vector
from hairpin.overlay.colours import read_colour
from hairpin.util import checks
from hairpin.util.errors import InputError, brief, suggest
from hairpin.util.files.read_write import as_path
from hairpin.util.limits import MAX_COORDINATE
from hairpin.util.user_code.loading import showable

MAX_LINE, MAX_TEXT = 100, 2_000  # characters
Reader = Callable[[Path], object]


def check_model(name: str, value: object) -> Path:
    return _check_file(value, load_object)


def check_picture(name: str, value: object) -> Path:
    from hairpin.content.formats.picture_file import read_picture  # Pillow is slow to import

    return _check_file(value, read_picture)


def check_sound(name: str, value: object) -> Path:
    return _check_file(value, check_sound_file)


def check_music(name: str, value: object) -> Path:
    return _check_file(value, _check_music_file)


def check_font(name: str, value: object) -> Path:
    return _check_file(value, _read_font_header)


def _check_music_file(path: Path) -> None:
    check_sound_file(path, is_music=True)


def _read_font_header(path: Path) -> None:
    """Each front end reads the rest with its own library."""
    try:
        with path.open("rb") as file:
            header = file.read(4)
    except OSError as error:
        raise InputError(f"{path}: can't be read: {error.strerror}") from None
    if header not in (b"\0\1\0\0", b"OTTO", b"true", b"ttcf"):
        raise InputError(f"{path}: this is not a TrueType or OpenType font")


def _check_file(value: object, read: Reader) -> Path:
    """Read it now, so that a fault is told at the line that named it, and not in some frame."""
    path = as_path(value).absolute()
    try:
        found = path.stat()
    except OSError:
        raise InputError(f"{value}: no such file in {path.parent}{_near_miss(path)}") from None
    _read_once(path, found.st_mtime_ns, found.st_size, read)
    return path


@lru_cache(maxsize=4096)
def _read_once(path: Path, modified: int, size: int, read: Reader) -> None:
    read(path)


def _near_miss(path: Path) -> str:
    try:
        advice = suggest(path.name, (other.name for other in path.parent.iterdir()))
    except OSError:
        return ""
    return f": {advice}" if advice.endswith("?") else ""


def check_text(name: str, value: object, most: int = MAX_TEXT) -> str:
    """Any value is shown as `str` gives it. Control characters but the line break become spaces."""
    text = str(value)
    if len(text) > most:
        raise InputError(f"{name} has at most {most:,} characters, not {len(text):,}")
    if text.isprintable():
        return text
    return "".join(" " if c < " " and c != "\n" else c for c in showable(text))


def check_line(name: str, value: object) -> str:
    return check_text(name, value, MAX_LINE).replace("\n", " ")


def check_colour(name: str, value: Any) -> Colour:
    red, green, blue, opacity = (np.ravel(read_colour(value, 1)) / 255).tolist()
    return red, green, blue, opacity


def check_vector(name: str, value: object) -> Vector:
    numbers = checks.numbers(name, value, MAX_COORDINATE)
    if numbers.shape != (3,):
        raise InputError(f"{name} must be (x, y, z), not {brief(value)}")
    x, y, z = numbers.tolist()
    return x, y, z


def check_one_of(name: str, value: object, allowed: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in allowed:
        raise InputError(f"there is no {name} {brief(value)}: {suggest(value, allowed)}")
    return value


def check_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {brief(value)}")
    return bool(value)


def callback(name: str, function: Any, *arguments: str) -> Callable[..., object]:
    """Wrap a game's function, which may leave out arguments from the end. None does nothing."""
    if function is None:
        return lambda *given: None
    if not inspect.iscoroutinefunction(function):
        for count in range(len(arguments), -1, -1):
            try:
                checks.function_of(name, function, *arguments[:count])
            except InputError:
                continue
            return lambda *given: function(*given[:count])
    wanted = f"a plain function of ({', '.join(arguments)}), with no `async`"
    raise InputError(f"{name} must be {wanted}, not {brief(function)}")
