"""What is baked: all that is slow to make, or that takes SciPy or Shapely to make.

A wheel or a packed game ships a folder of it, which `pack/bake.py` fills. Keys hold no path and no
library's version, so they are the same on every machine. Where there are no source files to digest,
the folder's manifest has the digests.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hairpin.jit.sources import PACKAGE, has_sources
from hairpin.util.errors import InputError
from hairpin.util.files.array_cache import ArrayCache
from hairpin.util.files.read_write import explaining_failure, write_file

_CHOSEN = os.environ.get("HAIRPIN_BAKED") if has_sources() else None
SHIPPED = Path(_CHOSEN).absolute() if _CHOSEN else PACKAGE / "prebuilt" / "baked"
MANIFEST = "sources.json"
_LIBRARIES = {"scipy": "SciPy", "shapely": "Shapely"}
_ROUTE = "core/math", "core/ground", "core/route", "content", "content/track"


def _cache(name: str, megabytes: int, *folders: str) -> ArrayCache:
    """The code in `folders` is digested on import: later, it may not be what was imported."""
    if has_sources():
        files = (file for folder in folders for file in (PACKAGE / folder).glob("*.py"))
        texts = sorted(file.read_bytes().replace(b"\r\n", b"\n") for file in files)
        source = hashlib.sha256(b"".join(texts)).hexdigest()
    elif (SHIPPED / MANIFEST).is_file():
        source = json.loads((SHIPPED / MANIFEST).read_bytes())[name]
    else:
        source = None
    return ArrayCache(name, source, megabytes * 1_000_000, SHIPPED)


TRACKS = _cache("tracks", 100, *_ROUTE, "content/bake")
ROUTES = _cache("routes", 50, *_ROUTE, "content/levels", "content/tracing")
POLYGONS = _cache("polygons", 20, "content/formats/model")
# The keys of these two hold a track's key, and so its code.
LINES = _cache("lines", 50, "content/racing_line", "content/racing_line/optimiser")
SCENERY = _cache("scenery", 200, "content/scenery")
_CACHES = TRACKS, ROUTES, POLYGONS, LINES, SCENERY


@contextmanager
def collecting(folder: Path) -> Iterator[None]:
    """Copy whatever the block bakes or fetches into a folder, which can then be shipped."""
    with explaining_failure(folder):
        folder.mkdir(parents=True, exist_ok=True)
    write_file(folder / MANIFEST, json.dumps({one.name: one.source for one in _CACHES}).encode())
    before = TRACKS.collected
    try:
        for cache in _CACHES:
            cache.collected = folder.absolute()
        yield
    finally:
        for cache in _CACHES:
            cache.collected = before


@contextmanager
def baking(what: str) -> Iterator[None]:
    """Say what was not baked, in a program that lacks the libraries to bake it."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (library := _LIBRARIES.get(str(error.name).partition(".")[0])) is None:
            raise
        raise InputError(
            f"{what} was not baked when this program was packed, and baking it needs {library}"
        ) from None
