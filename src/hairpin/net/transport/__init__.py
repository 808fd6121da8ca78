"""Connections: QUIC over UDP sockets."""
