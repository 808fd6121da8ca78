"""Which model and which colour each car of a grid has, on the road and in the HUD alike."""

import colorsys
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hairpin.content.cars.car_model import CarModel, load_car_model
from hairpin.content.cars.spec import CarSpec
from hairpin.content.model import ModelFile, StoredModel
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

# Neighbours on the grid differ in both hue and lightness.
_PAINTS = (
    *("#d9261c", "#1f66d9", "#f7c21a", "#19a05b", "#eceef0", "#f5771a", "#8445cf", "#1cc2d4"),
    *("#ee5aa0", "#9ad12b", "#8a1f3a", "#86b4f5", "#b98b4e", "#0f6f6b", "#c9a6f0", "#59626e"),
    *("#ff9a80", "#27338f", "#8fe8bd", "#7c7f1f"),
)
_NEAR, _NEAR_HUE = 0.3, 0.05  # in sRGB, and in turns of the colour wheel
_GREY = 0.3  # saturation: with less, a colour's hue is hardly seen


class Livery(NamedTuple):
    colour: Sequence[float] = ()  # sRGB. That of a model is its main one, and none if it has paint
    model: CarModel | None = None
    is_repainted: bool = False  # the colour replaces the model's main one
    problem: str = ""  # why it lacks the model that it names


def liveries(
    specs: Sequence[CarSpec],
    players: Sequence[int] = (),
    stored: Mapping[str, StoredModel] | None = None,
) -> list[Livery]:
    """A car has the colour that it names, or else its model's own, or else that of its place.

    Only one car keeps a model's own colour, or they could not be told apart. The players come
    first for that and for the paints, wherever they start.
    """
    names = {spec.appearance.model for spec in specs}
    files = {name: _read(name, stored or {}) if name else Livery() for name in names}
    order = list(dict.fromkeys([*(n for n in players if n < len(specs)), *range(len(specs))]))
    keepers: dict[str | None, int] = {}
    for n in order:
        appearance = specs[n].appearance
        if appearance.colour is None and files[appearance.model].colour:
            keepers.setdefault(appearance.model, n)

    paints = _paints_unlike([files[name].colour for name in keepers])
    rest = cycle(paints[len(players) :] or paints)
    chosen = {}
    for place, n in enumerate(order):
        appearance = specs[n].appearance
        paint = paints[place % len(paints)] if n in players else next(rest)
        chosen[n] = files[appearance.model]
        if keepers.get(appearance.model) != n:
            colour = _srgb(appearance.colour) if appearance.colour else paint
            chosen[n] = chosen[n]._replace(colour=colour, is_repainted=bool(chosen[n].colour))
    return [chosen[n] for n in range(len(specs))]


def car_colours(
    specs: Sequence[CarSpec],
    players: Sequence[int] = (),
    stored: Mapping[str, StoredModel] | None = None,
) -> Floats:
    """A row of sRGB for each car."""
    return np.reshape([livery.colour for livery in liveries(specs, players, stored)], (-1, 3))


def _paints_unlike(taken: Sequence[Sequence[float]]) -> list[Sequence[float]]:
    paints = list(map(_srgb, _PAINTS))
    free = [paint for paint in paints if not any(_are_alike(paint, one) for one in taken)]
    return free or paints


def _are_alike(one: Sequence[float], other: Sequence[float]) -> bool:
    hues, saturations, _ = zip(colorsys.rgb_to_hsv(*one), colorsys.rgb_to_hsv(*other), strict=True)
    same_hue = abs(math.remainder(hues[0] - hues[1], 1)) < _NEAR_HUE and min(saturations) > _GREY
    return same_hue or math.dist(one, other) < _NEAR


def _srgb(code: str) -> Sequence[float]:
    return [byte / 255 for byte in bytes.fromhex(code[1:])]


def _read(name: str, stored: Mapping[str, StoredModel]) -> Livery:
    version, path = None, Path(name)
    with suppress(OSError):  # reading it will say what is wrong
        version = (path.stat().st_mtime_ns, path.stat().st_size) if path.is_absolute() else None
    try:
        return _read_once(stored.get(name, path), version)
    except InputError as error:
        return Livery(problem=f"{error}. The car has its built-in shape instead.")


@lru_cache(64)
def _read_once(file: ModelFile, version: object) -> Livery:
    model = load_car_model(file)
    linear = model.main_colour()
    return Livery(() if linear is None else (linear ** (1 / 2.2)).tolist(), model)
