"""Lays out one line with HarfBuzz, which joins and places letters, and paints it."""

import io
import math
import unicodedata
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import uharfbuzz as hb
from PIL import Image

from hairpin.app.widgets.text.fonts import Fonts, has_letters, open_font

_WIDEST = 4096  # pixels, which every graphics card can hold in a texture


class Glyph(NamedTuple):
    font: Path
    id: int
    x: float  # in ems from the start of the line
    y: float  # in ems above the baseline


class ShapedLine(NamedTuple):
    glyphs: list[Glyph]
    width: float  # in ems


def embedding_levels(text: str) -> list[int]:
    """Odd where a letter runs from right to left: the implicit rules of Unicode's annex 9.

    >>> embedding_levels("go אב 12!")
    [0, 0, 0, 1, 1, 1, 2, 2, 0]
    """
    kinds = [unicodedata.bidirectional(letter) for letter in text]
    base = next((int(kind != "L") for kind in kinds if kind in ("L", "R", "AL")), 0)
    levels: list[int | None] = []
    sides: list[int] = []  # 1 where a letter counts as right to left, for the neutrals beside it
    side = base
    for n, kind in enumerate(kinds):
        in_number = kind in ("CS", "ES") and kinds[n - 1 : n + 2 : 2] == ["EN", "EN"]
        if kind in ("L", "R", "AL"):
            side = int(kind != "L")
            levels.append(side or 2 * base)
        elif kind in ("EN", "AN") or in_number:
            levels.append(2 if side or base else 0)
        else:
            levels.append(levels[-1] if kind in ("NSM", "BN") and levels else None)
        sides.append(side)
    following, resolved = base, []
    for level, before in zip(reversed(levels), reversed(sides), strict=True):
        if level is None:  # a neutral goes with its neighbours if they agree, or else with the line
            level = (before or 2 * base) if before == following else base
        else:
            following = before
        resolved.append(level)
    return resolved[::-1]


def _fonts_of(text: str, fonts: Fonts, usual: Path) -> list[Path]:
    """A mark, a joiner or a space stays in the font before it, so that a word is shaped whole."""
    chosen: list[Path] = []
    for letter in text:
        category = unicodedata.category(letter)
        is_attached = category[0] == "M" or category in ("Cf", "Sk")
        if chosen and (is_attached or (letter.isalpha() and _goes_on(chosen[-1], usual, letter))):
            chosen.append(chosen[-1])
        else:
            chosen.append(fonts.find(letter, usual))
    return chosen


def _goes_on(font: Path, usual: Path, letter: str) -> bool:
    return has_letters(font, letter) and not has_letters(usual, letter)


def shape(text: str, fonts: Fonts, usual: Path) -> ShapedLine:
    letters = zip(embedding_levels(text), _fonts_of(text, fonts, usual), text, strict=True)
    runs = [
        (level, font, "".join(letter for *_, letter in run))
        for (level, font), run in groupby(letters, lambda letter: letter[:2])
    ]
    for level in 2, 1:  # into the order in which they stand
        parts = groupby(runs, lambda run, level=level: run[0] >= level)  # type: ignore[misc]
        runs = [run for is_inside, part in parts for run in list(part)[:: -1 if is_inside else 1]]
    glyphs, x = [], 0.0
    for level, path, run_text in runs:
        buffer, font = hb.Buffer(), open_font(path)
        buffer.add_str(run_text)
        buffer.guess_segment_properties()
        buffer.direction, em = "rtl" if level % 2 else "ltr", font.face.upem
        hb.shape(font, buffer)
        for glyph, at in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            glyphs.append(Glyph(path, glyph.codepoint, x + at.x_offset / em, at.y_offset / em))
            x += at.x_advance / em
    return ShapedLine(glyphs, x)


def paint(line: ShapedLine, em: float, colour: tuple[int, int, int]) -> Image.Image:
    """A picture 3 ems high, whose line starts 1 em from its left and 1 em above its foot.

    An emoji keeps its own colours.
    """
    size = min(math.ceil((line.width + 2) * em), _WIDEST), math.ceil(3 * em)
    picture = Image.new("RGBA", size, (*colour, 0))
    for glyph in line.glyphs:
        font = open_font(glyph.font)
        if (1 + glyph.x) * em < size[0] and (drawn := _paint_glyph(font, glyph, em, colour)):
            part, left, top = drawn
            picture.alpha_composite(part, (left, size[1] - top))
    return picture


def _paint_glyph(
    font: hb.Font, glyph: Glyph, em: float, colour: tuple[int, int, int]
) -> tuple[Image.Image, int, int] | None:
    """Its picture, and where the top left of that lies, upwards from the line's picture's foot."""
    scale, x, y = em / font.face.upem, (1 + glyph.x) * em, (1 + glyph.y) * em
    extents = font.get_glyph_extents(glyph.id)
    if not (extents and extents.width):
        return None
    if png := font.get_glyph_color_png(glyph.id).data:  # some emoji fonts hold only pictures
        size = math.ceil(extents.width * scale), math.ceil(-extents.height * scale)
        part = Image.open(io.BytesIO(png)).convert("RGBA").resize(size)
        return part, round(x + extents.x_bearing * scale), round(y + extents.y_bearing * scale)
    brush = hb.RasterPaint()
    brush.transform, brush.foreground = (scale, 0, 0, scale, x, y), hb.Color(*colour, 255)
    brush.set_glyph_extents(extents)
    brush.paint_glyph(font, glyph.id)
    if not (image := brush.render()):
        return None
    box = image.extents  # its rows run from the foot up
    part = Image.frombytes(
        "RGBA", (box.width, box.height), image.buffer, "raw", "BGRa", box.stride, -1
    )
    return part, box.x_origin, box.y_origin + box.height
