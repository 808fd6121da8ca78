"""What the tuning panel lists: a row for each of a car's settings, made from the fields."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from hairpin.content.cars.loading import load_car, preset_names
from hairpin.content.cars.spec import CarSpec
from hairpin.core.vehicle.part import RPM
from hairpin.core.vehicle.powertrain import clutch
from hairpin.core.vehicle.powertrain.differential import Differential
from hairpin.core.vehicle.wheels.grip_curve import GripPoints, MagicFormula
from hairpin.game.tuning import RATE
from hairpin.util.limits import MAX_HZ, MIN_HZ
from hairpin.util.settings.dotted_paths import is_list_of_groups
from hairpin.util.settings.fields import quantity
from hairpin.util.units import STANDARD_GRAVITY

_RATE_FIELD = quantity(
    120, MIN_HZ, MAX_HZ, "Hz", "Steps a second. It is the world's, so it is not saved with the car"
)
_UNIT_ENDINGS = ("_deg_per_s", "_deg", "_rpm")


class SettingRow(NamedTuple):
    path: str
    section: str
    title: str
    field: FieldInfo
    value: Any
    saved: Any

    @property
    def unit(self) -> str:
        extra = self.field.json_schema_extra
        return str(extra["unit"]) if isinstance(extra, dict) else ""

    @property
    def limits(self) -> tuple[float, float] | None:
        """Of a number."""
        rules = self.field.metadata
        return (rules[0].ge, rules[1].le) if self.field.json_schema_extra else None

    @property
    def meaning(self) -> str:
        return (self.field.description or "").replace("`", "")

    @property
    def changed(self) -> bool:
        if isinstance(self.value, BaseModel):  # its parts have rows of their own
            return type(self.value) is not type(self.saved)
        return bool(self.value != self.saved)

    def matches(self, search: str) -> bool:
        text = f"{self.path} {self.section} {self.title} {self.meaning}".lower()
        return all(word in text for word in search.lower().replace("tire", "tyre").split())


def list_rows(spec: CarSpec, saved: CarSpec, hz: float, first_hz: float) -> list[SettingRow]:
    rows = [SettingRow(RATE, "General", "Physics rate", _RATE_FIELD, hz, first_hz)]
    for name, value in spec:
        before = getattr(saved, name)
        if is_list_of_groups(value):
            for n, pair in enumerate(zip(value, before, strict=True)):
                rows += _rows_of(*pair, f"{name}.{n}", _axle_title(n, len(value)))
        elif isinstance(value, BaseModel):
            rows += _rows_of(value, before, name, _title(name))
        else:
            field = CarSpec.model_fields[name]
            rows.append(SettingRow(name, "General", _title(name), field, value, before))
    return rows


def _rows_of(
    group: Any, saved: Any, path: str, section: str, lead: str = ""
) -> Iterator[SettingRow]:
    for name, value in group:
        field, before = type(group).model_fields[name], getattr(saved, name, value)
        row = SettingRow(f"{path}.{name}", section, _title(f"{lead} {name}"), field, value, before)
        if isinstance(value, MagicFormula | GripPoints):
            yield row
            yield from _rows_of(value, before, row.path, section, name)
        elif isinstance(value, BaseModel):
            yield from _rows_of(value, before, row.path, f"{section}: {name}")
        else:
            yield row


def _title(name: str) -> str:
    for ending in _UNIT_ENDINGS:
        name = name.removesuffix(ending)
    words = name.replace("_", " ").strip()
    return "ABS" if words == "abs" else words.capitalize()


def _axle_title(index: int, count: int) -> str:
    return {0: "Front axle", count - 1: "Rear axle"}.get(index, f"Axle {index + 1}")


def automatic_value(row: SettingRow, spec: CarSpec) -> float:
    """The value that the car computes for a setting that is left on auto."""
    roll, pitch, yaw = spec.body.inertia
    packed: Any = clutch.pack(spec.clutch, spec.engine, automatic=True, rigid=False)
    weight_torque = spec.body.mass * STANDARD_GRAVITY * spec.driven_radius
    known: dict[str, float] = {
        "body.roll_inertia": roll,
        "body.pitch_inertia": pitch,
        "body.yaw_inertia": yaw,
        "clutch.max_torque": packed["clutch_torque"],
        "clutch.launch_rpm": packed["launch_spin"] / RPM,
        "tyres.rated_load": spec.rated_load,
        "wheel_radius": spec.wheels.radius,
        "preload": 2 * Differential(kind="limited_slip").transfer_limits(weight_torque)[0],
    }
    return known[row.path if row.path in known else row.path.rpartition(".")[2]]


def usual_value(row: SettingRow, spec: CarSpec) -> float:
    """The value that sets a slider's range. It must not move while the slider does."""
    if row.saved is None:
        return automatic_value(row, spec)
    return float(row.saved or _most_among_presets().get(row.path.rpartition(".")[2], 0.0))


@cache
def _most_among_presets() -> dict[str, float]:
    most: dict[str, float] = {}
    for spec in map(load_car, preset_names()):
        for row in list_rows(spec, spec, 0, 0):
            if row.limits and row.value:
                name = row.path.rpartition(".")[2]
                most[name] = max(most.get(name, 0.0), abs(row.value) / 2)
    return most
