"""Counters that several threads of compiled code can use at once, with no lock.

Each function changes an array's first element, and returns what that was before. A thread that sees
another's change also sees all that the other wrote earlier. They are for compiled code only.
"""

import operator
from collections.abc import Callable
from threading import Lock

from hairpin.jit.decorators import intrinsic
from hairpin.util.arrays import Ints

_lock = Lock()  # needed only when they run as Python


def _atomic(operation: str, combine: Callable[[int, int], int]) -> Callable[[Ints, int], int]:
    def in_python(counter: Ints, operand: int) -> int:
        with _lock:
            before = int(counter[0])
            counter[0] = combine(before, operand)
        return before

    return intrinsic("atomic", in_python, operation)


fetch_and_add = _atomic("add", operator.add)
exchange = _atomic("xchg", lambda _, new: new)
