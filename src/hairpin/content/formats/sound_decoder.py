"""Decodes WAV and Ogg files to rows of left and right. It needs the `play` extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from hairpin.util.errors import InputError

LONGEST_SOUND = 60.0  # s: a sound is held in memory, but music is read as it plays


def decode_sound(path: Path) -> tuple[NDArray[np.float32], int]:
    """The rows, and how many there are to a second."""
    with _explained(path), soundfile.SoundFile(path) as file:
        if file.frames > LONGEST_SOUND * file.samplerate:
            raise InputError(f"{path}: a sound lasts {LONGEST_SOUND:g} s at most: use app.music")
        return _some(path, _read_stereo(file, file.frames)), file.samplerate


class MusicFile:
    """It is decoded a block at a time, round and round."""

    def __init__(self, path: Path) -> None:
        with _explained(path):
            self._path, self._file = path, soundfile.SoundFile(path)
        self.rate: int = self._file.samplerate

    def read(self, count: int) -> NDArray[np.float32]:
        """At least one row, and at most `count`."""
        with _explained(self._path):
            if not len(rows := _read_stereo(self._file, count)):
                self._file.seek(0)
                rows = _read_stereo(self._file, count)
        return _some(self._path, rows)

    def close(self) -> None:
        self._file.close()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except soundfile.SoundFileError as error:
        reason = getattr(error, "error_string", error)
        raise InputError(f"{path}: this sound can't be read: {reason}") from None


def _read_stereo(file: soundfile.SoundFile, count: int) -> NDArray[np.float32]:
    rows: NDArray[np.float32] = file.read(count, "float32", always_2d=True)
    return np.nan_to_num(rows[:, [0, min(1, file.channels - 1)]]).clip(-1, 1)


def _some(path: Path, rows: NDArray[np.float32]) -> NDArray[np.float32]:
    if not len(rows):
        raise InputError(f"{path}: there is no sound in this file")
    return rows
