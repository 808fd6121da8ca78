"""`SceneUniforms`: the uniforms that every shader shares, laid out as `glsl/scene.glsl` says."""

import math
import struct

import moderngl
import numpy as np
from numpy.typing import ArrayLike, NDArray

from hairpin.app.render.shaders import SCENE_BLOCK
from hairpin.app.render.shadows import HALF_DEPTH, Shadows
from hairpin.content.scenery.daylight import Daylight
from hairpin.content.scenery.faces import START_LIGHTS
from hairpin.content.scenery.lamps import Lamps
from hairpin.content.themes import Air
from hairpin.overlay.view import View
from hairpin.util.arrays import Floats

_TICK = 1 / 1024  # m
_HORIZON = 1e5  # m: hills must not be cut off by the far plane
_ROWS = 48  # of four numbers, for each pass: padded to suit any driver's alignment
_HEADLAMPS = 32  # their first row
_LIGHT_SECONDS, _GREEN_SECONDS = 0.6, 3.0


def to_ticks(points: ArrayLike) -> NDArray[np.int32]:
    """Fixed-point positions, 1024 ticks to the metre. Wrapping at 32 bits keeps differences."""
    return np.asarray(np.rint(np.asarray(points) / _TICK), np.int64).astype(np.int32)


def start_lights(time: float | None) -> tuple[int, bool]:
    """How many red lights are lit at this time of a race, and whether the green ones are."""
    if time is None or time >= 0:
        return 0, time is not None and time < _GREEN_SECONDS
    return max(0, START_LIGHTS - int(-time / _LIGHT_SECONDS)), False


def _eye(view: View) -> bytes:
    """The camera as five vec4: its axes with the frustum's slopes, and its position in ticks."""
    (right, up, forward), place = view.axes.tolist(), view.position.tolist()
    half = 0.0 if view.orthographic else math.tan(view.fov / 2)
    return struct.pack(
        "11f4x3f4x3I4x",
        *(*right, half * view.size[0] / view.size[1], *up, half, *forward),
        *[math.remainder(part, _TICK) for part in place],
        *[round(part / _TICK) % 2**32 for part in place],
    )


class SceneUniforms:
    """One buffer holds the view's pass and then each cascade's."""

    def __init__(self, ctx: moderngl.Context, shadows: Shadows, most_headlamps: int) -> None:
        self._shadows, self._most_headlamps = shadows, most_headlamps
        count = len(shadows.radii)
        self._passes = np.zeros((1 + count, _ROWS, 4), "f4")
        self._buffer = ctx.buffer(reserve=self._passes.nbytes, dynamic=True)
        self._three = np.minimum(np.arange(3), count - 1)
        self._passes[:, 8:11, 3] = 1 / shadows.radii[self._three]
        self._passes[:, 17, :3] = count, shadows.texels, HALF_DEPTH
        self._eye_bytes = self._passes.reshape(1 + count, -1)[:, 44:64].view("u1")  # rows 11 to 15
        self.matrices = np.zeros((1 + count, 4, 4))  # camera-relative, for each pass
        self._lamp_corner, self._is_night = np.zeros(3), False
        self.headlamps = np.zeros((0, 7))  # for each car: its nose, its direction and its length

    def light(self, daylight: Daylight, air: Air, lamps: Lamps) -> None:
        self._shadows.point_at(daylight.direction)
        passes = self._passes
        passes[:, 4:7, :3] = self._shadows.axes.T
        passes[:, 16] = *daylight.direction, daylight.is_moon
        passes[:, 19:29, :3] = *daylight.sky, daylight.sun, daylight.bounce, daylight.smoke_tint
        passes[:, 29] = 1 / air.haze_distance, air.cloudiness, daylight.stars, daylight.lamps
        passes[:, 31, :2] = 1 / lamps.size
        self._lamp_corner, self._is_night = lamps.corner, daylight.lamps > 0

    def aim(self, view: View, focus: float, time: float | None) -> None:
        passes, matrices = self._passes, self.matrices
        centres = self._shadows.aim(view.position, view.forward, focus)
        far = view.far if view.orthographic else max(view.far, _HORIZON)
        matrices[0], matrices[1:] = view.projection_to(far) @ view.rotation, self._shadows.matrices
        passes[:, :4] = matrices.transpose(0, 2, 1)
        passes[:, 8:11, :3] = centres.take(self._three, axis=0)
        self._eye_bytes[:] = np.frombuffer(_eye(view), "u1")
        passes[:, 18, :2] = start_lights(time)
        passes[0, 31, 2] = time or 0.0
        if self._is_night:
            self._aim_lamps(view.position, view.position + focus * view.forward)
        self._buffer.orphan()
        self._buffer.write(passes)

    def release(self) -> None:
        self._buffer.release()

    def use_pass(self, index: int) -> None:
        """Pass 0 is the view, and the rest are the shadow cascades."""
        size = self._passes[0].nbytes
        self._buffer.bind_to_uniform_block(SCENE_BLOCK, offset=index * size, size=size)

    def _aim_lamps(self, eye: Floats, subject: Floats) -> None:
        """Only the cars nearest the subject give light. One fades before another takes its turn."""
        gaps = np.linalg.norm(self.headlamps[:, :3] - subject, axis=1)
        order = np.argsort(gaps)
        chosen, rest = order[: self._most_headlamps], order[self._most_headlamps :]
        rows = self._passes[0, _HEADLAMPS : _HEADLAMPS + 2 * len(chosen)].reshape(-1, 8)
        rows[:, :3], rows[:, 4:] = self.headlamps[chosen, :3] - eye, self.headlamps[chosen, 3:]
        limit = gaps[rest[0]] if len(rest) else np.inf
        rows[:, 3] = np.minimum(3 * (1 - gaps[chosen] / max(limit, 1e-9)), 1.0)
        self._passes[0, 30] = *(self._lamp_corner - eye), len(chosen)
