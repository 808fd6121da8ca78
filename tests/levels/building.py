"""Levels for tests, put together as a user would: from tiles, or from simple shapes."""

import math

import numpy as np
import trimesh

import hairpin as hp
from hairpin.content.formats.model.glb_writer import write_glb
from hairpin.content.model import Marker, Material, Model, Part, Primitive

TILE = 10.0  # m
STEPS = {"E": (1, 0), "N": (0, 1), "W": (-1, 0), "S": (0, -1)}


def tile_circuit(art, path, moves, scale=1.0):
    """Lay a tile at each square that `moves` passes, the fourth a finish. Returns their middles."""
    tiles = {
        kind: trimesh.load(art / f"track-{kind}.glb").to_geometry()
        for kind in ("straight", "corner", "finish")
    }
    scene, steps = trimesh.Scene(), np.array([STEPS[move] for move in moves])
    middles = TILE * scale * (steps.cumsum(axis=0) - steps)
    for n, (x, y) in enumerate(middles):
        sides = {tuple(-steps[n - 1]), tuple(steps[n])}
        kind = "corner" if moves[n - 1] != moves[n] else "finish" if n == 3 else "straight"
        ends = [(-1, 0), (0, -1)] if kind == "corner" else [(0, 1), (0, -1)]
        turns = 0
        while set(ends) != sides:
            ends, turns = [(-b, a) for a, b in ends], turns + 1
        matrix = trimesh.transformations.rotation_matrix(turns * math.pi / 2, (0, 1, 0))
        matrix[:3, :3] *= scale
        matrix[:3, 3] = x, 0, -y
        scene.geometry[kind] = tiles[kind]
        scene.graph.update(f"track-{kind}.{n:03}", matrix=matrix, geometry=kind)
    scene.export(path)
    return middles


def part(name, vertices, triangles, material=None, colour=(0.5, 0.5, 0.5)):
    look = Material(name if material is None else material, (*colour, 1.0))
    return Part(
        name, (), np.eye(4), Primitive(np.array(vertices, float), np.array(triangles), look)
    )


def strip(name, left, right, **look):
    """Quads between two rows of x, y, z."""
    n = np.arange(len(left) - 1)[:, None]
    corners = np.hstack([n, n + len(left), n + len(left) + 1, n, n + len(left) + 1, n + 1])
    return part(name, np.vstack([left, right]), corners.reshape(-1, 3), **look)


def ribbon(name, centre, width, closed=True, **look):
    ahead = (
        np.roll(centre, -1, 0) - np.roll(centre, 1, 0) if closed else np.gradient(centre, axis=0)
    )
    side = np.column_stack([-ahead[:, 1], ahead[:, 0], 0 * ahead[:, 0]])
    side *= width / 2 / np.linalg.norm(side, axis=1, keepdims=True)
    rows = np.arange(len(centre) + closed) % len(centre)
    return strip(name, (centre + side)[rows], (centre - side)[rows], **look)


def field(name="grass", half=120.0, z=-0.02, **look):
    return strip(
        name, [(-half, half, z), (half, half, z)], [(-half, -half, z), (half, -half, z)], **look
    )


def block(name, middle, size):
    box = trimesh.creation.box(size)
    return part(name, box.vertices + middle, box.faces)


def ring(radius, count=120):
    turn = np.linspace(0, math.tau, count, endpoint=False)
    return radius * np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])


def empty(name, position, heading=0.0, scale=(1, 1, 1), **extras):
    matrix = trimesh.transformations.rotation_matrix(heading, (0, 0, 1)) @ np.diag([*scale, 1.0])
    matrix[:3, 3] = position
    return Marker(name, matrix, extras)


def export(path, *parts, curves=None, empties=()):
    path.write_bytes(write_glb(Model(parts, curves or {}, tuple(empties))))
    return path


def start_race(level, car="kart", cars=6, laps=3, **options):
    race = hp.Race(hp.World(level), laps=laps, **options)
    for _ in range(cars):
        race.add_car(hp.load_car(car), driver=hp.Driver())
    return race
