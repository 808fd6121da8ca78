"""Record types for state that compiled code and Python both work on."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def record_type(floats: Sequence[str], ints: Sequence[str] = ()) -> np.dtype[Any]:
    """A type whose fields read as attributes on both sides. Each string holds one name or more.

    >>> np.zeros(3, record_type(["x y"], ["laps"]))[0].laps.item()
    0
    """
    fields = [(name, "f8") for names in floats for name in names.split()]
    fields += [(name, "i8") for names in ints for name in names.split()]
    return np.dtype((np.record, fields), align=True)
