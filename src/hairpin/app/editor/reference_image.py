"""`ReferenceImage`: a picture under the map, to trace a track from."""

import math
import warnings
from pathlib import Path

import numpy as np
from imgui_bundle import imgui
from PIL import Image, ImageOps

from hairpin.app.context import AppContext
from hairpin.app.editor.map_view import MapPainter
from hairpin.app.editor.model.draft import Picture
from hairpin.app.widgets import theme
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".gif")
MAX_PIXELS = 80_000_000
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF")
_LONGEST_SIDE = 4096  # pixels: a larger picture is shrunk
_CORNERS = np.array([[-0.5, 0.5], [0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]])


def read_picture(path: Path) -> Image.Image:
    too_large = f"{path}: the picture is over the limit of {MAX_PIXELS // 10**6} million pixels"
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as file:
            if file.width * file.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            picture = ImageOps.exif_transpose(file).convert("RGBA")
    except Image.DecompressionBombError:
        raise InputError(too_large) from None
    except (OSError, ValueError, SyntaxError) as error:
        reason = getattr(error, "strerror", None) or f"it is not a whole {', '.join(_FORMATS)} file"
        raise InputError(f"{path}: the picture can't be read: {reason}") from None
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return picture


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
