"""Settings that are described once: a field's unit, range and meaning serve every use of it."""

from collections.abc import Iterator, Mapping
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticUndefined

from hairpin.util.errors import InputError, brief, suggest

REQUIRED: Any = PydanticUndefined
_MOST_FAULTS_SHOWN = 5
_PLAIN_RULES = {"tuple_type": "must be a list", "model_type": "must be a table of settings"}


def quantity(default: Any, low: float, high: float, unit: str, meaning: str) -> Any:
    """Describe a number. `unit` is "" for a pure ratio."""
    return Field(default, ge=low, le=high, description=meaning, json_schema_extra={"unit": unit})


def option(default: Any, meaning: str) -> Any:
    """Describe a setting that is not a number."""
    return Field(default, description=meaning)


class Settings(BaseModel):
    """Frozen, validated settings. A bad value or a misspelt name raises `InputError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InputError(explain_faults(type(self), error)) from None

    # Marks this __init__ as pydantic's own, so that nested settings report their whole path.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    def __setattr__(self, name: str, value: object) -> None:
        raise InputError(f"settings are frozen: use change() for a copy with another {name}")

    @model_validator(mode="before")
    @classmethod
    def _refuse_truth_as_number(cls, values: Any) -> Any:
        for name, value in values.items() if isinstance(values, Mapping) else ():
            field = cls.model_fields.get(name) if isinstance(value, bool) else None
            if field and field.json_schema_extra:
                raise ValueError(f"{name} must be a number, not {value}")
        return values

    @classmethod
    def from_data(
        cls, data: object, source: str = "", context: Mapping[str, Any] | None = None
    ) -> Self:
        """Validate plain data. `source` names where it came from, for the message."""
        try:
            return cls.model_validate(data, context=context)
        except ValidationError as error:
            prefix = f"{source}: " if source else ""
            raise InputError(prefix + explain_faults(cls, error)) from None


def explain_faults(model: type[BaseModel], error: ValidationError) -> str:
    faults = error.errors()
    # pydantic drops an item that fails, and then finds the list too short: that is no new fault.
    faults = [fault for fault in faults if fault["type"] != "too_short"] or faults
    lines = [_explain_fault(model, fault) for fault in faults[:_MOST_FAULTS_SHOWN]]
    if len(faults) > len(lines):
        lines.append(f"and {len(faults) - len(lines)} more")
    return "; ".join(lines)


def _explain_fault(model: type[BaseModel], fault: ErrorDetails) -> str:
    place, kind = fault["loc"], fault["type"]
    path = ".".join(str(part) if str(part).isprintable() else repr(part) for part in place)
    for part in place[:-1]:
        if part in model.model_fields:
            model = next(models_in(model.model_fields[str(part)].annotation), model)
    if kind == "extra_forbidden":
        return f"{path} is not a setting: {_suggest_setting(model, str(place[-1]))}"
    if kind == "missing":
        return f"{path} is missing"
    if kind == "value_error":
        return f"{path}{': ' if path else ''}{fault['ctx']['error']}"
    field = model.model_fields.get(str(place[-1])) if place else None
    if field and isinstance(field.json_schema_extra, dict):
        low, high = field.metadata[0].ge, field.metadata[1].le
        what = "a whole number" if int in (field.annotation, *get_args(field.annotation)) else ""
        allowed = f"{what or 'a number'} from {low:g} to {high:g} {field.json_schema_extra['unit']}"
        return f"{path} must be {allowed.strip()}, not {brief(fault['input'])}"
    rule = _PLAIN_RULES.get(kind) or fault["msg"][0].lower() + fault["msg"][1:]
    return f"{path or 'the settings'}: {rule} (found {brief(fault['input'])})"


def _suggest_setting(model: type[BaseModel], name: str) -> str:
    """The name may be misspelt, or may belong one level down."""
    for group, field in model.model_fields.items():
        if any(name in part.model_fields for part in models_in(field.annotation)):
            return f"did you mean '{group}.{name}'?"
    return suggest(name, model.model_fields)


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    """Yield the settings classes that a field's type mentions."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from models_in(argument)
