"""`Heat`: one race on a server. It steps by the server's clock, and tells everyone of it."""

from collections.abc import Sequence

from hairpin.core.events import Event
from hairpin.net.protocol.codec import encode
from hairpin.net.protocol.datagrams import StateWriter
from hairpin.net.protocol.messages import (
    Entrant,
    Events,
    Inputs,
    Lineup,
    Rescue,
    Results,
    Retire,
    State,
)
from hairpin.net.protocol.standings import ScoreWriter
from hairpin.net.server.input_queue import Seat
from hairpin.net.server.roster import Guest, Roster, free_name
from hairpin.net.server.settings import Terms

_SCORES_EVERY = 0.5  # s, and whenever one of these happens:
_SCORING = {"start", "lap", "finish", "retired", "penalty"}
_ROWS_A_SECOND = 24  # of the standings, so a big field's come less often
_LONGEST_CATCH_UP = 1.0  # s: after a longer stall the race falls behind, rather than leaping
_HURRIED_STEPS = 500  # at a time


class Heat:
    def __init__(self, number: int, terms: Terms, roster: Roster, players: Sequence[Guest]) -> None:
        entrants = [Entrant(guest.name, guest.car, guest.id) for guest in players]
        for n in range(len(players), terms.cars):
            name = free_name(f"Car {n + 1}", (guest.name for guest in roster))
            entrants.append(Entrant(name, 0, None))
        self.number, self._roster = number, roster
        self.race = race = terms.make_race(number, entrants, countdown=terms.countdown)
        self.seats = {guest: Seat(race, n) for n, guest in enumerate(players)}
        self.tick = 0
        self._lineup = encode(Lineup(number, terms.laps, terms.countdown, entrants))
        self._hz = terms.hz
        self._epoch: float | None = None  # the server's time at tick 0
        self._states, self._scores = StateWriter(race), ScoreWriter(number)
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
        return 0.0 if self._deserted else max(self.tick + 1 - self.clock(now), 0.0) / self._hz

    def introduce(self, guest: Guest) -> None:
        """Tell one guest the story so far."""
        guest.loaded, guest.followed = False, self.number
        guest.send(self._lineup)
        guest.send(encode(self._scores.recap()))

    def hear(self, guest: Guest, message: Inputs | Rescue | Retire) -> None:
        seat = self.seats.get(guest)
        if seat is None or message.race != self.number or not self.started:
            return
        if isinstance(message, Inputs):
            seat.hear(message, self.tick)
        elif isinstance(message, Rescue):
            seat.rescue(self.tick)
        elif self.race.time > 0:
            self.race.retire(seat.index, "its player gave up")

    def keep_up(self, now: float) -> None:
        """Take the steps that are due, and send what is."""
        due = int(self.clock(now) + 1e-6) - self.tick
        most = int(_LONGEST_CATCH_UP * self._hz)
        if self._deserted or due > most:
            due = _HURRIED_STEPS if self._deserted else most
            self._epoch = now - (self.tick + due) / self._hz
        every = self._states.every
        report_at = (self.tick + due) // every * every  # when catching up, only the last is news
        for _ in range(due):
            self._step()
            if self.race.finished:
                self._report()
                return
            if self.tick == report_at:
                self._report()

    def results(self) -> Results:
        world = self.race.world
        return Results(self.number, world.time, world.state_hash(), self.race.results())

    @property
    def _deserted(self) -> bool:
        """With every player retired, nobody should have to wait for the computer's cars."""
        return self._retired_players == len(self.seats)

    def _step(self) -> None:
        for seat in self.seats.values():
            seat.drive(self.tick)
        # As unattended, a race retires a player who has long got nowhere, so it always ends.
        for event in self.race.take_steps(1, unattended=True):
            self._note(event)
        self.tick += 1

    def _note(self, event: Event) -> None:
        if event.kind != "gate":
            self._events.append(event)
        if event.kind in _SCORING:
            self._scores_due = 0.0
        for seat in self.seats.values():
            if seat.index == event.car and event.kind in ("finish", "retired"):
                seat.running = False
                self._retired_players += event.kind == "retired"
            elif seat.index == event.car and event.kind == "rescue":
                seat.forget_controls()

    def _report(self) -> None:
        """Everything goes out together, so that it can share packets."""
        self._send_states()
        if self._events:
            events, self._events = [vars(event) for event in self._events], []
            self._roster.send(encode(Events(self.number, self.tick, events)))
        if self.tick >= self._scores_due:
            self._scores_due = self.tick + self._hz * max(
                _SCORES_EVERY, len(self.race.cars) / _ROWS_A_SECOND
            )
            self._roster.send(encode(self._scores.news(self.tick, self.race.standings())))

    def _send_states(self) -> None:
        self._states.capture()
        for guest in self._roster:
            if guest.connection and guest.loaded:
                seat = self.seats.get(guest)
                about_seat = (seat.newest_input, seat.driving) if seat else ()
                for cars in self._states.datagrams(seat.index if seat else None):
                    guest.send_datagram(encode(State(self.number, self.tick, cars, *about_seat)))
