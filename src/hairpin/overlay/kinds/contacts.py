"""The overlay of collisions: what hit what, and the grid that finds which bodies are near."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hairpin.overlay.colours import FAINT, ORANGE, PURPLE, RED, faded
from hairpin.overlay.frame import Frame, FrameContact
from hairpin.overlay.kinds.vehicle import CarSnapshot
from hairpin.overlay.shapes import ARROW, DOT, HEIGHTS, LINE, ShapeBuffer
from hairpin.util.arrays import Floats

_LINGER = 2.0  # s: a crash is over too soon to be read
_SAME_TIME, _SAME_PLACE = 0.15, 1.0  # s and m: touches this close together are one
_MOST_MARKS, _MOST_LABELS = 48, 3
_SECONDS_OF_PUSH = 0.25  # an impulse's arrow is the velocity that it gave, to velocity's scale
_SHORTEST, _LONGEST = 0.5, 8.0  # m
_WALLS_WITHIN = 200.0  # m

_SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 0)], np.float64)
_INSET = _SQUARE * 0.96 + (0.02, 0.02, 0)
# The lines of the nine cells round (0, 0): a body is tested only against those in them.
_ACROSS = np.array([[(-1, n, 0), (2, n, 0)] for n in range(-1, 3)], np.float64)
_NINE_CELLS = np.concatenate([_ACROSS, _ACROSS[..., [1, 0, 2]]])


@dataclass
class _Impact:
    began: float
    ended: float
    hardest: FrameContact
    impulse: float
    closing_speed: float


class ContactOverlay:
    """Recent impacts and the broad phase's cells. It must `watch` every frame, shown or not, so
    that it can be turned on after a crash.
    """

    def __init__(self) -> None:
        self._marks: list[_Impact] = []
        self._cells: dict[int, Floats] = {}  # round each car that has been drawn

    def watch(self, frame: Frame) -> None:
        time = frame.time
        kept = self._marks[-_MOST_MARKS:]
        self._marks = [mark for mark in kept if mark.began <= time < mark.ended + _LINGER]
        for hit in frame.contacts:
            mark = next((m for m in self._marks if _continues(m, hit, time)), None)
            if mark is None:
                self._marks.append(_Impact(time, time, hit, hit.impulse, hit.closing_speed))
            elif time >= mark.ended:  # else it is being played again
                mark.ended, mark.impulse = time, mark.impulse + hit.impulse
                mark.closing_speed = max(mark.closing_speed, hit.closing_speed)
                mark.hardest = max(mark.hardest, hit, key=lambda one: one.impulse)

    def draw(self, out: ShapeBuffer, car: CarSnapshot) -> None:
        self._draw_cells(out, car)
        _draw_walls(out, car)
        frame = car.frame
        marks = [mark for mark in self._marks if mark.hardest.car < len(frame.specs)]
        if not marks:
            return
        marks.sort(key=lambda mark: -mark.impulse)
        points = np.array([mark.hardest.point for mark in marks])
        pushes = np.array([_push(mark, frame) for mark in marks])
        ages = [max(frame.time - mark.ended, 0.0) / _LINGER for mark in marks]
        colours = [faded("red", 1 - age**3) for age in ages]
        out.add(ARROW, points, points + pushes, colours, 4)
        out.add(DOT, points, 0.0, colours, 10)
        for point, mark in zip(points[: _MOST_LABELS if car.labelled else 0], marks, strict=False):
            text = f"hit at {car.speed_text(mark.closing_speed)}, {mark.impulse:,.0f} N·s"
            out.add_label(point.tolist(), text, RED)

    def _draw_cells(self, out: ShapeBuffer, car: CarSnapshot) -> None:
        if (size := car.frame.cell_size) <= 0:
            return
        if car.labelled or car.car not in self._cells:
            self._cells[car.car] = _find_cells(car, size)
            out.add_label(car.above, f"cells of {size:.1f} m", PURPLE)
        out.add_rows(self._cells[car.car])[:, HEIGHTS] = car.ground_point.z  # cells have no height


def _continues(mark: _Impact, hit: FrameContact, time: float) -> bool:
    """Whether a contact is part of this impact. A scrape moves, so a like normal also counts."""
    old = mark.hardest
    if old.car != hit.car or time - mark.ended > _SAME_TIME:
        return False
    return bool(old.normal @ hit.normal > 0.9) or math.dist(old.point, hit.point) < _SAME_PLACE


def _push(mark: _Impact, frame: Frame) -> Floats:
    change = mark.impulse / frame.specs[mark.hardest.car].body.mass
    return mark.hardest.normal * min(max(change * _SECONDS_OF_PUSH, _SHORTEST), _LONGEST)


def _find_cells(car: CarSnapshot, size: float) -> Floats:
    frame = car.frame
    x, y = car.centre.x // size, car.centre.y // size
    bodies = frame.position[frame.present].tolist()
    bodies += [prop.pose.position.tolist() for prop in frame.props]
    cells = {(east // size - x, north // size - y) for east, north, _ in bodies}
    held = frozenset(cell for cell in cells if abs(cell[0]) <= 1 and abs(cell[1]) <= 1)
    return _cells_round(x, y, size, held)


@lru_cache(maxsize=2)
def _cells_round(x: float, y: float, size: float, held: frozenset[tuple[float, float]]) -> Floats:
    """A sketch's table of the nine cells round one, with a square in each that holds a body."""
    out = ShapeBuffer()
    grid = (_NINE_CELLS + np.array([x, y, 0])) * size
    out.add(LINE, grid[:, 0], grid[:, 1], FAINT, 1.5)
    squares = (np.array([[(x + east, y + north, 0)] for east, north in held]) + _INSET) * size
    out.add(LINE, squares[:, :-1].reshape(-1, 3), squares[:, 1:].reshape(-1, 3), PURPLE, 2.5)
    return out.rows


def _draw_walls(out: ShapeBuffer, car: CarSnapshot) -> None:
    if not len(walls := car.frame.walls):
        return
    starts, ends = walls["start"], walls["end"]
    gaps = np.linalg.norm((starts + ends) / 2 - car.centre, axis=1)
    near = gaps < _WALLS_WITHIN + np.linalg.norm(ends - starts, axis=1) / 2
    starts, ends, up = starts[near], ends[near], walls["height"][near, None] * (0, 0, 1)
    corners = np.stack([starts, ends, ends + up, starts + up, starts], axis=1)
    out.add(LINE, corners[:, :-1].reshape(-1, 3), corners[:, 1:].reshape(-1, 3), ORANGE, 2)
