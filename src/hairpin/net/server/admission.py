"""`Admission`: admits clients, reads their messages, and disconnects them with a reason."""

import logging
import math
from collections.abc import Callable

from hairpin.net.protocol.codec import ProtocolError, encode, read_client_message
from hairpin.net.protocol.messages import MAX_MEMBERS, Choose, ClientMessage, Hello, Welcome
from hairpin.net.protocol.names import readable
from hairpin.net.protocol.packing import pack_car, pack_track
from hairpin.net.server.race import ServerRace
from hairpin.net.server.roster import Peer, Roster
from hairpin.net.server.settings import ServerSettings
from hairpin.net.transport.connection import LEFT, Connection
from hairpin.util.errors import brief

_log = logging.getLogger("hairpin.server")
# Seconds of silence that end a connection: before its Hello, while driving, and otherwise.
_WAIT_FOR_HELLO, _SILENCE_DRIVING, _SILENCE = 5.0, 10.0, 120.0
_LONGEST_REASON = 200  # characters of a client's own reason for leaving that are logged


class Admission:
    def __init__(
        self,
        settings: ServerSettings,
        roster: Roster,
        arrived: Callable[[Peer, float], None],
        handle: Callable[[Peer, ClientMessage, float], None],
    ) -> None:
        self._settings, self._roster, self._arrived, self._handle = (
            settings,
            roster,
            arrived,
            handle,
        )
        self._track, self._cars = pack_track(settings.track), list(map(pack_car, settings.choices))
        self._pending: dict[Connection, float] = {}  # with the time by which to say Hello

    def accept(self, connection: Connection, now: float) -> None:
        self._pending[connection] = now + _WAIT_FOR_HELLO

    def poll(self, now: float, active: ServerRace | None) -> None:
        for peer in self._roster:
            if peer.connection:
                self._read_messages(peer, peer.connection, peer.connection.receive(), now, active)
        for connection, deadline in list(self._pending.items()):
            try:
                self._read_hello(connection, now, deadline, active)
            except ProtocolError as error:
                connection.close(str(error))
                _log.info("A client was turned away: %s.", error)
            if connection.closed is not None:
                self._pending.pop(connection, None)

    def close(self, reason: str) -> None:
        for connection in (*self._pending, *(peer.connection for peer in self._roster)):
            if connection:
                connection.close(reason)

    def _read_hello(
        self, connection: Connection, now: float, deadline: float, active: ServerRace | None
    ) -> None:
        if not (arrived := connection.receive()):
            if now > deadline and connection.closed is None:
                raise ProtocolError(f"it said nothing for {_WAIT_FOR_HELLO:g} s")
            return
        peer = self._admit(read_client_message(arrived[0]), active)
        del self._pending[connection]
        if peer.connection:
            peer.connection.close("the same player has joined from somewhere else")
        peer.connection, peer.heard_at = connection, now
        peer.send(encode(Welcome(peer.id, peer.token, self._settings.hz, self._track, self._cars)))
        self._arrived(peer, now)
        self._read_messages(peer, connection, arrived[1:], now, active)

    def _admit(self, hello: ClientMessage, active: ServerRace | None) -> Peer:
        if not isinstance(hello, Hello):
            raise ProtocolError(f"the first message must be Hello, not {type(hello).__name__}")
        peer, racers = self._roster.holder_of(hello.token), active.race.names if active else ()
        is_member = peer is not None and peer in self._roster
        if not is_member and len(self._roster) >= MAX_MEMBERS:
            raise ProtocolError(f"the server is full, with {MAX_MEMBERS} players and spectators")
        if peer:
            if not is_member:
                self._roster.take_back(peer, racers)
            _log.info("%s is back.", peer.name)
            return peer
        car = self._settings.choice_named(hello.car) if hello.car else 0
        if car is None:
            offered = ", ".join(spec.name for spec in self._settings.choices)
            raise ProtocolError(f"the server has no car {brief(hello.car)}: it offers {offered}")
        peer = self._roster.add(hello.name, car, hello.spectator, racers)
        _log.info("%s has joined%s.", peer.name, ", to watch" if active or peer.spectator else "")
        return peer

    def _read_messages(
        self,
        peer: Peer,
        connection: Connection,
        arrived: list[bytes],
        now: float,
        active: ServerRace | None,
    ) -> None:
        queue = active.queues.get(peer) if active else None
        try:
            for data in arrived:
                peer.heard_at = now
                self._handle(peer, self._checked(read_client_message(data)), now)
            driving = active and active.tick and queue and queue.running and peer.loaded
            limit = _SILENCE_DRIVING if driving else _SILENCE
            if now - peer.heard_at > limit:
                raise ProtocolError(f"it said nothing for {limit:g} s")
        except ProtocolError as error:
            connection.close(str(error))
            self._disconnect(peer, str(error), keep_place=queue is not None)
        else:
            if connection.closed is not None:
                self._disconnect(peer, connection.closed, keep_place=queue is not None)

    def _checked(self, message: ClientMessage) -> ClientMessage:
        if isinstance(message, Hello):
            raise ProtocolError("it said Hello twice")
        if isinstance(message, Choose) and message.car >= len(self._cars):
            raise ProtocolError(f"it chose car {message.car}, of only {len(self._cars)}")
        return message

    def _disconnect(self, peer: Peer, reason: str, *, keep_place: bool) -> None:
        peer.connection, peer.ready = None, False
        if reason == LEFT:  # so nothing waits for it to come back
            peer.heard_at = -math.inf
        if not keep_place:
            self._roster.remove(peer)
        _log.info("%s has left: %s.", peer.name, readable(reason, _LONGEST_REASON))
