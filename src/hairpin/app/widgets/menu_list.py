"""`MenuList`: a column of buttons and choices, for the keyboard, the mouse and controllers."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from imgui_bundle import imgui

from hairpin.app.platform.sdl import SdlEvent, sdl2
from hairpin.app.widgets import theme
from hairpin.app.widgets.theme import Area
from hairpin.util.user_code.loading import showable

Move: TypeAlias = Literal["up", "down", "left", "right", "accept", "back"]

ROW_HEIGHT, ROW_GAP = 38.0, 5.0
_KEYS: dict[int, Move] = {
    sdl2.SDL_SCANCODE_UP: "up", sdl2.SDL_SCANCODE_W: "up",
    sdl2.SDL_SCANCODE_DOWN: "down", sdl2.SDL_SCANCODE_S: "down",
    sdl2.SDL_SCANCODE_LEFT: "left", sdl2.SDL_SCANCODE_A: "left",
    sdl2.SDL_SCANCODE_RIGHT: "right", sdl2.SDL_SCANCODE_D: "right",
    sdl2.SDL_SCANCODE_RETURN: "accept", sdl2.SDL_SCANCODE_KP_ENTER: "accept",
    sdl2.SDL_SCANCODE_ESCAPE: "back",
}  # fmt: skip
_BUTTONS: dict[int, Move] = {
    sdl2.SDL_CONTROLLER_BUTTON_DPAD_UP: "up",
    sdl2.SDL_CONTROLLER_BUTTON_DPAD_DOWN: "down",
    sdl2.SDL_CONTROLLER_BUTTON_DPAD_LEFT: "left",
    sdl2.SDL_CONTROLLER_BUTTON_DPAD_RIGHT: "right",
    sdl2.SDL_CONTROLLER_BUTTON_A: "accept",
    sdl2.SDL_CONTROLLER_BUTTON_B: "back",
}
_STICK: dict[int, tuple[Move, Move]] = {
    sdl2.SDL_CONTROLLER_AXIS_LEFTX: ("left", "right"),
    sdl2.SDL_CONTROLLER_AXIS_LEFTY: ("up", "down"),
}
_PUSHED, _LET_GO = 20_000, 10_000  # of a stick's 32,767
_VALUE_SHARE = 0.62  # of a row's width


class Row(NamedTuple):
    """A button if it has `accept`, and otherwise a value that `change` moves on by 1 or -1."""

    label: str
    accept: Callable[[], None] | None = None
    value: str = ""
    change: Callable[[int], None] | None = None


class MenuList:
    """Its keys are not rebindable, so that no settings can lock a player out of the menu."""

    def __init__(self) -> None:
        self.focus = 0
        self.places: dict[str, Area] = {}
        self._moves: list[Move] = []
        self._clicked: tuple[int, Move] | None = None
        self._pushed: set[tuple[int, int]] = set()  # controller and axis
        self._pressed: set[int] = set()

    def handle(self, event: SdlEvent) -> None:
        if event.type == sdl2.SDL_KEYDOWN and (move := _KEYS.get(event.key.keysym.scancode)):
            # A key still held from driving repeats, and must not run down the list.
            key = event.key.keysym.scancode
            if not event.key.repeat or (key in self._pressed and move not in ("accept", "back")):
                self._pressed.add(key)
                self._moves.append(move)
        elif event.type == sdl2.SDL_CONTROLLERBUTTONDOWN and event.cbutton.button in _BUTTONS:
            self._moves.append(_BUTTONS[event.cbutton.button])
        elif event.type == sdl2.SDL_CONTROLLERAXISMOTION and event.caxis.axis in _STICK:
            stick, travel = (event.caxis.which, event.caxis.axis), event.caxis.value
            if abs(travel) < _LET_GO:
                self._pushed.discard(stick)
            elif abs(travel) > _PUSHED and stick not in self._pushed:
                self._pushed.add(stick)
                self._moves.append(_STICK[event.caxis.axis][travel > 0])

    def update(self, make_rows: Callable[[], Sequence[Row]]) -> bool:
        """Do what the player has asked of the rows. Returns whether that was to go back."""
        moves, self._moves = self._moves, []
        if self._clicked:
            (self.focus, click), self._clicked = self._clicked, None
            moves.append(click)
        for move in moves:
            if move == "back":
                return True
            rows = make_rows()  # afresh, since the move before may have changed a value
            self.focus = (self.focus + (move == "down") - (move == "up")) % len(rows)
            row = rows[self.focus]
            if row.accept and move == "accept":
                row.accept()
                break  # the screen may have gone
            if row.change and move not in ("up", "down"):
                row.change(-1 if move == "left" else 1)
        return False

    def draw(self, rows: Sequence[Row], width: float) -> None:
        """At the cursor of the present ImGui window."""
        unit = theme.scale()
        imgui.push_style_var(imgui.StyleVar_.item_spacing, imgui.ImVec2(0, round(ROW_GAP * unit)))
        for n, row in enumerate(rows):
            x, y = imgui.get_cursor_screen_pos()
            place = self.places[row.label] = x, y, width, round(ROW_HEIGHT * unit)
            if imgui.invisible_button(f"row {n}", imgui.ImVec2(*place[2:])):
                share = (imgui.get_mouse_pos().x - x) / width
                backwards = row.change and 0 < share - (1 - _VALUE_SHARE) < _VALUE_SHARE / 3
                self._clicked = n, "left" if backwards else "accept"
            if imgui.is_item_hovered() and any(imgui.get_io().mouse_delta):
                self.focus = n
            _draw_row(row, place, n == self.focus)
        imgui.pop_style_var()


def _draw_row(row: Row, place: Area, focused: bool) -> None:
    (x, y, width, height), unit, draw = place, theme.scale(), imgui.get_window_draw_list()
    lit = focused and row.accept is not None
    fill = theme.ACCENT if lit else theme.HOVERED if focused else theme.RAISED
    corners = (x, y), (x + width, y + height)
    draw.add_rect_filled(*corners, theme.rgba(fill, 1.0 if focused else 0.7), 6 * unit)
    if focused and not lit:
        draw.add_rect(*corners, theme.rgba(theme.ACCENT), rounding=6 * unit, thickness=1.5 * unit)
    middle = y + height / 2
    with theme.font(18, "bold" if row.accept else "regular"):
        ink = theme.BACKDROP if lit else theme.TEXT if row.accept or focused else theme.MUTED
        draw.add_text((x + 14 * unit, middle - 9 * unit), theme.rgba(ink), row.label)
    if row.change is None:
        return
    left, right = x + width * (1 - _VALUE_SHARE) + 8 * unit, x + width - 14 * unit
    arrows = theme.rgba(theme.ACCENT if focused else theme.MUTED)
    for tip, back in ((left, left + 7 * unit), (right, right - 7 * unit)):
        corner = (back, middle - 6 * unit), (back, middle + 6 * unit)
        draw.add_triangle_filled((tip, middle), *corner, arrows)
    with theme.font(18, "bold"):
        text = theme.shortened(row.value, right - left - 24 * unit)
        start = (left + right - imgui.calc_text_size(text).x) / 2
        draw.add_text((round(start), middle - 9 * unit), theme.rgba(theme.TEXT), text)


def titles(sources: Iterable[str]) -> dict[str, str]:
    """For built-in names and paths. Files that would share a title are told apart by their folders.

    >>> list(titles(["proving-ground", "a/Icy heart.toml", "oval", "a/oval.toml"]).values())
    ['Proving ground', 'Icy heart', 'Oval', 'Oval (a)']
    """
    paths = {source: Path(source) for source in sources}
    plain = {source: _in_words(path.stem) for source, path in paths.items()}
    found = dict(plain)
    for detail in (lambda path: path.parent.name, str):
        uses = Counter(found.values())
        for source, path in paths.items():
            if uses[found[source]] > 1 and path.suffix:
                found[source] = f"{plain[source]} ({detail(path) or path.name})"
    return {source: showable(title) for source, title in found.items()}


def _in_words(stem: str) -> str:
    return theme.capital(stem if " " in stem else stem.replace("-", " "))
