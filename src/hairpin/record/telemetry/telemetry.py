"""`Telemetry`: a table of named channels against time, for one car or several."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hairpin.api.cars.readings import recorded
from hairpin.record.channels import CHANNELS, DERIVED, STATUSES, is_of_wheels
from hairpin.record.frames import Frames, join
from hairpin.record.telemetry import export
from hairpin.util import checks
from hairpin.util.arrays import Floats
from hairpin.util.charts.line_chart import COLOURS, Chart, Trace, draw_charts
from hairpin.util.errors import InputError, brief, suggest
from hairpin.util.files.read_write import PathLike
from hairpin.util.units import KMH


class Roster(NamedTuple):
    """Which cars some frames hold."""

    numbers: Sequence[int]  # each car's index in its race, or else its id
    names: Sequence[str]
    wheel_counts: Sequence[int]
    surfaces: Sequence[str]  # what the numbers of the channel `wheels.surface` mean

    def pick(self, frames: Frames, car: int) -> Frames:
        """One car's part of the frames."""
        first = sum(self.wheel_counts[:car])
        wheels, body = slice(first, first + self.wheel_counts[car]), slice(car, car + 1)
        values = {
            name: array[:, wheels if is_of_wheels(name) else body].copy()
            for name, array in frames.values.items()
        }
        return Frames(frames.times, values)

    def only(self, car: int) -> "Roster":
        return Roster(
            [self.numbers[car]], [self.names[car]], [self.wheel_counts[car]], self.surfaces
        )

    def find(self, car: object) -> int:
        """Find a car by its place, or by its name."""
        if not isinstance(car, str):
            return checks.whole("car", car, 0, len(self.names) - 1)
        if car not in self.names:
            names = ", ".join(map(brief, self.names[:20]))
            raise InputError(f"no car is called {brief(car)}: choose from {names}")
        return self.names.index(car)

    def labels(self, channel: str) -> Sequence[str]:
        return STATUSES if channel == "status" else self.surfaces


class _Source(NamedTuple):
    channel: str
    part: int | None  # which part of a vector, or which wheel


class Telemetry:
    """`telemetry["speed"]` has a value for each of `telemetry["time"]`.

    If it is of several cars, that is a row with a value for each car; `of` picks one. A vector may
    be read whole, as `"position"`, or by its parts, as `"position_x"`.
    """

    def __init__(self, frames: Frames, roster: Roster, *, single: bool) -> None:
        self._held, self.roster, self._single = frames, roster, single

    def frames(self) -> Frames:
        """The samples, as they are stored."""
        return self._held

    def _runs(self) -> Iterator[Frames]:
        """The same frames, in one piece or several."""
        yield self.frames()

    def _channels(self) -> Iterable[str]:
        return self.frames().values

    @property
    def names(self) -> tuple[str, ...]:
        """The cars' names."""
        self._channels()  # a live race may have gained a car
        return tuple(self.roster.names)

    @property
    def units(self) -> dict[str, str]:
        """Every channel's name, with its unit. That is "" for a ratio, a count or text."""
        sources = self._sources().items()
        return {"time": "s"} | {name: CHANNELS[source.channel].unit for name, source in sources}

    def of(self, car: int | str) -> "Telemetry":
        """One car's telemetry so far, by its place among these cars or by its name."""
        self._channels()
        roster = self.roster
        n = roster.find(car)
        frames = join([roster.pick(run, n) for run in self._runs()])
        return Telemetry(frames, roster.only(n), single=True)

    def to_numpy(self, channels: Iterable[str] | None = None) -> NDArray[Any]:
        """A structured array with a row for each car at each time, as the files have."""
        return export.as_records(*self._table(channels))

    def save(self, path: PathLike, channels: Iterable[str] | None = None) -> None:
        """Write a `.csv`, `.parquet` or `.npz` file, of all the channels or of those named."""
        export.save_table(path, *self._table(channels))

    def __getitem__(self, channel: str) -> NDArray[Any]:
        if isinstance(channel, str) and channel == "time":
            return self.frames().times.copy()
        sources, frames = [self._source(name) for name in _parts_of(channel)], self.frames()
        parts = [self._column(source).decode(self._read(source, frames)) for source in sources]
        values = parts[0] if len(parts) == 1 else np.stack(parts, axis=-1)
        return values[:, 0] if self._single else values

    def __contains__(self, channel: str) -> bool:
        return _parts_of(channel)[0] in list(self)

    def __iter__(self) -> Iterator[str]:
        return iter(self.units)

    def __len__(self) -> int:
        """The number of samples."""
        return sum(len(run.times) for run in self._runs())

    def _repr_svg_(self) -> str:
        """For a notebook."""
        return draw_telemetry(self.names, self.__getitem__)

    def __repr__(self) -> str:
        cars = repr(self.names[0]) if self._single else f"{len(self.names)} cars"
        return f"<Telemetry of {cars}: {len(self)} samples of {len(self.units)} channels>"

    def _sources(self) -> dict[str, _Source]:
        """The table's channels, in which vectors and sets of wheels are taken apart."""
        held, sources = self._channels(), {}
        for name, channel in CHANNELS.items():
            if name not in held and name not in DERIVED:
                continue
            if is_of_wheels(name):
                for n in range(max(self.roster.wheel_counts)):
                    sources[name.replace("wheels.", f"wheel{n}_")] = _Source(name, n)
            elif channel.parts:
                for n, part in enumerate(_parts_of(name)):
                    sources[part] = _Source(name, n)
            else:
                sources[name] = _Source(name, None)
        return sources

    def _source(self, name: object) -> _Source:
        sources = self._sources()
        if not isinstance(name, str) or name not in sources:
            raise InputError(f"there is no channel {brief(name)}: {suggest(name, self.units)}")
        return sources[name]

    def _read(self, source: _Source, frames: Frames) -> NDArray[Any]:
        """A row for each time, with an item for each car. Text is numbered, as `Column` says."""
        name, part = source
        values = recorded(name, frames.values)
        if part is not None and is_of_wheels(name):
            counts = np.array(self.roster.wheel_counts)
            places = np.minimum(np.cumsum(counts) - counts + part, counts.sum() - 1)
            values = np.where(part < counts, values[:, places], np.nan)
        elif part is not None:
            values = values[..., part]

        kind = CHANNELS[name].kind
        if kind is str:
            missing = len(self.roster.labels(name))
            return np.array(np.nan_to_num(values, nan=missing), np.int32)
        return np.array(values if kind is float else np.nan_to_num(values), kind)

    def _column(self, source: _Source) -> export.Column:
        channel = CHANNELS[source.channel]
        labels = [*self.roster.labels(source.channel), ""] if channel.kind is str else None
        return export.Column(channel.unit, labels)

    def _table(
        self, channels: Iterable[str] | None
    ) -> tuple[dict[str, export.Column], Iterator[export.Rows]]:
        if channels is not None and (type(channels) is str or not isinstance(channels, Iterable)):
            raise InputError(f"channels must be a list of names, not {brief(channels)}")
        named = self if channels is None else channels
        wanted = [part for name in named if name != "time" for part in _parts_of(name)]
        found = [self._source(name) for name in wanted]
        sources = dict(zip(wanted, found, strict=True))
        columns = {
            "name": export.Column("", self.names),
            "car": export.Column(""),
            "time": export.Column("s"),
            **{name: self._column(source) for name, source in sources.items()},
        }
        return columns, (self._block(sources, frames) for frames in _in_blocks(self._runs()))

    def _block(self, sources: dict[str, _Source], frames: Frames) -> export.Rows:
        """These frames' rows, with an axis of cars and then one of times."""
        numbers = np.array(self.roster.numbers, np.int64)[:, None]
        values: dict[str, NDArray[Any]] = {
            "name": np.arange(len(numbers), dtype=np.int32)[:, None],
            "car": numbers,
            "time": frames.times,
            **{name: self._read(source, frames).T for name, source in sources.items()},
        }
        types = np.dtype([(name, array.dtype) for name, array in values.items()])
        block = np.empty((len(numbers), len(frames.times)), types)
        for name, array in values.items():
            block[name] = array
        return block


class StoredTelemetry(Telemetry):
    """Of all a replay's cars. It is unpacked whole when a channel is read, but not to save it."""

    def __init__(self, runs: Callable[[], Iterator[Frames]], roster: Roster) -> None:
        self._unpack, self.roster, self._single = runs, roster, False
        self._names_held = list(next(runs()).values)

    @cached_property
    def _whole(self) -> Frames:
        return join(list(self._unpack()))

    def frames(self) -> Frames:
        return self._whole

    def _runs(self) -> Iterator[Frames]:
        return super()._runs() if "_whole" in vars(self) else self._unpack()

    def _channels(self) -> Iterable[str]:
        return self._names_held


def _in_blocks(runs: Iterable[Frames]) -> Iterator[Frames]:
    """Cut long runs and join short ones, to about `BLOCK_BYTES`. There is at least one block."""
    waiting: list[Frames] = []
    held = 0  # frames
    for run in runs:
        frame_bytes = sum(8 * math.prod(array.shape[1:]) for array in run.values.values())
        count = math.ceil(export.BLOCK_BYTES / frame_bytes)
        for start in range(0, max(len(run.times), 1), count):
            piece = run.rows(slice(start, start + count))
            if held + len(piece.times) > count:
                yield join(waiting)
                waiting, held = [], 0
            waiting.append(piece)
            held += len(piece.times)
    yield join(waiting)


def _parts_of(name: str) -> list[str]:
    """The names of a vector's columns. Anything else is its own only part."""
    channel = CHANNELS.get(name) if isinstance(name, str) else None
    return [f"{name}_{part}" for part in channel.parts] if channel and channel.parts else [name]


def draw_telemetry(names: Sequence[str], read: Callable[[str], Floats]) -> str:
    """`read` gives a channel. It draws as many cars as there are colours, at most."""
    time, shown = read("time"), names[: len(COLOURS)]
    keys = [name if shown.count(name) == 1 else f"{n}: {name}" for n, name in enumerate(shown)]

    def traces(across: str, up: str, unit: float = 1.0) -> list[Trace]:
        x, y = (read(channel).T for channel in (across, up))
        return [
            Trace(key, x if x.ndim == 1 else x[n], (y if y.ndim == 1 else y[n]) / unit)
            for n, key in enumerate(keys)
        ]

    charts = [
        Chart("time, s", "speed, km/h", traces("time", "speed", KMH)),
        Chart("x, m", "y, m", traces("position_x", "position_y"), is_map=True),
        Chart("time, s", "forward acceleration, m/s²", traces("time", "local_acceleration_x")),
        Chart("time, s", "acceleration to the left, m/s²", traces("time", "local_acceleration_y")),
    ]
    cars = names[0] if len(names) == 1 else f"{len(names):,} cars"
    cars = cars if shown == names else f"The first {len(shown)} of {cars}"
    span = f"{time[-1] - time[0]:,.1f} s" if len(time) else "no samples yet"
    return draw_charts(f"{cars}: {span}", charts)
