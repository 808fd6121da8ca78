"""`RaceSetup`: the track, car, rivals and laps from which the playground makes a race."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from hairpin.api.drivers.driver import Driver
from hairpin.api.race.race import Race
from hairpin.api.world.world import World
from hairpin.content.cars.loading import load_car
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.track.load import built_in_tracks, load_track
from hairpin.game.front_end import MAX_PLAYERS as MAX_PLAYERS
from hairpin.game.script_file import Choices

MAX_RIVALS, USUAL_LAPS = 49, 3
_SPREAD = 0.25  # of skill, from the best rival to the worst
_RIVALS = (
    "Swift", "Kestrel", "Merlin", "Osprey", "Harrier", "Falcon", "Petrel", "Plover", "Curlew",
    "Gannet", "Heron", "Raven", "Magpie", "Shrike", "Tern", "Lapwing", "Puffin", "Wren", "Dunlin",
)  # fmt: skip


@dataclass(frozen=True)
class RaceSetup:
    track: Level | str  # a name or a path is loaded when the race is made
    car: CarSpec
    car_source: str | Path | None = None  # the preset or the file that it came from
    rivals: int = 0
    laps: int | None = None  # None is free practice
    players: int = 1
    skill: float = 0.7  # of the best rival
    hz: float = 120.0
    start: float | None = None  # m along the track, for player one, in place of the grid
    self_driving: bool = False  # the computer stands in for the players, with no countdown

    @classmethod
    def of_script(cls, chosen: Choices) -> Self:
        """What a script has chosen, with the playground's defaults for the rest."""
        spec, source = chosen.car or (load_car("roadster"), "roadster")
        rivals = min(chosen.rivals or 0, MAX_RIVALS)
        laps = chosen.laps or (USUAL_LAPS if rivals else None)
        return cls(chosen.track or "circuit", spec, source, rivals, laps, hz=chosen.hz or 120)

    @property
    def player_cars(self) -> tuple[int, ...]:
        """The players start from the back, with everyone to pass."""
        return tuple(range(self.rivals, self.rivals + self.players))

    def make_race(self) -> Race:
        track = find_track(self.track)
        counts_down = (self.laps or self.rivals) and self.start is None and not self.self_driving
        race = Race(World(track, hz=self.hz), laps=self.laps, countdown=3 if counts_down else 0)
        skills = np.linspace(self.skill, max(self.skill - _SPREAD, 0.0), self.rivals)
        for n, skill in enumerate(skills.tolist()):
            name = _RIVALS[n] if n < len(_RIVALS) else None
            race.add_car(self.car, name=name, driver=Driver(skill))
        for n in range(self.players):
            name = "You" if self.players == 1 else f"Player {n + 1}"
            race.add_car(self.car, name=name, driver=Driver() if self.self_driving else None)
        if self.start is not None:
            race.cars[self.rivals].reset(track.point(self.start), track.heading(self.start))
        return race


def find_track(track: Level | str) -> Level:
    """A file is read afresh, since it may have been edited."""
    if isinstance(track, Level):
        return track
    return _load_built_in(track) if track in built_in_tracks() else load_track(track)


_load_built_in = lru_cache(maxsize=None)(load_track)  # a track keeps its baked ground
