"""Which steps a race's hooks may skip, so that a recorder costs no Python call in most of them."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from hairpin.api.race.stepper import RaceStepper
from hairpin.api.world.state import State
from hairpin.core.events import Event
from hairpin.core.tick import STOP_AT_NEWS


class HookSchedule:
    """See `Race.on_sample`. A hook that was not added here skips nothing."""

    def __init__(self, state: State) -> None:
        self._state = state  # and not its clock, which a restore replaces
        self._due: dict[int, Callable[[], float]] = {}  # by the `id` of a hook
        self._samplers: dict[int, Callable[[], tuple[int, int]]] = {}
        self._last_call = math.inf  # the world's time

    def add(
        self, hook: object, due: Callable[[], float], sampler: Callable[[], tuple[int, int]] | None
    ) -> None:
        self._due[id(hook)] = due
        if sampler:
            self._samplers[id(hook)] = sampler

    def forget(self, hook: object) -> None:
        self._due.pop(id(hook), None)
        self._samplers.pop(id(hook), None)

    def step(
        self, stepper: RaceStepper, hooks: Sequence[object], count: int, options: int
    ) -> tuple[int, list[Event]]:
        """Take as many steps as every hook can skip. The caller then calls them."""
        until = -math.inf
        if count > 1 and self._state.clock.time == self._last_call and not stepper.has_news():
            until = math.inf
            for hook in hooks:
                due = self._due.get(id(hook))
                until = min(until, due() if due else -math.inf)
        if until > -math.inf and self._samplers:
            samplers = np.array([link() for link in self._samplers.values()], np.int64)
            taken, events = stepper.step(count, options | STOP_AT_NEWS, until, samplers)
        else:
            taken, events = stepper.step(count, options | STOP_AT_NEWS, until)
        self._last_call = self._state.clock.time
        return taken, events
