"""`Caption`: a card of names and facts beside the track's outline, in a backdrop's corner."""

from collections.abc import Sequence

import numpy as np

from hairpin.app.widgets import theme
from hairpin.app.widgets.hud.painter import HudPainter
from hairpin.content.level import Level

_MAP, _MARGIN, _PAD, _ENTRY, _WIDEST = 104.0, 28.0, 14.0, 48.0, 300.0


class Caption:
    def __init__(self, level: Level) -> None:
        self._outline = np.empty((0, 2))
        if level.has_route:
            line = level.point(np.linspace(0, level.length, 160))[:, :2] * (1, -1)
            middle = (line.min(0) + line.max(0)) / 2
            self._outline = 0.92 * _MAP * (line - middle) / np.ptp(line, axis=0).max()

    def draw(self, entries: Sequence[tuple[str, str]]) -> None:
        painter = HudPainter.of_window()
        fitted = [
            (painter.fit(name, 20, _WIDEST), painter.fit(facts, 15, _WIDEST, "regular"))
            for name, facts in entries
        ]
        words = max(
            max(painter.measure(a, 20), painter.measure(b, 15, "regular")) for a, b in fitted
        )
        wide, high = _MAP + words + 3 * _PAD, max(_MAP, len(entries) * _ENTRY) + 2 * _PAD
        left, top = painter.width - _MARGIN - wide, painter.height - _MARGIN - high
        painter.box(left, top, wide, high, theme.PANEL)
        if points := (self._outline + np.array([left + _PAD + _MAP / 2, top + high / 2])).tolist():
            painter.line(points, theme.TEXT, 2.5)
            painter.disc(points[0][0], points[0][1], 4, theme.ACCENT)
        x, y = left + _MAP + 2 * _PAD, top + (high - len(entries) * _ENTRY) / 2
        for name, facts in fitted:
            painter.text(x, y + 14, name, 20)
            painter.text(x, y + 35, facts, 15, theme.MUTED, "regular")
            y += _ENTRY
        painter.flush()
