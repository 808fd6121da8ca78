"""Formula Student cone maps: two YAML files in one folder, either of which finds the other.

`cone_map_N.yaml` gives each cone's id and [x, y]. `boundaries_N.yaml` lists the ids of the `left`
and `right` cones in order. A single file may list the positions themselves instead.
"""

import re
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from hairpin.base.arrays import Floats
from hairpin.base.errors import InputError, brief
from hairpin.base.files import read_text
from hairpin.track.formats.imported import Imported, Request, centre_line
from hairpin.track.spec import MAX_COORDINATE, MAX_FEATURES
from hairpin.track.tracing.between_cones import between, is_ring, stood_back

MAX_BYTES = 1_000_000
MAX_NESTING = 10
MAX_VALUE = 2_000  # characters; a much longer number could not even be quoted in a message
_MAP, _BOUNDARIES = "cone_map", "boundaries"
_KIND = re.compile(r"cone[_ -]?map|boundaries")
_SUFFIXES = (".yaml", ".yml")
_SIDES = ("left", "right")
_CONE = {"length": 0.23, "width": 0.23, "height": 0.33}  # m, as in the rules
_CAR_PARK = {"auto_kerbs": False, "gate_spacing": 10.0, "runoff": {"surface": "tarmac"}}


def read_cones(text: str, request: Request) -> Imported:
    """The road between the two rows, with the cones standing just off its edges."""
    cones, boundaries = _both_files(_parse(text), request.path)
    left, right = (_row(side, boundaries.get(side), cones) for side in _SIDES)
    spare = len(cones) - len(np.unique(np.vstack([left, right]), axis=0))
    note = f"cones on neither boundary were left out: {spare} in all"
    return from_cones(left, right, request, [note] if spare > 0 else [])


def from_cones(left: Floats, right: Floats, request: Request, guesses: list[str]) -> Imported:
    """Each row is x and y in order, whichever kind of file it came in."""
    closed = request.closed
    if closed is None:
        closed = is_ring(left) and is_ring(right)
        kind = "end where they begin, so it is a lap" if closed else "don't close, so it is a stage"
        guesses.append(f"its rows of cones {kind}")
    marking = np.unique(np.vstack([left, right]), axis=0)
    line, widths = between(left, right, closed)
    columns = dict(zip(("x", "y", *_SIDES), np.hstack([line, widths]).round(4).T, strict=True))
    # At another width, the cones would no longer mark the edges.
    places = stood_back(marking, line, _CONE["width"]).round(4).tolist()
    props = [{"x": x, "y": y, **_CONE} for x, y in places if request.width is None]
    return centre_line(columns, request, closed, guesses, props=props, **_CAR_PARK)


def _both_files(given: dict[str, Any], path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The cones by id, and the boundaries."""
    if not any(side in given for side in _SIDES):
        return given, _read_partner(path, _BOUNDARIES)
    match given.get("left"):
        case [list(), *_]:
            return {}, given
    return _read_partner(path, _MAP), given


def _read_partner(path: Path, kind: str) -> dict[str, Any]:
    """Read the file of the other kind whose name is otherwise the same, in any letter case."""
    folder, stem = path.parent.resolve(), path.stem.lower()
    wanted = _KIND.sub(kind, stem) if _KIND.search(stem) else kind
    for other in sorted(folder.iterdir()):
        name = re.sub("cone[ -]?map", _MAP, other.stem.lower())
        if name != wanted or other.suffix.lower() not in _SUFFIXES or other.name == path.name:
            continue
        if other.resolve().parent != folder or not other.is_file():
            raise InputError(f"{other.name} must be an ordinary file in the same folder")
        text = read_text(other, max_bytes=MAX_BYTES)
        try:
            return _parse(text)
        except InputError as error:
            raise InputError(f"{other.name}: {error}") from None
    raise InputError(f"a cone map is two files, and its folder has no {brief(wanted + '.yaml')}")


def _parse(text: str) -> dict[str, Any]:
    if len(text) > MAX_BYTES:
        raise InputError(f"a cone file may be {MAX_BYTES / 1e6:g} MB at most")
    try:
        _check_structure(text)
        document = yaml.safe_load(text)
    except InputError:
        raise
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"line {line}: this is not YAML: {brief(error.problem, 120)}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"this is not YAML: {brief(str(error), 120)}") from None
    if not isinstance(document, dict):
        raise InputError(f"expected cones by id, or left and right lists, not {brief(document)}")
    return {_key(key).removeprefix("cones_"): value for key, value in document.items()}


def _check_structure(text: str) -> None:
    """Refuse, before anything is built, what could make a small file fill the memory or stack."""
    depth = 0
    for event in yaml.parse(text, Loader=yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.AliasEvent) or getattr(event, "tag", None):
            raise InputError(f"line {line}: a cone file may not use aliases (*) or tags (!)")
        if isinstance(event, yaml.ScalarEvent) and len(event.value) > MAX_VALUE:
            raise InputError(f"line {line}: a value may be {MAX_VALUE:,} characters at most")
        if depth > MAX_NESTING:
            raise InputError(f"line {line}: it is nested more than {MAX_NESTING} deep")


def _key(value: object) -> str:
    return str(value).strip().lower()


def _row(side: str, entries: object, cones: dict[str, Any]) -> Floats:
    """The positions of one side's cones."""
    most = MAX_FEATURES // 2
    if not isinstance(entries, list) or not 2 <= len(entries) <= most:
        raise InputError(f"{side} must be a list of 2 to {most:,} cones, not {brief(entries)}")
    for entry in entries:
        if not isinstance(entry, list) and _key(entry) not in cones:
            raise InputError(f"{side} lists cone {brief(entry)}, which is not in the cone map")
    return np.array(
        [_position(one, one if isinstance(one, list) else cones[_key(one)]) for one in entries]
    )


def _position(cone: object, given: Any) -> Floats:
    try:
        position = np.array(given[:2] if isinstance(given, list) else [], dtype=float)
    except (TypeError, ValueError, OverflowError):
        position = np.array([])
    if position.shape != (2,) or not (np.abs(position) <= MAX_COORDINATE).all():
        raise InputError(f"cone {brief(cone)} must be at [x, y] in metres, not {brief(given)}")
    return position
