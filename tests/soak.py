"""Random driving and crashing, to find a NaN or a car that passes through a wall or the ground.

    NUMBA_BOUNDSCHECK=1 python tests/soak.py 10_000_000

Each episode is made from its seed alone. The check shares no code with the physics: it asks whether
the straight path of a car's centre in any step pierces a triangle of the ground or of a wall.
"""

import sys
from functools import cache

import numpy as np
import shapely
from driving import PRESETS, hills
from scipy.spatial.transform import Rotation

import hairpin as hp

RATES = (30, 30, 45, 60, 60, 120, 120, 240, 1000)
TRACKS = ("circuit", "oval", "rallycross", "hillclimb", "proving-ground")
SURFACES = ("tarmac", "wet", "gravel", "grass", "ice")
FASTEST = 400 / 3.6
SECONDS_BETWEEN_ACTS = 0.25

built_in = cache(hp.load_track)


def random_track(random):
    """A hilly, banked lap round a wobbly ring."""
    count = random.integers(6, 12)
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    radii = random.uniform(60, 130, count)
    points = [radii * np.cos(angles), radii * np.sin(angles), random.uniform(0, 10, count)]
    return hp.Track.from_points(
        np.column_stack(points),
        width=random.uniform(7, 16, count),
        banking=random.uniform(-0.2, 0.2, count),
        surface=str(random.choice(SURFACES)),
        runoff={"width": random.uniform(0, 12)},
    )


def random_world(random, count):
    """A world with a few thin walls, and places for `count` cars."""
    hz, kind = float(random.choice(RATES)), random.integers(5)
    if kind == 0:
        world = hp.World(hills(surface=str(random.choice(SURFACES))), hz=hz)
        rows, columns = np.divmod(np.arange(count), 5)
        places = np.column_stack([11.0 * rows - 30, 11.0 * columns - 22])
        corners = 60.0 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
        ends = np.stack([corners[:-1], corners[1:]], axis=1)
    else:
        track = random_track(random) if kind == 1 else built_in(str(random.choice(TRACKS)))
        world = hp.World(track, hz=hz)
        along = random.uniform(30, track.length - 11 * count - 30) + 11.0 * np.arange(count)
        places = track.point(along)
        ends = [track.point([at, at], [-9, 9]) for at in (along[0] - 20, along[-1] + 20)]
    for start, end in ends:
        world.add_wall(start, end, height=random.uniform(1, 6), thickness=0.05)
    return world, places


def act(random, world):
    """New controls for everyone, and now and then something violent."""
    fleet, count = world.fleet, len(world.fleet)
    car = world.cars[random.integers(count)]
    fleet.control(
        throttle=random.uniform(-0.2, 2, count),
        brake=random.uniform(-4, 1.2, count),
        handbrake=random.uniform(-9, 1.2, count),
        clutch=random.uniform(-9, 1.2, count),
        steer=random.normal(0, 0.5, count),
    )
    car.control(gear=random.choice([-1, 0, 1]) if random.random() < 0.5 else "auto")
    chance = random.random()
    if chance < 0.5:
        direction = Rotation.from_euler("yz", random.uniform([-0.1, 0], [0.5, 7])).apply((1, 0, 0))
        spin = random.normal(0, random.choice([0, 2, 10]), 3)
        car.place(velocity=direction * random.uniform(0, FASTEST), angular_velocity=spin)
    elif chance < 0.55:
        world.hz = float(random.choice(RATES))
    elif chance < 0.6:
        world.restore(world.snapshot().to_bytes())
    elif chance < 0.65:
        car.change({"assists.abs": False, "assists.traction": False, "assists.stability": False})


def solid_triangles(world):
    """The ground's, and two in the middle plane of each piece of wall."""
    parts = [world.ground.vertices[world.ground.triangles]]
    for wall in (*getattr(world.track, "barriers", ()), *world.walls):
        a, b, up = wall.points[:-1], wall.points[1:], np.array([0, 0, wall.height])
        parts += [np.stack([a, b, b + up], axis=1), np.stack([a, b + up, a + up], axis=1)]
    return np.concatenate(parts)


def piercings(paths, triangles):
    """The (step, car) of each stride of `paths[step, car]` that passes through a triangle."""
    starts, ends = paths[:-1].reshape(-1, 3), paths[1:].reshape(-1, 3)

    def boxes(points):
        return shapely.box(*points[..., :2].min(axis=1).T, *points[..., :2].max(axis=1).T)

    stride, near = shapely.STRtree(boxes(triangles)).query(boxes(np.stack([starts, ends], axis=1)))
    a, b, c = (triangles[near, corner] - starts[stride] for corner in range(3))
    way, normal = (ends - starts)[stride], np.cross(b - a, c - a)
    changes_side = np.vecdot(normal, a) * np.vecdot(normal, a - way) < 0
    turns = np.array([np.vecdot(way, np.cross(p, q)) for p, q in ((a, b), (b, c), (c, a))])
    within = (turns >= 0).all(axis=0) | (turns <= 0).all(axis=0)
    return [divmod(int(n), paths.shape[1]) for n in np.unique(stride[changes_side & within])]


def episode(seed, steps=1500):
    """Returns its car-steps, its contacts, and its faults in words."""
    random = np.random.default_rng(seed)
    world, places = random_world(random, count := random.integers(4, 30))
    specs = [hp.load_car(str(name)) for name in random.choice(PRESETS, count)]
    headings, speeds = random.uniform(0, 7, count), random.uniform(0, 30, count)
    fleet = world.add_cars(specs, places, heading=headings, speed=speeds)
    for first, second in zip(places[:-1:3], places[1::3], strict=True):
        (world.add_cone if random.random() < 0.5 else world.add_box)((first + second)[:2] / 2)

    paths, contacts, next_act = [fleet.position], 0, 0.0
    for step in range(steps):
        if world.time >= next_act:
            act(random, world)
            next_act += SECONDS_BETWEEN_ACTS
        world.step()
        paths.append(fleet.position)
        contacts += len(world.contacts)
        readings = paths[-1], fleet.orientation, fleet.energy, fleet.rpm, fleet.wheels.load
        if not all(np.isfinite(reading).all() for reading in readings):
            return count * step, contacts, [f"seed {seed}: not finite at step {step}"]
    faults = [
        f"seed {seed}: car {car}, a {specs[car].name}, passed through at step {step}"
        for step, car in piercings(np.array(paths), solid_triangles(world))
    ]
    return count * steps, contacts, faults


def main(wanted, seed=0):
    car_steps = contacts = faults = 0
    while car_steps < wanted:
        taken, touched, found = episode(seed)
        car_steps, contacts, faults = car_steps + taken, contacts + touched, faults + len(found)
        print(*found, sep="\n", end="\n" if found else "", flush=True)
        seed += 1
    print(f"{car_steps:,} car-steps to seed {seed - 1}: {contacts:,} contacts, {faults} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
