"""Solves symmetric, positive definite band systems, with the same bits on every machine."""

import numpy as np

from hairpin.jit.decorators import entry
from hairpin.util.arrays import Floats


def solve_banded(band: Floats, right: Floats) -> Floats:
    """The `x` for which `A @ x = right`, where `band[j, d]` is `A[j + d, j]`.

    `right` is a vector, or has a column for each system. Raises `LinAlgError` unless `A` is
    positive definite.
    """
    if len(right) != len(band):
        raise ValueError("the matrix and the right-hand side differ in size")
    size, width = band.shape
    # Spare rows at the end save the loops from checking for it.
    factors = np.zeros((size + width, width))
    factors[:size] = band * (np.arange(size)[:, None] + np.arange(width) < size)
    columns = np.reshape(right, (size, -1)).T
    answers = np.zeros((len(columns), size + width))
    answers[:, :size] = columns
    if not _eliminate(factors, answers, size, width, len(answers)):
        raise np.linalg.LinAlgError("the matrix is not positive definite")
    return answers[:, :size].T.reshape(right.shape)


@entry("the band solver")
def _eliminate(band: Floats, answers: Floats, size: int, width: int, systems: int) -> bool:
    """Factor the band as LDLᵀ in place, and substitute forwards and back."""
    for j in range(size):
        pivot = band[j, 0]
        if not pivot > 0.0:
            return False
        for d in range(1, width):
            multiple = band[j, d] / pivot
            for k in range(width - d):
                band[j + d, k] -= multiple * band[j, d + k]
            band[j, d] = multiple
    for n in range(systems):
        for j in range(size):
            for d in range(1, width):
                answers[n, j + d] -= band[j, d] * answers[n, j]
        for back in range(size):
            j = size - 1 - back
            value = answers[n, j] / band[j, 0]
            for d in range(1, width):
                value -= band[j, d] * answers[n, j + d]
            answers[n, j] = value
    return True
