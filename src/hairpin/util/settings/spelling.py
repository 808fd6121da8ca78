"""Names and keywords in a hand-written file, whatever their letter case."""

import re
from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from hairpin.util.errors import InputError, brief
from hairpin.util.settings.fields import models_in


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
