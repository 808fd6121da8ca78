"""`LiveFrames`: the feed of a race that is being run here."""

from collections.abc import Sequence
from dataclasses import replace

from hairpin.ai.racing_line.api import racing_line
from hairpin.app.line_finder import LineFinder
from hairpin.overlay.frame import Frame
from hairpin.overlay.race_frames import RaceFrames
from hairpin.race.race import Race
from hairpin.timing.standings import Standing
from hairpin.track.route import Route
from hairpin.track.track import Track


class LiveFrames(RaceFrames):
    def __init__(self, race: Race, players: Sequence[int] = ()) -> None:
        super().__init__(race)
        self._race, self._players = race, players
        self._finders = {n: LineFinder() for n in players}
        self._own_routes: dict[int, tuple[Route, float]] = {}

    @property
    def track(self) -> Track:
        return self._race.track

    @property
    def laps(self) -> int | None:
        return self._race.laps

    def frame(self) -> Frame:
        frame = super().frame()
        routes = tuple(one or self._own_routes.get(n) for n, one in enumerate(frame.routes))
        return replace(frame, players=self._players, routes=routes)

    def find_own_lines(self, frame: Frame) -> list[str]:
        """Keep up a route for each person's car, as it is now tuned. Returns any new failures."""
        problems = []
        for n, finder in self._finders.items():
            if finder.keep_up(racing_line, self.track, frame.specs[n]):
                self._own_routes.pop(n, None)
                if line := finder.line:
                    self._own_routes[n] = Route(line.track_distance, line.offset, line.speed), 1.0
                problems += [finder.problem] if finder.problem else []
        return problems

    def standings(self) -> list[Standing]:
        return self._race.standings()
