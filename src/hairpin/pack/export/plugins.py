"""Lays out the C# package's native libraries, as .NET, Godot and Unity look for them."""

import hashlib
import struct
from collections.abc import Mapping, Sequence
from pathlib import Path

# For each target: .NET's name for it, and Unity's for its player, its editor and its processor.
_PLATFORMS = {
    "linux-x86_64": ("linux-x64", "Linux64", "Linux", "x86_64"),
    "linux-arm64": ("linux-arm64", "", "", ""),  # Unity has no such desktop player
    "windows-x86_64": ("win-x64", "Win64", "Windows", "x86_64"),
    "macos-arm64": ("osx", "OSXUniversal", "OSX", "ARM64"),
    "macos-x86_64": ("osx", "OSXUniversal", "OSX", "x86_64"),
}
_FAT_MAGIC = 0xCAFEBABE
_PAGE_BITS = 14  # each part of a universal library starts on a 16 kB page

_META = """\
fileFormatVersion: 2
guid: {guid}
PluginImporter:
  serializedVersion: 2
  isPreloaded: 0
  isOverridable: 0
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {{}}
"""
_ENABLED = """\
  - first:
      Editor: Editor
    second:
      enabled: 1
      settings:
        CPU: {processor}
        DefaultValueInitialized: true
        OS: {editor}
  - first:
      Standalone: {player}
    second:
      enabled: 1
      settings:
        CPU: {processor}
"""


def plugins(libraries: Mapping[str, Path]) -> dict[str, bytes]:
    """From libraries by target. Each gets a `.meta` file, which tells Unity where it runs."""
    files: dict[str, bytes] = {}
    for target, library in libraries.items():
        folder, player, editor, processor = _PLATFORMS[target]
        name, content = f"Plugins/{folder}/{library.name}", library.read_bytes()
        if name in files:  # Unity takes only one library of a name for macOS
            content, processor = universal([files[name], content]), "AnyCPU"
        meta = _META.format(guid=hashlib.sha256(f"hairpin/{name}".encode()).hexdigest()[:32])
        if player:
            meta += _ENABLED.format(player=player, editor=editor, processor=processor)
        files |= {name: content, f"{name}.meta": meta.encode()}
    return files


def universal(libraries: Sequence[bytes]) -> bytes:
    """Join Mach-O libraries for several processors into one, as Apple's `lipo` does."""
    page = 1 << _PAGE_BITS
    header, body = struct.pack(">II", _FAT_MAGIC, len(libraries)), b""
    for library in libraries:
        body += bytes(-len(body) % page)
        processor, subtype = struct.unpack_from("<II", library, 4)
        header += struct.pack(">5I", processor, subtype, page + len(body), len(library), _PAGE_BITS)
        body += library
    return header.ljust(page, b"\0") + body
