"""Path following: reading a plan, and the curvature and speed that it asks for.

A driver has four paths: its racing line, each edge of the road, and the pit lane. Its *lateral*
blends them: 0 is the line, 1 the left edge and -1 the right. So cars at ½ and -½ each have a racing
line in their own half of the road. A *path table* has each path's offset and speed, with a row for
each sample of the track.
"""

import math
from typing import NamedTuple

from hairpin.core.drivers.state import COMING_IN
from hairpin.core.math.scalar import atan2, clamp, lerp, saturate, within
from hairpin.core.route.centre_line import CentreLine, wrap
from hairpin.core.vehicle.wheels.tyre import grip_at_load
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records
from hairpin.util.units import STANDARD_GRAVITY

_COURSE_TIME, _OFFSET_TIME = 0.3, 0.8  # s: time constants for correcting direction, and offset
_CAREFUL_COURSE_TIME, _CAREFUL_OFFSET_TIME = 0.15, 0.35  # s, likewise on a narrow road
_SPEED_TIME = 0.25  # s, likewise for its speed
_EARLY = 0.05  # s by which it steers early, at the least
_BUILD_UP = 0.06  # s²/m: times speed and the slip angle for 1 g, it gives a further lead in s
_SPREAD = 0.65  # of that lead: it steers for the mean curvature that far to either side
_MOST_OVERSPEED = 1.3  # m/s: the most that it aims above the safe speed, when that is rising
_FULL_EFFORT = 1.25  # it slows down when its path, with corrections, asks for more than this
_BACKING_OFF, _RUNNING_WIDE = 12.0, 0.75  # m/s for each unit of effort, and for each metre
_CAREFUL_RUNNING_WIDE = 20.0  # m/s for each metre, on a narrow road
_MOST_BACKING_OFF = 1.1  # m/s
_LEAST_EXPECTED = 10.0  # m/s, or it would never leave the start of an open road
_EASING_OFF = 1.0  # m/s below its speed, that it aims for when it is told to go slower
_TURNING_ROUND = 5.0  # m/s
_LAPSE_LENGTH = 700.0  # m from one spell of slow driving to the next
_ROLLING = 0.015  # rolling resistance, near enough for any car
_NARROWEST = 0.5  # m: where the line runs along an edge, all laterals on that side coincide


class PathError(NamedTuple):
    """Where a car is, measured from its path."""

    row: int  # of the plan
    past: float  # m beyond that waypoint
    side: float  # m to the left
    heading: float  # of the body, from the line's direction
    course: float  # of the velocity, likewise


@formula
def row_at(line: CentreLine, plan: Records, distance: float) -> int:
    """The waypoint that lies about abreast of a distance along the track."""
    share = (wrap(line, distance) - line.first) / ((len(line.samples) - 1) * line.spacing)
    return int(plan[int(clamp(share * len(plan), 0.0, len(plan) - 1.0))].row_here)


@formula
def row_after(line: CentreLine, plan: Records, row: int, rows: int) -> int:
    row += rows
    if 0 <= row < len(plan):  # as it nearly always is, and a remainder is slow to find
        return row
    return row % len(plan) if line.closed else max(0, min(row, len(plan) - 1))


@formula
def measure_error(line: CentreLine, plan: Records, spacing: float, body: Record) -> PathError:
    row, past = row_at(line, plan, body.place), 0.0
    for attempt in range(8):
        point = plan[row]
        past = (body.x - point.x) * point.tangent_x + (body.y - point.y) * point.tangent_y
        if abs(past) <= 0.6 * spacing or attempt == 7:
            break
        row = row_after(line, plan, row, 1 if past > 0.0 else -1)
    point, past = plan[row], clamp(past, -spacing, spacing)
    turn = point.curvature * past  # by which the line has turned since the waypoint
    along_x = point.tangent_x - point.tangent_y * turn
    along_y = point.tangent_y + point.tangent_x * turn
    side = (body.y - point.y) * point.tangent_x - (body.x - point.x) * point.tangent_y
    # At a crawl the velocity's direction means nothing, so a little of the heading is mixed in.
    going_x = body.velocity_x + 0.3 * body.forward_x
    going_y = body.velocity_y + 0.3 * body.forward_y
    return PathError(
        row,
        past,
        side - 0.5 * turn * past,
        _angle_from(along_x, along_y, body.forward_x, body.forward_y),
        _angle_from(along_x, along_y, going_x, going_y),
    )


@formula
def _angle_from(from_x: float, from_y: float, to_x: float, to_y: float) -> float:
    return atan2(from_x * to_y - from_y * to_x, from_x * to_x + from_y * to_y)


class PathTarget(NamedTuple):
    """A path's errors, curvature and speed, where the car is."""

    side: float  # m that the car is to the left of its path
    heading: float  # of the body, from the path's direction
    course: float  # of the velocity, likewise
    bend: float  # the curvature to steer for
    speed: float
    bank: float
    grade: float
    dip: float
    grip_share: float
    care: float  # from 0 to 1: how promptly to correct its path


@formula
def _curvature_at(line: CentreLine, plan: Records, row: int, lead: float) -> float:
    rows = math.floor(lead)
    before = plan[row_after(line, plan, row, rows)].curvature
    return lerp(before, plan[row_after(line, plan, row, rows + 1)].curvature, lead - rows)


@stage
def read_plan(
    line: CentreLine, plan: Records, spacing: float, setup: Record, body: Record
) -> PathTarget:
    error, speed = measure_error(line, plan, spacing, body), max(body.forward_speed, 0.0)
    here = plan[error.row]

    # It steers early, by the time that the tyres take to build up their slip angles.
    early = speed * (_EARLY + _BUILD_UP * speed * here.lag * setup.slip_first / setup.cornering)
    lead, bend = error.past + early + 0.5 * setup.rear_x, 0.0
    for way in range(-1, 2):
        bend += _curvature_at(line, plan, error.row, (lead + way * _SPREAD * early) / spacing) / 3

    # The speed is read a little ahead too, which makes up for the time taken to reach it.
    rows = int((speed * _SPEED_TIME + error.past) / spacing + 1.0)
    soon = plan[row_after(line, plan, error.row, rows)]
    phase = body.place / _LAPSE_LENGTH + setup.lapse_phase
    lapse = setup.unsteadiness * abs(2.0 * (phase - math.floor(phase)) - 1.0)
    # At speed or on a loose surface, the tyres answer late, and prompt corrections would weave.
    care = here.narrowness * saturate(2.0 - speed / 10.0) * saturate(2.0 - here.lag)
    safe = setup.pace * (1.0 - lapse) * min(soon.speed, here.speed + _MOST_OVERSPEED)
    cruising = max(setup.cruise * max(soon.expected, _LEAST_EXPECTED), speed - _EASING_OFF)
    return PathTarget(
        error.side,
        error.heading,
        error.course,
        bend / max(1.0 - bend * error.side, 0.5),
        min(safe, cruising),
        here.bank,
        here.grade,
        here.dip,
        here.grip_share,
        care,
    )


@formula
def blend_speeds(first: float, second: float, share: float) -> float:
    """The speed for a path between two others. Curvatures mix in proportion, and go with 1 / v²."""
    mixed = lerp(second * second, first * first, share)
    return first * second / math.sqrt(max(mixed, 1e-6))


@formula
def blend(first: PathTarget, second: PathTarget, share: float) -> PathTarget:
    """The target for a path that lies `share` of the way from one path to another."""
    one_way = abs(first.heading - second.heading) < math.pi  # facing backwards, they may not be
    return PathTarget(
        lerp(first.side, second.side, share),
        lerp(first.heading, second.heading, share * one_way),
        lerp(first.course, second.course, share * (abs(first.course - second.course) < math.pi)),
        lerp(first.bend, second.bend, share),
        blend_speeds(first.speed, second.speed, share),
        first.bank,
        first.grade,
        first.dip,
        lerp(first.grip_share, second.grip_share, share),
        first.care,
    )


@formula
def shifted(target: PathTarget, aside: float, slope: float, bend: float) -> PathTarget:
    """The target for a path `aside` metres to the left, with that slope and curvature added."""
    return PathTarget(
        target.side - aside,
        target.heading - slope,
        target.course - slope,
        target.bend + bend,
        target.speed,
        target.bank,
        target.grade,
        target.dip,
        target.grip_share,
        target.care,
    )


@formula
def choose_path(setup: Record, body: Record, target: PathTarget) -> float:
    """The curvature to drive: the path's, and what it takes to head back to the path."""
    speed, wheelbase = max(body.forward_speed, 0.0), 1.0 / setup.curvature_per_radian
    steepest = min(min(0.7, 1.8 / max(speed, 1.0)) * (1.0 + 0.1 * abs(target.side)), 0.8)
    offset_time = lerp(_OFFSET_TIME, _CAREFUL_OFFSET_TIME, target.care)
    course = within(-target.side / (speed * offset_time + wheelbase), steepest)
    turn = course - (target.course if body.forward_speed > 0.0 else target.heading)
    # A car that is turning faster than its path has its nose, and soon itself, headed inside it.
    turn += 0.25 * setup.rear_x * (body.yaw_rate - speed * target.bend) / max(speed, 10.0)
    course_time = lerp(_COURSE_TIME, _CAREFUL_COURSE_TIME, target.care)
    return within(target.bend + turn / (speed * course_time + 0.4 * wheelbase), setup.tightest)


@formula
def effort_of(
    setup: Record, target: PathTarget, speed: float, curvature: float, friction: float
) -> float:
    """The share of the sideways grip that a path takes. It is positive to the left."""
    square, gravity = speed * speed, setup.gravity
    load = gravity + (setup.downforce + target.dip - target.bank * curvature) * square
    load = max(load, 0.3 * gravity)
    grip = setup.cornering * target.grip_share * friction * load
    grip *= grip_at_load(setup.load_sensitivity, load / STANDARD_GRAVITY)
    return float((square * curvature + gravity * target.bank) / max(grip, 0.01))


@formula
def cautious_speed(speed: float, effort: float, target: PathTarget) -> float:
    """A speed limit that falls when the path takes all the grip, or the car is far off it."""
    astray = max(abs(target.heading) - 0.6, 0.15 * (abs(target.side) - 6.0))
    wide = lerp(_RUNNING_WIDE, _CAREFUL_RUNNING_WIDE, target.care) * saturate(-target.side * effort)
    spare = _BACKING_OFF * (_FULL_EFFORT - abs(effort)) - wide
    gripping = speed + clamp(spare, -_MOST_BACKING_OFF, 6.0)
    return min(max(gripping, 1.5), _TURNING_ROUND / max(saturate(2.0 * astray), 0.01))


@formula
def in_dirty_air(setup: Record, speed: float, slipstream: float) -> float:
    """A cornering speed, when a share of the downforce is lost. From v²κ = μ(g + Dv²)."""
    lost = max(setup.downforce, 0.0) * slipstream * speed * speed
    return speed / math.sqrt(1.0 + min(lost / max(setup.gravity, 1.0), 0.3))


@formula
def acceleration_for(
    setup: Record, body: Record, target: PathTarget, wanted: float, backwards: bool
) -> float:
    """The acceleration, in m/s², that the tyres must give for a speed, against drag and slope."""
    going = -body.forward_speed if backwards else body.forward_speed
    if going < -0.5 or (wanted < 0.3 and going < 1.0):
        return float(-setup.brakes)
    climb = target.grade if (abs(target.heading) < 1.5) != backwards else -target.grade
    demand = (wanted - going) / _SPEED_TIME + setup.drag * going * going
    return float(demand + setup.gravity * (climb + _ROLLING))


@formula
def is_pit_side(setup: Record, state: Record, lateral: float) -> bool:
    """Whether the pit lane stands in for the edge, on this side of the line."""
    return bool(state.pit >= COMING_IN and lateral * setup.pit_side > 0.0)


@formula
def edge_offset(row: Record, setup: Record, state: Record, lateral: float) -> float:
    edge = row.left if lateral > 0.0 else row.right
    return float(row.pit if is_pit_side(setup, state, lateral) else edge)


@formula
def offset_at(row: Record, setup: Record, state: Record, lateral: float) -> float:
    """A lateral's offset from the centre line, in metres."""
    return lerp(row.line, edge_offset(row, setup, state, lateral), abs(lateral))


@formula
def speed_at(row: Record, lateral: float) -> float:
    edge_speed = row.left_speed if lateral > 0.0 else row.right_speed
    return blend_speeds(row.line_speed, edge_speed, abs(lateral))


@formula
def lateral_at(row: Record, offset: float) -> float:
    """The lateral whose path passes nearest to an offset from the centre line."""
    room = row.left - row.line if offset > row.line else row.line - row.right
    return within((offset - row.line) / max(room, _NARROWEST), 1.0)
