"""Checks on the files that a command is asked to write."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hairpin.util.files.outputs import Kind


def files_among(*names: str | None) -> list[Path]:
    """Of these tracks and cars, those that are not built in."""
    return [Path(name) for name in names if name and Path(name).suffix]


def check_options(inputs: list[Path], outputs: "dict[str, tuple[Path | None, Kind]]") -> None:
    """Check the output options that were given, before the command does its work."""
    from hairpin.util.files.outputs import Output, check_outputs

    check_outputs(
        {flag: Output(path, kind) for flag, (path, kind) in outputs.items() if path}, inputs
    )
