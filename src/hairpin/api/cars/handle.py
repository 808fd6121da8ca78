"""`CarHandle`: what `Car` and `Fleet` share. It finds cars by id, and applies commands."""

import math
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike

from hairpin.api.bodies.tables import MAX_GROUP
from hairpin.api.cars.readings import Pose, Reader
from hairpin.api.world.storage import LaneView
from hairpin.content.cars.spec import CarSpec
from hairpin.core.channel import Number
from hairpin.core.math.rotations import cross, norm, normalised, rotate, unrotate
from hairpin.core.math.scalar import atan2
from hairpin.core.readings import CarReadings
from hairpin.core.vehicle.block import CAR
from hairpin.core.vehicle.controls import AUTO
from hairpin.core.vehicle.effects import MOST, add_effects, clear_effects
from hairpin.jit.binding import direct
from hairpin.util import checks
from hairpin.util.arrays import Bools, Floats, Ints
from hairpin.util.errors import InputError, brief
from hairpin.util.limits import MAX_COORDINATE, MAX_FORCE, MAX_SPEED, MAX_SPIN

_THROTTLE, _BRAKE, _HANDBRAKE, _CLUTCH, _STEER, _GEAR = (
    CAR.rows[f"{name}_input"]
    for name in ("throttle", "brake", "handbrake", "clutch", "steer", "gear")
)
_STEER_IS_ANGLE = CAR.rows["steer_is_angle"]
_POSE = CarReadings.position, CarReadings.orientation, CarReadings.heading
EFFECT_RANGES = (
    ("seconds", 0.0, 1e6),
    ("power", 0.0, MOST.power),
    ("grip", 0.0, MOST.grip),
    ("drag", 0.0, MOST.drag),
    ("push", -MOST.push, MOST.push),
    ("spin", -MOST.spin, MOST.spin),
)
_add_effects, _clear_effects = direct(add_effects), direct(clear_effects)


class _Rows:
    """Sets one row of several cars."""

    def __init__(self, cells: LaneView, whole_world: bool) -> None:
        self.cells, self._whole_world = cells, whole_world

    def __setitem__(self, row: int, value: float | Floats) -> None:
        array, record, lane = self.cells
        if self._whole_world and isinstance(value, float):  # empty lanes take no harm
            array.numbers[:, row] = value
        else:
            array.numbers[record, row, lane] = value


class CarHandle(Reader[Number], CarReadings[Number]):
    """For a fleet, each argument is one value for all the cars, or an array with one for each.

    Every command checks all its arguments before it changes anything.
    """

    def __init__(self, world: Any, ids: int | Ints | None) -> None:
        """`ids` is one id, an array of them, or None for all the cars that the world has."""
        super().__init__(world.model, world.state)
        self.world, self._ids = world, ids  # the world is untyped, since it imports this
        self._version = self._rows_version = -1  # of the storage, when these were last found:
        self._slots: Any = None
        self._cells: dict[int | None, LaneView] = {}  # the cars' own, and each wheel's
        self._rows: Any = None

    @property
    def pose(self) -> Pose[Number]:
        """After `world.advance`, this lies between the last two steps, so that motion is smooth."""
        return Pose._make(self.read(part, self.state.clock.pose_lag) for part in _POSE)

    @property
    def collide(self) -> Any:
        """Whether it meets other cars and props. It can be set at any time."""
        return self._plain(self._storage.collide[self.slots])

    @collide.setter
    def collide(self, collide: ArrayLike) -> None:
        self._regroup(collide, self.group)

    @property
    def group(self) -> Any:
        """It meets only the cars and props with the same number. It can be set at any time."""
        return self._plain(self._storage.groups[self.slots])

    @group.setter
    def group(self, group: ArrayLike) -> None:
        self._regroup(self.collide, group)

    def control(
        self,
        *,
        throttle: ArrayLike | None = None,
        brake: ArrayLike | None = None,
        handbrake: ArrayLike | None = None,
        clutch: ArrayLike | None = None,
        steer: ArrayLike | None = None,
        steer_angle: ArrayLike | None = None,
        gear: ArrayLike | Literal["auto"] | None = None,
    ) -> None:
        """Set the controls that are given. They hold until they are changed.

        Pedals run from 0 to 1 and `steer` from -1 (right) to 1; values beyond are clamped.
        `steer_angle` asks for the road wheels' mean angle instead, whatever the speed, up to full
        lock. `gear` holds a gear (-1 is reverse), and "auto" hands the choice back to the gearbox.
        """
        # A game calls this at every step, so a float that is in range costs no further call.
        if throttle is not None and not (type(throttle) is float and 0.0 <= throttle <= 1.0):
            throttle = self._clamped("throttle", throttle, 0.0, 1.0)
        if brake is not None and not (type(brake) is float and 0.0 <= brake <= 1.0):
            brake = self._clamped("brake", brake, 0.0, 1.0)
        if handbrake is not None:
            handbrake = self._clamped("handbrake", handbrake, 0.0, 1.0)
        if clutch is not None:
            clutch = self._clamped("clutch", clutch, 0.0, 1.0)
        if steer is not None and steer_angle is not None:
            raise InputError("give steer or steer_angle, not both")
        turn = steer_angle if steer is None else steer
        if turn is not None and not (type(turn) is float and -1.0 <= turn <= 1.0):
            name, most = ("steer_angle", math.pi) if steer is None else ("steer", 1.0)
            turn = self._clamped(name, turn, -most, most)
        if gear is not None:
            gear = self._checked_gear(gear)

        rows = self._rows if self._rows_version == self._storage.version else self.find_rows()
        if throttle is not None:
            rows[_THROTTLE] = throttle
        if brake is not None:
            rows[_BRAKE] = brake
        if handbrake is not None:
            rows[_HANDBRAKE] = handbrake
        if clutch is not None:
            rows[_CLUTCH] = clutch
        if turn is not None:
            rows[_STEER], rows[_STEER_IS_ANGLE] = turn, (1.0 if steer is None else 0.0)
        if gear is not None:
            rows[_GEAR] = gear

    def shift_up(self) -> None:
        """Hold the next gear up, if there is one."""
        self._shift(1)

    def shift_down(self) -> None:
        """Hold the next gear down: after first come neutral, then reverse."""
        self._shift(-1)

    def reset(
        self,
        position: ArrayLike | None = None,
        heading: ArrayLike | None = None,
        speed: ArrayLike = 0.0,
    ) -> None:
        """Stand it upright, settled and as new: by default where it is, facing as it does."""
        slots = np.atleast_1d(self.slots)
        here = self._storage.car_cells(slots)
        if heading is None:
            forward = rotate(here.get("orientation"), np.array([1.0, 0.0, 0.0])).tolist()
            heading = [atan2(y, x) for x, y, _ in forward]  # NumPy's may differ between machines
        if position is None:
            # From the bottom of the wheels, so that a low bridge is not mistaken for the road.
            wheel = self._storage.wheel_cells(slots, 0)
            drop = wheel.get("reach") - wheel.get("mount")[:, 2]
            position = here.get("position") - drop[:, None] * (0, 0, 1)
        self.world.reset_cars(slots, position, heading, speed)

    def place(
        self,
        position: ArrayLike | None = None,
        orientation: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        angular_velocity: ArrayLike | None = None,
    ) -> None:
        """Set exactly what is given, of the centre of mass and in the world's frame."""
        changes: dict[str, Floats] = {}
        turn = self._get("orientation")
        spin = rotate(turn, self._get("angular_velocity"))
        if position is not None:
            point = self.check_each("position", position, 3, MAX_COORDINATE)
            changes |= {"position": point, "previous_position": point}
        if orientation is not None:
            turn = self.check_each("orientation", orientation, 4, 1e6)
            if (norm(turn) < 1e-6).any():
                raise InputError("orientation must be a quaternion x, y, z, w that is not zero")
            turn = np.where(abs(norm(turn) - 1)[..., None] < 1e-15, turn, normalised(turn))
            changes |= {"orientation": turn, "previous_orientation": turn}
        if velocity is not None:
            changes["velocity"] = self.check_each("velocity", velocity, 3, MAX_SPEED)
        if angular_velocity is not None:
            spin = self.check_each("angular_velocity", angular_velocity, 3, MAX_SPIN)
        if angular_velocity is not None or orientation is not None:
            changes["angular_velocity"] = unrotate(turn, spin)
        for name, value in changes.items():
            self.cells.set(name, value)

    def add_force(self, force: ArrayLike, at: ArrayLike | None = None) -> None:
        """Push for one step, at a point of the world or else at the centre of mass."""
        push = self.check_each("force", force, 3, MAX_FORCE)
        if at is not None:
            arm = self.check_each("at", at, 3, MAX_COORDINATE) - self._get("position")
            self.cells.add("added_torque", cross(arm, push))
        self.cells.add("added_force", push)

    def add_effect(
        self,
        *,
        seconds: ArrayLike,
        power: ArrayLike = 1.0,
        grip: ArrayLike = 1.0,
        drag: ArrayLike = 1.0,
        push: ArrayLike = 0.0,
        spin: ArrayLike = 0.0,
    ) -> None:
        """Change how it drives, for `seconds` of simulated time.

        `power`, `grip` and `drag` multiply the engine's power, the tyres' friction and the air's
        drag. `push` accelerates it along its nose, in m/s²; the brake cancels a forward one. `spin`
        turns it to the left at that many rad/s. Effects stack: factors multiply, and the rest add.
        A car holds 8 that end at different times, and a ninth replaces the next to end.
        """
        slots = np.array(self.slots, np.int64, ndmin=1)
        rows = np.empty((len(slots), len(EFFECT_RANGES)))
        for n, value in enumerate((seconds, power, grip, drag, push, spin)):
            name, low, high = EFFECT_RANGES[n]
            if type(value) is not float and type(value) is not int:
                value = self.check_each(name, value)
                for extreme in (value.min(), value.max()) if value.size else ():
                    checks.number(name, float(extreme), low, high)
            elif not low <= value <= high:
                checks.number(name, value, low, high)
            rows[:, n] = value
        _add_effects(self._storage.cars.records, slots, rows)

    def clear_effects(self) -> None:
        """End all its effects now."""
        _clear_effects(self._storage.cars.records, np.array(self.slots, np.int64, ndmin=1))

    def use_specs(self, specs: list[CarSpec]) -> None:
        """Give each car other settings, and keep its state."""
        slots = np.atleast_1d(self.slots)
        if (self._storage.axle_counts(slots) != [len(spec.axles) for spec in specs]).any():
            raise InputError("a car can't change its number of axles: remove it and add another")
        self._storage.repack(slots, specs)
        top, asked = self._get("top_gear"), self._get("gear_input")
        self.cells.set("gear", np.minimum(self._get("gear"), top))
        self.cells.set("gear_input", np.where(asked == AUTO, AUTO, np.minimum(asked, top)))

    def find_rows(self) -> Any:
        """The quickest thing to which `rows[row] = value` sets a field of these cars."""
        array, record, lane = cells = self.cells
        self._rows = (
            array.numbers[record, :, lane].data
            if isinstance(lane, int)
            else _Rows(cells, self._ids is None)
        )
        self._rows_version = self._storage.version
        return self._rows

    @property
    def slots(self) -> Any:
        """Where the cars are in the world's storage: an int for one car, or else an array."""
        storage = self._storage
        if self._version != storage.version:
            slots = storage.slots if self._ids is None else storage.slots_of(np.asarray(self._ids))
            self._slots = int(slots) if isinstance(self._ids, int) else slots
            self._version, self._cells = storage.version, {}
        return self._slots

    @property
    def cells(self) -> LaneView:
        """The cars' own fields."""
        return self.cells_of(None)

    def cells_of(self, wheel: int | None) -> LaneView:
        """The fields of one wheel of each car or, for None, of the cars themselves."""
        slots, storage = self.slots, self._storage
        if wheel not in self._cells:
            found = storage.car_cells(slots) if wheel is None else storage.wheel_cells(slots, wheel)
            self._cells[wheel] = found
        return self._cells[wheel]

    def _plain(self, values: ArrayLike) -> Any:
        """A Python number, bool or string for one car; an array for several."""
        array = np.asarray(values)
        return array.item() if isinstance(self._ids, int) else array

    def check_each(
        self, name: str, value: object, width: int | None = None, bound: float = np.inf
    ) -> Floats:
        """Check an argument that has one value for all the cars, or one for each."""
        if isinstance(self._ids, int) and width is None and isinstance(value, float):
            return cast(Floats, np.float64(checks.number(name, value, -bound, bound)))
        values = checks.each(name, value, np.size(self.slots), width, bound)
        return values[0] if isinstance(self._ids, int) else values

    def _get(self, name: str) -> Floats:
        return self.cells_of(None).get(name)

    def _regroup(self, collide: object, group: object) -> None:
        slots = np.atleast_1d(self.slots)
        self._storage.regroup(slots, *check_grouping(len(slots), collide, group))

    def _clamped(self, name: str, value: object, low: float, high: float) -> float | Floats:
        if isinstance(value, float | int):
            finite = isinstance(value, float) and math.isfinite(value)
            return float(min(high, max(low, value if finite else checks.number(name, value))))
        return np.clip(self.check_each(name, value), low, high)

    def _checked_gear(self, gear: object) -> float | Floats:
        if isinstance(gear, str) and gear == "auto":
            return float(AUTO)
        top = self._get("top_gear")
        gears = np.array(np.nan) if isinstance(gear, str) else self.check_each("gear", gear)
        if not ((gears == np.floor(gears)) & (gears >= -1) & (gears <= top)).all():
            raise InputError(
                f'gear must be "auto" or a whole number from -1 to {top.min(initial=AUTO):g}, '
                f"not {brief(gear)}"
            )
        return gears

    def _shift(self, by: int) -> None:
        asked = self._get("gear_input")
        gear = np.where(asked == AUTO, self._get("gear"), asked)
        self.cells.set("gear_input", np.clip(gear + by, -1, self._get("top_gear")))


def check_start(
    count: int, position: object, heading: object, speed: object
) -> tuple[Floats, Floats, Floats]:
    """Return a position, a heading and a speed for each of `count` cars."""
    given = checks.numbers("position", position, MAX_COORDINATE)
    if given.ndim == 0 or given.shape[-1] not in (2, 3):
        raise InputError(f"position must be (x, y) or (x, y, z), not of shape {given.shape}")
    return (
        checks.each("position", given, count, given.shape[-1]),
        checks.each("heading", heading, count),
        checks.each("speed", speed, count, bound=MAX_SPEED),
    )


def check_grouping(count: int, collide: object, group: object) -> tuple[Bools, Ints]:
    """Return whether each of `count` cars collides, and its group."""
    flags, groups = checks.each("collide", collide, count), checks.each("group", group, count)
    if ((flags != 0) & (flags != 1)).any():
        raise InputError(f"collide must be True or False, not {brief(collide)}")
    if ((groups != np.floor(groups)) | (groups < 0) | (groups > MAX_GROUP)).any():
        raise InputError(f"group must be a whole number from 0 to {MAX_GROUP}, not {brief(group)}")
    return flags == 1, groups.astype(np.int64)
