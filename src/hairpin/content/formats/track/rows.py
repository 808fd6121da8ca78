"""Which of a table's rows make the road: one lap of them, and no more than shape it."""

import numpy as np
from numpy.typing import NDArray

from hairpin.content.formats.track.columns import Table
from hairpin.content.formats.track.imported import USUAL_WIDTH, Request
from hairpin.content.tracing import polyline
from hairpin.content.tracing.first_lap import first_lap
from hairpin.content.track.spec import MIN_WIDTH
from hairpin.core.math import portable
from hairpin.util.arrays import Floats

_POINTS_PER_WIDTH, _LEAST_POINTS = 8, 1_000  # see `thinned`


def points_of(table: Table) -> Floats:
    """Rows of x, y, z along the middle of the road."""
    if "right x" in table.columns:
        return (edge_of(table, "right") + edge_of(table, "left")) / 2
    level = np.zeros(len(table.lines))
    return np.column_stack([table.columns.get(axis, level) for axis in "xyz"])


def edge_of(table: Table, side: str) -> Floats:
    level = table.columns.get("z", np.zeros(len(table.lines)))
    return np.column_stack([table.columns.get(f"{side} {axis}", level) for axis in "xyz"])


def widths_of(table: Table) -> Floats | None:
    columns = table.columns
    return columns["left"] + columns["right"] if "left" in columns else columns.get("width")


def _usual_width(table: Table, request: Request) -> float:
    """In the file's own units."""
    widths = widths_of(table)
    if "right x" in table.columns:
        widths = portable.norm(edge_of(table, "left") - edge_of(table, "right"))
    if widths is None or request.width:
        return (request.width or USUAL_WIDTH) / request.scale
    return max(float(np.median(widths)), MIN_WIDTH / request.scale)


def one_lap(table: Table, request: Request) -> Table | None:
    """The first lap of several, with any gap between its ends spread over its length."""
    lap = first_lap(points_of(table), _usual_width(table, request))
    if lap is None:
        return None
    table, share = only_rows(table, np.arange(lap.size)), np.arange(lap.size) / lap.size
    drifts = dict(zip("xyz", lap.drift, strict=True))
    for name, column in table.columns.items():
        column -= share * drifts.get(name.split()[-1], 0.0)
    return table


def only_rows(table: Table, rows: NDArray[np.intp]) -> Table:
    columns = {name: column[rows] for name, column in table.columns.items()}
    return table._replace(columns=columns, lines=[table.lines[row] for row in rows])


def thinned(table: Table, request: Request, closed: bool) -> NDArray[np.intp]:
    """The rows to keep of a survey whose points are far closer than the road is wide.

    They add no shape, and a curve through every one turns the rounding of their last digit into
    ripples of curvature, which grow as one over the square of the spacing.
    """
    places, width = points_of(table)[:, :2], _usual_width(table, request)
    steps = polyline.steps(np.vstack([places, places[:1]]) if closed else places)
    spacing = min(width / _POINTS_PER_WIDTH, steps.sum() / _LEAST_POINTS)
    if np.median(steps) >= spacing:
        return np.arange(len(places))
    kept, distances = [0], [0.0, *np.cumsum(steps).tolist()]
    for index, distance in enumerate(distances):
        if min(distance - distances[kept[-1]], distances[-1] - distance) >= spacing:
            kept.append(index)
    return np.array(kept if closed else [*kept, len(places) - 1])
