"""The map's lower layers: the grid, the ground, the road and what stands on them."""

import math
from functools import lru_cache

import numpy as np
import shapely

from hairpin.app.editor.desk import Desk
from hairpin.app.editor.map_view import as_complex, as_pairs
from hairpin.app.editor.model.draft import Draft
from hairpin.app.editor.model.kerbs import kerbed
from hairpin.app.editor.model.road import Road
from hairpin.app.editor.pen import Pen
from hairpin.app.editor.widgets import WARNING
from hairpin.app.widgets import theme
from hairpin.content.bake.corridor import KERB_WIDTH
from hairpin.content.track.shapes import area_shape
from hairpin.content.track.spec import MAX_FEATURES, Area
from hairpin.util.arrays import Floats, Ints

FIELD: theme.Colour = (0.105, 0.15, 0.125, 1.0)
CONE: theme.Colour = (1.0, 0.45, 0.1, 1.0)
BARRIER: theme.Colour = (0.80, 0.84, 0.90, 1.0)
_PIT_LANE: theme.Colour = (0.40, 0.42, 0.48, 1.0)
_OWN_SURFACE: theme.Colour = (0.58, 0.45, 0.68, 1.0)
_SURFACES: dict[str, theme.Colour] = {  # easier to tell apart than the real ones
    "tarmac": (0.33, 0.34, 0.37, 1.0),
    "wet": (0.20, 0.42, 0.72, 1.0),
    "kerb": (0.80, 0.22, 0.20, 1.0),
    "gravel": (0.62, 0.58, 0.50, 1.0),
    "dirt": (0.50, 0.35, 0.22, 1.0),
    "grass": (0.19, 0.33, 0.18, 1.0),
    "sand": (0.82, 0.70, 0.42, 1.0),
    "snow": (0.88, 0.90, 0.94, 1.0),
    "ice": (0.58, 0.82, 0.90, 1.0),
}
_PIECE = 5.0  # pixels: the road is drawn in pieces about this long, or longer
_FINEST_KERB = 0.5  # pixels
_FAR = 300.0  # m: no edge of the run-off is further than this from the centre line


def surface_colour(name: str) -> theme.Colour:
    return _SURFACES.get(name, _OWN_SURFACE)


def draw_backdrop(desk: Desk, pen: Pen) -> None:
    rect = desk.view.rect
    pen.drawing.add_rect_filled(rect[:2], rect[2:], theme.rgba(FIELD))
    if picture := desk.draft.picture:
        desk.tracing.draw(pen, picture)
    if desk.grid:
        _draw_grid(pen, desk.grid_step)


def draw_ground(desk: Desk, pen: Pen) -> None:
    """Over a picture, the run-off is left out and the road is see-through."""
    draft, road, settings = desk.draft, desk.draft.road, desk.draft.settings
    tracing = draft.picture is not None
    rows = _shown_samples(pen, road) if road else np.zeros(0, int)
    if road and not tracing:
        _draw_runoff(pen, draft, road, rows)
    for area in (*settings.areas, *(one for one in settings.patches if one.on == "runoff")):
        pen.fill(_triangles(area), surface_colour(area.surface))
    if road:
        figures = desk.document.figures
        if figures.pit_lane is not None:
            left, right = np.split(pen.view.to_screen(figures.pit_lane), 2)
            pen.ribbon(np.stack([left, right[::-1]], axis=1), theme.rgba(_PIT_LANE))
            pen.line(figures.pit_lane, theme.MUTED, 1.0)
        if KERB_WIDTH * pen.view.zoom > _FINEST_KERB:
            _draw_kerbs(pen, draft, road, rows)
        _draw_road(pen, draft, road, rows, figures.height)
    for patch in settings.patches:
        if patch.on != "runoff":
            pen.fill(_triangles(patch), (*surface_colour(patch.surface)[:3], 0.85))


def draw_objects(desk: Desk, pen: Pen) -> None:
    settings = desk.draft.settings
    for barrier in settings.barriers:
        pen.line(barrier.points, BARRIER, max(2.5, barrier.thickness / desk.metres(1)))
    for kind, colour in ("cone", CONE), ("box", WARNING):
        if places := [(prop.x, prop.y) for prop in settings.props if prop.kind == kind]:
            pen.dots(pen.view.to_screen(places), max(2.5, 0.25 / desk.metres(1)), colour)


def _draw_grid(pen: Pen, step: float) -> None:
    view, rect = pen.view, pen.view.rect
    low, high = view.to_map([(rect.left, rect.bottom), (rect.right, rect.top)]) / step
    inks = theme.rgba(theme.TEXT, 0.04), theme.rgba(theme.TEXT, 0.10)
    for axis in 0, 1:
        numbers = np.arange(math.ceil(low[axis]), high[axis])
        places = view.to_screen(numbers[:, None] * (step, step))[:, axis].round()
        for number, at in zip(numbers.tolist(), places.tolist(), strict=True):
            box = (
                (rect.left, at, rect.right, at + 1) if axis else (at, rect.top, at + 1, rect.bottom)
            )
            pen.drawing.add_rect_filled(box[:2], box[2:], inks[number % 5 == 0])


def _shown_samples(pen: Pen, road: Road) -> Ints:
    """From the first that is near the window to the last, and no closer than can be told apart."""
    count, zoom = len(road.distance), pen.view.zoom
    stride = max(round(_PIECE * count / max(road.total * zoom, 1.0)), 1)
    rows = np.append(np.arange(0, count - 1, stride), count - 1)
    near = np.flatnonzero(pen.view.rect.holds(pen.view.to_screen(road.centre[rows]), _FAR * zoom))
    return rows[max(near[0] - 1, 0) : near[-1] + 2] if len(near) else rows[:2]


def _rails(pen: Pen, road: Road, rows: Ints, offsets: Floats) -> Floats:
    """Pixels at these offsets, in metres to the left of the centre line."""
    centre = as_complex(pen.view.to_screen(road.centre[rows]))
    leftward = (1j * pen.view.zoom * as_complex(road.tangent)[rows]).conj()  # y runs downward
    return as_pairs((centre + offsets * leftward)[..., None])


def _draw_runoff(pen: Pen, draft: Draft, road: Road, rows: Ints) -> None:
    """One ribbon, which passes under the road and fades out at both sides."""
    runoff, rails, colours = draft.settings.runoff, [], []
    for side, edge in ("left", road.left), ("right", -road.right):
        widths = np.full(len(edge), runoff.width)
        inks = np.full(len(edge), theme.rgba(surface_colour(runoff.surface)), np.uint32)
        for stretch in draft.settings.stretches:
            if stretch.side in (side, "both"):
                within = road.between(stretch.start, stretch.end)
                if stretch.runoff_width is not None:
                    widths[within] = stretch.runoff_width
                if stretch.runoff_surface:
                    inks[within] = theme.rgba(surface_colour(stretch.runoff_surface))
        outward = 1 if side == "left" else -1
        offsets = edge[rows, None] + outward * (
            widths[rows, None] * (0, 1, 1) + np.array([-1, 0, 1]) / pen.view.zoom
        )
        fading = inks[rows, None] & np.array([0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFF], np.uint32)
        rails.append(offsets[:, ::-outward])
        colours.append(fading[:, ::-outward])
    pen.ribbon(_rails(pen, road, rows, np.hstack(rails)), np.hstack(colours))


def _draw_kerbs(pen: Pen, draft: Draft, road: Road, rows: Ints) -> None:
    ink = theme.rgba(surface_colour("kerb"))
    width = KERB_WIDTH + pen.unit / pen.view.zoom  # the road's edge line takes a pixel of it
    for side, edge, rim in (
        ("left", road.left_edge, road.left + width),
        ("right", road.right_edge, -road.right - width),
    ):
        covers = kerbed(road, draft.settings, side)
        pen.band(edge[rows], road.beside(rim)[rows], covers[rows], ink)


def _draw_road(pen: Pen, draft: Draft, road: Road, rows: Ints, heights: Floats) -> None:
    """Each edge is a white line that fades to both sides, which also smooths it."""
    settings, opacity = draft.settings, 0.55 if draft.picture else 1.0
    inks = np.empty((len(road.distance), 6), np.uint32)
    inks[:, [0, 5]], inks[:, [1, 4]] = theme.rgba(theme.TEXT, 0), theme.rgba(theme.TEXT, 0.9)
    inks[:, 2:4] = theme.rgba(surface_colour(settings.surface), opacity)
    for stretch in settings.stretches:
        if stretch.surface:
            ink = theme.rgba(surface_colour(stretch.surface), opacity)
            inks[road.between(stretch.start, stretch.end), 2:4] = ink
    pixel = 1.2 * pen.unit / pen.view.zoom
    fade = np.array([pixel, 0, -pixel])
    left, right = (np.maximum(side[rows, None], pixel) + fade for side in (road.left, road.right))
    pen.ribbon(
        _rails(pen, road, rows, np.hstack([left, -right[:, ::-1]])), inks[rows], heights[rows]
    )


@lru_cache(maxsize=2 * MAX_FEATURES)
def _triangles(area: Area) -> Floats:
    rings = shapely.get_coordinates(shapely.constrained_delaunay_triangles(area_shape(area)))
    return rings.reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
