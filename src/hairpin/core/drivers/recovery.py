"""Recovery: turning round, and reversing away from whatever has stopped the car."""

import math

from hairpin.core.route.centre_line import CentreLine, widths_at
from hairpin.jit.decorators import formula
from hairpin.util.arrays import Record

CROSSWAYS = 1.2  # radians from its path: beyond this, it simply turns on full lock
_STRAIGHT_ENOUGH = 0.6  # radians
_STUCK_AFTER, _BLOCKED_AFTER = 0.8, 2.5  # s
_LEAST_BACKING, _MOST_BACKING = 1.5, 4.0  # s


@formula
def way_to_turn(line: CentreLine, body: Record, heading: float) -> float:
    """1 to turn left, or -1. Facing almost backwards, it turns towards the wider side."""
    left, right = widths_at(line, body.place)
    begun = 8.0 * (math.pi - abs(heading)) * (1.0 if heading > 0.0 else -1.0)
    wider = 0.5 * (left - right) - body.offset if abs(heading) > 2.4 else 0.0
    return -1.0 if begun + wider > 0.0 else 1.0


@formula
def is_reversing(
    line: CentreLine, body: Record, state: Record, heading: float, stuck: bool, dt: float
) -> bool:
    """Whether to reverse: it does if stuck, or with no room to turn, until it faces its path."""
    left, right = widths_at(line, body.place)
    before, behind = left - body.offset, right + body.offset
    if heading < 0.0:
        before, behind = behind, before
    state.stuck_for = state.stuck_for + dt if stuck else 0.0
    given_up = state.stuck_for > (_BLOCKED_AFTER if state.blocked else _STUCK_AFTER)
    if state.backing_for > 0.0:
        state.backing_for += dt
        turned = abs(heading) < _STRAIGHT_ENOUGH or behind < body.half_length + 1.0
        done = turned and state.backing_for > _LEAST_BACKING and body.forward_speed < -1.0
        if done or given_up or state.backing_for > _MOST_BACKING:
            state.backing_for = state.stuck_for = 0.0
    else:
        crossways = 1.0 < abs(heading) < 2.4 and body.forward_speed > 0.5
        if given_up or (crossways and before < body.half_length + 0.2 * body.forward_speed):
            state.backing_for, state.stuck_for = dt, 0.0
    return bool(state.backing_for > 0.0)
