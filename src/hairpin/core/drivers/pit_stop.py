"""A pit stop: come in, keep to the limit, swing into the box, and go out again.

The pit lane has two lanes: the *fast lane*, and beside it the *working lane*, where the boxes are.
A *swing* is the S-bend from one to the other. A place in the pit lane is given as metres past the
entry, and metres *aside* from the fast lane.
"""

import math

from hairpin.core.drivers.state import CALLED, COMING_IN, GOING_OUT, RACING, STOPPED
from hairpin.core.math.scalar import atan2, lerp, saturate
from hairpin.core.route.centre_line import CentreLine, separation, wrap
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record

_BRAKING_USED = 0.55
_CROSSING = 5.0  # s that it takes to get across the road
_EARLY = 0.5  # s by which it slows too soon, since it is always a little late
_STEERING_EARLY = 0.15  # s
_UNDER_LIMIT = 0.96
_AT_BOX, _NEAR_BOX = 0.6, 1.5  # m; the second will do if the car ahead leaves no more room


@formula
def past_entry(line: CentreLine, setup: Record, place: float) -> float:
    """How far a place lies beyond the pit lane's entry. Negative on the approach."""
    half = float(0.5 * setup.pit_length)
    return separation(line, setup.pit_entry + half, place) + half


@formula
def entry_length(line: CentreLine, setup: Record) -> float:
    """From the entry to where the speed limit starts."""
    return wrap(line, line.limit_start - setup.pit_entry)


@formula
def swing_start(setup: Record, stand_at: float) -> float:
    """Where it must leave the fast lane, to stand at a place in the working lane."""
    return float(stand_at - setup.run_in - setup.swing_length)


@formula
def _swung(setup: Record, stand_at: float, way: float, inside: float) -> float:
    """The share of a swing that lies between the fast lane and a place. It may be beyond 0 to 1."""
    start = swing_start(setup, stand_at) if way > 0.0 else stand_at + setup.swing_length
    return float(way * (inside - start) / setup.swing_length)


@formula
def aside_at(setup: Record, stand_at: float, way: float, inside: float) -> float:
    """How far aside its path is at a place. `way` is 1 on a swing in, and -1 on one out."""
    share = saturate(_swung(setup, stand_at, way, inside))
    return float(setup.box_aside * share * share * (3.0 - 2.0 * share))


@formula
def swing(
    line: CentreLine, setup: Record, state: Record, body: Record
) -> tuple[float, float, float]:
    """How far left of the fast lane its path is; the angle between them; the path's curvature."""
    if state.pit < COMING_IN or not state.has_place:
        return 0.0, 0.0, 0.0
    way = -1.0 if state.pit == GOING_OUT else 1.0
    inside = past_entry(line, setup, body.place)
    share, rate = saturate(_swung(setup, state.stand_at, way, inside)), way / setup.swing_length
    aside = setup.pit_side * setup.box_aside
    slope = aside * 6.0 * share * (1.0 - share) * rate
    soon = _swung(setup, state.stand_at, way, inside + _STEERING_EARLY * body.forward_speed)
    bend = aside * (6.0 - 12.0 * soon) * rate * rate if 0.0 < soon <= 1.0 else 0.0
    secant = math.sqrt(1.0 + slope * slope)
    left = setup.pit_side * aside_at(setup, state.stand_at, way, inside)
    return left, atan2(slope, 1.0), bend / secant**3


@formula
def _slowing_to(speed: float, distance: float, braking: float) -> float:
    return math.sqrt(speed * speed + 2.0 * braking * max(distance, 0.0))


@formula
def swinging_speed(setup: Record, body: Record, to_swing: float) -> float:
    """The most speed from which it can slow for a swing that starts this far ahead."""
    room = to_swing - _EARLY * abs(body.forward_speed)
    return _slowing_to(setup.swing_speed, room, _BRAKING_USED * body.braking)


@formula
def _is_time_to_come_in(line: CentreLine, setup: Record, body: Record, state: Record) -> bool:
    """Whether to start for the pit entry now. If it is too late to brake, it waits a lap."""
    speed, limit = abs(body.forward_speed), _UNDER_LIMIT * setup.pit_speed
    to_entry = -past_entry(line, setup, body.place)
    slowing = (speed * speed - limit * limit) / (2.0 * _BRAKING_USED * body.braking)
    slowing += _EARLY * speed - entry_length(line, setup)
    needed = max(slowing, _CROSSING * speed)
    started = body.place + to_entry >= 0.0  # the grid may reach back beyond the entry
    near = to_entry < needed + 2.0 * speed + 30.0 or state.queue_ahead
    return bool(started and near and to_entry > max(0.8 * slowing, 0.5 * needed))


@stage
def update_pit_stop(
    line: CentreLine, setup: Record, body: Record, state: Record, time: float
) -> float:
    """Move the stop on to its next step, if that is due. Returns the speed that it allows.

    Where to pull in, and when to pull out, depend on the traffic: see `pit_traffic.py`.
    """
    if state.pit == CALLED:
        if not _is_time_to_come_in(line, setup, body, state):
            return math.inf
        state.pit, state.has_place, state.stand_at = COMING_IN, True, setup.box

    speed, braking = abs(body.forward_speed), _BRAKING_USED * body.braking
    inside, taper = past_entry(line, setup, body.place), entry_length(line, setup)
    to_box = setup.box - inside
    if state.pit == COMING_IN:
        if inside > 0.2 * taper and state.lateral * setup.pit_side < 0.8:
            state.pit = CALLED
        elif to_box < -setup.swing_length:
            state.pit, state.stand_at = GOING_OUT, inside
        elif to_box < (_NEAR_BOX if state.blocked else _AT_BOX) and speed < 0.05:
            state.pit, state.leave_at = STOPPED, time + state.stop_seconds
    elif state.pit == GOING_OUT and not 0.0 < inside < setup.pit_length:
        state.pit = CALLED if state.called_again else RACING
        state.called_again = False

    if state.pit < COMING_IN or inside > taper + line.limit_length + 1.0:
        return math.inf
    limit = _UNDER_LIMIT * setup.pit_speed
    allowed = _slowing_to(limit, taper - inside - _EARLY * speed, braking)
    if state.pit == GOING_OUT:
        swinging = inside < state.stand_at + 0.8 * setup.swing_length
        return min(allowed, setup.swing_speed) if swinging else allowed
    if state.has_place and inside < state.stand_at:
        to_swing = swing_start(setup, state.stand_at) - inside
        allowed = min(allowed, swinging_speed(setup, body, to_swing))
    to_stop = to_box if state.has_place else state.stand_at - inside
    if to_stop < _AT_BOX or state.pit == STOPPED:
        return 0.0
    # It brakes as usual until it is slow, and then gently, so as to stop on the spot.
    gently = _slowing_to(0.0, to_stop - 0.4 * speed, min(braking, 2.0))
    stopping = max(gently, swinging_speed(setup, body, to_stop - 14.0) * (to_stop > 14.0))
    return min(allowed, lerp(0.8, stopping, saturate(stopping - 0.8)))
