"""Loading pictures, and the warm-up that compiles code before a race is shown."""

import math
from collections.abc import Callable
from typing import Generic

from imgui_bundle import imgui

from hairpin.app.context import AppContext, BaseScreen
from hairpin.app.platform.main_loop import Screen
from hairpin.app.render.cars.wheel_turns import wheel_orientations
from hairpin.app.render.culling import compile_culling
from hairpin.app.session.loader import Result
from hairpin.app.widgets import theme
from hairpin.app.widgets.hud.painter import CENTRE, FAINT, RIGHT, HudPainter
from hairpin.app.widgets.overlays import compile_overlays
from hairpin.app.widgets.pictures import Picture
from hairpin.content.level import Level
from hairpin.content.scenery.landscape import landscape_of
from hairpin.content.themes import Look
from hairpin.overlay.cameras import CAMERAS, Camera
from hairpin.overlay.frame import Frame
from hairpin.overlay.overlays import OverlaySet
from hairpin.overlay.sketch import Sketch
from hairpin.util.errors import InputError

_WIDTH, _LABEL_WIDTH, _ICON = 440.0, 260.0, 112.0
_SWEEP = 0.3  # of the bar's length
_FIRST_RUN = "Compiling the physics for this computer. It takes half a minute, the first time only."


class LoadingScreen(BaseScreen, Generic[Result]):
    """It gives way to the screen that `then` makes, if any.

    If the job raises `InputError`, it is shown as a notice, or raised with `must_load`.
    """

    def __init__(
        self,
        context: AppContext,
        job: Callable[[], Result],
        then: Callable[[Result], Screen | None],
        *,
        doing: str | None = None,
        must_load: bool = False,
    ) -> None:
        super().__init__(context)
        self._doing, self._must_load = doing, must_load
        self._job, self._then = context.loader.start(job), then

    def update(self, seconds: float) -> None:
        super().update(seconds)
        app = self.context.app
        if self.context.inputs.pressed("menu"):
            app.pop()
        elif self._job.done():
            try:
                screen = self._then(self._job.result())
            except InputError as error:
                if self._must_load:
                    raise
                self.context.warn(error)
                screen = None
            app.replace(screen) if screen else app.pop()

    def draw_gui(self) -> None:
        draw_loading(self.context.window.title, self._doing, self.context.loader.progress)
        super().draw_gui()

    def close(self) -> None:
        self._job.cancel()


def warm_up_drawing(level: Level, frame: Frame, look: Look | None = None) -> None:
    """Lay out the scenery, and run the compiled code of the HUD, the cameras and the overlays."""
    landscape_of(level, look)
    if frame.present.any():
        car = int(frame.present.argmax())
        for name in CAMERAS:
            Camera(name, level).view(frame, (16, 9), car)
        if level.has_route:
            level.locate(level.point(0.0))
            OverlaySet(level, "all", "km/h").add_shapes(Sketch(), frame, car)
    compile_overlays()
    compile_culling()
    wheel_orientations(frame.orientation, frame.steer_angle, frame.steer_angle)


def draw_loading(
    title: str, doing: str | None, progress: float | None, icon: Picture | None = None
) -> None:
    """The game's icon and title over a bar, in the middle of a darkened window."""
    painter = _darken(0.85)
    x, y = painter.width / 2, painter.height / 2
    if icon:
        wide, high = icon.fitted(_ICON, _ICON)
        painter.picture(icon.texture, x - wide / 2, y - 84 - high, wide, high)
    name = painter.fit(title, 58, painter.width - 64, "italic")
    painter.text(x, y - 40, name, 58, style="italic", align=CENTRE)
    _draw_bar(painter, x - _WIDTH / 2, y + 6, _WIDTH, progress)
    for n, line in enumerate(painter.wrap(_words(doing, progress), 17, _WIDTH, "regular")[:3]):
        painter.text(x, y + 36 + 21 * n, line, 17, theme.MUTED, "regular", CENTRE)
    painter.flush()


def draw_loading_label(doing: str | None, progress: float | None, *, dim: bool) -> None:
    """In the top right corner, while a menu goes on working. `dim` hides an outdated scene."""
    painter = _darken(0.85 * dim)
    right, lines = painter.width - 28, painter.wrap(_words(doing, progress), 16, _LABEL_WIDTH)[:4]
    painter.box(
        right - _LABEL_WIDTH - 14, 14, _LABEL_WIDTH + 28, 40 + 20 * len(lines), theme.BACKDROP
    )
    _draw_bar(painter, right - _LABEL_WIDTH, 28, _LABEL_WIDTH, progress)
    for n, line in enumerate(lines):
        painter.text(right, 54 + 20 * n, line, 16, align=RIGHT)
    painter.flush()


def _darken(opacity: float) -> HudPainter:
    painter = HudPainter.of_window()
    painter.box(0, 0, painter.width, painter.height, (*theme.BACKDROP[:3], opacity), 0)
    return painter


def _words(doing: str | None, progress: float | None) -> str:
    return doing or "Loading" if progress is None else _FIRST_RUN


def _draw_bar(painter: HudPainter, x: float, y: float, wide: float, progress: float | None) -> None:
    """It fills as code is compiled, and otherwise sweeps to and fro."""
    start = (1 - _SWEEP) * (1 - math.cos(3 * imgui.get_time())) / 2
    start, length = (start, _SWEEP) if progress is None else (0.0, progress)
    painter.box(x, y, wide, 6, FAINT, 3)
    painter.box(x + start * wide, y, length * wide, 6, theme.ACCENT, 3)
