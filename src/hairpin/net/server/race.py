"""`ServerRace`: one race on a server. It steps by the server's clock, and tells everyone of it."""

from collections.abc import Sequence

from hairpin.core.events import Event
from hairpin.net.protocol import messages
from hairpin.net.protocol.bodies import Backlog, BodyWriter
from hairpin.net.protocol.codec import encode
from hairpin.net.protocol.datagrams import StateWriter
from hairpin.net.protocol.names import free_name
from hairpin.net.protocol.standings import ScoreWriter
from hairpin.net.server.input_queue import InputQueue
from hairpin.net.server.roster import Peer, Roster
from hairpin.net.server.settings import ServerSettings

_SCORES_EVERY = 0.5  # s, and whenever one of these happens:
_SCORING = {"start", "lap", "finish", "retired", "penalty"}
_ROWS_A_SECOND = 24  # of the standings, so a big field's come less often
_LONGEST_CATCH_UP = 1.0  # s: after a longer stall the race falls behind, rather than leaping
_FAST_FORWARD_STEPS = 500  # at a time


class ServerRace:
    def __init__(
        self, number: int, settings: ServerSettings, roster: Roster, players: Sequence[Peer]
    ) -> None:
        entrants = [messages.Entrant(peer.name, peer.car, peer.id) for peer in players]
        for n in range(len(players), settings.cars):
            name = free_name(f"Car {n + 1}", (peer.name for peer in roster))
            entrants.append(messages.Entrant(name, 0, None))
        self.number, self._roster = number, roster
        self.race = race = settings.make_race(number, entrants, countdown=settings.countdown)
        self.queues = {peer: InputQueue(race, n) for n, peer in enumerate(players)}
        self.tick = 0
        self._lineup = encode(messages.Lineup(number, settings.laps, settings.countdown, entrants))
        self._hz = settings.hz
        self._epoch: float | None = None  # the server's time at tick 0
        self._states, self._scores = StateWriter(race), ScoreWriter(number)
        self._bodies = BodyWriter(number, race.world)
        self._backlogs: dict[Peer, Backlog] = {}
        self._scores.news(0, race.standings())
        self._events: list[Event] = []
        self._scores_due = 0.0  # a tick
        self._retired_players = 0

    @property
    def started(self) -> bool:
        return self._epoch is not None

    def start(self, now: float) -> None:
        self._epoch = now

    def clock(self, now: float) -> float:
        """The time in ticks."""
        return 0.0 if self._epoch is None else (now - self._epoch) * self._hz

    def next_step_in(self, now: float) -> float:
        return 0.0 if self._all_retired else max(self.tick + 1 - self.clock(now), 0.0) / self._hz

    def send_lineup(self, peer: Peer) -> None:
        """Send one peer the lineup and the standings so far."""
        peer.loaded, peer.followed = False, self.number
        self._backlogs[peer] = self._bodies.backlog()
        peer.send(self._lineup)
        peer.send(encode(self._scores.recap()))

    def handle(
        self, peer: Peer, message: messages.Inputs | messages.Rescue | messages.Retire
    ) -> None:
        queue = self.queues.get(peer)
        if queue is None or message.race != self.number or not self.started:
            return
        if isinstance(message, messages.Inputs):
            queue.handle(message, self.tick)
        elif isinstance(message, messages.Rescue):
            queue.rescue(self.tick)
        elif self.race.time > 0:
            self.race.retire(queue.index, "its player gave up")

    def step_due(self, now: float) -> None:
        """Take the steps that are due, and send the states, events and standings."""
        due = int(self.clock(now) + 1e-6) - self.tick
        most = int(_LONGEST_CATCH_UP * self._hz)
        if self._all_retired or due > most:
            due = _FAST_FORWARD_STEPS if self._all_retired else most
            self._epoch = now - (self.tick + due) / self._hz
        every = self._states.every
        report_at = (self.tick + due) // every * every  # when catching up, send only the last
        for _ in range(due):
            self._step()
            if self.race.finished:
                self._report()
                return
            if self.tick == report_at:
                self._report()

    def results(self) -> messages.Results:
        world = self.race.world
        return messages.Results(self.number, world.time, world.state_hash(), self.race.results())

    @property
    def _all_retired(self) -> bool:
        """With every player retired, nobody should have to wait for the computer's cars."""
        return self._retired_players == len(self.queues)

    def _step(self) -> None:
        for queue in self.queues.values():
            queue.drive(self.tick)
        # As unattended, a race retires a player who has long got nowhere, so it always ends.
        for event in self.race.take_steps(1, unattended=True):
            self._note(event)
        self.tick += 1

    def _note(self, event: Event) -> None:
        if event.kind != "gate":
            self._events.append(event)
        if event.kind in _SCORING:
            self._scores_due = 0.0
        for queue in self.queues.values():
            if queue.index == event.car and event.kind in ("finish", "retired"):
                queue.running = False
                self._retired_players += event.kind == "retired"
            elif queue.index == event.car and event.kind == "rescue":
                queue.forget_controls()

    def _report(self) -> None:
        """Everything goes out together, so that it can share packets."""
        self._send_bodies()
        self._send_states()
        if self._events:
            events, self._events = [vars(event) for event in self._events], []
            self._roster.send(encode(messages.Events(self.number, self.tick, events)))
        if self.tick >= self._scores_due:
            seconds = max(_SCORES_EVERY, len(self.race.cars) / _ROWS_A_SECOND)
            self._scores_due = self.tick + self._hz * seconds
            self._roster.send(encode(self._scores.news(self.tick, self.race.standings())))

    def _send_bodies(self) -> None:
        self._bodies.capture(self.tick)
        self._backlogs = {peer: one for peer, one in self._backlogs.items() if peer.connection}
        for peer, backlog in self._backlogs.items():
            if message := self._bodies.message(backlog, self.tick):
                peer.send(message)

    def _send_states(self) -> None:
        self._states.capture()
        for peer in self._roster:
            if peer.connection and peer.loaded:
                queue = self.queues.get(peer)
                of_input = (queue.newest_input, queue.driving) if queue else ()
                for cars in self._states.datagrams(queue.index if queue else None):
                    peer.send_datagram(
                        encode(messages.State(self.number, self.tick, cars, *of_input))
                    )
