"""`Game`: what a script's hooks are given."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from hairpin.api.cars.car import Car
from hairpin.api.race.race import Race
from hairpin.api.world.world import World
from hairpin.content.level import Level
from hairpin.game.series import Series
from hairpin.util import checks
from hairpin.util.errors import InputError, brief
from hairpin.util.user_code.loading import showable

MAX_PLOTS = 32


class Game:
    """A race, the player's car in it, and what the script has to show."""

    def __init__(self, race: Race, car: Car) -> None:
        self._race, self._car, self._index = race, car, race.index_of(car)
        self._plots: dict[str, Series] = {}
        self._message = ""
        self.stop_requested = False

    @property
    def race(self) -> Race:
        """The race that the script runs in."""
        return self._race

    @property
    def world(self) -> World:
        """The race's world."""
        return self._race.world

    @property
    def track(self) -> Level:
        """The race's track."""
        return self._race.track

    @property
    def car(self) -> Car:
        """The player's car."""
        return self._car

    @property
    def player(self) -> int:
        """The index of the player's car, as in `event.car` and the standings."""
        return self._index

    @property
    def time(self) -> float:
        """Simulated seconds since the start. It is negative during the countdown."""
        return self._race.time

    @property
    def state(self) -> dict[Any, Any]:
        """The race's `state`: keep the score here, and a rewind winds it back."""
        return self._race.state

    @state.setter
    def state(self, values: Mapping[Any, Any]) -> None:
        self._race.state = values

    @property
    def plots(self) -> Mapping[str, Series]:
        """All that has been plotted, by name."""
        return MappingProxyType(self._plots)

    @property
    def message(self) -> str:
        """The text that `show` last put on the screen."""
        return self._message

    def plot(self, name: str, value: float) -> None:
        """Add a point, at the present time, to the plot of this name."""
        if not isinstance(name, str) or not 0 < len(name) <= 60 or not name.isprintable():
            raise InputError(f"a plot's name must be 1 to 60 characters of text, not {brief(name)}")
        value = checks.number(f"the value of {name!r}", value)
        if name not in self._plots:
            if len(self._plots) == MAX_PLOTS:
                raise InputError(f"a script has at most {MAX_PLOTS} plots, so not {name!r} too")
            self._plots[name] = Series()
        self._plots[name].add(self.time, value)

    def show(self, text: object) -> None:
        """Put text on the screen, until other text replaces it. "" clears it."""
        self._message = showable(str(text)[:1000])

    def clear_display(self) -> None:
        """Remove the plots and the message, as a reload does."""
        self._plots.clear()
        self._message = ""

    def stop(self) -> None:
        """End a run that has no window. In the playground, pause."""
        self.stop_requested = True

    def __repr__(self) -> str:
        return f"<Game on {self.track.name!r} at {self.time:.3f} s>"
