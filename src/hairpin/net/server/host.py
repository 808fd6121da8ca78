"""`Host`: all that a server decides, with no sockets and no clock of its own.

It goes round three phases: the lobby, loading (until every player has set the race up), racing.
"""

import logging
import math
from collections.abc import Callable
from typing import Any

from hairpin.api.race.race import Race
from hairpin.api.race.results import Result, counted
from hairpin.content.level import Level
from hairpin.net.protocol import messages
from hairpin.net.protocol.codec import encode
from hairpin.net.protocol.messages import ClientMessage, Lobby, Phase, Results
from hairpin.net.server.admission import Reception
from hairpin.net.server.race import Heat
from hairpin.net.server.roster import Guest, Roster
from hairpin.net.server.settings import Terms
from hairpin.net.transport.connection import Connection
from hairpin.record.replay.recorder import ReplayRecorder, record_replay
from hairpin.util.errors import InputError
from hairpin.util.files.text import PathLike

_log = logging.getLogger("hairpin.server")
_WAIT_FOR_UNREADY = 30.0  # s
_WAIT_FOR_LOADING = 120.0  # s: a first run has to compile
_BETWEEN_LOBBIES = 0.2  # s, so that one fidget can't flood the rest
_IDLE_STEP = 0.05  # s
_OUT_OF_TOUCH = 1.0, 10.0  # s of silence: a client has missed its pings, but not yet given up
_ONLY_RACE_IS_OVER = "the race is over"


class Host:
    """`options` are those of `Terms`. Times are seconds on any steady clock."""

    def __init__(self, track: Level | PathLike, **options: Any) -> None:
        self.terms = Terms(track, **options)
        self.roster = Roster()
        self.heat: Heat | None = None
        self.race: Race | None = None  # the present race, or else the last
        self.outcome: Results | None = None  # of the last race to finish
        self.race_hooks: list[Callable[[Race], object]] = []
        self.failure: InputError | None = None  # to write a replay
        self.done = False
        self._reception = Reception(self.terms, self.roster, self._arrived, self._hear)
        self._races = 0
        self._last_heat: Heat | None = None
        self._awaited: list[Guest] = []  # who must hear the only race's results before it closes
        self._deadline = math.inf  # when it stops waiting for the unready, or for the loading
        self._recorder: ReplayRecorder | None = None
        self._lobby_sent: tuple[object, ...] = ()
        self._lobby_due = -math.inf

    @property
    def results(self) -> list[Result]:
        return self.outcome.results if self.outcome else []

    @property
    def phase(self) -> Phase:
        return "lobby" if self.heat is None else "racing" if self.heat.started else "loading"

    @property
    def closing(self) -> bool:
        """Its only race is over, but somebody may yet come back for the results."""
        return bool(self._awaited) and not self.done

    def accept(self, connection: Connection, now: float) -> None:
        if self.done:
            connection.close("the server has stopped")
        else:
            self._reception.accept(connection, now)

    def update(self, now: float) -> None:
        """Read what has arrived, do what is due, and send what follows."""
        if self.done:
            return
        self._reception.attend(now, self.heat)
        if self.closing:
            self._see_off(now)
        elif self.heat is None:
            self._wait_for_players(now)
        elif not self.heat.started:
            self._wait_for_loading(self.heat, now)
        else:
            self.heat.keep_up(now)
            if self.heat.race.finished:
                self._finish(self.heat, now)
        if now >= self._lobby_due:
            self._send_lobby(now)

    def next_update_in(self, now: float) -> float:
        return self.heat.next_step_in(now) if self.heat and self.heat.started else _IDLE_STEP

    def close(self, reason: str = "the server has stopped") -> None:
        self.done = True
        self._reception.close(reason)
        self._stop_recording()

    def _arrived(self, guest: Guest, now: float) -> None:
        guest.send(encode(self._lobby(now)))
        if self.heat:
            self.heat.introduce(guest)
        elif self._last_heat and self.outcome and guest.followed == self._races:
            self._last_heat.introduce(guest)
            guest.send(encode(self.outcome))

    def _hear(self, guest: Guest, message: ClientMessage, now: float) -> None:
        heat = self.heat
        match message:
            case messages.Inputs() | messages.Rescue() | messages.Retire() if heat:
                heat.hear(guest, message)
            case messages.Ping(stamp):
                race, tick = (heat.number, heat.clock(now)) if heat and heat.started else (0, 0.0)
                guest.send_datagram(encode(messages.Pong(stamp, race, tick)))
            case messages.Loaded(race) if heat and race == heat.number:
                guest.loaded = True
            case messages.Choose(car, ready, spectator):
                guest.car, guest.ready, guest.spectator = car, ready and not spectator, spectator

    def _wait_for_players(self, now: float) -> None:
        players, needed = self.roster.players(), self.terms.players
        ready = [guest for guest in players if guest.ready]
        if needed:
            if len(players) >= needed:
                self._line_up(players[:needed], now)
        elif not ready:
            self._deadline = math.inf
        elif len(ready) == len(players) or now >= self._deadline:
            self._line_up(ready[: self.terms.cars], now)
        else:
            self._deadline = min(self._deadline, now + _WAIT_FOR_UNREADY)

    def _line_up(self, players: list[Guest], now: float) -> None:
        self._races += 1
        self.heat = heat = Heat(self._races, self.terms, self.roster, players)
        self.race, self._deadline = heat.race, now + _WAIT_FOR_LOADING
        for guest in players:
            guest.races, guest.ready = guest.races + 1, False
        for hook in self.race_hooks:
            hook(heat.race)
        self._start_recording(heat)
        self._send_lobby(now)
        for guest in self.roster:
            heat.introduce(guest)

    def _wait_for_loading(self, heat: Heat, now: float) -> None:
        if now >= self._deadline or all(g.loaded or not g.connection for g in heat.seats):
            heat.start(now)
            self._deadline = math.inf
            self._send_lobby(now)
            _log.info(
                "Race %d is starting, with %s.", heat.number, counted(len(heat.seats), "player")
            )

    def _finish(self, heat: Heat, now: float) -> None:
        self.outcome, self.heat, self._last_heat = heat.results(), None, heat
        self.roster.send(encode(self.outcome))
        self._stop_recording()
        for guest in self.roster:
            if guest.connection is None:
                self.roster.remove(guest)
        if self.terms.players:
            self._awaited = [one for one in (*self.roster, *self.roster.departed) if one.followed]
            self._see_off(now)
        else:
            self._send_lobby(now)

    def _see_off(self, now: float) -> None:
        shortest, longest = _OUT_OF_TOUCH
        for guest in self.roster:
            if guest.connection and now - guest.heard_at < shortest:
                guest.connection.close(_ONLY_RACE_IS_OVER)
        self._awaited = [one for one in self._awaited if shortest <= now - one.heard_at < longest]
        if not self._awaited:
            self.close(_ONLY_RACE_IS_OVER)

    def _lobby(self, now: float) -> Lobby:
        members = [guest.as_member() for guest in self.roster]
        counting = self.heat is None and self._deadline < math.inf
        starts_in = max(self._deadline - now, 0.0) if counting else None
        terms = self.terms
        return Lobby(self.phase, members, terms.laps, terms.cars, terms.players, starts_in)

    def _send_lobby(self, now: float) -> None:
        """If it has changed."""
        lobby, self._lobby_due = self._lobby(now), now + _BETWEEN_LOBBIES
        if (gist := (lobby.phase, lobby.members, self._deadline)) != self._lobby_sent:
            self.roster.send(encode(lobby))
            self._lobby_sent = gist

    def _start_recording(self, heat: Heat) -> None:
        if path := self.terms.replay_path(heat.number):
            try:
                self._recorder = record_replay(heat.race, path)
            except InputError as error:
                self.failure = error
                _log.warning("This race will not be recorded: %s", error)

    def _stop_recording(self) -> None:
        recorder, self._recorder = self._recorder, None
        if recorder:
            try:
                recorder.close()
            except InputError as error:  # the recorder has logged it, and the racing goes on
                self.failure = error
