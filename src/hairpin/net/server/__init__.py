"""The server: admission, the lobby, and running its races."""
