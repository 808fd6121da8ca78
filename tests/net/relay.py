"""A poor network on loopback: a seeded UDP relay that delays, drops, repeats and reorders."""

import heapq
import itertools
import random
import select
import socket
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from hairpin.net.invite import read_invite
from hairpin.net.transport.sockets import udp_socket


class Relay:
    """`with Relay(invite, delay=0.05, loss=0.05) as relay:` and then join `relay.invite`.

    Each packet is held for `delay` ± `jitter` seconds, each way, so jitter reorders them. The
    settings may be changed as it runs: `relay.loss = 1` cuts the line. Each direction of each
    client has its own dice, so the nth packet's fate depends only on the seed.
    """

    def __init__(self, invite, *, delay=0.0, jitter=0.0, loss=0.0, repeat=0.0, seed=0):
        self.delay, self.jitter, self.loss, self.repeat = delay, jitter, loss, repeat
        self.counts = Counter()  # "packets", "lost", "repeated", "bytes_up" and "bytes_down"
        server = read_invite(invite)
        self._server, self._seed = (server.host, server.port), seed
        self._family = socket.AF_INET6 if ":" in server.host else socket.AF_INET
        self._front = self._open()
        self.invite = str(replace(server, port=self._front.getsockname()[1]))
        self._backs, self._clients, self._dice = {}, {}, {}
        self._held, self._order = [], itertools.count()
        self._running = True
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self):
        self._running = False
        self._thread.join()
        for udp in (self._front, *self._clients):
            udp.close()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def _open(self):
        udp = udp_socket(self._family)
        udp.bind((self._server[0], 0))
        return udp

    def _run(self):
        while self._running:
            wait = min(self._held[0][0] - time.perf_counter(), 0.02) if self._held else 0.02
            for udp in select.select([self._front, *self._clients], [], [], max(wait, 0))[0]:
                with suppress(OSError):
                    while True:
                        self._take(udp, *udp.recvfrom(65536))
            while self._held and self._held[0][0] <= time.perf_counter():
                *_, udp, packet, address = heapq.heappop(self._held)
                with suppress(OSError):
                    udp.sendto(packet, address)

    def _take(self, udp, packet, sender):
        if udp is not self._front:
            self._hold("down", udp, self._front, packet, self._clients[udp])
            return
        if sender not in self._backs:
            back = self._backs[sender] = self._open()
            self._clients[back] = sender
            for way in ("up", "down"):
                self._dice[way, back] = random.Random(f"{self._seed} {len(self._backs)} {way}")
        self._hold("up", self._backs[sender], self._backs[sender], packet, self._server)

    def _hold(self, way, back, udp, packet, address):
        dice = self._dice[way, back]
        lost, repeated = dice.random() < self.loss, dice.random() < self.repeat
        delays = [self.delay + self.jitter * dice.uniform(-1, 1) for _ in range(2)]
        self.counts.update({"packets": 1, f"bytes_{way}": len(packet)})
        self.counts.update(lost=int(lost), repeated=int(repeated and not lost))
        for delay in delays[: 0 if lost else 1 + repeated]:
            due = time.perf_counter() + delay
            heapq.heappush(self._held, (due, next(self._order), udp, packet, address))
