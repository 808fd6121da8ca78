"""The body and the wheel of each style of car."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hairpin.app.render.cars.dimensions import CarDimensions
from hairpin.app.render.cars.open_wheel import formula_car, kart
from hairpin.app.render.cars.parts import (
    BLACK,
    CARBON,
    METAL,
    RUBBER,
    WHITE,
    Finish,
    block,
    both_sides,
    faces,
)
from hairpin.app.render.cars.road_car import road_car
from hairpin.app.render.cars.truck import truck
from hairpin.content.scenery.mesh import Mesh, join

SPOKES = 5
_SIDES = 4 * SPOKES
_GOLD = Finish((0.82, 0.66, 0.28), gloss=0.7)
_YELLOW = Finish((0.95, 0.8, 0.15))


class _Style(NamedTuple):
    build: Callable[[CarDimensions], Mesh]
    size: tuple[float, float, float]  # at which it is drawn, before it is stretched to fit
    rim: float  # as a share of the tyre's radius
    spokes: Finish
    lettering: Finish = Finish((0.36, 0.36, 0.37))


_STYLES = {
    "roadster": _Style(road_car, (3.9, 1.72, 1.05), 0.68, METAL),
    "coupe": _Style(road_car, (4.3, 1.85, 1.1), 0.74, _GOLD),
    "hatchback": _Style(road_car, (4.05, 1.76, 1.3), 0.66, METAL),
    "rally": _Style(road_car, (4.1, 1.85, 1.22), 0.62, WHITE),
    "formula": _Style(formula_car, (5.0, 1.9, 0.85), 0.56, METAL, _YELLOW),
    "kart": _Style(kart, (1.8, 1.35, 0.65), 0.52, _GOLD, WHITE),
    "truck": _Style(truck, (7.4, 2.5, 2.7), 0.58, WHITE),
}


def body_mesh(dims: CarDimensions) -> Mesh:
    """All but the wheels, measured from the centre of mass."""
    style = _STYLES[dims.style]
    stretch = np.array([dims.length, dims.width, dims.height]) / style.size
    return style.build(dims.fitted(*style.size)).scaled(stretch).moved(dims.origin)


def wheel_mesh(style_name: str) -> Mesh:
    """Of radius 1 and width 1, turning about y, and the same from either side."""
    style = _STYLES[style_name]
    rim = style.rim
    letters = _band((0.86, 0.508), (rim + 0.06, 0.508), style.lettering, sides=3)
    spoke = block((0.05, rim - 0.02), (0.32, 0.47), (-0.065, 0.065), style.spokes)
    return both_sides(
        join([_band((1, 0), (1, 0.36), RUBBER), _band((1, 0.36), (0.9, 0.5), RUBBER)]).smoothed(),
        _band((0.9, 0.5), (rim, 0.5), RUBBER),
        _band((rim, 0.5), (rim - 0.06, 0.47), style.spokes),
        _band((rim - 0.06, 0.47), (0, 0.1), BLACK),
        _band((0.2, 0.48), (0, 0.52), CARBON),
        letters,
        *(spoke.turned(2 * np.pi * n / SPOKES, (0, 1, 0)) for n in range(SPOKES)),
    )


def _band(
    start: tuple[float, float], end: tuple[float, float], finish: Finish, sides: int = _SIDES
) -> Mesh:
    """What a line from one radius and y to another sweeps out, over so many of a wheel's sides."""
    turns = np.arange(sides + 1) * (2 * np.pi / _SIDES)
    first, last = (
        np.column_stack([radius * np.cos(turns), np.full(sides + 1, y), radius * np.sin(turns)])
        for radius, y in (start, end)
    )
    return faces(np.stack([first[:-1], last[:-1], last[1:], first[1:]], axis=1), finish)
