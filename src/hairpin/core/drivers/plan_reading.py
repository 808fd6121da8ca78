"""Reading a plan, in compiled code."""

from typing import NamedTuple

from hairpin.core.math.scalar import atan2, clamp
from hairpin.core.route.centre_line import CentreLine, wrap
from hairpin.jit.decorators import formula
from hairpin.util.arrays import Record, Records


class Bearing(NamedTuple):
    """Where a car is, measured from its line."""

    row: int  # of the plan
    past: float  # m beyond that waypoint
    side: float  # m to the left
    heading: float  # of the body, from the line's direction
    course: float  # of the velocity, likewise


@formula
def row_at(line: CentreLine, plan: Records, distance: float) -> int:
    """The waypoint that lies about abreast of a distance along the track."""
    share = (wrap(line, distance) - line.first) / ((len(line.samples) - 1) * line.spacing)
    return int(plan[int(clamp(share * len(plan), 0.0, len(plan) - 1.0))].row_here)


@formula
def row_after(line: CentreLine, plan: Records, row: int, rows: int) -> int:
    row += rows
    if 0 <= row < len(plan):  # as it nearly always is, and a remainder is slow to find
        return row
    return row % len(plan) if line.closed else max(0, min(row, len(plan) - 1))


@formula
def take_bearing(line: CentreLine, plan: Records, spacing: float, body: Record) -> Bearing:
    row, past = row_at(line, plan, body.place), 0.0
    for attempt in range(8):
        point = plan[row]
        past = (body.x - point.x) * point.tangent_x + (body.y - point.y) * point.tangent_y
        if abs(past) <= 0.6 * spacing or attempt == 7:
            break
        row = row_after(line, plan, row, 1 if past > 0.0 else -1)
    point, past = plan[row], clamp(past, -spacing, spacing)
    turn = point.curvature * past  # by which the line has turned since the waypoint
    along_x = point.tangent_x - point.tangent_y * turn
    along_y = point.tangent_y + point.tangent_x * turn
    side = (body.y - point.y) * point.tangent_x - (body.x - point.x) * point.tangent_y
    # At a crawl the velocity's direction means nothing, so a little of the heading is mixed in.
    going_x, going_y = (
        body.velocity_x + 0.3 * body.forward_x,
        body.velocity_y + 0.3 * body.forward_y,
    )
    return Bearing(
        row,
        past,
        side - 0.5 * turn * past,
        _angle_from(along_x, along_y, body.forward_x, body.forward_y),
        _angle_from(along_x, along_y, going_x, going_y),
    )


@formula
def _angle_from(from_x: float, from_y: float, to_x: float, to_y: float) -> float:
    return atan2(from_x * to_y - from_y * to_x, from_x * to_x + from_y * to_y)
