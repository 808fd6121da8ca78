"""A world's arrays for a scene: copies with room to add cars and triggers."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hairpin.api.bodies.bodies import contact_room
from hairpin.api.bodies.spawn import blocks_of
from hairpin.api.bodies.tables import CACHED_CONTACTS
from hairpin.api.scene.image import Address, Array
from hairpin.api.world import snapshot
from hairpin.api.world.state import Model, State
from hairpin.api.world.stepper import link_to
from hairpin.api.world.storage import Storage, by_spec, lanes_to_run
from hairpin.content.cars.packing import pack_car
from hairpin.content.cars.spec import CarSpec
from hairpin.core.collision import records
from hairpin.core.collision.car_grid import CarGrid
from hairpin.core.collision.step import HITS_PER_CALL, StepLink
from hairpin.core.scene.cars import FIRST_SAVED, Cars
from hairpin.core.scene.lists import WorldLists
from hairpin.core.scene.queries import EVERY_CROSSING
from hairpin.core.scene.records import KIND, SCENE
from hairpin.core.scene.state_hash import HashedTables
from hairpin.core.simd import LANES
from hairpin.core.triggers import CAR as TRIGGER_CAR
from hairpin.core.triggers import TriggerArrays, make_trigger_arrays
from hairpin.core.vehicle.block import AXLE, CAR, WHEEL, Columns
from hairpin.util.arrays import Floats, Record, Records

_LAYOUTS = CAR, AXLE, WHEEL
_OVERLAPS_EACH = 16  # for each car that there is room for


class Growing(NamedTuple):
    """A list whose length is `base + each × counter`, up to all its rows."""

    rows: Array
    counter: str  # a field of SCENE
    base: int
    each: int


class WorldArrays:
    """It only reads the world. `kinds` are those of the world's cars, and then any `more_kinds`."""

    def __init__(
        self,
        model: Model,
        state: State,
        link: StepLink,
        more_kinds: Sequence[CarSpec],
        max_cars: int,
        max_triggers: int,
    ) -> None:
        self.model, self.state, self.max_cars = model, state, max_cars
        self.growing: list[Growing] = []
        self.scene = np.zeros(1, SCENE)
        for name in ("hz", "epoch", "steps", "remainder", "pose_lag"):
            self.scene[name] = getattr(state.clock, name)
        self.scene["next_id"], self.scene["is_stale"] = state.next_id, True
        self.kinds: list[CarSpec] = []
        self.cars = self._copy_cars(more_kinds)
        self.triggers = self._copy_triggers(max_triggers)
        self.link = self._copy_step(link)
        _, _, self.movers, _, self.static, _, self.cache, *_ = self.link.arguments

        bodies = state.bodies.walls.rows, self.movers.props, self.movers.platforms
        tables = [_numbers(rows) for rows in (*bodies, self.cache.cached)]
        self.tables = HashedTables(
            tables[0],
            tables[1],
            tables[2],
            tables[3],
            self.link.counts,
            _numbers(self.triggers.rows),
        )
        most_axles = max((len(kind.axles) for kind in self.kinds), default=0)
        width = (
            FIRST_SAVED + len(CAR.states) + most_axles * (len(AXLE.states) + 2 * len(WHEEL.states))
        )
        others = np.sum([table.size for table in (*tables, self.tables.triggers)])
        # One scratch array serves both the hash and snapshots.
        self.numbers = np.zeros(1 + max_cars * width + others + 2 * len(self.triggers.overlaps))
        self.saved_cars = self.numbers[: max_cars * width].reshape(max_cars, width)

    def list_of(
        self, dtype: Any, length: Callable[[int], int] = int, counter: str = "cars", most: int = -1
    ) -> Array:
        """An empty list, whose `length` follows a counter that goes up to `most`, or `max_cars`."""
        rows = np.zeros(length(self.max_cars if most < 0 else most), dtype)
        return self.follow(rows, counter, length(0), length(1) - length(0))

    def follow(self, rows: Array, counter: str, base: int = 0, each: int = 1) -> Array:
        """Wherever this very view is passed, its length follows a counter."""
        self.growing.append(Growing(rows, counter, base, each))
        return rows

    def lists(self) -> WorldLists:
        _, _, movers, broad, _, scratch, _, grid, *_ = self.link.arguments
        return WorldLists(
            proxies=broad.proxies[:],  # a new view keeps its whole length
            bodies=scratch.bodies[:],
            other_bodies=self._other_bodies,
            spots=grid.spots[:],
            counts=scratch.counts,
            props=movers.props,
            trigger_header=self.triggers.header,
            trigger_cars=self.triggers.cars[:],
            update_triggers=Address("update_triggers"),
        )

    def _copy_cars(self, more_kinds: Sequence[CarSpec]) -> Cars:
        old, storage = self.state.storage, Storage()
        specs, count = list(old.specs[old.slots]), len(old.ids)
        ids, slots, kinds, chosen = (np.zeros(self.max_cars, np.int64) for _ in range(4))
        numbered: dict[str, int] = {}
        for spec, members in by_spec([*specs, *more_kinds]):
            kind = numbered.setdefault(spec.model_dump_json(), len(numbered))
            self.kinds += [spec] * (kind == len(self.kinds))
            kinds[members[members < count]] = kind
        if count:
            ids[:count], slots[:count] = old.ids, storage.add(old.ids, specs)
        for cells, values in zip(
            storage.all_cells(slots[:count]), snapshot.states(old), strict=True
        ):
            cells.set_rows(cells.array.layout.states, values)
        packed = [pack_car(kind, storage.tables) for kind in self.kinds]

        self.scene["cars"] = count
        self.scene["blocks"], self.scene["axles"] = (
            len(storage.cars.numbers),
            len(storage.axles.numbers),
        )
        # A block holds cars with one number of axles, so any one number may need all the room.
        each, axle_counts = -(-self.max_cars // LANES), {len(kind.axles) for kind in self.kinds}
        storage.cars.grow(each * len(axle_counts) - len(storage.cars.numbers))
        storage.axles.grow(each * int(np.sum([*axle_counts])) - len(storage.axles.numbers))
        storage.wheels.grow(2 * len(storage.axles.numbers) - len(storage.wheels.numbers))
        collide = np.zeros(len(storage.cars.numbers) * LANES, bool)
        groups = np.zeros(len(collide), np.int64)
        collide[slots[:count]], groups[slots[:count]] = (
            old.collide[old.slots],
            old.groups[old.slots],
        )

        descriptions = np.zeros(len(self.kinds), KIND)
        for description, columns in zip(descriptions, packed, strict=True):
            _describe(description, columns)
        runs = lanes_to_run(np.arange(LANES + 1.0)).astype(np.int64)
        return Cars(
            *(self.scene, blocks_of(storage), ids, slots, kinds, collide, groups),
            *(descriptions, _settings(packed), runs, chosen),
        )

    def _copy_triggers(self, capacity: int) -> TriggerArrays:
        old = self.state.triggers.state()
        pairs = max(_OVERLAPS_EACH * self.max_cars + capacity, len(old.overlaps))
        new = make_trigger_arrays(capacity, pairs)
        new.rows[: len(old.rows)], new.overlaps[: len(old.overlaps)] = old.rows, old.overlaps
        new.rows["calls"][: len(old.rows)] = EVERY_CROSSING
        new.header[["count", "overlaps", "next_id"]] = len(old.rows), len(old.overlaps), old.next_id
        return new._replace(cars=self.list_of(TRIGGER_CAR))

    def _copy_step(self, link: StepLink) -> StepLink:
        """The arguments of `step_with_contact`, as `Stepper.arguments_at` gives them."""
        _, physics, movers, _, static, scratch, cache, grid, gravity, hz, _ = link.arguments
        props, blocks = len(movers.props), self.cars.blocks
        old_bodies = scratch.bodies[len(grid.spots) :]
        self._other_bodies = np.zeros(len(old_bodies), records.BODY)
        self._other_bodies["key"] = old_bodies["key"]
        for name in ("friction", "restitution"):
            self._other_bodies[name][props:] = old_bodies[name][props:]

        def for_bodies(dtype: Any) -> Array:
            return self.list_of(dtype, lambda cars: cars + props)

        def for_points(dtype: Any, more: int = 0) -> Array:
            return self.list_of(dtype, lambda cars: contact_room(cars + props) + more)

        def buckets() -> Array:
            most = 4 << (self.max_cars + props).bit_length()
            return self.list_of(np.int64, counter="buckets", most=most)

        in_use = self.follow(blocks.cars[:], "blocks")
        kept = self.state.bodies.state().cached
        cached = np.zeros(
            max(contact_room(self.max_cars + props), len(kept)), CACHED_CONTACTS.dtype
        )
        counts = np.zeros(1, records.COUNTS)
        cached[: len(kept)], counts["cached"] = kept, len(kept)
        arguments = (
            Address("step_blocks"),
            (in_use, blocks.axles, blocks.wheels, blocks.tables, *physics[4:]),
            movers._replace(blocks=in_use),
            records.BroadPhase(
                for_bodies(records.PROXY), for_bodies(records.CELL), buckets(), np.zeros(1)
            ),
            static,
            records.SolverScratch(
                bodies=self.list_of(records.BODY, lambda cars: cars + len(old_bodies)),
                members=for_bodies(np.int64),
                pieces=np.zeros_like(scratch.pieces),
                hulls=np.zeros(len(scratch.hulls), records.HULL),
                polygons=np.zeros_like(scratch.polygons),
                points=for_points(records.CONTACT_POINT),
                counts=counts,
            ),
            records.ContactCache(
                cached=cached,
                new=for_points(cache.new.dtype),
                first_new=for_bodies(np.int64),
                hits=for_points(records.HIT, HITS_PER_CALL),
            ),
            CarGrid(self.list_of(grid.spots.dtype), buckets()),
            *(gravity, hz, self.triggers),
        )
        return link_to(Address("step_with_contact"), arguments)


def _numbers(rows: Records) -> Floats:
    return np.asarray(rows.view(np.float64).reshape(-1, rows.dtype.itemsize // 8))


def _settings(kinds: Sequence[Columns]) -> Floats:
    """A row for each kind. Those with fewer axles end in zeros."""
    rows = [
        np.concatenate(
            [
                part[..., layout.settings].ravel()
                for part, layout in zip(kind, _LAYOUTS, strict=True)
            ]
        )
        for kind in kinds
    ]
    table = np.zeros((len(rows), max(map(len, rows), default=0)))
    for place, row in enumerate(rows):
        table[place, : len(row)] = row
    return table


def _describe(kind: Record, columns: Columns) -> None:
    car, wheels = columns.car, columns.wheels
    kind.size, kind.centre = 2 * car[CAR.rows["box_half"]], car[CAR.rows["box_middle"]]
    kind.mass, kind.gears, kind.wheels = (
        car[CAR.rows["mass"]],
        car[CAR.rows["top_gear"]],
        len(wheels),
    )
    kind.wheel_radius[: len(wheels)] = wheels[:, WHEEL.rows["radius"]]
    kind.wheel_width[: len(wheels)] = 2 * wheels[:, WHEEL.rows["half_width"]]
