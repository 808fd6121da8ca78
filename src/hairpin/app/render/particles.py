"""Draws particles. The shader moves each from its age, so they pause and rewind with the race."""

from collections import deque
from collections.abc import Mapping

import moderngl
import numpy as np

from hairpin.app.render import shaders
from hairpin.app.render.instancing import vertex_array
from hairpin.app.render.renderer import Renderer
from hairpin.content.particles import LONGEST_LIFE, MOST_PARTICLES, PARTICLES, spawn
from hairpin.game.display import Burst
from hairpin.overlay.car_effects import car_particles
from hairpin.overlay.frame import Frame
from hairpin.overlay.view import View
from hairpin.util.arrays import Floats

LONGEST_FRAME = 0.5  # s: a longer gap is a seek, and nothing is known of what it held
_NEVER = -1e9  # the birth of a row that is not in use
_MOST_WAITING = 256


class QuadBuffer:
    """A ring buffer of quads. The shader animates each from its age, so effects pause and rewind.

    `fields` gives the width of each of the shader's inputs after `born` and `place`.
    """

    def __init__(
        self, ctx: moderngl.Context, shader: str, fields: Mapping[str, int], size: int, life: float
    ) -> None:
        widths = {"born": 1, "place": 3, **fields}
        self._rows = np.zeros((size, sum(widths.values())), "f4")
        self._rows[:, 0] = _NEVER
        self._buffer = ctx.buffer(self._rows.tobytes(), dynamic=True)
        self._program = shaders.load(ctx, shader, shader)
        formats = {name: f"{width}f4" for name, width in widths.items()}
        self._array = vertex_array(self._program, (self._buffer, formats, "/i"))
        self._life, self._time, self._newest = life, 0.0, _NEVER
        self._next = self._used = 0
        self._anchor = np.zeros(3)  # places are kept from here, so that 32 bits are enough

    def __len__(self) -> int:
        """How many are young enough to be seen."""
        return int(np.count_nonzero(self._time - self._rows[:, 0] < self._life))

    def go_to(self, time: float) -> None:
        """Set the time. Going back drops the quads that were born later."""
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


def particle_buffer(ctx: moderngl.Context, size: int, life: float) -> QuadBuffer:
    """It takes the columns of `content.particles.Spawned`."""
    fields = {"velocity": 3, "colour": 4, "last_colour": 3, "size_life_shape": 3, "behaviour": 4}
    return QuadBuffer(ctx, "puff", fields, size, life)


class Particles:
    """A game's bursts, and the sparks and flames of cars. Past the cap, the oldest go."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer, self._random = renderer, np.random.default_rng(0)
        self._quads = particle_buffer(renderer.ctx, MOST_PARTICLES, LONGEST_LIFE)
        renderer.layers.append(self._quads)
        self._waiting: deque[Burst] | None = deque(maxlen=_MOST_WAITING)  # until the time is known

    def __len__(self) -> int:
        """How many were born lately enough that they may be seen."""
        return len(self._quads)

    def add(self, burst: Burst) -> None:
        """Start a burst, at the time of the frame that was last shown."""
        if self._waiting is not None:
            self._waiting.append(burst)
            return
        for emitter in PARTICLES[burst.kind]:
            places = np.tile(burst.position, (emitter.number, 1))
            born = spawn(emitter, places, burst.velocity, self._random, burst.colour, burst.size)
            self._quads.add(*born)

    def show(self, frame: Frame, dt: float) -> None:
        """`dt` is the time since the last frame, and is negative in a rewind."""
        self._quads.go_to(frame.time)
        waiting, self._waiting = self._waiting, None
        for burst in waiting or ():
            self.add(burst)
        if 0 < dt <= LONGEST_FRAME:
            for born in car_particles(frame, dt, self._random):
                self._quads.add(*born)

    def release(self) -> None:
        self._renderer.layers.remove(self._quads)
        self._quads.release()
