"""Clients that test_scenarios.py runs as programs: `python scripted_guest.py NAME INVITE`."""

import json
import sys
import time

import numpy as np

import hairpin as hp
from hairpin.net import client as client_module

FRAME = 1 / 60


def drive_and_park(invite):
    driving, corrections, speeds, parked = True, [], [], []

    def driver(senses):
        forward, left = senses.ahead(7.0)
        steer = float(np.arctan2(left, forward)) + 0.1 * np.sin(2 * senses.time)  # a weave
        if driving:
            return {"throttle": 0.7 * (senses.speed < 9), "steer": steer}
        return {"throttle": 0.0, "brake": 1.0, "handbrake": 1.0, "steer": 0.0}

    with hp.Client(invite, driver=driver, timeout=60) as client:
        while len(corrections) < 600:
            client.advance(FRAME)
            if client.phase == "racing":
                corrections.append(client.correction)
                speeds.append(client.car.speed)
        driving, braked_at = False, client.time
        while len(parked) < 90:
            client.advance(FRAME)
            if client.time > braked_at + 5:
                parked.append(client.poses()[0].position.tolist())
        ping = client.ping
        client.retire()
        client.run()
    return {"corrections": corrections, "speed": max(speeds), "parked": parked, "ping": ping}


def hurry(invite):
    """Its clock is a day out and 10% fast, and it sends all its controls twice."""
    client_module._now = lambda: 1.1 * time.perf_counter() + 86_400
    with hp.Client(invite, timeout=60) as client:
        line = client._session.line
        send = line.send_datagram
        line.send_datagram = lambda message: (send(message), send(message))
        while not client.results():
            client.control(throttle=1.0)
            client.advance(FRAME / 2)
        return {"total_s": client.results()[0].total_s}


if __name__ == "__main__":
    print(json.dumps({"drive_and_park": drive_and_park, "hurry": hurry}[sys.argv[1]](sys.argv[2])))
