"""`Props`: the cones and boxes of a frame, and the walls and platforms that a script has added."""

from collections.abc import Sequence

import numpy as np

from hairpin.app.render.renderer import Renderer
from hairpin.content.scenery.mesh import Mesh, box, join, lathe
from hairpin.core.collision.bodies import CONE_CENTRE
from hairpin.core.math.rotations import norm, normalised, upright_orientation
from hairpin.game.display import Vector
from hairpin.overlay.frame import Frame, FrameProp
from hairpin.util.arrays import Records

_ORANGE, _WHITE, _DARK = (1.0, 0.4, 0.06), (0.95, 0.95, 0.93), (0.14, 0.14, 0.15)
_CONCRETE, _YELLOW = (0.76, 0.75, 0.72), (0.96, 0.76, 0.1)
_STEELS = (0.42, 0.45, 0.5), (0.5, 0.53, 0.58)
_PLANK, _BATTEN = (0.76, 0.6, 0.38), (0.56, 0.41, 0.24)


class Props:
    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        meshes = {"cone": _cone(), "box": _crate(), "wall": _wall(), "platform": _platform()}
        self._models = {kind: renderer.add_model(mesh) for kind, mesh in meshes.items()}
        self._props: Sequence[FrameProp] = ()
        self._replaced: list[Vector] = []
        self._walls = b""

    def replace(self, places: list[Vector]) -> None:
        """Hide the prop nearest to each place, where a game has put a model of its own."""
        if places != self._replaced:
            self._replaced = places
            self._place_props()

    def show(self, frame: Frame) -> None:
        if frame.props is not self._props:  # it is the same object while they all lie still
            self._props = frame.props
            self._place_props()
        if frame.platforms or len(self._models["platform"]):
            self._place("platform", frame.platforms)
        if (walls := frame.walls.tobytes()) != self._walls:
            self._walls = walls
            self._place_walls(frame.walls)

    def release(self) -> None:
        while self._models:
            self._renderer.remove_model(self._models.popitem()[1])

    def _place_props(self) -> None:
        shown = unreplaced(self._props, self._replaced)
        for kind in ("cone", "box"):
            self._place(kind, [prop for prop in shown if prop.kind == kind])

    def _place(self, kind: str, props: Sequence[FrameProp]) -> None:
        self._models[kind].place(
            [prop.pose.position for prop in props],
            [prop.pose.orientation for prop in props],
            scales=[prop.size for prop in props],
        )

    def _place_walls(self, pieces: Records) -> None:
        spans = pieces["end"] - pieces["start"]
        along = normalised(spans)
        up = normalised((0, 0, 1) - along * along[:, 2:])
        self._models["wall"].place(
            pieces["start"] + spans / 2,
            upright_orientation(along, up),
            scales=np.column_stack([norm(spans), pieces["thickness"], pieces["height"]]),
        )


def unreplaced(props: Sequence[FrameProp], places: list[Vector]) -> Sequence[FrameProp]:
    if not (props and places):
        return props
    gaps = np.array([prop.pose.position for prop in props]) - np.array(places)[:, None]
    hidden = set((gaps * gaps).sum(axis=2).argmin(axis=1).tolist())
    return [prop for n, prop in enumerate(props) if n not in hidden]


def _cone() -> Mesh:
    """Like the rest, it is 1 m each way, and measured from the point that its pose gives."""
    heights = 0.05, 0.42, 0.58, 0.68, 0.8, 1.0
    bands = [
        lathe([(0.4 - 0.33 * z, z) for z in heights[n : n + 2]], colour, 12, gloss=0.3)
        for n, colour in enumerate((_ORANGE, _WHITE, _ORANGE, _WHITE, _ORANGE))
    ]
    return join([box((1, 1, 0.05), _DARK, (0, 0, 0.025)), *bands]).moved((0, 0, -CONE_CENTRE))


def _crate() -> Mesh:
    battens = [
        box(np.roll((0.998 - 0.004 * axis, 0.12, 0.12), axis), _BATTEN, np.roll((0, a, b), axis))
        for axis in range(3)
        for a in (-0.44, 0.44)
        for b in (-0.44, 0.44)
    ]
    brace = box((1.15, 0.98, 0.11), _BATTEN).turned(np.pi / 4, (0, 1, 0))
    return join([box((0.94, 0.94, 0.94), _PLANK), *battens, brace, brace.turned(np.pi / 2)])


def _wall() -> Mesh:
    """It reaches below its foot, so that no gap shows on uneven ground."""
    layers = (-0.2, 0.7, _CONCRETE), (0.7, 0.88, _ORANGE), (0.88, 1.0, _WHITE)
    return join(
        box((1, 1, top - bottom), colour, (0, 0, (top + bottom) / 2))
        for bottom, top, colour in layers
    )


def _platform() -> Mesh:
    """Plates in two shades, so that it is seen to move, inside a bright rim."""
    starts = np.linspace(-0.47, 0.47, 7)
    plates = [
        box((0.94 / 6, 0.92, 1), _STEELS[n % 2], (x + 0.47 / 6, 0, 0), gloss=0.3)
        for n, x in enumerate(starts[:-1])
    ]
    ends = [box((0.03, 0.92, 1), _YELLOW, (x, 0, 0)) for x in (-0.485, 0.485)]
    sides = [box((1, 0.04, 1), _YELLOW, (0, y, 0)) for y in (-0.48, 0.48)]
    return join([*plates, *ends, *sides]).moved((0, 0, -0.5))
