"""Perception: measuring cars and props, and predicting where a driver will meet its neighbours.

Paths cross from side to side of the road, so cars are compared at a few *stations* along it.
"""

from hairpin.core.drivers.path_following import offset_at
from hairpin.core.drivers.pit_stop import entry_length, past_entry
from hairpin.core.drivers.state import (
    ANY_GROUP,
    COMING_IN,
    RACING,
    STATIONS,
    DriverArrays,
    WorldArrays,
)
from hairpin.core.math.scalar import clamp, hypot, lerp, saturate, within
from hairpin.core.math.vector import Vec3, to_body, to_world
from hairpin.core.route.centre_line import (
    CentreLine,
    locate_near,
    nearest_distance,
    separation,
    span_at,
    tangent_at,
    widths_at,
)
from hairpin.core.simd import LANES, load, load_quaternion
from hairpin.core.vehicle.effects import total_effect
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

_VERGE = 0.7  # m of each side of the road that a prop may take up unheeded
_WANDER = 3.0  # m²: times the curvature, how far a car may stray from its path in a corner
LATERAL_SPEED = 2.0  # m/s, the most at which it moves across the road
CREEP = 2.5  # m/s, when easing out round a standing car
_REAR_WINDOW = 0.7  # s behind: it doesn't cut across a much faster car that is this close
_HORIZON = 1.8  # s for which a meeting is predicted
_UNKNOWN_ADVANTAGE = 0.05  # over a car with no computer driver, so it will try to pass
_LONG_WAIT, _HOPELESS_WAIT = 6.0, 25.0  # s: between these, a driver is let out into the traffic
_PIT_QUEUE = 8.0  # m/s: a slower car that is on its way in is queueing
_LIGHT = 0.03  # of its own mass: a prop that it may push aside, if there is no way round


@formula
def locate_other_car(world: WorldArrays, body: Record) -> None:
    """Locate a car that is not in the race, and so is not followed by its timing."""
    at = load(world.blocks[body.slot // LANES].position, body.slot % LANES)
    near = nearest_distance(world.line, at.x, at.y, at.z)
    body.place, body.offset = locate_near(world.line, at.x, at.y, near)


@stage
def find_props(world: WorldArrays, hazards: Records) -> None:
    """Locate the props that have moved. Those at the road's edge are ignored."""
    for n in range(len(world.props)):
        at, hazard = world.props[n].position, hazards[n]
        if at[0] == hazard.x and at[1] == hazard.y:
            continue
        hazard.x, hazard.y = at[0], at[1]
        near = nearest_distance(world.line, at[0], at[1], at[2])
        hazard.place, hazard.offset = locate_near(world.line, at[0], at[1], near)
        hazard.reach_along = hazard.reach_across = hypot(hazard.half_length, hazard.half_width)
        left, right = widths_at(world.line, hazard.place)
        inside = min(left - hazard.offset, right + hazard.offset) + hazard.reach_across
        hazard.solid = inside > _VERGE


@formula
def measure_body(world: WorldArrays, body: Record) -> None:
    """Update a car's `BODY` record: its pose, speeds, braking and extent along the track."""
    cars, i = world.blocks[body.slot // LANES], body.slot % LANES
    orientation, velocity = load_quaternion(cars.orientation, i), load(cars.velocity, i)
    forward, local = to_world(orientation, Vec3(1.0, 0.0, 0.0)), to_body(orientation, velocity)
    body.x, body.y = cars.position[0, i], cars.position[1, i]
    body.forward_x, body.forward_y = forward.x, forward.y
    body.velocity_x, body.velocity_y = velocity.x, velocity.y
    body.forward_speed, body.sideways_speed = local.x, local.y
    body.yaw_rate = cars.angular_velocity[2, i]
    surface = world.surfaces[int(world.wheels[body.first_wheel].surface[i])]
    # Over a whole stop, the wings give half of what they give at its start.
    wings = 0.5 * body.wing_braking * local.x * local.x
    body.braking = min(body.best_braking + wings, body.most_braking)
    body.braking *= clamp(surface.friction * total_effect(cars, i, 0.0).grip, 0.05, 1.0)

    road_x, road_y = tangent_at(world.line, body.place)
    body.along = velocity.x * road_x + velocity.y * road_y
    body.across = velocity.y * road_x - velocity.x * road_y
    speeding_up = cars.acceleration[0, i] * road_x + cars.acceleration[1, i] * road_y
    body.slowing = clamp(-speeding_up, -body.braking, 2.0 * body.braking)
    onward = forward.x * road_x + forward.y * road_y
    leftward = forward.y * road_x - forward.x * road_y
    cos, sin = abs(onward), abs(leftward)
    body.lean = body.half_length * (leftward if onward > 0.0 else -leftward)
    # A straight car on a bent road sticks out at both ends.
    bend = world.line.samples[span_at(world.line, body.place)[0]].curvature
    body.stretch = clamp(1.0 - bend * body.offset, 0.3, 1.3)
    sweep = min(abs(bend), 0.1) * (_WANDER + 0.5 * body.half_length * body.half_length)
    body.half_swept_width = body.half_width + sweep
    body.reach_along = body.half_length * cos + body.half_width * sin
    body.reach_across = body.half_length * sin + body.half_width * cos + sweep
    if cars.drift_swing[i]:  # an arcade drift is steered by its path, wherever the nose points
        speed = max(hypot(local.x, local.y), 1.0)
        body.forward_x, body.forward_y = velocity.x / speed, velocity.y / speed
        body.forward_speed, body.sideways_speed = speed, 0.0
        sideways = (
            body.forward_x * cars.acceleration[1, i] - body.forward_y * cars.acceleration[0, i]
        )
        body.yaw_rate = sideways / speed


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
def _describe_neighbour(body: Record, ahead: float, other: Record, near: Record) -> None:
    near.ahead, near.offset, near.queueing = ahead, other.offset, other.queueing
    between_centres = abs(ahead) * 0.5 * (body.stretch + other.stretch)
    near.gap = between_centres - body.reach_along - other.reach_along
    near.touching = body.half_swept_width + other.reach_across
    near.speed, near.braking, near.slowing = max(other.along, 0.0), other.braking, other.slowing
    near.closing = body.along - near.speed if ahead > 0.0 else near.speed - max(body.along, 0.0)
    near.light, near.alongside = other.mass < _LIGHT * body.mass, False
    near.off_nose = _off_nose(body, other) if other.wheel_count else 0.0


@formula
def _describe_rival(line: CentreLine, arrays: DriverArrays, me: int, n: int, near: Record) -> bool:
    """Add what is known of a rival. Returns whether its planned path can be used to predict it."""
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
    return bool(arrays.states[n].is_predictable)


@formula
def _place_in_pits(
    line: CentreLine, arrays: DriverArrays, me: int, other: Record, near: Record
) -> None:
    body, setup = arrays.bodies[me], arrays.setups[me]
    fast_lane = arrays.path_tables[setup.first_row + span_at(line, other.place)[0]].pit
    near.inside = past_entry(line, setup, other.place)
    near.aside, near.lean = setup.pit_side * (other.offset - fast_lane), setup.pit_side * other.lean
    near.reach, near.widths = other.reach_along, body.half_swept_width + other.half_swept_width
    # Where the pit lane slants away from the road, a car in it is just more traffic.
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
    close |= near.pressing != 0 and near.ahead < 0.0 and near.gap < _REAR_WINDOW * body.along
    return bool(close and (near.gap < 0.0 or abs(body.offset - near.offset) > 0.7 * near.touching))


@formula
def _predict(
    line: CentreLine, arrays: DriverArrays, me: int, other: Record, n: int, k: int
) -> None:
    """Fill in the stations of neighbour `k`. `n` is its driver, or -1 if that is unknown."""
    body, near = arrays.bodies[me], arrays.neighbours[k]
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
        if n >= 0:  # a computer driver, whose intent is known
            its_setup, its_state = arrays.setups[n], arrays.states[n]
            row = arrays.path_tables[its_setup.first_row + index]
            kept = offset_at(row, its_setup, its_state, its_state.lateral) + its_state.error
            wanted = offset_at(row, its_setup, its_state, its_state.wanted_lateral)
            station.offset = kept + within(wanted - kept, 0.7 * LATERAL_SPEED * time)
            station.touching = near.touching
        else:  # it may go on drifting across the road, or may not
            drift = 0.5 * within(other.across * time, 3.0)
            station.offset, station.touching = other.offset + drift, near.touching + abs(drift)


@stage
def find_neighbours(line: CentreLine, arrays: DriverArrays, me: int) -> int:
    """Fill `neighbours` and `stations` for one driver. Returns how many neighbours it has."""
    bodies, body, count = arrays.bodies, arrays.bodies[me], 0
    for n in range(len(bodies) + len(arrays.hazards) if body.solid else 0):
        other = bodies[n] if n < len(bodies) else arrays.hazards[n - len(bodies)]
        ahead = separation(line, body.place, other.place)
        if n == me or not _is_in_sight(body, ahead, other):
            continue
        near = arrays.neighbours[count]
        _describe_neighbour(body, ahead, other, near)
        readable = _describe_rival(line, arrays, me, n, near)
        if arrays.states[me].pit >= COMING_IN:
            _place_in_pits(line, arrays, me, other, near)
        if ahead > 0.0 or near.lapping or is_alongside(body, near):  # no other is ever in the way
            _predict(line, arrays, me, other, n if readable else -1, count)
        count += 1
    return count
