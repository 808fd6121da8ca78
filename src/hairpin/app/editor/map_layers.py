"""What the editor's map shows: the ground, the road, objects, problems and the racing line."""

import math
from functools import lru_cache

import numpy as np
import shapely

from hairpin.app.editor.map_view import MapPainter, as_complex, as_pairs
from hairpin.app.editor.model.draft import Draft, Road, kerbed
from hairpin.app.editor.state import EditorState
from hairpin.app.editor.widgets import INFO, WARNING
from hairpin.app.widgets import theme
from hairpin.content.bake.corridor import KERB_WIDTH
from hairpin.content.cars.spec import CarSpec
from hairpin.content.racing_line.api import racing_line
from hairpin.content.racing_line.result import RacingLine
from hairpin.content.track.shapes import area_shape
from hairpin.content.track.spec import MAX_FEATURES, Area
from hairpin.content.track.track import Track
from hairpin.overlay.kinds.route import GAINING, SLOWING
from hairpin.util.arrays import Floats, Ints
from hairpin.util.charts.ticks import round_up
from hairpin.util.units import KMH, format_time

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
LEVELS = {"error": theme.BAD, "warning": WARNING, "note": INFO}
MOST_PROBLEMS = 30
_MOST_RADII = 40
_RING = 20.0  # pixels
_COLOURS = theme.BAD, WARNING, theme.GOOD  # braking, holding and speeding up
_CAPTION_DROP = 14.0  # pixels from the top of the map


def surface_colour(name: str) -> theme.Colour:
    return _SURFACES.get(name, _OWN_SURFACE)


def draw_backdrop(state: EditorState, painter: MapPainter) -> None:
    rect = state.view.rect
    painter.drawing.add_rect_filled(rect[:2], rect[2:], theme.rgba(FIELD))
    if picture := state.draft.picture:
        state.image.draw(painter, picture)
    if state.grid:
        _draw_grid(painter, state.grid_step)


def draw_ground(state: EditorState, painter: MapPainter) -> None:
    """Over a picture, the run-off is left out and the road is see-through."""
    draft, road, settings = state.draft, state.draft.road, state.draft.settings
    tracing = draft.picture is not None
    rows = _shown_samples(painter, road) if road else np.zeros(0, int)
    if road and not tracing:
        _draw_runoff(painter, draft, road, rows)
    for area in (*settings.areas, *(one for one in settings.patches if one.on == "runoff")):
        painter.fill(_triangles(area), surface_colour(area.surface))
    if road:
        analysis = state.document.analysis
        if analysis.pit_lane is not None:
            left, right = np.split(painter.view.to_screen(analysis.pit_lane), 2)
            painter.ribbon(np.stack([left, right[::-1]], axis=1), theme.rgba(_PIT_LANE))
            painter.line(analysis.pit_lane, theme.MUTED, 1.0)
        if KERB_WIDTH * painter.view.zoom > _FINEST_KERB:
            _draw_kerbs(painter, draft, road, rows)
        _draw_road(painter, draft, road, rows, analysis.height)
    for patch in settings.patches:
        if patch.on != "runoff":
            painter.fill(_triangles(patch), (*surface_colour(patch.surface)[:3], 0.85))


def draw_objects(state: EditorState, painter: MapPainter) -> None:
    settings = state.draft.settings
    for barrier in settings.barriers:
        painter.line(barrier.points, BARRIER, max(2.5, barrier.thickness / state.metres(1)))
    for kind, colour in ("cone", CONE), ("box", WARNING):
        if places := [(prop.x, prop.y) for prop in settings.props if prop.kind == kind]:
            painter.dots(painter.view.to_screen(places), max(2.5, 0.25 / state.metres(1)), colour)


def _draw_grid(painter: MapPainter, step: float) -> None:
    view, rect = painter.view, painter.view.rect
    low, high = view.to_map([(rect.left, rect.bottom), (rect.right, rect.top)]) / step
    inks = theme.rgba(theme.TEXT, 0.04), theme.rgba(theme.TEXT, 0.10)
    for axis in 0, 1:
        numbers = np.arange(math.ceil(low[axis]), high[axis])
        places = view.to_screen(numbers[:, None] * (step, step))[:, axis].round()
        for number, at in zip(numbers.tolist(), places.tolist(), strict=True):
            box = (
                (rect.left, at, rect.right, at + 1) if axis else (at, rect.top, at + 1, rect.bottom)
            )
            painter.drawing.add_rect_filled(box[:2], box[2:], inks[number % 5 == 0])


def _shown_samples(painter: MapPainter, road: Road) -> Ints:
    """The road's samples from the first near the window to the last, thinned to the zoom."""
    count, zoom = len(road.distance), painter.view.zoom
    stride = max(round(_PIECE * count / max(road.total * zoom, 1.0)), 1)
    rows = np.append(np.arange(0, count - 1, stride), count - 1)
    pixels = painter.view.to_screen(road.centre[rows])
    near = np.flatnonzero(painter.view.rect.holds(pixels, _FAR * zoom))
    return rows[max(near[0] - 1, 0) : near[-1] + 2] if len(near) else rows[:2]


def _rails(painter: MapPainter, road: Road, rows: Ints, offsets: Floats) -> Floats:
    """Pixels at these offsets, in metres to the left of the centre line."""
    centre = as_complex(painter.view.to_screen(road.centre[rows]))
    leftward = (1j * painter.view.zoom * as_complex(road.tangent)[rows]).conj()  # y runs downward
    return as_pairs((centre + offsets * leftward)[..., None])


def _draw_runoff(painter: MapPainter, draft: Draft, road: Road, rows: Ints) -> None:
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
            widths[rows, None] * (0, 1, 1) + np.array([-1, 0, 1]) / painter.view.zoom
        )
        fading = inks[rows, None] & np.array([0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFF], np.uint32)
        rails.append(offsets[:, ::-outward])
        colours.append(fading[:, ::-outward])
    painter.ribbon(_rails(painter, road, rows, np.hstack(rails)), np.hstack(colours))


def _draw_kerbs(painter: MapPainter, draft: Draft, road: Road, rows: Ints) -> None:
    ink = theme.rgba(surface_colour("kerb"))
    width = KERB_WIDTH + painter.unit / painter.view.zoom  # the edge line covers a pixel of it
    for side, edge, rim in (
        ("left", road.left_edge, road.left + width),
        ("right", road.right_edge, -road.right - width),
    ):
        covers = kerbed(road, draft.settings, side)
        painter.band(edge[rows], road.beside(rim)[rows], covers[rows], ink)


def _draw_road(painter: MapPainter, draft: Draft, road: Road, rows: Ints, heights: Floats) -> None:
    """Each edge is a white line that fades to both sides, which also smooths it."""
    settings, opacity = draft.settings, 0.55 if draft.picture else 1.0
    inks = np.empty((len(road.distance), 6), np.uint32)
    inks[:, [0, 5]], inks[:, [1, 4]] = theme.rgba(theme.TEXT, 0), theme.rgba(theme.TEXT, 0.9)
    inks[:, 2:4] = theme.rgba(surface_colour(settings.surface), opacity)
    for stretch in settings.stretches:
        if stretch.surface:
            ink = theme.rgba(surface_colour(stretch.surface), opacity)
            inks[road.between(stretch.start, stretch.end), 2:4] = ink
    pixel = 1.2 * painter.unit / painter.view.zoom
    fade = np.array([pixel, 0, -pixel])
    left, right = (np.maximum(side[rows, None], pixel) + fade for side in (road.left, road.right))
    rails = _rails(painter, road, rows, np.hstack([left, -right[:, ::-1]]))
    painter.ribbon(rails, inks[rows], heights[rows])


@lru_cache(maxsize=2 * MAX_FEATURES)
def _triangles(area: Area) -> Floats:
    rings = shapely.get_coordinates(shapely.constrained_delaunay_triangles(area_shape(area)))
    return rings.reshape(-1, 4, 2)[:, :3].reshape(-1, 2)


def draw_start(state: EditorState, painter: MapPainter) -> None:
    road, settings = state.draft.road, state.draft.settings
    if road is None:
        return
    lines = [settings.start]
    if not settings.closed:
        lines.append(road.total if settings.finish is None else settings.finish)
    for name, distance in zip(
        ("Start", "Finish"), lines[:: -1 if settings.reverse else 1], strict=False
    ):
        along = _direction(road, distance)
        ahead = -along if settings.reverse else along
        left, right = road.across(distance)
        _draw_chequers(painter, left, right, ahead * state.metres(3.5))
        outward = along[::-1] * (-1, 1)
        painter.label(left, name, theme.TEXT, outward, 12)
        if name == "Start":
            tail = right - outward * state.metres(13)
            tip, barb = tail + ahead * state.metres(30), state.metres(6)
            painter.line([tail, tip], theme.GOOD, 2.5)
            barbs = [tip - (ahead + outward) * barb, tip, tip - (ahead - outward) * barb]
            painter.line(barbs, theme.GOOD, 2.5)


def draw_problems(state: EditorState, painter: MapPainter) -> None:
    """Ring and number each problem as in the side panel. Close ones share a ring."""
    problems = state.document.analysis.problems[:MOST_PROBLEMS]
    if road := state.draft.road:
        for level in "warning", "error":
            covers = np.zeros(len(road.distance), bool)
            for problem in problems:
                covers[problem.samples] |= problem.level == level
            painter.band(road.left_edge, road.right_edge, covers, theme.rgba(LEVELS[level], 0.55))
    ringed, apart = list[tuple[float, float]](), state.metres(_RING)
    for number, problem in enumerate(problems, 1):
        if problem.xy and all(math.dist(problem.xy, other) > apart for other in ringed):
            colour = LEVELS[problem.level]
            ringed.append(problem.xy)
            painter.ring(problem.xy, _RING, colour)
            painter.label(problem.xy, str(number), colour, (0.75, 0.75), _RING)


def draw_radii(state: EditorState, painter: MapPainter) -> None:
    """Label each corner on its outside. Of labels that overlap, the tightest corner's stays."""
    road = state.draft.road
    if road is None or not state.radii:
        return
    corners = sorted(state.document.analysis.corners, key=lambda corner: corner.radius)
    places = np.reshape([corner.xy for corner in corners], (-1, 2))
    shown = np.flatnonzero(painter.view.rect.holds(painter.view.to_screen(places)))[:_MOST_RADII]
    rows = np.searchsorted(road.distance[:-1], [corners[n].distance for n in shown])
    side = np.where(road.curvature[rows] > 0, -1, 1)[:, None]
    outward = side * road.tangent[rows, ::-1] * (-1, 1)
    edges = np.where(side > 0, road.left_edge[rows], road.right_edge[rows])
    painter.labels(edges, [f"r {corners[n].radius:.0f} m" for n in shown], theme.MUTED, outward, 16)


def draw_scale_bar(state: EditorState, painter: MapPainter) -> None:
    rect, unit, draw = state.view.rect, painter.unit, painter.drawing
    length = round_up(state.metres(70))
    x, y = round(rect.left + 20 * unit), round(rect.bottom - 18 * unit)
    end, ink = x + round(length * state.view.zoom), theme.rgba(theme.TEXT)
    back = (x - 9 * unit, y - 26 * unit), (end + 9 * unit, y + 8 * unit)
    draw.add_rect_filled(*back, theme.rgba(theme.BACKDROP, 0.82), 4 * unit)
    bar = [(x, y - 6 * unit), (x, y), (end, y), (end, y - 6 * unit)]
    draw.add_polyline(list(bar), ink, thickness=2 * unit, flags=0)
    text = f"{length:g} m" if length < 1000 else f"{length / 1000:g} km"
    draw.add_text((x + round(7 * unit), y - round(21 * unit)), ink, text)


def _direction(road: Road, distance: float) -> Floats:
    heading = road.heading(distance)
    return np.array([np.cos(heading), np.sin(heading)])


def _draw_chequers(painter: MapPainter, left: Floats, right: Floats, depth: Floats) -> None:
    count = int(np.clip(np.hypot(*(right - left)) / np.hypot(*depth), 2, 24))
    step, number = (right - left) / count, np.arange(count)[:, None, None]
    square = np.array([0 * step, step, step + depth, 0 * step, step + depth, depth])
    for shade, colour in enumerate((theme.TEXT, theme.BACKDROP)):
        corners = left + number * step - (number + shade) % 2 * depth + square
        painter.fill(corners.reshape(-1, 2), colour)


def update_racing_line(state: EditorState) -> None:
    """Solve the line again after an edit, but not during a drag, which it would slow."""
    finder, document = state.line_solver, state.document
    wanted = state.line and state.draft.road and not document.dragging
    if wanted and finder.update(_solve, state.draft, document.car) and finder.problem:
        state.refuse(f"No racing line: {finder.problem}")


def draw_racing_line(state: EditorState, painter: MapPainter) -> None:
    """The line is grey while it is out of date."""
    if not (state.line and state.draft.road):
        return
    line, car = state.line_solver.line, state.document.car
    if not state.line_solver.knows(state.draft, car):
        if line is not None:
            painter.line(_on_map(line), theme.MUTED, 1.5)
        text = "Racing line: out of date" if line else "Finding the racing line…"
        _caption(painter, text, WARNING)
    elif line is None:
        _caption(painter, "No racing line", theme.BAD)
    else:
        time = format_time(line.lap_time)[:-2]
        _caption(painter, f"Racing line for {theme.shortened(car.name, 200)}: {time}", theme.TEXT)
        _draw_in_colour(line, painter)


def _solve(draft: Draft, car: CarSpec) -> RacingLine:
    return racing_line(Track(draft.spec()), car)


def _on_map(line: RacingLine) -> np.ndarray:
    xy = line.points[:, :2]
    return np.vstack([xy, xy[:1]]) if line.track.closed else xy


def _draw_in_colour(line: RacingLine, painter: MapPainter) -> None:
    xy, doing = _on_map(line), np.digitize(line.acceleration, (SLOWING, GAINING))
    starts = np.flatnonzero(np.diff(doing, prepend=-1))
    for start, end in zip(starts, [*starts[1:], len(xy)], strict=True):
        painter.line(xy[start : end + 1], _COLOURS[doing[start]], 2.5)
    for point in line.braking_points:
        painter.dot(point.position[:2], 3.5, theme.BAD)
        speeds = f"{point.speed / KMH:.0f} → {point.corner_speed / KMH:.0f} km/h"
        heading = line.track.heading(point.track_distance)
        painter.label(point.position[:2], speeds, theme.BAD, (np.sin(heading), -np.cos(heading)))


def _caption(painter: MapPainter, text: str, colour: theme.Colour) -> None:
    rect = painter.view.rect
    top = np.array([rect.middle[0], rect.top])
    painter.label(painter.view.to_map(top), text, colour, towards=(0, -1), gap=_CAPTION_DROP)
