"""The tools that work anywhere on the map: paint, barriers and cones."""

from functools import partial

import numpy as np
import shapely
from imgui_bundle import imgui

from hairpin.app.editor.map_layers import BARRIER, CONE, surface_colour
from hairpin.app.editor.map_view import MapPainter
from hairpin.app.editor.model import feature_edits as edits
from hairpin.app.editor.model.feature_edits import erase, paint
from hairpin.app.editor.tools.tool import Drag, Handles, Tool
from hairpin.app.widgets import theme
from hairpin.app.widgets.theme import paragraph
from hairpin.util.arrays import Floats

_COLUMNS = 3
_WOBBLE = 3.0  # pixels: a barrier drawn by hand is straightened by this much


class PaintTool(Tool):
    name = "Paint"
    hint = "Choose a surface on the right, then drag over the road or the ground beside it."
    surface: str | None = "wet"  # None rubs out
    radius = 8.0  # m

    def press(self, xy: Floats) -> Drag:
        stroke: list[Floats] = []

        def drag(to: Floats) -> None:
            stroke.append(to)
            if self.surface:
                self.state.do(f"paint {self.surface}", paint, stroke, self.radius, self.surface)
            else:
                self.state.do("rub out", erase, stroke, self.radius)

        return drag

    def draw(self, painter: MapPainter, *, pointing: bool) -> None:
        if self.state.cursor is not None:
            painter.ring(self.state.cursor, self.radius / self.state.metres(1), theme.TEXT)

    def draw_options(self) -> None:
        widgets, unit = self.state.widgets, theme.scale()
        gap = imgui.get_style().item_spacing.x
        width = (imgui.get_content_region_avail().x + gap) / _COLUMNS - gap
        for n, name in enumerate([*self.state.draft.surface_names, None]):
            if n % _COLUMNS:
                imgui.same_line()
            label = "Rub out" if name is None else name.capitalize()
            if widgets.button(label, lit=name == self.surface, size=(width, 28 * unit)):
                self.surface = name
            if name:
                left, _, right, bottom = widgets.places[label]
                swatch = (left, bottom - 5 * unit), (right, bottom)
                ink = theme.rgba(surface_colour(name))
                imgui.get_window_draw_list().add_rect_filled(*swatch, ink, 2 * unit)
        if size := widgets.slider("Brush", 2 * self.radius, (1, 100), "%.0f m", log=True):
            self.radius = size / 2


class BarrierTool(Tool):
    name = "Barriers"
    hint = (
        "Drag to draw a barrier. Drag its dots to reshape it. Right-click a dot to remove it all."
    )

    def handles(self) -> list[Handles]:
        state = self.state

        def move(barrier: int, index: int, xy: Floats) -> None:
            state.do("move a barrier", edits.move_barrier_point, barrier, index, state.snapped(xy))

        def remove(barrier: int, index: int) -> None:
            state.do("remove a barrier", edits.remove, "barriers", barrier)

        return [
            Handles(np.array(barrier.points), partial(move, n), partial(remove, n), BARRIER)
            for n, barrier in enumerate(state.draft.settings.barriers)
        ]

    def press(self, xy: Floats) -> Drag:
        state, stroke = self.state, [self.state.snapped(xy)]

        def drag(to: Floats) -> None:
            stroke[1 if state.snap else len(stroke) :] = [state.snapped(to)]
            line = shapely.LineString(stroke).simplify(state.metres(_WOBBLE))
            if line.length > state.metres(2 * _WOBBLE):
                state.do("draw a barrier", edits.add_barrier, shapely.get_coordinates(line))

        return drag

    def draw_options(self) -> None:
        paragraph(
            "The track has its own barrier all round. Yours leave a gap where they meet the road. "
            "With Snap on, they are straight."
        )


class ConeTool(Tool):
    name = "Cones"
    hint = "Click to put one down. Drag one to move it. Right-click one to remove it."
    kind = "cone"

    def handles(self) -> list[Handles]:
        state, props = self.state, self.state.draft.settings.props

        def move(index: int, xy: Floats) -> None:
            state.do(f"move a {props[index].kind}", edits.move_prop, index, state.snapped(xy))

        def remove(index: int) -> None:
            state.do(f"remove a {props[index].kind}", edits.remove, "props", index)

        return [Handles(np.array([(prop.x, prop.y) for prop in props]), move, remove, CONE)]

    def press(self, xy: Floats) -> Drag:
        state = self.state
        return lambda to: state.do(
            f"add a {self.kind}", edits.add_prop, state.snapped(to), self.kind
        )

    def draw(self, painter: MapPainter, *, pointing: bool) -> None:
        if pointing and self.state.cursor is not None:
            painter.ring(self.state.snapped(self.state.cursor), 5.0, CONE)

    def draw_options(self) -> None:
        for kind in "cone", "box":
            if self.state.widgets.button(kind.capitalize(), lit=self.kind == kind):
                self.kind = kind
            imgui.same_line()
        imgui.new_line()
        paragraph("Cars can knock them about.")
