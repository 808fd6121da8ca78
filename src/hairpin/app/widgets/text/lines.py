"""Measures, wraps and draws lines of text. ImGui draws those that our own fonts cover.

Any other line is shaped and painted into a texture, which is kept for as long as it is shown.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from imgui_bundle import imgui

from hairpin.app.widgets import theme
from hairpin.app.widgets.text import shaping
from hairpin.app.widgets.text.fonts import Fonts, has_letters, open_font
from hairpin.app.widgets.theme import FontStyle

_JOINERS = "\u200c\u200d"  # they draw nothing, but Persian, Hindi and emoji need them
_FRAMES_KEPT = 120


class TextureMaker(Protocol):
    def add_picture(self, size: tuple[int, int], rgba: bytes) -> int: ...
    def remove_picture(self, texture_id: int) -> None: ...


class _Painted:
    """The textures of the one window that is open."""

    def __init__(self) -> None:
        self.maker: TextureMaker
        self.fonts = Fonts()
        self.textures: dict[tuple[object, ...], tuple[int, tuple[int, int]]] = {}
        self.last_shown: dict[tuple[object, ...], int] = {}


_painted = _Painted()


def open_with(maker: TextureMaker) -> None:
    _painted.maker, _painted.textures, _painted.last_shown = maker, {}, {}


def use_fonts(own: Sequence[Path]) -> None:
    """Try a game's own fonts before the system's."""
    if tuple(own) != _painted.fonts.own:
        _painted.fonts = Fonts(own)
        for cached in _shaped, width, fit, wrap:
            cached.cache_clear()


def free_unshown() -> None:
    """Call it between frames."""
    for key, frame in list(_painted.last_shown.items()):
        if frame < imgui.get_frame_count() - _FRAMES_KEPT:
            _painted.maker.remove_picture(_painted.textures.pop(key)[0])
            del _painted.last_shown[key]


def needs_shaping(text: str) -> bool:
    return not (text.isascii() or all(map(_is_plain, text)))


@lru_cache(maxsize=4096)
def _is_plain(letter: str) -> bool:
    is_covered = any(has_letters(font, letter) for font in (theme.font_file("bold"), theme.SYMBOLS))
    return letter.isascii() or (is_covered and unicodedata.category(letter) not in ("Mn", "Cf"))


@lru_cache(maxsize=512)
def _shaped(text: str, style: FontStyle) -> shaping.ShapedLine:
    return shaping.shape(text, _painted.fonts, theme.font_file(style))


def _em_and_ascent(style: FontStyle, pixels: float) -> tuple[float, float]:
    """In pixels. ImGui's size is from a font's ascender to its descender."""
    font = open_font(theme.font_file(style))
    extents = font.get_font_extents("ltr")
    scale = pixels / (extents.ascender - extents.descender)
    return scale * font.face.upem, scale * extents.ascender


def draw_shaped(
    drawing: imgui.ImDrawList, style: FontStyle, pixels: int, at: imgui.ImVec2, ink: int, text: str
) -> None:
    """As ImGui's `add_text`: `at` is the top left."""
    em, ascent = _em_and_ascent(style, pixels)
    colour = ink & 255, ink >> 8 & 255, ink >> 16 & 255
    key = text, style, pixels, colour, _painted.fonts
    if key not in _painted.textures:
        image = shaping.paint(_shaped(text, style), em, colour)
        _painted.textures[key] = _painted.maker.add_picture(image.size, image.tobytes()), image.size
    texture, (wide, high) = _painted.textures[key]
    _painted.last_shown[key] = imgui.get_frame_count()
    left, top = round(at.x - em), round(at.y + ascent + em - high)
    corners = (left, top), (left + wide, top + high)
    drawing.add_image(imgui.ImTextureRef(texture), *corners, col=ink | 0xFFFFFF)


def write(text: str, colour: theme.Colour, room: float) -> None:
    """Put a user's text in the present window, in lines no wider than `room` pixels."""
    pixels = round(imgui.get_font_size())
    for line in wrap(text, "regular", pixels, room):
        if needs_shaping(line):
            at, ink = imgui.get_cursor_screen_pos(), theme.rgba(colour)
            draw_shaped(imgui.get_window_draw_list(), "regular", pixels, at, ink, line)
            imgui.dummy((width(line, "regular", pixels), pixels))
        else:
            theme.write(line, colour)


@lru_cache(maxsize=512)
def width(text: str, style: FontStyle, pixels: int) -> float:
    if needs_shaping(text):
        return _shaped(text, style).width * _em_and_ascent(style, pixels)[0]
    imgui.push_font(theme.get_font(style), pixels)
    wide = imgui.calc_text_size(text).x
    imgui.pop_font()
    return wide


@lru_cache(maxsize=256)
def fit(text: str, style: FontStyle, pixels: int, room: float) -> str:
    line = _printable(text).strip()
    if width(line, style, pixels) <= room:
        return line
    while line and width(line + "…", style, pixels) > room:
        line = line[:-1]
    return line.rstrip() + "…"


@lru_cache(maxsize=64)
def wrap(text: str, style: FontStyle, pixels: int, room: float) -> tuple[str, ...]:
    """A word that is too long for a line, such as a sentence of Chinese, breaks at any letter."""
    lines = []
    for paragraph in text.splitlines():
        line = ""
        for word in re.findall(r"\S+ *| +", _printable(paragraph)):
            for piece in [word] if width(word.rstrip(), style, pixels) <= room else word:
                if line and width((line + piece).rstrip(), style, pixels) > room:
                    lines.append(line.rstrip())
                    line = ""
                line += piece
        lines.append(line.rstrip())
    return tuple(lines)


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() or letter in _JOINERS else " " for letter in text)
