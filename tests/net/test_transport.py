"""The transport alone, on loopback."""

import math
import random
import socket
import time
from contextlib import ExitStack
from dataclasses import replace
from ipaddress import ip_interface

import ifaddr
import pytest
from net.relay import Relay

import hairpin as hp
from hairpin.net import limits
from hairpin.net.invite import read_invite
from hairpin.net.transport import quic_setup, sockets
from hairpin.net.transport.quic_client import QuicClient, _ClientLink
from hairpin.net.transport.quic_listener import QuicListener


class Exchange:
    """A listener, and clients of it."""

    def __init__(self, stack, host="127.0.0.1"):
        self.listener, self.admitted, self._stack = QuicListener(host, 0), [], stack
        self.invite = read_invite(self.listener.invite)
        stack.callback(self.listener.close)

    def dial(self, **changes):
        client = QuicClient(replace(self.invite, **changes))
        self._stack.callback(client.close, "the test is over")
        return client

    def pair(self, **changes):
        count, client = len(self.admitted), self.dial(**changes)
        self.until(lambda: len(self.admitted) > count)
        return client, self.admitted[-1]

    def until(self, condition, seconds=20):
        deadline = time.perf_counter() + seconds
        while not (found := condition()):
            assert time.perf_counter() < deadline, "still waiting"
            self.admitted += self.listener.wait(0.002)
        return found

    def run(self, seconds):
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)


@pytest.fixture
def stack(monkeypatch):
    monkeypatch.setattr(limits, "CLOSING_TIME", 0.1)
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def exchange(stack):
    return Exchange(stack)


def loopbacks():
    """IPv6's too, where the machine has it."""
    own = {one.ip[0] for adapter in ifaddr.get_adapters() for one in adapter.ips if one.is_IPv6}
    return ["127.0.0.1", *{"::1"} & own]


@pytest.mark.parametrize("host", loopbacks())
def test_messages_and_datagrams_go_both_ways(stack, host):
    exchange = Exchange(stack, host)
    client, caller = exchange.pair()
    for sender, receiver in ((client, caller), (caller, client)):
        sender.send(b"must arrive")
        assert exchange.until(receiver.receive) == [b"must arrive"]
        sender.send_datagram(bytes(1100))
        assert exchange.until(receiver.receive) == [bytes(1100)]
    client.close("its player left")
    assert exchange.until(lambda: caller.closed) == "its player left"


def test_a_poor_network_spoils_neither_the_stream_nor_the_reason(stack, exchange, monkeypatch):
    monkeypatch.setattr(limits, "CLOSING_TIME", 20)
    poor = {"delay": 0.01, "jitter": 0.008, "loss": 0.1, "repeat": 0.1, "seed": 1}
    relay = stack.enter_context(Relay(exchange.listener.invite, **poor))
    client, caller = exchange.pair(port=read_invite(relay.invite).port)
    sent = [random.Random(size).randbytes(size) for size in (200_000, 0, 1, 5000)]
    for message in sent:
        caller.send(message)
    caller.close("the race is over")
    assert exchange.until(lambda: client.closed) == "the race is over"
    assert (client.receive(), client.lost) == (sent, False)
    assert min(relay.counts["lost"], relay.counts["repeated"]) > 0
    caller.abandon("")


def test_a_wrong_secret_gets_nothing_in(exchange):
    secret = exchange.invite.secret
    for wrong in (bytes(16), secret[:-1], secret + b"\0", b""):
        client = exchange.dial(secret=wrong)
        client.send(secret)  # there is no second guess
        assert exchange.until(lambda c=client: c.closed) == "the invite's secret is wrong"
        assert not client.lost
    assert exchange.admitted == []


def test_with_a_wrong_fingerprint_the_secret_is_never_sent(exchange):
    client = exchange.dial(fingerprint=bytes(32))
    client.send(b"hello")
    assert "fingerprint" in exchange.until(lambda: client.closed)
    exchange.until(lambda: not exchange.listener._links)
    assert (exchange.admitted, client.lost) == ([], False)  # the right secret would have let it in


def test_a_server_that_stops_says_so_and_then_cannot_be_reached(exchange, monkeypatch):
    client, _ = exchange.pair()
    exchange.listener.close()
    client._thread.join(10)
    assert (client.closed, client.lost) == ("the server has stopped", False)
    monkeypatch.setattr(limits, "HANDSHAKE_TIME", 0.1)  # not every system reports a bounce
    late = exchange.dial()
    late._thread.join(10)
    assert late.closed.startswith(exchange.invite.address)
    assert late.lost


def test_a_server_that_never_answers_is_given_up(exchange, monkeypatch):
    monkeypatch.setattr(limits, "HANDSHAKE_TIME", 0.1)
    client = exchange.dial()
    client._thread.join(10)
    assert client.closed == f"{exchange.invite.address} did not answer in 0.1 s"
    assert client.lost


def test_a_server_that_falls_silent_is_given_up(stack):
    exchange = Exchange(stack)
    client, _ = exchange.pair()
    with client._lock:
        client._link.quic.handle_timer(time.perf_counter() + limits.IDLE_TIME + 1)
        client._link.due = 0.0
    client._thread.join(10)
    assert (client.closed, client.lost) == ("nothing was heard for 20 s", True)


def test_a_busy_client_stays_connected_and_keeps_only_the_newest_datagrams(stack, monkeypatch):
    monkeypatch.setattr(quic_setup, "IDLE_TIME", 0.8)
    monkeypatch.setattr("hairpin.net.transport.quic_link._BETWEEN_PINGS", 0.05)
    exchange = Exchange(stack)
    client, caller = exchange.pair()
    for n in range(300):
        caller.send_datagram(n.to_bytes(2))
        exchange.run(0.0005)
    exchange.run(1.2)
    assert client.closed is caller.closed is None
    assert client.receive() == [n.to_bytes(2) for n in range(300 - 256, 300)]


def test_a_client_that_never_reads_cannot_grow_the_server(exchange):
    client, caller = exchange.pair()
    with client._lock:  # its thread is stuck
        for _ in range(5000):
            caller.send(bytes(1000))
            caller.send_datagram(bytes(1000))
            assert len(caller.quic._datagrams_pending) <= 8
        assert quic_setup.undelivered(caller.quic) < limits.MAX_BACKLOG + 3000
        exchange.until(lambda: not exchange.listener._routes)
    assert caller.closed == "it fell too far behind in reading"


def test_a_client_that_talks_but_acknowledges_nothing_is_dropped(exchange, monkeypatch):
    monkeypatch.setattr("hairpin.net.transport.quic_link._BETWEEN_PINGS", 0.02)
    client, caller = exchange.pair()
    monkeypatch.setattr(client._link.quic, "receive_datagram", lambda *packet: None)
    monkeypatch.setattr(client._link, "_keep_alive", lambda now: math.inf)
    monkeypatch.setattr(limits, "IDLE_TIME", 0.1)
    # With no pause, a quick machine would be dropped first for saying too much.
    exchange.until(lambda: client.send_datagram(b"here") or time.sleep(0.005) or caller.closed)
    assert caller.closed == "nothing was acknowledged for 0.1 s"


@pytest.mark.parametrize(
    ("misdeed", "reason"),
    [
        (lambda quic: quic.send_stream_data(4, b"more"), "one stream"),
        (lambda quic: quic.send_stream_data(0, b"", end_stream=True), "one stream"),
        (lambda quic: quic.stop_stream(0, 0), "one stream"),
        (lambda quic: quic.reset_stream(0, 0), "one stream"),
        (lambda quic: quic.send_stream_data(0, b"\x7f\xff\xff\xff"), "over the limit of 4,096"),
        (lambda quic: quic.close(reason_phrase="\x1b[2Jbye\n\x07"), "[2Jbye"),
    ],
)
def test_misusing_quic_ends_only_that_connection(exchange, misdeed, reason):
    (client, caller), (bystander, other) = exchange.pair(), exchange.pair()
    with client._lock:
        misdeed(client._link.quic)
        client._link.due = 0.0
        client._flush()
    assert reason in exchange.until(lambda: caller.closed)
    assert caller.closed.isprintable()
    bystander.send(b"still here")
    assert exchange.until(other.receive) == [b"still here"]


def test_a_client_refuses_an_oversized_message_before_it_arrives(exchange):
    client, caller = exchange.pair()
    caller.quic.send_stream_data(0, (limits.MAX_SERVER_MESSAGE + 1).to_bytes(4))
    caller.send(b"")
    assert "over the limit" in exchange.until(lambda: client.closed)


def test_noise_leaves_nothing_behind_and_gets_no_larger_answer(exchange):
    first = _ClientLink(exchange.invite, [])
    first.quic.connect(exchange.listener.address, 0.0)
    call, dice, sent = first.quic.datagrams_to_send(0.0)[0][0], random.Random(0), 0
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        for n in range(600):
            noise = dice.randbytes(dice.choice([0, 1, 9, 1200, 4000]))
            sent += udp.sendto(call[: n % 40] + noise, exchange.listener.address)
            exchange.listener.wait(0.0)
    assert not exchange.listener._links
    assert 0 < exchange.listener.bytes_sent < sent / 10
    exchange.pair()


def test_strangers_are_few_and_soon_shown_out(exchange, monkeypatch):
    member, caller = exchange.pair()
    monkeypatch.setattr(limits, "MAX_STRANGERS_AT_AN_ADDRESS", 2)
    with monkeypatch.context() as patch:
        patch.setattr(_ClientLink, "_on_handshake", lambda call, event: None)  # it shows no secret
        strangers = [exchange.dial() for _ in range(4)]
        exchange.until(lambda: len(exchange.listener._links) >= 3)
        exchange.run(0.2)
        waiting = exchange.listener._links.keys() - {caller}
        assert len(waiting) == 2
        for one in waiting:
            one._deadline = one.due = 0.0
        exchange.until(lambda: sum("not shown within" in str(s.closed) for s in strangers) == 2)
    assert (exchange.admitted, member.closed) == ([caller], None)


def test_a_full_server_says_so(exchange, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CONNECTIONS", 1)
    exchange.pair()
    client = exchange.dial()
    assert "the server is full" in exchange.until(lambda: client.closed)


def test_a_port_in_use_is_refused(exchange):
    with pytest.raises(hp.InputError, match=f"can't listen on .* port {exchange.invite.port}"):
        QuicListener(*exchange.listener.address)


def adapter(name, *addresses):
    ips = [
        ifaddr.IP(str(a.ip) if a.version == 4 else (str(a.ip), 0, 0), a.network.prefixlen, name)
        for a in map(ip_interface, addresses)
    ]
    return ifaddr.Adapter(name, name, ips)


@pytest.mark.parametrize(
    ("bound", "own", "shared"),
    [
        ("0.0.0.0", ["127.0.0.1", "169.254.3.4", "fd00::2", "10.0.0.5"], "10.0.0.5"),
        ("0.0.0.0", ["127.0.0.1", "fd00::2"], "127.0.0.1"),
        ("::", ["::1", "fe80::1", "fd00::2"], "fd00::2"),
        ("::", ["fd00::2", "10.0.0.5"], "10.0.0.5"),
        ("10.0.0.6", ["10.0.0.5", "10.0.0.6"], "10.0.0.6"),
    ],
)
def test_a_wildcard_shares_an_address_that_others_can_reach(bound, own, shared):
    assert sockets.address_to_share(bound, [adapter("eth0", *own)]) == shared


@pytest.mark.parametrize("real", ["eth0", "wlp3s0", "en0", "br0", "Intel(R) Wi-Fi 6 AX201 160MHz"])
@pytest.mark.parametrize(
    "virtual",
    [
        ("docker0", "172.17.0.1/16"),
        ("br-4f1c0a9be2d7", "172.18.0.1/16"),
        ("virbr0", "192.168.122.1/24"),
        ("tailscale0", "100.101.102.103/32"),
        ("utun4", "10.8.0.6/24"),
        ("wg0", "10.2.0.2/32"),
        ("Hyper-V Virtual Ethernet Adapter #2", "172.29.96.1/20"),
        ("VirtualBox Host-Only Ethernet Adapter", "192.168.56.1/24"),
        ("TAP-Windows Adapter V9", "10.8.0.6/24"),
        ("LogMeIn Hamachi Virtual Ethernet Adapter", "25.4.5.6/8"),
        ("a-bridge-of-my-own", "10.77.0.1/24"),
    ],
)
def test_a_virtual_adapter_is_shared_only_if_there_is_no_other(real, virtual):
    both = [adapter(*virtual), adapter(real, "192.168.1.7/24")]
    for wildcard in "0.0.0.0", "::":
        assert sockets.address_to_share(wildcard, both) == "192.168.1.7"
        assert sockets.address_to_share(wildcard, both[::-1]) == "192.168.1.7"
        assert sockets.address_to_share(wildcard, both[:1]) == virtual[1].partition("/")[0]


def test_a_real_network_that_hyper_v_has_taken_over_is_preferred_to_its_own():
    own = adapter("Hyper-V Virtual Ethernet Adapter", "172.29.96.1/20")
    external = adapter("Hyper-V Virtual Ethernet Adapter #2", "192.168.1.7/24")
    assert sockets.address_to_share("0.0.0.0", [own, external]) == "192.168.1.7"


def test_the_relay_gives_each_packet_the_fate_of_its_seed(exchange):
    def arrivals(seed):
        with sockets.listen("127.0.0.1", 0) as far, socket.socket(type=socket.SOCK_DGRAM) as near:
            invite = str(replace(exchange.invite, port=far.getsockname()[1]))
            with Relay(invite, delay=0.02, jitter=0.02, loss=0.2, repeat=0.2, seed=seed) as relay:
                for n in range(100):
                    near.sendto(bytes([n]), ("127.0.0.1", read_invite(relay.invite).port))
                exchange.until(lambda: relay.counts["packets"] == 100)
                far.settimeout(10)
                time.sleep(0.01)
                count = 100 - relay.counts["lost"] + relay.counts["repeated"]
                return [far.recv(1)[0] for _ in range(count)]

    first = arrivals(1)
    assert sorted(first) == sorted(arrivals(1)) != sorted(arrivals(2))
    assert first != sorted(first)
    assert len(set(first)) == pytest.approx(80, abs=12)  # three standard deviations
    assert len(first) > len(set(first))
