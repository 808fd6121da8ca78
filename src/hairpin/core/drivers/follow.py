"""Following a plan: the path and the speed that it asks for, where the car now is."""

import math
from typing import NamedTuple

from hairpin.core.drivers.plan_reading import row_after, take_bearing
from hairpin.core.math.scalar import clamp, lerp, saturate, within
from hairpin.core.route.centre_line import CentreLine
from hairpin.core.vehicle.tyre import grip_at_load
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records
from hairpin.util.units import STANDARD_GRAVITY

_COURSE_TIME, _LANE_TIME = 0.3, 0.8  # s in which it means to correct its direction, and its place
_CAREFUL_COURSE_TIME, _CAREFUL_LANE_TIME = 0.15, 0.35  # s, likewise on a narrow road
_SPEED_TIME = 0.25  # s, likewise for its speed
_EARLY = 0.05  # s by which it steers early, at the least
_BUILD_UP = 0.06  # s²/m: times the speed and the slip angle for 1 g, how much earlier still
_SPREAD = 0.65  # of that lead: it steers for the mean curvature that far to either side
_SPURT = 1.3  # m/s: the most that it aims above the safe speed, when that is rising
_FULL_EFFORT = 1.25  # it slows down when its path, with corrections, asks for more than this
_BACKING_OFF, _RUNNING_WIDE = 12.0, 0.75  # m/s for each unit of effort, and for each metre
_CAREFUL_RUNNING_WIDE = 20.0  # m/s for each metre, on a narrow road
_MOST_BACKING_OFF = 1.1  # m/s
_TURNING_ROUND = 5.0  # m/s
_MOOD_SWING = 700.0  # m from one spell of slow driving to the next
_ROLLING = 0.015  # rolling resistance, near enough for any car


class Guide(NamedTuple):
    """What a plan tells a driver."""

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
) -> Guide:
    bearing, speed = take_bearing(line, plan, spacing, body), max(body.forward_speed, 0.0)
    here = plan[bearing.row]

    # It steers early, by the time that the tyres take to build up their slip angles.
    early = speed * (_EARLY + _BUILD_UP * speed * here.lag * setup.slip_first / setup.cornering)
    lead, bend = bearing.past + early + 0.5 * setup.rear_x, 0.0
    for way in range(-1, 2):
        bend += _curvature_at(line, plan, bearing.row, (lead + way * _SPREAD * early) / spacing) / 3

    # The speed is read a little ahead too, which makes up for the time taken to reach it.
    rows = int((speed * _SPEED_TIME + bearing.past) / spacing + 1.0)
    soon = plan[row_after(line, plan, bearing.row, rows)]
    phase = body.place / _MOOD_SWING + setup.mood
    lapse = setup.unsteadiness * abs(2.0 * (phase - math.floor(phase)) - 1.0)
    # At speed or on a loose surface, the tyres answer late, and prompt corrections would weave.
    care = here.narrowness * saturate(2.0 - speed / 10.0) * saturate(2.0 - here.lag)
    return Guide(
        bearing.side,
        bearing.heading,
        bearing.course,
        bend / max(1.0 - bend * bearing.side, 0.5),
        setup.pace * (1.0 - lapse) * min(soon.speed, here.speed + _SPURT),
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
def blend(first: Guide, second: Guide, share: float) -> Guide:
    """The guide to a path that lies `share` of the way from one path to another."""
    one_way = abs(first.heading - second.heading) < math.pi  # facing backwards, they may not be
    return Guide(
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
def shifted(guide: Guide, aside: float, slope: float, bend: float) -> Guide:
    """The guide to a path that lies `aside` to the left, with that slope and curvature added."""
    return Guide(
        guide.side - aside,
        guide.heading - slope,
        guide.course - slope,
        guide.bend + bend,
        guide.speed,
        guide.bank,
        guide.grade,
        guide.dip,
        guide.grip_share,
        guide.care,
    )


@formula
def choose_path(setup: Record, body: Record, guide: Guide) -> float:
    """The curvature to drive: the path's, and what it takes to head back to the path."""
    speed, wheelbase = max(body.forward_speed, 0.0), 1.0 / setup.curvature_per_radian
    steepest = min(min(0.7, 1.8 / max(speed, 1.0)) * (1.0 + 0.1 * abs(guide.side)), 0.8)
    lane_time = lerp(_LANE_TIME, _CAREFUL_LANE_TIME, guide.care)
    course = within(-guide.side / (speed * lane_time + wheelbase), steepest)
    turn = course - (guide.course if body.forward_speed > 0.0 else guide.heading)
    # A car that is turning faster than its path has its nose, and soon itself, headed inside it.
    turn += 0.25 * setup.rear_x * (body.yaw_rate - speed * guide.bend) / max(speed, 10.0)
    course_time = lerp(_COURSE_TIME, _CAREFUL_COURSE_TIME, guide.care)
    return within(guide.bend + turn / (speed * course_time + 0.4 * wheelbase), setup.tightest)


@formula
def effort_of(
    setup: Record, guide: Guide, speed: float, curvature: float, friction: float
) -> float:
    """The share of the sideways grip that a path takes. It is positive to the left."""
    square, gravity = speed * speed, setup.gravity
    load = gravity + (setup.downforce + guide.dip - guide.bank * curvature) * square
    load = max(load, 0.3 * gravity)
    grip = setup.cornering * guide.grip_share * friction * load
    grip *= grip_at_load(setup.load_sensitivity, load / STANDARD_GRAVITY)
    return float((square * curvature + gravity * guide.bank) / max(grip, 0.01))


@formula
def cautious_speed(speed: float, effort: float, guide: Guide) -> float:
    """It slows down when its path takes all the grip, and crawls when it is far from its way."""
    astray = max(abs(guide.heading) - 0.6, 0.15 * (abs(guide.side) - 6.0))
    wide = lerp(_RUNNING_WIDE, _CAREFUL_RUNNING_WIDE, guide.care) * saturate(-guide.side * effort)
    spare = _BACKING_OFF * (_FULL_EFFORT - abs(effort)) - wide
    gripping = speed + clamp(spare, -_MOST_BACKING_OFF, 6.0)
    return min(max(gripping, 1.5), _TURNING_ROUND / max(saturate(2.0 * astray), 0.01))


@formula
def in_dirty_air(setup: Record, speed: float, slipstream: float) -> float:
    """A cornering speed, when a share of the downforce is lost. From v²κ = μ(g + Dv²)."""
    lost = max(setup.downforce, 0.0) * slipstream * speed * speed
    return speed / math.sqrt(1.0 + min(lost / max(setup.gravity, 1.0), 0.3))


@formula
def push_for(setup: Record, body: Record, guide: Guide, wanted: float, backwards: bool) -> float:
    """What the tyres must do to reach a speed, against drag and the slope."""
    going = -body.forward_speed if backwards else body.forward_speed
    if going < -0.5 or (wanted < 0.3 and going < 1.0):
        return float(-setup.brakes)
    climb = guide.grade if (abs(guide.heading) < 1.5) != backwards else -guide.grade
    push = (wanted - going) / _SPEED_TIME + setup.drag * going * going
    return float(push + setup.gravity * (climb + _ROLLING))
