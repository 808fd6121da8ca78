"""The gearbox: ratios, their efficiency, the pause of a shift, and the automatic's choice."""

from functools import lru_cache
from typing import Annotated, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from pydantic import AfterValidator, BeforeValidator, TypeAdapter, model_validator

from hairpin.core.math.curves import Curve, Tables, curve_of, evaluate, look_up
from hairpin.core.math.scalar import clamp, hypot, lerp
from hairpin.core.simd import lanes, scratch, setting, state
from hairpin.core.vehicle.controls import AUTO
from hairpin.core.vehicle.part import RPM, Fields, Packed
from hairpin.core.vehicle.powertrain.clutch import needs_pedal
from hairpin.core.vehicle.powertrain.engine import Engine, engine_braking
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Floats, Record
from hairpin.util.checks import number, whole
from hairpin.util.settings.fields import Settings, option, quantity

MAX_GEARS = 18
_AT_LIMITER = 0.995  # of the redline, which the limiter never lets the revs pass
_HYSTERESIS = 0.85  # it changes down only to this share of the revs at which it would change up
_LEAST_TIME_IN_GEAR = 0.5  # s
_THROTTLE_DECAY = 0.3  # 1/s, of `recent_throttle`, so that a brief lift is not a change up
_RESISTANCE_RATE = 3.0  # 1/s, of the low-pass filter on `resistance`
_ALLOWED_SLOWING = 0.05  # m/s²: a gear that loses speed faster than this is too high
_SHIFT_MARGIN = 1.3  # on the speed that a shift is expected to cost
_STARTING_REVS = 0.8  # the most for a car that starts at speed, as a share of its upshift revs

Efficiency: TypeAlias = float | tuple[float | Curve, ...]


def _check_ratios(ratios: tuple[float, ...]) -> tuple[float, ...]:
    if not 1 <= len(ratios) <= MAX_GEARS:
        raise ValueError(f"give 1 to {MAX_GEARS} ratios, not {len(ratios)}")
    for gear, ratio in enumerate(ratios, start=1):
        number(f"gear {gear}'s ratio", ratio, 0.05, 100)
        if gear > 1 and ratio >= ratios[gear - 2]:
            raise ValueError(f"the ratios must fall, but {ratio:g} follows {ratios[gear - 2]:g}")
    return ratios


def _check_efficiency(value: object) -> Efficiency:
    def one(entry: object) -> float | Curve:
        if isinstance(entry, list | tuple | np.ndarray):
            return curve_of("rpm", 100_000, "efficiency", 1)(
                TypeAdapter(Curve).validate_python(entry)
            )
        return number("an efficiency", entry, 0, 1)

    if isinstance(value, list | tuple | np.ndarray):
        return tuple(one(entry) for entry in value)
    return number("the efficiency", value, 0, 1)


class Gearbox(Settings):
    """Gear -1 is reverse and 0 is neutral. A ratio is turns in for each turn out."""

    mode: Literal["automatic", "manual"] = option("automatic", "Who chooses the gear")
    ratios: Annotated[tuple[float, ...], AfterValidator(_check_ratios)] = option(
        (3.6, 2.2, 1.55, 1.2, 1.0, 0.84), "Of the forward gears, from first up"
    )
    reverse: float = quantity(3.4, 0.05, 100, "", "The ratio of reverse")
    final_drive: float = quantity(3.9, 0.05, 100, "", "The ratio from the gearbox to the wheels")
    efficiency: Annotated[Efficiency, BeforeValidator(_check_efficiency)] = option(
        0.9,
        "Share of the torque that reaches the wheels: one number, or a list with, for each "
        "forward gear, a number or points [rpm, efficiency]",
    )
    shift_time: float = quantity(0.2, 0, 5, "s", "How long a shift leaves the wheels undriven")

    def total_ratio(self, gear: int) -> float:
        """Turns of the engine for each turn of the wheels; negative in reverse."""
        gear = whole("gear", gear, -1, len(self.ratios))
        return (-self.reverse, 0.0, *self.ratios)[gear + 1] * self.final_drive

    def efficiency_at(self, gear: int, rpm: ArrayLike) -> Floats:
        """The share of the torque that reaches the wheels, in a gear at these revs."""
        return evaluate(self.efficiency_curve(whole("gear", gear, -1, len(self.ratios))), rpm)

    def efficiency_curve(self, gear: int) -> Curve:
        """A gear's points (rpm, efficiency). Reverse is as efficient as first."""
        given = self.efficiency
        entry = given[max(gear, 1) - 1] if isinstance(given, tuple) else given
        return entry if isinstance(entry, tuple) else ((0.0, entry),)

    @model_validator(mode="after")
    def _has_an_efficiency_for_each_gear(self) -> Self:
        if isinstance(self.efficiency, tuple) and len(self.efficiency) != len(self.ratios):
            raise ValueError(
                f"efficiency lists {len(self.efficiency)} gears, but ratios has {len(self.ratios)}"
            )
        return self


def wheel_torque(engine: Engine, gearbox: Gearbox, gear: int, rpm: ArrayLike) -> Floats:
    """At full throttle, of all the driven wheels together."""
    return engine.torque(rpm) * gearbox.efficiency_at(gear, rpm) * gearbox.total_ratio(gear)


@lru_cache(maxsize=256)
def upshift_rpms(engine: Engine, gearbox: Gearbox) -> tuple[float, ...]:
    """For each gear, the revs from which the next pulls harder; or the redline if it never does."""
    rpm = np.linspace(engine.idle_rpm, engine.redline_rpm, 2001)
    points = []
    for gear in range(1, len(gearbox.ratios)):
        after = rpm * gearbox.ratios[gear] / gearbox.ratios[gear - 1]
        now = wheel_torque(engine, gearbox, gear, rpm)
        stay = (now >= wheel_torque(engine, gearbox, gear + 1, after)) | (after < 1.5 * rpm[0])
        points.append(float(rpm[stay].max(initial=0.3 * engine.redline_rpm)))
    return (*points, engine.redline_rpm)


FIELDS = Fields(
    car=[
        setting("gear_table top_gear automatic shift_time driven_radius"),
        state("gear shift_time_left time_in_gear"),
        state("recent_throttle"),  # its peak, decaying
        state("resistance"),  # m/s²: how fast the car would slow if nothing drove it
        scratch("ratio efficiency"),  # the ratio is 0 while no gear drives
        scratch("shaft_spin"),  # the engine speed that matches the wheels in this gear
    ]
)
_RATIO, _EFFICIENCY, _EARLY_SHIFT, _LATE_SHIFT, _UPSHIFT_RPM, _COLUMNS = range(
    6
)  # of the gear table


def pack(gearbox: Gearbox, engine: Engine, driven_radius: float, tables: Tables) -> Packed:
    gears = range(-1, len(gearbox.ratios) + 1)
    upshifts = (0, 0, *upshift_rpms(engine, gearbox))
    late = np.minimum(upshifts, _AT_LIMITER * engine.redline_rpm)
    # On a light throttle it changes up as soon as the next gear would run smoothly.
    steps = (1, 1, *np.divide(gearbox.ratios[:-1], gearbox.ratios[1:]), 1)
    early = np.minimum(np.multiply(steps, max(2 * engine.idle_rpm, engine.redline_rpm / 4)), late)
    columns = (
        [gearbox.total_ratio(gear) for gear in gears],
        [tables.add_curve(gearbox.efficiency_curve(gear), RPM) for gear in gears],
        early * RPM,
        late * RPM,
        upshifts,
    )
    return {
        "gear_table": tables.add(np.column_stack(columns)),
        "top_gear": len(gearbox.ratios),
        "automatic": gearbox.mode == "automatic",
        "shift_time": gearbox.shift_time,
        "driven_radius": driven_radius,
    }


@formula
def _read(cars: Record, i: int, tables: Floats, gear: int, column: int) -> float:
    return float(tables[int(cars.gear_table[i]) + (gear + 1) * _COLUMNS + column])


@formula
def _past_shift_point(cars: Record, i: int, tables: Floats, gear: int, wheel_spin: float) -> float:
    """The revs in a gear, as a share of those at which to change up from it."""
    early = _read(cars, i, tables, gear, _EARLY_SHIFT)
    late = _read(cars, i, tables, gear, _LATE_SHIFT)
    recent_throttle = cars.recent_throttle[i]
    shift_point = lerp(early, late, recent_throttle * recent_throttle)
    return wheel_spin * _read(cars, i, tables, gear, _RATIO) / shift_point


@formula
def _can_hold_speed(cars: Record, i: int, tables: Floats, gear: int, wheel_spin: float) -> bool:
    """Whether a gear would hold the car's speed against the hill, on the present throttle."""
    ratio, throttle = _read(cars, i, tables, gear, _RATIO), cars.throttle[i]
    torque = throttle * look_up(tables, cars.torque_curve[i], wheel_spin * ratio)
    torque *= look_up(tables, _read(cars, i, tables, gear, _EFFICIENCY), wheel_spin * ratio)
    torque -= (1.0 - throttle) * engine_braking(cars, i, wheel_spin * ratio)
    pull = torque * ratio * cars.inverse_mass[i] / cars.driven_radius[i]
    return bool(pull > cars.resistance[i] - _ALLOWED_SLOWING)


@formula
def _choose_gear(cars: Record, i: int, tables: Floats, gear: int) -> int:
    """The automatic's choice of gear. It goes by road speed, and ignores wheelspin."""
    if gear >= 1 and (cars.time_in_gear[i] < _LEAST_TIME_IN_GEAR or cars.driven_load[i] == 0.0):
        return gear
    forward, sideways = cars.local_velocity[0, i], cars.local_velocity[1, i]
    road_spin = hypot(forward, sideways) / cars.driven_radius[i] if forward > 0.0 else 0.0
    # The wheels' own spin counts only up to the slip at which grip peaks.
    gripping_spin = road_spin * (1.0 + 1.2 * cars.driven_slip[i])
    wheel_spin = clamp(cars.driven_spin[i], road_spin, gripping_spin)
    # A shift ends the slip, and on a hill it costs speed. Neither is a reason to change back.
    lost = max(cars.resistance[i], 0.0) * cars.shift_time[i] / cars.driven_radius[i]
    undisturbed = max(wheel_spin, 1.03 * _HYSTERESIS * gripping_spin)
    undisturbed += min(_SHIFT_MARGIN * lost, wheel_spin)

    lowest = 1
    while lowest < (gear if gear >= 1 else cars.top_gear[i]):
        if _past_shift_point(cars, i, tables, lowest, undisturbed) < _HYSTERESIS:
            break
        lowest += 1
    if lowest != gear:
        return lowest
    due = gear < cars.top_gear[i] and _past_shift_point(cars, i, tables, gear, wheel_spin) >= 1.0
    if due and cars.brake[i] < 0.1 and 2.0 * lost < wheel_spin:
        return gear + _can_hold_speed(cars, i, tables, gear + 1, wheel_spin - lost)
    return gear


@formula
def _estimate_resistance(cars: Record, i: int, tables: Floats, dt: float) -> None:
    """Update `resistance`: the drive's acceleration that is lost to slope, drag and surface."""
    ratio = _read(cars, i, tables, int(cars.gear[i]), _RATIO)
    pull = cars.clutch_impulse[i] * ratio * cars.inverse_mass[i] / (cars.driven_radius[i] * dt)
    measured = pull - cars.local_acceleration[0, i] if cars.brake[i] == 0.0 else 0.0
    cars.resistance[i] += (measured - cars.resistance[i]) * _RESISTANCE_RATE * dt


@stage
def engage_gear(cars: Record, i: int, tables: Floats, speed: float) -> None:
    """Give a new car the lowest gear with revs to spare; neutral if a pedal clutch would stall."""
    wheel_rpm, gear = speed / cars.driven_radius[i] / RPM, -1 if speed < 0.0 else 1
    for lower in range(1, int(cars.top_gear[i])):
        rpm = wheel_rpm * _read(cars, i, tables, lower, _RATIO)
        gear += rpm > _STARTING_REVS * _read(cars, i, tables, lower, _UPSHIFT_RPM)
    spin = wheel_rpm * _read(cars, i, tables, gear, _RATIO) * RPM
    gear = 0 if needs_pedal(cars, i) and spin < cars.idle[i] else gear
    cars.gear[i], cars.gear_input[i] = gear, gear if gear < 1 else AUTO
    cars.engine_spin[i] = clamp(spin, cars.idle[i], cars.redline[i])
    cars.recent_throttle[i] = speed != 0


@stage
def shift_gears(cars: Record, tables: Floats, dt: float) -> None:
    for i in lanes(cars):
        if not cars.live[i]:
            continue
        decay = _THROTTLE_DECAY * dt * (1.0 - cars.brake[i])
        cars.recent_throttle[i] = max(cars.throttle[i], cars.recent_throttle[i] - decay)
        cars.time_in_gear[i] = min(cars.time_in_gear[i] + dt, _LEAST_TIME_IN_GEAR)
        time_left = cars.shift_time_left[i] - dt
        _estimate_resistance(cars, i, tables, dt)

        gear = before = int(cars.gear[i])
        if cars.gear_input[i] != AUTO:
            gear = int(cars.gear_input[i])
        elif cars.automatic[i]:
            gear = _choose_gear(cars, i, tables, gear)
        if gear != before:
            cars.gear[i], cars.time_in_gear[i] = gear, 0.0
            time_left = cars.shift_time[i] if gear * before > 0 else 0.0

        ratio, shifting = _read(cars, i, tables, gear, _RATIO), time_left > 0.5 * dt
        cars.shift_time_left[i] = time_left if shifting else 0.0
        cars.ratio[i] = 0.0 if shifting else ratio
        cars.shaft_spin[i] = ratio * cars.driven_spin[i]
        curve = _read(cars, i, tables, gear, _EFFICIENCY)
        cars.efficiency[i] = look_up(tables, curve, cars.engine_spin[i]) if gear != 0 else 1.0
