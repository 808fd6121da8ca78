"""A scene's cars: lanes for them, their controls, and their state for a snapshot."""

import math
from typing import NamedTuple

from hairpin.core.ground.ray_cast import NO_TRIANGLE, deck_at
from hairpin.core.ground.triangles import GroundArrays
from hairpin.core.math.scalar import atan2, saturate, within
from hairpin.core.math.vector import Vec3, put, to_world, vec3
from hairpin.core.scene.records import AUTOMATIC_GEAR, HOLD_GEAR, NOT_FOUND, STEER_BY_ANGLE
from hairpin.core.simd import LANES, load, load_quaternion
from hairpin.core.vehicle.block import AXLE, AXLE_COUNT, CAR, FIRST_AXLE, LANES_TO_RUN, WHEEL
from hairpin.core.vehicle.controls import AUTO
from hairpin.core.vehicle.spawn import Blocks, SpawnPoints, platform_below
from hairpin.core.vehicle.wheels.platform import NO_PLATFORM
from hairpin.jit.decorators import entry, formula, stage
from hairpin.jit.linking import call_at
from hairpin.util.arrays import Bools, Floats, Ints, Record, Records

FIRST_SAVED = 2  # a car's row of a snapshot holds whether it collides, its group, and its state
_SETTINGS = CAR.settings, AXLE.settings, WHEEL.settings
_STATES = CAR.states, AXLE.states, WHEEL.states


class Cars(NamedTuple):
    """As a world's `Storage`, with a fixed capacity. A car's *place* is its row of `ids`."""

    scene: Records  # one SCENE
    blocks: Blocks
    ids: Ints  # rising
    slots: Ints  # by place, as is the next
    kinds: Ints
    collide: Bools  # by slot, as is the next
    groups: Ints
    descriptions: Records  # a KIND for each kind
    settings: Floats  # for each kind: its car's, then each axle's, then each wheel's
    lanes_to_run: Ints  # of a block, by how far along its last car is
    chosen: Ints  # the places of the cars that a call is about


class Spawning(NamedTuple):
    """The address of `stand_cars`, and its other arguments, with room for one car."""

    stand_cars: int
    ground: GroundArrays
    platforms: Records
    slot: Ints
    points: SpawnPoints
    gravity: float


@formula
def axles_of(block: Record) -> tuple[int, int]:
    """The first of a block's axles, and the end."""
    first = int(block.header[FIRST_AXLE])
    return first, first + int(block.header[AXLE_COUNT])


@stage
def find_place(ids: Ints, count: int, car_id: int) -> int:
    """The first place whose id is at least this one, by binary search."""
    low, high = 0, count
    while low < high:
        middle = (low + high) >> 1
        if ids[middle] < car_id:
            low = middle + 1
        else:
            high = middle
    return low


@formula
def place_of(ids: Ints, count: int, car_id: int) -> int:
    """A car's place, or `NOT_FOUND`. Until a car is removed, that is its id."""
    is_own_id = 0 <= car_id < count and ids[car_id] == car_id
    place = car_id if is_own_id else find_place(ids, count, car_id)
    return place if place < count and ids[place] == car_id else NOT_FOUND


@entry("a scene", by_address=True)
def choose_cars(cars: Cars, ids: Ints) -> int:
    """Set `chosen`. Returns how many wheels those cars have, or `NOT_FOUND`."""
    wheels = 0
    for n in range(len(ids)):
        place = cars.chosen[n] = place_of(cars.ids, cars.scene[0].cars, int(ids[n]))
        if place == NOT_FOUND:
            return NOT_FOUND
        wheels += cars.descriptions[cars.kinds[place]].wheels
    return wheels


@stage
def _copy_lane(
    blocks: Blocks, rows: tuple[Ints, Ints, Ints], slot: int, flat: Floats, inwards: bool
) -> None:
    """Copy these rows of a car, its axles and its wheels to a flat array, or `inwards` from one."""
    block, i, at = slot // LANES, slot % LANES, 0
    first, end = axles_of(blocks.cars[block])
    starts, ends = (block, first, 2 * first), (block + 1, end, 2 * end)
    for part in range(3):
        numbers = blocks.numbers[part]
        for record in range(starts[part], ends[part]):
            for row in rows[part]:
                if inwards:
                    numbers[record, row, i] = flat[at]
                else:
                    flat[at] = numbers[record, row, i]
                at += 1


@stage
def _set_live(block: Record, i: int, is_live: bool, lanes_to_run: Ints) -> None:
    block.live[i], last = is_live, LANES
    while last and not block.live[last - 1]:
        last -= 1
    block.header[LANES_TO_RUN] = lanes_to_run[last]


@stage
def _free_slot(scene: Record, blocks: Records, axles: int, start: int) -> int:
    """The first from the block `start` on. If there is none, another block is put into use."""
    for b in range(start, scene.blocks):
        for i in range(LANES if blocks[b].header[AXLE_COUNT] == axles else 0):
            if not blocks[b].live[i]:
                return b * LANES + i
    header = blocks[scene.blocks].header
    header[FIRST_AXLE], header[AXLE_COUNT] = scene.axles, axles
    scene.blocks, scene.axles = scene.blocks + 1, scene.axles + axles
    return int(scene.blocks - 1) * LANES


@stage
def _give_lane(cars: Cars, place: int, start: int) -> int:
    """Give the car at a place a lane with its kind's settings. Returns the slot."""
    kind = cars.kinds[place]
    axles = cars.descriptions[kind].wheels // 2
    slot = cars.slots[place] = _free_slot(cars.scene[0], cars.blocks.cars, axles, start)
    _set_live(cars.blocks.cars[slot // LANES], slot % LANES, True, cars.lanes_to_run)
    _copy_lane(cars.blocks, _SETTINGS, slot, cars.settings[kind], True)
    return slot


@entry("a scene", by_address=True)
def add_car(cars: Cars, kind: int) -> int:
    """Add a car, choose it, and return its id. It must be stood somewhere next."""
    scene = cars.scene[0]
    place = cars.chosen[0] = scene.cars
    cars.ids[place], cars.kinds[place] = scene.next_id, kind
    scene.cars, scene.next_id, scene.is_stale = place + 1, scene.next_id + 1, True
    _give_lane(cars, place, 0)
    return int(cars.ids[place])


@entry("a scene", by_address=True)
def remove_car(cars: Cars) -> None:
    """Take away the chosen car."""
    scene, slot = cars.scene[0], cars.slots[cars.chosen[0]]
    _set_live(cars.blocks.cars[slot // LANES], slot % LANES, False, cars.lanes_to_run)
    scene.cars, scene.is_stale = scene.cars - 1, True
    for place in range(cars.chosen[0], scene.cars):
        cars.ids[place], cars.kinds[place] = cars.ids[place + 1], cars.kinds[place + 1]
        cars.slots[place] = cars.slots[place + 1]


@entry("a scene", by_address=True)
def find_footing(spawning: Spawning, starts: Records) -> bool:
    """Make a `START` into the spawn point. Returns whether there is anything there to stand on."""
    start, points = starts[0], spawning.points
    wanted = vec3(start.position)
    height, triangle = deck_at(spawning.ground, wanted)
    platform = platform_below(spawning.platforms, wanted, height)
    if platform != NO_PLATFORM:
        height, triangle = 0.0, NO_TRIANGLE
    put(points.points[0], Vec3(wanted.x, wanted.y, height))
    points.triangles[0], points.platforms[0] = triangle, platform
    points.headings[0], points.speeds[0] = start.heading, start.speed
    return triangle != NO_TRIANGLE or platform != NO_PLATFORM


@entry("a scene", by_address=True)
def stand_car(cars: Cars, spawning: Spawning, starts: Records) -> None:
    """Stand the chosen car at the spawn point, as new, in the group that its `START` gives."""
    scene, start, slot = cars.scene[0], starts[0], cars.slots[cars.chosen[0]]
    if cars.collide[slot] == (start.ghost != 0) or cars.groups[slot] != start.group:
        cars.collide[slot], cars.groups[slot], scene.is_stale = not start.ghost, start.group, True
    spawning.slot[0] = slot
    where = cars.blocks, spawning.ground, spawning.platforms, spawning.slot, spawning.points
    call_at(spawning.stand_cars, where, (spawning.gravity, 1 / scene.hz))


@entry("a scene", by_address=True)
def find_stance(cars: Cars, starts: Records) -> None:
    """Fill in the `START` that stands the chosen car where it is, as `car.reset()` does."""
    start, slot = starts[0], cars.slots[cars.chosen[0]]
    block, i = cars.blocks.cars[slot // LANES], slot % LANES
    wheel = cars.blocks.wheels[2 * axles_of(block)[0]]
    forward = to_world(load_quaternion(block.orientation, i), Vec3(1.0, 0.0, 0.0))
    drop = wheel.reach[i] - wheel.mount[2, i]
    put(start.position, load(block.position, i) - Vec3(0.0, 0.0, drop))
    start.heading, start.speed = atan2(forward.y, forward.x), 0.0
    start.ghost, start.group = not cars.collide[slot], cars.groups[slot]


@entry("a scene", by_address=True)
def set_controls(cars: Cars, controls: Records) -> None:
    """Give each chosen car its `CONTROLS`."""
    for n in range(len(controls)):
        given, slot = controls[n], cars.slots[cars.chosen[n]]
        block, i = cars.blocks.cars[slot // LANES], slot % LANES
        block.throttle_input[i] = saturate(given.throttle)
        block.brake_input[i] = saturate(given.brake)
        block.handbrake_input[i] = saturate(given.handbrake)
        block.clutch_input[i] = saturate(given.clutch)
        is_angle = given.flags & STEER_BY_ANGLE != 0
        block.steer_input[i] = within(given.steer, math.pi if is_angle else 1.0)
        block.steer_is_angle[i] = is_angle
        if given.flags & (HOLD_GEAR | AUTOMATIC_GEAR):
            block.gear_input[i] = given.gear if given.flags & HOLD_GEAR else AUTO


@entry("a scene", by_address=True)
def copy_states(cars: Cars, saved: Floats, inwards: bool) -> None:
    """Write a row of `saved` for each car. Or, `inwards`, make the cars anew from those rows."""
    scene, blocks, slot = cars.scene[0], cars.blocks.cars, 0
    for b in range(scene.blocks if inwards else 0):
        blocks[b].header[LANES_TO_RUN] = 0.0
        for i in range(LANES):
            blocks[b].live[i] = 0.0
    for place in range(scene.cars):
        row = saved[place]
        if inwards:
            is_alike = place > 0 and cars.kinds[place] == cars.kinds[place - 1]
            slot = _give_lane(cars, place, slot // LANES if is_alike else 0)
            cars.collide[slot], cars.groups[slot] = row[0] != 0.0, int(row[1])
            scene.next_id = max(scene.next_id, cars.ids[place] + 1)
        else:
            slot = cars.slots[place]
            for column in range(len(row)):  # a car with fewer axles than another fills less
                row[column] = 0.0
            row[0], row[1] = cars.collide[slot], cars.groups[slot]
        _copy_lane(cars.blocks, _STATES, slot, row[FIRST_SAVED:], inwards)
    scene.is_stale |= inwards
