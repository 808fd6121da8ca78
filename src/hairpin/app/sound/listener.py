"""The pitch and loudness of each engine, tyre and impact, as heard from a player's car."""

import math
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from hairpin.app.sound import waveforms
from hairpin.app.sound.mixer import Voice
from hairpin.app.sound.waveforms import FIRINGS, LOOP, RATE, TONES, Motor, Samples
from hairpin.core.math.scalar import clamp, saturate
from hairpin.core.vehicle.powertrain.engine import Engine
from hairpin.overlay.frame import Frame
from hairpin.util.arrays import Floats

_RIVALS_HEARD = 3
_NEAR = 5.0  # m at which a rival is half as loud as it would be alongside
_EARSHOT = 150.0  # m
_SPEED_OF_SOUND = 343.0  # m/s
_WIDTH = 0.7  # 1 would put a car that is alongside in one ear only
_RIB = 0.35  # m, on a kerb
_SOFTEST_HIT = 0.8  # m/s
_HARDEST_HIT = 12.0  # m/s by which it changes the car's speed
_HEAVY_HIT = 1.5
# How much a surface squeals, crunches, swishes and drums. One that is not here sounds like tarmac.
_SURFACES = {
    "tarmac": (1.0, 0.0, 0.0, 0.0),
    "wet": (0.15, 0.0, 0.6, 0.0),
    "kerb": (0.7, 0.0, 0.0, 1.0),
    "gravel": (0.0, 1.0, 0.0, 0.0),
    "dirt": (0.0, 0.6, 0.3, 0.0),
    "grass": (0.0, 0.15, 1.0, 0.0),
    "sand": (0.0, 0.3, 0.8, 0.0),
    "snow": (0.0, 0.4, 0.5, 0.0),
    "ice": (0.0, 0.0, 0.2, 0.0),
}


def ear_gains(
    sources: Floats, listeners: Floats, right: Floats, near: float
) -> tuple[Floats, Floats]:
    """How loud each source is in the left and right ears, and how far it is from a listener.

    At `near` metres it is about half as loud as alongside.
    """
    offsets = sources[:, None] - listeners
    distances = np.sqrt((offsets * offsets).sum(axis=2))
    distance = np.fmin(distances.min(axis=1), _EARSHOT)  # a removed car's is NaN
    if len(listeners) == 1:
        side = offsets[:, 0] @ right / (distance + 1)
    else:  # each sounds from the half of the screen that it is nearer to
        side = distances.argmin(axis=1) * (1.4 / (len(listeners) - 1)) - 0.7
    gain = near / (near + distance) * (1 - distance / _EARSHOT)
    lean = np.fmax(np.fmin(side, 1), -1)[:, None] * (-_WIDTH, _WIDTH)
    return gain[:, None] * np.sqrt(1 + lean), distance  # at equal power


class Listener:
    """`cars` are the players'. `right` is the screen's, in the world. `pitch` scales every note."""

    def __init__(
        self, frame: Frame, cars: Sequence[int], right: Floats, volume: float, pitch: float
    ) -> None:
        self._frame, self._cars, self._pitch = frame, cars, pitch
        listeners = frame.position.take(cars, axis=0)
        self._offset = frame.position - listeners[0]
        gains, self._distance = ear_gains(frame.position, listeners, right, _NEAR)
        self._ears: Floats = volume * gains

    def voices(self) -> dict[Hashable, Voice]:
        nearest = self._distance.argsort()[: len(self._cars) + _RIVALS_HEARD].tolist()
        voices = dict(self._tyres())
        for car in nearest:
            if self._distance[car] < _EARSHOT:
                voices.update(self._engine(car))
        return voices

    def loudest_impact(self) -> tuple[Samples, float, float] | None:
        """Its sound, and its peak in each ear."""
        hits = []
        for hit in self._frame.contacts:
            if hit.closing_speed > _SOFTEST_HIT:
                jolt = hit.impulse / self._frame.specs[hit.car].body.mass
                level = 0.2 + 0.9 * math.sqrt(saturate(jolt / _HARDEST_HIT))
                level *= saturate(hit.closing_speed / 4)
                left, right = (level * self._ears[hit.car]).tolist()
                hits.append((left + right, jolt > _HEAVY_HIT, left, right))
        if not hits:
            return None
        _, heavy, left, right = max(hits)
        return waveforms.impact(heavy), left, right

    def _engine(self, car: int) -> Iterator[tuple[Hashable, Voice]]:
        frame = self._frame
        motor = _motor_of(frame.specs[car].engine)
        rpm, load = abs(float(frame.rpm[car])), float(frame.throttle[car])
        revs = saturate(rpm / motor.redline_rpm)
        level = (0.45 + 0.55 * revs) * saturate(revs * 20) * (1.0 if motor.cylinders else 0.3)
        speed = motor.pitch(rpm) / FIRINGS * self._pitch * self._doppler(car)
        left, right = self._ears[car].tolist()
        for loaded, share in (True, 0.2 * load), (False, 0.1 * (1 - load)):
            loop, gain = waveforms.engine_loop(motor, loaded), level * share
            yield (car, motor, loaded), Voice(loop, speed, gain * left, gain * right)

    def _doppler(self, car: int) -> float:
        """The Doppler factor: a source that recedes at v is heard lower, by c / (c + v)."""
        if car in self._cars or len(self._cars) > 1:
            return 1.0
        velocity, offset = self._frame.velocity, self._offset[car]
        away = (velocity[car] - velocity[self._cars[0]]) @ offset / (self._distance[car] + 1e-3)
        return _SPEED_OF_SOUND / (_SPEED_OF_SOUND + clamp(float(away), -120.0, 120.0))

    def _tyres(self) -> Iterator[tuple[Hashable, Voice]]:
        """All the tyres in earshot share a voice for each kind of sound. Their powers add."""
        frame, wheels = self._frame, self._frame.wheels
        velocity = frame.velocity.take(wheels.car, axis=0)
        speed = np.sqrt((velocity * velocity).sum(axis=1))
        along = wheels.spin * wheels.radius - (velocity * wheels.forward).sum(axis=1)
        sliding = np.hypot(along, speed * np.sin(wheels.slip_angle))
        # A tyre starts to squeal just short of its peak, which warns the driver.
        squeal = _unit((0.12 - wheels.grip_margin) / 0.6) * _unit(sliding / 5)
        rolling = _unit((speed + 2 * sliding) / 35)
        kinds = _surface_table(tuple(frame.surfaces)).take(wheels.surface, axis=1, mode="clip")
        levels = kinds * np.array([squeal, rolling, rolling, rolling]) * (wheels.load > 0)
        ears = self._ears.take(wheels.car, axis=0)
        heard = np.sqrt((levels * levels) @ (ears * ears)).tolist()

        own = self._cars[0]
        pace = math.hypot(*frame.velocity[own].tolist())
        note = 780 + 220 * float(squeal[frame.wheels_of(own)].max())
        wind = (self._ears.take(self._cars, axis=0).mean(axis=0) * saturate(pace / 70)).tolist()
        natural = RATE / LOOP
        for name, loop, speed_of_loop, gain, (left, right) in (
            ("squeal", waveforms.squeal_loop(), note / TONES, 0.075, heard[0]),
            ("crunch", waveforms.rush_loop(400, 2500, 0.8), natural, 0.055, heard[1]),
            ("swish", waveforms.rush_loop(150, 1200, 0.25), natural, 0.045, heard[2]),
            ("drum", waveforms.kerb_loop(), pace / _RIB / TONES, 0.11, heard[3]),
            ("wind", waveforms.rush_loop(50, 450), natural, 0.07, wind),
        ):
            yield name, Voice(loop, speed_of_loop * self._pitch, gain * left, gain * right)


def _unit(values: Floats) -> Floats:
    """Clamp to between 0 and 1. NaN becomes 0."""
    return np.fmin(np.fmax(values, 0.0), 1.0)


@lru_cache(maxsize=64)
def _motor_of(engine: Engine) -> Motor:
    motor = Motor.of(engine)
    # Rounded, so that dragging the redline's slider doesn't make new loops in every frame.
    return motor._replace(redline_rpm=float(f"{motor.redline_rpm:.2g}"))


@lru_cache(maxsize=8)
def _surface_table(names: tuple[str, ...]) -> Floats:
    return np.array([_SURFACES.get(name, _SURFACES["tarmac"]) for name in names or ("",)]).T
