"""The look of everything that ImGui draws. Sizes are given for a window 720 pixels high."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, TypeAlias

import imgui_bundle
from imgui_bundle import imgui

Colour: TypeAlias = tuple[float, float, float, float]
Area: TypeAlias = tuple[float, float, float, float]  # left, top, width and height, in pixels
FontStyle: TypeAlias = Literal["regular", "bold", "italic", "mono"]

TEXT: Colour = (0.95, 0.96, 0.97, 1.0)
MUTED: Colour = (0.63, 0.68, 0.74, 1.0)
ACCENT: Colour = (1.0, 0.56, 0.13, 1.0)
GOOD: Colour = (0.35, 0.85, 0.50, 1.0)
BAD: Colour = (1.0, 0.38, 0.34, 1.0)
BACKDROP: Colour = (0.055, 0.068, 0.092, 1.0)
PANEL: Colour = (0.07, 0.085, 0.115, 0.88)
RAISED: Colour = (0.16, 0.19, 0.25, 1.0)
HOVERED: Colour = (0.23, 0.27, 0.35, 1.0)

TEXT_SIZE = 15.0
_SMALLEST_SCALE = 0.5
_FONT_FOLDER = Path(imgui_bundle.__file__).parent / "assets" / "fonts"
_FONT_FILES: dict[FontStyle, str] = {
    "regular": "Roboto/Roboto-Regular.ttf",
    "bold": "Roboto/Roboto-Bold.ttf",
    "italic": "Roboto/Roboto-BoldItalic.ttf",
    "mono": "Inconsolata-Medium.ttf",
}
SYMBOLS = _FONT_FOLDER / "latex/latinmodern-math.otf"  # arrows and signs that the others lack


@cache  # `Gui` clears it as a frame begins
def scale() -> float:
    """What to multiply a size by in this window. One narrower than 16:9 goes by its width."""
    size = imgui.get_io().display_size
    return max(min(size.y / 720, size.x / 1280), _SMALLEST_SCALE)


def rgba(colour: Colour, opacity: float = 1.0) -> int:
    """A colour as a draw list takes it."""
    red, green, blue, alpha = colour
    return _packed(red, green, blue, alpha * opacity)


@lru_cache(maxsize=512)  # a frame asks for the same few colours a hundred times
def _packed(*parts: float) -> int:
    return imgui.IM_COL32(*(round(255 * part) for part in parts))


def label(text: object) -> str:
    """Make a user's text safe as a widget's label, where ImGui hides whatever follows `##`."""
    return " ".join(str(text).replace("\0", " ").replace("#", "#\u200b").split())


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def shortened(text: str, width: float) -> str:
    """One line of text, cut short if it is wider than this in the present font."""
    text = " ".join(text[:200].replace("\0", " ").split())
    while len(text) > 1 and imgui.calc_text_size(text).x > width:
        text = text[:-2] + "…"
    return text


@contextmanager
def box(
    name: str, at: tuple[float, float], pivot: tuple[float, float], flags: int = 0
) -> Iterator[None]:
    """A plain window that fits what is put in it. `pivot` says which part of it lies `at`."""
    kind = imgui.WindowFlags_
    imgui.set_next_window_pos(at, imgui.Cond_.always, pivot)
    plain = kind.no_decoration | kind.always_auto_resize | kind.no_move | kind.no_nav
    imgui.begin(name, None, plain | flags)
    try:
        yield
    finally:
        imgui.end()


def write(
    text: str, colour: Colour = TEXT, size: float | None = None, style: FontStyle = "regular"
) -> None:
    """Put text in the present window, as it is. With no `size`, it is in the present font."""
    imgui.push_style_color(imgui.Col_.text, rgba(colour))
    with font(size, style) if size else nullcontext():
        imgui.text_unformatted(text.replace("\0", " "))
    imgui.pop_style_color()


def paragraph(text: str, colour: Colour = MUTED, width: float | None = None) -> None:
    """As `write`, in lines of `width` pixels, or else as wide as the window."""
    imgui.push_text_wrap_pos(0.0 if width is None else imgui.get_cursor_pos_x() + width)
    write(text, colour)
    imgui.pop_text_wrap_pos()


def font_file(style: FontStyle) -> Path:
    return _FONT_FOLDER / _FONT_FILES[style]


def get_font(style: FontStyle = "regular") -> imgui.ImFont:
    return imgui.get_io().fonts.fonts[list(_FONT_FILES).index(style)]


@contextmanager
def font(size: float = TEXT_SIZE, style: FontStyle = "regular") -> Iterator[None]:
    imgui.push_font(get_font(style), round(size * scale()))
    try:
        yield
    finally:
        imgui.pop_font()


def load_fonts() -> None:
    fonts, merged = imgui.get_io().fonts, imgui.ImFontConfig()
    merged.merge_mode = True
    for style in _FONT_FILES:
        fonts.add_font_from_file_ttf(str(font_file(style)), TEXT_SIZE)
        fonts.add_font_from_file_ttf(str(SYMBOLS), TEXT_SIZE, merged)


def apply_style() -> None:
    """Set ImGui's colours, and its sizes for the window as it now is."""
    style, unit = imgui.get_style(), scale()

    def pair(x: float, y: float) -> imgui.ImVec2:
        return imgui.ImVec2(round(x * unit), round(y * unit))

    style.font_size_base = round(TEXT_SIZE * unit)
    style.window_padding, style.frame_padding = pair(12, 10), pair(8, 4)
    style.item_spacing, style.item_inner_spacing = pair(8, 5), pair(5, 4)
    style.cell_padding = pair(5, 2)
    style.window_rounding = style.popup_rounding = 8 * unit
    style.child_rounding = style.frame_rounding = style.tab_rounding = 4 * unit
    style.grab_rounding, style.grab_min_size = 3 * unit, 9 * unit
    style.scrollbar_size, style.indent_spacing = 11 * unit, 14 * unit
    style.window_border_size = 0.0

    col, pressed = imgui.Col_, (0.62, 0.35, 0.10, 1.0)
    uses = {
        TEXT: [col.text],
        MUTED: [col.text_disabled],
        PANEL: [col.window_bg],
        BACKDROP: [col.popup_bg, col.title_bg, col.title_bg_collapsed],
        RAISED: [col.frame_bg, col.button, col.header, col.tab, col.title_bg_active, col.border],
        HOVERED: [
            col.frame_bg_hovered, col.frame_bg_active, col.button_hovered, col.header_hovered,
            col.tab_hovered, col.separator,
        ],
        pressed: [col.button_active, col.header_active, col.tab_selected, col.text_selected_bg],
        ACCENT: [
            col.check_mark, col.slider_grab, col.slider_grab_active, col.nav_cursor,
            col.plot_histogram,
        ],
    }  # fmt: skip
    for colour, parts in uses.items():
        for part in parts:
            style.set_color_(part, imgui.ImVec4(*colour))
