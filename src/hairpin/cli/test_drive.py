"""`hairpin test-drive`: measure a car, or compare two."""

from pathlib import Path
from typing import Annotated

import typer

from hairpin.cli.options import check_options, files_among
from hairpin.cli.output import JsonOption, print_json, print_table, say, warn, working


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

    check_options(files_among(car, other_car), {"--report": (report, CAR_REPORT)})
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
