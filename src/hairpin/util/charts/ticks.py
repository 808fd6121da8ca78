"""Round steps, for grids and the ticks of charts."""

import math


def round_up(value: float) -> float:
    """To 1, 2 or 5 times a power of ten.

    >>> round_up(31.0), round_up(0.1 * 3 / 0.15)
    (50.0, 2.0)
    """
    power = 10.0 ** math.floor(math.log10(value))
    return next(power * n for n in (1, 2, 5, 10) if power * n >= value * (1 - 1e-9))
