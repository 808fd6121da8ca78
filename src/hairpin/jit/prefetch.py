"""Asks the processor to fetch the next block while it works on this one. It changes no result.

A stage reads a little from each of many fields, which the processor can't foresee. That does not
matter while the cars fit in its caches, but beyond that it would halve their speed. So each stage
begins by asking for a few more lines of the next block: few enough to arrive while it runs.

The queue is a row of numbers: for each stretch of memory, the next address and the last.
"""

from collections.abc import Callable

from hairpin.jit.decorators import formula, intrinsic, stage
from hairpin.util.arrays import Floats, Records

_CACHE_LINE = 64  # bytes
_BYTES_AT_ONCE = 32 * _CACHE_LINE  # a block, divided by the number of stages in a step
_STRETCHES = 3
_prefetch_line: Callable[[int], None] = intrinsic("prefetch", lambda _: None)


@formula
def enqueue(queue: Floats, stretch: int, records: Records) -> None:
    start = records.ctypes.data
    queue[2 * stretch], queue[2 * stretch + 1] = start, start + len(records) * records.itemsize


@stage
def prefetch_some(queue: Floats) -> None:
    for stretch in range(_STRETCHES):
        start, end = int(queue[2 * stretch]), int(queue[2 * stretch + 1])
        if start < end:
            for address in range(start, min(start + _BYTES_AT_ONCE, end), _CACHE_LINE):
                _prefetch_line(address)
            queue[2 * stretch] = start + _BYTES_AT_ONCE
            return
