"""The step with contact: the car physics, the contact pass, and now and then the slipstreams.

The physics moves every car as if nothing were in its way, which is nearly always so. The pass takes
the few that may have touched something back to the start of the step, moves them again through
their impacts, and overwrites those that it did affect. The rest keep every bit.
"""

from typing import Any, NamedTuple

from hairpin.core.collision.bodies import load_car, load_platform, load_prop, save_car, save_prop
from hairpin.core.collision.broad_phase import (
    NOBODY,
    find_islands,
    list_neighbours,
    make_room,
    watch_cars,
    watch_props,
    watch_scenery,
)
from hairpin.core.collision.car_grid import CarGrid
from hairpin.core.collision.contact_cache import keep_memories
from hairpin.core.collision.island import march
from hairpin.core.collision.records import Bench, Crowd, Ledger, Scenery, put, put_turn, quaternion
from hairpin.core.math.vector import Vec3, vec3
from hairpin.core.simd import LANES
from hairpin.core.vehicle.slipstream import find_slipstreams, steps_between_updates
from hairpin.jit.decorators import entry, formula
from hairpin.jit.linking import call_at, call_for
from hairpin.util.arrays import Records

HITS_PER_CALL = 4096  # once there are this many, Python is asked to take them away
_MOST_ATTEMPTS = 4


class Movers(NamedTuple):
    """Where the things that move keep their state."""

    blocks: Records
    props: Records
    platforms: Records


@formula
def _load_island(
    first: int, movers: Movers, crowd: Crowd, bench: Bench, gravity: float, dt: float
) -> int:
    """Copy an island's bodies to the bench. Returns how many, or 0 if they are all asleep."""
    bubbles, car_count = crowd.bubbles, len(crowd.bubbles) - len(movers.props)
    n, count, awake = first, 0, False
    while n != NOBODY:
        bench.members[count], bench.bodies[n].disturbed = n, False
        n, count, awake = bubbles[n].next_member, count + 1, awake | bubbles[n].awake
    for n in bench.members[: count if awake else 0]:
        body, bubble = bench.bodies[n], bubbles[n]
        if n < car_count:
            load_car(body, movers.blocks[bubble.slot // LANES], bubble.slot % LANES, dt)
        else:
            load_prop(body, movers.props[n - car_count], gravity if bubble.awake else 0.0, dt)
        body.awake, body.carried, body.radius = bubble.awake, bubble.carried, bubble.body_radius
        body.leaned_on, body.path = False, 0.0
        for part in range(2):
            put(body.leaning[part], Vec3(0.0, 0.0, 0.0))
    return count if awake else 0


@formula
def _write_back(movers: Movers, bubbles: Records, bench: Bench, ledger: Ledger, dt: float) -> None:
    car_count = len(bubbles) - len(movers.props)
    for n in range(len(bubbles)):
        body, slot = bench.bodies[n], bubbles[n].slot
        if bubbles[n].engaged and body.disturbed:
            keep_memories(body.key, n, ledger, bench.tally[0])
            if n < car_count:
                save_car(body, movers.blocks[slot // LANES], slot % LANES, dt)
            else:
                save_prop(body, movers.props[n - car_count])


@formula
def _move_platforms(platforms: Records, bodies: Records, dt: float) -> None:
    for p in range(len(platforms)):
        platform, body = platforms[p], bodies[p]
        load_platform(body, platform, dt)
        put(platform.previous_position, vec3(platform.position))
        put_turn(platform.previous_orientation, quaternion(platform.orientation))
        put(platform.position, vec3(body.position))
        put_turn(platform.orientation, quaternion(body.orientation))


@formula
def _contact_pass(
    movers: Movers,
    crowd: Crowd,
    scenery: Scenery,
    bench: Bench,
    ledger: Ledger,
    gravity: float,
    time: float,
    dt: float,
) -> None:
    bubbles, platforms, tally = crowd.bubbles, movers.platforms, bench.tally[0]
    car_count, earlier_hits = len(bubbles) - len(movers.props), tally.hits
    watch_cars(bubbles[:car_count], movers.blocks)
    watch_props(bubbles[car_count:], movers.props, gravity, dt)
    strayed, busy = watch_scenery(bubbles, scenery, platforms, dt), False

    # A body that is knocked out of its bubble gets a larger one, and the pass starts again.
    for _ in range(_MOST_ATTEMPTS):
        if strayed or not tally.lists_are_whole:
            tally.lists_are_whole = list_neighbours(crowd)
        busy = find_islands(bubbles, crowd.cells)
        strayed, tally.hits, tally.fresh = False, earlier_hits, 0
        for first in range(len(bubbles) if busy else 0):
            if bubbles[first].engaged and bubbles[first].parent == first:
                members = bench.members[: _load_island(first, movers, crowd, bench, gravity, dt)]
                if len(members):
                    strayed |= march(members, crowd, scenery, platforms, bench, ledger, time, dt)
        if not strayed:
            break
        make_room(bubbles)

    tally.memories = 0
    if busy:
        _write_back(movers, bubbles, bench, ledger, dt)
    _move_platforms(platforms, bench.bodies[len(bubbles) :], dt)


@entry("contact")
def step_with_contact(
    physics: int,
    physics_arguments: tuple[Any, ...],
    movers: Movers,
    crowd: Crowd,
    scenery: Scenery,
    bench: Bench,
    ledger: Ledger,
    grid: CarGrid,
    gravity: float,
    hz: float,
    epoch: float,
    first_step: int,
    steps: int,
) -> tuple[int, int]:
    """Take up to `steps` steps. Returns how many it took, and how many hits it logged.

    Steps are counted from `epoch`, as on the clock.
    `physics` is the address of the car physics, or 0 if threads have just run it.
    """
    tally, dt = bench.tally[0], 1 / hz
    taken = tally.hits = 0
    while taken < steps and tally.hits < HITS_PER_CALL:
        if physics:
            call_at(physics, physics_arguments, (0, len(movers.blocks)))
        time = epoch + (first_step + taken) / hz
        _contact_pass(movers, crowd, scenery, bench, ledger, gravity, time, dt)
        if (first_step + taken) % steps_between_updates(dt) == 0:
            find_slipstreams(grid, movers.blocks)
        taken += 1
    return taken, tally.hits


class StepLink(NamedTuple):
    """What a race's tick needs to take a world's step itself."""

    address: int  # of `step_with_contact`
    arguments: tuple[Any, ...]  # its arguments, up to `epoch`
    hits: Records
    counts: Records
    spheres: Records
    spots: Records


@formula
def take_step(link: StepLink, epoch: float, step: int) -> None:
    call_for((step, step), link.address, link.arguments, (epoch, step, 1))


@formula
def last_hits(link: StepLink) -> Records:
    """Those of the last call of `step_with_contact`."""
    return link.hits[: link.counts[0].hits]


@formula
def make_ghost(link: StepLink, car: int) -> None:
    """Let a car pass through others from now on. `car` is its place in the order added."""
    link.spheres[car].group = link.spots[car].group = -1
    link.counts[0].lists_are_whole = False
