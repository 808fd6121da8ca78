"""A pit stop: come in, keep to the limit, swing into the box, wait, and go out again."""

import math

from hairpin.ai.state import CALLED, COMING_IN, GOING_OUT, RACING, STOPPED
from hairpin.base.arrays import Record
from hairpin.base.compiler import formula, stage
from hairpin.base.maths import lerp, saturate
from hairpin.track.centre_line import CentreLine, separation, wrap

_BRAKING_USED = 0.55
_CROSSING = 5.0  # s that it takes to get across the road
_EARLY = 0.5  # s by which it slows too soon, since it is always a little late
_UNDER_LIMIT = 0.96
_SWINGING = 5.5  # m/s, into the box and out of it
_AT_BOX = 0.6  # m


@formula
def past_entry(line: CentreLine, setup: Record, place: float) -> float:
    """How far a place lies beyond the pit lane's entry. Negative on the approach."""
    half = float(0.5 * setup.pit_length)
    return separation(line, setup.pit_entry + half, place) + half


@formula
def swing(
    line: CentreLine, setup: Record, mind: Record, place: float
) -> tuple[float, float, float]:
    """How far the way through its box lies to the left of the pit lane's; its slope; its bend."""
    beyond = separation(line, setup.box_place, place)
    share = 1.0 - abs(beyond) / setup.swing_length
    if mind.pit < COMING_IN or share <= 0.0:
        return 0.0, 0.0, 0.0
    aside, rate = setup.box_aside, (-1.0 if beyond > 0.0 else 1.0) / setup.swing_length
    return (
        aside * share * share * (3.0 - 2.0 * share),
        aside * 6.0 * share * (1.0 - share) * rate,
        aside * (6.0 - 12.0 * share) * rate * rate,
    )


@formula
def _slowing_to(speed: float, distance: float, braking: float) -> float:
    return math.sqrt(speed * speed + 2.0 * braking * max(distance, 0.0))


@stage
def follow_stop(line: CentreLine, setup: Record, body: Record, mind: Record, time: float) -> float:
    """Move the stop on to its next step, if that is due. Returns the speed that it allows."""
    speed, braking = abs(body.forward_speed), _BRAKING_USED * body.braking
    inside, limit = past_entry(line, setup, body.place), _UNDER_LIMIT * setup.pit_speed
    taper = wrap(line, line.limit_start - setup.pit_entry)
    to_box = past_entry(line, setup, setup.box_place) - inside

    if mind.pit == CALLED:  # too late for this lap means the next
        slowing = (speed * speed - limit * limit) / (2.0 * braking) + _EARLY * speed - taper
        needed = max(slowing, _CROSSING * speed)
        if not max(0.8 * slowing, 0.5 * needed) < -inside < needed + 2.0 * speed + 30.0:
            return math.inf
        mind.pit = COMING_IN
    missed = inside > 0.2 * taper and mind.lane * setup.pit_side < 0.8
    if mind.pit == COMING_IN and (missed or to_box < -setup.swing_length):
        mind.pit = CALLED if missed else GOING_OUT
    elif mind.pit == COMING_IN and to_box < _AT_BOX and speed < 0.05:
        mind.pit, mind.leave_at = STOPPED, time + mind.stop_seconds
    elif mind.pit == STOPPED and time >= mind.leave_at:
        mind.pit = GOING_OUT
    elif mind.pit == GOING_OUT and not 0.0 < inside < setup.pit_length:
        mind.pit = CALLED if mind.called_again else RACING
        mind.called_again = False

    if mind.pit < COMING_IN or inside > taper + line.limit_length + 1.0:
        return math.inf
    allowed = _slowing_to(limit, taper - inside - _EARLY * speed, braking)
    if to_box > -0.7 * setup.swing_length:
        to_swing = to_box - setup.swing_length - _EARLY * speed
        allowed = min(allowed, _slowing_to(_SWINGING, to_swing, braking))
    if mind.pit == GOING_OUT:
        return allowed
    stopping = _slowing_to(0.0, to_box - 0.4 * speed, min(braking, 2.0))
    near = lerp(0.8, stopping, saturate(stopping - 0.8))
    return min(allowed, near) if to_box >= _AT_BOX and mind.pit == COMING_IN else 0.0
