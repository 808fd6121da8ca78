"""Simulated time, and how a game's uneven frames become even steps."""

import math
from dataclasses import dataclass, field

from hairpin.util import checks

LONGEST_FRAME = 0.25  # s: after a longer pause the world falls behind, rather than leaping


@dataclass(slots=True)
class Clock:
    """Time is a count of steps, so that it gathers no rounding error."""

    hz: float
    steps: int = 0
    epoch: float = 0.0  # the time at which the rate was last set, and the count began
    remainder: float = 0.0  # the frames' time that is not yet stepped, as a share of a step
    pose_lag: float = 0.0  # how far behind the last step to draw, as a share of a step
    dt: float = field(init=False)

    def __post_init__(self) -> None:
        self.dt = 1 / self.hz

    @property
    def time(self) -> float:
        return self.epoch + self.steps / self.hz

    def set_rate(self, hz: float) -> None:
        self.epoch, self.steps, self.hz, self.dt = self.time, 0, hz, 1 / hz

    def steps_due(self, frame_seconds: float) -> int:
        """Add a frame's time to the accumulator, and take the whole steps out of it."""
        seconds = min(max(checks.number("frame_seconds", frame_seconds), 0.0), LONGEST_FRAME)
        due = self.remainder + seconds * self.hz
        steps = math.floor(due + 1e-9)  # so that 1/60 s is two steps at 120 Hz, and not 1.999...
        self.remainder = max(due - steps, 0.0)
        return steps

    def lag_poses(self) -> None:
        """Draw one step behind the frames' time, which is always between the last two steps."""
        self.pose_lag = 1.0 - self.remainder
