"""Formula Student cone maps in YAML: two files in one folder, either of which finds the other.

`cone_map_N.yaml` gives each cone's id and [x, y]. `boundaries_N.yaml` lists the ids of the `left`
and `right` cones. A single file may list the positions themselves instead, as simulators' do.
"""

import re
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from hairpin.content.formats.track.imported import Imported, Request, centre_line
from hairpin.content.tracing.cones import between, facing_forward, in_order, stood_back
from hairpin.content.track.spec import MAX_COORDINATE, MAX_FEATURES
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import read_text

MAX_BYTES = 1_000_000
MAX_NESTING = 10
MAX_VALUE = 2_000  # characters; a much longer number could not even be quoted in a message
_MAP, _BOUNDARIES = "cone_map", "boundaries"
_KIND = re.compile(r"cone[_ -]?map|boundaries")
_SUFFIXES = (".yaml", ".yml")
_SIDES = ("left", "right")
_SIDE = re.compile(r"(?:cones?[_ -]?)?(left|right|blue|yellow)(?:[_ -]?(?:cones?|boundary))?")
_CLOSED = "lanesfirstwithlastconnected"  # PacSim's
_CONE = {"length": 0.23, "width": 0.23, "height": 0.33}  # m, as in the rules
_CAR_PARK = {"auto_kerbs": False, "gate_spacing": 10.0, "runoff": {"surface": "tarmac"}}


def read_cones(text: str, request: Request) -> Imported:
    return from_cone_lists(_parse(text), request)


def lists_cones(document: object) -> bool:
    """Whether a file's content has a left and a right row."""
    return isinstance(document, dict) and {*_SIDES} <= _layout(document).keys()


def from_cone_lists(document: dict[Any, Any], request: Request) -> Imported:
    """The road between the two rows, with the cones standing just off its edges."""
    cones, boundaries = _both_files(_layout(document), request.path)
    left, right = (_row(side, boundaries.get(side), cones) for side in _SIDES)
    both = np.vstack([left, right])
    spare = len(cones) - len(np.unique(both, axis=0))
    note = f"cones on neither boundary were left out: {spare} in all"
    if request.closed is None and isinstance(stated := boundaries.get(_CLOSED), bool):
        request = request._replace(closed=stated)
    # PacSim carries an edge on past its real cones with points of this class.
    real = [
        not (isinstance(entry, dict) and _key(entry.get("class")) == "invisible")
        for side in _SIDES
        for entry in boundaries[side]
    ]
    return from_cones(left, right, request, [note] if spare > 0 else [], standing=both[real])


def from_cones(
    left: Floats,
    right: Floats,
    request: Request,
    guesses: list[str],
    *,
    standing: Floats | None = None,
    sided: bool = False,
) -> Imported:
    """Rows are x and y, in any order. If `sided`, the sides set the direction, and not the list."""
    if (count := len(left) + len(right)) > MAX_FEATURES:
        raise InputError(f"it has {count:,} cones, and the limit is {MAX_FEATURES:,}")
    marking = np.unique(np.vstack([left, right]) if standing is None else standing, axis=0)
    rows = in_order(left, right)
    if rows.sorted:
        guesses.append("its cones are not listed along the road, so they were put in order")
    closed = request.closed
    if closed is None:
        closed = rows.ring
        kind = "end where they begin, so it is a lap" if closed else "don't close, so it is a stage"
        guesses.append(f"its rows of cones {kind}")
    left = facing_forward(rows.left, rows.right, closed) if sided else rows.left
    line, widths = between(left, rows.right, closed)
    columns = dict(zip(("x", "y", *_SIDES), np.hstack([line, widths]).round(4).T, strict=True))
    # At another width, the cones would no longer mark the edges.
    places = stood_back(marking, line, _CONE["width"]).round(4).tolist()
    props = [{"x": x, "y": y, **_CONE} for x, y in places if request.width is None]
    return centre_line(columns, request, closed, guesses, props=props, **_CAR_PARK)


def _layout(document: dict[Any, Any]) -> dict[str, Any]:
    """The table that holds the rows, perhaps nested in another, with its keys in one spelling."""
    inner = (value for value in document.values() if isinstance(value, dict))
    tables = [{_name(key): value for key, value in one.items()} for one in (document, *inner)]
    return next((table for table in tables if table.keys() & _SIDES), tables[0])


def _name(key: object) -> str:
    side = _SIDE.fullmatch(_key(key))
    return _key(key) if side is None else _SIDES[side[1] in ("right", "yellow")]


def _both_files(given: dict[str, Any], path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The cones by id, and the boundaries."""
    if not any(side in given for side in _SIDES):
        return given, _read_partner(path, _BOUNDARIES)
    match given.get("left"):
        case [list() | dict(), *_] | []:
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
            return _layout(_parse(text))
        except InputError as error:
            raise InputError(f"{other.name}: {error}") from None
    raise InputError(f"a cone map is two files, and its folder has no {brief(wanted + '.yaml')}")


def _parse(text: str) -> dict[Any, Any]:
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
    return document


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
        if not isinstance(entry, list | dict) and _key(entry) not in cones:
            raise InputError(f"{side} lists cone {brief(entry)}, which is not in the cone map")
    return np.array(
        [
            _position(one, one if isinstance(one, list | dict) else cones[_key(one)])
            for one in entries
        ]
    )


def _position(cone: object, given: Any) -> Floats:
    if isinstance(given, dict):
        given = given.get("position", given)
    if isinstance(given, dict) and {"x", "y"} <= given.keys():
        given = [given["x"], given["y"]]
    try:
        position = np.array(given[:2] if isinstance(given, list) else [], dtype=float)
    except (TypeError, ValueError, OverflowError):
        position = np.array([])
    if position.shape != (2,) or not (np.abs(position) <= MAX_COORDINATE).all():
        raise InputError(f"cone {brief(cone)} must be at [x, y] in metres, not {brief(given)}")
    return position
