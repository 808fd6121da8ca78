"""The solid part of Lighthouse Cove: its road, kerbs and walls.

Karts race on it, so its maths is portable, and every machine writes the same shape.
"""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from hairpin.cli.templates.kart_cup.modelling import part, rgb, texture
from hairpin.content.model import Material, Part
from hairpin.content.scenery.mesh import Mesh, join, split_quads
from hairpin.content.tracing import polyline
from hairpin.core.math import portable
from hairpin.util.arrays import Bools, Floats

# The control points of a B-spline, which starts at the origin and runs along +X.
_CONTROLS = (
    (0, 0, 2), (50, 0, 2), (100, 0, 2), (150, 0, 2), (185, 40, 2), (170, 100, 3), (115, 115, 5.5),
    (72, 80, 8.5), (70, 30, 10.5), (70, -20, 10.5), (65, -70, 7), (25, -110, 3), (-25, -112, 2),
    (-75, -112, 2), (-125, -112, 2), (-175, -100, 2), (-195, -50, 2), (-160, -2, 2), (-100, 0, 2),
    (-50, 0, 2),
)  # fmt: skip
# Stretches of the lap, in metres from the start line.
BRIDGE, PIER, TUNNEL = (366, 478), (570, 710), (780, 860)
RAMP, _RAMP_HEIGHTS = (626, 638, 644), (0, 1.6, 0)
_STEP = 2.0  # m between cross-sections
_EDGE, _WALL, OUTSIDE = 7.0, 8.2, 8.8  # m from the middle: the kerb, and the wall's two faces


class Road:
    """The centre line, and a frame at each place along it."""

    def __init__(self) -> None:
        points = np.array(_CONTROLS, float)
        for _ in range(5):  # subdivision converges on the cubic B-spline
            before, after = np.roll(points, 1, axis=0), np.roll(points, -1, axis=0)
            points = np.hstack([(before + 6 * points + after) / 8, (points + after) / 2])
            points = points.reshape(-1, 3)
        points = polyline.looped(points)
        along = polyline.distances(points)
        self.distances = np.append(np.arange(0, along[-1] - _STEP / 2, _STEP), along[-1])
        self.points = polyline.at(self.distances, along, points)
        self.points[:, 2] += portable.interp(self.distances, RAMP, _RAMP_HEIGHTS)
        ahead = np.roll(self.points[:-1], -1, axis=0) - np.roll(self.points[:-1], 1, axis=0)
        x, y, _ = polyline.looped(ahead).T
        self.headings: Floats = np.asarray(portable.atan2(y, x))

    def within(self, *stretches: tuple[float, ...]) -> Bools:
        inside = [(one[0] <= self.distances) & (self.distances < one[-1]) for one in stretches]
        return np.asarray(np.any(inside, axis=0))

    def sections(self, shape: ArrayLike) -> Floats:
        """A cross-section, as rows of leftward and upward, placed at every step."""
        left, up = np.asarray(shape, float).T
        headings = self.headings[:, None]
        x, y = -portable.sin(headings) * left, portable.cos(headings) * left
        return np.asarray(self.points[:, None] + np.stack(np.broadcast_arrays(x, y, up), axis=-1))

    def at(self, distance: float, left: float = 0, up: float = 0) -> Floats:
        return np.asarray(self.sections([(left, up)])[round(distance / _STEP), 0])

    def place(self, mesh: Mesh, distance: float, left: float = 0, up: float = 0) -> Mesh:
        return mesh.turned(self.headings[round(distance / _STEP)]).moved(
            self.at(distance, left, up)
        )


def quads(sections: Floats) -> Floats:
    """Between each section and the next. They face up where a section runs from right to left."""
    here, ahead = sections[:-1], sections[1:]
    return np.stack([here[:, :-1], ahead[:, :-1], ahead[:, 1:], here[:, 1:]], axis=2)


def _striped(sections: Floats, colours: Floats) -> Mesh:
    """`colours` has a row for each step."""
    each = np.repeat(colours[: len(sections) - 1], 2 * (sections.shape[1] - 1), axis=0)
    return Mesh.flat(split_quads(quads(sections)), each)


def roadway(road: Road) -> list[Part]:
    steps = np.arange(len(road.points))
    wooden, ramp = road.within(BRIDGE, PIER), road.within(RAMP[:2])
    surface = road.sections([(-_EDGE, 0), (_EDGE, 0)])
    uvs = np.stack(np.broadcast_arrays((0, 1), road.distances[:, None] / (2 * _EDGE)), axis=-1)
    faces, parts = quads(np.concatenate([surface, uvs], axis=-1)), []
    for name, where in ("stone", ~wooden), ("planks", wooden & ~ramp), ("ramp", ramp):
        corners = split_quads(faces[where[:-1]])
        material = Material(f"road {name}", texture=texture(name, _paving(name)))
        mesh = Mesh.flat(corners[..., :3], (1, 1, 1))
        parts.append(part(material.name, mesh, material, corners[..., 3:]))

    white = rgb("#fffaf0")
    kerb_colours = np.where(steps[:, None] // 2 % 2, white, rgb("#ee5544"))
    wall_colours = np.where(steps[:, None] // 4 % 2, white, rgb("#23b0c8"))
    kerbs = [
        road.sections(shape) for shape in ([(-_WALL, 0), (-_EDGE, 0)], [(_EDGE, 0), (_WALL, 0)])
    ]
    wall = np.array([(_WALL, 0), (_WALL, 1.0), (OUTSIDE, 1.0), (OUTSIDE, -1.0)])
    walls = road.sections(wall), road.sections(wall[::-1] * (-1, 1))
    return [
        *parts,
        part("kerbs", join(_striped(one, kerb_colours) for one in kerbs), Material("kerb")),
        part("walls", join(_striped(one, wall_colours) for one in walls), Material("concrete")),
    ]


def _paving(name: str) -> Image.Image:
    """A square of road, as long as the road is wide."""
    colour, rows, columns = {
        "stone": ("#a89f98", 16, 12), "planks": ("#c8955c", 16, 3), "ramp": ("#ffc928", 16, 3)
    }[name]  # fmt: skip
    picture, dice = Image.new("RGB", (384, 384)), np.random.default_rng(1)
    pen, wide, high = ImageDraw.Draw(picture), 384 // columns, 384 // rows
    for row in range(rows):
        for x in range(-(row % 2) * wide // 2, 384, wide):
            shade = 255 * rgb(colour) * (0.9 + 0.1 * dice.random())
            fill, joint = (tuple(int(level) for level in shade * share) for share in (1, 0.78))
            pen.rectangle((x, row * high, x + wide, (row + 1) * high), fill, joint)
    for y in range(-96, 480, 96) if name == "ramp" else ():
        pen.line([(0, y), (192, y + 90), (384, y)], "#ee5544", 30)
    return picture
