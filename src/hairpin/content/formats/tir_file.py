"""Reading a `.tir` file: the text in which tyre makers and test houses give Magic Formula fits.

It has sections, entries and comments:

    [LATERAL_COEFFICIENTS]
    PCY1 = 1.4    $ a comment
"""

import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from hairpin.content.cars.measured_tyre import DEFAULTS, MeasuredTyre
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike, as_path, read_text

MAX_FILE_BYTES = 2_000_000
_MOST = 1e9  # no coefficient, load or pressure comes near it

_SECTION = re.compile(r"\[\s*(\w+)\s*\]")
_ENTRY = re.compile(r"(\w+)\s*=\s*(.*)")
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([ED][-+]?\d+)?", re.IGNORECASE)  # Fortran has D
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_COMMENT = re.compile(r"([$!#;]|//|^```).*")

_REQUIRED = ("FNOMIN", "PCX1", "PDX1", "PKX1", "PCY1", "PDY1", "PKY1", "PKY2")
_POSITIVE = ("FNOMIN", "LFZO", "PCX1", "PCY1", "LCX", "LCY", "LMUX", "LMUY", "LKX", "LKY")
_FIT_TYPES = (5, 6, 21, 52, 61, 62)  # versions 5.1 to 6.2, whose forces share one form
_NEWTONS = {
    **dict.fromkeys(("n", "newton"), 1.0),
    **dict.fromkeys(("kn", "knewton", "kilonewton"), 1e3),
    **dict.fromkeys(("lbf", "pound_force"), 4.4482216152605),
    **dict.fromkeys(("kgf", "kg_force"), 9.80665),
}


class _Entry(NamedTuple):
    place: str
    key: str
    text: str

    def refuse(self, allowed: str) -> InputError:
        return InputError(f"{self.place}: {self.key} must be {allowed}, not {brief(self.text)}")

    def number(self) -> float:
        text = self.text.upper().replace("D", "E").replace("−", "-")
        if _GROUPED.fullmatch(text):
            raise self.refuse(
                "written with a point, as a comma here may mark decimals or thousands"
            )
        text = text.replace(",", ".")
        value = float(text) if _NUMBER.fullmatch(text) else math.nan
        if not abs(value) <= _MOST:
            raise self.refuse(f"a number such as -1.25, from {-_MOST:g} to {_MOST:g}")
        return value


def load_tyre(path: PathLike) -> MeasuredTyre:
    """Read a `.tir` file: PAC2002, or Magic Formula 5.1 to 6.2."""
    values: dict[str, float] = {}
    newtons = 1.0
    for section, entry in _entries(path):
        if section == "UNITS" and entry.key == "FORCE":
            newtons = _NEWTONS.get(entry.text.lower().removesuffix("s"), 0.0)
            if not newtons:
                raise entry.refuse(f"one of {', '.join(_NEWTONS)}")
        elif entry.key == "FITTYP" and entry.number() not in _FIT_TYPES:
            raise entry.refuse(f"one of {', '.join(map(str, _FIT_TYPES))}")
        elif entry.key in DEFAULTS or entry.key in _REQUIRED:
            value = entry.number()
            if entry.key in _POSITIVE and value <= 0:
                raise entry.refuse("above 0")
            if entry.key in _REQUIRED and value == 0:
                raise entry.refuse("a number other than 0")
            if values.setdefault(entry.key, value) != value:
                raise entry.refuse(f"given once, or as {values[entry.key]:g} each time")
    if missing := [key for key in _REQUIRED if key not in values]:
        raise InputError(
            f"{path}: it lacks {', '.join(missing)}: it is cut short, or is not a tyre file "
            "of PAC2002 or Magic Formula 5.1 to 6.2"
        )
    values["FNOMIN"] *= newtons
    return MeasuredTyre(str(path), values)


def _entries(path: PathLike) -> Iterator[tuple[str, _Entry]]:
    """Each `KEY = value`, with its section. Tables, such as the tyre's shape, are passed over."""
    section = ""
    for number, whole in enumerate(read_text(path, max_bytes=MAX_FILE_BYTES).split("\n"), 1):
        line, place = _COMMENT.sub("", whole).strip(), f"{path}, line {number}"
        if match := _SECTION.fullmatch(line):
            section = match[1].upper()
        elif match := _ENTRY.fullmatch(line):
            # Fitting tools leave blank what they did not fit.
            if text := match[2].strip("'\"‘’“” \t"):
                yield section, _Entry(place, match[1].upper(), text)
        elif line and (line[0] == "[" or section.endswith("COEFFICIENTS")):
            raise InputError(f"{place}: expected [SECTION] or NAME = value, not {brief(line)}")


def tyres_from_file(tyres: object, folder: Path) -> object:
    """Replace `file`, in plain data for `Tyres`, by the settings that it gives. Others there win.

    This comes before validation, and is no part of it, so that only loading or changing a car can
    read a file, and never a snapshot from elsewhere.
    """
    if not isinstance(tyres, Mapping) or "file" not in tyres:
        return tyres
    others = {name: value for name, value in tyres.items() if name != "file"}
    return _sampled(tyres["file"], folder) | others


def changes_from_file(changes: object) -> object:
    """Likewise, for the paths and values of `CarSpec.change`."""
    if not isinstance(changes, Mapping):
        return changes
    expanded: dict[object, object] = {}
    for path, value in changes.items():
        if path == "tyres.file":
            for name, setting in _sampled(value, Path()).items():
                expanded.setdefault(f"tyres.{name}", setting)
        else:
            expanded[path] = tyres_from_file(value, Path()) if path == "tyres" else value
    return expanded


def _sampled(file: object, folder: Path) -> dict[str, object]:
    try:
        return load_tyre(folder / as_path(file)).tyre_settings()
    except InputError as error:
        raise InputError(f"tyres.file: {error}") from None
