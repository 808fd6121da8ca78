"""`Backdrop`: a race or a world that is only looked at, as behind a menu or at a podium."""

from dataclasses import replace

import numpy as np

from hairpin.app.context import AppContext
from hairpin.app.screens.viewer import FixedCamera
from hairpin.app.widgets.hud.caption import Caption
from hairpin.content.level import Level
from hairpin.content.themes import Look
from hairpin.overlay.cameras import Camera
from hairpin.overlay.frame import Frame
from hairpin.overlay.view import View

_SWING = 0.02  # screen heights of a mouse's drag, each second
_ASIDE = 0.2  # of the window's width: the subject is drawn clear of a menu at the side
_OVERVIEW = np.array([-30.0, -22.0, 14.0])  # m from the start, for a world with no car


class Backdrop:
    """Each frame: `show`, and then `draw`. The orbit camera circles its car slowly."""

    def __init__(self, context: AppContext, level: Level) -> None:
        self._context, self._level = context, level
        self._camera = Camera("orbit", level)
        self._camera.drag(-0.85, -0.1)  # from low down, in front
        self._camera.zoom(-1)
        self._car: int | None = None
        self.caption = Caption(level)
        self.view: View | None = None
        context.scene.clear()

    def show(
        self,
        frame: Frame,
        seconds: float,
        *,
        car: int = 0,
        camera: str | FixedCamera | None = None,
        aside: bool = False,
        look: Look | None = None,
    ) -> None:
        """`aside` puts the subject to the right of a menu's column."""
        self.frame, size = frame, self._context.window.size
        self._context.scene.objects(self._level, self._context.quality, look).show(frame)
        present = np.flatnonzero(frame.present).tolist()
        self._car = car if car in present else next(iter(present), None)
        if isinstance(camera, FixedCamera):
            view, subject = camera.view(size), np.array(camera.target)
        elif self._car is None:
            subject = self._level.point(0.0) if self._level.has_route else np.zeros(3)
            view = View.looking_at(subject + _OVERVIEW, subject, size)
        else:
            self._camera.name = camera or "orbit"
            self._camera.drag(_SWING * min(seconds, 0.1), 0.0)
            view, subject = self._camera.view(frame, size, self._car), frame.position[self._car]
        if aside:
            ahead = float((subject - view.position) @ view.forward)
            step = view.right * _ASIDE * size[0] * ahead / view.scale
            view = replace(view, position=view.position - step)
        self.view = view

    def draw(self) -> None:
        if self.view:
            self._context.scene.draw(self.view, self._context.window.target, self.frame, self._car)
