"""What slipstream and range-finders cost, beside a step of the same cars.

uv run python benchmarks/senses.py
"""

import time
from functools import partial

import numpy as np

import hairpin as hp
from hairpin.api.drivers.range_finder import fan_of, surroundings_of
from hairpin.core.collision.car_grid import make_car_grid
from hairpin.core.drivers.range_finders import cast_at_cars, cast_at_edges, cast_at_walls
from hairpin.core.vehicle.chassis.slipstream import find_slipstreams, steps_between_updates
from hairpin.jit.decorators import entry

SPEC, RAYS, REACH = hp.load_car("roadster"), 19, 100.0


@entry("the benchmark")
def wakes(grid, blocks):
    find_slipstreams(grid, blocks)


def seconds(call):
    call()
    times = []
    for _ in range(5):
        start = time.process_time()
        for _ in range(8):
            call()
        times.append((time.process_time() - start) / 8)
    return min(times)


def slipstream(name, side, spacing):
    world = hp.World(hp.Ground.flat())
    world.add_cars(SPEC, np.argwhere(np.ones((side, side))) * spacing, speed=30)
    storage = world.state.storage
    grid = make_car_grid(storage.slots, storage.meeting_groups())
    cost = seconds(partial(wakes, grid, storage.cars.records)) / steps_between_updates(world.dt)
    share = cost / seconds(world.step)
    print(f"slipstream, {side**2} cars {name}: {1e9 * cost / side**2:.0f} ns a car, {share:.1%}")


def rays(count):
    track, viewers = hp.load_track("circuit"), np.arange(count)
    world, places = hp.World(track), np.linspace(0, track.length, count, endpoint=False)
    world.add_cars(SPEC, track.point(places), heading=track.heading(places), group=viewers % 50)
    fan, ranges = fan_of(tuple(np.linspace(-np.pi / 2, np.pi / 2, RAYS))), np.zeros((count, RAYS))
    step, around = seconds(world.step), surroundings_of(world, track)
    for cast in cast_at_edges, cast_at_walls, cast_at_cars:
        cost = seconds(partial(cast, around, viewers, places, fan, REACH, ranges))
        each = 1e9 * cost / ranges.size
        print(f"{cast.__name__}, {count} cars: {each:.0f} ns a ray, {cost / step:.0%} of a step")


if __name__ == "__main__":
    slipstream("46 m apart", 32, (46.0, 46.0))
    for side in (32, 128):
        slipstream("nose to tail", side, (12.0, 6.0))
    rays(1024)
