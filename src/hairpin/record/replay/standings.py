"""The standings at any time of a replay, rebuilt from its frames and its events."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from hairpin.api.timing.standings import Standing
from hairpin.core.events import Event, to_millisecond
from hairpin.core.math.scalar import saturate
from hairpin.record.channels import RACE, STATUSES
from hairpin.record.replay.frame_store import FrameStore

_Row = dict[str, Any]


class _Lap(NamedTuple):
    time: float
    valid: bool
    sectors: list[float]


class StandingsHistory:
    def __init__(self, setup: dict[str, Any], events: Iterable[Event], frames: FrameStore) -> None:
        self._frames, self._length = frames, float(setup["lap_length"])
        self._names = [str(car["name"]) for car in setup["cars"]]
        self._whole_race = (setup["laps"] or math.inf) * self._length
        self._is_race = setup["rules"]["mode"] == "race"
        self._laps = [
            {n: _Lap(*lap) for n, lap in enumerate(car["earlier_laps"])} for car in setup["cars"]
        ]
        sectors: dict[tuple[int, int], list[float]] = {}
        for event in events:
            if event.car is not None and event.kind == "sector":
                sectors.setdefault((event.car, event.lap), []).append(event.sector_time)
            elif event.car is not None and event.kind == "lap":
                times = sectors.get((event.car, event.lap), [])
                self._laps[event.car][event.lap - 1] = _Lap(event.lap_time, event.valid, times)

    def standings(self, time: float) -> list[Standing]:
        """As they were in the last frame that is no later."""
        time = self._frames.last_frame_time(time)
        values = self._frames.at(time)
        columns = {name: values[name].tolist() for name in (*RACE, "velocity")}
        cars = [{name: c[n] for name, c in columns.items()} for n in range(len(self._names))]
        for n, car in enumerate(cars):
            laps = {k: lap for k, lap in sorted(self._laps[n].items()) if k < car["laps"]}
            valid = [(lap.time, k) for k, lap in laps.items() if lap.valid and lap.time > 0]
            best, best_number = min(valid, default=(None, None))
            car.update(n=n, done=list(laps.values()), best=best, best_number=best_number)
            car["status"] = STATUSES[int(car["status"])]
        cars.sort(key=lambda car: car["rank"])
        return [self._standing(cars, rank, time) for rank in range(len(cars))]

    def _standing(self, cars: Sequence[_Row], rank: int, time: float) -> Standing:
        car, leader = cars[rank], cars[0]
        laps, finished = car["done"], car["status"] == "finished"
        behind = leader["progress"] - car["progress"]
        return Standing(
            car=car["n"],
            name=self._names[car["n"]],
            rank=rank + 1,
            status=car["status"],
            finished=finished,
            laps=int(car["laps"]),
            progress=car["progress"],
            fraction_done=1.0 if finished else saturate(car["progress"] / self._whole_race),
            speed=speed if (speed := math.hypot(*car["velocity"][:2])) > 0 else 0.0,  # not NaN
            lap_times=[lap.time for lap in laps],
            valid_laps=[lap.valid for lap in laps],
            sector_times=[list(lap.sectors) for lap in laps],
            last_lap=laps[-1].time if laps else None,
            best_lap=car["best"],
            current_lap_time=car["current_lap_time"],
            current_lap_valid=bool(car["current_lap_valid"]),
            delta=self._delta(car, time),
            total_time=car["total_time"],
            penalty=car["penalty"],
            gap=self._gap(car, leader, time),
            interval=self._gap(car, cars[max(rank - 1, 0)], time),
            laps_behind=int((behind + 1e-3) / self._length) if self._is_race else 0,
            off_track=bool(car["off_track"]),
            wrong_way=bool(car["wrong_way"]),
            short_cut=bool(car["short_cut"]),
            in_pits=bool(car["in_pits"]),
            pit_stops=int(car["pit_stops"]),
        )

    def _delta(self, car: _Row, time: float) -> float | None:
        if car["best"] is None or car["status"] != "running":
            return None
        place = min(max(car["progress"] - car["laps"] * self._length, 0.0), self._length)
        then = self._frames.time_of(car["n"], car["best_number"] * self._length + place, time)
        end = self._frames.time_of(car["n"], (car["best_number"] + 1) * self._length, time)
        if then is None or end is None:
            return None
        return to_millisecond(car["current_lap_time"] - (car["best"] - (end - then)))

    def _gap(self, car: _Row, ahead: _Row, time: float) -> float | None:
        """How long ago the other car was where this one is. A time trial compares best laps."""
        if not self._is_race:
            return (
                to_millisecond(car["best"] - ahead["best"])
                if car["best"] and ahead["best"]
                else None
            )
        if car is ahead:
            return 0.0
        if car["status"] == "retired":
            return None
        if car["status"] == "finished" and car["progress"] == ahead["progress"]:
            return to_millisecond(car["total_time"] - ahead["total_time"])
        then = self._frames.time_of(ahead["n"], car["progress"], time)
        clock = car["total_time"] - car["penalty"]
        return 0.0 if time <= 0 else None if then is None else to_millisecond(max(clock - then, 0))
