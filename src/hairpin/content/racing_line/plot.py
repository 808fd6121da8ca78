"""A racing line as an SVG map coloured by speed, above a chart of speed against distance."""

from typing import TYPE_CHECKING

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.content.export.map import INK, MARGIN, Map, round_down
from hairpin.util.arrays import Floats
from hairpin.util.units import KMH

if TYPE_CHECKING:
    from hairpin.content.racing_line.result import RacingLine

# Slow is dark and fast is light, so that it reads in grey, and with any colour vision.
_RAMP = np.array([(40, 11, 110), (130, 30, 160), (215, 70, 110), (250, 145, 50), (245, 225, 40)])
_SHADES = 48
_CHART, _BELOW = 130, 230  # px: the chart's height, and all that is added under the map
_AXIS = 34  # px for the figures beside the chart
_GRID = "#d9dce1"


def plot_line(line: "RacingLine") -> str:
    sheet = Map(line.track, below=_BELOW)
    sheet.draw_ground()
    sheet.draw_road()
    sheet.page.add("rect", width="100%", height="100%", fill="white", opacity=0.6)
    sheet.draw_lines()

    kmh = line.speed / KMH
    least, most = np.floor(kmh.min()), np.floor(kmh.max()) + 1
    shades = ((kmh - least) / (most - least) * _SHADES).astype(int)
    _draw_in_shades(sheet, sheet.on_page(line.points), shades, line.track.closed)
    for point in line.braking_points:
        _draw_mark(sheet, sheet.on_page(point.position))

    car = line.spec.name if isinstance(line.spec, CarSpec) else "a point mass"
    sheet.draw_captions(
        f"Least {line.method} for {car}: {line.lap_time:.2f} s over {line.length:,.0f} m"
    )
    _draw_legend(sheet, least, most)
    _draw_chart(sheet, line, shades)
    return str(sheet.page)


def _colour(shade: int) -> str:
    place, stops = shade / (_SHADES - 1) * (len(_RAMP) - 1), np.arange(len(_RAMP))
    return "#" + bytes(round(np.interp(place, stops, channel)) for channel in _RAMP.T).hex()


def _draw_in_shades(sheet: Map, places: Floats, shades: np.ndarray, closed: bool) -> None:
    if closed:
        places = np.vstack([places, places[:1]])
    sheet.page.path(places, fill="none", stroke=INK, stroke_width=4.2)
    starts = np.flatnonzero(np.diff(shades, prepend=-1))
    for start, end in zip(starts, [*starts[1:], len(places)], strict=True):
        piece, colour = places[start : end + 1], _colour(shades[start])
        sheet.page.path(piece, fill="none", stroke=colour, stroke_width=3.2, stroke_linecap="round")


def _draw_mark(sheet: Map, place: Floats) -> None:
    x, y = place
    sheet.page.add("circle", cx=x, cy=y, r=4, fill="white", stroke=INK, stroke_width=1.5)


def _draw_legend(sheet: Map, least: float, most: float) -> None:
    page, left, top, width = sheet.page, MARGIN + _AXIS, sheet.height + 4, 4 * _SHADES
    for shade in range(_SHADES):
        page.add("rect", x=left + 4 * shade, y=top, width=4.5, height=12, fill=_colour(shade))
    page.add("text", f"{least:.0f}", x=left - 6, y=top + 11, text_anchor="end")
    page.add("text", f"{most:.0f} km/h", x=left + width + 6, y=top + 11)
    _draw_mark(sheet, np.array([left + width + 84, top + 6]))
    page.add("text", "Braking point", x=left + width + 94, y=top + 11)


def _draw_chart(sheet: Map, line: "RacingLine", shades: np.ndarray) -> None:
    page, left, right = sheet.page, MARGIN + _AXIS, sheet.width - MARGIN
    bottom, top_kmh = sheet.height + 50 + _CHART, max(line.speed.max() / KMH, 1.0)
    scale = np.array([(right - left) / line.length, -_CHART / top_kmh])

    def on_chart(distance: Floats | float, kmh: Floats | float) -> Floats:
        return np.asarray(np.stack([distance, kmh], axis=-1) * scale + (left, bottom))

    for kmh in np.arange(0, top_kmh, round_down(top_kmh / 2.5)):
        y = on_chart(0.0, kmh)[1]
        page.path([(left, y), (right, y)], stroke=_GRID)
        page.add("text", f"{kmh:g}", x=left - 6, y=y + 4, text_anchor="end")
    for distance in np.arange(0, line.length, round_down(line.length * 220 / (right - left))):
        x = on_chart(distance, 0.0)[0]
        page.add("text", f"{distance:,g} m", x=x, y=bottom + 18, text_anchor="middle")
    page.add("text", "km/h", x=left - 6, y=bottom - _CHART - 10, text_anchor="end")
    _draw_in_shades(sheet, on_chart(line.distance, line.speed / KMH), shades, False)
    for point in line.braking_points:
        _draw_mark(sheet, on_chart(point.distance, point.speed / KMH))
