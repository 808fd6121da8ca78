"""`sweep`: cut a grid into fleets, have them measured, keep the progress, and gather the table."""

import hashlib
import json
import math
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from importlib.metadata import version
from typing import Any, BinaryIO

from pydantic_core import to_jsonable_python

from hairpin.api.race.results import counted
from hairpin.content.cars.spec import CarSpec
from hairpin.content.formats.tir_file import changes_from_file
from hairpin.content.level import Level
from hairpin.content.level_data import level_as_data
from hairpin.content.track.spec import LOOK_SETTINGS
from hairpin.core.simd import LANES
from hairpin.lab.sweep.grid import Grid, checked_grid, combination, count_rows
from hairpin.lab.sweep.job import Batch, Job
from hairpin.lab.sweep.table import Sweep
from hairpin.lab.sweep.workers import Cluster, LocalPool, usable_cores
from hairpin.util import checks
from hairpin.util.errors import InputError, brief
from hairpin.util.files.outputs import Kind, matching, save_file
from hairpin.util.files.read_write import PathLike, as_path
from hairpin.util.limits import MAX_HZ, MIN_HZ

MAX_LAPS, MAX_WORKERS, MAX_FLEET = 100, 1024, 1000
_LAPPING_FLEET = 16  # each car solves its own line first, so a bigger fleet gains little

FORMAT = 1
_KIND = "hairpin sweep progress"
_LONGEST_HEADER = 4096  # bytes
PROGRESS_FILE = Kind("a sweep's progress file", matching(rf'\{{[^\n]*"{_KIND}"'.encode()))


def sweep(
    spec: CarSpec,
    vary: Mapping[str, Iterable[Any]],
    *,
    track: Level | None = None,
    laps: int = 2,
    skill: float = 0.9,
    hz: float = 120,
    workers: int | None = None,
    cluster: str | None = None,
    fleet_size: int | None = None,
    resume: PathLike | None = None,
    restart: bool = False,
    progress: Callable[[float], object] | None = None,
) -> Sweep:
    """Measure a car with every combination of the values in `vary`, which is `{path: values}`.

    With no `track`, each has the road test of `test_drive`; with one, a computer driver of this
    `skill` drives `laps`. The work runs in `workers` processes (by default, one for each core), or
    on the Dask scheduler at the address `cluster`. Neither that nor `fleet_size` changes a figure.

    `resume` names a file that keeps the rows as they come, and is read if it exists, unless you
    `restart`. `progress` is told the share that is done.
    """
    grid = checked_grid(vary)
    job = _make_job(spec, grid, track, laps, skill, hz)
    _check_cluster(cluster, workers)
    workers = checks.whole(
        "workers", usable_cores() if workers is None else workers, 1, MAX_WORKERS
    )
    if fleet_size is not None:
        fleet_size = checks.whole("fleet_size", fleet_size, 1, MAX_FLEET)
    report = progress or (lambda share: None)
    checks.function_of("progress", report, "share")

    file = None if resume is None else ProgressFile(resume, job.digest)
    done, count = file.open(restart) if file else {}, count_rows(grid)
    resumed = len(done)

    def keep(batch: Batch) -> None:
        if file:
            file.add(batch)
        done.update(batch)
        report(len(done) / count)

    report(resumed / count)
    try:
        if left := [row for row in range(count) if row not in done]:
            _measure(job, left, cluster or workers, fleet_size, keep)
    finally:
        if file and not done:
            file.remove()

    rows = [combination(grid, row) | done[row] for row in range(count)]
    return Sweep(_title(spec, track, job.laps), grid, rows, resumed, job.figures)


def _measure(
    job: Job, rows: list[int], where: str | int, size: int | None, keep: Callable[[Batch], None]
) -> None:
    """`where` is a cluster's address, or a number of local workers."""
    pool = Cluster(job, where) if isinstance(where, str) else LocalPool(job, where)
    with closing(pool):
        most = LANES if job.track is None else _LAPPING_FLEET
        size = size or _even_size(len(rows), pool.workers, most)
        pool.run([rows[n : n + size] for n in range(0, len(rows), size)], keep)


def _make_job(
    spec: CarSpec, grid: Grid, track: Level | None, laps: int, skill: float, hz: float
) -> Job:
    if not isinstance(spec, CarSpec):
        raise InputError(f"a car's spec must come from hp.load_car(), not {brief(spec)}")
    if not isinstance(track, Level | None):
        raise InputError(f"a track must come from hp.load_track(), not {brief(track)}")
    laps = checks.whole("laps", laps, 1, MAX_LAPS)
    choices = {path: [changes_from_file({path: one}) for one in grid[path]] for path in grid}
    job = Job(
        car=spec.model_dump(mode="json", exclude={"name", "appearance"}),
        choices=to_jsonable_python(choices),
        hz=checks.number("hz", hz, MIN_HZ, MAX_HZ),
        track=_without_looks(level_as_data(track)) if track else None,
        laps=laps if track and track.closed else 1,
        skill=checks.number("skill", skill, 0, 1),
    )
    job.check()
    return job


def _without_looks(level: dict[str, Any]) -> dict[str, Any]:
    """They change no result, so they must not stop a sweep from resuming."""
    return {key: value for key, value in level.items() if key not in LOOK_SETTINGS}


def _check_cluster(cluster: object, workers: int | None) -> None:
    if cluster is None:
        return
    if not isinstance(cluster, str) or not cluster.strip():
        raise InputError(f"cluster must be a Dask scheduler's address, not {brief(cluster)}")
    if workers is not None:
        raise InputError("give workers or a cluster, not both: a cluster has its own workers")


def _even_size(rows: int, workers: int, most: int) -> int:
    """The fleet size that shares the rows evenly among the workers, in the fewest fleets."""
    workers = max(workers, 1)
    return math.ceil(rows / (workers * math.ceil(rows / (workers * most))))


def _title(spec: CarSpec, track: Level | None, laps: int) -> str:
    if track is None:
        return f"{spec.name} on the proving ground"
    return f"{spec.name} on {track.name}, {counted(laps, 'lap') if track.closed else 'one run'}"


class ProgressFile:
    """The file from which an interrupted sweep resumes.

    Its first line is a JSON header, written atomically. Each fleet then appends a line: a checksum,
    a space, and its rows as JSON. The checksum covers the sweep's digest too, so a line that is
    torn, damaged or another sweep's is passed over, and those rows are measured again.
    """

    def __init__(self, path: PathLike, digest: str) -> None:
        self._path, self._digest, self._release = as_path(path), digest, version("hairpin")

    def open(self, restart: bool = False) -> Batch:
        """Return the rows that are done. Only a file with none to lose is begun afresh unasked."""
        header, lines = self._read()
        if lines and not restart:
            self._check(header)
            return {row: measured for line in lines for row, measured in self._rows(line).items()}
        header = {"kind": _KIND, "format": FORMAT, "hairpin": self._release, "sweep": self._digest}
        save_file(self._path, PROGRESS_FILE, json.dumps(header))
        return {}

    def add(self, batch: Batch) -> None:
        text = json.dumps(batch).encode()
        try:
            with self._path.open("ab") as file:
                # The line end comes first, to part this line from one that was cut short.
                file.write(b"\n" + self._checksum(text) + b" " + text)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise InputError(f"{self._path}: can't be written: {error.strerror}") from None

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def _read(self) -> tuple[dict[str, object], list[bytes]]:
        try:
            if not self._path.is_file() or not self._path.stat().st_size:
                return {}, []
            with self._path.open("rb") as file:
                return self._read_header(file), [line.strip() for line in file if line.strip()]
        except OSError as error:
            raise InputError(f"{self._path}: can't be read: {error.strerror}") from None

    def _read_header(self, file: BinaryIO) -> dict[str, object]:
        try:
            header = json.loads(file.readline(_LONGEST_HEADER))
        except (ValueError, RecursionError):
            header = None
        if not isinstance(header, dict) or header.get("kind") != _KIND:
            raise InputError(
                f"{self._path}: this is not a sweep's progress file: move it, or use another name"
            )
        return header

    def _check(self, header: dict[str, object]) -> None:
        if header.get("format") != FORMAT:
            fault = f"is in format {brief(header.get('format'))}, and this hairpin reads {FORMAT}"
        elif header.get("hairpin") != self._release:
            fault = f"was measured by hairpin {brief(header.get('hairpin'))}, not {self._release}"
        elif header.get("sweep") != self._digest:
            fault = "is of a different sweep, with another car, grid, track or options"
        else:
            return
        raise InputError(
            f"{self._path}: the progress here {fault}. Use another name to keep it, or discard it "
            "with --restart (restart=True in Python)"
        )

    def _rows(self, line: bytes) -> Batch:
        checksum, _, text = line.partition(b" ")
        if checksum == self._checksum(text):
            with suppress(ValueError, TypeError, AttributeError, RecursionError):
                return {int(row): {**measured} for row, measured in json.loads(text).items()}
        return {}

    def _checksum(self, text: bytes) -> bytes:
        return hashlib.sha256(self._digest.encode() + text).hexdigest()[:16].encode()
