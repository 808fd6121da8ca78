"""An environment's options, checked once, and the randomised cars that they ask for."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hairpin.api.drivers.range_finder import MAX_REACH
from hairpin.content.cars.loading import load_car
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.track.load import load_track
from hairpin.core.math import portable
from hairpin.overlay.cameras import CAMERAS
from hairpin.util import checks
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief
from hairpin.util.limits import MAX_HZ, MIN_HZ

EPISODE_STEPS = 6000
RENDER_MODES = ["human", "rgb_array"]
_RAYS = np.radians([-90, -40, -15, -5, 0, 5, 15, 40, 90])
_LOOK_AHEAD = 5.0, 10.0, 20.0, 35.0, 55.0, 80.0, 110.0, 150.0
_LONGEST_ACTION = 0.2  # s: a car is judged after each, and could cut a corner within a longer one
_MOST_SENSORS = 360
_NAMES = (
    *("track", "car", "laps", "run_off", "penalty", "rays", "ray_reach", "look_ahead", "randomise"),
    *("variants", "hz", "steps_per_action", "render_mode", "render_size", "camera"),
)


class Options:
    """The keywords that all three environments take. docs/learning.md says what each means."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        for name in given:
            one_of("an option", name, *_NAMES)
        get = given.get
        track, car, laps = get("track", "circuit"), get("car", "roadster"), get("laps")
        self.hz = checks.number("hz", get("hz", 120), MIN_HZ, MAX_HZ)
        self.track = track if isinstance(track, Level) else load_track(track)
        self.car = car if isinstance(car, CarSpec) else load_car(car)
        self.laps = None if laps is None else checks.whole("laps", laps, 1, 10_000)
        self.run_off = checks.number("run_off", get("run_off", 0.0), 0, 50)
        self.penalty = checks.number("penalty", get("penalty", 2.0), 0, 1e6)
        self.rays = _list_of("rays", get("rays", _RAYS), 2 * np.pi)
        self.ray_reach = checks.number("ray_reach", get("ray_reach", 100.0), 1, MAX_REACH)
        self.look_ahead = _list_of("look_ahead", get("look_ahead", _LOOK_AHEAD), MAX_REACH)
        self.randomise = get("randomise") or {}
        self.variants = checks.whole("variants", get("variants", 64), 1, 1024)
        steps, most_steps = get("steps_per_action", 6), int(_LONGEST_ACTION * self.hz)
        self.steps_per_action = checks.whole("steps_per_action", steps, 1, most_steps)
        self.action_seconds = self.steps_per_action / self.hz
        self.render_mode = one_of("render_mode", get("render_mode"), None, *RENDER_MODES)
        self.render_size = _size(get("render_size", (640, 360)))
        self.camera = one_of("camera", get("camera", "chase"), *CAMERAS)


def one_of(name: str, value: Any, *allowed: str | None) -> Any:
    if not isinstance(value, str | None) or value not in allowed:
        raise InputError(
            f"{name} must be one of {', '.join(map(repr, allowed))}, not {brief(value)}"
        )
    return value


def _list_of(name: str, value: object, bound: float) -> Floats:
    values = checks.numbers(name, value)
    if values.ndim != 1 or len(values) > _MOST_SENSORS:
        raise InputError(
            f"{name} must be a list of up to {_MOST_SENSORS} numbers, not {brief(value)}"
        )
    return checks.numbers(name, values, bound)


def _size(value: object) -> tuple[int, int]:
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise InputError(f"render_size must be (width, height), not {brief(value)}")
    width, height = (checks.whole("render_size", side, 16, 4096) for side in value)
    return width, height


def make_variants(options: Options) -> tuple[CarSpec, ...]:
    """The cars that episodes draw from, as a Latin hypercube over the ranges of `randomise`.

    The pairing is always the same, so that an episode depends on its seed alone.
    """
    car, ranges, count = options.car, options.randomise, options.variants
    if not isinstance(ranges, Mapping):
        raise InputError(f"randomise must be a dict of settings by path, not {brief(ranges)}")
    if car.gearbox.mode != "automatic" or not car.has_automatic_clutch:  # no action changes gear
        car = car.change({"gearbox.mode": "automatic", "clutch.automatic": True})
    if not ranges:
        return (car,)
    generator, values = np.random.default_rng(0), {}
    for path in sorted(ranges, key=str):
        column = _spread(path, ranges[path], count)
        values[path] = [column[n] for n in portable.permutation(generator, count)]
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
