"""New, open, save and recover, with their file chooser and questions, which are modal."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from imgui_bundle import imgui

from hairpin.app.editor.model.document import Document
from hairpin.app.editor.model.saving import Conflict, abandoned
from hairpin.app.editor.state import EditorState
from hairpin.app.editor.tools.picture import lay_picture
from hairpin.app.editor.widgets import Widgets
from hairpin.app.widgets import theme
from hairpin.app.widgets.theme import paragraph
from hairpin.content.formats.picture_file import PICTURE_SUFFIXES
from hairpin.content.track.load import built_in_tracks, track_suffixes
from hairpin.game.playground.menu import titles
from hairpin.util.errors import InputError
from hairpin.util.user_code.loading import showable

_MOST_ENTRIES = 2000
_MOST_REMEMBERED = 20


class Host(Protocol):
    """What a question is asked in."""

    widgets: Widgets

    def defer(self, action: Callable[[], object]) -> None: ...


class Question(NamedTuple):
    """Enter gives the first answer. Esc gives the last, which should do nothing."""

    title: str
    text: str
    answers: Mapping[str, Callable[[], object] | None]

    def draw(self, state: Host) -> bool:
        """Returns whether it has been answered."""
        with _dialog(self.title, 460):
            paragraph(self.text, theme.TEXT)
            answer = _draw_answers(state, list(self.answers))
        if answer and (action := self.answers[answer]):
            state.defer(action)
        return answer is not None


class FileChooser:
    """`offers` are listed first, by the name to show for each."""

    def __init__(
        self,
        title: str,
        verb: str,
        start: tuple[Path, str],
        suffixes: tuple[str, ...],
        choose: Callable[[str], object],
        offers: Mapping[str, str] | None = None,
    ) -> None:
        self.title, self._verb, self._suffixes, self._choose = title, verb, suffixes, choose
        self._offers = offers or {}
        self.problem = ""
        folder, self.name = start
        self._enter(next(filter(os.path.isdir, (folder, *folder.parents)), Path.home()))

    def draw(self, state: EditorState) -> bool:
        """Returns whether it has been cancelled. After a choice, it is `choose` that closes it."""
        unit = theme.scale()
        with _dialog(self.title, 640):
            if self._offers:
                self._draw_offers(state, (190 * unit, 328 * unit))
            imgui.begin_group()
            self._draw_folder(state)
            twice = self._draw_entries(state, 300 * unit)
            imgui.end_group()
            self._draw_name(state)
            if self.problem:
                paragraph(self.problem, theme.BAD)
            answer = _draw_answers(state, [self._verb, "Cancel"])
        if twice or answer == self._verb:
            self._accept(state)
        return answer == "Cancel"

    def _accept(self, state: EditorState) -> None:
        name = self.name.strip().strip('"')  # as Windows copies a path
        path = self.folder / os.path.expanduser(name)  # noqa: PTH111  # it never raises
        if os.path.isdir(path):  # noqa: PTH112  # likewise
            self.name = ""
            self._enter(path)
        else:
            state.defer(partial(self._choose, str(path)))

    def _enter(self, folder: Path) -> None:
        self.folder, self.problem, self._wants_keys = folder.resolve(), "", True
        try:
            with os.scandir(self.folder) as found:
                seen = [(one.name, one.is_dir()) for one in found if not one.name.startswith(".")]
        except OSError as error:
            seen, self.problem = [], f"This folder can't be read: {error.strerror}"
        wanted = [one for one in seen if one[1] or one[0].lower().endswith(self._suffixes)]
        self._entries = sorted(wanted, key=lambda one: (not one[1], one[0].casefold()))

    def _draw_offers(self, state: EditorState, size: tuple[float, float]) -> None:
        imgui.begin_child("offers", imgui.ImVec2(*size), imgui.ChildFlags_.borders)
        theme.write("Yours, and built in", theme.MUTED)
        for label, source in self._offers.items():
            if imgui.selectable(_legible(label), False)[0]:
                state.defer(partial(self._choose, source))
            state.widgets.note(label)
        imgui.end_child()
        imgui.same_line()

    def _draw_folder(self, state: EditorState) -> None:
        for label, folder in ("Up", self.folder.parent), ("Home", Path.home()):
            if state.widgets.button(label):
                self._enter(folder)
            imgui.same_line()
        backwards = _legible(str(self.folder))[::-1]  # the end of a path says the most
        shown = theme.shortened(backwards, imgui.get_content_region_avail().x)[::-1]
        theme.write(shown, theme.MUTED)

    def _draw_entries(self, state: EditorState, height: float) -> bool:
        """Returns whether a file was double-clicked."""
        twice = False
        imgui.begin_child("entries", imgui.ImVec2(0, height), imgui.ChildFlags_.borders)
        for name, is_folder in self._entries[:_MOST_ENTRIES]:
            label = _legible(name) + " /" * is_folder
            if imgui.selectable(label, name == self.name)[0] and is_folder:
                self._enter(self.folder / name)
            elif imgui.is_item_clicked() and not is_folder:
                self.name, twice = showable(name), imgui.is_mouse_double_clicked(0)
            state.widgets.note(name)
        if not self._entries:
            paragraph(f"Nothing here ends in {', '.join(self._suffixes)}.")
        elif len(self._entries) > _MOST_ENTRIES:
            paragraph("There are more. Type a name below.")
        imgui.end_child()
        return twice

    def _draw_name(self, state: EditorState) -> None:
        imgui.align_text_to_frame_padding()
        theme.write("File name", theme.MUTED)
        imgui.same_line()
        if self._wants_keys and not imgui.is_mouse_down(0):
            self._wants_keys = False
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        _, self.name = imgui.input_text("##file", self.name, imgui.InputTextFlags_.auto_select_all)
        state.widgets.note("File name")


def _legible(name: str) -> str:
    return theme.label(showable(name))


@contextmanager
def _dialog(title: str, width: float) -> Iterator[None]:
    size, unit, kind = imgui.get_io().display_size, theme.scale(), imgui.WindowFlags_
    plain = kind.no_decoration | kind.no_move | kind.no_saved_settings
    imgui.set_next_window_pos((0, 0))
    imgui.set_next_window_size(size)
    imgui.push_style_color(imgui.Col_.window_bg, theme.rgba((0, 0, 0, 0.55)))
    imgui.begin("shade", None, plain)
    imgui.pop_style_color()
    imgui.set_next_window_pos((size.x / 2, size.y / 2), imgui.Cond_.always, (0.5, 0.5))
    imgui.push_style_var(imgui.StyleVar_.window_padding, imgui.ImVec2(20 * unit, 18 * unit))
    imgui.push_style_var(imgui.StyleVar_.child_rounding, 8 * unit)
    imgui.push_style_color(imgui.Col_.child_bg, theme.rgba((0.09, 0.11, 0.15, 1.0)))
    fits = imgui.ChildFlags_.borders | imgui.ChildFlags_.auto_resize_y
    imgui.begin_child(title, imgui.ImVec2(width * unit, 0), fits)
    imgui.pop_style_color()
    imgui.pop_style_var(2)
    try:
        theme.write(title, size=22, style="bold")
        imgui.spacing()
        yield
    finally:
        imgui.end_child()
        imgui.end()


def _draw_answers(state: Host, labels: list[str]) -> str | None:
    """Enter gives the first answer, and Esc the last."""
    unit, key, answer = theme.scale(), imgui.Key, None
    imgui.dummy((0, 6 * unit))
    for n, label in enumerate(labels):
        if state.widgets.button(label, lit=n == 0, size=(128 * unit, 32 * unit)):
            answer = label
        imgui.same_line()
    if imgui.is_window_appearing():  # the key that brought it up is not its answer
        return answer
    if any(imgui.is_key_pressed(one, repeat=False) for one in (key.enter, key.keypad_enter)):
        return labels[0]
    return labels[-1] if imgui.is_key_pressed(key.escape, repeat=False) else answer


class FileCommands:
    def __init__(self, state: EditorState) -> None:
        self._state = state
        self.dialog: Question | FileChooser | None = None

    def draw(self) -> None:
        if self.dialog and self.dialog.draw(self._state):
            self.dialog = None

    def warn(self, error: InputError) -> None:
        """Show an error. An open file chooser stays open, for another try."""
        if isinstance(self.dialog, FileChooser):
            self.dialog.problem = str(error)
        else:
            self.dialog = Question("That didn't work", str(error), {"OK": None})

    def confirm_discard(self, then: Callable[[], object]) -> None:
        """Call `then`, having first asked whether to save any unsaved changes."""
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
        """Offer to restore the latest draft that was neither saved nor discarded."""
        if not (drafts := abandoned()):
            return
        recovered = drafts[0]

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
        use = self._state.set_document
        self.confirm_discard(lambda: use(Document.open(source) if same else opened))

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
