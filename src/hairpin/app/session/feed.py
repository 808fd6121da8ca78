"""`Feed`: where the window gets what it shows. A race, a replay and a server all make one."""

from typing import Protocol

from hairpin.api.timing.standings import Standing
from hairpin.content.level import Level
from hairpin.overlay.frame import Frame


class Feed(Protocol):
    @property
    def track(self) -> Level: ...

    @property
    def laps(self) -> int | None: ...

    def frame(self) -> Frame:
        """The present instant. Its time is the race's: negative in the countdown."""

    def standings(self) -> list[Standing]:
        """A row for each car, leader first."""
