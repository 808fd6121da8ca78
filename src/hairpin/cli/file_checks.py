"""Checks on the files that a command is asked to write."""

from pathlib import Path


def files_among(*names: str) -> list[Path]:
    """Of these tracks and cars, those that are not built in."""
    return [Path(name) for name in names if Path(name).suffix]


def check_outputs(inputs: list[Path], outputs: dict[str, Path | None]) -> None:
    """Find out before the race, and not after it, that a file can't be written."""
    from hairpin.base.errors import InputError
    from hairpin.base.files import as_path
    from hairpin.record.export import writer_for
    from hairpin.record.growing_file import GrowingFile

    used = {as_path(name).resolve(): "an input" for name in inputs}
    for option, path in outputs.items():
        if path is not None:
            if (other := used.setdefault(as_path(path).resolve(), option)) != option:
                raise InputError(f"{path}: {option} would overwrite {other}: choose another name")
            if option == "--telemetry":
                writer_for(path)
            GrowingFile(path).close()
