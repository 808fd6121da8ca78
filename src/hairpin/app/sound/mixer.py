"""`Mixer`: plays loops at changing pitch and loudness, with no step in either."""

import math
from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np

from hairpin.app.sound.waveforms import LOOP, RATE, Samples
from hairpin.util.arrays import Floats

_EASING = 0.03  # s in which a change of loudness is mostly done
_SILENT = 1e-4


class Voice(NamedTuple):
    loop: Samples
    speed: float  # turns of the loop in a second
    left: float  # root mean square, where 1 is full scale
    right: float


class Mixer:
    def __init__(self) -> None:
        self._playing: dict[Hashable, tuple[Voice, float]] = {}  # each with its place in its loop
        self._ringing: Samples = np.zeros((0, 2), np.float32)

    def strike(self, sound: Samples, left: float, right: float) -> None:
        """Play a sound once, from the start of the next block."""
        ringing = np.zeros((max(len(sound), len(self._ringing)), 2), np.float32)
        ringing[: len(sound)] = sound[:, None] * np.array([left, right], np.float32)
        ringing[: len(self._ringing)] += self._ringing
        self._ringing = ringing

    def render(self, voices: Mapping[Hashable, Voice], count: int, more: Floats) -> Samples:
        """The next `count` rows of left and right, plus `more`. A voice not named fades out."""
        eased = 1 - math.exp(-count / RATE / _EASING)
        playing, loops, paths, gains = {}, [], [], []
        for name in {**self._playing, **voices}:
            wanted = voices.get(name)
            if name in self._playing:
                old, place = self._playing[name]
            else:
                old, place = voices[name]._replace(left=0.0, right=0.0), 0.0
            _, speed, left, right = wanted or (None, old.speed, 0.0, 0.0)
            left, right = eased * (left - old.left), eased * (right - old.right)
            # The speed changes evenly, so at a share t of the block it is at place + a t + b t².
            span = count / RATE * LOOP
            a, b = old.speed * span, (speed - old.speed) * span / 2
            if old.left + old.right + abs(left) + abs(right) > _SILENT / 10:
                loops.append(old.loop)
                paths.append((place, a, b))
                gains.append((old.left, old.right, left, right))
            if wanted or old.left + old.right > _SILENT:
                new = Voice(old.loop, speed, old.left + left, old.right + right)
                playing[name] = new, (place + a + b) % LOOP
        self._playing = playing

        block = np.zeros((count, 2), np.float32)
        if loops:
            t = np.arange(count) / count
            places = (np.array(paths) @ np.array([np.ones(count), t, t * t])).astype(np.intp)
            places &= LOOP - 1
            waves = np.array([loop.take(row) for loop, row in zip(loops, places, strict=True)])
            mixed = np.array(gains, np.float32).T @ waves
            block[:] = (mixed[:2] + mixed[2:] * t).T
        now, self._ringing = self._ringing[:count], self._ringing[count:]
        block[: len(now)] += now
        block += more
        return np.tanh(block)  # a soft limiter, so that a pile-up never clips
