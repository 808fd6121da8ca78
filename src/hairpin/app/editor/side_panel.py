"""The panel beside the map: the track's figures, the tool's options, and any trouble."""

import numpy as np
from imgui_bundle import imgui

from hairpin.app.editor.map_layers import LEVELS, MOST_PROBLEMS
from hairpin.app.editor.map_view import Rect
from hairpin.app.editor.model.feature_edits import change
from hairpin.app.editor.model.point_edits import set_closed
from hairpin.app.editor.state import EditorState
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


def draw_side_panel(state: EditorState, tool: Tool, rect: Rect) -> None:
    with pane("side", rect, scrolls=True):
        _draw_figures(state)
        rule()
        heading(tool.name)
        tool.draw_options()
        rule()
        _draw_settings(state)
        rule()
        _draw_problems(state)


def _draw_figures(state: EditorState) -> None:
    analysis, closed = state.document.analysis, state.draft.settings.closed
    tightest = min((corner.radius for corner in analysis.corners), default=None)
    time, metres = analysis.lap_time, analysis.length
    length = f"{metres:.0f} m" if metres < 1000 else f"{metres / 1000:.2f} km"
    cells = {
        "Length": length if state.draft.road else "–",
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


def _draw_settings(state: EditorState) -> None:
    settings, widgets, surfaces = (
        state.draft.settings,
        state.widgets,
        list(state.draft.surface_names),
    )
    heading("Whole track")
    caption("Name")
    renamed, name = imgui.input_text("##name", settings.name)
    widgets.note("Name")
    if renamed:
        state.do_in_drag("rename the track", change, name=name)
    if surface := widgets.pick("Made of", settings.surface, surfaces):
        state.do("change the road's surface", change, surface=surface)
    if surface := widgets.pick("Verges", settings.runoff.surface, surfaces):
        state.do("change the verges", change, runoff={"surface": surface})
    width = widgets.slider("Their width", settings.runoff.width, (0, 40), "%.0f m")
    if width is not None:
        state.do_in_drag("change the verges", change, runoff={"width": width})
    if widgets.tick("Join the ends into a lap", settings.closed):
        state.do("join or part the ends", set_closed, not settings.closed)


def _draw_problems(state: EditorState) -> None:
    analysis = state.document.analysis
    if state.document.changed_on_disk:
        paragraph("Another program has changed the file.", LEVELS["warning"])
        if state.widgets.button("Load those changes", "You can undo this"):
            state.defer(state.document.reload)
    if analysis.drivable:
        flawed = any(problem.level == "warning" for problem in analysis.problems)
        theme.write("It can be driven, but:" if flawed else "Ready to drive.", theme.GOOD)
    untold = dict(_ADVICE)
    for number, problem in enumerate(analysis.problems[:MOST_PROBLEMS], 1):
        placed = problem.xy is not None
        paragraph(f"{number}. " * placed + problem.message, LEVELS[problem.level])
        state.widgets.note(f"Problem {number}")
        if placed and imgui.is_item_clicked():
            state.view.centre = np.array(problem.xy)
            state.view.zoom = max(state.view.zoom, _CLOSE_UP * theme.scale())
        if placed:
            imgui.set_item_tooltip("Click to go there")
        if advice := untold.pop(problem.kind, None):
            paragraph(advice)
    if (more := len(analysis.problems) - MOST_PROBLEMS) > 0:
        paragraph(f"And {more} more.")
    for note in state.document.notes:
        paragraph(note)
