"""`Championship`: points over several races."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from hairpin.api.race.results import Result
from hairpin.api.race.rules import MAX_RACE_CARS
from hairpin.util import checks
from hairpin.util.errors import InputError, brief

FORMAT = 1
MAX_RACES = 1_000


@dataclass(frozen=True)
class ChampionshipRow:
    """A row of a championship's standings."""

    rank: int
    """1 for the leader. Drivers who can't be told apart share one."""
    name: str
    """The name that the car was given in its races."""
    points: float
    """The total."""
    wins: int
    """How many races it has won."""


class Championship:
    """`points` are for first place, second and so on. Only a car that finishes scores.

    Drivers are known by their cars' names. A tie goes to the one with the most wins, then the most
    second places, and so on, and then to the one that was ahead in the latest race.
    """

    def __init__(self, points: Iterable[float] = (10, 6, 4, 3, 2, 1)) -> None:
        given = checks.numbers("points", points, 1e9)
        if given.ndim != 1 or not 0 < len(given) <= MAX_RACE_CARS:
            wanted = f"a list of 1 to {MAX_RACE_CARS:,} numbers"
            raise InputError(f"points must be {wanted}, not {brief(points)}")
        self._points: list[float] = given.tolist()
        self._races: list[dict[str, int | None]] = []  # each entrant's place, if it finished

    @property
    def races(self) -> int:
        """How many have been added."""
        return len(self._races)

    def add(self, results: Iterable[Result]) -> None:
        """Count a race, from what `app.race` or `race.results` returned."""
        rows = list(results) if isinstance(results, Iterable) else []
        if not rows or not all(isinstance(row, Result) for row in rows):
            raise InputError(f"add takes a race's results, not {brief(results)}")
        names = [row.name for row in rows]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"two cars are named {twice!r}: give each its own name in add_car")
        self._add({row.name: row.rank if row.status == "finished" else None for row in rows})

    def standings(self) -> list[ChampionshipRow]:
        """A row for each driver, leader first."""
        names = dict.fromkeys(name for race in self._races for name in race)
        merits = {name: self._merit(name) for name in names}
        order = sorted(merits.values())
        return [
            ChampionshipRow(
                order.index(merits[name]) + 1, name, self._total(name), self._wins(name)
            )
            for name in sorted(merits, key=merits.__getitem__)
        ]

    def to_data(self) -> dict[str, Any]:
        """As plain values, to keep in `app.progress`."""
        races = [dict(race) for race in self._races]
        return {"format": FORMAT, "points": list(self._points), "races": races}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        """Go on from what `to_data` gave."""
        races = data.get("races") if isinstance(data, Mapping) else None
        is_whole = isinstance(races, list) and all(isinstance(race, Mapping) for race in races)
        if not is_whole or data.get("format") != FORMAT:
            raise InputError(f"this is not what a championship's to_data gives: {brief(data)}")
        championship = cls(data.get("points", ()))
        for race in data["races"]:
            championship._add({str(name): _check_place(place) for name, place in race.items()})
        return championship

    def __repr__(self) -> str:
        return f"<Championship after {self.races} races>"

    def _add(self, places: dict[str, int | None]) -> None:
        if len(self._races) == MAX_RACES:
            raise InputError(f"a championship has at most {MAX_RACES:,} races")
        self._races.append(places)

    def _places(self, name: str) -> list[float]:
        """In each race. With no finish, it is behind all who did finish."""
        return [race.get(name) or math.inf for race in self._races]

    def _total(self, name: str) -> float:
        scoring = (int(place) for place in self._places(name) if place <= len(self._points))
        total = round(math.fsum(self._points[place - 1] for place in scoring), 9)
        return int(total) if total.is_integer() else total

    def _wins(self, name: str) -> int:
        return self._places(name).count(1)

    def _merit(self, name: str) -> tuple[float, list[float], list[float]]:
        """Least is best. To compare places sorted from the best is to count back."""
        places = self._places(name)
        return -self._total(name), sorted(places), places[::-1]


def _check_place(place: object) -> int | None:
    return None if place is None else checks.whole("a place", place, 1, MAX_RACE_CARS)
