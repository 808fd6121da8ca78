"""Cars whose wheels stand clear of their bodies: the formula car and the kart."""

from hairpin.app.render.cars import parts
from hairpin.app.render.cars.dimensions import AxleDimensions, CarDimensions
from hairpin.app.render.cars.parts import (
    BLACK,
    BRAKE_LAMP,
    CARBON,
    DARK_PAINT,
    METAL,
    PAINT,
    WHITE,
    block,
    both_sides,
    plate,
    pod,
    tube,
)
from hairpin.content.scenery.mesh import Mesh, join


def formula_car(dims: CarDimensions) -> Mesh:
    end, up = dims.length / 2, dims.level
    front, rear = dims.axles[0], dims.axles[-1]
    nose = [(end - 0.5, 0.13, up(0.16), up(0.42)), (end - 0.08, 0.07, up(0.12), up(0.22))]
    tub = [
        (0.35 - end, 0.07, up(0.2), up(0.36)),
        (rear.x, 0.18, up(0.05), up(0.5)),
        (-0.4, 0.36, up(0), up(0.6)),
        (0.6, 0.32, up(0), up(0.62)),
        (min(front.x, end - 0.6), 0.19, up(0.16), up(0.56)),
        nose[0],
    ]
    airbox = [(-0.5, 0.15, up(0.5), up(0.98)), (-0.22, 0.12, up(0.5), up(1))]
    fin = [(rear.x, up(0.45)), (-0.5, up(0.5)), (-0.5, up(0.97)), (rear.x + 0.1, up(0.85))]
    halo = [
        (-0.2, 0.27, up(0.6)),
        (0.05, 0.26, up(0.8)),
        (0.4, 0.16, up(0.84)),
        (0.52, 0, up(0.84)),
    ]
    return join(
        [
            pod(tub, PAINT),
            pod(nose, WHITE),
            pod([(rear.x, 0.05, up(0.4), up(0.52)), *airbox], PAINT),
            block((-0.25, -0.21), 0.065, (up(0.85), up(0.97)), BLACK),
            plate(fin, (-0.012, 0.012), WHITE),
            pod([(-0.2, 0.24, up(0.5), up(0.63)), (0.5, 0.2, up(0.5), up(0.635))], BLACK),
            parts.helmet((0.03, 0, up(0.73))),
            tube([halo[-1], (0.72, 0, up(0.6))], 0.022, CARBON),
            both_sides(tube(halo, 0.026, CARBON), _side_pod(dims)),
            both_sides(*(_wishbones(axle, dims.tyre_width) for axle in dims.axles)),
            block((0.14 - end, 0.5 - end), 0.11, (up(0.1), up(0.34)), BLACK),
            block((0.12 - end, 0.14 - end), 0.085, (up(0.13), up(0.31)), BRAKE_LAMP),
            _formula_wings(dims),
        ]
    )


def _side_pod(dims: CarDimensions) -> Mesh:
    up, rear = dims.level, dims.axles[-1]
    back, y = rear.x + 1.2 * rear.radius, 0.25 * dims.width
    stations = [
        (back - 0.1, 0.1, up(0.03), up(0.18)),
        (-0.3, 0.24, up(0.03), up(0.46)),
        (0.3, 0.25, up(0.12), up(0.52)),
        (0.5, 0.22, up(0.24), up(0.5)),
    ]
    tray = [(back, 0.22), (0.45, 0.22), (0.95, 0.1)]
    mirror = [(0.52, 0.07, up(0.64), up(0.71)), (0.6, 0.04, up(0.65), up(0.69))]
    return join(
        [
            pod(stations, PAINT, y),
            block((0.45, 0.51), (y - 0.12, y + 0.17), (up(0.29), up(0.43)), BLACK),
            pod([(x, share * dims.width, up(0), up(0.03)) for x, share in tray], CARBON, 0.4),
            pod(mirror, WHITE, 0.42),
            tube([(0.56, 0.28, up(0.5)), (0.56, 0.42, up(0.66))], 0.012, CARBON, 4),
        ]
    )


def _wishbones(axle: AxleDimensions, tyre_width: float) -> Mesh:
    x, y, radius = axle
    arms = [
        [(x + 0.22, 0.1, z), (x, y - 0.3 * tyre_width, z - 0.02), (x - 0.3, 0.1, z)]
        for z in (0.8 * radius, 1.35 * radius)
    ]
    return join(tube(arm, 0.02, CARBON, 4) for arm in arms)


def _formula_wings(dims: CarDimensions) -> Mesh:
    """The wings, sized by the downforce that they make."""
    end, up, made = dims.length / 2, dims.level, []
    if dims.front_wing > 0:
        chord, span = min(0.2 + 0.18 * dims.front_wing, 0.6), 0.46 * dims.width
        made.append(parts.wing(end - chord, up(0) + 0.42 * chord, span, chord))
        flap = parts.wing(end - 1.15 * chord, up(0) + 0.58 * chord, span, 0.45 * chord, PAINT)
        made.append(flap)
    if dims.rear_wing > 0:
        chord, span = min(0.2 + 0.16 * dims.rear_wing, 0.7), 0.27 * dims.width
        side = [(0, up(0.55)), (0.2, up(0.3)), (0.6, up(0.3)), (0.62, up(0.92)), (0, up(1.02))]
        made.append(parts.wing(0.12 - end, up(0.88), span, chord))
        made.append(parts.wing(0.03 - end, up(1), span, 0.45 * chord, WHITE))
        made.append(parts.wing(0.25 - end, up(0.42), span, 0.3))
        fence = plate([(x - end, z) for x, z in side], (span + 0.005, span + 0.035), PAINT)
        made.append(both_sides(fence))
    return join(made)


def kart(dims: CarDimensions) -> Mesh:
    end, half, up = dims.length / 2, dims.width / 2, dims.level
    front, rear = dims.axles[0], dims.axles[-1]
    bumper = [
        (front.x + 1.3 * front.radius, 0.82 * half, up(0), up(0.24)),
        (end - 0.06, 0.72 * half, up(0), up(0.19)),
        (end + 0.03, 0.45 * half, up(0.02), up(0.1)),
    ]
    panel = [(0.36, 0.09, up(0.55), up(0.66)), (end - 0.16, 0.14, up(0.08), up(0.24))]
    guard = [(-end, 0.85 * half, up(0.1), up(0.25)), (0.14 - end, 0.97 * half, up(0.06), up(0.3))]
    seat = [(-0.5, 0.17, up(0.3), up(0.62)), (-0.38, 0.24, up(0.03), up(0.5))]
    exhaust = [(-0.66, -0.4, up(0.33)), (-0.66, 0.15, up(0.33))]
    made = [
        pod(bumper, PAINT),
        pod(panel, WHITE),
        pod(guard, CARBON),
        pod([*seat, (0.0, 0.22, up(0.03), up(0.18))], BLACK),
        block((-0.1, front.x + 0.2), 0.22, (up(0), up(0.03)), CARBON),
        tube([(0.16, 0, up(0.6)), (0.5, 0, up(0.05))], 0.014, METAL),
        parts.driver(-0.3, 0, up(0.1), up(1) - 0.04),
        block((-0.48, -0.2), (-0.45, -0.27), (up(0.06), up(0.33)), METAL),
        *(block((-0.42, -0.26), (-0.44, -0.28), (up(z), up(z + 0.03)), BLACK) for z in (0.35, 0.4)),
        tube(exhaust, 0.05, METAL, 8),
        block((-0.012 - end, 0.03 - end), 0.1, (up(0.12), up(0.25)), BRAKE_LAMP),
        both_sides(_kart_side(dims)),
    ]
    if dims.rear_wing > 0:
        made.append(parts.wing(-end, up(0.8), 0.6 * half, min(0.2 + 0.2 * dims.rear_wing, 0.4)))
        made.append(both_sides(tube([(0.1 - end, 0.25, up(z)) for z in (0.2, 0.75)], 0.015, METAL)))
    axles = (tube([(x, -y, r), (x, y, r)], 0.02, METAL) for x, y, r in (front, rear))
    return join([*made, *axles])


def _kart_side(dims: CarDimensions) -> Mesh:
    """A side pod, a rail of the frame, and one of the driver's legs."""
    up, end, front, rear = dims.level, dims.length / 2, dims.axles[0], dims.axles[-1]
    back, ahead = rear.x + 1.25 * rear.radius, front.x - 1.4 * front.radius
    side = [(back, 0.11, up(0.02), up(0.3)), (ahead - 0.15, 0.11, up(0.02), up(0.25))]
    rail = [(0.1 - end, 0.3), (-0.1, 0.32), (0.25, 0.22), (front.x, 0.3), (end - 0.1, 0.25)]
    leg = [(-0.22, 0.1, up(0.2)), (0.18, 0.17, up(0.4)), (0.55, 0.15, up(0.14))]
    return join(
        [
            pod([*side, (ahead, 0.06, up(0.02), up(0.16))], PAINT, dims.width / 2 - 0.13),
            tube([(x, y, up(0.04)) for x, y in rail], 0.018, METAL),
            *(tube([(x, 0.25, up(0.05)), (x, 0.5, up(0.1))], 0.014, METAL) for x in (-0.12, 0.16)),
            tube(leg, 0.06, DARK_PAINT),
            block((0.53, 0.62), (0.1, 0.2), (up(0.06), up(0.32)), BLACK),
        ]
    )
