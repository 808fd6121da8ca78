"""What a script may choose by its top-level constants: `TRACK`, `CAR` and the rest."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from hairpin.api.race.rules import MAX_RACE_CARS
from hairpin.content.cars.loading import load_car, preset_names
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.track.load import built_in_tracks, load_track
from hairpin.core.rules.settings import MAX_LAPS
from hairpin.overlay.overlays import read_names
from hairpin.util import checks
from hairpin.util.errors import InputError, brief, suggest
from hairpin.util.limits import MAX_HZ, MIN_HZ

PANELS = ("tyres", "engine", "drag", "plots", "tuning")


class ChosenCar(NamedTuple):
    spec: CarSpec
    path: Path | None  # of its file, if it has one


class Choices(NamedTuple):
    """None where the script leaves it open."""

    track: Level | None = None
    car: ChosenCar | None = None
    rivals: int | None = None
    laps: int | None = None
    hz: float | None = None
    overlays: tuple[str, ...] | None = None
    panel: str | None = None
    restart: bool | None = None


def _name_or_path(what: str, value: object, folder: Path, built_in: list[str]) -> str | Path:
    if not isinstance(value, str | os.PathLike):
        kind = f"hp.load_{what.lower()}()"
        raise InputError(f"{what} must be a name, a path or from {kind}, not {brief(value)}")
    if isinstance(value, str) and value in built_in:
        return value
    path = folder / Path(value).expanduser()
    if not path.suffix and not path.is_file():
        raise InputError(f"there is no {what} {brief(value)}: {suggest(value, built_in)}")
    return path


def choose_track(value: object, folder: Path) -> Level:
    if isinstance(value, Level):
        return value
    return load_track(_name_or_path("TRACK", value, folder, built_in_tracks()))


def choose_car(value: object, folder: Path) -> ChosenCar:
    if isinstance(value, CarSpec):
        return ChosenCar(value, None)
    source = _name_or_path("CAR", value, folder, preset_names())
    return ChosenCar(load_car(source), source if isinstance(source, Path) else None)


def _overlays(value: object, folder: Path) -> tuple[str, ...]:
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list | tuple | set) or not all(isinstance(n, str) for n in names):
        raise InputError(f"OVERLAYS must be a list of names, not {brief(value)}")
    return read_names(names)


def _panel(value: object, folder: Path) -> str:
    if not isinstance(value, str) or value not in PANELS:
        raise InputError(f"there is no PANEL {brief(value)}: {suggest(value, PANELS)}")
    return value


def _restart(value: object, folder: Path) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"RESTART must be True or False, not {brief(value)}")
    return value


# Each is given the constant, and the folder that its paths start from.
CHECKS: dict[str, Callable[[object, Path], object]] = {
    "TRACK": choose_track,
    "CAR": choose_car,
    "RIVALS": lambda value, _: checks.whole("RIVALS", value, 0, MAX_RACE_CARS - 1),
    "LAPS": lambda value, _: checks.whole("LAPS", value, 1, MAX_LAPS),
    "HZ": lambda value, _: checks.number("HZ", value, MIN_HZ, MAX_HZ),
    "OVERLAYS": _overlays,
    "PANEL": _panel,
    "RESTART": _restart,
}
