"""Appeal: steering for a game's pick-ups, and round its hazards. Both are triggers.

They only add to the cost of each lateral, in traffic.py. So a driver gives up a pick-up that would
take it into another car, or into a corner too fast.
"""

from hairpin.core.drivers.path_following import offset_at
from hairpin.core.drivers.perception import LATERAL_SPEED
from hairpin.core.drivers.state import DriverArrays, WorldArrays
from hairpin.core.math.scalar import lerp, saturate, sin_cos, within
from hairpin.core.route.centre_line import (
    CentreLine,
    locate_near,
    nearest_distance,
    separation,
    span_at,
    tangent_at,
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
def find_appeals(world: WorldArrays, arrays: DriverArrays, me: int) -> int:
    """Fill `appeals` with the nearest triggers that matter to a driver. Returns how many."""
    line, body, appeals, count = world.line, arrays.bodies[me], arrays.appeals, 0
    speed = max(body.along, _LEAST_SPEED)
    for n in range(world.trigger_header[0].count):
        trigger, place = world.triggers[n], arrays.trigger_places[n]
        if trigger.appeal * trigger.enabled == 0.0:
            continue
        if not _is_at(place, trigger):
            _locate(line, trigger, arrays.trigger_places, n)
        ahead = separation(line, body.place, place.place)
        most = trigger.radius + trigger.half[0] + trigger.half[1] + body.half_length
        if not -most < ahead < _SIGHT * speed + most:
            continue
        along, across = _reaches(line, trigger, place)
        row = span_at(line, place.place)[0]
        road_z = line.samples[row].z + line.samples[row].bank * place.offset
        if abs(place.z - road_z) > trigger.radius + trigger.half[2] + _CAR_HEIGHT:
            continue
        if ahead < (0.0 if trigger.appeal > 0.0 else -along - body.half_length):
            continue

        time, k = max(ahead - along, 0.0) / speed, count
        if count == len(appeals):  # it takes the place of the furthest, if it is nearer
            k = 0
            for j in range(count):
                k = j if appeals[j].time > appeals[k].time else k
            if appeals[k].time <= time:
                continue
        count, found = max(count, k + 1), appeals[k]
        found.time, found.row = time, arrays.setups[me].first_row + row
        found.offset, found.touching = place.offset, across + body.half_width
        worth = trigger.appeal * (_PRIZE if trigger.appeal > 0.0 else _HARM)
        found.worth = worth / (1.0 + time / _HALF_WORTH)
    return count


@formula
def appeal_cost(arrays: DriverArrays, me: int, count: int, lateral: float) -> float:
    """The harm of the hazards on a lateral, and how far it falls short of the best pick-up."""
    setup, state = arrays.setups[me], arrays.states[me]
    harm = prize = best = 0.0
    for k in range(count):
        near = arrays.appeals[k]
        row = arrays.path_tables[near.row]
        kept = offset_at(row, setup, state, state.lateral)
        wanted = offset_at(row, setup, state, lateral)
        kept += state.drift * min(near.time, _TURN_IN)
        reached = kept + within(wanted - kept, 0.9 * LATERAL_SPEED * max(near.time - _TURN_IN, 0.0))
        overlap = near.touching - abs(reached - near.offset)
        aimed = near.touching - abs(wanted - near.offset)
        if near.worth > 0.0:
            taken = saturate(overlap / _MARGIN + 0.3) * saturate(aimed / min(near.touching, 1.5))
            prize, best = max(prize, near.worth * taken), max(best, near.worth)
        else:  # even if it seems too late to miss, it tries
            hit = lerp(saturate(1.0 + overlap / _MARGIN), saturate(1.0 + aimed / _MARGIN), 0.5)
            harm -= near.worth * hit
    return harm + best - prize
