"""The folder that a pack is written to. It appears whole, and replaces only an earlier pack."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from filelock import FileLock

from hairpin.pack.game.folder import GAME_FILES, MANIFEST, RUNTIME
from hairpin.util.errors import InputError
from hairpin.util.files.folder_output import file_digest, first_few
from hairpin.util.files.read_write import explaining_failure, uninterrupted

FORMAT = 1
_FILE_MANAGERS_OWN = ".DS_Store", "Thumbs.db", "desktop.ini"
_HIDDEN, _LOCK = ".hairpin-pack-", "in-use.lock"


def files_in(folder: Path) -> list[str]:
    """By their paths from the folder. Links count as files."""
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def write_manifest(folder: Path, **facts: object) -> None:
    """It lists every file, so that the next pack can tell whether it would lose any.

    The game's own files have digests too, since they can be edited where they lie.
    """
    files = files_in(folder)
    own = (name for name in files if name.startswith(f"{RUNTIME}/{GAME_FILES}/"))
    digests = {name: file_digest(folder / name) for name in own}
    manifest = {"format": FORMAT, **facts, "files": files, "digests": digests}
    (folder / RUNTIME / MANIFEST).write_text(json.dumps(manifest, indent=0), encoding="utf-8")


def check_destination(out: Path) -> None:
    with explaining_failure(out):
        if not os.path.lexists(out) or (out.is_dir() and not any(out.iterdir())):
            return
        manifest: Any = None
        with suppress(OSError, ValueError):
            manifest = json.loads((out / RUNTIME / MANIFEST).read_bytes())
        match manifest:
            case {"format": 1, "files": list(files), "digests": dict(digests)}:
                known = {*map(str, files), f"{RUNTIME}/{MANIFEST}"}
            case _:
                raise InputError(f"{out} is there already, and is not a pack: choose another name")
        lost = [
            name
            for name in files_in(out)
            if Path(name).name not in _FILE_MANAGERS_OWN
            and (
                name not in known or (name in digests and file_digest(out / name) != digests[name])
            )
        ]
    if lost:
        raise InputError(
            f"{out} is an earlier pack, but replacing it would lose {first_few(lost)}, "
            "added or edited since: move that, or choose another name"
        )


@contextmanager
def replacing_folder(out: Path) -> Iterator[Path]:
    """Yield a path, beside `out`, at which to make the folder that then takes its place."""
    check_destination(out)
    new_parents = [parent for parent in out.parents if not os.path.lexists(parent)]
    hidden = None
    try:
        with explaining_failure(out), ExitStack() as stack:
            out.parent.mkdir(parents=True, exist_ok=True)
            _remove_abandoned(out.parent)
            hidden = Path(mkdtemp(prefix=_HIDDEN, dir=out.parent))
            with suppress(OSError, NotImplementedError):  # where nobody can lock, nobody cleans up
                stack.enter_context(FileLock(hidden / _LOCK))
            (hidden / "begun").touch()
            yield hidden / "new"
            check_destination(out)  # again, since packing takes a while
            _swap(hidden / "new", out, hidden / "old")
    finally:
        with uninterrupted():
            if hidden:
                shutil.rmtree(hidden, ignore_errors=True)
            for parent in new_parents:
                with suppress(OSError):  # as when the pack is in it
                    parent.rmdir()


def _remove_abandoned(parent: Path) -> None:
    """What a killed process left. The system has freed its lock."""
    for begun in list(parent.glob(f"{_HIDDEN}*/begun")):
        with suppress(OSError, NotImplementedError):
            with FileLock(begun.with_name(_LOCK), blocking=False):
                begun.unlink()
            shutil.rmtree(begun.parent)


def _swap(new: Path, out: Path, old: Path) -> None:
    with uninterrupted():
        if had_one := out.exists():
            out.rename(old)
        try:
            new.rename(out)
        except OSError:
            if had_one:
                old.rename(out)
            raise
