"""Opening out corners that no car could turn, which a map's junctions and a parked car leave."""

import numpy as np

from hairpin.content.tracing import polyline
from hairpin.core.math import portable
from hairpin.util.arrays import Floats

_TIGHTEST = 5.0  # m of radius
_TIGHTEST_SHARE = 0.01  # of the length, since a model car's track has smaller corners
_SPARE = 1.15  # the track's spline, through every other point, bends a little more
_LONGEST = 60  # points on each side of a corner that may move
_MOST_CORNERS = 200


def open_out(line: Floats, closed: bool) -> tuple[Floats, int]:
    """Evenly spaced x, y with each tight corner replaced by an arc, and how many there were."""
    radius = min(_TIGHTEST, _TIGHTEST_SHARE * float(polyline.steps(line).sum()))
    line, count = line.copy(), len(line)
    tried, opened = np.zeros(count, bool), 0
    for _ in range(_MOST_CORNERS):
        bending = _bending(np.pad(line, ((1, 1), (0, 0)), "wrap"))
        bending[tried] = 0.0
        if not closed:
            bending[[0, -1]] = 0.0
        apex = int(bending.argmax())
        if bending[apex] * radius <= 1:
            break
        for reach in range(3, min(_LONGEST, count // 4)):
            rows = np.arange(apex - reach, apex + reach + 1)
            rows = rows % count if closed else rows[(rows >= 0) & (rows < count)]
            arc = _arc(line[rows])
            if _bending(arc).max() * radius * _SPARE <= 1:
                line[rows], opened = arc, opened + 1
                break
        else:
            tried[rows] = True
    return line, opened


def _bending(points: Floats) -> Floats:
    """The curvature at each point but the two ends, without its sign."""
    steps = polyline.steps(points)
    return np.asarray(2 * np.abs(polyline.turns(points)) / np.maximum(steps[:-1] + steps[1:], 1e-9))


def _arc(points: Floats) -> Floats:
    """As many points, with the same first and last steps, and a Bézier curve between them."""
    start, end = points[1], points[-2]
    leaving, arriving = polyline.unit(np.array([start - points[0], points[-1] - end]))
    # Handles of this length make it very nearly an arc of a circle, where one would fit.
    cosine = portable.cos(polyline.angles(leaving, arriving) / 4)
    handle = portable.dist(start, end) / (3 * cosine * cosine)
    t = np.linspace(0, 1, len(points) - 2)[:, None]
    near_start = (1 - t) * start + 3 * t * (start + handle * leaving)
    near_end = t * end + 3 * (1 - t) * (end - handle * arriving)
    return np.vstack([points[0], (1 - t) * (1 - t) * near_start + t * t * near_end, points[-1]])
