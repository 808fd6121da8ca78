"""TOML files that carry a `format` number."""

import re
import tomllib
from typing import Any

from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike, read_text

_DEEPEST = 20
_LARGEST = 10**308  # as for a float
_PASTED = str.maketrans("\u00a0\u202f\u3000“”„‘’−", '   """\'\'-')  # by a word processor
_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)
_TRUTH = re.compile(r"(?<==)[ \t]*(true|false)(?=[ \t]*([#,}]|$))", re.IGNORECASE | re.MULTILINE)
_HINTS = (
    (r"=\s*[-+]?\d+,\d+\s*(#|$)", "write numbers with a decimal point and no commas"),
    (r"=\s*[-+]?\.\d", "put a 0 before the decimal point"),
    (r"=\s*[-+]?[\d.]+ *[^\W\deE_]", "leave the unit out"),
    (r'=\s*"[^"]*\\', "write paths with / instead of \\"),
    (r"=\s*(?!true|false)[^\W\d]", "put text in quotes"),
)


def read_toml(path: PathLike, *, kind: str, newest: int, max_bytes: int) -> dict[str, Any]:
    """Return a file's contents, less its `format`, which must be one that this release knows."""
    return parse_toml(read_text(path, max_bytes=max_bytes), str(path), kind=kind, newest=newest)


def parse_toml(text: str, source: str, *, kind: str, newest: int) -> dict[str, Any]:
    """As `read_toml`, for text already read. `source` names it in messages."""
    try:
        data = _parse(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: this is not valid TOML: {error}{_hint(text, error)}") from None
    _check_size(data, source)
    version = data.pop(next((key for key in data if key.lower() == "format"), "format"), None)
    if isinstance(version, str) and re.fullmatch("[0-9]{1,9}", version):
        version = int(version)
    if version is None:
        raise InputError(f"{source}: a {kind} file must begin with `format = {newest}`")
    if type(version) is not int or version < 1:
        raise InputError(f"{source}: format must be a whole number, 1 or more: {brief(version)}")
    if version > newest:
        raise InputError(
            f"{source}: this {kind} file has format {version}, and this hairpin reads up to "
            f"{newest}: upgrade hairpin to open it"
        )
    return data


def _parse(text: str) -> dict[str, Any]:
    """Valid text is taken as it is. Otherwise, first undo what pasting it may have done."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        mended = _TRUTH.sub(lambda word: word[0].lower(), _FENCE.sub("", text.translate(_PASTED)))
        if mended == text:
            raise
    return tomllib.loads(mended)


def _check_size(data: dict[str, Any], source: str) -> None:
    """Python can't so much as quote what is thousands of levels deep, or of digits long."""
    level: list[Any] = [data]
    for _ in range(_DEEPEST):
        if any(type(value) is int and abs(value) > _LARGEST for value in level):
            raise InputError(f"{source}: a number is too large: the limit is {_LARGEST:g}")
        tables = [value for one in level if type(one) is dict for value in one.values()]
        level = tables + [value for one in level if type(one) is list for value in one]
    if level:
        raise InputError(f"{source}: it is nested more than {_DEEPEST} deep")


def _hint(text: str, error: Exception) -> str:
    """Quote the line at fault and, if its mistake is a common one, say how to mend it."""
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1 if place else -1].strip()[:200]
    advice = next((f": {hint}" for form, hint in _HINTS if re.search(form, line)), "")
    return f", in {brief(line)}{advice}" if line else ""
