"""`hairpin track`: check a track, and convert it."""

from pathlib import Path
from typing import Annotated

import typer

from hairpin.cli.output import JsonOption, print_json, say, warn
from hairpin.cli.track_options import ClosedOption, ScaleOption, WidthOption


def track(
    source: Annotated[
        str,
        typer.Argument(
            metavar="TRACK", help="A built-in's name, or a TOML, CSV, GeoJSON, GPX or cone file."
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="F",
            help="Save as .toml, or export the centre line (.csv), the baked track (.gltf, .glb) "
            "or a map (.svg).",
        ),
    ] = None,
    width: WidthOption = None,
    scale: ScaleOption = 1.0,
    closed: ClosedOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure and check a track, or convert its file."""
    from hairpin.track.load import load_track

    if output is not None:
        _check_output(source, output)
    loaded = load_track(source, width=width, scale=scale, closed=closed)
    warnings = list(loaded.warnings)
    if output is not None:
        loaded.save(output)
    if as_json:
        print_json(
            {
                "name": loaded.name,
                "length_m": loaded.length,
                "closed": loaded.closed,
                "min_width_m": loaded.min_width,
                "climb_m": loaded.climb,
                "warnings": warnings,
            }
        )
        return
    say(f"{loaded.name}: a {'lap' if loaded.closed else 'stage'} of {loaded.length:.0f} m")
    say(f"Narrowest: {loaded.min_width:.1f} m")
    say(f"Climb: {loaded.climb:.1f} m")
    for warning in warnings:
        warn(warning)
    if output is not None:
        say(f"Saved as {output}")


def _check_output(source: str, output: Path) -> None:
    """An export holds less than a surveyed file does, so it must never replace its source."""
    from hairpin.base.errors import InputError
    from hairpin.base.files import as_path

    same = as_path(source).resolve() == as_path(output).resolve()
    if same and output.suffix.lower() != ".toml":
        raise InputError(f"{output}: -o would overwrite the track's own file: choose another name")
