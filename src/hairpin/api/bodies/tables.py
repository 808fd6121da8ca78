"""Walls, props and platforms, each kind as a table of numbers with a row for each body."""

from typing import NamedTuple

import numpy as np

from hairpin.core.collision.records import KIND_STRIDE
from hairpin.core.math.portable import dot
from hairpin.util.arrays import Floats, Record, Records
from hairpin.util.errors import InputError
from hairpin.util.limits import MAX_COORDINATE

MAX_GROUP = 2**31 - 1
_FAR = 1e18  # what moves may end up anywhere


class Column(NamedTuple):
    low: float
    high: float
    width: int = 1
    whole: bool = False


class Schema:
    """The columns of a table, and the range of each."""

    def __init__(self, noun: str, most: int, **columns: Column) -> None:
        self.noun, self.most, self.columns = noun, most, columns
        self.dtype = np.dtype(
            [(name, "f8", (c.width,) if c.width > 1 else ()) for name, c in columns.items()],
            align=True,
        )
        self.width = self.dtype.itemsize // 8

    def numbers(self, rows: Records) -> Floats:
        return np.asarray(rows.view(np.float64).reshape(-1, self.width))

    def rows(self, numbers: Floats) -> Records:
        """Rows from plain numbers, checked."""
        rows = np.array(numbers, np.float64).reshape(-1).view(self.dtype)
        self.check(rows)
        return rows

    def check(self, rows: Records) -> None:
        if len(rows) > self.most:
            raise InputError(f"a world holds at most {self.most:,} {self.noun} rows")
        for name, (low, high, _, whole) in self.columns.items():
            values = rows[name]
            bad = ~((low <= values) & (values <= high)) | (whole & (values != np.floor(values)))
            if bad.any():
                what = "a whole number" if whole else "a number"
                raise InputError(
                    f"a {self.noun}'s {name} must be {what} from {low:g} to {high:g}, "
                    f"not {values[bad][0]:g}"
                )
            if name.endswith("orientation") and (abs(dot(values, values) - 1) > 1e-6).any():
                raise InputError(f"a {self.noun}'s {name} is not a unit quaternion")


_ID = Column(0, KIND_STRIDE - 1, whole=True)
_VECTOR, _QUATERNION = Column(-_FAR, _FAR, 3), Column(-1.001, 1.001, 4)
_POSES = {
    "position": _VECTOR,
    "orientation": _QUATERNION,
    "previous_position": _VECTOR,  # a step ago, for drawing between steps
    "previous_orientation": _QUATERNION,
}
_FOOT = Column(-MAX_COORDINATE, MAX_COORDINATE, 3)

# A wall has a row for each straight piece.
WALLS = Schema(
    "wall",
    2_000_000,
    id=_ID,
    start=_FOOT,
    end=_FOOT,
    height=Column(0.01, 1000),
    thickness=Column(0.01, 100),
    friction=Column(0, 5),
)
PROPS = Schema(
    "prop",
    100_000,
    id=_ID,
    shape=Column(0, 1, whole=True),
    group=Column(0, MAX_GROUP, whole=True),
    size=Column(0.05, 20, 3),
    mass=Column(0.1, 1e5),
    friction=Column(0, 2),
    restitution=Column(0, 1),
    **_POSES,
    velocity=_VECTOR,
    angular_velocity=_VECTOR,
    sleep_time=Column(0, 1),  # seconds for which it has been still
)
PLATFORMS = Schema(
    "platform",
    256,
    id=_ID,
    surface=Column(0, 2**31 - 1, whole=True),
    size=Column(0.05, 2000, 3),
    **_POSES,
    velocity=Column(-200, 200, 3),
    yaw_rate=Column(-10, 10),
)
CACHED_CONTACTS = Schema(
    "contact",
    10_000_000,
    key=Column(0, 2 * KIND_STRIDE, whole=True),
    other_key=Column(0, 5 * KIND_STRIDE, whole=True),
    arm=_VECTOR,
    force=_VECTOR,
)


class Table:
    """Rows in order of id. `rows` is another array whenever a body has come or gone."""

    def __init__(self, schema: Schema, first_id: int = 0) -> None:
        self.schema, self.next_id = schema, first_id
        self.rows: Records = np.zeros(0, schema.dtype)

    def add(self, rows: Records) -> None:
        """Add rows, whose ids count from 0."""
        self.schema.check(rows)
        if len(self.rows) + len(rows) > self.schema.most:
            raise InputError(f"a world holds at most {self.schema.most:,} {self.schema.noun}s")
        rows["id"] += self.next_id
        joined = np.concatenate([self.schema.numbers(self.rows), self.schema.numbers(rows)])
        self.replace(joined.reshape(-1).view(self.schema.dtype))

    def replace(self, rows: Records) -> None:
        self.rows = rows
        self.next_id = max(self.next_id, int(rows["id"][-1]) + 1 if len(rows) else 0)

    def find(self, body_id: int) -> slice:
        start, end = np.searchsorted(self.rows["id"], (body_id, body_id + 1)).tolist()
        if start == end:
            raise InputError(f"this {self.schema.noun} has been removed from its world")
        return slice(start, end)

    def row(self, body_id: int) -> Record:
        return self.rows[self.find(body_id).start]

    def remove(self, body_id: int) -> None:
        self.rows = np.delete(self.rows, self.find(body_id))

    @property
    def ids(self) -> list[int]:
        return [int(body_id) for body_id in np.unique(self.rows["id"])]
