"""The tools that shape the road: its points, its width, and its hills."""

from functools import partial

import numpy as np

from hairpin.app.editor.map_view import MapPainter
from hairpin.app.editor.model import point_edits as edits
from hairpin.app.editor.tools.tool import Drag, Handles, Tool
from hairpin.app.editor.widgets import INFO
from hairpin.app.widgets import theme
from hairpin.app.widgets.theme import paragraph
from hairpin.util.arrays import Floats

_MANY = 60  # points: a track with more is offered fewer
_NARROWEST = 0.5  # m, from the centre line to an edge


class PointsTool(Tool):
    name = "Road"
    hint = "Click to add a point. Drag a point to move it. Right-click a point to remove it."
    needs_road = False

    def handles(self) -> list[Handles]:
        draft = self.state.draft

        def move(index: int, xy: Floats) -> None:
            reach = edits.soft_reach(draft, index)
            self.state.do("move a point", edits.move_point, index, self.state.snapped(xy), reach)

        return [Handles(draft.xy, move, self.remove, of_points=True)]

    def remove(self, index: int) -> None:
        self.state.do("remove a point", edits.delete_points, [index])
        self.state.selected = None

    def press(self, xy: Floats) -> Drag:
        state = self.state
        state.selected = index = self._place_for(xy)
        return lambda to: state.do("add a point", edits.insert_point, index, state.snapped(to))

    def draw(self, painter: MapPainter, *, pointing: bool) -> None:
        state, points = self.state, self.state.draft.xy
        if not len(points) and not state.draft.picture:
            with theme.font(22):
                advice = "Click a few places, and a road will join them up."
                painter.label(state.view.centre, advice)
        if pointing and state.cursor is not None:
            xy, index = state.snapped(state.cursor), self._place_for(state.cursor)
            for other in (index - 1, index) if len(points) else ():
                if state.draft.settings.closed or 0 <= other < len(points):
                    painter.line([points[other % len(points)], xy], (*theme.ACCENT[:3], 0.45))
            painter.ring(xy, 5.0, theme.ACCENT)

    def draw_options(self) -> None:
        state, count = self.state, len(self.state.draft.xy)
        paragraph(
            "Click on the road to add a point between two." if count > 1 else "Start anywhere."
        )
        if count > _MANY and state.widgets.button("Use fewer points", f"It has {count:,}"):
            state.do("use fewer points", edits.simplify)
            state.selected = None

    def _place_for(self, xy: Floats) -> int:
        """On the road, between its neighbours. Elsewhere, after the point that was last touched."""
        state, draft = self.state, self.state.draft
        if (road := draft.road) is None:
            return len(draft.xy)
        distance, _ = road.nearest(xy)
        half_width = np.hypot(*np.subtract(*road.across(distance))) / 2
        on_road = np.hypot(*(road.at(distance) - xy)) < half_width + state.metres(4)
        # While the end of the road is being drawn, crossing the way home mustn't break the order.
        if state.selected == len(draft.xy) - 1 and (not on_road or len(draft.xy) < 3):
            return len(draft.xy)
        return edits.insertion_index(draft, xy)


class WidthTool(Tool):
    name = "Width"
    hint = "Drag a dot on the road's edge to make it wider or narrower there."

    def handles(self) -> list[Handles]:
        draft, road = self.state.draft, self.state.draft.road
        if road is None:
            return []
        x, y = (np.interp(road.point_distances, road.distance, part) for part in road.tangent.T)
        leftward = np.column_stack([-y, x])

        def move(side: str, outward: Floats, index: int, xy: Floats) -> None:
            width = self.state.stepped(float((xy - draft.xy[index]) @ outward[index]), 0.5)
            change = {side: max(width, _NARROWEST), "reach": edits.soft_reach(draft, index)}
            self.state.do("change the width", edits.set_width, index, **change)

        sides = ("left", leftward, draft.left), ("right", -leftward, draft.right)
        return [
            Handles(draft.xy + out * width[:, None], partial(move, side, out), None, INFO, True)
            for side, out, width in sides
        ]

    def draw(self, painter: MapPainter, *, pointing: bool) -> None:
        draft, index = self.state.draft, self.state.selected
        if index is not None and draft.road:
            painter.line(draft.road.across(draft.road.point_distances[index]), theme.ACCENT)
            width = draft.left[index] + draft.right[index]
            painter.label(draft.xy[index], f"{width:.1f} m", gap=18)

    def draw_options(self) -> None:
        state = self.state
        usual = float(np.median(state.draft.left + state.draft.right))
        if width := state.widgets.slider("Whole road", usual, (2, 40), "%.1f m"):
            state.do_live("change the width", edits.set_track_width, width)


class HillsTool(Tool):
    name = "Hills"
    hint = "Drag the dots in the strip up and down to make hills and to bank corners."

    def handles(self) -> list[Handles]:
        return [Handles(self.state.draft.xy, lambda index, xy: None, of_points=True)]

    def draw_options(self) -> None:
        state, draft, index = self.state, self.state.draft, self.state.selected
        if index is None:
            paragraph("Click a point, on the map or in the strip.")
            return
        reach, around = edits.soft_reach(draft, index), round(float(np.median(draft.z)), -2)
        limits = around - 100, around + 100
        height = state.widgets.slider("Height", draft.z[index], limits, "%.1f m")
        if height is not None:
            state.do_live("change the height", edits.set_height, index, height, reach)
        banking = state.widgets.slider("Banking", draft.banking[index], (-45, 45), "%.1f°")
        if banking is not None:
            state.do_live("change the banking", edits.set_banking, index, banking, reach)
