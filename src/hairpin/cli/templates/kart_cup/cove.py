"""Lighthouse Cove: a figure of eight round two islands, with a bridge, a jump and a tunnel.

The sea is at z = 0. Only the road and its walls are solid: `cove.toml` leaves out every material
whose name begins with "scenery".
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from hairpin.cli.templates.kart_cup import seaside
from hairpin.cli.templates.kart_cup.cove_road import (
    BRIDGE,
    OUTSIDE,
    PIER,
    RAMP,
    TUNNEL,
    Road,
    quads,
    roadway,
)
from hairpin.cli.templates.kart_cup.modelling import (
    blob,
    copy_of,
    glowing,
    hoop,
    part,
    placement,
    rgb,
    tube,
)
from hairpin.content.model import Marker, Material, Model, Part
from hairpin.content.scenery.mesh import Mesh, box, join, split_quads
from hairpin.util.arrays import Bools, Floats

_HILLS = (132, 52, 40, 10), (-100, -50, 42, 6), (-235, 0, 50, 17), (120, -70, 35, 7)  # x, y, r, z
_SCENERY = Material("scenery")


def level() -> Model:
    road = Road()
    parts = *roadway(road), *_bridge(road), *_pier(road), *_tunnel(road), *_islands(road)
    start = Marker("start", placement(road.points[0]))
    return Model(parts, {"route": road.points}, (start,))


def _bridge(road: Road) -> list[Part]:
    """A suspension bridge, with a tower to each side of the road that it crosses."""
    red, (start, end) = "#e2412f", BRIDGE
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
    underside = road.sections([(OUTSIDE, -1), (-OUTSIDE, -1)])[road.within(BRIDGE)]
    pieces.append(Mesh.flat(split_quads(quads(underside)), rgb("#8a5f3a")))
    return [part("bridge", join(pieces), _SCENERY)]


def _pier(road: Road) -> list[Part]:
    """Posts with bunting between them, and a hoop to jump through."""
    posts = [
        road.place(box((0.6, 0.6, 6), rgb("#7a5230")), distance, side, -1)
        for distance in range(*PIER, 10)
        for side in (-9.1, 9.1)
    ]
    flags = [road.place(seaside.bunting(9.1), d) for d in (30, 150, 250, 540, 580, 720, 930)]
    ring = road.place(hoop(9.8, 0.5, "#ffc928", 24), RAMP[-1] + 2, up=2.5)
    gold = glowing("scenery gold", "#ffc928", 0.4)
    return [part("pier", join(posts + flags), _SCENERY), part("hoop", ring, gold)]


def _tunnel(road: Road) -> list[Part]:
    """A cave through a rocky headland, with glowing crystals inside."""
    angle, dice = np.linspace(np.pi, 0, 9), np.random.default_rng(2)
    arch, inside = np.column_stack([np.cos(angle), np.sin(angle)]), road.within(TUNNEL)
    inner = road.sections(arch * (11, 9.5) - (0, 1))[inside][::3]
    outer = road.sections(arch * (22, 17) - (0, 3))[inside][::3]
    outer += 3 * (dice.random(outer.shape) - 0.5)
    shell = np.concatenate([inner[:1], outer, inner[::-1]])  # in at one mouth, out at the other
    corners = split_quads(quads(shell))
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


def _land_height(road: Road, places: Floats) -> tuple[Floats, Floats]:
    """The land's height at rows of x and y, and how far each is from the road."""
    gaps = np.linalg.norm(places[:, None] - road.points[::2, :2], axis=-1)
    on_land, levels = ~road.within(BRIDGE, PIER)[::2], road.points[::2, 2]
    x, y = places.T
    shore = 0.075 + 0.03 * np.sin(x / 23) * np.cos(y / 17)  # the beach's slope
    away = np.maximum(gaps - 12, 0)
    banks = np.maximum(levels - 0.6 - 0.4 * away, 1.4 - shore[:, None] * away)
    height = banks[:, on_land].max(axis=1)
    for hill_x, hill_y, radius, top in _HILLS:
        reach = np.hypot(x - hill_x, y - hill_y) / radius
        height = np.maximum(height, (top + 3) * np.exp(-reach * reach) - 3 + 2.5 * (reach < 1))
    under_road = (levels - 0.6 + 0.5 * np.maximum(gaps - 16, 0)).min(axis=1)
    pier_gap = gaps[:, road.within((PIER[0] + 24, PIER[1] - 24))[::2]].min(axis=1)
    height = np.minimum(np.minimum(height, under_road), 0.2 * pier_gap - 4)
    return np.maximum(height, -1.5), gaps.min(axis=1)


def _islands(road: Road) -> list[Part]:
    dice = np.random.default_rng(3)
    grid = np.stack(
        np.meshgrid(np.arange(-320, 260, 8.0), np.arange(-170, 190, 8.0), indexing="ij")
    )
    places = grid.reshape(2, -1).T
    heights, gaps = _land_height(road, places)
    points = np.column_stack([places, heights])
    corners = split_quads(quads(points.reshape(*grid.shape[1:], 3)))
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

    clear = (gaps > 12) & (np.linalg.norm(places - road.at(sum(TUNNEL) / 2)[:2], axis=1) > 48)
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
    whale = road.place(seaside.whale().turned(2.2), RAMP[-1] + 30, -30, -2)
    return [*parts, part("huts", join(huts), _SCENERY), part("whale", whale, _SCENERY)]
