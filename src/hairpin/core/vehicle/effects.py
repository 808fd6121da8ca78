"""Effects: a game's changes to a car's power, grip, drag and motion, each for a while.

A car has a few slots, each of which holds one effect and the seconds that it has left. Factors
multiply and the rest add. An effect that ends within a step acts for that share of it, so it does
the same at any rate. Few cars have one, so these stages skip lanes, and are not vectorised.
"""

from typing import NamedTuple

from hairpin.core.math.scalar import TINY, clamp, saturate, within
from hairpin.core.math.vector import length
from hairpin.core.simd import LANES, lanes, load, optional_state, store
from hairpin.core.vehicle.part import Fields
from hairpin.jit.decorators import entry, formula, stage
from hairpin.util.arrays import Floats, Ints, Record, Records

MAX_EFFECTS = 8  # on one car at once
CANCELLING_BRAKE = 0.05  # of the pedal: this much cancels a forward push
_INSTANT = 1e-9  # s
_TOP_SPEED = 200.0  # m/s: nothing is pushed faster, or a car with no drag would have no limit
_LIMITER_BAND = 0.02  # of the redline: the engine's pull is faded over this, so it does not hunt


class Effect(NamedTuple):
    """One effect, or all of a car's together."""

    power: float  # these three are factors
    grip: float
    drag: float
    push: float  # m/s², along the nose
    spin: float  # rad/s, to the left


MOST = Effect(power=20.0, grip=10.0, drag=1000.0, push=200.0, spin=50.0)  # alone, or together

FIELDS = Fields(
    car=[
        optional_state("effect_time"),  # s until the last one ends
        # An empty slot is all zeros, so a factor is kept as what it adds to 1.
        optional_state("effect_seconds extra_power extra_grip extra_drag", MAX_EFFECTS),
        optional_state("extra_push extra_spin", MAX_EFFECTS),
    ]
)


@formula
def _fill_slot(cars: Record, i: int, k: int, seconds: float, effect: Effect) -> None:
    cars.effect_seconds[k, i], cars.extra_power[k, i] = seconds, effect.power - 1.0
    cars.extra_grip[k, i], cars.extra_drag[k, i] = effect.grip - 1.0, effect.drag - 1.0
    cars.extra_push[k, i], cars.extra_spin[k, i] = effect.push, effect.spin


@formula
def _stacked(cars: Record, i: int, k: int, share: float, effect: Effect) -> Effect:
    """An effect, with a share of the one in slot `k` on top."""
    return Effect(
        effect.power * (1.0 + share * cars.extra_power[k, i]),
        effect.grip * (1.0 + share * cars.extra_grip[k, i]),
        effect.drag * (1.0 + share * cars.extra_drag[k, i]),
        effect.push + share * cars.extra_push[k, i],
        effect.spin + share * cars.extra_spin[k, i],
    )


@formula
def _limited(effect: Effect) -> Effect:
    return Effect(
        clamp(effect.power, 0.0, MOST.power),
        clamp(effect.grip, 0.0, MOST.grip),
        clamp(effect.drag, 0.0, MOST.drag),
        within(effect.push, MOST.push),
        within(effect.spin, MOST.spin),
    )


@stage
def _stack_all(cars: Record, i: int, seconds: float) -> Effect:
    total = Effect(1.0, 1.0, 1.0, 0.0, 0.0)
    for k in range(MAX_EFFECTS):
        if cars.effect_seconds[k, i] > 0.0:
            total = _stacked(cars, i, k, min(cars.effect_seconds[k, i] / seconds, 1.0), total)
    return _limited(total)


@formula
def total_effect(cars: Record, i: int, seconds: float) -> Effect:
    """All a car's effects together, averaged over the next `seconds`; or, for 0, as they are."""
    if cars.effect_time[i] > 0.0:
        return _stack_all(cars, i, max(seconds, TINY))
    return Effect(1.0, 1.0, 1.0, 0.0, 0.0)


@formula
def add_effect(cars: Record, i: int, seconds: float, effect: Effect) -> None:
    """Effects that end together share a slot. With none free, the next to end gives way."""
    chosen = 0
    for k in range(MAX_EFFECTS):
        if abs(cars.effect_seconds[k, i] - seconds) < _INSTANT:
            chosen, effect = k, _limited(_stacked(cars, i, k, 1.0, effect))
            break
        if cars.effect_seconds[k, i] < cars.effect_seconds[chosen, i]:
            chosen = k
    _fill_slot(cars, i, chosen, seconds, effect)
    cars.effect_time[i] = 0.0
    for k in range(MAX_EFFECTS):
        cars.effect_time[i] = max(cars.effect_time[i], cars.effect_seconds[k, i])


@entry("the effects")
def add_effects(blocks: Records, slots: Ints, rows: Floats) -> None:
    """Give each car the effect in its row: the seconds, and then an `Effect`."""
    for n in range(len(slots)):
        row = rows[n]
        if row[0] > _INSTANT:
            effect = Effect(row[1], row[2], row[3], row[4], row[5])
            add_effect(blocks[slots[n] // LANES], slots[n] % LANES, row[0], effect)


@formula
def _count_down(cars: Record, i: int, seconds: float) -> None:
    """A spin stops with its effect, so the car has turned by just spin × seconds."""
    spin, cars.effect_time[i] = _stack_all(cars, i, seconds).spin, 0.0
    for k in range(MAX_EFFECTS):
        cars.effect_seconds[k, i] -= seconds
        if cars.effect_seconds[k, i] < _INSTANT:
            _fill_slot(cars, i, k, 0.0, Effect(1.0, 1.0, 1.0, 0.0, 0.0))
        cars.effect_time[i] = max(cars.effect_time[i], cars.effect_seconds[k, i])
    if spin:
        cars.angular_velocity[2, i] = total_effect(cars, i, 0.0).spin


@entry("the effects")
def clear_effects(blocks: Records, slots: Ints) -> None:
    for n in range(len(slots)):
        cars, i = blocks[slots[n] // LANES], slots[n] % LANES
        if cars.effect_time[i] > 0.0:
            _count_down(cars, i, cars.effect_time[i])


@stage
def has_effects(cars: Record) -> bool:
    """Whether any car of the block has one."""
    found = False
    for i in lanes(cars):
        found |= cars.effect_time[i] * cars.live[i] > 0.0
    return found


@formula
def scale_grip(wheels: Records, i: int, factor: float) -> None:
    """Multiply the friction of a car's tyres, once they have been linearised."""
    for w in range(len(wheels)):
        wheel = wheels[w]
        wheel.rate_along[i] *= factor
        wheel.rate_across[i] *= factor
        wheel.per_limit_along[i] /= max(factor, TINY)
        wheel.per_limit_across[i] /= max(factor, TINY)


@formula
def push_car(cars: Record, i: int, push: float, dt: float) -> None:
    """Accelerate a car along its nose. The brake cancels a forward push, so it can be driven."""
    if push > 0.0:
        push *= 1.0 - saturate(cars.brake[i] / CANCELLING_BRAKE)
    if push * cars.local_velocity[0, i] < 0.0 or length(load(cars.velocity, i)) < _TOP_SPEED:
        cars.local_velocity[0, i] += push * dt


@formula
def engine_pull(cars: Record, wheels: Records, i: int) -> float:
    """The acceleration, in m/s², that the throttle asks for, were there no limiter or wheelspin."""
    radius = carried = 0.0
    for w in range(len(wheels)):
        radius += wheels[w].drive_share[i] * wheels[w].radius[i]
        carried += wheels[w].drive_share[i] * wheels[w].load[i]
    torque = cars.throttle[i] * cars.full_torque[i] * cars.efficiency[i]
    # A car that outruns its engine gets the same power, and so less force.
    per_speed = cars.engine_spin[i] / max(abs(cars.local_velocity[0, i]), TINY)
    gearing = cars.ratio[i] / radius
    gearing = within(gearing, per_speed) if cars.shaft_spin[i] > cars.redline[i] else gearing
    engaged = (1.0 - cars.clutch_input[i]) * (carried > 0.0) * (1.0 - cars.stalled[i])
    return float(torque * gearing * engaged * cars.inverse_mass[i])


@formula
def below_limiter(cars: Record, i: int, raised: float) -> float:
    """1, falling to 0 as the wheels bring the engine up to `raised` times its redline."""
    return saturate((raised - cars.shaft_spin[i] / cars.redline[i]) / _LIMITER_BAND)


@formula
def _extra_pull(cars: Record, wheels: Records, i: int, power: float) -> float:
    """What more power adds. It acts on the body, so no clutch slips and no wheel spins.

    Against drag, top speed goes with the cube root of power. So that a car which the limiter holds
    back gains about as much, the engine's own pull is carried on that far past the limiter.
    """
    lost = below_limiter(cars, i, 1.0 + (power - 1.0) / 3.0) - below_limiter(cars, i, 1.0)
    return (power - 1.0 + lost) * engine_pull(cars, wheels, i)


@stage
def apply_effects(cars: Record, wheels: Records, dt: float) -> None:
    """Apply all but the spin. Call it once the tyres and the engine's torque have been found."""
    for i in lanes(cars):
        if not cars.effect_time[i] > 0.0:
            continue
        power, grip, drag, push, _ = total_effect(cars, i, dt)
        scale_grip(wheels, i, grip)
        if power > 1.0:
            push_car(cars, i, _extra_pull(cars, wheels, i, power), dt)
        cars.full_torque[i] *= min(power, 1.0)
        push_car(cars, i, push, dt)

        # Drag adds k·dt to 1/v (see aero.py), so the difference can be applied on its own.
        velocity = load(cars.local_velocity, i)
        extra = (drag - 1.0) * cars.drag[i] * (1.0 - cars.slipstream[i]) * cars.inverse_mass[i]
        kept = 1.0 / max(1.0 + extra * length(velocity) * dt, 0.5)
        store(cars.local_velocity, i, velocity * kept)


@stage
def hold_spin(cars: Record, dt: float) -> None:
    """Turn at the effects' spin, whatever the tyres do. Call it before each half of the step."""
    for i in lanes(cars):
        spin = total_effect(cars, i, dt).spin
        if spin:
            cars.angular_velocity[2, i] = spin


@stage
def expire_effects(cars: Record, dt: float) -> None:
    for i in lanes(cars):
        if cars.effect_time[i] > 0.0:
            _count_down(cars, i, dt)
