"""The one error of the network that a user sees."""


class NetworkError(ConnectionError):
    """The server can't be reached, has stopped, has turned the client away, or makes no sense."""
