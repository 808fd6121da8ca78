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
from hairpin.net.server.admission import Admission
from hairpin.net.server.race import ServerRace
from hairpin.net.server.roster import Peer, Roster
from hairpin.net.server.settings import ServerSettings
from hairpin.net.transport.connection import Connection
from hairpin.record.replay.recorder import ReplayRecorder, record_replay
from hairpin.util.errors import InputError
from hairpin.util.files.read_write import PathLike

_log = logging.getLogger("hairpin.server")
_WAIT_FOR_UNREADY = 30.0  # s
_WAIT_FOR_LOADING = 120.0  # s: a first run has to compile
_BETWEEN_LOBBIES = 0.2  # s, so that one client's changes can't flood the others
_IDLE_STEP = 0.05  # s
_MAY_RECONNECT = 1.0, 10.0  # s of silence: a client has missed its pings, but not yet given up
_ONLY_RACE_IS_OVER = "the race is over"


class Host:
    """`options` are those of `ServerSettings`. Times are seconds on any steady clock."""

    def __init__(self, track: Level | PathLike, **options: Any) -> None:
        self.settings = ServerSettings(track, **options)
        self.roster = Roster()
        self.active: ServerRace | None = None
        self.race: Race | None = None  # the present race, or else the last
        self.outcome: Results | None = None  # of the last race to finish
        self.race_hooks: list[Callable[[Race], object]] = []
        self.failure: InputError | None = None  # to write a replay
        self.done = False
        self._admission = Admission(self.settings, self.roster, self._arrived, self._handle)
        self._races = 0
        self._last_race: ServerRace | None = None
        self._awaited: list[Peer] = []  # who must get the only race's results before it closes
        self._deadline = math.inf  # when it stops waiting for the unready, or for the loading
        self._recorder: ReplayRecorder | None = None
        self._lobby_sent: tuple[object, ...] = ()
        self._lobby_due = -math.inf

    @property
    def results(self) -> list[Result]:
        return self.outcome.results if self.outcome else []

    @property
    def phase(self) -> Phase:
        return "lobby" if self.active is None else "racing" if self.active.started else "loading"

    @property
    def closing(self) -> bool:
        """Its only race is over, but somebody may yet come back for the results."""
        return bool(self._awaited) and not self.done

    def accept(self, connection: Connection, now: float) -> None:
        if self.done:
            connection.close("the server has stopped")
        else:
            self._admission.accept(connection, now)

    def update(self, now: float) -> None:
        """Read what has arrived, do what is due, and send what follows."""
        if self.done:
            return
        self._admission.poll(now, self.active)
        if self.closing:
            self._close_finished(now)
        elif self.active is None:
            self._wait_for_players(now)
        elif not self.active.started:
            self._wait_for_loading(self.active, now)
        else:
            self.active.step_due(now)
            if self.active.race.finished:
                self._finish(self.active, now)
        if now >= self._lobby_due:
            self._send_lobby(now)

    def next_update_in(self, now: float) -> float:
        return self.active.next_step_in(now) if self.active and self.active.started else _IDLE_STEP

    def close(self, reason: str = "the server has stopped") -> None:
        self.done = True
        self._admission.close(reason)
        self._stop_recording()

    def _arrived(self, peer: Peer, now: float) -> None:
        peer.send(encode(self._lobby(now)))
        if self.active:
            self.active.send_lineup(peer)
        elif self._last_race and self.outcome and peer.followed == self._races:
            self._last_race.send_lineup(peer)
            peer.send(encode(self.outcome))

    def _handle(self, peer: Peer, message: ClientMessage, now: float) -> None:
        active = self.active
        match message:
            case messages.Inputs() | messages.Rescue() | messages.Retire() if active:
                active.handle(peer, message)
            case messages.Ping(stamp):
                race, tick = (
                    (active.number, active.clock(now)) if active and active.started else (0, 0.0)
                )
                peer.send_datagram(encode(messages.Pong(stamp, race, tick)))
            case messages.Loaded(race) if active and race == active.number:
                peer.loaded = True
            case messages.Choose(car, ready, spectator):
                peer.car, peer.ready, peer.spectator = car, ready and not spectator, spectator

    def _wait_for_players(self, now: float) -> None:
        players, needed = self.roster.players(), self.settings.players
        ready = [peer for peer in players if peer.ready]
        if needed:
            if len(players) >= needed:
                self._prepare_race(players[:needed], now)
        elif not ready:
            self._deadline = math.inf
        elif len(ready) == len(players) or now >= self._deadline:
            self._prepare_race(ready[: self.settings.cars], now)
        else:
            self._deadline = min(self._deadline, now + _WAIT_FOR_UNREADY)

    def _prepare_race(self, players: list[Peer], now: float) -> None:
        self._races += 1
        self.active = active = ServerRace(self._races, self.settings, self.roster, players)
        self.race, self._deadline = active.race, now + _WAIT_FOR_LOADING
        for peer in players:
            peer.races, peer.ready = peer.races + 1, False
        for hook in self.race_hooks:
            hook(active.race)
        self._start_recording(active)
        self._send_lobby(now)
        for peer in self.roster:
            active.send_lineup(peer)

    def _wait_for_loading(self, active: ServerRace, now: float) -> None:
        if now >= self._deadline or all(g.loaded or not g.connection for g in active.queues):
            active.start(now)
            self._deadline = math.inf
            self._send_lobby(now)
            _log.info(
                "Race %d is starting, with %s.",
                active.number,
                counted(len(active.queues), "player"),
            )

    def _finish(self, active: ServerRace, now: float) -> None:
        self.outcome, self.active, self._last_race = active.results(), None, active
        self.roster.send(encode(self.outcome))
        self._stop_recording()
        for peer in self.roster:
            if peer.connection is None:
                self.roster.remove(peer)
        if self.settings.players:
            self._awaited = [one for one in (*self.roster, *self.roster.departed) if one.followed]
            self._close_finished(now)
        else:
            self._send_lobby(now)

    def _close_finished(self, now: float) -> None:
        shortest, longest = _MAY_RECONNECT
        for peer in self.roster:
            if peer.connection and now - peer.heard_at < shortest:
                peer.connection.close(_ONLY_RACE_IS_OVER)
        self._awaited = [one for one in self._awaited if shortest <= now - one.heard_at < longest]
        if not self._awaited:
            self.close(_ONLY_RACE_IS_OVER)

    def _lobby(self, now: float) -> Lobby:
        members = [peer.as_member() for peer in self.roster]
        counting = self.active is None and self._deadline < math.inf
        starts_in = max(self._deadline - now, 0.0) if counting else None
        settings = self.settings
        return Lobby(self.phase, members, settings.laps, settings.cars, settings.players, starts_in)

    def _send_lobby(self, now: float) -> None:
        """Send the lobby to everyone, if it has changed."""
        lobby, self._lobby_due = self._lobby(now), now + _BETWEEN_LOBBIES
        if (contents := (lobby.phase, lobby.members, self._deadline)) != self._lobby_sent:
            self.roster.send(encode(lobby))
            self._lobby_sent = contents

    def _start_recording(self, active: ServerRace) -> None:
        if path := self.settings.replay_path(active.number):
            try:
                self._recorder = record_replay(active.race, path)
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
