"""Counters that several threads of compiled code can use at once, with no lock.

Each function changes an array's first element, and returns what that was before. A thread that sees
another's change also sees all that the other wrote earlier. They are for compiled code only.
"""

import operator
from collections.abc import Callable
from threading import Lock
from typing import Any

import numba

from hairpin.jit.decorators import intrinsic
from hairpin.util.arrays import Ints

_lock = Lock()  # needed only when they run as Python


def _atomic(operation: str, combine: Callable[[int, int], int]) -> Callable[[Ints, int], int]:
    def declare(_: Any, counter: Any, operand: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            first = context.make_array(counter)(context, builder, values[0]).data
            return builder.atomic_rmw(operation, first, values[1], "seq_cst")

        return numba.types.int64(counter, numba.types.int64), generate

    def in_python(counter: Ints, operand: int) -> int:
        with _lock:
            before = int(counter[0])
            counter[0] = combine(before, operand)
        return before

    return intrinsic(declare, in_python)


fetch_and_add = _atomic("add", operator.add)
exchange = _atomic("xchg", lambda _, new: new)
