"""All of a car's settings, and the figures that follow from them."""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from hairpin.content.cars.appearance import Appearance
from hairpin.core.math.portable import dot, matmul, solve
from hairpin.core.vehicle.arcade import Arcade
from hairpin.core.vehicle.assists import Assists
from hairpin.core.vehicle.chassis.aero import Aero
from hairpin.core.vehicle.chassis.axle import Axle, share_between
from hairpin.core.vehicle.chassis.body import Body
from hairpin.core.vehicle.chassis.brakes import Brakes
from hairpin.core.vehicle.chassis.shell import Shell
from hairpin.core.vehicle.chassis.steering import Steering
from hairpin.core.vehicle.powertrain.clutch import Clutch
from hairpin.core.vehicle.powertrain.drivetrain import Drivetrain
from hairpin.core.vehicle.powertrain.engine import Engine
from hairpin.core.vehicle.powertrain.gearbox import Gearbox, upshift_rpms, wheel_torque
from hairpin.core.vehicle.wheels.tyre import Tyres
from hairpin.core.vehicle.wheels.wheel import Wheels
from hairpin.util.arrays import Floats
from hairpin.util.settings.fields import Settings, option
from hairpin.util.units import STANDARD_GRAVITY


class CarSettings(Settings):
    """The data of a `CarSpec`, which adds the ways to make, change, save and show it."""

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
    arcade: Arcade = option(Arcade(), "Drifts, boosts and jumps, as in a kart game")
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
    def from_data(
        cls, data: object, source: str = "", context: Mapping[str, Any] | None = None
    ) -> Self:
        """Validate plain data. It may name a path only if `context` gives its `folder`."""
        return super().from_data(data, source, context or {"folder": None})

    def seen_from(self, folder: Path | None) -> Self:
        """A copy whose model path is relative to `folder`. With None, only its name is kept."""
        if self.appearance.model is None:
            return self
        return self.model_copy(update={"appearance": self.appearance.seen_from(folder)})

    @property
    def wheelbase(self) -> float:
        """Metres from the first axle to the last."""
        return self.axles[0].position - self.axles[-1].position

    @property
    def wheel_radii(self) -> Floats:
        """In metres, for each axle."""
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
    def has_automatic_clutch(self) -> bool:
        """Whether the car can be driven without the clutch pedal."""
        automatic = self.clutch.automatic
        automatic = self.gearbox.mode == "automatic" if automatic is None else automatic
        return automatic or self.drivetrain.coupling == "rigid"

    @property
    def drive_shares(self) -> Floats:
        """Each axle's share of the drive torque, while the differentials are free."""
        front = {"fwd": 1.0, "rwd": 0.0, "awd": self.drivetrain.front_share}
        return share_between(self.axles, front[self.drivetrain.layout])

    @property
    def driven_radius(self) -> float:
        """Metres travelled for each radian that the final drive turns."""
        return float(1 / (self.drive_shares / self.wheel_radii).sum())

    @property
    def centre_height(self) -> float:
        """Metres from level ground to the centre of mass, at rest."""
        return self._at_rest()[0]

    @property
    def ride_height(self) -> float:
        """Metres from level ground to the floor below the centre of mass, at rest."""
        return self.centre_height - self.body.centre_above_floor

    @property
    def axle_loads(self) -> Floats:
        """The load on each axle, in newtons, at rest on level ground."""
        return self._at_rest()[1]

    @property
    def gear_ranges_rpm(self) -> tuple[tuple[float, float], ...]:
        """For each forward gear, the revs at which a full-throttle run enters it and leaves it."""
        ends, ratios = upshift_rpms(self.engine, self.gearbox), self.gearbox.ratios
        starts = [end * new / old for end, (old, new) in zip(ends, pairwise(ratios), strict=False)]
        return tuple(zip((self.engine.idle_rpm, *starts), ends, strict=True))

    def wheel_torque(self, gear: int, rpm: ArrayLike) -> Floats:
        """The torque of all the driven wheels together, at full throttle, in N·m."""
        return wheel_torque(self.engine, self.gearbox, gear, rpm)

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
