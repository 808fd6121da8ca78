"""Runs many routines together: their cars are one fleet, in which none meets another."""

from collections.abc import Sequence

import numpy as np

from hairpin.api.world.world import World
from hairpin.content.ground import Ground
from hairpin.lab.road_test.rig import Dials, Outcome, Rig, Routine


def run_together(routines: Sequence[Routine[Outcome]], hz: float) -> list[Outcome]:
    """Return what each routine returns, which is just what it would on its own."""
    bench = _Bench(hz)
    outcomes: dict[int, Outcome] = {}
    due = list(range(len(routines)))
    while True:
        for n in due:
            try:
                bench.serve(n, next(routines[n]))
            except StopIteration as end:
                outcomes[n] = end.value
                bench.clear(n)
        if len(outcomes) == len(routines):
            return [outcomes[n] for n in range(len(routines))]
        due = bench.advance()


class _Bench:
    """Holds each routine's present rig, in the order of the world's fleet."""

    def __init__(self, hz: float) -> None:
        self._world = World(Ground.flat(), hz=hz)
        self._rigs: dict[int, Rig] = {}
        self._born: dict[int, int] = {}  # the step at which each rig's car was added
        self._steps = 0

    def serve(self, n: int, rig: Rig) -> None:
        if self._rigs.get(n) is not rig:
            self.clear(n)
            rig.car = self._world.add_car(rig.spec, speed=rig.first_speed, collide=False)
            self._rigs[n], self._born[n] = rig, self._steps

    def clear(self, n: int) -> None:
        if n in self._rigs:
            self._world.remove_car(self._rigs.pop(n).car)

    def advance(self) -> list[int]:
        """Step until some rigs have had the time that they asked for, and return which."""
        rigs = self._rigs
        waits = [self._born[n] + rig.steps - self._steps for n, rig in rigs.items()]
        if steps := min(waits):
            self._control()
            self._world.step(steps)
            self._steps += steps
        due = []
        for (n, rig), wait, dials in zip(rigs.items(), waits, self._read(), strict=True):
            if wait == steps:
                rig.dials = dials
                due.append(n)
        return due

    def _control(self) -> None:
        first, *others = self._rigs.values()
        if others:
            throttle, brake, angle = np.array([rig.controls for rig in self._rigs.values()]).T
            self._world.fleet.control(throttle=throttle, brake=brake, steer_angle=angle)
        else:  # one car is quicker without arrays
            pedal, stop, turn = first.controls
            first.car.control(throttle=pedal, brake=stop, steer_angle=turn)

    def _read(self) -> list[Dials]:
        first, *others = self._rigs.values()
        if not others:
            return [Dials._make(getattr(first.car, name) for name in Dials._fields)]
        columns = [getattr(self._world.fleet, name).tolist() for name in Dials._fields]
        return list(map(Dials._make, zip(*columns, strict=True)))
