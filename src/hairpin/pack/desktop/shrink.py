"""Makes Linux libraries smaller. Debug symbols and padding would be a third of a packed game."""

import shutil
import subprocess
from pathlib import Path

import numpy as np

_PAGE = 0x10000  # bytes: the largest page that Linux uses
_LOAD, _NO_BITS = 1, 8  # a kind of segment, and of section
_ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
# `strip` can break a library that was patched for a wheel, and these never are.
_SAFE_TO_STRIP = "libpython", "zstandard", "lz4", "uharfbuzz", "DracoPy"


def _layout(size: int, /, **fields: tuple[str, int]) -> np.dtype[np.void]:
    formats, offsets = zip(*fields.values(), strict=True)
    return np.dtype({"names": [*fields], "formats": formats, "offsets": offsets, "itemsize": size})


_HEADER = _layout(64, segments_at=("<i8", 32), sections_at=("<i8", 40),
                  segments=("<u2", 56), sections=("<u2", 60))  # fmt: skip
_SEGMENT = _layout(56, kind=("<u4", 0), at=("<i8", 8), size=("<i8", 32), align=("<i8", 48))
_SECTION = _layout(64, kind=("<u4", 4), at=("<i8", 24), size=("<i8", 32))


def shrunk(name: str, library: Path, copy: Path) -> Path:
    """`copy`, if the library could be made smaller there. `name` is its path in the program."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    is_safe = "lib-dynload" in library.parts or name.startswith(_SAFE_TO_STRIP)
    if is_safe and shutil.which("strip"):
        command: list[str | Path] = ["strip", "--strip-unneeded", "-o", copy, library]
        done = subprocess.run(command, capture_output=True)
        return library if done.returncode or done.stderr else copy
    content = library.read_bytes()
    if len(smaller := without_padding(content)) == len(content):
        return library
    copy.write_bytes(smaller)
    shutil.copymode(library, copy)
    return copy


def without_padding(elf: bytes) -> bytes:
    """Close the gaps between an ELF file's parts. Every address in memory stays as it is.

    An old linker aligns segments to 2 MB in the file, and each patch for a wheel adds another.
    """
    if not elf.startswith(_ELF_64_LITTLE_ENDIAN):
        return elf
    data = bytearray(elf)
    header = np.frombuffer(data, _HEADER, 1)
    segments = np.frombuffer(data, _SEGMENT, header["segments"][0], header["segments_at"][0])
    sections = np.frombuffer(data, _SECTION, header["sections"][0], header["sections_at"][0])
    used = [(0, _HEADER.itemsize), *segments[["at", "size"]].tolist()]
    used += sections[sections["kind"] != _NO_BITS][["at", "size"]].tolist()
    used += [
        (header["segments_at"][0], segments.nbytes),
        (header["sections_at"][0], sections.nbytes),
    ]

    cuts, end = [], 0
    for start, size in sorted(used):
        # What shares a page with the part before is mapped with it, so that is kept.
        if (length := (start - end - _PAGE) // _PAGE * _PAGE) > 0:
            cuts.append((start - length, start))
        end = max(end, start + size)
    if not cuts:
        return elf
    for places in (header["segments_at"], header["sections_at"], segments["at"], sections["at"]):
        places -= sum(np.clip(places - first, 0, last - first) for first, last in cuts)
    loaded = segments["kind"] == _LOAD
    segments["align"][loaded] = np.minimum(segments["align"][loaded], _PAGE)
    ends = [0, *(place for cut in cuts for place in cut), len(data)]
    return b"".join(data[first:last] for first, last in zip(ends[::2], ends[1::2], strict=True))
