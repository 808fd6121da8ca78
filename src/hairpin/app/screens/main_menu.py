"""`MenuScreen`: choose a race, while the chosen car laps the chosen track behind."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from hairpin.api.race.race import Race
from hairpin.app.context import AppContext, BaseScreen
from hairpin.app.editor.screen import EditorScreen
from hairpin.app.platform.sdl import SdlEvent
from hairpin.app.screens.driving import DrivingScreen
from hairpin.app.screens.loading import draw_progress, draw_title, load_race, warm_up
from hairpin.app.screens.menu_preview import Preview, shade_column
from hairpin.app.screens.online.join import JoinScreen
from hairpin.app.screens.settings_menu import WIDTH, Menu, choice
from hairpin.app.widgets import theme
from hairpin.app.widgets.menu_list import Row, titles
from hairpin.content.cars.loading import load_car, preset_names
from hairpin.content.track.load import built_in_tracks
from hairpin.core.rules.settings import MAX_LAPS
from hairpin.game.playground.race_setup import MAX_RIVALS, RaceSetup
from hairpin.util.errors import InputError

_MARGIN = 44.0
_RIVALS = (0, 1, 2, 3, 5, 7, 9, 11, 15, 19)
_LAPS = (0, 1, 2, 3, 5, 10, 20, 50)
_SKILLS = {0.1: "Gentle", 0.4: "Steady", 0.7: "Quick", 0.85: "Fast", 1.0: "Flat out"}


class MenuScreen(BaseScreen):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.list = Menu(context)
        self.preview: Preview | None = None
        # A file that was last raced stays on offer.
        self._cars = list(dict.fromkeys([*preset_names(), context.settings.car]))
        self._tracks = dict.fromkeys([*built_in_tracks(), context.settings.track])
        self._own_tracks: tuple[str, ...] = ()
        self._wanted: object = None  # the track and the car that are chosen
        self._previewed: object = None  # and those that `preview` shows
        self._loading: Future[Race] | None = None

    @property
    def busy(self) -> bool:
        """Whether the chosen track and car are still being made ready to show."""
        return bool(self._loading) and (not self.preview or self._previewed != self._wanted)

    def handle(self, event: SdlEvent) -> None:
        self.list.handle(event)
        super().handle(event)  # last, or the Esc that cancels a rebinding would leave its page too

    def update(self, seconds: float) -> None:
        super().update(seconds)
        self._update_tracks()
        if self.list.update(self._rows):
            self.list.focus = len(self._rows()) - 1  # Esc offers Quit, but doesn't take it
        if self.context.app.screens[-1:] == [self]:  # after the list, which may change the choice
            self._update_preview()
        if self.preview:
            self.preview.update(seconds)

    def draw_scene(self) -> None:
        if self.preview:
            self.preview.draw_scene()

    def draw_gui(self) -> None:
        if self.list.settings:
            self.list.settings.draw()
        else:
            self._draw_column()
            if self.preview and not self.busy:
                self.preview.draw_facts()
        super().draw_gui()

    def _rows(self) -> list[Row]:
        settings = self.context.settings
        pick: Callable[..., Row] = partial(choice, settings)
        return [
            Row("Drive", self._drive),
            pick("Car", "car", self._cars, _titled(self._cars, settings.car)),
            pick("Track", "track", list(self._tracks), _titled(self._tracks, settings.track)),
            pick("Rivals", "rivals", _RIVALS, lambda count: str(count or "None")),
            pick("Their pace", "skill", list(_SKILLS), lambda s: _SKILLS.get(s, f"{s:.0%}")),
            pick("Laps", "laps", _LAPS, lambda count: str(count or "Free practice")),
            pick("Players", "players", (1, 2), lambda n: "One" if n == 1 else "Two, split screen"),
            Row("Join a race", partial(self._open, JoinScreen)),
            Row("Make a track", partial(self._open, EditorScreen)),
            self.list.settings_row,
            Row("Quit", self.context.app.quit),
        ]

    def _open(self, screen: Callable[[AppContext], BaseScreen]) -> None:
        self._forget_preview()
        self.preview = None
        self.context.app.push(screen(self.context))

    def _drive(self) -> None:
        settings = self.context.settings
        try:
            car = load_car(settings.car)
        except InputError as error:
            self.context.warn(error)
            return
        setup = RaceSetup(
            settings.track,
            car,
            settings.car,
            rivals=min(settings.rivals, MAX_RIVALS),
            laps=min(settings.laps, MAX_LAPS) or None,
            players=settings.players,
            skill=settings.skill,
        )
        self.context.save_settings()
        self._forget_preview()
        self.preview = None
        load_race(self.context, setup, partial(DrivingScreen, self.context, setup))

    def _update_tracks(self) -> None:
        if self._own_tracks != (own := self.context.settings.my_tracks):
            self._own_tracks = own
            self._tracks |= dict.fromkeys(filter(os.path.isfile, own))

    def _update_preview(self) -> None:
        settings = self.context.settings
        wanted = _version(settings.track), _version(settings.car)
        if self._wanted != wanted or (self.preview and self.preview.over and not self._loading):
            self._forget_preview()
            job = partial(_make_preview, settings.track, settings.car)
            self._wanted, self._loading = wanted, self.context.loader.start(job)
        elif self._loading and self._loading.done():
            done, self._loading = self._loading, None
            try:
                self.preview, self._previewed = Preview(self.context, done.result()), wanted
            except InputError as error:
                self.preview = None
                self.context.warn(error)

    def _forget_preview(self) -> None:
        if self._loading:
            self._loading.cancel()
        self._wanted = self._loading = None

    def _draw_column(self) -> None:
        size, unit = imgui.get_io().display_size, theme.scale()
        edge = (WIDTH + 2 * _MARGIN) * unit
        if self.busy:  # what is behind is the last choice
            dim = theme.rgba(theme.BACKDROP, 0.85)
            imgui.get_background_draw_list().add_rect_filled((0, 0), size, dim)
        shade_column(edge - _MARGIN * unit)
        plain = imgui.WindowFlags_.no_background
        with theme.box("menu", (edge / 2, size.y / 2), (0.5, 0.5), plain):
            draw_title()
            theme.write("Drive it. See the maths. Change it live.", theme.MUTED, size=17)
            imgui.dummy((0, 16 * unit))
            self.list.draw(self._rows(), WIDTH * unit)
            imgui.dummy((0, 6 * unit))
            theme.write("↑ ↓  choose      ← →  change      Enter  go", theme.MUTED)
        if self.busy:
            with theme.box("progress", ((edge + size.x) / 2, size.y / 2), (0.5, 0.5), plain):
                draw_progress(self.context.loader.progress, WIDTH * unit)


def _make_preview(track: str, car: str) -> Race:
    return warm_up(RaceSetup(track, load_car(car), rivals=2, skill=1.0, self_driving=True))


def _titled(offered: Iterable[str], chosen: str) -> Callable[[str], str]:
    return titles([*offered, chosen]).__getitem__


def _version(source: str) -> tuple[str, int]:
    """A built-in name or a path, and when that file was last written."""
    try:
        return source, Path(source).stat().st_mtime_ns
    except (OSError, ValueError):
        return source, 0
