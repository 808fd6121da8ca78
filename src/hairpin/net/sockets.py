"""UDP sockets, and the address by which others can reach this machine."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address

import ifaddr

from hairpin.base.errors import InputError, brief

LARGEST_PACKET = 2048  # bytes: more than an ordinary network carries
_BUFFER = 1 << 21  # bytes, to hold what arrives during a stall; the system may allow fewer


def udp_socket(family: int) -> socket.socket:
    udp = socket.socket(family, socket.SOCK_DGRAM)
    udp.setblocking(False)
    with suppress(OSError):
        udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER)
    return udp


def listen(host: str, port: int) -> socket.socket:
    """A name with both kinds of address stands for its IPv4 one. "::" takes IPv4 too."""
    udp = None
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_DGRAM)
        family, *_, address = min(found, key=lambda one: one[0] != socket.AF_INET)
        udp = udp_socket(family)
        if family == socket.AF_INET6:
            with suppress(OSError):
                udp.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        udp.bind(address)
    except (OSError, ValueError) as error:
        if udp:
            udp.close()
        raise InputError(
            f"can't listen on {brief(host)}, port {port}: {getattr(error, 'strerror', error)}. "
            "The host must be one of this machine's addresses, and the port free (0 picks one)"
        ) from None
    return udp


def own_addresses() -> list[str]:
    ips = (one.ip for adapter in ifaddr.get_adapters() for one in adapter.ips)
    return [ip if isinstance(ip, str) else ip[0] for ip in ips]


def address_to_share(bound: str, own: Iterable[str]) -> str:
    """For a wildcard, the best of this machine's addresses: IPv4 first, and then a public one.

    >>> address_to_share("0.0.0.0", ["127.0.0.1", "fe80::1", "192.168.1.7"])
    '192.168.1.7'
    """
    if not (wildcard := ip_address(bound)).is_unspecified:
        return bound
    usable = [
        one
        for one in map(ip_address, own)
        if one.version <= wildcard.version and not (one.is_loopback or one.is_link_local)
    ]
    loopback = "127.0.0.1" if wildcard.version == 4 else "::1"
    return str(min(usable, key=lambda one: (one.version, not one.is_global), default=loopback))
