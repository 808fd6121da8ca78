"""What can be read from a car. A fleet gives the same, as arrays with a row for each car."""

from typing import Generic, NamedTuple, TypeVar, cast

import numpy as np

from hairpin.api.cars.handle import CarHandle
from hairpin.core.math import portable
from hairpin.core.math.portable import square
from hairpin.core.math.rotations import (
    heading_of,
    norm,
    normalised,
    pitch_of,
    roll_of,
    rotate,
    unrotate,
)
from hairpin.core.thresholds import AT_REST
from hairpin.core.vehicle.part import RPM
from hairpin.util.arrays import Floats

Number = TypeVar("Number")
Whole = TypeVar("Whole")
Truth = TypeVar("Truth")


class Pose(NamedTuple, Generic[Number]):
    """Where to draw a car: its centre of mass, and its turn as x, y, z, w."""

    position: Floats
    orientation: Floats
    heading: Number


def slip_angle(forward: Floats, sideways: Floats) -> Floats:
    moving = portable.hypot(forward, sideways) > AT_REST
    return np.where(moving, portable.atan2(sideways, np.abs(forward)), 0.0)


class Readings(CarHandle, Generic[Number, Whole, Truth]):
    """Vectors are of the centre of mass, in the world's frame unless called local."""

    def _number(self, values: Floats) -> Number:
        return cast(Number, self.plain(values))

    @property
    def position(self) -> Floats:
        return self._get("position")

    @property
    def orientation(self) -> Floats:
        """A quaternion: x, y, z, w."""
        return self._get("orientation")

    @property
    def velocity(self) -> Floats:
        return self._get("velocity")

    @property
    def angular_velocity(self) -> Floats:
        return rotate(self.orientation, self._get("angular_velocity"))

    @property
    def acceleration(self) -> Floats:
        """The change of velocity over the last step: zero at rest, and -g in free fall."""
        return self._get("acceleration")

    @property
    def forward(self) -> Floats:
        """The unit vector along the car's nose."""
        return rotate(self.orientation, np.array([1.0, 0.0, 0.0]))

    @property
    def local_velocity(self) -> Floats:
        """Forward, to the left, and up."""
        return unrotate(self.orientation, self.velocity)

    @property
    def local_acceleration(self) -> Floats:
        """`acceleration`, in the car's frame as that was half way through the step."""
        half_way = normalised(self.orientation + self._get("previous_orientation"))
        return unrotate(half_way, self.acceleration)

    @property
    def speed(self) -> Number:
        """In m/s, and never negative."""
        return self._number(norm(self.velocity))

    @property
    def heading(self) -> Number:
        """In (-π, π]: 0 along +X, and positive to the left."""
        return self._number(heading_of(self.orientation))

    @property
    def yaw_rate(self) -> Number:
        """About the car's own upright axis, positive to the left."""
        return self._number(self._get("angular_velocity")[..., 2])

    @property
    def roll(self) -> Number:
        """Positive with the right side down, as in a left turn."""
        return self._number(roll_of(self.orientation))

    @property
    def pitch(self) -> Number:
        """Positive with the nose down, as under braking."""
        return self._number(pitch_of(self.orientation))

    @property
    def slip_angle(self) -> Number:
        """Positive when the car slides to its left, and 0 at rest."""
        velocity = self.local_velocity
        return self._number(slip_angle(velocity[..., 0], velocity[..., 1]))

    @property
    def steer_angle(self) -> Number:
        """The steered wheels' mean angle."""
        return self._number(self._get("steer_angle"))

    @property
    def rpm(self) -> Number:
        return self._number(self._get("engine_spin") / RPM)

    @property
    def gear(self) -> Whole:
        """-1 for reverse, 0 for neutral. It changes at the start of a shift."""
        return cast(Whole, self.plain(self._get("gear").astype(np.int64)))

    @property
    def shifting(self) -> Truth:
        return cast(Truth, self.plain(self._get("shift_time_left") > 0))

    @property
    def stalled(self) -> Truth:
        """Press the clutch, or select neutral, and the engine starts again."""
        return cast(Truth, self.plain(self._get("stalled") > 0))

    @property
    def throttle(self) -> Number:
        """The pedal as it was in the last step, after any smoothing."""
        return self._number(self._get("throttle"))

    @property
    def brake(self) -> Number:
        """The pedal as it was in the last step, after any smoothing."""
        return self._number(self._get("brake"))

    @property
    def handbrake(self) -> Number:
        return self._number(self._get("handbrake_input"))

    @property
    def clutch(self) -> Number:
        """The pedal: 1 is pressed."""
        return self._number(self._get("clutch_input"))

    @property
    def steer(self) -> Number:
        """As it was in the last step, after any smoothing; 0 while `steer_angle` is in use."""
        return self._number(self._get("steer"))

    @property
    def slipstream(self) -> Number:
        """The share of its drag, and of its downforce, that another car's wake takes away."""
        return self._number(self._get("slipstream"))

    @property
    def distance(self) -> Number:
        """The odometer: how far the centre of mass has moved, in metres."""
        return self._number(self._get("odometer"))

    @property
    def engine_work(self) -> Number:
        """The energy that the engine has put into the car since it was new, in joules."""
        return self._number(self._get("engine_work"))

    @property
    def energy(self) -> Number:
        """In joules: of motion, with the wheels' and engine's spin; of height; in the springs."""
        get = self._get
        body = get("mass") * (
            0.5 * square(norm(self.velocity)) + self.world.model.gravity * get("position")[..., 2]
        )
        spinning = (get("inertia") * square(get("angular_velocity"))).sum(axis=-1)
        spinning += get("engine_inertia") * square(get("engine_spin"))

        slots = np.atleast_1d(self.slots)
        _, axles, wheels = self._storage.all_cells(slots)
        pairs = wheels.get("compression").reshape(-1, 2)
        # A wheel that is off the ground hangs from the anti-roll bar.
        pairs = np.maximum(pairs, axles.get("bar_lift")[:, None] * np.maximum(pairs[:, ::-1], 0))
        in_axle = axles.get("stiffness") * square(pairs).sum(axis=1)
        in_axle += axles.get("bar") * square(pairs[:, 0] - pairs[:, 1])
        in_axle += (
            (wheels.get("wheel_inertia") * square(wheels.get("spin"))).reshape(-1, 2).sum(axis=1)
        )
        owner = np.repeat(np.arange(len(slots)), self._storage.axle_counts(slots))
        return self._number(body + 0.5 * (spinning + np.bincount(owner, in_axle, len(slots))))

    @property
    def pose(self) -> Pose[Number]:
        """After `world.advance`, this lies between the last two steps, so that motion is smooth."""
        position, orientation = self.position, self.orientation
        if behind := self.world.state.clock.pose_lag:
            position += (self._get("previous_position") - position) * behind
            orientation = normalised(
                orientation + (self._get("previous_orientation") - orientation) * behind
            )
        return Pose(position, orientation, self._number(heading_of(orientation)))
