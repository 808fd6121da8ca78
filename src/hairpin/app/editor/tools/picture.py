"""The tool that lays a picture under the map, to trace over."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from imgui_bundle import imgui

from hairpin.app.editor.desk import Desk
from hairpin.app.editor.model.draft import Picture
from hairpin.app.editor.model.feature_edits import set_picture
from hairpin.app.editor.pen import Pen
from hairpin.app.editor.tools.tool import Drag, Grips, Tool
from hairpin.app.widgets import theme
from hairpin.app.widgets.theme import paragraph
from hairpin.util.arrays import Floats

_WIDTHS = 5.0, 50_000.0  # m


def lay_picture(desk: Desk, path: Path) -> None:
    """Put it in the middle of the window, as large as will fit."""
    desk.tracing.load(path)
    x, y = desk.view.centre.tolist()
    picture = Picture(str(path.absolute()), x, y, width=1.0)
    room = np.array(desk.view.rect.size) / desk.view.zoom
    width = 0.9 * min(room / np.ptp(desk.tracing.corners(picture), axis=0))
    desk.do("add a picture", set_picture, replace(picture, width=float(np.clip(width, *_WIDTHS))))


class PictureTool(Tool):
    name = "Picture"
    hint = (
        "Drop a map or a drawing on the window. Drag it into place, and drag a corner to size it."
    )
    needs_road = False

    def __init__(self, desk: Desk, choose: Callable[[], None]) -> None:
        super().__init__(desk)
        self._choose = choose

    def grips(self) -> list[Grips]:
        picture = self.desk.draft.picture
        if picture is None:
            return []
        corners = self.desk.tracing.corners(picture)

        def resize(index: int, xy: Floats) -> None:
            held = corners[index - 2]  # the opposite corner stays where it is
            diagonal = corners[index] - held
            stretch = (xy - held) @ diagonal / (diagonal @ diagonal)
            width = float(np.clip(picture.width * stretch, *_WIDTHS))
            x, y = (held + diagonal * width / picture.width / 2).tolist()
            self.desk.do("size the picture", set_picture, replace(picture, x=x, y=y, width=width))

        return [Grips(corners, resize, None, theme.ACCENT)]

    def press(self, xy: Floats) -> Drag | None:
        picture = self.desk.draft.picture
        if picture is None:
            return None

        def drag(to: Floats) -> None:
            x, y = (to - xy + (picture.x, picture.y)).tolist()
            self.desk.do("move the picture", set_picture, replace(picture, x=x, y=y))

        return drag

    def draw(self, pen: Pen, *, pointing: bool) -> None:
        if picture := self.desk.draft.picture:
            pen.line(self.desk.tracing.corners(picture)[[0, 1, 2, 3, 0]], theme.ACCENT)

    def draw_options(self) -> None:
        desk, picture = self.desk, self.desk.draft.picture
        if desk.widgets.button("Choose a picture"):
            desk.later(self._choose)
        if picture is None:
            paragraph("It lies under the map, for you to trace. It isn't seen in the race.")
            return
        imgui.same_line()
        if desk.widgets.button("Remove it"):
            desk.do("remove the picture", set_picture, None)
        slider = desk.widgets.slider
        if width := slider("Real width", picture.width, _WIDTHS, "%.0f m", log=True):
            desk.slide("size the picture", set_picture, replace(picture, width=width))
        if (angle := slider("Turn", picture.angle_deg, (-180, 180), "%.0f°")) is not None:
            desk.slide("turn the picture", set_picture, replace(picture, angle_deg=angle))
        if percent := slider("Strength", 100 * picture.opacity, (10, 100), "%.0f%%"):
            desk.slide("fade the picture", set_picture, replace(picture, opacity=percent / 100))
