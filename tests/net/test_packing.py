"""What a client makes of what a server sends, honest or not."""

import dataclasses
import json
import math
import tracemalloc
import zlib

import numpy as np
import pytest
from msgspec import msgpack, structs
from net.hosting import ring

import hairpin as hp
from hairpin.api.race.results import Result
from hairpin.content.cars.loading import preset_names
from hairpin.content.level_data import shuffle, unshuffle
from hairpin.net.protocol import messages, packing
from hairpin.net.protocol.codec import ProtocolError, encode, read_server_message
from hairpin.net.protocol.packing import PackedTrack, pack_car, pack_track, unpack_car, unpack_track

REFUSED = ProtocolError, hp.InputError
RESULT = Result(1, 0, "Ada", "finished", 1, 200.0, 20.0, 0.0, None, 0, 20.0, [20.0], 0.0, 0, 0)


def tampered(**changes):
    contents = msgpack.decode(zlib.decompress(pack_track(ring())[1:]), type=PackedTrack)
    changes = {name: change(getattr(contents, name)) for name, change in changes.items()}
    return b"\x01" + zlib.compress(msgpack.encode(structs.replace(contents, **changes)), 1)


def first_set_to(value, kind, columns):
    def change(data):
        table = unshuffle(data, np.dtype((kind, (columns,)))).copy()
        table[0, 0] = value
        return shuffle(table, np.dtype(kind))

    return change


def test_a_guest_drives_on_the_same_bits_without_baking(monkeypatch):
    track = hp.load_track("rallycross")  # with a surface of its own
    packed = pack_track(track)
    monkeypatch.setattr("hairpin.content.track.track.cached_geometry", None)
    received, hashes = unpack_track(packed), []
    assert (received, received.props) == (track, track.props)
    assert received.ground.surfaces == track.ground.surfaces
    for one in (track, received):
        world = hp.World(one)
        car = world.add_car(hp.load_car("roadster"), position=one.point(0.0)[:2])
        car.control(throttle=1.0, steer=0.2)
        world.run(seconds=6)
        hashes.append(world.state_hash())
    assert hashes[0] == hashes[1]


def test_a_bot_keeps_no_line_for_a_servers_track(monkeypatch):
    received = unpack_track(pack_track(ring(31.0)))
    monkeypatch.setattr("hairpin.content.racing_line.cache.LINES.fetch", None)
    monkeypatch.setattr("hairpin.content.racing_line.cache.LINES.keep", None)
    race = hp.Race(hp.World(received), laps=1, countdown=0)
    car = race.add_car(hp.CarSpec(), driver=hp.Driver())
    for _ in range(240):
        race.step()
    assert car.speed > 1


def test_the_mesh_and_the_numbers_of_its_surfaces_are_the_servers():
    received = unpack_track(
        tampered(
            surfaces=lambda names: ["ice", *names],
            triangle_surfaces=lambda data: shuffle([1] * (len(data) // 4), "<i4"),
            vertices=first_set_to(-123.0, "<f8", 3),
        )
    )
    assert received.ground.vertices[0, 0] == -123.0
    assert received.ground.surfaces[0].name == "ice"
    assert set(received.ground.triangle_surfaces) == {1}


@pytest.mark.parametrize(
    "changes",
    [
        {"vertices": first_set_to(math.nan, "<f8", 3)},
        {"vertices": first_set_to(1e300, "<f8", 3)},
        {"vertices": lambda data: data[:-1]},
        {"vertices": lambda data: bytes(len(data))},
        {"triangles": first_set_to(-1, "<i4", 3)},
        {"triangles": first_set_to(2**31 - 1, "<i4", 3)},
        {"triangles": lambda data: b""},
        {"triangle_surfaces": first_set_to(-1, "<i4", 1)},
        {"triangle_surfaces": first_set_to(99, "<i4", 1)},
        {"surfaces": lambda names: ["lava", *names[1:]]},
        {"barrier_points": first_set_to(math.inf, "<f8", 3)},
        {"barrier_lengths": first_set_to(1, "<i4", 1)},
        {"barrier_sizes": first_set_to(math.nan, "<f8", 2)},
        {"barrier_sizes": first_set_to(-1, "<f8", 2)},
        {"settings": lambda data: b"[]"},
        {"settings": lambda data: b'{"points":' + b"[" * 100_000},
        {"settings": lambda data: b'{"points":[' + b"{}," * packing.MAX_VALUES + b"{}]}"},
        {"settings": lambda data: data.replace(b'"width":12.0', b'"width":1e9')},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_a_track_that_is_unsafe_to_drive_on_is_refused(changes):
    with pytest.raises(REFUSED):
        unpack_track(tampered(**changes))


def test_a_track_is_not_inflated_past_the_limit(monkeypatch):
    monkeypatch.setattr(packing, "MAX_UNPACKED", 100_000)
    swelling = b"\x01" + zlib.compress(bytes(20_000_000), 1)
    tracemalloc.start()
    with pytest.raises(ProtocolError, match="over 100,000 bytes"):
        unpack_track(swelling)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000


def test_a_server_refuses_a_track_that_its_guests_would(monkeypatch):
    monkeypatch.setattr(packing, "MAX_TRIANGLES", 10)
    with pytest.raises(hp.InputError, match=r"too big to send.*triangles"):
        pack_track(ring())


@pytest.mark.parametrize("unpack", [unpack_track, unpack_car])
@pytest.mark.parametrize("data", [b"", b"\x01", b"\x02{}", b"\x01\xff\xfe"])
def test_other_formats_are_refused(unpack, data):
    with pytest.raises(ProtocolError):
        unpack(data)


@pytest.mark.parametrize("name", preset_names())
def test_a_car_arrives_exactly(name):
    assert unpack_car(pack_car(hp.load_car(name))) == hp.load_car(name)


def test_a_car_names_no_file(tmp_path):
    model = str(tmp_path / "private.glb")
    assert b"private" not in pack_car(hp.CarSpec().change({"appearance.model": model}))
    named = json.dumps({"appearance": {"model": model}}).encode()
    assert unpack_car(b"\x01" + named).appearance.model is None
    with pytest.raises(hp.InputError, match=r"tyres\.file is not a setting"):
        unpack_car(b'\x01{"tyres": {"file": "private.tir"}}')


def test_a_servers_words_stay_text():
    given, shown = "\x1b]0;<b>%s\x07\n\u202eAda", "]0;<b>%s Ada"

    def heard(message):
        return read_server_message(encode(message))

    member = messages.Member(1, given, 0, True, False, True)
    assert heard(messages.Lobby("lobby", [member], 1, 1, 0, None)).members[0].name == shown
    entrant = messages.Entrant(given, 0, 1)
    assert heard(messages.Lineup(1, 1, 0, [entrant])).entrants[0].name == shown
    assert heard(messages.Events(1, 0, [{"reason": given}])).events == [{"reason": shown}]
    row = dataclasses.replace(RESULT, name=given)
    assert heard(messages.Results(1, 0, "", [row])).results[0].name == shown
    with pytest.raises(ProtocolError) as refusal:
        read_server_message(msgpack.encode([given * 1000]))
    assert str(refusal.value).isprintable()
    assert len(str(refusal.value)) < 200


@pytest.mark.parametrize(
    "change", [{"total_s": math.nan}, {"lap_times_s": [math.inf]}, {"status": "\x1b[2J"}]
)
def test_a_result_that_cannot_be_shown_is_refused(change):
    results = messages.Results(1, 0, "", [dataclasses.replace(RESULT, **change)])
    with pytest.raises(ProtocolError, match="a result"):
        read_server_message(encode(results))


def test_only_a_welcome_may_be_long():
    assert read_server_message(encode(messages.Welcome(1, "", 60, bytes(3_000_000), [b""]))).track
    with pytest.raises(ProtocolError):
        read_server_message(encode(messages.Events(1, 0, [{}] * 3_000_000)))
