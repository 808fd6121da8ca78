"""A race's arrays for a scene: copies that point at the scene's cars, with room for more."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hairpin.api.drivers.drivers import new_orders
from hairpin.api.drivers.setup import describe_body
from hairpin.api.race.rescue import rescue_car
from hairpin.api.race.stepper import Entry
from hairpin.api.scene.image import Address
from hairpin.api.scene.world_arrays import WorldArrays
from hairpin.api.timing.state import LAP_TIME, TimingState
from hairpin.core.drivers import state as driving
from hairpin.core.events import make_buffer
from hairpin.core.math.curves import Tables
from hairpin.core.rules.obstacles import BOX, ROW
from hairpin.core.rules.rescue import RESCUE_CAR, RescueArrays
from hairpin.core.rules.state import SORT_ROW, RaceArrays, TimingArrays
from hairpin.core.scene.lists import Entrants, RaceLists
from hairpin.core.vehicle.spawn import SpawnPoints
from hairpin.util.arrays import Floats, Records

_LAPS_KEPT = 1000  # of each car


class SavedRace(NamedTuple):
    """What a `Race` hands over to be saved."""

    entries: Sequence[Entry]
    timing: TimingState
    arguments: tuple[Any, ...]  # of `run_ticks`


class RaceParts(NamedTuple):
    race: RaceArrays
    timing: TimingArrays
    drivers: tuple[driving.WorldArrays, driving.DriverArrays, Records]
    rescue: RescueArrays
    entrants: Entrants
    lists: RaceLists
    lap_times: Floats


def one_spawn_point() -> SpawnPoints:
    triangles, platforms = np.zeros(1, np.int64), np.zeros(1, np.int64)
    return SpawnPoints(np.zeros((1, 3)), triangles, platforms, np.zeros(1), np.zeros(1))


def copy_race(world: WorldArrays, saved: SavedRace) -> RaceParts:
    race, timing, _, (seen, drivers, timed), rescue = saved.arguments
    count, blocks, triggers = len(saved.entries), world.cars.blocks, world.triggers

    def for_cars(dtype: Any, more: int = 0) -> Records:
        """An entrant keeps its row when its car is removed."""
        most = count + world.max_cars
        return world.list_of(dtype, lambda rows: rows + more, "race_rows", most)

    bodies, hazards = for_cars(driving.BODY), len(drivers.hazards)
    bodies[:count] = drivers.bodies[:count]
    drivers = drivers._replace(
        bodies=bodies,
        neighbours=for_cars(driving.NEIGHBOUR, hazards),
        stations=for_cars((driving.STATION, driving.STATIONS), hazards),
        trigger_places=np.zeros(len(triggers.rows), driving.TRIGGER_PLACE),
        landmarks=np.zeros(len(triggers.rows), driving.LANDMARK),
    )
    seen = seen._replace(blocks=blocks.cars, wheels=blocks.wheels, tables=blocks.tables)
    seen = seen._replace(trigger_header=triggers.header, triggers=triggers.rows)
    race = race._replace(header=race.header.copy(), blocks=blocks.cars, wheels=blocks.wheels)
    race = race._replace(collide=world.cars.collide, bodies=bodies)
    room = len(timing.sort_rows) + len(triggers.crossings)
    timing = timing._replace(events=make_buffer(room), sort_rows=np.zeros(room, SORT_ROW))

    kinds, pulls = len(world.kinds), Tables()
    kind_bodies, rescue_kinds = np.zeros(kinds, driving.BODY), np.zeros(kinds, RESCUE_CAR)
    for n, spec in enumerate(world.kinds):
        describe_body(kind_bodies[n], spec, world.model.gravity)
        rescue_kinds[n] = rescue_car(spec, pulls)
    rescue_kinds["half_length"] = kind_bodies["half_length"]
    rescue = rescue._replace(
        blocks=blocks,
        bodies=bodies,
        cars=for_cars(RESCUE_CAR),
        pulls=pulls.values,
        traffic=for_cars((np.float64, rescue.traffic.shape[1])),
        boxes=for_cars(BOX, len(rescue.boxes) - len(rescue.cars)),
        row=np.zeros(1, ROW),
        stand_cars=Address("stand_cars"),
        slot=np.zeros(1, np.int64),
        start=one_spawn_point(),
    )

    ids = np.array([entry.car.id for entry in saved.entries], np.int64)
    is_computer = np.array([entry.driver is not None for entry in saved.entries])
    setups, orders = drivers.setups.copy(), new_orders(drivers.orders)
    return RaceParts(
        *(race, timing, (seen, drivers, timed), rescue),
        Entrants(ids, race.index_of_id, is_computer),
        RaceLists(setups, orders, kind_bodies, rescue_kinds, rescue.cars[:]),
        _lap_times(saved.timing),
    )


def _lap_times(timing: TimingState) -> Floats:
    """A ring for each car, in which lap n lies at (n - 1) modulo its length."""
    rings = np.zeros((len(timing.cars), min(timing.header.laps or _LAPS_KEPT, _LAPS_KEPT)))
    for ring, laps, count in zip(rings, timing.laps, timing.cars["laps"], strict=True):
        kept = np.arange(count)[-len(ring) :]
        ring[kept % len(ring)] = laps[kept, LAP_TIME]
    return rings
