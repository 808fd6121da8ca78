"""`hairpin track` checks or converts a track, and `hairpin line` finds its racing line."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hairpin.cli.options import ClosedOption, ScaleOption, WidthOption, files_among
from hairpin.cli.output import JsonOption, print_json, say, warn
from hairpin.util.errors import InputError

if TYPE_CHECKING:
    from hairpin.content.cars.spec import CarSpec
    from hairpin.content.racing_line.envelope import PointMass
    from hairpin.content.racing_line.result import RacingLine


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
    import hairpin as hp
    from hairpin.content.export.save import check_track_output
    from hairpin.content.track.load import level_options

    if output is not None and not (
        output.suffix.lower() == ".toml" and level_options(Path(source))
    ):
        check_track_output(output, source, "-o")
    loaded = hp.load_track(source, width=width, scale=scale, closed=closed)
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


def line(
    source: Annotated[
        str, typer.Argument(metavar="TRACK", help="A built-in's name, or a track file.")
    ],
    car: Annotated[
        str | None,
        typer.Option("--car", metavar="CAR", help="A preset or a car file.  [default: roadster]"),
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="time|curvature", help="What to make least.")
    ] = "time",
    clearance: Annotated[
        float | None, typer.Option(metavar="M", help="From the line itself to either edge.")
    ] = None,
    spacing: Annotated[
        float | None, typer.Option(metavar="M", help="Between the line's points.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="F.csv", help="Save it as a table.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="F.svg|F.html", help="Draw it, coloured by speed.")
    ] = None,
    grip_g: Annotated[
        float | None, typer.Option(metavar="G", help="For a point mass: its grip.")
    ] = None,
    power_per_kg: Annotated[
        float | None, typer.Option(metavar="W", help="For a point mass: its power.")
    ] = None,
    drag_per_m: Annotated[
        float | None, typer.Option(metavar="K", help="For a point mass: drag slows it by K·v².")
    ] = None,
    width: WidthOption = None,
    scale: ScaleOption = 1.0,
    closed: ClosedOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the racing line and its lap time. It is for a car, or for a point mass."""
    import hairpin as hp

    _check_files(files_among(source, car), output, plot)
    spec = _choose_car(car, grip_g=grip_g, power_per_kg=power_per_kg, drag_per_m=drag_per_m)
    track = hp.load_track(source, width=width, scale=scale, closed=closed)
    warnings = track.warnings  # which bakes it, and that is no part of the solve

    _warm_up(method)
    began = time.perf_counter()
    found = hp.racing_line(
        track, spec, method=method, clearance=clearance, spacing=spacing, cache=False
    )
    seconds = time.perf_counter() - began

    warnings += found.warnings
    saved = [path for path in (output, plot) if path is not None]
    for path in saved:
        found.save(path)
    if as_json:
        print_json(_figures(found) | {"solve_s": seconds, "warnings": warnings})
        return
    _describe(found, seconds)
    for warning in warnings:
        warn(warning)
    for path in saved:
        say(f"Saved as {path}")


def _warm_up(method: str) -> None:
    """Solve a tiny lap, so that loading or compiling the code is not timed as solving."""
    import hairpin as hp

    tiny = hp.Track.from_points([(30, 0), (0, 20), (-30, 0), (0, -20)], width=8)
    hp.racing_line(tiny, hp.PointMass(), method=method, cache=False)


def _choose_car(car: str | None, **figures: float | None) -> "CarSpec | PointMass":
    import hairpin as hp

    given = {name: value for name, value in figures.items() if value is not None}
    if given and car is not None:
        flag = "--" + next(iter(given)).replace("_", "-")
        raise InputError(f"{flag} describes a point mass in place of a car: leave out it or --car")
    if given:
        return hp.PointMass(**given)
    return hp.load_car() if car is None else hp.load_car(car)


def _check_files(inputs: list[Path], output: Path | None, plot: Path | None) -> None:
    from hairpin.content.racing_line.export import line_output
    from hairpin.util.files.outputs import check_outputs

    outputs = {}
    for flag, path, endings in (("-o", output, [".csv"]), ("--plot", plot, [".svg", ".html"])):
        if path is not None:
            if path.suffix.lower() not in endings:
                raise InputError(f"{path}: the name for {flag} must end in {' or '.join(endings)}")
            outputs[flag] = line_output(path)
    check_outputs(outputs, inputs)


def _figures(found: "RacingLine") -> dict[str, object]:
    return {
        "track": found.track.name,
        "closed": found.track.closed,
        "method": found.method,
        "lap_time_s": found.lap_time,
        "length_m": found.length,
        "clearance_m": found.clearance,
        "braking_points_m": [point.distance for point in found.braking_points],
    }


def _describe(found: "RacingLine", seconds: float) -> None:
    from hairpin.util.units import KMH, format_time

    kind = "a flying lap" if found.track.closed else "from rest"
    say(f"{found.track.name}: the line of least {found.method}, found in {seconds:.2f} s")
    say(f"Time: {format_time(found.lap_time)}, {kind}")
    say(f"Length: {found.length:.0f} m, at least {found.clearance:.2f} m from the edges")
    say(f"Speed: {found.speed.min() / KMH:.0f} to {found.speed.max() / KMH:.0f} km/h")
    say(f"Braking points: {len(found.braking_points)}")
