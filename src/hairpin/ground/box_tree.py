"""An index of things by their bounding boxes: a complete binary tree, stored as a heap.

Node 1 is the root, and node n has the children 2n and 2n + 1. The second half of the nodes are
leaves, each holding one thing or none. Because of that numbering, a search needs no stack.
"""

from typing import NamedTuple

import numpy as np

from hairpin.base.arrays import Floats, Ints
from hairpin.base.compiler import formula
from hairpin.base.vector import Vec3


class BoxTree(NamedTuple):
    boxes: Floats  # a row for each node: the lowest x, y, z, then the highest
    items: Ints  # for each leaf, the index of its thing


def build_box_tree(low: Floats, high: Floats) -> BoxTree:
    """Index the boxes with these corners. Each node's things are halved along their widest axis."""
    count = len(low)
    depth = max(count - 1, 0).bit_length()
    leaves = 1 << depth
    # Spare leaves have the centre NaN, which sorts last, and a box that nothing overlaps.
    centres = np.full((3, leaves), np.nan)
    centres[:, :count] = (0.5 * (low + high)).T
    items = np.arange(leaves)
    for level in range(depth):
        nodes = centres.reshape(3, 1 << level, -1)
        spread = np.fmax.reduce(nodes, axis=2) - np.fmin.reduce(nodes, axis=2)
        keys = nodes[np.nan_to_num(spread).argmax(axis=0), np.arange(1 << level)]
        order = keys.argsort(axis=1, kind="stable")  # stable, so every machine builds the same tree
        order = (order + keys.shape[1] * np.arange(1 << level)[:, None]).ravel()
        items, centres = items[order], centres[:, order]

    boxes = np.empty((2 * leaves, 6))
    boxes[:, :3], boxes[:, 3:] = np.inf, -np.inf
    boxes[leaves:][items < count] = np.hstack([low, high])[items[items < count]]
    for level in reversed(range(depth)):
        children = boxes[2 << level : 4 << level]
        boxes[1 << level : 2 << level, :3] = np.minimum(children[::2, :3], children[1::2, :3])
        boxes[1 << level : 2 << level, 3:] = np.maximum(children[::2, 3:], children[1::2, 3:])
    return BoxTree(boxes, items)


@formula
def _after(node: int) -> int:
    """The next node to visit once this one's subtree is done, or 1 if there is none."""
    node += 1
    while node & 1 == 0:
        node >>= 1
    return node


@formula
def next_overlap(tree: BoxTree, low: Vec3, high: Vec3, leaf: int) -> int:
    """The next leaf after `leaf` whose box overlaps the one given. Begin with 0; 0 ends it."""
    boxes, node = tree.boxes, 1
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
            if node >= len(tree.items):
                return node
            node *= 2
        else:
            node = _after(node)
            if node == 1:
                return 0


@formula
def item_at(tree: BoxTree, leaf: int) -> int:
    return int(tree.items[leaf - len(tree.items)])
