"""`Roster`: who is at a server, and under what name."""

import secrets
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count

from hairpin.net.protocol.messages import MAX_MEMBERS, MAX_NAME, Member
from hairpin.net.transport.connection import Connection
from hairpin.util.terminal import harmless


@dataclass(eq=False)
class Guest:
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
        self._guests: list[Guest] = []
        self._ids = count(1)
        self.departed: deque[Guest] = deque(maxlen=MAX_MEMBERS)  # whose tokens still hold

    def __iter__(self) -> Iterator[Guest]:
        return iter(tuple(self._guests))

    def __len__(self) -> int:
        return len(self._guests)

    def add(self, name: str, car: int, spectator: bool, taken: Iterable[str] = ()) -> Guest:
        names = [*taken, *(guest.name for guest in self)]
        guest = Guest(next(self._ids), free_name(readable(name) or "Player", names), car, spectator)
        self._guests.append(guest)
        return guest

    def take_back(self, guest: Guest, taken: Iterable[str] = ()) -> None:
        self.departed.remove(guest)
        guest.name = free_name(guest.name, [*taken, *(other.name for other in self)])
        self._guests.append(guest)

    def remove(self, guest: Guest) -> None:
        self._guests.remove(guest)
        self.departed.append(guest)

    def holder_of(self, token: str) -> Guest | None:
        given, known = token.encode(), (*self, *self.departed)
        return next((g for g in known if secrets.compare_digest(g.token.encode(), given)), None)

    def players(self) -> list[Guest]:
        """Those who want a car, in order of their claim to one: fewest races first."""
        willing = (guest for guest in self if guest.connection and not guest.spectator)
        return sorted(willing, key=lambda guest: guest.races)

    def send(self, data: bytes) -> None:
        for guest in self._guests:
            guest.send(data)


def readable(text: str, longest: int = MAX_NAME) -> str:
    r"""One short line of text.

    >>> readable(" Zoë\n<b>\x07 ")
    'Zoë <b>'
    """
    kept = (letter for letter in " ".join(text.split()) if harmless(letter) == letter)
    shortened = "".join(kept).strip()[:longest].rstrip()
    return shortened if _likeness(shortened) else ""


def free_name(name: str, taken: Iterable[str]) -> str:
    """
    >>> free_name("Ada", ["ada", "Ada (2)"])
    'Ada (3)'
    """
    likenesses, candidate = set(map(_likeness, taken)), name
    for number in count(2):
        if _likeness(candidate) not in likenesses:
            break
        suffix = f" ({number})"
        candidate = name[: MAX_NAME - len(suffix)] + suffix
    return candidate


def _likeness(name: str) -> str:
    """The same for names that differ only in case, in encoding or by invisible marks."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return "".join(letter for letter in letters if unicodedata.category(letter) != "Cf").strip()
