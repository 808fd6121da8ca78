"""The tools that place things along the road: the start, gates, and the pit lane."""

from collections.abc import Callable, Sequence

import numpy as np
from imgui_bundle import imgui

from hairpin.app.editor.model import feature_edits as edits
from hairpin.app.editor.model.road import Road
from hairpin.app.editor.note_layers import draw_line_across
from hairpin.app.editor.pen import Pen
from hairpin.app.editor.tools.tool import Drag, Grips, Tool
from hairpin.app.editor.widgets import INFO, WARNING
from hairpin.app.widgets import theme
from hairpin.app.widgets.theme import paragraph
from hairpin.util.arrays import Floats

_SHORTEST_LANE = 10.0  # m: a shorter drag is taken for a click


class _AlongTheRoad(Tool):
    @property
    def road(self) -> Road:
        road = self.desk.draft.road
        assert road is not None  # `needs_road` sees to it
        return road

    def draw(self, pen: Pen, *, pointing: bool) -> None:
        if pointing and self.desk.cursor is not None:
            draw_line_across(pen, self.road, self._distance(self.desk.cursor), theme.ACCENT, 3.0)

    def _distance(self, xy: Floats) -> float:
        return min(self.desk.stepped(self.road.nearest(xy)[0], 5.0), self.road.total)

    def _grips_at(
        self,
        distances: Sequence[float] | Floats,
        move: Callable[[int, float], None],
        remove: Callable[[int], None] | None,
        colour: theme.Colour,
    ) -> Grips:
        road = self.road
        xy = np.column_stack([np.interp(distances, road.distance, part) for part in road.centre.T])
        return Grips(xy, lambda index, to: move(index, self._distance(to)), remove, colour)


class StartTool(_AlongTheRoad):
    name = "Start"
    hint = "Click on the road to put the start there, or drag it along."

    def grips(self) -> list[Grips]:
        settings = self.desk.draft.settings
        finish = self.road.total if settings.finish is None else settings.finish
        lines = [settings.start] if settings.closed else [settings.start, finish]
        return [self._grips_at(lines, self._move, None, theme.GOOD)]

    def press(self, xy: Floats) -> Drag:
        settings = self.desk.draft.settings
        line = int(settings.reverse and not settings.closed)
        return lambda to: self._move(line, self._distance(to))

    def draw_options(self) -> None:
        reverse = self.desk.draft.settings.reverse
        if self.desk.widgets.tick("Race the other way", reverse):
            self.desk.do("turn round", edits.change, reverse=not reverse)

    def _move(self, line: int, distance: float) -> None:
        self.desk.do("move the line", (edits.set_start, edits.set_finish)[line], distance)


class GatesTool(_AlongTheRoad):
    name = "Gates"
    hint = "Click on the road to add one. Drag one to move it. Right-click one to remove it."
    group = "gates"

    @property
    def _marks(self) -> Sequence[float] | Floats:
        figures = self.desk.document.figures
        return figures.gates if self.group == "gates" else figures.sectors

    def grips(self) -> list[Grips]:
        def move(index: int, distance: float) -> None:
            self.desk.do("move a gate", edits.move_mark, self.group, index, distance)

        def remove(index: int) -> None:
            self.desk.do("remove a gate", edits.delete_mark, self.group, index)

        return [self._grips_at(self._marks, move, remove, self._colour)]

    def press(self, xy: Floats) -> Drag:
        return lambda to: self.desk.do("add a gate", edits.add_mark, self.group, self._distance(to))

    def draw(self, pen: Pen, *, pointing: bool) -> None:
        shown = pen.view.rect.holds(pen.view.to_screen(self.grips()[0].xy), 50)
        for distance in np.asarray(self._marks)[shown]:
            draw_line_across(pen, self.road, distance, self._colour, 2.0)
        super().draw(pen, pointing=pointing)

    def draw_options(self) -> None:
        desk = self.desk
        for label, group in ("Lap gates", "gates"), ("Sector lines", "sectors"):
            if desk.widgets.button(label, lit=self.group == group):
                self.group = group
            imgui.same_line()
        imgui.new_line()
        gates = self.group == "gates"
        paragraph("A lap must pass through every gate." if gates else "Each sector is timed.")
        by_hand = bool(getattr(desk.draft.settings, self.group))
        if desk.widgets.button("Space them evenly", enabled=by_hand):
            desk.do("space the gates evenly", edits.change, **{self.group: ()})

    @property
    def _colour(self) -> theme.Colour:
        return INFO if self.group == "gates" else WARNING


class PitLaneTool(_AlongTheRoad):
    name = "Pit lane"
    hint = "Drag along one side of the road, from where the lane leaves it to where it comes back."

    def grips(self) -> list[Grips]:
        lane = self.desk.draft.settings.pit_lane
        if lane is None:
            return []

        def move(end: int, distance: float) -> None:
            span = (lane.start, distance) if end else (distance, lane.end)
            self.desk.do("move the pit lane", edits.set_pit_lane, *span)

        return [self._grips_at([lane.start, lane.end], move, lambda end: self._remove(), INFO)]

    def press(self, xy: Floats) -> Drag:
        first, total, closed = self._distance(xy), self.road.total, self.desk.draft.settings.closed

        def drag(to: Floats) -> None:
            start, end = sorted((first, self._distance(to)))
            if closed and end - start > total / 2:  # the short way round
                start, end = end, start
            if (end - start) % total >= _SHORTEST_LANE:
                side = "left" if self.road.nearest(to)[1] > 0 else "right"
                self.desk.do("lay the pit lane", edits.set_pit_lane, start, end, side)

        return drag

    def draw_options(self) -> None:
        desk, lane = self.desk, self.desk.draft.settings.pit_lane
        if lane is None:
            paragraph("There is none yet. It goes best beside a long straight.")
            return
        if boxes := desk.widgets.slider("Boxes", lane.boxes, (1, 40), "%.0f"):
            desk.slide("change the pit boxes", edits.change, pit_lane={"boxes": round(boxes)})
        if desk.widgets.button("Swap sides"):
            side = "left" if lane.side == "right" else "right"
            desk.do("move the pit lane", edits.change, pit_lane={"side": side})
        imgui.same_line()
        if desk.widgets.button("Remove it"):
            self._remove()

    def _remove(self) -> None:
        self.desk.do("remove the pit lane", edits.change, pit_lane=None)
