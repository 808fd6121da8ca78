"""What the server and the client need of a transport. No method blocks."""

from typing import Protocol

MAX_DATAGRAM = 1100  # bytes: with QUIC's own, it fits the 1,200 that every path must carry
LEFT = "it has left"  # the reason of a client that goes on purpose


class Connection(Protocol):
    """One end of a link that carries whole messages."""

    @property
    def closed(self) -> str | None:
        """Why it has ended, in words for a person, or None while it is open."""

    def send(self, data: bytes) -> None:
        """Send a message that arrives once, and in order. On a closed link, do nothing."""

    def send_datagram(self, data: bytes) -> None:
        """Send a message that may be lost, repeated or overtaken."""

    def receive(self) -> list[bytes]:
        """Take the messages of both kinds that have arrived, even if it has since closed."""

    def close(self, reason: str) -> None:
        """Deliver what `send` was given, and then tell the other end why this is the end."""
