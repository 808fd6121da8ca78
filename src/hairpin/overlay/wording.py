"""How speeds and forces are written, in the overlays and in the window."""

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
