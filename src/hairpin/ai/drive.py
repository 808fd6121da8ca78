"""One step of every computer driver: look, choose a path and a speed, and work the controls."""

import math
from typing import NamedTuple

from hairpin.ai.controls import Feel, feel_tyres, press_pedals, steer_for, turn_wheel, work_gearbox
from hairpin.ai.route import Bearing, lane_speed, row_after, take_bearing
from hairpin.ai.traffic import choose_lane, is_anyone_behind, lane_change_slope, safe_speed
from hairpin.base.arrays import Floats, Record, Records
from hairpin.base.compiler import entry, formula, stage
from hairpin.base.lanes import LANES, load, load_turn
from hairpin.base.maths import clamp, lerp, saturate, within
from hairpin.base.vector import Vec3, to_body, to_world
from hairpin.track.centre_line import CentreLine, locate_near, nearest_distance, tangent_at

_LOOK_EVERY = 0.1  # s between thoughts of changing lane
_STEERING_LEAD = 0.15  # s that a car takes to answer the wheel
_COURSE_TIME, _LANE_TIME = 0.35, 0.9  # s in which it means to correct its direction, and its place
_SPEED_TIME = 0.25  # s, likewise
_TURNING_ROUND = 4.0  # m/s
_STUCK_AFTER, _REVERSING = 1.2, 1.8  # s
_MOOD_SWING = 700.0  # m from one spell of slow driving to the next


class Scene(NamedTuple):
    """The world, as arrays."""

    blocks: Records
    wheels: Records
    tables: Floats
    surfaces: Records
    line: CentreLine
    gravity: float
    automatic: float  # the gear input that leaves the choice to the gearbox


class Paddock(NamedTuple):
    """The drivers. `bodies` goes on past the others, with the cars that are not in the race."""

    bodies: Records
    setups: Records
    gears: Records
    minds: Records
    plans: Records


@formula
def _sense(scene: Scene, body: Record) -> None:
    cars, i = scene.blocks[body.slot // LANES], body.slot % LANES
    orientation, velocity = load_turn(cars.orientation, i), load(cars.velocity, i)
    forward, local = to_world(orientation, Vec3(1.0, 0.0, 0.0)), to_body(orientation, velocity)
    body.x, body.y = cars.position[0, i], cars.position[1, i]
    body.forward_x, body.forward_y = forward.x, forward.y
    body.velocity_x, body.velocity_y = velocity.x, velocity.y
    body.forward_speed, body.sideways_speed = local.x, local.y
    body.yaw_rate = cars.angular_velocity[2, i]
    surface = scene.surfaces[int(scene.wheels[body.first_wheel].surface[i])]
    body.braking = body.best_braking * clamp(surface.friction, 0.05, 1.0)

    road_x, road_y = tangent_at(scene.line, body.place)
    body.along = velocity.x * road_x + velocity.y * road_y
    body.across = velocity.y * road_x - velocity.x * road_y
    cos = abs(forward.x * road_x + forward.y * road_y)
    sin = abs(forward.y * road_x - forward.x * road_y)
    body.reach_along = body.half_length * cos + body.half_width * sin
    body.reach_across = body.half_length * sin + body.half_width * cos


@formula
def _pace(setup: Record, place: float) -> float:
    """The share of the planned speed that it goes for, which drifts as the race goes on."""
    phase = place / _MOOD_SWING + setup.mood
    return float(
        setup.pace * (1.0 - setup.unsteadiness * abs(2.0 * (phase - math.floor(phase)) - 1.0))
    )


@formula
def _choose_path(
    line: CentreLine, plan: Records, setup: Record, body: Record, bearing: Bearing, lane: float
) -> float:
    """The curvature to drive: the lane's, and what it takes to head back into the lane."""
    speed = max(body.forward_speed, 0.0)
    lead = (bearing.past + speed * _STEERING_LEAD) / setup.spacing
    rows = math.floor(lead)
    near, far = (
        row_after(line, plan, bearing.row, rows),
        row_after(line, plan, bearing.row, rows + 1),
    )
    curvature = lerp(plan[near].curvature, plan[far].curvature, lead - rows)
    curvature /= max(1.0 - curvature * bearing.side, 0.5)

    size = 1.0 / setup.curvature_per_radian
    error = (lane - bearing.side) / (speed * _LANE_TIME + 1.5 * size)
    course = within(error, lane_change_slope(speed) * (1.0 + 0.1 * abs(lane - bearing.side)))
    actual = bearing.course if body.forward_speed > 0.0 else bearing.heading
    return float(curvature + (within(course, 0.8) - actual) / (speed * _COURSE_TIME + 0.6 * size))


@formula
def _is_reversing(
    mind: Record, body: Record, feel: Feel, wanted: float, blocked: bool, dt: float
) -> bool:
    """A car that won't move, or can't for the car ahead, backs off to try again."""
    stuck = abs(body.forward_speed) < 0.4 and feel.on_ground and wanted > 1.0
    mind.stuck_for = mind.stuck_for + dt * (0.25 if blocked else 1.0) if stuck else 0.0
    mind.reverse_for = max(mind.reverse_for - dt, 0.0)
    if mind.stuck_for > _STUCK_AFTER:
        mind.stuck_for, mind.reverse_for = 0.0, 0.0 if mind.reverse_for else _REVERSING
    return bool(mind.reverse_for > 0.0)


@stage
def _drive(scene: Scene, paddock: Paddock, n: int, time: float, dt: float) -> None:
    body, setup, mind, line = paddock.bodies[n], paddock.setups[n], paddock.minds[n], scene.line
    cars, i = scene.blocks[body.slot // LANES], body.slot % LANES
    plan = paddock.plans[setup.first_row : setup.end_row]
    wheels = scene.wheels[body.first_wheel : body.first_wheel + body.wheel_count]
    feel = feel_tyres(cars, i, wheels, scene.surfaces)
    bearing = take_bearing(line, plan, setup.spacing, body)
    speed, point = abs(body.forward_speed), plan[bearing.row]

    # The plan is read a little ahead, which makes up for the time taken to reach a speed.
    rows = int((speed * _SPEED_TIME + bearing.past) / setup.spacing + 1.0)
    soon, pace = plan[row_after(line, plan, bearing.row, rows)], _pace(setup, body.place)
    planned = pace * min(lane_speed(soon, bearing.side), lane_speed(soon, mind.lane))
    planned = min(planned, pace * lane_speed(point, bearing.side) + 1.0)
    if body.solid and time >= mind.next_look:
        hoped = min(planned, max(speed + 2.0, 10.0))
        mind.lane = choose_lane(line, plan, setup, paddock.bodies, n, bearing, mind.lane, hoped)
        mind.next_look = time + _LOOK_EVERY
    lane = clamp(mind.lane, -point.room_right, point.room_left) if body.solid else 0.0

    curvature = _choose_path(line, plan, setup, body, bearing, lane)
    grip = max(
        setup.cornering * feel.friction * (scene.gravity + setup.downforce * speed * speed), 0.01
    )
    grip *= 1.0 - within(
        point.bank * point.curvature * speed * speed / max(scene.gravity, 0.01), 0.9
    )
    banking = scene.gravity * point.bank
    effort = (speed * speed * curvature + banking) / grip

    # It slows down if the path that it needs is more than the tyres can give, or if it is lost.
    wanted = planned if abs(effort) < 1.0 else min(planned, speed * (0.9 + 0.1 / abs(effort)))
    astray = max(abs(bearing.heading) - 0.6, 0.15 * (abs(bearing.side - lane) - 6.0))
    wanted = min(wanted, _TURNING_ROUND / max(saturate(2.0 * astray), 0.01))
    safe = (
        safe_speed(line, plan, setup, paddock.bodies, n, bearing.side, lane)
        if body.solid
        else wanted
    )
    backwards = _is_reversing(mind, body, feel, wanted, safe < 1.0, dt)
    wanted = min(wanted, safe) if time >= setup.reaction else 0.0

    if backwards:
        angle = -curvature / setup.curvature_per_radian
        wanted, going, effort = (
            0.0 if is_anyone_behind(line, paddock.bodies, n) else 3.0,
            -body.forward_speed,
            0.0,
        )
    else:
        angle = steer_for(setup, body, mind, feel, curvature, effort, dt)
        going = body.forward_speed
    push = (wanted - going) / _SPEED_TIME + setup.drag * speed * speed
    push += 0.0 if backwards else scene.gravity * point.grade
    if going < -0.5 or (wanted < 0.3 and going < 1.0):
        push = -setup.brakes
    turn_wheel(cars, i, scene.tables, setup, body, angle if feel.on_ground else 0.0)
    press_pedals(cars, i, setup, paddock.gears[n], body, mind, feel, push, effort, dt)
    work_gearbox(cars, i, setup, paddock.gears[n], body, scene.automatic, backwards)


@entry("the computer drivers")
def drive_cars(scene: Scene, paddock: Paddock, timed: Records, time: float, dt: float) -> None:
    """Set the controls of every car that has a computer driver. `timed` says where each car is."""
    bodies, line = paddock.bodies, scene.line
    for n in range(len(bodies)):
        body = bodies[n]
        if body.slot < 0:
            continue
        if n < len(timed):
            body.place, body.offset = timed[n].place, timed[n].offset
        else:
            at = load(scene.blocks[body.slot // LANES].position, body.slot % LANES)
            near = nearest_distance(line, at.x, at.y, at.z)
            body.place, body.offset = locate_near(line, at.x, at.y, near)
        _sense(scene, body)
    for n in range(len(timed)):
        if paddock.setups[n].active and bodies[n].slot >= 0:
            _drive(scene, paddock, n, time, dt)
