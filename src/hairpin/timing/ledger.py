"""Everything that timing knows about a race, in arrays, so that a snapshot is a copy."""

from dataclasses import dataclass

import numpy as np

from hairpin.base.arrays import Floats, Ints, Records
from hairpin.timing.follow import TIMED_CAR

# The columns of a lap's row. Its sectors' times follow.
LAP_TIME, LAP_IS_VALID, FIRST_SECTOR = range(3)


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
