"""Racing in traffic: how close to follow, where to be across the road, and when to give way."""

import math

from hairpin.core.drivers.appeal import appeal_cost
from hairpin.core.drivers.path_following import offset_at, speed_at
from hairpin.core.drivers.perception import CREEP, LATERAL_SPEED, is_alongside
from hairpin.core.drivers.state import COMING_IN, STATIONS, DriverArrays
from hairpin.core.math.scalar import lerp, saturate, within
from hairpin.core.route.centre_line import CentreLine, separation, span_at
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

_SIDE_GAP = 0.4  # m between cars side by side: any less, and one is in the other's way
_PARKED_GAP = 1.5  # m more that it likes to give a standing car
STOPPING_GAP = 2.0  # m
PUSH_THROUGH_SPEED = 5.0  # m/s, through cones that leave no way round
_LAG = 0.35  # s from seeing brake lights to slowing
_CANDIDATES = 11  # laterals that are compared, evenly spaced across the road
_NUDGE = 0.06  # to either side of its present lateral, for two more
_FORESIGHT = 3.0  # s: a car that won't be caught up this soon is not yet in the way
_TOLERANCE = 6.0  # m/s that it will lose behind a rival as quick as itself, and stay in line
_TOW, _TOWING, _WAKE = 0.8, 25.0, 50.0  # its worth in m/s, from what speed, and within how many m
_PULLING_OUT = 25.0  # m beyond its headway, within which it starts a pass
_WORST = 15.0  # m/s that a blocked path costs: it would rather brake than squeeze a neighbour
_LIFT = 0.85  # of a lapping car's speed, while that goes by
_LETTING_OUT = 14.0  # m: room for a car to back away from a wreck, and pull out
_SHORT_OF_FOOT = 2.0  # m before a climb, at which it waits
_NO_LIMIT = 1e3


@formula
def _headway(setup: Record) -> float:
    """Seconds behind the car ahead."""
    return lerp(0.55, 0.15, setup.aggression)


@formula
def following_speed(setup: Record, body: Record, near: Record) -> float:
    """The most speed from which it could stop behind a car, if that braked.

    It runs on for its headway t, and then brakes at b: v·t + v² / 2b is all the room that it has.
    """
    # It counts on only some of its braking, since it may be cornering.
    gentle = lerp(0.55, lerp(0.7, 0.9, setup.aggression), saturate(near.speed / 10.0))
    braking, its_speed = gentle * body.braking, max(near.speed - _LAG * near.slowing, 0.0)
    its_run = its_speed * its_speed / (2.0 * max(gentle * near.braking, braking))
    room = its_run + min(near.gap, 3.0 * near.gap) - STOPPING_GAP
    if not near.orderly:  # leave room to steer round it
        room -= 2.0 * body.half_length * saturate(1.0 - near.speed / CREEP)
    lag = braking * lerp(0.6, _headway(setup), saturate((near.speed - 2.0 * near.slowing) / 10.0))
    return float(math.sqrt(lag * lag + 2.0 * braking * max(room, 0.0)) - lag)


@stage
def safe_speed(arrays: DriverArrays, me: int, count: int, heading: float) -> float:
    """The speed that keeps it behind everything that lies in its path."""
    body, setup, state = arrays.bodies[me], arrays.setups[me], arrays.states[me]
    limit, speed = _NO_LIMIT, max(body.along, 0.0)
    for k in range(count):
        near = arrays.neighbours[k]
        if near.ahead <= 0.0 or near.in_pit_lane:  # for that, see `pit_traffic.py`
            continue
        # How far across the road can it get, by the time that it has caught up?
        run = max(near.gap - 0.6 * speed - 2.0 * body.half_length, 0.0)
        shift = 0.5 * min(0.7, LATERAL_SPEED / max(speed, 1.0)) * run
        margin = _SIDE_GAP * (1.0 if near.gap > 0.0 and speed > 2.0 * CREEP else 0.4)
        for j in range(STATIONS):
            station = arrays.stations[k, j]
            row = arrays.path_tables[station.row]
            kept = offset_at(row, setup, state, state.lateral) + state.error
            wanted = offset_at(row, setup, state, state.wanted_lateral)
            later = 0.5 * LATERAL_SPEED * station.time * saturate(near.speed / 10.0)
            reach = shift + later * (j > 0)
            if speed < 2.0 * CREEP:  # then it goes where its nose points
                pointing = within(heading, 0.7) * (1.0 if wanted > kept else -1.0)
                reach = max(reach, pointing * (body.half_length + max(near.gap, 0.0)))
            soon = kept + within(wanted - kept, reach)
            clear = max(station.offset - max(soon, wanted), min(soon, wanted) - station.offset)
            if clear > station.touching + margin:
                continue

            allowed = following_speed(setup, body, near)
            if j > 0:  # their paths have yet to meet, so it has until then to drop behind
                dropping = min(near.gap - 2.0 * STOPPING_GAP, -1.0) / station.time
                allowed = max(allowed, near.speed - _LAG * near.slowing + dropping)
            if abs(wanted - station.offset) > station.touching + _SIDE_GAP:
                allowed = max(allowed, min(CREEP, near.gap - 0.5) * (near.gap > 1.0))
                if speed < CREEP:  # at a crawl, it can judge a near miss
                    allowed = max(allowed, 0.8 * CREEP * saturate(near.off_nose / _SIDE_GAP - 0.6))
            limit = min(limit, max(allowed, PUSH_THROUGH_SPEED) if near.light else allowed)
            break
    return limit


@formula
def _blocking_cost(
    setup: Record, body: Record, state: Record, near: Record, there: Record
) -> float:
    """The cost of being in line with a car: the speed lost, a blue flag, or less for a tow."""
    speed = max(body.along, 0.0)
    if near.ahead <= 0.0:
        return 6.0 if near.lapping and near.closing > -1.0 else 0.0
    following = STOPPING_GAP + 2.0 * body.half_length + speed * _headway(setup)
    slack = max(near.gap - following, 0.0) / (_FORESIGHT + 0.5 * speed / body.braking)
    # A car that is slow only for the corner that it is in, or the queue, is no reason to move.
    hoped = min(max(speed, 10.0), setup.pace * there.line_speed)
    keenness = saturate(near.advantage / lerp(0.03, 0.008, setup.aggression) - 0.5)
    keenness *= saturate(1.0 - (near.gap - following) / _PULLING_OUT)
    hoped += keenness * state.impatience * lerp(3.0, 7.0, setup.aggression)
    hoped -= (1.0 - keenness) * near.orderly * _TOLERANCE
    lost = lerp(0.5, 1.2, setup.aggression) * max(hoped - near.speed - slack, 0.0)
    flat_out = speed > _TOWING and there.line_speed > 1.3 * speed and not near.lapped
    return -_TOW if flat_out and not lost and 2.0 < near.gap < _WAKE else min(lost, _WORST)


@formula
def _traffic_cost(arrays: DriverArrays, me: int, count: int, lateral: float) -> float:
    """The cost of the cars that this lateral would run into, or leave no room."""
    body, setup, state = arrays.bodies[me], arrays.setups[me], arrays.states[me]
    room = lerp(1.2, 0.7, setup.aggression) + 0.008 * abs(body.along)
    lost = intrusion = tow = 0.0
    for k in range(count):
        near = arrays.neighbours[k]
        if not near.alongside and near.blocking_cost == 0.0:
            continue
        side, least = 1.0 if near.offset > body.offset else -1.0, math.inf
        for j in range(STATIONS):
            station = arrays.stations[k, j]
            row = arrays.path_tables[station.row]
            apart = station.offset - offset_at(row, setup, state, lateral)
            least = min(least, abs(apart) - station.touching - _SIDE_GAP)
            if j == 0:
                tow = max(tow, -near.blocking_cost * saturate(1.0 - abs(apart) / near.touching))
            if near.alongside:
                depth = max(station.touching + room - side * apart, 0.0)
                intrusion += depth * (1.0 + depth) / (1.0 + j)
        berth = lerp(_PARKED_GAP, _SIDE_GAP, saturate(near.speed / CREEP))
        lost = max(lost, near.blocking_cost * (saturate(1.0 - least / berth) + (least < 0.0)) / 2.0)
    return 8.0 * intrusion + lost + _TOW - tow


@formula
def _corner_cost(here: Record, soon: Record, later: Record, lateral: float, speed: float) -> float:
    """The cost of a lateral's tighter corners. It is high if it is too late to brake for them."""
    lost = 0.0
    for row in (here, soon, later):
        lost += max(min(row.line_speed, speed + 5.0) - speed_at(row, lateral), 0.0)
    return 0.2 * lost + 2.0 * max(speed - speed_at(here, lateral) - 0.5, 0.0)


@stage
def choose_lateral(
    line: CentreLine, arrays: DriverArrays, me: int, count: int, appeals: int
) -> float:
    """The lateral that costs least, among so many neighbours and appeals. Costs are in m/s."""
    body, setup, state = arrays.bodies[me], arrays.setups[me], arrays.states[me]
    speed, table = max(body.along, 0.0), arrays.path_tables[setup.first_row : setup.end_row]
    here, soon = table[span_at(line, body.place)[0]], table[span_at(line, body.place + speed)[0]]
    later = table[span_at(line, body.place + 2.0 * speed)[0]]
    home, pull = (setup.pit_side, 12.0) if state.pit == COMING_IN else (0.0, 0.7)

    bothered = appeals > 0
    for k in range(count):
        near = arrays.neighbours[k]
        there = arrays.path_tables[arrays.stations[k, 0].row]
        near.blocking_cost = _blocking_cost(setup, body, state, near, there)
        near.blocking_cost *= state.pit != COMING_IN or not near.orderly  # it queues to come in
        let_in = state.pit == COMING_IN and near.orderly and near.ahead < 0.0 < near.gap
        follows_in = state.pit == near.pit == COMING_IN and near.ahead > 0.0 and near.gap > 1.0
        in_file = follows_in or (let_in and near.closing < 6.0)
        near.alongside = is_alongside(body, near) and not in_file
        bothered |= near.alongside != 0 or near.blocking_cost != 0.0
    if not bothered and (state.wanted_lateral == home or not home):
        return float(home)

    best, least = home, math.inf
    for choice in range(_CANDIDATES + 3):
        lateral = 2.0 * choice / (_CANDIDATES - 1) - 1.0
        if choice >= _CANDIDATES:
            lateral = within(state.wanted_lateral + _NUDGE * (choice - _CANDIDATES - 1), 1.0)
        lateral = lateral if lateral == home else within(lateral, setup.outermost)
        change = abs(lateral - state.wanted_lateral)
        cost = pull * abs(lateral - home) + 0.35 * change + 0.3 * (change > 2.0 * _NUDGE)
        cost += _corner_cost(here, soon, later, lateral, speed / setup.pace)
        if appeals and cost < least:
            cost += appeal_cost(arrays.appeals, appeals, lateral)
        if cost < least:
            cost += _traffic_cost(arrays, me, count, lateral)
        if cost < least:
            best, least = lateral, cost
    return float(best)


@formula
def courteous_speed(body: Record, neighbours: Records, joining: bool, aim: float) -> float:
    """A speed limit, to let a lapping car by, or to wait for a gap to join the road at `aim`.

    It also stops for a driver who has long been boxed in, if it can do so gently. On a short lap,
    there might otherwise never be a gap.
    """
    limit = _NO_LIMIT
    for k in range(len(neighbours)):
        near = neighbours[k]
        if near.left_waiting and near.ahead > 0.0 and near.gap > 0.5 * _LETTING_OUT:
            stopping = math.sqrt(0.6 * body.braking * max(near.gap - _LETTING_OUT, 0.0))
            limit = min(limit, stopping if stopping > body.along - 3.0 else _NO_LIMIT)
        apart = abs(near.offset - body.offset) > near.touching
        if near.lapping and apart and near.ahead < body.half_length and near.gap < 1.2 * body.along:
            limit = min(limit, max(_LIFT * near.speed, body.along - 1.0, 2.0 * CREEP))
        coming = near.ahead < 0.0 and near.closing > 2.0 and near.gap < 5.0 + 2.5 * near.closing
        beyond = (near.offset - aim) * (1.0 if aim > body.offset else -1.0)
        crossing = apart and -abs(aim - body.offset) < beyond < near.touching + 0.5
        if joining and coming and crossing and not near.in_pit_lane:
            limit = min(limit, max(body.along - 2.0, 0.0))
    return limit


@formula
def climbing_speed(line: CentreLine, arrays: DriverArrays, me: int, here: Record) -> float:
    """A speed limit that holds it at the foot of a steep climb, until the car ahead is well up.

    A car that has to slow on such a climb may stall, and not start again.
    """
    body, to_foot = arrays.bodies[me], separation(line, arrays.bodies[me].place, here.climb_foot)
    stopping = math.sqrt(0.6 * body.braking * max(to_foot - _SHORT_OF_FOOT, 0.0))
    if not (here.climb_gap and body.solid) or to_foot < 0.0 or stopping < body.along - 3.0:
        return _NO_LIMIT
    for n in range(len(arrays.bodies)):
        other = arrays.bodies[n]
        is_going = other.along > 0.5
        if n < len(arrays.states) and arrays.setups[n].active:  # or is trying to, unlike a wreck
            is_going |= arrays.states[n].stuck_for > 0.0 or arrays.states[n].backing_for > 0.0
        is_there = other.slot >= 0 and other.solid != 0 and other.group == body.group
        ahead = separation(line, body.place, other.place)
        if is_going and is_there and 0.0 < ahead < here.climb_gap:
            return stopping
    return _NO_LIMIT


@formula
def conceding_speed(setup: Record, body: Record, neighbours: Records) -> float:
    """A speed limit, side by side into a corner, for the slower driver or else the one behind."""
    limit = _NO_LIMIT
    for k in range(len(neighbours)):
        near = neighbours[k]
        outclassed = near.outclasses and near.ahead > -1.5 * body.half_length
        outplaced = near.ahead > 0.0 and near.advantage < lerp(0.02, 0.004, setup.aggression)
        beside = near.gap < 1.5 and (outclassed or outplaced)
        if beside and near.orderly and near.speed > body.along - 3.0:
            limit = min(limit, max(near.speed - 2.0, body.along - 1.0, 0.8 * near.speed, 8.0))
    return limit


@formula
def merging_speed(body: Record, neighbours: Records, side: float) -> float:
    """A speed limit that drops it behind any racing car on the side that it must cross to."""
    limit = _NO_LIMIT
    for k in range(len(neighbours)):
        near = neighbours[k]
        beside = near.alongside and side * (near.offset - body.offset) > 0.5 * near.touching
        if beside and near.pit != COMING_IN:
            limit = min(limit, max(near.speed - 5.0, body.along - 2.0, CREEP))
    return limit


@formula
def is_queueing(body: Record, neighbours: Records) -> bool:
    """Whether the car just in front is waiting its turn, or pulling away."""
    for k in range(len(neighbours)):
        near = neighbours[k]
        close = near.ahead > 0.0 and near.gap < 2.0 * (STOPPING_GAP + body.half_length)
        in_line = abs(near.offset - body.offset) < near.touching
        if close and in_line and (near.queueing or near.speed > 0.5):
            return True
    return False


@formula
def is_anyone_passing(neighbours: Records) -> bool:
    """Whether a car is going by, or is coming too fast to pull out in front of."""
    for k in range(len(neighbours)):
        near = neighbours[k]
        if near.speed > 1.0 and (near.alongside or near.gap < 5.0 + near.speed):
            return True
    return False


@formula
def is_hemmed_in(body: Record, neighbours: Records, heading: float) -> bool:
    """Whether a car that backed away would soon hit another."""
    for k in range(len(neighbours)):
        near = neighbours[k]
        behind = near.ahead < 0.0 if abs(heading) < 0.5 * math.pi else near.ahead > 0.0
        in_line = abs(near.offset - body.offset) < near.touching + 0.5
        if behind and in_line and near.gap < 0.8 + 0.8 * abs(body.along) and near.braking > 0.0:
            return True
    return False
