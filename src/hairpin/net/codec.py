"""Messages as bytes, and back. Whatever is read has the types and ranges of `messages.py`."""

from msgspec import DecodeError, msgpack

from hairpin.net.messages import ClientMessage, Message, ServerMessage

DECODING_ERRORS = DecodeError, UnicodeDecodeError, RecursionError
_ENCODER = msgpack.Encoder()
_FROM_CLIENT: msgpack.Decoder[ClientMessage] = msgpack.Decoder(ClientMessage)
_FROM_SERVER: msgpack.Decoder[ServerMessage] = msgpack.Decoder(ServerMessage)


class ProtocolError(Exception):
    """The other end has broken the protocol. The text is the reason to close with."""


def encode(message: Message) -> bytes:
    return _ENCODER.encode(message)


def read_client_message(data: bytes) -> ClientMessage:
    try:
        return _FROM_CLIENT.decode(data)
    except DECODING_ERRORS as error:
        raise ProtocolError(f"a malformed message: {error}") from None


def read_server_message(data: bytes) -> ServerMessage:
    try:
        return _FROM_SERVER.decode(data)
    except DECODING_ERRORS as error:
        raise ProtocolError(f"a malformed message: {error}") from None
