"""One step of every computer driver: look, choose a path and a speed, and work the controls."""

import math

from hairpin.core.drivers import (
    controls,
    drifting,
    orders,
    path_following,
    perception,
    pit_stop,
    recovery,
    traffic,
)
from hairpin.core.drivers.appeal import find_appeals, survey_triggers
from hairpin.core.drivers.path_following import (
    PathTarget,
    edge_offset,
    is_pit_side,
    lateral_at,
    offset_at,
    speed_at,
)
from hairpin.core.drivers.pit_traffic import is_queue_ahead, pit_traffic_speed
from hairpin.core.drivers.state import (
    CALLED,
    COMING_IN,
    LEFT,
    ON_LINE,
    PIT,
    RIGHT,
    STOPPED,
    DriverArrays,
    WorldArrays,
)
from hairpin.core.math.scalar import clamp, saturate, within
from hairpin.core.route.centre_line import CentreLine, span_at
from hairpin.core.simd import LANES
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Record, Records

_CONTROL_RATE = 60.0  # Hz, at the least: between updates the controls are held
_DECISION_PERIOD = 0.08  # s between decisions about traffic
_STARTING = 3.0  # s for which it keeps to its side of the grid
_STANDING = 0.4  # m/s on tarmac: a car gathers speed more slowly on less grip
_WALKING_PACE, _BACKING = 2.0, 4.0  # m/s
_CORNER_COMING = 10.0  # m/s: with a safe speed less than this above its own, it must soon brake
_MOST_ERROR = 2.5  # m: a car that is pushed further than this from its path takes a new lateral
_SWERVE = 0.22  # of its grip, to start and end a move across the road
_PATIENCE, _DECAY = 1.0, 6.0  # s for impatience to build up, and to fade


@stage
def _decide(line: CentreLine, arrays: DriverArrays, n: int, heading: float, time: float) -> int:
    """Choose a lateral, and a speed limit that suits the traffic. Returns how many are near."""
    body, setup, state = arrays.bodies[n], arrays.setups[n], arrays.states[n]
    here = arrays.path_tables[setup.first_row + span_at(line, body.place)[0]]
    speed = abs(body.along)
    in_pits = state.pit >= COMING_IN and pit_stop.past_entry(line, setup, body.place) > 0.0
    if not state.started or (time < _STARTING and not in_pits):
        state.lateral = state.wanted_lateral = lateral_at(here, body.offset)
    elif not in_pits:
        low = lateral_at(here, body.offset - _MOST_ERROR)
        high = lateral_at(here, body.offset + _MOST_ERROR)
        state.lateral = clamp(state.lateral, low, high)
    aside = pit_stop.swing(line, setup, state, body)[0]
    state.error = body.offset - offset_at(here, setup, state, state.lateral) - aside
    state.is_predictable = speed > 4.0 * _WALKING_PACE and abs(heading) < 0.35 and not aside
    state.started = True

    count = perception.find_neighbours(line, arrays, n)
    neighbours = arrays.neighbours[:count]
    in_queue = speed < _WALKING_PACE and traffic.is_queueing(body, neighbours)
    if in_pits:
        state.wanted_lateral = setup.pit_side
    elif time >= _STARTING and not (state.backing_for or (in_queue and state.pit != COMING_IN)):
        appeals = find_appeals(line, arrays, n) if state.pit < COMING_IN else 0
        state.wanted_lateral = traffic.choose_lateral(line, arrays, n, count, appeals)

    safe = traffic.safe_speed(arrays, n, count, heading) if abs(heading) < 2.0 else math.inf
    held_up = safe < min(speed + 1.5, setup.pace * here.line_speed)
    change = _DECISION_PERIOD / (_PATIENCE if held_up else -_DECAY)
    state.impatience = saturate(state.impatience + change)

    further = arrays.path_tables[setup.first_row + span_at(line, body.place + 2.5 * speed)[0]]
    aim = offset_at(further, setup, state, state.lateral)
    joining = state.pit > STOPPED or (abs(state.error) > _MOST_ERROR and state.pit < COMING_IN)
    polite = traffic.courteous_speed(body, neighbours, joining, aim)
    if here.climb_gap:
        polite = min(polite, traffic.climbing_speed(line, arrays, n, here))
    if setup.pace * here.line_speed < speed + _CORNER_COMING:
        polite = min(polite, traffic.conceding_speed(setup, body, neighbours))
    if state.pit == COMING_IN and not in_pits:
        polite = min(polite, traffic.merging_speed(body, neighbours, setup.pit_side))
    state.queueing, state.queue_ahead = False, state.pit == CALLED and is_queue_ahead(neighbours)
    waiting = safe < 1.0 and (in_queue or traffic.is_anyone_passing(neighbours))
    if state.pit >= COMING_IN:
        safe = min(safe, pit_traffic_speed(line, arrays, n, count, time))
    state.limit, state.blocked = min(safe, polite), safe < 1.0
    state.queueing |= waiting or polite < 1.0
    if state.pit >= COMING_IN or body.along > 2.0 * _WALKING_PACE:
        state.waited = 0.0
    elif state.waited or (waiting and not in_queue):
        state.waited += _DECISION_PERIOD
    state.orderly = abs(heading) < 0.5 and not (state.backing_for or state.stuck_for > 0.5)
    state.hemmed_in = speed < 2.0 * _BACKING and traffic.is_hemmed_in(body, neighbours, heading)
    phase = setup.decision_phase
    periods = math.floor(time / _DECISION_PERIOD - phase + 1e-6)
    state.next_decision = (periods + 1.0 + phase) * _DECISION_PERIOD
    return count


@formula
def _move_across(
    here: Record, soon: Record, setup: Record, body: Record, state: Record, dt: float
) -> tuple[float, float]:
    """Ease towards the wanted lateral. Returns the sideways speed and acceleration of that."""
    towards = state.lateral if state.lateral else state.wanted_lateral
    side = 1.0 if towards > 0.0 else -1.0
    room = side * (edge_offset(here, setup, state, side) - here.line)
    # Where the line is already making for that edge, to hurry as well would overshoot it.
    narrowing = room - side * (edge_offset(soon, setup, state, side) - soon.line)
    width = max(room, 2.0) + 2.0 * max(narrowing, 0.0)
    most = _SWERVE * min(body.braking, 12.0) * clamp(2.0 * (1.1 - abs(state.effort)), 0.4, 1.0)
    most += 4.0 * saturate(1.0 - abs(body.along) / 10.0)
    to_go = (state.wanted_lateral - state.lateral) * width
    rate = within(1.5 * to_go, min(perception.LATERAL_SPEED, math.sqrt(most * abs(to_go))))
    if to_go * state.drift < 0.0:  # at low speed, it can call off a move before it crowds a car
        most *= 1.0 + saturate(3.0 - abs(body.along) / 5.0)
    swerve = within((rate - state.drift) / 0.15, most)
    state.drift += swerve * dt
    state.lateral = within(state.lateral + state.drift * dt / width, 1.0)
    if abs(to_go) < 0.01 and abs(state.drift) < 0.05:
        state.lateral, state.drift = state.wanted_lateral, 0.0
    return state.drift * room / width, swerve * room / width


@formula
def _read_path(line: CentreLine, arrays: DriverArrays, n: int, which: int) -> PathTarget:
    rows = arrays.plan_ranges[n, which]
    plan = arrays.plans[rows.first_row : rows.end_row]
    return path_following.read_plan(line, plan, rows.spacing, arrays.setups[n], arrays.bodies[n])


@formula
def _path_target(line: CentreLine, arrays: DriverArrays, n: int, dt: float) -> PathTarget:
    """The target for the driver's lateral: a blend of its line and one edge."""
    body, setup, state = arrays.bodies[n], arrays.setups[n], arrays.states[n]
    target = _read_path(line, arrays, n, ON_LINE)
    if not (state.lateral or state.wanted_lateral):
        return target
    here = arrays.path_tables[setup.first_row + span_at(line, body.place)[0]]
    soon = arrays.path_tables[setup.first_row + span_at(line, body.place + 0.5 * body.along)[0]]
    drift, swerve = _move_across(here, soon, setup, body, state, dt)
    speed = max(body.forward_speed, 10.0)
    edge = LEFT if state.lateral > 0.0 else RIGHT
    edge = PIT if is_pit_side(setup, state, state.lateral) else edge
    target = path_following.blend(target, _read_path(line, arrays, n, edge), abs(state.lateral))
    aside, slope, bend = pit_stop.swing(line, setup, state, body)
    state.lateral_limit = setup.pace * speed_at(here, state.wanted_lateral)
    slope, bend = slope + drift / speed, bend + swerve / (speed * speed)
    return path_following.shifted(target, aside, slope, bend)


@formula
def _drive(world: WorldArrays, arrays: DriverArrays, n: int, time: float, dt: float) -> None:
    body, setup, state, line = arrays.bodies[n], arrays.setups[n], arrays.states[n], world.line
    cars, i = world.blocks[body.slot // LANES], body.slot % LANES
    wheels = world.wheels[body.first_wheel : body.first_wheel + body.wheel_count]
    tyres = controls.read_tyres(cars, i, wheels, world.surfaces, setup.grip)
    speed = abs(body.forward_speed)

    # By what path, and how fast?
    state.lateral_limit = 1e3
    target = _path_target(line, arrays, n, dt)
    if time >= state.next_decision:
        count, state.drift_side = _decide(line, arrays, n, target.heading, time), 0.0
        if cars.can_drift[i]:
            side = drifting.choose_drift(line, arrays, n, count, cars, i, target, tyres.friction)
            state.drift_side = side
    if cars.drift_swing[i]:
        aside = drifting.room_for_drift(line, arrays, n, cars, i)
        target = path_following.shifted(target, aside, 0.0, 0.0)
    curvature = path_following.choose_path(setup, body, target)
    if abs(target.heading) > recovery.CROSSWAYS and speed < 2.0 * _BACKING:
        curvature = setup.tightest * recovery.way_to_turn(line, body, target.heading)
    effort = path_following.effort_of(setup, target, speed, curvature, tyres.friction)
    state.effort = effort
    wanted = path_following.in_dirty_air(setup, target.speed, cars.slipstream[i])
    wanted = min(wanted, path_following.cautious_speed(speed, effort + state.trim, target))
    wanted = min(wanted, max(state.lateral_limit, speed - 1.0))
    if state.pit:
        wanted = min(wanted, pit_stop.update_pit_stop(line, setup, body, state, time))

    # Is the way clear, or must it wait, or back off?
    if time < setup.reaction or arrays.orders[n].pace == 0.0:
        wanted, state.queueing = 0.0, True
    standing = speed < _STANDING * tyres.friction and tyres.on_ground
    stuck = standing and wanted > 1.0 and not state.queueing
    backwards = recovery.is_reversing(line, body, state, target.heading, stuck, dt)
    if backwards:
        angle = -curvature / setup.curvature_per_radian
        wanted = 0.0 if state.hemmed_in else _BACKING
    else:
        angle = controls.steer_for(setup, body, state, tyres, curvature, effort, dt)
        wanted = min(wanted, state.limit)

    demand = path_following.acceleration_for(setup, body, target, wanted, backwards)
    pedals = orders.demand_on_tyres(setup, demand)
    controls.set_steering(cars, i, world.tables, setup, body, angle if tyres.on_ground else 0.0)
    controls.set_pedals(cars, i, setup, arrays.gears[n], body, state, tyres, pedals, effort, dt)
    controls.set_gear(cars, i, setup, arrays.gears[n], body, world.automatic, backwards)
    if state.drift_side or cars.drift_swing[i]:
        side, state.trim = state.drift_side, 0.0
        demand = drifting.drive_drift(
            cars, i, wheels, body, side, curvature, wanted, tyres.friction
        )
    orders.ease_boost(cars, i, setup, -setup.brakes if backwards else demand)
    orders.note_controls(cars, i, arrays.orders[n].asked)


@formula
def _look_and_drive(
    world: WorldArrays, arrays: DriverArrays, timed: Records, time: float, dt: float
) -> None:
    bodies = arrays.bodies
    for n in range(len(bodies)):
        body = bodies[n]
        if body.slot < 0:
            continue
        if n < len(timed):
            body.place, body.offset = timed[n].place, timed[n].offset
        else:
            perception.locate_other_car(world, body)
        perception.measure_body(world, body)
        if n < len(timed) and arrays.setups[n].active:
            cars, i = world.blocks[body.slot // LANES], body.slot % LANES
            orders.set_pace(cars, i, arrays.setups[n], arrays.orders[n], timed, n)
    perception.find_props(world, arrays.hazards)
    survey_triggers(world, arrays)
    for n in range(len(timed)):
        if arrays.setups[n].active and bodies[n].slot >= 0:
            _drive(world, arrays, n, time, dt)


@entry("the computer drivers")
def drive_cars(
    world: WorldArrays, arrays: DriverArrays, timed: Records, time: float, dt: float
) -> None:
    """Set the controls of every car that has a computer driver. `timed` says where each car is."""
    bodies, steps = arrays.bodies, max(int(1.0 / (_CONTROL_RATE * dt) + 1e-6), 1)
    for n in range(len(timed)):
        driven, state = arrays.setups[n].active != 0, arrays.states[n]
        bodies[n].in_box = driven and state.pit == STOPPED and time < state.leave_at
        bodies[n].queueing = driven and (state.queueing != 0 or bodies[n].in_box != 0)
    if int(time / dt + 0.25) % steps == 0:
        _look_and_drive(world, arrays, timed, time, steps * dt)
    for n in range(len(timed)):
        slot = bodies[n].slot
        if arrays.orders[n].has_changes and arrays.setups[n].active and slot >= 0:
            orders.apply_changes(
                world.blocks[slot // LANES], slot % LANES, arrays.orders[n], time, dt
            )
