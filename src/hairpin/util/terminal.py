"""Keeping a user's text plain text, in a terminal or a file."""

import unicodedata

# Control characters move the cursor or start escape codes; the others break or reorder a line.
_UNSAFE_CATEGORIES = {"Cc", "Cs", "Zl", "Zp"}
_UNSAFE_DIRECTIONS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def harmless(text: object) -> str:
    r"""Spell out the characters that a terminal would act on.

    >>> print(harmless("Zoë\x1b[2J"))
    Zoë\x1b[2J
    """
    return "".join(
        character.encode("unicode_escape").decode()
        if unicodedata.category(character) in _UNSAFE_CATEGORIES
        or unicodedata.bidirectional(character) in _UNSAFE_DIRECTIONS
        else character
        for character in str(text)
    )


def encodable(text: str) -> str:
    """A name taken from a file's may hold bytes that are not text. These are spelt out."""
    return text.encode(errors="backslashreplace").decode()
