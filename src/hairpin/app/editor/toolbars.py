"""The bars round the map: commands above it, tools to its left, and a hint below."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from imgui_bundle import imgui

from hairpin.app.editor.map_view import Rect
from hairpin.app.editor.state import EditorState
from hairpin.app.editor.tools.tool import Tool
from hairpin.app.editor.widgets import pane, rule
from hairpin.app.widgets import theme
from hairpin.app.widgets.theme import paragraph

_NAVIGATION_HELP = "Wheel: zoom\nRight-drag: pan\nF: see it all\nEnter: drive"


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
        with theme.font(16, "bold"):
            theme.write(tool.name, theme.ACCENT)
        imgui.same_line()
        with theme.font(16):
            theme.write(tool.hint)
