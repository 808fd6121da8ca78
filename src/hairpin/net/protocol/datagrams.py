"""The state of a race as datagrams. Each stands alone, so losing one spoils no other.

A datagram is a header, then the player's own car if it is the first of its state, then rows of
cars, each after its index. The cars nearest to the player are in every state. If the rest would
overfill two datagrams they take turns, and only when that isn't enough are there more datagrams.
"""

import math
import struct
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hairpin.api.cars.car import Car
from hairpin.api.race.race import Race
from hairpin.content.level import Level
from hairpin.core.math.rotations import norm
from hairpin.net.protocol import car_rows as rows
from hairpin.net.protocol.car_rows import WIDTH, RowFormat
from hairpin.net.protocol.car_state import OwnState
from hairpin.net.protocol.codec import ProtocolError
from hairpin.net.transport.connection import MAX_DATAGRAM
from hairpin.overlay.world_frames import WorldFrames
from hairpin.util.arrays import Floats, Ints

STATES_A_SECOND = 15
MOST_BYTES = MAX_DATAGRAM - 32  # the message that carries them takes the rest
_HEADER = struct.Struct("<I?")  # the tick of the green light, and whether the own car follows
_NEAREST = 8  # the own car among them
_MOST_TURNS = 3


def ticks_between_states(hz: float) -> int:
    return math.ceil(hz / STATES_A_SECOND)


class StateUpdate(NamedTuple):
    """What one datagram told."""

    green: int  # cars are held on the grid until this tick
    own: list[Floats] | None
    cars: Ints
    rows: Floats


def _formats(cars: Sequence[Car], track: Level) -> list[RowFormat]:
    shared = {spec: RowFormat(spec, track) for spec in {car.spec for car in cars}}
    return [shared[car.spec] for car in cars]


class StateWriter:
    """The server's end. Call `capture` at every `every`th tick, and then `datagrams` for each."""

    def __init__(self, race: Race) -> None:
        self.every = ticks_between_states(race.world.hz)
        self._race, self._frames = race, WorldFrames(race.world, race.cars)
        self._own = [OwnState(car) for car in race.cars]
        self._fitted = rows.wheels_fitted([car.spec for car in race.cars])
        self._kinds: dict[RowFormat, list[int]] = defaultdict(list)
        for n, row_format in enumerate(_formats(race.cars, race.track)):
            self._kinds[row_format].append(n)
        self._rows = [b""] * len(race.cars)
        self.capture()  # whatever must be compiled is, before anyone waits for it

    def capture(self) -> None:
        race, frame = self._race, self._frames.frame()
        tick = race.world.state.clock.steps
        self._green = tick + math.ceil(-race.time * race.world.hz - 1e-6)
        self._turn, self._positions = tick // self.every, frame.position
        of_race = {
            "progress": race.timing().state.cars["progress"],
            "solid": np.array([car.collide for car in race.cars]),
        }
        table = rows.tabulate({**frame.readings, **of_race}, self._fitted)
        for row_format, members in self._kinds.items():
            for n, row in zip(members, row_format.pack(table[members]), strict=True):
                self._rows[n] = bytes([n]) + row

    def datagrams(self, car: int | None) -> list[bytes]:
        """For the player of this car, or for a spectator."""
        own = b"" if car is None else self._own[car].to_bytes()
        datagrams = [_HEADER.pack(self._green, bool(own)) + own]
        for n in self._due(car, 2 * (MOST_BYTES - _HEADER.size) - len(own)):
            if len(datagrams[-1]) + len(self._rows[n]) > MOST_BYTES:
                datagrams.append(_HEADER.pack(self._green, False))
            datagrams[-1] += self._rows[n]
        return datagrams

    def _due(self, car: int | None, room: int) -> list[int]:
        """The cars that go in this state, nearest first."""
        near, far = [], list(range(len(self._rows)))
        if car is not None:
            order = np.argsort(norm(self._positions - self._positions[car])).tolist()
            near, far = order[:_NEAREST], order[_NEAREST:]
        room -= sum(len(self._rows[n]) for n in near)
        needed = sum(len(self._rows[n]) for n in far)
        turns = min(max(math.ceil(needed / max(room, 1)), 1), _MOST_TURNS)
        return near + [n for n in far if (n + self._turn) % turns == 0]


class StateReader:
    """A client's end. It raises `ProtocolError` for anything that is not safe to step with."""

    def __init__(self, cars: Sequence[Car], track: Level, own: OwnState | None) -> None:
        self._formats, self._own = _formats(cars, track), own

    def read(self, data: bytes) -> StateUpdate:
        green, has_own = _HEADER.unpack(_take(data, 0, _HEADER.size))
        at, own = _HEADER.size, None
        if has_own:
            if self._own is None:
                raise ProtocolError("a spectator was sent a car of its own")
            size = self._own.size_of(data[at:])
            own, at = self._own.read(_take(data, at, size)), at + size
        kinds: dict[RowFormat, dict[int, bytes]] = defaultdict(dict)
        while at < len(data):
            if (n := data[at]) >= len(self._formats):
                raise ProtocolError(f"a state holds car {n}, which is not in the race")
            row_format = self._formats[n]
            kinds[row_format][n] = _take(data, at + 1, row_format.size)
            at += 1 + row_format.size
        tables = [row_format.unpack(list(some.values())) for row_format, some in kinds.items()]
        cars = np.array([n for some in kinds.values() for n in some], np.int64)
        return StateUpdate(green, own, cars, np.concatenate([np.zeros((0, WIDTH)), *tables]))


def _take(data: bytes, start: int, size: int) -> bytes:
    if start + size > len(data):
        raise ProtocolError("a state is cut short")
    return data[start : start + size]
