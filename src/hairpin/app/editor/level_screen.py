"""`LevelScreen`: drawing a route over a picture of a level from above."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

import numpy as np
from imgui_bundle import imgui

from hairpin.app.context import AppContext, BaseScreen
from hairpin.app.editor.file_dialogs import Question
from hairpin.app.editor.map_view import MapPainter, MapView, Rect
from hairpin.app.editor.model.route_draft import RouteDraft
from hairpin.app.editor.screen import TryOutScreen, key_name
from hairpin.app.editor.widgets import INFO, WARNING, Widgets, heading, pane, rule
from hairpin.app.platform.sdl import SdlEvent, sdl2
from hairpin.app.widgets import theme
from hairpin.app.widgets.theme import paragraph
from hairpin.content.cars.loading import load_car
from hairpin.content.level import Level
from hairpin.content.levels.level_file import LevelSpec
from hairpin.game.app.runner import Runner
from hairpin.game.playground.main import one_race
from hairpin.game.playground.race_setup import RaceSetup
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

_HELP = (
    "Click along the road, in the order that it is driven. The points may be rough.\n\n"
    "Drag: move a point\nClick on a leg: add one there\nRight-click: remove one\n"
    "Wheel: zoom\nRight-drag: pan"
)
_PANEL, _REACH = 272, 10.0  # pixels: the panel's width, and to pick a point
_PICTURE_WIDTH = 1000  # pixels at most
_ZOOM_STEP = 1.2
_LEFT, _RIGHT = 0, 1


class LevelScreen(BaseScreen):
    """The route is fitted, and the picture redrawn, on the loader's thread."""

    def __init__(self, context: AppContext, draft: RouteDraft) -> None:
        super().__init__(context)
        self.draft, self.view, self.widgets = draft, MapView(), Widgets()
        self.level: Level | None = None
        self.problem = ""
        self.question: Question | None = None
        self._fitted: LevelSpec | None = None  # the options that `level` or `problem` is for
        self._fitting: tuple[LevelSpec, Future[Level]] | None = None
        self._picture: tuple[int, Floats] | None = None  # its texture, and two corners on the map
        self._painting: tuple[Floats, tuple[int, int], Future[bytes]] | None = None
        self._held: int | None = None  # the point that is being dragged
        self._moved = self._panned = False
        self._deferred: list[Callable[[], object]] = [self._see_it_all]
        self._keys: dict[str, Callable[[], object]] = {
            "Ctrl+S": self.save,
            "Ctrl+Z": draft.undo,
            "Ctrl+Y": draft.redo,
            "Ctrl+Shift+Z": draft.redo,
            "F": self._see_it_all,
            "Return": self._drive,
        }

    @property
    def is_fitted(self) -> bool:
        return self._fitted == self.draft.options

    def defer(self, action: Callable[[], object]) -> None:
        self._deferred.append(action)

    def handle(self, event: SdlEvent) -> None:
        super().handle(event)
        is_free = self.question is None and self._held is None
        if event.type == sdl2.SDL_KEYDOWN and is_free and key_name(event) in self._keys:
            self.defer(self._keys[key_name(event)])

    def update(self, seconds: float) -> None:
        super().update(seconds)
        self.context.silence()
        width, height = imgui.get_io().display_size
        self.view.reframe(Rect(0, 0, width - round(_PANEL * theme.scale()), height))
        actions, self._deferred = self._deferred, []
        try:
            for action in actions:
                action()
        except InputError as error:
            self.context.warn(error)
        if self in self.context.app.screens:
            self._use_mouse()
            self._keep_picture_fresh()
            self._keep_route_fitted()

    def draw_gui(self) -> None:
        self._draw_map()
        self._draw_panel()
        if self.question and self.question.draw(self):
            self.question = None
        super().draw_gui()

    def save(self) -> None:
        self.draft.save()
        self.context.notices.show(f"Saved {self.draft.path.name}", topic="editor")

    def blocks_quit(self) -> bool:
        def leave(save: bool) -> None:
            if save:
                self.save()
            self.context.app.pop()
            self.context.app.ask_to_quit()

        if self.draft.dirty:
            answers = {"Save": partial(leave, True), "Don't save": partial(leave, False)}
            text = f"{self.draft.path.name} has changes that are not saved."
            self.question = Question("Save the route?", text, {**answers, "Cancel": None})
        return self.draft.dirty

    def close(self) -> None:
        if self._picture:
            self.context.window.gui.remove_picture(self._picture[0])
        self._picture = None

    def _see_it_all(self) -> None:
        self.view.fit(np.vstack([self.draft.extent, self.draft.points[:, :2]]))

    def _drive(self) -> None:
        if not (self.is_fitted and self.level):
            raise InputError("There is no route to drive yet.")
        setup = RaceSetup(self.level, load_car(self.context.settings.car))
        self.context.app.push(TryOutScreen(self.context, partial(Runner, one_race(setup))))

    def _use_mouse(self) -> None:
        io, draft, view = imgui.get_io(), self.draft, self.view
        mouse = np.array(io.mouse_pos)
        xy, reach = view.to_map(mouse), _REACH * theme.scale() / view.zoom
        if self._held is not None:
            if imgui.is_mouse_dragging(_LEFT):
                if not self._moved:
                    draft.begin_move()
                self._moved = True
                draft.move(self._held, xy)
            self._held = self._held if imgui.is_mouse_down(_LEFT) else None
            return
        if io.want_capture_mouse or not view.rect.holds(mouse):
            return
        if io.mouse_wheel:
            view.zoom_at(mouse, _ZOOM_STEP**io.mouse_wheel)
        gaps = np.hypot(*(draft.points[:, :2] - xy).T)
        hot = int(gaps.argmin()) if len(gaps) and gaps.min() < reach else None
        if imgui.is_mouse_clicked(_LEFT):
            self._held, self._moved = draft.add(xy, reach) if hot is None else hot, hot is None
        elif imgui.is_mouse_clicked(_RIGHT):
            self._panned = False
        elif imgui.is_mouse_dragging(_RIGHT):
            view.pan(tuple(io.mouse_delta))
            self._panned = True
        elif imgui.is_mouse_released(_RIGHT) and not self._panned and hot is not None:
            draft.remove(hot)

    def _keep_route_fitted(self) -> None:
        if self._fitting and self._fitting[1].done():
            (self._fitted, job), self._fitting = self._fitting, None
            try:
                self.level, self.problem = job.result(), ""
            except InputError as error:
                self.level, self.problem = None, str(error)
            if self.level and not self.draft.is_shown(self._fitted):
                self.draft.show(self._fitted, self.level)
        if not (self._fitting or self.is_fitted) and self._held is None:
            options = self.draft.options
            self._fitting = options, self.context.loader.start(partial(self.draft.build, options))

    def _keep_picture_fresh(self) -> None:
        if self._painting and self._painting[2].done():
            (corners, size, job), self._painting = self._painting, None
            self.close()
            self._picture = self.context.window.gui.add_picture(size, job.result()), corners
        rect = self.view.rect
        corners = self.view.to_map([(rect.left, rect.bottom), (rect.right, rect.top)])
        if not self._painting and not (self._picture and np.allclose(self._picture[1], corners)):
            shrink = min(_PICTURE_WIDTH / rect.size[0], 1.0)
            size = max(round(rect.size[0] * shrink), 1), max(round(rect.size[1] * shrink), 1)
            paint = partial(self.draft.picture, corners[0], corners[1], size)
            self._painting = corners, size, self.context.loader.start(paint)

    def _draw_map(self) -> None:
        drawing, rect = imgui.get_background_draw_list(), self.view.rect
        painter, points = MapPainter(self.view, drawing), self.draft.points[:, :2]
        drawing.add_rect_filled(rect[:2], rect[2:], theme.rgba(theme.BACKDROP))
        if self._picture:
            (left, bottom), (right, top) = self.view.to_screen(self._picture[1]).tolist()
            drawing.add_image(imgui.ImTextureRef(self._picture[0]), (left, top), (right, bottom))
        if level := self.level:
            for edge in level.clear_road.edges():
                painter.line(edge[:, :2], INFO, 2.0)
            left, right = level.widths(0.0)
            painter.line(level.point(0.0, np.array([left, -right]))[:, :2], theme.TEXT, 4.0)
            arrow = level.point(np.array([3.0, 5.5, 3.0]), np.array([1.2, 0.0, -1.2]))
            painter.line(arrow[:, :2], theme.TEXT, 3.0)
        if len(points):
            painter.line(points, theme.ACCENT, 1.0)
            painter.dots(self.view.to_screen(points), 4.0, theme.ACCENT)

    def _draw_panel(self) -> None:
        draft, (width, height) = self.draft, imgui.get_io().display_size
        with pane("side", Rect(self.view.rect.right, 0, width, height), scrolls=True):
            heading(theme.label(draft.path.name) + "  ·  not saved" * draft.dirty)
            for label, tip, action in (
                ("Save", "Ctrl+S", self.save),
                ("Undo", "Ctrl+Z", draft.undo),
                ("Clear", "Remove every point", draft.clear),
                ("Drive", "Enter", self._drive),
            ):
                if self.widgets.button(label, tip, lit=label == "Drive"):
                    self.defer(action)
                imgui.same_line()
            imgui.new_line()
            for label, name in ("A closed lap", "closed"), ("The other way round", "reverse"):
                if self.widgets.tick(label, value := getattr(draft.options, name)):
                    self.defer(partial(draft.change, **{name: not value}))
            rule()
            paragraph(_HELP)
            rule()
            if not self.is_fitted:
                paragraph("Fitting the route to the road...")
            elif self.level:
                narrowest = self.level.clear_road.min_width
                summary = f"{self.level.length:.0f} m long, and {narrowest:.1f} m at its narrowest"
                paragraph(summary, theme.TEXT)
                for warning in self.level.warnings:
                    paragraph(warning, WARNING)
            elif draft.options.route:
                paragraph(self.problem, theme.BAD)
            else:
                paragraph("No route was found in the model. Click to draw one.", WARNING)
