"""A transport with no sockets and a clock of its own, so that a race takes no real time."""

import heapq
import itertools
import random

from hairpin.net.transport.connection import MAX_DATAGRAM


class MemoryNetwork:
    """`delay` is one way. Set `now` to move time on; any setting may be changed on the way."""

    def __init__(self, *, delay=0.0, jitter=0.0, loss=0.0, repeat=0.0, seed=0):
        self.delay, self.jitter, self.loss, self.repeat = delay, jitter, loss, repeat
        self.dice = random.Random(seed)
        self.now = 0.0

    def pair(self):
        """The two ends of a new connection."""
        near, far = MemoryConnection(self), MemoryConnection(self)
        near.other, far.other = far, near
        return near, far

    def journey(self):
        return max(self.delay + self.dice.uniform(-self.jitter, self.jitter) / 2, 0.0)


class MemoryConnection:
    def __init__(self, network):
        self.network = network
        self.other = self.closed = None
        self.cut = False  # while set, datagrams from this end vanish
        self.bytes_sent = 0
        self._arriving, self._order, self._stream_due = [], itertools.count(), 0.0

    def send(self, data):
        if self.closed is None:
            self.bytes_sent += len(data)
            self._post(self._in_order(), data)

    def send_datagram(self, data):
        assert len(data) <= MAX_DATAGRAM
        network = self.network
        self.bytes_sent += len(data)
        if self.closed is None and not self.cut and network.dice.random() >= network.loss:
            for _ in range(1 + (network.dice.random() < network.repeat)):
                self._post(network.now + network.journey(), data)

    def receive(self):
        arrived = []
        while self._arriving and self._arriving[0][0] <= self.network.now:
            content = heapq.heappop(self._arriving)[2]
            if isinstance(content, str):
                self.closed = self.closed or content
            else:
                arrived.append(content)
        return arrived

    def close(self, reason):
        if self.closed is None:
            self._post(self._in_order(), reason)
            self.closed = reason

    def _in_order(self):
        """A lost piece of a stream is sent again a round trip later, and holds up the rest."""
        network = self.network
        due = network.now + network.journey()
        if network.dice.random() < network.loss:
            due += 2 * network.journey()
        self._stream_due = max(self._stream_due, due)
        return self._stream_due

    def _post(self, due, content):
        heapq.heappush(self.other._arriving, (due, next(self._order), content))
