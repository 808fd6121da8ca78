"""Opening and saving a draft's file."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from hairpin.app.editor.model.draft import Draft, Picture
from hairpin.app.editor.model.feature_edits import set_picture
from hairpin.content.export.comments import rewritten
from hairpin.content.export.save import TRACK_FILE
from hairpin.content.formats.track.toml_file import read_toml
from hairpin.content.track.load import BUILT_IN_FOLDER, MAX_BYTES, load_track, name_after
from hairpin.content.track.spec import TrackSpec
from hairpin.util.errors import InputError
from hairpin.util.files.text import PathLike, as_path, read_text, write_file
from hairpin.util.files.user_folders import data_folder
from hairpin.util.settings.toml_saving import save_toml

_PICTURE_FORMAT = 1


class Conflict(InputError):  # noqa: N818
    """Saving would replace work that the editor has not seen. Ask before overwriting it."""


class Opened(NamedTuple):
    draft: Draft
    text: str | None  # of its file, if that is one that the editor may write to
    notes: tuple[str, ...] = ()


def editor_folder() -> Path:
    return data_folder() / "editor"


def is_writable_kind(path: Path) -> bool:
    """Only hairpin's own files hold all of a track, and the built-in ones belong to hairpin."""
    return path.suffix.lower() == ".toml" and path.resolve().parent != BUILT_IN_FOLDER.resolve()


def open_draft(source: PathLike, width: float | None, scale: float, closed: bool | None) -> Opened:
    """Read any track. hairpin's own file may hold one that can't be driven yet."""
    path = as_path(source)
    if not is_writable_kind(path):
        track = load_track(source, width=width, scale=scale, closed=closed)
        return Opened(Draft.of(track.spec), None, track.guesses)
    text = read_text(path, max_bytes=MAX_BYTES)
    if (width, scale, closed) == (None, 1, None):
        data = {"name": name_after(path), **read_toml(text, str(source))}
        spec = TrackSpec.from_data(data, str(source))
    else:
        spec = load_track(source, width=width, scale=scale, closed=closed).spec
    return Opened(_with_picture(Draft.of(spec), path), text)


def save_draft(draft: Draft, path: Path, old_text: str | None) -> str:
    """Write the file, with the comments of `old_text`, and return what was written."""
    text = save_toml(path, TRACK_FILE, lambda _: rewritten(old_text, draft.spec()))
    with suppress(OSError, InputError):  # the track is safe, and a picture is soon placed again
        _keep_picture(draft.picture, path)
    return text


def text_on_disk(path: Path) -> str | None:
    try:
        return read_text(path, max_bytes=MAX_BYTES)
    except InputError:
        return None


def fingerprint(text: str | None) -> str | None:
    return None if text is None else hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _picture_file(track: Path) -> Path:
    """It is not in the track's file, so a track from a stranger can't name a file to be read."""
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
