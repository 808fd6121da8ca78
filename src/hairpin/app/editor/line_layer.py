"""The racing line on the editor's map, in the playground's colours."""

import numpy as np

from hairpin.app.editor.desk import Desk
from hairpin.app.editor.model.draft import Draft
from hairpin.app.editor.pen import Pen
from hairpin.app.editor.widgets import WARNING
from hairpin.app.widgets import theme
from hairpin.content.cars.spec import CarSpec
from hairpin.content.racing_line.api import racing_line
from hairpin.content.racing_line.result import RacingLine
from hairpin.content.track.track import Track
from hairpin.overlay.course import GAINING, SLOWING
from hairpin.util.units import KMH, format_time

_COLOURS = theme.BAD, WARNING, theme.GOOD  # braking, holding and speeding up
_CAPTION_DROP = 14.0  # pixels from the top of the map


def keep_line_up(desk: Desk) -> None:
    """A drag is left to finish first, so that it stays smooth."""
    finder, document = desk.line_finder, desk.document
    wanted = desk.line and desk.draft.road and not document.dragging
    if wanted and finder.keep_up(_solve, desk.draft, document.car) and finder.problem:
        desk.refuse(f"No racing line: {finder.problem}")


def draw_racing_line(desk: Desk, pen: Pen) -> None:
    """Grey while it is that of an earlier track."""
    if not (desk.line and desk.draft.road):
        return
    line, car = desk.line_finder.line, desk.document.car
    if not desk.line_finder.knows(desk.draft, car):
        if line is not None:
            pen.line(_on_map(line), theme.MUTED, 1.5)
        _caption(pen, "Racing line: out of date" if line else "Finding the racing line…", WARNING)
    elif line is None:
        _caption(pen, "No racing line", theme.BAD)
    else:
        time = format_time(line.lap_time)[:-2]
        _caption(pen, f"Racing line for {theme.shortened(car.name, 200)}: {time}", theme.TEXT)
        _draw_in_colour(line, pen)


def _solve(draft: Draft, car: CarSpec) -> RacingLine:
    return racing_line(Track(draft.spec()), car)


def _on_map(line: RacingLine) -> np.ndarray:
    xy = line.points[:, :2]
    return np.vstack([xy, xy[:1]]) if line.track.closed else xy


def _draw_in_colour(line: RacingLine, pen: Pen) -> None:
    xy, doing = _on_map(line), np.digitize(line.acceleration, (SLOWING, GAINING))
    starts = np.flatnonzero(np.diff(doing, prepend=-1))
    for start, end in zip(starts, [*starts[1:], len(xy)], strict=True):
        pen.line(xy[start : end + 1], _COLOURS[doing[start]], 2.5)
    for point in line.braking_points:
        pen.dot(point.position[:2], 3.5, theme.BAD)
        speeds = f"{point.speed / KMH:.0f} → {point.corner_speed / KMH:.0f} km/h"
        heading = line.track.heading(point.track_distance)
        pen.label(point.position[:2], speeds, theme.BAD, (np.sin(heading), -np.cos(heading)))


def _caption(pen: Pen, text: str, colour: theme.Colour) -> None:
    rect = pen.view.rect
    top = np.array([rect.middle[0], rect.top])
    pen.label(pen.view.to_map(top), text, colour, towards=(0, -1), gap=_CAPTION_DROP)
