"""What hangs in the air: the halos of street lamps, and falling snow."""

import math

import moderngl

from hairpin.app.render import shaders
from hairpin.app.render.instancing import vertex_array
from hairpin.app.render.uniforms import to_ticks
from hairpin.overlay.view import View
from hairpin.util.arrays import Floats


class Halos:
    def __init__(self, ctx: moderngl.Context, bulbs: Floats) -> None:
        self._buffer, self._count = ctx.buffer(to_ticks(bulbs).tobytes()), len(bulbs)
        program = shaders.load(ctx, "halo", "halo")
        self._array = vertex_array(program, (self._buffer, {"ticks": "3i4"}, "/i"))

    def draw(self) -> None:
        self._array.render(moderngl.TRIANGLE_STRIP, 4, 0, self._count)

    def release(self) -> None:
        for held in (self._array.program, self._array, self._buffer):
            held.release()


class Snow:
    """The shader places each flake from its number and the time, so it pauses and rewinds."""

    def __init__(self, ctx: moderngl.Context, flakes: int, most_rows: int) -> None:
        self._array = ctx.vertex_array(shaders.load(ctx, "snow", "snow"), [])
        self._flakes, self._most_rows = flakes, most_rows

    def draw(self, view: View) -> None:
        rows = min(view.size[1], self._most_rows)
        self._array.program["pixel_size"] = 2 * math.tan(view.fov / 2) / rows
        self._array.render(moderngl.TRIANGLES, 3 * self._flakes)

    def release(self) -> None:
        for held in (self._array.program, self._array):
            held.release()
