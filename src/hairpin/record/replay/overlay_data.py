"""What a replay's overlays need besides cars: drivers' lines, added walls, contacts and the broad
phase's cell size. The file calls them "backstage".

Each note has a `time` and any of those four. All but contacts hold until they are noted again.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from hairpin.api.bodies.contact import Contact
from hairpin.api.bodies.tables import WALLS
from hairpin.api.race.race import Race
from hairpin.content.racing_line.driver_line import DriverLine, DriverLines
from hairpin.record.replay.packing import finite
from hairpin.util.arrays import Floats, Records

Note = dict[str, Any]
# Car, point, normal, impulse and closing speed.
ContactRecord = tuple[int, Floats, Floats, float, float]


class OverlayWatcher:
    def __init__(self, race: Race) -> None:
        self._race, self._state = race, race.world.state
        self._version = -1  # of the storage: walls and lines change only with it
        self.contacts: list[Contact] = []  # add each step's
        self._noted: dict[str, tuple[float, object]] = {}
        self._notes: list[Note] = []

    def sample(self, time: float) -> None:
        bodies, version = self._state.bodies, self._state.storage.version
        note: Note = {}
        if self._is_new("cell", time, cell := round(bodies.cell_size, 4)):
            note["cell"] = cell
        if version != self._version:
            self._version = version
            if self._is_new("walls", time, bodies.walls.rows):
                note["walls"] = WALLS.numbers(bodies.walls.rows).round(3)
            if self._is_new("routes", time, driver_lines := self._race.driver_lines()):
                note["routes"] = _driver_lines_as_data(driver_lines)
        if self.contacts:
            note["contacts"] = self._take_contacts()
        if note:
            self._notes.append({"time": time} | note)

    def forget_after(self, time: float) -> None:
        """A rewind has undone the later notes."""
        self._noted = {name: noted for name, noted in self._noted.items() if noted[0] < time}
        self.contacts, self._version = list(self._race.world.contacts), -1

    def take(self) -> list[Note]:
        notes, self._notes = self._notes, []
        return notes

    def _is_new(self, name: str, time: float, value: object) -> bool:
        _, old = self._noted.get(name, (time, None))
        if value is old or (not isinstance(value, np.ndarray) and value == old):
            return False
        self._noted[name] = time, value
        return True

    def _take_contacts(self) -> list[list[float]]:
        """One for each pair: at its hardest step, with the impulse of them all."""
        rows = {car.id: n for n, car in enumerate(self._race.cars)}
        pairs: dict[object, list[Contact]] = {}
        for hit in self.contacts:
            pairs.setdefault((hit.car, hit.kind, hit.other), []).append(hit)
        self.contacts, taken = [], []
        for hits in pairs.values():
            hardest = max(hits, key=lambda hit: hit.impulse)
            sums = sum(hit.impulse for hit in hits), max(hit.closing_speed for hit in hits)
            car, normal = rows.get(hardest.car), hardest.normal
            if car is None and hardest.kind == "car":  # the first is not in the race
                car, normal = rows.get(hardest.other or 0), -normal
            if car is not None:
                taken.append([car, *np.round([*hardest.point, *normal, *sums], 3).tolist()])
        return taken


def _driver_lines_as_data(driver_lines: DriverLines) -> dict[str, Any]:
    distinct = list(dict.fromkeys(planned[0] for planned in driver_lines if planned))
    return {
        "lines": [np.round([r.distance, r.offset, r.speed], 2) for r in distinct],
        "cars": [planned and (distinct.index(planned[0]), planned[1]) for planned in driver_lines],
    }


class OverlayHistory:
    def __init__(self, notes: Iterable[Note], car_count: int) -> None:
        self._car_count = car_count
        readers: dict[str, tuple[Callable[[Any], Any], Any]] = {
            "cell": (lambda size: finite(size).item(), 0.0),
            "walls": (lambda rows: WALLS.rows(finite(rows)), np.zeros(0, WALLS.dtype)),
            "routes": (self._read_driver_lines, ()),
            "contacts": (self._read_contacts, []),
        }
        self._times = {name: [-math.inf] for name in readers}
        self._values = {name: [blank] for name, (_, blank) in readers.items()}
        for note in notes:
            for name in readers.keys() & note.keys():
                self._times[name].append(float(note["time"]))
                self._values[name].append(readers[name][0](note[name]))

    def at(self, time: float) -> tuple[float, Records, DriverLines]:
        """The size of the broad phase's cells, the added walls and the drivers' lines."""
        cell, walls, driver_lines = (
            self._values[name][self._count(name, time) - 1] for name in ("cell", "walls", "routes")
        )
        return cell, walls, driver_lines

    def contacts(self, after: float, until: float) -> list[ContactRecord]:
        span = slice(self._count("contacts", after), self._count("contacts", until))
        return [record for records in self._values["contacts"][span] for record in records]

    def _count(self, name: str, time: float) -> int:
        return bisect_right(self._times[name], time + 1e-5)  # frames' times are stored rounded

    def _read_driver_lines(self, data: Any) -> DriverLines:
        lines = [DriverLine(*finite(line).reshape(3, len(line[0]))) for line in data["lines"]]
        cars = (data["cars"][n] for n in range(self._car_count))
        return tuple((lines[car[0]], finite(car[1]).item()) if car else None for car in cars)

    def _read_contacts(self, data: Any) -> list[ContactRecord]:
        cars = range(self._car_count)
        return [
            (cars[int(row[0])], row[1:4], row[4:7], float(row[7]), float(row[8]))
            for row in finite(data).reshape(-1, 9)
        ]
