"""`LoadingScreen`: shows progress while a race is made, and then gives way to it."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from imgui_bundle import imgui

from hairpin.app import theme
from hairpin.app.lineup import Lineup
from hairpin.app.live_frames import LiveFrames
from hairpin.app.loop import Screen
from hairpin.app.stage import Stage, StageScreen
from hairpin.app.strokes import compile_strokes
from hairpin.base.errors import InputError
from hairpin.overlay.cameras import Camera
from hairpin.overlay.sketch import Sketch
from hairpin.race.race import Race
from hairpin.record.best_laps import BestLaps

_WIDTH = 440.0
_FIRST_RUN = (
    "Compiling the physics for this computer. It takes about a minute, the first time only."
)


class LoadingScreen(StageScreen):
    """If the race can't be made, the screen beneath gets a notice; `must_load` raises instead."""

    def __init__(
        self,
        stage: Stage,
        lineup: Lineup,
        then: Callable[[Race], Screen],
        *,
        must_load: bool = False,
    ) -> None:
        super().__init__(stage)
        self._must_load = must_load
        self._race, self._then = stage.loader.start(partial(rehearse, lineup)), then

    def update(self, seconds: float) -> None:
        super().update(seconds)
        app = self.stage.app
        if self.stage.inputs.pressed("menu"):
            app.pop()
        elif self._race.done():
            try:
                app.replace(self._then(self._race.result()))
            except InputError as error:
                if self._must_load:
                    raise
                self.stage.complain(error)
                app.pop()

    def draw_gui(self) -> None:
        size = imgui.get_io().display_size
        flags = imgui.WindowFlags_.no_background
        with theme.box("loading", (size.x / 2, size.y / 2), (0.5, 0.5), flags):
            draw_title()
            draw_progress(self.stage.loader.progress, _WIDTH * theme.scale())
        super().draw_gui()

    def close(self) -> None:
        self._race.cancel()


def rehearse(lineup: Lineup) -> Race:
    """Make the race, having run all the compiled code that playing and showing it will need."""
    race = lineup.make_race()
    race.standings()  # the drivers plan their lines
    trial = replace(lineup, track=race.track, rivals=1, players=1, self_driving=True).make_race()
    feed, sketch = LiveFrames(trial), Sketch()
    BestLaps().watch(trial)
    trial.advance(0.05)
    trial.rescue(0)
    trial.restore(trial.snapshot())
    sketch.to_screen(Camera("chase", race.track).view(feed.frame(), (16, 9)))
    compile_strokes()
    return race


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
    with theme.font(58, "italic"):
        theme.write("hairpin")


def draw_progress(progress: float | None, width: float) -> None:
    """A bar that fills as code is compiled, and otherwise sweeps to and fro."""
    unit = theme.scale()
    fraction = -imgui.get_time() if progress is None else progress
    imgui.progress_bar(fraction, (width, 6 * unit), "")
    imgui.push_text_wrap_pos(imgui.get_cursor_pos_x() + width)
    theme.write("Laying the track" if progress is None else _FIRST_RUN, theme.MUTED)
    imgui.pop_text_wrap_pos()
