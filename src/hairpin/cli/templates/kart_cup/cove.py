"""Lighthouse Cove: a figure of eight round two islands, with a bridge, a jump and a tunnel.

The sea is at z = 0. Only the road and its walls are solid: `cove.toml` leaves out every material
whose name begins with "scenery".
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from hairpin.cli.templates.kart_cup import seaside
from hairpin.cli.templates.kart_cup.modelling import (
    blob,
    copy_of,
    glowing,
    hoop,
    part,
    placement,
    rgb,
    texture,
    tube,
)
from hairpin.content.model import Marker, Material, Model, Part
from hairpin.content.scenery.mesh import Mesh, box, join, split_quads
from hairpin.content.tracing import polyline
from hairpin.util.arrays import Bools, Floats

# The control points of a B-spline, which starts at the origin and runs along +X.
_CONTROLS = (
    (0, 0, 2), (50, 0, 2), (100, 0, 2), (150, 0, 2), (185, 40, 2), (170, 100, 3), (115, 115, 5.5),
    (72, 80, 8.5), (70, 30, 10.5), (70, -20, 10.5), (65, -70, 7), (25, -110, 3), (-25, -112, 2),
    (-75, -112, 2), (-125, -112, 2), (-175, -100, 2), (-195, -50, 2), (-160, -2, 2), (-100, 0, 2),
    (-50, 0, 2),
)  # fmt: skip
# Stretches of the lap, in metres from the start line.
_BRIDGE, _PIER, _TUNNEL = (366, 478), (570, 710), (780, 860)
_RAMP, _RAMP_HEIGHTS = (626, 638, 644), (0, 1.6, 0)
_STEP = 2.0  # m between cross-sections
_EDGE, _WALL, _OUTSIDE = 7.0, 8.2, 8.8  # m from the middle: the kerb, and the wall's two faces
_HILLS = (132, 52, 40, 10), (-100, -50, 42, 6), (-235, 0, 50, 17), (120, -70, 35, 7)  # x, y, r, z
_SCENERY = Material("scenery")


class _Road:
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
        self.points[:, 2] += np.interp(self.distances, _RAMP, _RAMP_HEIGHTS)
        ahead = np.roll(self.points[:-1], -1, axis=0) - np.roll(self.points[:-1], 1, axis=0)
        self.headings = np.arctan2(*polyline.looped(ahead).T[1::-1])

    def within(self, *stretches: tuple[float, ...]) -> Bools:
        inside = [(one[0] <= self.distances) & (self.distances < one[-1]) for one in stretches]
        return np.asarray(np.any(inside, axis=0))

    def sections(self, shape: ArrayLike) -> Floats:
        """A cross-section, as rows of leftward and upward, placed at every step."""
        left, up = np.asarray(shape, float).T
        x, y = -np.sin(self.headings)[:, None] * left, np.cos(self.headings)[:, None] * left
        return np.asarray(self.points[:, None] + np.stack(np.broadcast_arrays(x, y, up), axis=-1))

    def at(self, distance: float, left: float = 0, up: float = 0) -> Floats:
        return np.asarray(self.sections([(left, up)])[round(distance / _STEP), 0])

    def place(self, mesh: Mesh, distance: float, left: float = 0, up: float = 0) -> Mesh:
        return mesh.turned(self.headings[round(distance / _STEP)]).moved(
            self.at(distance, left, up)
        )


def level() -> Model:
    road = _Road()
    parts = *_roadway(road), *_bridge(road), *_pier(road), *_tunnel(road), *_islands(road)
    start = Marker("start", placement(road.points[0]))
    return Model(parts, {"route": road.points}, (start,))


def _quads(sections: Floats) -> Floats:
    """Between each section and the next. They face up where a section runs from right to left."""
    here, ahead = sections[:-1], sections[1:]
    return np.stack([here[:, :-1], ahead[:, :-1], ahead[:, 1:], here[:, 1:]], axis=2)


def _striped(sections: Floats, colours: Floats) -> Mesh:
    """`colours` has a row for each step."""
    each = np.repeat(colours[: len(sections) - 1], 2 * (sections.shape[1] - 1), axis=0)
    return Mesh.flat(split_quads(_quads(sections)), each)


def _roadway(road: _Road) -> list[Part]:
    steps = np.arange(len(road.points))
    wooden, ramp = road.within(_BRIDGE, _PIER), road.within(_RAMP[:2])
    surface = road.sections([(-_EDGE, 0), (_EDGE, 0)])
    uvs = np.stack(np.broadcast_arrays((0, 1), road.distances[:, None] / (2 * _EDGE)), axis=-1)
    quads, parts = _quads(np.concatenate([surface, uvs], axis=-1)), []
    for name, where in ("stone", ~wooden), ("planks", wooden & ~ramp), ("ramp", ramp):
        corners = split_quads(quads[where[:-1]])
        material = Material(f"road {name}", texture=texture(name, _paving(name)))
        mesh = Mesh.flat(corners[..., :3], (1, 1, 1))
        parts.append(part(material.name, mesh, material, corners[..., 3:]))

    white = rgb("#fffaf0")
    kerb_colours = np.where(steps[:, None] // 2 % 2, white, rgb("#ee5544"))
    wall_colours = np.where(steps[:, None] // 4 % 2, white, rgb("#23b0c8"))
    kerbs = [
        road.sections(shape) for shape in ([(-_WALL, 0), (-_EDGE, 0)], [(_EDGE, 0), (_WALL, 0)])
    ]
    wall = np.array([(_WALL, 0), (_WALL, 1.0), (_OUTSIDE, 1.0), (_OUTSIDE, -1.0)])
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


def _bridge(road: _Road) -> list[Part]:
    """A suspension bridge, with a tower to each side of the road that it crosses."""
    red, (start, end) = "#e2412f", _BRIDGE
    towers, pieces = (start + 28, end - 28), []
    for distance in towers:
        legs = [box((1.4, 1.4, 30), rgb(red), (0, y, 1)) for y in (-9.6, 9.6)]
        beams = [box((1, 19, 1.2), rgb(red), (0, 0, z)) for z in (-1.7, 10, 14.5)]
        pieces.append(road.place(join(legs + beams), distance))
    distances = range(start, end + 1, 4)
    knots = start, towers[0], (start + end) / 2, towers[1], end
    heights = 1 + 14.5 * np.interp(distances, knots, (0, 1, 0.25, 1, 0)) ** 2
    for side in -9.3, 9.3:
        cable = [road.at(d, side, up) for d, up in zip(distances, heights, strict=True)]
        pieces.append(tube(cable, 0.22, red, 4))
        hangers = zip(distances, cable, strict=True)
        pieces += [tube([road.at(d, side * 0.93), top], 0.07, "#ffffff", 3) for d, top in hangers]
    underside = road.sections([(_OUTSIDE, -1), (-_OUTSIDE, -1)])[road.within(_BRIDGE)]
    pieces.append(Mesh.flat(split_quads(_quads(underside)), rgb("#8a5f3a")))
    return [part("bridge", join(pieces), _SCENERY)]


def _pier(road: _Road) -> list[Part]:
    """Posts with bunting between them, and a hoop to jump through."""
    posts = [
        road.place(box((0.6, 0.6, 6), rgb("#7a5230")), distance, side, -1)
        for distance in range(*_PIER, 10)
        for side in (-9.1, 9.1)
    ]
    flags = [road.place(seaside.bunting(9.1), d) for d in (30, 150, 250, 540, 580, 720, 930)]
    ring = road.place(hoop(9.8, 0.5, "#ffc928", 24), _RAMP[-1] + 2, up=2.5)
    gold = glowing("scenery gold", "#ffc928", 0.4)
    return [part("pier", join(posts + flags), _SCENERY), part("hoop", ring, gold)]


def _tunnel(road: _Road) -> list[Part]:
    """A cave through a rocky headland, with glowing crystals inside."""
    angle, dice = np.linspace(np.pi, 0, 9), np.random.default_rng(2)
    arch, inside = np.column_stack([np.cos(angle), np.sin(angle)]), road.within(_TUNNEL)
    inner = road.sections(arch * (11, 9.5) - (0, 1))[inside][::3]
    outer = road.sections(arch * (22, 17) - (0, 3))[inside][::3]
    outer += 3 * (dice.random(outer.shape) - 0.5)
    shell = np.concatenate([inner[:1], outer, inner[::-1]])  # in at one mouth, out at the other
    corners = split_quads(_quads(shell))
    rock = Mesh.flat(corners, rgb("#b08a78") * (0.85 + 0.15 * dice.random((len(corners), 1))))
    is_turf = (rock.normals[:, :1, 2] > 0.8) & (corners[:, :1, 2] > 11)
    rock = replace(rock, colours=np.where(is_turf, rgb("#62b843"), rock.colours))

    parts = [part("headland", rock, _SCENERY)]
    for n, colour in enumerate(("#4fe3ff", "#ff6ad5")):
        spikes = [
            tube([root, root + 0.22 * (middle - root) + dice.random(3) - 0.5], (0.55, 0), colour, 5)
            for ring in inner[1:-1]
            for middle in [(ring[0] + ring[-1]) / 2 + (0, 0, 3)]
            for root in ring[1 + n : -1 : 2]
        ]
        parts.append(part("crystals", join(spikes), glowing("scenery crystal", colour, 1.2)))
    return parts


def _land_height(road: _Road, places: Floats) -> tuple[Floats, Floats]:
    """The land's height at rows of x and y, and how far each is from the road."""
    gaps = np.linalg.norm(places[:, None] - road.points[::2, :2], axis=-1)
    on_land, levels = ~road.within(_BRIDGE, _PIER)[::2], road.points[::2, 2]
    x, y = places.T
    shore = 0.075 + 0.03 * np.sin(x / 23) * np.cos(y / 17)  # the beach's slope
    away = np.maximum(gaps - 12, 0)
    banks = np.maximum(levels - 0.6 - 0.4 * away, 1.4 - shore[:, None] * away)
    height = banks[:, on_land].max(axis=1)
    for hill_x, hill_y, radius, top in _HILLS:
        reach = np.hypot(x - hill_x, y - hill_y) / radius
        height = np.maximum(height, (top + 3) * np.exp(-reach * reach) - 3 + 2.5 * (reach < 1))
    under_road = (levels - 0.6 + 0.5 * np.maximum(gaps - 16, 0)).min(axis=1)
    pier_gap = gaps[:, road.within((_PIER[0] + 24, _PIER[1] - 24))[::2]].min(axis=1)
    height = np.minimum(np.minimum(height, under_road), 0.2 * pier_gap - 4)
    return np.maximum(height, -1.5), gaps.min(axis=1)


def _islands(road: _Road) -> list[Part]:
    dice = np.random.default_rng(3)
    grid = np.stack(
        np.meshgrid(np.arange(-320, 260, 8.0), np.arange(-170, 190, 8.0), indexing="ij")
    )
    places = grid.reshape(2, -1).T
    heights, gaps = _land_height(road, places)
    points = np.column_stack([places, heights])
    corners = split_quads(_quads(points.reshape(*grid.shape[1:], 3)))
    corners = corners[corners[..., 2].max(axis=1) > -0.2]
    land = part("land", Mesh.flat(corners, (1, 1, 1)).smoothed(), _SCENERY)
    level = land.primitive.positions[:, 2:]
    tint = np.where(level > 1.2, rgb("#62b843"), rgb("#f7e2a4")) ** 2.2
    colours = np.column_stack(
        [tint * (0.85 + 0.15 * dice.random(level.shape)), np.ones(len(level))]
    )
    parts = [replace(land, primitive=replace(land.primitive, colours=colours)), seaside.sea()]

    def put(mesh: Mesh, name: str, spots: ArrayLike, sizes: tuple[float, float] = (1, 1)) -> None:
        original = part(name, mesh, _SCENERY)
        for spot in np.reshape(spots, (-1, 3)):
            size = sizes[0] + (sizes[1] - sizes[0]) * dice.random()
            parts.append(copy_of(original, name, placement(spot, 6.3 * dice.random(), size)))

    def some(where: Bools, count: int) -> Floats:
        return np.asarray(points[where][np.argsort(dice.random(where.sum()))[:count]])

    clear = (gaps > 12) & (np.linalg.norm(places - road.at(sum(_TUNNEL) / 2)[:2], axis=1) > 48)
    put(seaside.palm(), "palm", some(clear & (heights > 0.7) & (gaps < 40), 110), (0.8, 1.3))
    beach = clear & (heights > 0.2) & (heights < 1.2)
    put(seaside.parasol(), "parasol", some(beach, 26))
    put(
        blob((4, 3, 2.6), "#a8968c", sides=6),
        "rock",
        some(clear & (abs(heights) < 0.4), 40),
        (0.5, 1.6),
    )
    put(seaside.boat(), "boat", some((heights < -1.2) & (gaps > 22) & (gaps < 70), 16) * (1, 1, 0))
    put(seaside.lighthouse(), "lighthouse", (*_HILLS[0][:2], _HILLS[0][3] + 1))
    put(
        seaside.balloon(),
        "balloon",
        [(190, -30, 42), (-40, -170, 36), (-150, 50, 48), (40, 140, 45)],
    )
    huts = [road.place(seaside.hut(n), 8 * n + 4, 14.5, -0.7) for n in range(7)]
    whale = road.place(seaside.whale().turned(2.2), _RAMP[-1] + 30, -30, -2)
    return [*parts, part("huts", join(huts), _SCENERY), part("whale", whale, _SCENERY)]
