"""The colours of an exported track, as red, green and blue from 0 to 255."""

from typing import TypeAlias

from hairpin.core.ground.surface import SURFACES, Surface

Colour: TypeAlias = tuple[int, int, int]

BARRIER: Colour = (205, 208, 212)
PROPS: dict[str, Colour] = {"cone": (255, 120, 20), "box": (170, 125, 75)}
_SURFACES: dict[str, Colour] = {
    "tarmac": (62, 64, 70),
    "wet": (58, 92, 130),
    "kerb": (208, 56, 48),
    "gravel": (176, 166, 148),
    "dirt": (140, 100, 64),
    "grass": (140, 184, 112),
    "sand": (226, 202, 140),
    "snow": (236, 240, 246),
    "ice": (176, 220, 236),
}


def surface_colour(surface: Surface) -> Colour:
    """A preset's own colour. Any other surface looks like the preset that feels most like it."""
    if surface.name in _SURFACES:
        return _SURFACES[surface.name]
    plain = (name for name in _SURFACES if name != "kerb")
    return _SURFACES[min(plain, key=lambda name: _difference(SURFACES[name], surface))]


def _difference(one: Surface, other: Surface) -> float:
    """Bumps of a centimetre count as much as all of tarmac's friction."""
    return abs(one.friction - other.friction) + 100 * abs(one.roughness - other.roughness)
