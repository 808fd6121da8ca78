"""Generated textures: seamless noise, which also shapes the terrain, and the signs' pictures."""

from functools import cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.fft import fftfreq, irfft2, rfft2, rfftfreq

from hairpin.content.scenery.faces import Faces, Pattern, faces
from hairpin.content.scenery.mesh import Mesh, split_quads
from hairpin.util.arrays import Floats
from hairpin.util.extras import MissingExtraError

NOISE_SIZE = 256
# Each layer's fewest and most waves across the tile, and how fast the shorter ones fade.
_BANDS = ((2, 40, 1.7), (3, 90, 1.15), (24, 110, 0.0), (2, 9, 1.5))
SIGN_SIZE = (512, 128)
_RED, _WHITE, _NAVY, _BLACK = (200, 36, 30), (232, 232, 226), (22, 48, 104), (28, 30, 34)
_PICTURES = {  # ink and paper
    "HAIRPIN": (_WHITE, _RED),
    "F = ma": (_BLACK, (236, 188, 36)),
    "SLIP ANGLE": (_WHITE, _NAVY),
    "APEX": (_RED, _WHITE),
    "a = v²/r": (_WHITE, (16, 112, 84)),
    "DOWNFORCE": (_WHITE, _BLACK),
    "START": (_WHITE, _NAVY),
    "FINISH": (_WHITE, _NAVY),
    "50": (_BLACK, _WHITE),
    "100": (_BLACK, _WHITE),
    "150": (_BLACK, _WHITE),
}
SIGN_COUNT = len(_PICTURES)
_FONT = "assets/fonts/Roboto/Roboto-BoldItalic.ttf"


@cache
def _noise_layers() -> Floats:
    """Cloudy, mottled, grainy and rolling noise. Each has a mean of 0 and a deviation of 1."""
    waves = NOISE_SIZE * np.hypot(*np.meshgrid(rfftfreq(NOISE_SIZE), fftfreq(NOISE_SIZE)))
    white = np.random.default_rng(7).normal(size=(len(_BANDS), NOISE_SIZE, NOISE_SIZE))
    filters = [
        ((waves >= low) & (waves <= high)) / np.maximum(waves, 1) ** fade
        for low, high, fade in _BANDS
    ]
    noise = irfft2(rfft2(white) * filters)
    return np.asarray(noise / noise.std(axis=(1, 2), keepdims=True))


def noise_texels() -> bytes:
    """The layers as the four channels of a texture, with a mean of 1/2 and a deviation of 1/8."""
    return np.clip(128 + 32 * _noise_layers(), 0, 255).astype("u1").transpose(1, 2, 0).tobytes()


def smooth_noise(points: Floats, tile: float) -> Floats:
    """Smooth noise at rows of x and y, which repeats every `tile` metres."""
    texels, (u, v) = np.divmod(points.T * (NOISE_SIZE / tile), 1)
    (x, y), layer = texels.astype(np.int64), _noise_layers()[3]
    a, b, c, d = (layer[(x + i) % NOISE_SIZE, (y + j) % NOISE_SIZE] for i in (0, 1) for j in (0, 1))
    return np.asarray((a * (1 - v) + b * v) * (1 - u) + (c * (1 - v) + d * v) * u)


def sign_texels() -> bytes:
    """All the pictures, one after another, as RGB."""
    from PIL import Image, ImageDraw, ImageFont

    # ImGui's package has the font. It is found and not imported, which would load OpenGL.
    package = find_spec("imgui_bundle")
    if package is None or package.origin is None:
        raise MissingExtraError('the signs need a font: pip install "hairpin[play]"')
    font = ImageFont.truetype(BytesIO((Path(package.origin).parent / _FONT).read_bytes()), 100)
    pictures = []
    for text, (ink, paper) in _PICTURES.items():
        picture = Image.new("RGB", SIGN_SIZE, paper)
        fitted = font.font_variant(size=min(104, 100 * 0.86 * SIGN_SIZE[0] / font.getlength(text)))
        ImageDraw.Draw(picture).text((SIGN_SIZE[0] / 2, SIGN_SIZE[1] / 2), text, ink, fitted, "mm")
        pictures.append(picture.tobytes())
    return b"".join(pictures)


def sign(text: str, centre: tuple[float, float, float], width: float, height: float) -> Faces:
    """An upright picture, to be read while facing +X. It is cropped or repeated to fit."""
    across, up = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]).T
    corners = np.column_stack([0 * up, -across * width, up * height]) + centre
    shown, number = width / height * SIGN_SIZE[1] / SIGN_SIZE[0], list(_PICTURES).index(text)
    places = np.column_stack([0.5 + across * shown, 0.5 + up, np.full((4, 2), number)])
    return faces(Mesh.flat(split_quads(corners), (1, 1, 1)), Pattern.SIGN, split_quads(places))
