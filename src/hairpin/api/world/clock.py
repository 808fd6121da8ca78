"""Simulated time, and the frames' time that is yet to be stepped."""

from dataclasses import dataclass, field

from hairpin.core.clock import steps_in_frame
from hairpin.util import checks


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
        seconds = checks.number("frame_seconds", frame_seconds)
        steps, self.remainder = steps_in_frame(self.remainder, seconds, self.hz)
        return steps

    def lag_poses(self) -> None:
        """Draw one step behind the frames' time, which is always between the last two steps."""
        self.pose_lag = 1.0 - self.remainder
