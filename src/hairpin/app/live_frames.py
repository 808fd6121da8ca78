"""`LiveFrames`: the feed of a race that is being run here."""

from hairpin.overlay.race_frames import RaceFrames
from hairpin.race.race import Race
from hairpin.timing.standings import Standing
from hairpin.track.track import Track


class LiveFrames(RaceFrames):
    def __init__(self, race: Race) -> None:
        super().__init__(race)
        self._race = race

    @property
    def track(self) -> Track:
        return self._race.track

    @property
    def laps(self) -> int | None:
        return self._race.laps

    def standings(self) -> list[Standing]:
        return self._race.standings()
