"""Writing a folder of files, all or nothing, where only its own unedited files may be lost.

A manifest in the folder holds the digest of each file as it was written. That tells an earlier
output from a file that the user has put there or edited.
"""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path, PurePosixPath

from hairpin.util.errors import InputError
from hairpin.util.files.read_write import PathLike, explaining_failure, uninterrupted

MANIFEST = ".hairpin-files.json"
FORMAT = 1
_MOST_NAMED = 6  # files in one message
_NOT_A_FILE = "not a file"  # in place of a digest


def real_folder(path: PathLike) -> Path:
    """As `real_path`, which refuses "." since it names no file."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (pathlib's may raise)


def check_folder(path: PathLike) -> Path:
    """Refuse, before the work is done, a path that can't be a folder. Returns its real path."""
    folder = real_folder(path)
    with explaining_failure(path):
        existing = _nearest_existing(folder)
        if not existing.is_dir():
            raise InputError(f"{path}: can't be used as a folder, since {existing} is a file")
        if not os.access(existing, os.W_OK):
            raise OSError("it is read-only")
    return folder


def save_folder(
    path: PathLike, files: Mapping[str, bytes], inputs: Iterable[PathLike] = ()
) -> list[str]:
    """Write files, by their names with "/", and remove those of an earlier output that are stale.

    An edited file is left alone if this output has nothing new for it, and those are returned.
    If there is something new for it, nothing at all is written.
    """
    folder = check_folder(path)
    with explaining_failure(path):
        written = _read_manifest(folder, path)
        wanted = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        present = {name: _digest_of(folder, name) for name in written | wanted}
    sources = {os.path.realpath(source) for source in inputs}
    own = {
        name
        for name in written
        if present[name] == written[name] and str(folder / name) not in sources
    }
    differing = [name for name in wanted if present[name] != wanted[name]]
    others = [name for name in differing if present[name] and name not in own]
    if clashes := [name for name in others if written.get(name) != wanted[name]]:
        raise InputError(
            f"{path}: this would overwrite {first_few(clashes)}, which you "
            "have made, edited or given as an input. Nothing was written: choose another folder, "
            "or move them first"
        )
    changes = {name: files[name] for name in differing if name not in others}
    # A user's file that happens to be the same stays the user's.
    listed = {name: wanted[name] for name in wanted if name in changes or name in written}
    changes[MANIFEST] = json.dumps({"format": FORMAT, "files": listed}, indent=1).encode()
    with explaining_failure(path):
        _apply(folder, changes, stale=own - wanted.keys())
    return others


def first_few(names: Sequence[str]) -> str:
    """Files' names for a message, and how many more there are."""
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_manifest(folder: Path, shown: PathLike) -> dict[str, str]:
    if not os.path.lexists(folder / MANIFEST):
        return {}
    try:
        data = json.loads((folder / MANIFEST).read_bytes())
        if data["format"] == FORMAT:
            return {name: str(digest) for name, digest in data["files"].items() if _is_inside(name)}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise InputError(
        f"{shown}: its {MANIFEST} is damaged, or from a later hairpin: choose another folder"
    )


def _is_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return not (path.is_absolute() or ".." in path.parts or set(name) & set("\\:\0"))


def _digest_of(folder: Path, name: str) -> str | None:
    """None if the name is free. A link, or anything behind one, is never this output's."""
    existing = _nearest_existing(folder / name)
    if Path(os.path.realpath(existing)) != existing:
        return _NOT_A_FILE
    if existing != folder / name:
        return None if existing.is_dir() else _NOT_A_FILE
    if not existing.is_file():
        return _NOT_A_FILE
    return file_digest(existing)


def _nearest_existing(path: Path) -> Path:
    return next(one for one in (path, *path.parents) if os.path.lexists(one))


def _apply(folder: Path, changes: Mapping[str, bytes], stale: set[str]) -> None:
    """Write everything to one side first, so that only renames are left, which can be undone."""
    existing = _nearest_existing(folder)
    work = existing / f".hairpin-{secrets.token_hex(4)}.tmp"
    new, old = work / "new", work / "old"
    try:
        old.mkdir(parents=True)
        for name, content in changes.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            with (new / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        with uninterrupted(), ExitStack() as undo:
            if existing != folder:
                _move(new, folder, undo)
            else:
                for number, name in enumerate([*stale, *changes]):  # the manifest is the last
                    if (folder / name).exists():
                        _move(folder / name, old / str(number), undo)
                    if name in changes:
                        _move(new / name, folder / name, undo)
            undo.pop_all()
    finally:
        shutil.rmtree(work, ignore_errors=True)
    for name in stale:
        for parent in PurePosixPath(name).parents[:-1]:
            if (folder / parent).is_dir() and not any((folder / parent).iterdir()):
                (folder / parent).rmdir()


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    for parent in reversed(target.parents):
        if not parent.exists():
            parent.mkdir()
            undo.callback(parent.rmdir)
    source.rename(target)
    undo.callback(target.rename, source)
