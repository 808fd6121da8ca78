"""Names and other text from the other end: made safe to print, and told apart."""

import unicodedata
from collections.abc import Iterable
from itertools import count

from hairpin.net.protocol.messages import MAX_NAME
from hairpin.util.terminal import harmless


def readable(text: str, longest: int = MAX_NAME) -> str:
    r"""One short line of text.

    >>> readable(" Zoë\n<b>\x07 ")
    'Zoë <b>'
    """
    kept = (letter for letter in " ".join(text.split()) if harmless(letter) == letter)
    shortened = "".join(kept).strip()[:longest].rstrip()
    return shortened if _canonical(shortened) else ""


def free_name(name: str, taken: Iterable[str]) -> str:
    """
    >>> free_name("Ada", ["ada", "Ada (2)"])
    'Ada (3)'
    """
    used, candidate = set(map(_canonical, taken)), name
    for number in count(2):
        if _canonical(candidate) not in used:
            break
        suffix = f" ({number})"
        candidate = name[: MAX_NAME - len(suffix)] + suffix
    return candidate


def _canonical(name: str) -> str:
    """The same for names that differ only in case, in encoding or by invisible marks."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return "".join(letter for letter in letters if unicodedata.category(letter) != "Cf").strip()
