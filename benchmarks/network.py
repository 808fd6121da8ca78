"""What a server costs with 16 players, over real QUIC on loopback.

Usage: network.py [SECONDS [PLAYERS [SLOWER]]]. It exits with 1 if the server uses half a core,
sends a player 40 kB/s on average, or grows; or if the computer is too busy for a fair run. On a
busy one, SLOWER slows the clocks so many times, and each second of the race is the same work.

The server has a process to itself. The players share this one, so they send what `hp.Client`
sends but don't predict: they steer by the server's states.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import gc
import multiprocessing
import select
import sys
import time
from pathlib import Path

import numpy as np

import hairpin as hp
from hairpin.core.math.rotations import heading_of
from hairpin.net.invite import read_invite
from hairpin.net.protocol import messages
from hairpin.net.protocol.car_rows import AT, WIDTH
from hairpin.net.protocol.codec import encode, read_server_message
from hairpin.net.protocol.controls import Controls
from hairpin.net.protocol.datagrams import STATES_A_SECOND, StateReader
from hairpin.net.transport.quic_client import QuicClient

TRACK, HZ = "oval", 120
SENDS_A_SECOND, PINGS_A_SECOND = 30, 2
LEAD, REPEATED = 12, 24  # ticks
SPEED, LOOK_AHEAD, STEERING = 12.0, 25.0, 0.4  # m/s, m, of full lock for each radian
SETTLING = 10  # s that are left out: the countdown, and first uses
HEADERS = 28  # bytes of IPv4 and UDP in each packet
MOST_CPU, MOST_SENT, MOST_GROWTH = 0.5, 40_000, 2.0  # of a core, B/s, MB


def memory_mb():
    """Resident now where the system says, and otherwise the peak."""
    if (statm := Path("/proc/self/statm")).exists():
        return int(statm.read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def slow_clocks(times):
    now, sleep, wait = time.perf_counter, time.sleep, select.select
    time.perf_counter = lambda: now() / times
    time.sleep = lambda seconds: sleep(seconds * times)
    select.select = lambda read, write, errors, seconds: wait(read, write, errors, seconds * times)


def serve(pipe, seconds, players, slower):
    slow_clocks(slower)
    samples = []
    with hp.Server(TRACK, laps=10_000, players=players, hz=HZ) as server:
        listener = server._listener

        def sample(race, events):
            if race.time >= SETTLING + len(samples):
                sent = listener.bytes_sent + HEADERS * listener.packets_sent
                samples.append((time.perf_counter(), time.process_time(), sent, memory_mb()))
                if len(samples) > seconds:
                    server.stop()

        server.on_race(lambda race: race.on_step(sample))
        gc.freeze()  # as `hairpin serve` does
        pipe.send(server.invite)
        server.run()
        pipe.send((np.array(samples), server.race.results()))


class Players:
    def __init__(self, count):
        self.track = hp.load_track(TRACK)
        race = hp.Race(hp.World(self.track))
        cars = [race.add_car(hp.load_car()) for _ in range(count)]
        self.reader = StateReader(cars, self.track, None)
        self.table, self.tick, self.heard_at = np.zeros((count, WIDTH)), None, 0.0
        self.lanes = 0.6 * self.track.locate(race.world.fleet.position).offset
        self.seats, self.sent_at, self.states = {}, [], 0

    def join(self, invite):
        """One more watches, and the rest borrow its eyes. It counts against the server too."""
        self.links = [QuicClient(read_invite(invite)) for _ in range(len(self.table) + 1)]
        for n, link in enumerate(self.links):
            link.send(encode(messages.Hello(messages.VERSION, f"P{n}", spectator=n == 0)))

    def listen(self):
        for n, link in enumerate(self.links):
            for message in map(read_server_message, link.receive()):
                if isinstance(message, messages.Lineup):
                    names = [entrant.name for entrant in message.entrants]
                    self.seats |= {link: names.index(f"P{n}")} if n else {}
                    link.send(encode(messages.Loaded(1)))
                elif isinstance(message, messages.State) and n == 0:
                    seen = self.reader.read(message.cars)
                    self.table[seen.cars] = seen.rows
                    self.states += message.tick != self.tick
                    self.tick, self.heard_at = message.tick, time.perf_counter()

    def drive(self):
        position, turn = self.table[:, AT["position"]], self.table[:, AT["orientation"]]
        ahead = self.table[:, AT["progress"]] + LOOK_AHEAD
        x, y, _ = (self.track.point(ahead, self.lanes) - position).T
        steer = STEERING * np.sin(np.arctan2(y, x) - heading_of(turn))
        throttle = 0.2 * (SPEED - np.linalg.norm(self.table[:, AT["velocity"]], axis=1))
        last = self.tick + round((time.perf_counter() - self.heard_at) * HZ) + LEAD
        first = max(last - REPEATED, 0)
        self.sent_at.append(time.perf_counter())
        for link, n in self.seats.items():
            # A wheel is never quite still, so the server can't skip any tick's controls.
            pair = [Controls.of(throttle=throttle[n], steer=steer[n] + d) for d in (0, 1e-3)]
            controls = [pair[tick % 2] for tick in range(first, last)]
            link.send_datagram(encode(messages.Inputs(1, first, controls)))

    def race(self, over):
        for frame in range(sys.maxsize):
            time.sleep(-time.perf_counter() % (1 / SENDS_A_SECOND))
            self.listen()
            if over():
                return
            if self.tick is not None:
                self.drive()
            if frame % (SENDS_A_SECOND // PINGS_A_SECOND) == 0:
                for link in self.links:
                    link.send_datagram(encode(messages.Ping(time.perf_counter())))

    def kept_up(self):
        """A starved process does less work than it should, which would flatter the figures."""
        sends, states = np.array([len(self.sent_at), self.states]) / np.ptp(self.sent_at)
        print(f"Each second, {sends:.1f} of {SENDS_A_SECOND} sets of controls were sent", end=", ")
        print(f"and {states:.1f} of {STATES_A_SECOND} states came")
        return sends > 0.9 * SENDS_A_SECOND and states > 0.9 * STATES_A_SECOND


def report(samples, results, players):
    wall, cpu, sent, _ = samples[-1] - samples[0]
    memory = samples[:, 3]
    share, rate, growth = cpu / wall, sent / wall / players, memory[-1] - memory[0]
    print(f"{players} players and a spectator at {HZ} Hz, for {len(samples) - 1} s in {wall:.1f} s")
    print(f"CPU: {share:.1%} of a core")
    print(f"Sent, with headers and the spectator's share: {rate / 1000:.1f} kB/s for each player")
    quarters = ", ".join(f"{memory[round(n * (len(memory) - 1) / 4)]:.1f}" for n in range(5))
    print(f"Memory at each quarter: {quarters} MB")
    slowest = min(row.distance_m for row in results) / (len(samples) + SETTLING)
    print(f"The slowest car averaged {slowest:.1f} m/s, aiming for {SPEED:g}")
    return share < MOST_CPU and rate < MOST_SENT and growth < MOST_GROWTH and slowest > SPEED / 2


def main(seconds=300, count=16, slower=1):
    slow_clocks(slower)
    context = multiprocessing.get_context("spawn")
    near, far = context.Pipe()
    process = context.Process(target=serve, args=(far, seconds, count, slower), daemon=True)
    process.start()
    far.close()
    players = Players(count)
    players.join(near.recv())
    players.race(near.poll)
    samples, results = near.recv()
    for link in players.links:
        link.close("the benchmark is over")
    process.join()
    passed = report(samples, results, count)
    return 0 if players.kept_up() and passed else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
