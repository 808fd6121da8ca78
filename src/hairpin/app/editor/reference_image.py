"""`ReferenceImage`: a picture under the map, to trace a track from."""

import math
from pathlib import Path

import numpy as np
from imgui_bundle import imgui

from hairpin.app.context import AppContext
from hairpin.app.editor.map_view import MapPainter
from hairpin.app.editor.model.draft import Picture
from hairpin.app.widgets import theme
from hairpin.content.formats.picture_file import read_picture
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

_CORNERS = np.array([[-0.5, 0.5], [0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]])


class ReferenceImage:
    def __init__(self, context: AppContext) -> None:
        self._context = context
        self._path: Path | None = None
        self._texture: int | None = None
        self._shape = 1.0  # height over width

    def load(self, path: Path) -> None:
        picture = read_picture(path)
        self.close()
        self._texture = self._context.window.gui.add_picture(picture.size, picture.tobytes())
        self._path, self._shape = path, picture.height / picture.width

    def update(self, picture: Picture | None) -> None:
        """Load the draft's picture if it has changed, as after opening, undoing or redoing."""
        path = Path(picture.path) if picture else None
        if path and path != self._path:
            try:
                self.load(path)
            except InputError as error:
                self.close()
                self._path = path
                self._context.warn(error)

    def corners(self, picture: Picture) -> Floats:
        """Clockwise from the top left."""
        angle = math.radians(picture.angle_deg)
        turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
        corners = _CORNERS * (picture.width, picture.width * self._shape) @ turn
        return np.asarray(corners + np.array([picture.x, picture.y]))

    def draw(self, painter: MapPainter, picture: Picture) -> None:
        if self._texture is not None:
            a, b, c, d = painter.view.to_screen(self.corners(picture)).tolist()
            tint = theme.rgba((1, 1, 1, picture.opacity))
            painter.drawing.add_image_quad(imgui.ImTextureRef(self._texture), a, b, c, d, col=tint)

    def close(self) -> None:
        if self._texture is not None:
            self._context.window.gui.remove_picture(self._texture)
        self._texture = self._path = None
