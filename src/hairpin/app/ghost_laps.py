"""`GhostLaps`: keeps a race's best laps, and finds the one for each player to chase."""

from collections.abc import Callable, Sequence

from hairpin.base.errors import InputError
from hairpin.car.spec import CarSpec
from hairpin.race.race import Race
from hairpin.record.best_laps import BestLap, BestLaps
from hairpin.sim.readings import Pose
from hairpin.timing.standings import Standing


class GhostLaps:
    """With `keep` off, stored laps are chased but no new one is stored."""

    def __init__(
        self, race: Race, players: Sequence[int], complain: Callable[[object], None], *, keep: bool
    ) -> None:
        self._race, self._players, self._complain = race, players, complain
        self._store = BestLaps()
        self._keeper = self._store.watch(race) if keep else None
        self._best: dict[int, BestLap | None] = {}

    def take_records(self) -> list[BestLap]:
        """The players' laps that have beaten their stored best since the last call."""
        if not self._keeper or not self._keeper.kept:
            return []
        names = {self._race.names[n]: n for n in self._players}
        records = [lap for lap in self._keeper.kept if lap.name in names]
        self._keeper.kept.clear()
        for lap in records:
            self._best.pop(names[lap.name], None)
        return records

    def pose(self, row: Standing, spec: CarSpec) -> Pose[float] | None:
        """Where the ghost of that car's best lap is, while both are on their way."""
        lap = self._best_of(row, spec)
        if lap is None or row.status != "running" or not 0 < row.current_lap_time < lap.lap_time:
            return None
        world = self._race.world
        return lap.ghost.pose(row.current_lap_time - world._pose_lag * world.dt)

    def delta(self, row: Standing, spec: CarSpec) -> float | None:
        """Seconds behind the stored best lap, at this place."""
        lap, distance = self._best_of(row, spec), row.progress - row.laps * self._race.track.length
        if lap is None or row.status != "running" or distance <= 0:
            return None
        return row.current_lap_time - lap.ghost.time_at(distance)

    def _best_of(self, row: Standing, spec: CarSpec) -> BestLap | None:
        """A car that is tuned as it goes chases the lap that it was chasing, until it sets one."""
        if row.car not in self._best:
            try:
                self._best[row.car] = self._store.best(self._race.track, spec, row.name)
            except InputError as error:
                self._best[row.car] = None
                self._complain(error)
        return self._best[row.car]
