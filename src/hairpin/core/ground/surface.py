"""What the ground is made of."""

import math
from collections.abc import Mapping, Sequence
from types import MappingProxyType

import numpy as np

from hairpin.core.math.scalar import lerp
from hairpin.jit.decorators import formula
from hairpin.util.arrays import Record, Records
from hairpin.util.errors import InputError, brief, suggest
from hairpin.util.settings.fields import REQUIRED, Settings, option, quantity


class Surface(Settings):
    """A kind of ground, described by how it differs from dry tarmac.

    >>> Surface(name="oil", friction=0.2).friction
    0.2
    """

    name: str = option(REQUIRED, "What `wheel.surface` reports")
    friction: float = quantity(1.0, 0, 5, "", "Multiplies the tyre's peak friction")
    peak_slip_scale: float = quantity(1.0, 0.1, 10, "", "Multiplies the slip at which grip peaks")
    falloff: float = quantity(1.0, 0, 3, "", "Multiplies the grip that is lost past the peak")
    rolling_resistance: float = quantity(0.0, 0, 1, "", "Adds to the tyre's own coefficient")
    roughness: float = quantity(0.0, 0, 0.1, "m", "Height of the bumps above and below the mean")
    bump_length: float = quantity(1.0, 0.2, 50, "m", "Distance from one bump or hollow to the next")


_COLUMNS = tuple(name for name in Surface.model_fields if name != "name")
# Loose ground grips best with more slip, and loses little past that, as the tyre digs in.
_PRESETS = {
    "tarmac": (1.0, 1.0, 1.0, 0.0, 0.0, 1.0),
    "wet": (0.7, 0.8, 1.3, 0.002, 0.0, 1.0),
    "kerb": (0.9, 1.0, 1.0, 0.005, 0.002, 0.4),
    "gravel": (0.6, 2.0, 0.3, 0.025, 0.005, 1.0),
    "dirt": (0.68, 1.7, 0.45, 0.02, 0.005, 1.5),
    "grass": (0.45, 1.5, 0.6, 0.045, 0.008, 2.0),
    "sand": (0.5, 2.5, 0.1, 0.15, 0.006, 2.0),
    "snow": (0.3, 1.5, 0.4, 0.025, 0.003, 2.0),
    "ice": (0.1, 0.5, 1.2, 0.0, 0.0, 1.0),
}
SURFACES: Mapping[str, Surface] = MappingProxyType(
    {
        name: Surface(name=name, **dict(zip(_COLUMNS, row, strict=True)))
        for name, row in _PRESETS.items()
    }
)
"""The preset surfaces, by name."""
MESH_WALL = Surface(name="mesh wall", friction=0.5)
"""Of a level's steep faces. A car's body meets them as it does any wall."""
_RECORD = np.dtype([(name, "f8") for name in _COLUMNS], align=True)


def find_surface(surface: object) -> Surface:
    """Return the preset of that name, or the surface itself if it is one."""
    if isinstance(surface, Surface):
        return surface
    if isinstance(surface, str) and surface in SURFACES:
        return SURFACES[surface]
    raise InputError(f"there is no surface {brief(surface)}: {suggest(surface, SURFACES)}")


def pack_surfaces(surfaces: Sequence[Surface]) -> Records:
    return np.array([tuple(getattr(one, name) for name in _COLUMNS) for one in surfaces], _RECORD)


@formula
def _lattice_height(column: int, row: int) -> float:
    """A number from -1 to 1 that looks random, and is always the same at the same place."""
    mixed = ((column & 0xFFFFFF) * 374761393 + (row & 0xFFFFFF) * 668265263) & 0x7FFFFFFF
    mixed = ((mixed ^ (mixed >> 13)) * 1274126177) & 0x7FFFFFFF
    return ((mixed ^ (mixed >> 16)) & 0xFFFF) * (2.0 / 0xFFFF) - 1.0


@formula
def steepest_bump(surface: Record) -> float:
    return float(3.0 * surface.roughness / surface.bump_length)


@formula
def bump(surface: Record, x: float, y: float) -> tuple[float, float, float]:
    """The height of a rough surface above its mean at (x, y), and its slopes along x and y.

    Heights on a square lattice are joined by the curve 3t² - 2t³, which is level at both ends.
    """
    per_metre = 1.0 / surface.bump_length
    column, row = math.floor(x * per_metre), math.floor(y * per_metre)
    u, v = x * per_metre - column, y * per_metre - row
    a, b = _lattice_height(column, row), _lattice_height(column + 1, row)
    c, d = _lattice_height(column, row + 1), _lattice_height(column + 1, row + 1)
    ease_u, ease_v = u * u * (3.0 - 2.0 * u), v * v * (3.0 - 2.0 * v)
    near, far = lerp(a, b, ease_u), lerp(c, d, ease_u)
    steepness = 6.0 * surface.roughness * per_metre
    return (
        surface.roughness * lerp(near, far, ease_v),
        steepness * u * (1.0 - u) * lerp(b - a, d - c, ease_v),
        steepness * v * (1.0 - v) * (far - near),
    )
