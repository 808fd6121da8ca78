"""Choosing where to put back a real car: a clear place from which it can drive on."""

from collections.abc import Sequence

import numpy as np

from hairpin.api.bodies.spawn import blocks_of
from hairpin.api.race.obstacles import MARGIN, TOUCHING, Lanes, Obstacles
from hairpin.api.timing.rescue import STEP, USUAL_REACH, Spot, distances_back, judge_traffic
from hairpin.api.world.storage import by_spec
from hairpin.api.world.world import World
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.racing_line.car_limits import Limits
from hairpin.content.racing_line.path import _surfaces
from hairpin.core.math.curves import Tables
from hairpin.core.route.sampling import read
from hairpin.core.rules.bounds import Bounds
from hairpin.core.rules.obstacles import BOX, ROW
from hairpin.core.rules.rescue import LIMITS, RESCUE_CAR, RescueArrays
from hairpin.core.vehicle.spawn import Starts, stand_cars
from hairpin.jit.linking import address_of
from hairpin.util.arrays import Bools, Floats, Records

_REACHES = 60.0, USUAL_REACH, 2000.0  # m back, tried in turn. The last is only for a run-up.
_LOOK_AHEAD = 300.0  # m
_MOST_LANES = 13
_CLEAR_ROWS = 6  # that should lie straight ahead, to pull away in
_DRIVE_USED = 0.8  # of what the tyres and the engine can give
_CORNER_CUT = 2.0  # a car's line may be this many times straighter than the road
# In metres further back, what it is worth to have a clear lane ahead, and the lane that is wanted.
_WORTH_OF_CLEAR, _WORTH_OF_LANE = 40.0, 3.0
_RETREAT = 10.0  # m further back for each earlier attempt


def find_start(
    track: Level,
    spec: CarSpec,
    gravity: float,
    no_further: float,
    obstacles: Obstacles,
    traffic: Floats,
    clearance: float,
    attempt: int,
) -> Spot:
    """The best place at or before a distance. `traffic` and `clearance` are as for `find_spot`.

    In order of weight, it should touch nothing, leave room for other cars, give the run-up that
    the road ahead needs, be out of the way of fast cars, and be near. `attempt` counts the rescues
    that have already failed to get the car further: each asks for another lane and a longer run-up.
    """
    limits, attempt = Limits.of(spec), min(attempt, 6)
    for reach in _REACHES:
        back = distances_back(track, no_further - _RETREAT * attempt, reach, clearance)
        furthest = _LOOK_AHEAD if track.closed else min(_LOOK_AHEAD, track.length - back[0])
        distance = np.append(back[::-1], back[0] + np.arange(STEP, furthest, STEP))
        lanes = Lanes.over(track, distance, spec.body.width, _MOST_LANES)
        gap, blocked = obstacles.measure(track, lanes, spec)
        share = _DRIVE_USED / (1 + attempt / 3)
        needed = _squared_speeds_needed(track, limits, gravity, lanes, blocked, share)

        aside = np.abs(np.linspace(-1.0, 1.0, gap.shape[1]) - (0.0, 0.6, -0.6)[attempt % 3])
        cost = _WORTH_OF_CLEAR * _is_cluttered(gap) + _WORTH_OF_LANE * aside - lanes.distance
        distance, offset, gap, needed, cost = (
            values[: len(back)].ravel() for values in (*lanes, gap, needed, cost)
        )
        room, in_the_way = judge_traffic(track, distance, offset, traffic, clearance)
        faults = np.stack([gap < TOUCHING, clearance - room, needed > 0, in_the_way])
        best = np.lexsort((cost, *faults[::-1]))[0]
        if not faults[:, best].any() or (reach >= USUAL_REACH and not needed[best]):
            break
    return Spot.at(track, float(distance[best]), float(offset[best]))


def _is_cluttered(gap: Floats) -> Bools:
    """Whether anything stands in or beside each place's lane, there or just ahead."""
    tight = np.pad(gap < MARGIN, ((0, _CLEAR_ROWS), (0, 0)))
    ahead = np.lib.stride_tricks.sliding_window_view(tight, _CLEAR_ROWS + 1, axis=0)
    return np.asarray(ahead.any(axis=2))


def _squared_speeds_needed(
    track: Level, limits: Limits, gravity: float, lanes: Lanes, blocked: Bools, share: float
) -> Floats:
    """The least v² at each place with which the car reaches the last row. A dead end's is infinite.

    Working backwards, u² = v² - 2as, where a is what is left of the drive after the slope and the
    resistance. A car may move over by one lane in each row, and can't carry more speed through a
    corner than its tyres hold.
    """
    friction, rolling, _ = _surfaces(track, *lanes, limits.half_track)
    grade = read(track.centre_line, "grade", lanes.distance)
    load = gravity / np.sqrt(1 + grade * grade)
    held_back = (grade + rolling) * load
    traction = limits.traction(friction, load)
    curvature = np.maximum(np.abs(track.curvature(lanes.distance)), 1e-6)
    most = _CORNER_CUT * limits.sideways(friction, load) / curvature

    def gain(row: int | slice, speed: Floats) -> Floats:
        drive = share * np.minimum(traction[row], limits.engine(speed))
        return np.asarray(drive - held_back[row] - limits.resistance(speed))

    needed = np.zeros((len(blocked) + 1, blocked.shape[1]))
    is_hard = np.asarray((blocked | (gain(slice(None), np.zeros(1)) <= 0)).any(axis=1))
    for row in reversed(range(len(blocked))):
        if blocked[row].all() or not (is_hard[row] or needed[row + 1].any()):
            continue  # where the road is closed, it is enough to get that far
        following = np.concatenate([[np.inf], needed[row + 1], [np.inf]])
        least = np.minimum(np.minimum(following[:-2], following[2:]), following[1:-1])
        is_open = ~blocked[row] & (least < np.inf)
        least = np.where(is_open, least, 0.0)
        here = np.clip(least - 2 * STEP * gain(row, np.sqrt(least)), 0.0, most[row])
        needed[row] = np.where(is_open, here, np.inf) if is_open.any() else 0.0
    return needed[:-1]


def rescue_arrays(
    world: World, track: Level, bodies: Records, driven: Sequence[bool], is_time_trial: bool
) -> RescueArrays:
    """They hold until the storage's version changes.

    `bodies` are the drivers' records of all the cars. `driven` is for the race's own.
    """
    storage, things = world.state.storage, world.state.bodies
    cars, pulls = np.zeros(len(bodies), RESCUE_CAR), Tables()
    present = np.flatnonzero(bodies["slot"] >= 0)
    for spec, members in by_spec(storage.specs[bodies["slot"][present]]):
        car, limits = np.zeros(1, RESCUE_CAR)[0], Limits.of(spec)
        for name in LIMITS.split():
            car[name] = getattr(limits, name)
        car.pull = pulls.add_curve(np.column_stack([limits.speeds, limits.pull]))
        car.half_width = max(limits.width / 2, limits.half_track)
        car.half_height = spec.body.height / 2
        cars[present[members]] = car
    cars["half_length"], cars["driven"][: len(driven)] = bodies["half_length"], driven
    props, platforms = things.props.rows, things.platforms.rows
    barriers = len(track.barriers), float(track.fence_height), float(track.apron)
    blocks, (slot, *footing) = blocks_of(storage), np.zeros((3, 1), np.int64)
    start = Starts(np.zeros((1, 3)), footing[0], footing[1], np.zeros(1), np.zeros(1))
    standing = blocks, world.ground.arrays, platforms, slot, start, world.gravity, world.dt
    return RescueArrays(
        line=track.centre_line,
        bounds=Bounds(things.scenery(), platforms, *barriers),
        blocks=blocks,
        props=props,
        bodies=bodies,
        cars=cars,
        pulls=pulls.values,
        traffic=np.zeros((len(cars), 5)),
        boxes=np.zeros(len(cars) + len(props) + len(platforms) + 1, BOX),
        row=np.zeros(1, ROW),
        stand_cars=address_of(stand_cars, *standing),
        slot=slot,
        start=start,
        gravity=world.gravity,
        lead_in=float(track.route.lead_in),
        is_time_trial=is_time_trial,
    )
