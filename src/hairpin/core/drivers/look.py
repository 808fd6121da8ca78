"""Looking round: what is near a driver, and where each thing will be when they meet.

Paths cross from side to side of the road, so cars are compared at a few *stations* along it.
"""

from hairpin.core.drivers.lane_reading import lane_offset
from hairpin.core.drivers.pits import entry_length, past_entry
from hairpin.core.drivers.state import ANY_GROUP, COMING_IN, RACING, STATIONS, DriverArrays
from hairpin.core.math.scalar import lerp, saturate, within
from hairpin.core.route.centre_line import CentreLine, separation, span_at
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record

SIDESTEP = 2.0  # m/s across the road, when changing lane
CREEP = 2.5  # m/s, when easing out round a standing car
_MIRRORS = 0.7  # s behind: it doesn't cut across a much faster car that is this close
_HORIZON = 1.8  # s for which a meeting is foreseen
_UNKNOWN_ADVANTAGE = 0.05  # it will try to pass anyone else who holds it up
_LONG_WAIT, _HOPELESS_WAIT = 6.0, 25.0  # s: between these, a driver is let out into the traffic
_PIT_QUEUE = 8.0  # m/s: a slower car that is on its way in is queueing
_LIGHT = 0.03  # of its own mass: a prop that it may push aside, if there is no way round


@formula
def _is_in_sight(body: Record, ahead: float, other: Record) -> bool:
    chaser, chased = (body, other) if ahead > 0.0 else (other, body)
    closing = max(chaser.along - max(chased.along, 0.0), 0.0)
    following = (1.2 if ahead > 0.0 else 0.6) * abs(chaser.along)
    sight = 25.0 + following + closing * (2.5 + chaser.along / max(chaser.braking, 0.1))
    meets = other.solid and (other.group == body.group or other.group == ANY_GROUP)
    return bool(meets and abs(ahead) < sight)


@formula
def _off_nose(body: Record, other: Record) -> float:
    """The room between another car and the strip of ground that lies dead ahead of this one."""
    left = (other.y - body.y) * body.forward_x - (other.x - body.x) * body.forward_y
    cos = abs(body.forward_x * other.forward_x + body.forward_y * other.forward_y)
    sin = abs(body.forward_x * other.forward_y - body.forward_y * other.forward_x)
    return float(abs(left) - body.half_width - other.half_length * sin - other.half_width * cos)


@formula
def _notice(body: Record, ahead: float, other: Record, near: Record) -> None:
    near.ahead, near.offset, near.queueing = ahead, other.offset, other.queueing
    near.gap = (
        abs(ahead) * 0.5 * (body.stretch + other.stretch) - body.reach_along - other.reach_along
    )
    near.touching = body.half_lane + other.reach_across
    near.speed, near.braking, near.slowing = max(other.along, 0.0), other.braking, other.slowing
    near.closing = body.along - near.speed if ahead > 0.0 else near.speed - max(body.along, 0.0)
    near.light, near.alongside = other.mass < _LIGHT * body.mass, False
    near.off_nose = _off_nose(body, other) if other.wheel_count else 0.0


@formula
def _recognise(line: CentreLine, arrays: DriverArrays, me: int, n: int, near: Record) -> bool:
    """Add what it knows of a rival. Returns whether that is a computer driver on its way."""
    near.lapping = near.lapped = near.orderly = near.outclasses = near.pressing = False
    near.advantage, near.left_waiting = _UNKNOWN_ADVANTAGE, False
    near.index, near.pit, near.in_pit_lane = n, RACING, False
    if n >= len(arrays.states):
        return False
    lead = arrays.bodies[n].place - arrays.bodies[me].place
    near.lapping = lead > near.ahead + 0.5 * line.length
    near.lapped = lead < near.ahead - 0.5 * line.length
    if not arrays.setups[n].active:
        return False
    near.orderly, near.pit = arrays.states[n].orderly, arrays.states[n].pit
    if near.pit == COMING_IN > arrays.states[me].pit and near.speed < _PIT_QUEUE:
        near.orderly = near.queueing = False  # it goes round that queue, as it would a wreck
    near.left_waiting = _LONG_WAIT < arrays.states[n].waited < _HOPELESS_WAIT
    near.advantage = arrays.setups[me].usual_speed / arrays.setups[n].usual_speed - 1.0
    near.advantage += near.lapped - near.lapping  # a lap's lead settles who is the faster
    near.outclasses = near.advantage < -lerp(0.005, 0.06, arrays.setups[me].aggression)
    near.pressing = near.orderly and near.outclasses and arrays.states[n].impatience > 0.3
    return bool(arrays.states[n].on_its_way)


@formula
def _place_in_pits(
    line: CentreLine, arrays: DriverArrays, me: int, other: Record, near: Record
) -> None:
    body, setup = arrays.bodies[me], arrays.setups[me]
    fast_lane = arrays.lane_tables[setup.first_row + span_at(line, other.place)[0]].pit
    near.inside = past_entry(line, setup, other.place)
    near.aside, near.lean = setup.pit_side * (other.offset - fast_lane), setup.pit_side * other.lean
    near.reach, near.widths = other.reach_along, body.half_lane + other.half_lane
    # Where the lane slants away from the road, a car in it is just more traffic.
    slant = 0.75 * entry_length(line, setup)
    beside = near.aside > -near.touching - 0.5
    near.in_pit_lane = beside and slant < near.inside < setup.pit_length - slant + 2.0 * near.reach


@formula
def is_alongside(body: Record, near: Record) -> bool:
    """Whether a car is beside this one, or soon will be, or has pulled out to try."""
    if near.gap > 0.0 and max(near.speed, body.along) < CREEP:  # else a jam would never clear
        return False
    closing = max(near.closing, 0.0)
    close = near.gap < 1.0 + 0.05 * abs(body.along) + closing * (1.0 + closing / body.braking)
    close |= near.pressing != 0 and near.ahead < 0.0 and near.gap < _MIRRORS * body.along
    return bool(close and (near.gap < 0.0 or abs(body.offset - near.offset) > 0.7 * near.touching))


@formula
def _foresee(
    line: CentreLine, arrays: DriverArrays, me: int, other: Record, n: int, k: int
) -> None:
    """Fill in the stations of neighbour `k`. `n` is its driver, or -1 if that is unknown."""
    body, near = arrays.bodies[me], arrays.seen[k]
    setup = arrays.setups[me]
    closing, lengths = max(near.closing, 0.01), body.reach_along + other.reach_along
    first = min(max(near.gap / closing - 0.5, 0.0), 4.0) * saturate((closing - 1.0) / 3.0)
    span = min(0.5 + (2.0 * lengths + 3.0) / closing, _HORIZON)
    spread = lengths * saturate(1.0 - near.speed / 5.0)  # a standing car is passed end to end
    for j in range(STATIONS):
        station, share = arrays.stations[k, j], j / (STATIONS - 1)
        time = first + share * span
        run = near.speed * time + spread * (2.0 * share - 1.0)
        index = span_at(line, other.place + run)[0]
        station.row, station.time = setup.first_row + index, time
        if n >= 0:  # it signals what it means to do
            its_setup, its_state = arrays.setups[n], arrays.states[n]
            row = arrays.lane_tables[its_setup.first_row + index]
            kept = lane_offset(row, its_setup, its_state, its_state.lane) + its_state.error
            wanted = lane_offset(row, its_setup, its_state, its_state.wanted_lane)
            station.offset = kept + within(wanted - kept, 0.7 * SIDESTEP * time)
            station.touching = near.touching
        else:  # it may go on drifting across the road, or may not
            drift = 0.5 * within(other.across * time, 3.0)
            station.offset, station.touching = other.offset + drift, near.touching + abs(drift)


@stage
def look_around(line: CentreLine, arrays: DriverArrays, me: int) -> int:
    """Fill `seen` and `stations` with all that matters to a driver, and return their number."""
    bodies, body, count = arrays.bodies, arrays.bodies[me], 0
    for n in range(len(bodies) + len(arrays.hazards) if body.solid else 0):
        other = bodies[n] if n < len(bodies) else arrays.hazards[n - len(bodies)]
        ahead = separation(line, body.place, other.place)
        if n == me or not _is_in_sight(body, ahead, other):
            continue
        near = arrays.seen[count]
        _notice(body, ahead, other, near)
        readable = _recognise(line, arrays, me, n, near)
        if arrays.states[me].pit >= COMING_IN:
            _place_in_pits(line, arrays, me, other, near)
        if ahead > 0.0 or near.lapping or is_alongside(body, near):  # no other is ever in the way
            _foresee(line, arrays, me, other, n if readable else -1, count)
        count += 1
    return count
