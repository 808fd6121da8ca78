"""Counters that several threads of compiled code can use at once, with no lock.

Each function changes an array's first element, and returns what that was before. A thread that sees
another's change also sees all that the other wrote earlier. They are for compiled code only.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba.extending import intrinsic

from hairpin.base.arrays import Ints


def _atomic(operation: str) -> Callable[[Ints, int], int]:
    def declare(_: Any, counter: Any, operand: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            first = context.make_array(counter)(context, builder, values[0]).data
            return builder.atomic_rmw(operation, first, values[1], "seq_cst")

        return numba.types.int64(counter, numba.types.int64), generate

    function: Callable[[Ints, int], int] = intrinsic(declare)
    return function


fetch_and_add, exchange = _atomic("add"), _atomic("xchg")
