"""`QuicClient`: a client's connection. Its own thread keeps it alive while the caller is busy."""

import select
import socket
import threading
import time
from contextlib import suppress
from typing import Any

from aioquic.quic import events
from aioquic.quic.connection import QuicConnection

from hairpin.net import limits
from hairpin.net.invite import Invite
from hairpin.net.transport import quic_setup, sockets
from hairpin.net.transport.quic_link import Link

_LONGEST_SLEEP = 0.05  # s: sending from another thread may bring a timer forward


class _ClientLink(Link):
    """One try at one address. Nothing is said until the server has proved to be the invite's."""

    def __init__(self, invite: Invite, held: list[bytes]) -> None:
        quic = QuicConnection(configuration=quic_setup.client_configuration())
        super().__init__(quic, limits.MAX_SERVER_MESSAGE)
        self._invite, self.held = invite, held
        self._deadline = time.perf_counter() + limits.HANDSHAKE_TIME

    def send(self, data: bytes) -> None:
        if self.trusted:
            super().send(data)
        elif self.closed is None:
            self.held.append(data)

    def close(self, reason: str) -> None:
        if self.trusted:
            super().close(reason)
        else:
            self.abandon(reason, lost=False)

    def _keep_alive(self, now: float) -> float:
        if self.trusted:
            return super()._keep_alive(now)
        if now >= self._deadline:
            self.abandon(f"{self._invite.address} did not answer in {limits.HANDSHAKE_TIME:g} s")
        return self._deadline

    def _on_handshake(self, event: events.HandshakeCompleted) -> None:
        shown = [quic_setup.fingerprint(one) for one in event.peer_certificates[:1]]
        if shown != [self._invite.fingerprint]:
            self.close(
                f"the server at {self._invite.address} has not got the invite's fingerprint. "
                "It may have been started again, with a new invite, or it may be an impostor"
            )
            return
        self.trusted = True
        for message in (self._invite.secret, *self.held):
            self.send(message)


class QuicClient:
    """A `Connection` that dials in the background. Any thread may use it."""

    def __init__(self, invite: Invite) -> None:
        self._invite, self._lock = invite, threading.Lock()
        self._link = _ClientLink(invite, [])
        self._socket: socket.socket | None = None
        self._may_retry = True
        self._thread = threading.Thread(target=self._run, name="hairpin-connection", daemon=True)
        self._thread.start()

    @property
    def closed(self) -> str | None:
        with self._lock:
            return None if self._may_retry and self._unanswered else self._link.closed

    @property
    def lost(self) -> bool:
        """Whether it ended by accident, and not because either end chose to."""
        return self._link.lost

    @property
    def arriving(self) -> int:
        """How many bytes have come of a long message that is still on its way."""
        return len(self._link.partial)

    def send(self, data: bytes) -> None:
        with self._lock:
            self._link.send(data)
            self._flush()

    def send_datagram(self, data: bytes) -> None:
        with self._lock:
            self._link.send_datagram(data)
            self._flush()

    def receive(self) -> list[bytes]:
        with self._lock:
            return self._link.receive()

    def close(self, reason: str) -> None:
        with self._lock:
            self._may_retry = False
            self._link.close(reason)
            self._flush()

    @property
    def _unanswered(self) -> bool:
        return self._link.lost and not self._link.trusted

    def _run(self) -> None:
        invite, trouble = self._invite, "the connection failed"
        try:
            found = socket.getaddrinfo(invite.host, invite.port, type=socket.SOCK_DGRAM)
            for family, *_, address in found:
                with self._lock:
                    if self._may_retry and self._unanswered:
                        self._link = _ClientLink(invite, self._link.held)
                    elif self._link.closed is not None:
                        break
                self._connect(family, address)
        except (OSError, UnicodeError) as error:
            trouble = f"{invite.host} can't be found: {getattr(error, 'strerror', error)}"
        finally:
            with self._lock:
                self._may_retry = False
                self._link.abandon(trouble)

    def _connect(self, family: int, address: Any) -> None:
        link = self._link
        try:
            with sockets.udp_socket(family) as udp:
                udp.connect(address)
                with self._lock:
                    link.quic.connect(address, time.perf_counter())
                    self._socket = udp
                    self._flush()
                while not link.finished:
                    self._poll(udp, address)
        except OSError as error:
            with self._lock:
                link.abandon(f"{self._invite.address} can't be reached: {error.strerror}")
        finally:
            self._socket = None

    def _poll(self, udp: socket.socket, address: Any) -> None:
        timeout = min(max(self._link.due - time.perf_counter(), 0.0), _LONGEST_SLEEP)
        select.select([udp], [], [], timeout)
        stop_at = time.perf_counter() + _LONGEST_SLEEP
        with suppress(BlockingIOError):
            while time.perf_counter() < stop_at:
                try:
                    packet = udp.recv(sockets.LARGEST_PACKET)
                except OSError as error:  # a bounce or, on Windows, an oversized packet
                    if isinstance(error, BlockingIOError) or not self._link.trusted:
                        raise
                    continue  # anyone can forge a bounce, and the last packets may still be unread
                with self._lock:
                    self._link.take_packet(packet, address, time.perf_counter())
        with self._lock:
            self._flush()

    def _flush(self) -> None:
        udp, now = self._socket, time.perf_counter()
        if udp and self._link.due <= now:
            for packet, _ in self._link.packets_to_send(now):
                with suppress(OSError):  # as good as lost on the way
                    udp.send(packet)
