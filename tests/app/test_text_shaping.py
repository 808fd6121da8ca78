"""Text in any script. It needs the fonts that `.ci/run` installs."""

import numpy as np
import pytest

from hairpin.app.widgets import theme
from hairpin.app.widgets.text import fonts
from hairpin.app.widgets.text.fonts import Fonts, open_font
from hairpin.app.widgets.text.lines import needs_shaping
from hairpin.app.widgets.text.shaping import paint, shape

USUAL = theme.font_file("bold")


def shaped(text):
    line = shape(text, Fonts(), USUAL)
    if not all(glyph.id for glyph in line.glyphs):
        pytest.skip(f"this system has no font for {text}")
    return line


def plain_ids(line, letters):
    pairs = zip(line.glyphs, letters, strict=True)
    return [open_font(glyph.font).get_nominal_glyph(ord(letter)) for glyph, letter in pairs]


def test_our_own_font_serves_latin_greek_and_cyrillic():
    assert not needs_shaping("Zoë Łódź Αθήνα Москва → 5 °C")
    assert all(map(needs_shaping, ["東京", "שלום", "e\u0301", "🏁"]))


def test_hebrew_runs_from_the_right_but_its_numbers_and_latin_words_do_not():
    line = shaped("אב 12.5 ok גד")
    assert [glyph.id for glyph in line.glyphs] == plain_ids(line, "דג ok 12.5 בא")


def test_a_hindi_vowel_stands_before_the_consonant_that_it_follows():
    line = shaped("कि")
    assert line.glyphs[1].id == plain_ids(line, "कक")[1]


def test_arabic_letters_join_so_a_word_is_narrower_than_its_letters_apart():
    assert shaped("سلسل").width < 0.9 * sum(shaped(letter).width for letter in "سلسل")


def test_letters_take_the_text_s_colour_and_an_emoji_keeps_its_own():
    def ink(text):
        pixels = np.array(paint(shaped(text), 40, (0, 0, 255)))
        return pixels[pixels[..., 3] > 250][:, :3].mean(axis=0)

    assert ink("東京") == pytest.approx((0, 0, 255), abs=1)
    red, green, blue = ink("🍌")
    assert min(red, green) > 1.5 * blue


def test_a_game_s_own_font_serves_where_the_system_has_none(monkeypatch):
    own = shaped("東").glyphs[0].font
    monkeypatch.setattr(fonts, "_system_fonts", lambda bold: [])
    assert shape("東", Fonts(), USUAL).glyphs[0].id == 0
    assert shape("東", Fonts([own]), USUAL).glyphs[0].id > 0
