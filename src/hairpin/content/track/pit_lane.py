"""The pit lane: it eases away from the road's edge, runs beside it, and eases back."""

from dataclasses import dataclass

import numpy as np

from hairpin.content.track.spec import PitLaneSpec
from hairpin.content.track.spline import ease
from hairpin.content.track.survey import Ruler
from hairpin.core.route.centre_line import CentreLine
from hairpin.core.route.sampling import ahead, read, sample_distances
from hairpin.util.errors import InputError

_TAPER = 5.0  # metres along the road for each metre that the lane moves aside
_LEAST_BOX, _ROOMY_BOX = 6.0, 14.0  # m
_TIGHTEST = 0.8  # the share of a corner's radius that the lane may take up


@dataclass(frozen=True)
class PitLane:
    """A pit lane, in distances from the start line. On a lap, `exit` may be less than `entry`."""

    entry: float  # where it starts to leave the road
    limit_start: float  # the speed limit holds from here...
    limit_end: float  # ...to here
    exit: float  # where it has rejoined the road
    side: str  # "left" or "right", for the driver
    width: float
    gap: float  # between the road's edge and the lane's
    speed_limit: float  # m/s
    boxes: tuple[tuple[float, float], ...]  # each one's distance and offset, in the order reached


def add_pit_lane(line: CentreLine, spec: PitLaneSpec, ruler: Ruler) -> tuple[CentreLine, PitLane]:
    """Return the line with the lane marked on its samples, and the lane's description."""
    entry, length = ruler.span("pit_lane", spec)
    (side,) = ruler.sides(spec.side)
    shift = spec.gap + spec.width
    taper = min(_TAPER * shift, length / 4)
    limited = length - 2 * taper
    if limited < _LEAST_BOX * spec.boxes or taper < shift:
        needed = max(4 * shift, _LEAST_BOX * spec.boxes + 2 * _TAPER * shift)
        raise InputError(
            f"pit_lane is {length:.0f} m long, which is too short for its entry, its exit and "
            f"{spec.boxes} boxes: {needed:.0f} m is enough"
        )

    samples = line.samples.copy()
    along = ahead(line, entry, sample_distances(line))
    beside = (along >= 0) & (along <= length)
    outer_edge = samples["left" if side > 0 else "right"]
    outer_edge = outer_edge + shift * ease(np.minimum(along, length - along) / taper)
    folded = beside & (side * samples["curvature"] * outer_edge > _TIGHTEST)
    if folded.any():
        place = samples[folded][0]
        raise InputError(
            f"pit_lane doesn't fit inside the corner at x = {place['x']:.0f}, "
            f"y = {place['y']:.0f}: move it, or put it on the other side"
        )
    samples["pit_offset"] = side * (outer_edge - spec.width / 2)
    samples["pit_half_width"] = np.where(beside, spec.width / 2, 0.0)

    marks = ahead(line, 0.0, entry + np.array([0, taper, length - taper, length])).tolist()
    line = line._replace(samples=samples, limit_start=marks[1], limit_length=limited)
    from_middle = np.arange(spec.boxes) - (spec.boxes - 1) / 2
    boxes = ahead(
        line, 0.0, entry + length / 2 + from_middle * min(_ROOMY_BOX, limited / spec.boxes)
    )
    offsets = read(line, "pit_offset", boxes) + side * spec.width / 4
    return line, PitLane(
        entry=marks[0],
        limit_start=marks[1],
        limit_end=marks[2],
        exit=marks[3],
        side="left" if side > 0 else "right",
        width=spec.width,
        gap=spec.gap,
        speed_limit=spec.speed_limit_kmh / 3.6,
        boxes=tuple(zip(boxes.tolist(), offsets.tolist(), strict=True)),
    )
