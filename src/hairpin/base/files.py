"""Reading text as people save it, and writing files so that a failure loses nothing."""

import codecs
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from hairpin.base.errors import InputError, brief

PathLike: TypeAlias = str | os.PathLike[str]

_BYTE_ORDER_MARKS = (  # UTF-32's begin like UTF-16's, so they come first
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def as_path(path: object) -> Path:
    """Return `path` as a Path, or say that it isn't one."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path) or not Path(path).name:
        raise InputError(f"expected the path of a file, not {brief(path)}")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises for an unknown user)


def read_text(path: PathLike, *, max_bytes: int) -> str:
    """Return a file's text with "\\n" line ends, whichever editor or system saved it."""
    try:
        with as_path(path).open("rb") as file:
            data = file.read(max_bytes + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        raise InputError(f"{path}: can't be read: {error.strerror}") from None
    if len(data) > max_bytes:
        raise InputError(f"{path}: the file is over the limit of {max_bytes / 1e6:g} MB")
    text = _decode(data)
    if "\0" in text:
        raise InputError(f"{path}: this is not a text file")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def _decode(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace").lstrip("\ufeff")
    # Unmarked UTF-16 shows as a zero in every other byte, since the text is mostly ASCII.
    for first, encoding in ((1, "utf-16-le"), (0, "utf-16-be")):
        if data[first::2].count(0) > 0.4 * len(data):
            return data.decode(encoding, errors="replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path to write to. It replaces `path` only once it is whole and on disk."""
    target = as_path(path).resolve()
    temporary = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.tmp")
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"{path}: can't be written: it is not an ordinary file")
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            temporary.chmod(target.stat().st_mode)
        temporary.replace(target)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise InputError(f"{path}: can't be written: {cause}") from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_file(path: PathLike, content: str | bytes) -> None:
    """Write a whole file atomically. Text is written as UTF-8."""
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)
