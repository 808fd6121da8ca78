"""What a car part gives to block.py, which assembles the parts into records."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from hairpin.core.simd import Field

RPM = math.pi / 30  # in rad/s

# A part's `pack` returns the value of each of its setting fields. For an axle's or a wheel's field
# that is one value for all, or one for each axle, or one for each wheel.
Packed: TypeAlias = dict[str, ArrayLike]


class Fields(NamedTuple):
    """The fields that a part adds for each car, each axle and each wheel. Names are unique."""

    car: Sequence[Field] = ()
    axle: Sequence[Field] = ()
    wheel: Sequence[Field] = ()
