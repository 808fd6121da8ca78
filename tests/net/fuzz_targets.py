"""What the fuzzer feeds. A target may refuse its bytes; any other error or warning is a fault.

Each has `seeds()`, which are honest inputs, and `feed(data)`, which says whether it took them.
"""

import zlib
from contextlib import suppress
from functools import cached_property

import numpy as np
from msgspec import msgpack, structs
from net.hosting import Meeting, ring
from net.memory_link import MemoryNetwork

import hairpin as hp
from hairpin.api.race.results import classification
from hairpin.content.level_data import shuffle
from hairpin.net.client.session import Session
from hairpin.net.errors import NetworkError
from hairpin.net.protocol import messages, packing
from hairpin.net.protocol.codec import ProtocolError, encode
from hairpin.net.protocol.controls import Controls

NEXT = b"\xc1\xc1\xc1"  # between the messages of one input
FRAME = 1 / 30


def racing():
    """A race under way, and all that its player has been sent."""
    meeting = Meeting(players=1, cars=2, countdown=0.1)
    ada = meeting.join("Ada")
    meeting.run(1)
    return meeting, ada


class ClientMessages:
    """A server's whole answer to a player who has a car."""

    def __init__(self):
        self._meeting = None

    def seeds(self):
        said = [
            messages.Hello(messages.VERSION, "Zoë", "kart", True),
            messages.Choose(1, True),
            messages.Loaded(1),
            messages.Rescue(1),
            messages.Inputs(1, 70, [Controls.of(throttle=1, gear=2), Controls.of(steer=-1)]),
            messages.Ping(1.5),
        ]
        return [*map(encode, said), NEXT.join(map(encode, said))]

    def feed(self, data):
        if self._meeting is None or self._meeting.host.done or self._meeting.network.now > 20:
            self._meeting, ada = racing()
            self._token = ada.last(messages.Welcome).token
        meeting = self._meeting
        meeting.visitors.clear()
        player, stranger = meeting.join("Ada", token=self._token), meeting.connect()
        player.say(messages.Loaded(1))
        for message in data.split(NEXT):
            player.link.send(message)
            stranger.link.send(message)
        meeting.run(2 * FRAME)
        taken = player.link.closed is None or stranger.link.closed is None
        stranger.link.close("done")
        assert np.isfinite(meeting.host.race.world.fleet.position).all()
        return taken


class ServerMessages:
    """A client's whole answer to its server, from the lobby on."""

    def __init__(self):
        self._session = None

    @cached_property
    def _heard(self):
        meeting, ada = racing()
        meeting.host.race.retire(1, "a reason")
        ada.say(messages.Retire(1))
        ada.say(messages.Ping(0.1))
        meeting.run(1)
        return ada.heard

    def _last(self, kind):
        return next(one for one in reversed(self._heard) if type(one) is kind)

    def seeds(self):
        kinds = {type(one): one for one in self._heard if type(one) is not messages.Welcome}
        events = [one for one in self._heard if type(one) is messages.Events]
        return [encode(one) for one in (*kinds.values(), *events)]

    def feed(self, data):
        return self._hear(data.split(NEXT))

    def _hear(self, said):
        """Setting a race up is slow, so one session is revived and kept."""
        if self._session is None:
            self._start()
        session, (near, far) = self._session, self._network.pair()
        session._failure, session.link.ended, session.link._connection = None, None, near
        if session.race:
            session.race._newest = -1
            if session.race.player:
                session.race.player.prediction.confirmed = -1
        for message in (*self._opening, *said):
            far.send(message)
        try:
            for _ in range(2):
                self._network.now += FRAME
                session.update(self._network.now)
                self._show(session)
        except NetworkError:
            self._forget_an_old_race()
            return False
        self._forget_an_old_race()
        return True

    def _start(self):
        self._network = MemoryNetwork()
        self._session = Session(lambda: self._network.pair()[0], name="Ada")
        lobby = next(one for one in self._heard if getattr(one, "phase", "") == "racing")
        firsts = self._last(messages.Welcome), lobby, self._last(messages.Lineup)
        self._opening = list(map(encode, firsts))

    def _forget_an_old_race(self):
        race = self._session.race
        if race and not race.time < 5:
            self._session.race = None

    @staticmethod
    def _show(session):
        assert not any("\x1b" in member.name for member in session.lobby.members)
        if session.race:
            assert np.isfinite(session.race.frame().position).all()
        if session.outcome:
            classification(session.outcome.results)


class States(ServerMessages):
    """The cars of a state, which a client goes on to step."""

    def seeds(self):
        return [one.cars for one in self._heard if type(one) is messages.State][::8]

    def feed(self, data):
        race = self._session and self._session.race
        tick = race.player.prediction.tick + 1 if race else 20
        return self._hear([encode(messages.State(1, tick, data, tick, True))])


class Tracks:
    """A packed track before it is compressed, since a checksum would stop every change."""

    def seeds(self):
        whole = zlib.decompress(packing.pack_track(ring())[1:])
        corners = [(-99, -99, 0), (99, -99, 0), (99, 99, 1), (-99, 99, 0)]
        small = structs.replace(
            msgpack.decode(whole, type=packing.PackedTrack),
            settings=b'{"points":[[0,0],[60,0,1],[60,60],[0,60]],"width":9,"start":5,'
            b'"props":[{"x":20,"y":2}],"surfaces":[{"name":"oil","friction":0.2}]}',
            surfaces=["tarmac", "oil"],
            vertices=shuffle(corners, "<f8"),
            triangles=shuffle([(0, 1, 2), (0, 2, 3)], "<i4"),
            triangle_surfaces=shuffle([0, 1], "<i4"),
            barrier_points=shuffle([(9, -9, 0), (9, 9, 0), (30, 9, 0)], "<f8"),
            barrier_lengths=shuffle([3], "<i4"),
            barrier_sizes=shuffle([(1, 0.4)], "<f8"),
        )
        return [msgpack.encode(small)]

    def feed(self, data):
        with suppress(ProtocolError, hp.InputError):
            return _drive(packing.unpack_track(b"\x01" + zlib.compress(data, 0)), hp.CarSpec())
        return False


class Cars:
    def seeds(self):
        return [packing.pack_car(hp.load_car(name)) for name in ("kart", "truck")]

    def feed(self, data):
        with suppress(ProtocolError, hp.InputError):
            return _drive(ring(), packing.unpack_car(data))
        return False


def _drive(track, spec):
    race = hp.Race(hp.World(track), laps=1, countdown=0)
    race.add_car(spec).control(throttle=1.0)
    race.world.step(20)
    return True


TARGETS = {
    "client-messages": ClientMessages,
    "server-messages": ServerMessages,
    "states": States,
    "tracks": Tracks,
    "cars": Cars,
}
