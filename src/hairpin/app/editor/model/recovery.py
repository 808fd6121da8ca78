"""Unsaved work is copied to the user's data folder, so that a crash doesn't lose it.

Each editor has a file of its own, and holds a lock beside it. The system frees the lock however
the editor ends, so a file whose lock is free has been abandoned.
"""

import base64
import json
import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from hairpin.app.editor.model.draft import COLUMNS, Draft, Picture, Points
from hairpin.app.editor.model.feature_edits import set_picture
from hairpin.app.editor.model.saving import editor_folder
from hairpin.content.track.spec import TrackSpec
from hairpin.util.errors import InputError
from hairpin.util.files.text import read_text, write_file

FORMAT = 1
_MAX_BYTES = 200_000_000


class Keeper:
    """One editor's recovery file."""

    def __init__(self, file: Path | None = None) -> None:
        self._file = file or editor_folder() / "unsaved" / f"{secrets.token_hex(8)}.json"
        self._lock = FileLock(self._file.with_suffix(".lock"), blocking=False, thread_local=False)

    def claim(self) -> bool:
        """Take the lock, unless another editor has it."""
        with suppress(Timeout):
            if not self._lock.is_locked:
                self._lock.acquire()
        return self._lock.is_locked

    def release(self) -> None:
        self._lock.release()

    def write(self, draft: Draft, source: Path | None, on_disk: str | None) -> None:
        """`on_disk` is the fingerprint of the track's own file, as the editor last saw it."""
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self.claim()
        data = {
            "format": FORMAT,
            "source": str(source) if source else None,
            "on_disk": on_disk,
            "picture": draft.picture and asdict(draft.picture),
            "settings": draft.settings.model_dump(mode="json", exclude_defaults=True),
            # As text, a dense track's points would take several frames to write.
            "points": base64.b64encode(draft.points.table.astype("<f8").tobytes()).decode(),
        }
        write_file(self._file, json.dumps(data))

    def discard(self) -> None:
        if self._lock.is_locked:
            with suppress(OSError):
                self._file.unlink(missing_ok=True)
            self.release()
            with suppress(OSError):
                Path(self._lock.lock_file).unlink()


@dataclass(frozen=True)
class Rescue:
    """Work that an editor left behind."""

    file: Path
    when: datetime
    draft: Draft
    source: str | None  # the file or built-in track that was being edited
    on_disk: str | None

    @property
    def title(self) -> str:
        return self.draft.settings.name

    def discard(self) -> None:
        keeper = Keeper(self.file)
        if keeper.claim():
            keeper.discard()


def abandoned() -> list[Rescue]:
    """The newest first. A file that is damaged, or from a newer hairpin, is left where it is."""
    found = []
    for file in (editor_folder() / "unsaved").glob("*.json"):
        keeper = Keeper(file)
        with suppress(InputError, OSError, ValueError, TypeError, KeyError, RecursionError):
            if keeper.claim():
                found.append(_read(file))
        keeper.release()
    return sorted(found, key=lambda rescue: rescue.when, reverse=True)


def _read(file: Path) -> Rescue:
    data = json.loads(read_text(file, max_bytes=_MAX_BYTES))
    if data["format"] != FORMAT:
        raise InputError(f"{file}: this hairpin reads format {FORMAT}, not {data['format']}")
    table = np.frombuffer(base64.b64decode(data["points"]), "<f8").reshape(-1, len(COLUMNS))
    unchecked = Draft(Points(table), TrackSpec.from_data(data["settings"]))
    picture = Picture(**data["picture"]) if data["picture"] else None
    draft = set_picture(Draft.of(unchecked.spec()), picture)
    when = datetime.fromtimestamp(file.stat().st_mtime).astimezone()
    return Rescue(file, when, draft, data["source"] and str(data["source"]), data["on_disk"])
