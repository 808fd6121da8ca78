"""One step of every computer driver: look, choose a path and a speed, and work the controls."""

import math
from typing import NamedTuple

from hairpin.ai import controls, follow, traffic
from hairpin.ai.route import Bearing, row_after, take_bearing
from hairpin.ai.sight import Scene, find_bystander, measure_body
from hairpin.base.arrays import Record, Records
from hairpin.base.compiler import entry, formula, stage
from hairpin.base.lanes import LANES
from hairpin.track.centre_line import CentreLine, widths_at

_LOOK_EVERY = 0.1  # s between thoughts of changing lane
_STARTING = 3.0  # s for which it keeps to its side of the grid
_LOOK_AHEAD = 2.0  # s: how soon it sees that the road will narrow
_STANDING = 0.4  # m/s on tarmac: a car gathers speed more slowly on less grip
_WALKING_PACE = 2.0  # m/s
_STUCK_AFTER, _BLOCKED_AFTER, _REVERSING = 1.2, 3.0, 1.8  # s
_ROLLING = 0.015  # rolling resistance, near enough for any car


class Paddock(NamedTuple):
    """The drivers. `bodies` goes on past the others, with the cars that are not in the race."""

    bodies: Records
    setups: Records
    gears: Records
    minds: Records
    plans: Records
    seen: Records  # scratch, for the driver whose turn it is


@formula
def _room(
    line: CentreLine, plan: Records, setup: Record, body: Record, row: int
) -> tuple[float, float]:
    """How far its lane may lie to the left and to the right, here and for a little way on."""
    left = right = math.inf
    stride = int(0.25 * _LOOK_AHEAD * abs(body.forward_speed) / setup.spacing)
    for n in range(5):
        point = plan[row_after(line, plan, row, n * stride)]
        left, right = min(left, point.room_left), min(right, point.room_right)
    return left, right


@formula
def _has_no_room_to_turn(line: CentreLine, body: Record, bearing: Bearing) -> bool:
    """Whether a car that is turning round has its nose at the edge, and must turn in three."""
    left, right = widths_at(line, body.place)
    to_edge = left - body.offset if bearing.heading > 0.0 else right + body.offset
    crossways = 1.0 < abs(bearing.heading) < 2.4
    return bool(crossways and body.forward_speed > 0.5 and to_edge < body.half_length)


@formula
def _is_reversing(mind: Record, stuck: bool, blocked: bool, dt: float) -> bool:
    """A car that won't move, or can't for a car that stands in its way, backs off to try again."""
    mind.stuck_for = mind.stuck_for + dt if stuck else 0.0
    mind.reverse_for = max(mind.reverse_for - dt, 0.0)
    if mind.stuck_for > (_BLOCKED_AFTER if blocked else _STUCK_AFTER):
        mind.stuck_for, mind.reverse_for = 0.0, 0.0 if mind.reverse_for else _REVERSING
    return bool(mind.reverse_for > 0.0)


@stage
def _drive(scene: Scene, paddock: Paddock, n: int, time: float, dt: float) -> None:
    body, setup, mind, line = paddock.bodies[n], paddock.setups[n], paddock.minds[n], scene.line
    cars, i = scene.blocks[body.slot // LANES], body.slot % LANES
    plan = paddock.plans[setup.first_row : setup.end_row]
    wheels = scene.wheels[body.first_wheel : body.first_wheel + body.wheel_count]

    feel = controls.feel_tyres(cars, i, wheels, scene.surfaces)
    bearing = take_bearing(line, plan, setup.spacing, body)
    count = traffic.look_around(line, plan, paddock.bodies, n, paddock.seen) if body.solid else 0
    seen, point, speed = paddock.seen[:count], plan[bearing.row], abs(body.forward_speed)

    # Which lane, by what path, and how fast?
    wanted = follow.planned_speed(line, plan, setup, body, bearing, mind.lane)
    dozing = time < setup.reaction
    in_queue = speed < _WALKING_PACE and traffic.is_queueing(body, seen)
    if dozing:
        mind.lane, mind.next_look = bearing.side, _STARTING
    elif time >= mind.next_look and not in_queue:
        room = _room(line, plan, setup, body, bearing.row)
        hoped = min(wanted, max(speed + 2.0, 10.0))
        mind.lane = traffic.choose_lane(setup, body, seen, room, bearing.side, mind.lane, hoped)
        mind.next_look = time + _LOOK_EVERY
    mind.aim = point.offset + mind.lane
    curvature = follow.choose_path(line, plan, setup, body, bearing, mind.lane)
    effort = follow.effort_of(setup, point, speed, curvature, feel.friction)
    wanted = min(wanted, follow.cautious_speed(speed, effort + mind.trim, bearing, mind.lane))

    # Is the way clear, or must it wait, or back off?
    safe = traffic.safe_speed(setup, body, seen, bearing, mind.lane)
    blocked = safe < 1.0
    mind.queueing = dozing or (blocked and in_queue)
    standing = speed < _STANDING * feel.friction and feel.on_ground
    stuck = standing and wanted > 1.0 and not mind.queueing
    if _has_no_room_to_turn(line, body, bearing):
        mind.reverse_for = _REVERSING
    backwards = _is_reversing(mind, stuck, blocked, dt)
    if backwards:
        angle, going = -curvature / setup.curvature_per_radian, -body.forward_speed
        wanted = 0.0 if traffic.is_anyone_behind(seen, bearing.side) else 0.8 * follow.TURNING_ROUND
    else:
        angle = controls.steer_for(setup, body, mind, feel, curvature, effort, dt)
        going, wanted = body.forward_speed, 0.0 if dozing else min(wanted, safe)

    # What must the tyres do for that, against drag and the slope?
    climb = point.grade if (abs(bearing.heading) < 1.5) != backwards else -point.grade
    push = (wanted - going) / follow.SPEED_TIME + setup.drag * speed * speed
    push += setup.gravity * (climb + _ROLLING)
    if going < -0.5 or (wanted < 0.3 and going < 1.0):
        push = -setup.brakes
    controls.turn_wheel(cars, i, scene.tables, setup, body, angle if feel.on_ground else 0.0)
    controls.press_pedals(cars, i, setup, paddock.gears[n], body, mind, feel, push, effort, dt)
    controls.work_gearbox(cars, i, setup, paddock.gears[n], body, scene.automatic, backwards)


@entry("the computer drivers")
def drive_cars(scene: Scene, paddock: Paddock, timed: Records, time: float, dt: float) -> None:
    """Set the controls of every car that has a computer driver. `timed` says where each car is."""
    bodies = paddock.bodies
    for n in range(len(bodies)):
        body = bodies[n]
        if body.slot < 0:
            continue
        if n < len(timed):
            body.place, body.offset = timed[n].place, timed[n].offset
        else:
            find_bystander(scene, body)
        measure_body(scene, body)
        if n < len(timed) and paddock.setups[n].active:  # it signals what it means to do
            body.aim, body.queueing = paddock.minds[n].aim, paddock.minds[n].queueing
    for n in range(len(timed)):
        if paddock.setups[n].active and bodies[n].slot >= 0:
            _drive(scene, paddock, n, time, dt)
