"""The reference tables of the docs, made from the settings' own fields."""

import inspect
from typing import Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from hairpin.util.settings.fields import models_in


def settings_reference(model: type[BaseModel]) -> str:
    """Markdown with a table for each group of settings. A group used twice is described once."""
    places: dict[type[BaseModel], list[str]] = {}

    def visit(group: type[BaseModel], path: str) -> None:
        places.setdefault(group, []).append(path)
        for name, field in group.model_fields.items():
            step = f"{name}.N" if get_origin(field.annotation) is tuple else name
            for part in models_in(field.annotation):
                visit(part, f"{path}.{step}".lstrip("."))

    visit(model, "")
    return "\n".join(_section(group, paths) for group, paths in places.items())


def _section(group: type[BaseModel], paths: list[str]) -> str:
    fields = group.model_fields.items()
    rows = [_row(name, field) for name, field in fields if not any(models_in(field.annotation))]
    title = ", ".join(f"`{path}`" for path in paths if path)
    heading = [f"## {title}", "", inspect.getdoc(group) or "", ""] if title else []
    table = ["| Name | Default | Allowed | Meaning |", "| --- | --- | --- | --- |", *rows]
    return "\n".join([*heading, *table, ""])


def _row(name: str, field: FieldInfo) -> str:
    allowed, default = "", field.default
    if isinstance(field.json_schema_extra, dict):
        low, high = field.metadata[0].ge, field.metadata[1].le
        allowed = f"{low:,.10g} to {high:,.10g} {field.json_schema_extra['unit']}".strip()
    elif get_origin(field.annotation) is Literal:
        allowed = ", ".join(get_args(field.annotation))
    elif bool in (field.annotation, *get_args(field.annotation)):
        allowed = "true, false"
    shown = "required" if field.is_required() else "" if default is None else str(default).lower()
    shown = shown.removesuffix(".0").replace("(", "[").replace(")", "]")
    return f"| `{name}` | {shown} | {allowed} | {field.description} |"
