"""Bad clients meet a real server, while an honest one races."""

import math
import time

import pytest
from msgspec import msgpack
from net.hosting import HZ, ring

from hairpin.net import limits
from hairpin.net.invite import read_invite
from hairpin.net.protocol import messages
from hairpin.net.protocol.codec import encode, read_server_message
from hairpin.net.protocol.controls import Controls
from hairpin.net.server.host import Host
from hairpin.net.transport.quic_client import QuicClient
from hairpin.net.transport.quic_listener import QuicListener

HELLO = encode(messages.Hello(messages.VERSION, "Mallory"))
NAN = math.nan
MISDEEDS = {
    "malformed": ([HELLO, b"\xc1junk"], "malformed"),
    "nested": ([HELLO, b"\x93\xa4Ping\x00" + b"\x91" * 4000], "malformed"),
    "a pickle": ([b"\x80\x04K\x01."], "malformed"),
    "oversized": ([HELLO, bytes(limits.MAX_CLIENT_MESSAGE + 1)], "over the limit"),
    "flooding": ([HELLO, *[encode(messages.Loaded(0))] * 5000], "messages a second"),
    "NaN controls": ([HELLO, msgpack.encode(["Inputs", 1, 5, [[NAN, 0, NAN]]])], "malformed"),
    "NaN stamp": ([HELLO, encode(messages.Ping(NAN))], "malformed"),
    "wrong version": ([encode(messages.Hello(1, "Mallory"))], "client version 1"),
    "unknown version": ([msgpack.encode(["Hello", 7, {"new": "shape"}])], "client version 7"),
    "posing as the server": ([HELLO, encode(messages.Pong(0, 0, 0))], "malformed"),
    "silent": ([], "said nothing for 5 s"),
}


class Evening:
    """The host's clock is the test's own, so a slow machine changes nothing."""

    def __init__(self):
        self.host = Host(ring(), players=1, cars=2, hz=HZ, countdown=0.2, choices=[])
        self.listener, self.now, self.callers = QuicListener("127.0.0.1", 0), 0.0, []

    def dial(self, *said):
        client = QuicClient(read_invite(self.listener.invite))
        for data in said:
            client.send(data)
        return client

    def until(self, condition):
        deadline = time.perf_counter() + 120  # it may have to compile
        while not condition():
            assert time.perf_counter() < deadline, "still waiting"
            for caller in self.listener.wait(0.002):
                self.callers.append(caller)
                self.host.accept(caller, self.now)
            self.host.update(self.now)

    def race(self, misdeeds):
        """Returns the world's hash after 6 s, and why each bad client was dropped."""
        honest = self.dial(encode(messages.Hello(messages.VERSION, "Ada")))
        self.until(lambda: self.host.active)
        honest.send(encode(messages.Loaded(1)))
        self.until(lambda: self.host.phase == "racing")
        bad = {name: self.dial(*said) for name, (said, _) in misdeeds.items()}
        self.until(lambda: len(self.callers) == 1 + len(bad))
        (queue,) = self.host.active.queues.values()
        for tick in range(0, 6 * HZ, 20):
            honest.send(encode(messages.Inputs(1, tick, [Controls.of(throttle=0.2)] * 20)))
            self.until(lambda tick=tick: queue.newest_input == tick + 19)
            self.now += 20 / HZ
            self.host.update(self.now)
        self.until(lambda: all(client.closed for client in bad.values()))
        heard = list(map(read_server_message, honest.receive()))
        assert honest.closed is None
        assert any(isinstance(one, messages.State) and one.driving for one in heard)
        assert self.host.race.cars[0].speed > 1
        self.listener.close()
        return self.host.race.world.state_hash(), {name: bad[name].closed for name in bad}


@pytest.fixture(scope="module")
def besieged():
    return Evening().race(MISDEEDS)


@pytest.mark.parametrize("name", MISDEEDS)
def test_a_bad_client_is_told_why_it_was_dropped(besieged, name):
    assert MISDEEDS[name][1] in besieged[1][name]


def test_the_race_goes_on_to_the_last_bit_as_if_they_had_never_come(besieged):
    assert besieged[0] == Evening().race({})[0]
