"""`LiveReload`: the script and the car's tuning, which the player can change while driving."""

import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from hairpin.api.cars.car import Car
from hairpin.api.race.race import Race
from hairpin.content.cars.spec import CarSpec
from hairpin.game.script import Script
from hairpin.game.script_file import Choices
from hairpin.game.series import Series
from hairpin.game.tuning import CarTuning
from hairpin.overlay.sketch import Sketch
from hairpin.util.errors import InputError
from hairpin.util.files.read_write import PathLike
from hairpin.util.user_code.loading import Fault

_NOTICE_SECONDS = 3.0


class LiveReload:
    """A script, if there is one, and the car's tuning. Both reload when their files are saved."""

    def __init__(self, script: PathLike | None = None) -> None:
        self.script = None if script is None else Script(script)
        self.tuning: CarTuning | None = None
        self.notice = ""  # of a reload, for a moment after it
        self._notice_ends = 0.0
        self._given: tuple[PathLike | None, CarSpec] | None = None

    @property
    def choices(self) -> Choices:
        return self.script.choices if self.script else Choices()

    @property
    def faults(self) -> list[Fault]:
        of_car = [self.tuning.fault] if self.tuning and self.tuning.fault else []
        return of_car + (self.script.faults if self.script else [])

    @property
    def plots(self) -> Mapping[str, Series]:
        return self.script.game.plots if self.script and self.script.game else {}

    @property
    def message(self) -> str:
        """What the script has asked to show."""
        return self.script.game.message if self.script and self.script.game else ""

    @property
    def needs_restart(self) -> bool:
        """Whether the script's last reload asks for a new race."""
        return bool(self.script and (self.script.needs_restart or self.choices.restart))

    @property
    def outdates_snapshots(self) -> bool:
        """Whether going back to before the last reload would bring back the old script's things."""
        return bool(self.script and self.script.replaced_things)

    def attach(self, race: Race, car: Car, source: PathLike | None = None) -> None:
        """Start on a race. If it has the same car as the last one, that car keeps its tuning."""
        if self.script:
            self.script.detach()
        if not self._carry_tuning_to(car, source):
            self.tuning, self._given = CarTuning(car, source), (source, car.spec)
        if self.script:
            self.script.attach(race, car)

    def poll(self, now: float | None = None) -> bool:
        """Reload whatever has been saved. True if a new version of the script is at work."""
        now = time.monotonic() if now is None else now
        if now > self._notice_ends:
            self.notice = ""
        if self.tuning and self.tuning.poll(now) and self.tuning.path:
            self._announce(self.tuning.path, now)
        old = self.choices
        if not self.script or not self.script.poll(now, lambda: self._apply_choices(old)):
            return False
        self._announce(self.script.path, now)
        return True

    def draw(self, sketch: Sketch) -> None:
        if self.script:
            self.script.draw(sketch)

    def take_stop(self) -> bool:
        """True once for each time that the script has called `game.stop()`."""
        game = self.script.game if self.script else None
        if game is None or not game.stop_requested:
            return False
        game.stop_requested = False
        return True

    def _carry_tuning_to(self, car: Car, source: PathLike | None) -> bool:
        if self.tuning is None or self._given is None or self._given[0] != source:
            return False
        if car.spec not in (self._given[1], self.tuning.saved):
            return False
        try:
            self.tuning.move_to(car)
        except InputError:  # the last car was removed from its world
            return False
        return True

    def _apply_choices(self, old: Choices) -> None:
        """An edit to `CAR` or `HZ` acts within the race. The window sees to the others."""
        new = self.choices
        if self.tuning is None:
            return
        car = self.tuning.car
        if new.hz and new.hz != old.hz:
            car.world.hz = self.tuning.first_hz = new.hz
        watched = new.car and new.car.path and new.car.path == self.tuning.path
        if new.car and new.car != old.car and not watched:
            with suppress(InputError):  # it has other axles, so it needs a new race
                car.use_specs([new.car.spec])
                self.tuning = CarTuning(car, new.car.path)

    def _announce(self, path: Path, now: float) -> None:
        self.notice, self._notice_ends = f"Reloaded {path.name}", now + _NOTICE_SECONDS
