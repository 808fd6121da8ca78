"""Lining cars up for the start, and holding them there."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from hairpin.api.cars.fleet import Fleet
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.track.grid import Grid
from hairpin.core.tick import HELD
from hairpin.util.errors import InputError

ON_ITS_MARK = 0.5  # m: a car further than this from its grid place was put there on purpose
_HOLD = dict(zip(["throttle_input", "brake_input", "handbrake_input"], HELD, strict=True))


def lay_out(track: Level, specs: Sequence[CarSpec], together: bool) -> Grid:
    """A place for each car. If they don't race `together`, each starts from pole position."""
    length = max(spec.body.length for spec in specs)
    width = max(spec.body.width for spec in specs)
    if together:
        return places_for(track, len(specs), length, width)
    grid = track.grid(len(specs), car_length=length, car_width=width)
    return Grid(*(field[[0] * len(specs)] for field in grid))


def places_for(track: Level, count: int, length: float, width: float) -> Grid:
    """A grid for `count` cars of this size, if the track has room for them."""
    grid = track.grid(count, car_length=length, car_width=width)
    if (places := len(np.unique(grid.distance))) < count:
        raise InputError(
            f"the grid of {track.name!r} holds {places} cars of this size, not {count}"
        )
    return grid


@contextmanager
def held(fleet: Fleet) -> Iterator[None]:
    """Keep cars on their brakes for a step. What their drivers ask for holds again afterwards."""
    cells = fleet.cells
    asked = {name: cells.get(name) for name in _HOLD}
    for name, value in _HOLD.items():
        cells.set(name, value)
    try:
        yield
    finally:
        for name, values in asked.items():
            cells.set(name, values)
