"""Incidents: a car that `monitor_cars` reports is rescued, retired, or left to wait."""

import numpy as np

from hairpin.core import events
from hairpin.core.drivers.state import CALLED, DRIVER_STATE, RACING, STOPPED
from hairpin.core.events import emit, has_room
from hairpin.core.math.vector import Vec3, length, vec3
from hairpin.core.route.centre_line import wrap
from hairpin.core.rules.bounds import has_crossed_barrier, is_outside, is_over_platform
from hairpin.core.rules.laps import is_in_its_box
from hairpin.core.rules.monitor import (
    ASKED,
    ASTRAY,
    INSPECT_AFTER,
    ON_GRID,
    STALLED,
    STANDSTILL,
    STUCK,
    position_of,
)
from hairpin.core.rules.penalties import furthest_rescue, put_back, retire
from hairpin.core.rules.progress import RETIRED, RUNNING
from hairpin.core.rules.rescue import RescueArrays, find_rescue_place, is_road_closed, stand_on_road
from hairpin.core.rules.state import RaceArrays, TimingArrays
from hairpin.core.simd import LANES
from hairpin.jit.decorators import entry, formula
from hairpin.jit.linking import call_at
from hairpin.util.arrays import Record, Records

_NEAR_ITS_MARK = 1.5  # m from its place on the grid: a car within this can't have left the world
_LOST_FOR = 1.5  # s outside the world, before a car is put back: it may yet bounce in again
_FEWEST_ATTEMPTS = 3  # rescues from one place that a car gets, however long each run-up takes
_QUEUE_GAP = 30.0  # m between the middles of a waiting car and of what it waits behind
_EVENTS_OF_A_RESCUE = 4  # besides the changes of position
_NO_RESCUE = -1  # in place of the number of an attempt
_NEW_DRIVER = np.zeros(1, DRIVER_STATE)


@formula
def reset_driver(states: Records, n: int) -> None:
    """After a rescue, a driver remembers only a pit stop that it has yet to make."""
    state = states[n]
    is_called, seconds = state.called_again != 0 or RACING < state.pit < STOPPED, state.stop_seconds
    states[n] = _NEW_DRIVER[0]
    if is_called:
        state.pit, state.stop_seconds = CALLED, seconds


@formula
def _stop(race: RaceArrays, n: int) -> None:
    cars, i = race.blocks[race.bodies[n].slot // LANES], race.bodies[n].slot % LANES
    cars.throttle_input[i], cars.brake_input[i], cars.clutch_input[i] = 0.0, 1.0, 1.0


@formula
def _rescue(
    race: RaceArrays, timing: TimingArrays, rescue: RescueArrays, n: int, attempt: int
) -> None:
    """Stand a car on a clear place from which it can drive on."""
    car, log, header = timing.cars[n], race.logs[n], race.header[0]
    place, offset = find_rescue_place(rescue, n, furthest_rescue(car), attempt)
    point = stand_on_road(rescue, n, place, offset, 1 / header.hz)
    put_back(timing, n, point.x, point.y, place, offset)
    call_at(header.update_timing, (timing,), (timing.header[0].now,))
    if car.status == RETIRED:
        _stop(race, n)
    log.rescues += car.status == RUNNING  # after its finish, a car's result stands
    log.mark, log.low, log.high = car.progress, car.place, car.place
    log.stuck_for = log.confined_for = log.astray_for = log.lost_for = 0.0
    log.due = log.over_barrier = False
    log.last_x, log.last_y, log.last_z = position_of(race, n)
    reset_driver(race.driver_states, n)


@formula
def _is_lost(rescue: RescueArrays, log: Record, position: Vec3) -> bool:
    """Inspect a stray car. Returns whether it has been outside the world for `_LOST_FOR`."""
    last = Vec3(log.last_x, log.last_y, log.last_z)
    log.over_barrier ^= has_crossed_barrier(rescue.bounds, last, position)
    if log.over_barrier and is_over_platform(rescue.bounds.platforms, position):
        log.over_barrier = False
    lost = log.over_barrier != 0 or is_outside(rescue.bounds, position)
    log.lost_for, log.astray_for = log.lost_for + log.astray_for if lost else 0.0, 0.0
    log.last_x, log.last_y, log.last_z = position
    return bool(log.lost_for >= _LOST_FOR)


@formula
def _is_waiting(race: RaceArrays, timing: TimingArrays, rescue: RescueArrays, n: int) -> bool:
    """Whether it stands in its pit box, in a queue, or before a road that is closed."""
    cars, car = timing.cars, timing.cars[n]
    if race.logs[n].overturned or car.off_track:
        return False
    queue, has_grown, is_queueing = 0.0, True, False  # m to the last of the cars close ahead
    while has_grown:
        has_grown = False
        for other in range(len(cars)):
            lead = wrap(timing.course.line, cars[other].place - car.place)
            if race.bodies[other].solid and lead > 0.0 and lead - queue < _QUEUE_GAP:
                is_queueing |= race.bodies[other].queueing != 0
                queue, has_grown = max(queue, lead), has_grown | (lead > queue)
    in_box = car.in_pits != 0 and is_in_its_box(timing.boxes, car, n)
    if (in_box or is_queueing) and not race.setups[n].active:  # a computer driver stops its clocks
        return True
    return is_road_closed(rescue, n, car.place, queue + _QUEUE_GAP)


@formula
def _judge_stuck(race: RaceArrays, timing: TimingArrays, rescue: RescueArrays, n: int) -> int:
    """Excuse or retire a car that is getting nowhere. Or return the number of its next rescue."""
    log, header = race.logs[n], race.header[0]
    stuck, log.reviewed, log.due = log.stuck_for > header.rescue_after, log.time_lost, False
    # Rescues have stopped helping after a few, or after one from which it didn't even move.
    tried = log.attempts >= _FEWEST_ATTEMPTS or log.low == log.high
    hopeless = stuck and tried and log.still_for > header.retire_after
    if _is_waiting(race, timing, rescue, n):
        log.stuck_for = log.still_for = log.confined_for = 0.0
        log.attempts = 0
    elif hopeless or log.time_lost > header.retire_after:
        retire(timing, n, events.NO_PROGRESS, header.retire_after)
        _stop(race, n)
    elif stuck:
        log.attempts += 1
        return int(log.attempts - 1)
    return _NO_RESCUE


@formula
def _return_to_grid(
    race: RaceArrays, timing: TimingArrays, rescue: RescueArrays, n: int, time: float
) -> None:
    """Before the start, a car that has left the world goes back to its place on the grid."""
    entrant, position = race.entrants[n], position_of(race, n)
    moved = length(position - Vec3(entrant.grid_x, entrant.grid_y, entrant.grid_z))
    if moved > _NEAR_ITS_MARK and is_outside(rescue.bounds, position):
        stand_on_road(rescue, n, entrant.grid_distance, entrant.grid_offset, 1 / race.header[0].hz)
        emit(timing.events, events.RESCUE, n, time)


@entry("rescues", by_address=True)
def handle_incidents(
    race: RaceArrays, timing: TimingArrays, rescue: RescueArrays, reports: int, time: float
) -> None:
    """Act on each kind of report in turn. If the events' buffer fills, call again to go on."""
    logs, header = race.logs, race.header[0]
    for report in (ON_GRID, ASKED, ASTRAY, STUCK, STALLED):
        for n in range(len(logs) if reports & report else 0):
            log, is_running, attempt = logs[n], timing.cars[n].status == RUNNING, _NO_RESCUE
            if race.bodies[n].slot < 0:
                continue
            if not has_room(timing.events, len(logs) + _EVENTS_OF_A_RESCUE):
                return
            if report == ON_GRID:
                _return_to_grid(race, timing, rescue, n, time)
            elif report == ASKED and race.entrants[n].wants_rescue:
                race.entrants[n].wants_rescue, attempt = False, 0
            elif report == ASTRAY and log.astray_for >= INSPECT_AFTER:
                attempt = 0 if _is_lost(rescue, log, vec3(timing.positions[n])) else _NO_RESCUE
            elif report == STUCK and log.due and is_running:
                attempt = _judge_stuck(race, timing, rescue, n)
            elif report == STALLED and is_running and not log.exempt:
                # No car has gained ground for so long that waiting no longer excuses one.
                retire(timing, n, events.STANDSTILL, STANDSTILL * header.retire_after)
                _stop(race, n)
            if attempt != _NO_RESCUE:
                _rescue(race, timing, rescue, n, attempt)
    for n in range(len(logs) if reports & STALLED else 0):
        logs[n].idle_for = 0.0
