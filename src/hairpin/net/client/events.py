"""A server's events and lobby, checked and turned into what a client's user reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hairpin.core.events import Event, parse_event
from hairpin.net.protocol import messages
from hairpin.net.protocol.codec import ProtocolError
from hairpin.util.errors import brief


@dataclass(frozen=True)
class Member:
    """A player or a spectator."""

    name: str
    car: str  # the name of its choice for the next race
    ready: bool
    spectator: bool
    connected: bool
    you: bool


@dataclass(frozen=True)
class Lobby:
    members: list[Member]
    choices: list[str]  # the names of the cars on offer
    cars: int  # places on the grid
    players_needed: int  # if not 0, the server's only race starts once so many have joined
    starts_in: float | None  # s until those who are ready start without the others


def read_lobby(lobby: messages.Lobby, choices: Sequence[str], you: int, age: float) -> Lobby:
    if any(member.car >= len(choices) for member in lobby.members):
        raise ProtocolError("a player has chosen a car that is not on offer")
    members = [
        Member(one.name, choices[one.car], one.ready, one.spectator, one.connected, one.id == you)
        for one in lobby.members
    ]
    starts_in = None if lobby.starts_in is None else max(lobby.starts_in - age, 0.0)
    return Lobby(members, list(choices), lobby.cars, lobby.players_needed, starts_in)


def read_event(given: Mapping[str, Any], cars: int) -> Event:
    try:
        return parse_event(given, cars)
    except ValueError as error:
        raise ProtocolError(f"{error}: {brief(given)}") from None
