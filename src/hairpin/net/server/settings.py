"""`ServerSettings`: what a server's owner has chosen for all its races."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

import numpy as np

from hairpin.api.drivers.driver import random_driver
from hairpin.api.race import grid
from hairpin.api.race.race import Race
from hairpin.api.race.rules import MAX_SEED, RaceRules
from hairpin.api.timing.timing import count_laps
from hairpin.api.world.world import World
from hairpin.content.cars.loading import load_car, preset_names
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.track.load import load_track
from hairpin.core.rules.settings import MAX_LAPS
from hairpin.net.protocol.messages import MAX_CARS, MAX_CHOICES, Entrant
from hairpin.record.replay.append_only_file import REPLAY
from hairpin.util import checks
from hairpin.util.errors import InputError, brief
from hairpin.util.files.outputs import Output, check_outputs
from hairpin.util.files.read_write import PathLike, as_path
from hairpin.util.limits import MAX_HZ, MIN_HZ

AnyCar: TypeAlias = CarSpec | PathLike

_USUAL_GRID = 8


class ServerSettings:
    """The arguments are those of `Server`. `choices[0]` is the server's own car."""

    def __init__(
        self,
        track: Level | PathLike,
        *,
        laps: int = 3,
        players: int | None = None,
        cars: int | None = None,
        car: AnyCar = "roadster",
        choices: Sequence[AnyCar] | None = None,
        hz: float = 120,
        seed: int = 0,
        countdown: float = 3.0,
        replay: PathLike | None = None,
    ) -> None:
        self.players = 0 if players is None else checks.whole("players", players, 1, MAX_CARS)
        cars = (self.players or _USUAL_GRID) if cars is None else cars
        self.cars = checks.whole("cars", cars, max(self.players, 1), MAX_CARS)
        self.hz = checks.number("hz", hz, MIN_HZ, MAX_HZ)
        self.seed = checks.whole("seed", seed, 0, MAX_SEED)
        self.countdown = RaceRules(countdown=countdown).countdown
        self.track = track if isinstance(track, Level) else load_track(track)
        self.laps = count_laps(self.track, checks.whole("laps", laps, 1, MAX_LAPS)) or 1
        self.choices: list[CarSpec] = []
        self._offer(_spec(car))
        self._offer_presets() if choices is None else self._offer_each(choices)
        self._replay = None if replay is None else as_path(replay)
        if self._replay:
            check_outputs({"replay": Output(self._replay, REPLAY)})  # not once everyone has joined

    def choice_named(self, name: str) -> int | None:
        names = [spec.name.casefold() for spec in self.choices]
        return names.index(name.casefold()) if name.casefold() in names else None

    def make_race(self, number: int, entrants: Sequence[Entrant], *, countdown: float) -> Race:
        seed = (self.seed + number - 1) % MAX_SEED
        world = World(self.track, hz=self.hz)
        race = Race(world, laps=self.laps, seed=seed, countdown=countdown)
        generator = np.random.default_rng(seed)
        for entrant in entrants:
            driver = random_driver(generator)
            by_computer = entrant.member is None
            spec = self.choices[entrant.car]
            race.add_car(spec, name=entrant.name, driver=driver if by_computer else None)
        return race

    def replay_path(self, number: int) -> Path | None:
        """The first race takes the name given. Later ones add a number that is not in use."""
        path = first = self._replay
        if first and number > 1:
            while (path := first.with_stem(f"{first.stem}-{number}")).exists():
                number += 1
        return path

    def _offer(self, spec: CarSpec) -> None:
        """Whatever the players choose, the grid must hold them."""
        if spec in self.choices:
            return
        if self.choice_named(spec.name) is not None:
            raise InputError(f"two of the cars on offer are named {brief(spec.name)}: rename one")
        cars = [*self.choices, spec]
        length, width = max(car.body.length for car in cars), max(car.body.width for car in cars)
        grid.places_for(self.track, self.cars, length, width)
        self.choices.append(spec)

    def _offer_each(self, choices: Sequence[AnyCar]) -> None:
        if not isinstance(choices, list | tuple) or len(choices) >= MAX_CHOICES:
            raise InputError(
                f"choices must be a list of at most {MAX_CHOICES - 1} cars, not {brief(choices)}"
            )
        for choice in choices:
            self._offer(_spec(choice))

    def _offer_presets(self) -> None:
        for name in preset_names():
            with suppress(InputError):  # too big for the grid, or the server's car has its name
                self._offer(load_car(name))


def _spec(car: AnyCar) -> CarSpec:
    return car if isinstance(car, CarSpec) else load_car(car)
