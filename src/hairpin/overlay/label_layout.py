"""Finding room on the screen for labels, so that none lies on another."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from hairpin.overlay.frame import Frame
from hairpin.overlay.kinds.vehicle import axes_of
from hairpin.overlay.projection import Pixel, ScreenLabel, ViewArrays, project

Box: TypeAlias = tuple[float, float, float, float]  # left, top, right, bottom

_CORNERS = np.array(list(product((-0.45, 0.45), (-0.5, 0.5), (-0.3, 0.5))))
_MOST_BLOCKS = 60
_MOST_MOVES = 4


class Block(NamedTuple):
    """The labels of one point, one under another."""

    box: Box
    labels: list[ScreenLabel]


def place_labels(
    labels: Iterable[ScreenLabel],
    width_of: Callable[[str], float],
    line_height: float,
    room: Box,
    subject: Box,
    taken: Sequence[Box] = (),
) -> list[Block]:
    """Each block lies inside `room`, on the side of its point that is away from `subject`.

    One that would cover an earlier one, or anything `taken`, moves up or down, or is left out.
    """
    groups: dict[Pixel, list[ScreenLabel]] = {}
    for label in labels:
        groups.setdefault(label.pixel, []).append(label)
    boxes, blocks, gap = list(taken), [], line_height / 4
    for (x, y), group in list(groups.items())[:_MOST_BLOCKS]:
        width = max([width_of(label.text) for label in group]) + 2 * gap
        height = len(group) * line_height + gap
        left, top = _beside((x, y), width, height, subject, gap)
        left = max(min(left, room[2] - width), room[0])
        top = max(min(top, room[3] - height), room[1])
        for box_left, box_top, box_right, box_bottom in taken:
            if box_left <= room[0] and box_top < top + height and top < box_bottom:
                left = max(left, box_right + gap)  # it stands against the left edge, so go round
        wanted = left, top, left + width, top + height
        if box := _nearest_clear(wanted, boxes, room, gap / 2):
            boxes.append(box)
            blocks.append(Block(box, group))
    return blocks


def _beside(point: Pixel, width: float, height: float, subject: Box, gap: float) -> Pixel:
    """The top left corner of a block that hides neither the car nor the road straight ahead."""
    (x, y), (left, top, right, bottom) = point, subject
    across = x - (left + right) / 2
    is_central, is_level = abs(across) < 0.15 * (right - left), top - height < y < bottom + height
    if is_level and is_central:
        if y > 0.35 * top + 0.65 * bottom:
            return x - width / 2, max(y, bottom) + gap
        return right + gap, min(y, top) - height
    if across > 0 or is_central:
        return (max(x, right) if is_level else x) + gap, y - height / 2
    return (min(x, left) if is_level else x) - gap - width, y - height / 2


def outline_of(frame: Frame, car: int, viewer: ViewArrays) -> Box:
    """A car's bounding box on the screen, or the screen's middle if the eye is too near it."""
    body, width, height = frame.specs[car].body, viewer.width, viewer.height
    corners = (
        _CORNERS
        * (body.length, body.width, body.height)
        @ np.array(axes_of(frame.orientation[car]))
    )
    corners += frame.position[car]
    project(viewer, corners)
    xs, ys, seen = corners.T.tolist()
    if min(seen) < 0 or max(xs) - min(xs) > 0.6 * width:
        return width / 2, height / 2, width / 2, height / 2
    return min(xs), min(ys), max(xs), max(ys)


def _nearest_clear(wanted: Box, boxes: list[Box], room: Box, gap: float) -> Box | None:
    left, top, right, bottom = wanted
    height = bottom - top
    column = [(box[1] - height, box[3]) for box in boxes if box[0] < right and left < box[2]]

    def is_clear(tried: float) -> bool:
        for above, below in column:
            if above < tried < below:
                return False
        return room[1] <= tried <= room[3] - height

    if is_clear(top):
        return wanted
    tops = [edge for above, below in column for edge in (above - gap, below + gap)]
    tops.sort(key=lambda one: abs(one - top))
    found = next(filter(is_clear, tops[: 2 * _MOST_MOVES - 1]), None)
    return None if found is None else (left, found, right, found + height)
