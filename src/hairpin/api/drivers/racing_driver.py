"""`RacingDriver`: a handle on a computer driver as it races."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from hairpin.api.cars.car import Car
from hairpin.api.drivers.drivers import Drivers
from hairpin.core.drivers.state import CONTROLS
from hairpin.core.vehicle.block import CAR
from hairpin.core.vehicle.controls import AUTO
from hairpin.util import checks
from hairpin.util.arrays import Record
from hairpin.util.errors import InputError, brief, suggest

_MOST_PACE = 2.0
_INSTANT = 1e-6  # s


class RacingDriver:
    """Made by `race.driver(car)`. A snapshot holds what is set here, and a rescue keeps it."""

    __slots__ = "_car", "_drivers", "_index", "_time"  # so that a misspelt setting is an error

    def __init__(self, drivers: Drivers, index: int, car: Car, time: Callable[[], float]) -> None:
        self._drivers, self._index, self._car, self._time = drivers, index, car, time

    @property
    def pace(self) -> float:
        """A factor on its speed, from 0 to 2: 1 as it was entered, and at 0 it stops and waits.

        Above 1 it uses more of its car, but never more than a driver of skill 1 does.
        """
        return float(self._orders["pace"])

    @pace.setter
    def pace(self, pace: float) -> None:
        self._orders["pace"] = checks.number("pace", pace, 0, _MOST_PACE)

    @property
    def catch_up(self) -> float:
        """How strongly `race.keep_close` acts on it: from 0, not at all, to 1, the default."""
        return float(self._orders["catch_up"])

    @catch_up.setter
    def catch_up(self, share: float) -> None:
        self._orders["catch_up"] = checks.number("catch_up", share, 0, 1)

    @property
    def drifts(self) -> bool:
        """Whether it drifts through long corners, if its car can. By default it does."""
        return bool(self._orders["drifts"])

    @drifts.setter
    def drifts(self, drifts: bool) -> None:
        if not isinstance(drifts, bool | np.bool_):
            raise InputError(f"drifts must be True or False, not {brief(drifts)}")
        self._orders["drifts"] = drifts

    @property
    def controls(self) -> "DriverControls":
        """This step's `throttle`, `brake`, `steer`, `handbrake`, `clutch` and `gear`.

        Read or set them by key or as attributes, or set this to a dict of some. A change holds for
        one step: this one in a hook of the world, and otherwise the next.
        """
        return DriverControls(self)

    @controls.setter
    def controls(self, changes: Mapping[str, Any]) -> None:
        if not isinstance(changes, Mapping):
            raise InputError(f"controls must be a dict, not {brief(changes)}")
        places = {_place_of(name): value for name, value in changes.items()}
        self._car.control(**changes)  # which checks and clamps them
        orders, rows = self._orders, self._car.find_rows()
        if not self._has_changes:
            orders["is_changed"], orders["changed_at"], orders["has_changes"] = 0, self._time(), 1
        for k in (k for k, value in places.items() if value is not None):
            orders["changed"][k] = rows[CAR.rows[f"{CONTROLS[k]}_input"]]
            orders["is_changed"][k] = True

    def control_value(self, name: str) -> Any:
        """One of `controls`."""
        k, orders = _place_of(name), self._orders
        is_changed = orders["is_changed"][k] and self._has_changes
        value = float(orders["changed" if is_changed else "asked"][k])
        return value if name != "gear" else "auto" if value == AUTO else int(value)

    @property
    def _orders(self) -> Record:
        return self._drivers.orders[self._index]

    @property
    def _has_changes(self) -> bool:
        orders = self._orders
        return bool(orders["has_changes"] and abs(orders["changed_at"] - self._time()) < _INSTANT)

    def __repr__(self) -> str:
        return f"<RacingDriver of car {self._index}, at pace {self.pace:g}>"


class DriverControls(Mapping[str, Any]):
    """A live view of a driver's controls. `dict(controls)` is a copy."""

    _driver: RacingDriver

    def __init__(self, driver: RacingDriver) -> None:
        vars(self)["_driver"] = driver

    def __getitem__(self, name: str) -> Any:
        if name not in CONTROLS:
            raise KeyError(name)
        return self._driver.control_value(name)

    def __getattr__(self, name: str) -> Any:
        if name not in CONTROLS:
            raise AttributeError(f"{name!r} is not a control: {suggest(name, CONTROLS)}")
        return self[name]

    def __setitem__(self, name: str, value: object) -> None:
        self._driver.controls = {name: value}

    __setattr__ = __setitem__

    def update(self, changes: Mapping[str, Any] | None = None, **more: object) -> None:
        """Change several at once."""
        self._driver.controls = {**(changes or {}), **more}

    def __iter__(self) -> Iterator[str]:
        return iter(CONTROLS)

    def __len__(self) -> int:
        return len(CONTROLS)

    def __repr__(self) -> str:
        return repr(dict(self))


def _place_of(name: object) -> int:
    if name not in CONTROLS:
        raise InputError(f"{brief(name)} is not a driver's control: {suggest(name, CONTROLS)}")
    return CONTROLS.index(name)
