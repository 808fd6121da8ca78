"""`Scene`: a track's renderer, with the cars, props and tyre effects that move in it."""

import math
from collections.abc import Iterator, Sequence

import moderngl
import numpy as np

from hairpin.api.cars.readings import Pose
from hairpin.app.render.cars.models import CarModels, GhostCar
from hairpin.app.render.particles import Particles
from hairpin.app.render.props import Props
from hairpin.app.render.renderer import Renderer
from hairpin.app.render.textured.items import ModelItems
from hairpin.app.render.tyre_effects import TyreEffects
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.themes import Look
from hairpin.game.display import ModelItem
from hairpin.overlay.car_effects import headlamps
from hairpin.overlay.frame import Frame
from hairpin.overlay.view import View


class MovingObjects:
    """Call `show` once for each frame, and then have the renderer draw any number of views.

    It runs on the frame's time, so it pauses, slows and rewinds with the race.
    """

    def __init__(self, renderer: Renderer) -> None:
        self._items = ModelItems(renderer)
        self._cars, self._ghost = CarModels(renderer), GhostCar(renderer)
        self._props, self.effects = Props(renderer), TyreEffects(renderer)
        self._renderer, self.particles = renderer, Particles(renderer)
        self._time: float | None = None

    @property
    def problems(self) -> list[str]:
        """A message for each model that could not be read."""
        return self._cars.cache.problems + self._items.problems

    def show_models(self, items: Sequence[ModelItem]) -> None:
        """A game's own models. They stay until the next call."""
        self._items.show(items)
        self._props.replace([item.replaces for item in items if item.replaces])

    def show(self, frame: Frame, ghost: tuple[CarSpec, Pose[float]] | None = None) -> None:
        dt = self._show_bodies(frame)
        self.effects.show(frame, dt)
        self.particles.show(frame, dt)
        if ghost is not None and (opacity := _ghost_opacity(frame, *ghost)) > 0:
            self._ghost.show(*ghost, opacity)
        else:
            self._ghost.hide()

    def show_each_alone(self, frame: Frame) -> Iterator[int]:
        """Yield each car while it is the only one shown.

        Smoke and marks have no owner, so none are made unless the frame has just one car.
        """
        dt = self._show_bodies(frame)
        if len(frame.specs) == 1:
            self.effects.show(frame, dt)
        for car in range(len(frame.specs)):
            self._cars.show_only(frame, car)
            yield car

    def release(self) -> None:
        """Remove everything from the renderer. Call it before releasing the renderer."""
        self._cars.cache.models_for([], [])
        self._ghost.cache.models_for([], [])
        self._items.release()
        self._props.release()
        self.effects.release()
        self.particles.release()
        self._renderer.set_headlamps(np.zeros((0, 7)))

    def _show_bodies(self, frame: Frame) -> float:
        """Place the cars and props, and return the time since the last frame."""
        dt = 0.0 if self._time is None else frame.time - self._time
        self._time = frame.time
        self._cars.show(frame, dt)
        self._props.show(frame)
        if self._renderer.daylight.lamps > 0:
            self._renderer.set_headlamps(headlamps(frame))
        return dt


def _ghost_opacity(frame: Frame, spec: CarSpec, pose: Pose[float]) -> float:
    """A ghost fades as a car nears it, since the two would flicker and hide the road."""
    gaps = ((frame.position[frame.present] - pose.position) ** 2).sum(axis=1)
    return min(math.sqrt(gaps.min(initial=math.inf)) / spec.body.length * 1.25 - 0.1, 1.0)


class Scene:
    """Keeps its renderer for as long as the same track is shown at the same quality."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._made_for: tuple[object, str] | None = None
        self._renderer: Renderer | None = None
        self._objects: MovingObjects | None = None

    def objects(self, track: Level, quality: str, look: Look | None = None) -> MovingObjects:
        if self._renderer is None or self._made_for != (track.drawing_key, quality):
            self.close()
            self._renderer = Renderer(self._ctx, track, quality, look)
        self._made_for = track.drawing_key, quality
        self._renderer.set_look(look or Look())
        self._objects = self._objects or MovingObjects(self._renderer)
        return self._objects

    def draw(
        self,
        view: View,
        target: moderngl.Framebuffer,
        frame: Frame,
        car: int | None,
        corner: tuple[int, int] = (0, 0),
    ) -> None:
        """Draw what `objects` last showed, with the finest shadows at `car`."""
        if self._renderer:
            focus = view.position if car is None else frame.position[car]
            ahead = float(np.fmax((focus - view.position) @ view.forward, 0.0))
            self._renderer.draw(view, target, corner, time=frame.time, focus=ahead)

    def clear(self) -> None:
        """Take away the cars, their smoke and their skid marks."""
        if self._objects:
            self._objects.release()
        self._objects = None

    def close(self) -> None:
        self.clear()
        if self._renderer:
            self._renderer.release()
        self._renderer = None
