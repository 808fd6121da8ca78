"""`sweep`: cut a grid into fleets, have them measured, and gather the table."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from typing import Any

from pydantic_core import to_jsonable_python

from hairpin.api.race.results import counted
from hairpin.content.cars.spec import CarSpec
from hairpin.content.formats.tir_file import changes_from_file
from hairpin.content.level import Level
from hairpin.content.level_data import level_as_data
from hairpin.content.track.spec import LOOK_SETTINGS
from hairpin.core.simd import LANES
from hairpin.lab.sweep.cluster import Cluster
from hairpin.lab.sweep.grid import Grid, checked_grid, combination, count_rows
from hairpin.lab.sweep.job import Batch, Job
from hairpin.lab.sweep.local import LocalPool, usable_cores
from hairpin.lab.sweep.progress import ProgressFile
from hairpin.lab.sweep.table import Sweep
from hairpin.util import checks
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike
from hairpin.util.limits import MAX_HZ, MIN_HZ

MAX_LAPS, MAX_WORKERS, MAX_FLEET = 100, 1024, 1000
_LAPPING_FLEET = 16  # each car solves its own line first, so a bigger fleet gains little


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
