"""`PlayerInput`: the player's side of a race. It chooses each tick's controls, and sends them."""

import math

from hairpin.api.drivers.driver import Driver
from hairpin.api.drivers.senses import DriverFunction
from hairpin.api.race.race import Race
from hairpin.core.math.rotations import norm
from hairpin.net.client.bot import Bot
from hairpin.net.client.clock import Playhead, ServerClock
from hairpin.net.client.interpolation import Smoother
from hairpin.net.client.prediction import Prediction
from hairpin.net.protocol.controls import Controls
from hairpin.net.protocol.messages import MAX_CONTROLS, Inputs, State
from hairpin.util.arrays import Floats

_BETWEEN_INPUTS = 1 / 33  # s: every other frame, at 60 a second
_IN_TIME = 0.05  # s: the end of a long frame, whose controls can still reach the server in time
_REPEATED = 0.15  # s of controls in each datagram, so that four in a row may be lost


class PlayerInput:
    def __init__(
        self, race: Race, index: int, clock: ServerClock, driver: Driver | DriverFunction | None
    ) -> None:
        self.index, self.prediction = index, Prediction(race.world, index)
        self.playhead, self.smoother = Playhead(), Smoother(len(race.cars))
        self.bot = None if driver is None else Bot(race.world, race.track, index, driver)
        self._world, self._car, self._clock = race.world, self.prediction.car, clock
        self._wanted = self._latest = Controls()  # as asked for, and as in the last new step
        self._in_time_from = 0.0  # a tick
        self._sent_at, self._sent_to = -math.inf, -1

    def correct(self, state: State, own: list[Floats], others: Floats) -> float:
        """Reconcile with a server's state. Returns the metres by which the own car moved."""
        if state.tick <= self.prediction.confirmed:
            return 0.0
        fleet, wanted = self._world.fleet, Controls.read(self._car)
        before, was_ahead = (fleet.position, fleet.orientation), self.prediction.tick >= state.tick
        self.prediction.rewind(state.tick, own, others, state.driving)
        wanted.apply(self._car)
        if self.bot:
            self.bot.forget_places()
        if not was_ahead:  # it had not got this far, so there was no prediction to be wrong
            return 0.0
        self.smoother.absorb(before, (fleet.position, fleet.orientation))
        return float(norm(self._car.position - before[0][self.index]))

    def advance(self, now: float, elapsed: float) -> None:
        """`elapsed` is in the server's seconds."""
        if self.prediction.confirmed < 0:
            return
        clock, hz = self._clock, self._world.hz
        newest = self.prediction.confirmed / hz
        due = self.playhead.follow(clock.heard(now) + clock.lead, elapsed, newest) * hz
        self._in_time_from = due - max(_IN_TIME * hz, 1)
        self._wanted = Controls.read(self._car)
        self.prediction.run_to(math.ceil(due), self._choose)
        self._wanted.apply(self._car)
        self._world.state.clock.pose_lag = min(max(self.prediction.tick - due, 0.0), 1.0)
        self.smoother.fade(elapsed)

    def inputs(self, race: int, now: float) -> Inputs | None:
        """The datagram that is due, if one is."""
        known, end = self.prediction.controls, self.prediction.tick
        if not known:
            return None
        if now - self._sent_at < _BETWEEN_INPUTS and end - self._sent_to < MAX_CONTROLS // 2:
            return None
        first = min(end - math.ceil(_REPEATED * self._world.hz), self._sent_to + 1)
        first = max(first, end - MAX_CONTROLS, min(known))
        self._sent_at, self._sent_to = now, end - 1
        self._clock.note_sent(now, end - 1)
        return Inputs(race, first, [known[tick] for tick in range(first, end)])

    def _choose(self, tick: int) -> Controls:
        """A tick's controls. After a long frame, the server has already held the first ticks'."""
        if tick >= self._in_time_from:
            if self.bot and tick >= self.prediction.green:
                self._wanted.apply(self._car)
                self.bot.drive((tick - self.prediction.green) * self._world.dt)
                self._wanted = Controls.read(self._car)
            self._latest = self._wanted
        return self._latest
