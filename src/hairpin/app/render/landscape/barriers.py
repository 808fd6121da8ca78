"""Barriers, just where cars hit them, and what holds a bridge up."""

from collections.abc import Iterator

import numpy as np
import shapely

from hairpin.app.render.landscape.faces import Faces, Pattern, faces, strip
from hairpin.app.render.landscape.terrain import rim_of, skirt
from hairpin.app.render.mesh import Mesh, box, split_quads, unit
from hairpin.content.bake.triangulation import triangulate
from hairpin.content.level import Barrier, Level
from hairpin.util.arrays import Floats

CONCRETE = (0.64, 0.63, 0.60)
_FOOTING = 0.4  # m below the ground, so that no light shows under a barrier
_BOARD_HEIGHTS = (0.9, 2.5)  # m: lettering on any other barrier would be out of shape
_DECK_DEPTH, _PIER_SPACING, _PIER_WIDTH = 0.9, 12.0, 1.2  # m


def wall(barrier: Barrier) -> Iterator[Faces]:
    points, height = barrier.points, barrier.height
    aside = _leftward(points) * barrier.thickness / 2
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))
    has_boards = _BOARD_HEIGHTS[0] <= height <= _BOARD_HEIGHTS[1]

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
