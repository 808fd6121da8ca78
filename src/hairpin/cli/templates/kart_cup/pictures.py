"""Pictures of models, from a small z-buffer rasteriser that needs no GPU; and the logo."""

import io
import math
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from hairpin.cli.templates.kart_cup.modelling import GAMMA, png_file
from hairpin.content.model import Model, Part
from hairpin.content.scenery.mesh import unit
from hairpin.util.arrays import Floats, Ints

_INK = "#201a24"
_SAMPLES = 2  # along each side of a pixel, for smooth edges
_LIGHT = unit(np.array([0.7, 0.15, 0.7]))
_LETTER_COLOURS = "#ff5a4a", "#ffc928", "#58d14a", "#3fb0ff", "#ff8ac8"


def portrait(model: Model, size: int) -> bytes:
    return png_file(_outlined(_render(model, _SAMPLES * size, 0.65)).reduce(_SAMPLES))


def card(model: Model, ratings: Mapping[str, float], colour: str) -> bytes:
    """A kart, over a bar for each of its ratings."""
    picture, font = Image.new("RGBA", (800, 1040)), ImageFont.load_default(50)
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle((6, 6, 793, 1033), 60, "#1b2140", "white", 10)
    pen.circle((400, 370), 310, colour)
    pen.circle((400, 370), 290, "#e6f4ff")
    picture.alpha_composite(_outlined(_render(model, 720, 0.65)), (40, 10))
    for row, (label, rating) in enumerate(ratings.items()):
        y = 750 + 72 * row
        pen.text((60, y), label, "white", font, "lm", stroke_width=1)
        for share, fill in (1, "#39426b"), (rating, colour):
            pen.rounded_rectangle((240, y - 18, 240 + 500 * share, y + 18), 18, fill)
    return png_file(picture.reduce(_SAMPLES))


def item_icon(model: Model | None) -> bytes:
    """The item in a round slot, or the empty slot."""
    size = _SAMPLES * 128
    slot = Image.new("RGBA", (size, size))
    fill, rim = ("#bfe6ffee", "#ffffff") if model else ("#10142866", "#ffffff88")
    ImageDraw.Draw(slot).circle((size / 2, size / 2), size / 2 - 2, fill, rim, size // 24)
    if model:
        long, wide, _ = np.ptp(model.bounds, axis=0)
        item = _render(model, 3 * size // 4, 1.1 if long > 1.5 * wide else 0.2)
        slot.alpha_composite(_outlined(item), (size // 8, size // 8))
    return png_file(slot.reduce(_SAMPLES))


def logo(words: str) -> bytes:
    """Fat letters of many colours, which bob along a wave."""
    font, x = ImageFont.load_default(150), 40.0
    letters = Image.new("RGBA", (120 * len(words) + 80, 280))
    pen = ImageDraw.Draw(letters)
    for n, letter in enumerate(words):
        place, colour = (x, 140 + 10 * math.sin(1.1 * n)), _LETTER_COLOURS[n % 5]
        for drop, ink, width in (8, _INK, 14), (0, "white", 10), (0, colour, 4):
            pen.text((x, place[1] + drop), letter, ink, font, "lm", stroke_width=width)
        x += font.getlength(letter) + 16
    return png_file(letters.crop(letters.getbbox()))


def _outlined(picture: Image.Image) -> Image.Image:
    outline = Image.new("RGBA", picture.size, _INK)
    spread = picture.getchannel("A").filter(ImageFilter.BoxBlur(3))
    outline.putalpha(spread.point(lambda level: min(5 * level, 255)))
    return Image.alpha_composite(outline, picture)


def _render(model: Model, size: int, turn: float) -> Image.Image:
    """An orthographic view from a little above, `turn` radians round from in front."""
    towards_eye = unit(np.array([math.cos(turn), math.sin(turn), 0.35]))
    right = unit(np.cross((0, 0, 1), towards_eye))
    view = np.column_stack([right, np.cross(right, towards_eye), towards_eye])  # y is downwards
    corners = [part.corners @ view for part in model.parts]
    low, high = np.percentile(np.concatenate(corners), (0, 100), axis=(0, 1))
    scale = 0.94 * size / (high - low)[:2].max()

    depths, colours = np.full(size * size, -np.inf), np.zeros((size * size, 4))
    for part, seen in zip(model.parts, corners, strict=True):
        placed = (seen - (low + high) / 2) * scale + size / 2
        triangles, xy, weights = _fragments(placed[..., :2])
        pixels, depth = xy[:, 1] * size + xy[:, 0], (weights * placed[triangles, :, 2]).sum(axis=1)
        np.maximum.at(depths, pixels, depth)
        nearest = depth == depths[pixels]
        colours[pixels[nearest], :3] = _shade(part, triangles[nearest], weights[nearest])
        colours[pixels[nearest], 3] = 1
    return Image.fromarray((255 * colours.clip(0, 1)).astype(np.uint8).reshape(size, size, 4))


def _fragments(corners: Floats) -> tuple[Ints, Ints, Floats]:
    """For each pixel of each triangle that faces us: the triangle, x and y, barycentric weights."""

    def cross(a: Floats, b: Floats) -> Floats:
        return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])

    areas = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    low = np.ceil(corners.min(axis=1)).astype(int)
    wide, high = (np.floor(corners.max(axis=1)).astype(int) - low + 1).T
    counts = wide * high * (areas < 0)
    triangles = np.repeat(np.arange(len(corners)), counts)
    within = np.arange(counts.sum()) - (counts.cumsum() - counts)[triangles]
    xy = low[triangles] + np.column_stack(np.divmod(within, wide[triangles])[::-1])
    arms = corners[triangles] - xy[:, None]
    weights = cross(arms[:, [1, 2, 0]], arms[:, [2, 0, 1]]) / areas[triangles, None]
    inside = (weights >= 0).all(axis=1)
    return triangles[inside], xy[inside], weights[inside]


def _shade(part: Part, triangles: Ints, weights: Floats) -> Floats:
    """sRGB colours, under one light and a bright sky."""
    primitive, material = part.primitive, part.material

    def blended(rows: object) -> Floats:
        return np.asarray(np.einsum("nc,nck->nk", weights, np.asarray(rows)[vertices]))

    vertices = primitive.triangles[triangles]
    if material.texture:
        pixels = np.asarray(Image.open(io.BytesIO(material.texture.data)).convert("RGB"))
        x, y = (blended(primitive.uvs).clip(0, 0.999) * pixels.shape[1::-1]).astype(int).T
        albedo = (pixels[y, x] / 255) ** GAMMA
    else:
        albedo = blended(primitive.colours)[:, :3]
    normals = unit(blended(primitive.normals) @ part.transform[:3, :3].T)
    light = 0.4 + 0.7 * (normals @ _LIGHT).clip(0)
    return np.asarray((albedo * light[:, None]).clip(0) ** (1 / GAMMA))
