"""The game's tune, in two arrangements that each loop with no seam."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from hairpin.cli.templates.kart_cup.sounds import BASS, BELL, REED, frequency, mix, noise, tone
from hairpin.util.arrays import Floats

# Each bar is a chord and eight quavers. A dash holds the note before it, and a dot is a rest.
_VERSE = (
    ("C", "E5 G5 .  E5 G5 -  A5 G5"),
    ("Am", "E5 -  C5 -  .  C5 D5 E5"),
    ("F", "F5 A5 .  F5 A5 -  C6 A5"),
    ("G", "G5 -  D5 -  .  G5 F5 D5"),
    ("C", "E5 G5 .  E5 G5 -  A5 G5"),
    ("Am", "C6 -  A5 -  .  E5 G5 A5"),
    ("G", "B5 A5 .  G5 F5 -  D5 -"),
    ("C", "C5 -  -  .  G4 C5 D5 E5"),
)
_CHORUS = (
    ("F", "A5 -  -  A5 -  G5 F5 -"),
    ("G", "B5 -  -  B5 -  A5 G5 -"),
    ("Em", "G5 B5 .  G5 E5 -  G5 B5"),
    ("Am", "C6 -  B5 -  A5 -  .  E5"),
    ("F", "F5 -  A5 C6 -  A5 C6 -"),
    ("C", "E6 -  C6 G5 -  E5 G5 -"),
    ("Dm", "F5 A5 .  D6 C6 -  A5 -"),
    ("G", "B5 .  G5 .  D5 .  G4 ."),
)
_CHORDS = {
    "C": "C3 E4 G4 C5",
    "Dm": "D3 F4 A4 D4",
    "Em": "E3 E4 G4 B4",
    "F": "F2 F4 A4 C5",
    "G": "G2 D4 G4 B4",
    "Am": "A2 E4 A4 C5",
}
_note = cache(tone)


def tunes() -> dict[str, Floats]:
    return {
        "race-music": _arranged(_VERSE + _CHORUS, 160, REED, drums=True),
        "title-music": _arranged(_VERSE, 126, BELL, drums=False),
    }


def _arranged(
    bars: Sequence[tuple[str, str]], beats_a_minute: float, lead: tuple[float, ...], drums: bool
) -> Floats:
    quaver, played = 30 / beats_a_minute, list[tuple[float, Floats]]()
    kick, snare = tone((150, 55, 45), 0.14, (1,), 0.07), noise(0.14, 900, 7000, 0.045)
    hat = noise(0.05, 6000, 11_000, 0.015)
    for bar, (chord, melody) in enumerate(bars):
        notes = [*_melody(melody, quaver, lead), *_backing(chord, quaver)]
        notes += [(n, (0.2 if n % 2 else 0.1) * hat) for n in range(8)]
        if drums:
            notes += [(n, 1.1 * kick) for n in (0, 3, 4)]
            notes += [(n, 0.7 * snare) for n in ((2, 6, 6.5, 7, 7.5) if bar % 8 == 7 else (2, 6))]
        played += [((8 * bar + when) * quaver, samples) for when, samples in notes]
    return mix(played, loop=8 * len(bars) * quaver)


def _melody(bar: str, quaver: float, timbre: tuple[float, ...]) -> Iterator[tuple[float, Floats]]:
    """Each note and its echo, with their starts in quavers."""
    for note in re.finditer(r"(\w+)((?: +-)*)", bar):
        start, length = len(bar[: note.start()].split()), 1 + note[2].count("-")
        samples = _note(frequency(note[1]), 0.95 * length * quaver, timbre, 0.35)
        yield start, 0.55 * samples
        yield start + 1.5, 0.12 * samples


def _backing(chord: str, quaver: float) -> Iterator[tuple[float, Floats]]:
    """A bass that bounces between root, octave and fifth, with the chord on each off beat."""
    root, *others = map(frequency, _CHORDS[chord].split())
    for start, ratio in (0, 1), (2, 2), (3, 1), (4, 1.5), (6, 2), (7, 1.5):
        yield start, 0.45 * _note(root * ratio, 0.95 * quaver, BASS, 0.25)
    for start in 1, 3, 5, 7:
        yield from ((start, 0.13 * _note(pitch, 0.6 * quaver, REED, 0.1)) for pitch in others)
