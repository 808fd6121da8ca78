"""`QuicListener`: the server's socket, its handshakes, and the limits on unknown clients."""

import itertools
import math
import secrets
import select
import time
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

import ifaddr
from aioquic.buffer import Buffer
from aioquic.quic import events
from aioquic.quic.configuration import SMALLEST_MAX_DATAGRAM_SIZE
from aioquic.quic.connection import QuicConnection
from aioquic.quic.packet import QuicHeader, QuicPacketType, encode_quic_retry, pull_quic_header
from aioquic.quic.retry import QuicRetryTokenHandler

from hairpin.net import limits
from hairpin.net.invite import Invite
from hairpin.net.protocol.codec import ProtocolError
from hairpin.net.transport import quic_setup, sockets
from hairpin.net.transport.connection import Connection
from hairpin.net.transport.quic_link import Link

_SECRET_BYTES = 16
_LONG_HEADER = 0x80
_READING_TIME = 0.004  # s at a stretch, so that no flood keeps the race from its next step
_FEWEST_READ = 128  # packets, however long it takes, or on a busy computer they would pile up


class TokenBucket:
    """So many a second. What is unused is saved, up to `burst`.

    >>> bucket = TokenBucket(1, burst=2)
    >>> [bucket.spend(now) for now in (0.0, 0.0, 0.5, 1.0)]
    [True, True, False, True]
    """

    def __init__(self, rate: float, burst: float) -> None:
        self._rate, self._burst = rate, burst
        self._saved, self._time = burst, -math.inf

    def spend(self, now: float) -> bool:
        self._saved = min(self._saved + (now - self._time) * self._rate, self._burst)
        self._time, allowed = now, self._saved >= 1
        self._saved -= allowed
        return allowed


class _ServerLink(Link):
    """The server's end of one connection. Its first message must be the secret."""

    def __init__(self, quic: QuicConnection, listener: "QuicListener", now: float) -> None:
        super().__init__(quic, limits.MAX_CLIENT_MESSAGE)
        self.ids: set[bytes] = set()  # by which packets are addressed to it
        self.packets = TokenBucket(*limits.STRANGER_PACKET_RATE)
        self._message_rate = TokenBucket(*limits.MESSAGE_RATE)
        self._listener, self._deadline = listener, now + limits.HANDSHAKE_TIME

    def _keep_alive(self, now: float) -> float:
        if self.trusted:
            return super()._keep_alive(now)
        if now >= self._deadline:
            self.abandon(f"the secret was not shown within {limits.HANDSHAKE_TIME:g} s")
        return self._deadline

    def _take_event(self, event: events.QuicEvent, now: float) -> None:
        if isinstance(event, events.ConnectionIdIssued):
            self._listener.add_route(event.connection_id, self)
        elif isinstance(event, events.ConnectionIdRetired):
            self._listener.remove_route(event.connection_id, self)
        else:
            super()._take_event(event, now)

    def _count_message(self, now: float) -> None:
        if not self._message_rate.spend(now):
            self.receive()  # the race need not wade through them
            raise ProtocolError(f"it sent more than {limits.MESSAGE_RATE[0]} messages a second")

    def _take_message(self, message: bytes) -> None:
        if self.trusted:
            super()._take_message(message)
        else:
            self._listener.admit(self, message)
            self.packets, self.trusted = TokenBucket(*limits.PACKET_RATE), True


class QuicListener:
    """The server's side of the transport. It has no thread, and does its work in `wait`."""

    def __init__(self, host: str, port: int) -> None:
        self._configuration = quic_setup.server_configuration()
        self._secret, self._retry = secrets.token_bytes(_SECRET_BYTES), QuicRetryTokenHandler()
        self._socket = sockets.listen(host, port)
        self.address: tuple[str, int] = self._socket.getsockname()[:2]
        shared = sockets.address_to_share(self.address[0], ifaddr.get_adapters())
        fingerprint = quic_setup.fingerprint(self._configuration.certificate)
        self.invite = str(Invite(shared, self.address[1], fingerprint, self._secret))
        self.bytes_sent = self.packets_sent = 0  # of UDP, without its headers
        self._links: dict[_ServerLink, bool] = {}  # and whether each has shown the secret
        self._routes: dict[bytes, _ServerLink] = {}
        self._handshaking: dict[bytes, tuple[float, bytes]] = {}  # when each began, and from where
        self._admitted: list[Connection] = []
        self._handshakes, self._open = TokenBucket(*limits.HANDSHAKE_RATE), True

    def wait(self, seconds: float) -> list[Connection]:
        """Send and receive, for at most `seconds`. Returns those that newly showed the secret."""
        due = self._flush()
        timeout = max(min(seconds, due - time.perf_counter()), 0.0)
        if select.select([self._socket], [], [], timeout)[0]:
            self._read()
        admitted, self._admitted = self._admitted, []
        return admitted

    def close(self, timeout: float = limits.CLOSING_TIME) -> None:
        """Wait so many seconds, at most, for the last messages to be delivered."""
        if not self._open:
            return
        self._open = False
        for link in self._links:
            link.close("the server has stopped")
        deadline = time.perf_counter() + timeout
        while self._links and time.perf_counter() < deadline:
            self.wait(0.01)
        for link in self._links:
            link.abandon("")
        self._flush()
        self._socket.close()

    def _flush(self) -> float:
        """Send what is due. Returns when more will be."""
        now, due = time.perf_counter(), math.inf
        for link in tuple(self._links):
            if link.due <= now:
                for packet, address in link.packets_to_send(now):
                    self._send(packet, address)
                if link.finished:
                    self._forget(link)
            due = min(due, link.due)
        return due

    def _send(self, packet: bytes, address: Any) -> None:
        with suppress(OSError):  # as good as lost on the way
            self.bytes_sent += self._socket.sendto(packet, address)
            self.packets_sent += 1

    def _read(self) -> None:
        stop_at = time.perf_counter() + _READING_TIME
        for read in itertools.count():
            if (now := time.perf_counter()) > stop_at and read >= _FEWEST_READ:
                return
            try:
                packet, address = self._socket.recvfrom(sockets.LARGEST_PACKET)
            except BlockingIOError:
                return
            except OSError:  # Windows reports an oversized packet, or that one of ours bounced
                continue
            link = self._link_for(packet, address, now)
            if link and link.packets.spend(now):
                link.take_packet(packet, address, now)

    def _link_for(self, packet: bytes, address: Any, now: float) -> _ServerLink | None:
        id_length = self._configuration.connection_id_length
        if packet and not packet[0] & _LONG_HEADER:
            return self._routes.get(packet[1 : 1 + id_length])
        try:
            header = pull_quic_header(Buffer(data=packet), host_cid_length=id_length)
        except ValueError:
            return None
        if link := self._routes.get(header.destination_cid):
            return link
        is_initial = (
            header.packet_type == QuicPacketType.INITIAL
            and header.version in self._configuration.supported_versions
            and len(packet) >= SMALLEST_MAX_DATAGRAM_SIZE
        )
        if not (is_initial and self._open):
            return None
        if header.token:
            return self._accept(header, address, now)
        self._send_retry(header, address, now)
        return None

    def _send_retry(self, header: QuicHeader, address: Any, now: float) -> None:
        """Ask for a QUIC retry, so that no state is kept until the address is proved."""
        new_id = secrets.token_bytes(self._configuration.connection_id_length)
        token = self._retry.create_token(
            address=address,
            original_destination_connection_id=header.destination_cid,
            retry_source_connection_id=new_id,
            now=now,
        )
        assert header.version is not None
        retry = encode_quic_retry(
            version=header.version,
            source_cid=new_id,
            destination_cid=header.source_cid,
            original_destination_cid=header.destination_cid,
            retry_token=token,
        )
        self._send(retry, address)

    def _accept(self, header: QuicHeader, address: Any, now: float) -> _ServerLink | None:
        retry_id = header.destination_cid
        try:
            first_id = self._retry.validate_token(
                address=address, destination_cid=retry_id, token=header.token, now=now
            )
        except ValueError:
            return None
        origin = _origin(address[0])
        if not self._has_room_for(origin, now):
            return None  # a real client soon sends its packet again
        quic = QuicConnection(
            configuration=self._configuration,
            original_destination_connection_id=first_id,
            retry_source_connection_id=retry_id,
        )
        link = _ServerLink(quic, self, now)
        self._links[link], self._handshaking[quic.host_cid] = False, (now, origin)
        self.add_route(retry_id, link)
        self.add_route(quic.host_cid, link)
        return link

    def _has_room_for(self, origin: bytes, now: float) -> bool:
        """One that fails keeps its place for the full time, so failing quickly gains nothing."""
        since = now - limits.HANDSHAKE_TIME
        self._handshaking = {
            key: call for key, call in self._handshaking.items() if call[0] > since
        }
        origins = [call[1] for call in self._handshaking.values()]
        return (
            len(origins) < limits.MAX_STRANGERS
            and origins.count(origin) < limits.MAX_STRANGERS_AT_AN_ADDRESS
            and self._handshakes.spend(now)
        )

    def admit(self, link: _ServerLink, secret: bytes) -> None:
        if not secrets.compare_digest(secret, self._secret):
            raise ProtocolError("the invite's secret is wrong")
        if sum(self._links.values()) >= limits.MAX_CONNECTIONS:
            raise ProtocolError(f"the server is full, with {limits.MAX_CONNECTIONS} connections")
        for key in link.ids:
            self._handshaking.pop(key, None)
        self._links[link] = True
        self._admitted.append(link)

    def add_route(self, connection_id: bytes, link: _ServerLink) -> None:
        link.ids.add(connection_id)
        self._routes[connection_id] = link

    def remove_route(self, connection_id: bytes, link: _ServerLink) -> None:
        link.ids.discard(connection_id)
        self._routes.pop(connection_id, None)

    def _forget(self, link: _ServerLink) -> None:
        del self._links[link]
        for connection_id in link.ids:
            self._routes.pop(connection_id, None)


def _origin(host: str) -> bytes:
    """An IPv4 address, or the half of an IPv6 address that its owner can't choose."""
    address = ip_address(host)
    return (getattr(address, "ipv4_mapped", None) or address).packed[:8]
