"""Which surface an artist's material stands for."""

import logging
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from hairpin.content.formats.ground.pieces import Piece
from hairpin.core.ground.surface import SURFACES, Surface, find_surface
from hairpin.util.errors import InputError, brief

Choices = Mapping[str, str | Surface | None]

# The first that fits wins, so that "dirt_road" is dirt and "icy_kerb" is ice.
_WORDS = {
    "ice": "ice icy",
    "snow": "snow snowy",
    "sand": "sand sandy beach",
    "gravel": "gravel",
    "dirt": "dirt mud muddy soil earth",
    "grass": "grass grassy lawn turf",
    "wet": "wet puddle",
    "kerb": "kerb kerbs curb curbs",
    "tarmac": "tarmac asphalt road concrete cement",
}
_EXPORTED_SOLIDS = ("solid.barrier", "solid.cone", "solid.box")  # as `track.save` names them
_LISTED = 12

_log = logging.getLogger("hairpin")


def choose_surfaces(pieces: Sequence[Piece], choices: Choices, file: str) -> list[Surface | None]:
    """The surface of each piece, or None for one that is left out."""
    chosen, unknown = [], set()
    for piece, (surface, how) in zip(pieces, name_surfaces(pieces, choices), strict=True):
        left_out = how != "rule" and piece.name in _EXPORTED_SOLIDS
        chosen.append(None if left_out else surface)
        if piece.material and not (how or left_out):
            unknown.add(piece.material)
    if unknown:
        advice = "name them in `surfaces` to choose"
        _log.warning("hairpin: %s: taking %s as tarmac: %s", file, listed(unknown), advice)
    return chosen


def name_surfaces(pieces: Sequence[Piece], choices: Choices) -> list[tuple[Surface | None, str]]:
    """Each piece's surface, and what named it: a "rule", its "material", its "object", or ""."""
    rules, named = _rules(choices, pieces), list[tuple[Surface | None, str]]()
    for piece in pieces:
        if ruled := [surface for pattern, surface in rules if _fits(piece, pattern)]:
            named.append((ruled[0], "rule"))
        elif guess := _guess(piece.material):
            named.append((SURFACES[guess], "material"))
        elif guess := _guess(piece.name):
            named.append((SURFACES[guess], "object"))
        else:
            named.append((SURFACES["tarmac"], ""))
    return named


def _rules(choices: Choices, pieces: Sequence[Piece]) -> list[tuple[str, Surface | None]]:
    if not isinstance(choices, Mapping) or not all(isinstance(key, str) for key in choices):
        raise InputError(f"surfaces must be a dict of {{material: surface}}, not {brief(choices)}")
    for pattern in choices:
        if not any(_fits(piece, pattern) for piece in pieces):
            names = listed({piece.material or piece.name for piece in pieces})
            raise InputError(f"no material or object is called {brief(pattern)}: it has {names}")
    return [(key, None if it is None else find_surface(it)) for key, it in choices.items()]


def _fits(piece: Piece, pattern: str) -> bool:
    """Blender numbers its copies, and "Road.001" is still "road"."""
    names = {piece.material.casefold(), piece.name.casefold()}
    names |= {re.sub(r"\.\d+$", "", name) for name in names}
    wanted = pattern.casefold()
    return wanted in names or any(fnmatchcase(name, wanted) for name in names)


def _guess(name: str) -> str | None:
    words = {word.lower() for word in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}
    return next((key for key, known in _WORDS.items() if words & set(known.split())), None)


def listed(names: set[str]) -> str:
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(map(brief, sorted(names)[:_LISTED])) + more
