"""Each car's colour, on the track, on the map and in the tables."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.util.arrays import Floats

# Neighbours on the grid differ in both hue and lightness.
_PAINTS = (
    *("#d9261c", "#1f66d9", "#f7c21a", "#19a05b", "#eceef0", "#f5771a", "#8445cf", "#1cc2d4"),
    *("#ee5aa0", "#9ad12b", "#8a1f3a", "#86b4f5", "#b98b4e", "#0f6f6b", "#c9a6f0", "#59626e"),
    *("#ff9a80", "#27338f", "#8fe8bd", "#7c7f1f"),
)


def car_colours(specs: Sequence[CarSpec], players: Sequence[int] = ()) -> Floats:
    """A row of sRGB for each car: its own colour if it names one, or else that of its place.

    The players have the first paints to themselves, wherever they start.
    """
    taken, rest = dict(zip(players, _PAINTS, strict=False)), cycle(_PAINTS[len(players) :])
    paints = (taken.get(n) or next(rest) for n in range(len(specs)))
    codes = (spec.appearance.colour or paint for spec, paint in zip(specs, paints, strict=True))
    packed = bytes.fromhex("".join(codes).replace("#", ""))
    return np.frombuffer(packed, np.uint8).reshape(-1, 3) / 255
