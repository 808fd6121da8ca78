"""Measures and scenes that the contact tests share."""

from itertools import combinations, product

import numpy as np
from scipy.spatial.transform import Rotation

import hairpin as hp


def overhangs(spec):
    """From the centre of mass to the nose, and to the tail."""
    middle = (spec.axles[0].position + spec.axles[-1].position) / 2
    return spec.body.length / 2 + middle, spec.body.length / 2 - middle


def corners(car):
    """Of a car's box, in the world."""
    body, (nose, tail) = car.spec.body, overhangs(car.spec)
    floor = -body.centre_above_floor
    local = product((nose, -tail), (body.width / 2, -body.width / 2), (floor, floor + body.height))
    return car.position + Rotation.from_quat(car.orientation).apply(list(local))


def overlap(one, two):
    """How far two cars' boxes would have to move to part; negative if they are apart."""
    axes = [*(Rotation.from_quat(car.orientation).as_matrix().T for car in (one, two))]
    crossed = np.cross(axes[0][:, None], axes[1]).reshape(-1, 3)
    size = np.linalg.norm(crossed, axis=1, keepdims=True)
    directions = np.vstack([*axes, (crossed / np.maximum(size, 1e-9))[size[:, 0] > 1e-6]])
    a, b = corners(one) @ directions.T, corners(two) @ directions.T
    return np.minimum(a.max(0) - b.min(0), b.max(0) - a.min(0)).min()


def worst_overlap(cars):
    return max(overlap(*pair) for pair in combinations(cars, 2))


def free_energy(world):
    """Of all the cars, less what their engines have put in."""
    return float((world.fleet.energy - world.fleet.engine_work).sum())


def turn(axis, degrees):
    return Rotation.from_euler(axis, degrees, degrees=True).as_quat()


def join(*meshes):
    """One ground from several (vertices, triangles)."""
    firsts = np.cumsum([0, *(len(vertices) for vertices, _ in meshes)])
    triangles = [np.add(mesh[1], first) for mesh, first in zip(meshes, firsts, strict=False)]
    return hp.Ground.mesh(np.vstack([mesh[0] for mesh in meshes]), np.vstack(triangles))


def quad(a, b, c, d):
    return np.array([a, b, c, d], float), [(0, 1, 2), (0, 2, 3)]


def slab(x, y, z=0.0):
    """A level rectangle, between two xs and two ys."""
    return quad((x[0], y[0], z), (x[1], y[0], z), (x[1], y[1], z), (x[0], y[1], z))


def pile_up(count=12, hz=120, threads=1, world=None):
    """Mixed cars about to run into each other, some cones, and a wall."""
    world = world or hp.World(hp.Ground.flat(), hz=hz, threads=threads)
    world.add_wall((25, -30), (25, 30), height=3)
    names = ["roadster", "truck", "kart", "rally"]
    for n in range(count):
        position = (-9.0 * (n // 3), 3.2 * (n % 3))
        car = world.add_car(
            hp.load_car(names[n % 4]), position, heading=0.1 * (1 - n % 3), speed=20
        )
        car.control(throttle=0.4)
    for n in range(4):
        world.add_cone((12, 2.0 * n))
    return world
