"""How aioquic is set up for a race. All use of its internals is here, so its version is pinned."""

import ssl
from datetime import UTC, datetime, timedelta

from aioquic.quic.configuration import QuicConfiguration
from aioquic.quic.congestion.base import register_congestion_control
from aioquic.quic.congestion.reno import RenoCongestionControl
from aioquic.quic.connection import QuicConnection
from aioquic.quic.events import ConnectionTerminated
from aioquic.quic.packet import QuicProtocolVersion
from aioquic.tls import Epoch
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from hairpin.net.limits import IDLE_TIME
from hairpin.net.transport.connection import MAX_DATAGRAM

STREAM = 0  # the only one: the first that a client can open
_ALPN = "hairpin"
_LEAST_WINDOW = 40_000  # bytes
_SERVER_WINDOW = 16_384  # bytes that a client may send ahead; aioquic lets it grow 16 times
_ACK_DELAY = 0.024  # s: aioquic promises the other end 25 ms at most
_DATAGRAMS_WAITING = 8


class _FlooredReno(RenoCongestionControl):
    """Reno takes every loss for congestion, and on poor Wi-Fi would starve a race of its states."""

    @property
    def congestion_window(self) -> int:
        return self._window

    @congestion_window.setter
    def congestion_window(self, size: int) -> None:
        self._window = max(size, _LEAST_WINDOW)


register_congestion_control("hairpin", _FlooredReno)


def client_configuration() -> QuicConfiguration:
    """No authority vouches for a server: the client checks its fingerprint instead."""
    configuration = _configuration(is_client=True)
    configuration.verify_mode, configuration.migrate_to_preferred_address = ssl.CERT_NONE, False
    return configuration


def server_configuration() -> QuicConfiguration:
    """With a new key and certificate, which never leave memory."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, _ALPN)])
    valid = now - timedelta(days=1), now + timedelta(days=3650)
    unsigned = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), *valid
    )
    configuration = _configuration(is_client=False)
    configuration.certificate, configuration.private_key = unsigned.sign(key, hashes.SHA256()), key
    configuration.max_data = configuration.max_stream_data = _SERVER_WINDOW
    return configuration


def fingerprint(certificate: x509.Certificate) -> bytes:
    return certificate.fingerprint(hashes.SHA256())


def delay_acks(quic: QuicConnection) -> None:
    """Let acknowledgements wait, since a packet costs the same however little it holds."""
    quic._ack_delay = _ACK_DELAY  # noqa: SLF001


def hasten_ack(quic: QuicConnection, now: float) -> None:
    """Send a waiting acknowledgement now, in a packet that is going anyway."""
    space = quic._spaces.get(Epoch.ONE_RTT)  # noqa: SLF001
    if space and space.ack_at is not None:
        space.ack_at = now


def queue_datagram(quic: QuicConnection, data: bytes) -> None:
    """When the link can't keep up, the oldest makes way."""
    if len(quic._datagrams_pending) >= _DATAGRAMS_WAITING:  # noqa: SLF001
        quic._datagrams_pending.popleft()  # noqa: SLF001
    quic.send_datagram_frame(data)


def ending(quic: QuicConnection) -> ConnectionTerminated | None:
    """Why it is closing, if it is. aioquic's own event comes some round trips later."""
    return quic._close_event  # noqa: SLF001


def undelivered(quic: QuicConnection) -> int:
    """The bytes of the stream that the other end has yet to acknowledge."""
    stream = quic._streams.get(STREAM)  # noqa: SLF001
    return len(stream.sender._buffer) if stream else 0  # noqa: SLF001


def _configuration(*, is_client: bool) -> QuicConfiguration:
    return QuicConfiguration(
        is_client=is_client,
        alpn_protocols=[_ALPN],
        congestion_control_algorithm="hairpin",
        idle_timeout=IDLE_TIME,
        max_datagram_frame_size=MAX_DATAGRAM + 4,  # with the frame's type and length
        supported_versions=[QuicProtocolVersion.VERSION_1],
    )
