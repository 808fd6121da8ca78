"""`Source`: the files of one model, read within its folder and within limits."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hairpin.content.model import Texture
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import real_path

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PARTS = 200_000  # each instance counts
MAX_TEXTURE_PIXELS = 8192 * 8192
_KEPT_AS_THEY_ARE = {"PNG": "png", "JPEG": "jpeg", "MPO": "jpeg", "WEBP": "webp"}
_WEB_FORMATS = "PNG", "JPEG", "WEBP"
_FORMATS = *_WEB_FORMATS, "BMP", "GIF", "TIFF", "TGA"  # these come with OBJ files


class Limits(NamedTuple):
    bytes: int = 500_000_000  # of a file and those that it names, together
    triangles: int = 5_000_000  # each instance counts
    pixels: int = 32 * 4096 * 4096  # of all its textures

    def check_triangles(self, count: int) -> None:
        if count > self.triangles:
            raise InputError(f"it has over {self.triangles:,} triangles: make a simpler one")


class Source:
    """With no folder, the model is a stored one, and may be a stranger's.

    It must then be as `write_glb` writes it, so that as few decoders as possible see its bytes.
    """

    def __init__(self, folder: Path | None, limits: Limits) -> None:
        self.limits = limits
        self.is_stored = folder is None
        self._folder = folder
        self._files: dict[Path, bytes] = {}
        self._textures: list[Texture] = []
        self._bytes = self._pixels = 0

    def has(self, name: str) -> bool:
        path = self._path(name)
        return path is not None and path.is_file()

    def read(self, name: str) -> bytes:
        path = self._path(name)
        if path is None:
            raise InputError(f"{brief(name)} is outside the model's folder: move it there")
        if path not in self._files:
            if not path.is_file():
                raise InputError(f"there is no file {brief(name)}")
            self.count_bytes(path.stat().st_size)
            try:
                self._files[path] = path.read_bytes()
            except OSError as error:
                raise InputError(f"{brief(name)} can't be read: {error.strerror}") from None
        return self._files[path]

    def count_bytes(self, count: int) -> None:
        self._bytes += count
        if self._bytes > self.limits.bytes:
            limit = self.limits.bytes // 10**6
            raise InputError(f"a model's files may come to at most {limit} MB")

    def texture(self, name: str, data: bytes) -> Texture:
        """Only its header is read here, so that too many pixels are refused before any work."""
        with open_picture(name, data, _WEB_FORMATS if self.is_stored else _FORMATS) as picture:
            self._pixels += picture.width * picture.height
            if self._pixels > self.limits.pixels:
                limit = self.limits.pixels // 10**6
                raise InputError(f"its textures come to over {limit} million pixels: shrink some")
            kind = _KEPT_AS_THEY_ARE.get(picture.format or "")
            if kind is None:
                file = io.BytesIO()
                picture.convert("RGBA").save(file, "PNG", compress_level=1)
                kind, data = "png", file.getvalue()
        self._textures.append(Texture(name, data, f"image/{kind}"))
        return self._textures[-1]

    def check_textures(self) -> None:
        """Decode each, so that a broken one is found now and not when it is first drawn."""
        for texture in self._textures:
            with open_picture(texture.name, texture.data) as picture:
                picture.load()

    def _path(self, name: str) -> Path | None:
        """None if it lies outside the folder, once links are followed."""
        if self._folder is None or "\0" in name:
            return None
        path = self._folder / name.replace("\\", "/")
        if not path.is_relative_to(self._folder):  # so that Windows never opens a network share
            return None
        path = real_path(path)
        return path if path.is_relative_to(self._folder) else None


@contextmanager
def open_picture(name: str, data: bytes, formats: tuple[str, ...] = _FORMATS) -> Iterator["Image"]:
    from PIL import Image

    too_large = InputError(f"the texture {brief(name)} has more pixels than 8192 by 8192")
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(io.BytesIO(data), formats=formats)
            if picture.width * picture.height > MAX_TEXTURE_PIXELS:
                raise too_large
            yield picture
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except Exception:  # Pillow raises whatever the damage happens to cause
        raise InputError(
            f"the texture {brief(name)} is not a whole PNG, JPEG or WebP picture"
        ) from None
