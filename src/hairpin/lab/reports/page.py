"""One HTML file with text, tables and plotly charts, that works with no network.

Every string given here is shown as text, so a car's or a driver's name can't become markup.
"""

import json
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hairpin.util.files.outputs import Kind, matching, save_file
from hairpin.util.files.read_write import PathLike
from hairpin.util.terminal import encodable

# Okabe and Ito's colours come first: they stay distinct with any kind of colour blindness.
COLOURS = (
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
    "#56b4e9", "#5d3a9b", "#8c564b", "#7f7f7f", "#9a9a00",
)  # fmt: skip
DASHES = ("solid", "dash", "dot", "dashdot")
_GRID = "#e6e8eb"


def page_kind(name: str, titles: str) -> Kind:
    """The pages whose titles begin with a match of this regular expression."""
    start = rf"<!doctype html>.{{,200}}Content-Security-Policy.{{,200}}<title>({titles})"
    return Kind(name, matching(start.encode()))


_ANY_REPORT = page_kind("a report", "")


def nth_colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def label(text: object) -> str:
    """Plotly reads tags and entities in its labels. This keeps them as text.

    >>> label("<b>Tom & Jerry")
    '&lt;b&gt;Tom &amp; Jerry'
    """
    return escape(str(text), quote=False)


class Chart:
    """Lines and markers on shared axes.

    `layout`, and the traces that the methods return, are plotly's own dictionaries. Change them as
    you like, passing any user's text through `label`.
    """

    def __init__(self, title: str, x_title: str, y_title: str, *, right_title: str = "") -> None:
        self.title = title
        self.traces: list[dict[str, Any]] = []
        self.layout: dict[str, Any] = {
            "xaxis": _axis(x_title),
            "yaxis": _axis(y_title),
            "showlegend": True,
            "legend": {"orientation": "h", "x": 0, "y": 0, "yref": "container"},
            "margin": {"l": 60, "r": 20, "t": 28, "b": 50},
            "font": {"family": "system-ui, sans-serif", "color": "#333a42"},
            "hoverlabel": {"namelength": -1},
        }
        if right_title:
            on_the_right = {"overlaying": "y", "side": "right", "showgrid": False}
            self.layout["yaxis2"] = _axis(right_title) | on_the_right

    def line(
        self,
        name: str,
        x: ArrayLike,
        y: ArrayLike,
        *,
        colour: int = 0,
        dash: str = "solid",
        right: bool = False,
    ) -> dict[str, Any]:
        """Add a line, which breaks at any NaN. `colour` counts through `COLOURS`."""
        style = {"color": nth_colour(colour), "dash": dash, "width": 2}
        return self._add(name, x, y, mode="lines", line=style, yaxis="y2" if right else "y")

    def markers(
        self, name: str, x: ArrayLike, y: ArrayLike, *, colour: int = 0, notes: Iterable[str] = ()
    ) -> dict[str, Any]:
        """Add points. Each may have a note, shown under the pointer."""
        style = {"color": nth_colour(colour), "size": 8}
        return self._add(name, x, y, mode="markers", marker=style, text=list(map(label, notes)))

    def _add(self, name: str, x: ArrayLike, y: ArrayLike, **style: object) -> dict[str, Any]:
        points = {"x": np.asarray(x, float), "y": np.asarray(y, float)}
        self.traces.append({"type": "scatter", "name": label(name), **points, **style})
        return self.traces[-1]


class Page:
    """Add its parts from top to bottom, then save it."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._parts: list[str] = []

    def heading(self, text: str) -> None:
        self._parts.append(_tag("h2", text))

    def paragraph(self, text: str) -> None:
        self._parts.append(_tag("p", text))

    def warning(self, text: str) -> None:
        self._parts.append(_tag("p", text, "warning"))

    def table(
        self,
        headings: Sequence[str],
        rows: Iterable[Sequence[object]],
        *,
        left: Sequence[int] = (0,),
    ) -> None:
        """Columns are set to the right, as numbers are, except those in `left`."""

        def row(tag: str, cells: Sequence[object]) -> str:
            tags = (_tag(tag, cell, "" if n in left else "number") for n, cell in enumerate(cells))
            return f"<tr>{''.join(tags)}</tr>"

        lines = "\n".join([row("th", headings), *(row("td", cells) for cells in rows)])
        self._parts.append(f'<div class="table"><table>\n{lines}\n</table></div>')

    def charts(self, *charts: Chart) -> None:
        """Add charts, side by side where the window is wide enough. Empty ones are left out."""
        figures = "\n".join(_figure(chart) for chart in charts if chart.traces)
        self._parts.append(f'<div class="charts">\n{figures}\n</div>')

    def html(self) -> str:
        from plotly.offline import get_plotlyjs  # here, since it is slow to import

        frame = Template(
            files("hairpin.lab.reports").joinpath("page.html").read_text(encoding="utf-8")
        )
        body = "\n".join(self._parts)
        return frame.substitute(title=escape(self._title), body=body, plotly=get_plotlyjs())

    def save(self, path: PathLike, kind: Kind = _ANY_REPORT) -> None:
        save_file(path, kind, encodable(self.html()))


def _axis(title: str) -> dict[str, Any]:
    return {
        "title": {"text": label(title), "standoff": 8},
        "automargin": True,
        "gridcolor": _GRID,
        "zerolinecolor": "#b8bec6",
    }


def _tag(name: str, text: object, style: str = "") -> str:
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{escape(str(text))}</{name}>"


def _figure(chart: Chart) -> str:
    data = json.dumps({"data": chart.traces, "layout": chart.layout}, default=_plain)
    # With no "<" in it, nothing in the data can end its script element.
    data = data.replace("<", "\\u003c")
    return (
        f'<figure>{_tag("figcaption", chart.title)}<div class="chart"></div>'
        f'<script type="application/json">{data}</script></figure>'
    )


def _plain(array: Any) -> object:
    """NumPy's numbers as JSON's, to four decimals. JSON has no NaN, and null is plotly's gap."""
    values = np.asarray(array, float).round(4)
    return np.where(np.isfinite(values), values.astype(object), np.array(None)).tolist()
