"""The air: drag on the body, and downforce at each axle. Nothing else limits the top speed."""

from typing import TYPE_CHECKING

from hairpin.base.arrays import Record
from hairpin.base.compiler import stage
from hairpin.base.curves import Tables
from hairpin.base.lanes import lanes, load, setting, store
from hairpin.base.settings import Settings, quantity
from hairpin.base.vector import Vec3, cross, length
from hairpin.car.body import push, velocity_at
from hairpin.car.part import Fields, Packed

if TYPE_CHECKING:
    from hairpin.car.spec import CarSpec


class Aero(Settings):
    """Drag is ½·ρ·drag_area·v². Each axle has its own `downforce_area`, in the same formula."""

    drag_area: float = quantity(0.68, 0, 50, "m²", "Drag coefficient times frontal area")
    air_density: float = quantity(1.2, 0, 10, "kg/m³", "Of the air that the car drives through")


FIELDS = Fields(car=[setting("drag")], axle=[setting("downforce wing_x")])  # forces per (m/s)²


def pack(spec: "CarSpec", tables: Tables) -> Packed:
    half_density = 0.5 * spec.aero.air_density
    return {
        "drag": half_density * spec.aero.drag_area,
        "downforce": [half_density * axle.downforce_area for axle in spec.axles],
        "wing_x": [axle.position for axle in spec.axles],
    }


@stage
def apply_drag(cars: Record, dt: float) -> None:
    """dv/dt = -k·v² has the exact solution v / (1 + k·v·t), which can never reverse the car."""
    for i in lanes(cars):
        velocity = load(cars.local_velocity, i)
        slowing = cars.drag[i] * cars.inverse_mass[i] * length(velocity) * dt
        store(cars.local_velocity, i, velocity * (1.0 / (1.0 + slowing)))


@stage
def apply_downforce(cars: Record, axle: Record, dt: float) -> None:
    """A wing pushes at right angles to the air that meets it, so it does no work."""
    for i in lanes(cars):
        arm = Vec3(axle.wing_x[i], 0.0, 0.0)
        air = velocity_at(cars, i, arm)
        impulse = Vec3(air.z, 0.0, -air.x) * (axle.downforce[i] * air.x * dt)
        push(cars, i, impulse, cross(arm, impulse))
