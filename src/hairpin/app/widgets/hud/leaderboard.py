"""The running order: position and lap, the leaderboard, and the results."""

import math
from collections.abc import Sequence

from imgui_bundle import imgui

from hairpin.api.race.results import counted
from hairpin.api.timing.standings import Standing
from hairpin.app.session.feeds import Feed
from hairpin.app.widgets import theme
from hairpin.app.widgets.hud.painter import BEST, FAINT, GAP, MARGIN, RIGHT, HudPainter
from hairpin.app.widgets.theme import MUTED, TEXT, Colour
from hairpin.content.level import Level
from hairpin.overlay.wording import ordinal
from hairpin.util.units import format_time

_FRAMES_KEPT = 20
_LONGEST_KEPT = 1 / 3  # s of the race
BOARD_WIDTH, RESULTS_WIDTH = 200.0, 430.0
_HEAD, _ROW = 58.0, 19.0
_RESULT_HEAD, _RESULT_ROW, _MOST_RESULTS = 82.0, 22.0, 20
_LAP_COLUMNS = {"TIME": 268, "GAP": 336, "BEST LAP": 412}  # their right edges
_STAGE_COLUMNS = {"TIME": 330, "GAP": 412}


class StandingsCache:
    """Reads the standings a few times a second: that costs less, and gaps are easier to read."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self.standings: list[Standing] = []
        self.by_car: dict[int, Standing] = {}
        self.reading = 0  # counts the times that they have been read
        self._before: dict[int, Standing] = {}
        self._time, self._due = math.nan, 0

    def expire(self) -> None:
        self._due = 0

    def update(self, time: float) -> None:
        count = imgui.get_frame_count()
        if count < self._due and 0 <= time - self._time < _LONGEST_KEPT:
            return
        self._time, self._due = time, count + _FRAMES_KEPT
        self.standings, self.reading = self._feed.standings(), self.reading + 1
        self._before, self.by_car = self.by_car, {row.car: row for row in self.standings}

    def stopwatch(self, car: int, time: float) -> float:
        """The time of this lap, run on since the reading, or of the whole race once it is over."""
        row = self.by_car[car]
        if row.status != "running":
            return row.total_time
        lap_time, before = row.current_lap_time, self._before.get(car)
        held = row.in_pits and before is not None and before.current_lap_time == lap_time
        return lap_time if held or not lap_time else lap_time + time - self._time


def rows_around(standings: Sequence[Standing], own: Standing, count: int) -> list[Standing]:
    """The leader, and then the cars nearest in the order to one's own."""
    first = max(min(own.rank - 1 - (count - 1) // 2, len(standings) - count + 1), 1)
    return [standings[0], *standings[first : first + count - 1]]


def gap_text(row: Standing, decimals: int = 3) -> str:
    if row.status == "retired":
        return "out"
    if row.laps_behind:
        return f"+{counted(row.laps_behind, 'lap')}"
    return f"+{row.gap:.{decimals}f}" if row.gap and row.gap > 0 else ""


def board_bottom(painter: HudPainter, cars: int) -> float:
    return MARGIN + _HEAD + (12 + _board_rows(painter, cars) * _ROW if cars > 1 else 0)


def draw_position(
    painter: HudPainter, own: Standing, cars: int, laps: int | None, track: Level
) -> None:
    figures = [("POSITION", str(own.rank), f"/{cars}")] if cars > 1 else []
    if track.closed:
        lap = own.laps if own.finished else own.laps + 1
        figures.append(("LAP", str(lap), f"/{laps}" if laps else ""))
    else:
        figures.append(("STAGE", str(int(100 * own.fraction_done)), "%"))
    column = BOARD_WIDTH / 2
    painter.box(MARGIN, MARGIN, column * len(figures), _HEAD)
    for n, (name, value, total) in enumerate(figures):
        x = MARGIN + 12 + n * column
        wide = painter.measure(value, 36, "italic") + painter.measure(total, 18, "italic")
        shrink = min((column - 22) / wide, 1.0)
        painter.text(x, MARGIN + 13, name, 12, MUTED)
        painter.text(x, MARGIN + 37, value, 36 * shrink, style="italic")
        after = x + painter.measure(value, 36 * shrink, "italic") + 3
        painter.text(after, MARGIN + 37 + 5 * shrink, total, 18 * shrink, MUTED, "italic")


def draw_leaderboard(
    painter: HudPainter, standings: Sequence[Standing], own: Standing, colours: Sequence[Colour]
) -> None:
    rows = rows_around(standings, own, _board_rows(painter, len(standings)))
    top = MARGIN + _HEAD + 4
    painter.box(MARGIN, top, BOARD_WIDTH, len(rows) * _ROW + 8)
    for line, row in enumerate(rows):
        y = top + 4 + (line + 0.5) * _ROW
        if row is own:
            painter.box(MARGIN + 4, y - _ROW / 2, BOARD_WIDTH - 8, _ROW, FAINT, 4)
        _draw_entrant(painter, MARGIN + 28, y, row, colours[row.car], 14, 96)
        note = "in pits" if row.in_pits and row.status == "running" else gap_text(row, 1)
        colour = TEXT if row is own else MUTED
        painter.text(MARGIN + BOARD_WIDTH - 10, y, note, 14, colour, "regular", RIGHT)


def results_edges(
    painter: HudPainter, cars: int, bottom: float
) -> tuple[float, float, float, float]:
    """The table's left, top, right and bottom."""
    high = _RESULT_HEAD + min(cars, _result_rows(bottom)) * _RESULT_ROW + 12
    left, top = (painter.width - RESULTS_WIDTH) / 2, max((bottom - high) / 2, MARGIN)
    return left, top, left + RESULTS_WIDTH, top + high


def _result_rows(bottom: float) -> int:
    return min(int((bottom - GAP - MARGIN - _RESULT_HEAD - 12) / _RESULT_ROW), _MOST_RESULTS)


def draw_results(
    painter: HudPainter,
    standings: Sequence[Standing],
    own: Standing,
    colours: Sequence[Colour],
    bottom: float,
    laps: bool,
) -> None:
    """As many rows as fit above `bottom`. A stage has no `laps` to compare."""
    columns = _LAP_COLUMNS if laps else _STAGE_COLUMNS
    rows = rows_around(standings, own, _result_rows(bottom))
    left, top, _, low = results_edges(painter, len(rows), bottom)
    painter.box(left, top, RESULTS_WIDTH, low - top, theme.PANEL, 10)
    _draw_results_head(painter, left, top, own, len(standings))
    painter.text(left + 52, top + 70, "DRIVER", 12, MUTED)
    for heading, x in columns.items():
        painter.text(left + x, top + 70, heading, 12, MUTED, align=RIGHT)
    fastest = min((row.best_lap for row in standings if row.best_lap), default=0.0)
    for line, row in enumerate(rows):
        y = top + _RESULT_HEAD + (line + 0.5) * _RESULT_ROW
        if row is own:
            painter.box(left + 10, y - _RESULT_ROW / 2, RESULTS_WIDTH - 20, _RESULT_ROW, FAINT, 4)
        _draw_entrant(painter, left + 36, y, row, colours[row.car], 15, 136)
        time = format_time(row.total_time) if row.finished else row.status
        cells = (
            (time, MUTED if not row.finished else theme.BAD if row.penalty else TEXT),
            (gap_text(row) if row.finished else "", TEXT),
            (format_time(row.best_lap), BEST if row.best_lap == fastest else MUTED),
        )
        for x, (text, colour) in zip(columns.values(), cells, strict=False):
            painter.text(left + x, y, text, 15, colour, "regular", RIGHT)


def _draw_results_head(
    painter: HudPainter, left: float, top: float, own: Standing, cars: int
) -> None:
    title = f"Finished {ordinal(own.rank)}" if cars > 1 else "Finished"
    painter.text(left + 20, top + 31, title if own.finished else "Retired", 30, style="italic")
    flag = left + RESULTS_WIDTH - 74
    for square in range(0, 21, 2):
        column, line = divmod(square, 3)
        painter.box(flag + 8 * column, top + 19 + 8 * line, 8, 8, TEXT, 0)
    if own.penalty:
        painter.text(flag - 12, top + 31, f"{own.penalty:g} s penalty", 14, theme.BAD, align=RIGHT)


def _board_rows(painter: HudPainter, cars: int) -> int:
    return min(cars, 6 if painter.height > 500 else 4)


def _draw_entrant(
    painter: HudPainter, x: float, y: float, row: Standing, colour: Colour, size: float, room: float
) -> None:
    painter.text(x, y, str(row.rank), size, align=RIGHT)
    painter.box(x + 6, y - 6, 4, 12, colour, 0)
    painter.text(x + 16, y, painter.fit(row.name, size, room), size)
