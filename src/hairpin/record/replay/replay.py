"""`Replay`: a recorded race, which can be looked at from any time."""

import logging
import math
from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any

from hairpin.api.cars.readings import Pose
from hairpin.api.timing.standings import Standing
from hairpin.api.triggers.changes import RecordedTrigger
from hairpin.content.cars.car_file import FORMAT as CAR_FORMAT
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.level_data import read_level
from hairpin.core.events import Event
from hairpin.record.frames import pose_of
from hairpin.record.replay.contents import Contents
from hairpin.record.replay.frame_store import FrameStore
from hairpin.record.replay.game_data import GameHistory
from hairpin.record.replay.migration import SteerMigration
from hairpin.record.replay.models import ModelHistory
from hairpin.record.replay.overlay_data import OverlayHistory
from hairpin.record.replay.props import PropHistory, RecordedProp
from hairpin.record.replay.recorded_car import RecordedCar
from hairpin.record.replay.standings import StandingsHistory
from hairpin.record.telemetry.telemetry import Roster, StoredTelemetry, Telemetry
from hairpin.util import checks
from hairpin.util.arrays import Floats
from hairpin.util.files.read_write import PathLike
from hairpin.util.settings.toml_file import parse_toml
from hairpin.util.units import STANDARD_GRAVITY

_log = logging.getLogger("hairpin")


def load_replay(path: PathLike) -> "Replay":
    """Read a replay. One that is cut off or damaged opens with what it has, and `warnings`."""
    replay = Replay(Contents(path))
    for warning in replay.warnings:
        _log.warning("hairpin: %s", warning)
    return replay


class Replay:
    """Times are the race's, 0 at the start. Beyond either end, the frame at that end holds."""

    def __init__(self, contents: Contents) -> None:
        self._contents, setup = contents, contents.setup
        self._parsed: dict[str, CarSpec] = {}
        with contents.checking():
            names = [str(car["name"]) for car in setup["cars"]]
            surfaces = [str(name) for name in setup["surfaces"]]
            self.roster = Roster(range(len(names)), names, contents.wheel_counts, surfaces)
            self._first_specs = [str(setup["specs"][car["spec"]]) for car in setup["cars"]]
            self._changed_specs = [
                (float(note["time"]), range(len(names))[note["car"]], str(note["spec"]))
                for note in contents.notes["cars"]
            ]
            self._rules = dict(setup["rules"])
            self._track_text = str(setup["track"])
            self._props = PropHistory(contents.notes["props"], setup["hz"])
            self.overlays = OverlayHistory(contents.notes["backstage"], len(names))
            self.game = GameHistory(contents.notes["triggers"], contents.notes["state"])
            self.models = ModelHistory(contents.model_files, contents.notes["models"])
            self.gravity = float(setup.get("gravity", STANDARD_GRAVITY))
            segments = contents.segments
            if contents.format == 1:
                segments = SteerMigration(segments, self.specs_at).segments
            self.frames = FrameStore(segments)
            self._standings = StandingsHistory(setup, contents.events, self.frames)
        self.standings(self.start)  # so that a malformed file is refused now, not later

    @cached_property
    def track(self) -> Level:
        """The track or level that was raced on."""
        source = f"{self._contents.path}, its track"
        return read_level(self._track_text, source)

    @property
    def names(self) -> tuple[str, ...]:
        """Of the cars, in the order of the grid. A row's or event's `car` indexes it."""
        return tuple(self.roster.names)

    @property
    def specs(self) -> tuple[CarSpec, ...]:
        """Each car's settings as the replay begins."""
        return tuple(map(self._spec, self._first_specs))

    @property
    def laps(self) -> int | None:
        """The length of the race, or None if it had no set number of laps."""
        laps: int | None = self._contents.setup["laps"]
        return laps

    @property
    def rules(self) -> dict[str, Any]:
        """The race's rules, by the names of `Race`'s arguments."""
        return dict(self._rules)

    @property
    def start(self) -> float:
        """The time of the first frame, which is negative if that is in the countdown."""
        return self.frames.start

    @property
    def end(self) -> float:
        """The time of the last frame."""
        return self.frames.end

    @property
    def warnings(self) -> tuple[str, ...]:
        """What is missing from the file, in a sentence each. A whole replay has none."""
        return self._contents.warnings

    @property
    def events(self) -> tuple[Event, ...]:
        """All the race's events but `gate`, in order of time."""
        return tuple(self._contents.events)

    def results(self) -> list[SimpleNamespace] | None:
        """The rows of `race.results()` as the recording ended, or None if it was cut off before."""
        rows = self._contents.results
        return None if rows is None else [SimpleNamespace(**row) for row in rows]

    def standings(self, time: float | None = None) -> list[Standing]:
        """A row for each car, leader first: at a time, or else at the end."""
        time = self.end if time is None else _time(time)
        with self._contents.checking():
            return self._standings.standings(time)

    def poses(self, time: float) -> Pose[Floats]:
        """Where to draw the cars, as arrays with a row for each."""
        values = self.frames.at(_time(time))
        return pose_of(values["position"], values["orientation"])

    def cars(self, time: float) -> tuple[RecordedCar, ...]:
        """The cars as they were at a time, with their wheels, controls and settings."""
        values, specs = self.frames.at(_time(time)), enumerate(self.specs_at(time))
        return tuple(RecordedCar(values, self.roster, n, spec) for n, spec in specs)

    def props(self, time: float) -> tuple[RecordedProp, ...]:
        """The loose cones and boxes, each with its `kind`, `size` and `pose`."""
        return self._props.at(max(_time(time), self.start))

    def triggers(self, time: float) -> tuple[RecordedTrigger, ...]:
        """The triggers that existed at a time. Each reads as a `Trigger` does."""
        return self.game.triggers(min(max(_time(time), self.start), self.end)).each()

    def state(self, time: float) -> dict[Any, Any]:
        """A copy of `race.state` as it was at a time."""
        return self.game.state(max(_time(time), self.start))

    def telemetry(
        self, car: int | str | None = None, *, start: float | None = None, end: float | None = None
    ) -> Telemetry:
        """The frames of one car, by its index or name, or of all. Times may narrow them down."""
        first = -math.inf if start is None else checks.number("start", start)
        last = math.inf if end is None else checks.number("end", end)
        whole = StoredTelemetry(partial(self.frames.between, first, last), self.roster)
        return whole if car is None else whole.of(car)

    def __repr__(self) -> str:
        return f"<Replay of {len(self.names)} cars, from {self.start:.1f} s to {self.end:.1f} s>"

    def specs_at(self, time: float) -> list[CarSpec]:
        """Each car's settings at a time."""
        texts = list(self._first_specs)
        for when, car, text in self._changed_specs:
            if when <= time:
                texts[car] = text
        return [self._spec(text) for text in texts]

    def _spec(self, text: str) -> CarSpec:
        if text not in self._parsed:
            source = f"{self._contents.path}, one of its cars"
            data = parse_toml(text, source, kind="car", newest=CAR_FORMAT)
            self._parsed[text] = CarSpec.from_data(data, source)
        return self._parsed[text]


def _time(time: object) -> float:
    return checks.number("time", time)
