"""The guarantee that tyres, brakes and the driveline never add energy.

Solved exactly they can't, since each opposes the sliding that it leaves. But the solve stops after
a few rounds, and after a violent shift it may leave a light wheel holding an impulse that was meant
for the whole car. Impulses j that end at the speeds v change the kinetic energy by

    ΔE = j·v - j²/(2m),    summed over the body, the wheels and the engine.

In the rare step where that is positive, they are all scaled back to where the energy is least.
"""

from hairpin.core.math.vector import Vec3, cross, dot, scale
from hairpin.core.simd import lanes, load
from hairpin.core.vehicle.body import push
from hairpin.core.vehicle.engine import run_engine
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record, Records

_ROUNDING = 1e-9  # J for each kilogram


@formula
def _twist(wheel: Record, i: int) -> float:
    """The net angular impulse on a wheel."""
    return float(wheel.drive[i] + wheel.braking[i] - wheel.impulse_along[i] * wheel.radius[i])


@formula
def friction_work(wheel: Record, i: int) -> float:
    """A wheel's part of j·v."""
    along, across = wheel.impulse_along[i], wheel.impulse_across[i]
    on_body = along * wheel.speed_along[i] + across * wheel.speed_across[i]
    return float(on_body + _twist(wheel, i) * wheel.spin[i])


@stage
def keep_passive(cars: Record, wheels: Records) -> None:
    for i in lanes(cars):
        clutch, inertia = cars.clutch_impulse[i], cars.engine_inertia[i]
        work = cars.friction_work[i] - clutch * cars.end_spin[i]
        if not work > _ROUNDING * cars.mass[i]:
            continue
        impulse = moment = Vec3(0.0, 0.0, 0.0)
        squares = clutch * clutch / inertia
        for w in range(len(wheels)):
            wheel = wheels[w]
            tyre = load(wheel.along, i) * wheel.impulse_along[i]
            tyre = tyre + load(wheel.across, i) * wheel.impulse_across[i]
            impulse, moment = impulse + tyre, moment + cross(load(wheel.arm, i), tyre)
            squares += _twist(wheel, i) * _twist(wheel, i) * wheel.wheel_give[i]
        squares += dot(impulse, impulse) * cars.inverse_mass[i]
        squares += dot(moment, scale(moment, load(cars.inverse_inertia, i)))
        if work <= 0.5 * squares:
            continue

        undone = min(work / squares, 1.0)
        push(cars, i, impulse * -undone, moment * -undone)
        for w in range(len(wheels)):
            wheel = wheels[w]
            wheel.spin[i] -= undone * _twist(wheel, i) * wheel.wheel_give[i]
            wheel.impulse_along[i] *= 1.0 - undone
            wheel.impulse_across[i] *= 1.0 - undone
            wheel.braking[i] *= 1.0 - undone
            wheel.drive[i] *= 1.0 - undone
        cars.clutch_impulse[i] *= 1.0 - undone
        momentum = inertia * cars.engine_spin[i] - cars.clutch_impulse[i]
        cars.end_spin[i] = run_engine(cars, i, momentum, inertia) / inertia
