"""A `Job`: all that a worker needs to measure any row of a sweep, by road test or by laps."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, TypeAlias

from hairpin.api.drivers.driver import Driver
from hairpin.api.drivers.drivers import Drivers
from hairpin.api.race.race import Race
from hairpin.api.race.results import Result
from hairpin.api.world.world import World
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.level_data import level_from_data
from hairpin.lab.road_test.figures import FIGURES, Figure
from hairpin.lab.road_test.road_test import road_test
from hairpin.lab.road_test.runner import run_together
from hairpin.lab.sweep.grid import Grid, combination, count_rows
from hairpin.util.errors import InputError

Measured: TypeAlias = dict[str, Any]  # a status, the figures and a note
Batch: TypeAlias = dict[int, Measured]  # by row


@dataclass(frozen=True)
class Job:
    """Its fields are plain data, and they decide every figure."""

    car: dict[str, Any]
    choices: Grid  # for each value of each varied setting, the changes that it stands for
    hz: float
    track: dict[str, Any] | None
    laps: int
    skill: float

    def as_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(text: str) -> "Job":
        return Job(**json.loads(text))

    def __reduce__(self) -> tuple[Any, ...]:
        """Between Dask's workers it travels without its baked track."""
        return Job.from_json, (self.as_json(),)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.as_json().encode()).hexdigest()

    @property
    def figures(self) -> tuple[Figure, ...]:
        return FIGURES if self.track is None else LAP_FIGURES

    def spec(self, row: int) -> CarSpec:
        """As in `change`, a setting that is named wins over one that a file brings."""
        chosen = combination(self.choices, row)
        changes = {path: value for some in chosen.values() for path, value in some.items()}
        named = {path: some[path] for path, some in chosen.items() if path in some}
        return self._car.change(changes | named)

    def check(self) -> None:
        """If no combination is a car, as with a misspelt path, say what is wrong with the first."""
        faults = []
        for row in range(count_rows(self.choices)):
            try:
                self.spec(row)
            except InputError as error:
                faults.append(str(error))
            else:
                return
        raise InputError(f"no combination makes a valid car: {faults[0]}")

    def warm_up(self) -> None:
        """Compile, and bake the track, so that other workers find both in the cache."""
        if self.track is None:
            run_together([road_test(CarSpec(name="any"), 30)], 30)
        else:
            SoloRace(self._track, [CarSpec(name="any")], self.hz, self.laps, self.skill).run(0.1)

    def measure(self, rows: Sequence[int]) -> Batch:
        """Drive these rows' cars as one fleet."""
        specs, batch = {}, {}
        for row in rows:
            try:
                specs[row] = self.spec(row)
            except InputError as error:
                batch[row] = self._refused("invalid", error)
        return batch | self._drive(specs)

    def _drive(self, specs: dict[int, CarSpec]) -> Batch:
        if not specs:
            return {}
        try:
            return dict(zip(specs, self._drive_fleet(list(specs.values())), strict=True))
        except InputError as error:
            if len(specs) == 1:
                return dict.fromkeys(specs, self._refused("unfinished", error))
        # One of them can't be driven, and that must not cost the others their rows.
        return {row: self._drive({row: spec})[row] for row, spec in specs.items()}

    def _drive_fleet(self, specs: list[CarSpec]) -> list[Measured]:
        if self.track is not None:
            return lap_together(self._track, specs, self.hz, self.laps, self.skill)
        rows = []
        for test in run_together([road_test(spec, self.hz) for spec in specs], self.hz):
            figures = {figure.key: getattr(test, figure.key) for figure in FIGURES}
            missing = [figure.label for figure in FIGURES if figures[figure.key] is None]
            notes = [f"Not measured: {', '.join(missing)}."] if missing else []
            status = "unfinished" if missing else "ok"
            rows.append({"status": status, **figures, "note": " ".join([*test.warnings, *notes])})
        return rows

    def _refused(self, status: str, error: InputError) -> Measured:
        blank = dict.fromkeys(figure.key for figure in self.figures)
        return {"status": status, **blank, "note": str(error)}

    @cached_property
    def _car(self) -> CarSpec:
        return CarSpec.from_data(self.car)

    @cached_property
    def _track(self) -> Level:
        return level_from_data(self.track or {})


LAP_FIGURES = (
    Figure("best_lap_s", "Best lap", "s", 3),
    Figure("total_s", "All laps", "s", 3),
    Figure("off_track_s", "Off the track", "s", 1),
    Figure("contacts", "Contacts", "", 0),
)
_RETIRE_AFTER = 20.0  # s without progress, before a car is retired
_SLOWEST, _GRACE = 2.0, 60.0  # m/s on average, and s on top of that


class SoloRace(Race):
    """A time trial of cars that can't touch. Rescues are off, since they depend on other cars."""

    def __init__(
        self, track: Level, specs: Sequence[CarSpec], hz: float, laps: int, skill: float
    ) -> None:
        rules = {"mode": "time_trial", "rescue_after": None, "retire_after": _RETIRE_AFTER}
        super().__init__(World(track, hz=hz), laps=laps, seed=0, countdown=0, **rules)
        self._drivers = Drivers(self.world, track, seed=0, alone=True)
        for spec in specs:
            self.add_car(spec, driver=Driver(skill=skill))


def lap_together(
    track: Level, specs: Sequence[CarSpec], hz: float, laps: int, skill: float
) -> list[dict[str, Any]]:
    # A grid is laid out for its biggest car, so only cars of one size may share it.
    by_size: dict[tuple[float, float], list[int]] = {}
    for n, spec in enumerate(specs):
        by_size.setdefault((spec.body.length, spec.body.width), []).append(n)
    rows: dict[int, dict[str, Any]] = {}
    for places in by_size.values():
        race = SoloRace(track, [specs[n] for n in places], hz, laps, skill)
        rows.update(zip(places, _run(race, laps * track.length / _SLOWEST + _GRACE), strict=True))
    return [rows[n] for n in range(len(specs))]


def _run(race: Race, time_allowed: float) -> list[dict[str, Any]]:
    notes: list[list[str]] = [[] for _ in race.cars]
    for event in race.run(time_allowed):
        if event.kind == "lap_void" and event.car is not None:
            notes[event.car].append(f"Lap {event.lap} is void: {event.reason}.")
        elif event.kind == "retired" and event.car is not None:
            notes[event.car].append(f"Retired: {event.reason}.")
    results = sorted(race.results(), key=lambda result: result.car)
    return [_row(result, notes[result.car], time_allowed) for result in results]


def _row(result: Result, notes: list[str], time_allowed: float) -> dict[str, Any]:
    finished = result.status == "finished"
    if result.status == "running":
        notes.append(f"Too slow: still running after {time_allowed:.0f} s.")
    if not finished:
        notes.append(f"It covered {result.distance_m:.0f} m.")
    return {
        "status": "ok" if finished and result.best_lap_s is not None else "unfinished",
        "best_lap_s": result.best_lap_s,
        "total_s": result.total_s if finished else None,
        "off_track_s": result.off_track_s,
        "contacts": result.contacts,
        "note": " ".join(notes),
    }
