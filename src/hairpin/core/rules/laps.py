"""Lap counting: gates, sectors, laps and the finish, and `update_timing`, which runs all timing."""

from hairpin.core import events
from hairpin.core.events import emit, has_room, to_millisecond
from hairpin.core.math.scalar import hypot, lerp
from hairpin.core.route.centre_line import wrap
from hairpin.core.rules import progress
from hairpin.core.rules.course import gate_distance
from hairpin.core.rules.order import announce_order, merge_sort, rank_cars
from hairpin.core.rules.penalties import penalise, void_lap
from hairpin.core.rules.progress import FINISHED, RUNNING, clock_at, follow_cars, share_at
from hairpin.core.rules.start import place_starters
from hairpin.core.rules.state import TimingArrays
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Floats, Record

_BOX_REACH = 2.0  # m from the middle of its box within which a car has stopped in it
_EVENTS_OF_CONDUCT, _EVENTS_OF_A_GATE = 16, 8  # the most that each can emit for one car


@formula
def is_in_its_box(boxes: Floats, car: Record, n: int) -> bool:
    box = n % len(boxes)
    return hypot(boxes[box, 0] - car.x, boxes[box, 1] - car.y) <= _BOX_REACH


@stage
def _review_conduct(timing: TimingArrays, n: int) -> None:
    """Announce a car's news, other than its gates, and give the penalties that are due."""
    car, header, buffer = timing.cars[n], timing.header[0], timing.events
    news, now = car.news, header.now
    if news & progress.LEFT_TRACK:
        emit(buffer, events.OFF_TRACK, n, now)
        void_lap(timing, n, events.TRACK_LIMITS)
    if news & progress.SHORT_CUT:
        event = emit(buffer, events.SHORT_CUT, n, now)
        event.rejoin_at, event.reason = wrap(timing.course.line, car.left_at), events.MUST_REJOIN
        void_lap(timing, n, events.TOOK_SHORT_CUT)
    if news & progress.REJOINED:
        emit(buffer, events.ON_TRACK, n, now)
    if news & progress.CORNER_CUT:
        penalise(timing, n, header.cut_penalty, events.CUT_CORNER)
    if news & progress.CUT_UNDONE:
        emit(buffer, events.BACK_ON_COURSE, n, now)
    if news & progress.TURNED:
        emit(buffer, events.WRONG_WAY if car.wrong_way else events.RIGHT_WAY, n, now)
    if news & progress.PIT_ENTRY:
        emit(buffer, events.PIT_ENTRY, n, car.pit_from)
    if news & progress.SPEEDING:
        penalise(timing, n, header.speeding_penalty, events.SPEEDING)
    if news & progress.STOPPED_IN_PITS and is_in_its_box(timing.boxes, car, n):
        car.pit_stops, car.has_stopped = car.pit_stops + 1, True  # it may rock to a halt
        emit(buffer, events.PIT_STOP, n, now)
    if news & progress.PIT_EXIT:
        emit(buffer, events.PIT_EXIT, n, car.pit_to)
    if news & progress.LAPPED:
        car.laps_behind += 1
        event = emit(buffer, events.LAPPED, n, now)
        event.by, event.laps_behind = timing.order[0], car.laps_behind


@formula
def _complete_lap(timing: TimingArrays, n: int, time: float, clock: float) -> None:
    car, marks = timing.cars[n], timing.best_marks.shape[1] - 1
    lap_time = to_millisecond(clock - car.lap_start)
    best = car.lap_is_valid != 0 and lap_time > 0.0 and not 0.0 < car.best_lap <= lap_time
    if best:
        for mark in range(marks):
            passed_at = timing.passed[n, car.laps % 2 * marks + mark]
            timing.best_marks[n, mark] = max(passed_at - car.lap_start, 0.0)
        timing.best_marks[n, marks] = car.best_lap = lap_time
    event = emit(timing.events, events.LAP, n, time)
    event.lap, event.lap_time = car.laps + 1, lap_time
    event.valid, event.best = car.lap_is_valid, best
    car.laps, car.lap_start, car.lap_is_valid = car.laps + 1, clock, True


@formula
def _finish(timing: TimingArrays, n: int, time: float, clock: float) -> None:
    car, header = timing.cars[n], timing.header[0]
    if car.most_saved > progress.SLIGHT_SAVING:  # it will never rejoin, to be judged then
        penalise(timing, n, header.cut_penalty, events.CUT_CORNER)
    car.status, car.total, car.progress = FINISHED, clock, car.laps * timing.course.line.length
    if header.is_race and not header.flag_is_out:
        header.flag_is_out = True
        emit(timing.events, events.CHEQUERED_FLAG, n, time)
    event = emit(timing.events, events.FINISH, n, time)
    event.laps, event.total_time = car.laps, to_millisecond(to_millisecond(clock) + car.penalty)


@stage
def _pass_gate(timing: TimingArrays, n: int, gate: int, time: float) -> None:
    car, header, gates = timing.cars[n], timing.header[0], timing.gates
    index = gate % len(gates)
    car.next_gate = gate + 1
    car.next_gate_at = gate_distance(gates, timing.course.line.length, gate + 1)
    exact = clock_at(timing.course, car, time)
    clock = to_millisecond(exact)
    if gate < 0:
        # Set the clock to read 0 at the line, and with it the marks that it has just passed.
        car.lap_is_timed, car.paused = True, car.paused + exact
        for mark in range(timing.passed.shape[1]):
            timing.passed[n, mark] -= exact
        emit(timing.events, events.CLOCK_STARTED, n, time)
    else:
        event = emit(timing.events, events.GATE, n, time)
        event.gate, event.distance = index, gates[index].distance
        if gates[index].sector >= 0:
            event = emit(timing.events, events.SECTOR, n, time)
            event.lap, event.sector = car.laps + 1, gates[index].sector + 1
            event.sector_time, car.sector_start = to_millisecond(clock - car.sector_start), clock
        if index < len(gates) - 1:
            return
        _complete_lap(timing, n, time, clock)
        # Once the leader has finished a race, everyone else finishes on reaching the line.
        if car.laps == header.laps or header.flag_is_out:
            _finish(timing, n, time, exact)
            return
    if car.off_track:  # as a new lap begins
        void_lap(timing, n, events.TRACK_LIMITS)


@formula
def _list_crossings(timing: TimingArrays, n: int, count: int) -> int:
    """Add to `count` sort rows the time, car and number of each gate that a car has just reached.

    Returns the new count, which includes any for which there was no row.
    """
    car, header, gates = timing.cars[n], timing.header[0], timing.gates
    for gate in range(car.next_gate, car.next_gate + 2 * len(gates)):  # no update covers two laps
        distance = gate_distance(gates, timing.course.line.length, gate)
        if distance > car.progress + progress.TOUCH:
            break
        if count < len(timing.sort_rows):
            row, share = timing.sort_rows[count], share_at(car.swept_from, car.progress, distance)
            row.first, row.second, row.third = lerp(header.before, header.now, share), n, gate
        count += 1
    return count


@formula
def _review_news(timing: TimingArrays) -> None:
    """Act on all the news; or, if its events might not fit in the buffer, on none."""
    cars, header, rows = timing.cars, timing.header[0], timing.sort_rows
    crossings, room, header.flag_is_out = 0, len(cars), False
    for n in range(len(cars)):
        header.flag_is_out |= header.is_race != 0 and cars[n].status == FINISHED
        room += _EVENTS_OF_CONDUCT if cars[n].news & ~progress.GATE else 0
        if cars[n].news & progress.GATE:
            crossings = _list_crossings(timing, n, crossings)
    if not has_room(timing.events, room + _EVENTS_OF_A_GATE * crossings):
        return

    for n in range(len(cars)):
        if cars[n].news & ~progress.GATE:
            _review_conduct(timing, n)
        cars[n].news = 0
    # Most news is of a gate in the middle of a lap, which changes nobody's place.
    may_change_order = header.news != progress.GATE or not header.is_race
    merge_sort(rows, crossings)  # who crossed first decides who meets the chequered flag
    for k in range(crossings):
        row = rows[rows[k].sorted]
        n, gate = int(row.second), int(row.third)
        may_change_order |= (gate + 1) % len(timing.gates) == 0
        if cars[n].status == RUNNING:
            _pass_gate(timing, n, gate, row.first)
    if may_change_order:
        rank_cars(timing)
        announce_order(timing)
    header.news = 0


@entry("the race timing")
def update_timing(timing: TimingArrays, now: float) -> None:
    """Follow the cars to their positions at `now` seconds into the race, and apply the rules.

    The first call starts the race. One that is no later than the last only reviews waiting news.
    """
    header = timing.header[0]
    if not header.started:
        header.started = True
        place_starters(timing)
        rank_cars(timing)
    if now > header.now:
        header.before, header.now = header.now, now
        by_progress = timing.order[: len(timing.order) if header.is_race else 0]
        header.news |= follow_cars(
            timing.course,
            timing.cars,
            timing.passed,
            by_progress,
            timing.positions,
            header.before,
            now,
        )
    if header.news:
        _review_news(timing)
