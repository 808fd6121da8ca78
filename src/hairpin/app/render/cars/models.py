"""Gives each car its colour, and places its body and wheel models where a frame has them."""

import math
import operator
from collections.abc import Hashable, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np

from hairpin.api.cars.readings import Pose
from hairpin.app.render.cars.dimensions import CarDimensions
from hairpin.app.render.cars.gltf import fit_model, read_model
from hairpin.app.render.cars.styles import SPOKES, body_mesh, wheel_mesh
from hairpin.app.render.instancing import InstancedModel
from hairpin.app.render.renderer import Renderer
from hairpin.content.cars.spec import CarSpec
from hairpin.content.scenery.mesh import Mesh
from hairpin.core.math.rotations import rotate
from hairpin.core.math.scalar import sin_cos
from hairpin.jit.binding import direct
from hairpin.jit.decorators import entry
from hairpin.overlay.frame import Frame
from hairpin.util.arrays import Bools, Floats, Ints
from hairpin.util.errors import InputError

# Neighbours on the grid differ in both hue and lightness.
_PAINTS = (
    *("#d9261c", "#1f66d9", "#f7c21a", "#19a05b", "#eceef0", "#f5771a", "#8445cf", "#1cc2d4"),
    *("#ee5aa0", "#9ad12b", "#8a1f3a", "#86b4f5", "#b98b4e", "#0f6f6b", "#c9a6f0", "#59626e"),
    *("#ff9a80", "#27338f", "#8fe8bd", "#7c7f1f"),
)
# Past half the gap between spokes in one frame, a wheel would seem to stand still or run back.
_MOST_TURN = 0.4 * 2 * np.pi / SPOKES
_LAMP_GLOW = 5.0
_FRAMES_BETWEEN_REFITS = 10  # a body takes longer than a frame to build, and sliders are dragged
_GHOST_COLOUR, _GHOST_OPACITY = (0.7, 0.9, 1.0), 0.4
_NOWHERE = np.empty((0, 3))
_Rows = dict[InstancedModel, Ints | slice]  # the rows of the frame that each model shows


def car_colours(specs: Sequence[CarSpec], players: Sequence[int] = ()) -> Floats:
    """A row of sRGB for each car: its own colour if it names one, or else that of its place.

    The players have the first paints to themselves, wherever they start.
    """
    taken, rest = dict(zip(players, _PAINTS, strict=False)), cycle(_PAINTS[len(players) :])
    paints = (taken.get(n) or next(rest) for n in range(len(specs)))
    codes = (spec.appearance.colour or paint for spec, paint in zip(specs, paints, strict=True))
    packed = bytes.fromhex("".join(codes).replace("#", ""))
    return np.frombuffer(packed, np.uint8).reshape(-1, 3) / 255


class ModelCache:
    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._models: dict[Hashable, InstancedModel] = {}
        self._files: dict[str, Mesh | str] = {}  # what each holds, or what is wrong with it

    @property
    def problems(self) -> list[str]:
        return [found for found in self._files.values() if isinstance(found, str)]

    def models_for(self, specs: Sequence[CarSpec]) -> list[tuple[InstancedModel, InstancedModel]]:
        """A body and a wheel for each car, shared where they are alike. All others are freed."""
        distinct = {id(spec): spec for spec in specs}
        paths = {spec.appearance.model for spec in specs}
        self._files = {path: self._files.get(path) or _read(path) for path in paths if path}
        pairs = {key: self._pair(spec) for key, spec in distinct.items()}
        used = {model for pair in pairs.values() for model in pair}
        for key in [key for key, model in self._models.items() if model not in used]:
            self._renderer.remove_model(self._models.pop(key))
        return [pairs[id(spec)] for spec in specs]

    def _pair(self, spec: CarSpec) -> tuple[InstancedModel, InstancedModel]:
        dims, path = CarDimensions.of(spec), spec.appearance.model or ""
        own = self._files.get(path)
        key = dims, path if isinstance(own, Mesh) else ""
        if key not in self._models:
            mesh = fit_model(own, dims) if isinstance(own, Mesh) else body_mesh(dims)
            self._models[key] = self._renderer.add_model(mesh)
        if dims.style not in self._models:
            self._models[dims.style] = self._renderer.add_model(wheel_mesh(dims.style))
        return self._models[key], self._models[dims.style]


def _read(path: str) -> Mesh | str:
    try:
        return read_model(Path(path))
    except InputError as error:
        return f"{error}. The car has its built-in shape instead."


class CarModels:
    def __init__(self, renderer: Renderer) -> None:
        self.cache = ModelCache(renderer)
        self._specs: Sequence[CarSpec] = ()
        self._present = b""
        self._bodies: _Rows = {}
        self._wheels: _Rows = {}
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
        self._place(frame, self._colours, self._bodies, self._wheels)

    def show_only(self, frame: Frame, car: int) -> None:
        """Show one car of the last frame as if there were no others."""
        cars, owners = np.arange(len(frame.specs)), frame.wheels.car
        wheels = np.arange(len(owners))
        self._place(
            frame,
            np.broadcast_to(car_colours([frame.specs[car]]), self._colours.shape),
            {model: cars[rows][cars[rows] == car] for model, rows in self._bodies.items()},
            {model: wheels[rows][owners[rows] == car] for model, rows in self._wheels.items()},
        )

    def _place(self, frame: Frame, colours: Floats, body_rows: _Rows, wheel_rows: _Rows) -> None:
        braking = _LAMP_GLOW * np.minimum(frame.brake * 10, 1.0)
        for model, rows in body_rows.items():
            model.place(
                frame.position[rows],
                frame.orientation[rows],
                colours=colours[rows],
                glow=braking[rows],
            )
        wheels = frame.wheels
        bodies = frame.orientation.take(wheels.car, axis=0)
        turns = wheel_orientations(bodies, wheels.steer_angle, self._turned)
        for model, rows in wheel_rows.items():
            model.place(wheels.hub[rows], turns[rows], scales=self._sizes[rows])

    def _assign_models(self, frame: Frame) -> None:
        self._specs, self._present = tuple(frame.specs), frame.present.tobytes()
        pairs, owners = self.cache.models_for(frame.specs), frame.wheels.car
        self._bodies, self._wheels, self._owners = {}, {}, owners.tobytes()
        for body, wheel in pairs:
            if body not in self._bodies:
                self._bodies[body] = _rows_of(frame.present & [b is body for b, _ in pairs])
            if wheel not in self._wheels:
                fitted = frame.present & [w is wheel for _, w in pairs]
                self._wheels[wheel] = _rows_of(fitted[owners])
        self._colours = car_colours(frame.specs, frame.players)
        widths = np.array([spec.wheels.width for spec in frame.specs])[owners]
        self._sizes = np.column_stack([frame.wheels.radius, widths, frame.wheels.radius])
        self._turned = np.resize(self._turned, len(owners))


class GhostCar:
    """A lap's record holds only the body's pose, so its wheels are shown at rest."""

    def __init__(self, renderer: Renderer) -> None:
        self.cache = ModelCache(renderer)
        self._spec: CarSpec | None = None
        self._models: tuple[InstancedModel, ...] = ()
        self._hubs = self._sizes = _NOWHERE

    def show(self, spec: CarSpec, pose: Pose[float], opacity: float = 1.0) -> None:
        if spec is not self._spec:
            self._spec, self._models = spec, self.cache.models_for([spec])[0]
            radii = np.repeat(spec.wheel_radii, 2)
            self._hubs = np.column_stack([spec.wheel_mounts[:, :2], radii - spec.centre_height])
            self._sizes = np.column_stack([radii, np.full_like(radii, spec.wheels.width), radii])
        (body, wheel), turn = self._models, pose.orientation
        opacity *= _GHOST_OPACITY
        body.place(pose.position, turn, colours=_GHOST_COLOUR, glow=0.0, opacity=opacity)
        hubs = pose.position + self._hubs @ np.array([rotate(turn, axis) for axis in np.eye(3)])
        wheel.place(hubs, turn, scales=self._sizes, opacity=opacity)

    def hide(self) -> None:
        for model in self._models:
            model.place(_NOWHERE)


def _rows_of(chosen: Bools) -> Ints | slice:
    return slice(None) if chosen.all() else np.flatnonzero(chosen)


def _appearances(specs: Sequence[CarSpec]) -> list[object]:
    return [spec.appearance for spec in specs]


def wheel_orientations(bodies: Floats, steer: Floats, turned: Floats) -> Floats:
    """Each body's quaternion, times a turn about its z, times a turn about the axle."""
    turns = np.array(bodies, float, order="C")
    _turn_wheels(turns, np.ascontiguousarray(steer, float), np.ascontiguousarray(turned, float))
    return turns


@direct
@entry("the renderer")
def _turn_wheels(turns: Floats, steer: Floats, turned: Floats) -> None:
    for n in range(len(turns)):
        turn = turns[n]
        x, y, z, w = turn[0], turn[1], turn[2], turn[3]
        sin, cos = sin_cos(steer[n] / 2)
        x, y, z, w = x * cos + y * sin, y * cos - x * sin, z * cos + w * sin, w * cos - z * sin
        sin, cos = sin_cos(turned[n] % math.tau / 2)
        turn[0], turn[1] = x * cos - z * sin, y * cos + w * sin
        turn[2], turn[3] = z * cos + x * sin, w * cos - y * sin
