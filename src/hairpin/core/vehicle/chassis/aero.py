"""The air: drag on the body, and downforce at each axle. Nothing else limits the top speed."""

import math
from collections.abc import Sequence

from hairpin.core.math.vector import Vec3, cross, length
from hairpin.core.simd import lanes, load, setting, state, store
from hairpin.core.vehicle.chassis.axle import Axle
from hairpin.core.vehicle.chassis.body import apply_impulse, velocity_at
from hairpin.core.vehicle.part import Fields, Packed
from hairpin.jit.decorators import stage
from hairpin.util.arrays import Record
from hairpin.util.settings.fields import Settings, quantity


class Aero(Settings):
    """Drag is ½·ρ·drag_area·v². Each axle has its own `downforce_area`, in the same formula."""

    drag_area: float = quantity(0.68, 0, 50, "m²", "Drag coefficient times frontal area")
    air_density: float = quantity(1.2, 0, 10, "kg/m³", "Of the air that the car drives through")


FIELDS = Fields(
    car=[setting("drag wake_scale"), state("slipstream")],  # the last two: see slipstream.py
    axle=[setting("downforce wing_x")],  # `drag` and `downforce` are forces per (m/s)²
)


def pack(aero: Aero, axles: Sequence[Axle]) -> Packed:
    half_density = 0.5 * aero.air_density
    return {
        "drag": half_density * aero.drag_area,
        "wake_scale": math.sqrt(aero.drag_area / math.pi),
        "downforce": [half_density * axle.downforce_area for axle in axles],
        "wing_x": [axle.position for axle in axles],
    }


@stage
def apply_drag(cars: Record, dt: float) -> None:
    """dv/dt = -k·v² has the exact solution v / (1 + k·v·t), which can never reverse the car."""
    for i in lanes(cars):
        velocity = load(cars.local_velocity, i)
        drag = cars.drag[i] * (1.0 - cars.slipstream[i])
        slowing = drag * cars.inverse_mass[i] * length(velocity) * dt
        store(cars.local_velocity, i, velocity * (1.0 / (1.0 + slowing)))


@stage
def apply_downforce(cars: Record, axle: Record, dt: float) -> None:
    """A wing pushes at right angles to the air that meets it, so it does no work."""
    for i in lanes(cars):
        arm = Vec3(axle.wing_x[i], 0.0, 0.0)
        air = velocity_at(cars, i, arm)
        downforce = axle.downforce[i] * (1.0 - cars.slipstream[i])
        impulse = Vec3(air.z, 0.0, -air.x) * (downforce * air.x * dt)
        apply_impulse(cars, i, impulse, cross(arm, impulse))
