"""`Pictures`: a game's picture files, as textures for ImGui to draw."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from imgui_bundle import imgui
from PIL import Image, ImageFilter

from hairpin.app.platform.imgui_backend import Gui
from hairpin.content.formats.picture_file import read_picture
from hairpin.util.errors import InputError

_MOST_PIXELS = 64_000_000  # that are kept while they are not shown: 256 MB


class Picture(NamedTuple):
    texture: int
    width: int
    height: int

    def fitted(self, wide: float, high: float) -> tuple[float, float]:
        """The largest size of its shape that fits in this."""
        scale = min(wide / self.width, high / self.height)
        return self.width * scale, self.height * scale


class Pictures:
    def __init__(self, gui: Gui, warn: Callable[[object], None]) -> None:
        self._gui, self._warn = gui, warn
        self._loaded: dict[Path, Picture | None] = {}
        self._last_shown: dict[Path, int] = {}  # the number of that frame

    def get(self, path: Path | None) -> Picture | None:
        """None if the file can't be read, which is reported once."""
        if path is None:
            return None
        if path not in self._loaded:
            self._make_room()
            self._loaded[path] = self._load(path)
        self._last_shown[path] = imgui.get_frame_count()
        return self._loaded[path]

    def close(self) -> None:
        for path in list(self._loaded):
            self._remove(path)

    def _load(self, path: Path) -> Picture | None:
        try:
            image = _without_fringe(read_picture(path))
        except InputError as error:
            self._warn(error)
            return None
        return Picture(self._gui.add_picture(image.size, image.tobytes()), *image.size)

    def _make_room(self) -> None:
        """Free those that were shown longest ago."""
        pixels = sum(one.width * one.height for one in self._loaded.values() if one)
        for path, frame in sorted(self._last_shown.items(), key=lambda pair: pair[1]):
            if pixels <= _MOST_PIXELS or frame >= imgui.get_frame_count() - 1:
                return
            if picture := self._loaded[path]:
                pixels -= picture.width * picture.height
                self._remove(path)

    def _remove(self, path: Path) -> None:
        del self._last_shown[path]
        if picture := self._loaded.pop(path):
            self._gui.remove_picture(picture.texture)


def _without_fringe(image: Image.Image) -> Image.Image:
    """Give clear pixels their neighbours' colour, or scaling would blend in their black."""
    opacity = image.getchannel("A")
    spread = image.convert("RGBa").filter(ImageFilter.BoxBlur(2)).convert("RGBA")
    spread.paste(image, mask=opacity.point([0] + [255] * 255))
    spread.putalpha(opacity)
    return spread
