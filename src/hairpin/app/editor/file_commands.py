"""`FileCommands`: new, open, save and recover, with the questions that guard unsaved work."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from hairpin.app.editor.dialogs import FileChooser, Question
from hairpin.app.editor.model.document import Document
from hairpin.app.editor.model.saving import Conflict, abandoned
from hairpin.app.editor.reference_image import PICTURE_SUFFIXES
from hairpin.app.editor.state import EditorState
from hairpin.app.editor.tools.picture import lay_picture
from hairpin.app.widgets.menu_list import titles
from hairpin.content.track.load import built_in_tracks, track_suffixes
from hairpin.util.errors import InputError

_MOST_REMEMBERED = 20


class FileCommands:
    def __init__(self, state: EditorState) -> None:
        self._state = state
        self.dialog: Question | FileChooser | None = None

    def draw(self) -> None:
        if self.dialog and self.dialog.draw(self._state):
            self.dialog = None

    def warn(self, error: InputError) -> None:
        """A file chooser stays up, for another try."""
        if isinstance(self.dialog, FileChooser):
            self.dialog.problem = str(error)
        else:
            self.dialog = Question("That didn't work", str(error), {"OK": None})

    def confirm_discard(self, then: Callable[[], object]) -> None:
        """Do something that would lose unsaved work, having asked about it."""
        document = self._state.document
        if not document.dirty:
            then()
            return
        self.dialog = Question(
            "Save your changes?",
            f"“{document.title}” has changes that will be lost if you don't.",
            {"Save changes": partial(self.save, then), "Don't save": then, "Cancel": None},
        )

    def new(self) -> None:
        self.confirm_discard(lambda: self._state.set_document(Document.new()))

    def open(self) -> None:
        own = filter(os.path.isfile, self._state.context.settings.my_tracks)
        offers = {title: source for source, title in titles([*own, *built_in_tracks()]).items()}
        start, kinds = (self._folder, ""), track_suffixes()
        self.dialog = FileChooser("Open a track", "Open it", start, kinds, self.open_track, offers)

    def choose_picture(self) -> None:
        title, start = "Choose a picture to trace", (self._folder, "")
        self.dialog = FileChooser(title, "Use it", start, PICTURE_SUFFIXES, self.open_picture)

    def open_picture(self, path: str) -> None:
        lay_picture(self._state, Path(path))
        self.dialog = None

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self._state.document.path is None:
            self.save_as(then)
        else:
            self._write(None, then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        def choose(name: str) -> None:
            self._write(Path(name if name.lower().endswith(".toml") else f"{name}.toml"), then)

        path = self._state.document.suggested_path
        start = path.parent, path.name
        self.dialog = FileChooser("Save the track", "Save it", start, (".toml",), choose)

    def offer_recovery(self) -> None:
        """Of the latest work that was never saved or thrown away."""
        if not (drafts := abandoned()):
            return
        recovered = max(drafts, key=lambda one: one.when)

        def throw_away() -> None:
            recovered.discard()
            self.offer_recovery()

        self.dialog = Question(
            "Get your work back?",
            f"The editor stopped before “{recovered.title}” was saved. "
            f"There is a copy from {recovered.when:%H:%M on %d %B}.",
            {
                "Get it back": lambda: self._state.set_document(Document.recover(recovered)),
                "Throw it away": throw_away,
                "Not now": None,
            },
        )

    @property
    def _folder(self) -> Path:
        return self._state.document.suggested_path.parent

    def open_track(self, source: str) -> None:
        opened = Document.open(source)  # first, so that a bad file costs nobody their work
        self.dialog = None
        same = opened.path is not None and opened.path == self._state.document.path
        self.confirm_discard(
            lambda: self._state.set_document(Document.open(source) if same else opened)
        )

    def _write(
        self, path: Path | None, then: Callable[[], object] | None, overwrite: bool = False
    ) -> None:
        state, settings = self._state, self._state.context.settings
        try:
            state.document.save(path, overwrite=overwrite, rename=True)
        except Conflict as conflict:
            answers: dict[str, Callable[[], object] | None] = {
                "Another name": partial(self.save_as, then),
                "Replace it": partial(self._write, path, then, True),
                "Cancel": None,
            }
            self.dialog = Question("Replace the file?", f"{conflict}.", answers)
            return
        self.dialog, saved = None, str(state.document.path)
        settings.my_tracks = tuple(dict.fromkeys([saved, *settings.my_tracks]))[:_MOST_REMEMBERED]
        if state.document.analysis.drivable:
            settings.track = saved
        state.context.save_settings()
        state.say(f"Saved {saved}")
        if then:
            then()
