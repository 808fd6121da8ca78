"""A road test's figures, and how they are named and shown in the terminal and on the page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hairpin.content.cars.spec import CarSpec
from hairpin.lab.road_test.runner import Trace


@dataclass(frozen=True, eq=False, repr=False)
class Measurements:
    """The data of a `RoadTest`, which its report reads."""

    spec: CarSpec
    """The car that was tested."""
    hz: float
    """The physics steps in each second."""
    zero_to_100_kmh_s: float | None
    """The seconds from rest to 100 km/h."""
    zero_to_60_mph_s: float | None
    """The seconds from rest to 60 mph."""
    quarter_mile_s: float | None
    """The seconds for a quarter of a mile, from rest."""
    quarter_mile_kmh: float | None
    """The speed at the end of that quarter mile."""
    top_speed_kmh: float | None
    """The highest speed on the level."""
    braking_from_100_kmh_m: float | None
    """The metres to stop from 100 km/h."""
    braking_from_60_mph_m: float | None
    """The metres to stop from 60 mph."""
    skidpad_g: float | None
    """The highest lateral acceleration held for 2 s, on a circle of radius 30.48 m."""
    understeer_deg_per_g: float | None
    """The understeer gradient in gentle cornering. It is negative for oversteer."""
    step_steer_rise_s: float | None
    """The seconds from a step of steering to 90% of the final yaw rate."""
    step_steer_overshoot_percent: float | None
    """How far the yaw rate then peaks above its final value."""
    warnings: tuple[str, ...]
    """What is wrong with the set-up, and which settings cure it."""
    traces: Mapping[str, Trace]
    """The log of each run it made: "acceleration", "braking", "skidpad" and "step_steer"."""


class Figure(NamedTuple):
    key: str  # its name in a `RoadTest`, and in JSON
    label: str
    unit: str
    decimals: int

    def show(self, test: Measurements) -> str:
        value = getattr(test, self.key)
        return "-" if value is None else f"{value:z.{self.decimals}f} {self.unit}"


FIGURES = (
    Figure("zero_to_100_kmh_s", "0-100 km/h", "s", 2),
    Figure("zero_to_60_mph_s", "0-60 mph", "s", 2),
    Figure("quarter_mile_s", "Quarter mile", "s", 2),
    Figure("quarter_mile_kmh", "Speed at the quarter mile", "km/h", 0),
    Figure("top_speed_kmh", "Top speed", "km/h", 0),
    Figure("braking_from_100_kmh_m", "Braking from 100 km/h", "m", 1),
    Figure("braking_from_60_mph_m", "Braking from 60 mph", "m", 1),
    Figure("skidpad_g", "Skidpad", "g", 2),
    Figure("understeer_deg_per_g", "Understeer gradient", "°/g", 2),
    Figure("step_steer_rise_s", "Step steer: rise time", "s", 2),
    Figure("step_steer_overshoot_percent", "Step steer: overshoot", "%", 1),
)


def distinct_names(tests: Sequence[Measurements]) -> list[str]:
    """The cars' names, numbered where they are the same, as a car's and its tuned copy's are."""
    names = [test.spec.name for test in tests]
    counts = Counter(names)
    return [f"{name} ({n})" if counts[name] > 1 else name for n, name in enumerate(names, 1)]


def figure_rows(tests: Sequence[Measurements]) -> list[list[str]]:
    return [[figure.label, *(figure.show(test) for test in tests)] for figure in FIGURES]
