"""Showing what a script says, and what is wrong with it or with the car's file."""

from imgui_bundle import imgui

from hairpin.app.widgets import theme
from hairpin.app.widgets.theme import Area
from hairpin.game.live_reload import LiveReload
from hairpin.util.user_code.loading import Fault

_WIDEST = 520
_MOST_FAULTS = 3
_MOST_LINES = 8  # of the script's own text
_FLAGS = (
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.no_inputs
    | imgui.WindowFlags_.always_auto_resize
    | imgui.WindowFlags_.no_focus_on_appearing
)


def draw_script_notes(live: LiveReload, area: Area) -> float:
    """In the bottom left of `area`. Returns the height that it takes."""
    faults, message = live.faults, live.message
    notice = live.notice
    if faults:  # an earlier version's result would be taken for this one's
        message = notice = ""
    if not (faults or message or notice):
        return 0.0
    left, top, width, height = area
    widest = min(width, _WIDEST * theme.scale())
    imgui.set_next_window_pos(imgui.ImVec2(left, top + height), 0, imgui.ImVec2(0, 1))
    imgui.set_next_window_size_constraints(imgui.ImVec2(0, 0), imgui.ImVec2(widest, height))
    imgui.begin("##script notes", None, _FLAGS)
    imgui.push_text_wrap_pos(widest - imgui.get_style().window_padding.x)
    for fault in faults[:_MOST_FAULTS]:
        _draw_fault(fault)
    if faults:
        more = len(faults) - _MOST_FAULTS
        lead = f"And {more} more. " if more > 0 else ""
        theme.write(f"{lead}The game goes on. Save the file to try again.", theme.MUTED, size=13)
    if message:
        theme.write("\n".join(message.split("\n")[:_MOST_LINES]))
    if notice:
        theme.write(notice, theme.GOOD)
    imgui.pop_text_wrap_pos()
    taken = imgui.get_window_height()
    imgui.end()
    return taken


def _draw_fault(fault: Fault) -> None:
    with theme.font(style="bold"):
        theme.write(fault.place, theme.BAD)
    if fault.source:
        theme.write(fault.source, theme.ACCENT, size=14, style="mono")
    theme.write(fault.message)
    if fault.hint:
        theme.write(f"Hint: {fault.hint}", theme.GOOD)
    imgui.spacing()
