"""A race's tick: countdown, drivers, physics, contact, triggers, timing, events and incidents.

One call takes many ticks, and allocates nothing. Python that must run inside a tick, such as a
hook, runs between calls that each take some of its phases.
"""

import math
from typing import Any

from hairpin.core import events
from hairpin.core.collision.step import StepLink, make_ghost, take_step
from hairpin.core.events import emit, has_room
from hairpin.core.math.scalar import lerp, saturate
from hairpin.core.math.vector import Vec3
from hairpin.core.route.centre_line import CentreLine, span_at
from hairpin.core.rules.contacts import report_contacts, report_crossings
from hairpin.core.rules.monitor import ASKED, ON_GRID, monitor_cars, position_of
from hairpin.core.rules.progress import RETIRED, RUNNING
from hairpin.core.rules.state import RaceArrays, TimingArrays
from hairpin.core.simd import LANES
from hairpin.jit.decorators import entry, formula, stage
from hairpin.jit.linking import call_at
from hairpin.util.arrays import Ints

# A call's flags: what to do before any tick, the phases of each tick, and options.
LINE_UP, RESCUE = 1, 2  # the second is for the cars that have `wants_rescue`
DRIVE, PHYSICS, MONITOR, RULES = 4, 8, 16, 32
WHOLE_TICK = DRIVE | PHYSICS | MONITOR | RULES
UNATTENDED = 64  # nobody is there to drive, so a car with no driver may be retired too
STOP_AT_END = 128  # once every car has finished or retired
STOP_AT_NEWS = 256  # after a tick with a hit, or with any event but a gate
# What a call leaves for Python to do.
HAS_EVENTS, HAS_GHOSTS, NEEDS_ROOM, HAS_CALLBACKS = 1, 2, 4, 8
TRIGGERS_NEED_ROOM = 16  # the last tick has ended early, before its `MONITOR`

HELD = 0.0, 1.0, 1.0  # the throttle, brake and handbrake of a car on the grid
_INSTANT = 1e-9  # s


@formula
def _start_line(line: CentreLine) -> Vec3:
    index, share = span_at(line, 0.0)
    a, b = line.samples[index], line.samples[index + 1]
    return Vec3(lerp(a.x, b.x, share), lerp(a.y, b.y, share), lerp(a.z, b.z, saturate(share)))


@stage
def _line_up(race: RaceArrays, timing: TimingArrays) -> None:
    """Start timing afresh from where the cars stand."""
    for n in range(len(race.logs)):
        log, is_present = race.logs[n], race.bodies[n].slot >= 0
        position = position_of(race, n) if is_present else _start_line(timing.course.line)
        log.last_x, log.last_y, log.last_z = position
        timing.positions[n, 0], timing.positions[n, 1], timing.positions[n, 2] = position
    timing.header[0].started = False
    call_at(race.header[0].update_timing, (timing,), (0.0,))
    for n in range(len(race.logs)):
        log = race.logs[n]
        log.furthest = log.mark = log.low = log.high = timing.cars[n].progress


@formula
def _count_down(race: RaceArrays, timing: TimingArrays, rescue: Any, world_time: float) -> None:
    header = race.header[0]
    if not header.begun:
        header.begun, header.green = True, world_time + header.countdown
    count = max(math.ceil(header.green - world_time - _INSTANT), 0)
    if count == header.count:
        return
    header.count = count
    if count:
        emit(
            timing.events, events.COUNTDOWN, events.NO_CAR, world_time - header.green
        ).count = count
    else:
        header.green = world_time  # the step that the countdown ends in is the first
    call_at(header.handle_incidents, (race, timing, rescue), (ON_GRID, world_time - header.green))
    if not count:
        _line_up(race, timing)
        emit(timing.events, events.START, events.NO_CAR, 0.0)


@stage
def _hold_on_grid(race: RaceArrays, hold: bool) -> None:
    """Put the cars on their brakes, or give them back the controls that they had asked for."""
    for n in range(len(race.entrants)):
        slot, asked = race.bodies[n].slot, race.entrants[n]
        if slot >= 0:
            cars, i = race.blocks[slot // LANES], slot % LANES
            controls = HELD if hold else (asked.throttle, asked.brake, asked.handbrake)
            asked.throttle, asked.brake = cars.throttle_input[i], cars.brake_input[i]
            asked.handbrake = cars.handbrake_input[i]
            cars.throttle_input[i], cars.brake_input[i], cars.handbrake_input[i] = controls


@formula
def _withdraw_cars(race: RaceArrays, timing: TimingArrays, link: StepLink) -> tuple[bool, bool]:
    """Make ghosts of the cars whose race is over, and stop the drivers of those that retired.

    Returns whether it made a ghost, and whether any car is still running.
    """
    made_ghost = any_running = False
    for n in range(len(timing.cars)):
        status, body, setup = timing.cars[n].status, race.bodies[n], race.setups[n]
        setup.active = setup.end_row > 0 and status != RETIRED
        if status == RUNNING:
            any_running = True
        elif body.solid:
            body.solid, race.collide[body.slot], made_ghost = False, False, True
            make_ghost(link, race.entrants[n].place_in_world)
    return made_ghost, any_running


@formula
def _apply_rules(
    race: RaceArrays, timing: TimingArrays, link: StepLink, rescue: Any, time: float
) -> bool:
    """Returns False if it ran out of room for events. To run it again repeats nothing."""
    header, buffer, hits = race.header[0], timing.events, link.hits[: link.counts[0].hits]
    call_at(header.update_timing, (timing,), (time,))
    if len(hits) and has_room(buffer, len(race.logs)):
        report_contacts(race, hits, buffer, time)
    if header.reports and not buffer.header[0].wanted:
        call_at(header.handle_incidents, (race, timing, rescue), (header.reports, time))
    return not buffer.header[0].wanted


@entry("the race", by_address=True)
def run_ticks(
    race: RaceArrays,
    timing: TimingArrays,
    link: StepLink,
    drivers: tuple[Any, ...],
    rescue: Any,
    flags: int,
    epoch: float,
    first_step: int,
    steps: int,
    until: float,
    samplers: Ints,
) -> tuple[int, int, int]:
    """Run up to `steps` ticks, but none after one that ends at the race's time `until` or later.

    Steps are counted from `epoch`, as on the world's clock. `drivers` and `rescue` are only handed
    on, to `drive_cars` and `handle_incidents`. Returns the number of ticks, what is left for Python
    to do, and the number of hits in the last step.

    A row of `samplers` holds the address of a recorder's entry, and of its arguments. It is called
    after every tick but the last, which Python sees for itself.
    """
    header, buffer, written = race.header[0], timing.events, timing.events.header[0]
    hz, taken, seen, stop, is_due = header.hz, 0, written.count, False, False
    has_ghosts, triggers = _withdraw_cars(race, timing, link)[0], link.triggers[0]
    if flags & LINE_UP:
        _line_up(race, timing)
    if flags & RESCUE:
        call_at(header.handle_incidents, (race, timing, rescue), (ASKED, 0.0))
    while taken < steps and not (stop or is_due):
        step, taken = first_step + taken, taken + 1
        if flags & DRIVE and header.count:
            _count_down(race, timing, rescue, epoch + step / hz)
        if flags & DRIVE and header.drive_cars and not header.count:
            call_at(header.drive_cars, drivers, (epoch + step / hz - header.green, 1 / hz))

        if flags & PHYSICS:
            on_grid = header.count > 0
            if on_grid:
                _hold_on_grid(race, on_grid)
            take_step(link, epoch, step)
            if on_grid:
                _hold_on_grid(race, not on_grid)
            if triggers.wanted:
                break

        time = epoch + (step + 1) / hz - header.green
        if flags & MONITOR and not header.count:
            header.reports = monitor_cars(race, timing, flags & UNATTENDED != 0)
        has_crossings = flags & RULES != 0 and triggers.crossings > 0
        if has_crossings and not report_crossings(race, triggers, link.crossings, buffer):
            break
        if flags & RULES and not header.count:
            if not _apply_rules(race, timing, link, rescue, time):
                break
            made_ghost, any_running = _withdraw_cars(race, timing, link)
            has_ghosts |= made_ghost
            stop = flags & STOP_AT_END != 0 and not any_running

        # The countdown and the monitor don't ask for room, so half the buffer is kept for them.
        stop, is_due = stop | (2 * written.count > len(buffer.rows)), time >= until
        stop |= triggers.is_due != 0
        if flags & STOP_AT_NEWS:
            stop |= link.counts[0].hits > 0
            while seen < written.count:
                stop, seen = stop | (buffer.rows[seen].kind != events.GATE), seen + 1
        for n in range(len(samplers) if taken < steps and time < until and not stop else 0):
            call_at(samplers[n, 0], (samplers[n, 1],), (time, False))
    # A pause for a sample leaves any gates for a later call to report, since reading them is slow.
    is_pause = is_due and until > -math.inf and taken < steps and not stop
    to_do = HAS_EVENTS * (written.count > 0 and not is_pause) | NEEDS_ROOM * (written.wanted > 0)
    to_do |= HAS_CALLBACKS * (triggers.is_due != 0) | TRIGGERS_NEED_ROOM * (triggers.wanted > 0)
    return taken, to_do | HAS_GHOSTS * has_ghosts, link.counts[0].hits
