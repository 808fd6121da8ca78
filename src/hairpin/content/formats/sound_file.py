"""Checks that a WAV or Ogg file is whole. A decoder would just play what is left of one."""

import struct
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO

import numpy as np

from hairpin.util.errors import InputError

_CHUNK = struct.Struct("<4sI")  # of a WAV file: its kind and its size
_UNKNOWN_SIZE = 0x7FFF_0000  # bytes, or more: from a program that wrote to a pipe
_SLACK = 128  # bytes: some programs count the header in the data's size
_PAGE = struct.Struct("<4sxB20xB")  # of an Ogg file: its mark, its flags, and its table's size
_LAST_PAGE = 4  # a flag


def check_sound_file(path: Path, *, is_music: bool = False) -> None:
    """With the desktop's decoder installed, it is decoded too: all of it, or music's first row."""
    try:
        with path.open("rb") as file:
            fault = _find_fault(file, path.stat().st_size)
    except OSError as error:
        raise InputError(f"{path}: can't be read: {error.strerror}") from None
    if fault:
        raise InputError(f"{path}: {fault}")
    if find_spec("soundfile"):
        from hairpin.content.formats.sound_decoder import MusicFile, decode_sound

        if is_music:
            with closing(MusicFile(path)) as music:
                music.read(1)
        else:
            decode_sound(path)


def _find_fault(file: BinaryIO, size: int) -> str:
    start = file.read(12)
    if start[8:] == b"WAVE":  # its rarer forms, such as RF64, give their sizes in other ways
        is_whole = not start.startswith(b"RIFF") or _has_all_data(file, size)
    elif start.startswith(b"OggS"):
        is_whole = _has_all_pages(file, size)
    else:
        return "this is not a WAV or Ogg file"
    return "" if is_whole else "this sound is cut off or damaged"


def _has_all_data(file: BinaryIO, size: int) -> bool:
    while len(header := file.read(_CHUNK.size)) == _CHUNK.size and any(header):
        kind, length = _CHUNK.unpack(header)
        if kind == b"data":
            return bool(length >= _UNKNOWN_SIZE or file.tell() + length <= size + _SLACK)
        file.seek(length + length % 2, 1)
    return False


def _has_all_pages(file: BinaryIO, size: int) -> bool:
    """Each page must lead to the next. Only the last may have something after it, such as a tag."""
    end, has_ended = 0, False
    while end < size:
        file.seek(end)
        header = file.read(_PAGE.size)
        if len(header) < _PAGE.size or not header.startswith(b"OggS"):
            return has_ended
        _, flags, segments = _PAGE.unpack(header)
        end += _PAGE.size + segments + int(np.frombuffer(file.read(segments), np.uint8).sum())
        has_ended = bool(flags & _LAST_PAGE)
    return end == size
