"""The track from above, with a dot for each car."""

import math
from collections.abc import Sequence

import numpy as np
from imgui_bundle import imgui

from hairpin.app.widgets import theme
from hairpin.app.widgets.hud.painter import MARGIN, HudPainter, Point
from hairpin.app.widgets.theme import Colour
from hairpin.content.level import Level
from hairpin.content.tracing.polyline import simplified
from hairpin.overlay.frame import Frame
from hairpin.overlay.kinds.vehicle import axes_of
from hairpin.util.arrays import Floats

_SIDE, _BORDER = 146.0, 14.0
_UPDATES = 10  # a second: a dot moves about a pixel in that time
_FRAMES_KEPT = 16  # cars may be moved in a pause too
_ROAD: Colour = (0.78, 0.81, 0.86, 1.0)


class Minimap:
    """North is up. Its card is cut down to the track's shape."""

    def __init__(self, track: Level) -> None:
        points = track.point(np.linspace(0, track.length, 800))[:, :2]
        low, high = points.min(axis=0), points.max(axis=0)
        self._scale = np.array([1, -1]) * (_SIDE - 2 * _BORDER) / (high - low).max()
        self._middle = (low + high) / 2
        self._size = np.maximum((high - low) * abs(self._scale) + 2 * _BORDER, _SIDE / 2)
        self._line: list[list[float]] = simplified(self.place(points), 0.2).tolist()
        self._ends = [(self._line[0], float(track.heading(0.0)))]
        if not track.closed:
            self._ends.append((self._line[-1], float(track.heading(track.length))))
        self.width, self.height = self._size.tolist()

    def place(self, positions: Floats) -> Floats:
        """Positions on the card, from its top left. Those off the map are clamped to its edge."""
        places = (positions[:, :2] - self._middle) * self._scale + self._size / 2
        return np.asarray(np.minimum(np.maximum(places, 11.0), self._size - 11.0))

    def draw(self, painter: HudPainter, frame: Frame, car: int, colours: Sequence[Colour]) -> None:
        corner = MARGIN, painter.height - MARGIN - self.height
        painter.part(None, self._draw_road, *corner)
        state = int(frame.time * _UPDATES), imgui.get_frame_count() // _FRAMES_KEPT, car
        painter.part(state, self._draw_cars, corner, frame, car, colours)

    def _draw_cars(
        self, painter: HudPainter, corner: Point, frame: Frame, car: int, colours: Sequence[Colour]
    ) -> None:
        places = (self.place(frame.position) + corner).tolist()
        for n, present in enumerate(frame.present.tolist()):
            if present and n != car:
                x, y = places[n]
                painter.disc(x, y, 4.4, theme.BACKDROP)
                painter.disc(x, y, 3.4, colours[n])
        if frame.present[car]:
            ahead, _, _ = axes_of(frame.orientation[car])
            _draw_arrow(painter, places[car], math.atan2(ahead.y, ahead.x), colours[car])

    def _draw_road(self, painter: HudPainter, left: float, top: float) -> None:
        painter.box(left, top, self.width, self.height)
        painter.line([(left + x, top + y) for x, y in self._line], _ROAD, 3)
        for (x, y), heading in self._ends:
            across, down = 6 * math.sin(heading), 6 * math.cos(heading)
            ends = [(left + x + side * across, top + y + side * down) for side in (1, -1)]
            painter.line(ends, theme.ACCENT, 2.5)


def _draw_arrow(
    painter: HudPainter, place: Sequence[float], heading: float, colour: Colour
) -> None:
    x, y = place
    ways = [(math.cos(heading + turn), math.sin(heading + turn)) for turn in (0.0, -2.45, 2.45)]
    for size, shade in ((11.0, theme.BACKDROP), (8.5, theme.TEXT), (5.5, colour)):
        painter.triangle([(x + size * east, y - size * north) for east, north in ways], shade)
