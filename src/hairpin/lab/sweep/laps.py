"""Computer-driven laps of many cars in one world, each as if it had the track to itself."""

from collections.abc import Sequence
from typing import Any

from hairpin.api.drivers.driver import Driver
from hairpin.api.drivers.drivers import Drivers
from hairpin.api.race.race import Race
from hairpin.api.race.results import Result
from hairpin.api.world.world import World
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.lab.road_test.figures import Figure

LAP_FIGURES = (
    Figure("best_lap_s", "Best lap", "s", 3),
    Figure("total_s", "All laps", "s", 3),
    Figure("off_track_s", "Off the track", "s", 1),
    Figure("contacts", "Contacts", "", 0),
)
_PATIENCE = 20.0  # s without progress, before a car is retired
_SLOWEST, _GRACE = 2.0, 60.0  # m/s on average, and s on top of that


class SoloRace(Race):
    """A time trial, whose cars are ghosts. There are no rescues, since those heed the others."""

    def __init__(
        self, track: Level, specs: Sequence[CarSpec], hz: float, laps: int, skill: float
    ) -> None:
        rules = {"mode": "time_trial", "rescue_after": None, "retire_after": _PATIENCE}
        super().__init__(World(track, hz=hz), laps=laps, seed=0, countdown=0, **rules)
        self._drivers = Drivers(self.world, track, seed=0, alone=True)
        for spec in specs:
            self.add_car(spec, driver=Driver(skill=skill))


def lap_together(
    track: Level, specs: Sequence[CarSpec], hz: float, laps: int, skill: float
) -> list[dict[str, Any]]:
    # A grid is laid out for its biggest car, so only cars of one size may share it.
    by_size: dict[tuple[float, float], list[int]] = {}
    for n, spec in enumerate(specs):
        by_size.setdefault((spec.body.length, spec.body.width), []).append(n)
    rows: dict[int, dict[str, Any]] = {}
    for places in by_size.values():
        race = SoloRace(track, [specs[n] for n in places], hz, laps, skill)
        rows.update(zip(places, _run(race, laps * track.length / _SLOWEST + _GRACE), strict=True))
    return [rows[n] for n in range(len(specs))]


def _run(race: Race, time_allowed: float) -> list[dict[str, Any]]:
    notes: list[list[str]] = [[] for _ in race.cars]
    for event in race.run(time_allowed):
        if event.kind == "lap_void" and event.car is not None:
            notes[event.car].append(f"Lap {event.lap} is void: {event.reason}.")
        elif event.kind == "retired" and event.car is not None:
            notes[event.car].append(f"Retired: {event.reason}.")
    results = sorted(race.results(), key=lambda result: result.car)
    return [_row(result, notes[result.car], time_allowed) for result in results]


def _row(result: Result, notes: list[str], time_allowed: float) -> dict[str, Any]:
    finished = result.status == "finished"
    if result.status == "running":
        notes.append(f"Too slow: still running after {time_allowed:.0f} s.")
    if not finished:
        notes.append(f"It covered {result.distance_m:.0f} m.")
    return {
        "status": "ok" if finished and result.best_lap_s is not None else "unfinished",
        "best_lap_s": result.best_lap_s,
        "total_s": result.total_s if finished else None,
        "off_track_s": result.off_track_s,
        "contacts": result.contacts,
        "note": " ".join(notes),
    }
