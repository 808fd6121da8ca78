"""The tool that lays a picture under the map, to trace over."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from imgui_bundle import imgui

from hairpin.app.editor.map_view import MapPainter
from hairpin.app.editor.model.draft import Picture
from hairpin.app.editor.model.feature_edits import set_picture
from hairpin.app.editor.state import EditorState
from hairpin.app.editor.tools.tool import Drag, Handles, Tool
from hairpin.app.widgets import theme
from hairpin.app.widgets.theme import paragraph
from hairpin.util.arrays import Floats

_WIDTHS = 5.0, 50_000.0  # m


def lay_picture(state: EditorState, path: Path) -> None:
    """Put it in the middle of the window, as large as will fit."""
    state.image.load(path)
    x, y = state.view.centre.tolist()
    picture = Picture(str(path.absolute()), x, y, width=1.0)
    room = np.array(state.view.rect.size) / state.view.zoom
    width = 0.9 * min(room / np.ptp(state.image.corners(picture), axis=0))
    state.do("add a picture", set_picture, replace(picture, width=float(np.clip(width, *_WIDTHS))))


class PictureTool(Tool):
    name = "Picture"
    hint = (
        "Drop a map or a drawing on the window. Drag it into place, and drag a corner to size it."
    )
    needs_road = False

    def __init__(self, state: EditorState, choose: Callable[[], None]) -> None:
        super().__init__(state)
        self._choose = choose

    def handles(self) -> list[Handles]:
        picture = self.state.draft.picture
        if picture is None:
            return []
        corners = self.state.image.corners(picture)

        def resize(index: int, xy: Floats) -> None:
            held = corners[index - 2]  # the opposite corner stays where it is
            diagonal = corners[index] - held
            stretch = (xy - held) @ diagonal / (diagonal @ diagonal)
            width = float(np.clip(picture.width * stretch, *_WIDTHS))
            x, y = (held + diagonal * width / picture.width / 2).tolist()
            self.state.do("size the picture", set_picture, replace(picture, x=x, y=y, width=width))

        return [Handles(corners, resize, None, theme.ACCENT)]

    def press(self, xy: Floats) -> Drag | None:
        picture = self.state.draft.picture
        if picture is None:
            return None

        def drag(to: Floats) -> None:
            x, y = (to - xy + (picture.x, picture.y)).tolist()
            self.state.do("move the picture", set_picture, replace(picture, x=x, y=y))

        return drag

    def draw(self, painter: MapPainter, *, pointing: bool) -> None:
        if picture := self.state.draft.picture:
            painter.line(self.state.image.corners(picture)[[0, 1, 2, 3, 0]], theme.ACCENT)

    def draw_options(self) -> None:
        state, picture = self.state, self.state.draft.picture
        if state.widgets.button("Choose a picture"):
            state.defer(self._choose)
        if picture is None:
            paragraph("It lies under the map, for you to trace. It isn't seen in the race.")
            return
        imgui.same_line()
        if state.widgets.button("Remove it"):
            state.do("remove the picture", set_picture, None)
        slider = state.widgets.slider
        if width := slider("Real width", picture.width, _WIDTHS, "%.0f m", log=True):
            state.do_live("size the picture", set_picture, replace(picture, width=width))
        if (angle := slider("Turn", picture.angle_deg, (-180, 180), "%.0f°")) is not None:
            state.do_live("turn the picture", set_picture, replace(picture, angle_deg=angle))
        if percent := slider("Strength", 100 * picture.opacity, (10, 100), "%.0f%%"):
            state.do_live("fade the picture", set_picture, replace(picture, opacity=percent / 100))
