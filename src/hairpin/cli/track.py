"""`hairpin track`: check a track, and convert it."""

from pathlib import Path
from typing import Annotated

import typer

from hairpin.cli.options import ClosedOption, ScaleOption, WidthOption
from hairpin.cli.output import JsonOption, print_json, say, warn


def track(
    source: Annotated[
        str,
        typer.Argument(
            metavar="TRACK",
            help="A built-in's name, or a TOML, CSV, GeoJSON, GPX, KML, OpenStreetMap or cone "
            "file, or a level's model.",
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
    from hairpin.content.export.save import check_track_output
    from hairpin.content.track.load import level_options, load_track

    if output is not None and not (
        output.suffix.lower() == ".toml" and level_options(Path(source))
    ):
        check_track_output(output, source, "-o")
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
