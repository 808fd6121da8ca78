"""Counters that several threads of compiled code can use at once, with no lock."""

from collections.abc import Callable
from typing import Any

import numba
from numba.extending import intrinsic

from hairpin.base.arrays import Ints


def _fetch_and_add(_: Any, counter: Any, amount: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        first = context.make_array(counter)(context, builder, values[0]).data
        return builder.atomic_rmw("add", first, values[1], "seq_cst")

    return numba.types.int64(counter, numba.types.int64), generate


# For compiled code only. It adds to an array's first element, and returns what that was before.
# A thread that sees the result of another's addition also sees all that the other wrote earlier.
fetch_and_add: Callable[[Ints, int], int] = intrinsic(_fetch_and_add)
