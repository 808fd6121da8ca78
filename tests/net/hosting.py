"""A `Host` with scripted clients that speak the protocol by hand, on a clock of its own."""

import math
from functools import cache

import numpy as np
from net.memory_link import MemoryNetwork

import hairpin as hp
from hairpin.net.protocol import messages
from hairpin.net.protocol.codec import encode, read_server_message
from hairpin.net.protocol.controls import Controls
from hairpin.net.protocol.standings import ScoreReader
from hairpin.net.server.host import Host

HZ, FRAME = 60, 1 / 30
RADIUS = 30.0


@cache
def ring(radius=RADIUS):
    turn = np.linspace(0, 2 * math.pi, 24, endpoint=False)
    return hp.Track.from_points(radius * np.column_stack([np.cos(turn), np.sin(turn)]), width=12)


class Meeting:
    def __init__(self, track=None, network=None, **settings):
        settings = {"laps": 1, "hz": HZ, "countdown": 0.5, "choices": ["kart"]} | settings
        self.host = Host(track or ring(), **settings)
        self.network = network or MemoryNetwork()
        self.visitors = []

    def connect(self):
        near, far = self.network.pair()
        self.host.accept(far, self.network.now)
        self.visitors.append(Visitor(self, near))
        return self.visitors[-1]

    def join(self, name, **hello):
        visitor = self.connect()
        visitor.say(messages.Hello(messages.VERSION, name, **hello))
        self.run(FRAME)
        return visitor

    def run(self, seconds, frame=FRAME):
        for _ in range(round(seconds / frame)):
            self.network.now += frame
            self.host.update(self.network.now)
            for visitor in self.visitors:
                visitor.attend()

    def run_until(self, condition, seconds=40):
        for _ in range(round(seconds / FRAME)):
            if condition():
                return
            self.run(FRAME)
        raise AssertionError(f"still waiting after {seconds} s")

    def finish(self):
        before = self.host.outcome
        self.run_until(lambda: self.host.outcome is not before)
        self.run(1)


class Visitor:
    """It drives by looking at the server's own car, which leaves prediction out of these tests."""

    def __init__(self, meeting, link):
        self.meeting, self.link = meeting, link
        self.heard, self.events = [], []
        self.lineup = self.index = self.standings = None
        self.loads = True
        self.drive = self.lap  # called once a frame in a race, or None
        self.speed = 12.0

    def say(self, message):
        self.link.send(encode(message))

    def last(self, kind):
        return next((message for message in reversed(self.heard) if type(message) is kind), None)

    @property
    def car(self):
        return self.meeting.host.race.cars[self.index]

    def attend(self):
        for message in map(read_server_message, self.link.receive()):
            self.heard.append(message)
            if isinstance(message, messages.Lineup):
                self._line_up(message)
            elif isinstance(message, messages.Scores):
                self.standings = self._scores.read(message)
            elif isinstance(message, messages.Events):
                self.events += [hp.Event(**event) for event in message.events]
        if self.meeting.host.phase == "racing" and self.index is not None and self.drive:
            self.drive()

    def send_controls(self, tick, controls):
        self.link.send_datagram(encode(messages.Inputs(self.lineup.race, tick, controls)))

    def hold(self, **controls):
        lead = math.ceil(self.meeting.network.delay * HZ)
        self.send_controls(self.meeting.host.active.tick + lead, [Controls.of(**controls)] * 2)

    def lap(self):
        car, track = self.car, self.meeting.host.race.track
        x, y, _ = track.point(track.locate(car.position).distance + 12) - car.position
        bearing = math.remainder(math.atan2(y, x) - car.heading, math.tau)
        self.hold(throttle=0.3 * (self.speed - car.speed), steer=bearing)

    def _line_up(self, lineup):
        members = [entrant.member for entrant in lineup.entrants]
        me = self.last(messages.Welcome).member
        self.lineup, self.index = lineup, members.index(me) if me in members else None
        self._scores = ScoreReader([entrant.name for entrant in lineup.entrants])
        if self.loads:
            self.say(messages.Loaded(lineup.race))
