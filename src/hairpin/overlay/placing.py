"""Finding room on the screen for labels, so that none lies on another."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from hairpin.overlay.flat import FlatLabel, Pixel

Box: TypeAlias = tuple[float, float, float, float]  # left, top, right, bottom

_MOST_BLOCKS = 60
_MOST_MOVES = 4


class Block(NamedTuple):
    """The labels of one point, one under another."""

    box: Box
    labels: list[FlatLabel]


def place_labels(
    labels: Iterable[FlatLabel],
    width_of: Callable[[str], float],
    line_height: float,
    room: Box,
    focus: Pixel,
    taken: Iterable[Box] = (),
) -> list[Block]:
    """Each block lies on the side of its point that is away from `focus`, and inside `room`.

    One that would cover an earlier one, or anything `taken`, moves up or down, or is left out.
    """
    groups: dict[Pixel, list[FlatLabel]] = {}
    for label in labels:
        groups.setdefault(label.pixel, []).append(label)
    boxes, blocks, gap = list(taken), [], line_height / 4
    for (x, y), group in list(groups.items())[:_MOST_BLOCKS]:
        width = max([width_of(label.text) for label in group]) + 2 * gap
        height = len(group) * line_height + gap
        if abs(x - focus[0]) < 1.5 * line_height:
            left, top = x - width / 2, y - height - gap if y <= focus[1] else y + gap
        else:
            left, top = x + gap if x > focus[0] else x - gap - width, y - height / 2
        left = max(min(left, room[2] - width), room[0])
        top = max(min(top, room[3] - height), room[1])
        wanted = left, top, left + width, top + height
        if box := _nearest_clear(wanted, boxes, room, gap / 2):
            boxes.append(box)
            blocks.append(Block(box, group))
    return blocks


def _nearest_clear(wanted: Box, boxes: list[Box], room: Box, gap: float) -> Box | None:
    left, top, right, bottom = wanted
    height = bottom - top
    column = [(box[1] - height, box[3]) for box in boxes if box[0] < right and left < box[2]]
    tops = [top, *(edge for above, below in column for edge in (above - gap, below + gap))]
    for tried in sorted(tops, key=lambda one: abs(one - top))[: 2 * _MOST_MOVES]:
        if room[1] <= tried <= room[3] - height and not any(a < tried < b for a, b in column):
            return left, tried, right, tried + height
    return None
