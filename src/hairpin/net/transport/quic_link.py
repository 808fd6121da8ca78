"""`Link`: whole messages over one QUIC connection. It has no socket, and serves either end.

On the stream, each message follows its length, as four bytes with the highest first. If the top
bit is set, it is instead the reason for closing. QUIC can carry one too, but sends it only once.
"""

import math
from collections import deque
from typing import Any

from aioquic.quic import events
from aioquic.quic.connection import QuicConnection

from hairpin.net import limits
from hairpin.net.protocol.codec import ProtocolError
from hairpin.net.protocol.names import readable
from hairpin.net.transport import quic_setup
from hairpin.net.transport.connection import MAX_DATAGRAM
from hairpin.net.transport.quic_setup import STREAM

_HEADER, _CLOSE_FLAG = 4, 1 << 31
_ON_PURPOSE, _TRY_AGAIN = 0, 1  # QUIC's error code on closing
_PLAINLY = {"Idle timeout": f"nothing was heard for {limits.IDLE_TIME:g} s"}
_BETWEEN_PINGS = 2.0  # s
_DATAGRAMS_KEPT = 256  # the newest, for a reader that has paused
_MESSAGE_OVERHEAD = 64  # bytes of memory, so that empty ones count towards the backlog


class Link:
    """A `Connection`, whose owner passes packets to `take_packet` and from `packets_to_send`."""

    def __init__(self, quic: QuicConnection, longest_message: int) -> None:
        quic_setup.delay_acks(quic)
        self.quic = quic
        self.closed: str | None = None
        self.lost = False  # it ended by accident, so another try may do better
        self.finished = False  # nothing more will be sent or received
        self.due = 0.0  # when `packets_to_send` next has something to do
        self.trusted = False  # the other end has proved who it is
        self._longest_message = longest_message
        self.partial = bytearray()
        self._messages: list[bytes] = []
        self._datagrams: deque[bytes] = deque(maxlen=_DATAGRAMS_KEPT)
        self._unread = self._longest_sent = 0
        self._has_data = self._awaits_ping = False
        self._pinged_at, self._close_by = -math.inf, math.inf

    def send(self, data: bytes) -> None:
        if self.closed is None:
            self._longest_sent = max(self._longest_sent, len(data))
            if quic_setup.undelivered(self.quic) > self._longest_sent + limits.MAX_BACKLOG:
                self.abandon("it fell too far behind in reading")
            else:
                self._write(data)

    def send_datagram(self, data: bytes) -> None:
        if len(data) > MAX_DATAGRAM:
            raise ValueError(f"a datagram holds {MAX_DATAGRAM} bytes, not {len(data)}")
        if self.closed is None and self.trusted:
            quic_setup.queue_datagram(self.quic, data)
            self._has_data, self.due = True, 0.0

    def receive(self) -> list[bytes]:
        arrived, self._messages, self._unread = self._messages, [], 0
        arrived += self._datagrams
        self._datagrams.clear()
        return arrived

    def close(self, reason: str) -> None:
        if self.closed is None:
            self.closed, self.due = reason, 0.0
            self._write(_phrase(reason).encode(), _CLOSE_FLAG)

    def abandon(self, reason: str, *, lost: bool = True) -> None:
        """Close without waiting for anything to be delivered."""
        if self.closed is None:
            self.closed, self.lost = reason, lost
        code = _TRY_AGAIN if self.lost else _ON_PURPOSE
        self.quic.close(code, reason_phrase=_phrase(self.closed))
        self.due = 0.0

    def take_packet(self, packet: bytes, address: Any, now: float) -> None:
        try:
            self.quic.receive_datagram(packet, address, now)
        except Exception as error:  # one that trips aioquic up must not end everyone's race
            self.abandon(f"a malformed packet ({type(error).__name__})", lost=False)
        self._take_events(now)
        self.due = min(self.due, self.quic.get_timer() or math.inf)
        if not self.trusted or quic_setup.undelivered(self.quic):
            self.due = 0.0  # the handshake may go on, or there may be room to send more

    def packets_to_send(self, now: float) -> list[tuple[bytes, Any]]:
        quic = self.quic
        quic.handle_timer(now)
        self._take_events(now)
        timer_at = self._keep_alive(now) if self.closed is None else self._finish_closing(now)
        if self._has_data:
            quic_setup.hasten_ack(quic, now)
        packets = quic.datagrams_to_send(now)
        self._has_data, self.finished = False, quic.is_closing()
        self.due = min(quic.get_timer() or math.inf, timer_at)
        return packets

    def _keep_alive(self, now: float) -> float:
        """Ping now and then, and insist on an answer. Returns when to look again."""
        if not self.trusted:
            return now + _BETWEEN_PINGS
        if self._awaits_ping and now - self._pinged_at > limits.IDLE_TIME:
            self.abandon(f"nothing was acknowledged for {limits.IDLE_TIME:g} s")
        elif not self._awaits_ping and now - self._pinged_at >= _BETWEEN_PINGS:
            self.quic.send_ping(0)
            self._pinged_at, self._awaits_ping = now, True
        return now + _BETWEEN_PINGS

    def _finish_closing(self, now: float) -> float:
        self._close_by = min(self._close_by, now + limits.CLOSING_TIME)
        if now >= self._close_by or not quic_setup.undelivered(self.quic):
            self.abandon("")
        return self._close_by

    def _write(self, data: bytes, flag: int = 0) -> None:
        if not self.quic.is_closing() and self.quic.can_send_stream_data(STREAM):
            self.quic.send_stream_data(STREAM, (len(data) | flag).to_bytes(_HEADER) + data)
            self._has_data, self.due = True, 0.0

    def _take_events(self, now: float) -> None:
        while event := self.quic.next_event():
            try:
                self._take_event(event, now)
            except ProtocolError as error:
                self.partial.clear()
                self.close(str(error))
        if self.closed is None and (ending := quic_setup.ending(self.quic)):
            reason = _phrase(ending.reason_phrase) or "no reason was given"
            self.abandon(_PLAINLY.get(reason, reason), lost=ending.error_code != _ON_PURPOSE)

    def _take_event(self, event: events.QuicEvent, now: float) -> None:
        if self.closed is not None:
            return
        match event:
            case events.DatagramFrameReceived():
                if self.trusted:
                    self._count_message(now)
                    self._datagrams.append(event.data)
            case events.StreamDataReceived(stream_id=0, end_stream=False):
                self.partial += event.data
                self._split_messages(now)
            case events.StreamDataReceived() | events.StreamReset() | events.StopSendingReceived():
                raise ProtocolError("there must be one stream, and it must stay open")
            case events.PingAcknowledged():
                self._awaits_ping = False
            case events.HandshakeCompleted():
                if (self.quic.get_datagram_frame_capacity() or 0) < MAX_DATAGRAM:
                    raise ProtocolError(f"both ends must take datagrams of {MAX_DATAGRAM} bytes")
                self._on_handshake(event)

    def _split_messages(self, now: float) -> None:
        partial = self.partial
        while len(partial) >= _HEADER and self.closed is None:
            is_close, length = divmod(int.from_bytes(partial[:_HEADER]), _CLOSE_FLAG)
            if length > self._longest_message:
                raise ProtocolError(
                    f"a message of {length:,} bytes is over the limit of {self._longest_message:,}"
                )
            if len(partial) < _HEADER + length:
                return
            message = bytes(partial[_HEADER : _HEADER + length])
            del partial[: _HEADER + length]
            if is_close:
                reason = _phrase(message[: 4 * limits.MAX_REASON].decode(errors="replace"))
                self.abandon(reason or "no reason was given", lost=False)
            else:
                self._count_message(now)
                self._take_message(message)

    def _take_message(self, message: bytes) -> None:
        self._unread += len(message) + _MESSAGE_OVERHEAD
        if self._unread > self._longest_message + limits.MAX_BACKLOG:
            raise ProtocolError("messages came faster than they could be read")
        self._messages.append(message)

    def _on_handshake(self, event: events.HandshakeCompleted) -> None:
        """TLS has done its part."""

    def _count_message(self, now: float) -> None:
        """One more has arrived."""


def _phrase(reason: str) -> str:
    """Safe to print, and short enough for one packet."""
    return readable(reason, limits.MAX_REASON).encode()[:900].decode(errors="ignore")
