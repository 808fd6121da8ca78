"""The track and the cars as bytes, so that a guest needs no files.

A bake may differ from one machine to the next, so a track carries its server's mesh and barriers.
It carries no index of them: the guest checks them as it would a user's, and builds its own.
"""

import zlib
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct

from hairpin.content.bake.baked import Baked
from hairpin.content.bake.cache import Stored
from hairpin.content.cars.spec import CarSpec
from hairpin.content.track.spec import MAX_FEATURES, TrackSpec
from hairpin.content.track.track import Track
from hairpin.net.limits import MAX_CAR, MAX_TRACK
from hairpin.net.protocol.codec import DECODING_ERRORS, ProtocolError, malformed
from hairpin.util.errors import InputError

FORMAT = 1
MAX_UNPACKED = 100_000_000  # bytes
MAX_SETTINGS = 20_000_000  # bytes of a track's JSON
MAX_VALUES = 2_000_000  # in that JSON, since each swells to a Python object
MAX_TRIANGLES = 2_000_000
MAX_BARRIER_POINTS = 500_000
_LARGEST_BARRIER = 100.0  # m, in height or thickness
_FLOAT, _INT = np.dtype("<f8"), np.dtype("<i4")


class TrackParcel(Struct, array_like=True, forbid_unknown_fields=True):
    """Each array is in the order that `_shuffle` gives."""

    settings: Annotated[bytes, Meta(max_length=MAX_SETTINGS)]
    surfaces: Annotated[list[str], Meta(max_length=2 * MAX_FEATURES)]
    vertices: bytes
    triangles: bytes
    triangle_surfaces: bytes
    barrier_points: bytes
    barrier_lengths: bytes
    barrier_sizes: bytes


class _Received(Baked):
    """A bake that was done elsewhere. It never touches the cache on disk."""

    def __init__(self, track: Track, stored: Stored) -> None:
        self._spec, self._line, self._ruler = track.spec, track.centre_line, track.ruler
        self._restore(stored)


def pack_track(track: Track) -> bytes:
    ground, barriers = track.ground, track.barriers
    parcel = TrackParcel(
        track.spec.model_dump_json(exclude_none=True).encode(),
        [surface.name for surface in ground.surfaces],
        _shuffle(ground.vertices, _FLOAT),
        _shuffle(ground.triangles, _INT),
        _shuffle(ground.triangle_surfaces, _INT),
        _shuffle(np.concatenate([barrier.points for barrier in barriers]), _FLOAT),
        _shuffle([len(barrier.points) for barrier in barriers], _INT),
        _shuffle([(barrier.height, barrier.thickness) for barrier in barriers], _FLOAT),
    )
    plain = msgspec.msgpack.encode(parcel)
    packed = bytes([FORMAT]) + zlib.compress(plain)
    for what, amount, most in (
        ("triangles", len(ground.triangles), MAX_TRIANGLES),
        ("points of barrier", sum(len(one.points) for one in barriers), MAX_BARRIER_POINTS),
        ("bytes of settings", len(parcel.settings), MAX_SETTINGS),
        ("values in its settings", _count_values(parcel.settings), MAX_VALUES),
        ("bytes", len(plain), MAX_UNPACKED),
        ("bytes when packed", len(packed), MAX_TRACK),
    ):
        if amount > most:
            raise InputError(
                f"the track is too big to send: it has {amount:,} {what}, and the most is {most:,}"
            )
    return packed


def unpack_track(data: bytes) -> Track:
    """Raises `ProtocolError`, or `InputError` for what would also be refused from a file."""
    plain = _inflate(_after_format(data, "track", MAX_TRACK))
    try:
        parcel = msgspec.msgpack.decode(plain, type=TrackParcel)
    except DECODING_ERRORS as error:
        raise malformed("track", error) from None
    stored = _read_bake(parcel)
    track = Track(TrackSpec.from_data(_read_json(parcel.settings, "track")))
    track.baked, track.may_be_cached = _Received(track, stored), False
    return track


def pack_car(spec: CarSpec) -> bytes:
    packed = bytes([FORMAT]) + _without_model(spec).model_dump_json().encode()
    if len(packed) > MAX_CAR:
        raise InputError(
            f"{spec} is too big to send: it has {len(packed):,} bytes, and the most is {MAX_CAR:,}"
        )
    return packed


def unpack_car(data: bytes) -> CarSpec:
    settings = _read_json(_after_format(data, "car", MAX_CAR), "car")
    return _without_model(CarSpec.from_data(settings))


def _without_model(spec: CarSpec) -> CarSpec:
    """A server has no say in which files a guest opens."""
    appearance = spec.appearance.model_copy(update={"model": None})
    return spec.model_copy(update={"appearance": appearance})


def _after_format(data: bytes, what: str, most: int) -> bytes:
    if len(data) > most:
        raise ProtocolError(f"a {what} of {len(data):,} bytes is over the limit of {most:,}")
    if data[:1] != bytes([FORMAT]):
        raise ProtocolError(f"a {what} is not packed in format {FORMAT}")
    return data[1:]


def _inflate(data: bytes) -> bytes:
    inflater = zlib.decompressobj()
    try:
        plain = inflater.decompress(data, MAX_UNPACKED)
    except zlib.error as error:
        raise ProtocolError(f"a damaged track: {error}") from None
    if not inflater.eof:
        raise ProtocolError(f"a track is cut short, or unpacks to over {MAX_UNPACKED:,} bytes")
    return plain


def _count_values(json: bytes) -> int:
    return sum(map(json.count, b",[{"))


def _read_json(data: bytes, what: str) -> dict[str, Any]:
    if _count_values(data) > MAX_VALUES:
        raise ProtocolError(f"a {what} has over {MAX_VALUES:,} values in its settings")
    try:
        return msgspec.json.decode(data, type=dict[str, Any])
    except DECODING_ERRORS as error:
        raise malformed(what, error) from None


def _read_bake(parcel: TrackParcel) -> Stored:
    """`Baked` and `Ground.mesh` go on to check the coordinates, the indices and the names."""
    vertices = _unshuffle(parcel.vertices, _FLOAT, 3, MAX_TRIANGLES)
    triangles = _unshuffle(parcel.triangles, _INT, 3, MAX_TRIANGLES)
    painted = _unshuffle(parcel.triangle_surfaces, _INT, 1, MAX_TRIANGLES).ravel()
    points = _unshuffle(parcel.barrier_points, _FLOAT, 3, MAX_BARRIER_POINTS)
    lengths = _unshuffle(parcel.barrier_lengths, _INT, 1, MAX_BARRIER_POINTS).ravel().astype(int)
    sizes = _unshuffle(parcel.barrier_sizes, _FLOAT, 2, MAX_BARRIER_POINTS)
    count = len(parcel.surfaces)
    if len(painted) != len(triangles) or painted.min() < 0 or painted.max() >= count:
        raise ProtocolError("a track must have one of its surfaces for each triangle")
    if len(sizes) != len(lengths) or lengths.min() < 2 or lengths.sum() != len(points):
        raise ProtocolError("a track's barriers must each have a size, and two points or more")
    if not (np.isfinite(sizes).all() and sizes.min() > 0 and sizes.max() <= _LARGEST_BARRIER):
        raise ProtocolError(f"a barrier's size must be above 0, and up to {_LARGEST_BARRIER:g} m")
    # A mesh numbers its surfaces as it meets them, and then drops triangles with no area. So one
    # such triangle for each surface gives them the server's numbers, which its states use.
    triangles = np.vstack([np.zeros((count, 3), _INT), triangles])
    painted = np.concatenate([np.arange(count), painted])
    names, omitted = np.array(parcel.surfaces, object), np.empty(0, np.int64)
    return Stored(vertices, triangles, names, painted, points, lengths.cumsum(), sizes, omitted)


def _shuffle(rows: Any, dtype: np.dtype[Any]) -> bytes:
    """The first byte of every row, then the second, and so on: that compresses far better."""
    table = np.ascontiguousarray(rows, dtype)
    return table.view(np.uint8).reshape(len(table), -1).T.tobytes()


def _unshuffle(data: bytes, dtype: np.dtype[Any], columns: int, most: int) -> np.ndarray:
    count, spare = divmod(len(data), dtype.itemsize * columns)
    if spare or not 1 <= count <= most:
        raise ProtocolError(f"a track's array must have 1 to {most:,} whole rows")
    return np.frombuffer(data, np.uint8).reshape(-1, count).T.copy().view(dtype)
