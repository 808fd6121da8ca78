"""`GhostLaps`: keeps a race's best laps, and finds the one for each player to chase."""

from collections.abc import Callable, Sequence

from hairpin.api.cars.readings import Pose
from hairpin.api.race.race import Race
from hairpin.content.cars.spec import CarSpec
from hairpin.core.rules.progress import RUNNING
from hairpin.record.best_laps.database import BestLaps
from hairpin.record.best_laps.ghost import BestLap
from hairpin.util.errors import InputError


class GhostLaps:
    """With `keep` off, stored laps are chased but no new one is stored."""

    def __init__(
        self, race: Race, players: Sequence[int], warn: Callable[[object], None], *, keep: bool
    ) -> None:
        self._race, self._players, self._warn = race, players, warn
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

    def pose(self, car: int, spec: CarSpec) -> Pose[float] | None:
        """Where the ghost of that car's best lap is, while both are on their way."""
        lap, (time, _), world = self._best_of(car, spec), self._lap_so_far(car), self._race.world
        if lap is None or not 0 < time < lap.lap_time:
            return None
        return lap.ghost.pose(time - world.state.clock.pose_lag * world.dt)

    def delta(self, car: int, spec: CarSpec) -> float | None:
        """Seconds behind the stored best lap, at this place."""
        lap, (time, distance) = self._best_of(car, spec), self._lap_so_far(car)
        return time - lap.ghost.time_at(distance) if lap and time > 0 and distance > 0 else None

    def _lap_so_far(self, car: int) -> tuple[float, float]:
        """The lap's time and distance, from the timing state: standings cost too much a frame."""
        ledger = self._race.timing_state
        timed = ledger.cars[car]
        if not timed["lap_is_timed"] or timed["status"] != RUNNING:
            return 0.0, 0.0
        time = ledger.now - timed["paused"] - timed["lap_start"]
        return float(time), float(timed["progress"] - timed["laps"] * self._race.track.length)

    def _best_of(self, car: int, spec: CarSpec) -> BestLap | None:
        """The lap to chase. Tuning the car does not change it, until a new best is set."""
        if car not in self._best:
            try:
                self._best[car] = self._store.best(self._race.track, spec, self._race.names[car])
            except InputError as error:
                self._best[car] = None
                self._warn(error)
        return self._best[car]
