"""A real host and real client sessions, on a network in memory with a clock of its own."""

from math import cos, sin, tau

from net.memory_link import MemoryNetwork

import hairpin as hp
from hairpin.net.client.session import Session
from hairpin.net.server.host import Host

POOR = {"delay": 0.075, "jitter": 0.03, "loss": 0.05, "repeat": 0.02}
FRAME = 1 / 60


def ring(radius=25, middle=(0, 0), **settings):
    turns = [n * tau / 24 for n in range(24)]
    points = [(middle[0] + radius * cos(a), middle[1] + radius * sin(a)) for a in turns]
    return hp.Track.from_points(points, width=12, **settings)


RING = ring()
STAGE = hp.Track.from_points([(0, 0), (15, 0), (30, 0)], width=12, closed=False)


class Player(Session):
    """`clock` turns the true time into its own."""

    def __init__(self, meeting, clock=lambda now: now, **options):
        super().__init__(self._connect, **options)
        self.meeting, self.clock, self.awake = meeting, clock, True
        self.links, self.events, self.corrections = [], [], []

    def _connect(self):
        near, far = self.meeting.network.pair()
        self.meeting.host.accept(far, self.meeting.network.now)
        self.links.append(near)
        return near

    @property
    def own(self):
        return self.race.grid.cars[self.race.index]


class Meeting:
    def __init__(self, track=RING, network=POOR, **settings):
        self.network, self.players = MemoryNetwork(**network), []
        self.host = Host(track, **{"laps": 1, "players": 1, "countdown": 1.5} | settings)
        self.serving = True

    def join(self, name="Ada", **options):
        self.players.append(Player(self, name=name, **options))
        return self.players[-1]

    def frames(self, seconds):
        """Yields after each frame. The host runs twice as often."""
        for _ in range(round(seconds / FRAME)):
            for _ in range(2):
                self.network.now += FRAME / 2
                if self.serving:
                    self.host.update(self.network.now)
            for player in self.players:
                if player.awake:
                    player.events += player.update(player.clock(self.network.now))
                    if player.racing and player.race.time > 0:
                        player.corrections.append(player.race.correction)
            yield

    def run(self, seconds, until=None):
        for _ in self.frames(seconds):
            if until and until():
                return
        assert until is None, f"it did not happen in {seconds} s"

    def start(self):
        self.run(10, lambda: self.host.race and self.host.race.time >= 0)

    def finish(self):
        self.run(40, lambda: all(player.outcome for player in self.players if player.awake))
