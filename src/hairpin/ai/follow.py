"""Following a line: the path and the speed that a driver wants, from where it is."""

import math

from hairpin.ai import traffic
from hairpin.ai.route import Bearing, lane_speed, row_after
from hairpin.base.arrays import Record, Records
from hairpin.base.compiler import formula
from hairpin.base.maths import clamp, lerp, saturate, within
from hairpin.track.centre_line import CentreLine

_COURSE_TIME, _LANE_TIME = 0.35, 0.9  # s in which it means to correct its direction, and its place
SPEED_TIME = 0.25  # s, likewise
TURNING_ROUND = 5.0  # m/s
_MOOD_SWING = 700.0  # m from one spell of slow driving to the next


@formula
def planned_speed(
    line: CentreLine, plan: Records, setup: Record, body: Record, bearing: Bearing, lane: float
) -> float:
    """The plan is read a little ahead, which makes up for the time taken to reach a speed."""
    rows = int((abs(body.forward_speed) * SPEED_TIME + bearing.past) / setup.spacing + 1.0)
    here, soon = plan[bearing.row], plan[row_after(line, plan, bearing.row, rows)]
    speed = min(lane_speed(soon, bearing.side), lane_speed(soon, lane))
    phase = body.place / _MOOD_SWING + setup.mood
    lapse = setup.unsteadiness * abs(2.0 * (phase - math.floor(phase)) - 1.0)
    return float(setup.pace * (1.0 - lapse) * min(speed, lane_speed(here, bearing.side) + 1.0))


@formula
def choose_path(
    line: CentreLine, plan: Records, setup: Record, body: Record, bearing: Bearing, lane: float
) -> float:
    """The curvature to drive: the lane's, and what it takes to head back into the lane."""
    speed = max(body.forward_speed, 0.0)
    # It steers early, by the time that the tyres take to build up their slip angles.
    delay = 0.05 + 0.05 * speed * setup.slip_first / setup.cornering
    lead = (bearing.past + speed * delay + 0.5 * setup.rear_x) / setup.spacing
    rows = math.floor(lead)
    before = plan[row_after(line, plan, bearing.row, rows)].curvature
    after = plan[row_after(line, plan, bearing.row, rows + 1)].curvature
    bend = lerp(before, after, lead - rows)

    wheelbase, error = 1.0 / setup.curvature_per_radian, lane - bearing.side
    steepest = min(traffic.lane_change_slope(speed) * (1.0 + 0.1 * abs(error)), 0.8)
    course = within(error / (speed * _LANE_TIME + wheelbase), steepest)
    turn = course - (bearing.course if body.forward_speed > 0.0 else bearing.heading)
    correction = turn / (speed * _COURSE_TIME + 0.4 * wheelbase)
    return within(bend / max(1.0 - bend * bearing.side, 0.5) + correction, setup.tightest)


@formula
def effort_of(
    setup: Record, point: Record, speed: float, curvature: float, friction: float
) -> float:
    """The share of the sideways grip that a path takes. It is positive to the left."""
    square, gravity = speed * speed, setup.gravity
    load = gravity + (setup.downforce - point.bank * curvature) * square
    grip = setup.cornering * friction * max(load, 0.3 * gravity)
    return float((square * curvature + gravity * point.bank) / max(grip, 0.01))


@formula
def cautious_speed(speed: float, effort: float, bearing: Bearing, lane: float) -> float:
    """It slows down when its path takes all the grip, and crawls when it is far from its way."""
    astray = max(abs(bearing.heading) - 0.6, 0.15 * (abs(bearing.side - lane) - 6.0))
    gripping = speed + clamp(6.0 * (1.0 - abs(effort)), -1.5, 6.0)
    return min(max(gripping, 1.5), TURNING_ROUND / max(saturate(2.0 * astray), 0.01))
