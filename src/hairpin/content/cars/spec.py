"""`CarSpec`: all of a car's settings, and the figures that follow from them."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from hairpin.content.cars.appearance import Appearance
from hairpin.content.cars.brochure import Brochure, car_data
from hairpin.content.formats.tir_file import changes_from_file
from hairpin.core.math.portable import dot, matmul, solve
from hairpin.core.vehicle.aero import Aero
from hairpin.core.vehicle.assists import Assists
from hairpin.core.vehicle.axle import Axle
from hairpin.core.vehicle.body import Body
from hairpin.core.vehicle.brakes import Brakes
from hairpin.core.vehicle.clutch import Clutch
from hairpin.core.vehicle.drivetrain import Drivetrain
from hairpin.core.vehicle.engine import Engine
from hairpin.core.vehicle.gearbox import Gearbox, upshift_rpms, wheel_torque
from hairpin.core.vehicle.shell import Shell
from hairpin.core.vehicle.steering import Steering
from hairpin.core.vehicle.tyre import Tyres
from hairpin.core.vehicle.wheel import Wheels
from hairpin.util.arrays import Floats
from hairpin.util.files.text import PathLike
from hairpin.util.settings.dotted_paths import with_changes
from hairpin.util.settings.fields import Settings, option
from hairpin.util.units import STANDARD_GRAVITY

FORMAT = 1


class CarSpec(Settings):
    """A car's settings. It is frozen: `change` gives a validated copy.

    >>> CarSpec().change({"body.mass": 1200}).body.mass
    1200.0
    """

    name: str = Field("car", max_length=200, description="What results and reports call it")
    body: Body = option(Body(), "Mass and outline")
    shell: Shell = option(Shell(), "How the body slides and bounces")
    aero: Aero = option(Aero(), "Drag")
    engine: Engine = option(Engine(), "Torque and revs")
    clutch: Clutch = option(Clutch(), "Between engine and gearbox")
    gearbox: Gearbox = option(Gearbox(), "Ratios and shifting")
    drivetrain: Drivetrain = option(Drivetrain(), "Which wheels are driven, and how")
    brakes: Brakes = option(Brakes(), "Pedal and handbrake")
    steering: Steering = option(Steering(), "Lock and geometry")
    wheels: Wheels = option(Wheels(), "Size and inertia")
    tyres: Tyres = option(Tyres(), "Grip")
    assists: Assists = option(Assists(), "Driving aids")
    appearance: Appearance = option(Appearance(), "How it is drawn")
    axles: tuple[Axle, ...] = option(
        (Axle(position=1.16, steer=1), Axle(position=-1.16)), "From front to rear"
    )

    @model_validator(mode="after")
    def _stands_on_its_axles(self) -> Self:
        positions = [axle.position for axle in self.axles]
        if not 2 <= len(positions) <= 4:
            raise ValueError(f"a car has 2 to 4 axles, not {len(positions)}")
        if any(ahead - behind < 0.05 for ahead, behind in pairwise(positions)):
            raise ValueError(
                f"axles must run from front to rear, at least 0.05 m apart, not at {positions}"
            )
        if not positions[0] > 0 > positions[-1]:
            raise ValueError(
                "the centre of mass must lie between the first and last axles, so their positions "
                f"must be above and below 0, not {positions[0]:g} and {positions[-1]:g}"
            )
        return self

    @classmethod
    def from_brochure(
        cls,
        *,
        mass: float,
        wheelbase: float,
        front_weight_share: float,
        layout: str,
        peak_torque: float,
        peak_torque_rpm: float | Sequence[float],
        peak_power_kw: float,
        peak_power_rpm: float | Sequence[float],
        redline_rpm: float,
        ratios: Sequence[float],
        final_drive: float,
        tyre: str = "205/45R17",
        drag_area: float,
        name: str = "car",
    ) -> Self:
        """A whole, well-mannered car from published figures. `mass` includes the driver.

        Each peak's rpm is a number, or a range `(low, high)`. `drag_area` is Cd times area.
        """
        figures = {key: value for key, value in locals().items() if key in Brochure.model_fields}
        return cls.from_data({"name": name} | car_data(Brochure(**figures)))

    def change(self, changes: Mapping[str, Any]) -> Self:
        """A copy with other values, given by their paths: `{"axles.0.suspension.length": 0.4}`.

        `*` stands for every axle, and `suspension.length` is short for `axles.*.suspension.length`.
        `tyres.file` reads a `.tir` file, there and then, into the other tyre settings.
        """
        shorthands = {"suspension": "axles.*.suspension", "differential": "axles.*.differential"}
        data = with_changes(self, changes_from_file(changes), shorthands)
        named = {"appearance", "appearance.model"} & changes.keys()
        own = named or Path(self.appearance.model or "").is_absolute()
        return self.from_data(data, context={"folder": Path() if own else None})

    def save(self, path: PathLike) -> None:
        """Write a TOML file that `load_car` reads, with each setting's unit and meaning.

        A car's file that is already there keeps its comments. Any other file is refused.
        """
        from hairpin.content.cars.saving import save_car  # here, since it imports this module

        save_car(self, path)

    @classmethod
    def from_data(
        cls, data: object, source: str = "", context: Mapping[str, Any] | None = None
    ) -> Self:
        """Unless told its folder, take data to be a stranger's, who may not name a path."""
        return super().from_data(data, source, context or {"folder": None})

    def seen_from(self, folder: Path | None) -> Self:
        """As it is written to a file in `folder`. With None, it tells nothing of this disk."""
        if self.appearance.model is None:
            return self
        return self.model_copy(update={"appearance": self.appearance.seen_from(folder)})

    @property
    def wheelbase(self) -> float:
        """From the first axle to the last."""
        return self.axles[0].position - self.axles[-1].position

    @property
    def wheel_radii(self) -> Floats:
        """For each axle."""
        return np.array([axle.wheel_radius or self.wheels.radius for axle in self.axles])

    @property
    def wheel_mounts(self) -> Floats:
        """The top of each strut, from the centre of mass."""
        floor = -self.body.centre_above_floor
        return np.array(
            [
                (axle.position, side * axle.track / 2, floor + axle.suspension.mount_above_floor)
                for axle in self.axles
                for side in (1, -1)
            ]
        )

    @property
    def rated_load(self) -> float:
        """The load, in newtons, at which a tyre has its stated grip."""
        return self.tyres.rated_load or self.body.mass * STANDARD_GRAVITY / (2 * len(self.axles))

    @property
    def curvature_per_radian(self) -> float:
        """How tightly a little steering turns it at a crawl: 1 / wheelbase, on an ordinary car."""
        positions = np.array([axle.position for axle in self.axles])
        positions -= positions.mean()
        return float(
            dot(positions, [axle.steer for axle in self.axles]) / dot(positions, positions)
        )

    @property
    def drive_shares(self) -> Floats:
        """Each axle's share of the drive torque, while the differentials are free."""
        front = {"fwd": 1.0, "rwd": 0.0, "awd": self.drivetrain.front_share}
        return self.share_between_axles(front[self.drivetrain.layout])

    @property
    def driven_radius(self) -> float:
        """Metres travelled for each radian that the final drive turns."""
        return float(1 / (self.drive_shares / self.wheel_radii).sum())

    @property
    def centre_height(self) -> float:
        """Of the centre of mass, at rest on level ground."""
        return self._at_rest()[0]

    @property
    def ride_height(self) -> float:
        """Of the floor below the centre of mass, at rest on level ground."""
        return self.centre_height - self.body.centre_above_floor

    @property
    def axle_loads(self) -> Floats:
        """In newtons, at rest on level ground."""
        return self._at_rest()[1]

    @property
    def gear_ranges_rpm(self) -> tuple[tuple[float, float], ...]:
        """For each forward gear, the revs at which a full-throttle run enters it and leaves it."""
        ends, ratios = upshift_rpms(self.engine, self.gearbox), self.gearbox.ratios
        starts = [end * new / old for end, (old, new) in zip(ends, pairwise(ratios), strict=False)]
        return tuple(zip((self.engine.idle_rpm, *starts), ends, strict=True))

    def wheel_torque(self, gear: int, rpm: ArrayLike) -> Floats:
        """Of all the driven wheels together, at full throttle, in N·m."""
        return wheel_torque(self.engine, self.gearbox, gear, rpm)

    def share_between_axles(self, front_share: float) -> Floats:
        """Give `front_share` to the axles ahead of the centre of mass, and the rest to the rear."""
        front = np.array([axle.position > 0 for axle in self.axles])
        counts = np.count_nonzero(front), np.count_nonzero(~front)
        return np.where(front, front_share / counts[0], (1 - front_share) / counts[1])

    def _at_rest(self) -> tuple[float, Floats]:
        """The height and axle loads at which the springs balance the weight and its moment."""
        x, _, top = self.wheel_mounts[::2].T
        rates = np.array([2 * axle.suspension.stiffness for axle in self.axles])
        unloaded = self.wheel_radii + [axle.suspension.length for axle in self.axles] - top
        levers = np.array([np.ones_like(x), x])
        weight = self.body.mass * STANDARD_GRAVITY, 0
        height, rake = solve(
            matmul(levers * rates, levers.T), dot(levers * rates, unloaded) - weight
        )
        return float(height), rates * (unloaded - height - rake * x)

    def _repr_svg_(self) -> str:
        """For a notebook."""
        from hairpin.content.cars.notebook import (
            draw_car,  # here, so that editing it recompiles nothing
        )

        return draw_car(self)

    def __repr__(self) -> str:
        return (
            f"<CarSpec {self.name!r}: {self.body.mass:g} kg, "
            f"{self.engine.peak_power / 1e3:.0f} kW, "
            f"{self.drivetrain.layout}, {2 * len(self.axles)} wheels>"
        )

    __str__ = __repr__
