"""One step of every computer driver: look, choose a path and a speed, and work the controls."""

import math

from hairpin.ai import controls, follow, pits, traffic, trouble
from hairpin.ai.follow import Guide
from hairpin.ai.lane_reading import edge_offset, is_pit_side, lane_at, lane_offset, lane_speed
from hairpin.ai.look import SIDESTEP, look_around
from hairpin.ai.pit_traffic import is_queue_ahead, take_turn
from hairpin.ai.sight import Scene, find_bystander, find_props, measure_body
from hairpin.ai.state import CALLED, COMING_IN, LEFT, ON_LINE, PIT, RIGHT, STOPPED, DriverArrays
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
def _think(line: CentreLine, arrays: DriverArrays, n: int, heading: float, time: float) -> None:
    """Choose a lane, and a speed that suits the traffic."""
    body, setup, state = arrays.bodies[n], arrays.setups[n], arrays.states[n]
    here, speed = (
        arrays.lane_tables[setup.first_row + span_at(line, body.place)[0]],
        abs(body.along),
    )
    in_pits = state.pit >= COMING_IN and pits.past_entry(line, setup, body.place) > 0.0
    if not state.awake or (time < _STARTING and not in_pits):
        state.lane = state.wanted_lane = lane_at(here, body.offset)
    elif not in_pits:
        low, high = lane_at(here, body.offset - _LEASH), lane_at(here, body.offset + _LEASH)
        state.lane = clamp(state.lane, low, high)
    aside = pits.swing(line, setup, state, body)[0]
    state.error = body.offset - lane_offset(here, setup, state, state.lane) - aside
    state.on_its_way = speed > 4.0 * _WALKING_PACE and abs(heading) < 0.35 and not aside
    state.awake = True

    seen = arrays.seen[: look_around(line, arrays, n)]
    in_queue = speed < _WALKING_PACE and traffic.is_queueing(body, seen)
    if in_pits:
        state.wanted_lane = setup.pit_side
    elif time >= _STARTING and not (state.backing_for or (in_queue and state.pit != COMING_IN)):
        state.wanted_lane = traffic.choose_lane(line, arrays, n, len(seen))

    safe = traffic.safe_speed(arrays, n, len(seen), heading) if abs(heading) < 2.0 else math.inf
    held_up = safe < min(speed + 1.5, setup.pace * here.line_speed)
    change = _THINK_EVERY / (_PATIENCE if held_up else -_FORGETTING)
    state.impatience = saturate(state.impatience + change)

    further = arrays.lane_tables[setup.first_row + span_at(line, body.place + 2.5 * speed)[0]]
    aim = lane_offset(further, setup, state, state.lane)
    joining = state.pit > STOPPED or (abs(state.error) > _LEASH and state.pit < COMING_IN)
    polite = traffic.courteous_speed(body, seen, joining, aim)
    if setup.pace * here.line_speed < speed + _CORNER_COMING:
        polite = min(polite, traffic.conceding_speed(setup, body, seen))
    if state.pit == COMING_IN and not in_pits:
        polite = min(polite, traffic.merging_speed(body, seen, setup.pit_side))
    state.queueing, state.queue_ahead = False, state.pit == CALLED and is_queue_ahead(seen)
    waiting = safe < 1.0 and (in_queue or traffic.is_anyone_passing(seen))
    if state.pit >= COMING_IN:
        safe = min(safe, take_turn(line, arrays, n, len(seen), time))
    state.limit, state.blocked = min(safe, polite), safe < 1.0
    state.queueing |= waiting or polite < 1.0
    if state.pit >= COMING_IN or body.along > 2.0 * _WALKING_PACE:
        state.waited = 0.0
    elif state.waited or (waiting and not in_queue):
        state.waited += _THINK_EVERY
    state.orderly = abs(heading) < 0.5 and not (state.backing_for or state.stuck_for > 0.5)
    state.hemmed_in = speed < 2.0 * _BACKING and traffic.is_hemmed_in(body, seen, heading)
    turn = setup.turn
    state.next_thought = (math.floor(time / _THINK_EVERY - turn + 1e-6) + 1.0 + turn) * _THINK_EVERY


@formula
def _change_lane(
    here: Record, soon: Record, setup: Record, body: Record, state: Record, dt: float
) -> tuple[float, float]:
    """Ease towards the lane that it wants. Returns the sideways speed and acceleration of that."""
    towards = state.lane if state.lane else state.wanted_lane
    side = 1.0 if towards > 0.0 else -1.0
    room = side * (edge_offset(here, setup, state, side) - here.line)
    # Where the line is already making for that edge, to hurry as well would overshoot it.
    narrowing = room - side * (edge_offset(soon, setup, state, side) - soon.line)
    width = max(room, 2.0) + 2.0 * max(narrowing, 0.0)
    most = _SWERVE * min(body.braking, 12.0) * clamp(2.0 * (1.1 - abs(state.effort)), 0.4, 1.0)
    most += 4.0 * saturate(1.0 - abs(body.along) / 10.0)
    to_go = (state.wanted_lane - state.lane) * width
    rate = within(1.5 * to_go, min(SIDESTEP, math.sqrt(most * abs(to_go))))
    if to_go * state.drift < 0.0:  # at low speed, it can call off a move before it crowds a car
        most *= 1.0 + saturate(3.0 - abs(body.along) / 5.0)
    swerve = within((rate - state.drift) / 0.15, most)
    state.drift += swerve * dt
    state.lane = within(state.lane + state.drift * dt / width, 1.0)
    if abs(to_go) < 0.01 and abs(state.drift) < 0.05:
        state.lane, state.drift = state.wanted_lane, 0.0
    return state.drift * room / width, swerve * room / width


@formula
def _read_way(line: CentreLine, arrays: DriverArrays, n: int, which: int) -> Guide:
    way = arrays.ways[n, which]
    plan = arrays.plans[way.first_row : way.end_row]
    return follow.read_plan(line, plan, way.spacing, arrays.setups[n], arrays.bodies[n])


@formula
def _guide(line: CentreLine, arrays: DriverArrays, n: int, dt: float) -> Guide:
    """The guide to its lane, and how fast that and the lane that it wants allow it to go."""
    body, setup, state = arrays.bodies[n], arrays.setups[n], arrays.states[n]
    guide = _read_way(line, arrays, n, ON_LINE)
    if not (state.lane or state.wanted_lane):
        return guide
    here = arrays.lane_tables[setup.first_row + span_at(line, body.place)[0]]
    soon = arrays.lane_tables[setup.first_row + span_at(line, body.place + 0.5 * body.along)[0]]
    drift, swerve = _change_lane(here, soon, setup, body, state, dt)
    speed = max(body.forward_speed, 10.0)
    edge = PIT if is_pit_side(setup, state, state.lane) else (LEFT if state.lane > 0.0 else RIGHT)
    guide = follow.blend(guide, _read_way(line, arrays, n, edge), abs(state.lane))
    aside, slope, bend = pits.swing(line, setup, state, body)
    state.lane_limit = setup.pace * lane_speed(here, state.wanted_lane)
    return follow.shifted(guide, aside, slope + drift / speed, bend + swerve / (speed * speed))


@formula
def _drive(scene: Scene, arrays: DriverArrays, n: int, time: float, dt: float) -> None:
    body, setup, state, line = arrays.bodies[n], arrays.setups[n], arrays.states[n], scene.line
    cars, i = scene.blocks[body.slot // LANES], body.slot % LANES
    wheels = scene.wheels[body.first_wheel : body.first_wheel + body.wheel_count]
    feel, speed = controls.feel_tyres(cars, i, wheels, scene.surfaces), abs(body.forward_speed)

    # By what path, and how fast?
    state.lane_limit = 1e3
    guide = _guide(line, arrays, n, dt)
    if time >= state.next_thought:
        _think(line, arrays, n, guide.heading, time)
    curvature = follow.choose_path(setup, body, guide)
    if abs(guide.heading) > trouble.CROSSWAYS and speed < 2.0 * _BACKING:
        curvature = setup.tightest * trouble.way_to_turn(line, body, guide.heading)
    effort = follow.effort_of(setup, guide, speed, curvature, feel.friction)
    state.effort = effort
    wanted = follow.in_dirty_air(setup, guide.speed, cars.slipstream[i])
    wanted = min(wanted, follow.cautious_speed(speed, effort + state.trim, guide))
    wanted = min(wanted, max(state.lane_limit, speed - 1.0))
    if state.pit:
        wanted = min(wanted, pits.follow_stop(line, setup, body, state, time))

    # Is the way clear, or must it wait, or back off?
    if time < setup.reaction:
        wanted, state.queueing = 0.0, True
    standing = speed < _STANDING * feel.friction and feel.on_ground
    stuck = standing and wanted > 1.0 and not state.queueing
    backwards = trouble.is_reversing(line, body, state, guide.heading, stuck, dt)
    if backwards:
        angle, wanted = (
            -curvature / setup.curvature_per_radian,
            0.0 if state.hemmed_in else _BACKING,
        )
    else:
        angle = controls.steer_for(setup, body, state, feel, curvature, effort, dt)
        wanted = min(wanted, state.limit)

    push = follow.push_for(setup, body, guide, wanted, backwards)
    controls.turn_wheel(cars, i, scene.tables, setup, body, angle if feel.on_ground else 0.0)
    controls.press_pedals(cars, i, setup, arrays.gears[n], body, state, feel, push, effort, dt)
    controls.work_gearbox(cars, i, setup, arrays.gears[n], body, scene.automatic, backwards)


@formula
def _look_and_drive(
    scene: Scene, arrays: DriverArrays, timed: Records, time: float, dt: float
) -> None:
    bodies = arrays.bodies
    for n in range(len(bodies)):
        body = bodies[n]
        if body.slot < 0:
            continue
        if n < len(timed):
            body.place, body.offset = timed[n].place, timed[n].offset
        else:
            find_bystander(scene, body)
        measure_body(scene, body)
    find_props(scene, arrays.hazards)
    for n in range(len(timed)):
        if arrays.setups[n].active and bodies[n].slot >= 0:
            _drive(scene, arrays, n, time, dt)


@entry("the computer drivers")
def drive_cars(scene: Scene, arrays: DriverArrays, timed: Records, time: float, dt: float) -> None:
    """Set the controls of every car that has a computer driver. `timed` says where each car is."""
    bodies, steps = arrays.bodies, max(int(1.0 / (_MOVES_A_SECOND * dt) + 1e-6), 1)
    for n in range(len(timed)):
        driven, state = arrays.setups[n].active != 0, arrays.states[n]
        bodies[n].in_box = driven and state.pit == STOPPED and time < state.leave_at
        bodies[n].queueing = driven and (state.queueing != 0 or bodies[n].in_box != 0)
    if int(time / dt + 0.25) % steps == 0:
        _look_and_drive(scene, arrays, timed, time, steps * dt)
