"""`TimingState`: the arrays on which the compiled rules work, and the laps that they have timed."""

import json
import math

import numpy as np

from hairpin.content.level import Level
from hairpin.core.events import Event, make_buffer, parse_event, read_rows
from hairpin.core.rules.course import Course, measure_inside
from hairpin.core.rules.progress import RETIRED, RUNNING, TIMED_CAR
from hairpin.core.rules.settings import TimingRules
from hairpin.core.rules.state import GATE, SORT_ROW, TIMING, TimingArrays
from hairpin.util.array_snapshot import Arrays, as_text, check_like, from_text
from hairpin.util.arrays import Floats, Records
from hairpin.util.errors import InputError

LAP_TIME, LAP_IS_VALID, FIRST_SECTOR = range(3)  # a lap's columns. Its sectors' times follow.
_SAVED = "cars", "order", "passed", "best_marks"
_MARK_SPACING, _FEWEST_MARKS, _MOST_MARKS = 5.0, 100, 2000
_MOST_SAVED, _MOST_SAVED_SHARE = 30.0, 0.05  # m, and a share of a lap: whichever is less
_SAME_LINE = 1e-6  # m
_EVENT_ROWS, _EVENT_ROWS_EACH = 4096, 4  # in the buffer at first; and more for each car


class TimingState:
    """Times count from the start of the race, which is at `start` by the caller's clock."""

    def __init__(self, track: Level, count: int, laps: int | None, rules: TimingRules) -> None:
        marks = min(max(math.ceil(track.length / _MARK_SPACING), _FEWEST_MARKS), _MOST_MARKS)
        course = Course(
            line=track.centre_line,
            inside=measure_inside(track.centre_line),
            mark_spacing=track.length / marks,
            track_margin=float(rules.track_margin),
            most_saved=min(_MOST_SAVED, _MOST_SAVED_SHARE * track.length),
            pit_speed=track.pit_lane.speed_limit if track.pit_lane else 0.0,
            pause_in_pits=rules.pause_clock_in_pits,
        )
        header, size = np.zeros(1, TIMING), _EVENT_ROWS + _EVENT_ROWS_EACH * count
        header["laps"], header["is_race"] = laps or 0, rules.mode == "race"
        for name in ("cut_penalty", "speeding_penalty", "rescue_penalty"):
            header[name] = getattr(rules, name)
        boxes = np.reshape(track.pit_lane.boxes if track.pit_lane else (), (-1, 2))
        self.header = header[0]
        self.cars, self.order = np.zeros(count, TIMED_CAR), np.arange(count, dtype=np.int64)
        self.arrays = TimingArrays(
            course=course,
            gates=_gates(track),
            boxes=track.point(*boxes.T),
            header=header,
            positions=np.zeros((count, 3)),
            cars=self.cars,
            order=self.order,
            passed=np.zeros((count, 2 * marks)),
            best_marks=np.zeros((count, marks + 1)),
            events=make_buffer(size),
            sort_rows=np.zeros(size, SORT_ROW),
        )
        # A row for each lap of each car. There is always one for the lap under way.
        self.laps: Floats = np.zeros((count, 1, FIRST_SECTOR + len(track.sectors)))
        self.start = 0.0
        self.waiting: list[Event] = []  # from between updates, for the next to return
        self._view_buffer()

    @property
    def now(self) -> float:
        return float(self.header["now"])

    def read_events(self, reason: str = "") -> list[Event]:
        """Empty the buffer, in the order written. `reason` is the text of `GIVEN_REASON`."""
        events, self._counts[0] = read_rows(self._rows, self._counts[0], self.start, reason), 0
        for event in events:
            if event.kind in ("sector", "lap"):
                self._note_lap(event)
        return events

    def make_room(self) -> bool:
        """Whether the core stopped for want of room. It then has it, though `arrays` may be new."""
        wanted, self._counts[1] = self._counts[1], 0
        if wanted > len(self.arrays.sort_rows):
            buffer, sort_rows = make_buffer(2 * wanted), np.zeros(2 * wanted, SORT_ROW)
            self.arrays = self.arrays._replace(events=buffer, sort_rows=sort_rows)
            self._view_buffer()
        return bool(wanted)

    def save(self) -> Arrays:
        """Snapshots share the laps until those change, or a long race's rewind would swell."""
        self.laps.flags.writeable = False
        return {name: getattr(self.arrays, name).copy() for name in _SAVED} | {
            "laps": self.laps,
            "times": np.array([self.header.started, self.start, self.now], np.float64),
            "events": as_text(json.dumps([vars(event) for event in self.waiting])),
        }

    def check(self, saved: Arrays) -> None:
        """Refuse what `save` could not have given."""
        for name in _SAVED:
            check_like(saved, name, getattr(self.arrays, name))
        check_like(saved, "laps", self.laps, any_length=1)
        check_like(saved, "times", np.zeros(3))
        cars, gates = saved["cars"], len(self.arrays.gates)
        sound = (cars["status"] >= RUNNING) & (cars["status"] <= RETIRED)
        sound &= (cars["laps"] >= 0) & (cars["laps"] < saved["laps"].shape[1])
        sound &= (cars["next_gate"] >= -1) & (cars["next_gate"].clip(0) // gates == cars["laps"])
        sound &= np.sort(saved["order"]) == np.arange(len(cars))
        if not sound.all():
            raise InputError(
                f"this snapshot's car {sound.argmin()} has its laps or rank out of range"
            )
        self._saved_events(saved)

    def load(self, saved: Arrays) -> None:
        """The arrays that compiled code holds are filled in, not replaced."""
        for name in _SAVED:
            getattr(self.arrays, name)[...] = saved[name]
        self.cars["news"] = self._counts[0] = 0
        self.laps, self.waiting = saved["laps"].copy(), self._saved_events(saved)
        self.header.started, self.start, self.header.now = saved["times"].tolist()

    def _view_buffer(self) -> None:
        rows, header = self.arrays.events
        self._rows, self._counts = rows.view(np.uint8).data, header.view(np.int64).data

    def _saved_events(self, saved: Arrays) -> list[Event]:
        try:
            events = json.loads(from_text(saved, "events"))
            return [parse_event(dict(event), len(self.cars)) for event in events]
        except (TypeError, ValueError, OverflowError, RecursionError):
            raise InputError("this snapshot's events are damaged") from None

    def _note_lap(self, event: Event) -> None:
        if event.kind == "lap" and event.lap >= self.laps.shape[1]:
            self.laps = np.concatenate([self.laps, np.zeros_like(self.laps)], axis=1)
        elif not self.laps.flags.writeable:
            self.laps = self.laps.copy()
        row = self.laps[event.car, event.lap - 1]
        if event.kind == "lap":
            row[LAP_TIME], row[LAP_IS_VALID] = event.lap_time, event.valid
        else:
            row[FIRST_SECTOR + event.sector - 1] = event.sector_time


def _gates(track: Level) -> Records:
    """A sector's end is a gate too, unless there is one there already."""
    given, sectors = track.gates, track.sectors - _SAME_LINE
    apart = given[np.searchsorted(given, sectors)] - sectors > 2 * _SAME_LINE
    distances = np.union1d(given, track.sectors[apart])
    gates = np.zeros(len(distances), GATE)
    gates["distance"], gates["sector"] = distances, -1
    gates["sector"][np.searchsorted(distances, sectors)] = np.arange(len(sectors))
    return gates
