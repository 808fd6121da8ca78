"""Other cars: how close to follow, and which lane to take."""

import math

from hairpin.ai.route import Bearing, row_at
from hairpin.base.arrays import Record, Records
from hairpin.base.compiler import formula, stage
from hairpin.base.maths import clamp, lerp, within
from hairpin.track.centre_line import CentreLine, separation

_ELBOW_ROOM = 0.45  # m between cars side by side: any less, and one is in the other's way
_STOPPING_GAP = 2.0  # m behind a car, and a car's length more if that is standing still
_CREEP = 2.5  # m/s, when easing out round a standing car
_LANES = 9  # that are weighed up, from one side of the road to the other
_FORESIGHT = 3.0  # s: a car that won't be caught up this soon is not yet in the way
_NO_LIMIT = 1e3


@formula
def lane_change_slope(speed: float) -> float:
    """Metres sideways for each metre forward, when changing lane."""
    return min(0.5, 1.8 / max(speed, 1.0))


@formula
def _headway(setup: Record) -> float:
    """Seconds behind the car ahead."""
    return lerp(0.6, 0.3, setup.aggression)


@formula
def _side_of(line: CentreLine, plan: Records, other: Record) -> float:
    """How far another car is to the left of this plan's line."""
    return float(other.offset - plan[row_at(line, plan, other.place)].offset)


@stage
def safe_speed(
    line: CentreLine,
    plan: Records,
    setup: Record,
    bodies: Records,
    me: int,
    side: float,
    lane: float,
) -> float:
    """The most speed from which it could stop if any car in its path braked as hard as it can.

    It runs on for its headway t, and then brakes at b: v·t + v² / 2b is all the room that it has.
    """
    body, limit = bodies[me], _NO_LIMIT
    speed, braking = max(body.along, 0.0), 0.6 * body.braking
    sight = 20.0 + speed * (1.0 + speed / (2.0 * braking))
    for n in range(len(bodies)):
        other = bodies[n]
        ahead = separation(line, body.place, other.place)
        if n == me or not other.solid or not 0.0 < ahead < sight:
            continue
        gap, its_side = ahead - body.reach_along - other.reach_along, _side_of(line, plan, other)
        its_speed, need = max(other.along, 0.0), body.half_width + other.reach_across + _ELBOW_ROOM
        # Where will each of them be across the road, by the time that this one has caught up?
        run = max(gap - 0.6 * speed - 2.0 * body.half_length, 0.0)
        soon = side + within(lane - side, 0.5 * lane_change_slope(speed) * run)
        its_soon = its_side + within(0.7 * other.across, 1.5)
        apart = max(
            min(its_side, its_soon) - max(soon, lane), min(soon, lane) - max(its_side, its_soon)
        )
        if apart > need or (gap < 0.0 and apart > need - 0.8 * _ELBOW_ROOM):
            continue
        standing_back = 2.0 * body.half_length * max(1.0 - its_speed / _CREEP, 0.0)
        its_run = its_speed * its_speed / (2.0 * max(0.6 * other.braking, braking))
        room, lag = gap - _STOPPING_GAP - standing_back + its_run, braking * _headway(setup)
        allowed = math.sqrt(lag * lag + 2.0 * braking * max(room, 0.0)) - lag
        easing_out = gap > 0.5 and abs(lane - its_side) > need
        limit = min(limit, max(allowed, _CREEP) if easing_out else allowed)
    return limit


@stage
def choose_lane(
    line: CentreLine,
    plan: Records,
    setup: Record,
    bodies: Records,
    me: int,
    bearing: Bearing,
    lane: float,
    wanted_speed: float,
) -> float:
    """The lane that costs least. Costs are in m/s: a lane costs the speed that it would lose."""
    body, point, side = bodies[me], plan[bearing.row], bearing.side
    speed, best, least = max(body.along, 0.0), lane, math.inf
    following = _STOPPING_GAP + 2.0 * body.half_length + 1.2 * speed * _headway(setup)
    for choice in range(_LANES + 1):
        share = 2.0 * choice / (_LANES - 1) - 1.0
        trial = share * (point.room_left if share > 0.0 else point.room_right)
        trial = clamp(lane, -point.room_right, point.room_left) if choice == _LANES else trial
        held_up = danger = 0.0
        for n in range(len(bodies)):
            other = bodies[n]
            ahead = separation(line, body.place, other.place)
            if n == me or not other.solid or abs(ahead) > 30.0 + 6.0 * max(speed, other.along):
                continue
            gap, its_side = (
                abs(ahead) - body.reach_along - other.reach_along,
                _side_of(line, plan, other),
            )
            need = body.half_width + other.reach_across + 2.0 * _ELBOW_ROOM
            closing = speed - other.along if ahead > 0.0 else other.along - speed
            if ahead > 0.0 and abs(trial - its_side) < need:
                lost = (
                    wanted_speed
                    - other.along
                    - max(gap - following, 0.0) / (_FORESIGHT + speed / body.braking / 2.0)
                )
                held_up = max(
                    held_up, lost * min(1.0, (need - abs(trial - its_side)) / _ELBOW_ROOM)
                )
            # It must not move across a car that is alongside, or soon will be.
            beside = abs(side - its_side) > body.half_width + other.half_width - _ELBOW_ROOM
            close = gap < 1.0 + 0.1 * speed + max(closing, 0.0) * (1.5 + closing / body.braking)
            if beside and close:
                clear = its_side - trial if its_side > side else trial - its_side
                danger = max(danger, need - clear)
        untidiness = 0.25 * abs(trial) + 0.15 * abs(trial - lane)
        cost = 100.0 * danger + held_up * lerp(0.4, 1.2, setup.aggression) + untidiness
        if cost < least:
            best, least = trial, cost
    return best


@formula
def is_anyone_behind(line: CentreLine, bodies: Records, me: int) -> bool:
    """Whether a car that reversed would soon hit another."""
    body = bodies[me]
    for n in range(len(bodies)):
        other = bodies[n]
        x, y = other.x - body.x, other.y - body.y
        behind = -x * body.forward_x - y * body.forward_y
        aside = abs(y * body.forward_x - x * body.forward_y)
        in_reach = 0.0 < behind < body.half_length + other.half_length + _STOPPING_GAP
        same_road = abs(separation(line, body.place, other.place)) < 30.0
        if other.solid and in_reach and same_road and aside < body.half_width + other.half_length:
            return True
    return False
