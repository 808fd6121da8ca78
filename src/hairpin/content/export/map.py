"""A baked track as an SVG map, with north up."""

import math

import numpy as np

from hairpin.content.export import colours
from hairpin.content.level import Level
from hairpin.core.ground.surface import Surface
from hairpin.util.arrays import Floats
from hairpin.util.charts.svg import Svg
from hairpin.util.limits import MAX_COORDINATE

FORMAT = 1
_WIDEST, _NARROWEST = 900, 360  # px, for the map itself
MARGIN, _HEADING, _FOOTING = 40, 90, 70  # px beside, above and below it
_DETAIL = 0.05  # px: outlines are simplified to this
_LEAST_ROAD = 2.0  # px wide, so that a long track still shows
_DECK = 1.0  # m above other ground
INK, _ACCENT = "#22252b", "#1565d8"


def write_svg(track: Level) -> str:
    picture = Map(track)
    picture.draw_ground()
    picture.draw_road()
    picture.draw_props()
    picture.draw_lines()
    facts = f"{track.length:,.0f} m {'lap' if track.closed else 'stage'}"
    facts += f", {track.climb:.0f} m from lowest to highest" if track.climb >= 1 else ""
    picture.draw_captions(facts)
    return str(picture.page)


class Map:
    """A page with a track on it, and `below` px to spare under its `height`."""

    def __init__(self, track: Level, below: float = 0.0) -> None:
        self.track, places = track, track.ground.vertices[:, :2]
        self.middle, size = (places.min(axis=0) + places.max(axis=0)) / 2, np.ptp(places, axis=0)
        self.scale = float(_WIDEST / size.max())  # px per metre
        across, down = np.ceil(size * self.scale).tolist()
        self.width, self.height = max(across, _NARROWEST) + 2 * MARGIN, down + _HEADING + _FOOTING
        self.centre = np.array([self.width / 2, _HEADING + down / 2])
        self.page = Svg(
            self.width,
            self.height + below,
            data_format=FORMAT,
            font_family="sans-serif",
            font_size=13,
            stroke_linejoin="round",
            fill=INK,
        )
        self.page.add("title", track.name)
        self.page.add("rect", width="100%", height="100%", fill="white")

    def on_page(self, places: Floats) -> Floats:
        pixels: Floats = (places[..., :2] - self.middle) * (self.scale, -self.scale) + self.centre
        return pixels

    def draw_ground(self) -> None:
        """The land and then the bridges, so that a deck hides what passes under it."""
        ground, page = self.track.ground, self.page
        corners, painted = ground.vertices[ground.triangles], ground.triangle_surfaces
        middles = corners.mean(axis=1)
        lowest = ground.height(middles * (1, 1, 0) - (0, 0, MAX_COORDINATE))
        raised = middles[:, 2] - lowest > _DECK
        for layer in (~raised, raised):
            for number in np.unique(painted[layer]):
                self._draw_surface(ground.surfaces[number], corners[layer & (painted == number)])
        for barrier in self.track.barriers:
            width = max(barrier.thickness * self.scale, 0.5)
            page.path(self.on_page(barrier.points), fill="none", stroke=INK, stroke_width=width)

    def draw_road(self) -> None:
        """Bring out a road that is too thin to see, or is of one stuff with its run-off."""
        track, page = self.track, self.page
        if track.min_width * self.scale < _LEAST_ROAD:
            middle = track.point(np.linspace(0, track.length, 4 * _WIDEST))
            page.path(self.on_page(middle), fill="none", stroke=INK, stroke_width=_LEAST_ROAD)
        elif track.route.spec.surface == track.route.spec.runoff.surface:
            edges = track.edges(max(2 / self.scale, 0.01))
            page.path(*map(self.on_page, edges), fill="none", stroke="white", stroke_width=0.8)

    def _draw_surface(self, surface: Surface, corners: Floats) -> None:
        import shapely  # here, since a race on a baked track does without it

        shape = shapely.union_all(shapely.polygons(corners[..., :2]))
        rings = shapely.get_rings(shapely.get_parts(shape.simplify(_DETAIL / self.scale)))
        outlines = (self.on_page(shapely.get_coordinates(ring)) for ring in rings)
        fill = _hex(colours.surface_colour(surface))
        # A hairline of the same colour hides the paper between one surface and the next.
        self.page.path(
            *outlines, closed=True, fill=fill, stroke=fill, stroke_width=0.3, data_name=surface.name
        )

    def draw_props(self) -> None:
        for prop in self.track.props:
            x, y = self.on_page(np.array(prop.position))
            radius = max(prop.size[0] / 2 * self.scale, 1.0)
            self.page.add("circle", cx=x, cy=y, r=radius, fill=_hex(colours.PROPS[prop.kind]))

    def draw_lines(self) -> None:
        """The start, with an arrow for the direction; the sectors; and a stage's finish."""
        track = self.track
        for number, distance in enumerate(track.sectors[:-1], 2):
            self._draw_line(distance, f"S{number}")
        if not track.closed:
            self._draw_line(track.length, "Finish")
        start, forward, left = self._draw_line(0.0, "Start")
        arrow = start + np.array([(18, 0), (6, 5), (6, -5)]) @ np.array([forward, left])
        self.page.path(arrow, closed=True, fill=_ACCENT, stroke="white")

    def _draw_line(self, distance: float, label: str) -> tuple[Floats, Floats, Floats]:
        """Returns the line's middle on the page, and the directions ahead and to the left."""
        heading, middle = self.track.heading(distance), self.on_page(self.track.point(distance))
        forward = np.array([math.cos(heading), -math.sin(heading)])
        left = forward[::-1] * (1, -1)
        to_left, to_right = np.array(self.track.widths(distance)) * self.scale + 5
        ends = [middle + left * to_left, middle - left * to_right]
        self.page.path(ends, stroke=_ACCENT, stroke_width=2.5)
        x, y = ends[0] + left * (6 + 4 * len(label), 12) + (0, 4)
        halo = {"stroke": "white", "stroke_width": "3", "paint_order": "stroke"}
        self.page.add("text", label, x=x, y=y, text_anchor="middle", fill=_ACCENT, **halo)
        return middle, forward, left

    def draw_captions(self, facts: str) -> None:
        track, page, bottom = self.track, self.page, self.height - 24
        size = min(24, 1.6 * (self.width - 2 * MARGIN) / max(len(track.name), 1))
        page.add("text", track.name, x=MARGIN, y=38, font_size=size, font_weight="bold")
        page.add("text", facts, x=MARGIN, y=58)
        metres = round_down(160 / self.scale)
        end = MARGIN + metres * self.scale
        bar = [(MARGIN, bottom - 6), (MARGIN, bottom), (end, bottom), (end, bottom - 6)]
        page.path(bar, fill="none", stroke=INK, stroke_width=1.5)
        page.add("text", f"{metres:,g} m", x=end + 8, y=bottom)
        page.add("text", "↑ N", x=self.width - MARGIN, y=bottom, text_anchor="end")


def round_down(length: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(length))
    return max((step for step in (2, 5) if step * power <= length), default=1) * power


def _hex(colour: colours.Colour) -> str:
    return f"#{bytes(colour).hex()}"
