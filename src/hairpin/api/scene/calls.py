"""The entries that the C library calls, and the arguments that a scene holds for each.

The library writes a call's last few arguments. Here those are placeholders, of the right types.
"""

from typing import Any

import numpy as np

from hairpin.api.race.grid import ON_ITS_MARK
from hairpin.api.scene.image import Address
from hairpin.api.scene.race_arrays import RaceParts, one_spawn_point
from hairpin.api.scene.tables import QUANTITIES, event_layouts
from hairpin.api.scene.world_arrays import WorldArrays
from hairpin.api.timing.standings import standing_arrays
from hairpin.core import events
from hairpin.core.collision.records import BODY, HULL
from hairpin.core.queries.ray import RAY, RayArrays
from hairpin.core.readings import PLACE
from hairpin.core.rules.progress import TIMED_CAR
from hairpin.core.rules.state import RACE
from hairpin.core.scene import records
from hairpin.core.scene.cars import Spawning
from hairpin.core.scene.event_queue import EventArrays
from hairpin.core.scene.lists import Entrants
from hairpin.core.scene.reports import Reader
from hairpin.util.arrays import Floats, Records

_BY_MODULE = {
    "collision.step": "step_with_contact",
    "drivers.drive": "drive_cars",
    "queries.ray": "cast_at_world",
    "queries.trigger_pass": "update_triggers",
    "readings": "read",
    "rules.incidents": "handle_incidents",
    "rules.laps": "update_timing",
    "scene.cars": "choose_cars add_car remove_car find_footing stand_car find_stance set_controls "
    "copy_states",
    "scene.event_queue": "queue_events read_events",
    "scene.lists": "lay_out_world lay_out_race set_driver ask_for_rescue",
    "scene.queries": "choose_trigger write_trigger read_triggers cast_ray convert",
    "scene.reports": "begin_frame read_progress read_cars read_poses read_wheels read_values "
    "read_props read_standings read_lap_times",
    "scene.state_hash": "list_state",
    "tick": "run_ticks",
    "triggers": "add_trigger remove_trigger",
    "vehicle.effects": "add_effects clear_effects",
    "vehicle.spawn": "stand_cars",
    "vehicle.step": "step_blocks",
}
# The module of each entry that is in the library, in the library's order.
ENTRIES = {
    name: f"hairpin.core.{module}" for module, names in _BY_MODULE.items() for name in names.split()
}
_EVENTS_KEPT = 16_384

Calls = dict[str, tuple[Any, ...]]


def _some(dtype: Any = np.float64) -> Records:
    """Stands for an array of the host's."""
    return np.zeros(0, dtype)


def event_arrays(world: WorldArrays, race: RaceParts | None) -> EventArrays:
    buffer = race.timing.events if race else events.make_buffer(0)
    ints = buffer.rows.view(np.int64).reshape(-1, events.ROW.itemsize // 8)
    lap_times = race.lap_times if race else np.zeros((0, 1))
    return EventArrays(
        scene=world.scene,
        ring=np.zeros(_EVENTS_KEPT, records.EVENT),
        buffer=buffer,
        floats=ints.view(np.float64),
        ints=ints,
        layouts=event_layouts(),
        race=race.race.header if race else np.zeros(1, RACE),
        trigger_header=world.triggers.header,
        crossings=world.triggers.crossings,
        lap_times=lap_times,
        reasons=np.full(len(lap_times), -1, np.int64),
    )


def all_calls(
    world: WorldArrays, race: RaceParts | None, queue: EventArrays, axes: Floats
) -> Calls:
    """A bare world has none of the race's."""
    entrants = race.entrants if race else Entrants(_some(np.int64), _some(np.int64), _some(bool))
    timed = race.timing.cars if race else _some(TIMED_CAR)
    calls: Calls = {
        "step_with_contact": (*world.link.arguments, 0.0, 0, 0),
        "lay_out_world": (world.cars, world.lists()),
        "begin_frame": (world.scene, 0.0),
        "queue_events": (queue, entrants),
        "read_events": (world.scene, queue.ring, _some(records.EVENT)),
        "read_progress": (world.scene, queue.race, timed, _some(records.INFO)),
        "read_cars": (world.cars, entrants, _some(records.CAR)),
        "list_state": (world.cars, world.tables, world.triggers, world.numbers),
        "convert": (axes, np.zeros(max(QUANTITIES.values())), 0, 0, _some()),
    }
    return (
        calls
        | _car_calls(world)
        | _query_calls(world)
        | (_race_calls(world, race, queue) if race else {})
    )


def _car_calls(world: WorldArrays) -> Calls:
    cars, ground, gravity = world.cars, world.model.ground.arrays, world.model.gravity
    one_car = np.zeros(1, np.int64), one_spawn_point()
    spawning = Spawning(Address("stand_cars"), ground, world.movers.platforms, *one_car, gravity)
    places = np.zeros(records.MAX_WHEELS * world.max_cars, PLACE)
    frictions = ground.surfaces["friction"].copy()
    reader = Reader(Address("read"), frictions, gravity, places, np.zeros(1, np.int64))
    rolled = np.zeros((len(cars.collide), 1 + records.MAX_WHEELS))
    return {
        "choose_cars": (cars, _some(np.int32)),
        "add_car": (cars, 0),
        "remove_car": (cars,),
        "find_footing": (spawning, _some(records.START)),
        "stand_car": (cars, spawning, _some(records.START)),
        "find_stance": (cars, _some(records.START)),
        "set_controls": (cars, _some(records.CONTROLS)),
        "add_effects": (cars.blocks.cars, _some(np.int64), np.zeros((0, 0))),
        "clear_effects": (cars.blocks.cars, _some(np.int64)),
        "copy_states": (cars, world.saved_cars, False),
        "read_poses": (cars, _some(records.POSE)),
        "read_wheels": (cars, rolled, 0, _some(records.POSE)),
        "read_values": (cars, reader, 0, False, 0, _some()),
    }


def _query_calls(world: WorldArrays) -> Calls:
    header, rows, numbers = world.triggers.header, world.triggers.rows, world.tables.triggers
    movers, ids = world.movers, world.follow(world.cars.ids[:], "cars")
    scratch = np.zeros(1, BODY), np.zeros(1, HULL)
    rays = RayArrays(np.zeros(1, RAY), world.static, movers, ids, world.cars.slots, *scratch)
    ray_and_hit = _some(records.RAY), _some(records.HIT)
    return {
        "add_trigger": (header, numbers, np.zeros(numbers.shape[1])),
        "remove_trigger": (header, numbers, 0),
        "choose_trigger": (header, rows, 0),
        "write_trigger": (header, rows, Address("update_triggers"), 0, _some(records.TRIGGER)),
        "read_triggers": (rows, 0, _some(records.TRIGGER)),
        "cast_ray": (Address("cast_at_world"), rays, np.zeros(1, np.int64), *ray_and_hit),
        "read_props": (world.scene, movers.props, movers.platforms, _some(records.PROP)),
    }


def _race_calls(world: WorldArrays, parts: RaceParts, queue: EventArrays) -> Calls:
    race, timing, drivers, rescue, entrants, lists, lap_times = parts
    whole_lists = drivers[1]._replace(bodies=drivers[1].bodies[:])
    results = race.logs, entrants.ids, lap_times, queue.reasons
    no_samplers, props = np.zeros((0, 2), np.int64), len(world.movers.props)
    return {
        "run_ticks": (race, timing, world.link, drivers, rescue, 0, 0.0, 0, 0, 0.0, no_samplers),
        "lay_out_race": (world.cars, entrants, lists, race, timing, whole_lists, props),
        "set_driver": (entrants, lists, drivers[1], 0, False),
        "ask_for_rescue": (race, ON_ITS_MARK, 0),
        "read_standings": (standing_arrays(timing), *results, _some(records.STANDING)),
        "read_lap_times": (timing.cars, lap_times, 0, _some()),
    }
