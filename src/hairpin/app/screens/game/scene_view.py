"""`SceneView`: shows a display's scene, as a race with its HUD or as a backdrop."""

from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import partial

from hairpin.api.race.race import Race
from hairpin.app.context import AppContext, InitialView
from hairpin.app.screens.backdrop import Backdrop
from hairpin.app.screens.loading import warm_up_drawing
from hairpin.app.screens.viewer import FixedCamera, Viewer
from hairpin.app.session.feeds import LiveFrames
from hairpin.app.widgets import theme
from hairpin.app.widgets.hud.game_items import draw_game_items
from hairpin.app.widgets.key_card import driving_hints, rescue_advice
from hairpin.app.widgets.panels.script_notes import draw_script_notes
from hairpin.app.widgets.panels.tuning import TuningPanel
from hairpin.content.themes import Look
from hairpin.game.display import Display, Menu, Scene
from hairpin.game.script_file import Choices
from hairpin.overlay.view import View
from hairpin.overlay.world_frames import WorldFrames
from hairpin.util.errors import InputError


class SceneFeed:
    """The frames of one scene. Making it may compile code, and touches no graphics."""

    def __init__(self, scene: Scene) -> None:
        self._made_for = scene.id, scene.racing, scene.cars
        self.cars, source = scene.cars, scene.source
        self.frames: LiveFrames | WorldFrames
        if isinstance(source, Race):
            self.level = source.track
            self.frames = LiveFrames(source, scene.cars if scene.racing else ())
            source.standings()
        else:
            self.level, self.frames = source.model.level, WorldFrames(source)
        self.first_frame = self.frames.frame()

    def close(self) -> None:
        if isinstance(self.frames, LiveFrames):
            self.frames.close()

    def is_of(self, scene: Scene) -> bool:
        return (scene.id, scene.racing, scene.cars) == self._made_for


class SceneView:
    """Each frame: `prepare`, and once that is true `update`, `draw_scene` and `draw_hud`."""

    def __init__(self, context: AppContext, asked: InitialView, *, threaded: bool) -> None:
        self.viewer: Viewer | None = None
        self._backdrop: Backdrop | None = None
        self._context, self._threaded = context, threaded
        self._asked = asked  # for the first race, where it wins over the script's choices
        self._feed: SceneFeed | None = None
        self._warming: tuple[object, Look, Future[None]] | None = None
        self._shown: Display | None = None
        self._hints_for: object = None
        self._live: object = None
        self._choices = Choices()  # the script's, as last acted on

    @property
    def view(self) -> View | None:
        """From where the game is heard."""
        if self.viewer:
            return self.viewer.views[0] if self.viewer.views else None
        return self._backdrop.view if self._backdrop else None

    def prepare(self, feed: SceneFeed | None, look: Look) -> bool:
        """Whether its scenery is ready. If not, it is being laid out on another thread."""
        if feed is None or not self._threaded:
            return True
        look = replace(look, time_of_day=None)  # the light needs no laying out
        if self._warming is None or self._warming[:2] != (feed.level, look):
            self.stop_preparing()
            job = partial(warm_up_drawing, feed.level, feed.first_frame, look)
            self._warming = feed.level, look, self._context.loader.start(job)
        self._warming = feed.level, look, self._warming[2]  # the same level compares at once
        return self._warming[2].done() and self._warming[2].result() is None

    def stop_preparing(self) -> None:
        if self._warming:
            self._warming[2].cancel()
        self._warming = None

    def handle_input(self) -> None:
        if self.viewer:
            self.viewer.handle_input()

    def update(self, display: Display, feed: SceneFeed | None, seconds: float) -> None:
        context, scene = self._context, display.scene
        if scene is None or feed is None:
            self.close()
            return
        is_new, self._shown = display is not self._shown, display
        if feed is not self._feed:
            self._open(scene, feed)
        objects = context.scene.objects(feed.level, context.quality, display.look)
        objects.show_models(display.models)
        for burst in display.particles if is_new else ():
            objects.particles.add(burst)
        for problem in objects.problems:
            context.warn_once(problem)
        camera = (
            FixedCamera(scene.eye, scene.target) if scene.eye and scene.target else scene.camera
        )
        if self.viewer:
            self.viewer.hud.add_events(scene.events if is_new else ())
            self.viewer.camera, self.viewer.look = camera, display.look
            self._update_race(self.viewer, scene, seconds)
        elif self._backdrop:
            aside = isinstance(display.dialog, Menu) and display.dialog.layout == "side"
            car, look = next(iter(scene.cars), 0), display.look
            frame = feed.frames.frame()
            self._backdrop.show(frame, seconds, car=car, camera=camera, aside=aside, look=look)
            context.silence()

    def draw_scene(self) -> None:
        if self.viewer:
            self.viewer.draw_scene()
        elif self._backdrop:
            self._backdrop.draw()

    def draw_hud(self, display: Display) -> None:
        """Ours, and then the game's own. A race's gives way to a dialog."""
        whole = 0, 0, *self._context.window.size
        areas = {None: whole, 0: whole}
        if self.viewer and display.scene:
            if display.dialog:
                return
            self.viewer.draw_gui(display.scene.status, results=False)
            areas |= enumerate(viewport.area for viewport in self.viewer.viewports)
        elif self._backdrop and display.scene and display.scene.caption and not display.loading:
            self._backdrop.caption.draw(display.scene.caption)
        for player, area in areas.items():
            if items := [item for item in display.hud if item.player == player]:
                draw_game_items(items, area, self._context.pictures)

    def close(self) -> None:
        """Show nothing. The next `update` starts afresh."""
        if self.viewer:
            self.viewer.close()
        self._context.silence()
        self.viewer = self._backdrop = self._feed = None

    def _open(self, scene: Scene, feed: SceneFeed) -> None:
        old, viewer, frames = self._feed, self.viewer, feed.frames
        if not (scene.racing and isinstance(frames, LiveFrames)):
            self.close()
            self._backdrop = Backdrop(self._context, feed.level)
        elif (
            viewer
            and old
            and (old.level, old.cars, self._live) == (feed.level, feed.cars, scene.live)
        ):
            viewer.show(frames)  # a restart keeps the cameras and the panels
            for viewport, car in zip(viewer.viewports, scene.cars, strict=True):
                viewport.car = car
        else:
            panel = viewer.panels.shown if viewer else None
            self.close()
            self.viewer = viewer = Viewer(self._context, frames, scene.cars)
            if scene.live:
                viewer.panels.add("Tuning", TuningPanel(scene.live).draw)
                viewer.notes = partial(draw_script_notes, scene.live)
            self._show_panel(viewer, panel)
            self._show_choices(viewer, scene)
        self._feed, self._live, self._hints_for = feed, scene.live, None

    def _update_race(self, viewer: Viewer, scene: Scene, seconds: float) -> None:
        inputs, settings = self._context.inputs, self._context.settings
        viewer.hud.parts, viewer.ghost, viewer.sketch = scene.hud, scene.ghost, scene.sketch
        if scene.live:
            viewer.plots = scene.live.plots
            self._follow_script(viewer, scene.live.choices)
        deltas = dict(zip(scene.cars, scene.deltas, strict=False))
        for player, (viewport, car) in enumerate(zip(viewer.viewports, scene.cars, strict=True)):
            if inputs.pressed("reset", player):
                viewport.car = car
            viewport.delta = deltas.get(viewport.car)
            viewport.rescue = rescue_advice(inputs, player) if viewport.car == car else ""
        viewer.update(seconds, scene.rate > 0, rate=scene.rate)
        if "lines" in viewer.overlays.shown and isinstance(viewer.feed, LiveFrames):
            for problem in viewer.feed.player_lines.update(viewer.frame.specs):
                self._context.notices.show(f"No racing line: {problem}", colour=theme.BAD)

        over, shown = bool(scene.flagged) and all(scene.flagged), "keys" in scene.hud
        state = over, shown, settings.key_card, inputs.keymap.slots("keys")
        if state != self._hints_for:
            self._hints_for = state
            for player, viewport in enumerate(viewer.viewports):
                viewport.key_card = driving_hints(inputs, player, over) if shown else ()

    def _show_choices(self, viewer: Viewer, scene: Scene) -> None:
        """As a race begins: the panel and overlays that were asked for, or else its script's."""
        asked, self._asked = self._asked, InitialView()
        if scene.live is not self._live:
            self._choices = Choices()
        if scene.live:
            self._follow_script(viewer, scene.live.choices)
        if asked.panel:
            self._show_panel(viewer, asked.panel)
        if asked.overlays is not None:
            viewer.overlays.shown = self._context.settings.overlays = asked.overlays

    def _follow_script(self, viewer: Viewer, new: Choices) -> None:
        """Act on an edit to its `PANEL` or its `OVERLAYS`."""
        old, self._choices = self._choices, new
        if new.panel and new.panel != old.panel:
            self._show_panel(viewer, new.panel)
        if new.overlays is not None and new.overlays != old.overlays:
            viewer.overlays.shown = self._context.settings.overlays = new.overlays

    @staticmethod
    def _show_panel(viewer: Viewer, name: str | None) -> None:
        with suppress(InputError):  # a game's race has no tuning
            viewer.panels.shown = name
