"""The truck: a long bonnet, a cab, and a flat bed over however many axles it has."""

import numpy as np

from hairpin.app.render.cars import parts
from hairpin.app.render.cars.dimensions import AxleDimensions, CarDimensions
from hairpin.app.render.cars.parts import (
    BLACK,
    CARBON,
    DARK_PAINT,
    METAL,
    PAINT,
    WHITE,
    Finish,
    block,
    both_sides,
    faces,
    pod,
    tube,
)
from hairpin.content.scenery.mesh import Mesh, join

_PLANKS = Finish((0.56, 0.43, 0.29))
_CAB = 0.0, 1.75  # m: its back and its front


def truck(dims: CarDimensions) -> Mesh:
    end, up = dims.length / 2, dims.level
    frame = block((0.1 - end, end - 0.1), 0.5, (up(0.04), up(0.25)), BLACK)
    beams = (tube([(x, -y, r), (x, y, r)], 0.11, BLACK) for x, y, r in dims.axles)
    guards = (_mudguard(axle, dims.tyre_width) for axle in dims.axles)
    sides = both_sides(_cab_side(dims), _bed_side(dims), *guards)
    made = [frame, *beams, _bonnet(dims), _cab(dims), sides]
    if dims.rear_wing > 0:
        made.append(parts.wing(-end, up(0.8), 1.1, min(0.4 + 0.2 * dims.rear_wing, 0.9)))
        made.append(both_sides(tube([(0.2 - end, 1.05, up(z)) for z in (0.4, 0.78)], 0.04, METAL)))
    return join(made)


def _bonnet(dims: CarDimensions) -> Mesh:
    end, half, up = dims.length / 2, dims.width / 2, dims.level
    shape = [(_CAB[1], 0.85, up(0.15), up(0.56)), (end - 0.2, 0.68, up(0.1), up(0.5))]
    bumper = [(end - 0.35, half, up(0), up(0.13)), (end, 0.9 * half, up(0), up(0.13))]
    slats = np.linspace(0.17, 0.42, 6).tolist()
    lamp = end - 0.5, end - 0.2
    return join(
        [
            pod(shape, PAINT),
            pod(bumper, METAL),
            block((end - 0.25, end - 0.15), 0.52, (up(0.13), up(0.47)), METAL),
            *(block((end - 0.2, end - 0.135), 0.45, (up(z), up(z + 0.03)), BLACK) for z in slats),
            both_sides(
                block(lamp, (0.66, 1.12), (up(0.13), up(0.25)), PAINT),
                block((end - 0.3, end - 0.18), (0.72, 0.97), (up(0.16), up(0.23)), parts.HEADLAMP),
                block((end - 0.3, end - 0.18), (1.0, 1.09), (up(0.16), up(0.23)), parts.AMBER),
            ),
        ]
    )


def _cab(dims: CarDimensions) -> Mesh:
    (back, front), half, up = _CAB, 0.44 * dims.width, dims.level
    feet = np.array([(front, half, up(0.55)), (0.7, half, up(0.55)), (back, half, up(0.55))])
    eaves = np.array([(x, 0.92 * half, up(0.85)) for x in (front - 0.28, 0.7, back)])
    flip = np.array([1, -1, 1])
    fairing = [(back, 0.9 * half, up(0.84), up(1)), (1.3, 0.8 * half, up(0.84), up(0.87))]
    return join(
        [
            block(_CAB, half, (up(0.14), up(0.55)), PAINT),
            parts.window([feet[0], eaves[0], eaves[0] * flip, feet[0] * flip], 0.9),
            parts.window([feet[2], eaves[2], eaves[2] * flip, feet[2] * flip], 0.55),
            both_sides(
                parts.window([feet[0], feet[1], eaves[1], eaves[0]], 0.8),
                faces([feet[1], feet[2], eaves[2], eaves[1]], PAINT),
            ),
            faces([eaves[0], eaves[2], eaves[2] * flip, eaves[0] * flip], PAINT),
            pod(fairing, WHITE),
        ]
    )


def _cab_side(dims: CarDimensions) -> Mesh:
    """A stripe, a mirror, a fuel tank and an exhaust stack."""
    (back, front), half, up = _CAB, 0.44 * dims.width, dims.level
    stack = [(back - 0.16, half - 0.1, up(z)) for z in (0.2, 0.7, 1.0)]
    tank = [(x, half - 0.14, up(0.07)) for x in (back + 0.05, front - 0.35)]
    return join(
        [
            block((back + 0.02, front - 0.02), (half, half + 0.012), (up(0.42), up(0.48)), WHITE),
            block(
                (front - 0.2, front - 0.13), (half + 0.1, half + 0.28), (up(0.58), up(0.74)), BLACK
            ),
            tube([(front - 0.16, half + out, up(0.56 + out / 4)) for out in (0, 0.2)], 0.02, BLACK),
            tube(tank, 0.27, METAL, 10),
            tube(stack, 0.07, METAL, 8),
            tube(stack[:2], 0.11, METAL, 8),
        ]
    )


def _bed_side(dims: CarDimensions) -> Mesh:
    tail, head, half, up = -dims.length / 2, _CAB[0] - 0.35, dims.width / 2, dims.level
    deck = min(max(up(0.27), 2.45 * dims.axles[-1].radius), up(0.6))
    wall, posts = (deck, deck + 0.55), np.linspace(tail, head - 0.1, 5).tolist()
    post = half - 0.09, half + 0.015
    return join(
        [
            block((tail + 0.03, head), (0, half - 0.03), (deck - 0.1, deck + 0.02), _PLANKS),
            block((tail + 0.02, head - 0.02), (half - 0.07, half - 0.01), wall, PAINT),
            *(
                block((x, x + 0.06), (0, half - 0.05), wall, PAINT)
                for x in (tail + 0.02, head - 0.08)
            ),
            *(block((x, x + 0.1), post, (deck - 0.12, deck + 0.58), DARK_PAINT) for x in posts),
            block((tail, tail + 0.1), (0, half - 0.05), (deck - 0.42, deck - 0.1), CARBON),
            block((tail - 0.02, tail), (0.62, 1.0), (deck - 0.35, deck - 0.17), parts.BRAKE_LAMP),
            block((tail - 0.02, tail), (1.03, 1.15), (deck - 0.35, deck - 0.17), parts.AMBER),
            block((tail - 0.02, tail), (0, 0.26), (deck - 0.33, deck - 0.19), WHITE),
        ]
    )


def _mudguard(axle: AxleDimensions, tyre_width: float) -> Mesh:
    x, y, radius = axle
    turns = np.linspace(0.15, np.pi - 0.05, 8)
    inner, outer = (
        np.column_stack([x + r * np.cos(turns), np.full(8, side), radius + r * np.sin(turns)])
        for r, side in ((1.3 * radius, 0.5), (1.27 * radius, y + tyre_width / 2 + 0.03))
    )
    lip = outer + 0.1 * ((x, outer[0, 1], radius) - outer)
    strips = [
        np.stack([a[:-1], a[1:], b[1:], b[:-1]], 1) for a, b in ((inner, outer), (outer, lip))
    ]
    return join(faces(strip, PAINT if x > _CAB[0] else CARBON).smoothed() for strip in strips)
