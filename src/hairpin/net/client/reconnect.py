"""`ReconnectingLink`: a client's connection, which is made again when it goes silent."""

import math
from collections.abc import Callable

from hairpin.net.errors import NetworkError
from hairpin.net.protocol.codec import encode, read_server_message
from hairpin.net.protocol.messages import Hello, Message, Ping, Pong, ServerMessage, Welcome
from hairpin.net.transport.connection import Connection

_BETWEEN_PINGS = 0.5  # s
_DEAD_AFTER = 3.0  # s of silence
_BETWEEN_TRIES = 0.5  # s
_PAUSE = 1.0  # s between calls: after longer, the server may have dropped this client


class ReconnectingLink:
    """`connect` returns a connection at once. `hello` gives the first message to send on it."""

    def __init__(
        self, connect: Callable[[], Connection], hello: Callable[[], Hello], timeout: float
    ) -> None:
        self.round_trip: float | None = None
        self.welcomed = False  # on the present connection
        self.ended: str | None = None  # why the server closed it on purpose
        self._connect, self._hello, self._timeout = connect, hello, timeout
        self._connection: Connection | None = None
        self._now = self._silence = 0.0
        self._connected_at = self._pinged_at = self._woke_at = -math.inf
        self._ever_welcomed, self._partial = False, 0

    def send(self, message: Message) -> None:
        if self._connection:
            self._connection.send(encode(message))

    def send_datagram(self, message: Message) -> None:
        if self._connection and self.welcomed:
            self._connection.send_datagram(encode(message))

    def receive(self, now: float) -> list[ServerMessage]:
        """Return what has arrived, and reconnect if need be. Raises after the timeout."""
        elapsed, self._now = now - self._now, now
        self._silence += min(elapsed, _PAUSE)
        self._woke_at = now if elapsed > _PAUSE else self._woke_at
        arrived = self._read(self._connection) if self._connection else []
        if self.ended is None and not arrived:
            self._reconnect()
        if self.welcomed and now - self._pinged_at >= _BETWEEN_PINGS:
            self._pinged_at = now
            self.send_datagram(Ping(now))
        return arrived

    def close(self, reason: str) -> None:
        if self._connection:
            self._connection.close(reason)
        self._connection, self.welcomed, self._partial = None, False, 0

    def _read(self, connection: Connection) -> list[ServerMessage]:
        closed = connection.closed  # read first, so that its last messages are not missed
        arrived = [read_server_message(data) for data in connection.receive()]
        partial = getattr(connection, "arriving", 0)  # a big track may be long on its way
        if arrived or partial != self._partial:
            self._silence, self._partial = 0.0, partial
        for message in arrived:
            if isinstance(message, Welcome):
                self.welcomed = self._ever_welcomed = True
            elif isinstance(message, Pong) and self._woke_at <= message.stamp <= self._now:
                trip = self._now - message.stamp
                before = trip if self.round_trip is None else self.round_trip
                self.round_trip = (3 * before + trip) / 4
        if closed is not None:
            dropped = self.welcomed and self._now - self._woke_at < _PAUSE
            if not dropped and not getattr(connection, "lost", False):
                self.ended = closed
            self.close(closed)
        return arrived

    def _reconnect(self) -> None:
        if self._silence > self._timeout:
            self.close("the server is silent")
            raise NetworkError(
                f"the server has not answered for {self._timeout:g} s: it has stopped, or the "
                "network is down"
                if self._ever_welcomed
                else f"the server could not be reached in {self._timeout:g} s: check that it is "
                "running, that the invite is its latest, and that UDP can get through"
            )
        waited = self._now - self._connected_at
        if self.welcomed and min(self._silence, waited) > _DEAD_AFTER:
            self.close("its connection went dead")
        if self._connection is None and waited > _BETWEEN_TRIES:
            self._connection, self._connected_at = self._connect(), self._now
            self.send(self._hello())
