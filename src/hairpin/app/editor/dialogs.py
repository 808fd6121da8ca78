"""Questions, and the file chooser. While one is up, nothing else can be touched."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from imgui_bundle import imgui

from hairpin.app.editor.state import EditorState
from hairpin.app.widgets import theme
from hairpin.app.widgets.theme import paragraph
from hairpin.util.user_code.loading import showable

_MOST_ENTRIES = 2000


class Question(NamedTuple):
    """Enter gives the first answer. Esc gives the last, which should do nothing."""

    title: str
    text: str
    answers: Mapping[str, Callable[[], object] | None]

    def draw(self, state: EditorState) -> bool:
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
        theme.write(
            theme.shortened(backwards, imgui.get_content_region_avail().x)[::-1], theme.MUTED
        )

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
        with theme.font(22, "bold"):
            theme.write(title)
        imgui.spacing()
        yield
    finally:
        imgui.end_child()
        imgui.end()


def _draw_answers(state: EditorState, labels: list[str]) -> str | None:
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
