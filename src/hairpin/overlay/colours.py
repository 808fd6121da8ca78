"""Colours, as red, green, blue and opacity from 0 to 255."""

import re
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hairpin.util import checks
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief, suggest

Colour: TypeAlias = tuple[int, int, int, int]
ColourLike: TypeAlias = str | ArrayLike

# Light enough to stand out on tarmac and on grass.
COLOURS: dict[str, Colour] = {
    "white": (255, 255, 255, 255),
    "grey": (170, 178, 190, 255),
    "black": (0, 0, 0, 255),
    "red": (255, 104, 92, 255),
    "orange": (255, 150, 40, 255),
    "yellow": (255, 226, 64, 255),
    "green": (84, 240, 130, 255),
    "cyan": (64, 226, 255, 255),
    "blue": (124, 174, 255, 255),
    "purple": (190, 140, 255, 255),
    "pink": (255, 116, 208, 255),
}
_HEX = re.compile(r"#([0-9a-fA-F]{2}){3,4}")


def read_colour(colour: ColourLike, count: int) -> Colour | Floats:
    """A name, "#rrggbb", three or four numbers, or a row of numbers for each of `count` things."""
    if isinstance(colour, str):
        if _HEX.fullmatch(colour):
            red, green, blue, alpha = bytes.fromhex(f"{colour[1:]}ff"[:8])
            return red, green, blue, alpha
        if colour not in COLOURS:
            raise InputError(f"there is no colour {brief(colour)}: {suggest(colour, COLOURS)}")
        return COLOURS[colour]
    parts = checks.numbers("colour", colour)
    fits = parts.shape in ((3,), (4,), (count, 3), (count, 4))
    if not fits or (parts < 0).any() or (parts > 255).any():
        raise InputError(
            'colour must be a name, "#rrggbb", or red, green, blue and perhaps opacity from 0 to '
            f"255, not {brief(colour)}"
        )
    return np.append(parts, np.full((*parts.shape[:-1], 1), 255.0), axis=-1)[..., :4]


def whole_colour(parts: list[float]) -> Colour:
    red, green, blue, alpha = map(round, parts)
    return red, green, blue, alpha


def faded(name: str, opacity: float) -> Colour:
    return *COLOURS[name][:3], round(255 * opacity)


WHITE, GREY, _, RED, ORANGE, YELLOW, GREEN, CYAN, BLUE, PURPLE, PINK = COLOURS.values()
FAINT = faded("white", 0.55)
