"""`Trail`: a fixed number of quads, of which the newest take the place of the oldest.

Each is written once, with its time of birth. Its shader works out the rest from its age, so it
stands still in a pause and runs backwards in a rewind.
"""

from collections.abc import Mapping

import moderngl
import numpy as np

from hairpin.app.render import shaders
from hairpin.app.render.models import layout
from hairpin.overlay.view import View
from hairpin.util.arrays import Floats

_NEVER = -1e9  # the birth of a row that is not in use


class Trail:
    """`fields` gives the width of each of the shader's inputs after `born` and `place`."""

    def __init__(
        self, ctx: moderngl.Context, shader: str, fields: Mapping[str, int], size: int, life: float
    ) -> None:
        widths = {"born": 1, "place": 3, **fields}
        self._rows = np.zeros((size, sum(widths.values())), "f4")
        self._rows[:, 0] = _NEVER
        self._buffer = ctx.buffer(self._rows.tobytes(), dynamic=True)
        self._program = shaders.load(ctx, shader, shader)
        formats = {name: f"{width}f4" for name, width in widths.items()}
        self._array = ctx.vertex_array(
            self._program, [layout(self._program, self._buffer, formats, "/i")]
        )
        self._life, self._time, self._newest = life, 0.0, _NEVER
        self._next = self._used = 0
        self._anchor = np.zeros(3)  # places are kept from here, so that 32 bits are enough

    def __len__(self) -> int:
        """How many are young enough to be seen."""
        return int(np.count_nonzero(self._time - self._rows[:, 0] < self._life))

    def go_to(self, time: float) -> None:
        """Going back forgets all that has yet to happen."""
        self._time = time
        if time < self._newest:
            unborn = self._rows[:, 0] > np.float32(time)
            self._rows[unborn, 0], self._newest = _NEVER, time
            self._next = (self._next - int(np.count_nonzero(unborn))) % len(self._rows)
            self._buffer.write(self._rows)

    def add(self, places: Floats, *fields: Floats) -> None:
        if self._is_empty():
            self._anchor, self._next, self._used = places[0].copy(), 0, 0
        born, size = np.full(len(places), self._time), len(self._rows)
        new = np.column_stack([born, places - self._anchor, *fields])[:size]
        for part in new[: size - self._next], new[size - self._next :]:
            if len(part):
                start, stop = self._next, self._next + len(part)
                self._rows[start:stop] = part
                self._buffer.write(self._rows[start:stop], offset=start * self._rows.strides[0])
                self._next, self._used = stop % size, max(self._used, stop)
        self._newest = self._time

    def draw(self, view: View) -> None:
        if not self._is_empty():
            self._program["anchor"] = tuple((self._anchor - view.position).tolist())
            self._program["now"], self._program["longest_life"] = self._time, self._life
            self._array.render(moderngl.TRIANGLE_STRIP, 4, 0, self._used)

    def release(self) -> None:
        for held in (self._array, self._program, self._buffer):
            held.release()

    def _is_empty(self) -> bool:
        return self._time - self._newest >= self._life
