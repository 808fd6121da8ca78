"""Cars whose bodies cover their wheels: the roadster, the coupé, the hatchback, the rally car."""

from typing import NamedTuple

import numpy as np

from hairpin.app.render.cars import parts
from hairpin.app.render.cars.dimensions import CarDimensions
from hairpin.app.render.cars.parts import (
    BLACK,
    CARBON,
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
from hairpin.util.arrays import Floats


class _Lines(NamedTuple):
    """A style's side view. Places are shares of the length, and heights shares of the height."""

    waist: tuple[float, ...]  # the body's top, at each of `_PLACES`
    cabin: tuple[float, ...]  # the windscreen's foot and top, a pillar, the back window's two
    stripe: Finish


_PLACES = -0.5, -0.475, -0.42, -0.3, 0.0, 0.2, 0.34, 0.44, 0.48, 0.5
_PLAN = 0.8, 0.91, 0.97, 1.0, 0.97, 0.99, 1.0, 0.93, 0.82, 0.68  # shares of the width
_HATCH = 0.52, 0.61, 0.63, 0.62, 0.59, 0.59, 0.56, 0.5, 0.44, 0.37
_STYLES = {
    "roadster": _Lines(
        (0.52, 0.62, 0.64, 0.66, 0.61, 0.63, 0.6, 0.51, 0.43, 0.34), (0.13, 0.03, -0.24), WHITE
    ),
    "coupe": _Lines(
        (0.55, 0.66, 0.66, 0.66, 0.61, 0.61, 0.57, 0.48, 0.41, 0.33),
        (0.2, 0.04, -0.12, -0.2, -0.39),
        CARBON,
    ),
    "hatchback": _Lines(_HATCH, (0.26, 0.08, -0.14, -0.33, -0.47), PAINT),
    "rally": _Lines(_HATCH, (0.23, 0.07, -0.13, -0.33, -0.46), WHITE),
}
_ARCH = 1.17  # an arch's radius over its wheel's
_CROWN = 0.03  # m by which the bonnet and the roof bulge
_STRIPE = 0.05, 0.22  # m from the centre line


def road_car(dims: CarDimensions) -> Mesh:
    lines = _STYLES[dims.style]
    top = _cockpit(dims, lines) if dims.style == "roadster" else _cabin(dims, lines)
    extras = [_rally_kit(dims, lines)] if dims.style == "rally" else []
    trim = both_sides(_nose(dims, lines), _tail(dims, lines), _mirror(dims, lines))
    return join([_shell(dims, lines), top, trim, _wings(dims, lines), *extras])


def _waist(dims: CarDimensions, lines: _Lines, place: float) -> float:
    return dims.level(float(np.interp(place, _PLACES, lines.waist)))


def _sections(dims: CarDimensions, lines: _Lines) -> Floats:
    """The left half of each cut across the body, from the keel round to the crown."""
    arc = np.cos(np.linspace(0, np.pi, 9))
    around = [a.x + _ARCH * a.radius * np.append(arc, (-1.02, 1.02)) for a in dims.axles]
    marks = np.array([*_PLACES, *lines.cabin]) * dims.length
    x = np.unique(np.concatenate([marks, *around]).clip(marks[0], -marks[0]).round(4))
    place = x / dims.length
    floor = dims.floor + 0.09 * np.clip(np.abs(place) * 10 - 4, 0, 1) ** 2
    deck = dims.floor + dims.height * np.interp(place, _PLACES, lines.waist)
    half = dims.width / 2 * np.interp(place, _PLACES, _PLAN)
    sill, wing = floor, deck
    for axle in dims.axles:
        reach, away = _ARCH * axle.radius, np.abs(x - axle.x)
        arch = axle.radius + np.sqrt(np.maximum(reach**2 - away**2, 0))
        sill = np.maximum(sill, np.where(away < 1.01 * reach, arch, floor))
        wing = np.maximum(wing, axle.radius + reach + 0.07 - 0.3 * away**2)
    wing = np.minimum(wing, dims.level(1.0))
    sill = np.minimum(sill, wing - 0.06)
    well = np.clip(min(a.y for a in dims.axles) - dims.tyre_width - 0.06, 0.25, 0.6 * half)
    skirt = np.maximum(sill, floor + 0.07)
    points = [
        (0, floor),
        (well, floor),
        (well, np.minimum(sill, deck - 0.02)),
        (np.where(sill > floor + 0.1, 1, 0.96) * half, sill),
        (np.where(sill > floor + 0.1, 1, 0.97) * half, skirt),
        (half, np.maximum(skirt + 0.01, floor + 0.55 * (deck - floor))),
        (0.98 * half, np.maximum(skirt + 0.02, wing - 0.07)),
        (0.87 * half, wing),
        (0.58 * half, (deck + wing) / 2 + 0.5 * _CROWN),
        *((y, deck + _CROWN) for y in (*_STRIPE[::-1], 0)),
    ]
    return np.stack([np.column_stack(np.broadcast_arrays(x, y, z)) for y, z in points], axis=1)


def _shell(dims: CarDimensions, lines: _Lines) -> Mesh:
    """Strips from tail to nose: each is smooth along its length, and creased at its edges."""
    cuts = _sections(dims, lines)
    quads = np.stack([cuts[:-1, :-1], cuts[:-1, 1:], cuts[1:, 1:], cuts[1:, :-1]], axis=2)
    place = quads[:, 0, :, 0].mean(axis=1) / dims.length
    inside = (place < lines.cabin[0]) & (place > lines.cabin[-1])
    lamp = (place > _PLACES[-3]) & (place < _PLACES[-2])
    finishes = BLACK, BLACK, BLACK, CARBON, PAINT, PAINT, PAINT, PAINT, PAINT, lines.stripe, PAINT
    patches = dict.fromkeys((8, 9, 10), (inside, BLACK)) | {7: (lamp, parts.HEADLAMP)}
    strips = []
    for band, finish in enumerate(finishes):
        patch, patch_finish = patches.get(band, (np.zeros_like(lamp), finish))
        strips.append(faces(quads[~patch, band], finish).smoothed())
        if patch.any():
            strips.append(faces(quads[patch, band], patch_finish))
    ends = [np.broadcast_arrays(cut[0], cut[1:-1], cut[2:]) for cut in cuts[[0, -1]]]
    return both_sides(*strips, Mesh.flat(np.moveaxis(np.array(ends), 1, 2), *PAINT))


def _cabin(dims: CarDimensions, lines: _Lines) -> Mesh:
    half, roof = dims.width / 2, dims.level(1.0) - _CROWN
    screen, brow, pillar, crest, back = lines.cabin

    def foot(place: float, width: float = 0.86) -> Floats:
        y = width * half * np.interp(place, _PLACES, _PLAN)
        return np.array([place * dims.length, y, _waist(dims, lines, place)])

    def eave(place: float, drop: float) -> Floats:
        return np.array([place * dims.length, 0.66 * half, roof - drop])

    feet = foot(screen, 0.8), foot(pillar - 0.01), foot(back, 0.8)
    eaves = np.array([eave(brow, 0.025), eave(pillar, 0), eave(crest, 0.035)])
    sides = [parts.window([feet[n], feet[n + 1], eaves[n + 1], eaves[n]], 0.82) for n in (0, 1)]
    flip = np.array([1, -1, 1])
    ends = [parts.window([feet[n], eaves[n], eaves[n] * flip, feet[n] * flip], 0.9) for n in (0, 2)]
    rails = [eaves, *(eaves * (0.97, 0, 1) + (0, y, _CROWN) for y in (*_STRIPE[::-1], 0))]
    for rail in rails[1:]:
        rail[:, 0], rail[[0, -1], 2] = eaves[:, 0], eaves[[0, -1], 2]
    strips = [
        faces(np.stack([outer[:-1], outer[1:], inner[1:], inner[:-1]], axis=1), finish).smoothed()
        for outer, inner, finish in zip(
            rails, rails[1:], (PAINT, lines.stripe, PAINT), strict=False
        )
    ]
    return join([both_sides(*sides, *strips), *ends])


def _cockpit(dims: CarDimensions, lines: _Lines) -> Mesh:
    """An open top: a windscreen, two seats with hoops behind them, and the driver."""
    screen, brow, back = (place * dims.length for place in lines.cabin)
    half, deck, top = dims.width / 2, _waist(dims, lines, 0.0), dims.level(1.0)
    left = np.array([(screen + 0.03, 0.78 * half, deck), (brow, 0.66 * half, top - 0.07)])
    screen_corners = np.vstack([left, left[::-1] * (1, -1, 1)])
    y, leather = 0.36 * half, Finish((0.6, 0.42, 0.26), gloss=0.2)
    hoop = [
        (back, y + side, top - drop) for side, drop in ((0.18, 0.4), (0.13, 0.11), (0.06, 0.06))
    ]
    hoop += [(x, 2 * y - side, z) for x, side, z in reversed(hoop)]
    seat = [(back + 0.07, 0.15, deck, top - 0.12), (back + 0.2, 0.22, deck, top - 0.2)]
    fairing = [(back - 0.65, 0.08, deck, deck + 0.07), (back - 0.03, 0.17, deck, top - 0.17)]
    return join(
        [
            faces(screen_corners, Finish((0.3, 0.42, 0.52), gloss=1.0)),
            tube(screen_corners, 0.025, METAL),
            both_sides(tube(hoop, 0.025, METAL), pod(seat, leather, y), pod(fairing, PAINT, y)),
            parts.driver(back + 0.33, y, deck - 0.1, top - 0.125),
        ]
    )


def _nose(dims: CarDimensions, lines: _Lines) -> Mesh:
    x, half, top = dims.length / 2, _PLAN[-1] * dims.width / 2, _waist(dims, lines, 0.5)
    face, chin = (x - 0.06, x + 0.012), dims.floor + 0.09
    return join(
        [
            block(face, (0, 0.55 * half), (chin + 0.05, top - 0.06), BLACK),
            block(face, (0.66 * half, 0.93 * half), (top - 0.11, top - 0.04), parts.HEADLAMP),
            block(face, (0.66 * half, 0.9 * half), (chin + 0.04, chin + 0.1), BLACK),
        ]
    )


def _tail(dims: CarDimensions, lines: _Lines) -> Mesh:
    x, half, top = -dims.length / 2, _PLAN[0] * dims.width / 2, _waist(dims, lines, -0.5)
    face, lens, chin = (x - 0.012, x + 0.06), (x - 0.03, x), dims.floor + 0.09
    pipe = [(x - 0.06, 0.6 * half, chin + 0.03), (x + 0.1, 0.6 * half, chin + 0.03)]
    return join(
        [
            block(face, (0, 0.97 * half), (top - 0.19, top - 0.02), BLACK),
            block(lens, (0.38 * half, 0.91 * half), (top - 0.16, top - 0.05), parts.BRAKE_LAMP),
            block(lens, (0, 0.19), (top - 0.15, top - 0.06), WHITE),
            block((x - 0.02, x + 0.3), (0, 0.92 * half), (chin - 0.03, chin + 0.11), CARBON),
            tube(pipe, 0.042, METAL, 8),
        ]
    )


def _mirror(dims: CarDimensions, lines: _Lines) -> Mesh:
    place = lines.cabin[0] - 0.055
    x, z = place * dims.length, _waist(dims, lines, place) + 0.02
    housing = [(x, 0.1, z, z + 0.1), (x + 0.09, 0.06, z, z + 0.06)]
    return pod(housing, PAINT, 0.47 * dims.width + 0.02)


def _wings(dims: CarDimensions, lines: _Lines) -> Mesh:
    """The wings, sized by the downforce that they make."""
    end, half, made = dims.length / 2, dims.width / 2, []
    if dims.front_wing > 0:
        tip, z = end + min(0.03 + 0.1 * dims.front_wing, 0.2), dims.floor + 0.04
        blade = [(end - 0.45, 0.97 * half, z, z + 0.05), (tip, 0.74 * half, z, z + 0.04)]
        made.append(pod(blade, CARBON))
    if dims.rear_wing > 0:
        chord, deck = min(0.2 + 0.3 * dims.rear_wing, 0.6), _waist(dims, lines, -0.45)
        z = dims.level(1.0) if lines.cabin[-1] < -0.45 else min(deck + 0.3, dims.level(1.0))
        stay = np.array([(0.12, deck), (0.3, deck), (0.2, z - 0.07), (0.08, z - 0.04)]) - (end, 0)
        made.append(parts.wing(-end, z, 0.84 * half, chord))
        made.append(both_sides(parts.plate(stay, (0.5 * half, 0.5 * half + 0.025), CARBON)))
    return join(made)


def _rally_kit(dims: CarDimensions, lines: _Lines) -> Mesh:
    """Spot lamps, mud flaps, a scoop on the roof and a panel on each door."""
    end, z, roof = dims.length / 2, _waist(dims, lines, 0.5) + 0.04, dims.level(1.0)
    made = []
    for y in (0.11, 0.33):
        made.append(tube([(end - 0.15, y, z), (end + 0.04, y, z)], 0.095, BLACK, 10))
        made.append(tube([(end, y, z), (end + 0.05, y, z)], 0.08, parts.HEADLAMP, 10))
    for x, y, radius in dims.axles:
        behind, across = x - 1.2 * radius, (y - 0.13, y + 0.14)
        made.append(block((behind - 0.02, behind), across, (0.08, radius), CARBON))
    side = 0.96 * dims.width / 2, dims.width / 2
    made.append(block((-0.2, 0.35), side, (dims.level(0.24), dims.level(0.5)), WHITE))
    scoop = [(-0.45, 0.1, roof - 0.04, roof), (0.0, 0.17, roof - 0.04, roof + 0.05)]
    return join([both_sides(*made), pod(scoop, CARBON)])
