"""`Trigger`: a handle on a sphere or a box that stops nothing."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from hairpin.api.cars.car import Car
from hairpin.api.cars.readings import Pose
from hairpin.api.triggers.table import MAX_SIZE, Tag
from hairpin.api.world.state import Model, State
from hairpin.content.ground import Ground
from hairpin.core.math.scalar import sin_cos
from hairpin.core.triggers import TRIGGER
from hairpin.util import checks
from hairpin.util.arrays import Floats, Record
from hairpin.util.errors import InputError, brief
from hairpin.util.limits import MAX_COORDINATE, MAX_SPEED

Callback: TypeAlias = Callable[[Car, "Trigger"], object]
LEAST_SIZE = 0.001  # m
_LONGEST_NAME = 200


class Trigger:
    """Made by `world.add_trigger`, or by a level. It reads and writes the world's state."""

    def __init__(self, model: Model, state: State, tag: Tag) -> None:
        self._ground, self.state, self.tag = model.ground, state, tag

    @property
    def id(self) -> int:
        """Counts from 0 in the order added, and is what an event gives as `trigger`."""
        return self.tag.id

    @property
    def name(self) -> str:
        """As given, or as in its level's file. Many may share one."""
        return self.tag.name

    @property
    def exists(self) -> bool:
        """Whether it is in its world. If not, only this, `id` and `name` can be read."""
        return self.state.triggers.has(self.tag)

    @property
    def radius(self) -> float | None:
        """A sphere's, or None for a box."""
        return float(self._row["radius"]) or None

    @property
    def size(self) -> Floats | None:
        """A box's length, width and height, or None for a sphere."""
        return None if self.radius else 2 * np.array(self._row["half"])

    @property
    def position(self) -> Floats:
        """Of its centre. To set it is a jump, which meets no car on the way: use `velocity`."""
        return np.array(self._row["position"])

    @position.setter
    def position(self, position: ArrayLike) -> None:
        self._set("position", _centre(self._ground, position, self._row["half"][2]))

    @property
    def velocity(self) -> Floats:
        """In m/s. It moves in a straight line, through walls and ground, until this is changed."""
        return np.array(self._row["velocity"])

    @velocity.setter
    def velocity(self, velocity: ArrayLike) -> None:
        self._set("velocity", _velocity(velocity))

    @property
    def heading(self) -> float:
        """Radians from +X, along which a box's length lies."""
        return float(self._row["heading"])

    @heading.setter
    def heading(self, heading: float) -> None:
        self._set("heading", _heading(heading))

    @property
    def appeal(self) -> float:
        """Computer drivers seek it or shun it, as this goes from 1 to -1."""
        return float(self._row["appeal"])

    @appeal.setter
    def appeal(self, appeal: float) -> None:
        self._set("appeal", checks.number("appeal", appeal, -1, 1))

    @property
    def enabled(self) -> bool:
        """While it is False, no car is inside it and drivers ignore it."""
        return bool(self._row["enabled"])

    @enabled.setter
    def enabled(self, enabled: bool) -> None:
        if not isinstance(enabled, bool | np.bool_):
            raise InputError(f"enabled must be True or False, not {brief(enabled)}")
        self._set("enabled", enabled)

    @property
    def on_enter(self) -> Callback | None:
        """Called with `(car, trigger)` when a car first touches it."""
        return self.tag.on_enter

    @on_enter.setter
    def on_enter(self, function: Callback | None) -> None:
        self._set_callbacks(_callback("on_enter", function), self.tag.on_exit)

    @property
    def on_exit(self) -> Callback | None:
        """Called with `(car, trigger)` when a car no longer touches it."""
        return self.tag.on_exit

    @on_exit.setter
    def on_exit(self, function: Callback | None) -> None:
        self._set_callbacks(self.tag.on_enter, _callback("on_exit", function))

    @property
    def pose(self) -> Pose[float]:
        """After `world.advance`, this lies between the last two steps, so that motion is smooth."""
        row, clock = self._row, self.state.clock
        position = row["position"] - row["velocity"] * (clock.pose_lag * clock.dt)
        return upright_pose(position, float(row["heading"]))

    @property
    def _row(self) -> Record:
        return self.state.triggers.row(self.tag)

    def _set(self, name: str, value: object) -> None:
        self.state.triggers.change(self.tag, name, value)

    def _set_callbacks(self, on_enter: Callback | None, on_exit: Callback | None) -> None:
        row, tag = self._row, self.tag
        tag.on_enter, tag.on_exit = on_enter, on_exit
        row["calls"] = tag.calls

    def __repr__(self) -> str:
        named = f"Trigger {self.id}" + f" {self.name!r}" * bool(self.name)
        if not self.exists:
            return f"<{named}: removed>"
        x, y, z = self.position
        return f"<{named}: {'sphere' if self.radius else 'box'} at ({x:.1f}, {y:.1f}, {z:.1f})>"


def handle_of(model: Model, state: State, tag: Tag) -> Trigger:
    """A trigger's one handle."""
    tag.handle = tag.handle or Trigger(model, state, tag)
    return cast(Trigger, tag.handle)


def add_trigger(
    model: Model,
    state: State,
    name: object,
    shape: tuple[object, object],
    settings: tuple[object, object, object, object],
    callbacks: tuple[object, object],
) -> Trigger:
    """Check the arguments of `world.add_trigger`, and add it."""
    if not isinstance(name, str) or len(name) > _LONGEST_NAME:
        raise InputError(
            f"a trigger's name must be text of at most {_LONGEST_NAME} characters, "
            f"not {brief(name)}"
        )
    rows, (position, heading, velocity, appeal) = np.zeros(1, TRIGGER), settings
    row = rows[0]
    row["radius"], row["half"] = _shape(*shape)
    row["position"] = _centre(model.ground, position, row["half"][2])
    row["heading"], row["velocity"] = _heading(heading), _velocity(velocity)
    row["appeal"], row["enabled"] = checks.number("appeal", appeal, -1, 1), True
    on_enter, on_exit = map(_callback, ("on_enter", "on_exit"), callbacks)
    tag = state.triggers.add(rows, name)
    tag.on_enter, tag.on_exit = on_enter, on_exit
    state.triggers.change(tag, "calls", tag.calls)
    return handle_of(model, state, tag)


def upright_pose(position: Floats, heading: float) -> Pose[float]:
    sin, cos = sin_cos(heading / 2)
    return Pose(position, np.array([0.0, 0.0, sin, cos]), heading)


def _shape(radius: object, size: object) -> tuple[float, ArrayLike]:
    """The radius, and half of each side."""
    if (radius is None) == (size is None):
        raise InputError("a trigger needs a radius, for a sphere, or else a size, for a box")
    if size is None:
        return checks.number("radius", radius, LEAST_SIZE, MAX_SIZE), 0.0
    sides = checks.numbers("size", size, MAX_SIZE)
    if sides.shape != (3,) or sides.min() < LEAST_SIZE:
        raise InputError(
            f"size must be a length, width and height of {LEAST_SIZE} m or more, not {brief(size)}"
        )
    return 0.0, sides / 2


def _centre(ground: Ground, position: object, half_height: float) -> Floats:
    point = checks.point("position", position, MAX_COORDINATE)
    if len(point) == 3:
        return point
    if math.isnan(height := ground.height(point)):
        raise InputError(f"there is no ground at ({point[0]:g}, {point[1]:g}), so give a z too")
    return np.append(point, height + half_height)


def _velocity(velocity: object) -> Floats:
    given = checks.point("velocity", velocity, MAX_SPEED)
    return given if len(given) == 3 else np.append(given, 0.0)


def _heading(heading: object) -> float:
    return math.remainder(checks.number("heading", heading), math.tau)


def _callback(name: str, function: Any) -> Callback | None:
    if function is not None:
        checks.function_of(name, function, "car", "trigger")
        checks.not_async(name, function)
    return cast(Callback | None, function)
