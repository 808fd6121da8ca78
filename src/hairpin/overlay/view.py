"""`View`: where a point of the world falls on the screen, and what lies under a pixel."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hairpin.util import checks
from hairpin.util.arrays import Bools, Floats
from hairpin.util.errors import InputError, brief

_LEAST_DEPTH = 1e-9  # m: a point level with the eye has no pixel, so it is taken to be this deep
_USUAL_FOV = math.radians(55)


class Projection(NamedTuple):
    pixel: Floats  # x from the left edge and y from the top; a pixel's middle is at + 0.5
    depth: Floats  # m along the view's direction, negative behind the eye
    in_front: Bools  # of the near plane. If not, `pixel` is no place to draw at


class Ray(NamedTuple):
    origin: Floats
    direction: Floats  # of unit length


@dataclass(frozen=True, eq=False)
class View:
    """A camera's pose and projection. Make one with `looking_at` or `from_above`, or a `Camera`.

    Methods take one point or an array of them.

    >>> view = View.looking_at((0, 0, 1), (10, 0, 1), size=(800, 600))
    >>> view.to_screen((10, 0, 1)).pixel.tolist()
    [400.0, 300.0]
    """

    position: Floats
    """The eye, in m in the world."""
    axes: Floats
    """Three rows, each a unit vector in the world: right, up and forward."""
    size: tuple[int, int]
    """The screen's width and height, in pixels."""
    fov: float = _USUAL_FOV
    """The vertical field of view, in rad."""
    span: float | None = None
    """The metres from the screen's bottom to its top. If given, the view is orthographic."""
    near: float = 0.1
    """The distance to the near clipping plane, in m."""
    far: float = 6000.0
    """The distance to the far clipping plane, in m."""

    @classmethod
    def looking_at(
        cls,
        position: ArrayLike,
        target: ArrayLike,
        size: tuple[int, int],
        *,
        up: ArrayLike = (0, 0, 1),
        fov: float = _USUAL_FOV,
        span: float | None = None,
        near: float = 0.1,
        far: float = 6000.0,
    ) -> "View":
        """From `position`, with `target` in the middle of a screen of `size` pixels."""
        eye = checks.each("position", position, 1, 3)[0]
        direction = checks.each("target", target, 1, 3)[0] - eye
        if np.abs(direction).max() < _LEAST_DEPTH:
            raise InputError(f"target must differ from position, but both are {brief(position)}")
        near = checks.number("near", near, 1e-6)
        return cls(
            eye,
            axes_towards(direction, checks.each("up", up, 1, 3)[0]),
            screen_size(size),
            checks.number("fov, in radians,", fov, 0.001, 3.1),
            None if span is None else checks.number("span", span, 1e-3),
            near,
            checks.number("far", far, 2 * near),
        )

    @classmethod
    def from_above(cls, centre: ArrayLike, size: tuple[int, int], span: float) -> "View":
        """A map for a 2D game: `centre` in the middle, +Y up, and `span` metres top to bottom."""
        given = checks.numbers("centre", centre)
        if given.shape not in ((2,), (3,)):
            raise InputError(f"centre must be (x, y) or (x, y, z), not {brief(centre)}")
        target = np.append(given, 0.0)[:3]
        eye = target + np.array([0.0, 0.0, 3000.0])
        return cls.looking_at(eye, target, size, up=(0, 1, 0), span=span)

    @property
    def right(self) -> Floats:
        """The unit vector, in the world, that points to the right of the screen."""
        return np.asarray(self.axes[0])

    @property
    def up(self) -> Floats:
        """The unit vector, in the world, that points to the top of the screen."""
        return np.asarray(self.axes[1])

    @property
    def forward(self) -> Floats:
        """The unit vector, in the world, along which the eye looks."""
        return np.asarray(self.axes[2])

    @property
    def orthographic(self) -> bool:
        """Whether the view has no perspective."""
        return self.span is not None

    @property
    def scale(self) -> float:
        """Pixels for each metre: at a depth of 1 m or, if orthographic, at any."""
        return self.size[1] / (self.span or 2 * math.tan(self.fov / 2))

    def to_screen(self, points: ArrayLike) -> Projection:
        """Project points. `to_world` undoes it, for those behind the eye too."""
        local = self._local(_rows("points", points, 3))
        depth = local[..., 2]
        return Projection(self._pixels(local), depth[()], depth >= self.near)

    def to_world(self, pixel: ArrayLike, depth: ArrayLike) -> Floats:
        """The point at this pixel and depth."""
        sideways = (_rows("pixel", pixel, 2) - self._middle) / self._stretch
        deep = checks.numbers("depth", depth)[..., None]
        try:
            across = sideways * self._divisor(deep)
        except ValueError:
            raise InputError(
                f"depth must be one number or one for each pixel, not of shape {deep.shape[:-1]}"
            ) from None
        return np.asarray(self.position + across @ self.axes[:2] + deep * self.forward)

    def ray(self, pixel: ArrayLike) -> Ray:
        """The line of sight through a pixel, for picking."""
        sideways = (_rows("pixel", pixel, 2) - self._middle) / self._stretch @ self.axes[:2]
        nothing = np.zeros_like(sideways)
        if self.orthographic:
            return Ray(self.position + sideways, self.forward + nothing)
        direction = self.forward + sideways
        return Ray(
            self.position + nothing, direction / np.linalg.norm(direction, axis=-1)[..., None]
        )

    def pick(self, pixel: ArrayLike, height: float = 0.0) -> Floats:
        """Where a pixel's ray meets the level plane at this height; NaN if it never does."""
        origin, direction = self.ray(pixel)
        with np.errstate(divide="ignore", invalid="ignore"):
            reach = (checks.number("height", height) - origin[..., 2]) / direction[..., 2]
        reach = np.where(np.isfinite(reach) & (reach >= 0), reach, np.nan)
        return np.asarray(origin + direction * reach[..., None])

    @cached_property
    def rotation(self) -> Floats:
        """4 by 4, from `point - position` to OpenGL's eye space, which looks along -Z."""
        (a, b, c), (d, e, f), (x, y, z) = self.axes.tolist()
        return np.array([(a, b, c, 0.0), (d, e, f, 0.0), (-x, -y, -z, 0.0), (0.0, 0.0, 0.0, 1.0)])

    @cached_property
    def projection(self) -> Floats:
        """4 by 4, from eye space to OpenGL's clip space."""
        return self.projection_to(self.far)

    @cached_property
    def matrix(self) -> Floats:
        """Clip space is `matrix @ (*(point - position), 1)`. OpenGL wants it transposed.

        Subtract `position` in float64, and nothing shakes however far it is from the origin.
        """
        return self.projection @ self.rotation

    @cached_property
    def _middle(self) -> Floats:
        return np.array([self.size[0] / 2, self.size[1] / 2])

    @cached_property
    def _stretch(self) -> Floats:
        return np.array([self.scale, -self.scale])  # pixels count downwards

    def projection_to(self, far: float) -> Floats:
        """`projection`, with another far plane."""
        near, (across, up) = self.near, (2 * self.scale / pixels for pixels in self.size)
        if self.orthographic:
            z, w = (2 / (near - far), (far + near) / (near - far)), (0.0, 1.0)
        else:
            z, w = ((far + near) / (near - far), 2 * far * near / (near - far)), (-1.0, 0.0)
        return np.array([(across, 0, 0, 0), (0, up, 0, 0), (0, 0, *z), (0, 0, *w)])

    def _local(self, points: Floats) -> Floats:
        """Metres to the right, up and forward."""
        return np.asarray((points - self.position) @ self.axes.T)

    def _pixels(self, local: Floats) -> Floats:
        return self._middle + local[..., :2] * self._stretch / self._divisor(local[..., 2:])

    def _divisor(self, depth: Floats) -> Floats:
        if self.orthographic:
            return np.ones_like(depth)
        return np.where(np.abs(depth) < _LEAST_DEPTH, _LEAST_DEPTH, depth)


def axes_towards(direction: Floats, up: Floats) -> Floats:
    """Right, up and forward for an eye that looks along `direction`."""
    x, y, z = (direction / math.hypot(*direction.tolist())).tolist()
    for a, b, c in (up.tolist(), (0, 1, 0), (1, 0, 0)):  # the others serve if it looks along `up`
        right = y * c - z * b, z * a - x * c, x * b - y * a
        if (length := math.hypot(*right)) > 1e-6:
            break
    a, b, c = (part / length for part in right)
    return np.array([(a, b, c), (b * z - c * y, c * x - a * z, a * y - b * x), (x, y, z)])


def screen_size(size: tuple[int, int]) -> tuple[int, int]:
    try:
        width, height = size
    except (TypeError, ValueError):
        raise InputError(f"size must be (width, height) in pixels, not {brief(size)}") from None
    return checks.whole("width", width, 1), checks.whole("height", height, 1)


def _rows(name: str, value: ArrayLike, width: int) -> Floats:
    rows = checks.numbers(name, value)
    if rows.shape == (0,):
        return rows.reshape(0, width)
    if rows.shape[-1:] != (width,):
        raise InputError(f"{name} must be {width} numbers, or rows of them, not {brief(value)}")
    return rows
