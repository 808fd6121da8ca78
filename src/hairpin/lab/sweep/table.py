"""`Sweep`: a sweep's table of results, its CSV file and its HTML report."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hairpin.lab.reports.page import COLOURS, DASHES, Chart, Page, label, page_kind
from hairpin.lab.road_test.figures import Figure
from hairpin.lab.sweep.grid import Grid, format_value, is_number
from hairpin.record.telemetry.export import spreadsheet_text
from hairpin.util.arrays import Floats
from hairpin.util.files.outputs import Kind, matching, save_file
from hairpin.util.files.read_write import PathLike

SWEEP_TABLE = Kind("a sweep's table", matching(rb'[^\n]*","status","[^\n]*","note"\r?\n'))
SWEEP_REPORT = page_kind("a sweep's report", "Sweep: ")


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """What `sweep` measured: a table with a row for each combination of settings."""

    title: str
    """The car and the test, as the report's heading gives them."""
    vary: dict[str, list[Any]]
    """The values of each varied setting, by its path."""
    rows: list[dict[str, Any]]
    """A dict for each row: the varied settings by path, `status`, the figures and `note`."""
    resumed: int
    """How many rows came from the progress file."""
    figures: tuple[Figure, ...]
    """The `key`, `label` and `unit` of each figure in a row."""

    def as_dict(self) -> dict[str, object]:
        """Its title, grid and rows, ready for JSON."""
        return {"title": self.title, "vary": self.vary, "resumed": self.resumed, "rows": self.rows}

    def save(self, path: PathLike) -> None:
        """Write the rows as CSV. A figure that is missing is an empty cell."""
        text = io.StringIO()
        # Text is always quoted, so it stays whole where cells are split at semicolons.
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_cell, self.rows[0]))
        writer.writerows(map(_cell, row.values()) for row in self.rows)
        table = text.getvalue()
        # Without a byte-order mark, Excel takes the file to be in a local code page.
        encoding = "ascii" if table.isascii() else "utf-8-sig"
        save_file(path, SWEEP_TABLE, table.encode(encoding, "replace"))

    def save_report(self, path: PathLike) -> None:
        """Write an offline HTML page, with a chart of each figure and the table."""
        sweep_report(self).save(path, SWEEP_REPORT)

    def __repr__(self) -> str:
        return f"<Sweep of {self.title!r}: {len(self.rows):,} rows over {', '.join(self.vary)}>"


def _cell(value: object) -> object:
    if value is None or is_number(value):
        return value
    return format_value(value) if isinstance(value, bool) else spreadsheet_text(format_value(value))


_MOST_ROWS_SHOWN = 2000
_SYMBOLS = ("circle", "square", "diamond", "triangle-up")


def sweep_report(sweep: Sweep) -> Page:
    page = Page(f"Sweep: {sweep.title}")
    page.paragraph(f"{summary(sweep)}.")
    # Along the charts runs the setting with the most values, and a number if any is.
    paths = sorted(sweep.vary, key=lambda path: _rank(sweep.vary[path]), reverse=True)
    grid = {path: sweep.vary[path] for path in paths if len(sweep.vary[path]) > 1} or {
        paths[0]: sweep.vary[paths[0]]
    }
    _, colours, dashes, *_ = [*map(len, grid.values()), 1, 1]
    if len(grid) <= 3 and colours <= len(COLOURS) and dashes <= len(DASHES):
        draw = _lines
    elif len(grid) == 2:
        draw = _heat_map
    else:
        draw = _effects
        page.paragraph(
            "Each line shows one setting's effect: at each of its values, from first to last, "
            "the median over all the other settings."
        )
    order = [list(sweep.vary).index(path) for path in paths]
    charts = []
    for figure in sweep.figures:
        values = np.array([row[figure.key] for row in sweep.rows], float)
        values = values.reshape([len(one) for one in sweep.vary.values()]).transpose(order)
        if np.isfinite(values).any():
            charts.append(draw(figure, grid, values.reshape([*map(len, grid.values())])))
    page.charts(*charts)

    page.heading("The table")
    if len(sweep.rows) > _MOST_ROWS_SHOWN:
        page.paragraph(f"These are the first {_MOST_ROWS_SHOWN:,} rows. The CSV file has them all.")
    headings, rows = shown(sweep, sweep.figures, _MOST_ROWS_SHOWN)
    page.table(headings, rows, left=[len(headings) - 1])
    for note in notes(sweep, _MOST_ROWS_SHOWN):
        page.warning(note)
    return page


def summary(sweep: Sweep) -> str:
    counts = Counter(row["status"] for row in sweep.rows)
    statuses = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
    return f"Varying {', '.join(sweep.vary)}: {statuses}"


def shown(sweep: Sweep, figures: Sequence[Figure], most: int) -> tuple[list[str], list[list[str]]]:
    """The headings and the first rows, as people read them."""
    return ["Row", *sweep.vary, *map(_heading, figures), "Status"], [
        [
            str(number),
            *(format_value(row[path]) for path in sweep.vary),
            *("-" if row[f.key] is None else f"{row[f.key]:z.{f.decimals}f}" for f in figures),
            row["status"],
        ]
        for number, row in enumerate(sweep.rows[:most], 1)
    ]


def notes(sweep: Sweep, most: int) -> list[str]:
    """Each different note of the first rows, with the numbers of those that have it."""
    rows: dict[str, list[str]] = {}
    for number, row in enumerate(sweep.rows[:most], 1):
        if row["note"]:
            rows.setdefault(row["note"], []).append(str(number))
    return [f"Row{'s' * (len(at) > 1)} {', '.join(at)}: {note}" for note, at in rows.items()]


def _rank(values: list[Any]) -> tuple[bool, int]:
    return len(values) > 1 and all(map(is_number, values)), len(values)


def _heading(figure: Figure) -> str:
    return f"{figure.label} ({figure.unit})" if figure.unit else figure.label


def _axis(axis: dict[str, Any], values: list[Any]) -> tuple[list[Any], list[int]]:
    """Set an axis up for a setting. Returns the places along it, and whose value each is."""
    if all(map(is_number, values)):
        return sorted(values), np.argsort(values).tolist()
    places = list(range(len(values)))
    axis.update(
        tickvals=places, ticktext=[label(format_value(one)) for one in values], zeroline=False
    )
    axis.update(range=[-0.5, len(values) - 0.5])
    return places, places


def _lines(figure: Figure, grid: Grid, values: Floats) -> Chart:
    """The second setting has a colour for each value, and the third a dash and a symbol."""
    along, *others = grid
    chart = Chart(figure.label, along, figure.unit)
    x, order = _axis(chart.layout["xaxis"], grid[along])
    # Nothing lies between two names, so no line joins them.
    mode, size = ("lines+markers", 7) if all(map(is_number, grid[along])) else ("markers", 12)
    for places in np.ndindex(values.shape[1:]):
        colour, dash, *_ = *places, 0, 0
        name = ", ".join(
            format_value(grid[path][n]) for path, n in zip(others, places, strict=True)
        )
        y = values[order, *places]
        trace = chart.line(name or figure.label, x, y, colour=colour, dash=DASHES[dash])
        trace.update(x=x, mode=mode, marker={"symbol": _SYMBOLS[dash], "size": size})
    chart.layout["showlegend"] = bool(others)
    chart.layout["legend"] = {"title": {"text": ",<br>".join(map(label, others))}, "itemwidth": 40}
    return chart


def _heat_map(figure: Figure, grid: Grid, values: Floats) -> Chart:
    across, up = grid
    chart = Chart(figure.label, across, up)
    x, columns = _axis(chart.layout["xaxis"], grid[across])
    y, rows = _axis(chart.layout["yaxis"], grid[up])
    style = {"colorscale": "Viridis", "colorbar": {"title": {"text": label(figure.unit)}}}
    z = values[np.ix_(columns, rows)].T
    chart.traces.append({"type": "heatmap", "name": "", "x": x, "y": y, "z": z, **style})
    return chart


def _effects(figure: Figure, grid: Grid, values: Floats) -> Chart:
    chart = Chart(figure.label, "", figure.unit)
    chart.layout["xaxis"].update(tickvals=[0, 1], ticktext=["first", "last"], zeroline=False)
    for axis, (path, choices) in enumerate(grid.items()):
        slices = (part[np.isfinite(part)] for part in np.moveaxis(values, axis, 0))
        medians = [np.median(part) if part.size else np.nan for part in slices]
        name = f"{path}: {format_value(choices[0])} to {format_value(choices[-1])}"
        trace = chart.line(name, np.linspace(0, 1, len(choices)), medians, colour=axis)
        trace.update(mode="lines+markers", text=[label(format_value(one)) for one in choices])
    return chart
