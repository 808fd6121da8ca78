"""The finishes and the small parts that every style of car is put together from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hairpin.content.scenery.mesh import Mesh, box, join, lathe, loft, split_quads, unit
from hairpin.core.math.rotations import cross


class Finish(NamedTuple):
    colour: tuple[float, float, float]
    paint: float = 0.0
    gloss: float = 0.0
    glow: float = 0.0

    def on(self, shape: Mesh) -> Mesh:
        return Mesh.flat(shape.corners, *self)


PAINT = Finish((0.96, 0.96, 0.96), paint=1.0, gloss=0.8)
DARK_PAINT = Finish((0.55, 0.55, 0.55), paint=1.0, gloss=0.5)
WHITE = Finish((0.92, 0.92, 0.9), gloss=0.7)
BLACK = Finish((0.08, 0.08, 0.09))
CARBON = Finish((0.16, 0.16, 0.18), gloss=0.35)
RUBBER = Finish((0.15, 0.15, 0.16), gloss=0.08)
METAL = Finish((0.74, 0.75, 0.78), gloss=0.8)
GLASS = Finish((0.1, 0.15, 0.2), gloss=1.0)
HEADLAMP = Finish((1.0, 0.98, 0.86), gloss=1.0, glow=-1.0)
BRAKE_LAMP = Finish((0.48, 0.08, 0.06), gloss=0.6, glow=1.0)
AMBER = Finish((1.0, 0.6, 0.1), gloss=0.6)

Span = tuple[float, float]
_BARE = 0.0, 0.0, 0.0
# A rectangle with its corners cut: shares of the half width, and of the height.
_SECTION = np.array(
    [(0.8, 0), (1, 0.15), (1, 0.7), (0.6, 1), (-0.6, 1), (-1, 0.7), (-1, 0.15), (-0.8, 0)]
)


def both_sides(*parts: Mesh) -> Mesh:
    left = join(parts)
    return join([left, left.mirrored()])


def faces(quads: ArrayLike, finish: Finish) -> Mesh:
    return Mesh.flat(split_quads(np.asarray(quads, float)), *finish)


def block(x: Span, y: Span | float, z: Span, finish: Finish) -> Mesh:
    """A box between these bounds. One number for `y` is a half width."""
    bounds = np.array([x, y if isinstance(y, tuple) else (-y, y), z])
    return finish.on(box(np.ptp(bounds, axis=1), _BARE, bounds.mean(axis=1)))


def pod(stations: ArrayLike, finish: Finish, y: float = 0.0) -> Mesh:
    """A bevelled shape through rows of x, half width, bottom and top."""
    x, half, bottom, top = np.asarray(stations, float).T[..., None]
    across, up = _SECTION.T
    points = np.broadcast_arrays(x, y + half * across, bottom + (top - bottom) * up)
    return finish.on(loft(np.stack(points, axis=-1), _BARE))


def plate(outline: ArrayLike, y: Span, finish: Finish) -> Mesh:
    """A convex outline of x and z, drawn out sideways."""
    return finish.on(loft([np.insert(np.array(outline, float), 1, side, 1) for side in y], _BARE))


def tube(points: ArrayLike, radius: float, finish: Finish, sides: int = 6) -> Mesh:
    """A pipe through these points."""
    path = np.asarray(points, float)
    steps = unit(np.diff(path, axis=0))
    along = unit(np.vstack([steps[:1], steps[:-1] + steps[1:], steps[-1:]]))
    least_used_axis = np.eye(3)[np.abs(along).max(axis=0).argmin()]
    first = unit(cross(along, least_used_axis))
    turns = np.arange(sides)[:, None] * (2 * np.pi / sides)
    ring = np.cos(turns) * first[:, None] + np.sin(turns) * cross(along, first)[:, None]
    return finish.on(loft(path[:, None] + radius * ring, _BARE))


def window(corners: ArrayLike, pane: float = 0.86) -> Mesh:
    """Four corners, filled with glass in a painted frame."""
    outer = np.asarray(corners, float)
    inner = outer.mean(axis=0) + pane * (outer - outer.mean(axis=0))
    frame = np.stack([outer, np.roll(outer, -1, 0), np.roll(inner, -1, 0), inner], axis=1)
    return join([faces(frame, PAINT), faces(inner, GLASS)])


def wing(x: float, z: float, half_span: float, chord: float, finish: Finish = CARBON) -> Mesh:
    """An aerofoil between end plates, with its trailing edge at `x` and `z`."""
    foil = np.array([(0, 0), (0.45, -0.26), (0.9, -0.3), (1, -0.24), (0.5, -0.15)])
    end = np.array([(-0.08, 0.08), (-0.08, -0.3), (0.3, -0.42), (1.05, -0.42), (1.05, -0.12)])
    blade = plate(foil * chord + (x, z), (-half_span, half_span), finish)
    ends = plate(end * chord + (x, z), (half_span, half_span + 0.02), PAINT)
    return join([blade, both_sides(ends)])


def helmet(centre: tuple[float, float, float], radius: float = 0.135) -> Mesh:
    latitudes = np.radians([-75, -45, -15, 20, 45, 70, 90])
    ball = lathe(np.column_stack([np.cos(latitudes), np.sin(latitudes)]), _BARE, 12)
    x, _, z = ball.corners.mean(axis=1).T
    visor, band = (x > 0.3) & (z > -0.26) & (z < 0.34), (z > 0.34) & (z < 0.7)
    regions = (visor, GLASS), (band, PAINT), (~visor & ~band, WHITE)
    shell = join(Mesh.flat(ball.corners[where], *finish) for where, finish in regions)
    return shell.smoothed().scaled(radius).moved(centre)


def driver(x: float, y: float, seat: float, head: float) -> Mesh:
    """Sitting with the back at `x` and the hands on a steering wheel. `head` is the helmet's."""
    shoulder, hands = head - 0.17, head - 0.25
    chest = [(x - 0.1, 0.17, seat, shoulder), (x, 0.22, seat, shoulder + 0.05)]
    arm = [(x, 0.2, shoulder - 0.03), (x + 0.22, 0.23, hands - 0.07), (x + 0.44, 0.13, hands)]
    turns = np.linspace(0, 2 * np.pi, 11)
    rim = 0.14 * np.column_stack([0.4 * np.sin(turns), np.cos(turns), np.sin(turns)])
    parts = [
        pod([*chest, (x + 0.14, 0.16, seat, shoulder - 0.06)], DARK_PAINT),
        both_sides(tube(arm, 0.045, DARK_PAINT)),
        tube(rim, 0.017, BLACK, 4).moved((x + 0.45, 0, hands)),
        helmet((x + 0.02, 0, head)),
    ]
    return join(parts).moved((0, y, 0))
