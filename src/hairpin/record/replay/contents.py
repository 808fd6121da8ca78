"""What a replay's file holds, gathered in one pass through its messages."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from hairpin.core.events import parse_event
from hairpin.record.channels import MOTION, RACE, STATUSES
from hairpin.record.frames import Frames, blank_absent
from hairpin.record.replay.frame_store import Segment
from hairpin.record.replay.mcap_file import MessageReader
from hairpin.record.replay.packing import Unpacker, read_times
from hairpin.util.errors import InputError
from hairpin.util.files.read_write import PathLike
from hairpin.util.files.spool import Spool

_NOTES = "events", "props", "cars", "backstage", "triggers", "state", "models"
_NEEDED = "present", *MOTION, "acceleration", "steer", *RACE
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


class Contents:
    """It raises InputError if the file holds no frames, or is not a replay."""

    def __init__(self, path: PathLike) -> None:
        self.path = path
        self.setup: dict[str, Any] = {}
        self.segments: list[Segment] = []
        # Each note has the time of the step in which it was made, so that a rewind can undo it.
        self.notes: dict[str, list[dict[str, Any]]] = {topic: [] for topic in _NOTES}
        self.model_files: list[bytes] = []
        self.results: list[dict[str, Any]] | None = None

        reader, self._spool = MessageReader(path), Spool()
        with self.checking():
            for topic, data in reader.messages():
                if topic == "frames":
                    self._add_segment(
                        Segment(read_times(data), partial(self._unpack, self._keep(data)))
                    )
                elif topic == "model_file":
                    self.model_files.append(data)
                else:
                    self._add(topic, json.loads(data))
            if not self.setup or not self.segments:
                fault = "damaged" if reader.finished else "cut off"
                raise InputError(f"{path}: this replay is {fault} before its first frame")
            self.wheel_counts = [int(car["wheels"]) for car in self.setup["cars"]]
            sizes = len(self.wheel_counts), sum(self.wheel_counts)
            self._unpacker = Unpacker(self.setup["channels"], *sizes, _NEEDED)
            events = (parse_event(dict(note["event"]), sizes[0]) for note in self.notes["events"])
            self.events = sorted(events, key=lambda event: event.time)
        self.format, self.warnings = reader.format, self._warnings(reader)

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Turn any error in reading the contents, which checksums can't catch, into InputError."""
        try:
            with np.errstate(over="raise"):
                yield
        except InputError:
            raise
        except _MALFORMED as error:
            fault = f"{type(error).__name__}: {error}"
            raise InputError(f"{self.path}: this replay makes no sense ({fault})") from None

    def _add(self, topic: str, content: Any) -> None:
        if topic == "setup":
            self.setup = dict(content)
        elif topic in self.notes:
            self.notes[topic] += [dict(note) for note in content]
        elif topic == "results":
            self.results = [dict(row) for row in content]
        elif topic == "rewind":
            self._forget_after(content["time"])

    def _add_segment(self, segment: Segment) -> None:
        if self.segments and segment.times[0] < self.segments[-1].times[-1]:
            self._forget_after(segment.times[0] - 1e-5)  # the chunk with the rewind was lost
        elif (
            self.segments and segment.times[0] == self.segments[-1].times[-1]
        ):  # it was taken again
            self.segments[-1].times = self.segments[-1].times[:-1]
            if not len(self.segments[-1].times):
                self.segments.pop()
        self.segments.append(segment)

    def _forget_after(self, time: float) -> None:
        time += 1e-9
        while self.segments and self.segments[-1].times[0] > time:
            self.segments.pop()
        for segment in self.segments[-1:]:
            segment.times = segment.times[segment.times <= time]
        for notes in self.notes.values():
            while notes and notes[-1]["time"] > time:
                notes.pop()
        self.results = None

    def _keep(self, data: bytes) -> Callable[[], bytes]:
        """A copy, so that the replay's own file may be replaced or deleted while it is open."""
        try:
            return self._spool.keep(data)
        except OSError as error:
            cause = f"its frames can't be kept in the temporary folder: {error.strerror}"
            raise InputError(f"{self.path}: can't be opened: {cause}") from None

    def _unpack(self, fetch: Callable[[], bytes]) -> Frames:
        with self.checking():
            frames = self._unpacker.unpack(fetch())
            for name, labels in (("status", STATUSES), ("wheels.surface", self.setup["surfaces"])):
                if (
                    name in frames.values
                    and not np.isin(frames.values[name], range(len(labels))).all()
                ):
                    raise ValueError(f"a frame's {name} is out of range")
            blank_absent(frames.values, self.wheel_counts)
        return frames

    def _warnings(self, reader: MessageReader) -> tuple[str, ...]:
        warnings = []
        if reader.damaged and (reader.finished or reader.damaged > 1):
            warnings.append(f"about {reader.damaged} s of this replay are damaged, and left out")
        if not reader.finished:
            end = self.segments[-1].times[-1]
            warnings.append(f"this replay is cut off: it holds the race up to {end:.1f} s")
        return tuple(f"{self.path}: {warning}" for warning in warnings)
