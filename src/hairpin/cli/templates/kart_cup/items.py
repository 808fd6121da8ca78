"""The models of the items, the boost pad, the podium and the trophy."""

import math
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hairpin.cli.templates.kart_cup.modelling import (
    GLOSSY,
    X_AXIS,
    Y_AXIS,
    blob,
    glowing,
    hoop,
    pair,
    part,
    rgb,
    ring_of,
    texture,
    tube,
    turned_shape,
)
from hairpin.content.model import Material, Model
from hairpin.content.scenery.mesh import Mesh, box, join, loft
from hairpin.util.arrays import Floats

_INK, _GOLD, _RED = "#201a24", "#ffc928", "#e8362c"
_PAD = 5.0, 3.6  # m: its length and width
_STEPS = (0.0, 1.2, _GOLD), (-3.0, 0.8, "#cfd6e0"), (3.0, 0.5, "#d98a4a")  # y, height and colour


def models() -> dict[str, Model]:
    makers = item_box, pad, banana, missile, turbo, star, podium, trophy
    return {make.__name__: make() for make in makers}


def item_box() -> Model:
    """A cube about its middle, with a question mark on each face. It glows, for the night."""
    across = np.add.outer(np.arange(128), np.arange(128)) / 254
    rainbow = 150 + 105 * np.cos(math.tau * (0.8 * across[..., None] + (0, 1 / 3, 2 / 3)))
    face = Image.fromarray(rainbow.astype(np.uint8))
    pen, font = ImageDraw.Draw(face), ImageFont.load_default(100)
    pen.rounded_rectangle((0, 0, 127, 127), 14, None, "white", 9)
    pen.text((64, 62), "?", _INK, font, "mm", stroke_width=8)
    pen.text((64, 62), "?", "white", font, "mm", stroke_width=4)
    material = Material("box", texture=texture("box", face), unlit=True)
    mesh = box((1.1, 1.1, 1.1), (1, 1, 1))
    cube = part("box", mesh, material, _on_each_face(mesh))
    tilt = np.eye(4)
    tilt[1:3, 1:3] = (math.cos(0.3), -math.sin(0.3)), (math.sin(0.3), math.cos(0.3))
    return Model((replace(cube, transform=tilt),))


def _on_each_face(cube: Mesh) -> Floats:
    """The whole picture, upright on each side of a cube."""
    corners, outward = cube.corners, cube.normals
    up = np.where(np.abs(outward[..., 2:]) > 0.5, X_AXIS, (0, 0, 1))
    axes = np.cross(up, outward), -up
    return np.stack([(corners * axis).sum(axis=-1) > 0 for axis in axes], axis=-1).astype(float)


def pad() -> Model:
    arrows = Image.new("RGB", (128, 192), "#ff5a14")
    pen = ImageDraw.Draw(arrows)
    for y, colour in (14, "#ffffff"), (66, "#fff06a"), (118, "#ffc928"):
        pen.line([(14, y + 48), (64, y + 10), (114, y + 48)], colour, 20, "curve")
    pen.rectangle((0, 0, 127, 191), None, "#ffe9a8", 5)
    material = Material("pad", texture=texture("pad", arrows), unlit=True)
    slab = box((*_PAD, 0.3), (1, 1, 1), (0, 0, -0.09))  # mostly sunk, for a road that isn't level
    uvs = 0.5 - 0.99 * slab.corners[..., 1::-1] / _PAD[::-1]
    return Model((part("pad", slab, material, uvs),))


def banana() -> Model:
    """A skin with four flaps, standing on the ground."""
    yellow = "#ffdd2e"
    bend = [(0, 0, 0.2), (0, 0, 0.45), (0, 0.03, 0.7), (0, 0.12, 0.9)]
    fruit = tube(bend, (0.2, 0.22, 0.17, 0.06), yellow, 8).smoothed()
    stalk = tube([bend[-1], (0, 0.19, 1.0)], 0.055, "#6b4a1e")
    curl = [(0.05, 0, 0.36), (0.24, 0, 0.14), (0.46, 0, 0.07), (0.66, 0, 0.16)]
    flap = tube(curl, (0.1, 0.1, 0.07, 0.01), yellow).scaled((1, 1.8, 1)).smoothed()
    flaps = ring_of(flap, 4).turned(math.pi / 4)
    return Model((part("banana", join([fruit, stalk, flaps]), glowing("skin", yellow, 0.12)),))


def missile() -> Model:
    hull = turned_shape([(0.16, -0.55), (0.27, -0.25), (0.29, 0.2)], "#f4f4f8").smoothed()
    nose = turned_shape([(0.29, 0.2), (0.24, 0.45), (0.13, 0.66), (0, 0.76)], _RED).smoothed()
    fin = blob((0.26, 0.06, 0.55), _RED, sides=8).turned(-0.5, Y_AXIS).moved((0.32, 0, -0.45))
    rocket = join([hull, nose, ring_of(fin, 4).turned(math.pi / 4)]).turned(math.pi / 2, Y_AXIS)
    eyes = pair(
        blob((0.22, 0.12, 0.2), "#ffffff", (0.3, 0.22, 0.1), sides=8),
        blob((0.11, 0.08, 0.11), _INK, (0.34, 0.26, 0.11), sides=6),
    )
    flame = tube([(-0.55, 0, 0), (-0.75, 0, 0), (-1.15, 0, 0)], (0.12, 0.19, 0.01), "#ffb01f")
    fire = part("flame", flame, glowing("flame", "#ff8a1f", 2))
    return Model((part("missile", join([rocket, eyes]), GLOSSY), fire))


def turbo() -> Model:
    """A chilli."""
    curve = [(0, -0.25, 0.42), (0, -0.2, 0.3), (0, -0.13, 0), (0, 0.05, -0.3), (0, 0.45, -0.42)]
    pod = tube(curve, (0.12, 0.21, 0.2, 0.14, 0.02), _RED, 10).smoothed()
    cap = blob((0.36, 0.36, 0.16), "#3aa83a", curve[0], sides=8)
    stalk = tube([curve[0], (0, -0.28, 0.58), (0, -0.16, 0.7)], 0.045, "#3aa83a")
    return Model((part("chilli", join([pod, cap, stalk]), GLOSSY),))


def star() -> Model:
    angle, radius = np.arange(10) * (math.tau / 10), np.tile([0.6, 0.3], 5)
    outline = np.column_stack([0 * angle, -radius * np.sin(angle), radius * np.cos(angle)])
    rings = [outline * size + (x, 0, 0) for x, size in ((-0.2, 0), (0, 1), (0.2, 0))]
    shape = loft(rings, rgb("#ffdd2e"))
    return Model((part("star", shape, glowing("star", _GOLD, 0.3)),))


def podium() -> Model:
    """Three numbered steps under an arch of balloons. From in front, second is on the left."""
    numbers = Image.new("RGB", (384, 64))
    pen, steps, rims = ImageDraw.Draw(numbers), [], []
    for place, (y, height, colour) in enumerate(_STEPS, 1):
        x = 192 + 128 * y / 3
        pen.rectangle((x - 64, 0, x + 64, 64), "#2a4fb0")
        font = ImageFont.load_default(round(38 * height) + 4)
        pen.text((x, 64 - 24 * height), str(place), colour, font, "mm")
        steps.append(box((3.0, 2.98, height - 0.1), (1, 1, 1), (0, y, height / 2 - 0.05)))
        rims.append(box((3.15, 3.0, 0.1), rgb(colour), (0, y, height - 0.05)))
    colours = _RED, "#ffffff", _GOLD, "#2f9bf0", "#25a84a"
    balloons = [
        blob((0.8, 0.8, 0.92), colours[n % 5], (-2 + n % 2 * 0.3, y, z), sides=8)
        for n, angle in enumerate(np.linspace(0, math.pi, 27))
        for y, z in [(5.2 * math.cos(angle), 0.4 + 4.6 * math.sin(angle))]
    ]
    blocks, painted = join(steps), Material("steps", texture=texture("steps", numbers))
    fronts = part("steps", blocks, painted, (0.5, 0.99) + blocks.corners[..., 1:] / (9, -1.4))
    return Model((fronts, part("trim", join(rims + balloons), GLOSSY)))


def trophy() -> Model:
    profile = [(0.26, 0.16), (0.07, 0.26), (0.07, 0.45), (0.28, 0.58), (0.38, 0.8), (0.42, 1.1)]
    bowl = turned_shape([*profile, (0.37, 1.1), (0, 0.8)], _GOLD, 14)
    handles = pair(hoop(0.19, 0.04, _GOLD).moved((0, 0.45, 0.84)))
    plinth = box((0.6, 0.6, 0.16), rgb("#5a3820"), (0, 0, 0.08))
    gold = replace(glowing("gold", _GOLD, 0.15), roughness=0.25)
    return Model((part("trophy", join([bowl, handles]), gold), part("plinth", plinth)))
