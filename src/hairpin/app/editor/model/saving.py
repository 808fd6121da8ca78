"""Opening and saving a draft, and crash recovery.

Unsaved work is copied to the user's data folder. Each editor has a recovery file of its own, and
holds a lock beside it. The system frees the lock however the editor ends, so a file whose lock is
free has been abandoned.
"""

import base64
import hashlib
import json
import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock, Timeout

from hairpin.app.editor.model.draft import COLUMNS, Draft, Picture, Points
from hairpin.app.editor.model.feature_edits import set_picture
from hairpin.content.export.save import TRACK_FILE
from hairpin.content.formats.track.toml_file import read_toml, rewritten
from hairpin.content.track.load import BUILT_IN_FOLDER, MAX_BYTES, level_options, load_track
from hairpin.content.track.spec import TrackSpec, name_after
from hairpin.util.errors import InputError
from hairpin.util.files.read_write import PathLike, as_path, read_text, write_file
from hairpin.util.files.user_folders import data_folder
from hairpin.util.settings.toml_file import save_toml

_PICTURE_FORMAT = 1
FORMAT = 1
_MAX_BYTES = 200_000_000


class Conflict(InputError):  # noqa: N818
    """Saving would replace work that the editor has not seen. Ask before overwriting it."""


class Opened(NamedTuple):
    draft: Draft
    text: str | None  # of its file, if that is one that the editor may write to
    notes: tuple[str, ...] = ()


def editor_folder() -> Path:
    return data_folder() / "editor"


def is_writable_kind(path: Path) -> bool:
    """Whether the editor may save to `path`: a TOML file that is not a built-in track."""
    return path.suffix.lower() == ".toml" and path.resolve().parent != BUILT_IN_FOLDER.resolve()


def open_draft(source: PathLike, width: float | None, scale: float, closed: bool | None) -> Opened:
    """Read any track. hairpin's own file may hold one that can't be driven yet."""
    path = as_path(source)
    if level_options(path):
        raise InputError(f"{source} is a level: open it with `hairpin edit {path.name}`")
    if not is_writable_kind(path):
        track = load_track(source, width=width, scale=scale, closed=closed)
        return Opened(Draft.of(track.route.spec), None, track.guesses)
    text = read_text(path, max_bytes=MAX_BYTES)
    if (width, scale, closed) == (None, 1, None):
        data = {"name": name_after(path), **read_toml(text, str(source))}
        spec = TrackSpec.from_data(data, str(source))
    else:
        spec = load_track(source, width=width, scale=scale, closed=closed).route.spec
    return Opened(_with_picture(Draft.of(spec), path), text)


def save_draft(draft: Draft, path: Path, old_text: str | None) -> str:
    """Write the file, with the comments of `old_text`, and return what was written."""
    text = save_toml(path, TRACK_FILE, lambda _: rewritten(old_text, draft.spec()))
    with suppress(OSError, InputError):  # the track is safe, and a picture is soon placed again
        _keep_picture(draft.picture, path)
    return text


def fingerprint(text: str | None) -> str | None:
    return None if text is None else hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _picture_file(track: Path) -> Path:
    """Kept apart from the track's file, so that an untrusted track can't name a file to read."""
    return editor_folder() / "pictures" / f"{fingerprint(str(track.resolve()))}.json"


def _keep_picture(picture: Picture | None, track: Path) -> None:
    file = _picture_file(track)
    if picture is None:
        file.unlink(missing_ok=True)
    else:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_file(file, json.dumps({"format": _PICTURE_FORMAT, "picture": asdict(picture)}))


def _with_picture(draft: Draft, track: Path) -> Draft:
    with suppress(InputError, ValueError, TypeError, KeyError, RecursionError):
        data = json.loads(read_text(_picture_file(track), max_bytes=100_000))
        if data["format"] == _PICTURE_FORMAT:
            return set_picture(draft, Picture(**data["picture"]))
    return draft


class RecoveryFile:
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
class RecoveredDraft:
    """The unsaved draft of an editor that crashed or was killed."""

    file: Path
    when: datetime
    draft: Draft
    source: str | None  # the file or built-in track that was being edited
    on_disk: str | None

    @property
    def title(self) -> str:
        return self.draft.settings.name

    def discard(self) -> None:
        recovery = RecoveryFile(self.file)
        if recovery.claim():
            recovery.discard()


def abandoned() -> list[RecoveredDraft]:
    """The newest first. A file that is damaged, or from a newer hairpin, is left where it is."""
    found = []
    for file in (editor_folder() / "unsaved").glob("*.json"):
        recovery = RecoveryFile(file)
        with suppress(InputError, OSError, ValueError, TypeError, KeyError, RecursionError):
            if recovery.claim():
                found.append(_read(file))
        recovery.release()
    return sorted(found, key=lambda recovered: recovered.when, reverse=True)


def _read(file: Path) -> RecoveredDraft:
    data = json.loads(read_text(file, max_bytes=_MAX_BYTES))
    if data["format"] != FORMAT:
        raise InputError(f"{file}: this hairpin reads format {FORMAT}, not {data['format']}")
    table = np.frombuffer(base64.b64decode(data["points"]), "<f8").reshape(-1, len(COLUMNS))
    unchecked = Draft(Points(table), TrackSpec.from_data(data["settings"]))
    picture = Picture(**data["picture"]) if data["picture"] else None
    draft = set_picture(Draft.of(unchecked.spec()), picture)
    when = datetime.fromtimestamp(file.stat().st_mtime).astimezone()
    source = data["source"] and str(data["source"])
    return RecoveredDraft(file, when, draft, source, data["on_disk"])
