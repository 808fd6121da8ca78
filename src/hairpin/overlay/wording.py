"""How speeds, forces and places are written, in the overlays and in the window."""

from hairpin.content.cars.spec import CarSpec
from hairpin.util.units import KMH, MPH

SPEED_UNITS = {"km/h": KMH, "mph": MPH}


def speed_text(speed: float, units: str) -> str:
    return f"{speed / SPEED_UNITS[units]:.0f} {units}"


def force_unit(spec: CarSpec) -> str:
    """Kilonewtons, unless the car is so light that they would say nothing."""
    return "N" if spec.body.mass < 400 else "kN"


def force_text(newtons: float, spec: CarSpec, sign: str = "") -> str:
    if force_unit(spec) == "N":
        return f"{newtons:{sign}z.0f} N"
    return f"{newtons / 1000:{sign}z.1f} kN"


def ordinal(number: int) -> str:
    """
    >>> [ordinal(n) for n in (1, 2, 3, 11, 22)]
    ['1st', '2nd', '3rd', '11th', '22nd']
    """
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"
