"""`ProfileGraphs`: the road's height and banking along its length, with a handle per point."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from imgui_bundle import imgui

from hairpin.app.editor.map_view import Rect, spaced_out
from hairpin.app.editor.model import point_edits as edits
from hairpin.app.editor.model.draft import Draft, Road
from hairpin.app.editor.state import EditorState
from hairpin.app.editor.widgets import INFO, pane
from hairpin.app.widgets import theme
from hairpin.content.track.spec import MAX_BANKING, MAX_HEIGHT
from hairpin.util.arrays import Floats
from hairpin.util.charts.ticks import round_up

GRAPHS_HEIGHT = 200.0
_GUTTER = 118.0  # for a graph's name and its axis


@dataclass
class _Graph:
    name: str
    field: str  # of a `Draft` and of its `Road`
    unit: str
    edit: Callable[..., Draft]
    colour: theme.Colour
    share: float  # of the pane's height
    limit: float
    low: float = 0.0
    high: float = 1.0

    def frame(self, values: Floats) -> None:
        """Leave room above and below, to drag into."""
        step = round_up(max(float(np.ptp(values)) / 8, 5.0))
        self.low = float(np.floor(values.min() / step - 2 + 1e-6) * step)
        self.high = float(np.ceil(values.max() / step + 2 - 1e-6) * step)

    def pixels(self, rect: Rect, along: Floats, values: Floats) -> Floats:
        share = (values - self.low) / (self.high - self.low)
        width, height = rect.size
        return np.column_stack([rect.left + along * width, rect.bottom - share * height])


class ProfileGraphs:
    def __init__(self, state: EditorState) -> None:
        self._state = state
        self._graphs = (
            _Graph("Height", "z", " m", edits.set_height, theme.GOOD, 0.58, MAX_HEIGHT),
            _Graph("Banking", "banking", "°", edits.set_banking, INFO, 0.42, MAX_BANKING),
        )
        self._held: tuple[int, float] | None = None  # a point, and its value when it was taken

    def end_drag(self) -> None:
        self._held = None

    def draw(self, rect: Rect, road: Road) -> None:
        unit = theme.scale()
        with pane("strip", rect), theme.font(14):
            top = rect.top + 12 * unit
            for graph in self._graphs:
                bottom = top + graph.share * (rect.size[1] - 36 * unit)
                box = Rect(rect.left + _GUTTER * unit, top, rect.right - 14 * unit, bottom)
                self._handle_input(graph, box, road)
                self._draw_axes(graph, box)
                self._draw_curve(graph, box, road)
                top = bottom + 14 * unit

    def _handle_input(self, graph: _Graph, box: Rect, road: Road) -> None:
        state, margin = self._state, 6 * theme.scale()
        imgui.set_cursor_screen_pos((box.left - margin, box.top))
        imgui.invisible_button(graph.name, imgui.ImVec2(box.size[0] + 2 * margin, box.size[1]))
        state.widgets.places[f"{graph.name} strip"] = box
        if not imgui.is_item_active():
            graph.frame(getattr(road, graph.field))
        elif imgui.is_item_activated():
            distance = (imgui.get_mouse_pos().x - box.left) / box.size[0] * road.total
            state.selected = index = int(np.abs(road.point_distances - distance).argmin())
            self._held = index, float(getattr(state.draft, graph.field)[index])
        elif self._held and imgui.is_mouse_dragging(0, 2) and any(imgui.get_io().mouse_delta):
            index, first = self._held
            rise = -imgui.get_mouse_drag_delta(0, 0).y / box.size[1] * (graph.high - graph.low)
            value = float(np.clip(state.stepped(first + rise, 1.0), -graph.limit, graph.limit))
            reach = edits.soft_reach(state.draft, index)
            state.do_live(f"change the {graph.name.lower()}", graph.edit, index, value, reach)

    def _draw_axes(self, graph: _Graph, box: Rect) -> None:
        draw, unit = imgui.get_window_draw_list(), theme.scale()
        draw.add_rect_filled(box[:2], box[2:], theme.rgba(theme.RAISED, 0.55), 4 * unit)
        at = box.left - (_GUTTER - 10) * unit, box.middle[1] - 7 * unit
        draw.add_text(at, theme.rgba(graph.colour), graph.name)
        for value, y in (graph.high, box.top), (graph.low, box.bottom - 14 * unit):
            text = f"{value:g}{graph.unit}"
            x = box.left - 9 * unit - imgui.calc_text_size(text).x
            draw.add_text((x, y), theme.rgba(theme.MUTED), text)

    def _draw_curve(self, graph: _Graph, box: Rect, road: Road) -> None:
        state, draw, unit = self._state, imgui.get_window_draw_list(), theme.scale()
        ink, values = theme.rgba(graph.colour), getattr(state.draft, graph.field)
        curve = graph.pixels(box, road.distance / road.total, getattr(road, graph.field))
        draw.add_polyline(curve[spaced_out(curve, 2)].tolist(), ink, thickness=2 * unit, flags=0)
        if state.cursor is not None:
            x = box.left + road.nearest(state.cursor)[0] / road.total * box.size[0]
            draw.add_line((x, box.top), (x, box.bottom), theme.rgba(theme.MUTED))
        dots = graph.pixels(box, road.point_distances / road.total, values)
        for dot in dots[spaced_out(dots, 12 * unit)].tolist():
            draw.add_circle_filled(dot, 3.2 * unit, theme.rgba(theme.TEXT))
        if state.selected is not None:
            selected = dots[state.selected].tolist()
            draw.add_circle_filled(selected, 6 * unit, theme.rgba(theme.ACCENT))
