"""UDP sockets, and the address by which others can reach this machine."""

import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address

import ifaddr

from hairpin.util.errors import InputError, brief

LARGEST_PACKET = 2048  # bytes: more than an ordinary network carries
_BUFFER = 1 << 21  # bytes, to hold what arrives during a stall; the system may allow fewer
# Of containers, virtual machines and VPNs: as Linux and macOS name them, and as Windows describes.
_VIRTUAL = re.compile(
    r"^(docker|br-|veth|virbr|lx[cd]br|incusbr|podman|cni|flannel|cali|vboxnet|vmnet|vmenet|vnic"
    r"|bridge1\d\d|u?tun|tap|wg|zt|feth|ham\d|ppp|ipsec|nordlynx|dummy|lo$)"
    r"|virtual|vpn|tunnel|loopback|wintun|wireguard|tailscale|zerotier|hamachi|cloudflare",
    re.IGNORECASE,
)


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


def address_to_share(bound: str, adapters: Iterable[ifaddr.Adapter]) -> str:
    """For a wildcard, the best of this machine's addresses.

    The default route is no guide, since a VPN takes it over, and a network may have none.
    """
    if not (wildcard := ip_address(bound)).is_unspecified:
        return bound
    ranks = {}
    for adapter in adapters:
        is_virtual = bool(_VIRTUAL.search(adapter.nice_name))
        for one in adapter.ips:
            own = ip_address(one.ip if isinstance(one.ip, str) else one.ip[0])
            if own.version <= wildcard.version and not (own.is_loopback or own.is_link_local):
                # A machine is the router of a network that it has made for its own guests.
                is_router = int(own) % 2 ** (own.max_prefixlen - one.network_prefix) == 1
                ranks[str(own)] = is_virtual, own.version, not own.is_global, is_router
    loopback = "127.0.0.1" if wildcard.version == 4 else "::1"
    return min(ranks, key=ranks.__getitem__, default=loopback)
