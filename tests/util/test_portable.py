"""The portable maths, against NumPy's own."""

import math

import numpy as np
import pytest
from scipy.linalg import solveh_banded

from hairpin.core.math import portable
from hairpin.core.math.banded import solve_banded

RANDOM = np.random.default_rng(1)
SIGNED = RANDOM.choice([-1, 1], 20_000) * 10 ** RANDOM.uniform(-12, 2.5, 20_000)
ANGLES = np.concatenate([SIGNED, RANDOM.uniform(-1e5, 1e5, 5000), np.arange(-99, 99) * np.pi / 4])
SHARES = np.concatenate([RANDOM.uniform(-1, 1, 20_000), [-1, 0, 1]])


def ulps(found, expected):
    return np.max(abs(found - expected) / np.spacing(abs(expected)))


@pytest.mark.parametrize(
    ("ours", "numpys", "values"),
    [
        (portable.sin, np.sin, [ANGLES]),
        (portable.cos, np.cos, [ANGLES]),
        (portable.tan, np.tan, [ANGLES]),
        (portable.atan, np.arctan, [SIGNED]),
        (portable.atan2, np.arctan2, [SHARES, SHARES[::-1]]),
        (portable.asin, np.arcsin, [SHARES]),
        (portable.acos, np.arccos, [SHARES]),
        (portable.exp, np.exp, [SIGNED]),
        (portable.tanh, np.tanh, [SIGNED]),
        (portable.log, np.log, [np.concatenate([abs(SIGNED), 1 + SHARES / 2, [5e-324, 1e308]])]),
        (portable.hypot, np.hypot, [SIGNED, SIGNED[::-1]]),
        (portable.power, np.power, [1.25 + SHARES, SHARES[::-1]]),
    ],
)
def test_a_function_is_right_to_its_last_few_bits(ours, numpys, values):
    # NumPy's own may be 4 units out, and ours round a few times.
    assert ulps(ours(*values), numpys(*values)) <= 6
    one = ours(*(float(column[7]) for column in values))
    assert type(one) is float
    assert one == ours(*values)[7]


@pytest.mark.parametrize("name", ["atan", "exp", "tanh", "log"])
def test_zero_infinity_and_nan_give_what_numpy_gives(name):
    values = np.array([0.0, math.inf, -math.inf, math.nan])
    with np.errstate(all="ignore"):
        found, expected = getattr(portable, name)(values), getattr(np, name)(values)
    np.testing.assert_array_equal(found, expected)


def test_angles_along_the_axes_are_exact():
    y, x = np.meshgrid([-1.0, -0.0, 0.0, 1.0], [-1.0, -0.0, 0.0, 1.0])
    assert portable.atan2(y, x).tobytes() == np.arctan2(y, x).tobytes()
    assert (portable.sin(0), portable.cos(0), portable.sin(math.pi / 2)) == (0, 1, 1)
    assert portable.hypot(portable.sin(1e300), portable.cos(1e300)) == pytest.approx(1)
    assert portable.power([0, 0, 1, 5], [0, 2, 9, 0]).tolist() == [1, 0, 1, 1]


@pytest.mark.parametrize("period", [None, 7.0])
@pytest.mark.parametrize("xs", [[1.0], [0.0, 1.0, 1.0, 2.5, 6.0]])
def test_interpolation_is_numpys(xs, period):
    x, ys = np.arange(-8, 16, 0.25), SHARES[: len(xs)]
    expected = np.interp(x, xs, ys, period=period)
    assert portable.interp(x, xs, ys, period) == pytest.approx(expected, abs=1e-15)


def test_products_and_solutions_are_numpys():
    a, b = SHARES[:16].reshape(4, 4), SHARES[16:28].reshape(4, 3)
    pairs = [
        (portable.matmul(a, b), a @ b),
        (portable.matmul(a[0], b), a[0] @ b),
        (portable.dot(a, a[0]), a @ a[0]),
        (portable.norm(b), np.linalg.norm(b, axis=1)),
        (portable.dist(a[0], a[1]), math.dist(a[0], a[1])),
        (portable.solve(a, b), np.linalg.solve(a, b)),
        (portable.solve([[0, 2], [4, 0]], [2, 2]), [0.5, 1]),
        (portable.convolve(SHARES[:9], a[0]), np.convolve(SHARES[:9], a[0], "valid")),
        (portable.geomspace(0.01, 20, 9), np.geomspace(0.01, 20, 9)),
    ]
    for found, expected in pairs:
        np.testing.assert_allclose(found, expected, rtol=1e-12, strict=True)


@pytest.mark.parametrize(("size", "width"), [(1, 1), (2, 5), (40, 1), (40, 7)])
@pytest.mark.parametrize("systems", [(), (2,)])
def test_a_band_system_is_solved_as_lapack_solves_it(size, width, systems):
    band = SHARES[: size * width].reshape(size, width).copy()
    band[:, 0] += 2 * width
    right = SHARES[: size * math.prod(systems)].reshape(size, *systems)
    expected = solveh_banded(band.T, right, lower=True)
    np.testing.assert_allclose(solve_banded(band, right), expected, atol=1e-15, strict=True)
    band[-1, 0] = -1
    with pytest.raises(np.linalg.LinAlgError):
        solve_banded(band, right)
