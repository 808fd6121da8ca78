"""`Lineup`: what is to be raced, and by whom."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hairpin.ai.driver import Driver
from hairpin.race.race import Race
from hairpin.race.script import Script
from hairpin.race.script_choices import ChosenCar
from hairpin.sim.world import World
from hairpin.track.load import load_track
from hairpin.track.track import Track

MAX_RIVALS = 49
_SPREAD = 0.25  # of skill, from the best rival to the worst
_RIVALS = (
    "Swift", "Kestrel", "Merlin", "Osprey", "Harrier", "Falcon", "Petrel", "Plover", "Curlew",
    "Gannet", "Heron", "Raven", "Magpie", "Shrike", "Tern", "Lapwing", "Puffin", "Wren", "Dunlin",
)  # fmt: skip


@dataclass(frozen=True)
class Lineup:
    track: Track | str  # a name or a path is loaded when the race is made
    car: ChosenCar
    rivals: int = 0
    laps: int | None = None  # None is free practice
    players: int = 1
    skill: float = 0.7  # of the best rival
    hz: float = 120.0
    script: Script | None = None
    self_driving: bool = False  # the computer stands in for the players, with no countdown

    @property
    def player_cars(self) -> tuple[int, ...]:
        """The players start from the back, with everyone to pass."""
        return tuple(range(self.rivals, self.rivals + self.players))

    def make_race(self) -> Race:
        track = self.track if isinstance(self.track, Track) else _load_track(self.track)
        countdown = 3.0 if self.laps is not None and not self.self_driving else 0.0
        race = Race(World(track, hz=self.hz), laps=self.laps, countdown=countdown)
        skills = np.linspace(self.skill, max(self.skill - _SPREAD, 0.0), self.rivals)
        for n, skill in enumerate(skills.tolist()):
            name = _RIVALS[n] if n < len(_RIVALS) else None
            race.add_car(self.car.spec, name=name, driver=Driver(skill))
        for n in range(self.players):
            name = "You" if self.players == 1 else f"Player {n + 1}"
            race.add_car(self.car.spec, name=name, driver=Driver() if self.self_driving else None)
        return race


_load_track = lru_cache(maxsize=6)(load_track)  # a track keeps its baked ground
