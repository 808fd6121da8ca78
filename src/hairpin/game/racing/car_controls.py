"""Turns raw input into a car's controls: key ramps, steering help, gears and the clutch."""

import math
from typing import Literal, NamedTuple, Self, TypeAlias

from hairpin.api.cars.car import Car
from hairpin.content.cars.spec import CarSpec
from hairpin.core.math.rotations import unrotate
from hairpin.core.math.scalar import clamp, lerp, saturate, within
from hairpin.core.vehicle.arcade import SWING_TIME
from hairpin.core.vehicle.part import RPM
from hairpin.overlay.frame import Frame
from hairpin.util.units import STANDARD_GRAVITY

Gear: TypeAlias = int | Literal["auto"] | None  # None leaves it as it is

_STEER_TIME = (0.2, 0.45)  # s for a key to reach full steer: at rest, and at speed
_AT_SPEED = 40.0  # m/s
_PEDAL_TIME = 0.15  # s
_RELEASE = 2.5  # times as fast as it was applied
_OVER_ASKING = 1.25  # times the grip, so that the limit can always be reached
_SPARE_SLIP = 0.09  # rad of lock beyond what that corner needs, for the tyres' slip
_SLIDE = 0.07  # rad: the rear axle slips this much in any quick corner
_WALKING = 3.0  # m/s
_STANDSTILL = 0.5  # m/s
_WAIT_TO_REVERSE = 0.25  # s, so that one can stop without backing away
_PRESSED = 0.15  # of a pedal's travel
_HOLD_GEAR = 8.0  # s for which an automatic keeps a gear that the player chose


class Axes(NamedTuple):
    throttle: float = 0.0
    brake: float = 0.0
    steer: float = 0.0  # positive to the left
    handbrake: float = 0.0
    clutch: float = 0.0


class RawInput(NamedTuple):
    keys: Axes = Axes()  # all or nothing, so these are ramped
    sticks: Axes = Axes()  # with the triggers; taken as they are
    shifts: int = 0  # gears up, less gears down, since the last update
    automatic: bool = False  # hand the choice back to the gearbox


class Controls(NamedTuple):
    """The arguments of `Car.control`."""

    throttle: float
    brake: float
    steer: float
    handbrake: float
    clutch: float
    gear: Gear


class Motion(NamedTuple):
    """What the mapping needs to know of the car."""

    spec: CarSpec
    forward: float  # m/s
    sideways: float
    yaw_rate: float
    rpm: float
    gear: int

    @classmethod
    def of(cls, frame: Frame, car: int) -> Self:
        forward, sideways, _ = unrotate(frame.orientation[car], frame.velocity[car]).tolist()
        yaw_rate, rpm = float(frame.yaw_rate[car]), float(frame.rpm[car])
        return cls(frame.specs[car], forward, sideways, yaw_rate, rpm, int(frame.gear[car]))

    @classmethod
    def of_car(cls, car: Car) -> Self:
        forward, sideways, _ = unrotate(car.orientation, car.velocity).tolist()
        return cls(car.spec, forward, sideways, car.yaw_rate, car.rpm, car.gear)


class ControlMapping:
    """Maps one player's input to controls.

    It takes the gear from the car and remembers little, so a reset or a rewind doesn't confuse it.
    """

    def __init__(self) -> None:
        self.steering_help = 1.0
        self.auto_clutch = True
        self._throttle = self._brake = self._steer = 0.0
        self._waited = 0.0  # s at a standstill on the brake
        self._since_shift = self._since_drift = math.inf
        self._chose_reverse = False  # with the gear keys, so the pedals keep their meaning

    def update(self, raw_input: RawInput, car: Motion, dt: float) -> Controls:
        keys, sticks = raw_input.keys, raw_input.sticks
        self._follow_keys(keys, car, dt)
        go, stop = max(self._throttle, sticks.throttle), max(self._brake, sticks.brake)
        gear = self._choose_gear(raw_input, car, dt)
        if gear is not None and (gear == -1) != (car.gear == -1) and not raw_input.shifts:
            self._throttle = self._brake = 0.0
            go, stop = 0.0, 1.0  # for the instant of the change
        elif car.gear == -1 and not self._chose_reverse:
            go, stop = stop, go
        steer, handbrake = (
            within(self._steer + sticks.steer, 1.0),
            max(keys.handbrake, sticks.handbrake),
        )
        # In an arcade drift the steering sets the arc, so help with the slide would only widen it.
        self._since_drift = 0.0 if handbrake and car.spec.arcade.drift else self._since_drift + dt
        return Controls(
            throttle=go,
            brake=stop,
            steer=steer if self._since_drift < SWING_TIME else self._helped(steer, car),
            handbrake=handbrake,
            clutch=max(keys.clutch, sticks.clutch, self._clutch_pedal(go, car)),
            gear=gear,
        )

    def _follow_keys(self, keys: Axes, car: Motion, dt: float) -> None:
        if car.spec.assists.smoothing:  # the car has ramps of its own
            self._throttle, self._brake, self._steer = keys.throttle, keys.brake, keys.steer
            return
        self._throttle = _ramp(self._throttle, keys.throttle, dt / _PEDAL_TIME)
        self._brake = _ramp(self._brake, keys.brake, dt / _PEDAL_TIME)
        steer_time = lerp(*_STEER_TIME, saturate(abs(car.forward) / _AT_SPEED))
        self._steer = _ramp(self._steer, keys.steer, dt / steer_time)

    def _helped(self, steer: float, car: Motion) -> float:
        """Ask for no more lock than the tyres can use, measured from where the car is going.

        A corner taken at acceleration a has curvature a / v². More lock than that needs, with the
        tyres' slip, only scrubs the front tyres or throws the rear ones into a slide.
        """
        spec = car.spec
        lock = float(spec.steering.limit(math.hypot(car.forward, car.sideways)))
        if car.forward < _WALKING or lock <= 0 or spec.curvature_per_radian <= 0:
            return steer
        curvature = _OVER_ASKING * _grip(spec, car.forward) / car.forward**2
        useful = curvature / spec.curvature_per_radian + _SPARE_SLIP
        angle = steer * min(useful, lock)
        if not spec.assists.counter_steer:
            slide = math.atan2(car.sideways + car.yaw_rate * spec.axles[-1].position, car.forward)
            angle += (slide - within(slide, _SLIDE)) * saturate(car.forward / _WALKING - 1)
        return lerp(steer, within(angle / lock, 1.0), self.steering_help)

    def _choose_gear(self, raw_input: RawInput, car: Motion, dt: float) -> Gear:
        automatic = car.spec.gearbox.mode == "automatic"
        ahead: Gear = "auto" if automatic else 1
        self._since_shift += dt
        if raw_input.shifts:
            # A change down too many, at speed, must not select neutral or reverse.
            lowest = 1 if car.forward > _WALKING else -1
            gear = int(clamp(car.gear + raw_input.shifts, lowest, len(car.spec.gearbox.ratios)))
            self._since_shift, self._chose_reverse = 0.0, gear == -1
            return gear
        if raw_input.automatic and automatic:
            self._since_shift, self._chose_reverse = math.inf, False
            return "auto"

        go = max(raw_input.keys.throttle, raw_input.sticks.throttle) > _PRESSED
        stop = max(raw_input.keys.brake, raw_input.sticks.brake) > _PRESSED
        waiting = stop and not go and car.forward < _STANDSTILL
        self._waited = self._waited + dt if waiting else 0.0
        if car.gear == -1:
            leaving = go and not stop and car.forward > -_STANDSTILL and not self._chose_reverse
            return ahead if leaving else None
        if self._waited > _WAIT_TO_REVERSE and car.forward > -_WALKING:
            self._since_shift, self._chose_reverse = math.inf, False
            return -1
        if self._since_shift < _HOLD_GEAR:
            return None
        return ahead if (go if car.gear == 0 else automatic) else None

    def _clutch_pedal(self, throttle: float, car: Motion) -> float:
        """Let the clutch in as the revs rise, and out before they fall to a stall."""
        spec = car.spec
        if not self.auto_clutch or spec.has_automatic_clutch:
            return 0.0
        idle = spec.engine.idle_rpm
        geared_rpm = car.forward / spec.driven_radius * spec.gearbox.total_ratio(car.gear) / RPM
        if min(geared_rpm, car.rpm) > 1.4 * idle:
            return 0.0
        bite, launch = 1.1 * idle, max(spec.engine.redline_rpm / 2, 1.5 * idle)
        return 1.0 - saturate((car.rpm - bite) / (launch - bite)) if throttle else 1.0


def _grip(spec: CarSpec, speed: float) -> float:
    """Sideways, in m/s², on dry tarmac: friction times weight and downforce, per kilogram."""
    wings = sum(axle.downforce_area for axle in spec.axles)
    downforce = 0.5 * spec.aero.air_density * max(wings, 0.0) * speed**2 / spec.body.mass
    return spec.tyres.lateral_friction * (STANDARD_GRAVITY + downforce)


def _ramp(value: float, target: float, step: float) -> float:
    """Move towards the target, and faster on the way back to zero."""
    if (target - value) * value < 0:
        return value - within(value, _RELEASE * step)
    return value + within(target - value, step)
