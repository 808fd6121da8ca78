"""Settings in TOML files that carry a `format` number, and that someone may write by hand."""

import re
import tomllib
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from hairpin.util.errors import InputError, brief
from hairpin.util.files.outputs import Kind, saving
from hairpin.util.files.read_write import PathLike, as_path, read_text, text_if_readable
from hairpin.util.settings.dotted_paths import is_list_of_groups
from hairpin.util.settings.fields import models_in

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

_LONGEST_LINE = 70  # of an array, before it is written an item to a line

_MAX_BYTES = 50_000_000
_STRING_OR_COMMENT = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|(#[^\n]*)''',
    re.DOTALL,
)
_NAME = r"""["']?([^\W\d][\w-]*)"""
_KEY = re.compile(rf"^[^\S\n]*{_NAME}[^=\n]*=(.*)", re.MULTILINE)
_TABLE = re.compile(rf"^[^\S\n]*\[\[? *{_NAME}", re.MULTILINE)
_NOT_DATA = re.compile(r"^[^\S\n]*(#|```).*", re.MULTILINE)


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


def respelt(model: type[BaseModel], data: Any) -> Any:
    """A copy of plain data with its names and keywords as `model` spells them.

    "Limited slip" becomes "limited_slip". Free text, such as a name, is left alone.
    """
    if isinstance(data, list):
        return [respelt(model, item) for item in data]
    if not isinstance(data, dict):
        return data
    fields, result = _fields(model), {}
    for given, value in data.items():
        name = given if given in fields else folded(given)
        if name in result:
            raise InputError(f"{brief(given)} is given twice, in different spellings: remove one")
        part, keywords = fields.get(name, (None, {}))
        if isinstance(value, str):
            result[name] = keywords.get(folded(value), value)
        else:
            result[name] = respelt(part, value) if part else value
    return result


def folded(word: str) -> str:
    return re.sub(r"[\s-]", "_", word.strip().lower())


@cache
def _fields(model: type[BaseModel]) -> dict[str, tuple[type[BaseModel] | None, dict[str, str]]]:
    """For each field, the settings that it holds and the keywords that it takes."""
    return {
        name: (next(models_in(field.annotation), None), _keywords(field.annotation))
        for name, field in model.model_fields.items()
    }


def _keywords(annotation: Any) -> dict[str, str]:
    if get_origin(annotation) is Literal:
        return {folded(word): word for word in get_args(annotation) if isinstance(word, str)}
    return {key: word for part in get_args(annotation) for key, word in _keywords(part).items()}


def settings_as_toml(settings: BaseModel, format_number: int) -> str:
    import tomlkit  # here, since most programs never save

    def fill(table: Any, model: BaseModel) -> Any:
        for name, value in model:
            field = type(model).model_fields[name]
            if isinstance(value, BaseModel):
                table[name] = fill(tomlkit.table(), value)
            elif is_list_of_groups(value):
                table[name] = tomlkit.aot()
                table[name].extend(fill(tomlkit.table(), item) for item in value)
            elif value is not None:
                item = tomlkit.item(value)
                if isinstance(item, tomlkit.items.Array):
                    item.multiline(len(item.as_string()) > _LONGEST_LINE)
                extra = field.json_schema_extra
                unit = extra["unit"] if isinstance(extra, dict) else ""
                table[name] = item.comment(f"{unit}{'. ' if unit else ''}{field.description}")
        return table

    document = tomlkit.document()
    document["format"] = format_number
    return tomlkit.dumps(fill(document, settings))


def holding(settings: Collection[str], newest: int, needed: str = "") -> Callable[[Path], bool]:
    """A test of whether a file is made mostly of these settings, in a format that is known.

    The file is not parsed, so that one with a typing mistake is still recognised.
    """

    def holds(path: Path) -> bool:
        text = _NOT_DATA.sub("", text_if_readable(path, _MAX_BYTES) or "").strip()
        opening, *rest = _TABLE.split(text)
        values = {folded(name): value for name, value in _KEY.findall(opening)}
        version = re.match(r"\W*(\d{1,9})\b", values.get("format", ""))
        names = {*values, *map(folded, rest[::2])} - {"format", "name"}
        known = names.intersection(settings)
        return (
            bool(_KEY.match(text) and version and int(version[1]) <= newest)
            and (not names or 2 * len(known) > len(names))
            and (not needed or needed in names)
        )

    return holds


def comments_in(text: str) -> list[str]:
    """
    >>> comments_in('colour = "#ff0000"  # red')
    ['# red']
    """
    return [comment.rstrip() for comment in _STRING_OR_COMMENT.findall(text) if comment]


def with_comments(text: str, comments: list[str]) -> str:
    """The text, headed by any of these comments that it lacks."""
    present = set(comments_in(text))
    return "".join(f"{comment}\n" for comment in comments if comment not in present) + text


def save_toml(path: PathLike, kind: Kind, rewrite: Callable[[str], str]) -> str:
    """Write and return `rewrite(old text)`, with the old line ends. A new file's old text is ""."""
    target = as_path(path)
    with saving(path, kind) as temporary:
        text = rewrite(read_text(path, max_bytes=_MAX_BYTES) if target.exists() else "")
        crlf = target.exists() and b"\r\n" in target.read_bytes()
        temporary.write_text(text, "utf-8", newline="\r\n" if crlf else "\n")
    return text
