"""Chooses a track's writer by the file's name."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from hairpin.base.errors import InputError
from hairpin.base.files import PathLike, as_path, write_file
from hairpin.track.export.map import write_svg
from hairpin.track.export.model import write_glb, write_gltf
from hairpin.track.export.table import write_csv
from hairpin.track.formats.toml_file import write_toml

if TYPE_CHECKING:
    from hairpin.track.track import Track

_WRITERS: dict[str, Callable[["Track"], str | bytes]] = {
    ".toml": lambda track: write_toml(track.spec),
    ".csv": write_csv,
    ".glb": write_glb,
    ".gltf": write_gltf,
    ".svg": write_svg,
}
SUFFIXES = tuple(_WRITERS)


def save_track(track: "Track", path: PathLike) -> None:
    writer = _WRITERS.get(as_path(path).suffix.lower())
    if writer is None:
        raise InputError(f"{path}: a saved track's name must end in one of {', '.join(SUFFIXES)}")
    write_file(path, writer(track))
