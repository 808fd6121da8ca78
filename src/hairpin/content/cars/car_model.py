"""`CarModel`: a car's own model as a body and wheels, and where they go on a car's settings."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.content.cars.wheel_finding import Wheel, find_wheels, quarter_turns
from hairpin.content.formats.model.load import OBJECT_AXES, load_model
from hairpin.content.formats.model.source import Limits, open_picture
from hairpin.content.formats.model.stored import read_stored
from hairpin.content.model import Material, Model, ModelFile, Part, StoredModel, Texture
from hairpin.core.math import portable
from hairpin.util.arrays import Bools, Floats, Ints
from hairpin.util.errors import InputError

LIMITS = Limits(bytes=50_000_000, triangles=200_000, pixels=8 * 4096 * 4096)
_QUARTER_TURN_BACK = np.array([(0, 1, 0, 0), (-1, 0, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)], float)
_SAMPLED_SIZE = 256, 256  # pixels of a texture that are enough to find its main colour


class Fit(NamedTuple):
    """A model on one car, in metres from its centre of mass. The arrays have a row per wheel."""

    scale: float
    origin: Floats  # of the body
    hubs: Floats  # x and y. The suspension gives z
    radii: Floats
    follows: Ints  # the car's own wheel that it spins, steers and rises with
    steers: Bools  # false for a pair of wheels that are joined by their axle


@dataclass(frozen=True, eq=False)
class CarModel:
    """The body is 1 long and faces +X. Its origin is below its middle, level with its lowest point,
    which is a wheel's if it has any. Each wheel's model has its origin at the hub.
    """

    body: Model
    wheels: tuple[Model, ...]
    hubs: Floats
    radii: Floats
    widths: Floats

    def fit(self, spec: CarSpec) -> Fit:
        """It keeps its proportions, so its wheels stay in their arches whatever the wheelbase."""
        scale, places = spec.body.length, np.array([axle.position for axle in spec.axles])
        floor = spec.centre_height if self.wheels else spec.body.centre_above_floor
        origin = np.array([(places[0] + places[-1]) / 2, 0, -floor])
        x, y = self.hubs[:, 0], self.hubs[:, 1]
        span = np.ptp(x) if self.wheels else 0.0
        # Front goes with front and rear with rear. Any between take the nearest in proportion.
        along = places.min() + np.ptp(places) * (x - x.min(initial=np.inf)) / (span or 1)
        axles = np.abs(along[:, None] - places).argmin(axis=1)
        return Fit(
            scale,
            origin,
            origin[:2] + scale * self.hubs[:, :2],
            scale * self.radii,
            2 * axles + (y < 0),
            (np.abs(y) > self.widths / 2) | (self.widths < 2 * self.radii),
        )

    def main_colour(self) -> Floats | None:
        """The linear colour of the hue that covers most of the body, or of its light greys.

        A car's colour replaces it. It is None where materials say by name what is to be painted.
        """
        if any(is_paint(part.material) for part in self.body.parts):
            return None
        pictures: dict[Texture, Floats] = {}
        colours = np.concatenate([_triangle_colours(part, pictures) for part in self.body.parts])
        a, b, c = np.concatenate([part.corners for part in self.body.parts]).transpose(1, 0, 2)
        areas = portable.norm(np.cross(b - a, c - a))
        brightest = colours.max(axis=1, keepdims=True)
        hues = np.rint(2 * colours / np.maximum(brightest, 1e-9)).astype(int)  # each 0, 1 or 2
        # A small coloured area counts for more than a large grey one, and black for nothing.
        weights = areas * np.where(hues.min(axis=1) == 0, 1, 0.1) * (brightest[:, 0] > 0.05)
        kinds = (hues * (9, 3, 1)).sum(axis=1)
        weights *= kinds == np.bincount(kinds, weights).argmax()
        return np.average(colours, axis=0, weights=weights) if weights.any() else None


def is_paint(material: Material) -> bool:
    """Whether it is multiplied by the car's colour."""
    return "paint" in material.name.lower()


def is_brake_lamp(material: Material) -> bool:
    name = material.name.lower()
    return "brake" in name and not any(word in name for word in ("disc", "disk", "calip", "callip"))


def load_car_model(path: ModelFile) -> CarModel:
    if isinstance(path, StoredModel):
        model = read_stored(path, LIMITS)
    elif path.is_absolute():
        model = load_model(path, OBJECT_AXES, limits=LIMITS)
    else:  # see `Appearance`: this is all that is kept of a stranger's path
        raise InputError(f"{path}: a model is read only for a car from a file on this computer")
    for _ in range(quarter_turns(model) if model.parts else 0):
        model = model.moved(_QUARTER_TURN_BACK)
    parts, wheels = find_wheels(model) if model.parts else ([], [])
    body = Model(tuple(parts))
    low, high = body.bounds
    if not (length := high[0] - low[0]) > 1e-9:
        raise InputError(f"{path}: a model needs triangles besides its wheels, and some length")
    return _measured(body, wheels, length)


def _measured(body: Model, wheels: list[Wheel], length: float) -> CarModel:
    hubs = np.reshape([wheel.hub for wheel in wheels], (-1, 3))
    radii = np.array([wheel.radius for wheel in wheels])
    origin = body.bounds.mean(axis=0)
    origin[2] = (hubs[:, 2] - radii).min() if wheels else body.bounds[0, 2]
    if wheels:  # a snorkel or one mirror must not push it sideways
        origin[1] = (hubs[:, 1].min() + hubs[:, 1].max()) / 2

    def about(model: Model, point: Floats) -> Model:
        matrix = np.diag([1 / length] * 3 + [1.0])
        matrix[:3, 3] = -point / length
        return model.moved(matrix)

    return CarModel(
        about(body, origin),
        tuple(about(Model(wheel.parts), wheel.hub) for wheel in wheels),
        (hubs - origin) / length,
        radii / length,
        np.array([wheel.width for wheel in wheels]) / length,
    )


def _triangle_colours(part: Part, pictures: dict[Texture, Floats]) -> Floats:
    """The linear colour at the middle of each triangle."""
    primitive, texture = part.primitive, part.material.texture
    colours = np.tile(part.material.colour[:3], (len(primitive.triangles), 1))
    if primitive.colours is not None:
        colours *= primitive.colours[primitive.triangles, :3].mean(axis=1).clip(0, 1)
    if texture and primitive.uvs is not None:
        if texture not in pictures:
            with open_picture(texture.name, texture.data) as picture:
                pixels = np.asarray(picture.convert("RGB").resize(_SAMPLED_SIZE, 0))
            pictures[texture] = portable.power(np.arange(256).clip(1e-3) / 255, 2.2)[pixels]
        places = np.nan_to_num(primitive.uvs[primitive.triangles].mean(axis=1, dtype=float))
        x, y = ((places % 1 * _SAMPLED_SIZE).astype(int) % _SAMPLED_SIZE).T
        colours *= pictures[texture][y, x]
    return colours
