"""`Axes`: hairpin's positions and turns as another engine counts them, and back."""

import copy
import re
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from hairpin.core.math import portable
from hairpin.core.math.portable import dot, matmul
from hairpin.util import checks
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief, suggest


class _Convention(NamedTuple):
    world: str  # the engine's x, y and z, as hairpin's
    forward: str | None = None  # the axis along which a model's nose points; else hairpin's +x
    scale: float = 1.0
    scalar_first: bool = False


# Each world lies as that engine's importer lays a glTF file, so one level serves both sides.
_PRESETS = {
    "gltf": _Convention("x, z, -y", "z"),
    "godot": _Convention("x, z, -y", "-z"),
    "unity": _Convention("-x, z, -y", "z"),
    "unreal": _Convention("x, -y, z", scale=100.0),
    "panda3d": _Convention("x, y, z", "y", scalar_first=True),
    "screen": _Convention("x, -y, z"),
}
ENGINES = tuple(_PRESETS)


class _Posed(Protocol):
    @property
    def position(self) -> ArrayLike: ...
    @property
    def orientation(self) -> ArrayLike: ...


class Axes:
    """Converts to an engine's axes and units; `inverse` converts back.

    `engine` is gltf, godot, unity, unreal, panda3d or screen, or else the engine's x, y and z
    spelt as hairpin's, such as "x, z, -y". `scale` is its units to the metre, `origin` is where it
    has hairpin's origin, and `forward` is the axis along which its models face. With
    `scalar_first`, its quaternions are w, x, y, z. Methods take one row or an array of them.

    >>> Axes("unreal").position((1, 2, 3)).tolist()
    [100.0, -200.0, 300.0]
    """

    def __init__(
        self,
        engine: str,
        *,
        scale: float | None = None,
        origin: ArrayLike = (0, 0, 0),
        forward: str | None = None,
        scalar_first: bool | None = None,
    ) -> None:
        usual = _convention(engine)
        self._name = repr(engine)
        self._turn = np.array([_axis("an axis", one) for one in usual.world.split(",")])
        if len(self._turn) != 3 or not np.abs(self._turn).sum(axis=0).all():
            raise InputError(f"axes must name x, y and z once each, not {brief(engine)}")
        self._hand = float(dot(np.cross(*self._turn[:2]), self._turn[2]))  # -1 if left-handed
        self._scale = checks.number("scale", usual.scale if scale is None else scale, 1e-9, 1e9)
        given = _rows("origin", origin, 2, 3)
        self._origin = checks.each("origin", np.append(given, [0] * (given.size == 2)), 1, 3)[0]
        facing = usual.forward if forward is None else forward
        nose = self._turn[:, 0] if facing is None else _axis("forward", facing)
        if dot(nose, self._turn[:, 2]):
            raise InputError(f"forward must be a level axis, but {brief(facing)} is upright")
        self._quaternions = _quaternion_map(self._turn, self._hand, nose)
        if usual.scalar_first if scalar_first is None else scalar_first:
            self._quaternions = np.roll(self._quaternions, 1, axis=0)

    @cached_property
    def inverse(self) -> "Axes":
        """The same conversions, from the engine to hairpin."""
        back = copy.copy(self)
        vars(back).update(
            _turn=self._turn.T,
            _quaternions=self._quaternions.T,
            _scale=1 / self._scale,
            _name=f"from {self._name}",
            inverse=self,
        )
        vars(back).update(_origin=-back.vector(self._origin))
        return back

    def position(self, position: ArrayLike) -> Floats:
        """A place. Where z is up on both sides, `(x, y)` gives two numbers too."""
        moved = self._turned("position", position) * self._scale
        return np.asarray(moved + self._origin[: moved.shape[-1]])

    def vector(self, vector: ArrayLike) -> Floats:
        """A velocity, an acceleration or an offset: turned and scaled."""
        return self._turned("vector", vector) * self._scale

    def direction(self, direction: ArrayLike) -> Floats:
        """A normal, or anything else that keeps its length."""
        return self._turned("direction", direction)

    def spin(self, spin: ArrayLike) -> Floats:
        """An angular velocity. Unlike an arrow, it reverses in a mirror."""
        return matmul(_rows("spin", spin, 3), self._turn.T) * self._hand + 0.0

    def orientation(self, orientation: ArrayLike) -> Floats:
        """The quaternion that turns a model, which faces `forward`, as the car is turned."""
        return matmul(_rows("orientation", orientation, 4), self._quaternions.T) + 0.0

    def pose(self, pose: _Posed) -> tuple[Floats, Floats]:
        """The position and the orientation of `car.pose`, or of anything else that has both."""
        if not (hasattr(pose, "position") and hasattr(pose, "orientation")):
            raise InputError(f"pose must have a position and an orientation, not {brief(pose)}")
        return self.position(pose.position), self.orientation(pose.orientation)

    def _turned(self, name: str, value: ArrayLike) -> Floats:
        rows = _rows(name, value, 2, 3) if self._turn[2, 2] else _rows(name, value, 3)
        width = rows.shape[-1]
        return matmul(rows, self._turn[:width, :width].T) + 0.0

    def __repr__(self) -> str:
        return f"<Axes {self._name}, scaled by {self._scale:g}>"


def _convention(engine: object) -> _Convention:
    if isinstance(engine, str) and "," in engine:
        return _Convention(engine)
    if isinstance(engine, str) and engine.lower() in _PRESETS:
        return _PRESETS[engine.lower()]
    raise InputError(
        f"there are no axes {brief(engine)}: {suggest(engine, _PRESETS)} (or as in 'x, z, -y')"
    )


def _axis(name: str, text: object) -> Floats:
    found = re.fullmatch(r"\s*([+-]?)([xyz])\s*", str(text).lower())
    if not found:
        raise InputError(f"{name} must be x, y, z, -x, -y or -z, not {brief(text)}")
    return np.array([float(f"{found[1]}1") if axis == found[2] else 0.0 for axis in "xyz"])


def _rows(name: str, value: ArrayLike, *widths: int) -> Floats:
    rows = checks.numbers(name, value)
    if rows.ndim == 0 or rows.shape[-1] not in widths:
        wanted = " or ".join(map(str, widths))
        raise InputError(f"{name} must be {wanted} numbers, or rows of them, not {brief(value)}")
    return rows


def _quaternion_map(turn: Floats, hand: float, nose: Floats) -> Floats:
    """The 4 by 4 matrix from hairpin's quaternion to the engine's.

    A quaternion's axis converts as a spin does. Before that turn, the model is swung about the
    upright until its nose lies along hairpin's +x, and multiplying quaternions is linear too.
    """
    relabel = np.eye(4)
    relabel[:3, :3] = hand * turn
    ahead, up = turn[:, 0], turn[:, 2]
    half = portable.atan2(dot(np.cross(nose, ahead), up), dot(nose, ahead)) / 2
    (x, y, z), w = up * portable.sin(half), portable.cos(half)
    times_swing = np.array([(w, z, -y, x), (-z, w, x, y), (y, -x, w, z), (-x, -y, -z, w)])
    return matmul(times_swing, relabel)
