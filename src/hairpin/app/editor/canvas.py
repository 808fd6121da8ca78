"""`Canvas`: the map, and what the mouse does on it."""

import numpy as np
from imgui_bundle import imgui

from hairpin.app.editor import ground_layers, line_layer, note_layers
from hairpin.app.editor.desk import Desk
from hairpin.app.editor.pen import Pen, spaced_out
from hairpin.app.editor.tools.tool import Drag, Grips, Tool
from hairpin.app.widgets import theme
from hairpin.util.arrays import Floats

# From the bottom up.
LAYERS = (
    ground_layers.draw_backdrop,
    ground_layers.draw_ground,
    ground_layers.draw_objects,
    note_layers.draw_troubles,
    note_layers.draw_start,
    line_layer.draw_racing_line,
    note_layers.draw_radii,
)
_REACH, _SLACK = 10.0, 3.0  # pixels: to take hold of a grip, and before a click becomes a drag
_GRIP_GAP = 16.0  # pixels: closer grips aren't all drawn, though all can be taken
_ZOOM_STEP = 1.2
_LEFT, _RIGHT, _MIDDLE = range(3)


class Canvas:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._drag: Drag | None = None
        self._last = np.zeros(2)  # where on the map the drag was last told of
        self._slack = 0.0  # m
        self._panning = self._panned = False
        self._hot: tuple[Grips, int] | None = None

    @property
    def dragging(self) -> bool:
        return self._drag is not None

    def update(self, tool: Tool, *, hand: bool) -> None:
        """With `hand`, the left button pans too."""
        desk, io = self._desk, imgui.get_io()
        mouse = np.array(io.mouse_pos)
        over = not io.want_capture_mouse and bool(desk.view.rect.holds(mouse))
        if over and io.mouse_wheel:
            desk.view.zoom_at(mouse, _ZOOM_STEP**io.mouse_wheel)
        self._pan(over, hand)
        xy = desk.view.to_map(mouse)
        desk.cursor = xy if over or self._drag else None
        if self._drag:
            self._carry_on(self._drag, xy)
            return
        self._hot = self._grip_at(tool, xy) if over else None
        if over and imgui.is_mouse_clicked(_LEFT) and not (hand or desk.document.dragging):
            self._press(tool, xy)
        elif over and imgui.is_mouse_released(_RIGHT) and not self._panned:
            self.remove_hot()

    def remove_hot(self) -> bool:
        """Remove what the mouse is on. Returns whether there was anything."""
        hot, self._hot = self._hot, None
        if hot and hot[0].remove:
            hot[0].remove(hot[1])
        return hot is not None

    def let_go(self) -> None:
        self._drag = self._hot = None

    def draw(self, tool: Tool) -> None:
        desk, drawing = self._desk, imgui.get_background_draw_list()
        pen, rect = Pen(desk.view, drawing), desk.view.rect
        drawing.push_clip_rect(rect[:2], rect[2:])
        with theme.font(14):
            for layer in LAYERS:
                layer(desk, pen)
            tool.draw(pen, pointing=self._hot is None and self._drag is None)
            self._draw_grips(tool, pen)
            note_layers.draw_scale_bar(desk, pen)
        drawing.pop_clip_rect()

    def _pan(self, over: bool, hand: bool) -> None:
        buttons = (_RIGHT, _MIDDLE, _LEFT) if hand else (_RIGHT, _MIDDLE)
        if over and any(map(imgui.is_mouse_clicked, buttons)):
            self._panning, self._panned = True, False
        elif self._panning and any(map(imgui.is_mouse_down, buttons)):
            self._desk.view.pan(tuple(imgui.get_io().mouse_delta))
            self._panned |= any(map(imgui.is_mouse_dragging, buttons))
        else:
            self._panning = False

    def _grip_at(self, tool: Tool, xy: Floats) -> tuple[Grips, int] | None:
        nearest, found = self._desk.metres(_REACH), None
        for grips in tool.grips():
            if len(grips.xy) and (gaps := np.hypot(*(grips.xy - xy).T)).min() < nearest:
                nearest, found = gaps.min(), (grips, int(gaps.argmin()))
        return found

    def _press(self, tool: Tool, xy: Floats) -> None:
        desk = self._desk
        desk.document.begin()
        self._last, self._slack = xy, desk.metres(_SLACK)
        if self._hot:
            grips, index = self._hot
            aside = grips.xy[index] - xy  # so that it doesn't jump to the cursor
            self._drag = lambda to: grips.move(index, to + aside)
            if grips.of_points:
                desk.selected = index
        elif drag := tool.press(xy):
            self._drag = drag
            drag(xy)
        self._hot = None

    def _carry_on(self, drag: Drag, xy: Floats) -> None:
        if np.hypot(*(xy - self._last)) > self._slack:
            self._last, self._slack = xy, 0.0
            drag(xy)
        if not imgui.is_mouse_down(_LEFT):
            self.let_go()

    def _draw_grips(self, tool: Tool, pen: Pen) -> None:
        selected = self._desk.selected
        for grips in tool.grips():
            if len(grips.xy):
                pixels = pen.view.to_screen(grips.xy)
                shown = spaced_out(pixels, _GRIP_GAP * pen.unit)
                pen.dots(pixels[shown], 4.0 if shown.mean() > 0.8 else 2.2, grips.colour)
                if grips.of_points and selected is not None:
                    pen.dot(grips.xy[selected], 6.0, theme.ACCENT)
        if self._hot:
            grips, index = self._hot
            pen.dot(grips.xy[index], 5.0, theme.ACCENT)
            pen.ring(grips.xy[index], 9.0, theme.TEXT)
