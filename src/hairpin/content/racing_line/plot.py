"""A racing line as an SVG map coloured by speed, above a chart of speed against distance."""

from collections.abc import Callable

import numpy as np

from hairpin.content.export.map import INK, MARGIN, Map, round_down
from hairpin.content.level import Level
from hairpin.util.arrays import Floats
from hairpin.util.units import KMH

# Slow is dark and fast is light, so that it reads in grey, and with any colour vision.
_RAMP = np.array([(40, 11, 110), (130, 30, 160), (215, 70, 110), (250, 145, 50), (245, 225, 40)])
_SHADES = 48
_CHART, _BELOW = 130, 230  # px: the chart's height, and all that is added under the map
_AXIS = 34  # px for the figures beside the chart
_GRID = "#d9dce1"


def plot_line(
    track: Level,
    points: Floats,
    length: float,
    distance: Floats,
    speed: Floats,
    marks: list[tuple[Floats, float, float]],
    caption: str,
) -> str:
    """Each mark is a braking point's position, distance and speed."""
    picture = Map(track, below=_BELOW)
    picture.draw_ground()
    picture.draw_road()
    picture.page.add("rect", width="100%", height="100%", fill="white", opacity=0.6)
    picture.draw_lines()

    kmh = speed / KMH
    least, most = np.floor(kmh.min()), np.floor(kmh.max()) + 1
    shades = ((kmh - least) / (most - least) * _SHADES).astype(int)
    _draw_in_shades(picture, picture.on_page(points), shades, track.closed)
    for position, _, _ in marks:
        _draw_mark(picture, picture.on_page(position))

    picture.draw_captions(caption)
    _draw_legend(picture, least, most)
    on_chart = _draw_axes(picture, length, max(kmh.max(), 1.0))
    _draw_in_shades(picture, on_chart(distance, kmh), shades, False)
    for _, along, braking_speed in marks:
        _draw_mark(picture, on_chart(along, braking_speed / KMH))
    return str(picture.page)


def _colour(shade: int) -> str:
    place, stops = shade / (_SHADES - 1) * (len(_RAMP) - 1), np.arange(len(_RAMP))
    return "#" + bytes(round(np.interp(place, stops, channel)) for channel in _RAMP.T).hex()


def _draw_in_shades(picture: Map, places: Floats, shades: np.ndarray, closed: bool) -> None:
    if closed:
        places = np.vstack([places, places[:1]])
    picture.page.path(places, fill="none", stroke=INK, stroke_width=4.2)
    starts = np.flatnonzero(np.diff(shades, prepend=-1))
    for start, end in zip(starts, [*starts[1:], len(places)], strict=True):
        piece, colour = places[start : end + 1], _colour(shades[start])
        picture.page.path(
            piece, fill="none", stroke=colour, stroke_width=3.2, stroke_linecap="round"
        )


def _draw_mark(picture: Map, place: Floats) -> None:
    x, y = place
    picture.page.add("circle", cx=x, cy=y, r=4, fill="white", stroke=INK, stroke_width=1.5)


def _draw_legend(picture: Map, least: float, most: float) -> None:
    page, left, top, width = picture.page, MARGIN + _AXIS, picture.height + 4, 4 * _SHADES
    for shade in range(_SHADES):
        page.add("rect", x=left + 4 * shade, y=top, width=4.5, height=12, fill=_colour(shade))
    page.add("text", f"{least:.0f}", x=left - 6, y=top + 11, text_anchor="end")
    page.add("text", f"{most:.0f} km/h", x=left + width + 6, y=top + 11)
    _draw_mark(picture, np.array([left + width + 84, top + 6]))
    page.add("text", "Braking point", x=left + width + 94, y=top + 11)


def _draw_axes(picture: Map, length: float, top_kmh: float) -> Callable[..., Floats]:
    """Returns the function from a distance and a speed to a place on the page."""
    page, left, right = picture.page, MARGIN + _AXIS, picture.width - MARGIN
    bottom = picture.height + 50 + _CHART
    scale = np.array([(right - left) / length, -_CHART / top_kmh])

    def on_chart(distance: Floats | float, kmh: Floats | float) -> Floats:
        return np.asarray(np.stack([distance, kmh], axis=-1) * scale + (left, bottom))

    for kmh in np.arange(0, top_kmh, round_down(top_kmh / 2.5)):
        y = on_chart(0.0, kmh)[1]
        page.path([(left, y), (right, y)], stroke=_GRID)
        page.add("text", f"{kmh:g}", x=left - 6, y=y + 4, text_anchor="end")
    for distance in np.arange(0, length, round_down(length * 220 / (right - left))):
        x = on_chart(distance, 0.0)[0]
        page.add("text", f"{distance:,g} m", x=x, y=bottom + 18, text_anchor="middle")
    page.add("text", "km/h", x=left - 6, y=bottom - _CHART - 10, text_anchor="end")
    return on_chart
