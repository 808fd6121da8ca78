"""The waveforms. A loop is made from its spectrum, so it has no seam."""

import math
from functools import cache, lru_cache
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hairpin.core.vehicle.powertrain.engine import Engine
from hairpin.util.arrays import Floats

Samples: TypeAlias = NDArray[np.float32]

RATE = 32_000  # samples a second
LOOP = 2**16  # samples in every loop
FIRINGS = 120  # in an engine's loop: whole cycles for any number of cylinders below
TONES = 512  # waves in the squeal's loop, and ribs in the kerb's

_CYLINDERS = (1, 2, 3, 4, 6, 8, 10)
_TORQUE_PER_LITRE = 95.0  # N·m
_WHINES_PER_TURN = 8  # of an electric motor
_TWO_STROKE_ABOVE = 10_000  # rpm, for a single cylinder
_HIGHEST = 7000.0  # Hz at the redline: far enough under RATE / 2 to leave room for Doppler's shift
_BINS = np.arange(LOOP // 2 + 1, dtype=float)  # waves to a loop


class Motor(NamedTuple):
    """What decides an engine's note."""

    cylinders: int  # 0 is electric
    firings_per_turn: float
    redline_rpm: float

    @classmethod
    def of(cls, engine: Engine) -> Self:
        """A car's file has no cylinders, so guess: a fast engine needs small ones."""
        redline = engine.redline_rpm
        if engine.idle_rpm == 0:
            return cls(0, _WHINES_PER_TURN, redline)
        litres_each = 0.5 * (7000 / redline) ** 1.7
        needed = engine.peak_torque / _TORQUE_PER_LITRE / litres_each
        cylinders = min(_CYLINDERS, key=lambda count: abs(count - needed))
        two_stroke = cylinders == 1 and redline > _TWO_STROKE_ABOVE
        return cls(cylinders, 1.0 if two_stroke else cylinders / 2, redline)

    def pitch(self, rpm: float) -> float:
        """Firings a second."""
        return rpm / 60 * self.firings_per_turn


@lru_cache(maxsize=32)
def engine_loop(motor: Motor, loaded: bool) -> Samples:
    """A train of exhaust pulses. Under load they are sharper, and each carries a hiss.

    Cylinders differ a little, which puts a growl below the note, and no two firings are the same.
    """
    order = _BINS / FIRINGS  # multiples of the note
    if not motor.cylinders:
        return _loop(np.isin(order, (0.25, 1, 2, 3)) / (1 + 3 * (order - 1) ** 2))
    random = np.random.default_rng(motor.cylinders)
    strength = 1 + 0.45 * np.resize(random.uniform(-1, 1, motor.cylinders), FIRINGS)
    strength += 0.09 * random.standard_normal(FIRINGS)
    pulses = np.zeros(LOOP)
    pulses[np.arange(FIRINGS) * LOOP // FIRINGS] = strength
    spectrum = np.fft.rfft(pulses) / (1 + 1j * order / (1.6 if loaded else 0.9))
    spectrum *= order / (order + 0.25)
    wave = _loop(spectrum)
    rough = wave + (0.4 if loaded else 0.15) * np.maximum(wave, 0) * random.standard_normal(LOOP)
    highest = _HIGHEST / motor.pitch(motor.redline_rpm)
    mellow = 1 / np.hypot(1, order / (9 if loaded else 3))
    return _loop(np.fft.rfft(rough) * mellow / (1 + (order / max(highest, 2)) ** 8))


@cache
def squeal_loop() -> Samples:
    """Tread that sticks and slips: an unsteady note, with its overtones."""
    wander = _noise(1 / (1 + (_BINS / 12) ** 4), seed=1)
    flutter = _noise(1 / (1 + (_BINS / 60) ** 4), seed=2)
    phase = 2 * np.pi * TONES * np.arange(LOOP) / LOOP + 1.3 * wander + 0.35 * flutter
    wave = np.sin(phase) + 0.45 * np.sin(2 * phase) + 0.2 * np.sin(3 * phase)
    return _loop(np.fft.rfft(wave * (1 + 0.25 * flutter)))


@cache
def kerb_loop() -> Samples:
    return _loop(np.isin(_BINS, TONES * np.arange(1, 5)) / (1 + _BINS / TONES))


@cache
def rush_loop(low: float, high: float, grain: float = 0.0) -> Samples:
    """Noise between two frequencies, in Hz. `grain` breaks it up, as stones do."""
    hertz = _BINS * RATE / LOOP
    band = (hertz / np.hypot(hertz, low)) ** 2 / (1 + (hertz / high) ** 2)
    bursts = np.exp(grain * _noise(1 / (1 + (hertz / 70) ** 2), seed=3))
    return _loop(np.fft.rfft(_noise(band, seed=4) * bursts))


@cache
def impact(heavy: bool) -> Samples:
    """A thud, a crunch and the ring of panels, each dying away. Its peak is 1."""
    time = np.arange(RATE // 2) / RATE
    note, life = (62.0, 0.075) if heavy else (150.0, 0.025)
    wave = 1.6 * np.sin(2 * np.pi * note * time) * np.exp(-time / life)
    wave += 0.6 * rush_loop(150, 2200, 0.7)[: len(time)] * np.exp(-time / (0.8 * life))
    for ratio in (5.3, 8.7, 13.9, 22.1):  # a plate's modes are not harmonic
        wave += 0.2 * np.sin(2 * np.pi * note * ratio * time) * np.exp(-time / life)
    wave *= np.minimum(time / 0.002, 1) * (1 - time / time[-1])
    return np.asarray(wave / np.abs(wave).max(), np.float32)


def _noise(amplitudes: Floats, seed: int) -> Samples:
    phases = np.random.default_rng(seed).uniform(0, math.tau, len(amplitudes))
    return _loop(amplitudes * np.exp(1j * phases))


def _loop(spectrum: NDArray[np.inexact]) -> Samples:
    """With a mean of 0 and a root mean square of 1."""
    wave = np.fft.irfft(spectrum * (_BINS > 0))
    return np.asarray(wave / wave.std(), np.float32)
