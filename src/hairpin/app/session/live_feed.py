"""`LiveFrames`: the feed of a race that is being run here."""

from collections.abc import Sequence
from typing import Any

from hairpin.api.race.race import Race
from hairpin.api.timing.standings import Standing
from hairpin.app.session.line_solver import OwnLines
from hairpin.content.level import Level
from hairpin.overlay.race_frames import RaceFrames


class LiveFrames(RaceFrames):
    def __init__(self, race: Race, players: Sequence[int] = ()) -> None:
        super().__init__(race)
        self._race, self._players = race, players
        self.own_lines = OwnLines(race.track, players)

    @property
    def track(self) -> Level:
        return self._race.track

    @property
    def laps(self) -> int | None:
        return self._race.laps

    def standings(self) -> list[Standing]:
        return self._race.standings()

    def _racing(self) -> dict[str, Any]:
        racing = super()._racing()
        return racing | {
            "players": self._players,
            "routes": self.own_lines.added_to(racing["routes"]),
        }
