"""Freezing, slow motion, single steps and rewinding."""

import logging
import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from hairpin.api.race.race import Race
from hairpin.api.race.snapshot import RaceSnapshot
from hairpin.core.events import Event
from hairpin.util.errors import InputError

Snapshotter: TypeAlias = Callable[[], Callable[[], None]]  # returns what puts things back

SLOW_SPEEDS = 1.0, 0.5, 0.25, 0.1
REWIND_SPEED = 2.0
# The last 5 s are kept finely, so that a rewind starts smoothly, and 25 s more coarsely.
_FINE_GAP, _FINE_COUNT = 0.1, 50
_COARSE_GAP, _COARSE_COUNT = 0.3, 84
_INSTANT = 1e-6  # s
_log = logging.getLogger("hairpin")


@dataclass
class PlaybackSpeed:
    frozen: bool = False
    speed: float = 1.0

    def toggle_freeze(self) -> None:
        self.frozen = not self.frozen

    def cycle_speed(self) -> None:
        """Go to the next slower speed, and from the slowest back to real time."""
        self.speed = next((speed for speed in SLOW_SPEEDS if speed < self.speed), SLOW_SPEEDS[0])

    def scaled(self, seconds: float) -> float:
        """The simulated time that passes in this much real time."""
        return 0.0 if self.frozen else seconds * self.speed

    @property
    def label(self) -> str:
        """What to tell the player, if time is not running as usual."""
        if self.frozen:
            return "Frozen"
        return f"Slow motion ×{self.speed:g}" if self.speed < 1 else ""


class _Moment(NamedTuple):
    time: float
    snapshot: RaceSnapshot
    restore_the_rest: Callable[[], None]


class TimeControl:
    """Call `advance` in place of the race's own. `the_rest` is whatever else goes back with it."""

    def __init__(self, race: Race, the_rest: Snapshotter = lambda: lambda: None) -> None:
        self.playback = PlaybackSpeed()
        self._race, self._the_rest = race, the_rest
        self._recent: deque[_Moment] = deque()
        self._older: deque[_Moment] = deque(maxlen=_COARSE_COUNT)
        self._rewound_to: float | None = None  # while a rewind lasts
        self._has_warned = False

    @property
    def rewinding(self) -> bool:
        return self._rewound_to is not None

    @property
    def label(self) -> str:
        return "Rewinding" if self.rewinding else self.playback.label

    def advance(self, seconds: float, rewinding: bool = False) -> list[Event]:
        """Advance or rewind by a frame's time. When a rewind ends, the race goes on from there."""
        if rewinding:
            self._rewind(seconds * self.playback.speed * REWIND_SPEED)
            return []
        self._rewound_to = None
        if self.playback.frozen:
            return []
        self._remember()
        return self._race.advance(self.playback.scaled(seconds))

    def single_step(self) -> list[Event]:
        """Freeze, and take one step of the physics."""
        self.playback.frozen = True
        self._remember()
        return self._race.step()

    def forget(self) -> None:
        """Drop the snapshots, so that no rewind goes back before now."""
        self._recent.clear()
        self._older.clear()

    def _remember(self) -> None:
        time, recent, older = self._race.time, self._recent, self._older
        if recent and time < recent[-1].time + _FINE_GAP - _INSTANT:
            return
        try:
            recent.append(_Moment(time, self._race.snapshot(), self._the_rest()))
        except InputError as error:  # the game's state holds what it must not, but the race goes on
            if not self._has_warned:
                _log.warning("hairpin: this part of the race can't be rewound: %s", error)
            self._has_warned = True
        if len(recent) > _FINE_COUNT:
            oldest = recent.popleft()
            if not older or oldest.time > older[-1].time + _COARSE_GAP - _INSTANT:
                older.append(oldest)

    def _rewind(self, seconds: float) -> None:
        start = self._race.time if self._rewound_to is None else self._rewound_to
        self._rewound_to = start - seconds
        recent, older = self._recent, self._older
        while recent and recent[-1].time > self._rewound_to and len(recent) + len(older) > 1:
            recent.pop()
            if not recent:
                recent.append(older.pop())
        if recent and not math.isclose(recent[-1].time, self._race.time, abs_tol=_INSTANT):
            self._restore(recent[-1].snapshot)
            recent[-1].restore_the_rest()

    def _restore(self, snapshot: RaceSnapshot) -> None:
        """Tuning is not undone, so that a corner can be tried again with the new settings."""
        world = self._race.world
        hz, specs = world.hz, {car.id: car.spec for car in world.cars}
        self._race.restore(snapshot)
        if world.hz != hz:
            world.hz = hz
        for car in world.cars:
            if (spec := specs.get(car.id, car.spec)) is not car.spec:
                car.use_specs([spec])
