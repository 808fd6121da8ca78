"""`OwnModel`: a model from a file, placed on every car that has it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hairpin.app.render.cars.wheel_turns import wheel_orientations
from hairpin.app.render.renderer import Renderer
from hairpin.content.cars.car_model import CarModel
from hairpin.content.cars.spec import CarSpec
from hairpin.core.math.rotations import rotate, unrotate
from hairpin.overlay.frame import Frame
from hairpin.util.arrays import Floats, Ints


class OwnModel:
    """With `repaint`, each car's colour replaces the main one of a model that names no paint."""

    def __init__(self, renderer: Renderer, model: CarModel, repaint: bool) -> None:
        self._renderer, self._model = renderer, model
        colour = model.main_colour() if repaint else None
        self._body = renderer.add_textured(model.body, is_car=True, repainted=colour)
        self._wheels = [renderer.add_textured(wheel, is_car=True) for wheel in model.wheels]
        self.has_wheels = bool(model.wheels)

    def fit(self, specs: Sequence[CarSpec]) -> None:
        """To these cars. `place` and `place_at_rest` then count them in this order."""
        distinct = {id(spec): spec for spec in specs}
        fits = {key: self._model.fit(spec) for key, spec in distinct.items()}
        columns = map(np.array, zip(*(fits[id(spec)] for spec in specs), strict=True))
        self._scales, self._origins, self._hubs, self._radii, self._follows, self._steers = columns

    def place(
        self, frame: Frame, cars: Ints, shown: Ints, turned: Floats, colours: Floats, glow: Floats
    ) -> None:
        """`cars` are the frame's rows for those fitted, and `shown` are indices among those.

        `turned` is the angle of each of the frame's wheels; `colours` and `glow` are of its cars.
        """
        cars, wheels = cars[shown], frame.wheels
        position, orientation = frame.position[cars], frame.orientation[cars]
        followed = np.searchsorted(wheels.car, cars)[:, None] + self._follows[shown]
        radii, own_radii = wheels.radius[followed], self._radii[shown]
        hubs = unrotate(orientation[:, None], wheels.hub[followed] - position[:, None])
        self._place(
            shown,
            position,
            orientation,
            heights=hubs[..., 2] + own_radii - radii,  # so that each tyre meets the ground
            steer=wheels.steer_angle[followed] * self._steers[shown],
            turned=turned[followed] * radii / own_radii,
            colours=colours[cars],
            glow=glow[cars],
        )

    def place_at_rest(
        self, position: Floats, orientation: Floats, colour: ArrayLike, opacity: float
    ) -> None:
        """Show the first car, where nothing is known of its wheels."""
        heights = self._origins[:1, 2:] + self._radii[:1]
        still, first = np.zeros_like(heights), np.zeros(1, int)
        self._place(
            first, position[None], orientation[None], heights, still, still, colour, 0, opacity
        )

    def hide(self) -> None:
        for model in (self._body, *self._wheels):
            model.place(())

    def release(self) -> None:
        for model in (self._body, *self._wheels):
            self._renderer.remove_model(model)

    def _place(
        self,
        shown: Ints,
        position: Floats,
        orientation: Floats,
        heights: Floats,
        steer: Floats,
        turned: Floats,
        colours: ArrayLike,
        glow: ArrayLike,
        opacity: float = 1.0,
    ) -> None:
        """`heights`, `steer` and `turned` have a row for each car and a column for each wheel."""
        scales, count = self._scales[shown, None], len(self._wheels)
        origins = position + rotate(orientation, self._origins[shown])
        self._body.place(
            origins, orientation, scales=scales, colours=colours, glow=glow, opacity=opacity
        )
        local = np.concatenate([self._hubs[shown], heights[..., None]], axis=2)
        hubs = position[:, None] + rotate(orientation[:, None], local)
        bodies = orientation.repeat(count, axis=0)
        turns = wheel_orientations(bodies, steer.ravel(), turned.ravel())
        for n, wheel in enumerate(self._wheels):
            wheel.place(
                hubs[:, n], turns[n::count], scales=scales, colours=colours, opacity=opacity
            )
