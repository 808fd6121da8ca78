"""The one error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something given to hairpin can't be used. The message says what, and nothing has changed."""


def suggest(found: object, allowed: Iterable[str]) -> str:
    """Say what a misspelt name probably meant or, failing that, list the choices.

    >>> suggest("gravle", ["tarmac", "gravel"])
    "did you mean 'gravel'?"
    """
    choices = list(allowed)
    close = get_close_matches(str(found).lower(), choices, n=1)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices)}"


def brief(value: object, limit: int = 60) -> str:
    """Quote a value for a message, cut short, with any control characters escaped."""
    return shortened(repr(value), limit)


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
