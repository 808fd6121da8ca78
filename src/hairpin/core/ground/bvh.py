"""A bounding volume hierarchy (BVH) of axis-aligned boxes: a complete binary tree, as a heap.

Node 1 is the root, and node n has the children 2n and 2n + 1. The second half of the nodes are
leaves, each holding one item or none. Because of that numbering, a search needs no stack.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hairpin.core.math.vector import Vec3
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Floats

# Each row is the lowest x, y, z, then the highest. Single precision halves a large BVH.
Boxes: TypeAlias = NDArray[np.float32]


class Bvh(NamedTuple):
    boxes: Boxes  # one for each node
    items: NDArray[np.int32]  # for each leaf, the index of its item


def enclosing_boxes(low: Floats, high: Floats) -> Boxes:
    """Single-precision boxes, rounded outwards so that each still holds its item."""
    boxes = np.hstack([low, high], dtype=np.float32)
    return np.nextafter(boxes, np.repeat(np.array([-np.inf, np.inf], np.float32), 3), out=boxes)


def build_bvh(item_boxes: Boxes) -> Bvh:
    """Build by median splits: each node's items are halved along their widest axis."""
    leaves = 1 << max(len(item_boxes) - 1, 0).bit_length()
    bvh = Bvh(np.zeros((2 * leaves, 6), np.float32), np.arange(leaves, dtype=np.int32))
    bvh.boxes[leaves : leaves + len(item_boxes)] = item_boxes
    bvh.boxes[leaves + len(item_boxes) :] = np.repeat(
        [np.inf, -np.inf], 3
    )  # nothing overlaps these
    _build(bvh, len(item_boxes))
    return bvh


@formula
def _twice_centre(boxes: Boxes, node: int, axis: int) -> float:
    return float(np.float64(boxes[node, axis]) + boxes[node, 3 + axis])


@stage
def _widest_axis(boxes: Boxes, start: int, end: int) -> int:
    """The axis along which the centres of a range of leaves are most spread out."""
    widest, most = 0, -1.0
    for axis in range(3):
        low = high = _twice_centre(boxes, start, axis)
        for leaf in range(start, end):
            centre = _twice_centre(boxes, leaf, axis)
            low, high = min(low, centre), max(high, centre)
        if high - low > most:
            widest, most = axis, high - low
    return widest


@stage
def _partition(bvh: Bvh, start: int, middle: int, end: int) -> None:
    """Reorder leaves so that none before `middle` lies beyond any after it (Hoare's selection)."""
    boxes, items = bvh
    axis, last = _widest_axis(boxes, start, end), end - 1
    while start < last:
        pivot, one, two = _twice_centre(boxes, middle, axis), start, last
        while one <= two:
            while _twice_centre(boxes, one, axis) < pivot:
                one += 1
            while _twice_centre(boxes, two, axis) > pivot:
                two -= 1
            if one <= two:
                for side in range(6):
                    boxes[one, side], boxes[two, side] = boxes[two, side], boxes[one, side]
                a, b = one - len(items), two - len(items)
                items[a], items[b] = items[b], items[a]
                one, two = one + 1, two - 1
        start, last = one if two < middle else start, two if middle < one else last


@entry("the ground's index")
def _build(bvh: Bvh, count: int) -> None:
    boxes, leaves = bvh.boxes, len(bvh.items)
    size = leaves
    while size > 2:
        for start in range(leaves, leaves + count - size // 2, size):
            _partition(bvh, start, start + size // 2, min(start + size, leaves + count))
        size //= 2
    for node in range(leaves - 1, 0, -1):
        for axis in range(3):
            boxes[node, axis] = min(boxes[2 * node, axis], boxes[2 * node + 1, axis])
            boxes[node, 3 + axis] = max(boxes[2 * node, 3 + axis], boxes[2 * node + 1, 3 + axis])


@formula
def _after(node: int) -> int:
    """The next node to visit once this one's subtree is done, or 1 if there is none."""
    node += 1
    while node & 1 == 0:
        node >>= 1
    return node


@formula
def next_overlap(bvh: Bvh, low: Vec3, high: Vec3, leaf: int) -> int:
    """The next leaf after `leaf` whose box overlaps the one given. Begin with 0; 0 ends it."""
    boxes, node = bvh.boxes, 1
    if leaf != 0:
        node = _after(leaf)
        if node == 1:
            return 0
    while True:
        if (
            (boxes[node, 0] <= high.x)
            & (boxes[node, 1] <= high.y)
            & (boxes[node, 2] <= high.z)
            & (boxes[node, 3] >= low.x)
            & (boxes[node, 4] >= low.y)
            & (boxes[node, 5] >= low.z)
        ):
            if node >= len(bvh.items):
                return node
            node *= 2
        else:
            node = _after(node)
            if node == 1:
                return 0


@formula
def item_at(bvh: Bvh, leaf: int) -> int:
    return int(bvh.items[leaf - len(bvh.items)])
