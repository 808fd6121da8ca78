"""The shapes that overlays draw at a car's wheels. NumPy is slow on so few, so they are compiled.

Each entry fills the first rows of `out`, which is part of a sketch's table, and returns how many.
"""

from typing import Any, NamedTuple

import numpy as np

from hairpin.core.math.scalar import sin_cos
from hairpin.core.math.vector import Vec3, length, vec3
from hairpin.jit.binding import direct
from hairpin.jit.decorators import entry, formula, stage
from hairpin.overlay import colours as palette
from hairpin.overlay.shapes import ARROW, DOT, KIND, LINE, RING, WIDTH
from hairpin.util.arrays import Floats, Ints, Record, Records

VECTORS = "mount", "hub", "contact_point", "forward", "left"
NUMBERS = "load", "compression", "slip_angle", "forward_force", "lateral_force", "friction"
# Readings of `FrameWheels`, then the spring's travel, the share of the weight at rest on level
# ground, and 1 for a left wheel or -1 for a right one.
WHEEL = np.dtype(
    [(name, "f8", 3) for name in VECTORS]
    + [(name, "f8") for name in (*NUMBERS, "travel", "share", "side")]
)
MOST_SHAPES = 12  # that an entry draws for one wheel

_ZIGZAG = 0.0, 0.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 0.0, 0.0
_DOWN_THE_STRUT = 0.0, 0.14, 0.2, 0.32, 0.44, 0.56, 0.68, 0.8, 0.86, 1.0
_BOTTOMED_OUT = 0.99  # of the travel
_ZERO = Vec3(0.0, 0.0, 0.0)


class Body(NamedTuple):
    ahead: Vec3
    left: Vec3
    up: Vec3
    width: float
    per_newton: float  # m of arrow


@stage
def _put(out: Floats, n: int, kind: int, start: Vec3, end: Vec3, colour: Any, width: float) -> int:
    row = out[n]
    for part in range(3):
        row[part], row[3 + part] = start[part], end[part]
    for part in range(4):
        row[9 + part] = colour[part]
    row[WIDTH], row[KIND] = width, kind
    return n + 1


@formula
def _force(wheel: Record) -> Vec3:
    along, across = float(wheel.forward_force), float(wheel.lateral_force)
    return vec3(wheel.forward) * along + vec3(wheel.left) * across


@direct
@entry("the overlays")
def slips(out: Floats, wheels: Records, body: Body, reach: float) -> int:
    """Where each tyre points and where it goes, as lines `reach` long, and its force."""
    n = 0
    for wheel in wheels:
        if wheel.load > 0:
            patch, pointing = vec3(wheel.contact_point), vec3(wheel.forward) * reach
            sin, cos = sin_cos(wheel.slip_angle)
            going = pointing * cos + vec3(wheel.left) * (abs(reach) * sin)
            n = _put(out, n, LINE, patch, patch + pointing, palette.WHITE, 1.5)
            n = _put(out, n, LINE, patch, patch + going, palette.CYAN, 2.0)
            n = _put(
                out, n, ARROW, patch, patch + _force(wheel) * body.per_newton, palette.ORANGE, 3.5
            )
    return n


@direct
@entry("the overlays")
def friction_rings(
    out: Floats, wheels: Records, body: Body, along: float, across: float, colours: Ints
) -> int:
    """Each ring's axes are in the ratio `along` to `across`. A dot marks the force in use."""
    n = 0
    for k in range(len(wheels)):
        wheel = wheels[k]
        patch = vec3(wheel.contact_point)
        radius = wheel.friction * wheel.load * body.per_newton / max(along, across, 1e-9)
        for part in range(3):
            out[n, 6 + part] = wheel.left[part] * radius * across
        n = _put(out, n, RING, patch, vec3(wheel.forward) * (radius * along), colours[k], 2.5)
        if wheel.load > 0:
            n = _put(
                out, n, DOT, patch + _force(wheel) * body.per_newton, _ZERO, palette.WHITE, 7.0
            )
    return n


@direct
@entry("the overlays")
def struts(out: Floats, wheels: Records, body: Body) -> int:
    """Each wheel's ray, its spring as a zigzag, and its load."""
    n, aside = 0, (body.left + body.ahead) * (0.03 * body.width)  # so it shows from either way
    for wheel in wheels:
        mount, patch = vec3(wheel.mount), vec3(wheel.contact_point)
        n = _put(out, n, LINE, mount, patch, palette.GREY, 1.5)
        colour = (
            palette.RED if wheel.compression >= _BOTTOMED_OUT * wheel.travel else palette.PURPLE
        )
        strut, before = vec3(wheel.hub) - mount, mount
        for turn in range(1, len(_ZIGZAG)):
            coil = mount + strut * _DOWN_THE_STRUT[turn] + aside * _ZIGZAG[turn]
            n, before = _put(out, n, LINE, before, coil, colour, 2.0), coil
        if wheel.load > 0:
            foot = patch + body.left * (0.12 * wheel.side * body.width)
            rise = body.up * (wheel.load * body.per_newton)
            n = _put(out, n, DOT, patch, _ZERO, palette.GREY, 6.0)
            n = _put(out, n, ARROW, foot, foot + rise, palette.BLUE, 3.5)
    return n


@direct
@entry("the overlays")
def transfer(out: Floats, wheels: Records, body: Body, weight: float) -> int:
    """The load that each wheel has gained, and the centre of load, at rest and now."""
    n, total, usual, moment = 0, 0.0, _ZERO, _ZERO
    for wheel in wheels:
        patch, gain = vec3(wheel.contact_point), wheel.load - wheel.share * weight
        foot = patch + body.left * (0.24 * wheel.side * body.width)
        tip = foot + body.up * (gain * body.per_newton)
        n = _put(out, n, ARROW, foot, tip, palette.GREEN if gain >= 0 else palette.RED, 3.5)
        usual, moment = usual + patch * float(wheel.share), moment + patch * float(wheel.load)
        total += wheel.load
    if total <= 0:
        return n
    before = vec3(wheels[0].contact_point)
    for k in (1, -1, -2, 0):
        corner = vec3(wheels[k].contact_point)
        n, before = _put(out, n, LINE, before, corner, palette.FAINT, 1.0), corner
    now, radius = moment * (1 / total), 0.08 * body.width
    for part in range(3):
        out[n, 6 + part] = body.left[part] * radius
    n = _put(out, n, RING, usual, body.ahead * radius, palette.FAINT, 1.5)
    n = _put(out, n, LINE, usual, now, palette.YELLOW, 2.5)
    return _put(out, n, DOT, now, now, palette.YELLOW, 11.0)


@direct
@entry("the overlays")
def arrows_near(
    out: Floats, starts: Floats, spans: Floats, own: int, reach: float, colour: Any
) -> int:
    """An arrow for each of the other rows that starts within `reach` of one's `own`."""
    n = 0
    for k in range(len(starts)):
        start = vec3(starts[k])
        if k != own and length(start - vec3(starts[own])) < reach:
            n = _put(out, n, ARROW, start, start + vec3(spans[k]), colour, 2.0)
    return n


def compile_wheel_shapes() -> None:
    nothing = np.empty((0, 0)), np.empty(0, WHEEL), Body(_ZERO, _ZERO, _ZERO, 0.0, 0.0)
    slips(*nothing, 0.0)
    friction_rings(*nothing, 0.0, 0.0, np.empty((0, 4), np.int64))
    struts(*nothing)
    transfer(*nothing, 0.0)
    arrows_near(nothing[0], nothing[0], nothing[0], 0, 0.0, palette.WHITE)
