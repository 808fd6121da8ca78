"""`InstancedModel`: a mesh on the graphics card, drawn at any number of places in one call."""

from abc import ABC, abstractmethod

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from hairpin.content.scenery.mesh import Mesh
from hairpin.util.arrays import Floats

# A buffer, the format of each attribute in it (such as "3f4"), and "/i" if it is per instance.
Attributes = tuple[moderngl.Buffer, dict[str, str], str]

_CORNER = dict.fromkeys(("corner", "normal", "colour", "finish"), "3f4")
_INSTANCE = {"position": 3, "orientation": 4, "scale": 3, "tint": 3, "lamp_opacity": 2}
_WIDTH = sum(_INSTANCE.values())


class Instances(ABC):
    """The places at which a model is drawn, in a buffer on the graphics card."""

    has_blending = False  # whether it has parts for `draw_blended`

    def __init__(self, ctx: moderngl.Context) -> None:
        self._instances = ctx.buffer(reserve=4 * _WIDTH, dynamic=True)
        self._positions, self._rows = np.empty((0, 3)), np.empty((0, _WIDTH), "f4")
        self.is_translucent = False
        self.distance = 0.0  # m from the camera to the nearest, if it is blended
        formats = {name: f"{width}f4" for name, width in _INSTANCE.items()}
        self.attributes: Attributes = self._instances, formats, "/i"

    def __len__(self) -> int:
        return len(self._rows)

    def place(
        self,
        positions: ArrayLike,
        orientations: ArrayLike = (0.0, 0.0, 0.0, 1.0),
        *,
        scales: ArrayLike = 1.0,
        colours: ArrayLike = 1.0,
        glow: ArrayLike = 0.0,
        opacity: ArrayLike = 1.0,
    ) -> None:
        """Show it at these rows of x, y, z until it is placed again. With no rows it is hidden.

        The rest are one for all or one for each; a scale or a colour is a row of three. If any
        opacity is under 1, the model is drawn after the solid ones, and casts no shadow.
        """
        self._positions = np.array(positions, float).reshape(-1, 3)
        if len(self._rows) != len(self._positions):
            self._rows = np.empty((len(self._positions), _WIDTH), "f4")
        rows = self._rows
        if len(rows):
            rows[:, 3:7], rows[:, 7:10], rows[:, 10:13] = orientations, scales, colours
            rows[:, 13], rows[:, 14] = glow, opacity
            self.is_translucent = min(rows[:, 14].tolist()) < 1

    def upload(self, eye: Floats) -> None:
        """Upload its instances relative to the camera, so that 32-bit floats are precise enough."""
        rows = self._rows
        rows[:, :3] = self._positions - eye
        if self.has_blending:  # the farthest must be drawn first
            distances = np.linalg.norm(rows[:, :3], axis=1)
            rows, self.distance = rows[np.argsort(-distances)], float(distances.min())
        self._instances.orphan(rows.nbytes)
        self._instances.write(rows)

    @abstractmethod
    def draw(self, depth_only: bool = False) -> None:
        """Draw all of it that is solid."""

    def draw_blended(self) -> None:  # noqa: B027 (most models have nothing to do)
        """Draw the rest. Blending is on, and depth is tested but not written."""

    def release(self) -> None:
        self._instances.release()


class InstancedModel(Instances):
    """Make one with `Renderer.add_model`."""

    def __init__(self, lit: moderngl.Program, depth: moderngl.Program, mesh: Mesh) -> None:
        super().__init__(lit.ctx)
        finish = np.column_stack([mesh.colours, mesh.paint, mesh.gloss, mesh.glow])
        rows = np.dstack([mesh.corners, mesh.normals, np.repeat(finish[:, None], 3, axis=1)])
        self._corners = lit.ctx.buffer(rows.astype("f4").tobytes() or bytes(48))
        self._corner_count = 3 * len(mesh)
        buffers = (self._corners, _CORNER, ""), self.attributes
        self._lit, self._depth = vertex_array(lit, *buffers), vertex_array(depth, *buffers)

    def draw(self, depth_only: bool = False) -> None:
        array = self._depth if depth_only else self._lit
        array.render(moderngl.TRIANGLES, self._corner_count, 0, len(self._rows))

    def release(self) -> None:
        for held in (self._lit, self._depth, self._corners):
            held.release()
        super().release()


def vertex_array(
    program: moderngl.Program, *buffers: Attributes, indices: moderngl.Buffer | None = None
) -> moderngl.VertexArray:
    """Bind buffers to a program, skipping the attributes that it does not use."""
    content = []
    for buffer, formats, suffix in buffers:
        used = [name for name in formats if program.get(name, None) is not None]
        parts = [
            form if name in used else f"{int(form[0]) * int(form[-1])}x"
            for name, form in formats.items()
        ]
        content.append((buffer, " ".join(parts) + suffix, *used))
    return program.ctx.vertex_array(program, content, indices)
