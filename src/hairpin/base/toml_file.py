"""TOML files that carry a `format` number."""

import tomllib
from typing import Any

from hairpin.base.errors import InputError, brief
from hairpin.base.files import PathLike, read_text


def read_toml(path: PathLike, *, kind: str, newest: int, max_bytes: int) -> dict[str, Any]:
    """Return a file's contents, less its `format`, which must be one that this release knows."""
    return parse_toml(read_text(path, max_bytes=max_bytes), str(path), kind=kind, newest=newest)


def parse_toml(text: str, source: str, *, kind: str, newest: int) -> dict[str, Any]:
    """As `read_toml`, for text already read. `source` names it in messages."""
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: this is not valid TOML: {error}") from None
    version = data.pop("format", None)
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
