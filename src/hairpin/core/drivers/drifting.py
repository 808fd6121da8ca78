"""Drifting through long corners, in a car with the arcade layer, for the boost at the end.

A drift's sideways acceleration is linear in the steering, so the driver solves for the steering
that gives its path's curvature. It keeps to the speeds of its plan, which leaves grip in hand.
"""

from hairpin.core.drivers.path_following import PathTarget, offset_at, row_after, row_at
from hairpin.core.drivers.state import ON_LINE, RACING, DriverArrays
from hairpin.core.math.scalar import TINY, clamp, saturate, within
from hairpin.core.route.centre_line import CentreLine, span_at, widths_at
from hairpin.core.vehicle.arcade import (
    ANGLE_RANGE,
    BRAKING,
    COASTING,
    STARTING_STEER,
    drift_range,
    steering_response,
)
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

_EDGE_TIME = 0.8  # s ahead that it looks for an edge, since it takes that long to move over
_EDGE_MARGIN = 0.2  # m, for the time that the path takes to move over
_LOOK_AHEAD = 200  # waypoints
_LEAD = 0.3  # s that the tail takes to come back, during which the car still turns
_SPARE = 1.25  # times a stage's turn, that a corner must have left for a drift to be worth it
_MOST_ERROR = 1.0, 2.0  # m from its path: to start a drift, and to keep one
_ELBOW_ROOM = 1.2  # m more than usual, between it and a car alongside
_SPEED_TIME = 0.25  # s: the time constant for correcting its speed
_HURRY = 4.0  # m/s: with a safe speed this much above its own, the corner is opening out


@formula
def _turn_left(
    line: CentreLine, arrays: DriverArrays, me: int, side: float, least: float, most: float
) -> float:
    """The angle that the line has yet to turn to one side, with accelerations that a drift has."""
    body, rows = arrays.bodies[me], arrays.plan_ranges[me, ON_LINE]
    plan, speed = arrays.plans[rows.first_row : rows.end_row], body.forward_speed
    row, turn = row_at(line, plan, body.place + _LEAD * speed), 0.0
    for _ in range(_LOOK_AHEAD):
        point = plan[row]
        speed = min(speed, arrays.setups[me].pace * point.speed)
        sideways = side * point.curvature * speed * speed
        if not least < sideways < most or point.narrowness > 0.0:
            break
        turn += side * point.curvature * rows.spacing
        row = row_after(line, plan, row, 1)
    return turn


@formula
def _is_crowded(body: Record, neighbours: Records) -> bool:
    for k in range(len(neighbours)):
        near = neighbours[k]
        if near.gap < 0.5 and abs(near.offset - body.offset) < near.touching + _ELBOW_ROOM:
            return True
    return False


@stage
def choose_drift(
    line: CentreLine,
    arrays: DriverArrays,
    me: int,
    count: int,
    cars: Record,
    i: int,
    target: PathTarget,
    friction: float,
) -> float:
    """The side to drift to: 1 for the left, -1 for the right, or 0."""
    body, state, held = arrays.bodies[me], arrays.states[me], cars.drift_side[i]
    speed, side = body.forward_speed, held or (1.0 if target.bend > 0.0 else -1.0)
    if not (arrays.orders[me].drifts and cars.boost_stages[i] * cars.boost_time[i] > 0.0):
        return 0.0
    astray = abs(target.side) > (_MOST_ERROR[1] if held else _MOST_ERROR[0])
    slow = speed < (1.0 if held else 1.25) * cars.drift_from_speed[i]
    if astray or slow or state.pit != RACING or _is_crowded(body, arrays.neighbours[:count]):
        return 0.0
    widest, tightest = drift_range(cars, i, speed, friction)
    turn = _turn_left(line, arrays, me, side, 1.3 * widest, tightest) / cars.stage_turn[i]
    if not held:
        turning = side * target.bend * speed * speed > 0.3 * (widest + tightest)
        return side if turning and turn > _SPARE and not cars.drift_swing[i] else 0.0

    # A drift gains speed slowly. So as a corner opens out, it holds on only if a stage is near.
    charge = cars.drift_charge[i]
    to_next = int(charge) + 1.0 - charge
    opening = min(target.speed, state.limit) > speed + _HURRY and charge >= 1.0
    worth_it = charge < cars.boost_stages[i] and to_next < turn + 0.3
    return side if turn > 0.0 and not (opening and not (worth_it and to_next < 0.5)) else 0.0


@formula
def room_for_drift(line: CentreLine, arrays: DriverArrays, me: int, cars: Record, i: int) -> float:
    """The metres to move its path to the left, so that neither nose nor tail is over an edge."""
    body, setup, state, aside = arrays.bodies[me], arrays.setups[me], arrays.states[me], 0.0
    widest_angle = cars.drift_angle[i] * (1.0 + ANGLE_RANGE)
    needed = body.half_width + body.half_length * widest_angle + _EDGE_MARGIN
    for k in range(3):
        place = body.place + 0.5 * k * _EDGE_TIME * body.along
        row = arrays.path_tables[setup.first_row + span_at(line, place)[0]]
        offset, (left, right) = offset_at(row, setup, state, state.lateral), widths_at(line, place)
        shift = clamp(offset, needed - right, left - needed) - offset
        aside = shift if abs(shift) > abs(aside) else aside
    return float(aside * abs(cars.drift_swing[i]))


@formula
def drive_drift(
    cars: Record,
    i: int,
    wheels: Records,
    body: Record,
    side: float,
    curvature: float,
    wanted: float,
    friction: float,
) -> float:
    """Set the steering, pedals and handbrake. Returns the acceleration that it is asking for."""
    speed = body.forward_speed
    unsteered, per_steer = steering_response(cars, wheels, i, speed, friction)
    steer = within((curvature * speed * speed - unsteered) / max(per_steer, TINY), 1.0)
    starting = side and not cars.drift_side[i]
    cars.steer_input[i] = side * max(side * steer, STARTING_STEER) if starting else steer
    cars.handbrake_input[i] = abs(side)
    demand = (wanted - speed) / _SPEED_TIME
    cars.throttle_input[i] = saturate((demand + COASTING) / (cars.drift_acceleration[i] + COASTING))
    cars.brake_input[i] = saturate((-demand - COASTING) / (BRAKING * friction))
    return float(demand)
