"""Appeal: steering for a game's pick-ups, and round its hazards. Both are triggers.

They only add to the cost of each lateral, in traffic.py. So a driver gives up a pick-up that would
take it into another car, or into a corner too fast.
"""

from hairpin.core.drivers.path_following import offset_at
from hairpin.core.drivers.perception import LATERAL_SPEED
from hairpin.core.drivers.state import DriverArrays, WorldArrays
from hairpin.core.math.scalar import lerp, saturate, sin_cos, within
from hairpin.core.math.vector import length, vec3
from hairpin.core.route.centre_line import (
    CentreLine,
    locate_near,
    nearest_distance,
    span_at,
    tangent_at,
    wrap,
)
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

_SIGHT, _LEAST_SPEED = 5.0, 5.0  # s ahead, at no less than this speed in m/s
_CAR_HEIGHT = 2.0  # m: a trigger that ends further than this from the road is ignored
_PRIZE, _HARM = 8.0, 14.0  # m/s: what an appeal of 1, and of -1, is worth
_HALF_WORTH = 2.0  # s ahead at which it is worth half that, so the nearest comes first
_MARGIN = 1.0  # m by which it likes to overlap a pick-up, or to miss a hazard
_TURN_IN = 0.3  # s before a move across the road begins to tell


@formula
def _is_at(place: Record, trigger: Record) -> bool:
    at = trigger.position
    return bool((place.x == at[0]) & (place.y == at[1]) & (place.z == at[2]))


@stage
def _locate(line: CentreLine, trigger: Record, places: Records, n: int) -> None:
    """The search is slow, so first see whether a removal has only moved the trigger up a row."""
    if n + 1 < len(places) and _is_at(places[n + 1], trigger):
        places[n] = places[n + 1]
        return
    place, (x, y, z) = places[n], (trigger.position[0], trigger.position[1], trigger.position[2])
    place.x, place.y, place.z = x, y, z
    place.place, place.offset = locate_near(line, x, y, nearest_distance(line, x, y, z))


@formula
def _reaches(line: CentreLine, trigger: Record, place: Record) -> tuple[float, float]:
    """Half the room that a trigger takes up along the road, and across it."""
    (road_x, road_y), (sin, cos) = tangent_at(line, place.place), sin_cos(trigger.heading)
    sin, cos = abs(road_x * sin - road_y * cos), abs(road_x * cos + road_y * sin)
    along = trigger.half[0] * cos + trigger.half[1] * sin
    across = trigger.half[0] * sin + trigger.half[1] * cos
    return along + trigger.radius, across + trigger.radius


@stage
def survey_triggers(world: WorldArrays, arrays: DriverArrays) -> None:
    """Update `landmarks`: the triggers with an appeal that a car on the road can touch."""
    line, header, survey = world.line, world.trigger_header[0], arrays.survey[0]
    if survey.revision == header.revision and not survey.any_moving:
        return
    survey.revision, survey.any_moving, survey.landmarks = header.revision, False, 0
    for n in range(header.count):
        trigger, place = world.triggers[n], arrays.trigger_places[n]
        if trigger.appeal * trigger.enabled == 0.0:
            continue
        survey.any_moving |= length(vec3(trigger.velocity)) > 0.0
        if not _is_at(place, trigger):
            _locate(line, trigger, arrays.trigger_places, n)
        row = span_at(line, place.place)[0]
        road_z = line.samples[row].z + line.samples[row].bank * place.offset
        if abs(place.z - road_z) > trigger.radius + trigger.half[2] + _CAR_HEIGHT:
            continue
        mark, survey.landmarks = arrays.landmarks[survey.landmarks], survey.landmarks + 1
        mark.place, mark.offset, mark.row = wrap(line, place.place), place.offset, row
        mark.reach_along, mark.reach_across = _reaches(line, trigger, place)
        mark.worth = trigger.appeal * (_PRIZE if trigger.appeal > 0.0 else _HARM)


@formula
def _describe(arrays: DriverArrays, me: int, near: Record) -> None:
    body, setup, state = arrays.bodies[me], arrays.setups[me], arrays.states[me]
    mark = arrays.landmarks[near.landmark]
    row = arrays.path_tables[setup.first_row + mark.row]
    near.line, near.left = row.line - mark.offset, row.left - mark.offset
    near.right = row.right - mark.offset
    near.kept = offset_at(row, setup, state, state.lateral) - mark.offset
    near.kept += state.drift * min(near.time, _TURN_IN)
    near.reach = 0.9 * LATERAL_SPEED * max(near.time - _TURN_IN, 0.0)
    near.touching = mark.reach_across + body.half_width
    near.worth = mark.worth / (1.0 + near.time / _HALF_WORTH)


@stage
def find_appeals(line: CentreLine, arrays: DriverArrays, me: int) -> int:
    """Fill `appeals` with the nearest landmarks ahead of a driver. Returns how many."""
    body, appeals, count = arrays.bodies[me], arrays.appeals, 0
    here, speed = wrap(line, body.place), max(body.along, _LEAST_SPEED)
    lap = line.length if line.closed else 0.0
    for n in range(arrays.survey[0].landmarks):
        mark = arrays.landmarks[n]
        passed = 0.0 if mark.worth > 0.0 else -mark.reach_along - body.half_length
        ahead = mark.place - here
        ahead += lap if ahead < passed else (-lap if ahead - lap >= passed else 0.0)
        if not passed <= ahead < _SIGHT * speed + mark.reach_along:
            continue
        time, k = max(ahead - mark.reach_along, 0.0) / speed, count
        if count == len(appeals):  # it takes the place of the furthest, if it is nearer
            k = 0
            for j in range(count):
                k = j if appeals[j].time > appeals[k].time else k
            if appeals[k].time <= time:
                continue
        count, appeals[k].time, appeals[k].landmark = max(count, k + 1), time, n
    for k in range(count):
        _describe(arrays, me, appeals[k])
    return count


@formula
def appeal_cost(appeals: Records, count: int, lateral: float) -> float:
    """The harm of the hazards on a lateral, and how far it falls short of the best pick-up."""
    harm = prize = best = 0.0
    for k in range(count):
        near = appeals[k]
        wanted = lerp(near.line, near.left if lateral > 0.0 else near.right, abs(lateral))
        reached = near.kept + within(wanted - near.kept, near.reach)
        overlap, aimed = near.touching - abs(reached), near.touching - abs(wanted)
        if near.worth > 0.0:
            taken = saturate(overlap / _MARGIN + 0.3) * saturate(aimed / min(near.touching, 1.5))
            prize, best = max(prize, near.worth * taken), max(best, near.worth)
        else:  # even if it seems too late to miss, it tries
            hit = saturate(1.0 + overlap / _MARGIN) + saturate(1.0 + aimed / _MARGIN)
            harm -= 0.5 * near.worth * hit
    return harm + best - prize
