"""Everything that timing knows about a race, in arrays, so that a snapshot is a copy."""

from dataclasses import dataclass

import numpy as np

from hairpin.core.rules.progress import RETIRED, RUNNING, TIMED_CAR
from hairpin.util.array_snapshot import Arrays, check_like
from hairpin.util.arrays import Floats, Ints, Records
from hairpin.util.errors import InputError

# The columns of a lap's row. Its sectors' times follow.
LAP_TIME, LAP_IS_VALID, FIRST_SECTOR = range(3)
_FIXED_SIZE = "cars", "order", "passed", "best_marks"


@dataclass
class Ledger:
    """Each array leads with an axis of cars. Times count from the start of the race."""

    cars: Records
    order: Ints  # the cars' indices, leader first
    passed: Floats  # each car's clock at each mark of its last two laps
    best_marks: Floats  # the time into its best lap at each mark, the finish included
    laps: Floats  # a row for each lap; there is always room for the lap under way
    started: bool = False
    start: float = 0.0  # by the caller's clock
    now: float = 0.0

    @classmethod
    def blank(cls, car_count: int, marks: int, sectors: int) -> "Ledger":
        return cls(
            cars=np.zeros(car_count, TIMED_CAR),
            order=np.arange(car_count, dtype=np.int64),
            passed=np.zeros((car_count, 2 * marks)),
            best_marks=np.zeros((car_count, marks + 1)),
            laps=np.zeros((car_count, 1, FIRST_SECTOR + sectors)),
        )

    def make_room_for(self, lap: int) -> None:
        if lap >= self.laps.shape[1]:
            self.laps = np.concatenate([self.laps, np.zeros_like(self.laps)], axis=1)

    def row_to_write(self, n: int, lap: int) -> Floats:
        if not self.laps.flags.writeable:
            self.laps = self.laps.copy()
        return np.asarray(self.laps[n, lap])

    def save(self) -> Arrays:
        """Snapshots share the laps until those change, or a long race's rewind would swell."""
        self.laps.flags.writeable = False
        arrays = {name: getattr(self, name).copy() for name in _FIXED_SIZE} | {"laps": self.laps}
        return arrays | {"times": np.array([self.started, self.start, self.now], np.float64)}

    def check(self, saved: Arrays, gates: int) -> None:
        """Refuse what `save` could not have given, for a lap of this many gates."""
        for name in _FIXED_SIZE:
            check_like(saved, name, getattr(self, name))
        check_like(saved, "laps", self.laps, any_length=1)
        check_like(saved, "times", np.zeros(3))
        cars = saved["cars"]
        sound = (cars["status"] >= RUNNING) & (cars["status"] <= RETIRED)
        sound &= (cars["laps"] >= 0) & (cars["laps"] < saved["laps"].shape[1])
        sound &= (cars["next_gate"] >= -1) & (
            np.maximum(cars["next_gate"], 0) // gates == cars["laps"]
        )
        sound &= np.sort(saved["order"]) == np.arange(len(cars))
        if not sound.all():
            raise InputError(
                f"this snapshot's car {sound.argmin()} has its laps or rank out of range"
            )

    def load(self, saved: Arrays) -> None:
        """The arrays that compiled code holds are filled in, not replaced."""
        for name in _FIXED_SIZE:
            getattr(self, name)[...] = saved[name]
        self.laps = saved["laps"].copy()
        started, self.start, self.now = saved["times"].tolist()
        self.started = bool(started)
