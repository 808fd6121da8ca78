"""`hairpin race`: computer drivers race, and the results are printed."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from hairpin.cli.output import JsonOption, print_json, print_table, say, working

if TYPE_CHECKING:
    from hairpin.race.race import Race
    from hairpin.race.results import Result

_SKILLS, _AGGRESSIONS = (0.75, 1.0), (0.2, 0.8)
_STEPS_PER_REPORT = 500


def race(
    track: Annotated[str, typer.Argument(help="A built-in track's name, or a file.")] = "circuit",
    car: Annotated[str, typer.Option(help="A preset's name, or a car file.")] = "roadster",
    cars: Annotated[int, typer.Option(help="How many cars race.")] = 8,
    laps: Annotated[int, typer.Option(help="How many laps. An open track is one run.")] = 3,
    hz: Annotated[float, typer.Option(help="Physics steps a second, 30 to 2000.")] = 120,
    seed: Annotated[int, typer.Option(help="Chooses the drivers and their whims.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Race computer drivers round a track, and print the results."""
    contest = _set_up(track, car, cars, laps, hz, seed)
    with working("Racing") as show:
        while not contest.finished:
            contest.run(_STEPS_PER_REPORT / hz)
            show(
                min(
                    (r.fraction_done for r in contest.standings() if r.status == "running"),
                    default=1,
                )
            )
    if as_json:
        print_json(
            {
                "track": contest.track.name,
                "laps": contest.laps,
                "seed": seed,
                "simulated_s": contest.world.time,
                "state_hash": contest.world.state_hash(),
                "results": [asdict(result) for result in contest.results()],
            }
        )
    else:
        _print_results(contest)


def _set_up(track: str, car: str, cars: int, laps: int, hz: float, seed: int) -> "Race":
    import numpy as np

    import hairpin as hp
    from hairpin.base import checks
    from hairpin.base.limits import MAX_HZ, MIN_HZ
    from hairpin.race.rules import MAX_RACE_CARS, MAX_SEED
    from hairpin.timing.rules import MAX_LAPS

    checks.whole("--cars", cars, 1, MAX_RACE_CARS)
    checks.whole("--laps", laps, 1, MAX_LAPS)
    checks.number("--hz", hz, MIN_HZ, MAX_HZ)
    checks.whole("--seed", seed, 0, MAX_SEED)
    spec = hp.load_car(car)
    contest = hp.Race(hp.World(hp.load_track(track), hz=hz), laps=laps, seed=seed)
    dice = np.random.default_rng(seed)
    for _ in range(cars):
        driver = hp.Driver(skill=dice.uniform(*_SKILLS), aggression=dice.uniform(*_AGGRESSIONS))
        contest.add_car(spec, driver=driver)
    return contest


def _print_results(contest: "Race") -> None:
    from hairpin.base.units import format_time

    track, results = contest.track, contest.results()
    distance = f"{track.length / 1000:.3f} km"
    if track.closed:
        distance = f"{_counted(contest.laps or 0, 'lap')} of {distance}"
    say(f"{track.name}, {distance}, in {contest.cars[0].spec.name}")
    say("")
    print_table(
        ["Pos", "Driver", "Grid", "Laps", "Time", "Gap", "Best lap", "Notes"],
        [
            [
                row.rank,
                row.name,
                row.car + 1,
                row.laps,
                format_time(row.total_s) if row.status == "finished" else "retired",
                _gap(row),
                format_time(row.best_lap_s),
                _notes(row),
            ]
            for row in results
        ],
        left=(1, 7),
    )


def _gap(row: "Result") -> str:
    from hairpin.base.units import format_time

    if row.rank == 1 or row.status != "finished":
        return ""
    return (
        f"+{_counted(row.laps_behind, 'lap')}"
        if row.laps_behind
        else format_time(row.gap_s, signed=True)
    )


def _notes(row: "Result") -> str:
    notes = [
        (row.penalty_s, f"{row.penalty_s:g} s penalty"),
        (row.off_track_s, f"{row.off_track_s:.1f} s off track"),
        (row.contacts, _counted(row.contacts, "contact")),
        (row.rescues, _counted(row.rescues, "rescue")),
    ]
    return ", ".join(text for amount, text in notes if amount)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
