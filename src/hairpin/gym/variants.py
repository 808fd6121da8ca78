"""The cars among which each episode draws its own."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.core.math import portable
from hairpin.core.vehicle.clutch import works_itself
from hairpin.gym.options import Options
from hairpin.util import checks
from hairpin.util.errors import InputError, brief


def make_variants(options: Options) -> tuple[CarSpec, ...]:
    """A Latin hypercube: each range is covered evenly, and paired with the others at random.

    The pairing is always the same, so that an episode depends on its seed alone.
    """
    car, ranges, count = options.car, options.randomise, options.variants
    if not isinstance(ranges, Mapping):
        raise InputError(f"randomise must be a dict of settings by path, not {brief(ranges)}")
    if car.gearbox.mode != "automatic" or not works_itself(car):  # no action changes gear
        car = car.change({"gearbox.mode": "automatic", "clutch.automatic": True})
    if not ranges:
        return (car,)
    dice, values = np.random.default_rng(0), {}
    for path in sorted(ranges, key=str):
        column = _spread(path, ranges[path], count)
        values[path] = [column[n] for n in portable.permutation(dice, count)]
    cars = tuple(car.change({path: values[path][n] for path in values}) for n in range(count))
    if len({len(spec.axles) for spec in cars}) > 1:
        raise InputError("randomise can't vary the number of axles")
    return cars


def _spread(path: str, given: object, count: int) -> list[Any]:
    name = f"randomise[{path!r}]"
    if isinstance(given, Mapping) and list(given) == ["choices"]:
        choices = given["choices"]
        if isinstance(choices, list | tuple) and 0 < len(choices) <= count:
            return [choices[n % len(choices)] for n in range(count)]
    elif isinstance(given, list | tuple) and len(given) == 2:
        low = checks.number(f"the low end of {name}", given[0])
        high = checks.number(f"the high end of {name}", given[1], low)
        return [low + (high - low) * (n + 0.5) / count for n in range(count)]
    raise InputError(
        f'{name} must be (low, high), or {{"choices": [...]}} with 1 to {count} of them, '
        f"not {brief(given)}"
    )
