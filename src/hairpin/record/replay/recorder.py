"""Writing a replay as the race goes."""

import atexit
import logging
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import Any, Self, cast

from hairpin.api.race.race import Race
from hairpin.content.cars.car_file import FORMAT as CAR_FORMAT
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level_data import write_level
from hairpin.core.events import Event
from hairpin.record.capture import next_sample_time
from hairpin.record.replay.append_only_file import AppendOnlyFile
from hairpin.record.replay.game_data import GameWatcher
from hairpin.record.replay.mcap_file import MessageWriter
from hairpin.record.replay.models import ModelWatcher, ShownModels
from hairpin.record.replay.overlay_data import OverlayWatcher
from hairpin.record.replay.packing import Packer
from hairpin.record.replay.props import PropWatcher
from hairpin.record.sampler import Sampler, check_race
from hairpin.util import checks
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError
from hairpin.util.files.read_write import PathLike, uninterrupted
from hairpin.util.settings.toml_file import settings_as_toml

_log = logging.getLogger("hairpin")
_HZ = 20
_NOT_KEPT = "gate"  # the channel `progress` says the same


def record_replay(race: Race, path: PathLike, *, hz: float = _HZ) -> "ReplayRecorder":
    """Write the race to a file, with `hz` frames a second, from its next step until `close`.

    A file that is already there is replaced only once the race has started.
    """
    return ReplayRecorder(race, path, hz)


class ReplayRecorder:
    """Use it in a `with` block, or `close` it. Each second of the race is written as it ends.

    If the disk fills, recording stops with a warning and the race goes on. `close` then raises.
    """

    def __init__(
        self, race: Race, path: PathLike, hz: float = _HZ, models: ShownModels = dict
    ) -> None:
        self._race, self._path = check_race(race), path
        self._world = race.world
        self._hz = checks.number("hz", hz, 1, 2000)
        self._file = AppendOnlyFile(path)
        self._messages = MessageWriter(self._file)
        self._sampler: Sampler | None = None  # made at the first step, when no more cars can join
        self._pack: Callable[[Floats, Floats], bytes]
        self._props = PropWatcher(race.world)
        self._overlays = OverlayWatcher(race)
        self._game, self._models = GameWatcher(race), ModelWatcher(models)
        self._specs: list[CarSpec | None] = []
        self._changed: set[int] = set()
        self._new_specs: list[dict[str, object]] = []
        self._version = -1  # of the world's cars, when their settings were last compared
        self._events: list[dict[str, object]] = []
        self._seen = -math.inf  # the time of the last step
        self._write_due = self._stored = -math.inf  # the next write, and the last frame written
        self._last_frame = b""  # that was written
        self._failure: InputError | None = None
        self._open = True
        race.on_sample(self._on_step, self._due, lambda: cast(Sampler, self._sampler).link())
        atexit.register(self._close_quietly)

    def close(self) -> None:
        """Write the last frames and the results. Closing again does nothing."""
        if self._open:
            with self._stopping_on_failure():
                if self._sampler:
                    self._write_last_frame(self._sampler)
                    self._messages.finish()
                    self._file.sync()
                    self._file.publish()
                self._stop()
        failure, self._failure = self._failure, None
        if failure:
            raise failure

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *error: object) -> None:
        self.close() if kind is None else self._close_quietly()

    def __repr__(self) -> str:
        return f"<ReplayRecorder: {str(self._path)!r}, {'open' if self._open else 'closed'}>"

    def _due(self) -> float:
        """The race takes frames itself until the next write, unless more than the cars changes."""
        if not self._sampler:
            return -math.inf
        changed = self._version != self._world.state.storage.version
        changed = changed or self._game.has_news or self._models.has_news
        if changed or self._overlays.contacts or self._props.may_move():
            return self._sampler.due
        return max(min(self._write_due, self._sampler.nearly_full_at()), self._sampler.due)

    def _on_step(self, race: Race, events: list[Event]) -> None:
        time = race.time
        if self._world.state.contacts:  # the quickest way to see that nothing touched
            self._overlays.contacts += self._world.contacts
        if events:
            events = [event for event in events if event.kind != _NOT_KEPT]
        if events or not (self._sampler and self._seen < time < self._sampler.due):
            self._record_step(time, events)
        self._seen = time

    def _record_step(self, time: float, events: list[Event]) -> None:
        """Record a step that had events, or is due a frame, or came after a `restore`."""
        if not self._open:  # an earlier hook closed it during this very step
            return
        sampler = self._sampler = self._sampler or self._begin(time)
        if time <= self._seen:
            self._rewind(sampler, time - self._world.dt)
        self._note_events(time, events)
        if events:  # so that a pick-up goes, and scores, in the very step of its event
            self._game.sample(time)
            self._models.sample(time)
        ended = any(event.kind in ("finish", "retired") for event in events) and self._race.finished
        if (time >= sampler.due or ended) and self._open:
            self._sample(sampler, time)
            if time >= self._write_due or sampler.full or ended:
                with self._stopping_on_failure():
                    self._write(sampler, with_results=ended)

    def _write_last_frame(self, sampler: Sampler) -> None:
        """Take it afresh, since a penalty or a `restore` may have followed the last step."""
        time, timing = self._race.time, self._race.timing()
        if time < self._seen:
            self._rewind(sampler, time)
        else:
            self._write(sampler)  # it may have this time already, which a run can't hold twice
        self._note_events(time, timing.waiting_events())  # which the next step would announce
        self._sample(sampler, time)
        self._write(sampler, with_results=True)

    def _note_events(self, time: float, events: list[Event]) -> None:
        self._events += [{"time": time, "event": dict(vars(event))} for event in events]

    def _sample(self, sampler: Sampler, time: float) -> None:
        sampler.sample(time)
        self._note_changed_cars(time)
        self._props.sample(time)
        self._overlays.sample(time)
        self._game.sample(time)
        self._models.sample(time)

    def _begin(self, time: float) -> Sampler:
        race = self._race
        sampler = Sampler(race.world, race.cars, self._hz, race.timing())
        packer = Packer(sampler.take())
        self._pack = packer.pack_rows
        self._specs = self._specs_now()
        self._write_due = next_sample_time(time, 1)
        self._add("setup", self._setup(sampler, packer))
        return sampler

    def _setup(self, sampler: Sampler, packer: Packer) -> dict[str, Any]:
        race = self._race
        specs = [spec or CarSpec(name="removed") for spec in self._specs]
        distinct = list(dict.fromkeys(specs))
        rows = sorted(race.standings(), key=lambda row: row.car)
        cars = [
            {
                "name": row.name,
                "spec": distinct.index(spec),
                "wheels": wheels,
                "earlier_laps": [
                    *zip(row.lap_times, row.valid_laps, row.sector_times, strict=True)
                ],
            }
            for row, spec, wheels in zip(rows, specs, sampler.wheel_counts, strict=True)
        ]
        return {
            "track": write_level(race.track),
            "specs": [self._as_text(spec) for spec in distinct],
            "cars": cars,
            "hz": self._hz,
            "laps": race.laps,
            "gravity": race.world.gravity,
            "lap_length": race.track.length,
            "rules": race.rules.model_dump(mode="json"),
            "surfaces": [surface.name for surface in race.world.ground.surfaces],
            "channels": packer.as_data(),
        }

    def _rewind(self, sampler: Sampler, time: float) -> None:
        """Undo all after `time`. It stays in the file, and the reader is told to pass over it."""
        with self._stopping_on_failure():
            self._write(sampler)
            self._add("rewind", {"time": time})
        self._props.start_again()
        self._game.start_again()
        self._models.start_again()
        self._overlays.forget_after(time)
        self._version, self._last_frame = -1, b""
        for n in self._changed:  # the note of its change may have been undone
            self._specs[n] = None
        sampler.due, self._write_due = time, next_sample_time(time, 1)

    def _write(self, sampler: Sampler, *, with_results: bool = False) -> None:
        if sampler.count:
            times, rows = sampler.take_rows()
            last = times[-1].tobytes() + rows[-1].tobytes()
            if last != self._last_frame:  # else it was taken again, and nothing had changed
                self._add("frames", self._pack(times, rows))
            self._last_frame = last
        if self._new_specs:
            self._add("cars", self._new_specs)
            self._new_specs = []
        if self._events:
            self._add("events", self._events)
            self._events = []
        if changes := self._props.take():
            self._add("props", changes)
        if notes := self._overlays.take():
            self._add("backstage", notes)
        for topic, content in *self._game.take(), *self._models.take():
            self._add(topic, content)
        if with_results:
            self._add("results", [asdict(row) for row in self._race.results()])
        self._messages.end_chunk()
        if sampler.last > 0:
            self._file.publish()
        self._stored, self._write_due = sampler.last, next_sample_time(sampler.last, 1)

    def _specs_now(self) -> list[CarSpec | None]:
        storage = self._world.state.storage
        by_id = dict(zip(storage.ids.tolist(), storage.specs[storage.slots], strict=True))
        return [by_id.get(car.id) for car in self._race.cars]

    def _note_changed_cars(self, time: float) -> None:
        if self._version == self._world.state.storage.version:
            return
        self._version, specs = self._world.state.storage.version, self._specs_now()
        for n, (old, new) in enumerate(zip(self._specs, specs, strict=True)):
            if new is not None and new is not old and new != old:
                self._changed.add(n)
                self._new_specs.append({"time": time, "car": n, "spec": self._as_text(new)})
        self._specs = specs

    def _as_text(self, spec: CarSpec) -> str:
        return settings_as_toml(self._models.with_stored_model(spec).seen_from(None), CAR_FORMAT)

    def _add(self, topic: str, content: object) -> None:
        self._messages.add(topic, self._world.time, content)

    @contextmanager
    def _stopping_on_failure(self) -> Iterator[None]:
        try:
            with uninterrupted():
                yield
        except OSError as error:
            kept = "No replay was saved, and any file of that name is as it was"
            if self._file.published:
                kept = f"The replay holds the race up to {self._stored:.1f} s"
            self._failure = InputError(f"{self._path}: can't be written: {error.strerror}. {kept}")
            _log.warning("hairpin: recording has stopped: %s", self._failure)
            self._stop()

    def _stop(self) -> None:
        if self._open:
            self._open = False
            self._race.remove_hook(self._on_step)
            atexit.unregister(self._close_quietly)
            self._file.close()

    def _close_quietly(self) -> None:
        """After an error, or at exit. A race that never started leaves no file."""
        if self._seen <= 0 and not self._file.published:
            self._stop()
        with suppress(InputError):  # it has been logged
            self.close()
