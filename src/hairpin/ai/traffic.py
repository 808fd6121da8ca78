"""Other cars: how close to follow, and which lane to take.

A *lane* is a distance to the left of the driver's line. So is a car's *side*: where it really is.
"""

import math

from hairpin.ai.route import Bearing, row_at
from hairpin.base.arrays import Record, Records
from hairpin.base.compiler import formula, stage
from hairpin.base.maths import clamp, lerp, saturate, within
from hairpin.track.centre_line import CentreLine, separation

_ELBOW_ROOM = 0.45  # m between cars side by side: any less, and one is in the other's way
_WIDE_BERTH = 1.5  # m more that it likes to give a standing car
_STOPPING_GAP = 2.0  # m
_GENTLE = 0.6  # the share of its braking that a driver counts on, since it may be cornering
_CREEP = 2.5  # m/s, when easing out round a standing car
_LANES = 9  # that are weighed up, from one side of the road to the other
_FORESIGHT = 3.0  # s: a car that won't be caught up this soon is not yet in the way
_NO_LIMIT = 1e3


@formula
def lane_change_slope(speed: float) -> float:
    """Metres sideways for each metre forward, when changing lane."""
    return min(0.7, 1.8 / max(speed, 1.0))


@formula
def _headway(setup: Record) -> float:
    """Seconds behind the car ahead."""
    return lerp(0.6, 0.3, setup.aggression)


@stage
def look_around(line: CentreLine, plan: Records, bodies: Records, me: int, seen: Records) -> int:
    """Fill `seen` with the cars that matter to this one, and return how many they are."""
    body, count = bodies[me], 0
    for n in range(len(bodies)):
        other = bodies[n]
        ahead = separation(line, body.place, other.place)
        chaser, chased = (body, other) if ahead > 0.0 else (other, body)
        closing = chaser.along - max(chased.along, 0.0)
        sight = (
            30.0
            + 1.5 * abs(chaser.along)
            + max(closing, 0.0) * (3.0 + chaser.along / chaser.braking)
        )
        if n == me or not other.solid or other.group != body.group or abs(ahead) > sight:
            continue
        near = seen[count]
        count += 1
        near.ahead, near.closing, near.queueing = ahead, closing, other.queueing
        near.gap = abs(ahead) - body.reach_along - other.reach_along
        near.side = other.offset - plan[row_at(line, plan, other.place)].offset
        near.next_side = near.side + within(other.aim - other.offset, 1.5)
        near.touching = body.half_lane + other.reach_across
        near.speed, near.braking = max(other.along, 0.0), other.braking
    return count


@formula
def safe_speed(setup: Record, body: Record, seen: Records, bearing: Bearing, lane: float) -> float:
    """The most speed from which it could stop behind any car in its path, if that braked.

    It runs on for its headway t, and then brakes at b: v·t + v² / 2b is all the room that it has.
    """
    limit, speed, braking = _NO_LIMIT, max(body.along, 0.0), _GENTLE * body.braking
    lag, side = braking * _headway(setup), bearing.side
    for n in range(len(seen)):
        near = seen[n]
        # Where will each of them be across the road, by the time that this one has caught up?
        run = max(near.gap - 0.6 * speed - 2.0 * body.half_length, 0.0)
        shift = 0.5 * lane_change_slope(speed) * run
        if speed < 2.0 * _CREEP:  # then it goes where its nose points
            pointing = within(bearing.heading, 0.7) * (1.0 if lane > side else -1.0)
            shift = max(shift, pointing * (body.half_length + max(near.gap, 0.0)))
        next_side = side + within(lane - side, shift)
        to_the_left = min(near.side, near.next_side) - max(next_side, lane)
        to_the_right = min(next_side, lane) - max(near.side, near.next_side)
        margin = _ELBOW_ROOM * (1.0 if near.gap > 0.0 and speed > 2.0 * _CREEP else 0.2)
        if near.ahead <= 0.0 or max(to_the_left, to_the_right) > near.touching + margin:
            continue

        its_run = near.speed * near.speed / (2.0 * max(_GENTLE * near.braking, braking))
        room = its_run + min(near.gap, 3.0 * near.gap) - _STOPPING_GAP
        if not near.queueing:  # leave room to steer round it
            room -= 2.0 * body.half_length * saturate(1.0 - near.speed / _CREEP)
        allowed = math.sqrt(lag * lag + 2.0 * braking * max(room, 0.0)) - lag
        easing_out = near.gap > 0.7 and abs(lane - near.side) > near.touching + _ELBOW_ROOM
        limit = min(limit, max(allowed, _CREEP) if easing_out else allowed)
    return limit


@formula
def _speed_lost(setup: Record, body: Record, near: Record, lane: float, hoped: float) -> float:
    """How much slower than it hopes to go a car ahead would make it, in this lane."""
    speed = max(body.along, 0.0)
    following = _STOPPING_GAP + 2.0 * body.half_length + 1.2 * speed * _headway(setup)
    slack = max(near.gap - following, 0.0) / (_FORESIGHT + 0.5 * speed / body.braking)
    clear = abs(lane - near.side) - near.touching - _ELBOW_ROOM
    berth = lerp(_WIDE_BERTH, _ELBOW_ROOM, saturate(near.speed / _CREEP))
    in_the_way = saturate(1.0 - clear / berth)
    return in_the_way * max(hoped - near.speed - slack, 0.0) if near.ahead > 0.0 else 0.0


@formula
def _intrusion(body: Record, near: Record, side: float, lane: float) -> float:
    """How far this lane lies into the room of a car that is alongside, or soon will be."""
    closing = max(near.closing, 0.0)
    close = near.gap < 1.0 + 0.1 * abs(body.along) + closing * (1.5 + closing / body.braking)
    beside = near.gap < 0.0 or abs(side - near.side) > 0.6 * near.touching
    sign = 1.0 if near.side > side else -1.0
    clear = sign * (near.side - lane)
    if near.ahead > 0.0:  # the car in front has first claim on the lane that it is making for
        clear = min(clear, sign * (near.next_side - lane))
    return float(near.touching + 2.0 * _ELBOW_ROOM - clear) if close and beside else 0.0


@formula
def choose_lane(
    setup: Record,
    body: Record,
    seen: Records,
    room: tuple[float, float],
    side: float,
    lane: float,
    hoped: float,
) -> float:
    """The lane that costs least, given the `room` to left and right. Costs are in m/s."""
    best, least = lane, math.inf
    for choice in range(_LANES + 1):
        share = 2.0 * choice / (_LANES - 1) - 1.0
        trial = share * (room[0] if share > 0.0 else room[1])
        trial = clamp(lane, -room[1], room[0]) if choice == _LANES else trial
        lost = intrusion = 0.0
        for n in range(len(seen)):
            lost = max(lost, _speed_lost(setup, body, seen[n], trial, hoped))
            intrusion = max(intrusion, _intrusion(body, seen[n], side, trial))
        untidiness = 0.25 * abs(trial) + 0.15 * abs(trial - lane)
        cost = 100.0 * intrusion + lost * lerp(0.4, 1.2, setup.aggression) + untidiness
        if cost < least:
            best, least = trial, cost
    return best


@formula
def is_queueing(body: Record, seen: Records) -> bool:
    """Whether a car just ahead is waiting its turn, or pulling away."""
    for n in range(len(seen)):
        near = seen[n]
        close = near.ahead > 0.0 and near.gap < 2.0 * (_STOPPING_GAP + body.half_length)
        if close and (near.queueing or near.speed > 0.5):
            return True
    return False


@formula
def is_anyone_behind(seen: Records, side: float) -> bool:
    """Whether a car that backed up the road would soon hit another."""
    for n in range(len(seen)):
        near = seen[n]
        if near.ahead < 0.0 and near.gap < 1.0 and abs(near.side - side) < near.touching + 0.5:
            return True
    return False
