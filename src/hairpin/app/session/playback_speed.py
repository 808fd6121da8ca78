"""`Pace`: how fast the window's time runs."""

from dataclasses import dataclass

SLOW_SPEEDS = 1.0, 0.5, 0.25, 0.1
REWIND_SPEED = 2.0


@dataclass
class Pace:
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
