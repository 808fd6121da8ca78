"""The officials: they start the race, count gates and laps, give penalties and wave the flag."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hairpin.content.level import Level
from hairpin.core.events import Event, to_millisecond
from hairpin.core.math.portable import dist
from hairpin.core.math.scalar import lerp
from hairpin.core.rules import progress as follow
from hairpin.core.rules.course import Course
from hairpin.core.rules.progress import FINISHED, RETIRED, RUNNING, clock_at, share_at
from hairpin.core.rules.settings import TimingRules
from hairpin.core.rules.state import FIRST_SECTOR, LAP_IS_VALID, LAP_TIME, Ledger
from hairpin.util.arrays import Floats

_HEAD_START = 5.0  # m: a first lap that begins further past the line is too short to be a best lap
_SAME_LINE = 1e-6  # m
_BOX_REACH = 2.0  # m from the middle of its box within which a car has stopped in it


class Officials:
    """They write in the ledger, and leave what they have to announce in `events`."""

    def __init__(
        self, track: Level, course: Course, rules: TimingRules, laps: int | None, ledger: Ledger
    ) -> None:
        self.track, self.course, self.rules, self.ledger = track, course, rules, ledger
        self.laps = laps
        self.events: list[Event] = []
        self.is_race = rules.mode == "race"
        # Gates come often, and a column that is kept is much quicker to read than a record.
        self._columns = {name: ledger.cars[name] for name in ledger.cars.dtype.names or ()}
        # A sector's end is a gate too, unless there is one there already.
        gates, sectors = track.gates, track.sectors - _SAME_LINE
        apart = gates[np.searchsorted(gates, sectors)] - sectors > 2 * _SAME_LINE
        self.gates: list[float] = np.union1d(gates, track.sectors[apart]).tolist()
        ends = np.searchsorted(self.gates, sectors).tolist()
        self._sector_ending_at = {gate: n for n, gate in enumerate(ends)}

    def start(self, time: float, positions: Floats, places: Floats, offsets: Floats) -> None:
        ledger, cars = self.ledger, self.ledger.cars
        ledger.started, ledger.start = True, time
        cars["x"], cars["y"], cars["offset"] = positions[:, 0], positions[:, 1], offsets
        for field in ("place", "progress", "left_at", "furthest"):
            cars[field] = places
        cars["next_mark"] = np.floor(places / self.course.mark_spacing) + 1
        cars["lap_is_valid"] = places <= _HEAD_START
        cars["lap_is_timed"] = self.is_race | (places >= -follow.TOUCH)
        # Gates are numbered on from lap to lap, and the start line is number -1.
        first = np.minimum(np.searchsorted(self.gates, places, "right"), len(self.gates) - 1)
        for n, gate in enumerate(np.where(cars["lap_is_timed"], first, -1).tolist()):
            self._expect_gate(n, gate)
        ledger.order[:] = self._ranked()

    def review(self, before: float, all_news: int) -> None:
        """Deal with the news of the update that ran from `before` until now."""
        cars = self._columns
        crossings: list[tuple[float, int, int]] = []
        for n in cars["news"].nonzero()[0].tolist():
            news = cars["news"].item(n)
            if news & ~follow.GATE:
                self._review_conduct(n, news)
            if news & follow.GATE:
                crossings += [(time, n, gate) for time, gate in self._gates_swept(n, before)]
        ends_lap = False
        # Who crossed first decides who meets the chequered flag.
        for time, n, gate in sorted(crossings):
            ends_lap |= (gate + 1) % len(self.gates) == 0
            if cars["status"].item(n) == RUNNING:
                self._pass_gate(n, gate, time)
        # Most news is of a gate in the middle of a lap, which changes nobody's place.
        if all_news != follow.GATE or ends_lap or not self.is_race:
            self.rank()

    def rank(self) -> None:
        """Put the cars in order, and announce the changes."""
        ledger, order = self.ledger, self._ranked()
        changed = np.flatnonzero(order != ledger.order).tolist()
        previous = {int(ledger.order[rank]): rank + 1 for rank in changed}
        ledger.order[:] = order
        for rank in changed:
            n = int(order[rank])
            self.announce("position", n, rank=rank + 1, previous_rank=previous[n])

    def announce(self, kind: str, n: int | None, at: float | None = None, **details: Any) -> None:
        time = self.ledger.now if at is None else at
        self.events.append(Event(kind, n, self.ledger.start + time, **details))

    def void_lap(self, n: int, reason: str) -> None:
        car = self.ledger.cars[n]
        if car.lap_is_valid and car.lap_is_timed:
            car.lap_is_valid = False
            self.announce("lap_void", n, lap=int(car.laps) + 1, reason=reason)

    def penalise(self, n: int, seconds: float, reason: str) -> None:
        """Add to a car's total time. In a time trial, where totals don't count, void the lap."""
        car, seconds = self.ledger.cars[n], to_millisecond(seconds)
        if seconds > 0:
            car.penalty = to_millisecond(car.penalty + seconds)
            self.announce("penalty", n, seconds=seconds, reason=reason)
            if not self.is_race and car.status == RUNNING:
                self.void_lap(n, reason)

    def retire(self, n: int, reason: str) -> None:
        car = self.ledger.cars[n]
        car.status, car.total = RETIRED, self.ledger.now - car.paused
        self.announce("retired", n, reason=reason)

    def _review_conduct(self, n: int, news: int) -> None:
        ledger, car = self.ledger, self.ledger.cars[n]
        if news & follow.LEFT_TRACK:
            self.announce("off_track", n)
            self.void_lap(n, "track limits")
        if news & follow.SHORT_CUT:
            rejoin_at = float(car.left_at)
            rejoin_at = rejoin_at % self.track.length if self.track.closed else rejoin_at
            reason = f"short cut: nothing counts until the car is back at {rejoin_at:.0f} m"
            self.announce("short_cut", n, rejoin_at=rejoin_at, reason=reason)
            self.void_lap(n, "short cut")
        if news & follow.REJOINED:
            self.announce("on_track", n)
        if news & follow.CORNER_CUT:
            self.penalise(n, self.rules.cut_penalty, "cut a corner")
        if news & follow.CUT_REPAID:
            self.announce("back_on_course", n)
        if news & follow.TURNED:
            self.announce("wrong_way" if car.wrong_way else "right_way", n)
        if news & follow.PIT_ENTRY:
            self.announce("pit_entry", n, float(car.pit_from))
        if news & follow.SPEEDING:
            self.penalise(n, self.rules.speeding_penalty, "speeding in the pit lane")
        if news & follow.STOPPED_IN_PITS and self.is_in_its_box(n):
            car.pit_stops, car.has_stopped = car.pit_stops + 1, True  # it may rock to a halt
            self.announce("pit_stop", n)
        if news & follow.PIT_EXIT:
            self.announce("pit_exit", n, float(car.pit_to))
        if news & follow.LAPPED:
            leader = int(ledger.order[0])
            car.laps_behind += 1
            self.announce("lapped", n, by=leader, laps_behind=int(car.laps_behind))

    def is_in_its_box(self, n: int) -> bool:
        car, boxes = self.ledger.cars[n], self.track.pit_lane.boxes if self.track.pit_lane else ()
        box = self.track.point(*boxes[n % len(boxes)])
        return dist(box[:2], (car.x, car.y)) <= _BOX_REACH

    def _gate_distance(self, gate: int) -> float:
        lap, index = divmod(gate, len(self.gates))
        return lap * self.track.length + self.gates[index]

    def _expect_gate(self, n: int, gate: int) -> None:
        cars = self._columns
        cars["next_gate"][n], cars["next_gate_at"][n] = gate, self._gate_distance(gate)

    def _gates_swept(self, n: int, before: float) -> Iterator[tuple[float, int]]:
        """Each gate that a car has just reached for the first time, and when."""
        cars = self._columns
        start, end = cars["swept_from"].item(n), cars["progress"].item(n)
        first = cars["next_gate"].item(n)
        for gate in range(first, first + 2 * len(self.gates)):  # no update covers two laps
            distance = self._gate_distance(gate)
            if distance > end + follow.TOUCH:
                return
            yield lerp(before, self.ledger.now, share_at(start, end, distance)), gate

    def _pass_gate(self, n: int, gate: int, time: float) -> None:
        index = gate % len(self.gates)
        self._expect_gate(n, gate + 1)
        if gate >= 0:
            self.announce("gate", n, time, gate=index, distance=self.gates[index])
        if index not in self._sector_ending_at:
            return
        car = self.ledger.cars[n]
        exact = clock_at(self.course, car, time)
        clock = to_millisecond(exact)
        if gate < 0:
            # Set the clock to read 0 at the line, and with it the marks that it has just passed.
            car.lap_is_timed, car.paused = True, car.paused + exact
            self.ledger.passed[n] -= exact
            self.announce("clock_started", n, time)
            self._void_if_off_track(n)
            return
        lap, sector = int(car.laps), self._sector_ending_at[index]
        sector_time = to_millisecond(clock - car.sector_start)
        self.ledger.row_to_write(n, lap)[FIRST_SECTOR + sector] = sector_time
        car.sector_start = clock
        self.announce("sector", n, time, lap=lap + 1, sector=sector + 1, sector_time=sector_time)
        if index == len(self.gates) - 1:
            self._complete_lap(n, time, clock)
            self._show_flag(n, time, exact)

    def _complete_lap(self, n: int, time: float, clock: float) -> None:
        ledger, car = self.ledger, self.ledger.cars[n]
        lap, valid = int(car.laps), bool(car.lap_is_valid)
        lap_time = to_millisecond(clock - car.lap_start)
        best = valid and lap_time > 0 and not 0 < car.best_lap <= lap_time
        ledger.row_to_write(n, lap)[[LAP_TIME, LAP_IS_VALID]] = lap_time, valid
        ledger.make_room_for(lap + 1)
        if best:
            marks = np.split(ledger.passed[n], 2)[lap % 2]
            ledger.best_marks[n] = np.append(np.maximum(marks - car.lap_start, 0), lap_time)
            car.best_lap = lap_time
        car.laps, car.lap_start, car.lap_is_valid = lap + 1, clock, True
        self.announce("lap", n, time, lap=lap + 1, lap_time=lap_time, valid=valid, best=best)

    def _show_flag(self, n: int, time: float, clock: float) -> None:
        """Once the leader has finished a race, everyone else finishes on reaching the line."""
        cars, car = self.ledger.cars, self.ledger.cars[n]
        flag_is_out = self.is_race and bool((cars["status"] == FINISHED).any())
        if car.laps != self.laps and not flag_is_out:
            self._void_if_off_track(n)
            return
        if car.most_saved > follow.SLIGHT_SAVING:  # it will never rejoin, to be judged then
            self.penalise(n, self.rules.cut_penalty, "cut a corner")
        car.status, car.total = FINISHED, clock
        car.progress = car.laps * self.track.length
        if self.is_race and not flag_is_out:
            self.announce("chequered_flag", n, time)
        total = to_millisecond(to_millisecond(clock) + car.penalty)
        self.announce("finish", n, time, laps=int(car.laps), total_time=total)

    def _void_if_off_track(self, n: int) -> None:
        if self.ledger.cars[n].off_track:
            self.void_lap(n, "track limits")

    def _ranked(self) -> Any:
        """By distance, and then by time. Cars that are level keep their order."""
        order = self.ledger.order
        cars, status = self.ledger.cars, self.ledger.cars["status"]
        keys = [np.where(status == FINISHED, cars["total"] + cars["penalty"], np.inf)]
        keys.append(-cars["progress"])
        if not self.is_race:
            keys.append(np.where(cars["best_lap"] > 0, cars["best_lap"], np.inf))
        return order[np.lexsort([key[order] for key in keys])]
