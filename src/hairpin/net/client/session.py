"""`Session`: all that a client decides, with no sockets and no clock of its own."""

from collections.abc import Callable
from typing import Literal, NoReturn

from hairpin.api.drivers.driver import Driver
from hairpin.api.drivers.senses import DriverFunction
from hairpin.api.timing.standings import Standing
from hairpin.api.world.world import World
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.core.events import Event
from hairpin.net.client.events import Lobby, read_event, read_lobby
from hairpin.net.client.reconnect import ReconnectingLink
from hairpin.net.client.remote_race import RemoteRace
from hairpin.net.errors import NetworkError
from hairpin.net.protocol import messages
from hairpin.net.protocol.codec import ProtocolError
from hairpin.net.protocol.messages import Hello, Lineup, ServerMessage, State, Welcome
from hairpin.net.protocol.packing import unpack_car, unpack_track
from hairpin.net.protocol.standings import ScoreReader
from hairpin.net.transport.connection import Connection
from hairpin.util.errors import InputError

_USUAL_ROUND_TRIP = 0.1  # s, until one has been measured


class Session:
    """`token`, from an earlier session, makes this the same member of the server."""

    track: Level  # from the first `Welcome` on

    def __init__(
        self,
        connect: Callable[[], Connection],
        *,
        name: str,
        car: str = "",
        spectator: bool = False,
        driver: Driver | DriverFunction | None = None,
        token: str = "",
        timeout: float = 8.0,
    ) -> None:
        self.link = ReconnectingLink(connect, self._hello, timeout)
        self.name, self.car, self.spectator, self.token = name, car, spectator, token
        self.choices: list[CarSpec] = []
        self.race: RemoteRace | None = None  # the present race, or else the last
        self.racing = False
        self.came_too_late = False  # `race` was over before this session heard of it
        self.holds_start = False  # whether a race waits for a call of `say_loaded`
        self._owes_loaded = False
        self.standings: list[Standing] = []
        self.outcome: messages.Results | None = None  # of `race`
        self.lobby_message: messages.Lobby | None = None
        self._driver, self.is_ready = driver, False
        self._welcome: Welcome | None = None
        self._scores = ScoreReader(())
        self._failure: str | None = None
        self._last_now: float | None = None
        self._time = self._lobby_at = 0.0  # on a clock that starts at 0, and never goes back

    @property
    def lobby(self) -> Lobby:
        assert self.lobby_message and self._welcome
        names, age = [spec.name for spec in self.choices], self._time - self._lobby_at
        return read_lobby(self.lobby_message, names, self._welcome.member, age)

    @property
    def laps(self) -> int:
        assert self.lobby_message
        return self.race.lineup.laps if self.race else self.lobby_message.laps

    def choose(self, *, car: str | None = None, ready: bool | None = None) -> None:
        self.car = self.car if car is None else car
        self.is_ready = (self.is_ready if ready is None else ready) and not self.spectator
        names = [spec.name.casefold() for spec in self.choices]
        choice = names.index(self.car.casefold()) if self.car.casefold() in names else 0
        self.link.send(messages.Choose(choice, self.is_ready, self.spectator))

    def stay_ready(self) -> None:
        if not (self.is_ready or self.spectator):
            self.choose(ready=True)

    def say_loaded(self) -> None:
        if self.race and self._owes_loaded:
            self._owes_loaded = False
            self.link.send(messages.Loaded(self.race.lineup.race))

    def request(self, what: Literal["rescue", "retire"]) -> None:
        if self.race and self.racing:
            kind = messages.Rescue if what == "rescue" else messages.Retire
            self.link.send(kind(self.race.lineup.race))

    def update(self, now: float) -> list[Event]:
        """Read what has arrived, bring the race up to `now`, and send what is due."""
        if self._failure:
            raise NetworkError(self._failure)
        elapsed = 0.0 if self._last_now is None else max(now - self._last_now, 0.0)
        self._last_now, self._time = now, self._time + elapsed
        events: list[Event] = []
        try:
            arrived = self.link.receive(self._time)
            for message in arrived:
                events += self._handle(message)
            if self.race and self.racing:
                self._drive(self.race, elapsed, arrived)
        except ProtocolError as error:
            self._fail(f"the server broke the protocol: {error}")
        except NetworkError as error:
            self._fail(str(error))
        lobby = self.lobby_message
        only_race_is_over = self.outcome and lobby and lobby.players_needed
        if self.link.ended is not None and not arrived and not only_race_is_over:
            what = "the connection was closed" if self._welcome else "could not join"
            self._fail(f"{what}: {self.link.ended}")
        return events

    def _fail(self, reason: str) -> NoReturn:
        self._failure = reason
        self.link.close(reason)
        raise NetworkError(reason) from None

    def _hello(self) -> Hello:
        return Hello(messages.VERSION, self.name, self.car, self.spectator, self.token)

    def _handle(self, message: ServerMessage) -> list[Event]:
        if isinstance(message, Welcome):
            self._take_welcome(message)
        elif isinstance(message, State | messages.Pong):
            pass  # datagrams, which may overtake anything
        elif self._welcome is None:
            raise ProtocolError(f"it sent {type(message).__name__} before Welcome")
        elif isinstance(message, messages.Lobby):
            self.lobby_message, self._lobby_at = message, self._time
            self.name = next((one.name for one in self.lobby.members if one.you), self.name)
            self.racing &= message.phase != "lobby"  # it may have ended while the link was down
        elif self.lobby_message is None:
            raise ProtocolError(f"it sent {type(message).__name__} before the lobby")
        elif isinstance(message, Lineup):
            self._take_lineup(message, self._welcome)
        elif self.race and message.race == self.race.lineup.race:
            return self._follow(self.race, message)
        return []

    def _take_welcome(self, welcome: Welcome) -> None:
        before = self._welcome
        if before is None or (before.track, before.cars) != (welcome.track, welcome.cars):
            try:
                self.track = unpack_track(welcome.track)
                self.choices = [unpack_car(data) for data in welcome.cars]
            except InputError as error:
                raise ProtocolError(f"its track or a car can't be used: {error}") from None
            self.race = self.lobby_message = self.outcome = None
        self._welcome, self.token = welcome, welcome.token
        self.choose()

    def _take_lineup(self, lineup: Lineup, welcome: Welcome) -> None:
        assert self.lobby_message
        over = self.lobby_message.phase == "lobby"  # it is told again, for the sake of its results
        members = [entrant.member for entrant in lineup.entrants]
        index = members.index(welcome.member) if welcome.member in members else None
        if any(entrant.car >= len(self.choices) for entrant in lineup.entrants):
            raise ProtocolError("a car in the race is not one of those on offer")
        if self.race is None or self.race.lineup != lineup or self.race.index != index:
            specs = [self.choices[entrant.car] for entrant in lineup.entrants]
            trip = self.link.round_trip or _USUAL_ROUND_TRIP
            try:
                world = World(self.track, hz=welcome.hz)
                self.race = RemoteRace(world, lineup, specs, index, self._driver, trip)
            except InputError as error:
                raise ProtocolError(f"its race can't be set up: {error}") from None
            self.standings, self.outcome, self.came_too_late = [], None, over
            self.is_ready &= index is None or over
        self.race.bodies.start_again()
        self._scores, self.racing = ScoreReader(self.race.grid.names), not over
        self._owes_loaded = True
        if not self.holds_start:
            self.say_loaded()

    def _follow(
        self,
        race: RemoteRace,
        message: messages.Events | messages.BodyChanges | messages.Scores | messages.Results,
    ) -> list[Event]:
        cars = len(race.lineup.entrants)
        if isinstance(message, messages.Scores):
            self.standings = self._scores.read(message)
        elif isinstance(message, messages.BodyChanges):
            race.bodies.hear(message.changes)
        elif isinstance(message, messages.Results):
            if sorted(row.car for row in message.results) != list(range(cars)):
                raise ProtocolError("the results don't list each car once")
            self.outcome, self.racing = message, False
        else:
            events = [read_event(event, cars) for event in message.events]
            race.note(events)
            return events
        return []

    def _drive(self, race: RemoteRace, elapsed: float, arrived: list[ServerMessage]) -> None:
        number = race.lineup.race
        states = [one for one in arrived if isinstance(one, State) and one.race == number]
        race.advance(self._time, elapsed, states)
        if not (player := race.player):
            return
        if inputs := player.inputs(number, self._time):
            self.link.send_datagram(inputs)
        own = next((row for row in self.standings if row.car == player.index), None)
        bot = player.bot
        if bot and own and own.status == "running" and bot.wants_rescue(race.time, own.progress):
            self.request("rescue")
