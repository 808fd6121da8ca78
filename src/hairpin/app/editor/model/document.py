"""`Document`: the track that is being edited, with its history and its file."""

import re
import time
from collections import deque
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, Self

from hairpin.app.editor.model import saving
from hairpin.app.editor.model.analysis import Analysis, LiveAnalysis
from hairpin.app.editor.model.draft import Draft
from hairpin.app.editor.model.saving import Conflict, RecoveredDraft, RecoveryFile, fingerprint
from hairpin.content.cars.loading import load_car
from hairpin.content.export.save import TRACK_FILE
from hairpin.content.track.load import MAX_BYTES
from hairpin.content.track.spec import TrackSpec, name_after
from hairpin.content.track.track import Track
from hairpin.util.errors import InputError
from hairpin.util.files.outputs import check_kind
from hairpin.util.files.read_write import PathLike, Watch, as_path, text_if_readable
from hairpin.util.files.user_folders import first_free

MOST_STEPS = 1000
MOST_BYTES = 128_000_000
_STEP_BYTES, _ITEM_BYTES, _CORNER_BYTES = 4000, 1000, 120  # generous sizes of Python's objects

_UNNAMED = "my track"
_RECOVERY_EVERY = 1.0  # s between writes of the recovery file
_SETTLING = 20  # frames from the end of a drag to the full analysis, which would cause a hitch
_QUICK_TO_CHECK = 2_000.0  # m of road
_CHECK_EVERY = 0.5  # s between checks for changes to the file


class _Step(NamedTuple):
    label: str
    draft: Draft  # to go back, or forward, to
    size: int


class History:
    """The drafts before and after the present one. The oldest are forgotten first."""

    def __init__(self) -> None:
        self._past, self._future = deque[_Step](), deque[_Step]()

    @property
    def undo_label(self) -> str | None:
        return self._past[-1].label if self._past else None

    @property
    def redo_label(self) -> str | None:
        return self._future[-1].label if self._future else None

    def record(self, label: str, before: Draft, after: Draft) -> None:
        self._future.clear()
        self._past.append(_Step(label, before, _unshared_bytes(before, after)))
        size = sum(step.size for step in self._past)
        while len(self._past) > MOST_STEPS or (size > MOST_BYTES and len(self._past) > 1):
            size -= self._past.popleft().size

    def undo(self, present: Draft) -> Draft:
        return _move(self._past, self._future, present)

    def redo(self, present: Draft) -> Draft:
        return _move(self._future, self._past, present)


def _move(source: deque[_Step], target: deque[_Step], present: Draft) -> Draft:
    if not source:
        return present
    step = source.pop()
    target.append(step._replace(draft=present))
    return step.draft


def _unshared_bytes(before: Draft, after: Draft) -> int:
    """About what it costs to keep `before` as well as `after`."""
    size = _STEP_BYTES + (0 if before.points is after.points else before.points.table.nbytes)
    for name, items in before.settings:
        if isinstance(items, tuple):
            shared = set(map(id, getattr(after.settings, name)))
            own = [item for item in items if id(item) not in shared]
            corners = sum(len(getattr(one, "outline", getattr(one, "points", ()))) for one in own)
            size += 8 * len(items) + _ITEM_BYTES * len(own) + _CORNER_BYTES * corners
    return size


class Document:
    """Change it only through `do`, `undo` and `redo`, and call `tick` at every frame."""

    def __init__(self, draft: Draft, source: Path | None = None, text: str | None = None) -> None:
        self.draft = draft
        self.car = load_car()  # whose lap time is estimated
        self.notes: tuple[str, ...] = ()  # what was guessed in importing
        self.history, self._live, self._recovery = History(), LiveAnalysis(), RecoveryFile()
        self._before_drag: Draft | None = None
        self._drag_label, self._settling = "", 0
        self._saved: Draft | None = draft
        self._in_recovery: Draft | None = None
        self._next_recovery = self._next_check = 0.0
        self._recovery_failed = False
        self._renamed: dict[str, str] = {}  # by a save, which is no step to undo
        self._set_source(source, text)

    @classmethod
    def new(cls) -> Self:
        return cls(Draft.of(TrackSpec(name=_UNNAMED, points=())))

    @classmethod
    def open(
        cls,
        name_or_path: PathLike,
        width: float | None = None,
        scale: float = 1.0,
        closed: bool | None = None,
    ) -> Self:
        """Open whatever `load_track` can, or an unfinished track of the editor's own."""
        draft, text, notes = saving.open_draft(name_or_path, width, scale, closed)
        document = cls(draft, as_path(name_or_path).absolute(), text)
        document.notes = notes
        if text is not None and (width, scale, closed) != (None, 1, None):
            document._saved = None
        return document

    @classmethod
    def recover(cls, recovered: RecoveredDraft) -> Self:
        """Open a draft from a recovery file. It counts as unsaved."""
        recovery = RecoveryFile(recovered.file)
        if not recovery.claim():
            raise InputError(f"{recovered.title} is already open in another editor")
        source = Path(recovered.source) if recovered.source else None
        text = (
            text_if_readable(source, MAX_BYTES)
            if source and saving.is_writable_kind(source)
            else None
        )
        document = cls(recovered.draft, source, text)
        document._recovery, document._saved, document._on_disk = recovery, None, recovered.on_disk
        document.changed_on_disk = text is not None and fingerprint(text) != recovered.on_disk
        return document

    @property
    def title(self) -> str:
        return name_after(self.path) if self.path else self.draft.settings.name

    @property
    def path(self) -> Path | None:
        """Where `save` writes. A new, built-in or imported track has nowhere yet."""
        return self._source if self._source and saving.is_writable_kind(self._source) else None

    @property
    def suggested_path(self) -> Path:
        """Its own file, or else a name that is free: beside an import, or in the current folder."""
        if self.path:
            return self.path
        source = self._source
        imported = source and source.suffix.lower() not in ("", ".toml")
        folder = source.parent if source and imported else Path.cwd()
        stem = _as_stem(self.draft.settings.name)
        names = (folder / (f"{stem}-{n}.toml" if n > 1 else f"{stem}.toml") for n in count(1))
        return first_free(names)

    @property
    def dirty(self) -> bool:
        return self.draft is not self._saved

    @property
    def dragging(self) -> bool:
        return self._before_drag is not None

    @property
    def analysis(self) -> Analysis:
        """In a drag and just after, all but the length and the marks may be a few frames old."""
        return self._live.of(self.draft, self.car, self.dragging or self._settling > 0)

    def track(self) -> Track:
        return Track(self.draft.spec())

    def do(self, label: str, edit: Callable[..., Draft], /, *args: Any, **named: Any) -> None:
        """Make `edit(draft, ...)` the draft. In a drag, it is given the draft as it began."""
        before = self._before_drag or self.draft
        after = edit(before, *args, **named)
        if after.same_as(before):
            self.draft = before
        elif not self.dragging:
            self.history.record(label, before, after)
            self.draft = after
        elif not after.same_as(self.draft):
            self.draft, self._drag_label = after, label

    def begin(self) -> None:
        """Begin a drag: all that is done until `end` is one step."""
        self.end()
        self._before_drag = self.draft

    def end(self, *, gently: bool = False) -> None:
        """End a drag. `gently` spreads a long track's analysis over the next ticks."""
        before, self._before_drag = self._before_drag, None
        road = self.draft.road if gently else None
        self._settling = _SETTLING if road and road.total > _QUICK_TO_CHECK else 0
        if before and before is not self.draft:
            self.history.record(self._drag_label, before, self.draft)

    def cancel(self) -> None:
        self.draft, self._before_drag = self._before_drag or self.draft, None

    def undo(self) -> str | None:
        """Return the label of what was undone, if anything was."""
        self.end()
        label = self.history.undo_label
        self.draft = self._as_now_named(self.history.undo(self.draft))
        return label

    def redo(self) -> str | None:
        self.end()
        label = self.history.redo_label
        self.draft = self._as_now_named(self.history.redo(self.draft))
        return label

    def save(
        self, path: PathLike | None = None, overwrite: bool = False, *, rename: bool = False
    ) -> None:
        """Raises `Conflict` rather than replace another file, or another program's changes.

        A track with no name takes its file's. With `rename`, so does any track in a new file,
        unless a name has been typed for it since it was opened or saved.
        """
        self.end()
        target = self.path if path is None else as_path(path).absolute()
        if target is None:
            raise InputError("this track has no file yet: choose a name to save it under")
        if not target.suffix:
            target = target.with_name(f"{target.name}.toml")
        if target.suffix.lower() != ".toml":
            raise InputError(f"{target}: a track is saved as TOML, so its name must end in .toml")
        if not saving.is_writable_kind(target):
            raise InputError(f"{target}: that folder holds the built-in tracks: choose another")
        check_kind(target, TRACK_FILE)  # first, so as not to offer to replace what can't be
        if target.exists() and not overwrite:
            if self.path is None or target.resolve() != self.path.resolve():
                raise Conflict(f"{target.name} already exists")
            if fingerprint(text_if_readable(target, MAX_BYTES)) != self._on_disk:
                raise Conflict(f"{target.name} has been changed by another program")
        draft, name = self.draft, self.draft.settings.name
        is_copy = rename and target != self.path and name == self._name_on_disk
        if (is_copy or name.strip() in ("", _UNNAMED)) and target.stem != _as_stem(name):
            draft = draft.with_settings(name=name_after(target))
        text = saving.save_draft(draft, target, self._text)
        if draft is not self.draft:
            self.draft = draft
            self._renamed = dict.fromkeys([*self._renamed, name], draft.settings.name)
        self._set_source(target, text)
        self._forget_recovery()

    def reload(self) -> None:
        """Load the file again. This can be undone."""
        if self.path is None:
            raise InputError("this track has no file to reload")
        self.end()
        draft, text, _ = saving.open_draft(self.path, None, 1.0, None)
        self.do("Reload", lambda _: draft)
        self._set_source(self.path, text)

    def tick(self, now: float | None = None) -> str | None:
        """Do a frame's background work, and return anything that the user should be told."""
        now = time.monotonic() if now is None else now
        if self.dragging or self._settling:
            self._settling = max(self._settling - 1, 0)
            self._live.advance(self.draft, self.car)
        if self.dragging:
            return None
        return self._update_recovery(now) or self._check_file(now)

    def write_recovery(self) -> None:
        """Write the recovery file now, and not at the next interval."""
        self._next_recovery = 0.0
        self._update_recovery(time.monotonic())

    def close(self) -> None:
        """Delete the recovery file: the work has been saved or discarded."""
        self._forget_recovery()
        self._saved = self.draft

    def _as_now_named(self, draft: Draft) -> Draft:
        name = self._renamed.get(draft.settings.name, draft.settings.name)
        return draft if name == draft.settings.name else draft.with_settings(name=name)

    def _set_source(self, source: Path | None, text: str | None) -> None:
        self._source, self._text, self._on_disk = source, text, fingerprint(text)
        self._saved, self._name_on_disk = self.draft, self.draft.settings.name
        self._watch = Watch(self.path, MAX_BYTES) if self.path else None
        self.changed_on_disk = False

    def _forget_recovery(self) -> None:
        self._recovery.discard()
        self._in_recovery = None

    def _update_recovery(self, now: float) -> str | None:
        if not self.dirty:
            self._forget_recovery()
        elif self._in_recovery is not self.draft and now >= self._next_recovery:
            self._next_recovery = now + _RECOVERY_EVERY
            try:
                self._recovery.write(self.draft, self._source, self._on_disk)
            except (OSError, InputError) as error:
                told, self._recovery_failed = self._recovery_failed, True
                return None if told else f"Save often: unsaved work can't be kept safe. {error}"
            self._in_recovery = self.draft
        return None

    def _check_file(self, now: float) -> str | None:
        if self._watch is None or now < self._next_check:
            return None
        self._next_check = now + _CHECK_EVERY
        if not self._watch.saved(now):
            return None
        text, name = text_if_readable(self._watch.path, MAX_BYTES), self._watch.path.name
        if text is None:  # so this is now the only copy
            self._saved = None
            return f"{name} has been moved or deleted: save to keep it"
        self.changed_on_disk = fingerprint(text) != self._on_disk
        return f"{name} has been changed by another program" if self.changed_on_disk else None


def _as_stem(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name).strip("-")[:60] or "track"
