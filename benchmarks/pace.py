"""How near the best driver comes to its racing line's predicted lap, in each preset on each track.

The lap is a flying one, or a stage from rest, at 120 Hz. It prints a Markdown table,
and exits with 1 if a wheel leaves the road, or if a car that is held to the limit misses it.
"""

import argparse
import sys
from pathlib import Path

import hairpin as hp
from hairpin.content.cars.loading import preset_names

TUM = Path(__file__).parents[2] / "shared/data/tracks/tum"
BUILT_IN = ("circuit", "oval", "rallycross", "hillclimb")
REAL = ("IMS", "Monza", "Norisring", "Shanghai", "Silverstone", "Spa", "Suzuka")
HELD, MOST_LOST = ("roadster", "formula", "rally"), 0.04


def drive(track: hp.Track, spec: hp.CarSpec, hz: float) -> tuple[float, float]:
    """The share of the predicted time that is lost, and the seconds with a wheel off."""
    laps = 2 if track.closed else 1
    race = hp.Race(hp.World(track, hz=hz), laps=laps, mode="time_trial", countdown=0)
    race.add_car(spec, driver=hp.Driver(skill=1))
    race.run()
    (row,) = race.results()
    lap = row.lap_times_s[-1] if row.status == "finished" else float("inf")
    return lap / hp.racing_line(track, spec).lap_time - 1, row.off_track_s


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracks", nargs="+", choices=BUILT_IN + REAL, default=BUILT_IN + REAL)
    others = [name for name in preset_names() if name not in HELD]
    parser.add_argument("--cars", nargs="+", default=[*HELD, *others])
    parser.add_argument("--hz", type=float, default=120)
    options = parser.parse_args()

    print("| |", " | ".join(options.cars), "|\n|" + " --- |" * (len(options.cars) + 1))
    missed = False
    for name in options.tracks:
        track, cells = hp.load_track(TUM / f"{name}.csv" if name in REAL else name), []
        for car in options.cars:
            lost, off = drive(track, hp.load_car(car), options.hz)
            cells.append(f"{lost:+.1%}" + (f" ({off:.2f} s off)" if off else ""))
            missed |= off > 0 or (car in HELD and lost > MOST_LOST)
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
