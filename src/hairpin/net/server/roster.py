"""`Roster`: who is at a server, and under what name."""

import secrets
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count

from hairpin.net.protocol.messages import MAX_MEMBERS, Member
from hairpin.net.protocol.names import free_name, readable
from hairpin.net.transport.connection import Connection


@dataclass(eq=False)
class Peer:
    """A player or a spectator. One with a car in the race outlives its connection."""

    id: int
    name: str
    car: int
    spectator: bool
    token: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    connection: Connection | None = None
    heard_at: float = 0.0
    ready: bool = False
    loaded: bool = False  # it has set up the present race
    followed: int = 0  # the number of the last race that it was told of
    races: int = 0  # that it has had a car in

    def send(self, data: bytes) -> None:
        if self.connection:
            self.connection.send(data)

    def send_datagram(self, data: bytes) -> None:
        if self.connection:
            self.connection.send_datagram(data)

    def as_member(self) -> Member:
        connected = self.connection is not None
        return Member(self.id, self.name, self.car, self.ready, self.spectator, connected)


class Roster:
    def __init__(self) -> None:
        self._peers: list[Peer] = []
        self._ids = count(1)
        self.departed: deque[Peer] = deque(maxlen=MAX_MEMBERS)  # whose tokens still hold

    def __iter__(self) -> Iterator[Peer]:
        return iter(tuple(self._peers))

    def __len__(self) -> int:
        return len(self._peers)

    def add(self, name: str, car: int, spectator: bool, taken: Iterable[str] = ()) -> Peer:
        names = [*taken, *(peer.name for peer in self)]
        peer = Peer(next(self._ids), free_name(readable(name) or "Player", names), car, spectator)
        self._peers.append(peer)
        return peer

    def take_back(self, peer: Peer, taken: Iterable[str] = ()) -> None:
        self.departed.remove(peer)
        peer.name = free_name(peer.name, [*taken, *(other.name for other in self)])
        self._peers.append(peer)

    def remove(self, peer: Peer) -> None:
        self._peers.remove(peer)
        self.departed.append(peer)

    def holder_of(self, token: str) -> Peer | None:
        given, known = token.encode(), (*self, *self.departed)
        return next((g for g in known if secrets.compare_digest(g.token.encode(), given)), None)

    def players(self) -> list[Peer]:
        """Those who want a car, in order of their claim to one: fewest races first."""
        willing = (peer for peer in self if peer.connection and not peer.spectator)
        return sorted(willing, key=lambda peer: peer.races)

    def send(self, data: bytes) -> None:
        for peer in self._peers:
            peer.send(data)
