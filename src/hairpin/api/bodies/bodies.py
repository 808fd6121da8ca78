"""`Bodies`: a world's walls, props and platforms, and the arrays of the contact pass."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hairpin.api.bodies.tables import CACHED_CONTACTS, PLATFORMS, PROPS, WALLS, Table
from hairpin.api.bodies.walls import (
    SHORTEST_PIECE,
    barrier_rows,
    index_scenery,
)
from hairpin.api.world.storage import Storage
from hairpin.content.ground import Ground
from hairpin.content.level import Barrier
from hairpin.core.collision import records
from hairpin.core.collision.hulls import piece_lengths
from hairpin.core.collision.records import (
    KIND_STRIDE,
    BroadPhase,
    ContactCache,
    SolverScratch,
    StaticGeometry,
)
from hairpin.core.collision.step import HITS_PER_CALL, Movers
from hairpin.util.arrays import Floats, Records
from hairpin.util.errors import InputError

FORMS = WALLS, PROPS, PLATFORMS, CACHED_CONTACTS
_POINTS_EACH, _FEWEST_POINTS, _MOST_POINTS = 64, 2048, 262_144  # contact points in one island
_MOST_PIECES = 16_384  # of walls and ground, near one body
_POLYGON_CORNERS = 16


def contact_room(bodies: int) -> int:
    """The most contact points in one island, in a world with so many cars and props."""
    return min(_FEWEST_POINTS + _POINTS_EACH * bodies, _MOST_POINTS)


class BodiesState(NamedTuple):
    """What a snapshot holds besides the cars."""

    walls: Records
    props: Records
    platforms: Records
    cached: Records

    @classmethod
    def from_numbers(cls, parts: Iterable[Floats]) -> "BodiesState":
        state = cls(*(schema.rows(part) for schema, part in zip(FORMS, parts, strict=True)))
        rising = [np.diff(rows["id"]) > 0 for rows in (state.props, state.platforms)]
        rising += [np.diff(state.walls["id"]) >= 0, np.diff(state.cached["key"]) >= 0]
        if not np.concatenate(rising).all():
            raise InputError("its walls, props, platforms or contacts are out of order")
        if (piece_lengths(state.walls) < SHORTEST_PIECE).any():
            raise InputError("one of its walls has no length")
        return state

    def numbers(self) -> list[Floats]:
        return [schema.numbers(rows) for schema, rows in zip(FORMS, self, strict=True)]

    def physical_numbers(self) -> list[Floats]:
        """Without the ids, which differ when a body is added again after a restore."""
        *bodies, cached = self.numbers()
        return [*(numbers[:, 1:] for numbers in bodies), cached[:, 2:]]


class Bodies:
    def __init__(self, ground: Ground, storage: Storage, barriers: Iterable[Barrier]) -> None:
        self._ground, self._storage = ground, storage
        given = tuple(barriers)
        self._barriers = barrier_rows(given)
        self.fingerprint = hashlib.sha256(self._barriers.tobytes()).hexdigest()[:16]
        self.walls = Table(WALLS, first_id=len(given))
        self.props, self.platforms = Table(PROPS), Table(PLATFORMS)
        self._cached = np.zeros(0, CACHED_CONTACTS.dtype)
        self._counts = np.zeros(1, records.COUNTS)
        self._cell_size = np.zeros(1)
        self._radii = np.zeros(0)  # of the cars' shells, as the compiled pass has measured them
        self._scenery: tuple[Records, StaticGeometry] | None = None  # with its walls

    @property
    def is_still(self) -> bool:
        """Whether there is nothing in the world that could move."""
        return not (len(self._storage.ids) or len(self.props.rows) or len(self.platforms.rows))

    @property
    def cell_size(self) -> float:
        """The side of the spatial hash's cells in the last step, or 0 if it held nothing."""
        return self._cell_size.item()

    def changed(self) -> None:
        """Call this when a body has come or gone."""
        self._storage.version += 1

    def add(self, table: Table, rows: Records) -> int:
        """Add one body, and return its id."""
        table.add(rows)
        if table is not self.props:
            self.wake_props()
        self.changed()
        return table.next_id - 1

    def remove(self, table: Table, body_id: int) -> None:
        table.remove(body_id)
        if table is self.platforms:  # with none left, the step no longer writes this
            self._storage.all_cells(self._storage.slots)[2].set("ground_velocity", 0.0)
        self.wake_props()
        self.changed()

    def wake_props(self) -> None:
        """Call this when something that a prop may rest on has gone, or has been put elsewhere."""
        self.props.rows["sleep_time"] = 0.0

    def forget_sizes(self) -> None:
        """Call this when cars' settings have been overwritten in place."""
        self._radii[:] = 0.0

    def state(self) -> BodiesState:
        cached = self._cached[: self._counts["cached"][0]]
        moving = self.props.rows, self.platforms.rows, cached
        return BodiesState(self.walls.rows, *(rows.copy() for rows in moving))

    def check(self, state: BodiesState) -> None:
        if (state.platforms["surface"] >= len(self._ground.surfaces)).any():
            raise InputError("this snapshot's platform has a surface that the ground lacks")

    def restore(self, state: BodiesState) -> None:
        if (
            state.walls is not self.walls.rows
            and state.walls.tobytes() != self.walls.rows.tobytes()
        ):
            self.walls.replace(state.walls)
            self.changed()
        for table, rows in ((self.props, state.props), (self.platforms, state.platforms)):
            if len(rows) or len(table.rows):
                table.replace(rows.copy())
                self.changed()
        if len(state.cached) > len(self._cached):
            self._cached = np.zeros(len(state.cached), CACHED_CONTACTS.dtype)
            self.changed()
        self._cached[: len(state.cached)] = state.cached
        self._counts["cached"] = len(state.cached)

    def arrays(self) -> tuple[Movers, BroadPhase, StaticGeometry, SolverScratch, ContactCache]:
        """What the compiled pass needs. They hold until the storage's version changes."""
        storage = self._storage
        broad = self._broad_phase()
        count, self._cell_size = len(broad.proxies), broad.cell_size
        self._radii = broad.proxies["body_radius"][: len(storage.ids)]
        room = contact_room(count)
        self._counts["neighbours_complete"] = False
        scratch = SolverScratch(
            self._bodies(),
            np.zeros(count, np.int64),
            np.zeros(_MOST_PIECES, np.int64),
            np.zeros(2, records.HULL),
            np.zeros((2, _POLYGON_CORNERS, 4)),
            np.empty(room, records.CONTACT_POINT),
            self._counts,
        )
        kept = self._cached[: self._counts["cached"][0]]
        self._cached = np.empty(max(room, len(kept)), CACHED_CONTACTS.dtype)
        self._cached[: len(kept)] = kept
        cache = ContactCache(
            self._cached,
            np.empty(room, CACHED_CONTACTS.dtype),
            np.zeros(count, np.int64),
            np.empty(HITS_PER_CALL + room, records.HIT),
        )
        movers = Movers(storage.cars.records, self.props.rows, self.platforms.rows)
        return movers, broad, self.scenery(), scratch, cache

    def scenery(self) -> StaticGeometry:
        if self._scenery is None or self._scenery[0] is not self.walls.rows:
            numbers = [WALLS.numbers(rows) for rows in (self._barriers, self.walls.rows)]
            walls = np.concatenate(numbers).reshape(-1).view(WALLS.dtype)
            self._scenery = self.walls.rows, index_scenery(self._ground, walls)
        return self._scenery[1]

    def _broad_phase(self) -> BroadPhase:
        storage, slots = self._storage, self._storage.slots
        proxies = np.zeros(len(slots) + len(self.props.rows), records.PROXY)
        cars, props = proxies[: len(slots)], proxies[len(slots) :]
        cars["slot"], cars["group"] = slots, storage.meeting_groups()
        props["group"], props["awake"] = self.props.rows["group"], True
        bucket_count = 4 << int((proxies["group"] >= 0).sum()).bit_length()
        cells, buckets = np.zeros(len(proxies), records.CELL), np.zeros(bucket_count, np.int64)
        return BroadPhase(proxies, cells, buckets, np.zeros(1))

    def _bodies(self) -> Records:
        platforms = self.platforms.rows
        ids = self._storage.ids, self.props.rows["id"], platforms["id"]
        keys = [kind * KIND_STRIDE + part.astype(np.int64) for kind, part in enumerate(ids)]
        bodies = np.zeros(sum(map(len, ids)) + 1, records.BODY)
        bodies["key"] = np.concatenate([*keys, [records.GROUND * KIND_STRIDE]])
        immovable = bodies[-1 - len(platforms) :]
        immovable["restitution"] = 1.0  # so that the body's own counts
        surfaces = self._ground.arrays.surfaces
        immovable["friction"][:-1] = surfaces["friction"][platforms["surface"].astype(np.int64)]
        return bodies
