"""Bakes levels into a folder, to be shipped as `hairpin/prebuilt/baked/`.

A program that has it races on those levels, and draws them, without SciPy or Shapely.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from hairpin.api.drivers.driver import Driver
from hairpin.api.drivers.lines import LineCache
from hairpin.content.caches import collecting
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.levels.load import open_level
from hairpin.content.levels.mesh_level import MeshLevel
from hairpin.content.scenery.landscape import make_landscape
from hairpin.content.themes import Look
from hairpin.content.track.load import load_track
from hairpin.content.track.track import Track
from hairpin.pack.progress import Progress
from hairpin.util.files.read_write import PathLike


def bake(
    folder: Path,
    levels: Iterable[Level | PathLike] = (),
    looks: Sequence[Look] = (),
    cars: Sequence[CarSpec] = (),
) -> None:
    """Add each level to the folder, with its scenery in each look, and a line for each car.

    A level may be given as a file or a built-in track's name. Only a look's theme and hoardings
    matter. Lines only save time, since solving one needs no other library.
    """
    levels = list(levels)
    with collecting(folder), Progress("Baking", len(levels)) as progress:
        for given in levels:
            with progress.step(given.name if isinstance(given, Level) else Path(given).name):
                _bake_level(_afresh(given), looks, cars)


def _afresh(given: Level | PathLike) -> Level:
    """A level that is loaded already would ask the caches for nothing, so it is loaded again."""
    if isinstance(given, Track):
        return Track(given.spec)
    if isinstance(given, MeshLevel) and given.options and given.source:
        return open_level(given.options, given.source)
    return given if isinstance(given, Level) else load_track(given)


def _bake_level(level: Level, looks: Sequence[Look], cars: Sequence[CarSpec]) -> None:
    _ = level.geometry
    for theme, hoardings in {(look.theme or level.theme, look.hoardings) for look in looks}:
        make_landscape(level, theme, hoardings)
    for spec in cars:
        LineCache(level.clear_road).line_for(Driver(), spec)
