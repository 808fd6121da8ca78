"""`hairpin track`: check a track, and convert it to hairpin's own file."""

from pathlib import Path
from typing import Annotated

import typer

from hairpin.cli.output import JsonOption, print_json, say, warn


def track(
    source: Annotated[
        str, typer.Argument(metavar="TRACK", help="A built-in's name, or a TOML or CSV file.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="F.toml", help="Save the track here.")
    ] = None,
    width: Annotated[
        float | None, typer.Option(metavar="M", help="Make the road this wide throughout.")
    ] = None,
    scale: Annotated[
        float, typer.Option(metavar="K", help="Multiply the file's positions and widths.")
    ] = 1.0,
    closed: Annotated[
        bool | None,
        typer.Option("--closed/--open", help="A lap or a stage, whatever the file suggests."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Measure and check a track, and save it as an editable TOML file."""
    from hairpin.track.load import load_track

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
