"""Finding and reading a car's file."""

from functools import cache
from pathlib import Path

from hairpin.content.cars.car_file import parse_car
from hairpin.content.cars.spec import CarSpec
from hairpin.util.errors import InputError, brief, suggest
from hairpin.util.files.read_write import PathLike, as_path, read_text

MAX_FILE_BYTES = 2_000_000
_PRESETS = Path(__file__).with_name("presets")


def preset_names() -> list[str]:
    return sorted(path.stem for path in _PRESETS.glob("*.toml"))


def load_car(name_or_path: PathLike = "roadster") -> CarSpec:
    """Read a car: a preset by its name, or a TOML file."""
    if isinstance(name_or_path, str) and name_or_path.lower() in preset_names():
        return _load_preset(name_or_path.lower())
    path = as_path(name_or_path)
    if str(path) == path.stem and not path.exists():
        raise InputError(
            f"{brief(str(path))} is neither a file nor a preset: {suggest(path, preset_names())}"
        )
    return _read(path)


@cache
def _load_preset(name: str) -> CarSpec:
    return _read(_PRESETS / f"{name}.toml")


def _read(path: Path) -> CarSpec:
    return parse_car(CarSpec, read_text(path, max_bytes=MAX_FILE_BYTES), path)
