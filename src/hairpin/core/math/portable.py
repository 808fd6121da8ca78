"""Maths on floats and NumPy arrays that gives the same bits on every machine.

IEEE 754 fixes the result of `+ - * /` and `sqrt`, but not of a sine, a power or a matrix product:
each maths library, and each processor's build of it, rounds those in its own way. A race magnifies
the last bit into another winner, so whatever feeds the simulation uses these instead.

They are good to a few units in the last place. Compiled code has quicker ones in `scalar.py`.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, Protocol, TypeVar, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from hairpin.jit.decorators import formula
from hairpin.util.arrays import Floats, Ints

# Constants in parts. All but the last end in zero bits, so their whole multiples are exact.
_QUARTER_TURN = (1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21)
_LOG_2 = (0.6931471803691238, 1.9082149292705877e-10)
_LARGEST_ANGLE = math.ldexp(math.tau, 18)  # past this, multiples of those parts are not exact
_LARGEST_EXPONENT = 750.0  # past this, exp overflows or underflows

# Taylor's series, less the leading terms. Each ends where the next term is lost in rounding.
_SIN = np.array([(-1 if n % 2 else 1) / math.factorial(2 * n + 1) for n in range(1, 9)])
_COS = np.array([(-1 if n % 2 else 1) / math.factorial(2 * n) for n in range(1, 9)])
_EXP = np.array([1 / math.factorial(n) for n in range(2, 14)])
_ATANH = np.array([1 / (2 * n + 1) for n in range(1, 11)])
_ATAN = _ATANH[:8].copy()
_ATAN_OF_QUARTERS = np.array(
    [0.0, 0.24497866312686414, 0.4636476090008061, 0.6435011087932844, math.pi / 4]
)


_Value = TypeVar("_Value", float, Floats)


class _Elementwise(Protocol):
    @overload
    def __call__(self, *values: float) -> float: ...
    @overload
    def __call__(self, *values: ArrayLike) -> Floats: ...


def _elementwise(function: Callable[..., Any]) -> _Elementwise:
    """Let a function of arrays take numbers and lists too, and give a float for numbers."""

    @functools.wraps(function)
    def wrapper(*values: ArrayLike) -> Any:
        result = function(*(np.asarray(value, float)[()] for value in values))
        return result if getattr(result, "ndim", 0) else float(result)

    return cast(_Elementwise, wrapper)


@formula
def _polynomial(x: Floats, coefficients: Floats) -> Floats:
    """Horner's rule, with the constant term first."""
    result: Floats = x * coefficients[-1]
    for power in range(len(coefficients) - 2, 0, -1):
        result += coefficients[power]
        result *= x
    result += coefficients[0]
    return result


def _sin_cos(angle: Floats) -> tuple[Floats, Floats]:
    """Take off whole quarter turns, and sum the series for the rest, which is within ±45°."""
    x = np.fmod(angle, _LARGEST_ANGLE)
    quarters = np.rint(x * (2 / math.pi))
    for part in _QUARTER_TURN:
        x = x - quarters * part
    xx = x * x
    sine, cosine = x + x * xx * _polynomial(xx, _SIN), 1 + xx * _polynomial(xx, _COS)
    halves = np.floor(quarters / 2)
    odd, sign = quarters != 2 * halves, 1 - 2 * (halves - 2 * np.floor(halves / 2))
    return sign * np.where(odd, cosine, sine), sign * np.where(odd, -sine, cosine)


@_elementwise
def sin(angle: Floats) -> Floats:
    return _sin_cos(angle)[0]


@_elementwise
def cos(angle: Floats) -> Floats:
    return _sin_cos(angle)[1]


@_elementwise
def tan(angle: Floats) -> Floats:
    sine, cosine = _sin_cos(angle)
    return sine / cosine


@_elementwise
@formula  # so that compiled code can call it too, on numbers
def atan2(y: Floats, x: Floats) -> Any:
    """Fold into the first 45°, and sum the series from the nearest slope of a whole quarter."""
    rise, run = abs(y), abs(x)
    large = np.maximum(rise, run)
    slope = np.minimum(rise, run) / (large + (large == 0))
    quarters = np.rint(4 * np.fmin(slope, 1.0))  # fmin keeps a NaN out of the index
    t = (4 * slope - quarters) / (4 + slope * quarters)
    tt = -t * t
    angle = _ATAN_OF_QUARTERS[np.int64(quarters)] + (t + t * tt * _polynomial(tt, _ATAN))
    angle = abs((rise > run) * (math.pi / 2) - angle)
    return np.copysign(np.signbit(x) * math.pi - angle, y)


@_elementwise
def atan(slope: Floats) -> Floats:
    return atan2(slope, 1.0)


@_elementwise
def asin(sine: Floats) -> Floats:
    return atan2(sine, np.sqrt((1 - sine) * (1 + sine)))


@_elementwise
def acos(cosine: Floats) -> Floats:
    return atan2(np.sqrt((1 - cosine) * (1 + cosine)), cosine)


def _split_exp(x: Floats) -> tuple[Floats, Any]:
    """`f` and the whole `k` for which exp(x) = (1 + f) 2^k."""
    x = np.minimum(np.maximum(x, -_LARGEST_EXPONENT), _LARGEST_EXPONENT)
    doublings = np.rint(np.fmin(x, _LARGEST_EXPONENT) / _LOG_2[0])
    for part in _LOG_2:
        x = x - doublings * part
    return x + x * x * _polynomial(x, _EXP), doublings.astype(np.int32)


@_elementwise
def exp(x: Floats) -> Floats:
    fraction, doublings = _split_exp(x)
    return np.asarray(np.ldexp(1 + fraction, doublings))


@_elementwise
def tanh(x: Floats) -> Floats:
    fraction, doublings = _split_exp(-2 * abs(x))
    less_one = np.ldexp(fraction, doublings) + (np.ldexp(1.0, doublings) - 1)
    return np.asarray(np.copysign(less_one / (2 + less_one), x))


@_elementwise
def log(x: Floats) -> Floats:
    """Take out powers of two, and sum the series of 2 atanh((m - 1) / (m + 1)) for the rest, m."""
    usual = (x > 0) & (x < math.inf)
    mantissa, doublings = np.frexp(np.where(usual, x, 1.0))
    low = mantissa < math.sqrt(0.5)
    excess, doublings = mantissa * (1 + low) - 1, doublings - low
    s = excess / (2 + excess)
    rest = excess - s * (excess - 2 * s * s * _polynomial(s * s, _ATANH))
    result = doublings * _LOG_2[0] + (rest + doublings * _LOG_2[1])
    return np.where(usual, result, np.where(x == 0, -math.inf, np.where(x > 0, x, math.nan)))


@_elementwise
def power(base: Floats, exponent: Floats) -> Floats:
    """For a base of 0 or more. The error grows with the logarithm of the result."""
    return exp(exponent * log(np.where(exponent == 0, 1.0, base)))


def square(x: _Value) -> _Value:
    """`x**2` calls the system's `pow` unless `x` is an array."""
    return x * x


def cube(x: _Value) -> _Value:
    return x * x * x


@_elementwise
def hypot(x: Floats, y: Floats) -> Floats:
    """For sides up to 1e150, whose squares don't overflow."""
    return np.sqrt(x * x + y * y)


def geomspace(start: float, stop: float, count: int) -> Floats:
    """`count` numbers, each the same multiple of the last, from `start` to `stop`."""
    values = start * power(stop / start, np.linspace(0.0, 1.0, count))
    values[-1] = stop
    return values


def permutation(dice: np.random.Generator, count: int) -> Ints:
    """As `dice.permutation`, which NumPy is free to change from one version to the next."""
    return np.argsort(dice.random(count), kind="stable")


def interp(x: ArrayLike, xs: ArrayLike, ys: ArrayLike, period: float | None = None) -> Floats:
    """As `np.interp`, whose multiply and add some compilers fuse into one rounding."""
    x, xs, ys = np.asarray(x, float), np.asarray(xs, float), np.asarray(ys, float)
    if period is not None:
        x, xs = x % period, xs % period
        order = np.argsort(xs, kind="stable")
        xs, ys = xs[order], ys[order]
        xs, ys = np.r_[xs[-1] - period, xs, xs[0] + period], np.r_[ys[-1], ys, ys[0]]
    x = np.minimum(x, xs[-1])
    after = np.searchsorted(xs, x, side="right")
    before, after = np.maximum(after - 1, 0), np.minimum(after, len(xs) - 1)
    span = xs[after] - xs[before]
    share = (np.maximum(x, xs[0]) - xs[before]) / (span + (span == 0))
    return cast(Floats, ys[before] + (ys[after] - ys[before]) * share)


def convolve(values: Floats, weights: ArrayLike) -> Floats:
    """As `np.convolve` in its "valid" mode, along the first axis. Pad `values` to keep the ends."""
    weights = np.asarray(weights, float)
    count = len(values) - len(weights) + 1
    result = np.zeros((count, *values.shape[1:]))
    for start, weight in enumerate(weights[::-1]):
        result += weight * values[start : start + count]
    return result


def dot(a: ArrayLike, b: ArrayLike) -> Floats:
    """The dot product along the last axis. The other axes broadcast."""
    return cast(Floats, np.multiply(a, b, dtype=float).sum(axis=-1))


def norm(vectors: ArrayLike, axis: int = -1, keepdims: bool = False) -> Floats:
    """The length of each vector."""
    return cast(Floats, np.sqrt(np.square(vectors, dtype=float).sum(axis, keepdims=keepdims)))


def dist(a: ArrayLike, b: ArrayLike) -> float:
    """The distance between two points."""
    return float(norm(np.subtract(a, b, dtype=float)))


def matmul(a: ArrayLike, b: ArrayLike) -> Floats:
    """`a @ b` for a small matrix `b`, or a stack of them. For a vector `b`, use `dot`."""
    a, b = np.asarray(a, float), np.asarray(b, float)
    if a.ndim == 1:
        return matmul(a[None], b)[..., 0, :]
    result: Floats = a[..., :, :1] * b[..., :1, :]
    for k in range(1, a.shape[-1]):
        result += a[..., :, k : k + 1] * b[..., k : k + 1, :]
    return result


def solve(matrix: ArrayLike, right: ArrayLike) -> Floats:
    """The `x` for which `matrix @ x = right`, by Gauss-Jordan elimination. For small systems."""
    rows = np.column_stack([np.asarray(matrix, float), np.asarray(right, float)])
    size = len(rows)
    for k in range(size):
        pivot = k + int(abs(rows[k:, k]).argmax())
        if rows[pivot, k] == 0:
            raise np.linalg.LinAlgError("the matrix is singular")
        rows[[k, pivot]] = rows[[pivot, k]]
        scaled = rows[k] / rows[k, k]
        rows -= rows[:, k : k + 1] * scaled
        rows[k] = scaled
    return rows[:, size:].reshape(np.shape(right))
