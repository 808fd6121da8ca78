"""The panel beside the map: the track's figures, the tool's options, and any trouble."""

import numpy as np
from imgui_bundle import imgui

from hairpin.app.editor.desk import Desk
from hairpin.app.editor.map_view import Rect
from hairpin.app.editor.model.feature_edits import change
from hairpin.app.editor.model.point_edits import set_closed
from hairpin.app.editor.note_layers import LEVELS, MOST_TROUBLES
from hairpin.app.editor.tools.tool import Tool
from hairpin.app.editor.widgets import caption, heading, pane, rule
from hairpin.app.widgets import theme
from hairpin.app.widgets.theme import paragraph
from hairpin.util.units import format_time

_CLOSE_UP = 5.0  # pixels to the metre
_ADVICE = {
    "unfinished": "Click on the map with the Road tool.",
    "tight": "Spread its points out, or make the road narrower.",
    "narrow": "Drag its edges out with the Width tool.",
    "steep": "Flatten it with the Hills tool.",
    "crossing": "Raise one road with the Hills tool, or move them apart.",
    "overlap": "Drag the points apart with the Road tool.",
    "pit_lane": "Drag its ends with the Pit lane tool.",
}


def draw_side_panel(desk: Desk, tool: Tool, rect: Rect) -> None:
    with pane("side", rect, scrolls=True):
        _draw_figures(desk)
        rule()
        heading(tool.name)
        tool.draw_options()
        rule()
        _draw_settings(desk)
        rule()
        _draw_troubles(desk)


def _draw_figures(desk: Desk) -> None:
    figures, closed = desk.document.figures, desk.draft.settings.closed
    tightest = min((corner.radius for corner in figures.corners), default=None)
    time, metres = figures.lap_time, figures.length
    length = f"{metres:.0f} m" if metres < 1000 else f"{metres / 1000:.2f} km"
    cells = {
        "Length": length if desk.draft.road else "–",
        "Lap, about" if closed else "Run, about": format_time(time)[:-2] if time else "–",
        "Tightest": "–" if tightest is None else f"r {tightest:.0f} m",
    }
    for n, (name, value) in enumerate(cells.items()):
        if n:
            imgui.same_line((10 + 88 * n) * theme.scale())
        imgui.begin_group()
        with theme.font(13):
            theme.write(name, theme.MUTED)
        with theme.font(19, "bold"):
            theme.write(value)
        imgui.end_group()


def _draw_settings(desk: Desk) -> None:
    settings, widgets, surfaces = desk.draft.settings, desk.widgets, list(desk.draft.surface_names)
    heading("Whole track")
    caption("Name")
    renamed, name = imgui.input_text("##name", settings.name)
    widgets.note("Name")
    if renamed:
        desk.slide("rename the track", change, name=name)
    if surface := widgets.pick("Made of", settings.surface, surfaces):
        desk.do("change the road's surface", change, surface=surface)
    if surface := widgets.pick("Verges", settings.runoff.surface, surfaces):
        desk.do("change the verges", change, runoff={"surface": surface})
    width = widgets.slider("Their width", settings.runoff.width, (0, 40), "%.0f m")
    if width is not None:
        desk.slide("change the verges", change, runoff={"width": width})
    if widgets.tick("Join the ends into a lap", settings.closed):
        desk.do("join or part the ends", set_closed, not settings.closed)


def _draw_troubles(desk: Desk) -> None:
    figures = desk.document.figures
    if desk.document.changed_on_disk:
        paragraph("Another program has changed the file.", LEVELS["warning"])
        if desk.widgets.button("Load those changes", "You can undo this"):
            desk.later(desk.document.reload)
    if figures.drivable:
        flawed = any(trouble.level == "warning" for trouble in figures.troubles)
        theme.write("It can be driven, but:" if flawed else "Ready to drive.", theme.GOOD)
    untold = dict(_ADVICE)
    for number, trouble in enumerate(figures.troubles[:MOST_TROUBLES], 1):
        placed = trouble.xy is not None
        paragraph(f"{number}. " * placed + trouble.message, LEVELS[trouble.level])
        desk.widgets.note(f"Trouble {number}")
        if placed and imgui.is_item_clicked():
            desk.view.centre = np.array(trouble.xy)
            desk.view.zoom = max(desk.view.zoom, _CLOSE_UP * theme.scale())
        if placed:
            imgui.set_item_tooltip("Click to go there")
        if advice := untold.pop(trouble.kind, None):
            paragraph(advice)
    if (more := len(figures.troubles) - MOST_TROUBLES) > 0:
        paragraph(f"And {more} more.")
    for note in desk.document.notes:
        paragraph(note)
