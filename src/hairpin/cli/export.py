"""`hairpin export`: writes a race, and the core to run it, for C, C# or JavaScript."""

from pathlib import Path
from typing import Annotated

import typer

from hairpin.cli import options, race
from hairpin.cli.new import quoted
from hairpin.cli.output import JsonOption, print_json, say, warn
from hairpin.util.errors import InputError

_TO_RUN = {"c": "make -s run", "csharp": "dotnet run", "js": "node example.mjs"}


def export(
    language: Annotated[str, typer.Option("--for", help="c, csharp or js.", metavar="LANGUAGE")],
    out: Annotated[
        Path, typer.Option("--output", "-o", help="The folder to write.", metavar="OUT")
    ],
    track: race.TrackArgument = "circuit",
    targets: Annotated[
        list[str] | None,
        options.option(
            "Add the library for linux-x86_64, linux-arm64, windows-x86_64, macos-arm64 or "
            "macos-x86_64 to this machine's. Repeat it, or give all.",
            "NAME",
            "--target",
        ),
    ] = None,
    kinds: Annotated[
        list[str] | None,
        options.option("Another car that the game can add. Repeat it for more.", "CAR", "--kind"),
    ] = None,
    car: race.CarOption = "roadster",
    cars: race.CarsOption = 8,
    laps: race.LapsOption = 3,
    hz: race.HzOption = 120,
    seed: race.SeedOption = 0,
    drivers: Annotated[list[Path] | None, typer.Option("--driver", hidden=True)] = None,
    width: options.WidthOption = None,
    scale: options.ScaleOption = 1.0,
    closed: options.ClosedOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a race and the core for another language."""
    import hairpin as hp
    from hairpin.pack.export.files import export_files, find_language, find_targets
    from hairpin.util.extras import need_extra
    from hairpin.util.files.folder_output import check_folder, save_folder

    if drivers:
        raise InputError("--driver is Python, which an export can't run: set its controls there")
    language, kinds = find_language(language), kinds or []
    systems = find_targets(language, targets or [])
    race.check_numbers(cars, 0, laps, hz, seed)
    check_folder(out)
    need_extra("pack")
    specs = [hp.load_car(kind) for kind in kinds]
    course = options.load_with_options(track, width, scale, closed)
    files = export_files(
        race.make_race(course, car, cars, laps, hz, seed), language, systems, specs
    )
    kept = save_folder(out, files, options.files_among(track, car, *kinds))
    if kept:
        warn(f"left as you edited them: {', '.join(kept)}")
    if as_json:
        names = [system.name for system in systems]
        print_json({"folder": str(out), "for": language, "targets": names, "files": list(files)})
        return
    say(f"Wrote {course.name} and the core for {', '.join(one.name for one in systems)} in {out}")
    say(f"Run it: cd {quoted(out)} && {_TO_RUN[language]}")
    say("Its README.md says how to use it in a game.")
