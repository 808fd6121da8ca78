"""The map's upper layers: lines across the road, trouble, corner radii and the scale bar."""

import math

import numpy as np

from hairpin.app.editor.desk import Desk
from hairpin.app.editor.model.road import Road
from hairpin.app.editor.pen import Pen
from hairpin.app.editor.widgets import INFO, WARNING
from hairpin.app.widgets import theme
from hairpin.util.arrays import Floats
from hairpin.util.charts.ticks import round_up

LEVELS = {"error": theme.BAD, "warning": WARNING, "note": INFO}
MOST_TROUBLES = 30
_MOST_RADII = 40
_RING = 20.0  # pixels


def draw_line_across(
    pen: Pen, road: Road, distance: float, colour: theme.Colour, thickness: float
) -> None:
    pen.line(road.across(distance), colour, thickness)


def draw_start(desk: Desk, pen: Pen) -> None:
    road, settings = desk.draft.road, desk.draft.settings
    if road is None:
        return
    lines = [settings.start]
    if not settings.closed:
        lines.append(road.total if settings.finish is None else settings.finish)
    for name, distance in zip(
        ("Start", "Finish"), lines[:: -1 if settings.reverse else 1], strict=False
    ):
        along = _direction(road, distance)
        ahead = -along if settings.reverse else along
        left, right = road.across(distance)
        _draw_chequers(pen, left, right, ahead * desk.metres(3.5))
        outward = along[::-1] * (-1, 1)
        pen.label(left, name, theme.TEXT, outward, 12)
        if name == "Start":
            tail = right - outward * desk.metres(13)
            tip, barb = tail + ahead * desk.metres(30), desk.metres(6)
            pen.line([tail, tip], theme.GOOD, 2.5)
            barbs = [tip - (ahead + outward) * barb, tip, tip - (ahead - outward) * barb]
            pen.line(barbs, theme.GOOD, 2.5)


def draw_troubles(desk: Desk, pen: Pen) -> None:
    """Each has the number that it has in the list. Those that lie together share a ring."""
    troubles = desk.document.figures.troubles[:MOST_TROUBLES]
    if road := desk.draft.road:
        for level in "warning", "error":
            covers = np.zeros(len(road.distance), bool)
            for trouble in troubles:
                covers[trouble.samples] |= trouble.level == level
            pen.band(road.left_edge, road.right_edge, covers, theme.rgba(LEVELS[level], 0.55))
    ringed, apart = list[tuple[float, float]](), desk.metres(_RING)
    for number, trouble in enumerate(troubles, 1):
        if trouble.xy and all(math.dist(trouble.xy, other) > apart for other in ringed):
            colour = LEVELS[trouble.level]
            ringed.append(trouble.xy)
            pen.ring(trouble.xy, _RING, colour)
            pen.label(trouble.xy, str(number), colour, (0.75, 0.75), _RING)


def draw_radii(desk: Desk, pen: Pen) -> None:
    """Outside each corner. Where labels would overlap, the tightest corner has its way."""
    road = desk.draft.road
    if road is None or not desk.radii:
        return
    corners = sorted(desk.document.figures.corners, key=lambda corner: corner.radius)
    places = np.reshape([corner.xy for corner in corners], (-1, 2))
    shown = np.flatnonzero(pen.view.rect.holds(pen.view.to_screen(places)))[:_MOST_RADII]
    rows = np.searchsorted(road.distance[:-1], [corners[n].distance for n in shown])
    side = np.where(road.curvature[rows] > 0, -1, 1)[:, None]
    outward = side * road.tangent[rows, ::-1] * (-1, 1)
    edges = np.where(side > 0, road.left_edge[rows], road.right_edge[rows])
    pen.labels(edges, [f"r {corners[n].radius:.0f} m" for n in shown], theme.MUTED, outward, 16)


def draw_scale_bar(desk: Desk, pen: Pen) -> None:
    rect, unit, draw = desk.view.rect, pen.unit, pen.drawing
    length = round_up(desk.metres(70))
    x, y = round(rect.left + 20 * unit), round(rect.bottom - 18 * unit)
    end, ink = x + round(length * desk.view.zoom), theme.rgba(theme.TEXT)
    back = (x - 9 * unit, y - 26 * unit), (end + 9 * unit, y + 8 * unit)
    draw.add_rect_filled(*back, theme.rgba(theme.BACKDROP, 0.82), 4 * unit)
    bar = [(x, y - 6 * unit), (x, y), (end, y), (end, y - 6 * unit)]
    draw.add_polyline(list(bar), ink, thickness=2 * unit, flags=0)
    text = f"{length:g} m" if length < 1000 else f"{length / 1000:g} km"
    draw.add_text((x + round(7 * unit), y - round(21 * unit)), ink, text)


def _direction(road: Road, distance: float) -> Floats:
    heading = road.heading(distance)
    return np.array([np.cos(heading), np.sin(heading)])


def _draw_chequers(pen: Pen, left: Floats, right: Floats, depth: Floats) -> None:
    count = int(np.clip(np.hypot(*(right - left)) / np.hypot(*depth), 2, 24))
    step, number = (right - left) / count, np.arange(count)[:, None, None]
    square = np.array([0 * step, step, step + depth, 0 * step, step + depth, depth])
    for shade, colour in enumerate((theme.TEXT, theme.BACKDROP)):
        corners = left + number * step - (number + shade) % 2 * depth + square
        pen.fill(corners.reshape(-1, 2), colour)
