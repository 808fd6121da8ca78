"""Reading text as people save it, noticing a save, and writing so that a failure loses nothing."""

import os
import re
import secrets
import signal
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from hairpin.util.errors import InputError, brief

if TYPE_CHECKING:
    from filelock import BaseFileLock

PathLike: TypeAlias = str | os.PathLike[str]

_TEMPORARY = re.compile(r"\..+\.[0-9a-f]{8}\.hairpin\.(tmp|lock)", re.DOTALL)
_INTERVAL = 0.1  # s between looks at a watched file
_TIME_TO_LOCK = 60.0  # s
# Only these are told apart: in a few words of Windows' Western text, any other would be a guess.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r"))  # which suggest UTF-16, or no text
_BYTE_ORDER_MARKS = "\ufeffï»¿"  # the last three are UTF-8's, in a file that went on in cp1252


def as_path(path: object) -> Path:
    """Return `path` as a Path, or say that it isn't one."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path) or not Path(path).name:
        raise InputError(f"expected the path of a file, not {brief(path)}")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises for an unknown user)


def read_text(path: PathLike, *, max_bytes: int) -> str:
    """Return a file's text with "\\n" line ends, whichever editor or system saved it."""
    text = decode_text(read_bytes(path, max_bytes=max_bytes).removesuffix(b"\x1a"), path)
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def text_if_readable(path: PathLike, max_bytes: int) -> str | None:
    try:
        return read_text(path, max_bytes=max_bytes)
    except InputError:
        return None


def read_bytes(path: PathLike, *, max_bytes: int) -> bytes:
    try:
        with as_path(path).open("rb") as file:
            data = file.read(max_bytes + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        raise InputError(f"{path}: can't be read: {error.strerror}") from None
    if len(data) > max_bytes:
        raise InputError(f"{path}: the file is over the limit of {max_bytes / 1e6:g} MB")
    return data


def decode_text(data: bytes, source: PathLike) -> str:
    """Bytes as UTF-8, or else in the encoding that chardet finds. `source` is for an error."""
    if len(data.translate(None, _CONTROL_BYTES)) == len(data):
        with suppress(UnicodeDecodeError):
            return data.decode().lstrip(_BYTE_ORDER_MARKS)
    import chardet  # here, since it is slow to import

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InputError(f"{source}: this is not a text file")
    return data.decode(found["encoding"], errors="replace").lstrip(_BYTE_ORDER_MARKS)


class Temporary:
    """A hidden file beside `target`, which is deleted by `close` unless it has been renamed.

    A lock file is held beside it, and the system frees that however the process ends. So whoever
    next writes in the folder can tell what a killed process left from what is still being written.
    """

    def __init__(self, target: Path) -> None:
        if target.exists() and not target.is_file():
            raise OSError("it is not an ordinary file")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError("it is read-only")
        _remove_abandoned(target.parent)
        self.path = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.hairpin.tmp")
        lock = _lock_of(self.path)
        # A finaliser, in case Ctrl-C comes before the caller has taken charge of it.
        self.close = weakref.finalize(self, _remove, self.path, lock)
        with suppress(OSError, NotImplementedError):  # where nobody can lock, nobody cleans up
            lock.acquire()


def _lock_of(temporary: Path) -> "BaseFileLock":
    from filelock import FileLock  # here, since it is slow to import

    return FileLock(temporary.with_suffix(".lock"), blocking=False, thread_local=False)


def _remove(temporary: Path, lock: "BaseFileLock") -> None:
    with suppress(OSError):
        temporary.unlink()
    lock.release()
    with suppress(OSError):
        temporary.with_suffix(".lock").unlink()


def _remove_abandoned(folder: Path) -> None:
    """Raises if there is no such folder, which taking a lock would otherwise make."""
    with suppress(PermissionError):  # a folder may be writable and not readable
        for name in filter(_TEMPORARY.fullmatch, os.listdir(folder)):  # noqa: PTH208 (quicker)
            path = folder / name
            with suppress(OSError, NotImplementedError):  # as when its writer holds the lock
                # A lock file exists for a moment before it is locked. A temporary file never does.
                if path.suffix == ".tmp" or time.time() - path.stat().st_mtime > _TIME_TO_LOCK:
                    lock = _lock_of(path)
                    lock.acquire()
                    _remove(path.with_suffix(".tmp"), lock)


@contextmanager
def explaining_failure(path: PathLike) -> Iterator[None]:
    """Turn the system's errors in writing a file into `InputError`."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise InputError(f"{path}: can't be written: {cause}") from None


def real_path(path: PathLike) -> Path:
    """The absolute path, with links followed."""
    return Path(os.path.realpath(as_path(path)))  # `resolve` raises for a loop of links


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path to write to. It replaces `path` only once it is whole and on disk.

    Whatever was there is lost, so a path that a user chose goes through `util/files/outputs.py`.
    """
    target = real_path(path)
    with explaining_failure(path), closing(Temporary(target)) as temporary:
        yield temporary.path
        with temporary.path.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            temporary.path.chmod(target.stat().st_mode)
        temporary.path.replace(target)


def write_file(path: PathLike, content: str | bytes) -> None:
    """Write a whole file atomically. Text is written as UTF-8."""
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)


class Watch:
    """Compares the text itself, since a file's time and size can stay the same through a save.

    An editor may empty the file before it writes, or rename another over it. So a change counts
    only once two looks in a row have found the same.
    """

    def __init__(self, path: PathLike, max_bytes: int) -> None:
        self.path, self._max_bytes = as_path(path).absolute(), max_bytes
        self._next_look = 0.0
        self.catch_up()

    def catch_up(self) -> None:
        """Take the file as it now stands to be no news."""
        self._known = self._last = text_if_readable(self.path, self._max_bytes)

    def saved(self, now: float | None = None) -> bool:
        """True once for each change. It is cheap to ask at every frame."""
        now = time.monotonic() if now is None else now
        if now < self._next_look:
            return False
        self._next_look = now + _INTERVAL
        before, self._last = self._last, text_if_readable(self.path, self._max_bytes)
        if self._last != before or self._last == self._known:
            return False
        self._known = self._last
        return True


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the block's end, where it would leave a file half written."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield  # nothing would be raised here
        return
    pressed = []
    signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if pressed:
            handler(signal.SIGINT, None)
