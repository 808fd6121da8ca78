"""How a road test's figures are named and shown, alike in the terminal and on the page."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from hairpin.lab.road_test.road_test import RoadTest


class Figure(NamedTuple):
    key: str  # its name in a `RoadTest`, and in JSON
    label: str
    unit: str
    decimals: int

    def show(self, test: "RoadTest") -> str:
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


def distinct_names(tests: Sequence["RoadTest"]) -> list[str]:
    """The cars' names, numbered where they are the same, as a car's and its tuned copy's are."""
    names = [test.spec.name for test in tests]
    counts = Counter(names)
    return [f"{name} ({n})" if counts[name] > 1 else name for n, name in enumerate(names, 1)]


def figure_rows(tests: Sequence["RoadTest"]) -> list[list[str]]:
    return [[figure.label, *(figure.show(test) for test in tests)] for figure in FIGURES]
