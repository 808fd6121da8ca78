"""What one end of a connection may ask of the other. docs/network.md states them all."""

MAX_CLIENT_MESSAGE = 4096  # bytes
MAX_TRACK = 30_000_000  # bytes, packed
MAX_CAR = 60_000  # bytes, packed
MAX_SERVER_MESSAGE = 32_000_000  # bytes: a `Welcome`, with the track and every car
MAX_OTHER_MESSAGE = 2_000_000  # bytes: any other message from a server
MAX_BACKLOG = 1_000_000  # bytes waiting to be delivered or read, besides the longest message
MAX_REASON = 300  # characters

# Each is a number a second, and a burst. A burst lets either end stall for a few seconds.
MESSAGE_RATE = 150, 600  # from a client, which is dropped if it sends more
PACKET_RATE = 400, 1000  # from a client: any more are thrown away before they are decrypted
STRANGER_PACKET_RATE = 10, 40  # likewise, until it has shown the secret
HANDSHAKE_RATE = 20, 80  # from everyone together

MAX_CONNECTIONS = 80  # that have shown the secret
MAX_STRANGERS = 64  # that have not, in any `HANDSHAKE_TIME`
MAX_STRANGERS_AT_AN_ADDRESS = 16

HANDSHAKE_TIME = 5.0  # s in which to connect and show the secret
IDLE_TIME = 20.0  # s with no acknowledgement
CLOSING_TIME = 2.0  # s in which to deliver the last messages
