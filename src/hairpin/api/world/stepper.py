"""Calls the compiled step, on one thread or several, and collects the contacts that it logs."""

from collections.abc import Callable
from functools import cache
from typing import Any

from hairpin.api.bodies.bodies import Bodies
from hairpin.api.bodies.contact import ContactLog
from hairpin.api.triggers.table import TriggerTable
from hairpin.api.world.clock import Clock
from hairpin.api.world.storage import Storage
from hairpin.api.world.thread_pool import ThreadPool
from hairpin.content.ground import Ground
from hairpin.core.collision.car_grid import make_car_grid
from hairpin.core.collision.step import StepLink, step_with_contact
from hairpin.core.vehicle.step import solver_rounds, step_blocks
from hairpin.jit.binding import Binding
from hairpin.jit.decorators import compile_soon
from hairpin.jit.linking import address_of

_BODY_STEPS_PER_CALL = 100_000  # compiled code can't be interrupted, so Ctrl-C waits for a call


class Stepper:
    """On one thread, one compiled call takes many steps.

    Several threads share the car physics of each step, and then one of them runs the contact pass.
    """

    def __init__(
        self,
        storage: Storage,
        bodies: Bodies,
        triggers: TriggerTable,
        ground: Ground,
        gravity: float,
        threads: int,
    ) -> None:
        self._triggers = triggers
        self._storage, self._bodies, self._ground, self._gravity = storage, bodies, ground, gravity
        self._pool, self.is_shared = ThreadPool(threads), False
        self._version, self._hz = -1, 0.0
        self._binding: Binding | None = None
        self._step: Callable[..., tuple[int, int]] = step_with_contact
        self._address = self._entry = 0  # of `step_blocks` and of `step_with_contact`
        self._link: StepLink
        self.steps_per_call = 1

    def step(self, clock: Clock, count: int) -> ContactLog | None:
        """Take steps in a world with no triggers, and return their contacts if there were any."""
        if self._version != self._storage.version or self._hz != clock.hz:
            if self._bodies.is_still:
                clock.steps += count
                return None
            self._prepare(clock)
        if count == 1 and not self.is_shared:  # a game's usual call, kept short
            hits = self._step((clock.epoch, clock.steps, 1))[1]
            clock.steps += 1
            return self.log_hits(hits) if hits else None
        log = None
        while count:
            steps, hits = self._call(clock, count)
            count -= steps
            log = self.log_hits(hits, log) if hits else log
        return log

    def step_until_due(
        self, clock: Clock, count: int, log: ContactLog
    ) -> tuple[int, ContactLog | None]:
        """Take from 1 to `count` steps, but none after one in which a callback falls due.

        Their contacts are added to `log`. Returns how many it took, and the last one's contacts.
        """
        link = self.link(clock)
        steps, hits = self._call(clock, count)
        if self._triggers.in_use:
            self.finish_trigger_pass(clock)
        if not hits:
            return steps, None
        self.log_hits(hits, log)
        return steps, self.log_hits(hits, first=int(link.counts[0]["earlier_hits"]))

    def finish_trigger_pass(self, clock: Clock) -> None:
        """If the last step's lacked room, run it again with more. The step's hits are kept."""
        if self._triggers.finish_pass(clock):
            self._bind((*self._link.arguments[:-1], self._triggers.arrays))

    def link(self, clock: Clock) -> StepLink:
        """For a race's tick. It holds until the storage's version or the rate changes."""
        if self._version != self._storage.version or self._hz != clock.hz:
            self._prepare(clock)
        return self._link

    def log_hits(self, hits: int, log: ContactLog | None = None, first: int = 0) -> ContactLog:
        log = log or ContactLog()
        log.add(self._link.hits[first:hits], 1 / self._hz)
        return log

    def _call(self, clock: Clock, count: int) -> tuple[int, int]:
        """One compiled call, of up to `count` steps. Returns its numbers of steps and of hits."""
        if self.is_shared:
            self._pool.step_blocks()
        steps = count if count < self.steps_per_call else self.steps_per_call
        steps, hits = self._step((clock.epoch, clock.steps, steps))
        clock.steps += steps
        return steps, hits

    def _prepare(self, clock: Clock) -> None:
        physics, contact = self.arguments_at(clock)
        movers, broad_phase = contact[:2]
        self._address = self._address or address_of(step_blocks, *physics, 0, 0)
        self.is_shared = self._pool.prepare(self._address, physics, len(movers.blocks))
        most_steps = 1 + _BODY_STEPS_PER_CALL // (len(broad_phase.proxies) + 4)
        self.steps_per_call = 1 if self.is_shared else most_steps
        self._bind((0 if self.is_shared else self._address, physics, *contact))
        self._version, self._hz = self._storage.version, clock.hz

    def _bind(self, arguments: tuple[Any, ...]) -> None:
        self._binding = self._binding or Binding(step_with_contact, arguments, (0.0, 0, 0))
        self._binding.rebind(arguments)
        self._step = self._binding.call
        self._entry = self._entry or address_of(step_with_contact, *arguments, 0.0, 0, 0)
        self._link = link_to(self._entry, arguments)

    def arguments_at(self, clock: Clock) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
        """Those of the car physics, up to its range of blocks, and those of the contact pass."""
        storage, arrays, dt = self._storage, self._bodies.arrays(), clock.dt
        movers, grid = arrays[0], make_car_grid(storage.slots, storage.meeting_groups())
        physics = (
            *(movers.blocks, storage.axles.records, storage.wheels.records, storage.tables.values),
            *(self._ground.arrays, movers.platforms, self._gravity, dt, solver_rounds(dt)),
        )
        return physics, (*arrays, grid, self._gravity, clock.hz, self._triggers.arrays_for_step())


def link_to(address: int, arguments: tuple[Any, ...]) -> StepLink:
    broad_phase, _, scratch, contact_cache, grid = arguments[3:8]
    contact = contact_cache.hits, scratch.counts, broad_phase.proxies, grid.spots
    return StepLink(address, arguments, *contact, arguments[-1].header, arguments[-1].crossings)


@cache
def compile_step_soon() -> StepLink:
    """On a first run, set other cores to work on the two largest entries.

    Returns an empty world's link, which has the types of any other.
    """
    storage, ground = Storage(), Ground.flat()
    stepper = Stepper(storage, Bodies(ground, storage, ()), TriggerTable(storage), ground, 0.0, 1)
    physics, contact = stepper.arguments_at(Clock(1.0))
    compile_soon(step_with_contact, 0, physics, *contact, 0.0, 0, 0)
    compile_soon(step_blocks, *physics, 0, 0)
    return link_to(0, (0, physics, *contact))
