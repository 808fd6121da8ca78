"""The editor's buttons, sliders and panes."""

from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import imgui

from hairpin.app.editor.map_view import Rect
from hairpin.app.widgets import theme

WARNING: theme.Colour = (1.0, 0.80, 0.25, 1.0)
INFO: theme.Colour = (0.45, 0.75, 1.0, 1.0)
PANE: theme.Colour = (0.07, 0.085, 0.115, 1.0)


class Widgets:
    """Draws the editor's widgets, and records where each was last drawn, by its label."""

    def __init__(self) -> None:
        self.places: dict[str, Rect] = {}

    def note(self, label: str) -> None:
        self.places[label] = Rect(*imgui.get_item_rect_min(), *imgui.get_item_rect_max())

    def button(
        self,
        label: str,
        tip: str = "",
        *,
        lit: bool = False,
        enabled: bool = True,
        size: tuple[float, float] = (0, 0),
    ) -> bool:
        col = imgui.Col_
        inks = {col.button: theme.ACCENT, col.button_hovered: WARNING, col.text: theme.BACKDROP}
        for part, colour in inks.items() if lit else ():
            imgui.push_style_color(part, theme.rgba(colour))
        imgui.begin_disabled(not enabled)
        clicked = imgui.button(theme.label(label), imgui.ImVec2(*size))
        imgui.end_disabled()
        imgui.pop_style_color(len(inks) * lit)
        self.note(label)
        if tip and imgui.begin_item_tooltip():
            theme.write(tip)
            imgui.end_tooltip()
        return clicked

    def tick(self, label: str, value: bool) -> bool:
        """Returns whether it was clicked."""
        clicked, _ = imgui.checkbox(label, value)
        self.note(label)
        return clicked

    def slider(
        self, label: str, value: float, limits: tuple[float, float], form: str, *, log: bool = False
    ) -> float | None:
        """Returns the new value, if there is one. Ctrl and a click lets it be typed."""
        caption(label)
        flags = imgui.SliderFlags_.clamp_on_input | (imgui.SliderFlags_.logarithmic if log else 0)
        for part in imgui.Col_.slider_grab, imgui.Col_.slider_grab_active:
            imgui.push_style_color(part, theme.rgba(theme.ACCENT, 0.45))  # the figure shows through
        changed, value = imgui.slider_float(f"##{label}", value, *limits, form, flags)
        imgui.pop_style_color(2)
        self.note(label)
        return round(value, 3) if changed else None

    def pick(self, label: str, value: str, choices: list[str]) -> str | None:
        caption(label)
        picked = None
        opened = imgui.begin_combo(f"##{label}", theme.label(value), imgui.ComboFlags_.height_large)
        if not opened:
            self.note(label)
            return None
        for choice in choices:
            if imgui.selectable(theme.label(choice), choice == value)[0]:
                picked = choice
            self.note(f"{label}: {choice}")
        imgui.end_combo()
        return picked


def caption(label: str) -> None:
    """Name the field that comes next, which fills the rest of the line."""
    imgui.align_text_to_frame_padding()
    theme.write(label, theme.MUTED)
    imgui.same_line(92 * theme.scale())
    imgui.set_next_item_width(-1)


def heading(text: str) -> None:
    theme.write(text, size=17, style="bold")


def rule() -> None:
    imgui.spacing()
    imgui.separator()
    imgui.spacing()


@contextmanager
def pane(name: str, rect: Rect, *, scrolls: bool = False, padding: float = 10.0) -> Iterator[None]:
    """A window that is fixed along the map's edge."""
    kind, unit = imgui.WindowFlags_, theme.scale()
    flags = kind.no_title_bar | kind.no_resize | kind.no_move | kind.no_nav
    flags |= 0 if scrolls else kind.no_scrollbar | kind.no_scroll_with_mouse
    imgui.set_next_window_pos(rect[:2])
    imgui.set_next_window_size(rect.size)
    imgui.push_style_var(imgui.StyleVar_.window_rounding, 0.0)
    imgui.push_style_var(imgui.StyleVar_.window_min_size, imgui.ImVec2(1, 1))
    imgui.push_style_var(imgui.StyleVar_.window_padding, imgui.ImVec2(10 * unit, padding * unit))
    imgui.push_style_color(imgui.Col_.window_bg, theme.rgba(PANE))
    imgui.begin(name, None, flags)
    imgui.pop_style_color()
    imgui.pop_style_var(3)
    try:
        yield
    finally:
        imgui.end()
