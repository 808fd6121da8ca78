"""The step with contact: the car physics, the contact pass, the triggers and the slipstreams.

The physics moves every car as if nothing were in its way, which is nearly always so. The pass takes
the few that may have touched something back to the start of the step, moves them again through
their impacts, and overwrites those that it did affect. The rest are untouched.
"""

from typing import Any, NamedTuple

from hairpin.core.collision import broad_phase
from hairpin.core.collision.bodies import load_car, load_platform, load_prop, save_car, save_prop
from hairpin.core.collision.car_grid import NOBODY, CarGrid
from hairpin.core.collision.contact_cache import commit_cached
from hairpin.core.collision.island import step_island
from hairpin.core.collision.records import BroadPhase, ContactCache, SolverScratch, StaticGeometry
from hairpin.core.math.vector import Vec3, put, put_quaternion, quaternion, vec3
from hairpin.core.simd import LANES
from hairpin.core.triggers import TriggerArrays
from hairpin.core.vehicle.chassis.slipstream import find_slipstreams, steps_between_updates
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
    first: int, movers: Movers, broad: BroadPhase, scratch: SolverScratch, gravity: float, dt: float
) -> int:
    """Copy an island's bodies to the scratch. Returns how many, or 0 if they are all asleep."""
    proxies, car_count = broad.proxies, len(broad.proxies) - len(movers.props)
    n, count, awake = first, 0, False
    while n != NOBODY:
        scratch.members[count], scratch.bodies[n].changed = n, False
        n, count, awake = proxies[n].next_member, count + 1, awake | proxies[n].awake
    for n in scratch.members[: count if awake else 0]:
        body, proxy = scratch.bodies[n], proxies[n]
        if n < car_count:
            load_car(body, movers.blocks[proxy.slot // LANES], proxy.slot % LANES, dt)
        else:
            load_prop(body, movers.props[n - car_count], gravity if proxy.awake else 0.0, dt)
        body.awake, body.on_wheels, body.radius = proxy.awake, proxy.on_wheels, proxy.body_radius
        body.kept_awake, body.path = False, 0.0
        for part in range(2):
            put(body.resting_load[part], Vec3(0.0, 0.0, 0.0))
    return count if awake else 0


@formula
def _write_back(
    movers: Movers, proxies: Records, scratch: SolverScratch, cache: ContactCache, dt: float
) -> None:
    car_count = len(proxies) - len(movers.props)
    for n in range(len(proxies)):
        body, slot = scratch.bodies[n], proxies[n].slot
        if proxies[n].may_collide and body.changed:
            commit_cached(body.key, n, cache, scratch.counts[0])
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
        put_quaternion(platform.previous_orientation, quaternion(platform.orientation))
        put(platform.position, vec3(body.position))
        put_quaternion(platform.orientation, quaternion(body.orientation))


@formula
def _contact_pass(
    movers: Movers,
    broad: BroadPhase,
    static: StaticGeometry,
    scratch: SolverScratch,
    cache: ContactCache,
    gravity: float,
    time: float,
    dt: float,
) -> None:
    proxies, platforms, counts = broad.proxies, movers.platforms, scratch.counts[0]
    car_count, counts.earlier_hits = len(proxies) - len(movers.props), counts.hits
    broad_phase.update_car_proxies(proxies[:car_count], movers.blocks)
    broad_phase.update_prop_proxies(proxies[car_count:], movers.props, gravity, dt)
    stale, busy = broad_phase.flag_near_static(proxies, static, platforms, dt), False

    # A body that is knocked out of its sphere gets a larger one, and the pass starts again.
    for _ in range(_MOST_ATTEMPTS):
        if stale or not counts.neighbours_complete:
            counts.neighbours_complete = broad_phase.list_neighbours(broad)
        busy = broad_phase.find_islands(proxies, broad.cells)
        stale, counts.hits, counts.new = False, counts.earlier_hits, 0
        for first in range(len(proxies) if busy else 0):
            if proxies[first].may_collide and proxies[first].parent == first:
                count = _load_island(first, movers, broad, scratch, gravity, dt)
                if count:
                    members = scratch.members[:count]
                    stale |= step_island(
                        members, broad, static, platforms, scratch, cache, time, dt
                    )
        if not stale:
            break
        broad_phase.enlarge_escaped(proxies)

    counts.cached = 0
    if busy:
        _write_back(movers, proxies, scratch, cache, dt)
    _move_platforms(platforms, scratch.bodies[len(proxies) :], dt)


@entry("contact")
def step_with_contact(
    physics: int,
    physics_arguments: tuple[Any, ...],
    movers: Movers,
    broad: BroadPhase,
    static: StaticGeometry,
    scratch: SolverScratch,
    cache: ContactCache,
    grid: CarGrid,
    gravity: float,
    hz: float,
    triggers: TriggerArrays,
    epoch: float,
    first_step: int,
    steps: int,
) -> tuple[int, int]:
    """Take up to `steps` steps. Returns how many it took, and how many hits it logged.

    It stops after a step in which a trigger's callback falls due, or the triggers lack room.
    Steps are counted from `epoch`, as on the clock.
    `physics` is the address of the car physics, or 0 if threads have just run it.
    """
    counts, header, dt = scratch.counts[0], triggers.header[0], 1 / hz
    taken = counts.hits = 0
    while taken < steps and counts.hits < HITS_PER_CALL:
        if physics:
            call_at(physics, physics_arguments, (0, len(movers.blocks)))
        time = epoch + (first_step + taken) / hz
        _contact_pass(movers, broad, static, scratch, cache, gravity, time, dt)
        if (first_step + taken) % steps_between_updates(dt) == 0:
            find_slipstreams(grid, movers.blocks)
        taken += 1
        if header.update:
            call_at(header.update, (triggers, movers.blocks), (time, dt))
            if header.is_due or header.wanted:
                break
    return taken, counts.hits


class StepLink(NamedTuple):
    """What a race's tick needs to take a world's step itself."""

    address: int  # of `step_with_contact`
    arguments: tuple[Any, ...]  # its arguments, up to `epoch`
    hits: Records
    counts: Records
    proxies: Records
    spots: Records
    triggers: Records  # their header
    crossings: Records


@formula
def take_step(link: StepLink, epoch: float, step: int) -> None:
    call_for((step, step), link.address, link.arguments, (epoch, step, 1))


@formula
def make_ghost(link: StepLink, car: int) -> None:
    """Let a car pass through others from now on. `car` is its place in the order added."""
    link.proxies[car].group = link.spots[car].group = -1
    link.counts[0].neighbours_complete = False
