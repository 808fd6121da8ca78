"""Traffic in the pit lane: where to pull in, whom to wait for, and when to pull out.

A driver waits only for cars that are ahead of it or beside it, and it waits behind a car's tail, so
that car can always get out. So the pit lane can't jam, however many cars share a box.
"""

import math

from hairpin.core.drivers import pit_stop
from hairpin.core.drivers.state import COMING_IN, GOING_OUT, STOPPED, DriverArrays
from hairpin.core.drivers.traffic import PUSH_THROUGH_SPEED, STOPPING_GAP, following_speed
from hairpin.core.route.centre_line import CentreLine
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

_MARGIN, _LEAST_MARGIN = 0.3, 0.05  # m to pass a car with; and to go on with, once beside it
_LAG = 0.25  # of its half length: by this much, its corners swing later than its middle
_OVERRUN = 1.0  # m by which it may start a swing late
_STANDING = 0.5  # m/s


@formula
def _touching(near: Record) -> float:
    """The difference of offsets at which a driver would touch one end of a neighbour."""
    return float(near.touching - abs(near.lean))


@formula
def _clearance(setup: Record, body: Record, near: Record, stand_at: float, way: float) -> float:
    """The room to spare as a swing passes something. `way` is 1 for a swing in, and -1 for out."""
    tail, nose = near.inside - near.reach - _LAG * body.half_length, near.inside + near.reach
    at_tail = pit_stop.aside_at(setup, stand_at, way, tail) - (near.aside - near.lean)
    at_nose = pit_stop.aside_at(setup, stand_at, way, nose) - (near.aside + near.lean)
    room = _touching(near) + (_MARGIN if near.gap > 0.0 else _LEAST_MARGIN)
    return float(max(min(at_tail, at_nose), -max(at_tail, at_nose)) - room)


@formula
def _bars_swing(setup: Record, stand_at: float, nose: float, near: Record) -> bool:
    """Whether a car in the working lane, with its nose there, is in the way of a swing in."""
    return bool(
        pit_stop.aside_at(setup, stand_at, 1.0, nose) + near.widths + _MARGIN > setup.box_aside
    )


@formula
def _tail_in_way(
    arrays: DriverArrays, me: int, near: Record, stand_at: float, spare: float
) -> float:
    """The tail of a neighbour that blocks the place `stand_at`, or infinity if it does not.

    A driver ahead has first claim on the working lane, from where it will pull in up to its box.
    """
    setup, body = arrays.setups[me], arrays.bodies[me]
    if near.pit == COMING_IN and near.ahead > 0.0:
        state, box = arrays.states[near.index], arrays.setups[near.index].box
        half_length = arrays.bodies[near.index].half_length
        tail = max(state.stand_at if state.has_place else box, near.inside) - half_length
        in_way = _bars_swing(setup, stand_at, box + half_length, near)
    else:
        tail = near.inside - near.reach
        parked = near.in_pit_lane and near.pit != GOING_OUT and near.speed < _STANDING
        in_way = parked and near.ahead > 0.0
        in_way = in_way and _clearance(setup, body, near, stand_at, 1.0) < spare
    in_way = in_way and not near.light and tail < stand_at + body.half_length + STOPPING_GAP - 1.0
    return float(tail) if in_way else math.inf


@formula
def _behind_obstacles(
    arrays: DriverArrays, me: int, neighbours: Records, stand_at: float, spare: float
) -> float:
    """The place behind all that keeps it from standing at `stand_at`, or else that place."""
    tail = math.inf
    for k in range(len(neighbours)):
        tail = min(tail, _tail_in_way(arrays, me, neighbours[k], stand_at, spare))
    behind = tail - arrays.bodies[me].half_length - STOPPING_GAP
    return float(stand_at if tail == math.inf else behind)


@stage
def _choose_place(line: CentreLine, arrays: DriverArrays, me: int, neighbours: Records) -> None:
    """Make for its box, or else wait behind it in the working lane, or else in the fast lane."""
    setup, body, state = arrays.setups[me], arrays.bodies[me], arrays.states[me]
    # The nearest place in the working lane that it can still swing into.
    nearest = pit_stop.past_entry(line, setup, body.place) - pit_stop.swing_start(setup, 0.0)
    if state.has_place and nearest > state.stand_at:
        return
    wait_at = place = _behind_obstacles(arrays, me, neighbours, setup.box, 0.0)
    if place == setup.box:
        state.has_place, state.stand_at = True, place
        return
    spare = 0.0 if state.has_place else 2.0 * _MARGIN  # a late swing is never quite as planned
    for _ in range(len(neighbours)):
        place = _behind_obstacles(arrays, me, neighbours, place, spare)
    in_time = pit_stop.swinging_speed(setup, body, place - nearest) > body.along - 1.0
    state.has_place = in_time and place > max(
        nearest - _OVERRUN, pit_stop.entry_length(line, setup)
    )
    state.stand_at = (
        place if state.has_place else min(wait_at, pit_stop.swing_start(setup, setup.box))
    )


@formula
def _is_worth_waiting_for(setup: Record, near: Record) -> bool:
    """Whether a neighbour is making a stop of its own. Anything else may never move."""
    in_a_box = near.braking > 0.0 and near.aside > 0.5 * setup.box_aside
    return bool(near.pit >= COMING_IN or near.speed > _STANDING or in_a_box)


@stage
def _pull_out(line: CentreLine, arrays: DriverArrays, me: int, neighbours: Records) -> None:
    """Leave the box, once there is room to and the traffic behind can stop."""
    setup, body, state = arrays.setups[me], arrays.bodies[me], arrays.states[me]
    inside, clear = pit_stop.past_entry(line, setup, body.place), True
    state.pulling_out = True
    for k in range(len(neighbours)):
        near = neighbours[k]
        if not near.in_pit_lane or near.light:
            continue
        passing = near.pit == GOING_OUT or near.aside < near.touching + _MARGIN
        stopping = near.speed * (0.4 + near.speed / max(1.2 * near.braking, 0.1))
        too_close = passing and near.gap < _MARGIN + stopping * (near.ahead <= 0.0)
        parked = near.ahead > 0.0 and near.pit != GOING_OUT and not passing
        boxed_in = parked and _clearance(setup, body, near, inside, -1.0) < 0.0
        if too_close or boxed_in:
            clear = False
            state.pulling_out &= not boxed_in
            state.queueing &= _is_worth_waiting_for(setup, near)
    if clear:
        state.pit, state.stand_at, state.pulling_out = GOING_OUT, inside, False


@formula
def _must_follow(arrays: DriverArrays, me: int, near: Record, allowed: float) -> bool:
    """Whether it has to stay behind a neighbour in the pit lane, which `allowed` m/s would do."""
    setup, body, state = arrays.setups[me], arrays.bodies[me], arrays.states[me]
    if near.pit == GOING_OUT:
        return True
    if near.pit == STOPPED and arrays.states[near.index].pulling_out:
        if near.gap > 2.0 * _MARGIN and allowed > body.along - 1.0:
            return True
    elif near.pit == COMING_IN and state.pit == COMING_IN:
        # It mustn't slip by on the inside, and then stand in that car's way.
        its_setup, its_state = arrays.setups[near.index], arrays.states[near.index]
        its_place = its_state.stand_at if its_state.has_place else its_setup.box
        in_fast_lane = near.aside < near.widths + _MARGIN
        if in_fast_lane and _bars_swing(its_setup, its_place, setup.box + body.half_length, near):
            return True
    way = -1.0 if state.pit == GOING_OUT else 1.0
    stand_at = state.stand_at if state.has_place else way * 1e9
    return _clearance(setup, body, near, stand_at, way) < 0.0


@stage
def pit_traffic_speed(
    line: CentreLine, arrays: DriverArrays, me: int, count: int, time: float
) -> float:
    """The speed that pit traffic allows. It also picks where to stop, and sets `queueing`."""
    setup, body, state = arrays.setups[me], arrays.bodies[me], arrays.states[me]
    neighbours, limit = arrays.neighbours[:count], math.inf
    state.queueing = state.pit == STOPPED
    if state.pit == COMING_IN:
        _choose_place(line, arrays, me, neighbours)
        state.queueing = not state.has_place
    elif state.pit == STOPPED and time >= state.leave_at:
        _pull_out(line, arrays, me, neighbours)
    if state.pit == STOPPED:
        return 0.0

    for k in range(count):
        near = neighbours[k]
        if near.ahead <= 0.0:
            continue
        allowed = following_speed(setup, body, near)
        if near.in_pit_lane:
            allowed = allowed if _must_follow(arrays, me, near, allowed) else math.inf
        elif near.pit == COMING_IN and state.pit == COMING_IN:
            allowed = max(allowed, body.along - 1.0)  # they drop into one file on the approach
        else:
            continue
        allowed = max(allowed, PUSH_THROUGH_SPEED) if near.light else allowed
        if allowed < min(limit, 1.0):
            state.queueing = _is_worth_waiting_for(setup, near)
        limit = min(limit, allowed)
    return limit


@formula
def is_queue_ahead(neighbours: Records) -> bool:
    """Whether a driver ahead is on its way in."""
    found = False
    for k in range(len(neighbours)):
        found |= neighbours[k].ahead > 0.0 and neighbours[k].pit == COMING_IN
    return found
