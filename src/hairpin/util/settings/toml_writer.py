"""Writing settings as TOML in which each value is followed by its unit and meaning."""

from typing import Any

from pydantic import BaseModel

_LONGEST_LINE = 70  # of an array, before it is written an item to a line


def settings_as_toml(settings: BaseModel, format_number: int) -> str:
    import tomlkit  # here, since most programs never save

    def fill(table: Any, model: BaseModel) -> Any:
        for name, value in model:
            field = type(model).model_fields[name]
            if isinstance(value, BaseModel):
                table[name] = fill(tomlkit.table(), value)
            elif isinstance(value, tuple) and value and isinstance(value[0], BaseModel):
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
