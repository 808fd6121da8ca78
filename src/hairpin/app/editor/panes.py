"""The panes round the map: the toolbars, the hint line, and the side panel."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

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
from hairpin.content.themes import THEME_NAMES, Look
from hairpin.util.units import format_time

_NAVIGATION_HELP = "Wheel: zoom\nRight-drag: pan\nF: see it all\nEnter: drive"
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


class Command(NamedTuple):
    label: str
    tip: str
    run: Callable[[], object]
    enabled: bool = True
    lit: bool = False


class Layout(NamedTuple):
    commands: Rect
    tools: Rect
    side: Rect
    hint: Rect
    graphs: Rect
    map: Rect


def lay_out(graphs_height: float) -> Layout:
    (width, height), unit = imgui.get_io().display_size, theme.scale()
    left, top = round(128 * unit), round(46 * unit)
    right, bottom = width - round(272 * unit), height - round(32 * unit)
    floor = bottom - round(graphs_height * unit)
    return Layout(
        commands=Rect(0, 0, width, top),
        tools=Rect(0, top, left, bottom),
        side=Rect(right, top, width, bottom),
        hint=Rect(0, bottom, width, height),
        graphs=Rect(left, floor, right, bottom),
        map=Rect(left, top, right, floor),
    )


def draw_commands(state: EditorState, groups: Sequence[Sequence[Command]], layout: Layout) -> None:
    """The last group stands over the side panel, with the track's title before it."""
    unit = theme.scale()

    def draw(command: Command, width: float = 0.0) -> None:
        label, tip, run, enabled, lit = command
        if state.widgets.button(label, tip, lit=lit, enabled=enabled, size=(width, 30 * unit)):
            state.defer(run)
        imgui.same_line(spacing=4 * unit)

    with pane("commands", layout.commands, padding=8):
        for group in groups[:-1]:
            for command in group:
                draw(command)
            imgui.same_line(spacing=20 * unit)
        room = layout.side.left - imgui.get_cursor_pos_x()
        title = theme.shortened(state.document.title, room - 90 * unit)
        at = imgui.get_cursor_pos_x(), round(15 * unit)
        text = title + "  ·  not saved" * state.document.dirty
        imgui.get_window_draw_list().add_text(at, theme.rgba(theme.MUTED), text)
        imgui.same_line(layout.side.left + 10 * unit)
        for command in groups[-1]:
            draw(command, (layout.side.size[0] - 16 * unit) / len(groups[-1]) - 4 * unit)


def draw_tools(state: EditorState, tools: Sequence[Tool], chosen: Tool, rect: Rect) -> Tool:
    """Returns the tool that is now chosen."""
    unit, picked = theme.scale(), chosen
    with pane("tools", rect, padding=2):
        imgui.push_style_var(imgui.StyleVar_.button_text_align, imgui.ImVec2(0.0, 0.5))
        for n, tool in enumerate(tools, 1):
            lit, usable = tool is chosen, state.draft.road is not None or not tool.needs_road
            tip = "" if usable else "Draw some road first"
            with theme.font(16, "bold" if lit else "regular"):
                if state.widgets.button(
                    tool.name, tip, lit=lit, enabled=usable, size=(-1, 36 * unit)
                ):
                    picked = tool
            box = state.widgets.places[tool.name]
            ink = theme.rgba(theme.BACKDROP if lit else theme.MUTED, 0.7)
            at = round(box.right - 16 * unit), round(box.middle[1] - 7.5 * unit)
            imgui.get_window_draw_list().add_text(at, ink, str(n % 10))
        imgui.pop_style_var()
        rule()
        with theme.font(14):
            paragraph(_NAVIGATION_HELP)
    return picked


def draw_hint(tool: Tool, rect: Rect) -> None:
    with pane("hint", rect, padding=8):
        theme.write(tool.name, theme.ACCENT, size=16, style="bold")
        imgui.same_line()
        theme.write(tool.hint, size=16)


def draw_side_panel(state: EditorState, tool: Tool, rect: Rect) -> None:
    with pane("side", rect, scrolls=True):
        _draw_summary(state)
        rule()
        heading(tool.name)
        tool.draw_options()
        rule()
        _draw_settings(state)
        rule()
        _draw_problems(state)


def _draw_summary(state: EditorState) -> None:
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
        theme.write(name, theme.MUTED, size=13)
        theme.write(value, size=19, style="bold")
        imgui.end_group()


def _draw_settings(state: EditorState) -> None:
    settings, widgets, surfaces = state.draft.settings, state.widgets, state.draft.surface_names
    heading("Whole track")
    caption("Name")
    renamed, name = imgui.input_text("##name", settings.name)
    widgets.note("Name")
    if renamed:
        state.do_live("rename the track", change, name=name)
    if surface := widgets.pick("Made of", settings.surface, surfaces):
        state.do("change the road's surface", change, surface=surface)
    if surface := widgets.pick("Verges", settings.runoff.surface, surfaces):
        state.do("change the verges", change, runoff={"surface": surface})
    width = widgets.slider("Their width", settings.runoff.width, (0, 40), "%.0f m")
    if width is not None:
        state.do_live("change the verges", change, runoff={"width": width})
    if picked := widgets.pick("Theme", settings.theme, list(THEME_NAMES)):
        state.do("change the theme", change, theme=picked)
    _, hours = Look().settle(settings.theme, settings.time_of_day)
    if (chosen := widgets.slider("Time of day", hours, (0, 24), "%.1f h")) is not None:
        state.do_live("change the time of day", change, time_of_day=round(chosen, 1))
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
