"""`hairpin test-drive` measures a car or compares two, and `hairpin sweep` measures many."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hairpin.cli import options
from hairpin.cli.output import JsonOption, print_json, print_table, say, warn, working
from hairpin.util.errors import InputError

if TYPE_CHECKING:
    from hairpin.lab.sweep.table import Sweep


_MOST_ROWS_PRINTED = 200
_MAIN_FIGURES = ("zero_to_100_kmh_s", "top_speed_kmh", "braking_from_100_kmh_m", "skidpad_g")


def drive(  # not `test_drive`, which pytest would run
    car: Annotated[
        str, typer.Argument(metavar="CAR", help="A preset's name, or a car's file.")
    ] = "roadster",
    other_car: Annotated[
        str | None, typer.Argument(metavar="OTHER_CAR", help="A car to compare it with.")
    ] = None,
    hz: Annotated[float, typer.Option(help="Physics steps in each second.", metavar="N")] = 120,
    report: Annotated[
        Path | None, typer.Option(help="Write a page of charts.", metavar="F.html")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Measure a car's acceleration, braking and cornering."""
    import hairpin as hp
    from hairpin.lab.road_test.figures import distinct_names, figure_rows
    from hairpin.lab.road_test.road_test import CAR_REPORT

    options.check_options(options.files_among(car, other_car), {"--report": (report, CAR_REPORT)})
    specs = [hp.load_car(name) for name in (car, other_car) if name is not None]
    tests = []
    for spec in specs:
        with working(f"Driving {spec.name}") as show:
            tests.append(hp.test_drive(spec, hz=hz, progress=show))
    if report is not None:
        tests[0].save_report(report, *tests[1:])

    if as_json:
        print_json({"hz": hz, "cars": [test.as_dict() for test in tests]})
        return
    names = distinct_names(tests)
    print_table(["", *names], figure_rows(tests))
    for name, test in zip(names, tests, strict=True):
        for warning in test.warnings:
            warn(f"{name}: {warning}")
    if report is not None:
        say(f"Wrote {report}")


def sweep(
    vary: Annotated[
        list[str],
        typer.Option(
            help="body.mass=900:1500:7 (first, last, count), or drivetrain.layout=fwd,rwd. "
            "Repeat it for more settings.",
            metavar="PATH=VALUES",
        ),
    ],
    track: Annotated[
        str | None, typer.Argument(help="A track to lap. With none, each car has a road test.")
    ] = None,
    car: Annotated[str, typer.Option(help="A preset's name, or a car file.")] = "roadster",
    laps: Annotated[int, typer.Option(help="How many laps. An open track is one run.")] = 2,
    skill: Annotated[float, typer.Option(help="Of the driver on a track, 0 to 1.")] = 0.9,
    hz: Annotated[float, typer.Option(help="Physics steps a second, 30 to 2000.")] = 120,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Where the table goes.", metavar="F.csv")
    ] = Path("sweep.csv"),
    report: Annotated[
        Path | None,
        typer.Option(help="Where the charts go. By default, beside the table.", metavar="F.html"),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(help="How many processes. By default, one for each core.")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(help="Run on this Dask scheduler instead.", metavar="ADDRESS")
    ] = None,
    fleet_size: Annotated[
        int | None, typer.Option(help="Cars driven together. It changes no figure.")
    ] = None,
    restart: Annotated[
        bool, typer.Option("--restart", help="Discard an interrupted sweep's progress.")
    ] = False,
    width: options.WidthOption = None,
    scale: options.ScaleOption = 1.0,
    closed: options.ClosedOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure every combination of some car settings. If interrupted, run it again to resume."""
    import hairpin as hp
    from hairpin.lab.sweep.api import PROGRESS_FILE
    from hairpin.lab.sweep.grid import read_grid
    from hairpin.lab.sweep.table import SWEEP_REPORT, SWEEP_TABLE

    if output.suffix.lower() != ".csv":
        raise InputError(f"{output}: the table's name must end in .csv")
    report, kept = report or output.with_suffix(".html"), output.with_suffix(".progress")
    outputs = {"--output": (output, SWEEP_TABLE), "the progress": (kept, PROGRESS_FILE)}
    options.check_options(
        options.files_among(track, car), {**outputs, "--report": (report, SWEEP_REPORT)}
    )
    grid, spec = read_grid(vary), hp.load_car(car)
    course = options.load_with_options(track, width, scale, closed) if track else None
    try:
        with working("Sweeping") as show:
            result = hp.sweep(
                spec, grid, track=course, laps=laps, skill=skill, hz=hz, workers=workers,
                cluster=cluster, fleet_size=fleet_size, resume=kept, restart=restart, progress=show,
            )  # fmt: skip
    except KeyboardInterrupt:
        warn(f"stopped. The same command resumes, from {kept}")
        gc.freeze()  # or Python's last collections, over all of Numba, would delay the exit
        raise
    result.save(output)
    result.save_report(report)
    kept.unlink(missing_ok=True)
    if as_json:
        print_json(result.as_dict())
    else:
        _print_rows(result)
        say(f"Wrote {output} and {report}")


def _print_rows(result: "Sweep") -> None:
    from hairpin.lab.sweep.table import notes, shown, summary

    figures = [one for one in result.figures if one.key in _MAIN_FIGURES] or result.figures
    headings, rows = shown(result, figures, _MOST_ROWS_PRINTED)
    say(result.title)
    say("")
    print_table(headings, rows, left=[len(headings) - 1])
    if len(result.rows) > len(rows):
        say(f"and {len(result.rows) - len(rows):,} more rows")
    say("")
    for note in notes(result, _MOST_ROWS_PRINTED):
        say(note)
    say(summary(result) + (f" ({result.resumed:,} resumed)" if result.resumed else ""))
