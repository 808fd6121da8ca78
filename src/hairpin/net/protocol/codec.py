"""Messages as bytes, and back. Whatever is read has the types and ranges of `messages.py`."""

import dataclasses
from contextlib import suppress
from typing import Any, Literal, TypeVar

from msgspec import DecodeError, Struct, msgpack
from msgspec.structs import replace

from hairpin.api.race.game_events import MAX_EVENT_DEPTH
from hairpin.api.race.results import Result
from hairpin.net.limits import MAX_OTHER_MESSAGE, MAX_REASON
from hairpin.net.protocol import messages
from hairpin.net.protocol.messages import VERSION, ClientMessage, Message, ServerMessage
from hairpin.net.protocol.names import readable
from hairpin.util.errors import brief

DECODING_ERRORS = DecodeError, UnicodeDecodeError, RecursionError
_LARGEST = 1e12
_Named = TypeVar("_Named", messages.Member, messages.Entrant, messages.BodyChange)


class ProtocolError(Exception):
    """The other end has broken the protocol. The text is the reason to close with."""


class _AnyHello(Struct, array_like=True):
    """The part that is the same in every version."""

    tag: Literal["Hello"]
    version: int


_ENCODER = msgpack.Encoder()
_FROM_CLIENT: msgpack.Decoder[ClientMessage] = msgpack.Decoder(ClientMessage)
_FROM_SERVER: msgpack.Decoder[ServerMessage] = msgpack.Decoder(ServerMessage)
_WELCOME, _ANY_HELLO = msgpack.Decoder(messages.Welcome), msgpack.Decoder(_AnyHello)


def encode(message: Message | messages.Record) -> bytes:
    return _ENCODER.encode(message)


def read_client_message(data: bytes) -> ClientMessage:
    try:
        message = _FROM_CLIENT.decode(data)
    except DECODING_ERRORS as error:
        with suppress(*DECODING_ERRORS):
            _check_version(_ANY_HELLO.decode(data).version)
        raise malformed("message", error) from None
    if isinstance(message, messages.Hello):
        _check_version(message.version)
    return message


def read_server_message(data: bytes) -> ServerMessage:
    """Its names and reasons come back safe to print."""
    try:
        # Only a Welcome may be long. It is mostly bytes, while the rest swell as Python's objects.
        message = (_WELCOME if len(data) > MAX_OTHER_MESSAGE else _FROM_SERVER).decode(data)
    except DECODING_ERRORS as error:
        raise malformed("message", error) from None
    match message:
        case messages.Lobby():
            return replace(message, members=list(map(_renamed, message.members)))
        case messages.Lineup():
            return replace(message, entrants=list(map(_renamed, message.entrants)))
        case messages.Events():
            events = [{key: _detail(one[key]) for key in one} for one in message.events]
            return replace(message, events=events)
        case messages.BodyChanges():
            return replace(message, changes=list(map(_renamed, message.changes)))
        case messages.Results():
            results = list(map(_checked_result, message.results))
            return replace(message, results=results, state_hash=_text(message.state_hash))
    return message


def malformed(what: str, error: Exception) -> ProtocolError:
    """The decoder's complaint may quote what was sent."""
    return ProtocolError(f"a malformed {what}: {readable(str(error), MAX_REASON // 2)}")


def _check_version(version: int) -> None:
    if version != VERSION:
        raise ProtocolError(
            f"the server speaks version {VERSION} of the protocol, and the client version "
            f"{version}: use the same release of hairpin"
        )


def _text(text: str) -> str:
    return readable(text[:MAX_REASON], MAX_REASON)


def _renamed(one: _Named) -> _Named:
    return replace(one, name=_text(one.name))


def _detail(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, list | tuple) and depth < MAX_EVENT_DEPTH:
        return tuple(_detail(item, depth + 1) for item in value)
    if isinstance(value, dict) and depth < MAX_EVENT_DEPTH:
        return {_text(str(key)): _detail(item, depth + 1) for key, item in value.items()}
    if value is None or (isinstance(value, int | float) and abs(value) <= _LARGEST):
        return value
    raise ProtocolError("a malformed message: an event holds what is not a plain value")


def _checked_result(row: Result) -> Result:
    """`Result` is not the protocol's own class, so it states no ranges."""
    numbers = [value for value in vars(row).values() if isinstance(value, int | float)]
    if not all(abs(number) <= _LARGEST for number in (*numbers, *row.lap_times_s)):
        raise ProtocolError("a result holds a number that is too large, or is not a number")
    if row.status not in ("running", "finished", "retired"):
        raise ProtocolError(f"a result has the status {brief(row.status)}")
    return dataclasses.replace(row, name=_text(row.name))
