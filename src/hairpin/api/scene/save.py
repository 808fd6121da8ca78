"""`save_scene`: checks that a world can run with no Python, and puts its scene together."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hairpin.api.scene import tables
from hairpin.api.scene.calls import ENTRIES, Calls, all_calls, event_arrays
from hairpin.api.scene.image import MAGIC, Array, Image
from hairpin.api.scene.race_arrays import RaceParts, SavedRace, copy_race
from hairpin.api.scene.world_arrays import WorldArrays
from hairpin.api.triggers.table import MAX_TRIGGERS
from hairpin.api.world.state import Model, State
from hairpin.api.world.stepper import Stepper
from hairpin.content.axes import ENGINES, Axes
from hairpin.content.cars.spec import CarSpec
from hairpin.core import events
from hairpin.core.readings import READINGS
from hairpin.core.rules.state import TIMING
from hairpin.core.scene.event_queue import EventArrays
from hairpin.jit.sources import core_digest, has_sources
from hairpin.util import checks
from hairpin.util.arrays import Floats, Ints, Records
from hairpin.util.errors import InputError, brief
from hairpin.util.files.outputs import Kind, matching, save_file
from hairpin.util.files.read_write import PathLike

SCENE_FILE = Kind("a scene", matching(MAGIC))
MAX_SCENE_CARS = 100_000
_SPARE_CARS, _SPARE_CARS_IN_A_RACE, _SPARE_TRIGGERS = 1024, 64, 1024
_NO_COUNT = np.zeros(0, np.int64)


class Options(NamedTuple):
    """The arguments of `save_scene`, as they were given."""

    kinds: object = ()
    max_cars: object = None
    max_triggers: object = None
    axes: object = None


class Roots(NamedTuple):
    """What the library's C reads for itself. Each is an array of one dimension."""

    scene: Records
    race: Records
    timing: Records
    trigger_header: Records
    triggers: Records
    event_header: Records
    event_rows: Records
    chosen: Ints
    slots: Ints
    kinds: Ints
    descriptions: Records
    entrants: Ints
    index_of_id: Ints
    props: Records
    platforms: Records
    numbers: Floats
    first_names: Ints
    name_starts: Ints
    name_text: Array
    calls: Ints  # for each entry, the array of its words
    growing: Ints  # a `growing` for each use of a list that grows: see pack/native/scene/scene.h
    saved: Ints  # a `saved` for each array that a snapshot holds


@cache
def scene_build() -> str:
    """Names what a scene is tied to: the core's sources, and those of this package."""
    if not has_sources():
        raise InputError(
            "a packed game can't save a scene, since it has no sources to name its build"
        )
    texts = [
        file.read_text(encoding="utf-8") for file in sorted(Path(__file__).parent.glob("*.py"))
    ]
    return hashlib.sha256("".join([core_digest(), *texts]).encode()).hexdigest()[:24]


class Scene:
    """It changes nothing in the world or the race."""

    def __init__(
        self,
        model: Model,
        state: State,
        stepper: Stepper,
        saved: SavedRace | None,
        options: Options,
    ) -> None:
        _check_triggers(state)
        cars, triggers = len(state.storage.ids), len(state.triggers.tags)
        spare = _SPARE_CARS_IN_A_RACE if saved else _SPARE_CARS
        self._world = WorldArrays(
            *(model, state, stepper.link(state.clock), _check_kinds(options.kinds)),
            _capacity("cars", options.max_cars, cars, spare, MAX_SCENE_CARS),
            _capacity("triggers", options.max_triggers, triggers, _SPARE_TRIGGERS, MAX_TRIGGERS),
        )
        self._saved, self._axes = saved, _check_axes(options.axes)
        self._race = copy_race(self._world, saved) if saved else None
        self._queue = event_arrays(self._world, self._race)
        self._texts = tables.event_texts(float(self._queue.race["retire_after"][0]))
        if saved and self._race:
            tables.queue_waiting(
                self._queue, saved.timing.waiting, self._race.entrants.ids, self._texts
            )
        self.calls: Calls = all_calls(
            self._world, self._race, self._queue, tables.axes_maps(self._axes)
        )

    def save(self, path: PathLike) -> None:
        save_file(path, SCENE_FILE, self.to_bytes())

    def to_bytes(self) -> bytes:
        image, world, race, queue = Image(list(ENTRIES)), self._world, self._race, self._queue
        calls = tuple(image.words(self.calls.get(name, ())) for name in ENTRIES)
        for name in ("drive_cars", "update_timing", "handle_incidents"):
            if self._saved and self._saved.arguments[0].header[name]:
                image.link(queue.race[name], name)
        growing = tuple(
            (words, world.scene[one.counter], one.base, one.each, len(one.rows), one.rows[:1].size)
            for one in world.growing
            for words in image.uses[id(one.rows)]
        )
        cars, no_race = world.cars, (_NO_COUNT, _NO_COUNT)
        timing = race.timing.header if race else np.zeros(1, TIMING)
        roots = Roots(
            *(world.scene, queue.race, timing, world.triggers.header, world.triggers.rows),
            *(queue.buffer.header, queue.buffer.rows),
            *(cars.chosen, cars.slots, cars.kinds, cars.descriptions),
            *(race.entrants[:2] if race else no_race),
            *(world.movers.props, world.movers.platforms, world.numbers),
            *tables.name_arrays(self._names()),
            *map(image.words, (calls, growing, _snapshot_arrays(world, race, queue))),
        )
        return image.to_bytes(image.words(roots), scene_build())

    def _names(self) -> list[Sequence[str]]:
        """In the order of `hairpin_table`."""
        world, entries = self._world, self._saved.entries if self._saved else ()
        return [
            _by_id({entry.car.id: entry.name for entry in entries}),
            [kind.name for kind in world.kinds],
            _by_id({n: tag.name for n, tag in world.state.triggers.tags.items()}),
            [surface.name for surface in world.model.ground.surfaces],
            *(list(READINGS), list(events.KINDS), tables.value_names()),
            *(self._texts, list(self._axes)),
        ]


def _by_id(names: Mapping[int, str]) -> list[str]:
    return [names.get(n, "") for n in range(max(names, default=-1) + 1)]


def _snapshot_arrays(
    world: WorldArrays, parts: RaceParts | None, queue: EventArrays
) -> tuple[Any, ...]:
    """Each as its bytes, the size of a row, and the word that counts its rows if that varies."""
    scene, triggers = world.scene, world.triggers
    counted = [
        (rows, scene["cars"]) for rows in (world.cars.ids, world.cars.kinds, world.saved_cars)
    ]
    counted += [
        (world.cache.cached, world.link.counts["cached"]),
        (triggers.rows, triggers.header["count"]),
        (triggers.overlaps, triggers.header["overlaps"]),
    ]
    whole = [scene[name] for name in ("steps", "remainder", "pose_lag")]
    whole += [triggers.header["next_id"], world.movers.props, world.movers.platforms]
    if parts:
        race, timing, drivers = parts.race, parts.timing, parts.drivers[1]
        whole += [race.header[name] for name in ("begun", "green", "count")]
        whole += [timing.header, timing.cars, timing.order, timing.passed, timing.best_marks]
        whole += [race.logs, drivers.states, drivers.orders, parts.lap_times, queue.reasons]
    counted += [(rows, _NO_COUNT) for rows in whole if len(rows)]
    return tuple(
        (rows.reshape(-1).view(np.uint8), rows[:1].nbytes, count) for rows, count in counted
    )


def _check_triggers(state: State) -> None:
    for tag in state.triggers.tags.values():
        if tag.calls:
            raise InputError(
                f"trigger {tag.id} has a callback, which can't run without Python. "
                'Take it off, and have the host read the events "trigger_enter" and "trigger_exit"'
            )


def _capacity(noun: str, given: object, present: int, spare: int, most: int) -> int:
    if present > most:
        raise InputError(f"a scene holds at most {most:,} {noun}, and this world has {present:,}")
    if given is None:
        return min(present + spare, most)
    return checks.whole(f"max_{noun}", given, max(present, 1), most)


def _check_kinds(kinds: object) -> list[CarSpec]:
    if not isinstance(kinds, list | tuple) or not all(isinstance(k, CarSpec) for k in kinds):
        raise InputError(f"kinds must be a list of cars from hp.load_car(), not {brief(kinds)}")
    return list(kinds)


def _check_axes(axes: object) -> dict[str, Axes]:
    given = {} if axes is None else axes
    if not isinstance(given, Mapping) or not all(
        isinstance(name, str) and isinstance(one, Axes) for name, one in given.items()
    ):
        raise InputError(f"axes must be a dict of hp.Axes by name, not {brief(axes)}")
    return {name: Axes(name) for name in ENGINES} | dict(given)
