"""`GameSounds`: mixes a game's own sounds and its music, from WAV and Ogg files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from hairpin.app.sound.listener import ear_gains
from hairpin.app.sound.waveforms import RATE, Samples
from hairpin.content.formats.sound_decoder import MusicFile, decode_sound
from hairpin.game.display import Music, SoundItem
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

_MOST_PLAYING = 64
_NEAR = 25.0  # m at which a sound is half as loud
_LEVEL = 0.7  # of a file at full scale, which leaves the engines some room


@lru_cache(maxsize=128)
def _load(path: Path, modified: float) -> tuple[Samples, int]:
    return decode_sound(path)


def _between(rows: Samples, places: Floats) -> Samples:
    """The rows at fractional places, which wrap round."""
    first = places.astype(np.intp)
    before, after = (rows.take(first + n, axis=0, mode="wrap") for n in (0, 1))
    return before + (after - before) * (places - first).astype(np.float32)[:, None]


def _ramp(start: Floats | float, end: Floats | float, count: int) -> Floats:
    """A row of gains for each sample, since a step in loudness would click."""
    return np.linspace(start, end, count).reshape(count, -1)


@dataclass
class _Playing:
    item: SoundItem
    rows: Samples
    rate: int
    place: float = 0.0
    gains: Floats | None = None  # in each ear, at the end of the last block
    is_stopping: bool = False


class _Stream:
    """Music, which is decoded a block at a time, round and round."""

    def __init__(self, music: Music) -> None:
        self.music, self.gain = music, 0.0
        self._file = MusicFile(music.path)
        self._rows, self._place = np.zeros((0, 2), np.float32), 0.0

    def render(self, count: int, gain: float) -> Floats:
        places = self._place + np.arange(count + 1) * (self._file.rate / RATE)
        while (missing := int(places[-1]) + 2 - len(self._rows)) > 0:
            self._rows = np.concatenate([self._rows, self._file.read(missing)])
        block = _between(self._rows, places[:-1]) * _ramp(self.gain, gain, count)
        self._rows, self._place, self.gain = self._rows[int(places[-1]) :], places[-1] % 1, gain
        return block

    def close(self) -> None:
        self._file.close()


class GameSounds:
    """A file that can't be played is skipped from then on, and named once in `problems`."""

    def __init__(self) -> None:
        self.problems: list[str] = []
        self._broken: set[Path] = set()
        self._playing: dict[int, _Playing] = {}
        self._music: Music | None = None
        self._stream: _Stream | None = None
        self._paused = False

    def follow(self, music: Music | None, sounds: Sequence[SoundItem], paused: bool) -> None:
        """Take up what one frame's display lists. A pause quietens the loops."""
        self._music, self._paused, listed = music, paused, {item.id for item in sounds}
        for playing in self._playing.values():
            playing.is_stopping = playing.item.loop and playing.item.id not in listed
        for item in sounds:
            if (known := self._playing.get(item.id)) and known.item.path == item.path:
                known.item = item
            elif item.path not in self._broken and len(self._playing) < _MOST_PLAYING:
                with self._noting_failure(item.path):
                    self._playing[item.id] = _Playing(item, *_load(item.path, _modified(item.path)))

    def render(self, count: int, listeners: Floats, right: Floats, volume: float) -> Floats:
        """The next rows of left and right, as heard at these places: one for each player."""
        block = np.zeros((count, 2))
        for playing in list(self._playing.values()):
            item, rows = playing.item, playing.rows
            is_heard = not (playing.is_stopping or (item.loop and self._paused))
            gains = np.full(2, _LEVEL * volume * item.volume * is_heard)
            if item.position is not None and len(listeners):
                gains *= ear_gains(np.array([item.position]), listeners, right, _NEAR)[0][0]
            places = playing.place + np.arange(count + 1) * (item.pitch * playing.rate / RATE)
            start = gains * (not item.loop) if playing.gains is None else playing.gains
            sound = _between(rows, places[:-1]) * _ramp(start, gains, count)
            block += sound if item.loop else sound * (places[:-1, None] <= len(rows) - 1)
            playing.place, playing.gains = places[-1] % len(rows), gains
            if playing.is_stopping or (not item.loop and places[-1] >= len(rows)):
                del self._playing[item.id]
        self._add_music(block, _LEVEL * volume)
        return block

    def close(self) -> None:
        if self._stream:
            self._stream.close()
            self._stream = None

    def _add_music(self, block: Floats, volume: float) -> None:
        """One piece fades out in a block, and the next fades in during the block after."""
        music, stream = self._music, self._stream
        if stream is None and music and music.path not in self._broken:
            with self._noting_failure(music.path):
                stream = self._stream = _Stream(music)
        if stream:
            goes_on = music is not None and music.path == stream.music.path
            with self._noting_failure(stream.music.path):
                block += stream.render(
                    len(block), volume * music.volume if music and goes_on else 0
                )
            if not goes_on or stream.music.path in self._broken:
                self.close()

    @contextmanager
    def _noting_failure(self, path: Path) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._broken.add(path)
            self.problems.append(str(error))


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError as error:
        raise InputError(f"{path}: can't be read: {error.strerror}") from None
