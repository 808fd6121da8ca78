"""Barriers, bridges and trackside buildings. A building is made at the origin, seen facing +X."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely

from hairpin.content.bake.triangulation import triangulate
from hairpin.content.level import Barrier, Level
from hairpin.content.scenery.faces import START_LIGHTS, Faces, Pattern, faces, gather, strip
from hairpin.content.scenery.mesh import Mesh, box, cylinder, join, loft, split_quads, unit
from hairpin.content.scenery.terrain import rim_of, skirt
from hairpin.content.scenery.textures import sign
from hairpin.util.arrays import Floats

CONCRETE = (0.64, 0.63, 0.60)
_FOOTING = 0.4  # m below the ground, so that no light shows under a barrier
_BOARD_HEIGHTS = (0.9, 2.5)  # m: lettering on any other barrier would be out of shape
_DECK_DEPTH, _PIER_SPACING, _PIER_WIDTH = 0.9, 12.0, 1.2  # m
STAND_SIZE, GARAGE_SIZE = (12.0, 40.0), (10.0, 14.0)  # m, deep and wide
_STEEL, _DARK, _WHITE = (0.70, 0.72, 0.75), (0.10, 0.11, 0.12), (0.86, 0.86, 0.84)
_RED, _BLUE, _GLASS = (0.72, 0.14, 0.12), (0.14, 0.26, 0.50), (0.12, 0.22, 0.30)
_SHIRTS = np.array([_RED, _RED, _WHITE, _WHITE, _BLUE, _DARK, (0.9, 0.7, 0.15), (0.2, 0.55, 0.7)])
_SKINS = np.array([(0.87, 0.68, 0.56), (0.72, 0.52, 0.38), (0.42, 0.28, 0.2)])
_FOUNDATION = 6.0  # m below the ground, for a site that slopes
_BEAM, _BEAM_DEPTH = 6.2, 1.5  # m
_ROWS, _ROW_DEPTH, _ROW_RISE, _FRONT_ROW = 10, 1.0, 0.55, 2.2


def wall(barrier: Barrier, hoardings: bool) -> Iterator[Faces]:
    points, height = barrier.points, barrier.height
    aside = _leftward(points) * barrier.thickness / 2
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))
    has_boards = hoardings and _BOARD_HEIGHTS[0] <= height <= _BOARD_HEIGHTS[1]

    def rail(side: int, z: float) -> Floats:
        place = np.full((len(points), 3), (z / height, has_boards, 0.0))
        return np.column_stack([points + side * aside + (0, 0, z), -side * along, place])

    rails = [rail(-1, -_FOOTING), rail(-1, height), rail(1, height), rail(1, -_FOOTING)]
    sides = np.concatenate([strip(*rails[:2]), strip(*rails[2:])])
    yield faces(Mesh.flat(sides[..., :3], CONCRETE), Pattern.WALL, sides[..., 3:])
    ends = split_quads(np.stack(rails, axis=1)[[0, -1]])
    yield faces(Mesh.flat(np.concatenate([strip(*rails[1:3]), ends])[..., :3], CONCRETE))


def bridge(track: Level, number: int) -> Iterator[Faces]:
    """A deck's sides and underside, and piers wherever they stand clear of the ground below."""
    *below, deck = track.looks.footprints[: number + 1]
    rim = rim_of(deck, track.ground)
    under = triangulate(rim[:, 0] - (0, 0, _DECK_DEPTH), rim[..., :2])
    under = under[shapely.contains_xy(deck.extent, under.mean(axis=1)[:, :2])]
    yield faces(Mesh.flat(np.concatenate([skirt(rim, _DECK_DEPTH), under]), CONCRETE))

    rings = shapely.get_parts(deck.extent.buffer(-_PIER_WIDTH).boundary)
    for ring in rings:
        spots = shapely.line_interpolate_point(ring, np.arange(0, ring.length, _PIER_SPACING))
        for other in below:
            spots = spots[~shapely.dwithin(other.enclosure, spots, _PIER_WIDTH)]
        places = shapely.get_coordinates(spots)
        for (x, y), z in zip(places, deck.height(places) - _DECK_DEPTH / 2, strict=True):
            height = z - track.ground.vertices[:, 2].min() + 5.0
            yield faces(box((_PIER_WIDTH, _PIER_WIDTH, height), CONCRETE, (x, y, z - height / 2)))


def _leftward(points: Floats) -> Floats:
    """At each point, the step to the left that keeps both of its pieces a metre away."""
    ahead = unit(np.diff(points, axis=0) * (1, 1, 0))
    is_loop = (points[0] == points[-1]).all()
    padded = np.concatenate([ahead[[-1 if is_loop else 0]], ahead, ahead[[0 if is_loop else -1]]])
    mean = unit(padded[:-1] + padded[1:])
    mitre = np.maximum((mean * padded[1:]).sum(axis=1, keepdims=True), 0.5)
    return np.asarray(np.cross((0, 0, 1), mean) / mitre)


def gantry(left: float, right: float, text: str, lights: bool, hoardings: bool) -> Faces:
    """A lattice beam between posts at these offsets, with a banner over the road."""
    top, parts = _BEAM + _BEAM_DEPTH, []
    post = top + 0.2 + _FOUNDATION
    for y in (left, right):
        parts.append(box((1.0, 0.7, post), _BLUE, (0, y, (top + 0.2 - _FOUNDATION) / 2)))
    for z in (_BEAM, top):
        parts.append(box((0.6, left - right, 0.2), _STEEL, (0, (left + right) / 2, z)))
    joints, bay = np.linspace(right, left, 2 + int((left - right) / _BEAM_DEPTH), retstep=True)
    brace = box((0.3, 0.14, float(np.hypot(bay, _BEAM_DEPTH))), _STEEL)
    braces = [brace.turned(way * np.arctan2(bay, _BEAM_DEPTH), (1, 0, 0)) for way in (1, -1)]
    middle = _BEAM + _BEAM_DEPTH / 2
    parts += [braces[n % 2].moved((0, y + bay / 2, middle)) for n, y in enumerate(joints[:-1])]

    beside = [y for y in (-7.2, 7.2) if hoardings and right + 4 < y < left - 4]
    banners, behind = (
        [(0.0, text)] + [(y, "HAIRPIN") for y in beside],
        "HAIRPIN" if hoardings else text,
    )
    front = gather(sign(words, (-0.4, y, middle), 7.2, 1.8) for y, words in banners)
    back = gather(sign(behind, (-0.4, -y, middle), 7.2, 1.8) for y, _ in banners)
    back = back._replace(mesh=back.mesh.turned(np.pi))
    return gather([faces(join(parts)), front, back, *([_start_lights()] if lights else [])])


def _start_lights() -> Faces:
    lens = cylinder(0.23, 0.2, (1, 1, 1), 12).turned(np.pi / 2, (0, 1, 0))
    parts = []
    for number in range(1, START_LIGHTS + 1):
        y = 0.8 * (START_LIGHTS / 2 + 0.5 - number)
        parts.append(faces(box((0.4, 0.68, 1.4), _DARK, (0, y, _BEAM - 0.8))))
        for z, lit_at in ((_BEAM - 0.55, number), (_BEAM - 1.12, 0)):
            parts.append(faces(lens.moved((-0.2, y, z)), Pattern.LAMP, lit_at))
    return gather(parts)


def grandstand(hoardings: bool) -> Faces:
    (depth, width), parts = STAND_SIZE, []
    for row in range(_ROWS + 1):
        height = _FRONT_ROW + row * _ROW_RISE + _FOUNDATION + 2.6 * (row == _ROWS)
        centre = ((row + 0.5) * _ROW_DEPTH, 0, height / 2 - _FOUNDATION)
        parts.append(box((_ROW_DEPTH, width, height), CONCRETE, centre))
    eaves, bays = _FRONT_ROW + _ROWS * _ROW_RISE + 3.6, 10
    for bay in range(bays):
        panel = box((depth - 2, width / bays, 0.25), (_WHITE, _RED)[bay % 2]).turned(0.1, (0, 1, 0))
        parts.append(panel.moved((depth / 2 + 0.6, (bay + 0.5) * width / bays - width / 2, eaves)))
    for y in np.linspace(0.4 - width / 2, width / 2 - 0.4, 6):
        parts += [
            box((0.3, 0.3, eaves - 0.3), _STEEL, (x, y, eaves / 2 - 0.2)) for x in (6.5, 11.2)
        ]
    banner = sign("HAIRPIN", (1.45, 0, eaves + 0.6), width, width / 28)
    return gather([faces(join([*parts, _crowd(width)])), *[banner] * hoardings])


def _crowd(width: float) -> Mesh:
    random = np.random.default_rng(3)
    row, y = np.meshgrid(np.arange(_ROWS), np.arange(0.6 - width / 2, width / 2 - 0.4, 0.75))
    seated = (random.random(row.shape) < 0.75) & (np.abs(y % 10 - 5) > 0.6)
    seats = np.column_stack(
        [(row[seated] + 0.55) * _ROW_DEPTH, y[seated], _FRONT_ROW + row[seated] * _ROW_RISE]
    )
    seats += random.uniform(-0.12, 0.0, seats.shape)
    ring = np.array([(-1, 0, 0), (0.6, -1, 0), (0.6, 1, 0)])
    body = loft([0.27 * ring, 0.23 * ring + (0, 0, 0.68)], _WHITE)
    head = loft([0.1 * ring + (0, 0, 0.68), 0.12 * ring + (0, 0, 0.94)], _WHITE)
    return join(
        Mesh.flat(
            part.corners + seats[:, None, None],
            np.repeat(random.choice(colours, len(seats)), len(part), axis=0),
        )
        for part, colours in ((body, _SHIRTS), (head, _SKINS))
    )


def garage() -> Faces:
    depth, width = GARAGE_SIZE
    parts = [
        box(
            (depth - 1, width, 7.6 + _FOUNDATION),
            _WHITE,
            (depth / 2 + 0.5, 0, 3.8 - _FOUNDATION / 2),
        ),
        box((depth, width, 0.35), _RED, (depth / 2, 0, 7.75)),
        box((depth - 1, width - 1, 0.5), CONCRETE, (depth / 2, 0, 7.85)),
        box((1.0, width, 0.3), _BLUE, (0.5, 0, 4.3)),
    ]
    for y in (-width / 4, width / 4):
        parts.append(box((0.4, 5.4, 3.6), (0.26, 0.28, 0.31), (1.0, y, 1.8)))
        parts.append(box((depth - 0.7, 6.2, 1.8), _GLASS, (depth / 2 + 0.5, y, 5.9), gloss=0.9))
    return faces(join(parts))


def board(text: str, width: float, height: float) -> Faces:
    """A sign on two legs, high enough to be seen over a barrier."""
    middle = 1.9 + height / 2
    frame = [box((0.1, width, height), _STEEL, (0.15, 0, middle))]
    frame += [box((0.14, 0.14, 2 * middle), _STEEL, (0.27, y * width, 0)) for y in (-0.3, 0.3)]
    return gather([faces(join(frame)), sign(text, (0, 0, middle), width, height)])


def placed_at(building: Faces, position: Floats, heading: float) -> Faces:
    mesh, (cosine, sine) = building.mesh, (np.cos(heading), np.sin(heading))
    turn = np.array([(cosine, sine, 0), (-sine, cosine, 0), (0, 0, 1)])
    placed = replace(mesh, corners=mesh.corners @ turn + position, normals=mesh.normals @ turn)
    return building._replace(mesh=placed)
