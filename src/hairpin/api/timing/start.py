"""Where cars are when they are first seen, with no last place to go by."""

import numpy as np

from hairpin.content.level import Level
from hairpin.core.route.sampling import apart
from hairpin.core.rules.progress import SAME_LEVEL, TOUCH
from hairpin.util.arrays import Floats

_VERGE = 2.0  # m beside the road
_AT_THE_LINE = 30.0  # m


def place_starters(track: Level, positions: Floats) -> tuple[Floats, Floats]:
    """Each car's place and offset.

    Where two roads share the ground, a car is on the one that leads to or from the start line,
    unless it is away from the line and its height says otherwise.
    """
    nearest, walked = track.locate(positions), track.locate(positions, near=0.0)
    left, right = track.widths(walked.distance)
    likelier = (walked.offset <= left + _VERGE) & (walked.offset >= -right - _VERGE)
    if not track.closed:  # the walk may run on past the end of the road
        likelier &= (walked.distance >= track.centre_line.first) & (walked.distance < track.length)
    if positions.shape[1] == 3:
        height = positions[:, 2] - track.point(walked.distance, walked.offset)[:, 2]
        at_the_line = apart(track.centre_line, 0.0, walked.distance) < _AT_THE_LINE
        likelier &= at_the_line | (np.abs(height) < SAME_LEVEL)
    distances, offsets = np.where(likelier, walked[:2], nearest[:2])
    return _as_one_field(distances, track.length) if track.closed else distances, offsets


def _as_one_field(distances: Floats, length: float) -> Floats:
    """Places on a lap for cars that are starting: negative for those yet to reach the line.

    The field begins after the longest empty stretch, so that the line never splits it, and its
    middle lies within half a lap of the line.
    """
    ordered = np.sort(distances)
    empty_behind = np.diff(ordered, prepend=ordered[-1] - length)
    last_car = ordered[np.argmax(empty_behind >= empty_behind.max() - TOUCH)]
    places = np.where(distances < last_car, distances + length, distances)
    middle = (places.min() + places.max()) / 2
    return np.asarray(places - length * (middle > length / 2))
