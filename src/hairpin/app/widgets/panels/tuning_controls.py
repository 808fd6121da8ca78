"""Choosing and drawing a setting's control. Each returns the changes asked for, by their paths."""

import re
from collections.abc import Callable
from typing import Any, Literal, TypeAlias, get_args, get_origin

import numpy as np
from imgui_bundle import imgui

from hairpin.app.widgets.panels import tuning_widgets as widgets
from hairpin.app.widgets.panels.tuning_rows import Row, automatic_value, usable_range, usual_value
from hairpin.content.cars.spec import CarSpec
from hairpin.core.math.curves import Curve
from hairpin.core.vehicle.grip_curve import GripPoints, MagicFormula
from hairpin.game.tuning import RATE, Garage

Changes: TypeAlias = dict[str, Any]
Control: TypeAlias = Callable[[Row, Garage], Changes]

_NEXT_GEAR = 0.85  # of the ratio before it
_SAMPLED_SLIPS = (0.02, 0.05, 0.08, 0.12, 0.17, 0.25, 0.4, 0.7, 1.0)
_FIRST_PAINT = "#d03a2f"


def control_for(row: Row) -> Control:
    kind = row.field.annotation
    if row.path in _BY_PATH:
        return _BY_PATH[row.path]
    if row.limits:
        return _optional_number if row.field.default is None else _number
    if isinstance(row.value, MagicFormula | GripPoints):
        return _kind_of_curve
    if get_origin(kind) is Literal or kind == bool | None:
        return _choice
    by_type: dict[Any, Control] = {bool: _tick, str: _text, str | None: _text, Curve: _curve}
    return by_type[kind]


def _set(row: Row, value: Any) -> Changes:
    return {} if value is None else {row.path: value}


def _number(row: Row, garage: Garage) -> Changes:
    assert row.limits is not None
    whole = row.field.annotation is int or row.path == RATE
    span = row.limits if whole else usable_range(row.limits, usual_value(row, garage.saved))
    return _set(row, widgets.slider(row.value, span, row.unit, whole))


def _optional_number(row: Row, garage: Garage) -> Changes:
    """It shows what the car has worked out, until the slider is moved."""
    toggled, automatic = imgui.checkbox("auto", row.value is None)
    imgui.same_line()
    if row.value is None:
        row = row._replace(value=float(f"{automatic_value(row, garage.car.spec):.3g}"))
    changes = _number(row, garage)
    return {row.path: None if automatic else row.value} if toggled else changes


def _tick(row: Row, garage: Garage) -> Changes:
    changed, value = imgui.checkbox("##value", row.value)
    return {row.path: value} if changed else {}


def _choice(row: Row, garage: Garage) -> Changes:
    labels: dict[Any, str] = {None: "auto", True: "on", False: "off"}
    if get_origin(row.field.annotation) is Literal:
        labels = {name: name.replace("_", " ") for name in get_args(row.field.annotation)}
    chosen = widgets.choice(row.value, labels)
    return {row.path: chosen[0]} if chosen else {}


def _text(row: Row, garage: Garage) -> Changes:
    text = widgets.text_box(row.value or "", hint="none")
    if text is None:
        return {}
    return {row.path: text if row.field.annotation is str else text.strip() or None}


def _colour(row: Row, garage: Garage) -> Changes:
    toggled, automatic = imgui.checkbox("auto", row.value is None)
    if toggled:
        return {row.path: None if automatic else _FIRST_PAINT}
    if automatic:
        return {}
    imgui.same_line()
    imgui.set_next_item_width(-1)
    parts = [part / 255 for part in bytes.fromhex(row.value[1:])]
    changed, parts = imgui.color_edit3("##value", parts, imgui.ColorEditFlags_.display_hex)
    levels = bytes(min(max(round(255 * part), 0), 255) for part in parts)
    return {row.path: f"#{levels.hex()}"} if changed else {}


def _curve(row: Row, garage: Garage) -> Changes:
    names = re.search(r"\[(.+), (.+)\]", row.meaning)
    imgui.new_line()
    axes = (names[1], names[2].replace(" of full lock", "")) if names else ("", "")
    saved = row.saved
    if row.path.endswith(".points") and saved is row.value:
        saved = _as_points(getattr(garage.saved.tyres, row.path.split(".")[1]))
    return _set(row, widgets.curve(row.value, saved, axes))


def _as_points(curve: MagicFormula | GripPoints) -> Curve:
    if isinstance(curve, GripPoints):
        return curve.points
    grips = np.maximum(curve.grip(_SAMPLED_SLIPS), 0).round(3).tolist()
    return tuple(zip(_SAMPLED_SLIPS, grips, strict=True))


def _kind_of_curve(row: Row, garage: Garage) -> Changes:
    labels = {MagicFormula: "Magic Formula", GripPoints: "points"}
    for kind in widgets.choice(type(row.value), labels):
        if isinstance(row.saved, kind):
            return {row.path: row.saved}
        return {row.path: _as_points(row.value) if kind is GripPoints else row.field.default}
    return {}


def _ratios(row: Row, garage: Garage) -> Changes:
    ratios, span = row.value, (max(min(row.saved) / 2, 0.05), min(max(row.saved) * 2, 100))
    if imgui.button("Add a gear"):
        return _with_gears(garage.car.spec, (*ratios, round(ratios[-1] * _NEXT_GEAR, 3)))
    imgui.same_line()
    if imgui.button("Remove"):
        return _with_gears(garage.car.spec, ratios[:-1])
    return _set(row, widgets.each_gear(ratios, lambda _, ratio: widgets.slider(ratio, span)))


def _with_gears(spec: CarSpec, ratios: tuple[float, ...]) -> Changes:
    """A list of efficiencies must keep step with the gears."""
    changes: Changes = {"gearbox.ratios": ratios}
    if isinstance(each := spec.gearbox.efficiency, tuple):
        changes["gearbox.efficiency"] = (*each, each[-1])[: len(ratios)]
    return changes


def _efficiency(row: Row, garage: Garage) -> Changes:
    spec, value = garage.car.spec, row.value
    toggled, by_gear = imgui.checkbox("by gear", isinstance(value, tuple))
    if toggled and by_gear:
        return {row.path: (value,) * len(spec.gearbox.ratios)}
    if toggled:
        return {row.path: value[0][0][1] if isinstance(value[0], tuple) else value[0]}
    if not by_gear:
        imgui.same_line()
        return _set(row, widgets.slider(value, (0, 1)))
    lossless = ((0.0, 1.0), (garage.saved.engine.redline_rpm, 1.0))
    return _set(row, widgets.each_gear(value, lambda _, one: _gear_efficiency(one, lossless)))


def _gear_efficiency(value: float | Curve, lossless: Curve) -> float | Curve | None:
    toggled, _ = imgui.checkbox("by revs", isinstance(value, tuple))
    if isinstance(value, tuple):
        return value[0][1] if toggled else widgets.curve(value, lossless, ("rpm", "efficiency"))
    if toggled:
        return tuple((rpm, value) for rpm, _ in lossless)
    imgui.same_line()
    return widgets.slider(value, (0, 1))


_BY_PATH: dict[str, Control] = {
    "gearbox.ratios": _ratios,
    "gearbox.efficiency": _efficiency,
    "appearance.colour": _colour,
}
