"""Clients that test_scenarios.py runs as programs: `python scripted_guest.py NAME INVITE`."""

import json
import sys
import time

import numpy as np

import hairpin as hp
from hairpin.net.client import client as client_module

FRAME = 1 / 60


class Stalls:
    """Notices when a busy machine stops a process, which is no fault of the network's.

    That is a frame of over 0.15 s, or 0.3 s with no state, which 5% loss all but never causes.
    """

    def __init__(self):
        self.frame_at = self.state_at = self.stalled_at = time.perf_counter()
        self.newest = None

    def recent(self, client):
        now, newest = time.perf_counter(), client.session.race._newest
        if now - self.frame_at > 0.15 or now - self.state_at > 0.3:
            self.stalled_at = now
        if newest != self.newest:
            self.newest, self.state_at = newest, now
        self.frame_at = now
        return now - self.stalled_at < 1.0


def drive_and_park(invite):
    driving, corrections, speeds, parked = True, [], [], []

    def driver(senses):
        forward, left = senses.ahead(7.0)
        steer = float(np.arctan2(left, forward)) + 0.1 * np.sin(2 * senses.time)  # a weave
        if driving:
            return {"throttle": 0.7 * (senses.speed < 9), "steer": steer}
        return {"throttle": 0.0, "brake": 1.0, "handbrake": 1.0, "steer": 0.0}

    with hp.Client(invite, driver=driver, timeout=60) as client:
        stalls = Stalls()
        while len(corrections) < 600:
            client.advance(FRAME)
            if client.phase == "racing" and not stalls.recent(client):
                corrections.append(client.correction)
                speeds.append(client.car.speed)
        driving, braked_at = False, client.time
        while len(parked) < 90:
            client.advance(FRAME)
            if client.time > braked_at + 5 and not stalls.recent(client):
                parked.append(client.poses()[0].position.tolist())
        ping = client.ping
        client.retire()
        client.run()
    return {"corrections": corrections, "speed": max(speeds), "parked": parked, "ping": ping}


def hurry(invite):
    """Its clock is a day out and 10% fast, and it sends all its controls twice."""
    client_module._now = lambda: 1.1 * time.perf_counter() + 86_400
    with hp.Client(invite, timeout=60) as client:
        line = client.session.link
        send = line.send_datagram
        line.send_datagram = lambda message: (send(message), send(message))
        while not client.results():
            client.control(throttle=1.0)
            client.advance(FRAME / 2)
        return {"total_s": client.results()[0].total_s}


if __name__ == "__main__":
    print(json.dumps({"drive_and_park": drive_and_park, "hurry": hurry}[sys.argv[1]](sys.argv[2])))
