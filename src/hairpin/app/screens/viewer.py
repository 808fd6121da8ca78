"""`Viewer`: shows any feed, with its cameras, HUD, overlays, panels and sound."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui

from hairpin.api.cars.readings import Pose
from hairpin.app.context import AppContext
from hairpin.app.session.feeds import Feed
from hairpin.app.widgets import theme
from hairpin.app.widgets.hud.hud import FreeSpace, Hud
from hairpin.app.widgets.key_card import Hint, draw_key_card
from hairpin.app.widgets.overlays import OverlayLayer
from hairpin.app.widgets.panels.tabs import Panels
from hairpin.app.widgets.theme import Area
from hairpin.content.cars.spec import CarSpec
from hairpin.content.themes import Look
from hairpin.game.display import Vector
from hairpin.game.series import Series
from hairpin.overlay.cameras import CAMERAS, Camera
from hairpin.overlay.overlays import OVERLAYS
from hairpin.overlay.sketch import Sketch
from hairpin.overlay.view import View

_PANEL_SHARE = 0.32  # of the width, beside a split screen
_STEP_ASIDE = 0.09  # of the width
_GAP = 6.0
_DIVIDER = 2  # pixels between the halves of a split screen


class FixedCamera(NamedTuple):
    eye: Vector
    target: Vector

    def view(self, size: tuple[int, int]) -> View:
        return View.looking_at(self.eye, self.target, size, near=0.3)


@dataclass
class Viewport:
    """One player's part of the window, and its camera."""

    camera: Camera
    car: int  # the one that it follows
    area: tuple[int, int, int, int] = (0, 0, 1, 1)  # left, top, width and height, in pixels
    delta: float | None = None  # for the HUD, in place of the car's own
    key_card: Sequence[Hint] = ()  # its player's own keys, which come before the viewer's
    rescue: str = ""  # how to rescue the car, if it is its player's own


class Viewer:
    """Each frame: `handle_input`, `update`, `draw_scene`, `draw_gui`. Two cars split the screen.

    `ghost`, `sketch`, `plots` and `key_card` are shown too, for whoever sets them. `notes` draws in
    the foot of the area that it is given, and returns the height that it has taken.
    """

    def __init__(self, context: AppContext, feed: Feed, watched: Sequence[int] = (0,)) -> None:
        self._context, settings = context, context.settings
        camera = settings.camera if settings.camera in CAMERAS else CAMERAS[0]
        self.viewports = [Viewport(Camera(camera, feed.track), car) for car in watched]
        self.camera: str | FixedCamera | None = None  # with one, the player has no choice
        self.look: Look | None = None
        self.panels = Panels()
        self.ghost: tuple[CarSpec, Pose[float]] | None = None
        self.sketch: Sketch | None = None
        self.plots: Mapping[str, Series] = {}
        self.key_card: Sequence[Hint] = ()
        self.notes: Callable[[Area], float] = lambda area: 0.0
        self.views: list[View] = []
        self.room: FreeSpace | None = None  # what the HUD left free when it was last drawn
        self._start(feed, [name for name in settings.overlays if name in OVERLAYS])

    def show(self, feed: Feed) -> None:
        """Go on to another feed of the same track, with the same cameras, overlays and panels."""
        self._start(feed, self.overlays.shown)

    def handle_input(self) -> None:
        """Act on this frame's keys and mouse."""
        inputs = self._context.inputs
        for action, player in inputs.presses:
            if action in inputs.keymap.actions and not inputs.keymap.actions[action].is_own:
                self._act(action, self.viewports[min(player, len(self.viewports) - 1)])
        io = imgui.get_io()
        if self._developing and not io.want_capture_mouse:
            viewport = next(filter(_is_under_mouse, self.viewports[:0:-1]), self.viewports[0])
            if io.mouse_wheel:
                viewport.camera.zoom(io.mouse_wheel)
            if imgui.is_mouse_dragging(0) or imgui.is_mouse_dragging(1):
                viewport.camera.name = "orbit"
                viewport.camera.drag(*(pixels / viewport.area[3] for pixels in io.mouse_delta))

    def update(self, seconds: float, playing: bool = True, *, rate: float = 1.0) -> None:
        """Read the feed's present frame. `rate` is how fast its time runs, for the sound."""
        context = self._context
        self.frame = frame = self.feed.frame()
        self._share_out_window()
        for viewport in self.viewports:
            if not frame.present[viewport.car]:
                viewport.car = self._car_after(viewport.car)
        if frame.present.any():
            self.views = [self._view_from(viewport) for viewport in self.viewports]
        objects = context.scene.objects(self.feed.track, context.quality, self.look)
        objects.show(frame, ghost=self.ghost)
        for problem in objects.problems:
            context.warn_once(problem)
        if not self._developing:
            self.overlays.shown, self.panels.shown = (), None
        elif frame.present.any():
            self.panels.update(frame, self.viewports[0].car, self.feed, plots=self.plots)
        if context.sound and self.views:
            cars = [viewport.car for viewport in self.viewports]
            context.sound.update(frame, cars, self.views[0], rate=rate if playing else 0.0)

    def draw_scene(self) -> None:
        scene, target = self._context.scene, self._context.window.target
        for viewport, view in zip(self.viewports, self.views, strict=False):
            scene.draw(view, target, self.frame, viewport.car, viewport.area[:2])

    def draw_gui(self, status: str = "", *, results: bool = True) -> None:
        """`status` says how time is running, if not as usual."""
        if not self.frame.present.any():
            self.notes((0, 0, *self._context.window.size))
            return
        units, ports, rooms = self._context.settings.units, self.viewports, []
        draw_hud = partial(self.hud.draw, self.frame, units=units, results=results)
        self.overlays.units = units
        for port, view in zip(ports, self.views, strict=False):
            self.overlays.draw(self.frame, view, port.car, port.area[:2], self.sketch)
            rooms.append(draw_hud(port.car, port.area, delta=port.delta, rescue=port.rescue))
        if not rooms:
            return
        self.room = rooms[0]
        notes, panel = self._draw_notes_and_legends(rooms)
        self.panels.draw(panel, units=units)
        cards = [self._draw_bottom(*pair, status) for pair in zip(ports, rooms, strict=True)]
        self.overlays.avoid = [notes, *cards, *(area for room in rooms for area in room.taken)]
        if self.panels.shown:
            self.overlays.avoid.append(panel)

    def close(self) -> None:
        self._context.silence()
        self._context.scene.clear()

    @property
    def _developing(self) -> bool:
        return self._context.inputs.keymap.developer_keys

    def _start(self, feed: Feed, overlays: Iterable[str]) -> None:
        self.feed, self.frame = feed, feed.frame()
        self.hud = Hud(feed)
        self.overlays = OverlayLayer(feed, tuple(overlays))
        self._context.scene.clear()

    def _act(self, action: str, viewport: Viewport) -> None:
        notices, settings = self._context.notices, self._context.settings
        if action == "camera" and self.camera is None:
            settings.camera = viewport.camera.next()
            advice = ": drag to turn, scroll to zoom" if settings.camera == "orbit" else ""
            advice *= self._developing
            notices.show(f"{settings.camera.capitalize()} camera{advice}", topic="camera")
        elif action == "next_car":
            viewport.car = self._car_after(viewport.car)
            notices.show(f"Watching {self.frame.names[viewport.car]}", topic="camera")
        elif action == "panels":
            self.panels.cycle()
        elif action == "key_card":
            settings.key_card = not settings.key_card
        elif action == "all_overlays":
            self.overlays.shown = settings.overlays = () if self.overlays.shown else tuple(OVERLAYS)
        elif action.startswith("overlay_"):
            self.overlays.toggle(tuple(OVERLAYS)[int(action.removeprefix("overlay_")) - 1])
            settings.overlays = self.overlays.shown

    def _view_from(self, viewport: Viewport) -> View:
        if isinstance(self.camera, FixedCamera):
            return self.camera.view(viewport.area[2:])
        viewport.camera.name = self.camera or viewport.camera.name
        view = viewport.camera.view(self.frame, viewport.area[2:], viewport.car)
        if viewport.camera.name != "orbit" or not self.panels.shown or len(self.viewports) > 1:
            return view
        # Seen side on, the car would reach under the panel, so the camera steps to the right.
        depth = (self.frame.position[viewport.car] - view.position) @ view.forward
        across = 2 * depth * math.tan(view.fov / 2) * view.size[0] / view.size[1]
        return replace(view, position=view.position + _STEP_ASIDE * across * view.axes[0])

    def _draw_notes_and_legends(self, rooms: Sequence[FreeSpace]) -> tuple[Area, Area]:
        """The notes keep clear of the cars. Returns what they cover, and the room for a panel."""
        column, lefts = self._panel_column(), [room.left for room in rooms]
        left, top, width, height = column or lefts[-1]
        if len(rooms) > 1 and not column:  # astride the divider
            left, width = rooms[0].right[0], left + width - rooms[0].right[0]
            height = min(height, rooms[0].right[1] + rooms[0].right[3] - top)
        taken = self.notes((left, top, width, height))
        above = max(height - taken - _GAP * theme.scale(), 1.0) if taken else height
        if not column:
            lefts[-1] = (*lefts[-1][:3], above)
        self.overlays.draw_legends(*lefts)
        panel = (left, top, width, above) if column else rooms[-1].right
        return (left, top + height - taken, width, taken), panel

    def _car_after(self, car: int) -> int:
        present = np.flatnonzero(self.frame.present).tolist() or [car]
        return int(next((n for n in present if n > car), present[0]))

    def _panel_column(self) -> Area | None:
        """Half of a split screen is too narrow to share, so there a panel stands beside both."""
        if len(self.viewports) == 1 or not self.panels.shown:
            return None
        (width, height), gap = self._context.window.size, _GAP * theme.scale()
        left, wide = (1 - _PANEL_SHARE) * width, _PANEL_SHARE * width
        return left + gap, gap, wide - 2 * gap, height - 2 * gap

    def _share_out_window(self) -> None:
        (width, height), count = self._context.window.size, len(self.viewports)
        stacked = self._panel_column() is not None
        share = max(((height if stacked else width) - _DIVIDER * (count - 1)) // count, 1)
        for n, viewport in enumerate(self.viewports):
            start = n * (share + _DIVIDER)
            if stacked:
                viewport.area = 0, start, max(round((1 - _PANEL_SHARE) * width), 1), share
            else:
                viewport.area = start, 0, share, height

    def _draw_bottom(self, viewport: Viewport, room: FreeSpace, status: str) -> Area:
        """Returns what it has covered."""
        left, top, width, height = room.bottom
        middle, bottom = left + width / 2, top + height
        floor = draw_key_card([*viewport.key_card, *self.key_card], middle, bottom, width)
        if status:
            floor = draw_key_card([((), status)], middle, floor - 4, width, theme.ACCENT)
        self._context.notices.floor = self._context.window.size[1] - floor
        return left, floor, width, bottom - floor


def _is_under_mouse(viewport: Viewport) -> bool:
    x, y = imgui.get_mouse_pos()
    return bool(x >= viewport.area[0] and y >= viewport.area[1])
