"""hairpin: 3D car physics, race logic and computer drivers for Python.

The names listed here are the public interface. Everything else may change between releases.
They are imported on first use, so that `hairpin --help` need not wait for the compiler.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hairpin.base.errors import InputError as InputError
    from hairpin.base.units import average_speed as average_speed
    from hairpin.base.units import distance_covered as distance_covered
    from hairpin.base.units import format_time as format_time
    from hairpin.base.units import to_kmh as to_kmh
    from hairpin.base.units import to_mph as to_mph
    from hairpin.ground.ground import Ground as Ground
    from hairpin.ground.surface import SURFACES as SURFACES
    from hairpin.ground.surface import Surface as Surface
    from hairpin.track.load import load_track as load_track
    from hairpin.track.track import Track as Track

_HOMES = {
    "InputError": "base.errors",
    "Ground": "ground.ground",
    "SURFACES": "ground.surface",
    "Surface": "ground.surface",
    "average_speed": "base.units",
    "distance_covered": "base.units",
    "format_time": "base.units",
    "to_kmh": "base.units",
    "to_mph": "base.units",
    "load_track": "track.load",
    "Track": "track.track",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hairpin' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"hairpin.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
