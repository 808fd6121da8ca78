"""`hairpin race`: computer drivers race, and the results are printed."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing, nullcontext, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hairpin.cli import options
from hairpin.cli.output import JsonOption, print_json, print_table, say, working

if TYPE_CHECKING:
    from hairpin.api.race.race import Race
    from hairpin.content.level import Level

_STEPS_PER_REPORT = 500
_LONGEST_NAME = 40

# `hairpin export` sets up the same race from these.
TrackArgument = Annotated[str, typer.Argument(help="A built-in track's name, or a file.")]
CarOption = Annotated[str, typer.Option(help="A preset's name, or a car file.")]
CarsOption = Annotated[int, typer.Option(help="How many cars race, with yours.")]
LapsOption = Annotated[int, typer.Option(help="How many laps. An open track is one run.")]
HzOption = Annotated[float, typer.Option(help="Physics steps a second, 30 to 2000.")]
SeedOption = Annotated[int, typer.Option(help="Chooses the computer drivers.")]


def run_race(
    track: TrackArgument = "circuit",
    car: CarOption = "roadster",
    cars: CarsOption = 8,
    laps: LapsOption = 3,
    hz: HzOption = 120,
    seed: SeedOption = 0,
    drivers: Annotated[
        list[Path] | None,
        typer.Option(
            "--driver", help="Race your own `drive(senses)`. Repeat it for more.", metavar="F.py"
        ),
    ] = None,
    replay: Annotated[Path | None, typer.Option(help="Record a replay.", metavar="F")] = None,
    report: Annotated[
        Path | None, typer.Option(help="Write a page of results and charts.", metavar="F.html")
    ] = None,
    telemetry: Annotated[
        Path | None,
        typer.Option(help="Write every car's channels as .csv, .parquet or .npz.", metavar="F"),
    ] = None,
    best_laps: Annotated[
        bool, typer.Option(help="Keep the computer's best lap in your data folder.")
    ] = True,
    width: options.WidthOption = None,
    scale: options.ScaleOption = 1.0,
    closed: options.ClosedOption = None,
    as_json: JsonOption = False,
) -> None:
    """Race computer drivers round a track, and print the results."""
    import hairpin as hp
    from hairpin.api.world.stepper import compile_step_soon
    from hairpin.util.files.read_write import Temporary, real_path

    drivers = drivers or []
    check_numbers(cars, len(drivers), laps, hz, seed)
    _check_files([*options.files_among(track, car), *drivers], replay, report, telemetry)
    compile_step_soon()
    course = options.load_with_options(track, width, scale, closed)
    race = make_race(course, car, cars, laps, hz, seed, drivers)
    with ExitStack() as stack:
        if replay is None and (output := report or telemetry):  # both are made from a replay
            replay = stack.enter_context(closing(Temporary(real_path(output)))).path
        if best_laps:
            hp.BestLaps().watch(race)
        with hp.record_replay(race, replay) if replay else nullcontext():
            reasons = _run(race)
            _print_json(race, seed, reasons) if as_json else _print_results(race, reasons)
        if replay and (report or telemetry):
            recorded = hp.load_replay(replay)
            if report:
                hp.save_race_report(recorded, report)
            if telemetry:
                recorded.telemetry().save(telemetry)


def _check_files(
    inputs: list[Path], replay: Path | None, report: Path | None, telemetry: Path | None
) -> None:
    from hairpin.lab.reports.race_report import RACE_REPORT
    from hairpin.record.replay.append_only_file import REPLAY
    from hairpin.record.telemetry.export import format_of

    outputs = {"--replay": (replay, REPLAY), "--report": (report, RACE_REPORT)}
    if telemetry:
        outputs["--telemetry"] = telemetry, format_of(telemetry).kind
    options.check_options(inputs, outputs)


def check_numbers(cars: int, drivers: int, laps: int, hz: float, seed: int) -> None:
    from hairpin.api.race.rules import MAX_RACE_CARS, MAX_SEED
    from hairpin.core.rules.settings import MAX_LAPS
    from hairpin.util import checks
    from hairpin.util.limits import MAX_HZ, MIN_HZ

    checks.whole("--cars", cars, max(drivers, 1), MAX_RACE_CARS)
    checks.whole("--laps", laps, 1, MAX_LAPS)
    checks.number("--hz", hz, MIN_HZ, MAX_HZ)
    checks.whole("--seed", seed, 0, MAX_SEED)


def make_race(
    track: "Level",
    car: str,
    cars: int,
    laps: int,
    hz: float,
    seed: int,
    drivers: Sequence[Path] = (),
) -> "Race":
    import numpy as np

    import hairpin as hp
    from hairpin.api.drivers.driver import random_driver

    spec = hp.load_car(car)
    race = hp.Race(hp.World(track, hz=hz), laps=laps, seed=seed)
    generator = np.random.default_rng(seed)
    for _ in range(cars - len(drivers)):
        race.add_car(spec, driver=random_driver(generator))
    for path in drivers:
        with redirect_stdout(sys.stderr):  # what it prints is no part of the result
            own = hp.load_driver(path)
        stem = path.stem[:_LONGEST_NAME]
        names = (stem, *(f"{stem} {n + 2}" for n in range(cars)))
        race.add_car(spec, name=next(n for n in names if n not in race.names), driver=own)
    return race


def _run(race: "Race") -> dict[int, str]:
    """Returns why each car that retired did so."""
    reasons = {}
    with working("Racing") as show:
        while not race.finished:
            for event in race.run(_STEPS_PER_REPORT / race.world.hz):
                if event.kind == "retired" and event.car is not None:
                    reasons[event.car] = event.reason
            running = (row for row in race.standings() if row.status == "running")
            show(min((row.fraction_done for row in running), default=1))
    return reasons


def _print_results(race: "Race", reasons: dict[int, str]) -> None:
    from hairpin.api.race.results import classification, counted

    track = race.track
    distance = f"{track.length / 1000:.3f} km"
    if track.closed:
        distance = f"{counted(race.laps or 0, 'lap')} of {distance}"
    say(f"{track.name}, {distance}, in {race.cars[0].spec.name}")
    say("")
    print_table(*classification(race.results()), left=(1, 7))
    if reasons:
        say("")
    for car, reason in reasons.items():
        say(f"{race.names[car]} retired: {reason}")


def _print_json(race: "Race", seed: int, reasons: dict[int, str]) -> None:
    print_json(
        {
            "track": race.track.name,
            "laps": race.laps,
            "seed": seed,
            "simulated_s": race.world.time,
            "state_hash": race.world.state_hash(),
            "results": [asdict(row) | {"reason": reasons.get(row.car)} for row in race.results()],
        }
    )
