"""Reading a lane table, in compiled code. It has a row for each sample of the track."""

from hairpin.core.drivers.follow import blend_speeds
from hairpin.core.drivers.state import COMING_IN
from hairpin.core.math.scalar import lerp, within
from hairpin.jit.decorators import formula
from hairpin.util.arrays import Record

_NARROWEST = 0.5  # m: where the line runs along an edge, all the lanes on that side are one


@formula
def is_pit_side(setup: Record, state: Record, lane: float) -> bool:
    """Whether the pit lane stands in for the edge, on this side of the line."""
    return bool(state.pit >= COMING_IN and lane * setup.pit_side > 0.0)


@formula
def edge_offset(row: Record, setup: Record, state: Record, lane: float) -> float:
    edge = row.left if lane > 0.0 else row.right
    return float(row.pit if is_pit_side(setup, state, lane) else edge)


@formula
def lane_offset(row: Record, setup: Record, state: Record, lane: float) -> float:
    return lerp(row.line, edge_offset(row, setup, state, lane), abs(lane))


@formula
def lane_speed(row: Record, lane: float) -> float:
    return blend_speeds(
        row.line_speed, row.left_speed if lane > 0.0 else row.right_speed, abs(lane)
    )


@formula
def lane_at(row: Record, offset: float) -> float:
    """The lane that passes nearest to an offset."""
    room = row.left - row.line if offset > row.line else row.line - row.right
    return within((offset - row.line) / max(room, _NARROWEST), 1.0)
