"""The tuning panel's controls. A setting's returns changes by path; a widget, a value or None."""

import math
import re
from collections.abc import Callable
from typing import Any, Literal, TypeAlias, get_args, get_origin

import numpy as np
from imgui_bundle import imgui, implot

from hairpin.app.widgets import theme
from hairpin.app.widgets.panels.tuning_rows import SettingRow, automatic_value, usual_value
from hairpin.content.cars.spec import CarSpec
from hairpin.core.math.curves import Curve
from hairpin.core.vehicle.wheels.grip_curve import GripPoints, MagicFormula
from hairpin.game.tuning import RATE, CarTuning

Changes: TypeAlias = dict[str, Any]
Control: TypeAlias = Callable[[SettingRow, CarTuning], Changes]

_NEXT_GEAR = 0.85  # of the ratio before it
_SAMPLED_SLIPS = (0.02, 0.05, 0.08, 0.12, 0.17, 0.25, 0.4, 0.7, 1.0)
_FIRST_PAINT = "#d03a2f"
_MOST_HANDLES = 24  # a curve with more points than this was sampled, and is edited in its table
_PLOT_HEIGHT = 130
_TABLE_ROWS = 7
_REACH = 3.0  # a slider runs to this many times the saved value
_typed: dict[int, float] = {}  # what is being typed into a widget, by its id


def control_for(row: SettingRow) -> Control:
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


def _set(row: SettingRow, value: Any) -> Changes:
    return {} if value is None else {row.path: value}


def _number(row: SettingRow, tuning: CarTuning) -> Changes:
    assert row.limits is not None
    whole = row.field.annotation is int or row.path == RATE
    span = row.limits if whole else usable_range(row.limits, usual_value(row, tuning.saved))
    return _set(row, slider(row.value, span, row.unit, whole))


def _optional_number(row: SettingRow, tuning: CarTuning) -> Changes:
    """It shows what the car has worked out, until the slider is moved."""
    toggled, automatic = imgui.checkbox("auto", row.value is None)
    imgui.same_line()
    if row.value is None:
        row = row._replace(value=float(f"{automatic_value(row, tuning.car.spec):.3g}"))
    changes = _number(row, tuning)
    return {row.path: None if automatic else row.value} if toggled else changes


def _tick(row: SettingRow, tuning: CarTuning) -> Changes:
    changed, value = imgui.checkbox("##value", row.value)
    return {row.path: value} if changed else {}


def _choice(row: SettingRow, tuning: CarTuning) -> Changes:
    labels: dict[Any, str] = {None: "auto", True: "on", False: "off"}
    if get_origin(row.field.annotation) is Literal:
        labels = {name: name.replace("_", " ") for name in get_args(row.field.annotation)}
    chosen = choice(row.value, labels)
    return {row.path: chosen[0]} if chosen else {}


def _text(row: SettingRow, tuning: CarTuning) -> Changes:
    imgui.set_next_item_width(-1)
    _, text = imgui.input_text_with_hint("##value", "none", row.value or "")
    if not imgui.is_item_deactivated_after_edit():
        return {}
    return {row.path: text if row.field.annotation is str else text.strip() or None}


def _colour(row: SettingRow, tuning: CarTuning) -> Changes:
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


def _curve(row: SettingRow, tuning: CarTuning) -> Changes:
    names = re.search(r"\[(.+), (.+)\]", row.meaning)
    imgui.new_line()
    axes = (names[1], names[2].replace(" of full lock", "")) if names else ("", "")
    saved = row.saved
    if row.path.endswith(".points") and saved is row.value:
        saved = _as_points(getattr(tuning.saved.tyres, row.path.split(".")[1]))
    return _set(row, curve(row.value, saved, axes))


def _as_points(curve: MagicFormula | GripPoints) -> Curve:
    if isinstance(curve, GripPoints):
        return curve.points
    grips = np.maximum(curve.grip(_SAMPLED_SLIPS), 0).round(3).tolist()
    return tuple(zip(_SAMPLED_SLIPS, grips, strict=True))


def _kind_of_curve(row: SettingRow, tuning: CarTuning) -> Changes:
    labels = {MagicFormula: "Magic Formula", GripPoints: "points"}
    for kind in choice(type(row.value), labels):
        if isinstance(row.saved, kind):
            return {row.path: row.saved}
        return {row.path: _as_points(row.value) if kind is GripPoints else row.field.default}
    return {}


def _ratios(row: SettingRow, tuning: CarTuning) -> Changes:
    ratios, span = row.value, (max(min(row.saved) / 2, 0.05), min(max(row.saved) * 2, 100))
    if imgui.button("Add a gear"):
        return _with_gears(tuning.car.spec, (*ratios, round(ratios[-1] * _NEXT_GEAR, 3)))
    imgui.same_line()
    if imgui.button("Remove"):
        return _with_gears(tuning.car.spec, ratios[:-1])
    return _set(row, each_gear(ratios, lambda ratio: slider(ratio, span)))


def _with_gears(spec: CarSpec, ratios: tuple[float, ...]) -> Changes:
    """A list of efficiencies must keep step with the gears."""
    changes: Changes = {"gearbox.ratios": ratios}
    if isinstance(each := spec.gearbox.efficiency, tuple):
        changes["gearbox.efficiency"] = (*each, each[-1])[: len(ratios)]
    return changes


def _efficiency(row: SettingRow, tuning: CarTuning) -> Changes:
    spec, value = tuning.car.spec, row.value
    toggled, by_gear = imgui.checkbox("by gear", isinstance(value, tuple))
    if toggled and by_gear:
        return {row.path: (value,) * len(spec.gearbox.ratios)}
    if toggled:
        return {row.path: value[0][0][1] if isinstance(value[0], tuple) else value[0]}
    if not by_gear:
        imgui.same_line()
        return _set(row, slider(value, (0, 1)))
    lossless = ((0.0, 1.0), (tuning.saved.engine.redline_rpm, 1.0))
    return _set(row, each_gear(value, lambda one: _gear_efficiency(one, lossless)))


def _gear_efficiency(value: float | Curve, lossless: Curve) -> float | Curve | None:
    toggled, _ = imgui.checkbox("by revs", isinstance(value, tuple))
    if isinstance(value, tuple):
        return value[0][1] if toggled else curve(value, lossless, ("rpm", "efficiency"))
    if toggled:
        return tuple((rpm, value) for rpm, _ in lossless)
    imgui.same_line()
    return slider(value, (0, 1))


_BY_PATH: dict[str, Control] = {
    "gearbox.ratios": _ratios,
    "gearbox.efficiency": _efficiency,
    "appearance.colour": _colour,
}


def slider(
    value: float, span: tuple[float, float], unit: str = "", whole: bool = False
) -> float | None:
    """It fills the line. Ctrl+click takes a typed value, which may lie outside the span."""
    low, high = span
    decimals = 0 if whole else decimals_for(high - low)
    flags: int = imgui.SliderFlags_.no_round_to_format
    if low > 0 and high > 5 * low:  # so that half and double are equally far
        flags |= imgui.SliderFlags_.logarithmic
        decimals = 0 if whole else decimals_for(3 * low)
    shown = f"%.{_places(value, decimals)}f {unit.replace('%', '%%')}".strip()
    imgui.set_next_item_width(-1)
    moved = _settled(*imgui.slider_float("##value", value, low, high, shown, flags), decimals)
    return round(moved) if whole and moved is not None else moved


def usable_range(limits: tuple[float, float], usual: float) -> tuple[float, float]:
    """The part of a setting's limits that a slider spans, since the limits are very wide.

    >>> usable_range((1, 100_000), 1200), usable_range((0, 1), 0.1)
    ((400.0, 3600.0), (0, 1))
    """
    low, high = limits
    if not usual or (-1 <= low <= 0.01 and 0.9 <= high <= 1):  # a share, or the like
        return limits
    reach = _REACH * abs(usual)
    return max(low, abs(usual) / _REACH if low > 0 else -reach), min(high, reach)


def decimals_for(span: float) -> int:
    """The decimals for a few hundred steps along a slider: negative for tens and hundreds."""
    return 2 - math.floor(math.log10(span / 2))


def _places(value: float, decimals: int) -> int:
    """Enough decimals to show the value exactly, so that clicking in and out changes nothing."""
    return max(decimals, len(np.format_float_positional(value, 5, fractional=False).split(".")[1]))


def _settled(changed: bool, value: float, decimals: int) -> float | None:
    """A drag acts at once, but typing waits for Enter, or a mass of 1200 would pass through 1."""
    item = imgui.get_item_id()
    typing = imgui.is_item_active() and imgui.internal.temp_input_is_active(item)
    if typing:
        _typed.setdefault(item, np.nan)
    if item not in _typed:
        return round(value, decimals) if changed else None
    if changed:
        _typed[item] = float(f"{value:.7g}")  # ImGui's floats hold no more digits
    if typing:
        return None
    return None if np.isnan(typed := _typed.pop(item)) else typed


def choice(value: Any, labels: dict[Any, str]) -> list[Any]:
    """The new choice in a list, since it may be None itself."""
    imgui.set_next_item_width(-1)
    values = list(labels)
    changed, index = imgui.combo("##value", values.index(value), list(labels.values()), 12)
    return [values[index]] if changed else []


def each_gear(values: tuple[Any, ...], edit: Callable[[Any], Any]) -> tuple[Any, ...] | None:
    edited = None
    for gear, value in enumerate(values):
        imgui.push_id(gear)
        imgui.align_text_to_frame_padding()
        theme.write(f"Gear {gear + 1}", theme.MUTED)
        imgui.same_line(70 * theme.scale())
        if (new := edit(value)) is not None:
            edited = (*values[:gear], new, *values[gear + 1 :])
        imgui.pop_id()
    return edited


def curve(points: Curve, saved: Curve, names: tuple[str, str]) -> Curve | None:
    """A plot whose points can be dragged, over the saved curve, and a table of them."""
    reach = np.maximum(np.max(saved, axis=0) * (1.15, 1.5), 0.1).tolist()
    edited = _plot(points, saved, names, reach)
    if imgui.tree_node(f"{len(points)} points###points"):
        edited = _table(points, reach) or edited
        imgui.tree_pop()
    return edited


def _plot(points: Curve, saved: Curve, names: tuple[str, str], reach: list[float]) -> Curve | None:
    size = imgui.ImVec2(-1, _PLOT_HEIGHT * theme.scale())
    flags = implot.Flags_.canvas_only | implot.Flags_.no_frame
    with theme.font(12):
        if not implot.begin_plot("##curve", size, flags):
            return None
        implot.setup_axes(*names)
        implot.setup_axes_limits(0, reach[0], 0, reach[1], implot.Cond_.always)
        for label, line, colour in (("saved", saved, theme.MUTED), ("now", points, theme.ACCENT)):
            xs, ys = np.array(line, float).T.copy()
            look = implot.Spec(line_color=imgui.ImVec4(*colour), line_weight=2 * theme.scale())
            implot.plot_line(label, xs, ys, look)
        edited = _handles(points, reach) if len(points) <= _MOST_HANDLES else None
        implot.end_plot()
    return edited


def _handles(points: Curve, reach: list[float]) -> Curve | None:
    edited, colour = None, imgui.ImVec4(*theme.ACCENT)
    for n, point in enumerate(points):
        moved, x, y, *_ = implot.drag_point(n, *point, colour, 4 * theme.scale())
        if moved:
            x, y = (
                round(min(max(part, 0.0), most), decimals_for(most))
                for part, most in zip((x, y), reach, strict=True)
            )
            before, after = points[:n], points[n + 1 :]
            passed = (before and x <= before[-1][0]) or (after and x >= after[0][0])
            edited = (*before, (point[0] if passed else x, y), *after)
    return edited


def _table(points: Curve, reach: list[float]) -> Curve | None:
    height = min(len(points), _TABLE_ROWS) * imgui.get_frame_height_with_spacing()
    edited = None
    if imgui.begin_child("table", imgui.ImVec2(0, height)):
        clipper = imgui.ListClipper()
        clipper.begin(len(points))
        while clipper.step():
            for n in range(clipper.display_start, clipper.display_end):
                imgui.push_id(n)
                edited = _table_row(points, n, reach) or edited
                imgui.pop_id()
    imgui.end_child()
    return edited


def _table_row(points: Curve, n: int, reach: list[float]) -> Curve | None:
    edited, point, side = None, list(points[n]), imgui.get_frame_height()
    gap = imgui.get_style().item_spacing.x
    width = (imgui.get_content_region_avail().x - 2 * side) / 2 - 2 * gap
    for axis, most in enumerate(reach):
        decimals = decimals_for(most)
        imgui.set_next_item_width(width)
        shown = f"%.{_places(point[axis], decimals)}f"
        dragged = imgui.drag_float(f"##{axis}", point[axis], most / 400, 0, 10 * most, shown)
        if (new := _settled(*dragged, decimals)) is not None:
            point[axis] = new
            edited = (*points[:n], (point[0], point[1]), *points[n + 1 :])
        imgui.same_line()
    if imgui.button("+", imgui.ImVec2(side, side)):
        after = points[n + 1] if n + 1 < len(points) else (point[0] + reach[0] / 5, point[1])
        between = ((point[0] + after[0]) / 2, (point[1] + after[1]) / 2)
        edited = (*points[: n + 1], between, *points[n + 1 :])
    imgui.same_line()
    if imgui.button("−", imgui.ImVec2(side, side)) and len(points) > 1:
        edited = (*points[:n], *points[n + 1 :])
    return edited
