"""The pictures on boards and banners. `glsl/scenery.frag` puts the first six on the barriers."""

from importlib.resources import files
from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hairpin.app.render.landscape.faces import Faces, Look, faces
from hairpin.app.render.mesh import Mesh, split_quads

SIZE = (512, 128)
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
COUNT = len(_PICTURES)
_FONT = "assets/fonts/Roboto/Roboto-BoldItalic.ttf"


def texels() -> bytes:
    """All the pictures, one after another, as RGB."""
    font = ImageFont.truetype(BytesIO((files("imgui_bundle") / _FONT).read_bytes()), 100)
    pictures = []
    for text, (ink, paper) in _PICTURES.items():
        picture = Image.new("RGB", SIZE, paper)
        fitted = font.font_variant(size=min(104, 100 * 0.86 * SIZE[0] / font.getlength(text)))
        ImageDraw.Draw(picture).text((SIZE[0] / 2, SIZE[1] / 2), text, ink, fitted, "mm")
        pictures.append(picture.tobytes())
    return b"".join(pictures)


def sign(text: str, centre: tuple[float, float, float], width: float, height: float) -> Faces:
    """An upright picture, to be read while facing +X. It is cropped or repeated to fit."""
    across, up = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]).T
    corners = np.column_stack([0 * up, -across * width, up * height]) + centre
    shown, number = width / height * SIZE[1] / SIZE[0], list(_PICTURES).index(text)
    places = np.column_stack([0.5 + across * shown, 0.5 + up, np.full((4, 2), number)])
    return faces(Mesh.flat(split_quads(corners), (1, 1, 1)), Look.SIGN, split_quads(places))
