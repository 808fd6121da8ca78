"""One step of every computer driver: look, choose a path and a speed, and work the controls."""

import math

from hairpin.ai import controls, follow, pits, traffic, trouble
from hairpin.ai.follow import Guide
from hairpin.ai.lane_reading import edge_offset, is_pit_side, lane_at, lane_offset, lane_speed
from hairpin.ai.look import SIDESTEP, look_around
from hairpin.ai.pit_traffic import is_queue_ahead, mind_pit_traffic
from hairpin.ai.sight import Scene, find_bystander, find_props, measure_body
from hairpin.ai.state import CALLED, COMING_IN, LEFT, ON_LINE, PIT, RIGHT, STOPPED, Paddock
from hairpin.base.arrays import Record, Records
from hairpin.base.compiler import entry, formula, stage
from hairpin.base.lanes import LANES
from hairpin.base.maths import clamp, saturate, within
from hairpin.track.centre_line import CentreLine, span_at

_MOVES_A_SECOND = 60.0  # of hands and feet, at the least: between them the controls are held
_THINK_EVERY = 0.08  # s between looks at the traffic
_STARTING = 3.0  # s for which it keeps to its side of the grid
_STANDING = 0.4  # m/s on tarmac: a car gathers speed more slowly on less grip
_WALKING_PACE, _BACKING = 2.0, 4.0  # m/s
_CORNER_COMING = 10.0  # m/s: so little in hand means that it must soon brake
_LEASH = 2.5  # m: a car that is pushed further than this from its lane takes another
_SWERVE = 0.22  # of its grip, to start and end a change of lane
_PATIENCE, _FORGETTING = 1.0, 6.0  # s


@stage
def _think(line: CentreLine, paddock: Paddock, n: int, heading: float, time: float) -> None:
    """Choose a lane, and a speed that suits the traffic."""
    body, setup, mind = paddock.bodies[n], paddock.setups[n], paddock.minds[n]
    here, speed = (
        paddock.lane_tables[setup.first_row + span_at(line, body.place)[0]],
        abs(body.along),
    )
    in_pits = mind.pit >= COMING_IN and pits.past_entry(line, setup, body.place) > 0.0
    if not mind.awake or (time < _STARTING and not in_pits):
        mind.lane = mind.wanted_lane = lane_at(here, body.offset)
    elif not in_pits:
        low, high = lane_at(here, body.offset - _LEASH), lane_at(here, body.offset + _LEASH)
        mind.lane = clamp(mind.lane, low, high)
    aside = pits.swing(line, setup, mind, body)[0]
    mind.error = body.offset - lane_offset(here, setup, mind, mind.lane) - aside
    mind.on_its_way = speed > 4.0 * _WALKING_PACE and abs(heading) < 0.35 and not aside
    mind.awake = True

    seen = paddock.seen[: look_around(line, paddock, n)]
    in_queue = speed < _WALKING_PACE and traffic.is_queueing(body, seen)
    if in_pits:
        mind.wanted_lane = setup.pit_side
    elif time >= _STARTING and not (mind.backing_for or (in_queue and mind.pit != COMING_IN)):
        mind.wanted_lane = traffic.choose_lane(line, paddock, n, len(seen))

    safe = traffic.safe_speed(paddock, n, len(seen), heading) if abs(heading) < 2.0 else math.inf
    held_up = safe < min(speed + 1.5, setup.pace * here.line_speed)
    change = _THINK_EVERY / (_PATIENCE if held_up else -_FORGETTING)
    mind.impatience = saturate(mind.impatience + change)

    further = paddock.lane_tables[setup.first_row + span_at(line, body.place + 2.5 * speed)[0]]
    aim = lane_offset(further, setup, mind, mind.lane)
    joining = mind.pit > STOPPED or (abs(mind.error) > _LEASH and mind.pit < COMING_IN)
    polite = traffic.courteous_speed(body, seen, joining, aim)
    if setup.pace * here.line_speed < speed + _CORNER_COMING:
        polite = min(polite, traffic.conceding_speed(setup, body, seen))
    if mind.pit == COMING_IN and not in_pits:
        polite = min(polite, traffic.merging_speed(body, seen, setup.pit_side))
    mind.queueing, mind.queue_ahead = False, mind.pit == CALLED and is_queue_ahead(seen)
    waiting = safe < 1.0 and (in_queue or traffic.is_anyone_passing(seen))
    if mind.pit >= COMING_IN:
        safe = min(safe, mind_pit_traffic(line, paddock, n, len(seen), time))
    mind.limit, mind.blocked = min(safe, polite), safe < 1.0
    mind.queueing |= waiting or polite < 1.0
    if mind.pit >= COMING_IN or body.along > 2.0 * _WALKING_PACE:
        mind.waited = 0.0
    elif mind.waited or (waiting and not in_queue):
        mind.waited += _THINK_EVERY
    mind.orderly = abs(heading) < 0.5 and not (mind.backing_for or mind.stuck_for > 0.5)
    mind.hemmed_in = speed < 2.0 * _BACKING and traffic.is_hemmed_in(body, seen, heading)
    turn = setup.turn
    mind.next_thought = (math.floor(time / _THINK_EVERY - turn + 1e-6) + 1.0 + turn) * _THINK_EVERY


@formula
def _change_lane(
    here: Record, soon: Record, setup: Record, body: Record, mind: Record, dt: float
) -> tuple[float, float]:
    """Ease towards the lane that it wants. Returns the sideways speed and acceleration of that."""
    towards = mind.lane if mind.lane else mind.wanted_lane
    side = 1.0 if towards > 0.0 else -1.0
    room = side * (edge_offset(here, setup, mind, side) - here.line)
    # Where the line is already making for that edge, to hurry as well would overshoot it.
    narrowing = room - side * (edge_offset(soon, setup, mind, side) - soon.line)
    width = max(room, 2.0) + 2.0 * max(narrowing, 0.0)
    most = _SWERVE * min(body.braking, 12.0) * clamp(2.0 * (1.1 - abs(mind.effort)), 0.4, 1.0)
    most += 4.0 * saturate(1.0 - abs(body.along) / 10.0)
    to_go = (mind.wanted_lane - mind.lane) * width
    rate = within(1.5 * to_go, min(SIDESTEP, math.sqrt(most * abs(to_go))))
    swerve = within((rate - mind.drift) / 0.15, most)
    mind.drift += swerve * dt
    mind.lane = within(mind.lane + mind.drift * dt / width, 1.0)
    if abs(to_go) < 0.01 and abs(mind.drift) < 0.05:
        mind.lane, mind.drift = mind.wanted_lane, 0.0
    return mind.drift * room / width, swerve * room / width


@formula
def _read_way(line: CentreLine, paddock: Paddock, n: int, which: int) -> Guide:
    way = paddock.ways[n, which]
    plan = paddock.plans[way.first_row : way.end_row]
    return follow.read_plan(line, plan, way.spacing, paddock.setups[n], paddock.bodies[n])


@formula
def _guide(line: CentreLine, paddock: Paddock, n: int, dt: float) -> Guide:
    """The guide to its lane, and how fast that and the lane that it wants allow it to go."""
    body, setup, mind = paddock.bodies[n], paddock.setups[n], paddock.minds[n]
    guide = _read_way(line, paddock, n, ON_LINE)
    if not (mind.lane or mind.wanted_lane):
        return guide
    here = paddock.lane_tables[setup.first_row + span_at(line, body.place)[0]]
    soon = paddock.lane_tables[setup.first_row + span_at(line, body.place + 0.5 * body.along)[0]]
    drift, swerve = _change_lane(here, soon, setup, body, mind, dt)
    speed = max(body.forward_speed, 10.0)
    edge = PIT if is_pit_side(setup, mind, mind.lane) else (LEFT if mind.lane > 0.0 else RIGHT)
    guide = follow.blend(guide, _read_way(line, paddock, n, edge), abs(mind.lane))
    aside, slope, bend = pits.swing(line, setup, mind, body)
    mind.lane_limit = setup.pace * lane_speed(here, mind.wanted_lane)
    return follow.shifted(guide, aside, slope + drift / speed, bend + swerve / (speed * speed))


@formula
def _drive(scene: Scene, paddock: Paddock, n: int, time: float, dt: float) -> None:
    body, setup, mind, line = paddock.bodies[n], paddock.setups[n], paddock.minds[n], scene.line
    cars, i = scene.blocks[body.slot // LANES], body.slot % LANES
    wheels = scene.wheels[body.first_wheel : body.first_wheel + body.wheel_count]
    feel, speed = controls.feel_tyres(cars, i, wheels, scene.surfaces), abs(body.forward_speed)

    # By what path, and how fast?
    mind.lane_limit = 1e3
    guide = _guide(line, paddock, n, dt)
    if time >= mind.next_thought:
        _think(line, paddock, n, guide.heading, time)
    curvature = follow.choose_path(setup, body, guide)
    if abs(guide.heading) > trouble.CROSSWAYS and speed < 2.0 * _BACKING:
        curvature = setup.tightest * trouble.way_to_turn(line, body, guide.heading)
    effort = follow.effort_of(setup, guide, speed, curvature, feel.friction)
    mind.effort = effort
    wanted = follow.in_dirty_air(setup, guide.speed, cars.slipstream[i])
    wanted = min(wanted, follow.cautious_speed(speed, effort + mind.trim, guide))
    wanted = min(wanted, max(mind.lane_limit, speed - 1.0))
    if mind.pit:
        wanted = min(wanted, pits.follow_stop(line, setup, body, mind, time))

    # Is the way clear, or must it wait, or back off?
    if time < setup.reaction:
        wanted, mind.queueing = 0.0, True
    standing = speed < _STANDING * feel.friction and feel.on_ground
    stuck = standing and wanted > 1.0 and not mind.queueing
    backwards = trouble.is_reversing(line, body, mind, guide.heading, stuck, dt)
    if backwards:
        angle, wanted = -curvature / setup.curvature_per_radian, 0.0 if mind.hemmed_in else _BACKING
    else:
        angle = controls.steer_for(setup, body, mind, feel, curvature, effort, dt)
        wanted = min(wanted, mind.limit)

    push = follow.push_for(setup, body, guide, wanted, backwards)
    controls.turn_wheel(cars, i, scene.tables, setup, body, angle if feel.on_ground else 0.0)
    controls.press_pedals(cars, i, setup, paddock.gears[n], body, mind, feel, push, effort, dt)
    controls.work_gearbox(cars, i, setup, paddock.gears[n], body, scene.automatic, backwards)


@formula
def _look_and_drive(scene: Scene, paddock: Paddock, timed: Records, time: float, dt: float) -> None:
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
    find_props(scene, paddock.hazards)
    for n in range(len(timed)):
        if paddock.setups[n].active and bodies[n].slot >= 0:
            _drive(scene, paddock, n, time, dt)


@entry("the computer drivers")
def drive_cars(scene: Scene, paddock: Paddock, timed: Records, time: float, dt: float) -> None:
    """Set the controls of every car that has a computer driver. `timed` says where each car is."""
    bodies, steps = paddock.bodies, max(int(1.0 / (_MOVES_A_SECOND * dt) + 1e-6), 1)
    for n in range(len(timed)):
        driven, mind = paddock.setups[n].active != 0, paddock.minds[n]
        bodies[n].in_box = driven and mind.pit == STOPPED and time < mind.leave_at
        bodies[n].queueing = driven and (mind.queueing != 0 or bodies[n].in_box != 0)
    if int(time / dt + 0.25) % steps == 0:
        _look_and_drive(scene, paddock, timed, time, steps * dt)
