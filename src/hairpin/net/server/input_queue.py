"""`InputQueue`: a player's car on the server, and the controls that wait for their ticks.

Each step takes exactly one set of controls, by the server's clock. So there is nothing to gain by
sending them early, late or often.
"""

from hairpin.api.race.race import Race
from hairpin.net.protocol.controls import Controls
from hairpin.net.protocol.messages import MAX_LEAD, Inputs
from hairpin.net.server.auto_park import AutoPark

_INPUT_TIMEOUT = 0.5  # s for which the last controls hold, before the car is stopped
_BETWEEN_RESCUES = 2.0  # s


class InputQueue:
    def __init__(self, race: Race, index: int) -> None:
        self.index = index
        self.newest_input: int | None = None
        self.driving = False
        self.running = True  # until it has finished or retired
        self._race, self._car, self._hz = race, race.cars[index], race.world.hz
        self._auto_park = AutoPark(race, index)
        self._waiting: dict[int, Controls] = {}
        self._applied: Controls | None = None
        self._late: Controls | None = None
        self._input_expires = self._rescue_from = 0.0  # ticks

    def handle(self, inputs: Inputs, tick: int) -> None:
        """Queue the controls that are new. `tick` is that of the next step."""
        last = min(inputs.tick + len(inputs.controls) - 1, tick + int(MAX_LEAD * self._hz))
        if last < inputs.tick:
            return
        if self.newest_input is None or last > self.newest_input:
            self.newest_input = last
            if last < tick:  # too late for its own step, but better than holding an older one
                self._late = inputs.controls[-1]
        for when in range(max(inputs.tick, tick), last + 1):
            self._waiting.setdefault(when, inputs.controls[when - inputs.tick])

    def drive(self, tick: int) -> None:
        """Set the car's controls for the step from `tick`."""
        controls, self._late = self._waiting.pop(tick, self._late), None
        if controls is not None:
            self._input_expires = tick + _INPUT_TIMEOUT * self._hz
        self.driving = self.running and tick < self._input_expires
        if not self.driving:
            self._applied = None
            self._auto_park.stop_car(tick)
            return
        if controls is not None and controls != self._applied:
            controls.apply(self._car)
            self._applied = controls
        self._auto_park.hand_back(tick)

    def rescue(self, tick: int) -> None:
        if self.running and self._race.time > 0 and tick >= self._rescue_from:
            self._race.rescue(self.index)
            self._rescue_from = tick + _BETWEEN_RESCUES * self._hz
            self.forget_controls()

    def forget_controls(self) -> None:
        """A rescue resets a car's controls, so those that are held must be applied again."""
        self._applied = None
