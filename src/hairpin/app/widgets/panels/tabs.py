"""`Panels`: the tabs at the right of the window, for a live race and a replay alike."""

from collections.abc import Callable, Mapping

from imgui_bundle import imgui

from hairpin.app.session.feeds import Feed, ReplayFrames
from hairpin.app.widgets import theme
from hairpin.app.widgets.panels.car_sample import CarSample
from hairpin.app.widgets.panels.engine_and_drag import DragPanel, EnginePanel
from hairpin.app.widgets.panels.plots import LiveHistory, PlotsPanel, ReplayHistory
from hairpin.app.widgets.panels.tyres import TyresPanel
from hairpin.app.widgets.theme import Area
from hairpin.game.series import Series
from hairpin.overlay.frame import Frame
from hairpin.util.errors import InputError, brief, suggest

_READING_TIME = 0.15  # s: figures that changed with every frame would be a blur
_WINDOW = (
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_nav
    | imgui.WindowFlags_.no_focus_on_appearing
)


class Panels:
    """Call `update` in every frame, shown or not, and `draw` to lay out the one that is shown."""

    def __init__(self) -> None:
        self.plots = PlotsPanel()
        tyres, engine, drag = TyresPanel(), EnginePanel(), DragPanel()
        self._tabs: dict[str, Callable[[], None]] = {
            "Tyres": lambda: tyres.draw(self._now, self._held),
            "Engine": lambda: engine.draw(self._now, self._held),
            "Drag": lambda: drag.draw(self._now, self._held, self._units),
            "Plots": lambda: self.plots.draw(self._now, self._history, self._script_plots),
        }
        self._shown: str | None = None
        self._following: tuple[Feed, int, int] | None = None
        self._units = "km/h"
        self._now: CarSample
        self._held: CarSample  # the instant whose figures are written out

    @property
    def titles(self) -> list[str]:
        return list(self._tabs)

    @property
    def shown(self) -> str | None:
        """A tab's title, or None if they are hidden. It may be set in any case: "tyres"."""
        return self._shown

    @shown.setter
    def shown(self, title: str | None) -> None:
        self._shown = None if title is None else self._find(title)

    def add(self, title: str, draw: Callable[[], None]) -> None:
        """`draw` lays out ImGui widgets in the tab, which scrolls if they need it to."""
        self._tabs[title] = draw

    def cycle(self) -> None:
        """Show the next tab, or none after the last."""
        order = [None, *self._tabs, None]
        self.shown = order[order.index(self._shown) + 1]

    def update(
        self, frame: Frame, car: int, feed: Feed, plots: Mapping[str, Series] | None = None
    ) -> None:
        now = CarSample(frame, car, feed.track.ground)
        following = feed, car, 2 * len(now.spec.axles)
        if following != self._following:
            self._following, self._now, self._held = following, now, now
            self._history: LiveHistory | ReplayHistory = (
                ReplayHistory(feed.replay, car)
                if isinstance(feed, ReplayFrames)
                else LiveHistory(feed, following[2])
            )
        frozen = frame.time == self._now.frame.time
        if frozen or abs(frame.time - self._held.frame.time) >= _READING_TIME:
            self._held = now
        self._now, self._script_plots = now, plots or {}
        if isinstance(self._history, LiveHistory):
            self._history.note(now, self.plots.channels)

    def draw(self, area: Area, *, units: str = "km/h") -> None:
        if self._shown is None or self._following is None:
            return
        left, top, width, height = area
        self._units = units
        imgui.set_next_window_pos((left, top))
        imgui.set_next_window_size((width, height))
        imgui.set_next_window_bg_alpha(0.95)
        imgui.begin("Panels", None, _WINDOW)
        self._draw_tabs(self._shown)
        imgui.begin_child(self._shown, window_flags=imgui.WindowFlags_.no_nav)
        self._tabs[self._shown]()
        imgui.end_child()
        imgui.end()

    def _draw_tabs(self, shown: str) -> None:
        with theme.font(14):
            if not imgui.begin_tab_bar("tabs"):
                return
            for title in self._tabs:
                flags = imgui.TabItemFlags_.set_selected if title == shown else 0
                if imgui.begin_tab_item(theme.label(title), None, flags)[0]:
                    imgui.end_tab_item()
                if imgui.is_item_clicked():
                    self.shown = title
            imgui.end_tab_bar()

    def _find(self, title: str) -> str:
        for known in self._tabs:
            if known.lower() == str(title).lower():
                return known
        raise InputError(f"there is no panel {brief(title)}: {suggest(title, self._tabs)}")
