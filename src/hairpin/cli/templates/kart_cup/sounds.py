"""A small synthesiser, and the sound effects. A wave is an array of samples from -1 to 1."""

import io
import math
import re
import wave
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hairpin.util.arrays import Floats

RATE = 22_050  # samples a second
# A timbre is the strength of each harmonic.
REED, BELL, BASS = (1, 0.25, 0.4, 0.1, 0.2, 0.05, 0.1), (1, 0, 0, 0.3), (1, 0.5, 0.25, 0.1)
BRASS = 1, 0.7, 0.5, 0.35, 0.22, 0.12
_SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
_PEAK = 0.85


def frequency(note: str) -> float:
    """In Hz, for a name such as "A4" or "F#5"."""
    letter, sharp, octave = re.findall(r"([A-G])(#?)(\d)", note)[0]
    return float(440 * 2 ** ((_SEMITONES[letter] + len(sharp) - 9) / 12 + int(octave) - 4))


def tone(pitches: ArrayLike, seconds: float, timbre: Sequence[float], decay: float) -> Floats:
    """One frequency, or a glide through several. Its level falls by e in `decay` seconds."""
    count, steps = round(seconds * RATE), np.atleast_1d(pitches)
    hertz = np.interp(np.linspace(0, len(steps) - 1, count), np.arange(len(steps)), steps)
    phase, samples = math.tau * hertz.cumsum() / RATE, np.zeros(count)
    for n, strength in enumerate(timbre, 1):
        if strength and n * hertz.max() < RATE / 2:  # a higher one would alias
            samples += strength * np.sin(n * phase)
    return _shaped(samples, decay)


def noise(seconds: float, low: float, high: float, decay: float) -> Floats:
    """With only the frequencies from `low` to `high`."""
    count = round(seconds * RATE)
    spectrum = np.fft.rfft(np.random.default_rng(count).random(count) - 0.5)
    hertz = np.fft.rfftfreq(count, 1 / RATE)
    samples = np.fft.irfft(spectrum * ((low <= hertz) & (hertz <= high)), count)
    return _shaped(samples / np.abs(samples).max(), decay)


def _shaped(samples: Floats, decay: float) -> Floats:
    """It fades in over 4 ms and out over 20 ms, since a sudden edge clicks."""
    time = np.arange(len(samples)) / RATE
    edges = np.minimum(time / 0.004, time[::-1] / 0.02).clip(0, 1)
    return np.asarray(samples * edges * np.exp(-time / decay))


def mix(sounds: Sequence[tuple[float, Floats]], loop: float | None = None) -> Floats:
    """Waves, each with its start in seconds. What passes the end of a `loop` joins its start."""
    starts = [round(start * RATE) for start, _ in sounds]
    ends = (start + len(samples) for start, (_, samples) in zip(starts, sounds, strict=True))
    mixed = np.zeros(round(loop * RATE) if loop else max(ends))
    for start, (_, samples) in zip(starts, sounds, strict=True):
        mixed[(start + np.arange(len(samples))) % len(mixed)] += samples
    return mixed


def _run(notes: str, gap: float, timbre: Sequence[float], ring: float) -> Floats:
    played = [tone(frequency(note), 3 * ring, timbre, ring) for note in notes.split()]
    return mix([(n * gap, samples) for n, samples in enumerate(played)])


def effects() -> dict[str, Floats]:
    whoosh = noise(0.8, 500, 5000, 0.3), 0.3 * tone((160, 520, 700), 0.8, BRASS, 0.3)
    launch = noise(0.7, 200, 3000, 0.3), 0.4 * tone((1400, 700, 500), 0.6, REED, 0.25)
    blast = (
        noise(0.9, 30, 900, 0.2),
        0.4 * noise(0.3, 900, 7000, 0.06),
        tone((110, 30), 0.5, BASS, 0.2),
    )
    chord = [tone(frequency(note), 1.4, BRASS, 0.7) for note in ("C4", "E4", "G4", "C5", "E5")]
    call = _run("G4 G4 G4 C5 C5 E5 G5", 0.13, BRASS, 0.09)
    return {
        "pick-up": _run("C5 E5 G5 C6 E6", 0.05, BELL, 0.1),
        "turbo": mix([(0, layer) for layer in whoosh]),
        "banana": tone((520, 180, 300), 0.16, BELL, 0.1),
        "missile": mix([(0, layer) for layer in launch]),
        "star": _run("C5 E5 G5 B5 D5 F#5 A5 C#6 E5 G#5 B5 E6", 0.07, BELL, 0.14),
        "slip": tone((700, 1300, 600, 1100, 450, 800, 250), 0.8, BELL, 0.6),
        "bang": mix([(0, layer) for layer in blast]),
        "beep": tone(frequency("G4"), 0.22, REED, 0.4),
        "go": tone(frequency("G5"), 0.6, REED, 0.4),
        "lap": _run("G5 C6 G5 C6", 0.1, BELL, 0.14),
        "fanfare": mix([(0, call), *((0.95, 0.45 * note) for note in chord)]),
    }


def wav_file(samples: Floats) -> bytes:
    """Mono and 16-bit, with every sound at the same peak."""
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, RATE, 0, "NONE", ""))
        writer.writeframes((samples * (32767 * _PEAK / np.abs(samples).max())).astype("<i2").data)
    return file.getvalue()
