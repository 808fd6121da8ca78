"""Gives each car its colour, and places its body and wheel models where a frame has them."""

import operator
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from hairpin.api.cars.readings import Pose
from hairpin.app.render.cars.dimensions import CarDimensions
from hairpin.app.render.cars.liveries import Livery, liveries
from hairpin.app.render.cars.own_model import OwnModel
from hairpin.app.render.cars.styles import SPOKES, body_mesh, wheel_mesh
from hairpin.app.render.cars.wheel_turns import wheel_orientations
from hairpin.app.render.instancing import InstancedModel
from hairpin.app.render.renderer import Renderer
from hairpin.content.cars.car_model import CarModel
from hairpin.content.cars.spec import CarSpec
from hairpin.content.scenery.mesh import Mesh
from hairpin.core.math.rotations import rotate
from hairpin.overlay.frame import Frame
from hairpin.util.arrays import Bools, Floats, Ints

# Past half the gap between spokes in one frame, a wheel would seem to stand still or run back.
_MOST_TURN = 0.4 * 2 * np.pi / SPOKES
_LAMP_GLOW, _TAIL_GLOW = 5.0, 0.9  # when braking, and at night
_FRAMES_BETWEEN_REFITS = 10  # a body takes longer than a frame to build, and sliders are dragged
_GHOST_COLOUR, _GHOST_OPACITY = (0.7, 0.9, 1.0), 0.4
_NOWHERE = np.empty((0, 3))
_Rows = dict[InstancedModel, Ints | slice]  # the rows of the frame that each model shows


class Shapes(NamedTuple):
    """What one car is drawn with. Its own model takes the place of the body, or of both."""

    body: InstancedModel | None
    wheel: InstancedModel | None
    own: OwnModel | None


class ModelCache:
    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._models: dict[Hashable, InstancedModel] = {}
        self._own: dict[tuple[CarModel, bool], OwnModel] = {}
        self.problems: list[str] = []

    def models_for(self, specs: Sequence[CarSpec], looks: Sequence[Livery]) -> list[Shapes]:
        """The shapes of each car, shared where they are alike. All others are freed."""
        keys = [(id(spec), look.is_repainted) for spec, look in zip(specs, looks, strict=True)]
        distinct = dict(zip(keys, zip(specs, looks, strict=True), strict=True))
        self.problems = list(dict.fromkeys(look.problem for look in looks if look.problem))
        shapes = {key: self._shapes(*car) for key, car in distinct.items()}
        used = {model for one in shapes.values() for model in one}
        for key in [key for key, model in self._models.items() if model not in used]:
            self._renderer.remove_model(self._models.pop(key))
        for file in [file for file, own in self._own.items() if own not in used]:
            self._own.pop(file).release()
        return [shapes[key] for key in keys]

    def _shapes(self, spec: CarSpec, look: Livery) -> Shapes:
        dims = CarDimensions.of(spec)
        body = wheel = own = None
        if look.model:
            key = look.model, look.is_repainted
            if key not in self._own:
                self._own[key] = OwnModel(self._renderer, *key)
            own = self._own[key]
        else:
            body = self._built(dims, lambda: body_mesh(dims))
        if not (own and own.has_wheels):
            wheel = self._built(dims.style, lambda: wheel_mesh(dims.style))
        return Shapes(body, wheel, own)

    def _built(self, key: Hashable, build: Callable[[], Mesh]) -> InstancedModel:
        if key not in self._models:
            self._models[key] = self._renderer.add_model(build())
        return self._models[key]


class CarModels:
    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self.cache = ModelCache(renderer)
        self._specs: Sequence[CarSpec] = ()
        self._present = b""
        self._bodies: _Rows = {}
        self._wheels: _Rows = {}
        self._own: dict[OwnModel, Ints] = {}  # the rows of the frame that each is fitted to
        self._colours = self._sizes = _NOWHERE
        self._turned, self._owners = np.zeros(0), b""
        self._wait = 0  # frames until changed settings may be shown

    def show(self, frame: Frame, dt: float) -> None:
        """`dt` is the time since the last frame, and is negative in a rewind."""
        same = frame.specs is self._specs or (
            len(frame.specs) == len(self._specs)
            and all(map(operator.is_, frame.specs, self._specs))
        )
        self._wait -= 1
        if frame.present.tobytes() != self._present or frame.wheels.car.tobytes() != self._owners:
            self._assign_models(frame)
        elif not same and (
            self._wait <= 0 or _appearances(frame.specs) != _appearances(self._specs)
        ):
            self._assign_models(frame)
            self._wait = _FRAMES_BETWEEN_REFITS
        self._turned += np.minimum(np.maximum(frame.wheels.spin * dt, -_MOST_TURN), _MOST_TURN)
        self._place(frame, self._colours, self._bodies, self._wheels, frame.present)

    def show_only(self, frame: Frame, car: int) -> None:
        """Show one car of the last frame as if there were no others."""
        cars, owners = np.arange(len(frame.specs)), frame.wheels.car
        wheels = np.arange(len(owners))
        self._place(
            frame,
            np.broadcast_to(liveries([frame.specs[car]])[0].colour, self._colours.shape),
            {model: cars[rows][cars[rows] == car] for model, rows in self._bodies.items()},
            {model: wheels[rows][owners[rows] == car] for model, rows in self._wheels.items()},
            frame.present & (cars == car),
        )

    def _place(
        self, frame: Frame, colours: Floats, body_rows: _Rows, wheel_rows: _Rows, shown: Bools
    ) -> None:
        braking = _LAMP_GLOW * np.minimum(frame.brake * 10, 1.0)
        braking += _TAIL_GLOW * self._renderer.daylight.lamps
        for model, rows in body_rows.items():
            model.place(
                frame.position[rows],
                frame.orientation[rows],
                colours=colours[rows],
                glow=braking[rows],
            )
        for own, cars in self._own.items():
            own.place(frame, cars, np.flatnonzero(shown[cars]), self._turned, colours, braking)
        wheels = frame.wheels
        bodies = frame.orientation.take(wheels.car, axis=0)
        turns = wheel_orientations(bodies, wheels.steer_angle, self._turned)
        for model, rows in wheel_rows.items():
            model.place(wheels.hub[rows], turns[rows], scales=self._sizes[rows])

    def _assign_models(self, frame: Frame) -> None:
        self._specs, self._present = tuple(frame.specs), frame.present.tobytes()
        looks = liveries(frame.specs, frame.players, frame.stored_models)
        shapes, owners = self.cache.models_for(frame.specs, looks), frame.wheels.car
        self._bodies, self._wheels, self._own, self._owners = {}, {}, {}, owners.tobytes()
        for body, wheel, own in shapes:
            if body is not None and body not in self._bodies:
                self._bodies[body] = _rows_of(frame.present & [s.body is body for s in shapes])
            if wheel is not None and wheel not in self._wheels:
                fitted = frame.present & [one.wheel is wheel for one in shapes]
                self._wheels[wheel] = _rows_of(fitted[owners])
            if own is not None and own not in self._own:
                self._own[own] = np.flatnonzero([one.own is own for one in shapes])
                own.fit([frame.specs[car] for car in self._own[own]])
        self._colours = np.reshape([look.colour for look in looks], (-1, 3))
        widths = np.array([spec.wheels.width for spec in frame.specs])[owners]
        self._sizes = np.column_stack([frame.wheels.radius, widths, frame.wheels.radius])
        self._turned = np.resize(self._turned, len(owners))


class GhostCar:
    """A lap's record holds only the body's pose, so its wheels are shown at rest."""

    def __init__(self, renderer: Renderer) -> None:
        self.cache = ModelCache(renderer)
        self._spec: CarSpec | None = None
        self._shapes = Shapes(None, None, None)
        self._hubs = self._sizes = _NOWHERE

    def show(self, spec: CarSpec, pose: Pose[float], opacity: float = 1.0) -> None:
        if spec is not self._spec:
            self._spec, self._shapes = spec, self.cache.models_for([spec], liveries([spec]))[0]
            if self._shapes.own:
                self._shapes.own.fit([spec])
            radii = np.repeat(spec.wheel_radii, 2)
            self._hubs = np.column_stack([spec.wheel_mounts[:, :2], radii - spec.centre_height])
            self._sizes = np.column_stack([radii, np.full_like(radii, spec.wheels.width), radii])
        (body, wheel, own), turn = self._shapes, pose.orientation
        opacity *= _GHOST_OPACITY
        if own is not None:
            own.place_at_rest(pose.position, turn, _GHOST_COLOUR, opacity)
        if body is not None:
            body.place(pose.position, turn, colours=_GHOST_COLOUR, glow=0.0, opacity=opacity)
        if wheel is not None:
            hubs = pose.position + self._hubs @ np.array([rotate(turn, axis) for axis in np.eye(3)])
            wheel.place(hubs, turn, scales=self._sizes, opacity=opacity)

    def hide(self) -> None:
        body, wheel, own = self._shapes
        if own is not None:
            own.hide()
        for model in filter(None, (body, wheel)):  # one that is hidden already counts as false
            model.place(_NOWHERE)


def _rows_of(chosen: Bools) -> Ints | slice:
    return slice(None) if chosen.all() else np.flatnonzero(chosen)


def _appearances(specs: Sequence[CarSpec]) -> list[object]:
    return [spec.appearance for spec in specs]
