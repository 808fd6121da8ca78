"""`Sweep`: the table that a sweep gives."""

import csv
import io
from dataclasses import dataclass
from typing import Any

from hairpin.lab.reports.page import page_kind
from hairpin.lab.road_test.figures import Figure
from hairpin.lab.sweep.grid import is_number, spell
from hairpin.lab.sweep.report import sweep_report
from hairpin.record.telemetry.export import spreadsheet_text
from hairpin.util.files.outputs import Kind, matching, save_file
from hairpin.util.files.text import PathLike

SWEEP_TABLE = Kind("a sweep's table", matching(rb'[^\n]*","status","[^\n]*","note"\r?\n'))
SWEEP_REPORT = page_kind("a sweep's report", "Sweep: ")


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """Each row is a dict: the varied settings by their paths, `status`, the figures and `note`."""

    title: str
    vary: dict[str, list[Any]]
    rows: list[dict[str, Any]]
    resumed: int  # how many rows came from the progress file
    _figures: tuple[Figure, ...]

    def as_dict(self) -> dict[str, object]:
        """Ready for JSON."""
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
    return spell(value) if isinstance(value, bool) else spreadsheet_text(spell(value))
