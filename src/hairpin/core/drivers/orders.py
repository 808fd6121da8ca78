"""What a game asks of a driver as it races: its pace, changed controls, and allowing for effects.

None of it needs a new plan. A plan's speeds all go with the root of the grip, so they are scaled.
"""

import math

from hairpin.core.drivers.state import CONTROLS
from hairpin.core.math.scalar import saturate, within
from hairpin.core.rules.progress import RUNNING
from hairpin.core.vehicle.controls import AUTO
from hairpin.core.vehicle.effects import CANCELLING_BRAKE, total_effect
from hairpin.jit.decorators import formula
from hairpin.util.arrays import Floats, Record, Records

LEAST_FACTOR = 0.01  # of its pace, power or grip, that it allows for: it divides by each
_NO_LIMIT = 1e3


@formula
def _catch_up(orders: Record, timed: Records, me: int) -> float:
    """A factor on its pace: below 1 ahead of the car that it keeps close to, and above 1 behind."""
    other = orders.close_to
    if not 0 <= other < len(timed):
        return 1.0
    if timed[other].status != RUNNING or timed[me].status != RUNNING:
        return 1.0
    lead = (timed[me].progress - timed[other].progress) / max(orders.within, 1.0)
    return float(1.0 - orders.catch_up * (1.0 - orders.slowest) * within(lead, 1.0))


@formula
def set_pace(cars: Record, i: int, setup: Record, orders: Record, timed: Records, me: int) -> None:
    """Scale a driver's own pace. However it is hurried, it corners no faster than the best."""
    effect = total_effect(cars, i, 0.0)
    factor = max(orders.pace * _catch_up(orders, timed, me), LEAST_FACTOR)
    setup.grip = max(effect.grip, LEAST_FACTOR)
    setup.power = max(effect.power, LEAST_FACTOR)
    setup.push = effect.push + (cars.boost_push[i] if cars.boost[i] > 0.0 else 0.0)
    setup.pace = min(setup.own_pace * factor, 1.0) * math.sqrt(min(setup.grip, 1.0))
    setup.throttle_used = min(setup.own_throttle * max(factor * factor, 1.0), 1.0)
    setup.usual_speed = setup.own_speed * (setup.pace / setup.own_pace)
    is_boosted = setup.push > 0.0 or setup.power > 1.0
    setup.cruise = factor if factor < 1.0 and not is_boosted else _NO_LIMIT


@formula
def demand_on_tyres(setup: Record, demand: float) -> float:
    """The acceleration to ask of the pedals, so that with any boost the car gets `demand`."""
    demand = max(demand - setup.push, min(demand, 0.0))
    return float(demand / setup.power if demand > 0.0 else demand)


@formula
def ease_boost(cars: Record, i: int, setup: Record, demand: float) -> None:
    """Cancel as much of a push as is not wanted, with a touch of the brake."""
    if setup.push > 0.0 and demand < setup.push:
        touch = CANCELLING_BRAKE * saturate(1.0 - demand / setup.push)
        cars.throttle_input[i], cars.brake_input[i] = 0.0, max(cars.brake_input[i], touch)


@formula
def note_controls(cars: Record, i: int, asked: Floats) -> None:
    """In the order of `CONTROLS`."""
    asked[0], asked[1], asked[2] = cars.throttle_input[i], cars.brake_input[i], cars.steer_input[i]
    asked[3], asked[4] = cars.handbrake_input[i], cars.clutch_input[i]
    asked[5] = cars.gear_input[i]


@formula
def _control(orders: Record, k: int) -> float:
    return float(orders.changed[k] if orders.is_changed[k] else orders.asked[k])


@formula
def apply_changes(cars: Record, i: int, orders: Record, time: float, dt: float) -> None:
    """A change to the controls holds for one step. Then the driver's own come back."""
    if abs(time - orders.changed_at) > 0.5 * dt:
        orders.has_changes = False
        for k in range(len(CONTROLS)):
            orders.is_changed[k] = False
    cars.throttle_input[i] = saturate(_control(orders, 0))
    cars.brake_input[i] = saturate(_control(orders, 1))
    cars.steer_input[i], cars.steer_is_angle[i] = within(_control(orders, 2), 1.0), 0.0
    cars.handbrake_input[i] = saturate(_control(orders, 3))
    cars.clutch_input[i] = saturate(_control(orders, 4))
    gear = _control(orders, 5)  # an index, and the gearbox may have been changed since
    cars.gear_input[i] = math.floor(gear) if -1.0 <= gear <= cars.top_gear[i] else AUTO
