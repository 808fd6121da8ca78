"""Writing to a path that a user chose, where only an earlier output of the same kind may be lost.

A kind is recognised by a file's content, never by its name. Each writer defines its own.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from hairpin.util.errors import InputError
from hairpin.util.files.read_write import (
    PathLike,
    Temporary,
    explaining_failure,
    real_path,
    replacing,
)

_EDGE = 65_536  # bytes read from each end of a file to recognise it


class Kind(NamedTuple):
    name: str  # with its article, as in "a replay"
    recognises: Callable[[Path], bool]


class Output(NamedTuple):
    path: PathLike
    kind: Kind


def matching(start: bytes, end: bytes = b"") -> Callable[[Path], bool]:
    """A test of whether a file begins and ends with these regular expressions."""

    def matches(path: Path) -> bool:
        with path.open("rb") as file:
            head = file.read(_EDGE)
            file.seek(max(path.stat().st_size - _EDGE, 0))
            tail = file.read(_EDGE)
        return bool(re.match(start, head, re.DOTALL) and re.search(end + rb"\Z", tail, re.DOTALL))

    return matches


def check_outputs(outputs: Mapping[str, Output], inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuse, before the work is done, outputs that would lose a file or that can't be written.

    Each output's key is what messages call it, such as "--report".
    """
    sources, earlier = [real_path(path) for path in inputs if path], dict[str, str]()
    targets = {label: real_path(output.path) for label, output in outputs.items()}
    for label, (path, _) in outputs.items():
        target = targets[label]
        if any(_same_file(target, source) for source in sources):
            raise InputError(f"{path}: {label} would overwrite an input: choose another name")
        # Neither may exist yet, so names that some file systems take for one are compared.
        other = earlier.setdefault(unicodedata.normalize("NFC", str(target).casefold()), label)
        other = next((o for o in earlier.values() if _same_file(target, targets[o])), other)
        if other != label:
            raise InputError(f"{path}: {label} would overwrite {other}: choose another name")
        with explaining_failure(path), closing(Temporary(target)) as trial:
            trial.path.touch()
    for label, (path, kind) in outputs.items():
        check_kind(path, kind, label)


def check_kind(path: PathLike, kind: Kind, label: str = "saving") -> None:
    """Refuse a path that holds something other than a file of this kind. An empty file is free."""
    target = real_path(path)
    with explaining_failure(path):
        if target.is_file() and target.stat().st_size and not kind.recognises(target):
            raise InputError(
                f"{path}: {label} would overwrite a file that is not {kind.name}: "
                "choose another name, or delete it first"
            )


@contextmanager
def saving(path: PathLike, kind: Kind) -> Iterator[Path]:
    """Yield a temporary path to write to, which then replaces `path` atomically."""
    check_kind(path, kind)
    with replacing(path) as temporary:
        yield temporary
        check_kind(path, kind)  # a file may have been put there meanwhile


def save_file(path: PathLike, kind: Kind, content: str | bytes) -> None:
    """Write a whole file. Text is written as UTF-8."""
    with saving(path, kind) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)


def _same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False
