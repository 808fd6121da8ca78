"""`Reception`: letting clients in, reading what they send, and showing them out with a reason."""

import logging
import math
from collections.abc import Callable

from hairpin.net.protocol.codec import ProtocolError, encode, read_client_message
from hairpin.net.protocol.messages import MAX_MEMBERS, Choose, ClientMessage, Hello, Welcome
from hairpin.net.protocol.packing import pack_car, pack_track
from hairpin.net.server.race import Heat
from hairpin.net.server.roster import Guest, Roster, readable
from hairpin.net.server.settings import Terms
from hairpin.net.transport.connection import LEFT, Connection
from hairpin.util.errors import brief

_log = logging.getLogger("hairpin.server")
# Seconds of silence that end a connection: before its Hello, at the wheel, and otherwise.
_WAIT_FOR_HELLO, _SILENCE_AT_THE_WHEEL, _SILENCE = 5.0, 10.0, 120.0
_LONGEST_REASON = 200  # characters of a client's own reason for leaving that are logged


class Reception:
    def __init__(
        self,
        terms: Terms,
        roster: Roster,
        arrived: Callable[[Guest, float], None],
        hear: Callable[[Guest, ClientMessage, float], None],
    ) -> None:
        self._terms, self._roster, self._arrived, self._hear = terms, roster, arrived, hear
        self._track, self._cars = pack_track(terms.track), list(map(pack_car, terms.choices))
        self._strangers: dict[Connection, float] = {}  # with the time by which to say Hello

    def accept(self, connection: Connection, now: float) -> None:
        self._strangers[connection] = now + _WAIT_FOR_HELLO

    def attend(self, now: float, heat: Heat | None) -> None:
        for guest in self._roster:
            if guest.connection:
                self._listen(guest, guest.connection, guest.connection.receive(), now, heat)
        for connection, deadline in list(self._strangers.items()):
            try:
                self._greet(connection, now, deadline, heat)
            except ProtocolError as error:
                connection.close(str(error))
                _log.info("A client was turned away: %s.", error)
            if connection.closed is not None:
                self._strangers.pop(connection, None)

    def close(self, reason: str) -> None:
        for connection in (*self._strangers, *(guest.connection for guest in self._roster)):
            if connection:
                connection.close(reason)

    def _greet(
        self, connection: Connection, now: float, deadline: float, heat: Heat | None
    ) -> None:
        if not (arrived := connection.receive()):
            if now > deadline and connection.closed is None:
                raise ProtocolError(f"it said nothing for {_WAIT_FOR_HELLO:g} s")
            return
        guest = self._admit(read_client_message(arrived[0]), heat)
        del self._strangers[connection]
        if guest.connection:
            guest.connection.close("the same player has joined from somewhere else")
        guest.connection, guest.heard_at = connection, now
        guest.send(encode(Welcome(guest.id, guest.token, self._terms.hz, self._track, self._cars)))
        self._arrived(guest, now)
        self._listen(guest, connection, arrived[1:], now, heat)

    def _admit(self, hello: ClientMessage, heat: Heat | None) -> Guest:
        if not isinstance(hello, Hello):
            raise ProtocolError(f"the first message must be Hello, not {type(hello).__name__}")
        guest, racers = self._roster.holder_of(hello.token), heat.race.names if heat else ()
        is_member = guest is not None and guest in self._roster
        if not is_member and len(self._roster) >= MAX_MEMBERS:
            raise ProtocolError(f"the server is full, with {MAX_MEMBERS} players and spectators")
        if guest:
            if not is_member:
                self._roster.take_back(guest, racers)
            _log.info("%s is back.", guest.name)
            return guest
        car = self._terms.choice_named(hello.car) if hello.car else 0
        if car is None:
            offered = ", ".join(spec.name for spec in self._terms.choices)
            raise ProtocolError(f"the server has no car {brief(hello.car)}: it offers {offered}")
        guest = self._roster.add(hello.name, car, hello.spectator, racers)
        _log.info("%s has joined%s.", guest.name, ", to watch" if heat or guest.spectator else "")
        return guest

    def _listen(
        self,
        guest: Guest,
        connection: Connection,
        arrived: list[bytes],
        now: float,
        heat: Heat | None,
    ) -> None:
        seat = heat.seats.get(guest) if heat else None
        try:
            for data in arrived:
                guest.heard_at = now
                self._hear(guest, self._checked(read_client_message(data)), now)
            at_the_wheel = heat and heat.tick and seat and seat.running and guest.loaded
            limit = _SILENCE_AT_THE_WHEEL if at_the_wheel else _SILENCE
            if now - guest.heard_at > limit:
                raise ProtocolError(f"it said nothing for {limit:g} s")
        except ProtocolError as error:
            connection.close(str(error))
            self._show_out(guest, str(error), keep_place=seat is not None)
        else:
            if connection.closed is not None:
                self._show_out(guest, connection.closed, keep_place=seat is not None)

    def _checked(self, message: ClientMessage) -> ClientMessage:
        if isinstance(message, Hello):
            raise ProtocolError("it said Hello twice")
        if isinstance(message, Choose) and message.car >= len(self._cars):
            raise ProtocolError(f"it chose car {message.car}, of only {len(self._cars)}")
        return message

    def _show_out(self, guest: Guest, reason: str, *, keep_place: bool) -> None:
        guest.connection, guest.ready = None, False
        if reason == LEFT:  # so nothing waits for it to come back
            guest.heard_at = -math.inf
        if not keep_place:
            self._roster.remove(guest)
        _log.info("%s has left: %s.", guest.name, readable(reason, _LONGEST_REASON))
