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


class _Call(Link):
    """One try at one address. Nothing is said until the server has proved to be the invite's."""

    def __init__(self, invite: Invite, held: list[bytes]) -> None:
        quic = QuicConnection(configuration=quic_setup.client_configuration())
        super().__init__(quic, limits.MAX_SERVER_MESSAGE)
        self._invite, self._held = invite, held
        self._deadline = time.perf_counter() + limits.HANDSHAKE_TIME

    def send(self, data: bytes) -> None:
        if self._trusted:
            super().send(data)
        elif self.closed is None:
            self._held.append(data)

    def close(self, reason: str) -> None:
        if self._trusted:
            super().close(reason)
        else:
            self.abandon(reason, lost=False)

    def _keep_alive(self, now: float) -> float:
        if self._trusted:
            return super()._keep_alive(now)
        if now >= self._deadline:
            self.abandon(f"{self._invite.address} did not answer in {limits.HANDSHAKE_TIME:g} s")
        return self._deadline

    def _shake_hands(self, event: events.HandshakeCompleted) -> None:
        shown = [quic_setup.fingerprint(one) for one in event.peer_certificates[:1]]
        if shown != [self._invite.fingerprint]:
            self.close(
                f"the server at {self._invite.address} has not got the invite's fingerprint. "
                "It may have been started again, with a new invite, or it may be an impostor"
            )
            return
        self._trusted = True
        for message in (self._invite.secret, *self._held):
            self.send(message)


class QuicClient:
    """A `Connection` that dials in the background. Any thread may use it."""

    def __init__(self, invite: Invite) -> None:
        self._invite, self._lock = invite, threading.Lock()
        self._call = _Call(invite, [])
        self._socket: socket.socket | None = None
        self._may_redial = True
        self._thread = threading.Thread(target=self._run, name="hairpin-connection", daemon=True)
        self._thread.start()

    @property
    def closed(self) -> str | None:
        with self._lock:
            return None if self._may_redial and self._unanswered else self._call.closed

    @property
    def lost(self) -> bool:
        """Whether it ended by accident, and not because either end chose to."""
        return self._call.lost

    @property
    def arriving(self) -> int:
        """How many bytes have come of a long message that is still on its way."""
        return len(self._call._partial)

    def send(self, data: bytes) -> None:
        with self._lock:
            self._call.send(data)
            self._flush()

    def send_datagram(self, data: bytes) -> None:
        with self._lock:
            self._call.send_datagram(data)
            self._flush()

    def receive(self) -> list[bytes]:
        with self._lock:
            return self._call.receive()

    def close(self, reason: str) -> None:
        with self._lock:
            self._may_redial = False
            self._call.close(reason)
            self._flush()

    @property
    def _unanswered(self) -> bool:
        return self._call.lost and not self._call._trusted

    def _run(self) -> None:
        invite, trouble = self._invite, "the connection failed"
        try:
            found = socket.getaddrinfo(invite.host, invite.port, type=socket.SOCK_DGRAM)
            for family, *_, address in found:
                with self._lock:
                    if self._may_redial and self._unanswered:
                        self._call = _Call(invite, self._call._held)
                    elif self._call.closed is not None:
                        break
                self._dial(family, address)
        except (OSError, UnicodeError) as error:
            trouble = f"{invite.host} can't be found: {getattr(error, 'strerror', error)}"
        finally:
            with self._lock:
                self._may_redial = False
                self._call.abandon(trouble)

    def _dial(self, family: int, address: Any) -> None:
        call = self._call
        try:
            with sockets.udp_socket(family) as udp:
                udp.connect(address)
                with self._lock:
                    call.quic.connect(address, time.perf_counter())
                    self._socket = udp
                    self._flush()
                while not call.finished:
                    self._attend(udp, address)
        except OSError as error:
            with self._lock:
                call.abandon(f"{self._invite.address} can't be reached: {error.strerror}")
        finally:
            self._socket = None

    def _attend(self, udp: socket.socket, address: Any) -> None:
        timeout = min(max(self._call.due - time.perf_counter(), 0.0), _LONGEST_SLEEP)
        select.select([udp], [], [], timeout)
        stop_at = time.perf_counter() + _LONGEST_SLEEP
        with suppress(BlockingIOError):
            while time.perf_counter() < stop_at:
                try:
                    packet = udp.recv(sockets.LARGEST_PACKET)
                except OSError as error:  # a bounce or, on Windows, an oversized packet
                    if isinstance(error, BlockingIOError) or not self._call._trusted:
                        raise
                    continue  # anyone can forge a bounce, and the last packets may still be unread
                with self._lock:
                    self._call.take_packet(packet, address, time.perf_counter())
        with self._lock:
            self._flush()

    def _flush(self) -> None:
        udp, now = self._socket, time.perf_counter()
        if udp and self._call.due <= now:
            for packet, _ in self._call.packets_to_send(now):
                with suppress(OSError):  # as good as lost on the way
                    udp.send(packet)
