"""The tools that work anywhere on the map: paint, barriers and cones."""

from functools import partial

import numpy as np
import shapely
from imgui_bundle import imgui

from hairpin.app.editor.ground_layers import BARRIER, CONE, surface_colour
from hairpin.app.editor.model import feature_edits as edits
from hairpin.app.editor.model.paint import erase, paint
from hairpin.app.editor.pen import Pen
from hairpin.app.editor.tools.tool import Drag, Grips, Tool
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
                self.desk.do(f"paint {self.surface}", paint, stroke, self.radius, self.surface)
            else:
                self.desk.do("rub out", erase, stroke, self.radius)

        return drag

    def draw(self, pen: Pen, *, pointing: bool) -> None:
        if self.desk.cursor is not None:
            pen.ring(self.desk.cursor, self.radius / self.desk.metres(1), theme.TEXT)

    def draw_options(self) -> None:
        widgets, unit = self.desk.widgets, theme.scale()
        gap = imgui.get_style().item_spacing.x
        width = (imgui.get_content_region_avail().x + gap) / _COLUMNS - gap
        for n, name in enumerate([*self.desk.draft.surface_names, None]):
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

    def grips(self) -> list[Grips]:
        desk = self.desk

        def move(barrier: int, index: int, xy: Floats) -> None:
            desk.do("move a barrier", edits.move_barrier_point, barrier, index, desk.snapped(xy))

        def remove(barrier: int, index: int) -> None:
            desk.do("remove a barrier", edits.remove, "barriers", barrier)

        return [
            Grips(np.array(barrier.points), partial(move, n), partial(remove, n), BARRIER)
            for n, barrier in enumerate(desk.draft.settings.barriers)
        ]

    def press(self, xy: Floats) -> Drag:
        desk, stroke = self.desk, [self.desk.snapped(xy)]

        def drag(to: Floats) -> None:
            stroke[1 if desk.snap else len(stroke) :] = [desk.snapped(to)]
            line = shapely.LineString(stroke).simplify(desk.metres(_WOBBLE))
            if line.length > desk.metres(2 * _WOBBLE):
                desk.do("draw a barrier", edits.add_barrier, shapely.get_coordinates(line))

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

    def grips(self) -> list[Grips]:
        desk, props = self.desk, self.desk.draft.settings.props

        def move(index: int, xy: Floats) -> None:
            desk.do(f"move a {props[index].kind}", edits.move_prop, index, desk.snapped(xy))

        def remove(index: int) -> None:
            desk.do(f"remove a {props[index].kind}", edits.remove, "props", index)

        return [Grips(np.array([(prop.x, prop.y) for prop in props]), move, remove, CONE)]

    def press(self, xy: Floats) -> Drag:
        desk = self.desk
        return lambda to: desk.do(f"add a {self.kind}", edits.add_prop, desk.snapped(to), self.kind)

    def draw(self, pen: Pen, *, pointing: bool) -> None:
        if pointing and self.desk.cursor is not None:
            pen.ring(self.desk.snapped(self.desk.cursor), 5.0, CONE)

    def draw_options(self) -> None:
        for kind in "cone", "box":
            if self.desk.widgets.button(kind.capitalize(), lit=self.kind == kind):
                self.kind = kind
            imgui.same_line()
        imgui.new_line()
        paragraph("Cars can knock them about.")
