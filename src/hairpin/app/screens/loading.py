"""The loading screen, and the warm-up that compiles code before a race is shown."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Generic

from imgui_bundle import imgui

from hairpin.api.race.race import Race
from hairpin.app.context import AppContext, BaseScreen
from hairpin.app.platform.main_loop import Screen
from hairpin.app.render.cars.wheel_turns import wheel_orientations
from hairpin.app.render.culling import compile_culling
from hairpin.app.session.feeds import Feed, LiveFrames
from hairpin.app.session.loader import Result
from hairpin.app.widgets import theme
from hairpin.app.widgets.overlays import compile_overlays
from hairpin.content.scenery.layout import landscape_of
from hairpin.game.playground.race_setup import RaceSetup
from hairpin.overlay.cameras import CAMERAS, Camera
from hairpin.overlay.overlays import OverlaySet
from hairpin.overlay.sketch import Sketch
from hairpin.record.best_laps.database import BestLaps
from hairpin.util.errors import InputError

_WIDTH = 440.0
_FIRST_RUN = "Compiling the physics for this computer. It takes half a minute, the first time only."


class LoadingScreen(BaseScreen, Generic[Result]):
    """If the job raises `InputError`, it is shown as a notice, or raised with `must_load`."""

    def __init__(
        self,
        context: AppContext,
        job: Callable[[], Result],
        then: Callable[[Result], Screen],
        *,
        must_load: bool = False,
    ) -> None:
        super().__init__(context)
        self._must_load = must_load
        self._job, self._then = context.loader.start(job), then

    def update(self, seconds: float) -> None:
        super().update(seconds)
        app = self.context.app
        if self.context.inputs.pressed("menu"):
            app.pop()
        elif self._job.done():
            try:
                app.replace(self._then(self._job.result()))
            except InputError as error:
                if self._must_load:
                    raise
                self.context.warn(error)
                app.pop()

    def draw_gui(self) -> None:
        size = imgui.get_io().display_size
        flags = imgui.WindowFlags_.no_background
        with theme.box("loading", (size.x / 2, size.y / 2), (0.5, 0.5), flags):
            draw_title()
            draw_progress(self.context.loader.progress, _WIDTH * theme.scale())
        super().draw_gui()

    def close(self) -> None:
        self._job.cancel()


def load_race(
    context: AppContext, setup: RaceSetup, then: Callable[[Race], Screen], must_load: bool = False
) -> None:
    """Show progress until the race is ready, and then the screen that `then` makes for it."""
    context.app.push(LoadingScreen(context, partial(warm_up, setup), then, must_load=must_load))


def warm_up(setup: RaceSetup) -> Race:
    """Make the race, having run all the compiled code that playing and showing it will need."""
    race = setup.make_race()
    race.standings()  # the drivers plan their lines
    trial = replace(setup, track=race.track, rivals=1, players=1, self_driving=True).make_race()
    feed = LiveFrames(trial)
    BestLaps().watch(trial)
    trial.advance(0.05)
    trial.rescue(0)
    trial.restore(trial.snapshot())
    warm_up_drawing(feed)
    return race


def warm_up_drawing(feed: Feed) -> None:
    """Lay out the scenery, and run the compiled code of the HUD, the cameras and the overlays."""
    frame, sketch = feed.frame(), Sketch()
    feed.standings()
    landscape_of(feed.track)
    feed.track.locate(feed.track.point(0.0))
    if frame.present.any():
        car = int(frame.present.argmax())
        for name in CAMERAS:
            Camera(name, feed.track).view(frame, (16, 9), car)
        OverlaySet(feed.track, "all", "km/h").add_shapes(sketch, frame, car)
    compile_overlays()
    compile_culling()
    wheel_orientations(frame.orientation, frame.steer_angle, frame.steer_angle)


def draw_title() -> None:
    """The name, under a bend of road."""
    unit, draw = theme.scale(), imgui.get_window_draw_list()
    x, y = imgui.get_cursor_screen_pos()
    for colour, thickness in (theme.ACCENT, 11.0), (theme.BACKDROP, 1.5):
        draw.path_line_to((x, y + 17 * unit))
        draw.path_arc_to((x + 34 * unit, y + 31 * unit), 14 * unit, -math.pi / 2, math.pi / 2)
        draw.path_line_to((x + 14 * unit, y + 45 * unit))
        draw.path_stroke(theme.rgba(colour), thickness=thickness * unit)
    imgui.set_cursor_screen_pos((x + 66 * unit, y))
    theme.write("hairpin", size=58, style="italic")


def draw_progress(progress: float | None, width: float, doing: str = "Laying the track") -> None:
    """A bar that fills as code is compiled, and otherwise sweeps to and fro."""
    unit = theme.scale()
    fraction = -imgui.get_time() if progress is None else progress
    imgui.progress_bar(fraction, (width, 6 * unit), "")
    theme.paragraph(doing if progress is None else _FIRST_RUN, width=width)
