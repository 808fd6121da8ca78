"""Small formulas on numbers, and trigonometry that gives the same bits on every machine."""

import math

from hairpin.jit.decorators import formula

TINY = 1e-30  # keeps a division finite, and is far below any quantity that matters


@formula
def clamp(value: float, low: float, high: float) -> float:
    return min(high, max(low, value))


@formula
def within(value: float, bound: float) -> float:
    """Clamp to plus or minus `bound`."""
    return min(bound, max(-bound, value))


@formula
def saturate(value: float) -> float:
    """Clamp to the range from 0 to 1."""
    return min(1.0, max(0.0, value))


@formula
def lerp(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


@formula
def hypot(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@formula
def sin_cos(angle: float) -> tuple[float, float]:
    """The sine and cosine of an angle from -π to π, good to 1e-11.

    Taylor's series converges quickly for a quarter of the angle, which is then doubled twice.
    """
    x = 0.25 * angle
    xx = x * x
    sin = 1 / 362880 + xx * (-1 / 39916800 + xx * (1 / 6227020800))
    sin = x + x * xx * (-1 / 6 + xx * (1 / 120 + xx * (-1 / 5040 + xx * sin)))
    cos = 1 / 40320 + xx * (-1 / 3628800 + xx * (1 / 479001600))
    cos = 1.0 + xx * (-1 / 2 + xx * (1 / 24 + xx * (-1 / 720 + xx * cos)))
    sin, cos = 2.0 * sin * cos, 1.0 - 2.0 * sin * sin
    return 2.0 * sin * cos, 1.0 - 2.0 * sin * sin


@formula
def atan2(y: float, x: float) -> float:
    """The angle of the point (x, y), from -π to π, good to 1e-9.

    The angle is folded into the first eighth of a turn and halved, for Taylor's series.
    """
    small, large = min(abs(x), abs(y)), max(abs(x), abs(y))
    t = small / max(large + hypot(x, y), TINY)
    tt = t * t
    tail = 1 / 13 + tt * (-1 / 15 + tt * (1 / 17 + tt * (-1 / 19)))
    tail = 1 / 5 + tt * (-1 / 7 + tt * (1 / 9 + tt * (-1 / 11 + tt * tail)))
    angle = 2.0 * (t + t * tt * (-1 / 3 + tt * tail))
    angle = 0.5 * math.pi - angle if abs(y) > abs(x) else angle
    angle = math.pi - angle if x < 0.0 else angle
    return -angle if y < 0.0 else angle
