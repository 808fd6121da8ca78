"""`RecordedCar` and `RecordedWheel`: a replay at one time, read as live cars and wheels are."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hairpin.api.cars.readings import Pose, recorded
from hairpin.content.cars.spec import CarSpec
from hairpin.core.math.rotations import rotate
from hairpin.record.channels import CHANNELS, DERIVED, is_of_wheels
from hairpin.record.frames import pose_of
from hairpin.record.telemetry.telemetry import Roster
from hairpin.util.arrays import Floats

_UP = np.array([0.0, 0.0, 1.0])


def _plain(name: str, value: Any, roster: Roster) -> Any:
    if np.ndim(value):
        return np.array(value)
    kind = CHANNELS[name].kind
    if kind is str:
        return "" if np.isnan(value) else roster.labels(name)[int(value)]
    return float(value) if kind is float else kind(np.nan_to_num(value))


class RecordedCar:
    """Every channel of the car is an attribute: `position`, `speed`, `gear`, `rank` and so on."""

    def __init__(self, values: dict[str, Floats], roster: Roster, n: int, spec: CarSpec):
        self._values, self._roster, self._n = values, roster, n
        self.name, self.spec = roster.names[n], spec

    @property
    def pose(self) -> Pose[float]:
        """Where to draw it."""
        return pose_of(self.position, self.orientation)

    @cached_property
    def wheels(self) -> tuple["RecordedWheel", ...]:
        """From front to rear, left before right."""
        *before, count = self._roster.wheel_counts[: self._n + 1]
        return tuple(
            RecordedWheel(self, index, self._values, self._roster, sum(before) + index)
            for index in range(count)
        )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not (name in self._values or name in DERIVED):
            raise AttributeError(f"a recorded car has no reading {name!r}")
        return _plain(name, recorded(name, self._values)[self._n], self._roster)

    def __dir__(self) -> Sequence[str]:
        own = (name for name in self._values if not is_of_wheels(name))
        return sorted({*super().__dir__(), *own, *DERIVED})

    def __repr__(self) -> str:
        x, y, z = self.position
        return f"<RecordedCar {self.name!r} at ({x:.1f}, {y:.1f}, {z:.1f}), {self.speed:.1f} m/s>"


class RecordedWheel:
    """Every channel of a wheel is an attribute: `load`, `spin`, `slip_angle` and so on."""

    def __init__(
        self, car: RecordedCar, index: int, values: dict[str, Floats], roster: Roster, row: int
    ) -> None:
        self._car, self.index, self._values, self._roster, self._row = (
            car,
            index,
            values,
            roster,
            row,
        )

    @property
    def on_ground(self) -> bool:
        """Whether it carries any load."""
        return bool(self.load > 0)

    @property
    def hub(self) -> Floats:
        """The wheel's centre, in the world."""
        return self._below_hub(0.0)

    @property
    def contact_point(self) -> Floats:
        """The bottom of the tyre, in the world."""
        return self._below_hub(self._car.spec.wheel_radii[self.index // 2])

    def _below_hub(self, depth: float) -> Floats:
        car, spec = self._car, self._car.spec
        drop = spec.axles[self.index // 2].suspension.length - self.compression + depth
        arm = spec.wheel_mounts[self.index] - drop * _UP
        return np.asarray(car.position + rotate(car.orientation, arm))

    def __getattr__(self, name: str) -> Any:
        channel = f"wheels.{name}"
        if name.startswith("_") or channel not in self._values:
            raise AttributeError(f"a recorded wheel has no reading {name!r}")
        return _plain(channel, self._values[channel][self._row], self._roster)

    def __repr__(self) -> str:
        return f"<RecordedWheel {self.index}: load {self.load:.0f} N, on {self.surface}>"
