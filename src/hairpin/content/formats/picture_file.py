"""Reads a picture's file: for a game's HUD, menus and icon, and to trace a track from."""

import warnings
from pathlib import Path

from PIL import Image, ImageOps

from hairpin.util.errors import InputError

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".gif")
MAX_PIXELS = 80_000_000
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF")
_LONGEST_SIDE = 4096  # pixels: a larger picture is shrunk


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
