"""`Driver`: a computer driver's character."""

from dataclasses import KW_ONLY, dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from hairpin.core.math.scalar import lerp
from hairpin.util import checks
from hairpin.util.errors import InputError
from hairpin.util.limits import MAX_COORDINATE

_MAX_LINE_POINTS = 500_000


@dataclass(frozen=True, eq=False)
class Driver:
    """A computer driver. It works the same controls as a person, and one may drive many cars.

    >>> Driver(skill=0.7)
    Driver(skill=0.7, aggression=0.5)
    """

    skill: float = 0.9
    """From 0 to 1: how much of the grip and power it uses, and how steadily."""
    aggression: float = 0.5
    """From 0 to 1: how closely it follows, and how readily it passes."""
    _: KW_ONLY
    line: ArrayLike | None = field(default=None, repr=False)
    """The path to follow, as rows of `(x, y)`; by default, the racing line."""

    def __post_init__(self) -> None:
        for name in ("skill", "aggression"):
            object.__setattr__(self, name, checks.number(name, getattr(self, name), 0, 1))
        if self.line is not None:
            points = checks.numbers("line", self.line, MAX_COORDINATE)
            rows_fit = points.ndim == 2 and 3 <= len(points) <= _MAX_LINE_POINTS
            if not rows_fit or points.shape[1] not in (2, 3):
                raise InputError(
                    f"line must be 3 to {_MAX_LINE_POINTS:,} rows of (x, y) or (x, y, z), "
                    f"not an array of shape {points.shape}"
                )
            points.flags.writeable = False
            object.__setattr__(self, "line", points)


def random_driver(generator: np.random.Generator) -> Driver:
    """A computer driver to fill a grid. A seed gives the same one on every machine."""
    skill, aggression = generator.random(), generator.random()
    return Driver(skill=lerp(0.75, 1.0, skill), aggression=lerp(0.2, 0.8, aggression))
