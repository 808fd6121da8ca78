"""`Wall`, `Prop` and `Platform`: handles on the bodies in a world that are not cars."""

from typing import ClassVar, cast

import numpy as np
from numpy.typing import ArrayLike

from hairpin.api.bodies.tables import PLATFORMS, Table
from hairpin.api.cars.readings import Pose
from hairpin.api.world.state import State
from hairpin.core.collision.bodies import CONE_CENTRE, SLEEP_AFTER
from hairpin.core.collision.records import CONE
from hairpin.core.math.rotations import heading_of, norm, normalised, rotate
from hairpin.util import checks
from hairpin.util.arrays import Floats, Record
from hairpin.util.errors import InputError
from hairpin.util.limits import MAX_COORDINATE, MAX_SPEED, MAX_SPIN


class Body:
    """A handle: it holds no state of its own, but reads and writes the world's."""

    _TABLE: ClassVar[str]  # which of the world's tables has its rows

    def __init__(self, state: State, body_id: int) -> None:
        self.state, self._id = state, body_id
        self.table: Table = getattr(state.bodies, self._TABLE)

    @property
    def id(self) -> int:
        """Counts up among bodies of its kind, and is what a `Contact` gives as `other`."""
        return self._id

    @property
    def _row(self) -> Record:
        return self.table.row(self._id)

    def _get(self, name: str) -> Floats:
        return np.array(self._row[name])

    def _describe(self) -> str:
        x, y, z = self._row["position"]
        return f"at ({x:.1f}, {y:.1f}, {z:.1f})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Body) and other.table is self.table and other.id == self._id

    def __hash__(self) -> int:
        return hash((self.table, self._id))

    def __repr__(self) -> str:
        try:
            description = self._describe()
        except InputError:
            description = "removed"
        return f"<{type(self).__name__} {self._id}: {description}>"


class Wall(Body):
    """Made by `world.add_wall`. It reads as one of a track's barriers does."""

    _TABLE = "walls"

    @property
    def points(self) -> Floats:
        """Rows of x, y, z along the middle of its foot."""
        pieces = self.table.rows[self.table.find(self._id)]
        return np.concatenate([pieces["start"], pieces["end"][-1:]])

    @property
    def height(self) -> float:
        """Metres above its foot."""
        return float(self._row["height"])

    @property
    def thickness(self) -> float:
        """Metres from face to face."""
        return float(self._row["thickness"])

    def _describe(self) -> str:
        (x, y, _), *_, (end_x, end_y, _) = self.points
        return f"from ({x:.1f}, {y:.1f}) to ({end_x:.1f}, {end_y:.1f})"


class _Moving(Body):
    @property
    def size(self) -> Floats:
        """Its length, width and height."""
        return self._get("size")

    @property
    def position(self) -> Floats:
        """Of a prop's centre of mass, or the middle of a platform's top."""
        return self._get("position")

    @property
    def orientation(self) -> Floats:
        """A quaternion: x, y, z, w."""
        return self._get("orientation")

    @property
    def heading(self) -> float:
        """Radians from +X."""
        return float(heading_of(self.orientation))

    @property
    def velocity(self) -> Floats:
        """In m/s, in the world's frame."""
        return self._get("velocity")

    @property
    def pose(self) -> Pose[float]:
        """After `world.advance`, this lies between the last two steps, so that motion is smooth."""
        position, turn = self.position, self.orientation
        if behind := self.state.clock.pose_lag:
            position += (self._get("previous_position") - position) * behind
            turn = normalised(turn + (self._get("previous_orientation") - turn) * behind)
        return Pose(position, turn, float(heading_of(turn)))


class Prop(_Moving):
    """A loose cone or box, made by `world.add_cone` or `world.add_box`, or by a track."""

    _TABLE = "props"

    @property
    def kind(self) -> str:
        """Either "cone" or "box"."""
        return "cone" if self._row["shape"] == CONE else "box"

    @property
    def mass(self) -> float:
        """In kg."""
        return float(self._row["mass"])

    @property
    def angular_velocity(self) -> Floats:
        """In rad/s, in the world's frame."""
        return self._get("angular_velocity")

    @property
    def up(self) -> Floats:
        """The unit vector from its base to its top: its z is near 1 while it still stands."""
        return rotate(self.orientation, np.array([0.0, 0.0, 1.0]))

    @property
    def base(self) -> Floats:
        """The middle of its base."""
        return self.position - self.up * centre_height(self._row)

    @property
    def asleep(self) -> bool:
        """Whether it has come to rest, and so costs next to nothing until it is touched."""
        return bool(self._row["sleep_time"] >= SLEEP_AFTER)

    def place(
        self,
        position: ArrayLike | None = None,
        orientation: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        angular_velocity: ArrayLike | None = None,
    ) -> None:
        """Set exactly what is given, of the centre of mass and in the world's frame."""
        row = self._row
        changes: dict[str, Floats] = {}
        if position is not None:
            point = _vector("position", position, MAX_COORDINATE)
            changes |= {"position": point, "previous_position": point}
        if orientation is not None:
            turn = checks.each("orientation", orientation, 1, 4, 1e6)[0]
            if norm(turn) < 1e-6:
                raise InputError("orientation must be a quaternion x, y, z, w that is not zero")
            changes |= {"orientation": normalised(turn), "previous_orientation": normalised(turn)}
        if velocity is not None:
            changes["velocity"] = _vector("velocity", velocity, MAX_SPEED)
        if angular_velocity is not None:
            changes["angular_velocity"] = _vector("angular_velocity", angular_velocity, MAX_SPIN)
        for name, value in changes.items():
            row[name] = value
        self.state.bodies.wake_props()

    def _describe(self) -> str:
        return f"{self.kind} {super()._describe()}"


class Platform(_Moving):
    """A level slab that goes where it is told, whatever is in its way. Wheels roll on its top."""

    _TABLE = "platforms"

    @property
    def yaw_rate(self) -> float:
        """How fast it turns to the left, in rad/s."""
        return float(self._row["yaw_rate"])

    def move(self, velocity: ArrayLike | None = None, yaw_rate: float | None = None) -> None:
        """Set its velocity, or how fast it turns to the left. Each holds until it is changed."""
        place = self.table.find(self._id)
        row = self.table.rows[place].copy()
        if velocity is not None:
            row["velocity"] = _vector("velocity", velocity, MAX_SPEED)
        if yaw_rate is not None:
            row["yaw_rate"] = checks.number("yaw_rate", yaw_rate)
        PLATFORMS.check(row)
        self.table.rows[place] = row


def centre_height(prop: Record) -> Floats:
    """Of a prop's centre of mass above its base; or of each of several."""
    return np.asarray(prop["size"][..., 2] * np.where(prop["shape"] == CONE, CONE_CENTRE, 0.5))


def _vector(name: str, value: object, bound: float) -> Floats:
    return cast(Floats, checks.each(name, value, 1, 3, bound)[0])
