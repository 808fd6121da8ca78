"""One car's whole state as bytes, warm start included, so that another world can go on from it.

Single precision is enough for all but the position, since a client never gets more than a second
ahead of the state that it was sent. The optional states, such as effects, are mostly zero. So they
come last, after a bit for each that says whether it is there.
"""

import numpy as np

from hairpin.api.cars.car import Car
from hairpin.api.world.state_checks import check_cars, check_loads, check_on_ground
from hairpin.core.math.rotations import norm
from hairpin.core.vehicle.block import CAR
from hairpin.net.protocol.codec import ProtocolError
from hairpin.util.arrays import Floats, Ints
from hairpin.util.errors import InputError
from hairpin.util.limits import MAX_COORDINATE, MAX_FORCE, MAX_SPEED

# Only scripts and platforms set the first of these, and the next step overwrites the others.
_LEFT_OUT = ("script_", "added_", "ground_velocity", "previous_")
_POSITION_BYTES = 24
_MASK_BYTES = -(-len(CAR.optional) // 8)
_MOST_OPTIONAL = 40  # as many as fit in a datagram with an eight-wheeler; any more are dropped
_LARGEST = {"velocity": MAX_SPEED, "angular_velocity": 1e4, "engine_work": 1e15}  # or MAX_FORCE


class OwnState:
    """Reads and writes one car. Both ends must have made it from the same settings."""

    def __init__(self, car: Car) -> None:
        self._car = car
        self._cells = car.world.state.storage.all_cells(np.array([car.slots]))
        self._sent: list[Ints] = []
        self._bounds: list[Floats] = []
        for cells in self._cells:
            layout = cells.array.layout
            names = [name for name in layout.rows if not name.startswith(_LEFT_OUT)]
            sent = layout.among_states(*(name for name in names if name != "position"))
            self._sent.append(np.setdiff1d(sent, layout.optional))
            bounds = np.full(len(layout.states), MAX_FORCE)
            for name in _LARGEST.keys() & layout.rows.keys():
                bounds[layout.among_states(name)] = _LARGEST[name]
            self._bounds.append(bounds)
        body = self._cells[0].array.layout
        self._position, self._turn = body.among_states("position"), body.among_states("orientation")
        self._previous = (
            body.among_states("previous_position"),
            body.among_states("previous_orientation"),
        )
        self._counts = [
            len(c.record) * len(s) for c, s in zip(self._cells, self._sent, strict=True)
        ]
        self._fixed_size = _POSITION_BYTES + 4 * sum(self._counts)

    def size_of(self, data: bytes) -> int:
        """How many bytes long the state is that `data` begins with."""
        mask = data[self._fixed_size : self._fixed_size + _MASK_BYTES]
        return self._fixed_size + _MASK_BYTES + 4 * int.from_bytes(mask).bit_count()

    def to_bytes(self) -> bytes:
        parts = [
            cells.get_rows(cells.array.layout.states[sent]).astype("<f4").tobytes()
            for cells, sent in zip(self._cells, self._sent, strict=True)
        ]
        optional = self._cells[0].get_rows(CAR.states[CAR.optional])[0]
        optional[np.flatnonzero(optional)[_MOST_OPTIONAL:]] = 0.0
        there = optional != 0.0
        parts += np.packbits(there).tobytes(), optional[there].astype("<f4").tobytes()
        return self._car.position.astype("<f8").tobytes() + b"".join(parts)

    def read(self, data: bytes) -> list[Floats]:
        """Check `size_of` bytes, and return them as states for `restore`."""
        position = np.frombuffer(data, "<f8", 3)
        numbers = np.frombuffer(data, "<f4", sum(self._counts), _POSITION_BYTES)
        there = np.flatnonzero(
            np.unpackbits(np.frombuffer(data, "u1", _MASK_BYTES, self._fixed_size))
        )
        optional = np.frombuffer(data[self._fixed_size + _MASK_BYTES :], "<f4")
        if not all(np.isfinite(part).all() for part in (position, numbers, optional)):
            raise ProtocolError("a car's state holds something that is not a number")
        if there.max(initial=0) >= len(CAR.optional):
            raise ProtocolError("a car's state holds a field that no car has")
        states: list[Floats] = []
        parts = np.split(numbers, np.cumsum(self._counts)[:-1])
        for part, sent, bounds in zip(parts, self._sent, self._bounds, strict=True):
            rows = np.zeros((len(part) // len(sent), len(bounds)))
            rows[:, sent] = part.reshape(len(rows), -1)
            if not states:
                rows[0, CAR.optional[there]] = optional
            if (abs(rows) > bounds).any() or abs(position).max() > MAX_COORDINATE:
                raise ProtocolError("a car's state holds a number that is too large")
            states.append(rows)
        body = states[0][0]
        body[self._position] = body[self._previous[0]] = position
        if abs((length := norm(body[self._turn])) - 1) < 1e-5:  # or else it is refused below
            body[self._turn] = body[self._previous[1]] = body[self._turn] / length
        try:
            self._check(states[0], states[2])
        except InputError as error:
            raise ProtocolError(f"a car's state can't be used: {error}") from None
        return states

    def restore(self, states: list[Floats]) -> None:
        for cells, rows in zip(self._cells, states, strict=True):
            cells.set_rows(cells.array.layout.states, rows)

    def _check(self, body: Floats, wheels: Floats) -> None:
        check_cars(body, (self._car.spec,))
        check_on_ground(wheels, self._car.world.ground)
        check_loads(wheels)
