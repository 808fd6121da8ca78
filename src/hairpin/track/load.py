"""Finding a track by name or path, and choosing its reader."""

from pathlib import Path
from typing import Any

from hairpin.base import checks
from hairpin.base.errors import InputError, brief, suggest
from hairpin.base.files import PathLike, as_path, read_text
from hairpin.track.formats.csv_file import read_csv
from hairpin.track.formats.toml_file import read_toml
from hairpin.track.resize import resized
from hairpin.track.spec import MAX_NAME, MAX_WIDTH, MIN_WIDTH, TrackSpec
from hairpin.track.track import Track

MAX_BYTES = 50_000_000
_BUILT_IN = Path(__file__).parent / "built_in"
_CSV_SUFFIXES = (".csv", ".tsv", ".txt")


def built_in_tracks() -> list[str]:
    """The names of the tracks that come with hairpin."""
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def load_track(
    name_or_path: PathLike = "circuit",
    *,
    width: float | None = None,
    scale: float = 1.0,
    closed: bool | None = None,
) -> Track:
    """Load a built-in track by its name, or a TOML or CSV file.

    `scale` multiplies the file's positions and widths. `width` and `closed` replace the file's own.

    >>> load_track("oval")
    <Track 'oval': 1611 m, closed>
    """
    scale = checks.number("scale", scale, 1e-6, 1e6)
    width = None if width is None else checks.number("width", width, MIN_WIDTH, MAX_WIDTH)
    path, source = _find(name_or_path), str(name_or_path)
    data = {"name": path.stem.encode(errors="replace").decode()[:MAX_NAME], **_read(path, source)}
    if closed is not None:
        data["closed"] = closed
    spec = TrackSpec._from_data(data, source)
    if scale != 1 or width is not None:
        spec = TrackSpec._from_data(resized(spec, scale, width), f"{source}, at scale {scale:g}")
    try:
        return Track(spec)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _find(name_or_path: PathLike) -> Path:
    path, names = as_path(name_or_path), built_in_tracks()
    if name_or_path in names:
        return _BUILT_IN / f"{name_or_path}.toml"
    if not path.suffix and path.name == name_or_path and not path.is_file():
        raise InputError(
            f"there is no built-in track or file {brief(name_or_path)}: {suggest(path, names)}"
        )
    return path


def _read(path: Path, source: str) -> dict[str, Any]:
    text, suffix = read_text(path, max_bytes=MAX_BYTES), path.suffix.lower()
    if suffix == ".toml":
        return read_toml(text, source)
    if suffix not in _CSV_SUFFIXES:
        kinds = ", ".join((".toml", *_CSV_SUFFIXES))
        raise InputError(f"{source}: a track file's name must end in one of {kinds}")
    try:
        return read_csv(text)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
