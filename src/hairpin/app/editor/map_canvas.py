"""`MapCanvas`: the map, and what the mouse does on it."""

import numpy as np
from imgui_bundle import imgui

from hairpin.app.editor import map_layers
from hairpin.app.editor.map_view import MapPainter, spaced_out
from hairpin.app.editor.state import EditorState
from hairpin.app.editor.tools.tool import Drag, Handles, Tool
from hairpin.app.widgets import theme
from hairpin.util.arrays import Floats

# From the bottom up.
LAYERS = (
    map_layers.draw_backdrop,
    map_layers.draw_ground,
    map_layers.draw_objects,
    map_layers.draw_problems,
    map_layers.draw_start,
    map_layers.draw_racing_line,
    map_layers.draw_radii,
)
_REACH, _SLACK = 10.0, 3.0  # pixels: to pick a handle, and before a click becomes a drag
_HANDLE_GAP = 16.0  # pixels: closer handles aren't all drawn, though all can be picked
_ZOOM_STEP = 1.2
_LEFT, _RIGHT, _MIDDLE = range(3)


class MapCanvas:
    def __init__(self, state: EditorState) -> None:
        self._state = state
        self._drag: Drag | None = None
        self._last = np.zeros(2)  # the last place on the map that was passed to the drag
        self._slack = 0.0  # m
        self._panning = self._panned = False
        self._hot: tuple[Handles, int] | None = None

    @property
    def dragging(self) -> bool:
        return self._drag is not None

    def update(self, tool: Tool, *, hand: bool) -> None:
        """With `hand`, the left button pans too."""
        state, io = self._state, imgui.get_io()
        mouse = np.array(io.mouse_pos)
        over = not io.want_capture_mouse and bool(state.view.rect.holds(mouse))
        if over and io.mouse_wheel:
            state.view.zoom_at(mouse, _ZOOM_STEP**io.mouse_wheel)
        self._pan(over, hand)
        xy = state.view.to_map(mouse)
        state.cursor = xy if over or self._drag else None
        if self._drag:
            self._continue_drag(self._drag, xy)
            return
        self._hot = self._handle_at(tool, xy) if over else None
        if over and imgui.is_mouse_clicked(_LEFT) and not (hand or state.document.dragging):
            self._press(tool, xy)
        elif over and imgui.is_mouse_released(_RIGHT) and not self._panned:
            self.remove_hot()

    def remove_hot(self) -> bool:
        """Remove what the mouse is on. Returns whether there was anything."""
        hot, self._hot = self._hot, None
        if hot and hot[0].remove:
            hot[0].remove(hot[1])
        return hot is not None

    def end_drag(self) -> None:
        self._drag = self._hot = None

    def draw(self, tool: Tool) -> None:
        state, drawing = self._state, imgui.get_background_draw_list()
        painter, rect = MapPainter(state.view, drawing), state.view.rect
        drawing.push_clip_rect(rect[:2], rect[2:])
        with theme.font(14):
            for layer in LAYERS:
                layer(state, painter)
            tool.draw(painter, pointing=self._hot is None and self._drag is None)
            self._draw_handles(tool, painter)
            map_layers.draw_scale_bar(state, painter)
        drawing.pop_clip_rect()

    def _pan(self, over: bool, hand: bool) -> None:
        buttons = (_RIGHT, _MIDDLE, _LEFT) if hand else (_RIGHT, _MIDDLE)
        if over and any(map(imgui.is_mouse_clicked, buttons)):
            self._panning, self._panned = True, False
        elif self._panning and any(map(imgui.is_mouse_down, buttons)):
            self._state.view.pan(tuple(imgui.get_io().mouse_delta))
            self._panned |= any(map(imgui.is_mouse_dragging, buttons))
        else:
            self._panning = False

    def _handle_at(self, tool: Tool, xy: Floats) -> tuple[Handles, int] | None:
        nearest, found = self._state.metres(_REACH), None
        for handles in tool.handles():
            if len(handles.xy) and (gaps := np.hypot(*(handles.xy - xy).T)).min() < nearest:
                nearest, found = gaps.min(), (handles, int(gaps.argmin()))
        return found

    def _press(self, tool: Tool, xy: Floats) -> None:
        state = self._state
        state.document.begin()
        self._last, self._slack = xy, state.metres(_SLACK)
        if self._hot:
            handles, index = self._hot
            aside = handles.xy[index] - xy  # so that it doesn't jump to the cursor
            self._drag = lambda to: handles.move(index, to + aside)
            if handles.of_points:
                state.selected = index
        elif drag := tool.press(xy):
            self._drag = drag
            drag(xy)
        self._hot = None

    def _continue_drag(self, drag: Drag, xy: Floats) -> None:
        if np.hypot(*(xy - self._last)) > self._slack:
            self._last, self._slack = xy, 0.0
            drag(xy)
        if not imgui.is_mouse_down(_LEFT):
            self.end_drag()

    def _draw_handles(self, tool: Tool, painter: MapPainter) -> None:
        selected = self._state.selected
        for handles in tool.handles():
            if len(handles.xy):
                pixels = painter.view.to_screen(handles.xy)
                shown = spaced_out(pixels, _HANDLE_GAP * painter.unit)
                painter.dots(pixels[shown], 4.0 if shown.mean() > 0.8 else 2.2, handles.colour)
                if handles.of_points and selected is not None:
                    painter.dot(handles.xy[selected], 6.0, theme.ACCENT)
        if self._hot:
            handles, index = self._hot
            painter.dot(handles.xy[index], 5.0, theme.ACCENT)
            painter.ring(handles.xy[index], 9.0, theme.TEXT)
