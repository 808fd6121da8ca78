"""`BestLaps` keeps each driver's best laps in SQLite, and `LapWatcher` finds them in a race."""

import hashlib
import json
import logging
import math
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Self

from hairpin.api.race.race import Race
from hairpin.api.timing.timing import check_name
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.core.events import Event
from hairpin.core.rules.settings import TimingRules
from hairpin.record.best_laps.ghost import GHOST_CHANNELS, BestLap, Ghost
from hairpin.record.channels import MOTION
from hairpin.record.frames import Frames, join
from hairpin.record.sampler import Sampler, check_race
from hairpin.util import checks
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike, as_path
from hairpin.util.files.user_folders import data_folder
from hairpin.util.terminal import encodable
from hairpin.util.units import STANDARD_GRAVITY

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"HPIN")
_LOCK_TIMEOUT = 10.0  # s to wait for another game's write
_SCHEMA = """
CREATE TABLE best_laps (
    track TEXT NOT NULL,  -- a digest of its settings
    car TEXT NOT NULL,    -- likewise
    name TEXT NOT NULL,
    milliseconds INTEGER NOT NULL,
    track_name TEXT NOT NULL,
    car_name TEXT NOT NULL,
    date TEXT NOT NULL,
    ghost BLOB NOT NULL,
    PRIMARY KEY (track, car, name)
)
"""
_KEEP_IF_FASTER = """
INSERT INTO best_laps VALUES (?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (track, car, name) DO UPDATE SET
    milliseconds = excluded.milliseconds, date = excluded.date, ghost = excluded.ghost,
    track_name = excluded.track_name, car_name = excluded.car_name
WHERE excluded.milliseconds < milliseconds
"""
_FASTEST_FIRST = """
SELECT name, milliseconds, date, ghost FROM best_laps
WHERE track = :track AND car = :car AND (:name IS NULL OR name = :name)
ORDER BY milliseconds, date, name LIMIT :most
"""

COMPUTER = "Computer"  # the one name under which all the computer drivers' laps are kept
LONGEST_LAP = 1800.0  # s: the path of a longer one is forgotten, to bound the memory used
_HZ = 20
_ROUNDING = 0.003  # s: an event's time and a lap's are each to the millisecond
_log = logging.getLogger("hairpin")


@dataclass
class _Attempt:
    """A lap that has been watched from its start."""

    start: float
    spec: CarSpec


class LapWatcher:
    """Made by `BestLaps.watch`. `kept` lists the laps that it has stored.

    If a lap can't be stored, a warning is logged and the race goes on.
    """

    def __init__(
        self, race: Race, offer: Callable[[CarSpec, str, float, Ghost], BestLap | None]
    ) -> None:
        self.kept: list[BestLap] = []
        self._race, self._offer = race, offer
        self._sampler: Sampler  # made at the first step, when no more cars can join
        self._pieces: list[Frames] = []
        self._attempts: dict[int, _Attempt] = {}
        self._to_beat: dict[tuple[str, CarSpec], float] = {}
        self._seen = -math.inf
        self._version = -1
        self._last_warning = ""  # the last, which is not repeated
        self._watching = True
        race.on_sample(self._on_step, self._due, lambda: self._sampler.link())

    def stop(self) -> None:
        """Keep no more laps."""
        if self._watching:
            self._watching = False
            self._race.remove_hook(self._on_step)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<LapWatcher: {len(self.kept)} laps kept>"

    def _due(self) -> float:
        return self._seen if self._seen == -math.inf else self._sampler.nearly_full_at()

    def _on_step(self, race: Race, events: list[Event]) -> None:
        time = race.time
        if self._seen == -math.inf:
            self._sampler = Sampler(race.world, race.cars, _HZ, race.timing(), MOTION)
        if time <= self._seen:  # a lap that has been rewound was not driven in one go
            self._sampler.take()
            self._pieces, self._attempts, self._sampler.due = [], {}, time
        self._seen = time
        if self._version != race.world.state.storage.version:
            self._drop_changed_cars()

        notable = [event for event in events if event.kind != "gate"] if events else ()
        if time >= self._sampler.due or notable:
            self._sampler.sample(time)
            if self._sampler.full:
                self._collect(self._sampler)
        for event in notable:
            self._follow(event, self._sampler)

    def _follow(self, event: Event, sampler: Sampler) -> None:
        n = event.car
        if n is None:
            if event.kind == "start":
                for car in range(len(self._race.cars)):
                    self._begin(car, event.time)
        elif event.kind in ("finish", "retired"):
            self._attempts.pop(n, None)
        elif event.kind in ("lap", "clock_started"):
            attempt = self._attempts.get(n)
            if attempt and event.kind == "lap" and event.valid:
                self._offer_lap(n, attempt, event, sampler)
            self._begin(n, event.time)

    def _begin(self, n: int, time: float) -> None:
        if spec := self._spec(n):
            self._attempts[n] = _Attempt(time, spec)

    def _spec(self, n: int) -> CarSpec | None:
        try:
            return self._race.cars[n].spec
        except InputError:  # it has been removed from the world
            return None

    def _drop_changed_cars(self) -> None:
        self._version = self._race.world.state.storage.version
        self._attempts = {n: a for n, a in self._attempts.items() if a.spec == self._spec(n)}

    def _collect(self, sampler: Sampler) -> None:
        """Keep the samples that some lap under way may yet need."""
        if sampler.count:
            times, values = sampler.take()
            self._pieces.append(Frames(times, {name: values[name] for name in GHOST_CHANNELS}))
        starts = (attempt.start for attempt in self._attempts.values())
        oldest = max(min(starts, default=self._seen), self._seen - LONGEST_LAP) - 1
        self._pieces = [piece for piece in self._pieces if piece.times[-1] >= oldest]

    def _offer_lap(self, n: int, attempt: _Attempt, event: Event, sampler: Sampler) -> None:
        race, lap_time = self._race, event.lap_time
        name = COMPUTER if race.is_computer(n) else race.names[n]
        clock_ran = abs(event.time - attempt.start - lap_time) <= _ROUNDING  # the pits may pause it
        to_beat = self._to_beat.get((name, attempt.spec), LONGEST_LAP)
        if not clock_ran or not 0 < lap_time < to_beat:
            return
        self._to_beat[name, attempt.spec] = lap_time
        self._collect(sampler)
        try:
            kept = self._offer(attempt.spec, name, lap_time, self._ghost(n, attempt, event))
        except InputError as error:
            if str(error) != self._last_warning:
                self._last_warning = str(error)
                _log.warning("hairpin: a best lap was not kept: %s", error)
        else:
            self.kept += [kept] if kept else []

    def _ghost(self, n: int, attempt: _Attempt, event: Event) -> Ghost:
        frames = join(
            [
                Frames(times, {name: array[:, n : n + 1] for name, array in values.items()})
                for times, values in self._pieces
            ]
        )
        times, values = frames.rows(frames.times > attempt.start - 2 / _HZ)
        values["progress"] -= (event.lap - 1) * self._race.track.length
        return Ghost(Frames(times - attempt.start, values), event.lap_time)


class BestLaps:
    """The laps in a file, which by default is in the user's data folder, or in $HAIRPIN_DATA.

    Tracks and cars are told apart by their settings, and not by their names. Any number of programs
    may use the file at once.
    """

    def __init__(self, path: PathLike | None = None) -> None:
        self._path = as_path(
            data_folder() / "best-laps.sqlite" if path is None else path
        ).absolute()

    @property
    def path(self) -> Path:
        """The SQLite file."""
        return self._path

    def watch(self, race: Race) -> LapWatcher:
        """From now on, keep each valid lap of this race that is its driver's best."""
        race, margin = check_race(race), TimingRules().track_margin
        if race.world.gravity != STANDARD_GRAVITY or race.rules.track_margin > margin:
            raise InputError(
                f"best laps are kept only at a gravity of {STANDARD_GRAVITY} and a track_margin "
                f"of up to {margin}, not {race.world.gravity:g} and {race.rules.track_margin:g}"
            )
        return LapWatcher(race, partial(self._offer, race.track))

    def best(self, track: Level, spec: CarSpec, name: str | None = None) -> BestLap | None:
        """The fastest lap of a track in a car, by anyone or by one driver."""
        laps = self._find(track, spec, None if name is None else check_name(name), most=1)
        return laps[0] if laps else None

    def table(self, track: Level, spec: CarSpec) -> list[BestLap]:
        """Each driver's best lap of a track in a car, fastest first."""
        return self._find(track, spec, None, most=-1)

    def forget(self, track: Level, spec: CarSpec, name: str | None = None) -> None:
        """Delete the laps of a track in a car: everyone's, or one driver's."""
        which = _keys(track, spec) | {"name": None if name is None else encodable(check_name(name))}
        with self._transaction(writing=True) as database:
            database.execute(
                "DELETE FROM best_laps "
                "WHERE track = :track AND car = :car AND (:name IS NULL OR name = :name)",
                which,
            )

    def __repr__(self) -> str:
        return f"<BestLaps in {str(self._path)!r}>"

    def _find(self, track: Level, spec: CarSpec, name: str | None, most: int) -> list[BestLap]:
        which = _keys(track, spec) | {"name": name and encodable(name), "most": most}
        if not os.path.exists(self._path):  # noqa: PTH110 (this one never raises)
            return []
        with self._transaction(writing=False) as database:
            rows = database.execute(_FASTEST_FIRST, which).fetchall() if _version(database) else []
        try:
            return [_read_lap(*row) for row in rows]
        except (ValueError, TypeError) as error:
            raise InputError(
                f"{self._path}: a lap of {track.name!r} in {spec.name!r} is damaged ({error}): "
                "`forget` removes it"
            ) from None

    def _offer(
        self, track: Level, spec: CarSpec, name: str, lap_time: float, ghost: Ghost
    ) -> BestLap | None:
        """Store a lap, if it is the driver's best."""
        date = datetime.now(UTC).replace(microsecond=0)
        row = (
            *_keys(track, spec).values(), encodable(name), round(lap_time * 1000),
            encodable(track.name), encodable(spec.name), date.isoformat(), ghost.to_bytes(),
        )  # fmt: skip
        with self._transaction(writing=True) as database:
            stored = database.execute(_KEEP_IF_FASTER, row).rowcount
        return BestLap(name, lap_time, date, ghost) if stored else None

    @contextmanager
    def _transaction(self, *, writing: bool) -> Iterator[sqlite3.Connection]:
        """A writer takes the lock before it reads, so that two writers never block each other."""
        try:
            if writing:
                self._path.parent.mkdir(parents=True, exist_ok=True)
            database = sqlite3.connect(self._path, timeout=_LOCK_TIMEOUT, isolation_level=None)
            with closing(database):
                database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                if self._is_blank(database) and writing:
                    database.execute(_SCHEMA)
                    database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                    database.execute(f"PRAGMA user_version = {FORMAT}")
                yield database
                database.execute("COMMIT")
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            action = "written" if writing else "read"
            raise InputError(f"{self._path}: the best laps can't be {action}: {cause}") from None

    def _is_blank(self, database: sqlite3.Connection) -> bool:
        """Refuses a database that is neither new nor one that this release understands."""
        if not database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            return True
        if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise InputError(f"{self._path}: this database does not hold hairpin's best laps")
        if (version := _version(database)) > FORMAT:
            raise InputError(
                f"{self._path}: these best laps have format {version}, and this hairpin reads up "
                f"to {FORMAT}: upgrade hairpin to use them"
            )
        return False


def _read_lap(name: object, milliseconds: object, date: str, ghost: bytes) -> BestLap:
    """SQLite lets any column hold anything."""
    if not isinstance(name, str):
        raise ValueError(f"its name is {brief(name)}")
    time = checks.whole("its time in milliseconds", milliseconds, 0) / 1000
    return BestLap(name, time, datetime.fromisoformat(date), Ghost.from_bytes(ghost, time))


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _keys(track: object, spec: object) -> dict[str, object]:
    if not isinstance(track, Level) or not isinstance(spec, CarSpec):
        raise InputError(f"expected a Track and a CarSpec, not {brief(track)} and {brief(spec)}")
    # Defaults are left out, so that a release which adds a setting still finds the old laps.
    car = spec.model_dump(mode="json", exclude={"name", "appearance"}, exclude_defaults=True)
    return {"track": _digest(track.identity()), "car": _digest(car)}


def _digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()
