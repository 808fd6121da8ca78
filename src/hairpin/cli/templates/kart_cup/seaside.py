"""Things to look at in Lighthouse Cove. Each stands on the origin."""

import math
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw

from hairpin.cli.templates.kart_cup.modelling import (
    X_AXIS,
    blob,
    pair,
    part,
    rgb,
    ring_of,
    texture,
    tube,
    turned_shape,
)
from hairpin.content.model import Material, Part
from hairpin.content.scenery.mesh import Mesh, box, join, loft

_BRIGHT = "#ee5544", "#ffc928", "#23b0c8", "#ff8ac8", "#58c94a"
_RED, _WHITE, _WOOD, _INK = _BRIGHT[0], "#fffaf0", "#8a5f3a", "#201a24"
_SEA_SIZE, _WAVES_SIZE = 1300.0, 40.0  # m: of all the water, and of its texture


def sea() -> Part:
    waves, dice = Image.new("RGB", (256, 256), "#1fa9d6"), np.random.default_rng(4)
    pen = ImageDraw.Draw(waves)
    for x, y in (230 * dice.random((40, 2))).tolist():
        pen.arc((x, y, x + 24, y + 10), 20, 160, "#8fe0f5", 2)
    material = Material("scenery sea", texture=texture("sea", waves), roughness=0.45)
    water = box((_SEA_SIZE, _SEA_SIZE, 1), (1, 1, 1), (0, 0, -0.5))
    return part("sea", water, material, water.corners[..., :2] / _WAVES_SIZE)


def _two_sided(corners: object, colour: str) -> Mesh:
    front = np.reshape(np.asarray(corners, float), (-1, 3, 3))
    return Mesh.flat(np.concatenate([front, front[:, ::-1]]), rgb(colour))


def _gored(profile: list[tuple[float, float]], colours: tuple[str, str], sides: int) -> Mesh:
    """A turned shape whose panels take two colours by turns."""
    corners = turned_shape(profile, _WHITE, sides).corners
    x, y, _ = corners.mean(axis=1).T
    panel = np.floor(np.arctan2(y, x) / math.tau * sides)[:, None]
    return Mesh.flat(corners, np.where(panel % 2, *map(rgb, colours)))


def palm() -> Mesh:
    trunk = tube([(0, 0, -1), (0.3, 0, 3), (1.2, 0, 6.5)], (0.42, 0.3, 0.22), "#a87848", 5)
    left, right, crest = (2, 0.8, 0.5), (2, -0.8, 0.5), (2, 0, 1.0)
    root, tip = (0, 0, 0), (4.2, 0, -0.9)
    blades = (root, right, crest), (root, crest, left), (right, tip, crest), (crest, tip, left)
    nuts = ring_of(blob(0.6, "#5f3f22", (0.35, 0, -0.3), sides=4), 3)
    crown = join([ring_of(_two_sided(blades, "#35a83f"), 7), nuts])
    return join([trunk, crown.moved((1.2, 0, 6.5))])


def parasol() -> Mesh:
    shade = _gored([(2, 2.4), (1.2, 3.0), (0, 3.3)], (_RED, _WHITE), 8)
    return join([shade, tube([(0, 0, -0.5), (0, 0, 3)], 0.06, _WHITE, 4)]).turned(0.15, X_AXIS)


def hut(number: int) -> Mesh:
    """A beach hut, with its door towards -Y."""
    colour = _BRIGHT[number % len(_BRIGHT)]
    gable = np.array([(-2.2, 0, 0), (-2.2, 0, 3.4), (0, 0, 5), (2.2, 0, 3.4), (2.2, 0, 0)])
    walls = loft([np.add(gable, (0, y, 0)) for y in (-2, 2)], rgb(colour))
    slope = box((3.3, 4.8, 0.2), rgb(_WHITE)).turned(0.63, (0, 1, 0)).moved((1.25, 0, 4.2))
    door = box((1.4, 0.2, 2.8), rgb(_WHITE), (0, -2, 1.4))
    return join(
        [walls, ring_of(slope, 2), door, blob((0.8, 0.2, 0.8), _WHITE, (0, -2, 3.7), sides=8)]
    )


def boat() -> Mesh:
    hull = blob((8, 3, 2), _RED, (0, 0, 0.1), 0.3, 8)
    deck = blob((7, 2.5, 0.5), _WHITE, (0, 0, 1), 0.3, 8)
    sails = [
        ((0.4, 0, 1.8), (0.4, 0, 10), (-3.8, 0.8, 2)),
        ((0.8, 0, 1.8), (3.9, 0, 1.4), (0.7, 0, 9)),
    ]
    return join(
        [hull, deck, tube([(0.5, 0, 1), (0.5, 0, 10.5)], 0.1, _WOOD, 4), _two_sided(sails, _WHITE)]
    )


def lighthouse() -> Mesh:
    bands = [
        turned_shape(
            [(5 - 0.35 * n, 5 * n - 3), (4.65 - 0.35 * n, 5 * n + 2)], (_RED, _WHITE)[n % 2]
        )
        for n in range(7)
    ]
    gallery = turned_shape([(2.6, 31), (4, 32), (4, 33)], "#2b3550")
    lantern = turned_shape([(2.1, 33), (2.1, 36.5)], "#fff06a", 8)
    return join([*bands, gallery, lantern, turned_shape([(3.1, 36.5), (1, 39), (0, 41)], _RED)])


def balloon() -> Mesh:
    profile = [(1.2, 4.0), (5, 9), (7, 14), (6, 18), (3.4, 20.5), (0, 21.4)]
    ropes = ring_of(tube([(0.9, 0, 1.4), (1.2, 0, 4)], 0.07, _INK, 3), 4)
    basket = box((2, 2, 1.5), rgb(_WOOD), (0, 0, 0.75))
    return join([_gored(profile, (_BRIGHT[1], _RED), 12), ropes, basket])


def whale() -> Mesh:
    blue = "#4a6fd0"
    body = blob((20, 12, 11), blue, (0, 0, 1.5), 0.2)
    tail = tube([(-7, 0, 1), (-13, 0, 2), (-16, 0, 7)], (4, 2.2, 0.9), blue, 8).smoothed()
    fluke = blob((2.6, 6, 1.2), blue, (0, 2.6, 0), sides=8).turned(0.4, X_AXIS).moved((-16.3, 0, 7))
    eye = blob(2.2, _WHITE, (6.2, 4.1, 3.6), sides=8), blob(1.2, _INK, (6.6, 4.8, 3.7), sides=6)
    arc = [(0, 0, 0), (0.4, 0, 4), (2, 0, 5.6), (3.6, 0, 4.4)]
    spout = ring_of(tube(arc, (0.2, 0.4, 0.6, 0.3), "#dff6ff"), 5).moved((3, 0, 6.5))
    return join([body, tail, pair(fluke, *eye), spout])


def bunting(half_width: float) -> Mesh:
    """A string of flags across the road, between two poles."""
    y = np.linspace(-half_width, half_width, 16)
    string = np.column_stack([0 * y, y, 6 + 1.2 * (y / half_width) ** 2])
    flags = [
        _two_sided([a, b, (a + b) / 2 - (0, 0, 1.2)], _BRIGHT[n % len(_BRIGHT)])
        for n, (a, b) in enumerate(pairwise(string))
    ]
    return join([*flags, pair(tube([(0, half_width, -1), string[-1]], 0.14, _WHITE, 5))])
