"""The track and the cars as bytes, so that a client needs no files.

A bake may differ from one machine to the next, so a track carries its server's mesh and barriers.
It carries no index of them: the client checks them as it would a user's, and builds its own.
"""

import logging
import zlib
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from hairpin.content.cars.spec import CarSpec
from hairpin.content.formats.model.glb_writer import write_glb
from hairpin.content.formats.model.load import read_glb
from hairpin.content.formats.model.source import Limits
from hairpin.content.level import Level
from hairpin.content.level_data import assemble_level, level_arrays, level_settings
from hairpin.content.track.spec import MAX_FEATURES
from hairpin.net.limits import MAX_CAR, MAX_TRACK
from hairpin.net.protocol.codec import DECODING_ERRORS, ProtocolError, malformed
from hairpin.util.errors import InputError

FORMAT = 1
MAX_UNPACKED = 100_000_000  # bytes
MAX_SETTINGS = 20_000_000  # bytes of a track's JSON
MAX_VALUES = 2_000_000  # in that JSON, since each swells to a Python object
MAX_TRIANGLES = 2_000_000
MAX_BARRIER_POINTS = 500_000
MODEL_LIMITS = Limits(MAX_UNPACKED, MAX_TRIANGLES, pixels=8 * 4096 * 4096)

_log = logging.getLogger("hairpin")


class PackedTrack(Struct, array_like=True, forbid_unknown_fields=True, omit_defaults=True):
    """The arrays are as `level_arrays` gives them."""

    settings: Annotated[bytes, Meta(max_length=MAX_SETTINGS)]
    surfaces: Annotated[list[str], Meta(max_length=2 * MAX_FEATURES)]
    vertices: bytes
    triangles: bytes
    triangle_surfaces: bytes
    barrier_points: bytes
    barrier_lengths: bytes
    barrier_sizes: bytes
    model: bytes = b""  # what is drawn for a mesh level, as a .glb file


def pack_track(track: Level) -> bytes:
    """A level whose looks are too big goes without them, and is drawn in its surfaces' colours."""
    if track.model:
        try:
            model = write_glb(track.model)
            packed = _pack_track(track, model)
            read_glb(model, MODEL_LIMITS)  # as each guest will
        except InputError as error:
            _log.warning("hairpin: guests will see %s without its textures: %s", track.name, error)
        else:
            return packed
    return _pack_track(track, b"")


def _pack_track(track: Level, model: bytes) -> bytes:
    names = [surface.name for surface in track.ground.surfaces]
    settings, arrays = msgspec.json.encode(level_settings(track)), [*level_arrays(track), model]
    contents = PackedTrack(settings, names, *arrays)
    plain = msgspec.msgpack.encode(contents)
    packed = bytes([FORMAT]) + zlib.compress(plain)
    _check_sizes(
        contents, ("bytes", len(plain), MAX_UNPACKED), ("bytes when packed", len(packed), MAX_TRACK)
    )
    return packed


def unpack_track(data: bytes) -> Level:
    """Raises `ProtocolError`, or `InputError` for what would also be refused from a file."""
    plain = _inflate(_after_format(data, "track", MAX_TRACK))
    try:
        contents = msgspec.msgpack.decode(plain, type=PackedTrack)
    except DECODING_ERRORS as error:
        raise malformed("track", error) from None
    _check_sizes(contents)
    settings, names, *arrays, model = msgspec.structs.astuple(contents)
    looks = read_glb(model, MODEL_LIMITS) if model else None
    track = assemble_level(_read_json(settings, "track"), names, arrays, looks)
    track.may_be_cached = False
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
    """A server has no say in which files a client opens."""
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


def _check_sizes(contents: PackedTrack, *others: tuple[str, int, int]) -> None:
    """Each row says what is limited, how much of it there is, and the most that there may be."""
    for what, amount, most in (
        ("triangles", len(contents.triangles) // 12, MAX_TRIANGLES),
        ("vertices", len(contents.vertices) // 24, MAX_TRIANGLES),
        ("points of barrier", len(contents.barrier_points) // 24, MAX_BARRIER_POINTS),
        ("bytes of settings", len(contents.settings), MAX_SETTINGS),
        ("values in its settings", _count_values(contents.settings), MAX_VALUES),
        *others,
    ):
        if amount > most:
            raise InputError(
                f"the track is too big to send: it has {amount:,} {what}, and the most is {most:,}"
            )
