"""`BestLaps`: each driver's best lap of each track in each car, in SQLite."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import platformdirs

from hairpin.api.race.race import Race
from hairpin.api.timing.timing import check_name
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.core.rules.settings import TimingRules
from hairpin.record.best_laps.ghost import BestLap, Ghost
from hairpin.record.best_laps.watcher import LapWatcher
from hairpin.record.sampler import check_race
from hairpin.util import checks
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike, as_path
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


class BestLaps:
    """The laps in a file, which by default is in the user's data folder, or in $HAIRPIN_DATA.

    Tracks and cars are told apart by their settings, and not by their names. Any number of programs
    may use the file at once.
    """

    def __init__(self, path: PathLike | None = None) -> None:
        folder = os.environ.get("HAIRPIN_DATA") or platformdirs.user_data_dir("hairpin", False)
        self._path = as_path(Path(folder, "best-laps.sqlite") if path is None else path).absolute()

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
        which = _keys(track, spec) | {"name": None if name is None else _storable(check_name(name))}
        with self._transaction(writing=True) as database:
            database.execute(
                "DELETE FROM best_laps "
                "WHERE track = :track AND car = :car AND (:name IS NULL OR name = :name)",
                which,
            )

    def __repr__(self) -> str:
        return f"<BestLaps in {str(self._path)!r}>"

    def _find(self, track: Level, spec: CarSpec, name: str | None, most: int) -> list[BestLap]:
        which = _keys(track, spec) | {"name": name and _storable(name), "most": most}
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
            *_keys(track, spec).values(), _storable(name), round(lap_time * 1000),
            _storable(track.name), _storable(spec.name), date.isoformat(), ghost.to_bytes(),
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


def _storable(text: str) -> str:
    """A name taken from a file's may hold bytes that are not text."""
    return text.encode(errors="backslashreplace").decode()
