"""The tools that place things along the road: the start, gates, and the pit lane."""

from collections.abc import Callable, Sequence

import numpy as np
from imgui_bundle import imgui

from hairpin.app.editor.map_view import MapPainter
from hairpin.app.editor.model import feature_edits as edits
from hairpin.app.editor.model.draft import Road
from hairpin.app.editor.tools.tool import Drag, Handles, Tool
from hairpin.app.editor.widgets import INFO, WARNING
from hairpin.app.widgets import theme
from hairpin.app.widgets.theme import paragraph
from hairpin.util.arrays import Floats

_SHORTEST_LANE = 10.0  # m: a shorter drag is taken for a click


class _AlongTheRoad(Tool):
    @property
    def road(self) -> Road:
        road = self.state.draft.road
        assert road is not None  # `needs_road` sees to it
        return road

    def draw(self, painter: MapPainter, *, pointing: bool) -> None:
        if pointing and self.state.cursor is not None:
            painter.line(self.road.across(self._distance(self.state.cursor)), theme.ACCENT, 3.0)

    def _distance(self, xy: Floats) -> float:
        return min(self.state.stepped(self.road.nearest(xy)[0], 5.0), self.road.total)

    def _handles_at(
        self,
        distances: Sequence[float] | Floats,
        move: Callable[[int, float], None],
        remove: Callable[[int], None] | None,
        colour: theme.Colour,
    ) -> Handles:
        road = self.road
        xy = np.column_stack([np.interp(distances, road.distance, part) for part in road.centre.T])
        return Handles(xy, lambda index, to: move(index, self._distance(to)), remove, colour)


class StartTool(_AlongTheRoad):
    name = "Start"
    hint = "Click on the road to put the start there, or drag it along."

    def handles(self) -> list[Handles]:
        settings = self.state.draft.settings
        finish = self.road.total if settings.finish is None else settings.finish
        lines = [settings.start] if settings.closed else [settings.start, finish]
        return [self._handles_at(lines, self._move, None, theme.GOOD)]

    def press(self, xy: Floats) -> Drag:
        settings = self.state.draft.settings
        line = int(settings.reverse and not settings.closed)
        return lambda to: self._move(line, self._distance(to))

    def draw_options(self) -> None:
        reverse = self.state.draft.settings.reverse
        if self.state.widgets.tick("Race the other way", reverse):
            self.state.do("turn round", edits.change, reverse=not reverse)

    def _move(self, line: int, distance: float) -> None:
        self.state.do("move the line", (edits.set_start, edits.set_finish)[line], distance)


class GatesTool(_AlongTheRoad):
    name = "Gates"
    hint = "Click on the road to add one. Drag one to move it. Right-click one to remove it."
    group = "gates"

    @property
    def _marks(self) -> Sequence[float] | Floats:
        analysis = self.state.document.analysis
        return analysis.gates if self.group == "gates" else analysis.sectors

    def handles(self) -> list[Handles]:
        def move(index: int, distance: float) -> None:
            self.state.do("move a gate", edits.move_mark, self.group, index, distance)

        def remove(index: int) -> None:
            self.state.do("remove a gate", edits.delete_mark, self.group, index)

        return [self._handles_at(self._marks, move, remove, self._colour)]

    def press(self, xy: Floats) -> Drag:
        state = self.state
        return lambda to: state.do("add a gate", edits.add_mark, self.group, self._distance(to))

    def draw(self, painter: MapPainter, *, pointing: bool) -> None:
        shown = painter.view.rect.holds(painter.view.to_screen(self.handles()[0].xy), 50)
        for distance in np.asarray(self._marks)[shown]:
            painter.line(self.road.across(distance), self._colour, 2.0)
        super().draw(painter, pointing=pointing)

    def draw_options(self) -> None:
        state = self.state
        for label, group in ("Lap gates", "gates"), ("Sector lines", "sectors"):
            if state.widgets.button(label, lit=self.group == group):
                self.group = group
            imgui.same_line()
        imgui.new_line()
        gates = self.group == "gates"
        paragraph("A lap must pass through every gate." if gates else "Each sector is timed.")
        by_hand = bool(getattr(state.draft.settings, self.group))
        if state.widgets.button("Space them evenly", enabled=by_hand):
            state.do("space the gates evenly", edits.change, **{self.group: ()})

    @property
    def _colour(self) -> theme.Colour:
        return INFO if self.group == "gates" else WARNING


class PitLaneTool(_AlongTheRoad):
    name = "Pit lane"
    hint = "Drag along one side of the road, from where the lane leaves it to where it comes back."

    def handles(self) -> list[Handles]:
        lane = self.state.draft.settings.pit_lane
        if lane is None:
            return []

        def move(end: int, distance: float) -> None:
            span = (lane.start, distance) if end else (distance, lane.end)
            self.state.do("move the pit lane", edits.set_pit_lane, *span)

        return [self._handles_at([lane.start, lane.end], move, lambda end: self._remove(), INFO)]

    def press(self, xy: Floats) -> Drag:
        first, total, closed = self._distance(xy), self.road.total, self.state.draft.settings.closed

        def drag(to: Floats) -> None:
            start, end = sorted((first, self._distance(to)))
            if closed and end - start > total / 2:  # the short way round
                start, end = end, start
            if (end - start) % total >= _SHORTEST_LANE:
                side = "left" if self.road.nearest(to)[1] > 0 else "right"
                self.state.do("lay the pit lane", edits.set_pit_lane, start, end, side)

        return drag

    def draw_options(self) -> None:
        state, lane = self.state, self.state.draft.settings.pit_lane
        if lane is None:
            paragraph("There is none yet. It goes best beside a long straight.")
            return
        if boxes := state.widgets.slider("Boxes", lane.boxes, (1, 40), "%.0f"):
            state.do_live("change the pit boxes", edits.change, pit_lane={"boxes": round(boxes)})
        if state.widgets.button("Swap sides"):
            side = "left" if lane.side == "right" else "right"
            state.do("move the pit lane", edits.change, pit_lane={"side": side})
        imgui.same_line()
        if state.widgets.button("Remove it"):
            self._remove()

    def _remove(self) -> None:
        self.state.do("remove the pit lane", edits.change, pit_lane=None)
