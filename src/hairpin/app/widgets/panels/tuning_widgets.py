"""Controls for numbers, lists and curves. Each returns the new value, or None if it is let be."""

from collections.abc import Callable
from typing import Any

import numpy as np
from imgui_bundle import imgui, implot

from hairpin.app.widgets import theme
from hairpin.app.widgets.panels.tuning_rows import decimals_for
from hairpin.core.math.curves import Curve

_MOST_HANDLES = 24  # a curve with more points than this was sampled, and is edited in its table
_PLOT_HEIGHT = 130
_TABLE_ROWS = 7
_typed: dict[int, float] = {}  # what is being typed into a widget, by its id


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


def _places(value: float, decimals: int) -> int:
    """No fewer than show the value, so that clicking in and out of it changes nothing."""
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


def text_box(value: str, hint: str = "") -> str | None:
    imgui.set_next_item_width(-1)
    _, text = imgui.input_text_with_hint("##value", hint, value)
    return text if imgui.is_item_deactivated_after_edit() else None


def choice(value: Any, labels: dict[Any, str]) -> list[Any]:
    """The new choice in a list, since it may be None itself."""
    imgui.set_next_item_width(-1)
    values = list(labels)
    changed, index = imgui.combo("##value", values.index(value), list(labels.values()), 12)
    return [values[index]] if changed else []


def each_gear(values: tuple[Any, ...], edit: Callable[[int, Any], Any]) -> tuple[Any, ...] | None:
    edited = None
    for gear, value in enumerate(values):
        imgui.push_id(gear)
        imgui.align_text_to_frame_padding()
        theme.write(f"Gear {gear + 1}", theme.MUTED)
        imgui.same_line(70 * theme.scale())
        if (new := edit(gear, value)) is not None:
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
    width = (
        imgui.get_content_region_avail().x - 2 * side
    ) / 2 - 2 * imgui.get_style().item_spacing.x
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
