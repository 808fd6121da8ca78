"""A `Job`: all that a worker must know to measure any row of a sweep, with no files."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, TypeAlias

from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.level_data import level_from_data
from hairpin.lab.road_test.batch import run_together
from hairpin.lab.road_test.figures import FIGURES, Figure
from hairpin.lab.road_test.road_test import road_test
from hairpin.lab.sweep.grid import Grid, combination, count_rows
from hairpin.lab.sweep.laps import LAP_FIGURES, SoloRace, lap_together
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
